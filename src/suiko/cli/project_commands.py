"""The commands that set a project up, and look at it."""

from pathlib import Path
from typing import Any

import click

from suiko.cli.completion import function_names
from suiko.cli.options import config_option, filter_options, json_option, prompts_option
from suiko.cli.run_commands import take_filters
from suiko.errors import ConfigError, MissingToolError


def _say(line: str) -> None:
    click.echo(line, err=True)


@click.command()
@click.argument("folder", type=click.Path(path_type=Path, exists=True, file_okay=False), default=".")
@click.option("--build", default="", metavar="COMMAND", help="Such as 'make VERSION=us'. [default: worked out]")
def init(folder: Path, build: str) -> None:
    """Write suiko.yaml from what the project's build does."""
    from suiko.project.detection import detect, write_config

    root = folder.resolve()
    detection = detect(root, build.strip())
    for line in detection.found:
        click.echo(line)
    if detection.unknown:
        click.echo("\nNot worked out:\n" + "\n".join("- " + line.replace("\n", "\n    ") for line in detection.unknown))
    if not detection.text:
        raise ConfigError(f"Nothing was written, because suiko cannot tell how {root} is compiled.")
    if write_config(root, detection):
        click.echo(f"\nWrote {folder / 'suiko.yaml'}. Next: `suiko doctor`, and then `suiko run --all`.")
    else:
        click.echo(
            f"\nThere is a suiko.yaml already, and it is left as it is. A new one would say:\n\n{detection.text}",
            nl=False,
        )


@click.command()
@config_option
@click.option("--quick", is_flag=True, help="Do not rehearse `suiko apply`, which runs the build.")
def doctor(config_path: Path | None, quick: bool) -> int:
    """Prove that the set-up works."""
    from suiko.cli import listings
    from suiko.config import load_config
    from suiko.stages.integrate.rehearsal import with_rehearsal
    from suiko.stages.outside import outside_tools
    from suiko.tools.doctor import examine, optional_tools

    config = load_config(config_path)
    found = examine(config) if quick else with_rehearsal(config, examine(config))
    return listings.findings(found, outside_tools(config) | optional_tools(config))


@click.command()
@config_option
@click.option("-s", "--skip-embeddings", is_flag=True, help="Even if plugins.embeddings is enabled.")
@json_option
def index(config_path: Path | None, skip_embeddings: bool, as_json: bool) -> int:
    """Index the project's functions. Other commands do this as needed."""
    from suiko.cli import listings
    from suiko.config import load_config
    from suiko.runs.catalogue import Catalogue
    from suiko.tools.indexing import complete_index

    config = load_config(config_path)
    catalogue = Catalogue(config)
    complete_index(catalogue)
    found = catalogue.index
    if config.plugins.embeddings.enable and not skip_embeddings:
        from suiko.project.ranking.embeddings import embed

        embed(found, found.entries, _say)
    return listings.index(found, as_json)


@click.command()
@click.argument("wanted", metavar="FUNCTION_OR_FILE...", nargs=-1, required=True, shell_complete=function_names)
@config_option
def types(wanted: tuple[str, ...], config_path: Path | None) -> None:
    """Print the structs and prototypes that were inferred, as C to paste and rename."""
    from suiko.cli import render
    from suiko.config import load_config
    from suiko.runs.catalogue import Catalogue
    from suiko.tools.types import inferred_types

    catalogue = Catalogue(load_config(config_path))
    text = inferred_types(catalogue, wanted)
    render.warn([*catalogue.config.warnings, *catalogue.warnings])
    click.echo(text, nl=False)


@click.command("next")
@config_option
@click.option("-n", "--count", type=click.IntRange(1), default=20, show_default=True, help="How many to list.")
@filter_options
@json_option
def next_functions(config_path: Path | None, count: int, as_json: bool, **given: Any) -> None:
    """List the functions that are most worth doing."""
    from suiko.cli import listings
    from suiko.cli.render import warn
    from suiko.config import load_config
    from suiko.runs.catalogue import Catalogue
    from suiko.tools.choosing import idle_skips, suggestions

    catalogue = Catalogue(load_config(config_path))
    filters = take_filters(given).with_claims(catalogue.config)
    warn(idle_skips(catalogue, filters))
    listings.suggestions(catalogue, suggestions(catalogue, filters)[:count], as_json)


@click.command()
@click.argument("functions", nargs=-1, required=True, shell_complete=function_names)
@config_option
@click.option("--save", is_flag=True, help="Write a Mizuchi task folder for each, and print its path.")
@prompts_option
def prompt(functions: tuple[str, ...], config_path: Path | None, save: bool, prompts: Path | None) -> None:
    """Print a task for each of FUNCTIONS, to give to a person or a model."""
    from suiko.cli.render import warn
    from suiko.config import load_config
    from suiko.runs.catalogue import Catalogue
    from suiko.tools.prompts import build_prompts, save_prompt

    catalogue = Catalogue(load_config(config_path))
    config = catalogue.config
    warn(config.warnings)
    for built in build_prompts(catalogue, functions, _say):
        if save:
            click.echo(save_prompt(built, prompts or config.beside(config.settings.prompts_dir)))
        else:
            click.echo(built.text, nl=False)


@click.command()
@config_option
def mcp(config_path: Path | None) -> None:
    """Serve suiko's tools to a coding agent, over standard input and output."""
    from importlib.util import find_spec

    from suiko.config import load_config

    if not find_spec("mcp"):
        raise MissingToolError('The MCP server needs a library. In suiko\'s folder, run: pip install ".[mcp]"')
    from suiko.mcp import server

    server(load_config(config_path)).run()
