"""A wrong name, member, operator or type; arguments in the wrong order; a cast or a `!` too many or too few."""

from collections.abc import Iterator
from itertools import combinations

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS, literal_value
from suiko.c.tree import Binary, Expr
from suiko.c.types import DOUBLE, FLOAT, Array, Float, Int, Pointer, Signature, Struct, Type, Void, decayed
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.mistakes.clues import Clues, Correction

# The name of the edit, how likely it is, and what replaces the node.
_Offers = Iterator[tuple[str, float, tree.Node]]
_SURE, _LIKELY, _PLAUSIBLE, _POSSIBLE, _UNLIKELY = 10.0, 4.0, 2.0, 1.0, 0.3
_OF_NUMBERS, _OF_INTEGERS = ("+", "-", "*", "/"), ("%", "&", "|", "^", "<<", ">>")
_CONFUSED = [{"+", "-"}, {"*", "/"}, {"/", "%"}, {"&", "|"}, {"|", "^"}, {"<<", ">>"}, {"", "+"}, {"", "|"}]
_MOST_ADDED = 3


def corrections(draft: Draft, clues: Clues) -> Iterator[Correction]:
    for node in draft.nodes[draft.order[draft.function] :]:
        for name, likelihood, new in _offers(draft, clues, node):
            yield Correction(name, likelihood, node, Edit({node: new}))


def _offers(draft: Draft, clues: Clues, node: tree.Node) -> _Offers:
    match node:
        case tree.Name():
            yield from _other_names(draft, clues, node)
        case tree.Field():
            yield from _other_members(draft, clues, node)
        case Binary() | tree.Assign():
            yield from _other_operators(draft, node)
        case tree.Unary(op="++" | "--") | tree.Postfix():
            yield "correct_operator", _LIKELY, tree.altered(node, op="--" if node.op == "++" else "++")
            yield (
                "correct_operator",
                _POSSIBLE,
                (tree.Unary if type(node) is tree.Postfix else tree.Postfix)(node.op, node.operand),
            )
        case tree.Unary(op="-" | "~" | "!"):
            yield "correct_operator", _PLAUSIBLE, node.operand
            yield from (("correct_operator", _UNLIKELY, tree.Unary(op, node.operand)) for op in "-~!" if op != node.op)
        case tree.Call():
            yield from _other_orders(draft, node)
        case tree.Conditional():
            yield "correct_order", _PLAUSIBLE, tree.Conditional(node.condition, node.otherwise, node.then)
        case tree.Declare() if draft.is_local(node):
            yield from (
                ("correct_type", likelihood, tree.altered(node, type=other))
                for likelihood, other in _other_types(draft, node)
            )
    if isinstance(node, Expr) and draft.is_value(node) and literal_value(node) is None:
        yield from _with_more(draft, clues, node)


def _other_types(draft: Draft, local: tree.Declare) -> Iterator[tuple[float, Type]]:
    """Those that the search's own rewrite leaves out: of what has its address taken, of elements, and floats."""
    integers = [draft.scope.integer(size, signed) for size in (4, 2, 1) for signed in (True, False)]
    match local.type:
        case Int():
            yield from ((_PLAUSIBLE, other) for other in integers)
            yield _UNLIKELY, draft.scope.spelled(FLOAT)
        case Float():
            yield from (
                (_POSSIBLE, other) for other in (draft.scope.spelled(FLOAT), draft.scope.spelled(DOUBLE), integers[0])
            )
        case Pointer(to=Int()):
            yield from ((_POSSIBLE, Pointer(other)) for other in integers)
        case Array(of=Int()):
            yield from ((_POSSIBLE, Array(other, local.type.count)) for other in integers)


def could_replace(old: Type, new: Type) -> bool:
    """Whether the C would still compile, with no warning: some projects make those errors."""
    if isinstance(old, Int | Float):
        return isinstance(new, Int | Float)
    if isinstance(old, Signature):
        return isinstance(new, Signature) and len(old.parameters or ()) == len(new.parameters or ())
    if isinstance(old, Array) and isinstance(new, Array):
        return could_replace(old.of, new.of)
    old, new = decayed(old), decayed(new)
    is_untyped = isinstance(old, Pointer) and isinstance(new, Pointer) and Void in (type(old.to), type(new.to))
    return old == new or is_untyped


