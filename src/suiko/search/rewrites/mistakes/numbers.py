"""A wrong number. The code shows only what a constant expression comes to, so the part to change is solved for.

Q(3) is 3 * 256, and the target has 0x400    ->    Q(4)
"""

from collections.abc import Iterator
from functools import partial

from suiko.c import build, tree
from suiko.c.context import Context
from suiko.c.semantics import literal_value
from suiko.c.tree import Expr
from suiko.c.types import Array, Float, Pointer
from suiko.macros.definitions import number_of
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.mistakes.clues import Clues, Correction

_SURE, _LIKELY, _OFF_BY_ONE, _POSSIBLE, _UNLIKELY = 10.0, 4.0, 2.5, 1.0, 0.3
_SHARE_IF_BARE, _HOLE = 0.03, "?"
_MOST_WANTED, _MOST_PARTS, _WORD_BITS = 8, 6, 32


def corrections(draft: Draft, context: Context, clues: Clues) -> Iterator[Correction]:
    inside: set[tree.Node] = set()
    for node in draft.nodes[draft.order[draft.function] :]:
        if draft.parent[node] in inside:
            inside.add(node)
        elif isinstance(node, Expr) and (value := number_of(node, draft.typer)) is not None:
            inside.add(node)
            if not isinstance(draft.typer(node), Pointer) or value:
                yield from _of_number(draft, context, clues, node, value)
        elif isinstance(node, tree.Constant) and node.spelling.endswith('"'):
            for literal in (literal for literal in clues.wanted.literals if literal.endswith('"')):
                yield Correction("correct_string", _LIKELY, node, Edit({node: tree.Constant(literal)}))


