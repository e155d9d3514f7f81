"""The lifter on what agbcc, IDO and GCC made of our samples. After a change that is meant, run `make drafts`."""

import random
from dataclasses import replace
from functools import cache

import pytest
from support import drafts

from suiko.errors import UnsupportedError
from suiko.lift import compilers, questions
from suiko.lift.runner import name_of
from suiko.lift.state import State
from suiko.lift.watching.printer import printed
from suiko.lift.watching.verifier import verify

CASES = [(build, function) for build in drafts.BUILDS for function in drafts.function_names(build)]
# Each pass, with the builds whose lists have it.
PASSES = {}
for _name, _build in drafts.BUILDS.items():
    _profile = compilers.profile_of(_build.habits)
    for _step in (*_profile.ir_passes, *_profile.c_passes):
        PASSES.setdefault(_step, []).append(_name)


@pytest.mark.parametrize("build", drafts.BUILDS)
def test_the_passes_are_those_expected(build):
    assert drafts.passes(build) == drafts.expected(build)["passes"]


@pytest.mark.parametrize(("build", "function"), CASES)
def test_the_draft_is_the_one_expected(build, function):
    assert drafts.described(drafts.lifter(build, function).first) == drafts.expected(build)[function]


def random_picks(lifted, rng):
    return {key: rng.randrange(choice.options) for key, choice in lifted.choices.items() if rng.random() < 0.3}


@pytest.mark.parametrize("build", drafts.BUILDS)
def test_every_pass_leaves_sound_ir(build):
    for function in drafts.function_names(build):
        lifter = drafts.lifter(build, function)
        for chosen in ({}, random_picks(lifter.first, random.Random(function))):
            lifted = lifter.lift(chosen, verify)
            assert {key.kind for key in lifted.choices} <= questions.QUESTIONS.keys()


@pytest.mark.parametrize("build", drafts.BUILDS)
def test_resuming_from_a_snapshot_gives_what_starting_anew_does(build):
    for function in drafts.function_names(build):
        lifter, rng = drafts.lifter(build, function), random.Random(function)
        lifted, chosen, resumed = lifter.first, {}, []
        for _ in range(min(len(lifted.choices), 4)):
            key, choice = rng.choice(sorted(lifted.choices.items()))
            changed = chosen | {key: (choice.taken + 1) % choice.options}
            resumed.append((changed, drafts.described(lifter.lift(changed))))
            chosen = rng.choice([chosen, changed])
        for changed, draft in resumed:
            assert drafts.described(lifter.lift(changed, watcher=lambda *_: None)) == draft, (function, changed)


@pytest.mark.parametrize("build", drafts.BUILDS)
def test_writing_c_asks_for_no_pick(build):
    for function in drafts.function_names(build):
        asked = {}
        drafts.lifter(build, function).lift(
            {}, lambda name, seen, asked=asked: asked.update({name: len(seen.picks.asked)})
        )
        names = list(asked)
        for name in ("write-statements", "write-unit"):
            assert asked[name] == asked[names[names.index(name) - 1]], (function, name)


@cache
def busy_passes(build):
    """For each pass, the functions in which it can be seen to change something. They are the likeliest to need it."""
    found = {}
    for function in drafts.function_names(build):
        texts = [""]

        def note(name, seen, function=function, texts=texts):
            texts.append(printed(seen) if isinstance(seen, State) else name)
            if texts[-1] != texts[-2]:
                found.setdefault(name, []).append(function)

        drafts.lifter(build, function).lift({}, note)
    return found


def is_needed(step, build, monkeypatch):
    habits, busy = drafts.BUILDS[build].habits, busy_passes(build).get(name_of(step))
    profile = compilers.PROFILES[habits]
    without = replace(profile.replacing({step: None}), c_passes=tuple(s for s in profile.c_passes if s is not step))
    with monkeypatch.context() as patch:
        patch.setitem(compilers.PROFILES, habits, without)
        for function in busy or drafts.function_names(build):
            try:
                if drafts.described(drafts.lifter(build, function).first) != drafts.expected(build)[function]:
                    return True
            except (AssertionError, LookupError, UnsupportedError):
                return True  # Later passes cannot do without it.
    return False


def test_turning_off_any_pass_changes_a_draft(monkeypatch):
    idle = [
        f"{step.__module__}.{step.__name__}"
        for step, builds in PASSES.items()
        if not any(is_needed(step, build, monkeypatch) for build in builds)
    ]
    assert not idle, f"Add a sample that needs each of these passes: {', '.join(idle)}"
