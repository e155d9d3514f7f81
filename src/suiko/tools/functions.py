"""Check and lift one function."""

from collections.abc import Sequence

from suiko.c.printer import pretty
from suiko.config import Config
from suiko.judge.judge import Judge
from suiko.runs.setup import prepared_for
from suiko.runs.tasks import Task
from suiko.tools.checking import Checked, checked


def check(config: Config, task: Task, source: str, notes: list[str], equivalent: bool = False) -> Checked:
    with prepared_for(config, task) as setup, setup.judge(task, notes) as judge:
        return checked(config, judge, source, equivalent)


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