def _of_number(draft: Draft, context: Context, clues: Clues, whole: Expr, value: float) -> Iterator[Correction]:
    parts: list[Expr] = [node for node in tree.walk(whole) if isinstance(node, tree.Constant | tree.Name)]
    del parts[_MOST_PARTS:]
    for wanted, likelihood in _wanted(draft, clues, whole, value).items():
        yield Correction("correct_number", likelihood, whole, partial(_solutions, draft, context, whole, parts, wanted))
        if whole not in parts and not isinstance(draft.typer(whole), Pointer):
            # A bare number says less than what the author wrote, so other corrections go first.
            yield Correction(
                "correct_number", likelihood * _SHARE_IF_BARE, whole, Edit({whole: _spelled(whole, wanted)})
            )
    for part in parts:
        own = number_of(part, draft.typer)
        guesses = {own + 1: _OFF_BY_ONE, own - 1: _OFF_BY_ONE, 2 * own: _POSSIBLE} if own is not None else {}
        guesses |= {own // 2: _POSSIBLE} if isinstance(own, int) and own > 2 else {}
        for guess, likelihood in guesses.items():
            if guess != own:
                share = likelihood / len(parts) ** 0.5
                yield Correction("correct_number", share, whole, Edit({part: _written(context, draft, part, guess)}))


def _wanted(draft: Draft, clues: Clues, whole: Expr, value: float) -> dict[float, float]:
    """What it may have to come to, and how likely that is."""
    found: dict[float, float] = {}

    def offer(number: float, likelihood: float) -> None:
        if number != value:
            found[number] = max(found.get(number, 0), likelihood)

    reals = [_real(literal) for literal in clues.wanted.literals if not literal.endswith(("'", '"'))]
    is_gone = any(_real(one) in (value, -value) for one in clues.unwanted.literals if not one.endswith(("'", '"')))
    parent = draft.parent[whole]
    beside = [child for child in tree.children(parent) if isinstance(child, Expr)]
    if isinstance(value, float) or any(isinstance(draft.typer(child), Float) for child in beside) or is_gone:
        for real in reals[:_MOST_WANTED]:
            for number in (real, -real, 1 / real if real else 0.0):
                is_whole = isinstance(value, int) and number.is_integer()
                offer(int(number) if is_whole else number, (_SURE if is_gone else _POSSIBLE) / (1 + (number != real)))
        offer(type(value)(0), _POSSIBLE)
    if isinstance(value, float):
        return found
    for number in list(clues.wanted.numbers)[:_MOST_WANTED]:
        offer(number, _POSSIBLE)
    element = _element_size(draft, whole)
    for old, new in clues.pairs:
        # A mask that clears is written as its complement, and what is subtracted as its opposite.
        for change in (lambda number: number, lambda number: ~number, lambda number: -number):
            if any((change(old) - value) % (1 << bits) == 0 for bits in (8, 16, 32) if value < 1 << bits):
                offer(value + change(new) - change(old), _SURE)
        # It may have been folded with other numbers, or scaled.
        if (new - old) % element == 0:
            offer(value + (new - old) // element, _LIKELY if element > 1 else _POSSIBLE)
            offer(value - (new - old) // element, _UNLIKELY)
        if old and value * new % old == 0:
            offer(value * new // old, _POSSIBLE)
        offer(value ^ old ^ new, _UNLIKELY)
        # One bit is tested by shifting it to an end of its word.
        if value > 0 and value.bit_count() == 1 and abs(new - old) < _WORD_BITS:
            offer(value << abs(new - old), _LIKELY)
            offer(value >> abs(new - old), _LIKELY)
    offer(0, _UNLIKELY)
    return found


def _real(literal: str) -> float:
    try:
        return float(literal.rstrip("fFlL"))
    except ValueError:
        return 0.0


def _element_size(draft: Draft, number: Expr) -> int:
    """What it is multiplied by, if it is a subscript or a part of one, or is added to a pointer."""
    for outer in draft.ancestors(number):
        base = outer.base if isinstance(outer, tree.Index) else outer.left if isinstance(outer, tree.Binary) else None
        if base is None:
            break
        ctype = draft.typer(base)
        if isinstance(ctype, Pointer | Array):
            return draft.scope.size_of(ctype.to if isinstance(ctype, Pointer) else ctype.of) or 1
    return 1


def _solutions(draft: Draft, context: Context, whole: Expr, parts: list[Expr], wanted: float) -> list[Edit]:
    return [Edit({part: new}) for part in parts if (new := _solved(draft, context, whole, part, wanted))]


def _with_hole(draft: Draft, node: tree.Node, part: Expr) -> tree.Node:
    """With all that does not hold the part worked out, since a display list's macros run to hundreds of nodes."""
    if node is part:
        return tree.Name(_HOLE)
    if draft.holds(node, part):
        return tree.map_children(node, lambda child: _with_hole(draft, child, part))
    value = number_of(node, draft.typer) if isinstance(node, Expr) else None
    return build.integer(value) if isinstance(value, int) else node


def _solved(draft: Draft, context: Context, whole: Expr, part: Expr, wanted: float) -> Expr | None:
    """What in the part's place makes the whole come to the wanted number."""
    own, value = number_of(part, draft.typer), number_of(whole, draft.typer)
    if own is None or value is None:
        return None
    if part is whole:
        return _written(context, draft, part, wanted)
    guesses = [wanted, -wanted, own + wanted - value, own - wanted + value]
    if value:
        scaled = own * wanted / value
        guesses.insert(0, round(scaled, 6) if isinstance(own, float) else round(scaled))
    if isinstance(own, int) and isinstance(value, int) and isinstance(wanted, int):
        guesses += [own ^ value ^ wanted & (1 << _WORD_BITS) - 1, *range(_WORD_BITS if own < _WORD_BITS else 0)]
        # A field of bits, shifted into its place.
        guesses += [
            own ^ (value ^ wanted) >> shift for shift in range(1, _WORD_BITS) if (value ^ wanted) % (1 << shift) == 0
        ]
    formula = _with_hole(draft, whole, part)
    assert isinstance(formula, Expr)
    for guess in guesses:
        found = number_of(build.substituted(formula, _HOLE, _spelled(part, guess)), draft.typer)
        if found is not None and (found == wanted or (found - wanted) % (1 << _WORD_BITS) == 0):
            return _written(context, draft, part, guess)
    return None


def _written(context: Context, draft: Draft, old: Expr, value: float) -> Expr:
    """An enumerator gives way to another of its enum, if one has the value."""
    spans = context.declarations(old.name) if isinstance(old, tree.Name) else []
    for name in (name for span in spans for name in span.names):
        if (entity := draft.scope.lookup(name)) and entity.kind == "constant" and entity.value == value:
            return tree.Name(name)
    return _spelled(old, value)


def _spelled(old: Expr, value: float) -> Expr:
    """In the old number's base, and with its suffix."""
    spelling = old.spelling if isinstance(old, tree.Constant) and not old.spelling.endswith("'") else ""
    if isinstance(value, float) or (spelling and literal_value(old) is None):
        digits = repr(abs(float(value))) + "f" * (
            not spelling or spelling[-1] in "fF" or literal_value(old) is not None
        )
    elif spelling:
        suffix = spelling[len(spelling.rstrip("uUlL")) :]
        digits = (f"0x{abs(value):X}" if spelling[:2].lower() == "0x" else str(abs(value))) + suffix
    else:
        return build.integer(int(value))
    return tree.Unary("-", tree.Constant(digits)) if value < 0 else tree.Constant(digits)
