"""Symbolic execution, to tell whether two steps compute the same value, however registers and order disguise it.

    p = p + 16; t = u32[p + -12]        and        q = p + 4; t = u32[q]

both leave `t` as the word at `p + 4`, in terms of what `p` was at the start.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Set
from typing import NamedTuple

from suiko.lift.ir.algebra import COMMUTATIVE, MIRRORED, simplified
from suiko.machine.isa import signed
from suiko.machine.lowering.operations import Address, Block, Const, Frame, Load, Op, Step, Value, Var
from suiko.machine.lowering.operators import Operator

# The operator that gives the same result with the two operands swapped.
_SWAPPED = {operator: operator for operator in COMMUTATIVE} | MIRRORED
_SWAPPED |= {Operator.FLT: Operator.FGT, Operator.FGT: Operator.FLT}
_SWAPPED |= {Operator.FLE: Operator.FGE, Operator.FGE: Operator.FLE}
_SHIFT_MASK = 31


class Linear(NamedTuple):
    """A constant plus multiples of terms. A term is whatever is not itself a sum: a variable, a load, an `&`."""

    terms: frozenset[tuple[Hashable, int]] = frozenset()
    constant: int = 0
    # Whether UNKNOWN is part of it, so that it may differ from another value that looks the same.
    is_vague: bool = False

    def plus(self, other: "Linear") -> "Linear":
        factors = Counter(dict(self.terms))
        factors.update(dict(other.terms))
        terms = frozenset((term, factor) for term, factor in factors.items() if factor)
        return Linear(terms, signed(self.constant + other.constant), self.is_vague or other.is_vague)

    def times(self, number: int) -> "Linear":
        if number == 0:
            return Linear()
        terms = frozenset((term, factor * number) for term, factor in self.terms)
        return Linear(terms, signed(self.constant * number), self.is_vague)


def term(name: Hashable, is_vague: bool = False) -> Linear:
    return Linear(frozenset({(name, 1)}), 0, is_vague)


# A value that depends on the path taken, or on earlier iterations.
UNKNOWN = term("unknown", is_vague=True)
# A variable that is not here stands for itself.
Known = Mapping[Var, Linear]


class Execution:
    """Follows blocks from the first to the last, and takes no backward jump."""

    def __init__(self, blocks: list[Block], at_start: Known, unknown: Set[Var] = frozenset()) -> None:
        """The `unknown` variables are UNKNOWN throughout, whatever is assigned to them."""
        self._read: dict[Step, Known] = {}
        self._arriving: dict[Block, list[Known]] = {}
        self.leaving: dict[Block, Known] = {}
        if blocks:
            self._arriving[blocks[0]] = [{**at_start, **dict.fromkeys(unknown, UNKNOWN)}]
        for block in blocks:
            known = self.entering(block)
            for step in block.steps:
                self._read[step] = {variable: known[variable] for variable in step.reads if variable in known}
                if type(step.target) is Var and step.target not in unknown:
                    known[step.target] = _evaluated(step.value, known)
            self.leaving[block] = known
            for successor in block.successors:
                self._arriving.setdefault(successor, []).append(known)

    def at(self, step: Step, value: Value) -> Linear:
        """What a value is as the step runs. It may read only variables that the step reads."""
        return _evaluated(value, self._read[step])

    def entering(self, block: Block) -> dict[Var, Linear]:
        """A variable on which the paths to the block disagree is UNKNOWN."""
        paths = self._arriving.get(block, [{}])
        known = dict(paths[0])
        for other in paths[1:]:
            for variable in known.keys() | other.keys():
                if known.get(variable) != other.get(variable):
                    known[variable] = UNKNOWN
        return known


def _evaluated(value: Value, known: Known) -> Linear:
    if type(value) is Var and value in known:
        return known[value]
    if type(value) is Const:
        return Linear(constant=value.value)
    if type(value) is Address:
        return term(value.symbol)._replace(constant=value.offset)
    if type(value) is Frame:
        return term("frame")._replace(constant=value.offset)
    if type(value) is Load:
        address = _evaluated(value.address, known)
        return term(("load", value.size, value.signed, address), address.is_vague)
    if type(value) is Op:
        operands = [_evaluated(operand, known) for operand in value.args]
        return _folded(value, operands) or _as_sum(value.operator, operands) or _as_term(value, operands)
    return term(value)


def _folded(value: Op, operands: list[Linear]) -> Linear | None:
    if any(operand.terms for operand in operands):
        return None
    constants = tuple(Const(operand.constant) for operand in operands)
    result = simplified(Op(value.operator, constants, value.size))
    return Linear(constant=result.value) if type(result) is Const else None


def _as_sum(operator: Operator, operands: list[Linear]) -> Linear | None:
    match operator, operands:
        case Operator.ADD, [left, right]:
            return left.plus(right)
        case Operator.SUB, [left, right]:
            return left.plus(right.times(-1))
        case Operator.NEG, [operand]:
            return operand.times(-1)
        case Operator.MUL, [left, right] if not right.terms:
            return left.times(right.constant)
        case Operator.SHL, [left, right] if not right.terms:
            return left.times(1 << (right.constant & _SHIFT_MASK))
    return None


def _as_term(value: Op, operands: list[Linear]) -> Linear:
    """It is named by all the ways to write it, so that `a < b` and `b > a` are one term."""
    spellings = {(value.operator, value.size, *operands)}
    if value.operator in _SWAPPED:
        spellings.add((_SWAPPED[value.operator], value.size, *reversed(operands)))
    return term(frozenset(spellings), any(operand.is_vague for operand in operands))
