"""Behavioural equivalence, on each processor, with real compilers."""

import json

import pytest
from support import compilers, old_compilers, samples
from support.models import MODELS, answer

from suiko.behaviour.equivalence import compare_behaviour
from suiko.behaviour.finding import Limits
from suiko.behaviour.interface import Interface
from suiko.c.context import Context
from suiko.c.types import DataModel
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import read_function

CONTEXT = """typedef struct Node { struct Node *next; short value; unsigned char kind; int (*handle)(int); } Node;
typedef struct { int x, y; } Point;
extern int total; int ask(int); void tell(int, int); void draw(const Point *); void say(const char *);
"""
SOURCE = """int f(Node *node, int limit) {
    Point at;
    int sum = 0;
    at.x = limit; at.y = 7;
    for (; node; node = node->next) {
        if (node->kind == 0x5B) sum += node->handle(node->value);
        else if (node->value > limit) tell(node->value, sum);
    }
    *(volatile short *)PORT = 1; *(volatile short *)(PORT + 2) = 2;
    total = sum;
    draw(&at);
    say("done");
    return sum + 3;
}
"""
EDITS = {
    "result": ("sum + 3", "sum + 4", "returns"),
    "write": ("total = sum", "total = -sum", "the byte at total"),
    "argument": ("value, sum)", "value, limit)", "calls tell("),
    "bound": ("> limit", ">= limit", "calls tell("),
    "rare constant": ("0x5B", "0x5C", "calls"),
    "buffer": ("at.y = 7", "at.y = 8", "a buffer of"),
    "string": ('"done"', '"gone"', "calls say("),
    "hardware order": ("*(volatile short *)PORT = 1; *(volatile short *)(PORT + 2) = 2;", "*(volatile short *)(PORT + 2) = 2; *(volatile short *)PORT = 1;", "to the hardware"),
}  # fmt: skip
PORTS = {"thumb": "0x04000010", "arm": "0x04000010", "mips": "0xA4400010", "powerpc": "0xCC002010"}
COMPILERS = ["gcc-thumb", "gcc-arm", "gcc-mips", "gcc-powerpc"]


def compared(compiler, context, target, candidate, name="f", flags="-O1"):
    files = [
        compilers.as_object(compilers.compiled(compiler, context + text, level))
        for text, level in ((target, "-O2"), (candidate, flags))
    ]
    model = DataModel(files[0].byte_order == "big")
    interface = Interface(candidate, name, Context(context, model))
    return compare_behaviour(
        *(read_function(file, name) for file in files), interface, ProjectSymbols(), Limits(300, 10_000, 0)
    )


def ported(compiler, source):
    return source.replace("PORT", PORTS[compiler.removeprefix("gcc-")])


@pytest.mark.parametrize("compiler", COMPILERS)
def test_another_optimisation_level_shows_no_difference(compiler):
    found = compared(compiler, CONTEXT, ported(compiler, SOURCE), ported(compiler, SOURCE), flags="-O0")
    assert (found.status, found.coverage) == ("no-difference", 1), found


@pytest.mark.parametrize("compiler", COMPILERS)
def test_each_kind_of_difference_is_found_and_named(compiler):
    found = {
        name: compared(compiler, CONTEXT, ported(compiler, SOURCE), ported(compiler, SOURCE.replace(old, new)))
        for name, (old, new, _) in EDITS.items()
    }
    assert {name: str(one) for name, one in found.items() if EDITS[name][2] not in one.reason} == {}


@pytest.mark.parametrize("compiler", ["thumb", "mips"])
def test_no_sample_differs_from_itself(compiler):
    names = (
        list(samples.ALL)[::2]
        if compiler == "mips"
        else [name for name in samples.ALL if "f32" not in samples.ALL[name]][1::2]
    )
    found = {name: compared(compiler, samples.CONTEXT, samples.ALL[name], samples.ALL[name], name) for name in names}
    assert {name: str(one) for name, one in found.items() if one.status == "different"} == {}
    assert sum(one.status == "no-difference" for one in found.values()) >= 0.8 * len(names)


def test_an_index_that_was_made_up_does_not_lead_to_hardware_that_the_code_never_names():
    # A word of which half is kept, and that half alone: only a register could tell the two apart.
    source = (
        "int f(unsigned i) { *(volatile short *)0x040000D4 = 1; return (short)*(READ *)(0x03F00000 + (i & 0x3F0000)); }"
    )
    source = source.replace("return", "if ((i & 0x3F0000) >> 17 == 8) return 0; return")
    word, half = (source.replace("READ", ctype) for ctype in ("volatile int", "short"))
    assert compared("gcc-thumb", "", word, half).status == "no-difference"


