"""What agbcc and IDO do and modern compilers do not, written out by hand. Each draft also runs beside its code."""

import pytest
from support import compilers, samples
from support.emulator import behaviour

from suiko import habits
from suiko.c.context import Context
from suiko.c.printer import pretty
from suiko.c.types import DataModel
from suiko.errors import UnsupportedError
from suiko.lift.lifter import Lifter
from suiko.machine.assembler import assemble
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import read_function

# The instruction set, the sample whose signature it has, its code, and what the C must say.
IDIOMS = {
    "a branch rounds a quotient": (
        "thumb", "divisions",
        "cmp r0, #0; bge 1f; adds r0, #3; 1: asrs r0, r0, #2; lsrs r2, r1, #31; adds r1, r1, r2; asrs r1, r1, #1; adds r0, r0, r1; bx lr",
        "return a / 4 + b / 2;",
    ),
    "shifts and adds multiply": (
        "thumb", "divisions", "lsls r1, r0, #2; adds r1, r1, r0; lsls r1, r1, #2; subs r0, r1, r0; bx lr", "return a * 0x13;",
    ),
    "a merged tail": (
        "thumb", "merged_tails",
        "cmp r1, #0; beq 1f; movs r1, #5; b 2f; 1: movs r1, #9; 2: strh r1, [r0, #10]; bx lr",
        "if (a != 0) { thing->timer = 5; } else { thing->timer = 9; }",
    ),
    "an else arm that was merged away": (
        "thumb", "merged_tails",
        "cmp r1, #0; beq 1f; str r1, [r0]; cmp r1, #5; ble 2f; 1: movs r2, #9; strh r2, [r0, #10]; 2: bx lr",
        "thing->id = a; if (a > 5) { thing->timer = 9; } } else { thing->timer = 9; }",
    ),
    "a mask is no cast": ("thumb", "divisions", "movs r2, #0xFF; ands r0, r2; adds r0, r0, r1; bx lr", "(a & 0xFF) + b"),
    "a register known to be zero": (
        "thumb", "countdown",
        "ldrb r1, [r0, #8]; cmp r1, #0; bne 1f; strh r1, [r0, #10]; 1: bx lr",
        "if (thing->kind == 0) { thing->timer = 0; }",
    ),
    "a narrow value is tested in the upper bits": (
        "thumb", "countdown",
        "ldrh r1, [r0, #10]; subs r1, #1; strh r1, [r0, #10]; lsls r1, r1, #16; cmp r1, #0; bne 1f; movs r1, #3; str r1, [r0]; 1: bx lr",
        "if (--thing->timer == 0) {",
    ),
    "a rotated loop with a byte for its counter": (
        "thumb", "countdown",
        "movs r2, #0; movs r3, #7; adds r0, #16; 1: lsls r1, r2, #1; adds r1, r0, r1; strh r3, [r1]; adds r1, r2, #1;"
        "lsls r1, r1, #24; lsrs r2, r1, #24; cmp r2, #5; bls 1b; bx lr",
        "for (i = 0; i < 6; i++) { thing->history[i] = 7; }",
    ),
    "a block move": (
        "thumb", "aliasing",
        "push {r4}; adds r0, #28; ldr r1, =gThings + 76; ldmia r1!, {r2, r3, r4}; stmia r0!, {r2, r3, r4}; pop {r4}; bx lr; .pool",
        "first->speed = gThings[1].speed;",
    ),
    "a slot that finishes a quotient": (
        "mips", "divisions",
        "bgez $a0, 1f; sra $t6, $a0, 2; addiu $at, $a0, 3; sra $t6, $at, 2; 1: bgez $a1, 2f; andi $t7, $a1, 7;"
        "beqz $t7, 2f; nop; addiu $t7, $t7, -8; 2: jr $ra; addu $v0, $t6, $t7",
        "return a / 4 + b % 8;",
    ),
    "a likely branch copies its destination's first instruction": (
        "mips", "merged_tails",
        "beqzl $a1, 1f + 4; sh $zero, 10($a0); sw $a1, 0($a0); 1: sh $zero, 10($a0); jr $ra; nop",
        "if (a != 0) { thing->id = a; } thing->timer = 0; }",
    ),
    "an else that went into the slot": (
        "mips", "merged_tails",
        "bltz $a1, 1f; negu $v0, $a1; b 1f; move $v0, $a1; 1: jr $ra; sw $v0, 0($a0)",
        "if (a >= 0) { var = a; } else { var = -a; }",
    ),
    "a narrow parameter that is assigned to": (
        "mips", "narrow",
        "andi $a0, $a0, 0xFF; slti $at, $a0, 60; bnez $at, 1f; nop; move $a0, $zero; 1: jr $ra; addiu $v0, $a0, 1",
        "if (a >= 60) { a = 0; } return a + 1;",
    ),
    "two paths meet in a delay slot": (
        "mips", "branches",
        "slti $at, $a0, 3; bnez $at, 1f; move $v0, $zero; slti $at, $a0, 7; bnez $at, 2f; 1: slti $at, $a1, 5;"
        "bnez $at, 2f; nop; addiu $v0, $zero, 9; 2: jr $ra; nop",
        "if ((a < 3 || a >= 7) && b >= 5) {",
    ),
    "a spill is no second variable": (
        "mips", "counted_loop",
        "addiu $sp, $sp, -32; sw $ra, 20($sp); addiu $v1, $a0, 1; jal ask; sw $v1, 28($sp); lw $v1, 28($sp); lw $ra, 20($sp);"
        "addiu $sp, $sp, 32; jr $ra; addu $v0, $v0, $v1",
        "s32 temp; temp = n + 1; return ask(n) + temp;",
    ),
    "a field kept in a register": (
        "mips", "linked_list",
        "lw $v1, 0($a0); bgez $v1, 1f; nop; sw $zero, 0($a0); move $v1, $zero; 1: jr $ra; addiu $v0, $v1, 1",
        "if (thing->id < 0) { thing->id = 0; } return thing->id + 1;",
    ),
    "a loop that copies a struct": (
        "mips", "countdown",
        "lui $t6, %hi(gThings); addiu $t6, $t6, %lo(gThings); addiu $t9, $t6, 48; move $t0, $a0;"
        "1: lw $t8, 0($t6); addiu $t6, $t6, 12; addiu $t0, $t0, 12; sw $t8, -12($t0); lw $t7, -8($t6); sw $t7, -8($t0);"
        "lw $t8, -4($t6); bne $t6, $t9, 1b; sw $t8, -4($t0); jr $ra; nop",
        "*thing = gThings[0];",
    ),
    "a value that is used above where it is set": (
        "mips", "countdown",
        "b 2f; nop; 1: addiu $t7, $t6, 1; jr $ra; sw $t7, 0($a0); 2: lhu $t6, 10($a0); bnez $t6, 1b; nop; jr $ra; nop",
        "thing->id = thing->timer + 1;",
    ),
    "bits that reach below a field are no write of it": (
        "thumb", "merged_tails",
        "ldr r2, [r0, #12]; ldr r3, =0x3FF; ands r2, r3; ldr r3, =0xFFFFFC03; ands r1, r3; orrs r2, r1; str r2, [r0, #12]; bx lr; .pool",
        "& 0x3FF) | (a & ",
    ),
    "copies of the sign are no part of a field": (
        "mips", "linked_list", "lb $t6, 12($a0); jr $ra; srl $v0, $t6, 5", ">> 5;",
    ),
}  # fmt: skip


