"""Check and lift, for any interface to call."""

from suiko.c.printer import pretty
from suiko.config import Config
from suiko.judge.verdict import Verdict
from suiko.runs.setup import prepared
from suiko.runs.tasks import Task


def check(config: Config, task: Task, source: str, notes: list[str]) -> Verdict:
    with prepared(config) as setup, setup.judge(task, notes) as judge:
        return judge.check(source)


def lift(config: Config, task: Task, notes: list[str]) -> str:
    from suiko.lift.lifter import Lifter

    with prepared(config) as unprobed:
        setup = unprobed.probed("function" if task.error else task.function, parallel=False)
        with setup.judge(task, notes) as judge:
            return pretty(Lifter(judge.target, judge.context, setup.toolchain.habits, judge.project).first.unit)
