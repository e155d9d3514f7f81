"""`init` and `doctor`, on each kind of build."""

import json
import shlex

import pytest
import yaml
from support import compilers
from support.games import FLAGS, HEADER, INCLUDE, MAKEFILE

from suiko.api import load_project
from suiko.judge.compiler import Toolchain, probe
from suiko.project.recipes import for_candidates, read_units
from suiko.project.steps import Build, Step

KNOWN = "s32 known(Actor *a) { a->x += a->speed * STEP; return ask(a->y) + score; }\n"
WANTED = "s32 wanted(Actor *a) { score += ask(a->speed); return score; }\n"
MATCHED = {"wanted": ("matched", "lift")}


@pytest.fixture
def game(game):
    game.write("src/main.c", INCLUDE + KNOWN + game.stub("wanted", WANTED))
    return game


def settings(game):
    return yaml.safe_load((game.root / "suiko.yaml").read_text())["global"]


def works(game):
    """With no edit, and without touching the project."""
    before = game.snapshot()
    doctor = game.suiko("doctor")
    assert doctor.returncode == 0 and "known (src/main.c) matches, and does not once altered" in doctor.stdout, doctor
    assert game.statuses("run", "--all") == MATCHED
    return game.snapshot() == before


def test_a_make_project(game):
    said = game.build().init()
    assert settings(game) == {"target": "gba", "build": "make", "nonMatchingAsmFolders": ["asm"]}
    assert "Not worked out" not in said and works(game)


def test_each_file_has_its_own_flags_and_declarations(game):
    local = "typedef struct { char tag[6]; short count; } Crate;\nstatic Crate *crate;\nvoid fill(Crate *c) { crate = c; }\n"
    source = "s32 count(s32 n) { return crate->count * n + 7; }"
    game.write("src/slow.c", INCLUDE + local + source.replace("count(", "other("))
    game.makefile("build/src/slow.o: CFLAGS += -O0\n")
    game.ready().write("count.c", source.replace("count(", "other("))
    assert game.suiko("check", "other", "count.c").returncode == 0
    assert game.suiko("doctor").stdout.count("does not once altered") == 2
    game.makefile("build/src/slow.o: CFLAGS += -Os\n")
    doctor = game.suiko("doctor")
    assert doctor.returncode == 1 and "(src/slow.c) does not match" in doctor.stdout


PIPELINE = MAKEFILE.replace(
    "\t$(CC) $(CFLAGS) -c $< -o $@\n",
    "\tgcc -fsyntax-only -w -Iinclude $< -MMD -MF $(@:.o=.d) || true\n"
    "\t$(CC) -E $(CFLAGS) $< -o build/$*.i\n"
    "\tcat build/$*.i | tools/filter | \\\n\t\t$(CC) $(CFLAGS) $$LEVEL -x c -S - -o build/$*.s\n"
    "\tarm-none-eabi-as build/$*.s -o $@\n",
)
CHAIN = MAKEFILE.replace("build/%.o: %.c", "build/%.s: %.c").replace("-c $<", "-S $<") + (
    "build/src/%.o: build/src/%.s\n\tarm-none-eabi-as $< -o $@\n.SECONDARY:\n"
)
FORCED = MAKEFILE.replace("CFLAGS := -Iinclude", "CFLAGS := -Wall -Werror -include include/extra.h -Iinclude")


@pytest.mark.parametrize("makefile", [PIPELINE, CHAIN, FORCED], ids=["pipeline", "chain of rules", "forced include"])
def test_commands_as_makefiles_write_them(game, makefile):
    game.write("tools/filter", '#!/bin/sh\ntest "$LEVEL" = -O1 && cat\n').chmod(0o755)
    game.write("include/extra.h", "struct Once { int only; };\n")
    game.makefile("export LEVEL := -O1\n", makefile)
    assert works(game.ready())


@pytest.mark.parametrize("flags", ["-Wunused -Werror", "-Werror -Wall", "-Werror=unused-variable"])
def test_a_static_that_only_other_functions_use_is_no_error_in_a_candidate(game, flags):
    game.write("src/count.c", "static int sCount;\nint Count(void) { return ++sCount; }\nint One(void) { return 1; }\n")
    game.makefile("", MAKEFILE.replace("CFLAGS := -Iinclude", f"CFLAGS := {flags} -Iinclude"))
    assert load_project(game.ready().root).check("One", "int One(void) { return 1; }").matched


