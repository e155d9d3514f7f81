"""Decides which inferred prototypes to go by.

    void f(Thing *thing) { unlisted(thing->kind, thing); }

The context may not declare `unlisted`, while its own C or code shows `void unlisted(u8, Thing *)`. But the caller's
file may have declared it otherwise, or not at all, and then the call was compiled otherwise. So each is a pick.
"""

from dataclasses import replace

from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.state import State
from suiko.machine.function import Function
from suiko.machine.summary import symbol_name


def trust_prototypes(state: State) -> None:
    """A prototype that was inferred for a callee is only a guess, which a pick can drop."""
    setting = state.setting
    if not setting.inferred:
        return
    first_uses = _first_uses(setting.function)
    trusted = {}
    for name, prototype in setting.inferred.items():
        if state.picks.whether("callee's prototype", first_uses.get(name, WHOLE_FUNCTION), default=True):
            trusted[name] = prototype
    state.setting = replace(setting, inferred=trusted)


def _first_uses(function: Function) -> dict[str, int]:
    """For each symbol, the offset of the first instruction that refers to it."""
    offsets: dict[str, int] = {}
    for row in function.rows:
        if row.reference:
            offsets.setdefault(symbol_name(function, row), row.offset)
    return offsets