def _fits(draft: Draft, node: Expr, new: Type) -> bool:
    """In the node's place. Before a member's name, any struct will do that has such a member."""
    parent = draft.parent[node]
    if isinstance(parent, tree.Field):
        owner = new.to if isinstance(new, Pointer) and parent.arrow else None if parent.arrow else new
        return isinstance(owner, Struct) and any(member.name == parent.name for member in draft.scope.members(owner))
    if isinstance(parent, tree.Unary) and parent.op == "&":
        return isinstance(new, Struct | Array) or could_replace(draft.typer(node), new)
    if isinstance(parent, tree.Postfix):
        return isinstance(new, Int | Pointer)
    if isinstance(parent, tree.Cast):
        return not isinstance(new, Struct | Signature)
    # Some compilers let a value of the wrong type pass.
    return any(could_replace(old, new) for old in (draft.typer(node), _expected(draft, node)) if old)


def _expected(draft: Draft, node: Expr) -> Type | None:
    """The type that its place asks for."""
    match draft.parent[node]:
        case tree.Return():
            return draft.function.returns
        case tree.Declare(type=ctype):
            return ctype
        case tree.Call() as call if node in call.arguments and (signature := draft.typer.signature(call)):
            return dict(zip(call.arguments, signature.parameters or (), strict=False)).get(node)
        case tree.Assign() | Binary() as pair:
            return next(
                draft.typer(side) for side in tree.children(pair) if isinstance(side, Expr) and side is not node
            )
    return None


def is_unset(draft: Draft, local: tree.Declare) -> bool:
    """Whether the first thing done with it is to read it."""
    uses = draft.uses_of(local.name)
    is_scalar = isinstance(local.type, Int | Float | Pointer)
    return is_scalar and draft.is_local(local) and not local.initial and bool(uses) and not draft.is_written(uses[0])


def locals_at(draft: Draft, node: tree.Node) -> list[tree.Declare]:
    """Those that are in scope there."""
    around = set(draft.ancestors(node))
    return [
        local
        for local in draft.locals.values()
        if draft.parent[local] in around and local not in around and draft.order[local] < draft.order[node]
    ]


def _other_names(draft: Draft, clues: Clues, node: tree.Name) -> _Offers:
    own = draft.scope.lookup(node.name)
    if own and own.kind == "constant":
        return
    is_local, is_unwanted = node.name in draft.locals, node.name in clues.unwanted.names
    for name in clues.wanted.names:
        entity = draft.outer.lookup(name) or draft.scope.lookup(name)
        if (
            entity
            and entity.kind == "object"
            and name != node.name
            and (is_unwanted or _fits(draft, node, entity.type))
        ):
            yield "correct_name", _SURE if is_unwanted else _POSSIBLE, tree.Name(name)
    for local in locals_at(draft, node) if is_local or is_unwanted else ():
        if local.name != node.name and _fits(draft, node, local.type):
            likelihood = _PLAUSIBLE if local.type == draft.typer(node) else _POSSIBLE
            # One that is never read, or never set, is missing somewhere.
            writes = len(draft.writes(local.name))
            is_idle = writes == len(draft.uses_of(local.name)) or is_unset(draft, local)
            yield "correct_variable", _LIKELY if is_idle else likelihood, tree.Name(local.name)


def _other_members(draft: Draft, clues: Clues, node: tree.Field) -> _Offers:
    own, base = draft.typer.member(node), decayed(draft.typer(node.base))
    owner = base.to if isinstance(base, Pointer) else base
    if own is None or not isinstance(owner, Struct):
        return
    shifts = {new - old for old, new in clues.pairs}
    members = [member for member in draft.scope.members(owner) if member.name and _fits(draft, node, member.type)]
    for member in members:
        signs = (member.name in clues.wanted.members) + (member.offset - own.offset in shifts)
        likelihood = _SURE if signs + (own.name in clues.unwanted.members) > 1 else _LIKELY if signs else 0
        if member.name != own.name:
            yield "correct_member", likelihood or _LIKELY / len(members), tree.altered(node, name=member.name)


