"""Prints the tree. `text` is flat and cached, for the search; `pretty` only indents it."""

from functools import lru_cache

from suiko.c import tree
from suiko.c.tree import Binary, Block, Expr, Node
from suiko.c.types import Array, Float, Int, Pointer, Signature, Struct, Type

BINARY_PRECEDENCE = {
    op: level
    for level, ops in enumerate(("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"), start=4)
    for op in ops.split()
} | {",": 1}
_ASSIGNMENT, _CONDITIONAL, _UNARY, _POSTFIX = 2, 3, 14, 15
_INT_NAMES = {1: "char", 2: "short", 4: "int", 8: "long long"}


def declarator(ctype: Type, inner: str = "") -> str:
    """A declaration of `inner`, or the type's name if there is none."""
    if not ctype.alias:
        if isinstance(ctype, Pointer):
            inner = f"*{ctype.qualifiers} {inner}".rstrip() if ctype.qualifiers else f"*{inner}"
            wraps = isinstance(ctype.to, Array | Signature) and not ctype.to.alias
            return declarator(ctype.to, f"({inner})" if wraps else inner)
        if isinstance(ctype, Array):
            return declarator(ctype.of, f"{inner}[{'' if ctype.count is None else number(ctype.count)}]")
        if isinstance(ctype, Signature):
            listed = [declarator(parameter) for parameter in ctype.parameters or ()] + ["..."] * ctype.variadic
            return declarator(ctype.returns, f"{inner}({', '.join(listed) or 'void' * (ctype.parameters is not None)})")
    return " ".join(filter(None, (ctype.qualifiers, ctype.alias or _specifier(ctype), inner)))


def _specifier(ctype: Type) -> str:
    if isinstance(ctype, Int):
        return ("unsigned " if not ctype.signed else "signed " * (ctype.size == 1)) + _INT_NAMES[ctype.size]
    if isinstance(ctype, Struct):
        return f"{'union' if ctype.is_union else 'struct'} {ctype.tag}"
    return ("float" if ctype.size == 4 else "double") if isinstance(ctype, Float) else "void"


@lru_cache(maxsize=4096)
def number(value: int) -> str:
    """Decimal where a person would count, hexadecimal where they would think in bits."""
    size = abs(value)
    if size < 16 or (size <= 100000 and size % 10 == 0 and size % 16):
        return str(value)
    return f"{'-' * (value < 0)}0x{size:X}"


def _level(node: Expr) -> int:
    if isinstance(node, Binary):
        return BINARY_PRECEDENCE[node.op]
    if isinstance(node, tree.Unary | tree.Cast | tree.SizeOf):
        return _UNARY
    if isinstance(node, tree.Assign | tree.Conditional):
        return _ASSIGNMENT if isinstance(node, tree.Assign) else _CONDITIONAL
    return _POSTFIX


def _operand(node: Expr, level: int) -> str:
    return text(node) if _level(node) >= level else f"({text(node)})"


def _side(parent: Binary, node: Expr, level: int) -> str:
    """Adds the brackets that `-Wparentheses` asks for: some projects make it an error."""
    if isinstance(node, Binary) and node.op != parent.op:
        mixed = parent.op in ("|", "^", "&", "<<", ">>") or (parent.op, node.op) == ("||", "&&")
        level = _UNARY if mixed else level
    if parent.op in ("==", "!=", "<", ">", "<=", ">="):
        level = max(level, BINARY_PRECEDENCE["<<"])
    return _operand(node, level)


def _truth(node: Expr) -> str:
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
            level, gap = BINARY_PRECEDENCE[node.op], " " * (node.op != ",")
            return f"{_side(node, node.left, level)}{gap}{node.op} {_side(node, node.right, level + 1)}"
        case tree.Assign():
            return f"{_operand(node.target, _UNARY)} {node.op}= {_operand(node.value, _ASSIGNMENT)}"
        case tree.Call():
            return f"{_operand(node.callee, _POSTFIX)}({', '.join(_operand(a, _ASSIGNMENT) for a in node.arguments)})"
        case tree.Cast():
            return f"({declarator(node.type)}){_operand(node.operand, _UNARY)}"
        case tree.Index():
            return f"{_operand(node.base, _POSTFIX)}[{text(node.index)}]"
        case tree.Unary():
            operand = _operand(node.operand, _UNARY)
            fuses = node.op == "sizeof" or (operand[0] in "+-&" and operand[0] == node.op[-1])
            return f"{node.op}({text(node.operand)})" if fuses else node.op + operand
        case tree.Postfix():
            return _operand(node.operand, _POSTFIX) + node.op
        case tree.Conditional():
            condition = _operand(node.condition, _CONDITIONAL + 1)
            return f"{condition} ? {_operand(node.then, _CONDITIONAL)} : {_operand(node.otherwise, _CONDITIONAL)}"
    assert isinstance(node, tree.SizeOf)
    return f"sizeof({declarator(node.type)})"


def _statement(node: Node) -> str:
    match node:
        case Block():
            return _block(node)
        case tree.Evaluate():
            return text(node.value) + ";"
        case tree.If():
            head = f"if ({_truth(node.condition)}) {text(node.then)}"
            if node.otherwise is None:
                return head
            chained = len(node.otherwise.items) == 1 and isinstance(node.otherwise.items[0], tree.If)
            return f"{head} else {text(node.otherwise.items[0] if chained else node.otherwise)}"
        case tree.Function():
            listed = [text(parameter)[:-1] for parameter in node.parameters] + ["..."] * node.variadic
            head = declarator(node.returns, f"{node.convention} {node.name}({', '.join(listed) or 'void'})".lstrip())
            return f"{node.storage} {head} {text(node.body)}".lstrip()
        case tree.Declare():
            parts = [node.prefix, node.storage, declarator(node.type, node.name), node.suffix]
            parts += [f": {node.width}"] if node.width is not None else []
            parts += [f"= {_operand(node.initial, _ASSIGNMENT)}"] if node.initial else []
            return " ".join(filter(None, parts)) + ";"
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


def _loop(node: tree.Loop) -> str:
    condition = _truth(node.condition) if node.condition else ""
    if node.form == "for":
        start, step = (text(part) if part else "" for part in (node.start, node.step))
        return f"for ({start};{f' {condition}'.rstrip()};{f' {step}'.rstrip()}) {text(node.body)}"
    if node.form == "do":
        return f"do {text(node.body)} while ({condition});"
    return f"while ({condition}) {text(node.body)}"


def _block(node: Block) -> str:
    parts = ["{"]
    for item in node.items:
        parts += (" " if item.shares_line and len(parts) > 1 else "\n", item.printed or text(item))
    if node.items and isinstance(node.items[-1], tree.Label | tree.Case):
        parts.append(";")  # A label needs a statement.
    parts.append("\n}")
    return "".join(parts)


def pretty(node: Node) -> str:
    lines: list[str] = []
    steps: list[int] = []
    for line in text(node).split("\n"):
        line = line.strip()
        if line.startswith("}") and steps:
            steps.pop()
        is_label = line.rstrip(";").endswith(":")
        lines.append("    " * (sum(steps) - is_label) + line if line else "")
        if line.endswith("{"):
            steps.append(2 if line.startswith("switch") else 1)
    return "\n".join(lines)
