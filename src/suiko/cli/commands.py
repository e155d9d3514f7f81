"""The `suiko` command, and the list of its commands."""

import click

from suiko.cli.completion import completion
from suiko.cli.function_commands import check, diff, lift, search
from suiko.cli.page_commands import atlas, report
from suiko.cli.project_commands import doctor, index, init, mcp, next_functions, prompt, types
from suiko.cli.run_commands import apply, bench, demo, run
from suiko.cli.scratch_command import scratch


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrder, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="suiko")
def suiko() -> None:
    """Matching decompilation: find C that compiles to a function's exact bytes.

    In a project, start with `suiko init`, and then `suiko run --all`.

    Exit status: 0 if everything matched, 1 if something did not, 2 on an error.
    """


for command in (
    demo,
    init,
    doctor,
    index,
    next_functions,
    run,
    check,
    lift,
    types,
    search,
    diff,
    apply,
    prompt,
    scratch,
    bench,
    report,
    atlas,
    mcp,
    completion,
):
    suiko.add_command(command)
suiko.add_command(
    click.Command("index-codebase", params=index.params, callback=index.callback, help=index.help, hidden=True)
)
