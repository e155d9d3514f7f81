"""The memory that a value or a step touches."""

from suiko.lift.ir.algebra import by_constant
from suiko.machine import objects
from suiko.machine.lowering.operations import Address, Call, Load, Op, Step, Value, Var, parts, step_parts
from suiko.machine.lowering.operators import Operator

_CONSTANT_SECTIONS = (".rodata", ".rdata", ".lit4", ".lit8")


def loads_in(value: Value) -> list[Load]:
    """Outermost first."""
    if type(value) is Load:
        return [value, *loads_in(value.address)]
    loads: list[Load] = []
    if type(value) is Op or type(value) is Call:
        for operand in value.args:
            if type(operand) is not Var:
                loads += loads_in(operand)
    return loads


def is_literal(value: Value) -> bool:
    """Whether it loads a float from among the constants that the compiler made, which have no names."""
    if type(value) is not Load or not value.floating or type(value.address) is not Address:
        return False
    symbol = value.address.symbol
    return symbol.kind == objects.SECTION and symbol.name in _CONSTANT_SECTIONS


def loads_of(step: Step) -> list[Load]:
    """Those in its value, and in the address that it stores to."""
    if type(step.target) is Load:
        return loads_in(step.value) + loads_in(step.target.address)
    return loads_in(step.value)


def places_of(step: Step) -> list[Load]:
    """The place that a step stores to, if any, and all that it loads."""
    if type(step.target) is Load:
        return [step.target, *loads_of(step)]
    return loads_in(step.value)


def loads_or_calls(value: Value) -> list[Value]:
    return [part for part in parts(value) if type(part) is Load or type(part) is Call]


def makes_call(step: Step) -> bool:
    """Anywhere in its value or its target's address."""
    if not step.value.has_effect and not (step.target is not None and step.target.has_effect):
        return False
    return any(type(part) is Call for part in step_parts(step))


def accesses_at(step: Step, pointer: Var) -> bool:
    """Whether a step loads or stores at `pointer` itself."""
    return any(place.address is pointer for place in places_of(step))


def accesses_at_offset(step: Step, pointer: Var) -> bool:
    """Whether a step loads or stores at `pointer + constant`."""
    for place in places_of(step):
        added = by_constant(place.address, Operator.ADD)
        if added and added.operand is pointer:
            return True
    return False


def constants_added_to(variable: Var, step: Step) -> list[int]:
    """The n of each `variable + n` in a step, whether in an address or not."""
    constants = []
    for part in step_parts(step):
        added = by_constant(part, Operator.ADD)
        if added and added.operand is variable:
            constants.append(added.constant)
    return constants
