"""Hands a run's jobs to the local pool, and their searches to a cluster if there is one."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from suiko import workers
from suiko.cluster import Cluster, stop_if_cancelled, tune_worker
from suiko.night import Night
from suiko.runs.job import unstarted
from suiko.runs.parcels import settled
from suiko.runs.queue import Queue, Turn
from suiko.runs.record import Result, merged, sum_of_costs
from suiko.runs.recorder import Recorder
from suiko.runs.tasks import Task
from suiko.stages import Phase, load_stages
from suiko.stages.running import Leg, Plan, earlier_best, failed, run_job

SERVES_TWINS = "reuse"
Update = Callable[[int, Result], None]
_REPORT_SECONDS = 0.25
# For each of a cluster's workers: one job to run, and one that is ready for it.
_JOBS_FOR_A_WORKER = 2
# No job begins with less left. One that begins late gets this share of the rest: its budget is in CPU time, and tidying
# comes on top.
_LEAST_SECONDS, _SHARE_OF_THE_REST = 2.0, 0.5


class _Worker:
    events: Any = None


def _prepare_worker(events: Any) -> None:
    _Worker.events = events
    events.cancel_join_thread()
    workers.collect_less_often()


def _work(plan: Plan, number: int, task: Task, leg: Leg | None) -> Result | Leg:
    last, seen = 0.0, 0

    def report(result: Result) -> None:
        nonlocal last, seen
        if len(result.attempts) + len(result.replies) > seen or time.monotonic() - last > _REPORT_SECONDS:
            last, seen = time.monotonic(), len(result.attempts) + len(result.replies)
            lists: dict[str, Any] = {name: list(getattr(result, name)) for name in ("attempts", "stages", "replies")}
            _Worker.events.put((number, replace(result, **lists)))

    return run_job(plan, task, report, leg)


class _Errand:
    """A leg of a job, as a cluster's worker runs it."""

    def __init__(self, plan: Plan, leg: Leg) -> None:
        self.plan, self.leg = plan, leg

    def __call__(self) -> Result | Leg:
        assert self.leg.task
        tune_worker()
        with settled(self.plan.setup) as setup:
            return run_job(replace(self.plan, setup=setup), self.leg.task, lambda _: stop_if_cancelled(), self.leg)


class _Step(NamedTuple):
    turn: Turn
    plan: Plan
    leg: Leg | None = None
    # Whether it has to do without the cluster, and whether a worker died while it ran.
    stays: bool = False
    is_suspect: bool = False


