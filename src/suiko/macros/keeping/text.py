"""C as text: its tokens with their places, its comments and its indentation."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from suiko.c.tokens import STRING, TOKEN, tokenize

_COMMENT = r"//(?:\\\n|[^\n])*|/\*(?s:.*?)\*/"
_DIRECTIVE = rf"^[ \t]*\#(?:\\\n|{STRING}|/\*(?s:.*?)\*/|[^\n])*"
_LEXEME = re.compile(
    rf"(?P<comment>{_COMMENT})|(?P<directive>{_DIRECTIVE})|(?P<splice>\\\n)|(?x:{TOKEN.pattern})", re.M
)
_INDENTATION = re.compile(r"[ \t]*")
_USUAL_STEP = "    "


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Text:
    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens: list[Span] = []
        self.comments: list[Span] = []
        self.directives: list[Span] = []
        kinds = {None: self.tokens, "comment": self.comments, "directive": self.directives, "splice": []}
        for found in _LEXEME.finditer(source):
            kinds[found.lastgroup].append(Span(*found.span()))
        self._comments_by_start = {comment.start: comment for comment in self.comments}
        self._comments_by_end = {comment.end: comment for comment in self.comments}

    def __getitem__(self, span: Span) -> str:
        return self.source[span.start : span.end]

    @property
    def words(self) -> list[str]:
        return [self[token] for token in self.tokens]

    @property
    def step(self) -> str:
        """One level of indentation."""
        found = re.search(r"\{[ \t]*\n+([ \t]+)\S", self.source)
        return found[1] if found else _USUAL_STEP

    def line_start(self, at: int) -> int:
        return self.source.rfind("\n", 0, at) + 1

    def line_end(self, at: int) -> int:
        end = self.source.find("\n", at)
        return len(self.source) if end < 0 else end

    def indentation(self, at: int) -> str:
        found = _INDENTATION.match(self.source, self.line_start(at))
        return found[0] if found else ""

    def starts_line(self, at: int) -> bool:
        return not self.source[self.line_start(at) : at].strip()

    def ends_line(self, at: int) -> bool:
        return not self.source[at : self.line_end(at)].strip()

    def has_directive(self, span: Span) -> bool:
        return any(span.holds(directive) for directive in self.directives)

    def _blank_before(self, at: int) -> int:
        while at and self.source[at - 1].isspace():
            at -= 1
        return at

    def with_comments(self, span: Span) -> Span:
        """A statement's own are those on the lines just above it, and the one at the end of its last line."""
        start, end = span
        while self.starts_line(start) and (comment := self._comments_by_end.get(self._blank_before(start))):
            if not self.starts_line(comment.start) or self.source.count("\n", comment.end, start) > 1:
                break
            start = comment.start
        rest = self.source[end : self.line_end(end)]
        after = self._comments_by_start.get(end + len(rest) - len(rest.lstrip()))
        return Span(start, after.end if after and self.ends_line(after.end) else end)

    def removal(self, span: Span) -> Edit:
        """With its lines, if it has them to itself. The line break before it goes, so that an insertion may abut."""
        if self.starts_line(span.start) and self.ends_line(span.end):
            return Edit(max(0, self.line_start(span.start) - 1), self.line_end(span.end), "")
        if self.starts_line(span.start):
            return Edit(span.start, span.end + self.source.startswith(" ", span.end), "")
        return Edit(self._blank_before(span.start), span.end, "")

    def edited(self, edits: Iterable[Edit], within: Span | None = None) -> str:
        parts, at = [], within.start if within else 0
        # Each copy of a macro's argument asks for the same edit.
        for edit in sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end)):
            parts += [self.source[at : edit.start], edit.text]
            at = max(at, edit.end)
        return "".join(parts) + self.source[at : within.end if within else None]

    def with_each_comment_once(self, edits: Sequence[Edit]) -> list[Edit]:
        """One whose code is gone, or is written anew, goes on a line of its own above that place."""
        before, after = self._counted_comments(), Text(self.edited(edits))._counted_comments()
        lost, doubled = before - after, after - before
        kept = []
        for start, end, words in edits:
            new = Text(words)
            words = new.edited(map(new.removal, new._taken(new.comments, doubled)))
            comments = self._taken([one for one in self.comments if Span(start, end).holds(one)], lost)
            if comments and self.source[start] == "\n":
                words = "".join(f"\n{self.indentation(one.start)}{self[one]}" for one in comments) + words
            elif comments:
                words = "".join(f"{self[one]}\n{self.indentation(start)}" for one in comments) + words
            kept.append(Edit(start, end, words))
        return kept

    def _counted_comments(self) -> Counter[str]:
        return Counter(_plain(self[comment]) for comment in self.comments)

    def _taken(self, comments: Iterable[Span], counts: Counter[str]) -> list[Span]:
        """As many of each as the counts have left."""
        taken = []
        for comment in comments:
            if counts[_plain(self[comment])] > 0:
                counts[_plain(self[comment])] -= 1
                taken.append(comment)
        return taken


def _plain(comment: str) -> str:
    """It is the same comment at any depth."""
    return " ".join(comment.split())


def reindented(text: str, old: str, new: str) -> str:
    """All lines but the first."""
    return re.sub(rf"\n{re.escape(old)}(?=.)", lambda _: f"\n{new}", text)


def spaced_like(old: str, new: str) -> str:
    """The new tokens, with the old text's line breaks and comments wherever two of them stood together there."""
    before, after = Text(old), Text(new)
    gaps: dict[int, str] = {}
    for block in Indel.opcodes(before.words, after.words).as_matching_blocks():
        for step in range(1, block.size):
            gap = Span(before.tokens[block.a + step - 1].end, before.tokens[block.a + step].start)
            gaps[block.b + step] = before[gap]
        # A line that began with an operator goes on doing so, with the new one.
        end, new_end = block.a + block.size, block.b + block.size
        if block.size and end < len(before.tokens) and new_end < len(after.tokens):
            following = before[Span(before.tokens[end - 1].end, before.tokens[end].start)]
            gaps |= {new_end: following} if "\n" in following else {}
    edits = (Edit(after.tokens[at - 1].end, after.tokens[at].start, gap) for at, gap in gaps.items())
    return new if after.comments else after.edited(edits)


def changed_alike(written: str, old: str, new: str) -> str | None:
    """Makes the change from `old` to `new` in `written`, which is `old` in other words. None if it lies in those.

    `UNUSED u8 buffer[SIZE];` is printed `__attribute__((unused)) u8 buffer[4];`, and a change of `u8` carries over.
    """
    text, before, after = Text(written), tokenize(old), Text(new)
    blocks = Indel.opcodes(before, text.words).as_matching_blocks()
    places = {block.a + step: text.tokens[block.b + step] for block in blocks for step in range(block.size)}
    edits, start, new_start = [], 0, 0
    for block in Indel.opcodes(before, after.words).as_matching_blocks():
        added = after.tokens[new_start : block.b]
        inserted = after[Span(added[0].start, added[-1].end)] if added else ""
        if start < block.a:
            if start not in places or block.a - 1 not in places:
                return None
            edits.append(Edit(places[start].start, places[block.a - 1].end, inserted))
        elif inserted:
            if start not in places:
                return None
            gap = after[Span(added[-1].end, after.tokens[block.b].start)] if block.size else ""
            edits.append(Edit(places[start].start, places[start].start, inserted + gap))
        start, new_start = block.a + block.size, block.b + block.size
    return text.edited(edits)
