"""The IR as text, the same on every run.

    block 1:
        0x0002  r1.1 = u16[arg0 + 10]
        0x0004  if r1.1 != 0 goto 3 else 2

Each step has the offset of its instruction. A variable is named for its register, and numbered in order of appearance.
"""

from collections import Counter

from suiko.c import tree
from suiko.c.printer import declarator, pretty, text
from suiko.lift.state import State
from suiko.lift.types.writing import Writing
from suiko.machine.lowering.operations import (
    NOTHING,
    Address,
    Block,
    Call,
    Const,
    Entry,
    Frame,
    Load,
    Op,
    Step,
    Value,
    Var,
)
from suiko.machine.lowering.operators import Operator

# Other operators are written like calls, by their names.
_INFIX = {
    Operator.ADD: "+",
    Operator.SUB: "-",
    Operator.MUL: "*",
    Operator.AND: "&",
    Operator.OR: "|",
    Operator.XOR: "^",
    Operator.SHL: "<<",
    Operator.EQ: "==",
    Operator.NE: "!=",
    Operator.LT: "<",
    Operator.LE: "<=",
    Operator.GT: ">",
    Operator.GE: ">=",
    Operator.LAND: "&&",
    Operator.LOR: "||",
}
_LARGEST_DECIMAL = 255


def printed(seen: State | Writing) -> str:
    """The IR; once there are types, with those; and once there is C, that in its place."""
    if isinstance(seen, State):
        return _Printer(seen).blocks()
    if seen.unit:
        return pretty(seen.unit)
    if seen.body.items:
        name = seen.setting.function.name
        return pretty(tree.Unit(tree.Block(()), tree.Function(name, seen.returns, tuple(seen.parameters), seen.body)))
    printer = _Printer(seen.state)
    blocks = printer.blocks()
    variables = dict.fromkeys([*seen.flow.writes, *seen.flow.reads])
    return "".join(f"{printer.value(variable)}: {_what_is_known(seen, variable)}\n" for variable in variables) + blocks


def _what_is_known(writing: Writing, variable: Var) -> str:
    """Its declaration; or, before it has one, what inference found."""
    if written := writing.variables.get(variable):
        return declarator(writing.typer(written), text(written))
    known = writing.uses.of(variable)
    facts = [f"the context says {declarator(known.type)}"] if known.type else []
    facts += [f"{access.size}-byte access at {_number(access.offset)}" for access in known.accesses]
    facts += [f"address taken at {_number(part.offset)}" for part in known.parts]
    if known.float_size:
        facts.append("float")
    elif known.sign_votes:
        facts.append("signed" if known.sign_votes > 0 else "unsigned")
    return ", ".join(facts) or "nothing is known"


def _number(value: int) -> str:
    return str(value) if abs(value) <= _LARGEST_DECIMAL else hex(value)


class _Printer:
    def __init__(self, state: State) -> None:
        self._state = state
        self._numbers = {block: number for number, block in enumerate(state.blocks)}
        self._names = {variable: name for name, variable in state.registers.items()}
        for entry, variable in state.interface.parameters.items():
            self._names[variable] = f"{'farg' if entry.floating else 'arg'}{entry.word}"
        self._counts: Counter[str] = Counter()

    def blocks(self) -> str:
        lines = [f"object at frame{found.start:+}: {found.size} bytes" for found in self._state.frame.objects]
        for block in self._state.blocks:
            lines.append(f"block {self._numbers[block]}:")
            lines += [self._line(step.at, self._step(step)) for step in block.body]
            lines.append(self._ending(block))
        return "\n".join(lines) + "\n"

    @staticmethod
    def _line(at: int, said: str) -> str:
        return f"    {at:#06x}  {said}" if at >= 0 else f"            {said}"

    def _step(self, step: Step) -> str:
        value = self.value(step.value)
        return value if step.target is None else f"{self.value(step.target)} = {value}"

    def _ending(self, block: Block) -> str:
        targets = [self._numbers[successor] for successor in block.successors]
        if block.kind == "goto":
            return self._line(-1, f"goto {targets[0]}")
        last = block.steps[-1]
        if block.kind == "return":
            return self._line(last.at, "return" if last.value == NOTHING else f"return {self.value(last.value)}")
        if block.kind == "branch":
            return self._line(last.at, f"if {self.value(last.value)} goto {targets[0]} else {targets[1]}")
        cases = "".join(f"{case}: {target}, " for case, target in zip(block.cases, targets, strict=False))
        return self._line(last.at, f"switch {self.value(last.value)} goto {{{cases}default: {targets[-1]}}}")

    def value(self, value: Value) -> str:
        match value:
            case Var():
                return self._variable(value)
            case Const():
                return _number(value.value)
            case Address():
                return f"&{value.symbol.name}" + (f"{value.offset:+}" if value.offset else "")
            case Frame():
                return f"frame{value.offset:+}"
            case Entry():
                return f"{'float ' if value.floating else ''}argument {value.word}"
            case Load():
                kind = "f" if value.floating else "s" if value.signed else "u"
                return f"{'volatile ' if value.volatile else ''}{kind}{8 * value.size}[{self.value(value.address)}]"
            case Call():
                return f"call {self._operand(value.args[0])}({', '.join(map(self.value, value.args[1:]))})"
            case Op() if value.operator in _INFIX:
                return f" {_INFIX[value.operator]} ".join(map(self._operand, value.args))
            case Op():
                return f"{value.operator}({', '.join(map(self.value, value.args))})"

    def _operand(self, value: Value) -> str:
        is_infix = type(value) is Op and value.operator in _INFIX
        return f"({self.value(value)})" if is_infix else self.value(value)

    def _variable(self, variable: Var) -> str:
        if variable not in self._names:
            self._counts[variable.register] += 1
            self._names[variable] = f"{variable.register}.{self._counts[variable.register]}"
        return self._names[variable]
