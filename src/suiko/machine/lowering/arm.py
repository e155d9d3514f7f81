"""ARM as the IR. This module has the control flow. Instructions that share a condition become the arms of a branch.

cmp   r0, #0              le = r0 <= 0;  flag = le;  if flag goto 2 else 1
movgt r0, #1              1: r0 = 1
movle r0, #2              2: r0 = 2
"""

from dataclasses import replace
from itertools import pairwise

from suiko.machine.function import Row
from suiko.machine.isa import Flow
from suiko.machine.isa.thumb import CONDITIONS, LR, PC
from suiko.machine.lowering.abi import AAPCS, WORD
from suiko.machine.lowering.arm_data import DataLowering
from suiko.machine.lowering.arm_encoding import ALWAYS, ArmInstruction
from suiko.machine.lowering.operations import NOTHING, Block


class ArmLowering(DataLowering):
    # The frame pointer points at the saved link register.
    abi = replace(AAPCS, frame_pointer_offset=-WORD)

    def leaders(self) -> set[int]:
        """Besides where jumps lead, the paths meet again after a run of conditional instructions."""
        found = super().leaders()
        for before, row in pairwise(self.function.rows):
            if not before.opcode or not row.opcode:
                continue
            if ArmInstruction(before).condition != ALWAYS and ArmInstruction(row).condition == ALWAYS:
                found.add(row.offset)
        return found

    def lower(self, row: Row) -> int | None:
        instruction, after = ArmInstruction(row), row.offset + WORD
        if instruction.condition == ALWAYS:
            return after if self._lower_regardless(instruction) else None
        if instruction.opcode.flow is Flow.BRANCH and row.label is not None:
            self.finish("branch", self.flags.read(CONDITIONS[instruction.condition], row), row.label, after)
        else:
            self._conditional(instruction)
        return None

    # Conditional instructions

    def _conditional(self, first: ArmInstruction) -> None:
        """As the compiler would have written it with branches: the test skips the first arm."""
        # Conditions come in pairs of opposites, which differ in the lowest bit.
        opposite = first.condition ^ 1
        then = self._run(first.row.offset, first.condition)
        end = first.row.offset + WORD * len(then)
        may_have_else = end not in self._leaders and not _ends_run(then[-1])
        otherwise = self._run(end, opposite) if may_have_else else []
        end += WORD * len(otherwise)

        self.emit(None, self.flags.read(CONDITIONS[opposite], first.row))
        branch = self.block
        branch.kind = "branch"
        taken = self._arm(otherwise, end) if otherwise else self.block_at(end)
        branch.successors = [taken, self._arm(then, end)]

    def _run(self, offset: int, condition: int) -> list[ArmInstruction]:
        """The instructions from an offset on that have this condition, and are sure to run together."""
        run: list[ArmInstruction] = []
        while (row := self.rows.get(offset)) and row.opcode:
            instruction = ArmInstruction(row)
            if instruction.condition != condition:
                break
            run.append(instruction)
            offset += WORD
            if _ends_run(instruction) or offset in self._leaders:
                break
        return run

    def _arm(self, run: list[ArmInstruction], end: int) -> Block:
        # No jump leads to an odd offset, and blocks are sorted by their offsets.
        block = self.block = Block(run[0].row.offset + 1)
        self.edges.append(block)
        for instruction in run:
            self.at = instruction.row.offset
            if not self._lower_regardless(instruction):
                return block
        self.finish("goto", None, end)
        return block

    # One instruction

    def _lower_regardless(self, instruction: ArmInstruction) -> bool:
        """Whatever its condition. Says whether the next instruction follows."""
        if instruction.row.offset in self.function.cases:
            self.table_switch(self.register(instruction.rm), instruction.row)
            return False
        if instruction.is_direct_branch or instruction.is_bx or instruction.is_blx or instruction.is_move_to_pc:
            return self._transfer(instruction)
        if instruction.is_unconditional_form:
            raise self.unsupported(instruction.row)
        if instruction.is_move_from_pc_to_lr or self._takes_address_of_table(instruction):
            return True  # The jump that follows stands for both.
        if self.lower_data(instruction):
            self.finish("return", NOTHING)
            return False
        return True

    def _takes_address_of_table(self, instruction: ArmInstruction) -> bool:
        """`add r1, pc, #4`, one or two instructions before the jump of a `switch`."""
        if not instruction.is_arithmetic or instruction.operation != "add" or instruction.rn != PC:
            return False
        offset, cases = instruction.row.offset, self.function.cases
        return offset + WORD in cases or offset + 2 * WORD in cases

    def _transfer(self, instruction: ArmInstruction) -> bool:
        row, is_direct = instruction.row, instruction.is_direct_branch
        destination = self.address(row) if is_direct else self.register(instruction.rm)
        # Before ARMv5, a call through a register is `mov lr, pc` and then a jump.
        before = self.rows.get(row.offset - WORD)
        is_linked = before and before.opcode and ArmInstruction(before).is_move_from_pc_to_lr
        if instruction.is_call or is_linked:
            self.call_or_helper(destination)
            return True
        if is_direct and row.label is not None:
            self.finish("goto", None, row.label)
            return False
        if destination is not self.register(LR):
            self.call_or_helper(destination)  # A tail call.
        self.finish("return", NOTHING)
        return False


def _ends_run(instruction: ArmInstruction) -> bool:
    """Whether it may change the flags, or leave."""
    name = instruction.name
    # In a load of a halfword, which is encoded among the arithmetic, that bit says that it loads.
    if instruction.in_arithmetic_group and instruction.sets_flags and not name.startswith("ldr"):
        return True
    if instruction.opcode.flow is not Flow.NEXT or name.startswith("bx"):
        return True
    outside_brackets = instruction.opcode.operands.partition("[")[0]
    return "pc" in outside_brackets.removeprefix("lr, pc")
