"""Writes steps as statements."""

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.tree import Stmt
from suiko.lift.control.structure import Structure, Writer
from suiko.lift.emit.calls import CallWriter
from suiko.lift.ir.algebra import operands
from suiko.lift.ir.bitfields import written_bits
from suiko.lift.types.writing import Writing
from suiko.machine.lowering.operations import NOTHING, Block, Entry, Load, Step, Var
from suiko.machine.lowering.operators import Operator


def write_statements(writing: Writing) -> None:
    """Writes the blocks in their order, as loops and branches where they nest and with `goto` where they do not."""
    statements = _StatementWriter(writing)
    writer = Writer(statements.statements, statements.condition, statements.integer, statements.leave)
    writing.body = tree.Block(tuple(Structure(writing.state.blocks, writer).statements()))


class _StatementWriter(CallWriter):
    def statements(self, block: Block) -> list[Stmt]:
        steps = (step for step in block.body if type(step.value) is not Entry)
        effects = [(self._effect(step), step.origin) for step in steps]
        return [tree.Evaluate(node, origin=origin) for node, origin in effects if not _is_idle(node)]

    def _effect(self, step: Step) -> tree.Expr:
        target, value = step.target, step.value
        if type(target) is Var:
            return self.assignment(target, value)
        if type(target) is not Load:
            return self.value(value)
        if self.is_misaligned(target) or (type(value) is Load and self.is_misaligned(value) and target.size == 4):
            return self.misaligned_store(target, value)
        if (written := written_bits(target, value)) and (field := self.bit_field(written[0])):
            return build.assignment(field, self.integer(written[1], written[0].width))
        is_block = type(value) is Load and operands(value.address, Operator.BLOCK)
        source_type = self.typer(self.lvalue(value)) if is_block and type(value) is Load else None
        node = self.lvalue(target, source_type, writes=True)
        return build.assignment(node, self.converted(value, self.typer(node)))

    def leave(self, block: Block) -> Stmt:
        step = block.steps[-1]
        # Old compilers let a function with a result end without one.
        is_unset = (
            type(step.value) is Var and step.value not in self.writing.flow.writes and not step.value.is_parameter
        )
        if step.value == NOTHING or (
            is_unset and step.value not in self.narrow and self.setting.traits.may_omit_result
        ):
            return tree.Return(self.writing.result, origin=step.origin)
        return tree.Return(self.converted(step.value, self.writing.returns), origin=step.origin)


def _is_idle(node: tree.Expr) -> bool:
    return (
        isinstance(node, tree.Assign)
        and not node.op
        and isinstance(node.value, tree.Name)
        and text(node.target) == node.value.name
    )
