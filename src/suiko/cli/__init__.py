"""The command line: parse, call, render. Commands import what they need, so that `--help` is quick."""

import gc
import os
import sys

import click

from suiko.cli.commands import suiko
from suiko.errors import SuikoError


def main() -> None:
    # Text that is not UTF-8 goes out as it came in.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
    try:
        status = suiko.main(
            prog_name="suiko", standalone_mode=False, color=False if os.environ.get("NO_COLOR") else None
        )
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
