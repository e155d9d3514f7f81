"""New files look like the project's own, and what they share is declared once."""

import random

import pytest
from support import compilers
from support.games import HEADER, INCLUDE
from support.repositories import (
    BRANCH,
    builds_to_its_checksum,
    commit_all,
    committed,
    git,
    shown,
    subjects,
    with_matches,
)
from test_index import body

from suiko.c.context import Context
from suiko.stages.integrate.writing.preamble import items, needed_types
from suiko.stages.integrate.writing.style import Style, in_style

HABITS = "".join(f"typedef struct {{\n    /* 0x00 */ u8 filler0[4];\n}} Thing{n}; // size = 0x4\n" for n in range(3))
HABITS += "#define BIT_HOT 8\n#define BIT(name) BIT_##name\n"
STATICS = "".join(f"static s32 own{n}(s32 a) {{ return a * lives + {n}; }}\n" for n in range(3))
STATICS += "s32 user(s32 a) { return own0(a) + own1(a) + own2(a); }\n"
CRATE = "struct {0} {{ s32 unk0; s32 unk4; }};\nextern struct {0} crate;\n".format
SOURCES = {
    "start": "struct Unk1_start { s32 unk0; u8 pad4[4]; s32 unk8; };\nvoid step(struct Unk1_start *);\nvoid idle(s32);\n"
    "void start(struct Unk1_start *p) { p->unk0 = p->unk8; step(p); idle(3); lives = BIT(HOT); }\n",
    "step": "struct Unk1_step { u8 pad0[12]; s32 unkC; };\n" + CRATE("Unk2_step")
    + "void step(struct Unk1_step *p) { p->unkC = crate.unk4; }\n",
    "idle": "void idle(void) { score = 1; }\n",
    "rough": "struct Unk1_rough { u8 pad0[1]; u8 unk1; };\ns32 rough(s32 a) { return ((struct Unk1_rough *)a)->unk1 + 1; }\n",
    "other": CRATE("Unk1_other") + "void idle(s32);\ns32 other(void) { idle(2); return crate.unk0; }\n",
}  # fmt: skip
FIRST_FILE = """#include "game.h"
#include "shared_declarations.h"

typedef struct Unk1_start {
    /* 0x00 */ s32 unk0;
    /* 0x04 */ u8 filler4[4];
    /* 0x08 */ s32 unk8;
    /* 0x0C */ s32 unkC;
} Unk1_start; // size = 0x10

static void step(Unk1_start *p);

void start(Unk1_start *p) { p->unk0 = p->unk8; step(p); idle(3); lives = BIT(HOT); }

static void step(Unk1_start *p) { p->unkC = crate.unk4; }

void idle(s32 arg0) { score = 1; }

#ifdef NON_MATCHING
s32 rough(s32 a) {
    struct Unk1_rough {"""


def test_files_are_in_the_projects_style_and_share_a_header(game, tmp_path):
    game.write("include/game.h", HEADER.removesuffix("#endif\n") + HABITS + "#endif\n")
    guarded = f"#ifdef NON_MATCHING\n{body('old', 0)}#else\n{game.stub('old', body('old', 9))}#endif\n"
    game.write("src/a.c", INCLUDE + STATICS + guarded)
    game.whole_file("asm/code.s", **{name: text.replace("BIT(HOT)", "8") for name, text in SOURCES.items()})
    committed(game, "src/a", "asm/code").write("suiko-runs/cuts.yaml", "cuts: {start: src/one.c, other: src/two.c}")
    with_matches(game, run="2020-01-02-000000", distance=1, rough=SOURCES["rough"].replace("+ 1", "+ 2"))
    done = with_matches(game, **{name: text for name, text in SOURCES.items() if name != "rough"}).suiko("apply")
    assert subjects(game)[2:] == ["Declare what the new files share in include/shared_declarations.h"], done.stdout
    assert shown(game, "src/one.c").decode().startswith(FIRST_FILE)
    includes = INCLUDE + '#include "shared_declarations.h"\n\n'
    assert shown(game, "src/two.c").decode() == includes + "s32 other(void) { idle(2); return crate.unk0; }\n"
    assert b"// size = 0x8\n\nvoid idle(s32 arg0);\nextern Unk2_step crate;\n" in shown(
        game, "include/shared_declarations.h"
    )
    assert builds_to_its_checksum(game.root, tmp_path)


