"""A run on the terminal: live progress on standard error, and the results on standard output."""

from pathlib import Path

import click
from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from suiko.cli.listings import totals
from suiko.cli.render import money, warn
from suiko.pipeline import Pipeline
from suiko.runs.figures.totals import account_in_words
from suiko.runs.figures.wording import counted
from suiko.runs.record import Result, Run, sum_of_costs
from suiko.web.pages import write_report

_STYLES = {"matched": "green", "no-difference": "cyan", "error": "red"}


def _say(line: str) -> None:
    click.echo(line, err=True)


def _outcome(result: Result) -> str:
    if result.status == "matched":
        return f"matched by {result.engine}"
    if result.status == "no-difference" and result.behaviour:
        return f"no difference, {result.behaviour.coverage:.0%}"
    if result.status == "error":
        return "error"
    if result.distance is not None:
        return f"distance {result.distance}"
    return "no sound C" if any(attempt.doubt for attempt in result.attempts) else "no draft"


def _line(result: Result, width: int) -> Text:
    figures = f"{result.instructions:5} instructions {result.candidates:7} candidates {result.cpu_seconds:6.1f} s"
    figures += f" {len(result.replies):3} attempts {money(result.cost_usd):>7}" * bool(result.replies)
    return Text.assemble(
        f"{result.function:{width}}  ",
        (f"{_outcome(result):19}", _STYLES.get(result.status, "yellow")),
        (figures, "dim"),
    )


def _remarks(result: Result) -> list[str]:
    """A missing stage has been reported once for the whole run."""
    reports = (report for report in result.stages if report.detail and report.outcome != "missing")
    stages = [
        f"{report.stage} {report.outcome}: {report.detail}"
        for report in reports
        if result.status != "matched" or report.outcome == "failed"
    ]
    return [*filter(None, [result.error]), *stages, *result.notes]


class _Progress:
    def __init__(self, pipeline: Pipeline, console: Console) -> None:
        self.console, self.total = console, len(pipeline.tasks)
        self.width = min(40, max(len(task.function) for task in pipeline.tasks))
        self.running: dict[int, Result] = {}
        self.done = {number for number, result in pipeline.earlier.items() if result.is_settled}
        self.matched = {number for number, result in pipeline.earlier.items() if result.status == "matched"}

    def update(self, index: int, result: Result) -> None:
        self.running[index] = result
        if not result.finished:
            # A resumed run may have had it done, before the project changed.
            self.done.discard(index)
            self.matched.discard(index)
            return
        del self.running[index]
        if index in self.done and result.status != "matched":
            return  # Another turn did not help.
        self.done.add(index)
        if result.status == "matched":
            self.matched.add(index)
        self.console.print(_line(result, self.width), soft_wrap=True)
        for remark in _remarks(result):
            self.console.print(Text("    " + remark.replace("\n", "\n    ")), soft_wrap=True)

    def __rich__(self) -> Group:
        lines = (_line(result, self.width) for result in list(self.running.values())[:24])
        return Group(*lines, Text(f"{len(self.done)} of {self.total} done, {len(self.matched)} matched", "bold"))


def _use_of_models(run: Run) -> list[str]:
    replies = [reply for result in run.results for reply in result.replies]
    if not replies:
        return []
    tokens = f"{sum(r.input_tokens for r in replies)} tokens in, {sum(r.output_tokens for r in replies)} out"
    cost, cached = sum_of_costs(result.cost_usd for result in run.results), sum(r.was_cached for r in replies)
    return [f"Models: {counted(len(replies), 'attempt')}, {cached} from the cache; {tokens}; cost {money(cost)}."]


def _summary(pipeline: Pipeline, folder: Path) -> str:
    run = pipeline.record
    matched = [result for result in run.results if result.status == "matched"]
    lines = account_in_words(run)
    if alike := sum(result.status == "no-difference" for result in run.results):
        lines.append(f"{alike} showed no difference in behaviour, which is testing and not proof.")
    if tidied := [result for result in matched if result.blemishes is not None]:
        clean = sum(not result.blemishes for result in tidied)
        lines.append(f"{clean} of {len(tidied)} have no offset cast, goto, trick, wrong type or undefined behaviour.")
    lines += _use_of_models(run)
    if pipeline.was_interrupted:
        lines.append("The run was interrupted.")
    elif undone := len(pipeline.tasks) - sum(result.finished for result in run.results):
        lines.append(f"The time ran out with {undone} still to do. Add --resume to go on.")
    shown = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    return "\n".join([*lines, f"The best C of each function, report.html and run.json are in {shown}"])


def run_and_report(
    pipeline: Pipeline, output: Path, as_json: bool, draft: str | None = None, with_totals: bool = False
) -> int:
    """Gives the exit status."""
    warn(pipeline.warnings)
    if not pipeline.tasks:
        click.echo("No such function is left to match.", err=as_json)
        pipeline.record.state = "finished"
        click.echo(pipeline.record.to_json() + "\n" if as_json else "", nl=False)
        return 0
    for notice in pipeline.notices:
        click.echo(notice, err=True)
    pipeline.rehearse(output, _say)
    console = Console(stderr=True, highlight=False)
    progress = _Progress(pipeline, console)
    # Refreshed from this thread, since a second one would make forking unsafe.
    with Live(
        progress, console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
    ) as live:

        def update(index: int, result: Result) -> None:
            progress.update(index, result)
            if console.is_terminal:
                live.refresh()

        folder = pipeline.run(output, update, draft)
    run = pipeline.record
    write_report(run, folder.name, folder / "report.html")
    if with_totals:
        click.echo(totals(run) + "\n", err=as_json)
    click.echo(_summary(pipeline, folder), err=as_json or draft is not None)
    if as_json:
        click.echo(run.to_json())
    if pipeline.was_interrupted:
        return 130
    went_well = pipeline.finish(_say)
    return run.exit_status or int(not went_well)
