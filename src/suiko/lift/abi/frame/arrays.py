"""Tells where an object starts from where a subscript was merely counted from.

A compiler folds the constant part of a subscript into the array's address, so none of these takes the address of `a`:

    a[i].y          frame(a + 4) + i * 8
    a[i + 1]        frame(a + 4) + i * 4
    a[i - 1]        frame(a - 4) + i * 4

To start an object at such an address would cut the array in two, and the draft would read what nothing has written.
"""

from enum import Flag, auto
from typing import NamedTuple

from suiko.lift.abi.accesses import index_added_to
from suiko.lift.abi.frame.spills import is_spill
from suiko.lift.abi.frame.survey import Survey
from suiko.lift.ir.accesses import loads_of
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.ir.sums import scaled, split
from suiko.lift.setting import Setting
from suiko.machine.lowering.operations import Frame, Load, Step, Value, Var, step_parts


class _Use(Flag):
    NONE = 0
    LOADED = auto()
    STORED = auto()
    BOTH = LOADED | STORED


class _Subscripted(NamedTuple):
    """An address that is taken only to add an index to it."""

    # The size of an element.
    stride: int
    # The bytes from here to the next address that is taken, or the next saved register.
    room: int
    # An array of its own is both stored to and loaded from. If this is not, it is part of something else.
    is_one_sided: bool


def false_starts(survey: Survey, setting: Setting) -> set[int]:
    """The offsets whose addresses are taken, but which are probably inside the object that starts below them."""
    found: set[int] = set()
    # The start of the object that has been reached, unless a saved register has ended it.
    start: int | None = None
    for offset in sorted(survey.taken.keys() | survey.saved):
        if offset >= 0:
            break
        if offset in survey.saved:
            start = None
            continue
        base = _subscripted(offset, survey, setting)
        if base and start is not None and _is_inside(base, offset - start):
            found.add(offset)
        elif offset not in found:
            start = offset
            if base and base.is_one_sided:
                # It lies before the array, as for `a[i - 1]`, and the object has to take in both.
                found.add(offset + base.room)
    return found


def is_array_of(size: int, start: int, survey: Survey) -> bool:
    """Whether an index is multiplied by this size and added to an address in the first element."""
    for offset, steps in survey.takers.items():
        if start <= offset < start + size and any(_stride(step, Frame(offset), survey.flow) == size for step in steps):
            return True
    return False


def _is_inside(base: _Subscripted, distance: int) -> bool:
    """Whether it belongs to an object that starts some distance below it."""
    is_member_of_first_element = distance < base.stride
    return is_member_of_first_element or (base.is_one_sided and base.room > base.stride)


def _subscripted(offset: int, survey: Survey, setting: Setting) -> _Subscripted | None:
    steps = survey.takers.get(offset, [])
    strides = [_stride(step, Frame(offset), survey.flow) for step in steps]
    if not strides or 0 in strides or survey.taken[offset]:
        return None

    end = min([0, *(other for other in (*survey.taken, *survey.saved) if other > offset)])
    use = _Use.NONE
    for step in steps:
        use |= _use_through(Frame(offset), step, survey.flow)
    for word_offset, word in survey.words.items():
        if offset <= word_offset < end and not is_spill(word, survey, setting):
            use |= _Use.LOADED if word.loads else _Use.NONE
            use |= _Use.STORED if word.stores else _Use.NONE
    return _Subscripted(min(strides), end - offset, is_one_sided=use != _Use.BOTH)


def _stride(step: Step, base: Frame, flow: Dataflow) -> int:
    """The `n` of `base + i * n` in a step, or 0 if it adds no index to the base."""
    for part in step_parts(step):
        if index := index_added_to(base, part):
            definition = flow.definition(index)
            return abs(scaled(definition.value if definition else index).scale)
    return 0


def _use_through(pointer: Value, step: Step, flow: Dataflow) -> _Use:
    """What a step that reads a pointer does with the memory there. If it hands the pointer on, that may be anything."""
    use = _Use.NONE
    if any(split(load.address).base == pointer for load in loads_of(step)):
        use |= _Use.LOADED
    if type(step.target) is Load and split(step.target.address).base == pointer:
        use |= _Use.STORED
    if use:
        return use
    if type(step.target) is not Var or not flow.definition(step.target) or step.has_effect:
        return _Use.BOTH
    for read in flow.reads.get(step.target, ()):
        use |= _use_through(step.target, read, flow)
    return use
