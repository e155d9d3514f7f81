"""Decides which values were variables in the source, and folds the rest into expressions."""

from suiko.habits import Habits
from suiko.lift import graph
from suiko.lift.algebra import (
    COMMUTATIVE,
    EXTENSIONS,
    FLOAT_HELPERS,
    TESTS,
    by_constant,
    narrowness,
    operands,
    simplified,
)
from suiko.lift.dataflow import Dataflow, blank, sweep
from suiko.lift.inductions import hoisted_steps
from suiko.lift.picks import Picks
from suiko.lift.propagate import absorb, displaces
from suiko.lift.setting import Setting
from suiko.lift.sums import is_absolute, split
from suiko.machine.operations import (
    Block,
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
    substitute,
)

_MAX_PARTS = 120
# Parts of one operation, which the source had no name for.
_UNNAMED = frozenset({"first word", "second word", "float result", "biased", "mulhi", "mulhiu", *FLOAT_HELPERS})


def sink_into_branches(blocks: list[Block], picks: Picks) -> None:
    """A delay slot holds the first step of the branch that needs it."""
    live, sources = graph.live_in(blocks), graph.predecessors(blocks)
    for block in list(blocks):
        if block.kind != "branch" or not block.body:
            continue
        step, test = block.steps[-2:]
        if (
            type(step.target) is not Var
            or step.at <= test.at
            or graph.is_effect(step)
            or step.target in parts(test.value)
        ):
            continue
        needing = [successor for successor in block.successors if step.target in live[successor]]
        if len(needing) != 1:
            continue
        if len(sources[needing[0]]) != 1:
            # Where it would spoil the test, it gets an arm of its own.
            tested = (other for other in block.body if type(other.target) is Var and other.target in parts(test.value))
            is_in_way = any(step.target in parts(other.value) for other in tested if other is not step)
            if is_in_way and needing[0] is block.successors[1] and picks.whether("sink", step.at, True):
                block.steps.remove(step)
                block.successors = [block.successors[0], Block(step.at, [step], successors=needing)]
                blocks.insert(blocks.index(block) + 1, block.successors[1])
            continue
        # In the middle of `a || b`, or of a switch's tests, there is no place for it.
        goes_on_testing = needing[0].kind == "branch" and (
            not set(needing[0].successors).isdisjoint(block.successors) or _same_subject(test, needing[0].steps[-1])
        )
        is_variable = sum(other.target is step.target for other in graph.all_steps(blocks)) > 1
        if not is_variable or picks.whether("sink", step.at, not goes_on_testing):
            block.steps.remove(step)
            needing[0].steps.insert(0, step)


def _same_subject(one: Step, other: Step) -> bool:
    """As in the tests of a `switch`."""
    first, second = (by_constant(step.value, "eq") or by_constant(step.value, "ne") for step in (one, other))
    return first is not None and second is not None and first[0] == second[0]


def interfere(blocks: list[Block], live: dict[Block, set[Var]], one: Var, other: Var) -> bool:
    for block in blocks:
        alive = {v for successor in block.successors for v in live[successor] if v is one or v is other}
        for step in reversed(block.steps):
            if step.target is one or step.target is other:
                rival = other if step.target is one else one
                if rival in alive and step.value is not rival:
                    return True
                alive.discard(step.target)
            alive.update(part for part in step_parts(step) if part is one or part is other)
    return False


def coalesce(blocks: list[Block], picks: Picks, fixed: set[Var], habits: Habits) -> None:
    """Make one variable of two that are copied to each other and never differ. `fixed` ones keep their type."""
    flow = Dataflow(blocks)
    live = None
    # With no call to make room for, IDO leaves a parameter where it arrives.
    moves_parameters = not habits.homes_locals or any(type(step.value) is Call for step in flow.place)
    for step in graph.all_steps(blocks):
        target, source = step.target, step.value
        if type(target) is not Var or type(source) is not Var or target is source or {target, source} & fixed:
            continue
        is_parameter = "parameter" in (source.register, target.register)
        only_copied = flow.definition(source) and len(flow.reads[source]) == 1 and not is_parameter
        if source.register == target.register == "parameter" or source not in flow.writes or only_copied:
            continue
        live = live or graph.live_in(blocks)
        is_at_entry = flow.place[step][0] is blocks[0]
        default = (
            (is_parameter and is_at_entry and moves_parameters)
            or "stack" in (source.register, target.register)
            or source.register == target.register
        )
        if not interfere(blocks, live, target, source) and (
            step.at < 0 or picks.whether("same variable", step.at, default)
        ):
            kept, dropped = (target, source) if target.register == "parameter" else (source, target)
            kept.partial |= dropped.partial
            kept.moved_to = dropped.register if dropped.register != "stack" else kept.moved_to
            kept.home = dropped.home if kept.home is None and (dropped.home or 0) < 0 else kept.home
            for other in graph.all_steps(blocks):
                substitute(other, {dropped: kept})
                other.target = kept if other.target is dropped else other.target
            flow, live = Dataflow(blocks), None
    sweep(blocks)


