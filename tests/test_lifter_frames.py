"""What the lifter makes of arrays on the stack, and of calls that have no prototype."""

import re

import pytest
from support import compilers, drafts

from suiko import habits
from suiko.c.context import Context
from suiko.c.printer import pretty
from suiko.c.types import DataModel
from suiko.lift.lifter import Lifter
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import read_function

CONTEXT = "typedef struct { int x, y; } Pair; void give(void *); void give_pairs(Pair *);\n"
# A function's body, and the size of its one array.
ARRAYS = {
    "member": ("Pair a[4]; give(a); return a[i].y;", 32),
    "member-of-known-struct": ("Pair a[4]; give_pairs(a); return a[i].y;", 32),
    "later-struct-by-number": ("Pair a[4]; give_pairs(a); return a[0].x + a[3].y;", 32),
    "next-element": ("int a[4]; give(a); return a[i + 1];", 16),
    "previous-element": ("int a[4]; give(a); return a[i - 1];", 16),
    "read-in-struct": ("struct { int n, a[4]; } s; give(&s); return s.a[i];", 20),
    "written-in-struct": ("struct { int n, a[4]; } s; s.a[i] = 1; give(&s); return 0;", 20),
}
COMPILERS = [pytest.param(name, marks=pytest.mark.outside) for name in ("agbcc", "ido")] + ["psp"]


def lifter_for(compiler, source):
    if compiler in drafts.BUILDS:
        build = drafts.BUILDS[compiler]
        compiled, compiler_habits = drafts.compiled_by(build, CONTEXT + source), build.habits
    else:
        compiled, compiler_habits = compilers.compiled(compiler, CONTEXT + source), habits.MODERN
    function = read_function(compilers.as_object(compiled), "f")
    context = Context(CONTEXT, DataModel(big_endian=function.file.byte_order == "big"))
    return Lifter(function, context, compiler_habits, ProjectSymbols())


def object_sizes(lifter):
    frames = {}
    lifter.lift({}, lambda name, seen: frames.update({name: getattr(seen, "frame", None)}))
    return [found.size for found in frames["separate-frame"].objects]


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("use", ARRAYS)
def test_a_constant_in_a_subscript_does_not_cut_an_array_in_two(compiler, use):
    body, size = ARRAYS[use]
    (found,) = object_sizes(lifter_for(compiler, f"int f(int i) {{ {body} }}"))
    assert found >= size


@pytest.mark.parametrize("compiler", COMPILERS)
def test_an_array_that_is_written_and_read_is_not_part_of_its_neighbour(compiler):
    source = "int f(int i, int j) { int n, a[4], m; give(&n); give(&m); a[i] = n; return a[j]; }"
    assert len(object_sizes(lifter_for(compiler, source))) == 3


@pytest.mark.outside
def test_an_array_above_an_outgoing_argument_is_apart_from_it():
    source = "int f(int i) { short a[4]; give(a); many(1, 2, 3, 4, i); return a[i]; }"
    lifter = lifter_for("agbcc", source)
    assert object_sizes(lifter) == [8]
    assert "many(1, 2, 3, 4, arg0);" in pretty(lifter.first.unit)


def test_the_eabi_passes_a_pair_of_words_after_any_odd_number_of_others():
    source = "void take(int, int, int, long long); int f(void) { give(0); take(1, 2, 3, 0x500000004LL); return 0; }"
    draft = pretty(lifter_for("psp", source).first.unit)
    assert re.search(r"take\(1, 2, 3, \w+, 4, 5\);", draft), draft


def test_a_jump_table_needs_no_bounds_check():
    cases = " ".join(f"case {number}: return step{number}(i) + {number};" for number in range(6))
    source = f"int f(int i) {{ switch (i) {{ {cases} }} __builtin_unreachable(); }}"
    assert "switch (arg0)" in pretty(lifter_for("gcc-mips", source).first.unit)