def test_the_dry_run_builds_nothing(game):
    game.makefile("-include rules.mk\nrules.mk: Makefile\n\techo >> remade; touch $@\n")
    before = game.build().snapshot()
    game.init()
    assert set(game.snapshot().items()) - set(before.items()) == {
        (game.root / "suiko.yaml", (game.root / "suiko.yaml").read_bytes())
    }


def ninja_file(game, prefix=""):
    command = f"{game.cc} -I{prefix}include -Wa,-I{prefix or '.'} {FLAGS} -MD -MF $out.d -c $in -o $out"
    return f"rule cc\n  command = {command}\nbuild {'' if prefix else 'build/'}main.o: cc {prefix}src/main.c\n"


@pytest.mark.parametrize(
    ("path", "prefix", "build"), [("build.ninja", "", "ninja"), ("build/build.ninja", "../", "ninja -C build")]
)
def test_a_ninja_project(game, path, prefix, build):
    compilers.require("ninja")
    (game.root / "Makefile").unlink()
    game.write(path, ninja_file(game, prefix))
    game.build(build).init()
    assert settings(game)["build"] == build and works(game)


def test_a_compilation_database_with_absolute_paths(game):
    (game.root / "Makefile").unlink()
    (game.root / "build").mkdir()
    words = [*shlex.split(f"{game.cc} {FLAGS}"), f"-I{game.root}/include", "-c", f"{game.root}/src/main.c", "-o"]
    words.append(f"{game.root}/build/main.o")
    game.write(
        "compile_commands.json", json.dumps([{"directory": str(game.root), "arguments": words, "file": "src/main.c"}])
    )
    game.build(shlex.join(words)).init()
    assert settings(game)["build"] == "compile_commands.json" and works(game)


@pytest.mark.parametrize("style", ["units", "objects"])
def test_an_objdiff_project_where_functions_are_simply_absent(game, style):
    compilers.require("ninja")
    (game.root / "Makefile").unlink()
    near = "s32 near(s32 a) { return ask(a) * 5 + lives; }\n"
    game.write("src/main.c", INCLUDE + KNOWN + near.replace("lives", "score"))
    game.write("orig/main.o", compilers.compiled("gcc-thumb", HEADER + KNOWN + near + WANTED, FLAGS))
    game.write("orig/rest.o", compilers.compiled("gcc-thumb", HEADER + "void rest(void) { play(lives); }", FLAGS))
    game.write("build.ninja", ninja_file(game))
    units = [
        {"target_path": "orig/main.o", "base_path": "build/main.o", "metadata": {"source_path": "src/main.c"}},
        {"target_path": "orig/rest.o"},
    ]
    older = {"target_dir": "orig", "base_dir": "build", "objects": [{"path": "main.o"}, {"path": "rest.o"}]}
    game.write("objdiff.json", json.dumps({"custom_make": "ninja"} | ({"units": units} if style == "units" else older)))
    assert "paired by objdiff.json" in game.build("ninja").init()
    found = {name: (one["status"], one["has_draft"]) for name, one in game.functions().items()}
    assert found == {
        "known": ("matched", False), "near": ("unmatched", True), "wanted": ("unmatched", False), "rest": ("unmatched", False),
    }  # fmt: skip
    assert game.suiko("doctor").returncode == 0
    assert {status for status, _ in game.statuses("run", "--all").values()} == {"matched"}


@pytest.mark.parametrize("manifest", ["decomp.yaml", "tools/permuter_settings.toml"])
def test_a_manifest_gives_the_command_where_no_build_does(game, manifest):
    game.build()
    (game.root / "Makefile").unlink()
    command = f"{game.cc} {FLAGS} -c"
    tools = {"asmlift": {"compiler": command + ' "{{inputPath}}" -o "{{outputPath}}"'}}
    text = (
        yaml.safe_dump({"platform": "GBA", "tools": tools})
        if "yaml" in manifest
        else f"compiler_command = '{command}'\n"
    )
    game.write(manifest, ("\ufeff" + text).replace("\n", "\r\n"))
    assert "every function gets the same command" in game.init() and works(game)


