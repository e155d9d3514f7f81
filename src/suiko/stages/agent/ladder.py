"""What to do each time that the model stops getting nearer."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from suiko.config import AgentSection

_HARDER = {"low": "high", "medium": "high", "high": "max", "xhigh": "max", "max": "max"}
_MORE_TIME = 1.5


class Rung(NamedTuple):
    action: Literal["begin", "remind", "think harder", "start afresh"]
    model: str
    effort: str
    # What the time-outs are multiplied by.
    time: float
    # How many attempts in a row may fail to get nearer.
    patience: int


def rungs(section: AgentSection) -> Iterator[Rung]:
    """After the last, the model is given up on."""
    rung = Rung("begin", section.model, section.effort, 1.0, section.stall_threshold)
    yield rung
    rung = rung._replace(action="remind", patience=-(-section.stall_threshold // 2))
    yield rung
    rung = rung._replace(action="think harder", effort=_HARDER[rung.effort], time=_MORE_TIME)
    yield rung
    for model in [model for model in section.models if model != section.model] or [section.model]:
        yield rung._replace(action="start afresh", model=model)
