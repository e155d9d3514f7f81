"""The commands and their flags."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from suiko.errors import SuikoError

if TYPE_CHECKING:
    from suiko.config import Config
    from suiko.runs.tasks import Task

_MAX_SOURCE_BYTES = 4 << 20
_PATH = click.Path(path_type=Path, readable=False)
config_option = click.option(
    "-c",
    "--config",
    "config_path",
    type=_PATH,
    help="The configuration file. [default: the nearest suiko.yaml or mizuchi.yaml]",
)
prompts_option = click.option(
    "-p", "--prompts", type=_PATH, help="The folder of task folders. [default: global.promptsDir]"
)
target_option = click.option(
    "-t", "--target", type=_PATH, help="The object that holds the function, in place of a task folder."
)
output_option = click.option("-o", "--output", type=_PATH, help="Where suiko-runs/ goes. [default: global.outputDir]")
jobs_option = click.option("-j", "--jobs", type=click.IntRange(1, 1024), help="Processes to use. [default: all cores]")
budget_option = click.option(
    "--budget",
    type=click.FloatRange(0, 1e9, min_open=True),
    metavar="SECONDS",
    help="CPU-seconds for each function, compilers included. [default: 20]",
)
seed_option = click.option("--seed", type=int, default=0, show_default=True, help="For the search's random choices.")
candidates_option = click.option(
    "--max-candidates",
    type=click.IntRange(1),
    metavar="N",
    help="Stop searching after about N candidates, for a repeatable result.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="suiko")
def suiko() -> None:
    """Matching decompilation: find C that compiles to a function's exact bytes.

    Exit status: 0 if everything matched, 1 if something did not, 2 on an error.
    """


def _task(config: Config, function: str, prompts: Path | None, target: Path | None) -> Task:
    from suiko.runs.tasks import Task, checked_name, load_tasks

    if target:
        return Task(checked_name(function), target.parent, target.absolute())
    return load_tasks(config, prompts, [function])[0]


def _source(path: Path) -> str:
    from suiko.process import decode

    try:
        with click.open_file(str(path), "rb") as file:
            data = file.read(_MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise SuikoError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > _MAX_SOURCE_BYTES:
        raise SuikoError(f"{path} is over the limit of {_MAX_SOURCE_BYTES >> 20} MiB. Give only the function's own C.")
    if b"\0" in data:
        raise SuikoError(f"{path} is binary or UTF-16. Give a C file, saved as UTF-8 or in the project's own encoding.")
    return decode(data).replace("\r\n", "\n").replace("\r", "\n")


def _cores(jobs: int | None) -> int:
    return jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


@suiko.command()
@click.argument("functions", nargs=-1)
@config_option
@prompts_option
@output_option
@jobs_option
@budget_option
@click.option("--stages", metavar="A,B", help="Run exactly these: lift, m2c, search, permuter, or a plugin's.")
@seed_option
@candidates_option
@click.option(
    "-r", "--retries", type=click.IntRange(0), expose_value=False, help="Attempts for stages that use an LLM."
)
@click.option("--no-llm", is_flag=True, help="Run no stage that uses an LLM.")
@json_option
def run(
    functions: tuple[str, ...],
    config_path: Path | None,
    prompts: Path | None,
    output: Path | None,
    jobs: int | None,
    budget: float | None,
    stages: str | None,
    seed: int,
    max_candidates: int | None,
    no_llm: bool,
    as_json: bool,
) -> int:
    """Match every task, or the named FUNCTIONS."""
    from suiko.cli.progress import run_and_report
    from suiko.config import load_config
    from suiko.pipeline import Pipeline
    from suiko.runs.job import Options
    from suiko.runs.tasks import load_tasks

    config = load_config(config_path)
    names = None if stages is None else [name.strip().lower() for name in stages.split(",")]
    options = Options(budget or config.settings.budget, seed, max_candidates=max_candidates)
    pipeline = Pipeline(config, load_tasks(config, prompts, list(functions)), names, options, _cores(jobs), not no_llm)
    return run_and_report(pipeline, output, as_json)


@suiko.command()
@click.argument("function")
@click.argument("file", type=_PATH)
@config_option
@prompts_option
@target_option
@output_option
@jobs_option
@budget_option
@seed_option
@candidates_option
@json_option
def search(
    function: str,
    file: Path,
    config_path: Path | None,
    prompts: Path | None,
    target: Path | None,
    output: Path | None,
    jobs: int | None,
    budget: float | None,
    seed: int,
    max_candidates: int | None,
    as_json: bool,
) -> int:
    """Improve the draft of FUNCTION in FILE, and print the best C."""
    from suiko.cli.progress import run_and_report
    from suiko.config import load_config
    from suiko.pipeline import Pipeline
    from suiko.runs.job import Options

    config, draft = load_config(config_path), _source(file)
    options = Options(budget or config.settings.budget, seed, max_candidates=max_candidates)
    pipeline = Pipeline(config, [_task(config, function, prompts, target)], ["search"], options, _cores(jobs))
    return run_and_report(pipeline, output, as_json, draft)


@suiko.command()
@click.argument("function")
@click.argument("file", type=_PATH)
@config_option
@prompts_option
@target_option
@json_option
def check(
    function: str, file: Path, config_path: Path | None, prompts: Path | None, target: Path | None, as_json: bool
) -> int:
    """Compile the C in FILE, and show how FUNCTION differs from its target."""
    from suiko import tools
    from suiko.cli import render
    from suiko.config import load_config

    config, notes = load_config(config_path), list[str]()
    verdict = tools.check(config, _task(config, function, prompts, target), _source(file), notes)
    render.warn([*config.warnings, *notes])
    return render.verdict(function, verdict, as_json)


@suiko.command()
@click.argument("target", type=_PATH)
@click.argument("candidate", type=_PATH)
@click.argument("function")
@json_option
def diff(target: Path, candidate: Path, function: str, as_json: bool) -> int:
    """Judge FUNCTION in two objects. Needs no configuration."""
    from suiko.cli import render
    from suiko.judge.verdict import compare_objects

    return render.verdict(function, compare_objects(target, candidate, function), as_json)


@suiko.command()
@click.argument("function")
@config_option
@prompts_option
@target_option
def lift(function: str, config_path: Path | None, prompts: Path | None, target: Path | None) -> None:
    """Print a first draft of FUNCTION."""
    from suiko import tools
    from suiko.cli import render
    from suiko.config import load_config

    config, notes = load_config(config_path), list[str]()
    draft = tools.lift(config, _task(config, function, prompts, target), notes)
    render.warn([*config.warnings, *notes])
    click.echo(draft, nl=False)


@suiko.command()
@click.argument("folder", type=_PATH, default="suiko-demo")
@jobs_option
@click.pass_context
def demo(context: click.Context, folder: Path, jobs: int | None) -> int:
    """Write an example project to FOLDER, build it, and match its functions."""
    from suiko.demo import set_up

    config_path = set_up(folder, lambda line: click.echo(line, err=True))
    status: int = context.invoke(run, config_path=config_path, jobs=jobs, no_llm=True)
    return status