def test_a_draft_takes_what_its_callers_pass_and_keeps_its_own_types_to_itself(game, tmp_path):
    guarded = f"#ifdef NON_MATCHING\n{body('old', 0)}#else\n{game.stub('old', body('old', 9))}#endif\n"
    game.write("src/a.c", INCLUDE + guarded)
    caller = "struct Boss { s32 unk0; };\nvoid rough(struct Boss *, s32);\n"
    caller += "void start(struct Boss *p) { p->unk0 = 1; rough(p, 3); }\n"
    rough = "struct Own { u8 unk0; u8 unk1; };\n" + CRATE("Crate")
    rough += "void rough(struct Own *p) { p->unk1 = crate.unk4 + 1; }\n"
    game.whole_file("asm/code.s", start=caller, rough=rough)
    committed(game, "src/a", "asm/code").write("suiko-runs/cuts.yaml", "cuts: {start: src/one.c}")
    with_matches(game, run="2020-01-02-000000", distance=1, rough=rough.replace("+ 1", "+ 2"))
    with_matches(game, start=caller).suiko("apply")
    top, _, draft = " ".join(shown(game, "src/one.c").decode().split()).partition("#ifdef NON_MATCHING")
    assert "rough(p, 3);" in top and "Own" not in top and "rate" not in top
    assert draft.startswith(" void rough(struct Boss *p, s32 arg1) { struct ")
    assert "extern struct Crate crate; ((struct Own *)p)->unk1 = crate.unk4 + 2;" in draft
    assert builds_to_its_checksum(game.root, tmp_path)


def test_what_files_need_to_differ_on_and_what_the_user_has_changed_stays_in_each(game):
    sources = {
        "first": "extern u8 crate;\ns32 second(void);\ns32 first(void) { return crate + second(); }\n",
        "second": "extern s32 crate;\ns32 second(void) { return crate; }\n",
        "third": "extern s32 crate;\ns32 first(void);\ns32 third(void) { return crate + first(); }\n",
    }
    game.write("src/a.c", INCLUDE + body("before", 7))
    game.whole_file("asm/code.s", **sources)
    committed(game, "src/a", "asm/code").write(
        "suiko-runs/cuts.yaml", "cuts: {first: src/one.c, second: src/two.c, third: src/three.c}"
    )
    done = with_matches(game, first=sources["first"], second=sources["second"]).suiko("apply")
    header = shown(game, "include/shared_declarations.h")
    assert b"s32 second(void);" in header and b"crate" not in header, done.stdout
    assert b"extern u8 crate;\n\ns32 first" in shown(game, "src/one.c")

    git(game, "merge", "-q", BRANCH)
    mine = (game.root / "src/one.c").read_text().replace("extern u8 crate;", "extern s32 crate; /* Mine. */")
    game.write("src/one.c", mine.replace("return crate", "return *(u8 *)&crate"))
    done = with_matches(commit_all(game), run="2020-01-02-000000", third=sources["third"]).suiko("apply")
    assert shown(game, "include/shared_declarations.h") == header.replace(b"\n#endif", b"\ns32 first(void);\n\n#endif")
    assert b"/* Mine. */" in shown(game, "src/one.c"), done.stdout


def test_a_declaration_inside_a_function_keeps_only_its_own_name_out_of_the_header(game):
    sources = {
        "first": "extern s32 crate;\ns32 first(void) { return crate + 1; }\n",
        "second": "extern s32 crate;\ns32 first(void);\ns32 second(void) { return crate + first(); }\n",
        "third": "s32 first(void);\ns32 third(void) { extern u8 crate; return crate + first(); }\n",
    }
    game.write("src/a.c", INCLUDE + body("before", 7))
    game.whole_file("asm/code.s", **sources)
    committed(game, "src/a", "asm/code").write(
        "suiko-runs/cuts.yaml", "cuts: {first: src/one.c, second: src/two.c, third: src/three.c}"
    )
    done = with_matches(game, **sources).suiko("apply")
    assert "Moved what the new files share" in done.stdout
    header = shown(game, "include/shared_declarations.h")
    assert b"s32 first(void);" in header and b"crate" not in header
    assert b"{ extern u8 crate;" in shown(game, "src/three.c")


