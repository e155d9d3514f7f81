"""Turns runs of loads and stores back into struct assignments and struct arguments."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from suiko.lift.ir.algebra import by_constant, operands, simplified
from suiko.lift.ir.dataflow import Dataflow, blank, sweep
from suiko.lift.picks import Picks
from suiko.lift.state import State
from suiko.machine.lowering.operations import (
    Address,
    Call,
    Const,
    Frame,
    Load,
    Op,
    Step,
    Value,
    Var,
    is_word_of,
    op,
    pair,
    step_parts,
)
from suiko.machine.lowering.operators import Operator


class Move(NamedTuple):
    load: Step
    store: Step
    size: int
    source: int
    target: int


# Whether two or more neighbouring moves look like one struct assignment.
LooksCopied = Callable[[list[Move]], bool]


def _anchored(address: Value, flow: Dataflow) -> tuple[Value, int]:
    """A base and an offset, through pointers that were stepped along."""
    address = (operands(address, Operator.UNALIGNED) or (address,))[0]
    if type(address) is Frame:
        return Frame(0), address.offset
    if type(address) is Address:
        return Address(address.symbol, 0), address.offset
    inner, offset = by_constant(address, Operator.ADD) or (address, 0)
    definition = flow.definition(inner)
    if definition and definition.implicit and by_constant(definition.value, Operator.ADD):
        base, more = _anchored(definition.value, flow)
        return base, offset + more
    return inner, offset


def _loaded(value: Value, flow: Dataflow) -> tuple[Step, Load] | None:
    definition = flow.definition(value)
    if definition and type(place := definition.value) is Load and not place.floating and not place.volatile:
        return definition, place
    return None


def gather_copies(state: State, looks_copied: LooksCopied | None = None) -> None:
    """Turns runs of loads and stores back into struct assignments and struct arguments."""
    blocks, picks = state.blocks, state.picks
    flow = Dataflow(blocks)
    for block in blocks:
        runs: dict[tuple[Value, Value, int], list[list[Move]]] = {}
        for step in block.steps:
            if type(step.value) is Call:
                _gather_arguments(step, step.value, flow)
            source = _loaded(step.value, flow)
            if type(step.target) is not Load or not source or type(step.value) is not Var:
                continue
            if source[1].size == step.target.size and flow.place[source[0]][0] is block:
                (origin, start), (goal, offset) = (
                    _anchored(source[1].address, flow),
                    _anchored(step.target.address, flow),
                )
                move = Move(source[0], step, step.target.size, start, offset)
                found = runs.setdefault((origin, goal, offset - start), [[]])
                if found[-1] and abs(move.source - found[-1][-1].source) > 12:
                    found.append([])
                found[-1].append(move)
        for moves in (run for found in runs.values() for run in found):
            _gather(sorted(moves, key=lambda move: move.source), flow, looks_copied or _loads_come_first, picks)


def _is_unaligned(moves: list[Move]) -> bool:
    places = (place for move in moves for place in (move.load.value, move.store.target))
    return any(type(place) is Load and operands(place.address, Operator.UNALIGNED) for place in places)


def _loads_come_first(moves: list[Move]) -> bool:
    """Separate statements could not be reordered so, since the store might change what the next one loads."""
    return moves[1].load.at < moves[0].store.at


def _gather(moves: list[Move], flow: Dataflow, looks_copied: LooksCopied, picks: Picks) -> None:
    count = 1
    while count < len(moves) and moves[count].source == moves[count - 1].source + moves[count - 1].size:
        count += 1
    if count < len(moves):
        _gather(moves[count:], flow, looks_copied, picks)
    moves = moves[:count]
    default = _is_unaligned(moves) or (len(moves) > 1 and looks_copied(moves))
    source, target, size = moves[0].load.value, moves[0].store.target, sum(move.size for move in moves)
    if (
        (count < 2 and not default)
        or type(source) is not Load
        or type(target) is not Load
        or (size < 4 and not default)
    ):
        return
    members = {step for move in moves for step in move[:2]}
    ordered = sorted(members, key=lambda step: flow.place[step][1])
    aligned = [
        op(Operator.UNALIGNED, place.address) if moves[0].size < 4 else place.address for place in (source, target)
    ]
    whole_source, whole_target = (Load(op(Operator.BLOCK, address), size) for address in aligned)
    bases = {part for step in (moves[0].load, moves[0].store) for part in step_parts(step) if type(part) is Var}
    for step in flow.between(ordered[0], ordered[-1]):
        if step not in members:
            touched = [(part, whole_target) for part in step_parts(step) if type(part) is Load]
            touched += [(step.target, whole) for whole in (whole_source, whole_target) if type(step.target) is Load]
            rewrites = type(step.target) is Var and step.target in bases and not flow.definition(step.target)
            if rewrites or step.value.has_effect or any(flow.may_overlap(*pair) for pair in touched):
                return
    if picks.whether("struct copy", moves[0].store.at, default):
        last = ordered[-1]
        for step in ordered[:-1]:
            last.absorb(step)
            if type(step.target) is Load:
                blank(step)
        last.target, last.value = whole_target, whole_source


def join_wide_stores(state: State) -> None:
    """The two halves of one value, or two numbers, that go to neighbouring words."""
    blocks, setting, picks = state.blocks, state.setting, state.picks
    flow = Dataflow(blocks)

    def seen(value: Value) -> Value:
        definition = flow.definition(value)
        is_half = definition and is_word_of(definition.value)
        return definition.value if definition and is_half else value

    for block in blocks:
        stores = [(step, step.target) for step in block.steps if type(step.target) is Load and step.target.size == 4]
        for (first, place), (second, other) in (*pairwise(stores), *pairwise(stores[::-1])):
            if (
                first.target is None
                or second.target is None
                or simplified(op(Operator.ADD, place.address, 4)) != other.address
            ):
                continue
            whole = simplified(pair(seen(first.value), seen(second.value)))
            is_numbers = (
                type(first.value) is Const and type(second.value) is Const and setting.traits.splits_wide_constants
            )
            is_aligned = _anchored(place.address, flow)[1] % 8 == 0
            if not operands(whole, Operator.PAIR) or (
                is_numbers and is_aligned and picks.whether("wide", first.at, False)
            ):
                last = max(first, second, key=block.steps.index)
                blank(first if last is second else second)
                last.target, last.value = Load(place.address, 8), whole
    sweep(blocks)


def _gather_arguments(step: Step, call: Call, flow: Dataflow) -> None:
    arguments: list[Value] = []
    for argument in call.args:
        words = operands(argument, Operator.WORDS)
        sources = [_loaded(word, flow) for word in words]
        count = 0
        if sources and (first := sources[0]):
            base, start = _anchored(first[1].address, flow)
            for source in sources:
                if not source or _anchored(source[1].address, flow) != (base, start + 4 * count):
                    break
                if not flow.unchanged(source[1], source[0], step):
                    break
                count += 1
            if count:
                arguments.append(Load(Op(Operator.BLOCK, (first[1].address,)), 4 * count))
        arguments += words[count:] if words else [argument]
    step.value = Call(tuple(arguments), call.at, call.stack)
