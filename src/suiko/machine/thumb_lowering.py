"""Thumb as neutral operations."""

import re
from collections.abc import Callable

from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function, Row
from suiko.machine.isa import Flow
from suiko.machine.lowering import Lowering
from suiko.machine.operations import NOTHING, Abi, Address, Block, Load, Routine, Step, Value, Var, const, op
from suiko.machine.references import named
from suiko.machine.thumb import LR, PC, REGISTERS, SP

_BINARY = {
    "adds": "add", "add": "add", "subs": "sub", "sub": "sub", "muls": "mul", "ands": "and", "orrs": "or",
    "eors": "xor", "lsls": "shl", "lsrs": "shr", "asrs": "sar",
}  # fmt: skip
_UNARY = {"mvns": "not", "sxtb": "sext8", "sxth": "sext16", "uxtb": "zext8", "uxth": "zext16"}
_SIZES = {"": (4, False), "h": (2, False), "b": (1, False), "sh": (2, True), "sb": (1, True)}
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
_HELPERS |= {f"__aeabi_f{name}": _HELPERS[f"__{name}sf3"] for name in ("add", "sub", "mul", "div")}
_HELPERS |= {"__aeabi_i2f": _HELPERS["__floatsisf"], "__aeabi_f2iz": _HELPERS["__fixsfsi"]}

Flags = Callable[[str], Value | None]


def _of_result(result: Value) -> Flags:
    return lambda name: op(_OF_RESULT[name], result, 0) if name in _OF_RESULT else None


def _of_subtraction(left: Value, right: Value) -> Flags:
    def condition(name: str) -> Value | None:
        if name in _AFTER_SUBTRACTION:
            return op(_AFTER_SUBTRACTION[name], left, right)
        return _of_result(op("sub", left, right))(name)

    return condition


def _of_addition(left: Value, right: Value) -> Flags:
    def condition(name: str) -> Value | None:
        if name in ("hs", "lo"):
            return op("ltu" if name == "hs" else "geu", op("add", left, right), left)
        return _of_subtraction(left, op("neg", right))(name)

    return condition