def test_code_that_no_input_reaches_leaves_it_undecided():
    source = "int f(unsigned a) { if (a * 0x9E3779B1u + (a >> 7) == 0x12345679u) { tell(1, a); tell(2, a); tell(3, a); } return 0; }"
    assert compared("thumb", CONTEXT, source, source.replace("(3,", "(4,")).status == "undecided"


PACKED = "typedef struct __attribute__((packed)) { int word; } Loose; typedef struct { int word; } Aligned;\n"


@pytest.mark.parametrize("body", ["return p->word;", "p->word = 5; return 0;"])
def test_an_aligned_access_does_not_pass_for_an_unaligned_one(body):
    loose, aligned = (f"int f({kind} *p) {{ {body} }}" for kind in ("Loose", "Aligned"))
    assert "needs argument1 to be aligned" in compared("gcc-mips", PACKED, loose, aligned).reason
    assert compared("gcc-mips", PACKED, loose, loose, flags="-O0").status == "no-difference"


@pytest.mark.outside
def test_floats_in_small_data_are_told_apart(project):
    script, source = old_compilers.script("ido", "-G 8 -non_shared -mips2 -O2"), "float f(float x) { return x * 0.3f; }"
    old_compilers.build(project, script, source)
    project.configure(compilerScript=script).task("f", targetObjectPath="all.o")
    done = project.suiko("check", "f", "-", "--equivalent", input=source.replace("0.3f", "0.7f"))
    assert done.returncode == 1 and "It behaves differently" in done.stdout


@pytest.mark.outside
@pytest.mark.parametrize(("values", "status"), [("2, 3, 4", "no-difference"), ("2, 3, 5", "different")])
def test_a_static_table_is_known_by_its_values_without_its_unread_start(project, values, status):
    script = old_compilers.script("ido", "-G 0 -non_shared -mips2 -O2")
    source = "void tell(int); void f(void) { static short t[] = { VALUES }; int i;"
    source += " for (i = 0; i < 2; i++) { tell(t[2 * i + FIRST]); } }"
    old_compilers.build(project, script, source.replace("VALUES", "1, 2, 3, 4").replace("FIRST", "1"))
    project.configure(compilerScript=script).task("f", targetObjectPath="all.o")
    candidate = source.replace("VALUES", values).replace("FIRST", "0")
    done = project.suiko("check", "f", "-", "--equivalent", "--json", input=candidate)
    assert json.loads(done.stdout)["behaviour"]["status"] == status


@pytest.mark.outside
def test_like_statics_in_another_order_are_told_by_name_or_not_at_all(project):
    script = old_compilers.script("ido", "-G 0 -non_shared -mips2 -O2")
    source = "void tell(int, int); void f(int i) { static int FIRST[] = { 1, 2 }, SECOND[] = { 1, 2 };"
    source += " tell(a[i & 1], b[i >> 1 & 1]); }"
    old_compilers.build(project, script, source.replace("FIRST", "a").replace("SECOND", "b"))
    project.configure(compilerScript=script).task("f", targetObjectPath="all.o")
    swapped = source.replace("FIRST", "b").replace("SECOND", "a")
    assert project.suiko("check", "f", "-", "--equivalent", input=swapped).returncode == 0
    renamed = swapped.replace("a[", "x[").replace("b[", "y[")
    done = project.suiko("check", "f", "-", "--equivalent", input=renamed)
    assert done.returncode == 1 and "cannot be paired" in done.stdout


@pytest.mark.outside
def test_an_element_of_a_static_table_may_be_a_variable_of_its_own(project):
    script = old_compilers.script("ido", "-G 0 -non_shared -mips2 -O2")
    source = "void tell(int); void f(int i) { static int t[] = { 3, 40 }; OWN"
    source += " for (i = 0; i < 9; i++) { tell(t[i & 1]); tell(t[0]); tell(SECOND); } }"
    old_compilers.build(project, script, source.replace("OWN", "").replace("SECOND", "t[1]"))
    project.configure(compilerScript=script).task("f", targetObjectPath="all.o")
    candidate = source.replace("OWN", "static int second = 40;").replace("SECOND", "second")
    done = project.suiko("check", "f", "-", "--equivalent", "--json", input=candidate)
    assert json.loads(done.stdout)["behaviour"]["status"] == "no-difference"


