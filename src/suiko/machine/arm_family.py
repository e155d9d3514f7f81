"""What ARM and Thumb share in lowering: the flags, the calling convention and the compilers' helpers."""

import re
from collections.abc import Callable

from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function, Row
from suiko.machine.isa.thumb import PC, REGISTERS, SP
from suiko.machine.lowering import Lowering
from suiko.machine.operations import (
    NOTHING,
    Abi,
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
from suiko.machine.references import named

_AFTER_SUBTRACTION = {
    "eq": "eq", "ne": "ne", "hs": "geu", "lo": "ltu", "hi": "gtu", "ls": "leu", "ge": "ge", "lt": "lt", "gt": "gt",
    "le": "le",
}  # fmt: skip
_OF_RESULT = {"eq": "eq", "ne": "ne", "mi": "lt", "pl": "ge"}
# A helper's operation, and the sizes of its arguments and of its result.
_HELPERS: dict[str, tuple[str, tuple[int, ...], int]] = {
    **{f"__{name}si3": (operation, (4, 4), 4) for name, operation in (("div", "div"), ("udiv", "divu"))},
    **{f"__{name}si3": (operation, (4, 4), 4) for name, operation in (("mod", "mod"), ("umod", "modu"))},
    "__aeabi_idiv": ("div", (4, 4), 4),
    "__aeabi_uidiv": ("divu", (4, 4), 4),
    "__extendsfdf2": ("fconvert", (4,), 8),
    "__truncdfsf2": ("fconvert", (8,), 4),
}
for _mode, _size in (("sf", 4), ("df", 8)):
    _HELPERS |= {f"__{name}{_mode}3": (f"f{name}", (_size, _size), _size) for name in ("add", "sub", "mul", "div")}
    _HELPERS |= {
        f"__{name}{_mode}2": (f"fcompare {name}", (_size, _size), 4) for name in ("eq", "ne", "lt", "le", "gt", "ge")
    }
    _HELPERS |= {
        f"__neg{_mode}2": ("fneg", (_size,), _size),
        f"__floatsi{_mode}": ("itof", (4,), _size),
        f"__fix{_mode}si": ("ftoi", (_size,), 4),
        f"__fixuns{_mode}si": ("ftou", (_size,), 4),
    }
# The EABI's names for the same helpers.
for _letter, _mode in (("f", "sf"), ("d", "df")):
    _HELPERS |= {f"__aeabi_{_letter}{name}": _HELPERS[f"__{name}{_mode}3"] for name in ("add", "sub", "mul", "div")}
    _HELPERS |= {
        f"__aeabi_i2{_letter}": _HELPERS[f"__floatsi{_mode}"],
        f"__aeabi_{_letter}2iz": _HELPERS[f"__fix{_mode}si"],
        f"__aeabi_{_letter}2uiz": _HELPERS[f"__fixuns{_mode}si"],
    }
_HELPERS |= {"__aeabi_f2d": _HELPERS["__extendsfdf2"], "__aeabi_d2f": _HELPERS["__truncdfsf2"]}

Flags = Callable[[str], Value | None]


def of_result(result: Value) -> Flags:
    return lambda name: op(_OF_RESULT[name], result, 0) if name in _OF_RESULT else None


def of_subtraction(left: Value, right: Value) -> Flags:
    def condition(name: str) -> Value | None:
        if name in _AFTER_SUBTRACTION:
            return op(_AFTER_SUBTRACTION[name], left, right)
        return of_result(op("sub", left, right))(name)

    return condition


def of_addition(left: Value, right: Value) -> Flags:
    def condition(name: str) -> Value | None:
        if name in ("hs", "lo"):
            return op("ltu" if name == "hs" else "geu", op("add", left, right), left)
        return of_subtraction(left, op("neg", right))(name)

    return condition


def of_shift(shifted: Value) -> Flags:
    """The carry is the last bit to leave."""

    def condition(name: str) -> Value | None:
        if name not in ("hs", "lo") or type(shifted) is not Op or shifted.name not in ("shl", "shr", "sar"):
            return None
        value, count = shifted.args
        bit = op("sub", 32, count) if shifted.name == "shl" else op("add", count, -1)
        return op("ne" if name == "hs" else "eq", op("and", op("shr", value, bit), 1), 0)

    return condition


def rotated(value: Value, count: Value) -> Value:
    amount = op("and", count, 31)
    return op("or", op("shr", value, amount), op("shl", value, op("and", op("neg", amount), 31)))


class ArmFamilyLowering(Lowering):
    abi = Abi(
        arguments=("r0", "r1", "r2", "r3"),
        results=("r0", "r1"),
        clobbered=frozenset({"r0", "r1", "r2", "r3", "r12", "lr"}),
        has_homes=False,
        hardware=range(0x04000000, 0x05000000),
    )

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
            self.emit(pointer, op("add", pointer, step))
            first -= step
        if loads and base in numbers:
            self.emit(start := self.registers["base"], pointer)
        for index, number in enumerate(numbers):
            place = Load(op("add", start, first + 4 * index), 4)
            if not loads:
                self.emit(place, self.register(number))
            elif number != PC:
                self.emit(self.register(number), place)
        if step > 0 and start is pointer:
            self.emit(pointer, op("add", pointer, step), implicit=base != SP)

    def table_switch(self, index: Value, row: Row) -> None:
        """As if through a table of addresses, whatever the table really holds."""
        self.emit("index", index)
        self.emit("destination", Load(op("add", op("shl", self.registers["index"], 2), self.address(row)), 4))
        self.switch(self.registers["destination"], self.function.cases[row.offset])

    def call_or_helper(self, callee: Value) -> None:
        name = named(self.function.file, callee.symbol, callee.offset)[0].name if isinstance(callee, Address) else ""
        if through := re.fullmatch(r"_call_via_(\w+)", name):
            aliases = {"sb": "r9", "sl": "r10", "fp": "r11", "ip": "r12"}
            self.call(self.registers[aliases.get(through[1], through[1])])
        elif name in ("__aeabi_idivmod", "__aeabi_uidivmod"):
            suffix, operands = "u" * ("uidiv" in name), (self.register(0), self.register(1))
            self.emit("result", op("div" + suffix, *operands))
            self.emit("r1", op("mod" + suffix, *operands), implicit=True)
            self.emit("r0", self.registers["result"], implicit=True)
        elif name in _HELPERS:
            self._helper(*_HELPERS[name])
        else:
            self.call(callee)

    def _helper(self, operation: str, sizes: tuple[int, ...], result: int) -> None:
        free = iter(self.registers[name] for name in self.abi.arguments)
        arguments = [next(free) if size == 4 else pair(next(free), next(free)) for size in sizes]
        size = result if operation in ("fconvert", "itof") else sizes[0]
        self.emit("result", op(operation, *arguments, size=size), wide=result == 8)
        value = self.registers["result"]
        words = words_of(value) if result == 8 else (value,)
        for name, part in zip(self.abi.results, words, strict=False):
            self.emit(name, part, implicit=True)
