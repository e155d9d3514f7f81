"""Each toolchain's way of writing a relocation, and of naming data, comes to the same thing once linked."""

import struct

import pytest
from support import compilers
from support.linking import linked

from suiko.judge.verdict import compare
from suiko.machine.assembler import assemble
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import read_compiled, read_function
from suiko.machine.listing import assembly, shown_text

_RELA = 4
PC24, THM_CALL, XPC25, THM_XPC22 = 1, 10, 15, 16


def verdict(target, candidate, project=None):
    ours, theirs = compilers.as_object(target), compilers.as_object(candidate)
    return compare(read_function(ours, "f"), read_compiled(theirs, "f"), project or ProjectSymbols())


def assert_matches(target, candidate):
    found = verdict(target, candidate)
    assert found.matched and found.score.cost == 0, [line for line in found.lines if line.kind]


def with_explicit_addends(data, kind, addend):
    """As mwccarm and dsd write the calls that GNU's assembler has put in an object."""
    data, file = bytearray(data), compilers.as_object(data)
    number, section = next(entry for entry in enumerate(file.sections) if entry[1].name == ".rel.text")
    entries = [(at, info & ~255 | kind, addend) for at, info in struct.iter_unpack("<II", section.data)]
    header = int.from_bytes(data[32:36], "little") + 40 * number
    struct.pack_into("<I", data, header + 4, _RELA)
    struct.pack_into("<II", data, header + 16, len(data), 12 * len(entries))
    return bytes(data + b"".join(struct.pack("<IIi", *entry) for entry in entries))


def arm_calls(mode, call="bl"):
    start = ".thumb_func" if mode == "thumb" else ""
    text = f""".arch armv5te; .{mode}; .global f, next
        .type f, %function; {start}; f: push {{lr}}; {call} next; {call} far; pop {{pc}}; .size f, .-f
        .type next, %function; {start}; next: bx lr"""
    return compilers.assembled("thumb", text)


@pytest.mark.parametrize(
    ("mode", "call", "kind", "addend"),
    [
        ("arm", "bl", PC24, -8),
        ("arm", "blx", XPC25, -8),
        ("thumb", "bl", THM_CALL, -4),
        ("thumb", "blx", THM_XPC22, -4),
    ],
)
def test_an_explicit_addend_makes_up_for_the_pipeline(mode, call, kind, addend):
    text = arm_calls(mode).replace(b"\xfe\xff\xff\xeb", b"\xfe\xff\xff\xfa") if call == "blx" else arm_calls(mode)
    text = text.replace(b"\xff\xf7\xfe\xff", b"\xff\xf7\xfe\xef") if call == "blx" else text
    target = with_explicit_addends(text, kind, addend)
    function = read_function(compilers.as_object(target), "f")
    assert [shown_text(function, row) for row in function.rows[1:3]] == ["bl next", "bl far"]
    assert_matches(target, arm_calls(mode))
    assert not verdict(with_explicit_addends(text, kind, addend + 4), arm_calls(mode)).matched


def test_the_lifter_calls_a_function_that_has_an_explicit_addend_by_its_name(project):
    project.configure("arm").task("f").write("build/f.o", with_explicit_addends(arm_calls("arm"), PC24, -8))
    draft = project.suiko("lift", "f").stdout
    assert "next(" in draft and "far(" in draft and "&" not in draft


@pytest.mark.parametrize(
    ("mode", "other", "lead"), [("arm", "thumb", ""), ("thumb", "arm", ""), ("thumb", "arm", "nop;")]
)
def test_the_linker_chooses_between_bl_and_blx(mode, other, lead):
    def built(call, visibility):
        def start(mode):
            return ".thumb; .thumb_func" if mode == "thumb" else ".arm; .balign 4"

        return compilers.assembled(
            "thumb",
            f""".arch armv5te; .global f; {visibility}; .type f, %function; .type g, %function
            {start(mode)}; f: {lead} {call} g; bx lr; .size f, .-f
            .thumb; .balign 4; nop; {start(other)}; g: bx lr""",
        )

    resolved, relocated = built("blx", ""), built("bl", ".global g")
    assert linked(resolved) == linked(relocated)
    assert_matches(resolved, relocated)


@pytest.mark.parametrize(("register", "matches"), [("r3", True), ("r2", False)])
def test_code_that_has_no_name_is_compared_by_its_content(register, matches):
    """GCC calls through a pointer by way of a `bx` that it puts at the end of the section."""
    text = (
        ".thumb; .global f; .thumb_func; f: push {{lr}}; bl 1f; pop {{pc}}; .size f, .-f; .thumb_func; g: {}; 1: bx {}"
    )
    target, candidate = (
        compilers.assembled("thumb", text.format(*parts)) for parts in (("nop", "r3"), ("nop; nop", register))
    )
    assert verdict(target, candidate).matched == matches


def mips_with_gp(gp, value):
    """IDO counts offsets from a $gp of its own choice, which it records in .reginfo."""
    text = f""".set noreorder; .sdata; 1: .word 5, {value}; .text; .global f
        f: .reloc ., R_MIPS_GPREL16, 1b; .word {0xC7840000 | 4 - gp & 0xFFFF}; jr $31; nop"""
    data = bytearray(compilers.assembled("mips", text))
    number = [section.name for section in compilers.as_object(bytes(data)).sections].index(".reginfo")
    (start,) = struct.unpack_from(">I", data, int.from_bytes(data[32:36], "big") + 40 * number + 16)
    struct.pack_into(">I", data, start + 20, gp)
    return bytes(data)


