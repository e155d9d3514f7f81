"""Decides which values were variables in the source, and folds the rest into expressions."""

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import (
    EXTENSIONS,
    FLOAT_HELPERS,
    TESTS,
    by_constant,
    narrowness,
    operands,
    simplified,
)
from suiko.lift.ir.dataflow import Dataflow, blank, sweep
from suiko.lift.ir.loops import hoisted_steps
from suiko.lift.ir.sums import is_absolute, split
from suiko.lift.state import State
from suiko.lift.values.propagate import displaces
from suiko.machine.lowering.operations import (
    Call,
    Const,
    Entry,
    Load,
    Op,
    Step,
    Var,
    parts,
    rebuild_step,
    step_parts,
)
from suiko.machine.lowering.operators import Operator

_MAX_PARTS = 120
# Parts of one operation, which the source had no name for.
_UNNAMED = frozenset(
    {
        Operator.FIRST_WORD,
        Operator.SECOND_WORD,
        Operator.FLOAT_RESULT,
        Operator.BIASED,
        Operator.MULHI,
        Operator.MULHIU,
        *FLOAT_HELPERS,
    }
)


def inline_values(state: State) -> None:
    """Folds each value that had no name in the source into the expressions that use it."""
    _Inlining(state).run()


class _Inlining:
    def __init__(self, state: State) -> None:
        self.blocks, self.setting, self.picks, self.held = state.blocks, state.setting, state.picks, state.held
        self.traits = state.setting.traits
        self.flow = Dataflow(self.blocks)
        # They stay so when a call is folded into their value.
        self._named: set[Var] = set()
        self._hoisted = hoisted_steps(self.blocks, self.flow) if self.traits.hoists_after_counter else set()

    def run(self) -> None:
        # Calls go last: until then they stand between the loads before them and those after.
        for calls in (False, True):
            self.flow = Dataflow(self.blocks)
            for step in graph.all_steps(self.blocks):
                variable = step.target
                if type(variable) is Var and step.value.has_effect == calls:
                    if self._inlines(step, variable):
                        self._inline(step, variable)
                    elif self.traits.variable_registers:
                        self._named.add(variable)
            sweep(self.blocks)

    def _inline(self, step: Step, variable: Var) -> None:
        reads, value = self.flow.reads[variable], step.value
        for read in dict.fromkeys(reads):
            rebuild_step(read, lambda part: value if part is variable else simplified(part))
            read.absorb(step)
        blank(step)

    def _inlines(self, step: Step, variable: Var) -> bool:
        flow, value, reads = self.flow, step.value, self.flow.reads.get(variable, [])
        if not flow.definition(variable) or type(value) is Entry or self.held.get(variable) or not reads:
            return False
        if len(parts(value)) * len(reads) > _MAX_PARTS or not all(flow.unchanged(value, step, r) for r in reads):
            return False
        if value.has_effect:
            return len(reads) == 1 and self._call_fits(step, variable, reads[0])
        if type(value) is Op and (value.operator in _UNNAMED or self._converts_parameter(value)):
            return True
        is_wide_constant = [type(word) for word in operands(value, Operator.PAIR)] == [Const, Const]
        if type(value) is Var or type(value) is Const or is_wide_constant or step.at < 0:
            return True
        default = step in self._hoisted or (
            self._was_passing(step, variable, reads[0])
            if len(reads) == 1
            else self._was_repeated(step, variable, reads)
        )
        is_obvious = (
            default and len(reads) == 1 and flow.place[reads[0]] == (flow.place[step][0], flow.place[step][1] + 1)
        )
        return is_obvious or self.picks.whether("inline", step.at, default, about=variable)

    def _converts_parameter(self, value: Op) -> bool:
        inner = value.args[0] if value.operator in EXTENSIONS else None
        return type(inner) is Var and inner.is_parameter

    def _call_fits(self, step: Step, variable: Var, read: Step) -> bool:
        """C leaves the order inside an expression open, so a call goes in only where the compiler's order is known."""
        if self.flow.place[step][0] is not self.flow.place[read][0]:
            return False
        target = parts(read.target.address) if type(read.target) is Load else []
        for evaluated, is_known in (
            (parts(read.value), self.traits.calls_before_operands),
            (target, self.traits.calls_before_targets),
        ):
            for part in evaluated:
                if type(part) in (Load, Call) and variable not in parts(part) and (type(part) is Call or not is_known):
                    return False
        is_plain = type(read.target) is Var and read.value in (variable, Op(Operator.FLOAT_RESULT, (variable,)))
        return is_plain or self.picks.whether("inline", step.at, variable not in self._named, about=variable)

    def _is_named_pointer(self, step: Step, variable: Var, reads: list[Step]) -> bool:
        """Nothing but a variable keeps a compiler from adding two constants."""
        return bool(by_constant(step.value, Operator.ADD)) and any(displaces(read, variable) for read in reads)

    def _holds_variable(self, variable: Var, read: Step) -> bool:
        abi = self.setting.abi
        is_argument = variable.register in abi.arguments + abi.float_arguments
        if not self.traits.variable_registers or not (
            is_argument or variable.register in self.traits.variable_registers
        ):
            return False
        if type(read.target) is Var and read.target.register == variable.register:
            return False
        if is_argument:
            return not (type(read.value) is Call and any(variable in parts(arg) for arg in read.value.args))
        return not (self.flow.place[read][0].kind == "return" and read.value is variable and read.target is None)

    def _was_passing(self, step: Step, variable: Var, read: Step) -> bool:
        if self._is_named_pointer(step, variable, [read]) and not is_absolute(step.value):
            return False
        if self.flow.repeats_without(step, read) and not any(type(part) is Load for part in parts(step.value)):
            return True  # The compiler took it out of the loop, and will again.
        if self.traits.schedules:
            # `x += y` on a narrow variable makes its sum in a variable's register.
            is_update = (
                type(read.value) is Op and read.value.operator in EXTENSIONS and read.target in parts(step.value)
            )
            return is_update or not self._holds_variable(variable, read)
        if self.traits.shortens and self._is_compared_signed(step, variable, [read]):
            return False
        between = [other for other in self.flow.between(step, read) if other.has_effect or self._is_statement(other)]
        feeding = [
            other for other in between if type(other.target) is Var and self.flow.reads.get(other.target) == [read]
        ]
        return self.flow.place[step][0] is self.flow.place[read][0] and len(between) == len(feeding)

    def _is_statement(self, step: Step) -> bool:
        return type(step.target) is Var and not self.flow.definition(step.target)

    @staticmethod
    def _is_compared_signed(step: Step, variable: Var, reads: list[Step]) -> bool:
        """An unsigned narrow value is only compared as signed once it has been put in an `int`."""
        narrow = narrowness(step.value)
        tests = (
            by_constant(read.value, name)
            for read in reads
            for name in (Operator.LT, Operator.LE, Operator.GT, Operator.GE)
        )
        return narrow is not None and not narrow[1] and any(test and test[0] is variable for test in tests)

    @staticmethod
    def _is_shared_base(step: Step, variable: Var, reads: list[Step]) -> bool:
        """In `global.array[i].member` the compiler leaves the array's offset to each access."""
        indices = split(step.value).indices if operands(step.value, Operator.ADD) else ()
        offsets = (by_constant(part, Operator.ADD) for read in reads for part in step_parts(read))
        beyond = (not 0 <= found[1] < abs(indices[0][1]) for found in offsets if found and found[0] is variable)
        return len(indices) == 1 and abs(indices[0][1]) > 1 and any(beyond)

    def _was_repeated(self, step: Step, variable: Var, reads: list[Step]) -> bool:
        value = step.value
        if type(value) is Op and value.operator in TESTS:
            return False
        as_address = [any(type(p) is Load and p.address is variable for p in (r.target, *step_parts(r))) for r in reads]
        if by_constant(value, Operator.ADD) and not is_absolute(value):
            is_indexed = self.traits.shares_element_addresses and all(
                operands(r.value, Operator.ADD) and not by_constant(r.value, Operator.ADD) for r in reads
            )
            return not self._is_named_pointer(step, variable, reads) and (
                any(as_address) or is_indexed or variable.home is not None
            )
        if operands(value, Operator.ADD) and self.traits.shares_element_addresses and not is_absolute(value):
            # An element that is only reached into, from its first mention on, needed no name.
            only_reached = all(
                direct or displaces(read, variable) for direct, read in zip(as_address, reads, strict=True)
            )
            return all(as_address) or (only_reached and not self.flow.waits(step, reads[0]))
        if self.traits.variable_registers and self._is_shared_base(step, variable, reads):
            return True
        if self.traits.variable_registers and not any(self._holds_variable(variable, read) for read in reads):
            return True
        if type(value) is Load:
            if self.traits.schedules:
                return len(reads) <= 3
            return not self.flow.waits(step, reads[0]) and not self._is_compared_signed(step, variable, reads)
        scales = operands(value, Operator.MUL) or operands(value, Operator.SHL)
        return bool(scales) or (
            type(value) is Op and value.operator in EXTENSIONS and type(value.args[0]) in (Var, Load)
        )
