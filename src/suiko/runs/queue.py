"""The order of a run's jobs. A match sends its twins to the front, even those that have had their turn."""

from collections import OrderedDict
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from suiko.runs.catalogue import nearest_twins
from suiko.runs.record import Result
from suiko.runs.tasks import Task, Twin

# Later matches of a family are mostly copies of the first ones.
_SERVING_MATCHES = 3


class Turn(NamedTuple):
    number: int
    task: Task
    # The result of its first turn, if this one is only to try a new twin.
    earlier: Result | None


class Queue:
    def __init__(self, tasks: list[Task], serves_twins: bool, settled: Collection[int] = ()) -> None:
        self._tasks = tasks
        self._waiting: OrderedDict[int, Result | None] = OrderedDict.fromkeys(
            n for n in range(len(tasks)) if n not in settled
        )
        self._families: dict[tuple[int, str], list[int]] = {}
        for number, task in enumerate(tasks):
            if serves_twins and task.entry and task.home:
                self._families.setdefault((task.round, task.entry.code.opcodes), []).append(number)
        self._family = {number: family for family, numbers in self._families.items() for number in numbers}
        self._found: dict[tuple[int, str], list[Twin]] = {family: [] for family in self._families}
        self._offered: dict[int, int] = {}
        self._unmatched: dict[int, Result] = {}

    def __len__(self) -> int:
        return len(self._waiting)

    def take(self) -> Turn:
        number, earlier = self._waiting.popitem(last=False)
        task = self._tasks[number]
        if task.entry and number in self._family:
            found = self._found[self._family[number]]
            new, self._offered[number] = found[self._offered.get(number, 0) :], len(found)
            twins = nearest_twins(task.entry, new if earlier else [*task.twins, *new])
            task = replace(task, twins=twins, drafts=() if earlier else task.drafts)
        return Turn(number, task, earlier)

    def put_back(self, turn: Turn) -> None:
        self._offered.pop(turn.number, None)
        self._waiting[turn.number] = turn.earlier
        self._advance(turn.number)

    def finish(self, number: int, result: Result) -> None:
        task = self._tasks[number]
        if number not in self._family or not task.entry or not task.home:
            return
        found = self._found[self._family[number]]
        if result.status == "unmatched":
            self._unmatched[number] = result
            if self._offered[number] < len(found):
                self._advance(number)
        elif result.status == "matched" and result.source and len(found) < _SERVING_MATCHES:
            found.append(Twin(task.entry, task.home, result.source, result.by_llm))
            for other in reversed(self._families[self._family[number]]):
                self._advance(other)

    def _advance(self, number: int) -> None:
        if number in self._unmatched:
            self._waiting[number] = self._unmatched.pop(number)
        if number in self._waiting:
            self._waiting.move_to_end(number, last=False)