def test_an_offset_from_gp_counts_from_the_objects_own_value():
    assert linked(mips_with_gp(0x7FF0, 7)) == linked(mips_with_gp(0, 7))
    assert_matches(mips_with_gp(0x7FF0, 7), mips_with_gp(0, 7))
    assert_matches(mips_with_gp(0x7FF0, 7), mips_with_gp(0x7FF0, 7))
    assert not verdict(mips_with_gp(0x7FF0, 7), mips_with_gp(0x7FF0, 8)).matched


PIC_CONTEXT = "extern int lives, score; void say(const char *), shout(const char *);\n"
PIC_SOURCE = """void f(int a) {
    switch (a) { case 0: say("zero"); break; case 1: lives++; break; case 2: lives = 9; break;
                 case 3: lives *= a; break; case 4: say("four"); break; }
    say("done");
}"""


@pytest.mark.parametrize(
    "mistake", [("lives++", "score++"), ('say("done', 'shout("done'), ("four", "five"), ("case 2", "case 5"), None]
)
def test_mips_code_that_goes_through_the_got(mistake):
    def built(source):
        return compilers.compiled("gcc-mips", PIC_CONTEXT + source, "-O1 -mabicalls -fPIC")

    # The strings before its own move them across a page of the GOT.
    target = built(f'void g(void) {{ say("{"x" * 40_000}"); }}' + PIC_SOURCE)
    if mistake:
        assert not verdict(target, built(PIC_SOURCE.replace(*mistake))).matched
    else:
        assert_matches(target, built(PIC_SOURCE))
        texts = {line.target.text for line in verdict(target, target).lines}
        assert {"lw $t9, %call16(say)($gp)", 'lw $a0, %got("done")($gp)'} <= texts


def powerpc_switch(table, string, cases="1f, 2f", text="Start", visibility="local", other=""):
    return compilers.assembled(
        "ppc",
        f""".data; .{visibility} {string}
        .type {string}, @object; {string}: .asciz "{text}"; .size {string}, .-{string}; .balign 4
        .type {table}, @object; {table}: .long {cases}; .size {table}, .-{table}
        .text; .global f; .type f, @function
        f: lis 4, {table}@ha; addi 4, 4, {table}@l; lwzx 0, 4, 3; mtctr 0; bctr
        1: lis 3, {string}@ha; addi 3, 3, {string}@l; blr
        2: li 3, 0; blr; .size f, .-f; {other}""",
    )


def as_codewarrior(**changes):
    """GNU's assembler takes no @ in a name."""
    return powerpc_switch("Z12", "Z11", **changes).replace(b"Z12\0", b"@12\0").replace(b"Z11\0", b"@11\0")


def test_codewarriors_literals_are_the_data_that_dtk_names_by_its_address():
    target = powerpc_switch("jumptable_80401240", "lbl_80401238", visibility="global")
    assert_matches(target, as_codewarrior())
    assert not verdict(target, as_codewarrior(cases="2f, 1f")).matched
    assert not verdict(target, as_codewarrior(text="Stark")).matched


def test_a_literal_is_not_a_variable_that_other_functions_use():
    other = ".type g, @function; g: lis 3, sName@ha; stb 4, sName@l(3); blr"
    assert not verdict(powerpc_switch("jumptable_80401240", "sName", other=other), as_codewarrior()).matched


@pytest.mark.parametrize(("length", "matches"), [(4, True), (3, False)])
def test_the_end_of_a_table_may_go_by_the_name_of_what_follows(tmp_path, length, matches):
    data = compilers.compiled("gcc-mips", "int table[4] = {1}, next = 2;", "-O0")
    (tmp_path / "data.o").write_bytes(data)
    target, candidate = (
        compilers.compiled("gcc-mips", f"extern int table[], next; int *f(void) {{ return {end}; }}")
        for end in ("&next", f"table + {length}")
    )
    assert verdict(target, candidate, ProjectSymbols(tmp_path)).matched == matches


@pytest.mark.parametrize(
    ("exported", "name"), [("a.o:sCount", "sCount"), ("a.o:count:2", "count.2"), ("count:2", "count.2")]
)
def test_a_static_that_asm_processor_exports_goes_by_its_own_name(exported, name):
    file = compilers.as_object(compilers.assembled("mips", f'.data; .global "{exported}"; "{exported}": .word 1'))
    assert not file.by_name[name].is_global


def test_a_listing_keeps_the_order_and_the_zeros_of_its_constants():
    source = """static const int first[8] = {1}, second[2] = {2, 3}; void keep(const int *, const int *);
        void f(void) { keep(second, first); }"""
    data = compilers.compiled("gcc-mips", source, "-O1 -fno-toplevel-reorder")
    # With no names, as literals have none.
    function = read_function(compilers.as_object(data.replace(b"first", b".irst").replace(b"second", b".econd")), "f")
    assert verdict(assemble(assembly(function), "mips"), data).matched