def lifted(isa, name, code, context):
    is_thumb = isa == "thumb"
    compilers.require("arm-none-eabi-as" if is_thumb else "mips-linux-gnu-as")
    data = assemble(
        f"thumb_func_start {name}\n{name}:\n{code}" if is_thumb else f"glabel {name}\n{code}",
        "arm" if is_thumb else isa,
    )
    scope, function = (
        Context(context, DataModel(big_endian=not is_thumb)),
        read_function(compilers.as_object(data), name),
    )
    return data, pretty(Lifter(function, scope, habits.AGBCC if is_thumb else habits.IDO, ProjectSymbols()).first.unit)


@pytest.mark.parametrize("idiom", IDIOMS)
def test_idiom(idiom):
    isa, name, code, expected = IDIOMS[idiom]
    context = samples.CONTEXT + samples.prototype(name)
    original, source = lifted(isa, name, code, context)
    assert expected in " ".join(source.split())
    assert behaviour(compilers.compiled(isa, context + source), name) == behaviour(original, name)


def test_what_the_context_lacks_is_declared():
    code = "push {r4, lr}; adds r4, r0, #0; lsls r1, r1, #24; lsrs r1, r1, #24; movs r2, #6; ldrsh r0, [r4, r2]; bl report;"
    code += "ldr r1, =gLast; strh r0, [r1]; pop {r4}; pop {r0}; bx r0; .pool"
    source = " ".join(lifted("thumb", "f", code + "\n", samples.CONTEXT)[1].split())
    assert "struct Unk1_f { u8 pad0[6]; s16 unk6; };" in source and "extern u16 gLast;" in source
    assert "void f(struct Unk1_f *arg0, u8 arg1) { gLast = report(arg0->unk6, arg1); }" in source


def test_a_wrong_prototype_gives_way_to_the_code():
    code = "push {lr}; movs r0, #1; movs r1, #2; bl ask; pop {r0}; bx r0"
    assert "((void (*)(s32, s32))ask)(1, 2);" in lifted("thumb", "f", code, samples.CONTEXT)[1]


def test_a_register_written_for_its_flags_is_no_argument():
    code = "push {lr}; lsls r3, r1, #29; bpl 1f; bl ask; 1: pop {r0}; bx r0"
    assert "if (arg1 & 4) { ask(arg0); }" in " ".join(lifted("thumb", "f", code, samples.CONTEXT)[1].split())


def test_a_parameter_that_lives_on_the_stack_is_not_passed_by_chance():
    code = "addiu $sp, $sp, -24; sw $ra, 20($sp); sw $a0, 24($sp); jal start; nop; jal ask; lw $a0, 24($sp);"
    code += "lw $ra, 20($sp); jr $ra; addiu $sp, $sp, 24"
    assert "{ start(); ask(arg0); }" in " ".join(lifted("mips", "f", code, samples.CONTEXT)[1].split())


def test_a_hardware_register_is_written_even_with_its_own_value():
    code = "ldr r1, =0x04000202; ldrh r0, [r1]; strh r0, [r1]; bx lr; .pool"
    source = lifted("thumb", "f", code + "\n", samples.CONTEXT + "void f(void);")[1]
    assert "*(volatile u16 *)0x4000202 = *(volatile u16 *)0x4000202;" in source


def test_a_jump_back_to_the_exit_is_no_loop():
    code = "push {lr}; cmp r0, #0; bne 2f; 1: movs r0, #1; bl ask; pop {r0}; bx r0; 2: bl ask; b 1b"
    source = lifted("thumb", "f", code, samples.CONTEXT)[1]
    assert "ask(1);" in source and "while" not in source


def test_an_instruction_that_c_cannot_say_is_named():
    with pytest.raises(UnsupportedError, match="svc #6"):
        lifted("thumb", "f", "svc #6; bx lr", "")