def test_objdiffs_symbol_mappings_give_the_target_the_sources_names(game):
    helper = "s32 helper(s32 a) { return ask(a) * 5 + lives; }\n"
    caller = "s32 caller(s32 a) { return helper(a) + score; }\n"
    game.write("src/main.c", INCLUDE + helper + caller.replace("score", "lives"))
    original = (helper + caller).replace("helper", "fn_100").replace("caller", "fn_200")
    game.write("orig/main.o", compilers.compiled("gcc-thumb", HEADER + original, FLAGS))
    mappings = {"fn_100": "helper", "fn_200": "caller"}
    unit = {"target_path": "orig/main.o", "base_path": "build/src/main.o", "symbol_mappings": mappings}
    game.write("objdiff.json", json.dumps({"units": [unit]}))
    found = {name: (one["status"], one["has_draft"]) for name, one in game.ready().functions().items()}
    assert found == {"helper": ("matched", False), "caller": ("unmatched", True)}
    game.write("caller.c", caller)
    assert game.suiko("check", "fn_200", "caller.c").returncode == 0
    assert game.results("run", "--all")["caller"]["status"] == "matched"


def test_decomp_yamls_version_is_the_one_that_is_built(game):
    versions = [
        {"name": name, "paths": {"build_dir": f"build/{name}", "map": f"build/{name}/game.map", "asm": f"asm/{name}"}}
        for name in ("jp", "us")
    ]
    game.write("decomp.yaml", yaml.safe_dump({"versions": versions}))
    game.makefile(text=MAKEFILE.replace("build/", "build/us/"))
    for name in ("jp", "us"):
        game.write(f"build/{name}/game.map", "")
    assert "Version: us. For another (jp)" in game.build().init()
    assert (settings(game)["mapFilePath"], settings(game)["nonMatchingAsmFolders"][0]) == (
        "build/us/game.map",
        "asm/us",
    )


@pytest.mark.parametrize(
    ("given", "folders"),
    [
        ("ROOT/asm/stubs", ["asm/stubs"]),
        ("/home/them/game/asm/stubs", ["asm/stubs"]),
        ("C:\\game\\asm", []),
        ("/gone", []),
    ],
)
def test_an_absolute_folder_of_decomp_yaml_is_not_copied(game, given, folders):
    paths = {"asm": given.replace("ROOT", str(game.root))}
    game.write("decomp.yaml", yaml.safe_dump({"versions": [{"name": "us", "paths": paths}]}))
    said = game.init()
    assert settings(game)["nonMatchingAsmFolders"] == [*folders, "asm"]
    assert ("which does not exist" in said) == (given == "/gone")


@pytest.mark.parametrize("line", ['#include "gone.h"', "extern float score;"], ids=["preprocessor", "compiler"])
def test_doctor_fails_if_check_would_in_any_file(game, line):
    game.write("include/late.h", "")
    game.write("src/other.c", INCLUDE + '#include "late.h"\n' + game.stub("late", WANTED.replace("wanted", "late")))
    game.ready().write("include/late.h", line + "\n")
    game.write("late.c", WANTED.replace("wanted", "late"))
    assert game.suiko("check", "late", "late.c").returncode == 2
    doctor = game.suiko("doctor")
    assert doctor.returncode == 1 and "FAILED  late: " in doctor.stdout and "does not work yet" in doctor.stdout


def test_doctor_tries_the_task_folders(game):
    game.ready().write("prompts/lost/settings.yaml", "functionName: lost\ntargetObjectPath: build/gone.o\n")
    doctor = game.suiko("doctor")
    assert doctor.returncode == 1 and "build/gone.o" in doctor.stdout


def test_init_overwrites_nothing(game):
    game.build().write("suiko.yaml", "global: {build: make}  # mine\n")
    assert "left as it is" in game.init() and (game.root / "suiko.yaml").read_text().endswith("# mine\n")


def test_a_mizuchi_project_needs_no_init_and_loses_no_setting_by_it(game):
    older = {
        "compilerScript": compilers.script("gcc-thumb", FLAGS),
        "getContextScript": "cat include/game.h",
        "maxRetries": 3,
    }
    game.build().write("mizuchi.yaml", yaml.safe_dump({"global": older, "plugins": {"m2c": {"enable": False}}}))
    assert game.suiko("index-codebase", "-s").returncode == 0 and works(game)
    game.init()
    written = yaml.safe_load((game.root / "suiko.yaml").read_text())
    assert (written["global"]["maxRetries"], written["plugins"]) == (3, {"m2c": {"enable": False}})
    assert "compilerScript" not in written["global"]


