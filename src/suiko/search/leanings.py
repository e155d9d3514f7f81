"""How much sooner an edit or a pick is tried, because it makes a draft more like the project's own C."""

from suiko.c import tree
from suiko.c.tree import Node
from suiko.macros.style.counts import CHOICE, Style, action_of, local_set_by, subject_of
from suiko.search.draft import Draft

# What the whole project does multiplies an edit's weight by about this much.
_STRONGEST = 16
# A local for what the project never keeps in one is a weaker sign, since most things never are.
_FOR_AN_UNUSUAL_LOCAL = 3
_SELDOM = 0.05


def edit_leanings(style: Style, draft: Draft, node: Node) -> dict[str, float]:
    """By the name of the rewrite. Those that are not listed keep their weight."""
    if not style.mentioned:
        return {}
    if isinstance(node, tree.Field | tree.Index | tree.Call | tree.Conditional | tree.Name):
        return _of_value(style, draft, node)
    if isinstance(node, tree.If):
        return {"choose_and_copy": _leaning(style.share_copied(CHOICE))}
    return _of_statement(style, draft, node) if isinstance(node, tree.Evaluate) else {}


def _leaning(share: float | None) -> float:
    return 1 + _STRONGEST * (share or 0)


def _of_value(style: Style, draft: Draft, node: tree.Expr) -> dict[str, float]:
    subject = subject_of(node, draft.locals)
    if not subject:
        return {}
    setting = local_set_by(draft.statement(node), draft.locals)
    if setting and setting[1] is node:
        return {"name_value": _leaning(style.share_copied(subject))}
    # A local would be set before the first mention.
    if draft.is_first_mention(node):
        kept, pointed_at = style.share_kept(subject), style.share_kept(f"&{subject}")
        return {"name_value": _leaning(kept), "name_address": _leaning(pointed_at)}
    return {}


def _of_statement(style: Style, draft: Draft, statement: tree.Evaluate) -> dict[str, float]:
    if setting := local_set_by(statement, draft.locals):
        share = style.share_kept(subject_of(setting[1], draft.locals))
        return {"inline_variable": _FOR_AN_UNUSUAL_LOCAL} if share is not None and share < _SELDOM else {}
    following = draft.following(statement)
    before, after = action_of(statement, draft.locals), action_of(following, draft.locals) if following else ""
    return {"move_statement": _leaning(style.share_reversed(before, after))} if before and after else {}


def pick_leaning(style: Style, kind: str, option: int) -> float:
    """From 0 for what the project never does to 2 for what it always does."""
    share = style.share_of_form(kind, option)
    return 1 if share is None else 2 * share
