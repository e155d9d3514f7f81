"""Finds the arguments that `...` stands for. Runs while variables are registers.

    void f(s32 count, ...) { va_list list; va_start(list, count); visit_list(list); }

The prologue stores the argument registers just below the arguments on the stack, so that they all lie in a row, and
`va_start` is the address of the first that has no name. Those stores are no statements.

    u32[frame-16] = r0              u32[frame-16] = r0
    u32[frame-12] = r1
    u32[frame-8] = r2       =>
    u32[frame-4] = r3
    r0 = frame-12                   r0 = frame-12
"""

from suiko.lift.abi.accesses import stack_use
from suiko.lift.ir import graph
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.state import State
from suiko.machine.lowering.abi import WORD, Abi
from suiko.machine.lowering.operations import Block, Frame, Load, Step, Var


def take_unnamed_arguments(state: State) -> None:
    """Finds the word of the arguments at which `...` starts, if the function has one."""
    stores = _home_stores(state.blocks, state.setting.abi)
    first_unnamed = _first_unnamed(state, stores)
    state.interface.first_unnamed = first_unnamed
    if first_unnamed is None:
        return
    unnamed = {store for word, store in stores.items() if word >= first_unnamed}
    for block in state.blocks:
        block.steps = [step for step in block.steps if step not in unnamed]


def _home_stores(blocks: list[Block], abi: Abi) -> dict[int, Step]:
    """For each word of the arguments, the first store of its register to its place in the row."""
    stores: dict[int, Step] = {}
    for step in graph.all_steps(blocks):
        if type(step.value) is Var and step.value.register in abi.arguments:
            word = abi.arguments.index(step.value.register)
            if step.target == Load(Frame(abi.home(word)), WORD):
                stores.setdefault(word, step)
    return stores


def _first_unnamed(state: State, stores: dict[int, Step]) -> int | None:
    setting = state.setting
    declared = setting.signature(setting.function.name)
    if declared is None or declared.parameters is None:
        return _guess_first_unnamed(state, stores)
    if declared.variadic and declared.parameters:
        return setting.passing(setting.passed_types(declared), variadic=True)[-1].end
    return None


def _guess_first_unnamed(state: State, stores: dict[int, Step]) -> int | None:
    abi, traits = state.setting.abi, state.setting.traits
    # The row has to reach up to the arguments on the stack, so it ends with the last register.
    row_start = abi.register_words
    while row_start - 1 in stores:
        row_start -= 1
    if row_start == abi.register_words:
        return None

    if not abi.has_homes:
        # The function has to make room for the row itself, before it pushes anything else. The last argument that has
        # a name is pushed with it.
        is_first_instruction = stores[row_start].at == 0
        return row_start + 1 if is_first_instruction else None
    if traits.stores_unused_parameters or traits.keeps_locals:
        # These store all their parameters, so a pointer to one reaches the rest whether they have names or not.
        return None

    taken = _addresses_taken(state.blocks)
    # C wants at least one parameter with a name.
    for word in range(max(row_start, 1), abi.register_words):
        if abi.home(word) in taken:
            return word if state.picks.whether("variadic", WHOLE_FUNCTION, default=True) else None
    return None


def _addresses_taken(blocks: list[Block]) -> set[int]:
    taken: set[int] = set()
    for step in graph.all_steps(blocks):
        if use := stack_use(step):
            taken.update(use.taken)
    return taken
