"""What the registers show at each call and each return.

    r2 = u32[r4]            read by the next step, so it has a purpose already
    r0 = r2 + 1             fresh: nothing reads it, so it must be for the call
    result = call &ask()

An optimising compiler computes nothing without a reason. So a write that no step reads is an argument or a result.
"""

from suiko.lift.abi.calls.traffic import StackTraffic
from suiko.lift.ir.algebra import operands
from suiko.lift.ir.webs import NEVER_SET, UNSET, Reaching, reaching_writes
from suiko.lift.state import State
from suiko.machine.lowering.operations import ON_ENTRY, Registers, Step
from suiko.machine.lowering.operators import Operator


def is_instruction(write: Step) -> bool:
    """Whether the function made this write itself: it is neither a parameter's arrival nor `UNSET`."""
    return write.at != ON_ENTRY


class Evidence:
    """It can be asked about the steps that call or return."""

    def __init__(self, state: State, registers: Registers, traffic: StackTraffic) -> None:
        self.registers = registers
        self.returns = [block.steps[-1] for block in state.blocks if block.kind == "return"]
        self._passed_on = _parameters_passed_on(state)
        self._reaching: dict[Step, Reaching] = {}
        # The writes that some step is known to read.
        self._used: set[Step] = set()

        asked_about = {*traffic.calls, *self.returns}
        idle_stores = traffic.idle_home_stores()
        for step, reaching in reaching_writes(state.blocks, state.setting.abi.clobbered):
            if step in asked_about:
                self._reaching[step] = dict(reaching)
            if is_instruction(step) and step not in idle_stores:
                self._note_reads(step, reaching)

    def note_arguments(self, call: Step) -> None:
        """A call has been given arguments, so the writes that reach them have a purpose now."""
        self._note_reads(call, self._reaching[call])

    def _note_reads(self, step: Step, reaching: Reaching) -> None:
        for register in step.reads:
            # A running total is read by its own update, and is no less a result for that.
            if register is not step.target:
                self._used |= reaching.get(register, NEVER_SET)

    def writes(self, step: Step, register: str) -> frozenset[Step]:
        """The writes of a register that reach a step. `UNSET` is among them if some path has none."""
        return self._reaching[step].get(self.registers[register], NEVER_SET)

    def is_used(self, write: Step) -> bool:
        return write in self._used

    def is_written(self, step: Step, register: str) -> bool:
        """Whether every path to the step puts something in the register."""
        return UNSET not in self.writes(step, register)

    def is_set(self, step: Step, register: str) -> bool:
        """The same, not counting what an earlier call may have left in its second result register."""
        for write in self.writes(step, register):
            if write is UNSET or operands(write.value, Operator.SECOND_RESULT):
                return False
        return True

    def is_set_by_instruction(self, step: Step, register: str) -> bool:
        """Whether the function itself writes the register, on some path to the step."""
        return any(map(is_instruction, self.writes(step, register)))

    def is_fresh(self, step: Step, register: str) -> bool:
        """Whether a register was set for no other purpose than this step."""
        if not self.is_set(step, register):
            return False
        for write in self.writes(step, register):
            # A call sets its result registers whether anything wants them or not.
            if write in self._used or write.implicit:
                continue
            if is_instruction(write) or register in self._passed_on:
                return True
        return False


def _parameters_passed_on(state: State) -> set[str]:
    """Where the prologue stores every unused parameter, one that is not stored is wanted for something."""
    if not state.setting.traits.stores_unused_parameters:
        return set()
    declared, homed = state.interface.declared, state.interface.homed
    registers = state.setting.abi.arguments
    if not (declared and declared.parameters):
        # With no prototype, only the words before one that is stored are known to be parameters at all.
        registers = registers[: max(homed, default=0)]
    return {register for word, register in enumerate(registers) if word not in homed}
