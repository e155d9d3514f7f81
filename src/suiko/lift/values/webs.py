"""Registers become variables."""

from suiko.lift.ir.webs import split_into_webs
from suiko.lift.state import State
from suiko.machine.lowering.abi import Abi
from suiko.machine.lowering.operations import Block, Frame, Load, Step, Var


def split_registers(state: State) -> None:
    """Gives a variable of its own to each live range of a register.

    source          compiled        restored
    f(1);           r0 = 1          r0.1 = 1
                    call f(r0)      call f(r0.1)
    g(2);           r0 = 2          r0.2 = 2
                    call g(r0)      call g(r0.2)
    """
    _save_directly(state.blocks[0], state.setting.abi)
    split_into_webs(state.blocks, state.setting.abi.clobbered, lambda variable: not variable.is_parameter)


def _save_directly(prologue: Block, abi: Abi) -> None:
    """Thumb saves a high register by way of a low one. A local that is read unset must not take that for its value.

    r6 = r9; u32[frame-28] = r6        =>        u32[frame-28] = r9
    """
    written: set[Var] = set()
    copies: dict[Var, Step] = {}
    for step in list(prologue.steps):
        target, value = step.target, step.value
        if type(target) is Var:
            copies.pop(target, None)
            if type(value) is Var and value.register in abi.saved and value not in written:
                copies[target] = step
            written.add(target)
        elif type(target) is Load and type(target.address) is Frame and type(value) is Var and value in copies:
            copy = copies.pop(value)
            if copy.value not in written and value.register in abi.saved:
                step.value = copy.value
                prologue.steps.remove(copy)