def test_a_stubs_match_adds_to_the_top_of_its_file_and_is_formatted(game):
    compilers.require("clang-format")
    source = CRATE("Unk1_late") + "s32 late(void){return crate.unk4;}\n"
    top = f"{INCLUDE}\nstruct Mine {{ s32 a; }};\n\nvoid helper(void);\n"
    game.write("src/a.c", f"{top}\n{body('early', 1)}\n{game.stub('late', source)}")
    game.write(".clang-format", "IndentWidth: 2\n")
    done = with_matches(committed(game), late=source).suiko("apply")
    struct = "struct Unk1_late {\n  s32 unk0;\n  s32 unk4;\n};\n\nvoid helper(void);\nextern struct Unk1_late crate;\n"
    expected = f"{top.replace('void helper(void);' + chr(10), struct)}\n{body('early', 1)}\n"
    assert shown(game, "src/a.c").decode() == expected + "s32 late(void) { return crate.unk4; }\n", done.stdout


def test_a_header_is_included_for_a_name_that_a_macro_pastes_together(game):
    game.write("include/game.h", HEADER.removesuffix("#endif\n") + "#define PORT(n) PORT##n##_OUT\n#endif\n")
    game.write("include/ports.h", "#define PORT3_OUT 12\n")
    game.write("src/a.c", INCLUDE + body("before", 7))
    source = "void send(void) { lives = PORT(3); }\n"
    game.whole_file("asm/code.s", other=body("other", 1), send=source.replace("PORT(3)", "12"))
    done = with_matches(committed(game, "src/a", "asm/code"), send=source).suiko("apply")
    assert shown(game, "src/other.c").decode() == f'{INCLUDE}#include "ports.h"\n\n{source}', done.stdout


def test_a_stubs_file_gets_the_header_that_its_match_was_made_with(game):
    game.write("include/ports.h", "#define PORT 12\n")
    source = "void send(void) { lives = PORT; }\n"
    game.write("src/a.c", INCLUDE + game.stub("send", source.replace("PORT", "12")))
    done = with_matches(committed(game), send=source).suiko("apply")
    assert shown(game, "src/a.c").decode() == f'{INCLUDE}#include "ports.h"\n{source}', done.stdout


def test_a_typedef_is_used_only_after_it_and_only_if_its_name_is_free():
    text = "struct A { struct A *next; struct B *b; };\nstruct B { struct A a; };\nstruct f { int x; };\nvoid f(struct B *);"
    styled = " ".join(in_style(text, Context(""), Style(has_typedefs=True)).split())
    assert styled == (
        "typedef struct A { struct A *next; struct B *b; } A; typedef struct B { A a; } B; "
        "struct f { int x; }; void f(B *);"
    )


def test_a_type_comes_after_those_that_it_holds():
    chance = random.Random(15)
    for _ in range(100):
        held = {f"S{n}": [f"S{other}" for other in range(n) if chance.random() < 0.3] for n in range(8)}
        pointed = {tag: chance.choice(list(held)) for tag in held}
        members = {tag: "".join(f"struct {other} m{other}; " for other in held[tag]) for tag in held}
        texts = {
            tag: f"struct {tag} {{ {members[tag]}struct {pointed[tag]} *p; }};" for tag in chance.sample(list(held), 8)
        }
        order = [text.split()[1] for text in needed_types(texts, ["S7"])]
        assert "S7" in order and all(pointed[tag] in order for tag in order)
        assert all(other in order[:at] for at, tag in enumerate(order) for other in held[tag])


