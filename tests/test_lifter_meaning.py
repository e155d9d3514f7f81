"""The lifter's C is compiled, and runs beside the machine code that it came from."""

import random

import pytest
from support import compilers, samples
from support.emulator import behaviour

from suiko import habits
from suiko.c.context import Context
from suiko.c.printer import pretty
from suiko.c.types import DataModel
from suiko.lift.lifter import Lifter
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import read_function

BUILDS = [
    ("thumb", "-O1"), ("thumb", "-Os"), ("mips", "-O2"), ("mipsel", "-O1"),
    ("gcc-thumb", "-O0"), ("gcc-thumb", "-O1"), ("gcc-thumb", "-Os"), ("gcc-mips", "-O2"),
    ("arm", "-O1"), ("gcc-arm", "-O0"), ("gcc-arm", "-O2"),
]  # fmt: skip
CASES = [(*build, name) for build in BUILDS for name in (samples.ALL if "mips" in build[0] else samples.INTEGERS)]
STRICT = "-O1 -Werror=int-conversion -Werror=incompatible-pointer-types -Werror=implicit-function-declaration"
TYPEDEFS = samples.CONTEXT.partition("\n\n")[0] + "\n"


def lifter_for(compiler, flags, name, context, compiler_habits=habits.MODERN):
    original = compilers.compiled(compiler, samples.CONTEXT + samples.ALL[name], flags)
    function = read_function(compilers.as_object(original), name)
    scope = Context(context, DataModel(big_endian=function.file.byte_order == "big"))
    return original, Lifter(function, scope, compiler_habits, ProjectSymbols())


def assert_same(compiler, name, original, context, unit):
    source = pretty(unit)
    assert behaviour(compilers.compiled(compiler, context + source, STRICT), name) == behaviour(original, name), source


@pytest.mark.parametrize(("compiler", "flags", "name"), CASES)
def test_first_draft_does_what_the_code_does(compiler, flags, name):
    context = samples.CONTEXT + samples.prototype(name)
    original, lifter = lifter_for(compiler, flags, name, context)
    assert_same(compiler, name, original, context, lifter.first.unit)


@pytest.mark.parametrize(
    ("compiler", "compiler_habits"), [("thumb", habits.AGBCC), ("mips", habits.IDO)], ids=["thumb", "mips"]
)
@pytest.mark.parametrize("name", samples.INTEGERS)
def test_picks_change_the_form_and_not_the_meaning(compiler, compiler_habits, name):
    context = samples.CONTEXT + samples.prototype(name)
    original, lifter = lifter_for(compiler, "-O1", name, context, compiler_habits)
    rng = random.Random(name)
    # The other kinds are guesses at facts that the code does not show, such as the size of a buffer.
    free = {
        key: choice
        for key, choice in lifter.first.choices.items()
        if key.kind not in ("stack object", "extra arguments")
    }
    for _ in range(2):
        chosen = {key: rng.randrange(choice.options) for key, choice in free.items()}
        assert_same(compiler, name, original, context, lifter.lift(chosen).unit)


@pytest.mark.parametrize("compiler", ["thumb", "mips"])
@pytest.mark.parametrize(
    "name",
    [
        "merged_tails",
        "loop_exits",
        "nested_loops",
        "linked_list",
        "stack_struct",
        "struct_copy",
        "bit_fields",
        "countdown",
        "aliasing",
    ],
)
def test_structs_and_globals_are_inferred_where_nothing_is_declared(compiler, name):
    callees = "s32 ask(s32); void tell(s32, s32); void show(void *);\n"
    original, lifter = lifter_for(compiler, "-O1", name, TYPEDEFS + callees)
    assert_same(compiler, name, original, TYPEDEFS + callees, lifter.first.unit)


def test_the_emulator_tells_two_functions_apart():
    source = samples.CONTEXT + samples.ALL["countdown"]
    original, altered = (compilers.compiled("thumb", text) for text in (source, source.replace(">> 1", "/ 2")))
    assert behaviour(original, "countdown") != behaviour(altered, "countdown")
