"""What the instruction sets share in lowering: building blocks, calls, and the compilers' helper functions."""

from abc import ABC, abstractmethod

from suiko.errors import UnsupportedError
from suiko.machine.data import ProjectSymbols, datum_at
from suiko.machine.function import Function, Row
from suiko.machine.isa import Flow
from suiko.machine.listing import shown_text
from suiko.machine.lowering.abi import Abi
from suiko.machine.lowering.operations import (
    NOTHING,
    RESULT,
    Address,
    Block,
    Call,
    Ending,
    Load,
    Registers,
    Routine,
    Step,
    Value,
    Var,
)
from suiko.machine.references import Reference


class Lowering(ABC):
    abi: Abi

    def __init__(self, function: Function, project: ProjectSymbols) -> None:
        self.function, self.project = function, project
        self.rows = function.by_offset
        self.registers = Registers()
        self.blocks: dict[int, Block] = {}
        # Blocks for what happens on the way from one to another.
        self.edges: list[Block] = []
        self.block = Block(0)
        self.at = 0
        self.returns_value: bool | None = None
        self._pending: list[int] = []
        self._leaders: set[int] = set()

    @abstractmethod
    def lower(self, row: Row) -> int | None:
        """Add a row's steps. Gives the offset to go on from, or None if it ended the block."""

    @abstractmethod
    def leaders(self) -> set[int]:
        """Offsets that jumps lead to."""

    def routine(self) -> Routine:
        self._leaders = self.leaders()
        self.block_at(0)
        while self._pending:
            offset: int | None = self._pending.pop()
            self.block = self.blocks[offset or 0]
            while offset is not None:
                self.at, row = offset, self.rows.get(offset)
                if row is None or row.opcode is None:
                    if not self._after_call(offset):
                        raise UnsupportedError(f"Control reaches offset {offset:#x}, which is not code.")
                    self.finish("return", NOTHING)
                    break
                offset = self.lower(row)
                if offset in self._leaders or offset in self.blocks:
                    self.finish("goto", None, offset)
                    break
        return Routine(
            sorted([*self.blocks.values(), *self.edges], key=lambda block: block.at),
            self.registers,
            self.abi,
            self.returns_value,
        )

    def _after_call(self, offset: int) -> bool:
        """Nothing need follow a call that never returns."""
        row = self.rows.get(offset - 4 - 4 * self.function.isa.has_delay_slots)
        return bool(row and row.opcode and row.opcode.flow is Flow.CALL)

    def block_at(self, offset: int) -> Block:
        if offset not in self.blocks:
            self.blocks[offset] = Block(offset)
            self._pending.append(offset)
        return self.blocks[offset]

    def emit(self, target: Var | Load | str | None, value: Value, implicit: bool = False, wide: bool = False) -> None:
        target = self.registers[target] if isinstance(target, str) else target
        self.block.steps.append(Step(target, value, self.at, (self.at,), implicit, wide))

    def finish(self, kind: Ending, value: Value | None, *successors: int | None) -> None:
        if value is not None:
            self.emit(None, value)
        self.block.kind = kind
        self.block.successors = [self.block_at(offset) for offset in successors if offset is not None]

    def call(self, callee: Value) -> None:
        self.emit(RESULT, Call((callee,), self.at))

    def address(self, row: Row) -> Address:
        if row.reference:
            return Address(row.reference.symbol, row.reference.addend)
        return Address(self.function.symbol, (row.label or 0) & ~1)

    def table(self, reference: Reference) -> list[int]:
        """The offsets in a jump table that lies outside the code, perhaps in another object."""
        function, symbol = self.function, reference.symbol
        places = [(function.file, symbol)] if symbol.is_defined else self.project.definitions(symbol.name)
        for file, found in places[:1]:
            datum = datum_at(file, found, reference.addend)
            cases: list[int] = []
            for at, pointer in datum.pointers(0, datum.end - datum.offset).items():
                if file is not function.file:
                    pointer = pointer._replace(symbol=function.file.by_name.get(pointer.symbol.name, symbol))
                if (label := function.label_of(pointer)) is None or at != 4 * len(cases):
                    break
                cases.append(label)
            return cases
        return []

    def switch(self, selector: Value, cases: list[int]) -> None:
        if not cases:
            raise UnsupportedError(
                f"The jump table used at offset {self.at:#x} is not in any of the project's objects."
            )
        self.block.cases = list(range(len(cases)))
        self.finish("switch", selector, *cases, cases[-1])

    def unsupported(self, row: Row) -> UnsupportedError:
        return UnsupportedError(f"`{shown_text(self.function, row)}` at offset {row.offset:#x} has no spelling in C.")