def test_the_top_of_a_file_leaves_out_what_is_conditional_or_shares_a_line():
    text = '#include "a.h"\n#if X\nint a(void);\n#endif\nint b(void); int c(void);\n/* A\n */ extern int d;\nextern int e; // Mine.\n'
    found = items(text + 'ASM_FUNC("f.inc", void f(void))\nint g(void);\n')
    assert [(item.kind, item.first) for item in found if item.kind != "other"] == [("include", 1), ("declaration", 8)]


STAGE = "typedef struct {\n    /* 0x00 */ s32 id;\n    /* 0x04 */ u8 filler4[12]; // Unknown\n    /* 0x10 */ s32 last;\n} Stage;\n"
NAMED_STAGE = """    /* 0x04 */ u8 filler4[4]; // Unknown
    /* 0x08 */ s32 *unk8;
    /* 0x0C */ u8 padC[1];
    /* 0x0D */ u8 unkD;
    /* 0x0E */ u8 padE[2];
    /* 0x10 */ s32 last;
"""


@pytest.mark.parametrize(
    ("users_own", "is_named"),
    [
        pytest.param("Stage stage;", True, id="unused"),
        pytest.param("Stage stage = { 1, { 0 }, 2 };", False, id="an initialiser"),
        pytest.param("Stage stage; s32 peek(s32 i) { return stage.filler4[i]; }", False, id="indexed"),
    ],
)
def test_what_is_used_in_a_globals_padding_becomes_a_member(game, tmp_path, users_own, is_named):
    declared = STAGE + "extern Stage stage;\n"
    game.write("include/game.h", HEADER.removesuffix("#endif\n") + declared + "#endif\n")
    game.write("src/a.c", INCLUDE + users_own + "\n" + body("old", 0))
    source = "struct Unk1_start { u8 pad0[8]; s32 *unk8; };\n"
    source += "void start(void) { ((struct Unk1_start *)&stage)->unk8 = &lives; ask(0); stage.filler4[9] = 1; }\n"
    game.whole_file("asm/code.s", start=declared + source)
    committed(game, "src/a", "asm/code").write("suiko-runs/cuts.yaml", "cuts: {start: src/one.c}")
    done = with_matches(game, start=source).suiko("apply")
    assert done.returncode == 0, done.stdout
    assert (NAMED_STAGE if is_named else STAGE) in shown(game, "include/game.h").decode()
    named = INCLUDE + "\nvoid start(void) { stage.unk8 = &lives; ask(0); stage.unkD = 1; }\n"
    assert (shown(game, "src/one.c").decode() == named) == is_named
    assert builds_to_its_checksum(game.root, tmp_path)


def test_a_function_takes_the_further_parameters_that_its_callers_pass(game):
    sources = {
        "start": "void step(s32, s32);\nvoid start(s32 a) { step(a, 7); lives = a; }\n",
        "step": "void step(s32 a) { score = a; }\n",
    }
    game.write("src/a.c", INCLUDE + body("old", 0))
    game.whole_file("asm/code.s", **sources)
    committed(game, "src/a", "asm/code").write("suiko-runs/cuts.yaml", "cuts: {start: src/one.c}")
    with_matches(game, **sources).suiko("apply")
    assert b"void step(s32 a, s32 arg1) {" in shown(game, "src/one.c") and b"{ step(a, 7);" in shown(game, "src/one.c")


def test_a_new_file_includes_what_its_headers_take_for_granted(game):
    game.write("include/amounts.h", "typedef short Amount;\n")
    game.write("include/bag.h", "void drop(s32); Amount count(void);\n")
    game.write("src/a.c", INCLUDE + '#include "amounts.h"\n#include "bag.h"\n' + body("old", 0))
    game.write("src/b.c", INCLUDE + "void drop(s32 a) { score = a; }\n")
    source = "void empty(void) { drop(1); lives = 0; }\n"
    game.whole_file("asm/code.s", empty="void drop(s32);\n" + source)
    committed(game, "src/a", "src/b", "asm/code").write("suiko-runs/cuts.yaml", "cuts: {empty: src/one.c}")
    done = with_matches(game, empty=source).suiko("apply")
    assert done.returncode == 0, done.stdout
    assert shown(game, "src/one.c").decode().startswith(INCLUDE + '#include "amounts.h"\n#include "bag.h"\n')
