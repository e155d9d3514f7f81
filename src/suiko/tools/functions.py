"""Check, lift and share one function."""

from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from suiko.c.printer import pretty
from suiko.config import Config
from suiko.errors import UnsupportedError
from suiko.judge.judge import Judge
from suiko.runs.catalogue import Catalogue
from suiko.runs.setup import prepared_for
from suiko.runs.tasks import Task
from suiko.tools.checking import Checked, Matches, checked
from suiko.tools.drafts import against_last_build, given_for, stored_for
from suiko.tools.scratches.content import Scratch, scratch_of


def check(
    catalogue: Catalogue, task: Task, source: str, notes: list[str], equivalent: bool = False
) -> tuple[Checked, list[str]]:
    """A match is kept for `apply`. Also gives what there is to say of that."""
    with prepared_for(catalogue.config, task) as setup, setup.judge(task, notes) as judge:
        found = checked(catalogue.config, judge, source, equivalent)
    with closing(Matches(catalogue)) as matches:
        return found, matches.keep(task, found)


def scratch(
    catalogue: Catalogue, task: Task, path: Path | None, compiler: str | None, flags: str | None, notes: list[str]
) -> tuple[Scratch, str]:
    """Also says where its C is from."""
    from suiko.runs.drafting import update_types

    config, settings = catalogue.config, catalogue.config.settings
    given = given_for(catalogue, task, path) if path else stored_for(catalogue, task)
    if given is None:
        update_types(config, [task])
    else:
        task, _ = against_last_build(task, given)
    with prepared_for(config, task) as setup, setup.judge(task, notes) as judge:
        source, origin = f"void {judge.target.name}(void) {{\n}}\n", "an empty function"
        if given:
            source, origin = given.source, given.origin or f"the C in {given.path}"
        else:
            with suppress(UnsupportedError):
                source, origin = first_draft(task, judge), "the lifter's draft"
        return scratch_of(judge, source, settings.target, compiler or settings.scratch_compiler, flags, notes), origin


def first_draft(task: Task, judge: Judge) -> str:
    from suiko.runs.drafting import lifter_for

    return pretty(lifter_for(task, judge).first.unit)


def lift(config: Config, task: Task, notes: list[str]) -> str:
    from suiko.runs.drafting import update_types

    update_types(config, [task])
    with prepared_for(config, task) as setup, setup.judge(task, notes) as judge:
        return first_draft(task, judge)


def watch_lift(
    config: Config, task: Task, notes: list[str], settings: Sequence[str], lists_picks: bool, shown_pass: str | None
) -> str:
    """Lifts with some picks set. Gives the IR after a pass and the list of picks, if asked for, or else the draft."""
    from suiko.lift.watching.views import Watched, parse_picks
    from suiko.runs.drafting import lifter_for, update_types

    chosen = parse_picks(settings)
    update_types(config, [task])
    with prepared_for(config, task) as setup, setup.judge(task, notes) as judge:
        watched = Watched(lifter_for(task, judge), chosen, shown_pass)
    if lists_picks:
        return watched.ir + watched.picks()
    return watched.ir or pretty(watched.lifted.unit)
