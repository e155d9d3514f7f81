"""Files go through their own compiler's preprocessor."""

import os
import random
import re
import shlex

import pytest
from support import compilers, old_compilers
from support.games import FLAGS, HEADER, INCLUDE, MAKEFILE

from suiko.c.preprocessor import Expanded, expand_candidate
from suiko.c.tokens import tokenize
from suiko.c.translation import Place, Translation
from suiko.errors import ScriptError
from suiko.project import msvc
from suiko.project.recipes import for_candidates, read_units
from suiko.project.sources import preprocessed
from suiko.project.steps import Build, Step

# It takes CodeWarrior's options. Like the old ones, it prints no macro, pragma or line number, and ends lines in CRLF.
CODEWARRIOR = r"""#!/bin/bash
words=(-undef -w -D__MWERKS__=0x2301 '-D__option(x)=OPTION_##x')
while [ $# -gt 0 ]; do
    case $1 in
        -i) words+=(-I "$2"); shift ;;
        -prefix) words+=(-include "$2"); shift ;;
        -fp_contract) [ "$2" = on ] && words+=(-DOPTION_fp_contract); shift ;;
        -dD) echo "Usage Error: Unknown option '-dD'"; exit 2 ;;
        -E) prints=yes ;;
        *) words+=("$1") ;;
    esac
    shift
done
[ -z "$prints" ] && exec COMPILER "${words[@]}"
[ -e no-preprocessor ] && exit 2
set -o pipefail
COMPILER "${words[@]}" -E -P | sed '/^#/d; /^ *$/d; s/$/\r/; 1i /* #line 1\t"main.c"\t/* stack depth 0 */'
"""
OPTIONS = """#pragma once
#if __option(fp_contract) && __MWERKS__ == 0x2301
#define BONUS 5
#else
#define BONUS 9
#endif
#pragma pack(1)
typedef struct { char tag; int weight; } Crate;
#pragma pack()
#if defined(__MWERKS__) && !defined(DECOMPCTX)
#include "all.mch"
#else
#include "game.h"
#endif
"""
WEIGH = "s32 weigh(Crate *c) { return ask(c->weight + BONUS * LEVEL); }\n"
TESTING = "s32 known(s32 a) {\n#if __option(fp_contract)\n    a += STEP;\n#endif\n    return ask(a) + lives;\n}\n"


@pytest.fixture
def codewarrior(game):
    game.write("tools/mwcceppc.exe", CODEWARRIOR.replace("COMPILER", f"{game.cc} {FLAGS}")).chmod(0o755)
    flags = "-i include -i precompiled -fp_contract on -DLEVEL=2"
    game.makefile(text=MAKEFILE.replace("{cc}", "tools/mwcceppc.exe").replace("-Iinclude {flags}", flags))
    game.write("include/options.h", OPTIONS)
    # The stand-in reads it as text, until the project is built.
    game.write("precompiled/all.mch", INCLUDE)
    crate = (
        "typedef struct __attribute__((packed)) { char tag; int weight; } Crate;\n#define BONUS 5\n#define LEVEL 2\n"
    )
    game.write("src/main.c", '#include "options.h"\n' * 2 + TESTING + game.stub("weigh", crate + WEIGH))
    game.write("weigh.c", WEIGH)
    game.build().write("precompiled/all.mch", b"\xbe\xef\xfa\xce\0\0\0\1")
    return game


@pytest.mark.parametrize("has_text", [True, False], ids=["from its text", "by DECOMPCTX"])
def test_codewarrior_decides_its_own_options_and_precompiled_headers(codewarrior, has_text):
    if has_text:
        codewarrior.write("include/all.pch", '#pragma precompile_target "all.mch"\n' + INCLUDE)
    codewarrior.init()
    before = codewarrior.snapshot()
    assert codewarrior.suiko("check", "weigh", "weigh.c").returncode == 0
    assert codewarrior.functions()["known"]["lines"] == [3, 8]
    doctor = codewarrior.suiko("doctor")
    assert doctor.returncode == 0 and "known (src/main.c) matches" in doctor.stdout, doctor.stdout
    assert codewarrior.snapshot() == before


def test_doctor_says_when_the_host_stands_in_and_gets_it_wrong(codewarrior):
    codewarrior.write("no-preprocessor", "")
    codewarrior.init()
    doctor = codewarrior.suiko("doctor")
    assert doctor.returncode == 1 and "the host's cpp stands in" in doctor.stdout and "does not match" in doctor.stdout