def test_init_says_what_it_could_not_work_out(game):
    game.write("objdiff.json", "{ broken")
    said = game.init().partition("Not worked out")[2]
    assert all(cause in said for cause in ("objdiff.json cannot be parsed", "build/src/main.o"))
    refused = game.build().suiko("index")
    assert refused.returncode == 2 and "objdiff.json cannot be parsed" in refused.stderr
    (game.root / "objdiff.json").unlink()
    (game.root / "build/src/main.o").unlink()
    assert "Build the project" in game.suiko("index").stderr


@pytest.mark.parametrize(
    ("makefile", "cause"),
    [(None, "no Makefile"), ("$(error no toolchain)\n", "no toolchain"), ("all:\n\ttrue\n", "compiles no C")],
)
def test_without_a_compile_command_nothing_is_written(project, makefile, cause):
    if makefile:
        project.write("Makefile", makefile)
    done = project.suiko("init")
    assert done.returncode == 2 and cause in done.stdout and not (project.root / "suiko.yaml").exists()


def test_the_build_can_be_named_with_its_variables(game):
    game.makefile(text=MAKEFILE.replace("build/", "$(OUT)/"))
    game.build("make OUT=us").init("--build", "make OUT=us")
    assert works(game)


def test_a_missing_compiler_fails_only_its_own_files(game):
    game.write("src/old.c", INCLUDE + game.stub("ancient", WANTED.replace("wanted", "ancient").replace("+=", "^=")))
    game.ready().makefile("build/src/old.o: CC := tools/no-such-cc\n")
    results = game.results("run", "--all")
    assert results["wanted"]["status"] == "matched" and "no-such-cc" in results["ancient"]["error"]


def recipe_of(project, *commands):
    project.write("src/a b.c", "")
    (unit,) = read_units(project.root, Build([Step("build/a b.o", ".", commands)], {}, []))
    return unit.recipe


def test_asm_processor_is_left_out_of_preprocessing(project):
    line = "python3 tools/build.py --input-enc=utf-8 tools/ido/cc -- as -Iasm -- -c -non_shared -Iinclude -D US -O2"
    recipe = recipe_of(project, line + " -o build/a\\ b.o src/a\\ b.c", "objcopy -R .mdebug 'build/a b.o'")
    assert recipe.compile == line + " -o {{objFilePath}} {{cFilePath}}\nobjcopy -R .mdebug '{{objFilePath}}'\n"
    assert recipe.preprocess.startswith("tools/ido/cc -non_shared -Iinclude -D US -O2 -I{{markedFolder}}")
    assert recipe.include_folders == ("include",) and "-D__sgi" in recipe.marking.fallback


def test_codewarrior_is_given_a_file_in_place_of_a_folder(project):
    line = 'wibo mwcceppc.exe -i include -prefix all.h -MMD -c "src/a b.c" -o build && fix "build/a b.d"'
    recipe = recipe_of(project, line)
    assert for_candidates(recipe.compile) == (
        'wibo mwcceppc.exe -i include -MMD -c "{{cFilePath}}" -o {{objFilePath}} && fix "{{objStem}}.d"\n'
    )
    assert recipe.preprocess.startswith("wibo mwcceppc.exe -i include -I{{markedFolder}}")
    assert recipe.marking.forced == ("all.h",)


@pytest.mark.parametrize(
    ("compiler", "ident", "family"),
    [
        ("gcc-thumb", "", "unknown"),
        ("gcc-thumb", "GCC: (GNU) 2.9", "agbcc"),
        ("gcc-thumb", "GCC: (GNU) 12", "modern"),
        ("gcc-mips", "MW MIPS C Compiler", "unknown"),
        ("gcc-mips", "", "gcc2"),
    ],
)
def test_a_compiler_is_known_by_its_mark_or_not_at_all(project, compiler, ident, family):
    marked = f"""echo 'asm(".ident \\"{ident}\\"");' >> '{{{{cFilePath}}}}'\n""" if ident else ""
    script = marked + compilers.script(compiler, "-O2 -fno-ident")
    assert probe(Toolchain(project.root, script, 60), "f", parallel=False).habits.name == family
