"""The commands that run the pipeline."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from suiko.cli.options import (
    PATH,
    config_option,
    duration,
    filter_options,
    functions_argument,
    jobs_option,
    output_option,
    part_options,
    prompts_option,
    run_options,
)

if TYPE_CHECKING:
    from suiko.config import Config
    from suiko.night import Night
    from suiko.runs.tasks import Task
    from suiko.tools.choosing import Filters


class RunFlags(NamedTuple):
    config_path: Path | None = None
    output: Path | None = None
    jobs: int | None = None
    budget: float | None = None
    seed: int = 0
    max_candidates: int | None = None
    as_json: bool = False
    stages: str | None = None
    retries: int | None = None
    no_llm: bool = False
    model: str | None = None
    max_cost: float | None = None
    no_cache: bool = False
    resume: bool = False
    label: str | None = None
    scheduler: str | None = None
    tidies: bool = False


def take_filters(given: dict[str, Any]) -> Filters:
    from suiko.tools.choosing import Filters

    return Filters(*map(given.pop, Filters._fields))


def run_tasks(
    config: Config,
    tasks: list[Task],
    flags: RunFlags,
    warnings: Sequence[str] = (),
    draft: str | None = None,
    with_totals: bool = False,
    needs_cost_limit: bool = False,
    night: Night | None = None,
    printed: Callable[[str], str] = str,
) -> int:
    """The best C that comes of a `draft` goes to standard output, as `printed` gives it."""
    from suiko.cli.progress import run_and_report
    from suiko.pipeline import Pipeline
    from suiko.runs.job import Options
    from suiko.workers import cores

    names = None if flags.stages is None else [name.strip().lower() for name in flags.stages.split(",")]
    config = config.with_model(flags.model, flags.retries, flags.no_llm)
    budget = flags.budget or config.settings.budget
    options = Options(
        budget, flags.seed, 1, flags.max_candidates, flags.max_cost, not flags.no_cache, flags.scheduler, flags.tidies
    )
    pipeline = Pipeline(config, tasks, names, options, flags.jobs or cores(), not flags.no_llm, warnings, night)
    pipeline.record.label = flags.label
    if needs_cost_limit and pipeline.uses_llm and flags.max_cost is None:
        raise click.UsageError("With a model, --all needs a limit. Add --max-cost USD, or --no-llm.")
    output = (flags.output or config.beside(config.settings.output_dir)).absolute()
    if flags.resume and (folder := pipeline.resume(output)):
        click.echo(f"Going on with the run {folder.name}.", err=True)
    status = run_and_report(pipeline, output, flags.as_json, draft, with_totals)
    results = pipeline.record.results
    if draft is not None and not flags.as_json and results and results[0].source:
        click.echo(printed(results[0].source), nl=False)
    return status


@click.command()
@functions_argument
@click.option("--all", "everything", is_flag=True, help="Every unmatched function of the project, likeliest first.")
@filter_options
@prompts_option
@click.option("--apply", "applies", is_flag=True, help="Then commit the matches to a branch. That is rehearsed first.")
@click.option(
    "--time",
    "seconds",
    metavar="LENGTH",
    callback=duration,
    help="End within this time, such as 8h, and spend what is left over on the misses.",
)
@run_options
def run(
    functions: tuple[str, ...],
    everything: bool,
    prompts: Path | None,
    applies: bool,
    seconds: float | None,
    **given: Any,
) -> int:
    """Match the named FUNCTIONS, --all that are left, or the task folders."""
    from suiko.config import load_config
    from suiko.night import Night
    from suiko.runs.catalogue import Catalogue
    from suiko.tools.choosing import filtered, idle_skips, kept_out

    filters, flags = take_filters(given), RunFlags(**given)
    if everything and (functions or prompts):
        raise click.UsageError("Give --all, or else functions or task folders.")
    if any(filters) and not everything:
        raise click.UsageError("--tier, --min-size, --max-size, --file, --range and --skip go with --all.")
    catalogue, warnings = Catalogue(load_config(flags.config_path), flags.output), []
    night = Night(seconds, applies)
    if everything:
        filters = filters.with_claims(catalogue.config)
        tasks = catalogue.rated(filtered(catalogue, catalogue.unmatched(), filters))
        warnings = [*catalogue.warnings, *idle_skips(catalogue, filters)]
        night.kept_out = kept_out(catalogue, filters)
    else:
        tasks = catalogue.named(functions, prompts) if functions else catalogue.from_folders(prompts)
    return run_tasks(catalogue.config, tasks, flags, warnings, needs_cost_limit=everything, night=night)


@click.command()
@functions_argument
@click.option("--count", type=click.IntRange(1), default=30, show_default=True, help="How many functions to sample.")
@click.option("--matched", is_flag=True, help="Sample the functions that are in C already, and hide that C.")
@click.option(
    "--hide",
    type=click.Choice(["function", "file"], case_sensitive=False),
    default="function",
    show_default=True,
    help="Hide each function's C, or its whole file with the types and macros that only that uses.",
)
@click.option("--by-tier", is_flag=True, help="Take equally many easy, medium and hard ones.")
@click.option(
    "--repeat", type=click.IntRange(1, 1000), default=1, metavar="N", help="Run each N times, with successive seeds."
)
@filter_options
@run_options
def bench(
    functions: tuple[str, ...], count: int, matched: bool, hide: str, by_tier: bool, repeat: int, **given: Any
) -> int:
    """Measure the pipeline on the named FUNCTIONS, or on a seeded sample."""
    from suiko.config import load_config
    from suiko.runs.catalogue import Catalogue
    from suiko.tools.choosing import repeated, sample

    filters, flags = take_filters(given), RunFlags(**given)
    if hide == "file" and not (matched or functions):
        raise click.UsageError("Only functions in C have a file to hide. Add --matched.")
    flags = flags._replace(no_cache=flags.no_cache or repeat > 1)
    catalogue = Catalogue(load_config(flags.config_path), is_exam=True)
    if functions:
        tasks = catalogue.tiered(catalogue.named(functions))
    else:
        tasks = catalogue.rated(sample(catalogue, count, flags.seed, matched, by_tier, filters))
    if hide == "file":
        tasks = [catalogue.with_file_hidden(task) for task in tasks]
    return run_tasks(catalogue.config, repeated(tasks, repeat), flags, catalogue.warnings, with_totals=True)


@click.command()
@functions_argument
@config_option
@output_option
@part_options
@click.option("--cuts", "shows_cuts", is_flag=True, help="Only show where assembly files would be cut, to edit that.")
@click.option("--dry-run", is_flag=True, help="Verify, and print the patch, but make no branch.")
@click.option("--no-llm", is_flag=True, help="Do without aiBuildFix.")
def apply(
    functions: tuple[str, ...],
    config_path: Path | None,
    output: Path | None,
    shows_cuts: bool,
    dry_run: bool,
    no_llm: bool,
    **part: Any,
) -> int:
    """Commit the runs' matches, or those of FUNCTIONS, to a branch. Your working tree is not touched."""
    from suiko.cli.render import warn
    from suiko.config import load_config
    from suiko.stages.integrate.applying import apply_matches, propose_cuts
    from suiko.stages.integrate.ordering import Request
    from suiko.tools.choosing import Filters
    from suiko.tools.records import all_results, results_to_apply

    config = load_config(config_path).with_model(None, None, no_llm)
    warn(config.warnings)
    output = output or config.beside(config.settings.output_dir)
    if shows_cuts:
        text, path = propose_cuts(config, output, all_results(output).matched)
        click.echo(text, nl=False)
        click.echo(f"To move or name the cuts, edit {path}", err=True)
        return 0
    found = results_to_apply(output, functions)
    warn([f"A run is left out. {reason}" for reason in found.unread])
    # A function that is named is wanted, whoever has claimed it.
    filters = Filters(**part) if functions else Filters(**part).with_claims(config)
    request = Request(output, filters, is_by_name=bool(functions), is_dry=dry_run)
    outcome = apply_matches(config, found.results, lambda line: click.echo(line, err=dry_run), request)
    click.echo(outcome.patch, nl=False)
    return int(not outcome.is_complete or bool(found.unread))


@click.command()
@click.argument("folder", type=PATH, default="suiko-demo")
@jobs_option
@click.pass_context
def demo(context: click.Context, folder: Path, jobs: int | None) -> int:
    """Write an example project to FOLDER, build it, match its functions, and commit them to a branch."""
    from suiko.config import load_config
    from suiko.demo import build_branch, set_up
    from suiko.stages.integrate.applying import apply_matches
    from suiko.stages.integrate.ordering import Request
    from suiko.tools.records import all_results

    def say(line: str) -> None:
        click.echo(line, err=True)

    config_path = set_up(folder, say)
    status: int = context.invoke(run, everything=True, config_path=config_path, jobs=jobs, no_llm=True)
    config = load_config(config_path).with_model(None, None, no_llm=True)
    output = config.beside(config.settings.output_dir)
    found = all_results(output)
    if status > 1 or not found.matched or not (folder / ".git").exists():
        return status
    say("Committing the matches, as `suiko apply` does:")
    outcome = apply_matches(config, found.results, click.echo, Request(output))
    if outcome.applied:
        build_branch(folder, outcome.branch, click.echo)
    return status or int(not outcome.is_complete)