def test_a_candidate_may_paste_as_old_compilers_let_it(tmp_path):
    context = Expanded("", (), {"LIGHT": "#define LIGHT(name) set(&##name.l, name##.a, name##_error)"})
    expanded = expand_candidate("void f(void) { LIGHT(sun); }", context, tmp_path).text
    assert "".join(expanded.split()) == "voidf(void){set(&sun.l,sun.a,sun_error);}"
    with pytest.raises(ScriptError, match="passed 2 arguments"):
        expand_candidate("void f(void) { LIGHT(sun); LIGHT(sun, moon); }", context, tmp_path)


def test_a_candidate_sees_the_builds_folders_and_none_of_the_hosts_macros(project):
    project.write("lib/sdk/sound.h", "#define VOLUME 3\n")
    source = '#include "sound.h"\n#ifdef __GNUC__\nint host;\n#endif\nint linux = VOLUME;\n'
    assert expand_candidate(source, Expanded("", (), {}, ("lib/sdk",)), project.root).text == "int linux = 3;\n"


@pytest.mark.outside
def test_ido_preprocesses_its_own_files(project):
    old_compilers.script("ido", "")
    command = f"{os.environ['SUIKO_TEST_IDO']} -c -G 0 -non_shared -Xcpluscomm -O2 -mips2 -Iinclude"
    project.write("Makefile", f"a.o: src/a.c\n\t{command} -o $@ $<\n")
    header = "typedef struct { int a, l; } Light; // it's one\nvoid set(int *, int);\n#define LIGHT(n) set(&##n.l, ONLY_IDO)\n"
    project.write("include/gbi.h", header + "#if defined(_CFE) && __mips == 2\n#define ONLY_IDO 7 // seven\n#endif\n")
    source = "void shine(void) { LIGHT(sun); }\n"
    project.write("src/a.c", '#include "gbi.h"\nextern Light sun;\n#ifdef __sgi\n' + source + "#endif\n")
    project.write("shine.c", source)
    compilers.build(project.root)
    assert [project.suiko(*words).returncode for words in (["init"], ["doctor"], ["check", "shine", "shine.c"])] == [
        0
    ] * 3


CL = f"{shlex.quote(compilers.ZIG)} clang --driver-mode=cl --target=i686-pc-windows-msvc"


def test_a_project_built_with_msvcs_options(project):
    project.write("cl", f'#!/bin/sh\nexec {CL} "$@"\n').chmod(0o755)
    project.write("Makefile", "build/a.obj: src/a.c\n\tmkdir -p build\n\t./cl /nologo /c /O2 /Iinclude /D LEVEL=2 /FIforced.h /Fobuild/ $<\n")  # fmt: skip
    project.write("include/game.h", HEADER + "#if defined(_MSC_VER) && LEVEL == 2\n#define BONUS 5\n#endif\n")
    project.write("include/forced.h", "struct Once { int only; };\n")
    source = "s32 known(struct Once *o) { return ask(o->only + BONUS * LEVEL) + lives; }\n"
    project.write("src/a.c", INCLUDE + source)
    project.write("right.c", source)
    project.write("wrong.c", source.replace("BONUS", "4"))
    compilers.build(project.root)
    built = (project.root / "build/a.obj").stat().st_mtime_ns
    assert "Platform: win32" in project.suiko("init").stdout
    assert [project.suiko("check", "known", name).returncode for name in ("right.c", "wrong.c")] == [0, 1]
    assert project.suiko("doctor").returncode == 0 and (project.root / "build/a.obj").stat().st_mtime_ns == built


@pytest.mark.parametrize(
    ("output", "line", "script"),
    [
        ("build/a.obj", "cl /c /Fobuild/a.obj src/a.c", "cl /c /Fo{{objFilePath}} /Tc{{cFilePath}}"),
        ("build/a.obj", r'wine CL.EXE -c -Fo"build\a.obj" "src\a.c"', 'wine CL.EXE -c /Fo{{objFilePath}} /Tc"{{cFilePath}}"'),
        ("build/a.obj", "cl /c /Fo: build/a /TP src/a.c", "cl /c /Fo{{objFilePath}} /TP /Tp{{cFilePath}}"),
        ("build/a.obj", 'cl /c "/Fobuild/a.obj" /Tcsrc/a.c', "cl /c /Fo{{objFilePath}} /Tc{{cFilePath}}"),
        ("a.obj", "cl /c /FI all.h src/a.c", "cl /Fo{{objFilePath}} /c /Tc{{cFilePath}}"),
        (
            "build/a.obj",
            'cl /c /Zi /Fdbuild/vc60.pdb /Yu"all.h" /Fpbuild/all.pch /Fobuild/ src/a.c',
            "cl /c /Zi /Fd{{objStem}}.pdb /Fo{{objFilePath}} /Tc{{cFilePath}}",
        ),
    ],
)  # fmt: skip
def test_msvc_writes_nothing_in_the_project(project, output, line, script):
    project.write("src/a.c", "")
    (unit,) = read_units(project.root, Build([Step(output, ".", (line,))], {}, []))
    assert unit.source == "src/a.c" and for_candidates(unit.recipe.compile) == script + "\n"
    assert msvc.object_of(line) == output


