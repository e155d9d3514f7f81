"""Structs that are copied or passed a word at a time."""

from collections.abc import Callable
from typing import NamedTuple

from suiko.lift.ir.accesses import loads_of
from suiko.lift.ir.algebra import by_constant, is_operation, operands, plus_constant, unwrapped
from suiko.lift.ir.dataflow import Dataflow, blank
from suiko.lift.picks import Picks
from suiko.lift.state import State
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Address, Block, Call, Frame, Load, Step, Value, Var, op
from suiko.machine.lowering.operators import Operator

# A compiler may reorder the moves of one copy, but only among the few words that it has in registers at a time.
_LARGEST_JUMP = 3 * WORD


class Move(NamedTuple):
    """A load, and a store of what it gave."""

    load: Step
    store: Step
    source: Load
    target: Load
    # Of the source, from the base that all the moves of a copy share.
    offset: int

    @property
    def size(self) -> int:
        return self.source.size


# Whether two or more neighbouring moves look like one struct assignment.
LooksCopied = Callable[[list[Move]], bool]


def gather_copies(state: State, looks_copied: LooksCopied | None = None) -> None:
    """Turns runs of loads and stores back into struct assignments and struct arguments.

    source              compiled                                restored
    *to = *from;        r3 = u32[from + 4]; r2 = u32[from]      u64[block(to)] = u64[block(from)]
                        u32[to] = r2; u32[to + 4] = r3

    show(*from);        r0 = u32[from]; r1 = u32[from + 4]      call show(u64[block(from)])
                        call show(words(r0, r1))

    The loads are left for a later sweep, since something else may read them.
    """
    flow = Dataflow(state.blocks)
    for block in state.blocks:
        for step in block.steps:
            if type(step.value) is Call:
                step.value = _with_struct_arguments(step, step.value, flow)
        for run in _runs(block, flow):
            for moves in reversed(_contiguous(run)):
                _gather(moves, looks_copied or _loads_come_first, state.picks, flow)


class Anchored(NamedTuple):
    base: Value
    offset: int


def anchored(address: Value, flow: Dataflow) -> Anchored:
    """Sees through a pointer that a block move, such as `ldmia r1!`, has stepped along."""
    address = unwrapped(address, Operator.UNALIGNED)
    if type(address) is Frame:
        return Anchored(Frame(0), address.offset)
    if type(address) is Address:
        return Anchored(Address(address.symbol, 0), address.offset)
    pointer, offset = plus_constant(address)
    definition = flow.definition(pointer)
    if definition and definition.implicit and by_constant(definition.value, Operator.ADD):
        start = anchored(definition.value, flow)
        return Anchored(start.base, start.offset + offset)
    return Anchored(pointer, offset)


class _Loaded(NamedTuple):
    step: Step
    place: Load


def _loaded(value: Value, flow: Dataflow) -> _Loaded | None:
    """Where a variable was loaded from, if by the plain kind of load that a copy is made of."""
    step = flow.definition(value)
    if step is None or type(step.value) is not Load or step.value.floating or step.value.volatile:
        return None
    return _Loaded(step, step.value)


# Assignments


def _runs(block: Block, flow: Dataflow) -> list[list[Move]]:
    """The block's moves, in groups that go the same distance between the same two bases."""
    runs_by_route: dict[tuple[Value, Value, int], list[list[Move]]] = {}
    for store in block.steps:
        if type(store.target) is not Load:
            continue
        loaded = _loaded(store.value, flow)
        if not loaded or loaded.place.size != store.target.size or flow.block_of(loaded.step) is not block:
            continue
        source, target = anchored(loaded.place.address, flow), anchored(store.target.address, flow)
        move = Move(loaded.step, store, loaded.place, store.target, source.offset)
        runs = runs_by_route.setdefault((source.base, target.base, target.offset - source.offset), [])
        if runs and abs(move.offset - runs[-1][-1].offset) <= _LARGEST_JUMP:
            runs[-1].append(move)
        else:
            runs.append([move])
    return [run for runs in runs_by_route.values() for run in runs]