def order_operands(blocks: list[Block]) -> None:
    """Without a scheduler, the operand that was computed first was written first."""
    flow = Dataflow(blocks)
    for step in graph.all_steps(blocks):
        value = step.value
        if type(value) is Op and value.name in COMMUTATIVE:
            left, right = map(flow.definition, value.args)
            passing = all(type(arg) is Var and len(flow.reads[arg]) == 1 for arg in value.args)
            if left and right and passing and right.at >= 0 and flow.precedes(right, left):
                # Except in `x += y`, where y comes first.
                stores = (read.target for read in flow.reads.get(step.target, ())) if type(step.target) is Var else ()
                updated = [store.address for store in stores if type(store) is Load]
                if type(left.value) is not Load or left.value.address not in updated:
                    step.value = Op(value.name, value.args[::-1])


class Inlining:
    def __init__(self, blocks: list[Block], setting: Setting, picks: Picks, held: dict[Var, bool]) -> None:
        self.blocks, self.setting, self.picks, self.held = blocks, setting, picks, held
        self.habits = setting.habits
        self.flow = Dataflow(blocks)
        # They stay so when a call is folded into their value.
        self._named: set[Var] = set()
        self._hoisted = set() if self.habits.schedules else hoisted_steps(blocks, self.flow)

    def run(self) -> None:
        # Calls go last: until then they stand between the loads before them and those after.
        for calls in (False, True):
            self.flow = Dataflow(self.blocks)
            for step in graph.all_steps(self.blocks):
                variable = step.target
                if type(variable) is Var and graph.has_effect(step.value) == calls:
                    if self._inlines(step, variable):
                        self._inline(step, variable)
                    elif self.habits.variable_registers:
                        self._named.add(variable)
            sweep(self.blocks)

    def _inline(self, step: Step, variable: Var) -> None:
        reads, value = self.flow.reads[variable], step.value
        for read in dict.fromkeys(reads):
            rebuild_step(read, lambda part: value if part is variable else simplified(part))
            absorb(read, step)
        blank(step)

    def _inlines(self, step: Step, variable: Var) -> bool:
        flow, value, reads = self.flow, step.value, self.flow.reads.get(variable, [])
        if not flow.definition(variable) or type(value) is Entry or self.held.get(variable) or not reads:
            return False
        if len(parts(value)) * len(reads) > _MAX_PARTS or not all(flow.unchanged(value, step, r) for r in reads):
            return False
        if graph.has_effect(value):
            return len(reads) == 1 and self._call_fits(step, variable, reads[0])
        if type(value) is Op and (value.name in _UNNAMED or self._converts_parameter(value)):
            return True
        is_wide_constant = [type(word) for word in operands(value, "pair")] == [Const, Const]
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
        return is_obvious or self.picks.whether("inline", step.at, default)

    def _converts_parameter(self, value: Op) -> bool:
        inner = value.args[0] if value.name in EXTENSIONS else None
        return type(inner) is Var and inner.register == "parameter"

    def _call_fits(self, step: Step, variable: Var, read: Step) -> bool:
        """C leaves the order inside an expression open, so a call goes in only where the compiler's order is known."""
        if self.flow.place[step][0] is not self.flow.place[read][0]:
            return False
        target = parts(read.target.address) if type(read.target) is Load else []
        for evaluated, is_known in (
            (parts(read.value), self.habits.calls_before_operands),
            (target, self.habits.calls_before_targets),
        ):
            for part in evaluated:
                if type(part) in (Load, Call) and variable not in parts(part) and (type(part) is Call or not is_known):
                    return False
        is_plain = type(read.target) is Var and read.value in (variable, Op("float result", (variable,)))
        return is_plain or self.picks.whether("inline", step.at, variable not in self._named)

    def _is_named_pointer(self, step: Step, variable: Var, reads: list[Step]) -> bool:
        """Nothing but a variable keeps a compiler from adding two constants."""
        return bool(by_constant(step.value, "add")) and any(displaces(read, variable) for read in reads)

    def _holds_variable(self, variable: Var, read: Step) -> bool:
        abi = self.setting.abi
        is_argument = variable.register in abi.arguments + abi.float_arguments
        if not self.habits.variable_registers or not (
            is_argument or variable.register in self.habits.variable_registers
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
        if self.habits.schedules:
            # `x += y` on a narrow variable makes its sum in a variable's register.
            is_update = type(read.value) is Op and read.value.name in EXTENSIONS and read.target in parts(step.value)
            return is_update or not self._holds_variable(variable, read)
        if self.habits.shortens and self._is_compared_signed(step, variable, [read]):
            return False
        between = [
            other for other in self.flow.between(step, read) if graph.is_effect(other) or self._is_statement(other)
        ]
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
        tests = (by_constant(read.value, name) for read in reads for name in ("lt", "le", "gt", "ge"))
        return narrow is not None and not narrow[1] and any(test and test[0] is variable for test in tests)

    @staticmethod
    def _is_shared_base(step: Step, variable: Var, reads: list[Step]) -> bool:
        """In `global.array[i].member` the compiler leaves the array's offset to each access."""
        indices = split(step.value).indices if operands(step.value, "add") else ()
        offsets = (by_constant(part, "add") for read in reads for part in step_parts(read))
        beyond = (not 0 <= found[1] < abs(indices[0][1]) for found in offsets if found and found[0] is variable)
        return len(indices) == 1 and abs(indices[0][1]) > 1 and any(beyond)

    def _was_repeated(self, step: Step, variable: Var, reads: list[Step]) -> bool:
        value = step.value
        if type(value) is Op and value.name in TESTS:
            return False
        as_address = [any(type(p) is Load and p.address is variable for p in (r.target, *step_parts(r))) for r in reads]
        if by_constant(value, "add") and not is_absolute(value):
            is_indexed = not self.habits.schedules and all(
                operands(r.value, "add") and not by_constant(r.value, "add") for r in reads
            )
            return not self._is_named_pointer(step, variable, reads) and (
                any(as_address) or is_indexed or variable.home is not None
            )
        if operands(value, "add") and not self.habits.schedules and not is_absolute(value):
            # An element that is only reached into, from its first mention on, needed no name.
            only_reached = all(
                direct or displaces(read, variable) for direct, read in zip(as_address, reads, strict=True)
            )
            return all(as_address) or (only_reached and not self.flow.waits(step, reads[0]))
        if self.habits.variable_registers and self._is_shared_base(step, variable, reads):
            return True
        if self.habits.variable_registers and not any(self._holds_variable(variable, read) for read in reads):
            return True
        if type(value) is Load:
            if self.habits.schedules:
                return len(reads) <= 3
            return not self.flow.waits(step, reads[0]) and not self._is_compared_signed(step, variable, reads)
        scales = operands(value, "mul") or operands(value, "shl")
        return bool(scales) or (type(value) is Op and value.name in EXTENSIONS and type(value.args[0]) in (Var, Load))


def narrow_parameter(variable: Var, blocks: list[Block]) -> tuple[int, bool] | None:
    """A parameter that is extended before every use that cares was narrow."""
    extensions: list[tuple[int, bool]] = []
    stored: list[int] = [0]
    uses = 0
    for step in graph.all_steps(blocks):
        if step.value is variable and type(step.target) is Load:
            stored.append(step.target.size)
        for part in step_parts(step):
            uses += part is variable
            if type(part) is Op and part.name in EXTENSIONS and part.args[0] is variable:
                extensions.append(EXTENSIONS[part.name])
    if not extensions or uses > len(extensions) + len(stored) - 1 or max(stored) > max(extensions)[0]:
        return None
    return max(extensions)


def narrow_variable(variable: Var, flow: Dataflow) -> tuple[int, bool] | None:
    """A variable was narrow if everything put in it has been extended, or fits as it is."""
    values = [write.value for write in flow.writes.get(variable, ()) if type(write.value) is not Entry]
    found = [narrowness(value) for value in values if type(value) is not Const]
    if not found or None in found:
        return None
    size, signed = max(narrow for narrow in found if narrow)
    lowest = -(1 << 8 * size - 1) if signed else 0
    fits = all(lowest <= value.value < lowest + (1 << 8 * size) for value in values if type(value) is Const)
    agrees = all(narrow and (narrow == (size, signed) or (narrow[0] < size and not narrow[1])) for narrow in found)
    return (size, signed) if fits and agrees else None
