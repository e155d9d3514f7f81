"""MIPS as the IR. This module has the jumps, branches and calls, and takes their delay slots out.

bnez  $a0, .L                 condition = a0 != 0
addiu $a0, $a0, -1            a0 = a0 + -1
                              if condition goto .L
"""

from suiko.errors import UnsupportedError
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function, Row
from suiko.machine.isa import Flow
from suiko.machine.isa.mips import is_eabi
from suiko.machine.lowering.abi import MIPS_EABI, MIPS_O32
from suiko.machine.lowering.mips_delay_slots import INSTRUCTION_BYTES, DelaySlots, flow_of, is_likely
from suiko.machine.lowering.mips_floats import Floats
from suiko.machine.lowering.mips_integers import IntegerLowering, MipsInstruction
from suiko.machine.lowering.operations import NOTHING, Block, Routine, Value, const, op
from suiko.machine.lowering.operators import Operator

_EQUALITY_BRANCHES = {"beq": Operator.EQ, "beqz": Operator.EQ, "bne": Operator.NE, "bnez": Operator.NE}
_SIGN_BRANCHES = {"blez": Operator.LE, "bgtz": Operator.GT, "bltz": Operator.LT, "bgez": Operator.GE}
_FLOAT_BRANCHES = {"bc1t": Operator.NE, "bc1f": Operator.EQ}
# `jal` gives only the low 28 bits of an address. The consoles run their code in this segment.
_CACHED_SEGMENT = 0x80000000
_JUMP_AND_SLOT = 2 * INSTRUCTION_BYTES