def _contiguous(run: list[Move]) -> list[list[Move]]:
    """The moves in the order of their addresses, cut wherever they leave a gap."""
    pieces: list[list[Move]] = []
    end = None
    for move in sorted(run, key=lambda move: move.offset):
        if move.offset != end:
            pieces.append([])
        pieces[-1].append(move)
        end = move.offset + move.size
    return pieces


def _loads_come_first(moves: list[Move]) -> bool:
    """Separate statements could not be reordered so, since the store might change what the next one loads."""
    return moves[1].load.at < moves[0].store.at


def _is_unaligned(move: Move) -> bool:
    """Only a struct is ever moved with instructions for odd addresses."""
    return any(is_operation(place.address, Operator.UNALIGNED) for place in (move.source, move.target))


def _gather(moves: list[Move], looks_copied: LooksCopied, picks: Picks, flow: Dataflow) -> None:
    """Makes one assignment of contiguous moves, at the place of the last."""
    first, size = moves[0], sum(move.size for move in moves)
    is_likely = any(map(_is_unaligned, moves)) or (len(moves) > 1 and looks_copied(moves))
    if not is_likely and (len(moves) == 1 or size < WORD):
        return
    source, target = _whole(first.source, size), _whole(first.target, size)
    members = {move.load for move in moves} | {move.store for move in moves}
    *earlier, last = sorted(members, key=flow.position_of)
    for step in flow.between(earlier[0], last):
        if step not in members and _disturbs(step, first, source, target, flow):
            return
    if not picks.whether("struct copy", first.store.at, is_likely):
        return
    for step in earlier:
        last.absorb(step)
        if type(step.target) is Load:
            blank(step)
    last.target, last.value = target, source


def _whole(start: Load, size: int) -> Load:
    """The struct that starts at a place. If it is moved in less than words, it is not aligned to one."""
    address = start.address if start.size >= WORD else op(Operator.UNALIGNED, start.address)
    return Load(op(Operator.BLOCK, address), size)


def _disturbs(step: Step, first: Move, source: Load, target: Load, flow: Dataflow) -> bool:
    """Whether it matters that a step runs in the middle of the copy, and not before it."""
    if step.value.has_effect or any(flow.may_overlap(load, target) for load in loads_of(step)):
        return True
    if type(step.target) is Load:
        return flow.may_overlap(step.target, source) or flow.may_overlap(step.target, target)
    is_reassignment = type(step.target) is Var and not flow.definition(step.target)
    return is_reassignment and step.target in first.load.reads + first.store.reads


# Arguments


def _with_struct_arguments(step: Step, call: Call, flow: Dataflow) -> Call:
    """Each argument that is the words of a struct becomes the struct. Words that are not part of it follow singly."""
    arguments: list[Value] = []
    for argument in call.args:
        words = operands(argument, Operator.WORDS)
        if not words:
            arguments.append(argument)
            continue
        places = _consecutive_loads(words, step, flow)
        if places:
            arguments.append(_whole_argument(places))
        arguments += words[len(places) :]
    return Call(tuple(arguments), call.at, call.stack)


def _whole_argument(places: list[Load]) -> Load:
    return Load(op(Operator.BLOCK, places[0].address), WORD * len(places))


def _consecutive_loads(words: tuple[Value, ...], call: Step, flow: Dataflow) -> list[Load]:
    """Where the leading words come from, for as long as each follows the last in memory and is there at the call."""
    places: list[Load] = []
    expected = None
    for word in words:
        loaded = _loaded(word, flow)
        if not loaded or not flow.unchanged(loaded.place, loaded.step, call):
            break
        address = anchored(loaded.place.address, flow)
        if places and address != expected:
            break
        places.append(loaded.place)
        expected = Anchored(address.base, address.offset + WORD)
    return places
