"""Prints the tree. `text` is flat and cached, for the search; `pretty` only indents it."""

from collections.abc import Iterable
from functools import lru_cache

from suiko.c import tree
from suiko.c.tree import Binary, Block, Expr, Node
from suiko.c.types import Array, Float, Int, Pointer, Signature, Struct, Type

# A higher level binds more tightly.
BINARY_PRECEDENCE = {
    ",": 1,
    "||": 4,
    "&&": 5,
    "|": 6,
    "^": 7,
    "&": 8,
    "==": 9, "!=": 9,
    "<": 10, ">": 10, "<=": 10, ">=": 10,
    "<<": 11, ">>": 11,
    "+": 12, "-": 12,
    "*": 13, "/": 13, "%": 13,
}  # fmt: skip
_ASSIGNMENT, _CONDITIONAL, _UNARY, _POSTFIX = 2, 3, 14, 15
_SHIFT = BINARY_PRECEDENCE["<<"]
_BITWISE = frozenset({"|", "^", "&", "<<", ">>"})
_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">="})
# Above this, a multiple of ten is more likely an address or a mask than a count.
_LARGEST_ROUND_NUMBER = 100_000
_INDENT = "    "
_INT_NAMES = {1: "char", 2: "short", 4: "int", 8: "long long"}


def declarator(ctype: Type, inner: str = "") -> str:
    """A declaration of `inner`, or the type's name if there is none.

    C writes a type around its name, so each step wraps `inner`: `p`, then `(*p)`, `(*p)[4]` and `int (*p)[4]`.
    """
    if not ctype.alias:
        if isinstance(ctype, Pointer):
            inner = f"*{ctype.qualifiers} {inner}".rstrip() if ctype.qualifiers else f"*{inner}"
            needs_brackets = isinstance(ctype.to, Array | Signature) and not ctype.to.alias
            return declarator(ctype.to, f"({inner})" if needs_brackets else inner)
        if isinstance(ctype, Array):
            count = "" if ctype.count is None else number(ctype.count)
            return declarator(ctype.of, f"{inner}[{count}]")
        if isinstance(ctype, Signature):
            is_old_style = ctype.parameters is None
            listed = "" if is_old_style else _parameter_list(map(declarator, ctype.parameters or ()), ctype.variadic)
            return declarator(ctype.returns, f"{inner}({listed})")
    return " ".join(filter(None, (ctype.qualifiers, ctype.alias or _specifier(ctype), inner)))


def _parameter_list(parameters: Iterable[str], is_variadic: bool) -> str:
    return ", ".join([*parameters, "..."] if is_variadic else parameters) or "void"


def _specifier(ctype: Type) -> str:
    if isinstance(ctype, Int):
        name = _INT_NAMES[ctype.size]
        if not ctype.signed:
            return f"unsigned {name}"
        return "signed char" if name == "char" else name
    if isinstance(ctype, Struct):
        return f"{'union' if ctype.is_union else 'struct'} {ctype.tag}"
    if isinstance(ctype, Float):
        return "float" if ctype.size == 4 else "double"
    return "void"


@lru_cache(maxsize=4096)
def number(value: int) -> str:
    """Decimal where a person would count, hexadecimal where they would think in bits."""
    size = abs(value)
    is_round = size <= _LARGEST_ROUND_NUMBER and size % 10 == 0 and size % 16 != 0
    if size < 16 or is_round:
        return str(value)
    return f"-0x{size:X}" if value < 0 else f"0x{size:X}"


def _precedence(node: Expr) -> int:
    if isinstance(node, Binary):
        return BINARY_PRECEDENCE[node.op]
    if isinstance(node, tree.Unary | tree.Cast | tree.SizeOf):
        return _UNARY
    if isinstance(node, tree.Assign | tree.Conditional):
        return _ASSIGNMENT if isinstance(node, tree.Assign) else _CONDITIONAL
    return _POSTFIX


def _operand(node: Expr, level: int) -> str:
    """In brackets, unless it binds at least as tightly as the level."""
    return text(node) if _precedence(node) >= level else f"({text(node)})"


def _side(parent: Binary, node: Expr, level: int) -> str:
    """Adds the brackets that `-Wparentheses` asks for: some projects make it an error."""
    if isinstance(node, Binary) and node.op != parent.op:
        # `a | (b & c)`, `a << (b + c)` and `a || (b && c)`.
        is_easily_misread = parent.op in _BITWISE or (parent.op == "||" and node.op == "&&")
        level = _UNARY if is_easily_misread else level
    # `(a < b) == c`.
    if parent.op in _COMPARISONS:
        level = max(level, _SHIFT)
    return _operand(node, level)


def _condition(node: Expr) -> str:
    """An assignment gets a second pair of brackets, to show that it is meant."""
    return _operand(node, _CONDITIONAL) if isinstance(node, tree.Assign) else text(node)


def text(node: Node) -> str:
    if node.printed is None:
        node.printed = _expression(node) if isinstance(node, Expr) else _statement(node)
    return node.printed


