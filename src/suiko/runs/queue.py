"""The order of a run's jobs. A match sends its twins to the front, even those that have had their turn.

Where there is time to spare, the misses then take turn after turn, each twice as long as all that it has had.
"""

import math
from collections import OrderedDict
from dataclasses import replace
from typing import NamedTuple

from suiko.runs.catalogue import nearest_twins
from suiko.runs.record import Result
from suiko.runs.tasks import Task, Twin

# Later matches of a family are mostly copies of the first ones.
_SERVING_MATCHES = 3
_LONGER_TURN = 2
# A search that used less of its budget had nothing more to try, or was held by another limit.
_BUSY_SHARE = 0.5


class Turn(NamedTuple):
    number: int
    task: Task
    # Whether the function has had a turn. Then this one is only to try a new twin, unless it has a budget.
    is_second: bool
    # In CPU-seconds, for another search of a miss.
    budget: float | None = None


class _Miss(NamedTuple):
    # The lowest goes first. So the nearer a miss is, the more time it gets, but none waits for ever.
    rank: float
    cpu_seconds: float


class Queue:
    def __init__(self, tasks: list[Task], serves_twins: bool, budget: float, repeats_misses: bool) -> None:
        self.tasks, self._budget, self._repeats_misses = tasks, budget, repeats_misses
        self._misses: dict[int, _Miss] = {}
        # The CPU time that each will have had, if its latest search was cut short by its budget.
        self._busy_at: dict[int, float] = {}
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
        return len(self._waiting) + len(self._misses)

    def _new_twins(self, number: int) -> list[Twin]:
        return [twin for twin in self._found[self._family[number]] if twin.origin not in self._offered.get(number, ())]

    def take(self) -> Turn | None:
        if self._waiting:
            number, is_second = self._waiting.popitem(last=False)
            self._misses.pop(number, None)
            return Turn(number, self._with_twins(number, is_second), is_second)
        if not self._misses:
            return None
        number = min(self._misses, key=self._misses.__getitem__)
        spent = self._misses.pop(number).cpu_seconds
        budget = _LONGER_TURN * max(spent, self._budget)
        self._busy_at[number] = spent + _BUSY_SHARE * budget
        self._unmatched.discard(number)
        return Turn(number, self._with_twins(number, True), True, budget)

    def _with_twins(self, number: int, is_second: bool) -> Task:
        task = self.tasks[number]
        if not task.entry or number not in self._family:
            return task
        new = self._new_twins(number)
        self._offered.setdefault(number, set()).update(twin.origin for twin in new)
        twins = nearest_twins(task.entry, new if is_second else [*task.twins, *new])
        return replace(task, twins=twins, drafts=() if is_second else task.drafts)

    def _note_miss(self, number: int, result: Result) -> None:
        """Only one that has C to search from, and for which time was the limit."""
        distances = [attempt.distance for attempt in result.attempts if attempt.distance]
        searching_seconds = result.cpu_seconds - result.testing_seconds
        if distances and searching_seconds >= self._busy_at.get(number, _BUSY_SHARE * self._budget):
            self._misses[number] = _Miss(searching_seconds * math.sqrt(min(distances)), searching_seconds)

    def settle(self, number: int, result: Result) -> None:
        """For what the run had done before it was resumed."""
        del self._waiting[number]
        self._offered[number] = {edit for attempt in result.attempts for edit in attempt.edits[:1]}
        self.finish(number, result)

    def finish(self, number: int, result: Result) -> None:
        task = self.tasks[number]
        if self._repeats_misses and result.status == "unmatched":
            self._note_miss(number, result)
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
