"""Completion in the shell. It must answer at once, so it only reads what is stored."""

from contextlib import suppress

import click

from suiko.errors import SuikoError

_VARIABLE = "_SUIKO_COMPLETE"


def function_names(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    from suiko.config import load_config
    from suiko.project.store import Store

    names: set[str] = set()
    with suppress(SuikoError, OSError):
        config = load_config(context.params.get("config_path"))
        if (store := Store(config.root)).path.exists():
            names.update(entry[0] for unit in store.read("unit").values() for entry in unit["entries"])
        folder = context.params.get("prompts") or config.beside(config.settings.prompts_dir)
        names.update(path.name for path in folder.iterdir() if path.is_dir())
    return sorted(name for name in names if name.startswith(start))


def stage_names(_: click.Context, __: click.Parameter, start: str) -> list[str]:
    from importlib.metadata import entry_points

    from suiko.config import STAGE_ENTRY_POINTS

    given, comma, last = start.rpartition(",")
    return [
        given + comma + name for name in sorted(entry_points(group=STAGE_ENTRY_POINTS).names) if name.startswith(last)
    ]


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes suiko's commands in SHELL."""
    from click.shell_completion import get_completion_class

    script = get_completion_class(shell)
    assert script
    click.echo(script(context.find_root().command, {}, "suiko", _VARIABLE).source())