def _expression(node: Expr) -> str:
    match node:
        case tree.Name():
            return node.name
        case tree.Constant():
            return node.spelling
        case tree.Field():
            return f"{_operand(node.base, _POSTFIX)}{'->' if node.arrow else '.'}{node.name}"
        case Binary():
            # They all group to the left, so on the right even the same level needs brackets.
            level = BINARY_PRECEDENCE[node.op]
            left, right = _side(node, node.left, level), _side(node, node.right, level + 1)
            return f"{left}, {right}" if node.op == "," else f"{left} {node.op} {right}"
        case tree.Assign():
            return f"{_operand(node.target, _UNARY)} {node.op}= {_operand(node.value, _ASSIGNMENT)}"
        case tree.Call():
            arguments = ", ".join([_operand(argument, _ASSIGNMENT) for argument in node.arguments])
            return f"{_operand(node.callee, _POSTFIX)}({arguments})"
        case tree.Cast():
            return f"({declarator(node.type)}){_operand(node.operand, _UNARY)}"
        case tree.Index():
            return f"{_operand(node.base, _POSTFIX)}[{text(node.index)}]"
        case tree.Unary():
            return _unary(node)
        case tree.Postfix():
            return _operand(node.operand, _POSTFIX) + node.op
        case tree.Conditional():
            condition = _operand(node.condition, _CONDITIONAL + 1)
            return f"{condition} ? {_operand(node.then, _CONDITIONAL)} : {_operand(node.otherwise, _CONDITIONAL)}"
    assert isinstance(node, tree.SizeOf)
    return f"sizeof({declarator(node.type)})"


def _unary(node: tree.Unary) -> str:
    operand = _operand(node.operand, _UNARY)
    # Without brackets, `-(-x)` would read as `--x`.
    would_fuse = node.op == "sizeof" or (operand[0] in "+-&" and operand[0] == node.op[-1])
    return f"{node.op}({text(node.operand)})" if would_fuse else node.op + operand


def _statement(node: Node) -> str:
    match node:
        case Block():
            return _block(node)
        case tree.Evaluate():
            return text(node.value) + ";"
        case tree.If():
            return _if(node)
        case tree.Function():
            return _function(node)
        case tree.Declare():
            return _declaration(node)
        case tree.Loop():
            return _loop(node)
        case tree.Return():
            return f"return {text(node.value)};" if node.value else "return;"
        case tree.Switch():
            return f"switch ({text(node.value)}) {text(node.body)}"
        case tree.Case():
            return f"case {text(node.value)}:" if node.value else "default:"
        case tree.Label():
            return node.name + ":"
        case tree.Jump():
            return f"{node.keyword} {node.label}".rstrip() + ";"
        case tree.Verbatim():
            return node.text
        case tree.StructDefinition():
            return "\n".join([f"struct {node.tag} {{", *map(text, node.members), "};\n"])
    assert isinstance(node, tree.Unit)
    return f"{preamble_text(node)}\n\n{text(node.function)}\n".lstrip()


def preamble_text(unit: tree.Unit) -> str:
    return text(unit.preamble)[2:-2].strip()


def _function(node: tree.Function) -> str:
    parameters = _parameter_list([text(parameter).removesuffix(";") for parameter in node.parameters], node.variadic)
    if node.is_old_style:
        parameters = ", ".join(parameter.name for parameter in node.parameters)
    head = declarator(node.returns, f"{node.convention} {node.name}({parameters})".lstrip())
    if node.is_old_style:
        head = " ".join([head, *map(text, node.parameters)])
    return f"{node.storage} {head} {text(node.body)}".lstrip()


def _declaration(node: tree.Declare) -> str:
    parts = [node.prefix, node.storage, declarator(node.type, node.name), node.suffix]
    if node.width is not None:
        parts.append(f": {node.width}")
    if node.initial:
        parts.append(f"= {_operand(node.initial, _ASSIGNMENT)}")
    return " ".join(filter(None, parts)) + ";"


def _if(node: tree.If) -> str:
    head = f"if ({_condition(node.condition)}) {text(node.then)}"
    if node.otherwise is None:
        return head
    is_else_if = len(node.otherwise.items) == 1 and isinstance(node.otherwise.items[0], tree.If)
    return f"{head} else {text(node.otherwise.items[0] if is_else_if else node.otherwise)}"


def _loop(node: tree.Loop) -> str:
    condition = _condition(node.condition) if node.condition else ""
    if node.form == "do":
        return f"do {text(node.body)} while ({condition});"
    if node.form == "while":
        return f"while ({condition}) {text(node.body)}"
    start = text(node.start) if node.start else ""
    test = f" {condition}" if condition else ""
    step = f" {text(node.step)}" if node.step else ""
    return f"for ({start};{test};{step}) {text(node.body)}"


def _block(node: Block) -> str:
    parts = ["{"]
    for item in node.items:
        follows_on_line = item.shares_line and len(parts) > 1
        # An edit leaves most of a block's statements as they were, and a call for each would show in the search's time.
        parts += (" " if follows_on_line else "\n", item.printed or text(item))
    if node.items and isinstance(node.items[-1], tree.Label | tree.Case):
        parts.append(";")  # A label needs a statement.
    parts.append("\n}")
    return "".join(parts)


def pretty(node: Node) -> str:
    """A label stands one step to the left, so a `switch` indents by two."""
    lines: list[str] = []
    # For each block that is open, how many steps it indents by.
    steps: list[int] = []
    for line in text(node).split("\n"):
        line = line.strip()
        if line.startswith("}") and steps:
            steps.pop()
        is_label = line.rstrip(";").endswith(":")
        depth = sum(steps) - 1 if is_label else sum(steps)
        lines.append(_INDENT * depth + line if line else "")
        if line.endswith("{"):
            steps.append(2 if line.startswith("switch") else 1)
    return "\n".join(lines)
