"""Finds the arguments that `...` stands for. Runs while variables are registers.

    void Log(const char *format, ...) { va_list list; va_start(list, format); Print(format, list); }

The prologue stores the argument registers just below the arguments on the stack, so that they all lie in a row, and
`va_start` is the address of the first that has no name. The stores are no statements, and the row is one object.
"""

from suiko.lift.ir import graph
from suiko.lift.picks import WHOLE_FUNCTION, Picks
from suiko.lift.setting import Setting
from suiko.lift.state import State
from suiko.machine.lowering.abi import Abi
from suiko.machine.lowering.operations import Block, Frame, Load, Step, Var, step_parts


def take_unnamed_arguments(state: State) -> None:
    """Finds the word of the arguments at which `...` starts, if the function has one."""
    blocks, setting, picks = state.blocks, state.setting, state.picks
    stores = _home_stores(blocks, setting.abi)
    declared = setting.signature(setting.function.name)
    if declared is None or declared.parameters is None:
        first = _guessed_start(blocks, stores, setting, picks)
    elif declared.variadic and declared.parameters:
        last = setting.passing(setting.passed_types(declared), variadic=True)[-1]
        first = last.word + last.words
    else:
        first = None
    if first is not None:
        unnamed = {store for word, store in stores.items() if word >= first}
        for block in blocks:
            block.steps = [step for step in block.steps if step not in unnamed]
    state.interface.first_unnamed = first


def _home_stores(blocks: list[Block], abi: Abi) -> dict[int, Step]:
    """For each word of the arguments, the first store of its register to its place in the row."""
    found: dict[int, Step] = {}
    for step in graph.all_steps(blocks):
        if type(step.value) is Var and step.value.register in abi.arguments:
            word = abi.arguments.index(step.value.register)
            if step.target == Load(Frame(abi.home(word)), 4):
                found.setdefault(word, step)
    return found


def _guessed_start(blocks: list[Block], stores: dict[int, Step], setting: Setting, picks: Picks) -> int | None:
    abi = setting.abi
    first_stored = len(abi.arguments)
    while first_stored - 1 in stores:
        first_stored -= 1
    if first_stored == len(abi.arguments):
        return None
    if not abi.has_homes:
        # The row is made by the very first instruction, which also pushes the last argument that has a name.
        return first_stored + 1 if stores[first_stored].at == 0 else None
    if setting.traits.stores_unused_parameters or setting.traits.keeps_locals:
        # These store all their parameters, so a pointer to one reaches the rest whether they have names or not.
        return None
    taken = _addresses_taken(blocks)
    words = range(max(1, first_stored), len(abi.arguments))
    first = next((word for word in words if Frame(abi.home(word)) in taken), None)
    return first if first is not None and picks.whether("variadic", WHOLE_FUNCTION, True) else None


def _addresses_taken(blocks: list[Block]) -> set[Frame]:
    taken: set[Frame] = set()
    for step in graph.all_steps(blocks):
        evaluated = step_parts(step)
        accessed = [part.address for part in (step.target, *evaluated) if type(part) is Load]
        taken.update(part for part in evaluated if type(part) is Frame and part not in accessed)
    return taken
