"""Pairs of assembly files whose right verdict is known from linking both."""

import csv
import random
from pathlib import Path

import pytest
from support import compilers, samples

from suiko.errors import ObjectError
from suiko.judge.verdict import compare, compare_objects
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import read_compiled, read_function
from suiko.machine.listing import assembly

FOLDER = Path(__file__).parent / "verdicts"
CASES = {row["case"]: row for row in csv.DictReader((FOLDER / "cases.csv").read_text().splitlines())}
ARM_CALLS = (10, 28)


def verdict_of(case, folder, sides=("target", "candidate")):
    paths = [folder / "a.o", folder / "b.o"]
    for side, path in zip(sides, paths, strict=True):
        path.write_bytes(compilers.assembled(CASES[case]["isa"], (FOLDER / case / f"{side}.s").read_text()))
    return compare_objects(*paths, "f")


@pytest.mark.parametrize("case", CASES)
def test_verdict(case, tmp_path):
    verdict = verdict_of(case, tmp_path)
    assert verdict.matched == (CASES[case]["expected"] == "match"), CASES[case]["why"]
    assert (verdict.distance == 0) == verdict.matched


@pytest.mark.parametrize("case", CASES)
def test_every_target_matches_itself(case, tmp_path):
    assert verdict_of(case, tmp_path, ("target", "target")).matched


@pytest.mark.parametrize(
    ("case", "kind", "target", "candidate"),
    [
        ("thumb_wrong_callee", "symbol", "bl open_door", "bl close_door"),
        ("thumb_wrong_addend", "symbol", "ldr r0, =g_player+0x4", "ldr r0, =g_player+0x8"),
        ("thumb_string_differs", "data", "ldr r0, =s_prompt", 'ldr r0, ="press Start"'),
        ("thumb_frame_size", "stack", "sub sp, #8", "sub sp, #0xc"),
        ("thumb_branch_target", "branch", "beq .L6", "beq .L8"),
        ("mips_extra_trailing_code", "extra", None, "jr $ra"),
        ("mipsel_move_encoding", "opcode", "addu $v0, $a0, $zero", "move $v0, $a0"),
        ("ppc_branch_hint", "encoding", "beq .Lc (0x41820000)", "beq .Lc (0x41a20000)"),
    ],
)
def test_the_first_difference_is_named(case, kind, target, candidate, tmp_path):
    line = next(line for line in verdict_of(case, tmp_path).lines if line.kind)
    assert (line.kind, line.target and line.target.text, line.candidate.text) == (kind, target, candidate)


@pytest.mark.parametrize("compiler", ["thumb", "arm", "mips", "mipsel", "powerpc"])
@pytest.mark.parametrize("name", ["dense_switch", "loop_exits", "float_arithmetic"])
def test_no_changed_bit_of_code_or_data_goes_unnoticed(compiler, name):
    data = compilers.compiled(compiler, samples.CONTEXT + samples.ALL[name])
    target, rng = read_function(compilers.as_object(data), name), random.Random(name)
    sections = [
        section for section in target.file.sections if section.name.startswith((".text", ".rodata")) and section.data
    ]
    tried = 0
    for _ in range(150):
        section = rng.choice(sections)
        at, bit = rng.randrange(len(section.data)), 1 << rng.randrange(8)
        # With explicit addends, the linker overwrites the bits that a relocation covers.
        index = target.file.sections.index(section)
        if compiler == "powerpc" and any(abs(r.offset - at) < 4 for r in target.file.relocations(index)):
            continue
        # It also chooses between `bl` and `blx`, by the callee.
        calls = [r.offset for r in target.file.relocations(index) if r.type in ARM_CALLS]
        if compiler in ("thumb", "arm") and at - 3 in calls and bit == 0x10:
            continue
        changed = bytearray(data)
        changed[data.index(section.data) + at] ^= bit
        tried += 1
        try:
            candidate = read_compiled(compilers.as_object(bytes(changed)), name)
        except ObjectError:
            continue
        assert not compare(target, candidate, ProjectSymbols()).matched, (section.name, at, bit)
    assert tried > 50


def test_a_split_that_cuts_the_literal_pool_is_an_error(tmp_path):
    data = compilers.assembled("thumb", ".thumb; .global f; .thumb_func; f: .inst.n 0x4802; bx lr")
    with pytest.raises(ObjectError, match="literal pool"):
        read_function(compilers.as_object(data), "f")


def test_a_size_that_leaves_out_the_pool_does_not_hide_it():
    text = ".thumb; .global f; .thumb_func; f: ldr r0, 1f; bx lr; .size f, .-f; 1: .word {}"
    target, candidate = (compilers.as_object(compilers.assembled("thumb", text.format(n))) for n in (5, 6))
    assert not compare(read_function(target, "f"), read_compiled(candidate, "f"), ProjectSymbols()).matched


def test_thumb_without_a_function_type_is_not_read_as_arm():
    function = read_function(compilers.as_object(compilers.assembled("thumb", ".thumb; f: nop; bx lr")), "f")
    assert (function.isa.name, function.instructions) == ("thumb", 2)


@pytest.mark.parametrize("compiler", ["thumb", "mips", "powerpc", "aarch64", "android", "win32", "dreamcast"])
def test_a_damaged_object_is_judged_or_refused_and_never_a_crash(compiler):
    rng, data = random.Random(compiler), compilers.compiled(compiler, samples.CONTEXT + samples.ALL["dense_switch"])
    target, refused = read_function(compilers.as_object(data), "dense_switch"), 0
    for _ in range(600):
        damaged = bytearray(data)
        for _ in range(rng.randint(1, 6)):
            damaged[rng.randrange(len(data))] = rng.choice([0, 255, rng.randrange(256)])
        try:
            function = read_compiled(compilers.as_object(bytes(damaged)), "dense_switch")
            compare(target, function, ProjectSymbols())
            assert len(assembly(function)) < 1 << 20
        except ObjectError:
            refused += 1
    assert 0 < refused < 600


def test_an_addend_far_outside_its_section_is_not_read():
    text = ".section .rodata; 1: .word 5; .text; .thumb; .global f; .thumb_func; f: ldr r0, 2f; bx lr; 2: .word 1b - 0x70000000"
    function = read_function(compilers.as_object(compilers.assembled("thumb", text)), "f")
    assert len(assembly(function)) < 1 << 20 and not compare(function, function, ProjectSymbols()).problems


def test_a_symbol_before_its_section_is_damage():
    data = bytearray(compilers.compiled("x86", "int f(int a) { return a + 1; }"))
    table, text = int.from_bytes(data[32:36], "little"), compilers.as_object(bytes(data)).by_name["f"].section
    data[16], data[table + 40 * text + 15] = 2, 1  # As a linked program, whose code starts after its function.
    with pytest.raises(ObjectError, match="damaged"):
        read_function(compilers.as_object(bytes(data)), "f")


def test_a_function_past_the_limit_is_refused():
    text = ".text; .global f; f: .fill 0x50000, 4, 0x24420001; jr $31; nop"
    with pytest.raises(ObjectError, match="over the limit of 1024 KiB"):
        read_function(compilers.as_object(compilers.assembled("mips", text)), "f")
