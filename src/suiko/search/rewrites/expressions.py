"""Other ways to write one expression."""

from collections.abc import Iterator

from suiko.c import build, tree
from suiko.c.loops import MIRRORS
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS, literal_value
from suiko.c.tree import Binary, Cast, Constant, Expr, Unary
from suiko.c.types import Array, Float, Int, Pointer, Struct, decayed
from suiko.search import hazards
from suiko.search.draft import Draft
from suiko.search.rewrites.registry import Offers, Safety, rewrite
from suiko.search.rewrites.widths import other_integers

COMMUTATIVE = frozenset({"+", "*", "&", "|", "^"})


@rewrite(Safety.PRESERVING, 3, Binary, unless=hazards.order_matters)
def swap_operands(draft: Draft, node: Binary) -> Offers:
    """The order of evaluation decides registers. Compilers put a constant on the right themselves."""
    is_constant = literal_value(node.right) is not None and node.op not in MIRRORS
    if (node.op in COMMUTATIVE or node.op in MIRRORS) and not is_constant:
        yield Binary(MIRRORS.get(node.op, node.op), node.right, node.left)


@rewrite(Safety.PRESERVING, 0.7, Binary, unless=hazards.has_unsigned_literal)
def move_bound(draft: Draft, node: Binary) -> Offers:
    """`x < 8` and `x <= 7`."""
    bound, forms = literal_value(node.right), {"<": ("<=", -1), "<=": ("<", 1), ">": (">=", 1), ">=": (">", -1)}
    if bound is not None and node.op in forms and 0 < bound < 0x7FFFFFFF and isinstance(draft.typer(node.left), Int):
        yield Binary(forms[node.op][0], node.left, build.integer(bound + forms[node.op][1]))


@rewrite(Safety.RISKY, 2, Binary)
def regroup(draft: Draft, node: Binary) -> Offers:
    """Exact for integers; floats round differently."""
    left, right, op = node.left, node.right, node.op
    family = ("+", "-") if op in ("+", "-") else (op,) if op in COMMUTATIVE or op in ("&&", "||") else ()
    inner = [side for side in (left, right) if isinstance(side, Binary) and side.op in family]
    if any(isinstance(decayed(draft.typer(side)), Pointer) for side in (right, *(part.right for part in inner))):
        return
    if isinstance(left, Binary) and left.op in family:
        joined = ("+" if left.op == op else "-") if len(family) == 2 else op
        yield Binary(left.op, left.left, Binary(joined, left.right, right))
        if op not in ("&&", "||"):
            yield Binary(left.op, Binary(op, left.left, right), left.right)
    if isinstance(right, Binary) and right.op in family:
        joined = ("+" if right.op == op else "-") if len(family) == 2 else op
        yield Binary(joined, Binary(op, left, right.left), right.right)


def _as_two_products(node: Expr, factor: int) -> Iterator[Expr]:
    """Where a compiler would multiply, shifts and adds in the code were written out."""
    lowest = factor & -factor
    small = node if lowest == 1 else Binary("*", node, build.integer(lowest))
    yield Binary("+", Binary("*", node, build.integer(factor - lowest)), small)
    yield Binary("-", Binary("*", node, build.integer(factor + lowest)), small)


