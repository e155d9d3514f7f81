"""The order of a run's jobs. A match sends its twins to the front, even those that have had their turn."""

from collections import OrderedDict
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
    # Whether it is only to try a new twin.
    is_second: bool


class Queue:
    def __init__(self, tasks: list[Task], serves_twins: bool) -> None:
        self._tasks = tasks
        self._waiting = OrderedDict.fromkeys(range(len(tasks)), False)
        self._families: dict[tuple[int, str], list[int]] = {}
        for number, task in enumerate(tasks):
            if serves_twins and task.entry and task.home:
                self._families.setdefault((task.round, task.entry.code.opcodes), []).append(number)
        self._family = {number: family for family, numbers in self._families.items() for number in numbers}
        self._found: dict[tuple[int, str], list[Twin]] = {family: [] for family in self._families}
        # The twins that each has been given, by their origins.
        self._offered: dict[int, set[str]] = {}
        self._unmatched: set[int] = set()

    def __len__(self) -> int:
        return len(self._waiting)

    def _new_twins(self, number: int) -> list[Twin]:
        return [twin for twin in self._found[self._family[number]] if twin.origin not in self._offered.get(number, ())]

    def take(self) -> Turn | None:
        if not self._waiting:
            return None
        number, is_second = self._waiting.popitem(last=False)
        task = self._tasks[number]
        if task.entry and number in self._family:
            new = self._new_twins(number)
            self._offered.setdefault(number, set()).update(twin.origin for twin in new)
            twins = nearest_twins(task.entry, new if is_second else [*task.twins, *new])
            task = replace(task, twins=twins, drafts=() if is_second else task.drafts)
        return Turn(number, task, is_second)

    def settle(self, number: int, result: Result) -> None:
        """For what the run had done before it was resumed."""
        del self._waiting[number]
        self._offered[number] = {edit for attempt in result.attempts for edit in attempt.edits[:1]}
        self.finish(number, result)

    def finish(self, number: int, result: Result) -> None:
        task = self._tasks[number]
        if number not in self._family or not task.entry or not task.home:
            return
        found = self._found[self._family[number]]
        if result.status == "unmatched":
            self._unmatched.add(number)
            self._advance(number)
        elif result.status == "matched" and result.source and len(found) < _SERVING_MATCHES:
            found.append(Twin(task.entry, task.home, result.source, result.by_llm))
            for other in reversed(self._families[self._family[number]]):
                self._advance(other)

    def _advance(self, number: int) -> None:
        if number in self._unmatched and self._new_twins(number):
            self._unmatched.remove(number)
            self._waiting[number] = True
        if number in self._waiting:
            self._waiting.move_to_end(number, last=False)
