"""Writes steps as statements.

u16[arg0 + 10] = u16[arg0 + 10] + -1        thing->timer--;
"""

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.tree import Expr, Stmt
from suiko.lift.control.structure import Structure, Writer
from suiko.lift.emit.calls import CallWriter
from suiko.lift.ir.bitfields import written_bits
from suiko.lift.types.uses import is_block
from suiko.lift.types.writing import Writing
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import NOTHING, Block, Const, Entry, Load, Step, Value, Var


def write_statements(writing: Writing) -> None:
    """Writes the blocks in their order: as loops and branches where they nest, and with `goto` where they do not."""
    statements = _StatementWriter(writing)
    writer = Writer(statements.statements, statements.condition, statements.integer, statements.leave)
    writing.body = tree.Block(tuple(Structure(writing.state.blocks, writer).statements()))


class _StatementWriter(CallWriter):
    def statements(self, block: Block) -> list[Stmt]:
        found: list[Stmt] = []
        for step in block.body:
            # A parameter's arrival is no statement.
            if type(step.value) is not Entry and not _is_idle(node := self._effect(step)):
                found.append(tree.Evaluate(node, origin=step.origin))
        return found

    def _effect(self, step: Step) -> Expr:
        if type(step.target) is Var:
            return self.assignment(step.target, step.value)
        if type(step.target) is Load:
            return self._store(step.target, step.value)
        return self.value(step.value)

    def _store(self, place: Load, value: Value) -> Expr:
        if self.is_misaligned(place) or (type(value) is Load and place.size == WORD and self.is_misaligned(value)):
            return self.misaligned_store(place, value)
        if written := written_bits(place, value):
            bits, new_value = written
            if field := self.bit_field(bits):
                return build.assignment(field, self.integer(new_value, bits.width))
            # GCC stores a whole halfword as it does a bit-field, if it has to keep an index apart.
            if self.traits.shortens and bits.width == 8 * place.size and type(new_value) is Const:
                value = new_value
        copied = self.typer(self.lvalue(value)) if type(value) is Load and is_block(value) else None
        target = self.lvalue(place, copied, writes=True)
        return build.assignment(target, self.converted(value, self.typer(target)))

    def leave(self, block: Block) -> Stmt:
        step = block.steps[-1]
        if step.value == NOTHING or (self.traits.may_omit_result and self._is_never_set(step.value)):
            return tree.Return(self.writing.result, origin=step.origin)
        return tree.Return(self.converted(step.value, self.writing.returns), origin=step.origin)

    def _is_never_set(self, value: Value) -> bool:
        if type(value) is not Var or value.is_parameter:
            return False
        return value not in self.writing.flow.writes and value not in self.writing.narrow


def _is_idle(node: Expr) -> bool:
    """`x = x`, which is left of a copy between two variables that share a name."""
    if not isinstance(node, tree.Assign) or node.op:
        return False
    return isinstance(node.value, tree.Name) and text(node.target) == node.value.name
