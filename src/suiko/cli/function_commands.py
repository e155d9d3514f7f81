"""The commands that work on one function."""

from __future__ import annotations

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from suiko.cli.options import (
    PATH,
    config_option,
    file_argument,
    function_argument,
    json_option,
    prompts_option,
    search_options,
    target_option,
)
from suiko.cli.run_commands import RunFlags, run_tasks

if TYPE_CHECKING:
    from suiko.runs.catalogue import Catalogue
    from suiko.runs.tasks import Task
    from suiko.tools.drafts import Given

full_option = click.option("--full", "is_full", is_flag=True, help="Show every row of the diff, the equal ones too.")


def find_task(
    config_path: Path | None, function: str, prompts: Path | None, target: Path | None, output: Path | None = None
) -> tuple[Catalogue, Task]:
    from suiko.config import load_config
    from suiko.runs.catalogue import Catalogue

    catalogue = Catalogue(load_config(config_path), output)
    return catalogue, catalogue.in_object(function, target) if target else catalogue.named([function], prompts)[0]


def _start(catalogue: Catalogue, task: Task, file: Path | None) -> tuple[Task, Given]:
    from suiko.cli.render import warn
    from suiko.tools.drafts import against_last_build, given_for

    given = given_for(catalogue, task, file)
    if given.origin:
        click.echo(f"Using {given.origin}.", err=True)
    task, notes = against_last_build(task, given)
    warn(notes)
    return task, given


@click.command()
@function_argument
@file_argument
@prompts_option
@target_option
@click.option("--patch", "as_patch", is_flag=True, help="Print only what changed, as a patch of the draft's file.")
@click.option("--tidy", "tidies", is_flag=True, help="Also make the result plainer, which writes all of it anew.")
@search_options
def search(
    function: str, file: Path | None, prompts: Path | None, target: Path | None, as_patch: bool, **others: Any
) -> int:
    """Improve the draft of FUNCTION, changing only what it must, and print the best C.

    With no FILE, the draft is the function's C in the project, or else the best that a run has found.
    """
    from suiko.pipeline import searching_stages
    from suiko.tools.drafts import to_search_from

    flags = RunFlags(**others)
    if as_patch and flags.as_json:
        raise click.UsageError("Give --patch or --json, but not both.")
    catalogue, task = find_task(flags.config_path, function, prompts, target, flags.output)
    task, given = _start(catalogue, task, file)
    flags = flags._replace(stages=",".join(searching_stages(catalogue.config)))
    printed = partial(given.patch, function=task.function) if as_patch else given.printed
    return run_tasks(catalogue.config, [task], flags, draft=to_search_from(catalogue.config, given), printed=printed)


@click.command()
@function_argument
@file_argument
@config_option
@prompts_option
@target_option
@click.option("--equivalent", is_flag=True, help="If it does not match, test whether it behaves the same.")
@click.option(
    "-w", "--watch", "watches", is_flag=True, help="Check again at each save, and say if the edit came nearer."
)
@full_option
@json_option
def check(
    function: str,
    file: Path | None,
    config_path: Path | None,
    prompts: Path | None,
    target: Path | None,
    equivalent: bool,
    watches: bool,
    is_full: bool,
    as_json: bool,
) -> int:
    """Compile the C in FILE, and show how FUNCTION differs from its target, and why.

    With no FILE, that is the function's C in the project, or else the best that a run has found.
    """
    from suiko.cli import render, watching
    from suiko.tools import functions
    from suiko.tools.drafts import STANDARD_INPUT
    from suiko.tools.watching import watch

    find = partial(find_task, config_path, function, prompts, target)
    if watches:
        if file == STANDARD_INPUT:
            raise click.UsageError("Standard input cannot be watched. Name a file.")
        with closing(watch(find, file, equivalent)) as looks:
            watching.show(function, looks, as_json, is_full)
        return 0
    (catalogue, task), notes = find(), list[str]()
    task, given = _start(catalogue, task, file)
    found, said = functions.check(catalogue, task, given.numbered, notes, equivalent)
    render.warn([*catalogue.config.warnings, *notes])
    status = render.verdict(function, found, as_json, is_full)
    for line in said:
        click.echo(line, err=True)
    return status


@click.command()
@click.argument("target", type=PATH)
@click.argument("candidate", type=PATH)
@click.argument("function")
@full_option
@json_option
def diff(target: Path, candidate: Path, function: str, is_full: bool, as_json: bool) -> int:
    """Judge FUNCTION in two objects. Needs no configuration."""
    from suiko.cli import render
    from suiko.tools.checking import checked_objects

    return render.verdict(function, checked_objects(target, candidate, function), as_json, is_full)


@click.command()
@function_argument
@config_option
@prompts_option
@target_option
@click.option("--picks", "lists_picks", is_flag=True, help="List the lifter's guesses, in place of the draft.")
@click.option("--pick", "settings", multiple=True, metavar="KEY=OPTION", help="Set a guess, as in inline@0x1c=0.")
@click.option("--after", "shown_pass", metavar="PASS", help="Print the IR after a pass, or after `all` of them.")
def lift(
    function: str,
    config_path: Path | None,
    prompts: Path | None,
    target: Path | None,
    lists_picks: bool,
    settings: tuple[str, ...],
    shown_pass: str | None,
) -> None:
    """Print a first draft of FUNCTION."""
    from suiko.cli import render
    from suiko.tools import functions

    (catalogue, task), notes = find_task(config_path, function, prompts, target), list[str]()
    if lists_picks or settings or shown_pass is not None:
        shown = functions.watch_lift(catalogue.config, task, notes, settings, lists_picks, shown_pass)
    else:
        shown = functions.lift(catalogue.config, task, notes)
    render.warn([*catalogue.config.warnings, *notes])
    click.echo(shown, nl=False)