def stand_in_recipe(project, options="-i include"):
    project.write("mwcc", CODEWARRIOR.replace("COMPILER", "gcc")).chmod(0o755)
    (unit,) = read_units(project.root, Build([Step("a.o", ".", (f"./mwcc {options} -c src/a.c -o a.o",))], {}, []))
    return unit.recipe


def test_headers_are_found_as_the_compiler_would(project):
    project.write("include/Sub/Named.h", '#include "beside.h"\n#define NAMED 1\n')
    project.write("include/Sub/beside.h", "#define BESIDE 2\n")
    project.write("include/forced.h", "#define FORCED 3\n")
    project.write("include/unused.h", "#error never\n".encode("utf-16"))
    text = '#define WHICH <sub\\named.h>\n#include WHICH\n#if 0\n#include "unused.h"\n#endif\n#include <stddef.h>\n'
    project.write("src/a.c", text + 'char *f(void) { return "速い" + __LINE__; }\n')
    translation = preprocessed(project.root, stand_in_recipe(project, "-i include -prefix forced.h"), "src/a.c")
    context = translation.context("", None, keeps_bodies=True)
    assert {"NAMED", "BESIDE", "FORCED"} <= context.macros.keys() and context.macros["__MWERKS__"].endswith(" 0x2301")
    assert "size_t;" in context.text and '"速い" + 7' in context.text
    assert [found.place for found in translation.definitions()] == [("src/a.c", 7, 7)]


@pytest.mark.parametrize("seed", range(6))
def test_marks_tell_what_gcc_tells(project, seed):
    dice = random.Random(seed)
    forms = [
        "#define M{k} {n}", "#undef M{k}", "  #  define M{k} \\\n (1 + /* a\n b */ {n})", "/* ( \n#define M{k} no\n */",
        'char *s{n} = "(/* M{k}"; // it\'s (', "int f{n}(int a,\n  int b)\n{{\n\n return M{k} + __LINE__;\n}}", "\n" * 12,
        "char *t{n} = TEXT(one\n two);", "char *u{n} = TEXT\n(M{k});", '#include "h{k}.h"', "#pragma pack({k})",
        "#if M{k}\nint g{n}(int a,\n#else\nint g{n}(long a,\n#endif\n int b) {{ return 0; }}", "#if 0\nunfinished(\n#endif",
    ]  # fmt: skip

    def text(start, choices):
        lines = [dice.choice(choices).format(n=start + n, k=dice.randrange(3)) for n in range(40)]
        return "\n".join(lines)

    for number in range(3):
        guard = ["#pragma once\n{}", "#ifndef H1\n#define H1\n{}\n#endif\n", "{}\n"][number]
        project.write(f"include/h{number}.h", guard.format(text(100 * number, forms[:9])))
    project.write("src/a.c", "#define TEXT(x) #x\n" + text(1000, forms))
    recipe = stand_in_recipe(project)
    plain = recipe._replace(preprocess="gcc -undef -w -Iinclude -E -dD {{cFilePath}}", marking=None)
    ours, theirs = (preprocessed(project.root, one, "src/a.c") for one in (recipe, plain))
    assert tokenize(ours.text) == tokenize(theirs.text) and list(ours.definitions()) == list(theirs.definitions())
    for found in theirs.definitions():
        seen = [one.context(found.name, found.place, False).macros for one in (ours, theirs)]
        spelled = [{name: "".join(line.split()) for name, line in macros.items() if name[0] == "M"} for macros in seen]
        assert spelled[0] == spelled[1]


@pytest.mark.parametrize("rest", ['# 6 "a.c"\nint later;\n', ""], ids=["C follows", "only stubs"])
def test_a_stub_right_after_the_includes_sees_them_where_no_marker_says_that_they_end(rest):
    # As IDO prints a file that has its includes on lines 1 and 2, and a stub on line 4.
    output = '# 1 "a.c"\n# 1 "one.h"\nint one;\n# 1 "two.h"\nint two;\n' + rest
    context = Translation(output, "a.c").context("f", Place("a.c", 4, 4), keeps_bodies=False)
    assert re.findall(r"int (\w+);", context.text) == ["one", "two"]
