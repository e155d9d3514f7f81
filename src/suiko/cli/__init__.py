"""The command line: parse, call, render. Commands import what they need, so that `--help` is quick."""

import gc
import os
import sys

import click

from suiko.errors import SuikoError, within_nesting_limit

_NOT_ON_WINDOWS = (
    "suiko needs Linux or another Unix, and does not run on Windows itself. Use WSL: run `wsl --install`, "
    "then install suiko and build your project inside it."
)


def main() -> None:
    # Before the commands are imported, since they need modules that Windows lacks.
    if sys.platform == "win32":
        click.echo(f"error: {_NOT_ON_WINDOWS}", err=True)
        sys.exit(2)
    from suiko.cli.commands import suiko

    # Text that is not UTF-8 goes out as it came in.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
    try:
        color = False if os.environ.get("NO_COLOR") else None
        with within_nesting_limit():
            status = suiko.main(prog_name="suiko", standalone_mode=False, color=color)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        status = 2
    except (click.Abort, KeyboardInterrupt):
        status = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    except (SuikoError, OSError) as error:
        click.echo(f"error: {error}", err=True)
        status = 2
    # Collecting on the way out takes longer than some commands do.
    gc.freeze()
    sys.exit(status or 0)
