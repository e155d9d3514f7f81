"""Registers become variables."""

from suiko.lift.ir.webs import split_into_webs
from suiko.lift.state import State


def split_registers(state: State) -> None:
    """Gives a variable of its own to each live range of a register.

    r0 = 1; f(r0); r0 = g(); h(r0)        r0.1 = 1; f(r0.1); r0.2 = g(); h(r0.2)
    """
    split_into_webs(state.blocks, state.setting.abi.clobbered, lambda variable: not variable.is_parameter)
