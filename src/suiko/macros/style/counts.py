"""The style of a project's C, where it changes the code: what is kept in locals, and in what order things are done.

Each function in C gives *sightings*, which `usage.py` counts. A `Style` is what those counts say of a draft.

    Sprite *s = &enemy->sprite;      `&.sprite` is kept in a local
    t = a ? b : c; x = t;            a choice is copied to a second local
    s->x = ...; s->y = ...;          `.x` is set before `.y`
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from suiko.c import build, tree
from suiko.c.tree import Expr, Node, Stmt
from suiko.macros.style.forms import form_votes
from suiko.macros.usage import ANYWHERE, Usage

_MENTIONED, _KEPT, _COPIED, _ORDERS, _FORMS = (
    f"style: {what}" for what in ("mentioned", "kept", "copied", "orders", "forms")
)
CHOICE = "?:"
# What only one function does is no habit.
_LEAST_FUNCTIONS = 2
# A share is reckoned as if this many more functions had not done it.
_DOUBTERS = 2
_LEAST_VOTES = 10


def subject_of(node: Expr, local_names: Collection[str]) -> str:
    """What it reads, points at or calls, in words that are the same in any function. Empty for arithmetic."""
    match node:
        case tree.Cast():
            return subject_of(node.operand, local_names)
        case tree.Field():
            return f".{node.name}"
        case tree.Name():
            return "" if node.name in local_names else node.name
        case tree.Index() if whole := subject_of(node.base, local_names):
            return f"{whole}[]"
        case tree.Unary(op="&") if whole := subject_of(node.operand, local_names):
            return f"&{whole}"
        case tree.Call(callee=tree.Name(name=name)):
            return f"{name}()"
        case tree.Conditional():
            return CHOICE
    return ""


def action_of(statement: Node, local_names: Collection[str]) -> str:
    """What a plain statement sets or calls."""
    if not isinstance(statement, tree.Evaluate):
        return ""
    assigned = build.as_assignment(statement)
    return subject_of(assigned[0] if assigned else statement.value, local_names)


def local_set_by(statement: Node, local_names: Collection[str]) -> tuple[str, Expr] | None:
    match statement:
        case tree.Declare(initial=Expr() as value):
            return statement.name, value
        case tree.Evaluate(value=tree.Assign(op="", target=tree.Name(name=name), value=value)) if name in local_names:
            return name, value
    return None


def style_sightings(function: tree.Function) -> Iterator[tuple[tuple[str], str]]:
    names = {node.name for node in tree.walk(function) if isinstance(node, tree.Declare)}
    for node in tree.walk(function.body):
        if isinstance(node, Expr) and (subject := subject_of(node, names)):
            yield (_MENTIONED,), subject.removeprefix("&")
        elif setting := local_set_by(node, names):
            yield (_KEPT,), subject_of(setting[1], names)
        elif isinstance(node, tree.Block):
            for first, second in pairwise(node.items):
                yield from _of_neighbours(first, second, names)
    yield from (((_FORMS,), f"{kind}={option}") for kind, option in form_votes(function))


def _of_neighbours(first: Stmt, second: Stmt, names: Collection[str]) -> Iterator[tuple[tuple[str], str]]:
    before, after = action_of(first, names), action_of(second, names)
    if before and after and before != after:
        yield (_ORDERS,), f"{before}; {after}"
    setting, copy = local_set_by(first, names), local_set_by(second, names)
    if setting and copy and isinstance(copy[1], tree.Name) and copy[1].name == setting[0]:
        yield (_COPIED,), subject_of(setting[1], names)


class Style(NamedTuple):
    """Each count is of functions. A project with no C has none, and favours nothing."""

    mentioned: Mapping[str, int] = {}
    kept: Mapping[str, int] = {}
    copied: Mapping[str, int] = {}
    orders: Mapping[str, int] = {}
    forms: Mapping[str, int] = {}
    # The uses of macros, as they were sighted.
    macros: tuple[str, ...] = ()

    def share_kept(self, subject: str) -> float | None:
        """Of the functions that mention it, those that keep it in a local. None if too few mention it."""
        mentions = self.mentioned.get(subject.removeprefix("&"))
        return self.kept.get(subject, 0) / (mentions + _DOUBTERS) if mentions else None

    def share_copied(self, subject: str) -> float:
        """Of the functions that keep it in a local, those that copy that to another at once."""
        return self.copied.get(subject, 0) / (self.kept.get(subject, 0) + _DOUBTERS)

    def share_reversed(self, before: str, after: str) -> float:
        """Of the functions that do both in a row, those that do the second first."""
        forward, backward = self.orders.get(f"{before}; {after}", 0), self.orders.get(f"{after}; {before}", 0)
        return backward / (forward + backward + _DOUBTERS)

    def share_of_form(self, kind: str, option: int) -> float | None:
        """Of the functions that show how they would answer this kind of pick. None if too few do."""
        votes = sum(self.forms.get(f"{kind}={answer}", 0) for answer in (0, 1))
        return self.forms.get(f"{kind}={option}", 0) / votes if votes >= _LEAST_VOTES else None


NO_STYLE = Style()


def learned_style(usage: Usage, choosing_macros: Collection[str]) -> Style:
    """A draft has no macros, so those that are a `?:` count as one."""

    def counted(key: str) -> dict[str, int]:
        counts = Counter({form: count for form, count in usage.at(key).items() if count >= _LEAST_FUNCTIONS})
        counts[CHOICE] += sum(counts[f"{name}()"] for name in choosing_macros)
        return {form: count for form, count in counts.items() if form and count}

    mentioned, kept, copied, orders, forms = map(counted, (_MENTIONED, _KEPT, _COPIED, _ORDERS, _FORMS))
    return Style(mentioned, kept, copied, orders, forms, tuple(usage.at(ANYWHERE)))
