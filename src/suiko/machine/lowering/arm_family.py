"""What ARM and Thumb share in lowering: the flags, the calling convention and the compilers' helpers."""

import re
from collections.abc import Callable

from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function, Row
from suiko.machine.isa.thumb import PC, REGISTERS, SP
from suiko.machine.lowering.abi import AAPCS
from suiko.machine.lowering.base import Lowering
from suiko.machine.lowering.helpers import HELPERS
from suiko.machine.lowering.operations import (
    NOTHING,
    RESULT,
    Address,
    Block,
    Load,
    Op,
    Routine,
    Step,
    Value,
    Var,
    const,
    op,
    pair,
    words_of,
)
from suiko.machine.lowering.operators import Operator
from suiko.machine.references import named

_AFTER_SUBTRACTION = {
    "eq": Operator.EQ,
    "ne": Operator.NE,
    "hs": Operator.GEU,
    "lo": Operator.LTU,
    "hi": Operator.GTU,
    "ls": Operator.LEU,
    "ge": Operator.GE,
    "lt": Operator.LT,
    "gt": Operator.GT,
    "le": Operator.LE,
}
_OF_RESULT = {"eq": Operator.EQ, "ne": Operator.NE, "mi": Operator.LT, "pl": Operator.GE}

Flags = Callable[[str], Value | None]


def of_result(result: Value) -> Flags:
    return lambda name: op(_OF_RESULT[name], result, 0) if name in _OF_RESULT else None


def of_subtraction(left: Value, right: Value) -> Flags:
    def condition(name: str) -> Value | None:
        if name in _AFTER_SUBTRACTION:
            return op(_AFTER_SUBTRACTION[name], left, right)
        return of_result(op(Operator.SUB, left, right))(name)

    return condition


def of_addition(left: Value, right: Value) -> Flags:
    def condition(name: str) -> Value | None:
        if name in ("hs", "lo"):
            return op(Operator.LTU if name == "hs" else Operator.GEU, op(Operator.ADD, left, right), left)
        return of_subtraction(left, op(Operator.NEG, right))(name)

    return condition


def of_shift(shifted: Value) -> Flags:
    """The carry is the last bit to leave."""

    def condition(name: str) -> Value | None:
        if (
            name not in ("hs", "lo")
            or type(shifted) is not Op
            or shifted.operator not in (Operator.SHL, Operator.SHR, Operator.SAR)
        ):
            return None
        value, count = shifted.args
        bit = op(Operator.SUB, 32, count) if shifted.operator is Operator.SHL else op(Operator.ADD, count, -1)
        return op(Operator.NE if name == "hs" else Operator.EQ, op(Operator.AND, op(Operator.SHR, value, bit), 1), 0)

    return condition


def rotated(value: Value, count: Value) -> Value:
    amount = op(Operator.AND, count, 31)
    return op(
        Operator.OR,
        op(Operator.SHR, value, amount),
        op(Operator.SHL, value, op(Operator.AND, op(Operator.NEG, amount), 31)),
    )