@pytest.mark.outside
def test_what_idos_trapuv_fills_a_frame_with_is_not_set(project):
    flags, source = "-G 0 -non_shared -mips2 -O2", "void fill(int *); void f(void) { int a[4]; fill(a); }"
    old_compilers.build(project, old_compilers.script("ido", f"{flags} -trapuv"), source)
    project.configure(compilerScript=old_compilers.script("ido", flags)).task("f", targetObjectPath="all.o")
    done = project.suiko("check", "f", "-", "--equivalent", "--json", input=source)
    assert json.loads(done.stdout)["behaviour"]["status"] == "no-difference"


def test_a_pointer_that_leads_to_a_named_function_is_called_with_its_own_arguments():
    context = "int hook(int, int, int); void keep(int (*)(int, int, int));\n"
    source = "void f(void (*call)(int)) { keep(hook); call(1); }"
    interface = Interface(source, "f", Context(context))
    assert len(interface.shape("hook").arguments) == 1 and len(interface.shape("keep").arguments) == 1


def test_all_nans_are_alike():
    """With two NaNs, a sum is the first of them."""
    source = "float f(float *p) { pass(p[0] + p[1]); return p[2] + p[3]; }"
    swapped = source.replace("p[0] + p[1]", "p[1] + p[0]").replace("p[2] + p[3]", "p[3] + p[2]")
    context = "void pass(float);\n"
    assert compared("gcc-powerpc", context, source, swapped, flags="-O0").status == "no-difference"
    assert compared("gcc-powerpc", context, source, source.replace("+", "-")).status == "different"


@pytest.mark.parametrize("compiler", ["gcc-mips", "gcc-powerpc"])
@pytest.mark.parametrize("real", ["float", "double"])
def test_stored_nans_are_alike(compiler, real):
    source = f"void f({real} *p) {{ p[0] = p[1] + p[2]; p[3] = p[4] * p[5]; }}"
    swapped = source.replace("p[1] + p[2]", "p[2] + p[1]").replace("p[4] * p[5]", "p[5] * p[4]")
    assert compared(compiler, "", source, swapped, flags="-O0").status == "no-difference"


def test_negative_integers_from_a_float_register_are_no_nans():
    source = "void f(int *out, int a) { float x = (a & 7) + 1; *out = (int)(-x); }"
    assert compared("gcc-mips", "", source, source.replace("+ 1", "+ 2"), flags="-O2").status == "different"


def test_a_pointer_is_not_followed_past_the_end_of_a_global():
    """At -O2 the doubles are loaded before the store, since a float cannot hold them."""
    source = "double f(double *p, float *q) { scale = q[0] * q[1]; return p[0] + p[1]; }"
    assert compared("gcc-mips", "extern float scale;\n", source, source, flags="-O0").status == "no-difference"


RIGHT = "int f(int a, int b) { tell(a, b); return a * 4 + b; }"
ALIKE = "int f(int a, int b) { volatile int scaled = a << 2; tell(a, b); return scaled + b; }"


def test_check_says_no_difference_and_never_matched(project):
    project.configure("thumb", CONTEXT).task("f", RIGHT).write("alike.c", ALIKE)
    done = project.suiko("check", "f", "alike.c", "--equivalent", "--json")
    verdict = json.loads(done.stdout)
    assert (done.returncode, verdict["status"], verdict["behaviour"]["coverage"]) == (0, "no-difference", 1)
    assert project.suiko("check", "f", "alike.c").returncode == 1
    project.write("wrong.c", ALIKE.replace("<< 2", "<< 3"))
    done = project.suiko("check", "f", "wrong.c", "--equivalent")
    assert done.returncode == 1 and "It behaves differently" in done.stdout and "argument1 = " in done.stdout


def test_in_behavioural_mode_a_difference_goes_to_the_model_and_none_ends_the_job(project, server):
    plugins = {"agent": {"model": MODELS["anthropic"]}}
    project.configure("thumb", CONTEXT, plugins=plugins, verificationMode="behavioral-match").task("f", RIGHT)
    server.script = [answer(ALIKE.replace("<< 2", "<< 3")), answer(ALIKE)]
    done = project.suiko("run", "--stages", "agent,tidy", "--json", env=server.environment)
    (result,) = json.loads(done.stdout)["results"]
    assert (done.returncode, result["status"], result["behaviour"]["coverage"]) == (0, "no-difference", 1)
    assert "It behaves differently" in server.said(1) and len(server.requests) == 2 and "Matched 0 of 1" in done.stderr
