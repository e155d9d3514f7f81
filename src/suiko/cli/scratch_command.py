"""The command that makes a function public."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from suiko.cli.options import config_option, file_argument, function_argument, prompts_option, target_option
from suiko.errors import ConfigError

if TYPE_CHECKING:
    from suiko.tools.scratches.content import Scratch


@click.command()
@function_argument
@file_argument
@config_option
@prompts_option
@target_option
@click.option(
    "--site", metavar="URL", help="Where to send it, such as https://decomp.me. [default: global.scratchSite]"
)
@click.option("--compiler", metavar="ID", help="The site's name for the compiler, if the command does not show it.")
@click.option("--flags", metavar="TEXT", help="The compiler's flags. [default: those of the project's command]")
@click.option("--dry-run", is_flag=True, help="Print all that would be sent, as JSON, and send nothing.")
@click.option("-y", "--yes", is_flag=True, help="Send it without asking.")
def scratch(
    function: str,
    file: Path | None,
    config_path: Path | None,
    prompts: Path | None,
    target: Path | None,
    site: str | None,
    compiler: str | None,
    flags: str | None,
    dry_run: bool,
    yes: bool,
) -> int:
    """Make a public decomp.me scratch of FUNCTION, and print its link. It asks first."""
    from suiko.cli.function_commands import find_task
    from suiko.cli.render import warn
    from suiko.tools import functions
    from suiko.tools.scratches.site import send, site_address

    catalogue, task = find_task(config_path, function, prompts, target)
    site, notes = site or catalogue.config.settings.scratch_site, list[str]()
    if not site and not dry_run:
        raise ConfigError("No site is named. Add --site https://decomp.me, or set global.scratchSite to that.")
    site = site and site_address(site)
    made, origin = functions.scratch(catalogue, task, file, compiler, flags, notes)
    warn([*catalogue.config.warnings, *notes])
    if dry_run:
        click.echo(json.dumps(made._asdict(), indent=1))
        return 0
    click.echo(_account(made, site, origin), err=True)
    if not yes and not _is_agreed():
        click.echo("Nothing was sent.", err=True)
        return 1
    links = send(site, made)
    click.echo(links.public)
    if links.claim:
        click.echo(f"To own it, and so to save changes, open this before you share it: {links.claim}", err=True)
    return 0


def _account(made: Scratch, site: str, origin: str) -> str:
    def size(text: str) -> str:
        count = len(text.splitlines())
        return f"{count} line{'s' * (count != 1)}"

    return "\n".join(
        [
            f"This goes to {site}, where anyone can read it:",
            f"  the assembly of {made.name}, with its constants ({size(made.target_asm)})",
            f"  {origin}, with its comments ({size(made.source_code)})",
            f"  a context of the project's declarations and macros ({size(made.context)})",
            f"  the compiler and its flags: {made.compiler} {made.compiler_flags}",
            "--dry-run prints all of it.",
        ]
    )


def _is_agreed() -> bool:
    """With nobody there to answer, it is not."""
    try:
        return click.confirm("Send it?", default=False, err=True)
    except click.Abort:
        click.echo(err=True)
        return False