class ArmFamilyLowering(Lowering):
    abi = AAPCS

    def __init__(self, function: Function, project: ProjectSymbols) -> None:
        super().__init__(function, project)
        # Flags become values only where they are read: each setter leaves a marker step and a recipe.
        self._setters: dict[Step, Flags] = {}
        self._readers: list[tuple[Block, Step, str, Row]] = []

    def leaders(self) -> set[int]:
        jumps = (row for row in self.function.rows if not (row.opcode and row.opcode.literal_size))
        return {row.label & ~1 for row in jumps if row.label}.union(*self.function.cases.values())

    def routine(self) -> Routine:
        routine = super().routine()
        sources: dict[Block, list[Block]] = {block: [] for block in routine.blocks}
        for block in routine.blocks:
            for successor in block.successors:
                sources[successor].append(block)
        for block, reader, condition, row in self._readers:
            pending, seen = [(block, block.steps.index(reader))], set()
            while pending:
                holder, end = pending.pop()
                for index in range(end - 1, -1, -1):
                    marker = holder.steps[index]
                    if marker in self._setters and (value := self._setters[marker](condition)):
                        holder.steps.insert(index, Step(self.registers[condition], value, marker.at, (marker.at,)))
                        break
                else:
                    if holder is routine.blocks[0]:
                        raise self.unsupported(row)
                    pending += [(source, len(source.steps)) for source in sources[holder] if source not in seen]
                    seen.update(sources[holder])
        for block in routine.blocks:
            block.steps = [step for step in block.steps if step not in self._setters]
        return routine

    def set_flags(self, flags: Flags) -> None:
        self.emit(None, NOTHING)
        self._setters[self.block.steps[-1]] = flags

    def flag(self, condition: str, row: Row) -> Var:
        self.emit("flag", self.registers[condition])
        self._readers.append((self.block, self.block.steps[-1], condition, row))
        return self.registers["flag"]

    def register(self, number: int) -> Var:
        return self.registers[REGISTERS[number]]

    def load_literal(self, row: Row, register: int) -> None:
        literal = self.rows.get(row.label or -1)
        if literal is None:
            raise self.unsupported(row)
        is_number = literal.reference is None and literal.label is None
        self.emit(self.register(register), const(literal.bits) if is_number else self.address(literal))

    def move_several(self, base: int, numbers: tuple[int, ...], loads: bool, first: int, step: int) -> None:
        """To or from consecutive words, the lowest at `first` from the base, which then moves by `step`."""
        start = pointer = self.register(base)
        if step < 0:
            self.emit(pointer, op(Operator.ADD, pointer, step))
            first -= step
        if loads and base in numbers:
            self.emit(start := self.registers["base"], pointer)
        for index, number in enumerate(numbers):
            place = Load(op(Operator.ADD, start, first + 4 * index), 4)
            if not loads:
                self.emit(place, self.register(number))
            elif number != PC:
                self.emit(self.register(number), place)
        if step > 0 and start is pointer:
            self.emit(pointer, op(Operator.ADD, pointer, step), implicit=base != SP)

    def table_switch(self, index: Value, row: Row) -> None:
        """As if through a table of addresses, whatever the table really holds."""
        self.emit("index", index)
        self.emit(
            "destination", Load(op(Operator.ADD, op(Operator.SHL, self.registers["index"], 2), self.address(row)), 4)
        )
        self.switch(self.registers["destination"], self.function.cases[row.offset])

    def call_or_helper(self, callee: Value) -> None:
        name = named(self.function.file, callee.symbol, callee.offset)[0].name if isinstance(callee, Address) else ""
        if through := re.fullmatch(r"_call_via_(\w+)", name):
            aliases = {"sb": "r9", "sl": "r10", "fp": "r11", "ip": "r12"}
            self.call(self.registers[aliases.get(through[1], through[1])])
        elif name in ("__aeabi_idivmod", "__aeabi_uidivmod"):
            is_unsigned, operands = "uidiv" in name, (self.register(0), self.register(1))
            self.emit(RESULT, op(Operator.DIVU if is_unsigned else Operator.DIV, *operands))
            self.emit("r1", op(Operator.MODU if is_unsigned else Operator.MOD, *operands), implicit=True)
            self.emit("r0", self.registers[RESULT], implicit=True)
        elif name in HELPERS:
            self._helper(*HELPERS[name])
        else:
            self.call(callee)

    def _helper(self, operation: Operator, sizes: tuple[int, ...], result: int) -> None:
        free = iter(self.registers[name] for name in self.abi.arguments)
        arguments = [next(free) if size == 4 else pair(next(free), next(free)) for size in sizes]
        size = result if operation in (Operator.FCONVERT, Operator.ITOF) else sizes[0]
        self.emit(RESULT, op(operation, *arguments, size=size), wide=result == 8)
        value = self.registers[RESULT]
        words = words_of(value) if result == 8 else (value,)
        for name, part in zip(self.abi.results, words, strict=False):
            self.emit(name, part, implicit=True)