def _other_operators(draft: Draft, node: Binary | tree.Assign) -> _Offers:
    left, right = (decayed(draft.typer(child)) for child in tree.children(node) if isinstance(child, Expr))
    if isinstance(node, Binary) and node.op in (*COMPARISONS, "&&", "||"):
        for op in COMPARISONS if node.op in COMPARISONS else ("&&", "||"):
            if op != node.op:
                yield "correct_comparison", _LIKELY, tree.altered(node, op=op)
    elif node.op != "," and isinstance(right, Int | Float) and isinstance(left, Int | Float | Pointer):
        are_integers = isinstance(left, Int) and isinstance(right, Int)
        others = ["+", "-"] if isinstance(left, Pointer) else [*_OF_NUMBERS, *_OF_INTEGERS * are_integers]
        for op in others + [""] * (isinstance(node, tree.Assign) and not isinstance(left, Pointer)):
            if op != node.op:
                is_confused = {op, node.op} in _CONFUSED
                likelihood = _LIKELY if is_confused and node.op else _POSSIBLE if is_confused or node.op else _UNLIKELY
                yield "correct_operator", likelihood, tree.altered(node, op=op)
    if isinstance(node, Binary) and could_replace(left, right):
        yield from (("drop_operand", _UNLIKELY, side) for side in (node.left, node.right))
        if node.op in ("-", "/", "%", "<<", ">>", "&&", "||"):
            yield "correct_order", _PLAUSIBLE, Binary(node.op, node.right, node.left)
    elif (
        isinstance(node, tree.Assign) and could_replace(left, right) and isinstance(node.value, tree.Name | tree.Field)
    ):
        yield "correct_order", _UNLIKELY, tree.Assign(node.op, node.value, node.target)


def _other_orders(draft: Draft, node: tree.Call) -> _Offers:
    signature = draft.typer.signature(node)
    wanted = (signature and signature.parameters) or ()

    def fits(argument: Expr, position: int) -> bool:
        return (
            position >= len(wanted) or could_replace(wanted[position], draft.typer(argument)) or text(argument) == "0"
        )

    for first, second in combinations(range(len(node.arguments)), 2):
        arguments = list(node.arguments)
        arguments[first], arguments[second] = arguments[second], arguments[first]
        if fits(arguments[first], first) and fits(arguments[second], second):
            likelihood = _LIKELY if second == first + 1 else _POSSIBLE
            yield "correct_order", likelihood, tree.Call(node.callee, tuple(arguments))


def _with_more(draft: Draft, clues: Clues, node: Expr) -> _Offers:
    """What may have been left off a value."""
    ctype, parent = decayed(draft.typer(node)), draft.parent[node]
    if draft.is_test(node) and not (isinstance(node, Binary) and node.op in COMPARISONS):
        yield "correct_test", _LIKELY, tree.Unary("!", node)
    elif isinstance(ctype, Pointer) and isinstance(parent, Binary | tree.Index) and not isinstance(node, tree.Cast):
        # Its steps have the wrong size.
        for size in (1, 2, 4):
            yield "correct_type", _POSSIBLE, tree.Cast(Pointer(draft.scope.integer(size, False)), node)
        yield "correct_type", _UNLIKELY, tree.Cast(draft.scope.integer(4, False), node)
    elif isinstance(ctype, Float):
        yield "correct_operator", _UNLIKELY, tree.Unary("-", node)
        for other in (draft.scope.integer(4, True), draft.scope.integer(2, True), draft.scope.integer(4, False)):
            yield "correct_type", _POSSIBLE, tree.Cast(other, node)
        yield "correct_type", _POSSIBLE, tree.Cast(draft.scope.spelled(DOUBLE if ctype == FLOAT else FLOAT), node)
    elif isinstance(ctype, Int) and not draft.is_test(node):
        yield from (("correct_operator", _UNLIKELY, tree.Unary(op, node)) for op in "-~")
        if isinstance(parent, Binary) and parent.op in _OF_NUMBERS:
            yield "correct_type", _UNLIKELY, tree.Cast(draft.scope.spelled(FLOAT), node)
        for number in list(clues.wanted.numbers)[:_MOST_ADDED]:
            yield "add_operand", _UNLIKELY, build.plus(node, number)
            for op in ("*", "&", "|", *("<<", ">>") * (0 < number < 32)):
                yield "add_operand", _UNLIKELY / 2, Binary(op, node, build.integer(number))
