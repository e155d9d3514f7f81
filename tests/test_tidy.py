"""What the tidy stage makes of a match."""

import pytest
from support import compilers
from support.games import INCLUDE
from support.models import MODELS, answer

CONTEXT = """#define NULL ((void *)0)
#define IN_RAM(offset) (0x3000000 + (offset))
#define DATA_OF(task) ((void *)(0x3000000 + (task)->data))
typedef unsigned char u8; typedef short s16; typedef int s32;
typedef enum { CALM, ANGRY } Mood;
typedef struct Actor { s32 speed; s16 at[2]; Mood mood; struct Actor *next; unsigned short data; } Actor;
s32 ask(s32); void tell(s32 volume, s32 pitch); Actor *find(s32);
"""
IN_TURN = "b = find(a->speed); b->speed = ask(b->data); b2 = find(2); b2->speed = ask(b2->data);"


def tidied(project, source, flags="-O1 -fno-guess-branch-probability", context=CONTEXT):
    project.configure("gcc-thumb", context, flags).task("f", source).write("f.c", source)
    result = project.results("search", "f", "f.c", "--tidy")["f"]
    assert (result["status"], result["engine"]) == ("matched", "draft") and project.check(result["source"]).matched
    return " ".join(result["source"].split()), result["blemishes"]


@pytest.mark.parametrize(
    ("ugly", "plain"),
    [
        ("s32 f(Actor *a) { s32 temp; s32 unused; temp = (s32)a->speed; do { return ask((s32)temp); } while (0); }", "s32 f(Actor *a) { return ask(a->speed); }"),
        ("int f(struct Actor *a) { return a->next == 0 ? 3 : a->mood == 1; }", "s32 f(Actor *a) { return a->next == NULL ? 3 : a->mood == ANGRY; }"),
        ("s32 f(Actor *a) { return *(s16 *)((u8 *)a + 6); }", "s32 f(Actor *a) { return a->at[1]; }"),
        ("s32 f(void *p) { return *(s32 *)((u8 *)p + 8) + *(s16 *)((u8 *)p + 2); }", "struct Unk1_f { u8 pad0[2]; s16 unk2; u8 pad4[4]; s32 unk8; }; s32 f(struct Unk1_f *p) { return p->unk8 + p->unk2; }"),
        ("void f(s32 a) { if (a == 3) goto done; ask(a); done: ask(1); }", "void f(s32 a) { if (a != 3) { ask(a); } ask(1); }"),
        ("void f(Actor *a, s32 arg1) { s32 temp = a->speed; ask(1); tell(arg1, temp); }", "void f(Actor *a, s32 volume) { s32 speed = a->speed; ask(1); tell(volume, speed); }"),
        ("Actor *f(Actor *a) { return (Actor *)(a->data + 0x3000000); }", "Actor *f(Actor *a) { return DATA_OF(a); }"),
        ("Actor *f(s32 at) { return (Actor *)(at + 0x3000000); }", "Actor *f(s32 at) { return (Actor *)IN_RAM(at); }"),
        ("s16 *f(Actor *a, s32 i) { return &a->at[i]; }", "s16 *f(Actor *a, s32 i) { return &a->at[i]; }"),
        ("void f(s32 a) { if ((unsigned)(a - 5) <= 3) { ask(1); } }", "void f(s32 a) { if (a >= 5 && a <= 8) { ask(1); } }"),
        ("void f(s32 a) { if ((unsigned)(a - 5) > 1) { ask(1); } }", "void f(s32 a) { if (a != 5 && a != 6) { ask(1); } }"),
        (f"void f(Actor *a) {{ Actor *b; Actor *b2; {IN_TURN} }}", f"void f(Actor *a) {{ Actor *b; {IN_TURN.replace('b2', 'b')} }}"),
        ("struct Cell { s32 unk0; }; struct Row { struct Cell unk0[3]; }; extern struct Row map[]; s32 f(s32 i, s32 j) { return map[i].unk0[2].unk0 + j; }", "extern s32 map[][3]; s32 f(s32 i, s32 j) { return map[i][2] + j; }"),
    ],
    ids=["needless things", "the project's words", "a known member", "an unknown struct", "a goto", "local names", "a macro", "an address", "an element", "a range", "two values", "two pointers in turn", "structs of one member"],
)  # fmt: skip
def test_ugly_c_becomes_plain(project, ugly, plain):
    assert tidied(project, ugly) == (plain, [])


