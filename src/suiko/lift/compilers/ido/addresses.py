"""How far a pointer has to go. IDO ends its loops by comparing a pointer with the address where it will stop."""

from suiko.lift.ir.sums import split
from suiko.machine.lowering.operations import Frame, Value


def distance_between(start: Value, end: Value) -> int | None:
    """In bytes. None unless the two differ only by a constant."""
    first, last = split(start), split(end)
    if first.indices != last.indices:
        return None
    if type(first.base) is Frame and type(last.base) is Frame:
        return (last.base.offset + last.offset) - (first.base.offset + first.offset)
    if first.base != last.base:
        return None
    return last.offset - first.offset