@rewrite(Safety.RISKY, 1, Binary)
def respell_operator(draft: Draft, node: Binary) -> Offers:
    """Shifts, masks and casts that do the work of arithmetic, and the reverse."""
    left, op, amount = node.left, node.op, literal_value(node.right)
    if isinstance(draft.typer(node), Float):
        if op == "+" and text(left) == text(node.right):
            yield Binary("*", left, Constant("2.0f"))
        if op == "*" and text(node.right) in ("0.5f", "0.25f"):
            yield Binary("/", left, Constant("2" if text(node.right) == "0.5f" else "4"))
        return
    if amount is None or amount <= 0 or not isinstance(draft.typer(left), Int):
        return
    is_power = amount & (amount - 1) == 0
    if op in ("<<", ">>") and amount < 31:
        yield Binary("*" if op == "<<" else "/", left, build.integer(1 << amount))
    elif op in ("*", "/") and is_power:
        yield Binary("<<" if op == "*" else ">>", left, build.integer(amount.bit_length() - 1))
    elif op == "*":
        yield from (
            Binary("*", Binary("*", left, build.integer(amount // n)), build.integer(n))
            for n in (2, 4)
            if amount % n == 0
        )
        if not tree.has_effects(left):
            yield from _as_two_products(left, amount)
    elif op == "&" and amount & (amount + 1) == 0:
        yield Binary("%", left, Constant(f"{amount + 1}U"))
        yield from (Cast(draft.scope.integer(size, False), left) for size in (1, 2) if amount == (1 << 8 * size) - 1)
    elif op == "|":
        yield Binary("+", left, node.right)


@rewrite(Safety.PRESERVING, 1, Binary, unless=hazards.is_volatile_or_unsigned)
def distribute(draft: Draft, node: Binary) -> Offers:
    """`(a + b) * 4` and `a * 4 + b * 4`."""
    left, right = node.left, node.right
    if not isinstance(left, Binary) or draft.typer(node) not in (Int(4, True), Int(4, False)) or tree.has_effects(node):
        return
    if node.op in ("*", "<<") and left.op in ("+", "-") and draft.typer(left.left) == draft.typer(left.right):
        yield Binary(left.op, Binary(node.op, left.left, right), Binary(node.op, left.right, right))
    if node.op in ("+", "-") and left.op in ("*", "<<"):
        yield from _factored(node, left)


def _factored(total: Binary, product: Binary) -> Iterator[Expr]:
    """`a * 4 + b * 4` as `(a + b) * 4`, and `a * 4 + 8` as `(a + 2) * 4`."""
    other = total.right
    if isinstance(other, Binary) and (other.op, text(other.right)) == (product.op, text(product.right)):
        yield Binary(product.op, Binary(total.op, product.left, other.left), product.right)
        return
    factor, addend = literal_value(product.right), literal_value(other)
    if factor and product.op == "<<":
        factor = 1 << factor if 0 < factor < 31 else None
    if factor and addend and addend % factor == 0:
        yield Binary(product.op, Binary(total.op, product.left, build.integer(addend // factor)), product.right)


@rewrite(Safety.RISKY, 0.35, tree.Name, tree.Field, tree.Index, Binary, tree.Call, Unary)
def add_cast(draft: Draft, node: Expr) -> Offers:
    ctype = draft.typer(node)
    if (
        isinstance(ctype, Int)
        and draft.is_value(node)
        and not draft.is_test(node)
        and type(draft.parent[node]) is not Cast
    ):
        yield from (Cast(other, node) for other in other_integers(draft, ctype, [node], ctype))


@rewrite(Safety.RISKY, 1, tree.Name, tree.Field, tree.Index, Binary, only=("ido",))
def add_mask(draft: Draft, node: Expr) -> Offers:
    """A mask that changes nothing leaves no code, but uses up a temporary."""
    parent = draft.parent[node]
    if isinstance(own := draft.typer(node), Int) and draft.is_value(node) and not draft.is_test(node):
        stored = draft.typer(parent.target) if isinstance(parent, tree.Assign) else None
        sizes = {ctype.size for ctype in (own, stored) if isinstance(ctype, Int)}
        sizes |= {1} if getattr(parent, "op", "") == "<<" else set()
        yield from (Binary("&", node, build.integer((1 << 8 * size) - 1)) for size in sorted(sizes) if size < 4)


@rewrite(Safety.RISKY, 2, Cast)
def change_cast(draft: Draft, node: Cast) -> Offers:
    inner = draft.typer(node.operand)
    if isinstance(inner, Int | Float) and isinstance(node.type, Int | Float):
        yield node.operand
        if isinstance(node.type, Int):
            yield from (Cast(other, node.operand) for other in other_integers(draft, node.type, [node], inner))
            if node.type.size < 4 and isinstance(inner, Int):
                yield Binary("&", node.operand, build.integer((1 << 8 * node.type.size) - 1))


@rewrite(Safety.RISKY, 0.6, Constant, Unary)
def respell_number(draft: Draft, node: Expr) -> Offers:
    """A mask is as wide as its type, and a value may be signed or not."""
    parent = draft.parent[node]
    inverted = literal_value(node.operand) if isinstance(node, Unary) and node.op == "~" else None
    value = literal_value(node) if inverted is None else ~inverted
    if value is None or not draft.is_value(node) or (isinstance(parent, Unary) and parent.op in "-~"):
        return
    if value < 0:
        yield from (build.integer(value & mask) for mask in (0xFF, 0xFFFF) if -value <= mask)
    else:
        yield from (build.integer(value - 2 * top) for top in (0x80, 0x8000, 0x80000000) if top <= value < 2 * top)


@rewrite(Safety.RISKY, 0.6, Constant, only=("ido",))
def retype_literal(draft: Draft, node: Constant) -> Offers:
    """IDO shares a register between equal constants only if their types agree."""
    spelling = node.spelling
    if isinstance(draft.typer(node), Float):
        digits = spelling.rstrip("fF")
        yield Constant(digits if digits != spelling else digits + "f")
        if digits.endswith(".0"):
            yield Constant(digits[:-2])
    elif literal_value(node) is not None and spelling[0].isdigit() and draft.is_value(node):
        yield Constant(spelling.rstrip("uU") if spelling[-1] in "uU" else spelling + "U")


@rewrite(Safety.PRESERVING, 0.8, Binary, Unary, tree.Name, tree.Field, tree.Call, only=("ido",))
def spell_out_test(draft: Draft, node: Expr) -> Offers:
    """`x` and `x != 0`."""
    if not draft.is_test(node) or isinstance(draft.typer(node), Struct):
        return
    if isinstance(node, Binary) and node.op in ("==", "!=") and literal_value(node.right) == 0:
        yield node.left if node.op == "!=" else Unary("!", node.left)
    elif isinstance(node, Unary) and node.op == "!":
        yield Binary("==", node.operand, Constant("0"))
    elif not isinstance(node, Binary) or node.op not in (*COMPARISONS, "&&", "||"):
        yield Binary("!=", node, Constant("0"))


@rewrite(Safety.PRESERVING, 1.5, tree.Index, Unary, Binary)
def respell_element(draft: Draft, node: Expr) -> Offers:
    """GCC folds an array's offset and a pointer's differently."""
    if isinstance(node, tree.Index) and text(node.index) != "0":
        yield Unary("*", Binary("+", node.base, node.index))
        if isinstance(node.index, Binary) and node.index.op == "+":
            yield tree.Index(Binary("+", node.base, node.index.right), node.index.left)
            yield tree.Index(Binary("+", node.base, node.index.left), node.index.right)
    elif isinstance(node, Unary) and node.op == "&" and isinstance(node.operand, tree.Index):
        yield Binary("+", node.operand.base, node.operand.index)
    elif isinstance(node, Binary) and node.op == "+" and isinstance(draft.typer(node.left), Pointer | Array):
        element = decayed(draft.typer(node.left))
        if isinstance(element, Pointer) and draft.scope.size_of(element.to):
            yield Unary("&", tree.Index(node.left, node.right))


@rewrite(Safety.PRESERVING, 0.8, tree.Field)
def through_pointer(draft: Draft, node: tree.Field) -> Offers:
    """`(&a.b)->c` is what a macro or an inline function leaves."""
    if not node.arrow and isinstance(node.base, tree.Field | tree.Index | tree.Name):
        yield tree.Field(Unary("&", node.base), node.name, True)


@rewrite(Safety.PRESERVING, 2, tree.Assign, tree.Postfix, Unary, unless=hazards.update_has_effects)
def respell_update(draft: Draft, node: Expr) -> Offers:
    """`x++`, `++x`, `x += 1`, `x = x + 1` and `x = 1 + x`."""
    assigned = build.as_assignment(node)
    if not assigned or not isinstance(value := assigned[1], Binary) or tree.has_effects(target := assigned[0]):
        return
    if isinstance(node, tree.Postfix) and draft.is_value(node):
        return
    if value.op in COMMUTATIVE and text(value.right) == text(target):
        value = Binary(value.op, value.right, value.left)
    if text(value.left) != text(target) or value.op not in build.COMPOUND_OPERATORS:
        return
    forms: list[Expr] = [tree.Assign(value.op, target, value.right), tree.Assign("", target, value)]
    if literal_value(value.right) == 1 and value.op in ("+", "-"):
        forms += [Unary(value.op * 2, target)] + ([] if draft.is_value(node) else [tree.Postfix(value.op * 2, target)])
    elif value.op in COMMUTATIVE and literal_value(value.right) is None:
        forms.append(tree.Assign("", target, Binary(value.op, value.right, target)))
    yield from (form for form in forms if text(form) != text(node))
