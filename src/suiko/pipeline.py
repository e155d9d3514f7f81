"""Runs the phases over many jobs at once: set-up, programmatic stages, the AI phase, and post-match stages."""

import gc
import queue
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from suiko import workers
from suiko.behaviour.finding import INSTALL, can_run
from suiko.config import Config
from suiko.errors import ConfigError, MissingToolError, ScriptError
from suiko.llm.ledger import Ledger
from suiko.runs.job import Options, unstarted
from suiko.runs.queue import Queue, Turn
from suiko.runs.record import Recorder, Result, Run, find_runs, load_run, merged, sum_of_costs
from suiko.runs.setup import Setup, prepared
from suiko.runs.tasks import Task
from suiko.stages import Phase, load_stages
from suiko.stages.running import Plan, failed, run_job

_REPORT_SECONDS = 0.25
_SERVES_TWINS = "reuse"
Update = Callable[[int, Result], None]


def _identity(result: Result) -> tuple[str, str, int]:
    return result.function, result.object or result.task, result.round


class _Worker:
    events: Any = None


def _prepare_worker(events: Any) -> None:
    _Worker.events = events
    events.cancel_join_thread()
    # The search makes many small objects and few cycles.
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)


def _work(plan: Plan, index: int, task: Task) -> Result:
    last, attempts = 0.0, 0

    def report(result: Result) -> None:
        nonlocal last, attempts
        if len(result.attempts) + len(result.replies) > attempts or time.monotonic() - last > _REPORT_SECONDS:
            last, attempts = time.monotonic(), len(result.attempts) + len(result.replies)
            lists: dict[str, Any] = {name: list(getattr(result, name)) for name in ("attempts", "stages", "replies")}
            _Worker.events.put((index, replace(result, **lists)))

    return run_job(plan, task, report)


