"""Runs the phases over many jobs at once: set-up, programmatic stages, the AI phase, and post-match stages."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from suiko import workers
from suiko.behaviour.finding import INSTALL, can_run
from suiko.cluster import Cluster, connected
from suiko.config import Config
from suiko.errors import ConfigError, MissingToolError, ScriptError, SuikoError, is_disk_full
from suiko.llm.ledger import Ledger
from suiko.night import Night, Say
from suiko.runs.drafting import update_types
from suiko.runs.job import Options, unstarted
from suiko.runs.queue import Queue
from suiko.runs.rechecking import reopened, still_holds
from suiko.runs.record import Planned, Result, Run, find_runs, identity, load_run
from suiko.runs.recorder import Claim, Recorder
from suiko.runs.setup import Probes, Setup, prepared
from suiko.runs.tasks import Task
from suiko.scheduler import SERVES_TWINS, Scheduler, Update
from suiko.stages import load_stages
from suiko.stages.running import Plan, earlier_best

_APPLIES = "integrate"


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


def searching_stages(config: Config) -> list[str]:
    """Those that a user's own draft goes through."""
    return ["search", "tidy"] if config.plugins.tidy.enable else ["search"]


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
        night: Night | None = None,
    ) -> None:
        self.config, self.tasks, self.jobs = config, tasks, jobs
        self.options = replace(options, cores=max(1, jobs // max(1, len(tasks))))
        self._uses_cluster = options.scheduler is not None
        chosen = [stage for stage in load_stages(config, stages) if use_llm or not stage.uses_llm]
        self.warnings = [*config.warnings, *warnings, *filter(None, (stage.missing() for stage in chosen))]
        self.uses_llm = any(stage.uses_llm for stage in chosen)
        self.notices = [line for stage in chosen if not stage.missing() for line in stage.notices(len(tasks), options)]
        self.stages, self.notices = chosen, list(dict.fromkeys(self.notices))
        if config.is_behavioural and not can_run():
            raise MissingToolError(INSTALL)
        self.record = Run([stage.name for stage in chosen], options.budget, options.seed, warnings=self.warnings)
        self.record.not_started = [Planned.of(unstarted(task)) for task in tasks]
        if self.uses_llm and (section := config.plugins.model_section):
            self.record.model, self.record.max_cost = section.model, options.max_cost
        # Of a run that is being resumed: its folder, and its results by their tasks' numbers.
        self._resumed: Claim | None = None
        self.earlier: dict[int, Result] = {}
        self.night, self.was_interrupted = night or Night(), False
        if self.night.has_end and _APPLIES in self.record.stages:
            # Only the night knows how much time to leave for it.
            self.night.applies = True

    def rehearse(self, output: Path, say: Say) -> None:
        """Before `run`. Raises `SuikoError` if the matches are to be applied, and could not be."""
        if self.tasks:
            self.night.rehearse(self.config, self.tasks, output, say)

    def finish(self, say: Say) -> bool:
        """After `run`. Says whether all went well."""
        stages = [stage for stage in self.stages if not (self.night.applies and stage.name == _APPLIES)]
        outcomes = [stage.finish(self.record, say) for stage in stages]
        return self.night.apply(self.config, self.record, say) and all(outcomes)

    def resume(self, output: Path) -> Path | None:
        """Takes up the latest run of the same stages and label that has no function that this one lacks."""
        numbers = {identity(vars(unstarted(task))): number for number, task in enumerate(self.tasks)}
        for folder in reversed(find_runs(output)):
            run = Run([], 0, 0)
            with suppress(ConfigError):
                run = load_run(folder)
            is_same = (run.stages, run.label) == (self.record.stages, self.record.label)
            if is_same and run.results and all(identity(vars(result)) in numbers for result in run.results):
                # Read again, in case it was still being written.
                self._resumed, run = Claim(folder), load_run(folder)
                found = ((numbers.get(identity(vars(result))), result) for result in run.results)
                self.earlier = {number: result for number, result in found if number is not None}
                self.record.started, self.record.seconds = run.started, run.seconds
                return folder
        return None

    def run(self, output: Path, on_update: Update, draft: str | None = None) -> Path:
        """Gives the run's folder. After Ctrl-C, it returns with what was done."""
        try:
            return self._run(output, on_update, draft)
        except OSError as error:
            if not is_disk_full(error):
                raise
            where = f" that holds {error.filename}" if error.filename else ""
            raise SuikoError(f"The disk{where} is full. Free some space, and add --resume.") from None

    def _run(self, output: Path, on_update: Update, draft: str | None) -> Path:
        if draft is None and not {"lift", "reuse"}.isdisjoint(self.record.stages):
            update_types(self.config, self.tasks)
        with prepared(self.config) as unprobed, ExitStack() as stack:
            address = self.options.scheduler
            cluster = self._spread(stack.enter_context(connected(address))) if address else None
            plans = self._plans(unprobed, draft)
            waiting = Queue(self.tasks, SERVES_TWINS in self.record.stages, self.options.budget, self.night.has_end)
            self._reopen_changed(plans, on_update)
            for stage in self.stages:
                stage.prepare(unprobed.scratch)
            interrupted = stack.enter_context(_noting_interrupts())
            recorder = Recorder(self.record, output, self._resumed)
            scheduler = Scheduler(plans, waiting, recorder, on_update, interrupted, self.night)
            recorder.take_up(self.earlier.items())
            self._open_ledger(unprobed.scratch, recorder.folder)
            while self.earlier:
                number, result = self.earlier.popitem()
                if result.is_settled:
                    scheduler.settle(number, result)
                else:
                    scheduler.spent[number] = result.cost_usd
            try:
                scheduler.run(self.jobs, cluster, may_fork=not address)
            finally:
                is_whole = all(map(recorder.is_finished, range(len(self.tasks))))
                self.record.state = "finished" if is_whole else "interrupted"
                self.was_interrupted = interrupted.is_set() and (self.night.has_end or not is_whole)
                recorder.close()
            return recorder.folder

    def _reopen_changed(self, plans: list[Plan], on_update: Update) -> None:
        """A resumed run keeps only the verdicts that the judge still gives."""
        numbers = [number for number, result in self.earlier.items() if result.is_settled]
        if not numbers:
            return
        processes = workers.FRESH_PROCESSES if self._uses_cluster else workers.PROCESSES
        with workers.pool(min(self.jobs, len(numbers)), processes=processes) as pool:
            rulings = [pool.submit(still_holds, plans[n].setup, self.tasks[n], self.earlier[n]) for n in numbers]
            changed = [number for number, ruling in zip(numbers, rulings, strict=True) if not ruling.result()]
        for number in changed:
            result = self.earlier[number]
            if result.source is not None:
                plans[number] = replace(plans[number], earlier=earlier_best(result), has_changed=True)
            self.earlier[number] = reopened(result)
            on_update(number, self.earlier[number])

    def _open_ledger(self, scratch: Path, folder: Path) -> None:
        """The limit is for the whole run, however often it is resumed, and whichever stage asks a model."""
        if self.uses_llm or self.options.max_cost is not None:
            recorded = sum(result.cost_usd or 0 for result in self.earlier.values())
            Ledger(scratch).open_run(folder, self.options.max_cost, recorded)
            self.config = replace(self.config, run_folder=folder)
            for stage in self.stages:
                stage.config = replace(stage.config, run_folder=folder)

    def _spread(self, cluster: Cluster) -> Cluster | None:
        """Many jobs go to the cluster whole. A few stay here and share its workers, as they would share cores."""
        cluster.check()
        share = cluster.size // max(1, len(self.tasks))
        if len(self.tasks) <= self.jobs and share > len(self.tasks) - 1:
            self.options = replace(self.options, cores=1 + share)
            return None
        self.options = replace(self.options, cores=1, scheduler=None)
        return cluster

    def _plans(self, unprobed: Setup, draft: str | None) -> list[Plan]:
        """One for each task. Each distinct compile command is probed once; one that fails costs only its own tasks."""
        probes, idle = Probes(unprobed, parallel=True), Plan(unprobed, self.record.stages, self.options, draft)
        plans, failures = [], []
        for number, task in enumerate(self.tasks):
            try:
                plans.append(idle if task.error else replace(idle, setup=probes.setup(task)))
            except ScriptError as error:
                self.tasks[number] = replace(task, error=str(error))
                plans.append(idle)
                failures.append(error)
        if failures and all(task.error for task in self.tasks):
            raise failures[0]
        return plans
