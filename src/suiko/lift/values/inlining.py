"""Builds expressions out of steps. This module says where that is safe, and `naming` where it is likely."""

from collections.abc import Sequence

from suiko.lift.ir import graph
from suiko.lift.ir.accesses import loads_or_calls
from suiko.lift.ir.algebra import EXTENSIONS, FLOAT_HELPERS, replace_and_simplify, unwrapped
from suiko.lift.ir.dataflow import Dataflow, blank, sweep
from suiko.lift.state import State
from suiko.lift.values.naming import Naming
from suiko.machine.lowering.operations import ON_ENTRY, Call, Const, Entry, Load, Op, Step, Value, Var, parts
from suiko.machine.lowering.operators import Operator

# The most that all the copies of a value may come to. With no limit, expressions could double at each step.
_MAX_PARTS = 120
# Each is only half of one operation in the source, as `biased` is of `x / 4`, so no variable held its result.
_HALF_OPERATIONS = frozenset(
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
    """Folds each value that had no name in the source into the expressions that use it.

    source                      compiled                    restored
    p->id = ask(p->id) + 1;     r0 = u32[p]                 u32[p] = call ask(u32[p]) + 1
                                result = call ask(r0)
                                r1 = result + 1
                                u32[p] = r1

    What is left in a variable is declared as one. Each doubtful case is an "inline" pick.
    """
    # Calls stay as steps of their own until last, so that no load is moved across one.
    named = _Inliner(state).inline_pure_values()
    sweep(state.blocks)
    has_results = any(step.value.has_effect and type(step.target) is Var for step in graph.all_steps(state.blocks))
    if has_results and _Inliner(state).inline_calls(named):
        sweep(state.blocks)


class _Inliner:
    def __init__(self, state: State) -> None:
        self._state, self._picks, self._traits = state, state.picks, state.setting.traits
        self._flow = Dataflow(state.blocks, self._traits.keeps_global_pointers)
        self._considered: set[Var] = set()

    def _movable_to(self, variable: Var, step: Step) -> Sequence[Step]:
        """The steps that read the variable, if its value could be computed at each of them instead. Else none."""
        flow, value = self._flow, step.value
        self._considered.add(variable)
        # An incoming argument, and a constant that `holding.py` took for a variable of the source, stay where they are.
        if not flow.definition(variable) or type(value) is Entry or self._state.held.get(variable):
            return ()
        reads = flow.reads_of(variable)
        if len(parts(value)) * len(reads) > _MAX_PARTS:
            return ()
        for read in reads:
            if not flow.unchanged(value, step, read):
                return ()
        return reads

    def _inline(self, variable: Var, step: Step, reads: Sequence[Step]) -> None:
        for read in dict.fromkeys(reads):
            replace_and_simplify(read, variable, step.value)
            read.absorb(step)
        # Block order may put an operand's assignment after this step. It is yet to be visited, and has new readers now.
        for operand in set(step.value.variables) - self._considered:
            self._flow.move_reads(operand, step, reads)
        blank(step)

    # Values with no effect

    def inline_pure_values(self) -> set[Var]:
        """Returns the variables that stay."""
        naming = Naming(self._state.setting, self._flow)
        named = set()
        for step in graph.all_steps(self._state.blocks):
            variable = step.target
            if type(variable) is not Var or step.value.has_effect:
                continue
            reads = self._movable_to(variable, step)
            if reads and self._had_no_name(variable, step, reads, naming):
                self._inline(variable, step, reads)
            else:
                named.add(variable)
        return named

    def _had_no_name(self, variable: Var, step: Step, reads: Sequence[Step], naming: Naming) -> bool:
        if step.at == ON_ENTRY or _is_never_named(step.value):
            return True
        is_likely = naming.looks_unnamed(variable, step, reads)
        # If the very next step is its only use, a variable would change nothing, so there is no need to ask.
        if is_likely and len(reads) == 1 and self._flow.are_adjacent(step, reads[0]):
            return True
        return self._picks.whether("inline", step.at, is_likely, about=variable)

    # Calls and volatile loads

    def inline_calls(self, named: set[Var]) -> bool:
        """True if any was inlined. After a call is folded into `v = call() + 1`, `v` is a candidate in its turn."""
        has_inlined = False
        for step in graph.all_steps(self._state.blocks):
            variable = step.target
            if type(variable) is not Var or not step.value.has_effect:
                continue
            reads = self._movable_to(variable, step)
            if len(reads) != 1 or not self._keeps_order(variable, step, reads[0]):
                continue
            # If this compiler keeps variables in registers of their own, and the first round kept this one, it stays.
            is_likely = not (self._traits.variable_registers and variable in named)
            if _only_assigns(reads[0], variable) or self._picks.whether("inline", step.at, is_likely, about=variable):
                self._inline(variable, step, reads)
                has_inlined = True
        return has_inlined

    def _keeps_order(self, result: Var, call: Step, read: Step) -> bool:
        """C leaves the order inside an expression open, so a call goes in only where the compiler's order is known."""
        if not self._flow.in_one_block(call, read):
            return False
        if type(read.target) is Load and _competes(read.target.address, result, self._traits.calls_before_targets):
            return False
        return not _competes(read.value, result, self._traits.calls_before_operands)


def _is_never_named(value: Value) -> bool:
    """Copies and constants that `holding` did not keep, and what is only part of an operation."""
    if type(value) is not Op:
        return type(value) is Var or type(value) is Const
    if value.operator in EXTENSIONS:
        # This is how a narrow parameter arrives.
        (inner,) = value.args
        return type(inner) is Var and inner.is_parameter
    if value.operator is Operator.PAIR:
        return all(type(word) is Const for word in value.args)
    return value.operator in _HALF_OPERATIONS


def _only_assigns(step: Step, result: Var) -> bool:
    return type(step.target) is Var and unwrapped(step.value, Operator.FLOAT_RESULT) is result


def _competes(expression: Value, result: Var, calls_come_first: bool) -> bool:
    """Whether the expression has a load or a call that might run before the call that gives the result."""
    for part in loads_or_calls(expression):
        needs_result = result in part.variables
        if not needs_result and (type(part) is Call or not calls_come_first):
            return True
    return False
