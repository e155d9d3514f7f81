"""The flags that several commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from suiko.cli.completion import function_names, stage_names

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)
function_argument = click.argument("function", shell_complete=function_names)
file_argument = click.argument("file", type=PATH, required=False)
functions_argument = click.argument("functions", nargs=-1, shell_complete=function_names)
config_option = click.option(
    "-c",
    "--config",
    "config_path",
    type=PATH,
    help="The configuration file. [default: the nearest suiko.yaml or mizuchi.yaml]",
)
prompts_option = click.option(
    "-p", "--prompts", type=PATH, help="The folder of task folders. [default: global.promptsDir]"
)
target_option = click.option(
    "-t", "--target", type=PATH, help="The object that holds the function, in place of a task folder."
)
output_option = click.option("-o", "--output", type=PATH, help="Where suiko-runs/ goes. [default: global.outputDir]")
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


_SECONDS_IN = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_DURATION_PART = re.compile(
    r"(\d{1,9}(?:\.\d*)?)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"
)


def duration(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    """In seconds. A bare number is refused: 8 could be meant as hours or as seconds."""
    if text is None:
        return None
    plain = text.strip().lower()
    seconds = sum(float(number) * _SECONDS_IN[unit[0]] for number, unit in _DURATION_PART.findall(plain))
    if not seconds or _DURATION_PART.sub("", plain):
        raise click.BadParameter(f"{text[:80]!r} is no length of time. Write it as 8h, 90m or 1h30m.")
    return seconds


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Search on the Dask cluster with this scheduler."
)
search_options = _together(
    config_option,
    output_option,
    jobs_option,
    scheduler_option,
    budget_option,
    seed_option,
    candidates_option,
    json_option,
)
run_options = _together(
    search_options,
    click.option(
        "--stages",
        metavar="A,B",
        shell_complete=stage_names,
        help="Run exactly these: reuse, lift, m2c, search, permuter, agent, tidy, refine, integrate, or a plugin's.",
    ),
    click.option("-r", "--retries", type=click.IntRange(0), help="A model's attempts at each function. [default: 25]"),
    click.option(
        "--model",
        metavar="PROVIDER:NAME",
        help="Give what is left to this model. A plain name is Claude's, by the Agent SDK.",
    ),
    click.option(
        "--max-cost", type=click.FloatRange(0, 1e9), metavar="USD", help="The most that the run may spend on models."
    ),
    click.option("--no-cache", is_flag=True, help="Ask the model again, and keep none of its replies."),
    click.option("--label", metavar="TEXT", help="A name for this set-up, which comparisons keep apart from others."),
    click.option("--resume", is_flag=True, help="Go on with the latest run of these functions, if there is one."),
    click.option("--no-llm", is_flag=True, help="Run no stage that uses an LLM."),
)
part_options = _together(
    click.option(
        "--file", "paths", multiple=True, metavar="PATH", help="Only in this file, folder or pattern. May be repeated."
    ),
    click.option(
        "--range",
        "ranges",
        multiple=True,
        metavar="FIRST..LAST",
        help="Only these two functions and those between them. May be repeated.",
    ),
    click.option(
        "--skip",
        "skipped",
        multiple=True,
        metavar="PART",
        help="Leave out this function, range, file, folder or pattern. May be repeated.",
    ),
)
filter_options = _together(
    click.option(
        "--tier",
        "tiers",
        multiple=True,
        type=click.Choice(["easy", "medium", "hard"], case_sensitive=False),
        help="Only this difficulty. May be repeated.",
    ),
    click.option("--min-size", type=click.IntRange(0), default=0, metavar="N", help="At least N instructions."),
    click.option("--max-size", type=click.IntRange(1), metavar="N", help="At most N instructions."),
    part_options,
)