@pytest.mark.parametrize(
    ("joined", "apart"),
    [
        ("(*(s32 *)&p->a & 0xFFFF00) == 0x60300", "p->b == 3 && p->c == 6"),
        ("*(s32 *)&p->a & 0xFFFF00", "p->b != 0 || p->c != 0"),
    ],
)
def test_a_wide_test_becomes_one_of_each_member(project, joined, apart):
    context = CONTEXT + "typedef struct { s32 id; u8 a, b, c, d; } Bytes;\n"
    assert apart in tidied(project, f"void f(Bytes *p) {{ if ({joined}) ask(1); }}", context=context)[0]


def test_a_goto_past_a_shared_tail_becomes_a_copy_of_the_tail(project):
    skipping = "if (a->speed) { if (a->mood) { tell(1, 2); goto out; } ask(4); } a->next = find(3); out: ask(1);"
    source, blemishes = tidied(project, f"void f(Actor *a) {{ {skipping} }}", flags="-Os")
    assert source.count("find(3)") == 2 and not blemishes


def test_a_parameter_is_not_put_to_a_second_use(project):
    assert " a = " not in tidied(project, f"void f(Actor *a) {{ Actor *b; Actor *b2; {IN_TURN} }}")[0]


def test_a_near_miss_is_tidied_and_keeps_its_code(project):
    context = CONTEXT + "s32 f(Actor *a);\n"
    target = 's32 f(Actor *a) { __asm__("nop"); a->mood = ANGRY; return ask(2); }'
    project.configure("gcc-thumb", context, "-O1").task("f", target)
    plain, tidy = (project.results("run", "--stages", stages)["f"] for stages in ("lift", "lift,tidy"))
    assert (tidy["status"], tidy["engine"], tidy["distance"]) == ("unmatched", "lift", plain["distance"])
    assert "ANGRY" in tidy["source"] and "ANGRY" not in plain["source"]


@pytest.mark.parametrize(
    ("habit", "expected"),
    [
        ("if (n) { s32 own = ask(n); play(own); } { s32 late = n; }", "if (a) { s32 b = ask(1); play(b); play(b); }"),
        ("s32 own; own = n; if (n) { play(own); }", "s32 b; if (a) { b = ask(1); play(b); play(b); }"),
    ],
    ids=["where they are set", "at the top"],
)
def test_locals_are_declared_as_the_project_declares_them(game, habit, expected):
    first = "s32 first = ask(0); " * ("late" in habit)
    others = "".join(f"void other{n}(s32 n) {{ {first}{habit} }}\n" for n in range(5))
    source = "void f(s32 a) {\ns32 b;\nif (a) {\nb = ask(1);\nplay(b);\nplay(b);\n}\n}\n"
    game.write("src/a.c", INCLUDE + others + game.stub("f", source))
    game.ready().write("f.c", source)
    result = game.results("search", "f", "f.c", "--tidy")["f"]
    assert " ".join(result["source"].split()) == f"void f(s32 a) {{ {expected} }}"


def test_a_trick_that_has_to_stay_is_marked(project):
    source, blemishes = tidied(project, "s32 f(s32 a) { volatile s32 kept = a; return kept; }")
    assert "/* Needed to match. */ volatile s32 kept" in source and blemishes == ["trick"]


def test_a_persons_comments_stay_and_the_projects_format_is_used(project):
    compilers.require("clang-format")
    project.write(".clang-format", "BasedOnStyle: LLVM\nIndentWidth: 3\nAllowShortFunctionsOnASingleLine: None\n")
    tidied(project, "s32 f(s32 a) { /* mine */\nreturn ask((s32)a); }")
    (path,) = project.root.glob("suiko-runs/*/f.c")
    assert "/* mine */\n   return ask(a);\n}" in path.read_text()


def test_constants_are_learned_from_the_projects_other_functions(game):
    game.write("src/a.c", INCLUDE + "void jump(void) { play(SOUND_JUMP); lives++; }\n" + game.stub("land", "void land(void) { play(9); ask(9); }"))  # fmt: skip
    assert "play(SOUND_LAND);\n    ask(9);" in game.ready().results("run", "land")["land"]["source"]


@pytest.mark.parametrize("number", [2, 3], ids=["still matches", "does not"])
def test_a_models_better_code_is_kept_only_if_it_matches(project, server, number):
    plugins = {"agent": {"model": MODELS["anthropic"], "refine": True}}
    project.configure("thumb", CONTEXT, plugins=plugins).task("f", "s32 f(s32 a) { return ask(a) + 2; }")
    server.script = [answer(f"s32 f(s32 question) {{ return ask(question) + {number}; }}")]
    result = project.results("run", env=server.environment)["f"]
    assert (result["status"], result["engine"]) == ("matched", "lift")
    assert ("question" in result["source"]) == result["by_llm"] == (number == 2)