class Scheduler:
    def __init__(
        self,
        plans: list[Plan],
        waiting: Queue,
        recorder: Recorder,
        on_update: Update,
        interrupted: threading.Event,
        night: Night,
    ) -> None:
        self._plans, self._waiting, self._recorder, self._on_update = plans, waiting, recorder, on_update
        self._interrupted, self._night = interrupted, night
        # What a resumed run had spent on the jobs that it left unsettled.
        self.spent: dict[int, float | None] = {}
        self._ready: deque[_Step] = deque()
        self._here: dict[Future[Result | Leg], _Step] = {}
        self._away: dict[Future[Result | Leg], _Step] = {}
        self._done: queue.SimpleQueue[Future[Result | Leg]] = queue.SimpleQueue()
        self._cluster: Cluster | None = None

    def settle(self, number: int, result: Result) -> None:
        """For what the run had done before it was resumed."""
        self._waiting.settle(number, result)
        self._note_match(number, result)

    def _note_match(self, number: int, result: Result) -> None:
        if result.status == "matched":
            self._night.note_match(self._waiting.tasks[number])

    def run(self, jobs: int, cluster: Cluster | None, may_fork: bool) -> None:
        """A worker's death breaks its pool. Its jobs then run one at a time, so that only the culprit fails."""
        self._cluster, processes = cluster, workers.PROCESSES if may_fork else workers.FRESH_PROCESSES
        while self._has_work:
            events, count = processes.Queue(), min(jobs, len(self._waiting) + len(self._ready) + len(self._away))
            with workers.pool(count, _prepare_worker, events, processes=processes) as pool, suppress(BrokenExecutor):
                while self._here or self._has_work:
                    self._start(pool, count)
                    self._collect(events)
            lost, self._here = list(self._here.values()), {}
            for step in lost:
                self._retry(step)

    def _retry(self, step: _Step) -> None:
        turn = step.turn
        result = self._recorder.result(turn.number) or unstarted(turn.task)
        if not turn.is_second:
            self.spent[turn.number] = result.cost_usd
        if not step.is_suspect:
            self._ready.appendleft(step._replace(is_suspect=True))
        elif not turn.is_second:
            self._finish(
                turn, failed(replace(result, cost_usd=0.0), "A worker process died, perhaps for want of memory.")
            )

    @property
    def _must_stop(self) -> bool:
        return self._interrupted.is_set() or self._night.search_seconds <= 0

    @property
    def _may_begin(self) -> bool:
        return self._night.search_seconds >= _LEAST_SECONDS

    @property
    def _has_work(self) -> bool:
        return bool((self._waiting and self._may_begin) or self._ready or self._away) and not self._must_stop

    def _next(self) -> _Step | None:
        if any(step.is_suspect for step in self._here.values()) or self._must_stop:
            return None
        if self._ready:
            return None if self._ready[0].is_suspect and self._here else self._ready.popleft()
        is_full = self._cluster and len(self._away) + len(self._here) >= _JOBS_FOR_A_WORKER * self._cluster.size > 0
        turn = self._waiting.take() if self._may_begin and not is_full else None
        return _Step(turn, self._plan(turn)) if turn else None

    def _plan(self, turn: Turn) -> Plan:
        plan = self._plans[turn.number]
        if turn.budget and (miss := self._recorder.result(turn.number)):
            plan = _for_another_search(plan, miss, turn.budget)
        elif turn.is_second:
            plan = _for_twins(plan)
        longest = _SHARE_OF_THE_REST * self._night.search_seconds * plan.options.cores
        return replace(plan, options=replace(plan.options, budget=min(plan.options.budget, longest)))

    def _start(self, pool: Executor, count: int) -> None:
        while len(self._here) < count and (step := self._next()):
            plan = replace(step.plan, travels=bool(self._cluster and self._cluster.size) and not step.stays)
            try:
                future = pool.submit(_work, plan, step.turn.number, step.turn.task, step.leg)
            except BrokenExecutor:
                self._ready.appendleft(step)
                raise
            self._here[future] = step
            future.add_done_callback(self._done.put)

    def _collect(self, events: Any) -> None:
        if self._must_stop:
            workers.stop_workers()
        if self._cluster and not self._cluster.size:
            for future in list(self._away):
                future.cancel()
        with suppress(queue.Empty):
            future = self._done.get(timeout=0.1)
            if future in self._here:
                outcome = future.result()
                self._go_on(self._here.pop(future), outcome)
            elif future in self._away:
                self._come_back(self._away.pop(future), future)
        while not self._must_stop and not events.empty():
            number, result = events.get()
            if not self._recorder.is_finished(number):
                self._update(number, result)
        self._recorder.save_if_due()

    def _go_on(self, step: _Step, outcome: Result | Leg) -> None:
        if isinstance(outcome, Result):
            self._finish(step.turn, outcome)
            return
        assert self._cluster
        try:
            future = self._cluster.executor.submit(_Errand(replace(step.plan, travels=True), outcome))
        except Exception as error:
            future = Future()
            future.set_exception(error)
        self._away[future] = _Step(step.turn, step.plan, outcome)
        future.add_done_callback(self._done.put)

    def _come_back(self, step: _Step, future: Future[Result | Leg]) -> None:
        """What the cluster could not do is done here."""
        assert step.leg
        try:
            outcome = future.result()
        except (Exception, CancelledError) as error:
            outcome = failed(step.leg.result, "It has no workers." if future.cancelled() else repr(error))
        if isinstance(outcome, Leg):
            self._ready.append(step._replace(leg=outcome._replace(task=None)))
        else:
            step.leg.result.notes.append(f"The cluster failed, so it was searched here. {outcome.error or ''}".strip())
            self._ready.append(step._replace(leg=step.leg._replace(task=None), stays=True))

    def _update(self, number: int, result: Result) -> None:
        result.cost_usd = sum_of_costs([result.cost_usd, self.spent.get(number, 0.0)])
        self._recorder.update(number, result)
        self._on_update(number, result)

    def _finish(self, turn: Turn, result: Result) -> None:
        earlier = self._recorder.result(turn.number) if turn.is_second else None
        result = merged(earlier, result) if earlier else result
        self._update(turn.number, result)
        self.spent.pop(turn.number, None)
        if result.finished:
            self._waiting.finish(turn.number, result)
        self._note_match(turn.number, result)


def _for_twins(plan: Plan) -> Plan:
    """A second turn tries only what is new, and then what follows a match."""
    stages = load_stages(plan.setup.config, plan.stages)
    return replace(plan, stages=[s.name for s in stages if s.name == SERVES_TWINS or s.phase is Phase.POST_MATCH])


def _for_another_search(plan: Plan, miss: Result, budget: float) -> Plan:
    """It goes on from the nearest C, by a seed that the function has not had. No model is asked for a match again."""
    stages = [stage.name for stage in load_stages(plan.setup.config, plan.stages) if stage.phase is not Phase.AI]
    options = replace(plan.options, budget=budget, seed=plan.options.seed + len(miss.stages))
    return replace(plan, stages=stages, options=options, earlier=earlier_best(miss), has_changed=False)
