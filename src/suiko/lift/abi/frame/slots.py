"""Makes variables of the slots: the places on the stack that are in no object, and that no pointer can reach.

    x = g; ask(0); h = x; x = g; ask(1); h = x;

    u32[frame-4] = t6           stack = t6          stack.1 = t6
    call &ask(0)                call &ask(0)        call &ask(0)
    t7 = u32[frame-4]     =>    t7 = stack    =>    t7 = stack.1
    u32[frame-4] = t8           stack = t8          stack.2 = t8

`promote_slots` takes the first step, as part of `separate_frame`, and `split_slots` the second.
"""

from collections.abc import Iterator
from typing import NamedTuple

from suiko.lift.abi.accesses import frame_offset, word_start
from suiko.lift.abi.frame.survey import WHOLE_WORD, Span, Survey, Word
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import Narrow, extension, operands, simplified
from suiko.lift.ir.webs import split_into_webs
from suiko.lift.setting import Setting
from suiko.lift.state import State
from suiko.lift.values.propagate import propagate
from suiko.machine.lowering.abi import DOUBLE_WORD, WORD
from suiko.machine.lowering.operations import STACK, Load, Step, Value, Var, op, pair, rebuild_step, words_of
from suiko.machine.lowering.operators import Operator

_BITS_PER_BYTE = 8


def split_slots(state: State) -> None:
    """A slot, like a register, may hold one variable after another."""
    if any(variable.is_stack_slot for variable in graph.variables(state.blocks)):
        split_into_webs(state.blocks, frozenset(), lambda variable: variable.is_stack_slot)
        propagate(state)


def fits_variables(word: Word, setting: Setting) -> bool:
    """Whether every load from a word reads what one store wrote, or a part of that which a shift can get at."""
    if any(operands(access.place.address, Operator.UNALIGNED) for access in word.accesses):
        return False
    if not word.stored or word.stored == {WHOLE_WORD}:
        return True
    if WHOLE_WORD in word.stored:
        # A narrow parameter arrives as a word, and is then assigned to and read at its own size.
        is_narrow = all(_is_low_end(span, WHOLE_WORD, setting) for span in word.stored)
        return is_narrow and WHOLE_WORD not in word.loaded
    return all(any(_is_low_end(loaded, stored, setting) for stored in word.stored) for loaded in word.loaded)


def _is_low_end(part: Span, whole: Span, setting: Setting) -> bool:
    return part.size <= whole.size and part.start == whole.start + setting.low_offset(whole.size, part.size)


def promote_slots(state: State, survey: Survey) -> None:
    """Replaces each load and store outside the objects by a read or a write of a variable."""
    slots = _Slots(state, survey)
    for block in state.blocks:
        steps: list[Step] = []
        for step in block.steps:
            if step in survey.steps:
                steps += slots.promoted(step)
            else:
                steps.append(step)
        block.steps = steps
    state.frame = state.frame._replace(narrow_homes=tuple(slots.narrow_homes()))


class _Part(NamedTuple):
    """Some bytes of a slot."""

    variable: Var
    # How many bits up in the variable they are.
    shift: int


class _Slots:
    def __init__(self, state: State, survey: Survey) -> None:
        self._setting = state.setting
        self._frame = state.frame
        self._words = survey.words
        # By the offset of the word, and the bytes of it that the variable takes.
        self._variables: dict[tuple[int, Span], Var] = {}

    def promoted(self, step: Step) -> list[Step]:
        """The step with variables in place of slots. A store of 64 bits becomes two steps."""
        rebuild_step(step, self._promoted_load)
        offset = self._slot_offset(step.target)
        if offset is None:
            return [step]
        assert type(step.target) is Load
        size = step.target.size
        if size == DOUBLE_WORD:
            halves = zip(self._both_words(offset), words_of(step.value), strict=True)
            return [Step(variable, half, step.at, step.origin) for variable, half in halves]
        if size < WORD:
            step.value = self._cut_down(step.value, offset, size)
        step.target = self._part(offset, size).variable
        return [step]

    def narrow_homes(self) -> Iterator[tuple[int, Narrow]]:
        for offset, span in self._variables:
            if span.size < WORD:
                loads = (load.place for load in self._words[offset].loads if load.offset == offset + span.start)
                yield offset + span.start, Narrow(span.size, any(load.signed for load in loads))

    def _promoted_load(self, value: Value) -> Value:
        offset = self._slot_offset(value)
        if offset is None:
            return value
        assert type(value) is Load
        if value.size == DOUBLE_WORD:
            return pair(*self._both_words(offset))
        part = self._part(offset, value.size)
        shifted = simplified(op(Operator.SHR, part.variable, part.shift))
        if value.size == WORD:
            return shifted
        return op(extension(value.size, value.signed), shifted)

    def _cut_down(self, value: Value, offset: int, size: int) -> Value:
        """A narrow variable that never gets a register is cut to size by its store, and its loads show its sign."""
        traits = self._setting.traits
        if type(value) is not Var:
            return value
        is_spilled_result = value.is_call_result and traits.spills_to_own_slots
        if value.register not in traits.temporary_registers and not is_spilled_result:
            return value
        loads = [load.place for load in self._words[word_start(offset)].loads if load.offset == offset]
        if not loads:
            return value
        is_signed = loads[0].signed
        if all(load.size == size and load.signed == is_signed for load in loads):
            return op(extension(size, is_signed), value)
        return value

    def _slot_offset(self, place: Value | None) -> int | None:
        """The offset of a load or store, if it is of a slot."""
        offset = frame_offset(place)
        if offset is None or self._frame.holder(offset):
            return None
        return offset

    def _both_words(self, offset: int) -> tuple[Var, Var]:
        return self._part(offset, WORD).variable, self._part(offset + WORD, WORD).variable

    def _part(self, offset: int, size: int) -> _Part:
        """The variable is as wide as the widest store that covers these bytes."""
        word_offset, byte = word_start(offset), offset % WORD
        word = self._words[word_offset]
        covering = [span for span in word.stored if span.start <= byte < span.start + span.size]
        whole = max(covering, key=lambda span: span.size, default=WHOLE_WORD)

        if (word_offset, whole) not in self._variables:
            # The place of a call's argument was never a local's, so it says nothing of the order of declarations.
            home = None if word.is_outgoing else word_offset + whole.start
            self._variables[word_offset, whole] = Var(STACK, home=home)
        low_end = whole.start + self._setting.low_offset(whole.size, size)
        return _Part(self._variables[word_offset, whole], _BITS_PER_BYTE * abs(byte - low_end))
