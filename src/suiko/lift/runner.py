"""Runs a compiler's passes. It keeps snapshots, so that a lift with a changed pick resumes at the pass that asked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from suiko.lift.ir import graph
from suiko.lift.picks import Key, Picks
from suiko.lift.state import State
from suiko.lift.traits import Traits
from suiko.lift.types.inference import infer_types
from suiko.lift.types.writing import Writing

IrPass = Callable[[State], None]
CPass = Callable[[Writing], None]
# Is called after each pass, with its name and what it worked on.
Watcher = Callable[[str, State | Writing], None]

_MAX_SNAPSHOTS = 48


@dataclass(frozen=True)
class Profile:
    """How one compiler's code is lifted. Types are inferred between the two lists."""

    traits: Traits
    ir_passes: tuple[IrPass, ...]
    c_passes: tuple[CPass, ...]

    def replacing(self, changes: Mapping[IrPass, IrPass | None]) -> "Profile":
        """With some passes over the IR replaced by others, or left out."""
        changed = (changes.get(step, step) for step in self.ir_passes)
        return replace(self, ir_passes=tuple(filter(None, changed)))

    @property
    def pass_names(self) -> list[str]:
        return [*map(name_of, self.ir_passes), name_of(infer_types), *map(name_of, self.c_passes)]


def name_of(step: Callable[..., object]) -> str:
    return step.__name__.replace("_", "-")


class Snapshot:
    """The state before one of the passes over the IR, or after the last."""

    def __init__(self, position: int, state: State) -> None:
        self.position = position
        self.picks = state.picks.going_on_with(state.picks.chosen)
        self._state = state.copy(self.picks)
        # Variables are shared with every later state, so what later passes note on them has to be undone.
        self._notes = [
            (variable, variable.partial, variable.home, variable.moved_to) for variable in graph.variables(state.blocks)
        ]

    def resume(self, chosen: Mapping[Key, int]) -> State:
        for variable, partial, home, moved_to in self._notes:
            variable.partial, variable.home, variable.moved_to = partial, home, moved_to
        return self._state.copy(self.picks.going_on_with(chosen))


class Runner:
    def __init__(self, profile: Profile, start: State) -> None:
        self._profile = profile
        self._start = Snapshot(0, start)
        # The most recently used comes last.
        self._snapshots: list[Snapshot] = []
        # Where to resume for each key that has been asked: at its pass, or after the IR's last.
        self._positions: dict[Key, int] = {}
        self._asking: set[int] = set()

    def run(self, chosen: Mapping[Key, int], watcher: Watcher | None = None) -> Writing:
        """A watcher sees every pass, so it starts from the first."""
        snapshot = self._start if watcher else self._latest_snapshot(chosen)
        state, passes = snapshot.resume(dict(chosen)), self._profile.ir_passes
        # The search changes one pick after another. Up to the last that is changed now, others start as this does.
        last_changed = max((self._positions.get(key, 0) for key in chosen), default=0)
        worth_keeping = {position for position in self._asking if snapshot.position < position <= last_changed}
        for position in range(snapshot.position, len(passes)):
            if position in worth_keeping:
                self._keep(Snapshot(position, state))
            asked_before = len(state.picks.asked)
            passes[position](state)
            self._note_positions(state.picks, asked_before, position)
            if watcher:
                watcher(name_of(passes[position]), state)
        if len(passes) in worth_keeping:
            self._keep(Snapshot(len(passes), state))
        asked_before = len(state.picks.asked)
        writing = self._write(state, watcher)
        self._note_positions(state.picks, asked_before, len(passes))
        return writing

    def _write(self, state: State, watcher: Watcher | None) -> Writing:
        writing = Writing(state, infer_types(state))
        if watcher:
            watcher(name_of(infer_types), writing)
        for step in self._profile.c_passes:
            step(writing)
            if watcher:
                watcher(name_of(step), writing)
        return writing

    def _latest_snapshot(self, chosen: Mapping[Key, int]) -> Snapshot:
        for snapshot in sorted(self._snapshots, key=lambda snapshot: snapshot.position, reverse=True):
            if snapshot.picks.agrees_so_far(chosen):
                self._snapshots.remove(snapshot)
                self._snapshots.append(snapshot)
                return snapshot
        return self._start

    def _keep(self, snapshot: Snapshot) -> None:
        self._snapshots.append(snapshot)
        del self._snapshots[:-_MAX_SNAPSHOTS]

    def _note_positions(self, picks: Picks, asked_before: int, position: int) -> None:
        for key in islice(reversed(picks.asked), len(picks.asked) - asked_before):
            self._asking.add(position)
            self._positions.setdefault(key, position)