class MipsLowering(IntegerLowering):
    def __init__(self, function: Function, project: ProjectSymbols) -> None:
        super().__init__(function, project)
        self._is_eabi = is_eabi(function.file.flags)
        self.abi = MIPS_EABI if self._is_eabi else MIPS_O32
        self._slots = DelaySlots(function, self._table_before)
        self._floats = Floats(self)

    def routine(self) -> Routine:
        routine = super().routine()
        self._floats.resolve_doubles(routine)
        return routine

    def leaders(self) -> set[int]:
        found = set()
        for row in self.function.rows:
            if flow_of(row) in (Flow.BRANCH, Flow.JUMP, Flow.RETURN):
                found.add(self._slots.destination(row).offset or 0)
            elif flow_of(row) is Flow.COMPUTED:
                found.update(self._table_before(row))
        return found

    def lower(self, row: Row) -> int | None:
        instruction = MipsInstruction(row)
        flow = instruction.opcode.flow
        if flow is Flow.NEXT:
            self._compute(instruction)
            return row.offset + INSTRUCTION_BYTES
        if flow is Flow.CALL:
            callee = self._callee(instruction)
            self._lower_slot(row)
            self.call(callee)
            return row.offset + _JUMP_AND_SLOT
        if flow is Flow.BRANCH:
            self._branch(instruction)
        elif flow is Flow.COMPUTED:
            self._jump_through_register(instruction)
        else:
            self._jump(instruction)
        return None

    def _compute(self, instruction: MipsInstruction) -> None:
        if self.lower_integer(instruction):
            return
        if self._is_eabi:
            name = instruction.name
            raise UnsupportedError(f"The lifter reads only integer code of the PS2 and the PSP, and not `{name}`.")
        self._floats.lower(instruction)

    def _lower_slot(self, jump: Row) -> None:
        slot = self._slots.slot_of(jump)
        if not slot or not slot.opcode:
            return
        if slot.opcode.flow is not Flow.NEXT:
            raise self.unsupported(slot)
        self.at = slot.offset
        self._compute(MipsInstruction(slot))
        self.at = jump.offset

    # Jumps and calls

    def _callee(self, instruction: MipsInstruction) -> Value:
        """A register is copied, since the slot may change it."""
        row = instruction.row
        if instruction.name in ("jalr", "jr"):
            self.emit("destination", self.read(instruction.rs))
            return self.registers["destination"]
        if row.reference is None and row.label is None:
            return const(_CACHED_SEGMENT | instruction.jump_index * INSTRUCTION_BYTES)
        return self.address(row)

    def _jump(self, instruction: MipsInstruction) -> None:
        """A `goto`, a return or a tail call."""
        destination = self._slots.destination(instruction.row)
        if destination.owns_slot:
            self._lower_slot(instruction.row)
        if destination.offset is not None:
            self.finish("goto", None, destination.offset)
            return
        if instruction.opcode.flow is not Flow.RETURN:
            self.call(self._callee(instruction))
        self.finish("return", NOTHING)

    def _jump_through_register(self, instruction: MipsInstruction) -> None:
        """A `switch`; or a tail call, which goes through t9."""
        destination = self._callee(instruction)
        self._lower_slot(instruction.row)
        cases = self._table_before(instruction.row)
        if cases or self.read(instruction.rs) is not self.registers["t9"]:
            self.switch(destination, cases)
        else:
            self.call(destination)
            self.finish("return", NOTHING)

    def _table_before(self, jump: Row) -> list[int]:
        """The offsets in the last jump table whose address is taken before the jump."""
        for row in reversed(self.function.rows):
            if row.offset >= jump.offset or not row.reference or row.reference.field.kind != "lo":
                continue
            if cases := self.table(row.reference):
                return cases
        return []

    # Conditional branches

    def _branch(self, instruction: MipsInstruction) -> None:
        row = instruction.row
        destination = self._slots.destination(row)
        target = destination.offset
        if target is None:
            raise self.unsupported(row)
        # The condition is kept, since the slot may change what it reads.
        self.emit("condition", self._condition(instruction))
        holds_else_arm = self._slots.holds_else_arm(row, destination)
        if not is_likely(row):
            self._lower_slot_before_branch(row, is_repeated=holds_else_arm or target != row.label)
        self.finish("branch", self.registers["condition"], target, self._not_taken(row))
        # Blocks are sorted by their offsets. An odd one puts the block just before the target, or after the slot.
        if holds_else_arm:
            self._lower_slot_when_taken(row, Block(target - 1), target)
        elif is_likely(row) and destination.owns_slot:
            self._lower_slot_when_taken(row, Block(row.offset + INSTRUCTION_BYTES + 1), target)

    def _condition(self, instruction: MipsInstruction) -> Value:
        name = instruction.name.removesuffix("l")
        if name in _EQUALITY_BRANCHES:
            return op(_EQUALITY_BRANCHES[name], self.read(instruction.rs), self.read(instruction.rt))
        if name in _SIGN_BRANCHES:
            return op(_SIGN_BRANCHES[name], self.read(instruction.rs), 0)
        if name in _FLOAT_BRANCHES:
            return op(_FLOAT_BRANCHES[name], self.registers["fcc"], 0)
        raise self.unsupported(instruction.row)

    def _lower_slot_before_branch(self, branch: Row, is_repeated: bool) -> None:
        """If the taken path has the instruction again, this copy is the assembler's, not the compiler's."""
        block, count = self.block, len(self.block.steps)
        self._lower_slot(branch)
        if block is self.block:
            for step in block.steps[count:]:
                step.implicit = is_repeated

    def _not_taken(self, branch: Row) -> int:
        """Where another branch leads into the slot, the two paths meet there."""
        slot = branch.offset + INSTRUCTION_BYTES
        if slot in self._leaders and not is_likely(branch) and self._slots.is_repeatable(branch):
            return slot
        return branch.offset + _JUMP_AND_SLOT

    def _lower_slot_when_taken(self, branch: Row, edge: Block, target: int) -> None:
        self.block.successors[0] = edge
        self.edges.append(edge)
        self.block = edge
        self._lower_slot(branch)
        self.finish("goto", None, target)
