"""Tests a candidate's behaviour under the project's settings."""

from functools import partial

from suiko.behaviour.finding import EMULATED, INSTALL, Behaviour, can_run
from suiko.config import Config
from suiko.errors import MissingToolError
from suiko.judge.judge import Judge
from suiko.judge.verdict import Verdict
from suiko.workers import isolated


def behaviour_of(config: Config, judge: Judge, source: str, verdict: Verdict) -> Behaviour | None:
    """None if there is nothing to run, or no need to."""
    if verdict.compiled is None or verdict.matched:
        return None
    if judge.is_cpp or judge.target.isa.name not in EMULATED:
        what = "C++" if judge.is_cpp else judge.target.isa.name
        return Behaviour("undecided", reason=f"Behaviour is tested for C on ARM, MIPS and PowerPC, and this is {what}.")
    if not can_run():
        raise MissingToolError(INSTALL)
    from suiko.behaviour.equivalence import compare_behaviour
    from suiko.behaviour.interface import Interface

    section, interface = (
        config.plugins.behavioral,
        Interface(judge.expand(source).text, judge.target.name, judge.context),
    )
    limits = section.scenario_count, section.max_instructions, section.seed
    found = isolated(partial(compare_behaviour, judge.target, verdict.compiled, interface, judge.project, *limits))
    return found or Behaviour("undecided", reason="The emulator failed on it.")
