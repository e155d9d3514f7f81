"""IDO copies a large struct with a loop over three words at a time, and then the words that are left over.

*page = gPage;        t6 = &gPage                         u800[block(arg0)] = u800[block(&gPage)]
                      t0 = t6 + 96
                      t9 = arg0
                  top:
                      three words from t6 to t9
                      t6 = t6 + 12
                      t9 = t9 + 12
                      if t0 != t6 goto top
                      one more word from t6 to t9
"""

from typing import NamedTuple

from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant, operands, simplified
from suiko.lift.ir.dataflow import blank, sweep
from suiko.lift.ir.evaluation import known
from suiko.lift.ir.sums import Sum, distance_between, split
from suiko.lift.ir.webs import split_into_webs
from suiko.lift.state import State
from suiko.lift.values.propagate import propagate
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Block, Load, Step, Value, Var, op
from suiko.machine.lowering.operators import Operator

_WORDS_PER_ITERATION = 3
_STRIDE = _WORDS_PER_ITERATION * WORD
_MAX_LOOP_STEPS = 15
# What is left over is copied within this many steps after the loop.
_MAX_LEFTOVER_STEPS = 6


class _Store(NamedTuple):
    """The place and the value are in terms of the variables at the start of its block."""

    step: Step
    place: Load
    value: Value


class _Run(NamedTuple):
    """What some steps do."""

    stores: list[_Store]
    variables: dict[Var, Value]

    def value_of(self, value: Value) -> Value:
        return self.variables.get(value, value) if type(value) is Var else value


class _Pointer(NamedTuple):
    """The variable that steps, and how far from it an iteration's first word is."""

    variable: Var
    offset: int

    def ahead(self, distance: int) -> Sum:
        return Sum(self.variable, self.offset + distance, ())


class _Copy(NamedTuple):
    target: _Pointer
    source: _Pointer
    is_aligned: bool


def fold_copy_loops(state: State) -> None:
    """A loop that copies three words at a time was one struct assignment."""
    blocks = state.blocks
    loops = [block for block in blocks if block.kind == "branch" and block.successors[0] is block]
    if not loops:
        return
    sources = graph.predecessors(blocks)
    folded = [loop for loop in loops if _fold(loop, sources)]
    if not folded:
        return
    # The pointers no longer step in a loop, so each of their values can be a variable of its own, and be propagated.
    sweep(blocks)
    graph.tidy(blocks)
    split_into_webs(blocks, frozenset(), lambda variable: not (variable.is_parameter or variable.is_stack_slot))
    sweep(blocks)
    propagate(state)


def _fold(loop: Block, sources: dict[Block, list[Block]]) -> bool:
    entries, after = [source for source in sources[loop] if source is not loop], loop.successors[1]
    if len(entries) != 1 or entries[0].kind != "goto" or len(sources[after]) != 1:
        return False
    copy = _as_copy(loop)
    size = _size_of_loop(loop, entries[0], copy.source.variable) if copy else None
    if not copy or not size:
        return False
    leftovers = _continuing(copy, _run(after.body[:_MAX_LEFTOVER_STEPS]).stores)
    for store in leftovers:
        blank(store.step)
    total = size + _bytes(leftovers)
    target, source = (_whole(pointer, total, copy.is_aligned) for pointer in (copy.target, copy.source))
    loop.steps = [Step(target, source, loop.at, origin=tuple(step.at for step in loop.steps))]
    for pointer in (copy.target.variable, copy.source.variable):
        loop.steps.append(Step(pointer, op(Operator.ADD, pointer, size), loop.at))
    loop.kind, loop.successors = "goto", [after]
    return True


def _as_copy(loop: Block) -> _Copy | None:
    """None unless an iteration copies three words in order, and steps both pointers past them."""
    if len(loop.steps) > _MAX_LOOP_STEPS or any(step.value.has_effect for step in loop.steps):
        return None
    run = _run(loop.body)
    if len(run.stores) != _WORDS_PER_ITERATION or type(loaded := run.stores[0].value) is not Load:
        return None
    target, source = _stepping(run.stores[0].place, run), _stepping(loaded, run)
    if not target or not source:
        return None
    copy = _Copy(target, source, is_aligned=not operands(loaded.address, Operator.UNALIGNED))
    return copy if _bytes(_continuing(copy, run.stores)) == _STRIDE else None


def _stepping(place: Load, run: _Run) -> _Pointer | None:
    address = split(place.address)
    if type(address.base) is not Var or address.indices:
        return None
    if by_constant(run.value_of(address.base), Operator.ADD) != (address.base, _STRIDE):
        return None
    return _Pointer(address.base, address.offset)


def _size_of_loop(loop: Block, before: Block, source: Var) -> int | None:
    """The bytes that all the iterations copy. The loop ends when the source reaches an address set before it."""
    compared = operands(loop.steps[-1].value, Operator.NE)
    if source not in compared:
        return None
    end = compared[1] if compared[0] is source else compared[0]
    entering = _run(before.steps)
    size = distance_between(entering.value_of(source), entering.value_of(end))
    if size is None or size <= 0 or size % _STRIDE:
        return None
    return size


def _continuing(copy: _Copy, stores: list[_Store]) -> list[_Store]:
    """The first of the stores, for as long as each copies the bytes that follow the last."""
    found: list[_Store] = []
    for store in stores:
        if type(store.value) is not Load or store.value.size != store.place.size:
            break
        done = _bytes(found)
        if split(store.place.address) != copy.target.ahead(done):
            break
        if split(store.value.address) != copy.source.ahead(done):
            break
        found.append(store)
    return found


def _run(steps: list[Step]) -> _Run:
    run = _Run([], {})
    for step in steps:
        if type(step.target) is Var:
            run.variables[step.target] = known(step.value, run.variables)
        elif type(step.target) is Load:
            place = Load(known(step.target.address, run.variables), step.target.size)
            run.stores.append(_Store(step, place, known(step.value, run.variables)))
    return run


def _bytes(stores: list[_Store]) -> int:
    return sum(store.place.size for store in stores)


def _whole(pointer: _Pointer, size: int, is_aligned: bool) -> Load:
    """The struct that starts where the pointer does."""
    address = simplified(op(Operator.ADD, pointer.variable, pointer.offset))
    if not is_aligned:
        address = op(Operator.UNALIGNED, address)
    return Load(op(Operator.BLOCK, address), size)
