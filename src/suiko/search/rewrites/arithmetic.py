"""Other ways to do one calculation."""

from collections.abc import Iterator

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import MIRRORS, literal_value
from suiko.c.tree import Binary, Cast, Constant, Expr
from suiko.c.types import Float, Int, Pointer, decayed
from suiko.search import hazards
from suiko.search.draft import Draft
from suiko.search.rewrites.registry import Offers, Safety, rewrite
from suiko.search.rewrites.widths import mask_of

COMMUTATIVE = frozenset({"+", "*", "&", "|", "^"})
_INT_MAX, _SIGN_BIT = 0x7FFFFFFF, 31
# For each comparison: the one that says the same of a neighbouring bound, and how far away that is.
_NEIGHBOURING_TESTS = {"<": ("<=", -1), "<=": ("<", 1), ">": (">=", 1), ">=": (">", -1)}
_RECIPROCALS = {"0.5f": "2", "0.25f": "4"}


@rewrite(Safety.PRESERVING, 3, Binary, unless=hazards.order_matters)
def swap_operands(draft: Draft, node: Binary) -> Offers:
    """The order of evaluation decides registers. Compilers put a constant on the right themselves.

    a + b    ->    b + a              a < b    ->    b > a
    """
    if node.op in MIRRORS:
        yield Binary(MIRRORS[node.op], node.right, node.left)
    elif node.op in COMMUTATIVE and literal_value(node.right) is None:
        yield Binary(node.op, node.right, node.left)


@rewrite(Safety.PRESERVING, 0.7, Binary, unless=hazards.has_unsigned_literal)
def move_bound(draft: Draft, node: Binary) -> Offers:
    """The same test of an integer.

    x < 8    <->    x <= 7
    """
    bound = literal_value(node.right)
    if node.op in _NEIGHBOURING_TESTS and bound and 0 < bound < _INT_MAX and isinstance(draft.typer(node.left), Int):
        op, step = _NEIGHBOURING_TESTS[node.op]
        yield Binary(op, node.left, build.integer(bound + step))


@rewrite(Safety.RISKY, 2, Binary)
def regroup(draft: Draft, node: Binary) -> Offers:
    """Reassociation. It is exact for integers; floats round differently.

    (a + b) - c    <->    a + (b - c)
    (a + b) - c     ->    (a - c) + b
    """
    op = node.op
    left, right = _if_associates(node.left, op), _if_associates(node.right, op)
    moved = [node.right, *(side.right for side in (left, right) if side)]
    if any(isinstance(decayed(draft.typer(operand)), Pointer) for operand in moved):
        return
    if left:
        yield Binary(left.op, left.left, Binary(_across_brackets(left.op, op), left.right, node.right))
        if op not in ("&&", "||"):
            yield Binary(left.op, Binary(op, left.left, node.right), left.right)
    if right:
        yield Binary(_across_brackets(op, right.op), Binary(op, node.left, right.left), right.right)


def _if_associates(operand: Expr, op: str) -> Binary | None:
    if not isinstance(operand, Binary):
        return None
    are_additive = op in ("+", "-") and operand.op in ("+", "-")
    is_associative = op in COMMUTATIVE or op in ("&&", "||")
    return operand if are_additive or (is_associative and operand.op == op) else None


def _across_brackets(first: str, second: str) -> str:
    """What the second operator becomes, when brackets open or close after the first."""
    if first == "-":
        return "+" if second == "-" else "-"
    return second


@rewrite(Safety.RISKY, 1, Binary)
def respell_operator(draft: Draft, node: Binary) -> Offers:
    """Shifts, masks and casts that do the work of arithmetic, and the reverse.

    x << 2    <->    x * 4              x & 0xFF    ->    (u8)x              f * 0.5f    ->    f / 2
    """
    if isinstance(draft.typer(node), Float):
        yield from _respelled_float(node)
        return
    amount = literal_value(node.right)
    if amount is not None and amount > 0 and isinstance(draft.typer(node.left), Int):
        yield from _respelled_integer(draft, node, amount)
    elif amount is not None and amount < 0 and node.op == "*":
        yield Binary("*", tree.Unary("-", node.left), build.integer(-amount))


def _respelled_float(node: Binary) -> Iterator[Expr]:
    if node.op == "+" and text(node.left) == text(node.right):
        yield Binary("*", node.left, Constant("2.0f"))
    if node.op == "*" and text(node.right) in _RECIPROCALS:
        yield Binary("/", node.left, Constant(_RECIPROCALS[text(node.right)]))


def _is_power_of_two(number: int) -> bool:
    return number.bit_count() == 1


def _respelled_integer(draft: Draft, node: Binary, amount: int) -> Iterator[Expr]:
    left, op = node.left, node.op
    if op in ("<<", ">>") and amount < _SIGN_BIT:
        yield Binary("*" if op == "<<" else "/", left, build.integer(1 << amount))
    elif op in ("*", "/") and _is_power_of_two(amount):
        yield Binary("<<" if op == "*" else ">>", left, build.integer(amount.bit_length() - 1))
    elif op == "*":
        yield from _as_two_products(left, amount)
    elif op == "&" and _is_power_of_two(amount + 1):
        yield Binary("%", left, Constant(f"{amount + 1}U"))
        for size in (1, 2):
            if amount == mask_of(size):
                yield Cast(draft.scope.integer(size, False), left)
    elif op == "|":
        yield Binary("+", left, node.right)


def _as_two_products(node: Expr, factor: int) -> Iterator[Expr]:
    """`x * 12` as `x * 6 * 2` or `x * 8 + x * 4`. Where a compiler would multiply, shifts and adds were written out."""
    for part in (2, 4):
        if factor % part == 0:
            yield Binary("*", Binary("*", node, build.integer(factor // part)), build.integer(part))
    if tree.has_effects(node):
        return
    lowest_bit = factor & -factor
    small = node if lowest_bit == 1 else Binary("*", node, build.integer(lowest_bit))
    yield Binary("+", Binary("*", node, build.integer(factor - lowest_bit)), small)
    yield Binary("-", Binary("*", node, build.integer(factor + lowest_bit)), small)


@rewrite(Safety.PRESERVING, 1, Binary, unless=hazards.is_volatile_or_unsigned)
def distribute(draft: Draft, node: Binary) -> Offers:
    """A factor, inside or outside a sum.

    (a + b) * 4    <->    a * 4 + b * 4              a * 4 + 8    ->    (a + 2) * 4
    """
    left, right = node.left, node.right
    if not isinstance(left, Binary) or draft.typer(node) not in (Int(4, True), Int(4, False)) or tree.has_effects(node):
        return
    if node.op in ("*", "<<") and left.op in ("+", "-") and draft.typer(left.left) == draft.typer(left.right):
        yield Binary(left.op, Binary(node.op, left.left, right), Binary(node.op, left.right, right))
    if node.op in ("+", "-") and left.op in ("*", "<<"):
        yield from _factored(node, left)


def _factored(total: Binary, product: Binary) -> Iterator[Expr]:
    other = total.right
    if isinstance(other, Binary) and (other.op, text(other.right)) == (product.op, text(product.right)):
        yield Binary(product.op, Binary(total.op, product.left, other.left), product.right)
        return
    factor, addend = literal_value(product.right), literal_value(other)
    if factor and product.op == "<<":
        factor = 1 << factor if 0 < factor < _SIGN_BIT else None
    if factor and addend and addend % factor == 0:
        yield Binary(product.op, Binary(total.op, product.left, build.integer(addend // factor)), product.right)
