"""`suiko mcp`: the model's tools, and a few for choosing work and reading runs, for any coding agent."""

import asyncio
import inspect
import json
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from suiko.config import Config, load_config
from suiko.errors import SuikoError, within_nesting_limit
from suiko.judge.excerpt import explained
from suiko.llm.replies import redacted
from suiko.runs.catalogue import Catalogue
from suiko.runs.drafting import update_types
from suiko.runs.figures.account import all_jobs
from suiko.runs.figures.comparison import compare_runs, describe
from suiko.runs.figures.totals import total
from suiko.runs.job import Job, Options, unstarted
from suiko.runs.record import Attempt, Result, Run, find_runs, merged
from suiko.runs.recorder import Recorder
from suiko.runs.setup import prepared_for
from suiko.runs.tasks import Task
from suiko.stages.running import tidy_match
from suiko.tools import choosing, functions, prompts, records, renaming, toolbox, types
from suiko.tools.reading import Reader
from suiko.tools.workbench import Memory, Workbench

_INSTRUCTIONS = (
    "Matching decompilation. Pick a function with next_functions, read get_prompt and lift, then improve the C with "
    "compile_and_diff and search_from until it matches. Matches are tidied and saved in suiko-runs/; the project is "
    "not changed. get_matches and rename improve the names in a file's matches."
)
_STAGE, _MAX_LISTED = "mcp", 200
_PROGRESS_SECONDS = 0.5
# These add what they compile to a run. The others change nothing.
_RECORDING_TOOLS = ("lift", "compile_and_diff", "compile_and_view_assembly", "search_from", "rename")


class _Cancelled(BaseException):
    """Like Ctrl-C, it must get past the code that deals with a failed step."""


@dataclass
class _Call:
    """One call of a tool, as the thread that works on it and the server that waits for it both see it."""

    state: str = "Waiting for an earlier call"
    is_cancelled: bool = False

    def checkpoint(self, result: Result) -> None:
        """A job comes here after each compile, of one candidate or of a batch."""
        if self.is_cancelled:
            result.notes.append("The client cancelled the call.")
            raise _Cancelled
        nearest = "" if result.distance is None else f"; distance {result.distance}"
        self.state = f"{result.function}: {result.candidates} candidates{nearest}"


def _key(task: Task) -> str:
    return task.entry.key if task.entry else task.function


