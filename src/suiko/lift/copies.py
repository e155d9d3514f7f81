"""Turns runs of loads and stores back into struct assignments and struct arguments."""

from itertools import pairwise
from typing import NamedTuple

from suiko.lift import graph
from suiko.lift.algebra import by_constant, operands, simplified
from suiko.lift.dataflow import Dataflow, blank
from suiko.lift.picks import Picks
from suiko.lift.propagate import absorb
from suiko.lift.setting import Setting
from suiko.machine.operations import (
    Address,
    Block,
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


class _Move(NamedTuple):
    load: Step
    store: Step
    size: int
    source: int
    target: int


def _anchored(address: Value, flow: Dataflow) -> tuple[Value, int]:
    """A base and an offset, through pointers that were stepped along."""
    address = (operands(address, "unaligned") or (address,))[0]
    if type(address) is Frame:
        return Frame(0), address.offset
    if type(address) is Address:
        return Address(address.symbol, 0), address.offset
    inner, offset = by_constant(address, "add") or (address, 0)
    definition = flow.definition(inner)
    if definition and definition.implicit and by_constant(definition.value, "add"):
        base, more = _anchored(definition.value, flow)
        return base, offset + more
    return inner, offset


def _loaded(value: Value, flow: Dataflow) -> tuple[Step, Load] | None:
    definition = flow.definition(value)
    if definition and type(place := definition.value) is Load and not place.floating and not place.volatile:
        return definition, place
    return None


def gather_copies(blocks: list[Block], setting: Setting, picks: Picks) -> None:
    flow = Dataflow(blocks)
    for block in blocks:
        runs: dict[tuple[Value, Value, int], list[list[_Move]]] = {}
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
                move = _Move(source[0], step, step.target.size, start, offset)
                found = runs.setdefault((origin, goal, offset - start), [[]])
                if found[-1] and abs(move.source - found[-1][-1].source) > 12:
                    found.append([])
                found[-1].append(move)
        for moves in (run for found in runs.values() for run in found):
            _gather(sorted(moves, key=lambda move: move.source), flow, setting, picks)


def _looks_copied(moves: list[_Move], setting: Setting) -> bool:
    places = (place for move in moves for place in (move.load.value, move.store.target))
    if any(type(place) is Load and operands(place.address, "unaligned") for place in places):
        return True
    if len(moves) < 2:
        return False
    if setting.habits.homes_locals:
        # A copy alternates between two temporaries, the later one first; separate statements count upward.
        names = [move.load.target.register for move in moves if type(move.load.target) is Var]
        return names[0] in names[1:] or names[0] == "at" or (names[0] > names[1] and names[:2] != ["t9", "t0"])
    return moves[1].load.at < moves[0].store.at


def _gather(moves: list[_Move], flow: Dataflow, setting: Setting, picks: Picks) -> None:
    count = 1
    while count < len(moves) and moves[count].source == moves[count - 1].source + moves[count - 1].size:
        count += 1
    if count < len(moves):
        _gather(moves[count:], flow, setting, picks)
    moves = moves[:count]
    default = _looks_copied(moves, setting)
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
    aligned = [op("unaligned", place.address) if moves[0].size < 4 else place.address for place in (source, target)]
    whole_source, whole_target = (Load(op("block", address), size) for address in aligned)
    bases = {part for step in (moves[0].load, moves[0].store) for part in step_parts(step) if type(part) is Var}
    for step in flow.between(ordered[0], ordered[-1]):
        if step not in members:
            touched = [(part, whole_target) for part in step_parts(step) if type(part) is Load]
            touched += [(step.target, whole) for whole in (whole_source, whole_target) if type(step.target) is Load]
            rewrites = type(step.target) is Var and step.target in bases and not flow.definition(step.target)
            if rewrites or graph.has_effect(step.value) or any(flow.may_overlap(*pair) for pair in touched):
                return
    if picks.whether("struct copy", moves[0].store.at, default):
        last = ordered[-1]
        for step in ordered[:-1]:
            absorb(last, step)
            if type(step.target) is Load:
                blank(step)
        last.target, last.value = whole_target, whole_source


def join_wide_stores(blocks: list[Block], setting: Setting, picks: Picks) -> None:
    """The two halves of one value, or two numbers, that go to neighbouring words."""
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
                or simplified(op("add", place.address, 4)) != other.address
            ):
                continue
            whole = simplified(pair(seen(first.value), seen(second.value)))
            is_numbers = type(first.value) is Const and type(second.value) is Const and setting.habits.homes_locals
            is_aligned = _anchored(place.address, flow)[1] % 8 == 0
            if not operands(whole, "pair") or (is_numbers and is_aligned and picks.whether("wide", first.at, False)):
                last = max(first, second, key=block.steps.index)
                blank(first if last is second else second)
                last.target, last.value = Load(place.address, 8), whole


def _gather_arguments(step: Step, call: Call, flow: Dataflow) -> None:
    arguments: list[Value] = []
    for argument in call.args:
        words = operands(argument, "words")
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
                arguments.append(Load(Op("block", (first[1].address,)), 4 * count))
        arguments += words[count:] if words else [argument]
    step.value = Call(tuple(arguments), call.at, call.stack)