LISTS = """typedef union { struct { unsigned w0, w1; } words; long long force; } Gfx;
typedef struct { int id; Gfx *front; } Screen;
#define gPut(list, a, b) do { Gfx *_g = (Gfx *)(list); _g->words.w0 = (a); _g->words.w1 = (b); } while (0)
#define gRun(list, other) gPut(list, 0xDE000000, (unsigned)(other))
#define gTint(list, level, r, g) gPut(list, 0xFA000000 | ((level) ^ 1), (((r) & 0xFF) << 24) | (((g) & 0xFF) << 16))
#define gBroken(list) gPut(list)
#define OPEN_LISTS(screen) { Screen *__screen = screen; int __spare;
#define CLOSE_LISTS(screen) }
#define FRONT __screen->front
"""


def test_display_lists_get_the_projects_macros(project):
    source = """void f(Screen *screen, Gfx *model, int green) { { Screen *lists = screen; int pad;
        do { Gfx *a = lists->front++; a->words.w0 = 0xDE000000; a->words.w1 = (int)model; } while (0);
        do { Gfx *b = lists->front++; b->words.w0 = 0xFA000006; b->words.w1 = ((green & 0xFF) << 16) | 0x5000000; } while (0);
    } }"""
    body = "OPEN_LISTS(screen); gRun(FRONT++, model); gTint(FRONT++, 7, 5, green); CLOSE_LISTS(screen);"
    assert tidied(project, source, context=LISTS) == (f"void f(Screen *screen, Gfx *model, int green) {{ {body} }}", [])


def test_lists_that_are_named_only_inside_a_pair_of_macros_get_the_pair(project):
    source = "void f(Screen *screen) { ask(1); screen->front++; ask(2); screen->front++; ask(3); }"
    body = "ask(1); OPEN_LISTS(screen); FRONT++; ask(2); FRONT++; CLOSE_LISTS(screen); ask(3);"
    assert tidied(project, source, context=LISTS + "int ask(int);") == (f"void f(Screen *screen) {{ {body} }}", [])


def test_a_command_that_is_no_block_gets_its_macro(project):
    source = (
        "void f(Gfx *list, Gfx *model) { Gfx *a; a = list + 1; a->words.w0 = 0xDE000000; a->words.w1 = (int)model; }"
    )
    assert tidied(project, source, context=LISTS) == ("void f(Gfx *list, Gfx *model) { gRun(list + 1, model); }", [])


def test_variable_arguments_get_a_va_list(project):
    context = (
        CONTEXT
        + """typedef char *va_list; s32 vprint(char *, va_list);
#define va_start(list, last) (list = (va_list)(&last + 1))
#define va_end(list)
"""
    )
    source, _ = tidied(
        project, "s32 f(char *format, ...) { return vprint(format, (void *)(&format + 1)); }", context=context
    )
    assert source.endswith("va_start(args, format); result = vprint(format, args); va_end(args); return result; }")


@pytest.mark.parametrize(
    ("file_encoding", "flags", "game_encoding"),
    [("utf-8", "-fexec-charset=euc-jp", "euc_jp"), ("cp932", "", "cp932"), ("utf-8", "", "cp932")],
    ids=["converted by the build", "kept in Shift-JIS", "with no way to say it"],
)
def test_a_japanese_string_is_text_in_the_projects_encoding(game, file_encoding, flags, game_encoding):
    escaped = "".join(f"\\{byte:o}" for byte in "テスト".encode(game_encoding))
    game.makefile(f"CFLAGS += {flags}\n")
    source = INCLUDE + f'void say(char *);\nvoid hi(void) {{ say("はい"); }}\nvoid f(void) {{ say("{escaped}\\n"); }}\n'
    game.write("src/a.c", "")
    (game.root / "src/a.c").write_bytes(source.encode(file_encoding))
    assert game.ready().results("bench", "--stages", "lift,tidy", "f")["f"]["status"] == "matched"
    (path,) = game.root.glob("suiko-runs/*/f.c")
    is_text = 'say("テスト\\n");'.encode(file_encoding) in path.read_bytes()
    assert is_text == (file_encoding == game_encoding or bool(flags))
    assert is_text != path.read_bytes().isascii()
