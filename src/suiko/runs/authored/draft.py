"""A written draft as a start for the search, and the search's results as edits of its text."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import chain, combinations, islice

from rapidfuzz.distance import Indel

from suiko.c import tree
from suiko.c.printer import pretty
from suiko.errors import ScriptError
from suiko.judge.batch import BatchScorer
from suiko.judge.explaining.tracing import trace
from suiko.macros.keeping.keeper import Keeper
from suiko.macros.keeping.text import Text
from suiko.runs.drafts import Judged
from suiko.runs.job import Job
from suiko.search.moves import located
from suiko.search.points import Start

# Where a stretch of the draft's lines starts and ends, and the lines in its place.
_Hunk = tuple[int, int, list[str]]
# For paring: candidates in a round, and the most hunks that one edit is taken to make.
_MOST_TRIED, _LARGEST_EDIT = 96, 3


class Authored:
    def __init__(self, job: Job, draft: Judged) -> None:
        self._job, self.draft = job, draft
        self.author = job.author_of(draft.source)
        self.keeper = Keeper(draft.source, job.target.name, job.judge.context, job.judge.expand)
        self.start = Start(self._placed(), self.keeper.scope, root=draft.root)

    def _placed(self) -> tree.Unit:
        """With each statement's instructions, so that the search tries first where those differ."""
        job, unit, verdict = self._job, self.keeper.unit, self.draft.verdict
        info = trace(job.judge, self.draft.source, verdict.compiled).info if verdict.compiled else None
        if not info or not info.lines or not self.keeper.is_traced:
            return located(unit, [row.offset for row in job.target.rows if row.opcode])
        # A row that one side lacks counts for the line, or the target's row, before it and after it.
        offsets: defaultdict[int, set[int]] = defaultdict(set)
        for rows in (verdict.lines, verdict.lines[::-1]):
            line = offset = 0
            for _, ours, theirs in rows:
                line, offset = info.line_at(theirs.offset) if theirs else line, ours.offset if ours else offset
                offsets[line].add(offset)

        def place(node: tree.Node) -> tree.Node:
            inner = tree.map_children(node, place)
            if not isinstance(node, tree.Stmt) or isinstance(node, tree.Block | tree.Declare):
                return inner
            origin = sorted({offset for line in self.keeper.lines_of(node) for offset in offsets.get(line, ())})
            return tree.altered(inner, origin=tuple(origin))

        return tree.Unit(unit.preamble, tree.map_children(unit.function, place))

    def written(self, unit: tree.Unit) -> str:
        return self.keeper.write(unit) or pretty(unit)

    def size_of_change(self, unit: tree.Unit) -> int:
        return Indel.distance(self.draft.source, self.written(unit))

    def pared(self, source: str, output: int, scorer: BatchScorer) -> str:
        """Without the edits that its code does not need. The search picks such edits up on its way."""
        lines = self.draft.source.splitlines(keepends=True)
        new_lines = source.splitlines(keepends=True)
        changes = SequenceMatcher(None, lines, new_lines, autojunk=False).get_opcodes()
        hunks = [part for tag, *ends in changes if tag != "equal" for part in _hunks(new_lines, *ends)]
        undefined = len(self._job.undefined_in(source)) if len(hunks) > 1 else 0
        while len(hunks) > 1:
            # A candidate whose braces do not pair would spoil its whole batch.
            paired = (
                some for some in islice(_parts_of(hunks), 4 * _MOST_TRIED) if _pairs_braces(_patched(lines, some))
            )
            fewer = list(islice(paired, _MOST_TRIED))
            if not fewer:
                break
            texts = [_patched(lines, some) for some in fewer]
            self._job.count(len(texts))
            try:
                scores = scorer.score_texts(texts)
            except (ScriptError, IndexError):
                break
            alike = [some for some, score in zip(fewer, scores, strict=False) if score and score.output == output]
            # The right value may lie in a register by luck, without the line that sets it.
            ordered = sorted(alike, key=len)
            defined = (some for some in ordered if len(self._job.undefined_in(_patched(lines, some))) <= undefined)
            if not (hunks := next(defined, [])):
                break
            source = _patched(lines, hunks)
        return source


def _hunks(new_lines: list[str], start: int, end: int, new_start: int, new_end: int) -> list[_Hunk]:
    """Lines that are changed one for one may each be an edit of its own."""
    if end - start == new_end - new_start:
        return [(start + step, start + step + 1, [new_lines[new_start + step]]) for step in range(end - start)]
    return [(start, end, new_lines[new_start:new_end])]


def _parts_of(hunks: list[_Hunk]) -> Iterator[list[_Hunk]]:
    """All but a few, and only a few."""
    sizes = range(1, min(_LARGEST_EDIT, len(hunks) - 1) + 1)
    few = (list(some) for size in sizes for some in combinations(hunks, size))
    return chain.from_iterable(([hunk for hunk in hunks if hunk not in some], some) for some in few)


def _pairs_braces(source: str) -> bool:
    words = Text(source).words
    return words.count("{") == words.count("}") and words.count("(") == words.count(")")


def _patched(lines: list[str], hunks: list[_Hunk]) -> str:
    patched = list(lines)
    for start, end, new in reversed(hunks):
        patched[start:end] = new
    return "".join(patched)
