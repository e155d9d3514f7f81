"""Works out where each jump led before the assembler filled its delay slot.

With nothing from before the jump to put in the slot, the assembler copies the first instruction of the destination
there, and moves the jump past the original:

        beqz $a0, .L1                    beqzl $a0, .L2
        nop                              addiu $v0, $zero, 1
        ...                              ...
    .L1:                                 addiu $v0, $zero, 1
        addiu $v0, $zero, 1          .L2:
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from suiko.machine.function import Function, Row
from suiko.machine.isa import Flow

INSTRUCTION_BYTES = 4
# These name a register first, and do not simply overwrite it.
_NOT_REPEATABLE = ("sw", "sh", "sb", "sd", "sq", "ins")


class Destination(NamedTuple):
    # None if it leaves the function, or goes through a register.
    offset: int | None
    # False if the slot is only a copy of what is at the destination.
    owns_slot: bool = True


def flow_of(row: Row | None) -> Flow | None:
    """None for data, or outside the function."""
    return row.opcode.flow if row and row.opcode else None


def is_likely(branch: Row) -> bool:
    """Such a branch runs its slot only if it is taken."""
    return branch.opcode is not None and branch.opcode.mnemonic.endswith("l")


class DelaySlots:
    def __init__(self, function: Function, cases_of: Callable[[Row], list[int]]) -> None:
        """`cases_of` gives the offsets in the table of a jump through a register."""
        self._function, self._rows, self._cases_of = function, function.by_offset, cases_of

    def slot_of(self, jump: Row) -> Row | None:
        return self._rows.get(jump.offset + INSTRUCTION_BYTES)

    def destination(self, jump: Row) -> Destination:
        if flow_of(jump) is Flow.RETURN:
            return self._of_return(jump)
        if jump.label is None:
            return Destination(None)
        original = jump.label - INSTRUCTION_BYTES
        if not self._is_copied_from(original, jump) or self._ends_like_other_arm(jump, jump.label):
            return Destination(jump.label)
        if flow_of(jump) is not Flow.BRANCH or is_likely(jump):
            return Destination(original, owns_slot=False)
        # The slot also runs when the branch is not taken, so it stays.
        return Destination(original if self.is_repeatable(jump) else jump.label)

    def is_repeatable(self, branch: Row) -> bool:
        """Whether the slot is safe to run twice: it writes a register, and does not read it."""
        slot = self.slot_of(branch)
        if not slot or not slot.opcode or slot.opcode.mnemonic.startswith(_NOT_REPEATABLE):
            return False
        registers = self._function.isa.registers.findall(slot.opcode.operands)
        return bool(registers) and registers[0] not in registers[1:]

    def holds_else_arm(self, branch: Row, destination: Destination) -> bool:
        """A jump over nothing shows that an `else` was there, until its one instruction went into the branch's slot."""
        if destination != Destination(branch.label) or branch.label is None:
            return False
        skip = self._rows.get(branch.label - 2 * INSTRUCTION_BYTES)
        if not skip or flow_of(skip) is not Flow.JUMP or skip.label != branch.label:
            return False
        return is_likely(branch) or self.is_repeatable(branch)

    def _of_return(self, jump: Row) -> Destination:
        """In the same way, a jump to the function's last return is replaced by a copy of that return."""
        last = self._last_return
        slot, last_slot = self.slot_of(jump), self._rows.get(last + INSTRUCTION_BYTES)
        if jump.offset == last or jump.offset in self._landings or not slot or not last_slot:
            return Destination(None)
        if not _is_nop(last_slot):
            is_copy = (slot.bits, slot.reference) == (last_slot.bits, last_slot.reference)
            return Destination(last, owns_slot=False) if is_copy else Destination(None)
        if self._is_copied_from(last - INSTRUCTION_BYTES, jump):
            return Destination(last - INSTRUCTION_BYTES, owns_slot=False)
        return Destination(last)

    def _is_copied_from(self, offset: int, jump: Row) -> bool:
        """Whether the jump's slot repeats the instruction at an offset, which is not itself in a slot."""
        slot, original = self.slot_of(jump), self._rows.get(offset)
        if not slot or not original or _is_nop(slot):
            return False
        if flow_of(self._rows.get(offset - INSTRUCTION_BYTES)) not in (None, Flow.NEXT):
            return False
        return (slot.bits, slot.reference) == (original.bits, original.reference)

    def _ends_like_other_arm(self, jump: Row, target: int) -> bool:
        """Whether the slot repeats what is before the target only because both arms of an `if` end alike."""
        if flow_of(jump) is not Flow.JUMP:
            return False
        if target not in self._landings or target - INSTRUCTION_BYTES in self._landings:
            return False
        # Just after a call, the arm has no instruction left to move into the slot.
        return flow_of(self._rows.get(jump.offset - 2 * INSTRUCTION_BYTES)) is not Flow.CALL

    @cached_property
    def _last_return(self) -> int:
        return max(row.offset for row in self._function.rows if flow_of(row) is Flow.RETURN)

    @cached_property
    def _landings(self) -> set[int | None]:
        """Where conditional branches and jump tables lead."""
        found: set[int | None] = set()
        for row in self._function.rows:
            if flow_of(row) is Flow.BRANCH:
                found.add(self.destination(row).offset)
            elif flow_of(row) is Flow.COMPUTED:
                found.update(self._cases_of(row))
        return found


def _is_nop(row: Row) -> bool:
    return row.bits == 0