class Session:
    """Reads the project anew for each call, since its user goes on editing and building."""

    def __init__(self, config_path: Path) -> None:
        self._path = config_path
        self._memories: dict[str, Memory] = {}
        self._recorder: Recorder | None = None
        # Calls take turns, because they share the record and the process's count of CPU time.
        self._thread, self._call = ThreadPoolExecutor(1), _Call()

    async def serve(self, work: Callable[[], str], context: Context) -> str:
        """Reports progress, in seconds, until the work ends or the client cancels it."""
        call, began = _Call(), time.monotonic()

        def run() -> str:
            self._call, call.state = call, "Working"
            with within_nesting_limit():
                return work()

        done = asyncio.get_running_loop().run_in_executor(self._thread, run)
        try:
            while True:
                await asyncio.wait([done], timeout=_PROGRESS_SECONDS)
                if done.done():
                    return done.result()
                await context.report_progress(round(time.monotonic() - began, 1), message=call.state)
        finally:
            # Work that has not begun never will, and the rest stops at its next checkpoint.
            call.is_cancelled = True
            done.cancel()

    @property
    def config(self) -> Config:
        return load_config(self._path)

    @property
    def output(self) -> Path:
        return (config := self.config).beside(config.settings.output_dir)

    @contextmanager
    def bench(self, function: str) -> Iterator[Workbench]:
        catalogue = Catalogue(self.config)
        task = catalogue.named([function])[0]
        update_types(catalogue.config, [task])
        result, options = unstarted(task), Options(catalogue.config.settings.budget)
        memory = self._memories.setdefault(_key(task), Memory())
        try:
            with prepared_for(catalogue.config, task) as setup, setup.judge(task, result.notes) as judge:
                job = Job(task, setup, judge, options, result, lambda: self._call.checkpoint(result))
                job.stage = _STAGE
                yield Workbench(job, catalogue if task.entry else None, memory)
        finally:
            # A call that is cancelled keeps what it had found.
            if result.attempts:
                self._record(task, result, options)

    def _record(self, task: Task, result: Result, options: Options) -> None:
        self._memories.setdefault(_key(task), Memory())
        number = list(self._memories).index(_key(task))
        self._recorder = self._recorder or Recorder(Run([_STAGE], options.budget, 0, state="finished"), self.output)
        result.finished, earlier = True, self._recorder.result(number)
        # Of two matches, the later is the one that the client has improved.
        if earlier and result.status == "matched":
            earlier = earlier.without_verdict()
        self._recorder.update(number, merged(earlier, result) if earlier else result)
        self._recorder.save()

    def on_bench(self, function: str, tool: Callable[[Workbench], str]) -> str:
        """A match is tidied, as one in a run is."""
        with self.bench(function) as bench:
            said, job = tool(bench), bench.job
            if not job.matched:
                job.explain()
                return said
            found = job.best.source
            tidy_match(job)
            tidied = f"\nIt is saved tidied, as:\n{prompts.fenced('c', job.best.source)}" * (job.best.source != found)
            return said + tidied

    def next_functions(
        self,
        count: int = 10,
        tier: Literal["easy", "medium", "hard"] | None = None,
        max_size: int | None = None,
        file: str = "",
    ) -> str:
        """List the unmatched functions that are most worth doing. max_size is in instructions."""
        filters = choosing.Filters([tier] if tier else (), 0, max_size, [file] if file else ()).with_claims(self.config)
        found = choosing.suggestions(Catalogue(self.config), filters)[: min(count, _MAX_LISTED)]
        rows = (
            f"{s.entry.name}: {s.rating.tier}, {s.entry.code.instructions} instructions, in {s.entry.file}"
            for s in found
        )
        return "\n".join(rows) or "No such function is left to match."

    def get_prompt(self, function: str) -> str:
        """Give a function's assembly, the declarations that it uses, and similar functions that already match."""
        (prompt,) = prompts.build_prompts(Catalogue(self.config), [function], lambda _: None)
        return prompt.text

    def lift(self, function: str) -> str:
        """Give a first draft of a function's C, and how it differs from the target."""

        def lifted(bench: Workbench) -> str:
            bench.job.stage = "lift"
            draft = functions.first_draft(bench.job.task, bench.job.judge)
            return f"{prompts.fenced('c', draft)}\n{explained(bench.job.judge, draft, bench.job.submit(draft))}"

        return self.on_bench(function, lifted)

    def inferred_types(self, function_or_file: str) -> str:
        """Give the structs and prototypes that the whole program shows for a function, or for a file's functions."""
        return types.inferred_types(Catalogue(self.config), [function_or_file])

    def get_matches(self, file: str) -> str:
        """Give the C that runs have matched for a file's functions, or for one function, and is not applied yet."""
        found = renaming.stored_matches(Catalogue(self.config), file)
        return "\n\n".join(f"{entry.name}:\n{prompts.fenced('c', source)}" for entry, source in found.items())

    def rename(self, file: str, names: dict[str, str]) -> str:
        """Improve the names in a file's matches. names maps old to new: a local, parameter or invented struct by its
        name, one function's local as "Function.local", a member as "Struct.member". A struct changes wherever a match
        defines it. Each change is judged, and kept only if everything still matches."""
        catalogue = Catalogue(self.config)
        renamed = renaming.rename(catalogue, file, names)
        for task, source in renamed.sources:
            result = replace(unstarted(task), status="matched", engine=_STAGE, distance=0, source=source, by_llm=True)
            result.attempts = [Attempt(_STAGE, source, True, 0, 0.0, edits=["names"], author="model")]
            self._record(task, result, Options(catalogue.config.settings.budget))
        return "\n".join(renamed.report)

    def list_runs(self) -> str:
        """List the latest runs, with their set-ups and totals."""
        names = [folder.name for folder in find_runs(self.output)[-20:]]
        runs = records.named_runs(self.output, names, takes_paths=False).items()
        totals = ((folder.name, run, total(all_jobs(run))) for folder, run in runs)
        return "\n".join(
            f"{name}: {describe(run)}; {run.state}; {t.matched} of {t.functions} matched" for name, run, t in totals
        )

    def query_run(
        self, run: str = "", function: str = "", status: Literal["matched", "unmatched", "error"] | None = None
    ) -> str:
        """List a run's results (the latest run by default), or give one function's result with its best C."""
        (found,) = records.named_runs(self.output, [run] if run else [], takes_paths=False).values()
        results = [r for r in found.results if function in ("", r.function) and status in (None, r.status)]
        keys = ["function", "status", "engine", "instructions", "distance", "cpu_seconds", "cost_usd", "error"]
        keys += ["source", "stages"] if function else []
        rows = [
            {key: value for key, value in asdict(result).items() if key in keys} for result in results[:_MAX_LISTED]
        ]
        return json.dumps({"count": len(results), "results": rows})

    def compare_runs(self, runs: list[str]) -> str:
        """Compare runs by name: match rates with intervals, what flipped, cost, and whether a difference is noise."""
        found = records.named_runs(self.output, runs, takes_paths=False)
        return json.dumps(compare_runs({folder.name: run for folder, run in found.items()}).as_data())