class ThumbLowering(Lowering):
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

    def _set_flags(self, flags: Flags) -> None:
        self.emit(None, NOTHING)
        self._setters[self.block.steps[-1]] = flags

    def _flag(self, condition: str, row: Row) -> Var:
        self.emit("flag", self.registers[condition])
        self._readers.append((self.block, self.block.steps[-1], condition, row))
        return self.registers["flag"]

    def _register(self, number: int) -> Var:
        return self.registers[REGISTERS[number]]

    def lower(self, row: Row) -> int | None:
        assert row.opcode
        mnemonic, values, after = row.opcode.mnemonic, row.opcode.values, row.offset + row.size
        if row.offset in self.function.cases:
            self._compact_switch(row)
            return None
        if row.opcode.flow is not Flow.NEXT:
            return self._transfer(row, after)
        if (mnemonic, values[1:]) == ("add", (PC,)) and row.offset + 6 in self.function.cases:
            return row.offset + 6
        if row.opcode.literal_size:
            literal = self.rows.get(row.label or -1)
            if literal is None:
                raise self.unsupported(row)
            is_number = literal.reference is None and literal.label is None
            self.emit(self._register(values[0]), const(literal.bits) if is_number else self.address(literal))
        elif mnemonic in ("push", "pop", "ldmia", "stmia"):
            self._multiple(mnemonic, values[0], values[1:])
        elif mnemonic.startswith(("ldr", "str")):
            address = op("add", self._register(values[1]), self._last_operand(row))
            place, register = Load(address, *_SIZES[mnemonic[3:]]), self._register(values[0])
            self.emit(*((register, place) if mnemonic[0] == "l" else (place, register)))
        elif values and PC not in values[: len(values) - ("#" in row.opcode.operands)]:
            self._arithmetic(row, mnemonic, values)
        else:
            raise self.unsupported(row)
        return after

    def _last_operand(self, row: Row) -> Value:
        assert row.opcode
        return const(row.opcode.values[-1]) if "#" in row.opcode.operands else self._register(row.opcode.values[-1])

    def _arithmetic(self, row: Row, mnemonic: str, values: tuple[int, ...]) -> None:
        if len(values) < 2:
            raise self.unsupported(row)
        left, right = self._register(values[-2]), self._last_operand(row)
        value: Value
        if mnemonic in ("mov", "movs"):
            value = right
        elif mnemonic in _BINARY:
            value = op(_BINARY[mnemonic], left, right)
        elif mnemonic in _UNARY:
            value = op(_UNARY[mnemonic], right)
        elif mnemonic == "negs":
            value = op("neg", right)
        elif mnemonic in ("bics", "tst"):
            value = op("and", left, op("not", right) if mnemonic == "bics" else right)
        elif mnemonic == "rors":
            amount = op("and", right, 31)
            value = op("or", op("shr", left, amount), op("shl", left, op("and", op("neg", amount), 31)))
        elif mnemonic == "adcs":
            value = op("add", op("add", left, right), self._flag("hs", row))
        elif mnemonic == "sbcs":
            value = op("sub", op("sub", left, right), self._flag("lo", row))
        if mnemonic in ("cmp", "subs", "negs"):
            self._set_flags(_of_subtraction(const(0) if mnemonic == "negs" else left, right))
        elif mnemonic == "cmn":
            self._set_flags(_of_subtraction(left, op("neg", right)))
        elif mnemonic == "adds":
            self._set_flags(_of_addition(left, right))
        elif mnemonic == "tst":
            self._set_flags(_of_result(value))
        if mnemonic not in ("cmp", "cmn", "tst"):
            self.emit(self._register(values[0]), value)
        # The flags read the register, so that one written only for them is not taken for an argument.
        if mnemonic.endswith("s") and mnemonic not in ("subs", "negs", "adds"):
            self._set_flags(_of_result(self._register(values[0])))

    def _multiple(self, mnemonic: str, base: int, numbers: tuple[int, ...]) -> None:
        pointer, size = self._register(base), 4 * len(numbers)
        if mnemonic == "push":
            self.emit(pointer, op("add", pointer, -size))
        start = pointer
        if mnemonic == "ldmia" and base in numbers:
            self.emit(start := self.registers["base"], pointer)
        for index, number in enumerate(numbers):
            place = Load(op("add", start, 4 * index), 4)
            if mnemonic in ("push", "stmia"):
                self.emit(place, self._register(number))
            elif number != PC:
                self.emit(self._register(number), place)
        if mnemonic != "push" and start is pointer:
            self.emit(pointer, op("add", pointer, size), implicit=base != SP)

    def _transfer(self, row: Row, after: int) -> int | None:
        assert row.opcode
        flow, mnemonic, values = row.opcode.flow, row.opcode.mnemonic, row.opcode.values
        if flow is Flow.BRANCH and row.label is not None:
            self.finish("branch", self._flag(mnemonic[1:], row), row.label, after)
        elif row.label or (flow is Flow.JUMP and row.label == 0):
            self.finish("goto", None, row.label)
        elif flow is Flow.CALL:
            self._call(self._register(values[0]) if values else self.address(row))
            return after
        elif flow is Flow.JUMP:
            self._call(self.address(row))
            self.finish("return", NOTHING)
        elif flow is Flow.COMPUTED and mnemonic == "mov":
            self.switch(self._register(values[1]), self._table_before(row))
        elif flow is Flow.RETURN:
            self._leave(mnemonic, values)
        else:
            raise self.unsupported(row)
        return None

    def _leave(self, mnemonic: str, values: tuple[int, ...]) -> None:
        if mnemonic == "pop":
            self._multiple(mnemonic, SP, values[1:])
        elif values[-1] != LR:
            register = self._register(values[-1])
            setter = next((step for step in reversed(self.block.steps) if step.target is register), None)
            opcode = self.rows[setter.at].opcode if setter else None
            if not opcode or opcode.mnemonic != "pop":
                self.call(register)
            else:
                # The return address goes in the first register that holds no result.
                self.returns_value = values[-1] != 0
        self.finish("return", NOTHING)

    def _compact_switch(self, row: Row) -> None:
        """The selector is in r0 for GCC's helper. Clang adds the pc to it, after doubling it for halfwords."""
        assert row.opcode
        index: Value = self._register(0 if row.opcode.flow is Flow.CALL else row.opcode.values[1])
        load = self.rows.get(row.offset - 4)
        if row.opcode.flow is not Flow.CALL and load and load.opcode and load.opcode.mnemonic == "ldrh":
            index = op("shr", index, 1)
        self.emit("index", index)
        self.emit("destination", Load(op("add", op("shl", self.registers["index"], 2), self.address(row)), 4))
        self.switch(self.registers["destination"], self.function.cases[row.offset])

    def _table_before(self, row: Row) -> list[int]:
        for earlier in reversed(self.function.rows):
            if earlier.offset < row.offset and earlier.opcode and earlier.opcode.literal_size:
                literal = self.rows.get(earlier.label or -1)
                if literal and literal.reference and (cases := self.table(literal.reference)):
                    return [case & ~1 for case in cases]
                if literal and literal.label:
                    cases, at = [], literal.label
                    while (entry := self.rows.get(at)) and not entry.opcode and entry.label:
                        cases.append(entry.label & ~1)
                        at += 4
                    return cases
        return []

    def _call(self, callee: Value) -> None:
        name = named(self.function.file, callee.symbol, callee.offset)[0].name if isinstance(callee, Address) else ""
        if through := re.fullmatch(r"_call_via_(\w+)", name):
            aliases = {"sb": "r9", "sl": "r10", "fp": "r11", "ip": "r12"}
            self.call(self.registers[aliases.get(through[1], through[1])])
        elif name in ("__aeabi_idivmod", "__aeabi_uidivmod"):
            suffix, operands = "u" * ("uidiv" in name), (self._register(0), self._register(1))
            self.emit("result", op("div" + suffix, *operands))
            self.emit("r1", op("mod" + suffix, *operands), implicit=True)
            self.emit("r0", self.registers["result"], implicit=True)
        elif name in _HELPERS:
            self._helper(*_HELPERS[name])
        else:
            self.call(callee)

    def _helper(self, operation: str, sizes: tuple[int, ...], result: int) -> None:
        halves = ("high", "low")  # The helpers for doubles predate the EABI, and put the upper word first.
        free = iter(self.registers[name] for name in self.abi.arguments)
        arguments = [next(free) if size == 4 else op("pair", next(free), next(free)) for size in sizes]
        size = result if operation in ("fconvert", "itof") else sizes[0]
        self.emit("result", op(operation, *arguments, size=size), wide=result == 8)
        value = self.registers["result"]
        words: list[Value] = [op(half, value) for half in halves] if result == 8 else [value]
        for name, part in zip(self.abi.results, words, strict=False):
            self.emit(name, part, implicit=True)
