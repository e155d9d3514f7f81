"""Other ways to write one expression: casts, literals, tests, elements and updates."""

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS, literal_value
from suiko.c.tree import Assign, Binary, Cast, Constant, Expr, Field, Index, Name, Unary
from suiko.c.types import Float, Int, Pointer, Struct, decayed
from suiko.search import hazards
from suiko.search.draft import Draft
from suiko.search.rewrites.arithmetic import COMMUTATIVE
from suiko.search.rewrites.registry import Offers, Safety, rewrite
from suiko.search.rewrites.widths import mask_of, other_integers


def _is_used_as_a_number(draft: Draft, node: Expr) -> bool:
    return isinstance(draft.typer(node), Int) and draft.is_value(node) and not draft.is_test(node)


@rewrite(Safety.RISKY, 0.35, Name, Field, Index, Binary, tree.Call, Unary)
def add_cast(draft: Draft, node: Expr) -> Offers:
    """To each other integer type.

    a + b    ->    (u8)(a + b)
    """
    if _is_used_as_a_number(draft, node) and not isinstance(draft.parent[node], Cast):
        ctype = draft.typer(node)
        for other in other_integers(draft, ctype, [node], ctype):
            yield Cast(other, node)


@rewrite(Safety.RISKY, 1, Name, Field, Index, Binary, only=("ido",))
def add_mask(draft: Draft, node: Expr) -> Offers:
    """A mask that changes nothing leaves no code, but uses up a temporary register.

    p->byte = a;    ->    p->byte = a & 0xFF;
    """
    if not _is_used_as_a_number(draft, node):
        return
    parent, types = draft.parent[node], [draft.typer(node)]
    if isinstance(parent, Assign):
        types.append(draft.typer(parent.target))
    sizes = {ctype.size for ctype in types if isinstance(ctype, Int) and ctype.size < 4}
    if isinstance(parent, Binary | Assign) and parent.op == "<<":
        sizes.add(1)  # As where a colour is packed.
    for size in sorted(sizes):
        yield Binary("&", node, build.integer(mask_of(size)))


@rewrite(Safety.RISKY, 2, Cast)
def change_cast(draft: Draft, node: Cast) -> Offers:
    """None, another, or a mask.

    (s16)a    ->    a, or (u16)a, or a & 0xFFFF
    """
    inner = draft.typer(node.operand)
    if not isinstance(inner, Int | Float) or not isinstance(node.type, Int | Float):
        return
    yield node.operand
    if isinstance(node.type, Int):
        for other in other_integers(draft, node.type, [node], inner):
            yield Cast(other, node.operand)
        if node.type.size < 4 and isinstance(inner, Int):
            yield Binary("&", node.operand, build.integer(mask_of(node.type.size)))


@rewrite(Safety.RISKY, 0.6, Constant, Unary)
def respell_number(draft: Draft, node: Expr) -> Offers:
    """A mask is as wide as its type, and a value may be signed or not.

    -2    <->    0xFE, or 0xFFFE              ~1    ->    0xFE
    """
    value, parent = _number_or_complement(node), draft.parent[node]
    is_part_of_a_number = isinstance(parent, Unary) and parent.op in ("-", "~")
    if value is None or not draft.is_value(node) or is_part_of_a_number:
        return
    for size in (1, 2, 4):
        mask = mask_of(size)
        if size < 4 and -mask <= value < 0:
            yield build.integer(value & mask)
        elif mask // 2 < value <= mask:
            yield build.integer(value - (mask + 1))


def _number_or_complement(node: Expr) -> int | None:
    if isinstance(node, Unary) and node.op == "~" and (operand := literal_value(node.operand)) is not None:
        return ~operand
    return literal_value(node)


@rewrite(Safety.RISKY, 0.6, Constant, only=("ido",))
def retype_literal(draft: Draft, node: Constant) -> Offers:
    """IDO shares a register between equal constants only if their types agree.

    1    <->    1U              2.0f    ->    2.0, or 2
    """
    spelling = node.spelling
    if isinstance(draft.typer(node), Float):
        digits = spelling.rstrip("fF")
        yield Constant(digits if digits != spelling else digits + "f")
        if digits.endswith(".0"):
            yield Constant(digits.removesuffix(".0"))
    elif literal_value(node) is not None and spelling[0].isdigit() and draft.is_value(node):
        yield Constant(spelling.rstrip("uU") if spelling[-1] in "uU" else spelling + "U")


