"""Machine code to C. A draft is a pure function of the machine code, the context and the picks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from suiko.c import tree
from suiko.c.context import Context
from suiko.c.member_paths import Paths
from suiko.errors import UnsupportedError, within_nesting_limit
from suiko.habits import Habits
from suiko.lift.compilers import profile_of
from suiko.lift.picks import Choice, Key, Picks
from suiko.lift.runner import Runner, Watcher
from suiko.lift.setting import Inferred, Setting
from suiko.lift.shared import Shared
from suiko.lift.state import State
from suiko.lift.statics import Static
from suiko.lift.types.writing import Writing
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function
from suiko.machine.lowering.arm import ArmLowering
from suiko.machine.lowering.base import Lowering
from suiko.machine.lowering.mips import MipsLowering
from suiko.machine.lowering.thumb import ThumbLowering

LOWERINGS: dict[str, type[Lowering]] = {"thumb": ThumbLowering, "arm": ArmLowering, "mips": MipsLowering}
MAX_INSTRUCTIONS = 5000


class Lifted(NamedTuple):
    unit: tree.Unit
    choices: dict[Key, Choice]


class Lifter:
    @within_nesting_limit()
    def __init__(
        self,
        function: Function,
        context: Context,
        habits: Habits,
        project: ProjectSymbols,
        inferred: Mapping[str, Inferred] | None = None,
        statics: Sequence[Static] = (),
        shared: Shared | None = None,
    ) -> None:
        """`inferred` has prototypes for callees that the context lacks. Each is a guess that a pick can drop."""
        if function.isa.name not in LOWERINGS:
            raise UnsupportedError(f"The lifter reads ARM, Thumb and MIPS; {function.name} is {function.isa.name}.")
        if function.instructions > MAX_INSTRUCTIONS:
            raise UnsupportedError(f"{function.name} is over the lifter's limit of {MAX_INSTRUCTIONS} instructions.")
        self.profile = profile_of(habits)
        self._routine = LOWERINGS[function.isa.name](function, project).routine()
        traits, abi = self.profile.traits, self._routine.abi
        setting = Setting(function, context, traits, abi, Paths(context), statics, inferred or {}, shared)
        self._runner = self._runner_for(setting)
        writing = self._runner.run({})
        if corrected := _corrected(setting, writing):
            self._runner = self._runner_for(corrected)
            writing = self._runner.run({})
        self.first = _lifted(writing)

    @within_nesting_limit()
    def lift(self, chosen: Mapping[Key, int], watcher: Watcher | None = None) -> Lifted:
        return _lifted(self._runner.run(chosen, watcher))

    def _runner_for(self, setting: Setting) -> Runner:
        routine = self._routine
        return Runner(self.profile, State(setting, Picks({}), routine.blocks, routine.registers, routine.returns_value))


def _corrected(setting: Setting, writing: Writing) -> Setting | None:
    """Only a whole lift shows the types of function pointers, and which inferred prototypes do not suit their calls.

    Both decide what calls pass, so if there are any, the lift has to start again.
    """
    suited = {name: found for name, found in setting.inferred.items() if name not in writing.misdeclared}
    if not writing.pointer_signatures and len(suited) == len(setting.inferred):
        return None
    return replace(setting, inferred=suited, pointer_signatures=writing.pointer_signatures)


def _lifted(writing: Writing) -> Lifted:
    assert writing.unit, "The last pass makes the unit."
    return Lifted(writing.unit, writing.picks.asked)
