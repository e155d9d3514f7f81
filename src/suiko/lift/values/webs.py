"""Registers become variables."""

from suiko.lift.ir.webs import split_into_webs
from suiko.lift.state import State


def split_registers(state: State) -> None:
    """Gives a variable of its own to each live range of a register.

    source          compiled        restored
    f(1);           r0 = 1          r0.1 = 1
                    call f(r0)      call f(r0.1)
    g(2);           r0 = 2          r0.2 = 2
                    call g(r0)      call g(r0.2)
    """
    split_into_webs(state.blocks, state.setting.abi.clobbered, lambda variable: not variable.is_parameter)