@rewrite(Safety.PRESERVING, 0.8, Binary, Unary, Name, Field, tree.Call, only=("ido",))
def spell_out_test(draft: Draft, node: Expr) -> Offers:
    """With a comparison or without.

    if (x)    <->    if (x != 0)              if (!x)    <->    if (x == 0)
    """
    if not draft.is_test(node) or isinstance(draft.typer(node), Struct):
        return
    if isinstance(node, Binary) and node.op in ("==", "!=") and literal_value(node.right) == 0:
        yield node.left if node.op == "!=" else Unary("!", node.left)
    elif isinstance(node, Unary) and node.op == "!":
        yield Binary("==", node.operand, Constant("0"))
    elif not isinstance(node, Binary) or node.op not in (*COMPARISONS, "&&", "||"):
        yield Binary("!=", node, Constant("0"))


@rewrite(Safety.PRESERVING, 1.5, Index, Unary, Binary)
def respell_element(draft: Draft, node: Expr) -> Offers:
    """GCC folds an array's offset and a pointer's differently.

    a[i]    ->    *(a + i)              a[i + 1]    ->    (a + 1)[i]              &a[i]    <->    a + i
    """
    match node:
        case Index(base, index) if text(index) != "0":
            yield Unary("*", Binary("+", base, index))
            if isinstance(index, Binary) and index.op == "+":
                yield Index(Binary("+", base, index.right), index.left)
                yield Index(Binary("+", base, index.left), index.right)
        case Unary("&", Index(base, index)):
            yield Binary("+", base, index)
        case Binary("+", base, index):
            pointer = decayed(draft.typer(base))
            if isinstance(pointer, Pointer) and draft.scope.size_of(pointer.to):
                yield Unary("&", Index(base, index))


@rewrite(Safety.PRESERVING, 0.8, Field)
def through_pointer(draft: Draft, node: Field) -> Offers:
    """What a macro or an inline function leaves.

    a.b.c    ->    (&a.b)->c
    """
    if not node.arrow and isinstance(node.base, Field | Index | Name):
        yield Field(Unary("&", node.base), node.name, True)


@rewrite(Safety.PRESERVING, 2, Assign, tree.Postfix, Unary, unless=hazards.update_has_effects)
def respell_update(draft: Draft, node: Expr) -> Offers:
    """Any of these, for the others.

    x++    ++x    x += 1    x = x + 1              x += y    x = x + y    x = y + x
    """
    update, is_value = _as_update(node), draft.is_value(node)
    if update is None or (is_value and isinstance(node, tree.Postfix)):
        return
    target, op, operand = update
    forms: list[Expr] = [Assign(op, target, operand), Assign("", target, Binary(op, target, operand))]
    if op in ("+", "-") and literal_value(operand) == 1:
        forms.append(Unary(op + op, target))
        if not is_value:
            forms.append(tree.Postfix(op + op, target))
    elif op in COMMUTATIVE and literal_value(operand) is None:
        forms.append(Assign("", target, Binary(op, operand, target)))
    yield from (form for form in forms if text(form) != text(node))


def _as_update(node: Expr) -> tuple[Expr, str, Expr] | None:
    """The `x`, `+` and `y` of anything that does `x += y`."""
    match build.as_assignment(node):
        case (target, Binary(op, left, right)) if op in build.COMPOUND_OPERATORS and not tree.has_effects(target):
            if op in COMMUTATIVE and text(right) == text(target):
                return target, op, left
            if text(left) == text(target):
                return target, op, right
    return None


@rewrite(Safety.RISKY, 6, Unary)
def unscale_offset(draft: Draft, node: Unary) -> Offers:
    """Where the low bits are known to be clear, the compiler folds an element's size into the index's own shift.

    *(s16 *)((u8 *)a + (i >> 2))    ->    a[i >> 3]
    """
    match node:
        case Unary("*", Cast(Pointer(element), Binary("+", Cast(Pointer(), array), Binary(">>", index, shift)))):
            size, amount = draft.scope.size_of(element), literal_value(shift)
            if size in (2, 4) and amount is not None and isinstance(decayed(draft.typer(array)), Pointer):
                yield Index(array, Binary(">>", index, build.integer(amount + size.bit_length() - 1)))
