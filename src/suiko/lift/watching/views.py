"""What `suiko lift` shows of one lift: its picks, or the IR after a pass."""

import re
from collections.abc import Mapping, Sequence

from suiko.errors import SuikoError
from suiko.lift.lifter import Lifted, Lifter
from suiko.lift.picks import Key
from suiko.lift.questions import QUESTIONS
from suiko.lift.state import State
from suiko.lift.types.writing import Writing
from suiko.lift.watching.printer import printed

EVERY_PASS = "all"
_SETTING = re.compile(r"(?P<kind>[^@]+)@(?P<at>0x[0-9a-f]{1,8})(?:\.(?P<part>[0-9]{1,6}))?=(?P<option>[0-9]{1,6})")


def parse_picks(settings: Sequence[str]) -> dict[Key, int]:
    """Each is a key as `--picks` lists it, and an option: `inline@0x1c=0`."""
    chosen = {}
    for setting in settings:
        found = _SETTING.fullmatch(setting.strip().lower())
        kinds = [kind for kind in QUESTIONS if found and Key.spelled(kind) == found["kind"]]
        if not found or not kinds:
            raise SuikoError(f"`{setting}` is no pick. Give one that --picks lists, and an option: inline@0x1c=0.")
        chosen[Key(kinds[0], int(found["at"], 16), int(found["part"] or 0))] = int(found["option"])
    return chosen


class Watched:
    """One lift, with what each pass asked and left."""

    def __init__(self, lifter: Lifter, chosen: Mapping[Key, int], shown_pass: str | None = None) -> None:
        names = lifter.profile.pass_names
        self._shown = None if shown_pass is None else shown_pass.lower().replace("_", "-")
        if self._shown not in (None, EVERY_PASS, *names):
            raise SuikoError(f"This compiler has no pass `{shown_pass}`. Give `all`, or one of: {', '.join(names)}.")
        self._askers: dict[Key, str] = {}
        self._last_printed = ""
        self.ir = ""
        self.lifted: Lifted = lifter.lift(chosen, self._note)
        self._check(chosen)

    def _note(self, name: str, seen: State | Writing) -> None:
        for key in seen.picks.asked:
            self._askers.setdefault(key, name)
        if self._shown == name:
            self.ir = printed(seen)
        elif self._shown == EVERY_PASS:
            now = printed(seen)
            self.ir += f"== {name}: no change\n" if now == self._last_printed else f"== {name}\n{now}"
            self._last_printed = now

    def _check(self, chosen: Mapping[Key, int]) -> None:
        for key, option in chosen.items():
            choice = self.lifted.choices.get(key)
            if choice is None:
                raise SuikoError(f"The lifter never asks {key}. Leave it out, and see what it asks with --picks.")
            if option >= choice.options:
                raise SuikoError(f"{key} has no option {option}. Give one from 0 to {choice.options - 1}.")

    def picks(self) -> str:
        """A line for each: its key and the option taken, the options, the pass that asks, and the question."""
        rows = [
            (f"{key}={choice.taken}", f"0-{choice.options - 1}", self._askers[key], QUESTIONS[key.kind])
            for key, choice in self.lifted.choices.items()
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "".join(f"{line}\n" for line in lines)
