"""The parser, the printer, layout and contexts."""

import random
import shutil
import struct
from pathlib import Path

import pytest
from support import compilers, samples

from suiko.c import tree
from suiko.c.context import Context
from suiko.c.parser import Parser
from suiko.c.preprocessor import expand_candidate, expand_context
from suiko.c.printer import BINARY_PRECEDENCE, declarator, pretty, text
from suiko.c.semantics import Typer
from suiko.c.statements import parse_candidate
from suiko.c.tokens import tokenize
from suiko.c.transforms.repair import with_casts
from suiko.c.types import DataModel, Int, Struct
from suiko.errors import ParseError, ScriptError


def random_expression(rng, depth):
    if depth == 0:
        return rng.choice([tree.Name("a"), tree.Name("b"), tree.Constant("7"), tree.Constant("1.5e-3f")])
    one, two, three = (random_expression(rng, rng.randrange(depth)) for _ in range(3))
    return rng.choice(
        [
            tree.Binary(rng.choice(list(BINARY_PRECEDENCE)), one, two),
            tree.Binary(rng.choice("+-&*"), one, two),
            tree.Unary(rng.choice(["-", "+", "~", "!", "*", "&", "++", "--", "sizeof"]), one),
            tree.Postfix(rng.choice(["++", "--"]), one),
            tree.Assign(rng.choice(["", "+", "<<"]), one, two),
            tree.Conditional(one, two, three),
            tree.Cast(Int(4, True, alias="s32"), one),
            tree.Call(one, (two, three)),
            tree.Index(one, two),
            tree.Field(tree.Index(one, two), "x", rng.random() < 0.5),
        ]
    )


def shape(node):
    return [
        (type(inner).__name__, getattr(inner, "op", None), getattr(inner, "name", None)) for inner in tree.walk(node)
    ]


@pytest.mark.parametrize("seed", range(4))
def test_printing_and_parsing_give_back_the_same_tree(seed):
    rng, context = random.Random(seed), Context("typedef int s32;")
    for _ in range(300):
        node = random_expression(rng, 5)
        assert shape(Parser(text(node), context).expression()) == shape(node), text(node)


@pytest.mark.parametrize("name", samples.ALL)
def test_a_reprinted_function_compiles_to_the_same_code(name):
    unit, _ = parse_candidate(samples.ALL[name], name, Context(samples.CONTEXT))
    original, reprinted = (
        compilers.compiled("mips", samples.CONTEXT + source, "-O1 -Werror=parentheses")
        for source in (samples.ALL[name], pretty(unit))
    )
    assert original == reprinted


@pytest.mark.parametrize("seed", range(3))
def test_mangled_input_is_a_parse_error_and_nothing_worse(seed):
    rng, context, refused = random.Random(seed), Context(samples.CONTEXT), 0
    for _ in range(400):
        name = rng.choice(list(samples.ALL))
        words = tokenize(rng.choice([samples.ALL[name], samples.CONTEXT + samples.ALL[name]]))
        for _ in range(rng.randint(1, 3)):
            words[rng.randrange(len(words))] = rng.choice(["", *words, "__attribute__", "enum", "asm", '"', "typeof"])
        source = " ".join(words[: rng.choice([None, rng.randrange(len(words))])])
        mangled = Context(source)
        for word in set(words):
            mangled.lookup(word)
            mangled.record(word)
        try:
            parse_candidate(source, name, context)
        except ParseError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize(
    "declaration",
    [
        "int *(*x[3])(void)",
        "void (*x(int, void (*)(int)))(int)",
        "const char *const *x",
        "volatile u16 (*x)[2][3]",
        "int x(const char *, ...)",
        "int (*x)()",
    ],
)
def test_declarators_print_as_they_were_written(declaration):
    assert declarator(Context(f"typedef unsigned short u16; {declaration};").lookup("x").type, "x") == declaration


def random_struct(rng, number):
    members = []
    for index in range(rng.randint(1, 6)):
        kind = rng.choice(["char", "short", "int", "long long", "double", "void *", *(f"T{n}" for n in range(number))])
        if rng.random() < 0.3:
            members.append(f"unsigned {rng.choice(['char', 'short', 'int'])} m{index} : {rng.randint(1, 8)};")
        else:
            members.append(
                f"{kind} m{index}{rng.choice(['', '', '[3]'])}{rng.choice([''] * 8 + [' __attribute__((aligned(8)))'])};"
            )
    packed = rng.choice(["", "", "", "__attribute__((packed))"])
    return f"typedef {rng.choice(['struct', 'struct', 'union'])} {{ {' '.join(members)} char last; }} {packed} T{number};\n"


@pytest.mark.parametrize("seed", range(5))
def test_layout_agrees_with_a_compiler(seed):
    rng = random.Random(seed)
    source = "".join(random_struct(rng, number) for number in range(30))
    facts = ", ".join(f"sizeof(T{n}), __builtin_offsetof(T{n}, last)" for n in range(30))
    file = compilers.as_object(compilers.compiled("mips", f"{source} int facts[] = {{ {facts} }};"))
    context = Context(source, DataModel(big_endian=True))
    types = [context.lookup(f"T{number}").type for number in range(30)]
    ours = [fact for ctype in types for fact in (context.size_of(ctype), list(context.members(ctype))[-1].offset)]
    assert tuple(ours) == struct.unpack(">60i", file.sections[file.by_name["facts"].section].data)


def test_old_arm_compilers_round_every_struct_up_to_a_word():
    context = Context("struct A { char a; }; struct __attribute__((packed)) B { char a; };", DataModel(struct_align=4))
    assert [context.size_of(Struct(tag)) for tag in "AB"] == [4, 1]


