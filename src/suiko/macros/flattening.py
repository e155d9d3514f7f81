"""Brings a macro's statements to the form in which the lifter writes them: one after another, with few locals.

{ s32 wide = -2; p->x = wide; }                      p->x = -2
do { u16 zero = 0; Fill(&zero, p); } while (0)       { ANY = 0; Fill(&ANY, p); }
{ if (a) return b; return c; }                       a ? b : c
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from suiko.c import tree
from suiko.c.semantics import literal_value
from suiko.c.tokens import skip_group
from suiko.c.tree import Expr, Node, Stmt
from suiko.macros.terms import hole


def without_statement_expressions(tokens: list[str]) -> tuple[list[str], bool]:
    """GCC's `({ a; })` as `(a)`. One of several statements that is the whole macro becomes a block, and says so."""
    result: list[str] = []
    closings: set[int] = set()
    for position, token in enumerate(tokens):
        if token == "{" and result[-1:] == ["("]:
            end = skip_group(tokens, position)
            if tokens[position:end].count(";") == 1:
                closings.update((end - 2, end - 1))
                continue
        result += [] if position in closings else [token]
    is_whole = result[:2] == ["(", "{"] and skip_group(result, 0) == len(result)
    return (result[1:-1], True) if is_whole else (result, False)


def _opened(block: tree.Block) -> Iterator[Stmt]:
    """Its statements and those of the blocks in it, with an assignment for each declaration that has a value."""
    for item in block.items:
        match item:
            case tree.Block():
                yield from _opened(item)
            case tree.Loop(form="do") if literal_value(item.condition) == 0:
                yield from _opened(item.body)
            case tree.Declare(initial=Expr() as value):
                yield tree.Evaluate(tree.Assign("", tree.Name(item.name), value))
            case tree.If():
                arms = [tree.Block(tuple(_opened(arm))) for arm in (item.then, item.otherwise) if arm]
                yield tree.If(item.condition, *arms)
            case tree.Declare():
                pass
            case _:
                yield item


def _changes(statements: Sequence[Stmt]) -> Counter[str]:
    """How often each variable is set. Taking its address counts too."""
    changed: list[Expr] = []
    for node in (node for statement in statements for node in tree.walk(statement)):
        if isinstance(node, tree.Assign):
            changed.append(node.target)
        elif isinstance(node, tree.Postfix) or (isinstance(node, tree.Unary) and node.op in ("&", "++", "--")):
            changed.append(node.operand)
    return Counter(node.name for node in changed if isinstance(node, tree.Name))


def _result(statements: Sequence[Stmt]) -> Expr | None:
    """Of statements that only choose what to return."""
    match statements:
        case [tree.Return(value=value), *_]:
            return value
        case [tree.If() as test, *rest]:
            then, otherwise = _result(test.then.items), _result(test.otherwise.items if test.otherwise else rest)
            if (literal_value(then), literal_value(otherwise)) == (1, 0):
                return test.condition
            return tree.Conditional(test.condition, then, otherwise) if then and otherwise else None
    return None


def flattened(block: tree.Block, arguments: int, has_result: bool) -> Expr | tree.Block | None:
    """A local that is set once gives way to its value. Any other becomes a hole, numbered after the arguments."""
    own = [node.name for node in tree.statements(block) if isinstance(node, tree.Declare)]
    statements = list(_opened(block))
    changes = _changes(statements)
    values: dict[str, Expr] = {name: tree.Name(hole(arguments + index)) for index, name in enumerate(own)}

    def known(node: Node) -> Node:
        return values.get(node.name, node) if isinstance(node, tree.Name) else node

    kept: list[Stmt] = []
    for statement in statements:
        match statement:
            case tree.Evaluate(value=tree.Assign(op="", target=tree.Name(name=name), value=value)) if (
                name in values and changes[name] == 1
            ):
                values[name] = tree.transform(value, known)
            case _:
                kept.append(tree.transform(statement, known))
    if has_result and any(isinstance(node, tree.Return) for node in tree.statements(block)):
        return _result(kept)
    return kept[0].value if len(kept) == 1 and isinstance(kept[0], tree.Evaluate) else tree.Block(tuple(kept))
