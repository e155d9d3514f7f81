"""Finds a macro's expansion in C that a compiler cannot tell from it.

    #define TO_WORLD(tile, region) ((tile) * TILE_WIDTH + (region) * 256)

    (a->region << 8) + (u8)a->x * 8    is    TO_WORLD((u8)a->x, a->region)

Constants go by their value, a shift is a product, and operands may be swapped. Casts are looked through, so a find is
only a proposal for the compiler to rule on.
"""

from collections.abc import Iterator, Sequence

from suiko.c import build, tree
from suiko.c.semantics import COMPARISONS, MIRRORS, fold
from suiko.c.types import Int
from suiko.macros.solving import solved
from suiko.macros.terms import WORD, Term, number

_COMMUTATIVE = frozenset({"+", "*", "&", "|", "^"})
# `a <= 3` is `a < 4`: the other operator, and what it adds to the number.
_WITH_THE_NEXT_NUMBER = {"<=": ("<", 1), ">": (">=", 1), "<": ("<=", -1), ">=": (">", -1)}
# The masks that a cast can stand for, by the size of its type.
_MASKS = {1: 0xFF, 2: 0xFFFF}
_MAX_SHIFT = 31
# Any larger argument that is solved for has only soaked up another macro's flags.
_LARGEST_ARGUMENT = 1 << 20
# An argument that any unit divides, and that the mask of a size leaves whole.
_PROBE = 1 << 12
# What each hole, and each local of the macro's user, stands for.
Bindings = dict[str, Term]


def _is_narrowed(wide: Term, narrow: Term) -> bool:
    """Whether one is a negative number, and the other what a byte or a halfword holds of it."""
    if wide.integer is None or narrow.integer is None:
        return False
    return any(wide.integer > WORD - size and wide.integer % size == narrow.integer for size in (1 << 8, 1 << 16))


def _is_same(one: Term, other: Term) -> bool:
    if (one.op, one.label, len(one.operands)) != (other.op, other.label, len(other.operands)):
        return False
    return all(map(_is_same, one.operands, other.operands))


def spellings(term: Term) -> Iterator[Term]:
    """Its views, and the others that say the same with other operators or in another order."""
    for view in term.views():
        yield view
        if view.op in _COMMUTATIVE or view.op in MIRRORS:
            yield view._replace(op=MIRRORS.get(view.op, view.op), operands=view.operands[::-1])
        elif view.op in ("?", "if") and view.operands[0].op in COMPARISONS:
            condition, then, otherwise = view.operands
            opposite = Term(COMPARISONS[condition.op], "", condition.operands)
            yield view._replace(operands=(opposite, otherwise, then))
        if view.op in _WITH_THE_NEXT_NUMBER and (limit := view.operands[1].integer) is not None:
            op, step = _WITH_THE_NEXT_NUMBER[view.op]
            yield view._replace(op=op, operands=(view.operands[0], number(limit + step)))


def as_unoptimised(term: Term) -> Iterator[Term]:
    """What a compiler may have made it from. Only an unmistakable macro is looked for in these."""
    if term.op in (">>", "&") and (amount := term.operands[1].integer) is not None:
        if term.op == ">>" and amount <= _MAX_SHIFT:
            yield Term("/", "", (term.operands[0], number(1 << amount)))
        elif (amount + 1).bit_count() == 1:
            yield Term("%", "", (term.operands[0], number(amount + 1)))
    if term.op == "|":
        yield from (Term("+", "", operands) for operands in (term.operands, term.operands[::-1]))
    if isinstance(term.node, tree.Cast) and isinstance(term.node.type, Int) and term.node.type.size in _MASKS:
        yield Term("&", "", (term._replace(node=term.node.operand), number(_MASKS[term.node.type.size])))
    if term.op == "name" and term.node:
        # An array is the address of its first element.
        yield Term("unary &", "", (Term("Index", "", (term, number(0)), tree.Index(term.node, build.integer(0))),))


def _value(pattern: Term, numbers: dict[str, int]) -> int | None:
    """With those numbers in its holes. None unless it is only arithmetic."""
    if not pattern.operands:
        return numbers.get(str(pattern.label)) if pattern.op == "hole" else pattern.integer
    values = [_value(operand, numbers) for operand in pattern.operands]
    match values:
        case [int(left), int(right)] if (result := fold(pattern.op, left, right)) is not None:
            return result % WORD
        case [int(only)] if pattern.op in ("unary -", "unary ~"):
            return (-only if pattern.op == "unary -" else ~only) % WORD
    return None