EXTENSIONS = """
typedef __signed__ char s8;
typedef int word __attribute__((__mode__(__HI__)));
enum { ROWS = 2, CELLS = ROWS * sizeof(word) + 1 };
#pragma pack(1)
struct Tight { s8 a; int b; };
#pragma pack()
struct Loose { s8 a; union { int b; s8 c[CELLS]; }; };
int broken(@ this is not C);
struct AlsoBroken { int a[not_a_constant]; };
extern volatile struct Loose *const pointer __attribute__((section("iwram")));
static __inline__ int twice(int a) { return ({ int b = a; b + b; }); }
int old_style(a) int a; { return a; }
const char text[] = "};", *after = 0;
"""


@pytest.mark.parametrize(
    ("definition", "count"),
    [
        ("int a[] = { 1, (2, 3), 4, };", 3),
        ("int a[][2] = { { 1, 2 }, { 3, 4 } };", 2),
        ("enum { LAST = 6 }; int a[] = { [LAST] = 1, 2, [0] = 3 };", 8),
        ('char *a[] = { "a", "b" "c" };', 2),
        ("int a[][2] = { 1, 2, 3, 4 };", None),
        ('char a[] = { "abc" };', None),
        ("int a[] = { [0 ... 3] = 1 };", None),
    ],
)
def test_an_array_is_as_long_as_its_values(definition, count):
    assert Context(definition).lookup("a").type.count == count


def test_a_declaration_that_cannot_be_read_costs_only_its_own_names():
    context = Context(EXTENSIONS)
    assert context.lookup("broken") is None and context.declares("broken") and context.record("AlsoBroken") is None
    assert [context.size_of(Struct(tag)) for tag in ("Tight", "Loose")] == [5, 12]
    assert context.lookup("CELLS").value == 5
    assert declarator(context.lookup("pointer").type) == "volatile struct Loose *const"
    assert context.lookup("twice") and context.lookup("after")


def test_a_cut_context_keeps_what_is_reached_as_it_was_written():
    cut = Context(EXTENSIONS).cut(["pointer"])
    assert 'pointer __attribute__((section("iwram")));' in cut and "CELLS =" in cut and "#pragma pack(1)" in cut
    assert "broken" not in cut and "twice" not in cut and "Tight" not in cut
    assert compilers.compiled("thumb", cut + "int f(void) { return pointer->b; }")


@pytest.mark.parametrize(
    ("expression", "expected"),
    [("(s32)-a", "s32"), ("thing->kind + 1", "int"), ("thing->low", "u32"), ("a + 1U", "unsigned int"), ("&thing->history[1]", "s16 *"),
     ("thing->mass * 2", "f32"), ("thing->mass * 2.0", "double"), ("thing - gThings", "int"), ("a ? thing : 0", "Thing *")],
)  # fmt: skip
def test_typing_rules(expression, expected):
    context = Context(samples.CONTEXT + "s32 a; Thing *thing;")
    assert declarator(Typer(context)(Parser(expression, context).expression())) == expected


def test_statements_that_share_a_line_keep_it():
    source = "void f(int *p) {\n    p[0] = 1; p[1] = 2;\n    p[2] = 3;\n}\n"
    assert pretty(parse_candidate(source, "f", Context(""))[0]) == source


def test_casts_are_added_where_a_strict_compiler_wants_them():
    source = "s32 f(void *a, s32 b) { Thing *t; t = b; fill(t); a += 4; if (a == b) { tell(1); } return a + *a; }"
    repaired = pretty(with_casts(*parse_candidate(source, "f", Context(samples.CONTEXT))))
    assert compilers.compiled(
        "thumb",
        samples.CONTEXT + repaired,
        "-Werror -Wpointer-arith -Wno-deprecated-non-prototype -Wno-cast-function-type",
    )


@pytest.fixture(params=["cpp", "pcpp"])
def preprocessor(request, monkeypatch):
    if request.param == "cpp":
        compilers.require("cpp")
    else:
        monkeypatch.setattr(shutil, "which", lambda _: None)


def test_macros_of_the_context_expand_in_the_candidate(preprocessor):
    context = expand_context(
        "#define GONE 1\r\n#undef GONE\r\n#define TWICE(x) \\\r\n ((x) * 2)\r\n#if 0\nbad\n#endif\nint a;\n#pragma pack(1)\n",
        Path(),
    )
    assert tokenize(context.text) == ["int", "a", ";", "#pragma pack(1)"]
    candidate = expand_candidate("// note\n\nint b = GONE;\n" + "\n" * 12 + "int c = TWICE(3);", context, Path())
    assert "".join(candidate.text.split()) == "intb=GONE;intc=((3)*2);" and candidate.lines == (3, 16)


def test_a_missing_header_is_named(preprocessor):
    with pytest.raises(ScriptError, match=r"nowhere\.h"):
        expand_context('#include "nowhere.h"\n', Path())


@pytest.mark.parametrize("piece", ["(", "{", "a[", "a + ", "a, ", "-", "(s32)", "if (a) ; else ", "struct {", "asm("])
def test_nesting_past_the_limit_is_refused_and_below_it_is_read(piece):
    with pytest.raises(ParseError, match="over the limit of"):
        parse_candidate(f"int f(int a) {{ {piece * 5000} a; }}", "f", Context("typedef int s32;"))
    source = f'int f(int a) {{ {"{" * 60} g({"(" * 60}a{" + a" * 60}{")" * 60}, "{"(" * 300}"); {"}" * 60} }}'
    assert pretty(parse_candidate(source, "f", Context(""))[0]).count("a +") == 60