def _for_any_function(session: Session, tool: Callable[..., str]) -> Callable[..., str]:
    """The AI phase works on one function; here a call names it."""
    given = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in toolbox.parameters(tool)]
    named = "function_name" if any(parameter.name == "function_name" for parameter in given) else "function"

    def serve(**arguments: Any) -> str:
        if not toolbox.needs_function(tool):
            return tool(Reader(session.config.root), **arguments)
        return session.on_bench(arguments.pop(named), lambda bench: tool(bench, **arguments))

    first = [inspect.Parameter(named, inspect.Parameter.KEYWORD_ONLY, annotation=str)] * toolbox.needs_function(tool)
    signature = inspect.Signature([*first, *(parameter for parameter in given if parameter.name != named)])
    serve.__dict__["__signature__"], serve.__name__, serve.__doc__ = signature, tool.__name__, tool.__doc__
    return serve


def _served(session: Session, tool: Callable[..., str]) -> Callable[..., Awaitable[str]]:
    async def serve(context: Context, **arguments: Any) -> str:
        try:
            return redacted(await session.serve(lambda: tool(**arguments), context))
        except (SuikoError, OSError) as error:
            raise ToolError(redacted(str(error))) from None

    # The library hands its context to the parameter of that type, and shows the client the others.
    own = inspect.signature(serve).parameters["context"]
    signature = inspect.Signature([own, *inspect.signature(tool).parameters.values()])
    serve.__dict__["__signature__"], serve.__name__, serve.__doc__ = signature, tool.__name__, tool.__doc__
    return serve


def server(config: Config) -> MCPServer:
    session = Session(config.path)
    found = MCPServer("suiko", instructions=_INSTRUCTIONS, version=version("suiko"), log_level="WARNING")
    own: list[Callable[..., str]] = [session.next_functions, session.get_prompt, session.lift]
    own += [session.inferred_types, session.get_matches, session.rename]
    own += [session.list_runs, session.query_run, session.compare_runs]
    for tool in (*own, *(_for_any_function(session, shared) for shared in toolbox.TOOLS.values())):
        is_read_only = tool.__name__ not in _RECORDING_TOOLS
        hints = ToolAnnotations(read_only_hint=is_read_only, destructive_hint=False, open_world_hint=False)
        found.add_tool(_served(session, tool), annotations=hints, structured_output=False)
    return found
