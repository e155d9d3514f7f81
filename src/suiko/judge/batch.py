"""Scores many candidates in one compile, after a context cut down to what they use."""

import re
from bisect import bisect_right
from collections.abc import Hashable, Sequence
from functools import lru_cache

from suiko.c.outline import outline
from suiko.c.tokens import IDENTIFIER, STRING
from suiko.errors import ObjectError, TimeLimitError
from suiko.judge.diagnostics import read_diagnostics
from suiko.judge.judge import Judge
from suiko.judge.score import MAX_CACHED_OUTPUTS, Score
from suiko.machine.function import find_symbol, limit_of, read_compiled
from suiko.machine.objects import ObjectFile
from suiko.machine.references import references

# A candidate's declarations, and its function.
Source = tuple[str, str]
# Compilers treat these specially, and would not under another name.
_BUILT_IN = frozenset({"memcpy", "memset", "memcmp", "strcpy", "strcmp", "strlen", "abs", "sqrtf", "fabsf"})
_MAX_FAILED_COMPILES = 12
_BETWEEN = "suiko_next_candidate"


@lru_cache(maxsize=512)
def _declarations(preamble: str) -> tuple[tuple[str, frozenset[str], frozenset[str]], ...]:
    """Each with the names that it declares and the names that it uses."""
    spans = outline(preamble)
    return tuple((span.text, frozenset(span.names), frozenset(IDENTIFIER.findall(span.text))) for span in spans)


@lru_cache(maxsize=512)
def _uses(names: frozenset[str]) -> re.Pattern[str]:
    return re.compile(rf"{STRING}|(?<![\w.])(?<!->)({'|'.join(map(re.escape, sorted(names)))})\b")


def _renamed(text: str, names: frozenset[str], number: int) -> str:
    return _uses(names).sub(lambda match: f"{match[1]}__sk{number}" if match[1] else match[0], text) if names else text


class BatchScorer:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.cuts = self.batches = True
        self._name = judge.target.name
        self._scores: dict[Hashable, Score] = {}
        self._names: set[str] = set()
        self._cut = ""
        self._failures_left = 0

    def calibrate(self, source: Source, alone: Score) -> None:
        """Keep only the short cuts that give this candidate the result that it has alone."""
        for self.cuts, self.batches in ((True, True), (False, True), (True, False), (False, False)):
            scores = self.score([source] * (1 + self.batches))
            if all(score and score.output == alone.output for score in scores):
                return

    def score(self, sources: Sequence[Source]) -> list[Score | None]:
        """None for a candidate that does not compile."""
        scores: list[Score | None] = [None] * len(sources)
        numbered = list(enumerate(sources))
        for group in [numbered] if self.batches else [[entry] for entry in numbered]:
            self._failures_left = _MAX_FAILED_COMPILES
            self._score_group(group, scores)
        return scores

    def split(self, texts: Sequence[str]) -> list[Source]:
        """Candidates as they are written, each ending in its function, with their macros expanded in one go."""
        outlines = map(outline, self.judge.expand(f"\n{_BETWEEN}\n".join(texts)).text.split(_BETWEEN))
        return [("\n".join(span.text for span in spans[:-1]), spans[-1].text) for spans in outlines]

    def score_texts(self, texts: Sequence[str]) -> list[Score | None]:
        return self.score(self.split(texts))

    def _score_group(self, group: list[tuple[int, Source]], scores: list[Score | None]) -> None:
        while group and self._failures_left > 0:
            pieces = self._pieces(group)
            body = "".join(pieces)
            context = self._context(body)
            try:
                compiled = self.judge.compiler.compile(context + body, self._name)
            except TimeLimitError:
                self._failures_left = 0
                return
            if compiled.file:
                for number, _ in group:
                    name = f"{self._name}__sk{number}" if self.batches else self._name
                    scores[number] = self._score_function(compiled.file, name)
                return
            self._failures_left -= 1
            starts = [context.count("\n") + 1]
            for piece in pieces:
                starts.append(starts[-1] + piece.count("\n"))
            culprits = {bisect_right(starts, line) - 1 for line, _ in read_diagnostics(compiled.output)}
            kept = [entry for index, entry in enumerate(group) if index not in culprits]
            if len(kept) == len(group):
                if len(group) == 1:
                    return
                self._score_group(group[: len(group) // 2], scores)
                kept = group[len(group) // 2 :]
            group = kept

    def _pieces(self, group: list[tuple[int, Source]]) -> list[str]:
        """Candidates share the declarations that agree. Those that differ are declared again under new names."""
        if not self.batches:
            return [f"{preamble}\n{function}\n" for _, (preamble, function) in group]
        pieces: list[str] = []
        variants: dict[str, tuple[frozenset[str], int]] = {}
        shared: set[str] = set()
        taken: set[str] = set()
        for number, (preamble, function) in group:
            declared = ""
            if preamble not in variants:
                declarations = _declarations(preamble)
                changed = {name for text, names, _ in declarations if text not in shared for name in names & taken}
                while spread := {n for _, names, used in declarations if used & changed for n in names} - changed:
                    changed |= spread
                variants[preamble] = frozenset(changed - _BUILT_IN - {self._name}), number
                for text, names, _ in declarations:
                    if not names.isdisjoint(variants[preamble][0]):
                        declared += _renamed(text, *variants[preamble]) + "\n"
                    elif text not in shared:
                        declared += text + "\n"
                        shared.add(text)
                        taken |= names
            function = _renamed(function, *variants[preamble])
            if function.count(self._name) == 1:
                function = function.replace(self._name, f"{self._name}__sk{number}")
            else:
                function = _renamed(function, frozenset({self._name}), number)
            pieces.append(f"{declared}{function}\n")
        return pieces

    def _context(self, body: str) -> str:
        if not self.cuts:
            return self.judge.expanded.text
        # Most lines repeat from one candidate to the next.
        names = set(IDENTIFIER.findall("\n".join(set(body.split("\n")))))
        names = set(filter(self.judge.context.declares, names - self._names))
        if names or not self._cut:
            self._names |= names
            self._cut = self.judge.context.cut(self._names)
        return self._cut

    def _score_function(self, file: ObjectFile, name: str) -> Score | None:
        """Many edits compile to code that has been seen, so look the bytes up before decoding them."""
        try:
            symbol = find_symbol(file, name)
            start, end = symbol.offset, limit_of(file, symbol)
            held = references(file, symbol.section)
            used = [held[at] for at in range(start, end, min(2, self.judge.target.isa.unit)) if at in held]
            if not all(reference.symbol.is_global and reference.symbol.section != symbol.section for reference in used):
                return self.judge.scorer.score(read_compiled(file, name))
            key = (file.sections[symbol.section].data[start:end], *[(r.symbol.name, r.addend) for r in used])
            if key not in self._scores:
                if len(self._scores) >= MAX_CACHED_OUTPUTS:
                    self._scores.clear()
                self._scores[key] = self.judge.scorer.score(read_compiled(file, name))
            return self._scores[key]
        except ObjectError:
            return None