def _with_solved_holes(pattern: Term, wanted: int, bound: Bindings) -> Bindings | None:
    """For a part of a macro that the compiler has folded: `0x1000000 | size / 2`."""
    known = {name: term.integer for name, term in bound.items() if term.integer is not None}
    unknown = [name for name in dict.fromkeys(pattern.holes) if name not in bound]

    def evaluate(numbers: Sequence[int]) -> int | None:
        return _value(pattern, known | dict(zip(unknown, numbers, strict=True)))

    numbers = solved(evaluate, len(unknown), wanted)
    if numbers is None or max(numbers, default=0) > _LARGEST_ARGUMENT:
        return None
    return bound | dict(zip(unknown, map(number, numbers), strict=True))


def _with_scaled_hole(pattern: Term, term: Term, bound: Bindings) -> Bindings | None:
    """`size / 4 & 0x1FFFFF` is found in `n << 3`, with `n * 32` for `size`. A compiler drops an idle mask."""
    names = set(pattern.holes)
    if len(names) != 1 or names <= bound.keys() or pattern.op not in ("&", "|") or term.integer is not None:
        return None
    (name,) = names
    start, probed = _value(pattern, {name: 0}), _value(pattern, {name: _PROBE})
    if start is None or probed is None or not start < probed < start + _PROBE or _PROBE % (probed - start):
        return None
    if start:
        if term.op not in ("|", "+") or term.operands[1].integer != start:
            return None
        term = term.operands[0]
    factor = _PROBE // (probed - start)
    if term.op == "*" and (own_factor := term.operands[1].integer):
        term, factor = term.operands[0], factor * own_factor
    if term.node is None:
        return None
    return {**bound, name: Term("*", "", (term, number(factor)), tree.Binary("*", term.node, build.integer(factor)))}


def _with_moved_base(pattern: Term, term: Term, bound: Bindings) -> Bindings | None:
    """`p[0] | p[1] << 8` is found in `a[2] | a[3] << 8`, with `a + 2` for `p`."""
    (hole, own), (base, index) = pattern.operands, term.operands
    if hole.op != "hole" or own.integer is None or index.integer is None or not base.node:
        return None
    step = index.integer - own.integer
    if not 0 < step < WORD // 2:
        return None
    moved = Term("+", "", (base, number(step)), tree.Binary("+", base.node, build.integer(step)))
    return match(hole, moved, bound)


def _filled(pattern: Term, term: Term, bound: Bindings) -> Bindings | None:
    name = str(pattern.label)
    if name in bound:
        return bound if any(_is_same(one, other) for one in bound[name].views() for other in term.views()) else None
    may_fill = term.op == "name" if pattern.op == "local" else term.node is not None
    return {**bound, name: term} if may_fill else None


def match(pattern: Term, term: Term, bound: Bindings, is_unmistakable: bool = False) -> Bindings | None:
    """The bindings, with those that make the pattern the term. None if there are none.

    A pattern that is not met by chance, and so `is_unmistakable`, is also looked for in what a compiler has folded.
    """
    if pattern.op in ("hole", "local"):
        return _filled(pattern, term, bound)
    for spelling in (*spellings(term), *(as_unoptimised(term) if is_unmistakable else ())):
        found = None
        if (pattern.op, pattern.label) == (spelling.op, spelling.label):
            found = match_all(pattern.operands, spelling.operands, bound, is_unmistakable)
            if found is None and is_unmistakable and pattern.op == "Index":
                found = _with_moved_base(pattern, spelling, bound)
        elif _is_narrowed(pattern, spelling) or (pattern.op == "size" and spelling.integer is not None):
            found = bound
        elif is_unmistakable and pattern.operands and spelling.integer is not None:
            found = _with_solved_holes(pattern, spelling.integer, bound)
        if found is not None:
            return found
    return _with_scaled_hole(pattern, term, bound) if is_unmistakable and pattern.operands else None


def match_all(
    patterns: Sequence[Term], terms: Sequence[Term], bound: Bindings, is_unmistakable: bool
) -> Bindings | None:
    if len(patterns) != len(terms):
        return None
    for pattern, term in zip(patterns, terms, strict=True):
        found = match(pattern, term, bound, is_unmistakable)
        if found is None:
            return None
        bound = found
    return bound
