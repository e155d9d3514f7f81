"""The functions that GCC calls where the processor has no instruction, as the operations that they stand for."""

from typing import NamedTuple

from suiko.machine.lowering.operators import Operator


class Helper(NamedTuple):
    operator: Operator
    argument_sizes: tuple[int, ...]
    result_size: int


def _float_helpers(mode: str, letter: str, size: int) -> dict[str, Helper]:
    """GCC's own names have the mode in them, `sf` or `df`, and ARM's EABI has a letter, `f` or `d`."""
    helpers = {f"__neg{mode}2": Helper(Operator.FNEG, (size,), size)}
    for name in ("add", "sub", "mul", "div"):
        helper = Helper(Operator(f"f{name}"), (size, size), size)
        helpers[f"__{name}{mode}3"] = helpers[f"__aeabi_{letter}{name}"] = helper
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        helpers[f"__{name}{mode}2"] = Helper(Operator(f"fcompare_{name}"), (size, size), 4)
    helpers[f"__floatsi{mode}"] = helpers[f"__aeabi_i2{letter}"] = Helper(Operator.ITOF, (4,), size)
    helpers[f"__fix{mode}si"] = helpers[f"__aeabi_{letter}2iz"] = Helper(Operator.FTOI, (size,), 4)
    helpers[f"__fixuns{mode}si"] = helpers[f"__aeabi_{letter}2uiz"] = Helper(Operator.FTOU, (size,), 4)
    return helpers


HELPERS = {
    **dict.fromkeys(("__divsi3", "__aeabi_idiv"), Helper(Operator.DIV, (4, 4), 4)),
    **dict.fromkeys(("__udivsi3", "__aeabi_uidiv"), Helper(Operator.DIVU, (4, 4), 4)),
    "__modsi3": Helper(Operator.MOD, (4, 4), 4),
    "__umodsi3": Helper(Operator.MODU, (4, 4), 4),
    **dict.fromkeys(("__extendsfdf2", "__aeabi_f2d"), Helper(Operator.FCONVERT, (4,), 8)),
    **dict.fromkeys(("__truncdfsf2", "__aeabi_d2f"), Helper(Operator.FCONVERT, (8,), 4)),
    **_float_helpers("sf", "f", 4),
    **_float_helpers("df", "d", 8),
}
