"""Finds the words in which the two sides of a row differ."""

import re

from rapidfuzz.distance import Levenshtein

from suiko.judge.explaining.explanation import Marks
from suiko.judge.verdict import Line

# A mnemonic, a register, a number, a name or a string.
_WORD = re.compile(r'"(?:\\.|[^"\\])*"|[-+]?[\w$.%@]+')


def marks_of(row: int, line: Line) -> Marks:
    """A side that stands alone is marked whole."""
    ours, theirs = (side.text if side else "" for side in (line.target, line.candidate))
    if not ours or not theirs:
        return Marks(row, [(0, len(ours))] * bool(ours), [(0, len(theirs))] * bool(theirs))
    our_words, their_words = list(_WORD.finditer(ours)), list(_WORD.finditer(theirs))
    found = Marks(row, [], [])
    if len(our_words) == len(their_words):
        changed = [pair for pair in zip(our_words, their_words, strict=True) if pair[0][0] != pair[1][0]]
        found.target, found.candidate = [one.span() for one, _ in changed], [other.span() for _, other in changed]
    else:
        for edit in Levenshtein.opcodes([word[0] for word in our_words], [word[0] for word in their_words]):
            if edit.tag != "equal":
                found.target += (word.span() for word in our_words[edit.src_start : edit.src_end])
                found.candidate += (word.span() for word in their_words[edit.dest_start : edit.dest_end])
    if line.kind != "branch":
        # The same label has another name on each side as soon as the code before it differs in length.
        found.target, found.candidate = _without_labels(found.target, ours), _without_labels(found.candidate, theirs)
    elif not found.target and not found.candidate:
        # And different places may have the same name.
        found.target, found.candidate = [our_words[-1].span()], [their_words[-1].span()]
    return found


def _without_labels(spans: list[tuple[int, int]], text: str) -> list[tuple[int, int]]:
    return [span for span in spans if not text.startswith(".L", span[0])] or spans
