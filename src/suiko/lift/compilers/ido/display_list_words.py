"""Writes the words of a display-list command as its macro does.

    g->words.w1 = p->green << 16 | p->red << 24;        g->words.w1 = ((u32)p->red & 0xFF) << 24 | ((u32)p->green & ...

The macros mask every field. IDO drops a mask that changes nothing, but only after giving its result a temporary
register, and so all later temporaries depend on it.
"""

from functools import partial, reduce

from suiko.c import build, tree
from suiko.c.display_lists import terms_of
from suiko.c.semantics import Typer, literal_value
from suiko.c.tree import Binary, Cast, Expr, Field, Stmt
from suiko.c.types import Int, Pointer, Struct
from suiko.lift import literals
from suiko.machine.lowering.abi import WORD

_WORD_BITS = 8 * WORD


def with_masks(store: Stmt, typer: Typer) -> Stmt:
    match store:
        case tree.Evaluate(tree.Assign("", place, word)) if len(terms := terms_of(word)) > 1:
            pass
        case _:
            return store
    fields = [term for term in terms if typer.constant(term) is None]
    if tree.has_effects(word) or not fields:
        return store
    # The macros go from the top of the word down.
    ordered = sorted(terms, key=lambda term: -_lowest_bit(term, typer))
    masked = (_masked(term, typer) if term in fields else term for term in ordered)
    return tree.altered(store, value=tree.Assign("", place, reduce(partial(Binary, "|"), masked)))


def _split(term: Expr) -> tuple[Expr, int]:
    shift = literal_value(term.right) if isinstance(term, Binary) and term.op == "<<" else None
    return (term.left, shift) if isinstance(term, Binary) and shift else (term, 0)


def _lowest_bit(term: Expr, typer: Typer) -> int:
    """A number may be several fields, and goes by its highest bit."""
    number = typer.constant(term)
    return _split(term)[1] if number is None else (number % (1 << _WORD_BITS)).bit_length() - 1


def _masked(term: Expr, typer: Typer) -> Expr:
    value, shift = _split(term)
    ctype, bits = typer(value), _WORD_BITS - shift
    if not isinstance(ctype, Int) or (isinstance(value, Binary) and value.op == "&"):
        return term
    if not ctype.signed and 8 * ctype.size <= bits:
        bits, value = 8 * ctype.size, build.uncast(value) if isinstance(typer(build.uncast(value)), Int) else value
    if bits not in (8, 16):
        return term
    field = Binary("&", Cast(typer.scope.integer(WORD, False), value), literals.mask((1 << bits) - 1))
    return Binary("<<", field, build.integer(shift)) if shift else field


def beside(first: Stmt, second: Stmt, typer: Typer) -> Stmt:
    """The store to the second word, as the first's neighbour. Of a union, the lifter may have chosen a pointer."""
    match first, second:
        case tree.Evaluate(tree.Assign("", Field() as upper)), tree.Evaluate(tree.Assign("", Field() as lower, value)):
            pass
        case _:
            return second
    owner = typer(upper.base)
    members = list(typer.scope.members(owner)) if isinstance(owner, Struct) else []
    if not isinstance(typer(lower), Pointer) or [member.offset for member in members] != [0, WORD]:
        return second
    word = build.uncast(value) if isinstance(typer(value), Pointer) else value
    if not isinstance(typer(word), Int):
        word = Cast(typer.scope.integer(WORD, False), word)
    return tree.altered(second, value=tree.Assign("", tree.altered(upper, name=members[1].name), word))
