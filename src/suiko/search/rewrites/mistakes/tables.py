"""A wrong entry in one of the function's own tables. The lifter reads the target's tables from its data.

static f32 scale[] = { 0.0f, 3.0f };    ->    static f32 scale[] = { 0.0f, 1.0f };
"""

from collections.abc import Iterator

from suiko.c import tree
from suiko.c.tokens import is_name, tokenize
from suiko.search.draft import Draft, Edit
from suiko.search.rewrites.mistakes.clues import Clues, Correction

_SURE = 10.0


def tables_in(unit: tree.Unit) -> list[tree.Constant]:
    """The parser keeps an initialiser in braces as text."""
    initials = (node.initial for node in tree.walk(unit) if isinstance(node, tree.Declare))
    return [node for node in initials if isinstance(node, tree.Constant) and node.spelling.startswith("{")]


def corrections(draft: Draft, clues: Clues) -> Iterator[Correction]:
    for ours, theirs in clues.tables:
        wanted, given = _entries(ours), _entries(theirs)
        changes = {at: one for at, (one, other) in enumerate(zip(wanted, given, strict=False)) if one != other}
        for table in tables_in(draft.unit) if changes else ():
            own = _entries(table.spelling)
            if max(changes) < len(own):
                for change in (changes, *({at: entry} for at, entry in changes.items())):
                    entries = [_without_cast(change[at]) if at in change else entry for at, entry in enumerate(own)]
                    new = tree.Constant(_joined(table.spelling, entries))
                    yield Correction("correct_table", _SURE, table, Edit({table: new}))


def _is_entry_token(token: str) -> bool:
    return token not in ("{", "}", ",")


def _entries(table: str) -> list[list[str]]:
    """The tokens of each, whatever braces it lies in."""
    entries: list[list[str]] = []
    for before, token in zip(["{", *tokenize(table)], tokenize(table), strict=False):
        if _is_entry_token(token):
            entries += [] if _is_entry_token(before) else [[]]
            entries[-1].append(token)
    return entries


def _joined(table: str, entries: list[list[str]]) -> str:
    """The table's braces and commas, around other entries."""
    following, tokens = iter(entries), []
    for before, token in zip(["{", *tokenize(table)], tokenize(table), strict=False):
        if not _is_entry_token(token):
            tokens.append(token)
        elif not _is_entry_token(before):
            tokens += next(following)
    return " ".join(tokens)


def _without_cast(entry: list[str]) -> list[str]:
    """The lifter's tables of pointers have `void *` for their type."""
    return entry[-1:] if entry[0] == "(" and is_name(entry[-1]) else entry
