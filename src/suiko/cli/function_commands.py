"""The commands that work on one function."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from suiko.cli.options import (
    PATH,
    config_option,
    function_argument,
    json_option,
    prompts_option,
    search_options,
    target_option,
)
from suiko.cli.run_commands import RunFlags, run_tasks
from suiko.errors import SuikoError

if TYPE_CHECKING:
    from suiko.runs.catalogue import Catalogue
    from suiko.runs.tasks import Task

_MAX_SOURCE_BYTES = 4 << 20
full_option = click.option("--full", "is_full", is_flag=True, help="Show every row of the diff, the equal ones too.")


def _task(config_path: Path | None, function: str, prompts: Path | None, target: Path | None) -> tuple[Catalogue, Task]:
    from suiko.config import load_config
    from suiko.runs.catalogue import Catalogue

    catalogue = Catalogue(load_config(config_path))
    return catalogue, catalogue.in_object(function, target) if target else catalogue.named([function], prompts)[0]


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


@click.command()
@function_argument
@click.argument("file", type=PATH)
@prompts_option
@target_option
@search_options
def search(function: str, file: Path, prompts: Path | None, target: Path | None, **given: Any) -> int:
    """Improve the draft of FUNCTION in FILE, and print the best C."""
    from suiko.pipeline import searching_stages

    flags, draft = RunFlags(**given), _source(file)
    catalogue, task = _task(flags.config_path, function, prompts, target)
    flags = flags._replace(stages=",".join(searching_stages(catalogue.config)))
    return run_tasks(catalogue.config, [task], flags, draft=draft)


@click.command()
@function_argument
@click.argument("file", type=PATH)
@config_option
@prompts_option
@target_option
@click.option("--equivalent", is_flag=True, help="If it does not match, test whether it behaves the same.")
@full_option
@json_option
def check(
    function: str,
    file: Path,
    config_path: Path | None,
    prompts: Path | None,
    target: Path | None,
    equivalent: bool,
    is_full: bool,
    as_json: bool,
) -> int:
    """Compile the C in FILE, and show how FUNCTION differs from its target."""
    from suiko.cli import render
    from suiko.tools import functions

    (catalogue, task), notes = _task(config_path, function, prompts, target), list[str]()
    found = functions.check(catalogue.config, task, _source(file), notes, equivalent)
    render.warn([*catalogue.config.warnings, *notes])
    return render.verdict(function, found, as_json, is_full)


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

    (catalogue, task), notes = _task(config_path, function, prompts, target), list[str]()
    if lists_picks or settings or shown_pass is not None:
        shown = functions.watch_lift(catalogue.config, task, notes, settings, lists_picks, shown_pass)
    else:
        shown = functions.lift(catalogue.config, task, notes)
    render.warn([*catalogue.config.warnings, *notes])
    click.echo(shown, nl=False)
