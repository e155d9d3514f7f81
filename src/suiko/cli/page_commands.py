"""The commands that show the work."""

import json
from importlib.util import find_spec
from pathlib import Path

import click

from suiko.cli.options import PATH, config_option, json_option
from suiko.errors import ConfigError, MissingToolError


def _output_folder(config_path: Path | None) -> Path:
    """A record needs no project."""
    from suiko.config import load_config

    try:
        config = load_config(config_path)
    except ConfigError:
        if config_path:
            raise
        return Path.cwd()
    return config.beside(config.settings.output_dir)


@click.command()
@click.argument("runs", nargs=-1)
@config_option
@click.option("-o", "--output", type=PATH, help="The page to write, or its folder. [default: beside the runs]")
@click.option("--edits", is_flag=True, help="Only list how often each pick and rewrite was tried, and helped.")
@json_option
def report(runs: tuple[str, ...], config_path: Path | None, output: Path | None, edits: bool, as_json: bool) -> None:
    """Write the page of a run (the latest by default), or compare several RUNS."""
    from suiko.cli import listings
    from suiko.runs.figures.comparison import compare_runs
    from suiko.runs.figures.edits import usefulness
    from suiko.runs.figures.totals import account_in_words
    from suiko.tools.records import named_runs
    from suiko.web.pages import write_comparison, write_report

    found = named_runs(_output_folder(config_path), runs)
    if edits:
        listings.edits(usefulness(result for run in found.values() for result in run.results), as_json)
        return
    is_ambiguous = len({folder.name for folder in found}) < len(found)
    by_name = {str(folder) if is_ambiguous else folder.name: run for folder, run in found.items()}
    comparison = compare_runs(by_name)
    (folder, run), *others = found.items()
    home = folder if folder.is_dir() and not others else folder.parent
    path = (
        output
        if output and output.suffix.lower() in (".html", ".htm")
        else (output or home) / ("comparison.html" if others else "report.html")
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    if others:
        write_comparison(comparison, by_name, path)
    else:
        write_report(run, folder.name, path)
        click.echo("\n".join(account_in_words(run)) + "\n", err=as_json)
    click.echo(json.dumps(comparison.as_data(), indent=1) if as_json else listings.comparison(comparison))
    click.echo(f"The page is {path}", err=True)


@click.command()
@config_option
@click.option(
    "-p",
    "--port",
    type=click.IntRange(0, 65535),
    default=3000,
    show_default=True,
    help="On loopback. 0 takes any that is free.",
)
def atlas(config_path: Path | None, port: int) -> None:
    """Browse the project's functions."""
    from suiko.config import load_config

    if not find_spec("fastapi") or not find_spec("uvicorn"):
        raise MissingToolError('The atlas needs a web server. In suiko\'s folder, run: pip install ".[atlas]"')
    from suiko.web.server import serve

    serve(load_config(config_path).path, port, click.echo)