@contextmanager
def _noting_interrupts() -> Iterator[threading.Event]:
    interrupted = threading.Event()
    numbers = (
        (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if threading.current_thread() is threading.main_thread() else ()
    )
    handlers = {number: signal.signal(number, lambda *_: interrupted.set()) for number in numbers}
    try:
        yield interrupted
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


class Pipeline:
    def __init__(
        self,
        config: Config,
        tasks: list[Task],
        stages: list[str] | None,
        options: Options,
        jobs: int,
        use_llm: bool = True,
        warnings: Sequence[str] = (),
    ) -> None:
        self.config, self.tasks, self.jobs = config, tasks, jobs
        self.options = replace(options, cores=max(1, jobs // max(1, len(tasks))))
        chosen = [stage for stage in load_stages(config, stages) if use_llm or not stage.uses_llm]
        self.warnings = [*config.warnings, *warnings, *filter(None, (stage.missing() for stage in chosen))]
        self.uses_llm = any(stage.uses_llm for stage in chosen)
        self.notices = [line for stage in chosen if not stage.missing() for line in stage.notices(len(tasks), options)]
        self.stages, self.notices = chosen, list(dict.fromkeys(self.notices))
        if config.is_behavioural and not can_run():
            raise MissingToolError(INSTALL)
        self.record = Run([stage.name for stage in chosen], options.budget, options.seed, warnings=self.warnings)
        if self.uses_llm and (section := config.plugins.model_section):
            self.record.model, self.record.max_cost = section.model, options.max_cost
        # Of a run that is being resumed: its folder, and its results by their tasks' numbers.
        self._resumed: Path | None = None
        self.earlier: dict[int, Result] = {}

    def resume(self, output: Path) -> Path | None:
        """Takes up the latest run of the same stages that has no function that this one lacks, if there is one."""
        numbers = {_identity(unstarted(task)): number for number, task in enumerate(self.tasks)}
        for folder in reversed(find_runs(output)):
            with suppress(ConfigError):
                run = load_run(folder)
                if run.results and all(_identity(result) in numbers for result in run.results):
                    if run.stages != self.record.stages:
                        continue
                    self._resumed, self.earlier = folder, {numbers[_identity(result)]: result for result in run.results}
                    self.record.started, self.record.seconds = run.started, run.seconds
                    break
        return self._resumed

    def run(self, output: Path, on_update: Update, draft: str | None = None) -> Path:
        """Gives the run's folder. After Ctrl-C, it returns with what was done."""
        with prepared(self.config) as unprobed, ExitStack() as stack:
            plans = self._plans(unprobed, draft)
            interrupted = stack.enter_context(_noting_interrupts())
            recorder = Recorder(self.record, output, self._resumed)
            for number, result in self.earlier.items():
                recorder.update(number, replace(result, finished=result.is_settled), saves=False)
            # The limit is for the whole run, however often it is resumed.
            Ledger(unprobed.scratch, self.options.max_cost).settle(sum(r.cost_usd or 0 for r in self.earlier.values()))
            try:
                _Scheduler(self, plans, recorder, on_update, interrupted).run()
            finally:
                is_whole = all(map(recorder.is_finished, range(len(self.tasks))))
                self.record.state = "finished" if is_whole else "interrupted"
                recorder.save()
            return recorder.folder

    def _plans(self, unprobed: Setup, draft: str | None) -> list[Plan]:
        """One for each task. Each distinct compile command is probed once; one that fails costs only its own tasks."""
        plans: dict[str, Plan] = {}
        failures: dict[str, ScriptError] = {}
        chosen, idle = [], Plan(unprobed, self.record.stages, self.options, draft)
        for number, task in enumerate(self.tasks):
            setup = unprobed.choosing(task)
            script = setup.toolchain.script
            if not task.error and script not in plans and script not in failures:
                try:
                    plans[script] = replace(idle, setup=setup.probed(task.function, parallel=True))
                except ScriptError as error:
                    failures[script] = error
            if script in failures:
                self.tasks[number] = replace(task, error=task.error or str(failures[script]))
            chosen.append(plans.get(script, idle))
        if failures and not plans:
            raise next(iter(failures.values()))
        return chosen


class _Scheduler:
    def __init__(
        self, pipeline: Pipeline, plans: list[Plan], recorder: Recorder, on_update: Update, stop: threading.Event
    ) -> None:
        self.plans, self.recorder, self.on_update, self.stop = plans, recorder, on_update, stop
        settled = {number for number, result in pipeline.earlier.items() if result.is_settled}
        self.jobs, self.waiting = pipeline.jobs, Queue(pipeline.tasks, _SERVES_TWINS in pipeline.record.stages, settled)
        # What unsettled jobs had spent is still part of the run's cost.
        self.spent = {number: result.cost_usd for number, result in pipeline.earlier.items() if number not in settled}

    def run(self) -> None:
        """A worker's death breaks its pool, so the tasks that are left get a new one."""
        while self.waiting and not self.stop.is_set():
            for turn in self._run_pool():
                result = self.recorder.result(turn.number) or unstarted(turn.task)
                if not turn.earlier:
                    self._finish(
                        turn, failed(result, "A worker process died, perhaps for want of memory. Try fewer jobs.")
                    )

    def _update(self, number: int, result: Result) -> None:
        self.recorder.update(number, result)
        self.on_update(number, result)

    def _finish(self, turn: Turn, result: Result) -> None:
        result = merged(turn.earlier, result) if turn.earlier else result
        result.cost_usd = sum_of_costs([result.cost_usd, self.spent.pop(turn.number, 0.0)])
        self._update(turn.number, result)
        if result.finished:
            self.waiting.finish(turn.number, result)

    def _run_pool(self) -> list[Turn]:
        """Gives the jobs that were lost."""
        waiting, stop = self.waiting, self.stop
        events, count = workers.PROCESSES.Queue(), min(self.jobs, len(waiting))
        running: dict[Future[Result], Turn] = {}
        finished: queue.SimpleQueue[Future[Result]] = queue.SimpleQueue()
        with workers.pool(count, _prepare_worker, events) as pool, suppress(BrokenExecutor):
            while running or (waiting and not stop.is_set()):
                while waiting and len(running) < count and not stop.is_set():
                    turn = waiting.take()
                    plan = self.plans[turn.number]
                    try:
                        future = pool.submit(_work, _for_twins(plan) if turn.earlier else plan, turn.number, turn.task)
                    except BrokenExecutor:
                        waiting.put_back(turn)
                        raise
                    running[future] = turn
                    future.add_done_callback(finished.put)
                if stop.is_set():
                    workers.stop_workers()
                with suppress(queue.Empty):
                    done = finished.get(timeout=0.1)
                    self._finish(running[done], done.result())
                    del running[done]
                while not stop.is_set() and not events.empty():
                    number, result = events.get()
                    if not self.recorder.is_finished(number):
                        self._update(number, result)
                self.recorder.save_if_due()
        return list(running.values())


def _for_twins(plan: Plan) -> Plan:
    """A second turn tries only what is new, and then what follows a match."""
    stages = load_stages(plan.setup.config, plan.stages)
    return replace(plan, stages=[s.name for s in stages if s.name == _SERVES_TWINS or s.phase is Phase.POST_MATCH])
