"""Scores many candidates in one compile, after a context cut down to what they use."""

import re
from bisect import bisect_right
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from suiko.c.outline import outline
from suiko.c.tokens import IDENTIFIER, STRING
from suiko.errors import ObjectError, TimeLimitError
from suiko.judge.compiler import Compiled
from suiko.judge.diagnostics import read_diagnostics
from suiko.judge.judge import Judge
from suiko.judge.score import MAX_CACHED_OUTPUTS, Score
from suiko.judge.tokens import batch_name
from suiko.machine.function import find_symbol, limit_of, read_compiled
from suiko.machine.objects import ObjectFile, Symbol
from suiko.machine.references import references

# A candidate's declarations, and its function.
Source = tuple[str, str]
# Compilers treat these specially, and would not under another name.
_BUILT_IN = frozenset({"memcpy", "memset", "memcmp", "strcpy", "strcmp", "strlen", "abs", "sqrtf", "fabsf"})
_MAX_FAILED_COMPILES = 12
_BETWEEN = "suiko_next_candidate"


class _Declaration(NamedTuple):
    text: str
    declared: frozenset[str]
    used: frozenset[str]


@lru_cache(maxsize=512)
def _declarations(preamble: str) -> tuple[_Declaration, ...]:
    spans = outline(preamble)
    return tuple(
        _Declaration(span.text, frozenset(span.names), frozenset(IDENTIFIER.findall(span.text))) for span in spans
    )


@lru_cache(maxsize=512)
def _uses(names: frozenset[str]) -> re.Pattern[str]:
    return re.compile(rf"{STRING}|(?<![\w.])(?<!->)({'|'.join(map(re.escape, sorted(names)))})\b")


def _renamed(text: str, names: frozenset[str], number: int) -> str:
    """Strings and members keep their spelling."""
    if not names:
        return text
    return _uses(names).sub(lambda match: batch_name(match[1], number) if match[1] else match[0], text)


class _Batch:
    """Makes one file of many candidates. They share the declarations that agree; the others get new names."""

    def __init__(self, function_name: str) -> None:
        self._function_name = function_name
        # For each preamble: the names that were changed in it, and the number that they were given.
        self._renamings: dict[str, tuple[frozenset[str], int]] = {}
        # The declarations that kept their names, and those names.
        self._shared: set[str] = set()
        self._taken: set[str] = set()

    def piece(self, number: int, source: Source) -> str:
        """The text that a candidate adds to the file."""
        (preamble, function), name = source, self._function_name
        declarations = "" if preamble in self._renamings else self._declare(preamble, number)
        function = _renamed(function, *self._renamings[preamble])
        # Most functions do not call themselves, and plain replacing is far quicker.
        if function.count(name) == 1:
            function = function.replace(name, batch_name(name, number))
        else:
            function = _renamed(function, frozenset({name}), number)
        return f"{declarations}{function}\n"

    def _declare(self, preamble: str, number: int) -> str:
        declarations = _declarations(preamble)
        changed = frozenset(self._clashing_names(declarations) - _BUILT_IN - {self._function_name})
        self._renamings[preamble] = changed, number
        written = ""
        for text, declared, _ in declarations:
            if declared & changed:
                written += _renamed(text, changed, number) + "\n"
            elif text not in self._shared:
                written += text + "\n"
                self._shared.add(text)
                self._taken |= declared
        return written

    def _clashing_names(self, declarations: Sequence[_Declaration]) -> set[str]:
        """Those that the file has declared otherwise, and those whose declarations depend on them."""
        clashing: set[str] = set()
        for text, declared, _ in declarations:
            if text not in self._shared:
                clashing |= declared & self._taken
        while True:
            dependent = {name for _, declared, used in declarations if used & clashing for name in declared}
            if dependent <= clashing:
                return clashing
            clashing |= dependent


def _blamed(output: str, context: str, pieces: list[str]) -> set[int]:
    """The positions of the pieces that a failed compile's messages point at."""
    first_lines = list(accumulate((piece.count("\n") for piece in pieces), initial=context.count("\n") + 1))
    return {bisect_right(first_lines, line) - 1 for line, _ in read_diagnostics(output)}


class ShortCuts(NamedTuple):
    cuts_context: bool = True
    batches: bool = True
    # asm-processor takes several times as long to start as IDO takes for a function.
    skips_wrapper: bool = True


_FEWER_SHORT_CUTS = (
    ShortCuts(skips_wrapper=False),
    ShortCuts(cuts_context=False, skips_wrapper=False),
    ShortCuts(batches=False, skips_wrapper=False),
    ShortCuts(False, False, False),
)


class BatchScorer:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.short_cuts = ShortCuts()
        self._name = judge.target.name
        self._scores: dict[Hashable, Score] = {}
        self._names: set[str] = set()
        self._cut = ""
        self._failures_left = 0

    def calibrate(self, source: Source, alone: Score) -> None:
        """Keep only the short cuts that give this candidate the result that it has alone."""
        for short_cuts in (ShortCuts(), *_FEWER_SHORT_CUTS):
            self.short_cuts = short_cuts
            self._scores.clear()
            scores = self.score([source, source] if short_cuts.batches else [source])
            if all(score and score.output == alone.output for score in scores):
                return

    def score(self, sources: Sequence[Source]) -> list[Score | None]:
        """None for a candidate that does not compile."""
        scores: list[Score | None] = [None] * len(sources)
        numbered = list(enumerate(sources))
        for group in [numbered] if self.short_cuts.batches else [[entry] for entry in numbered]:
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
                compiled = self._compile(context + body)
            except TimeLimitError:
                self._failures_left = 0
                return
            if compiled.file:
                for number, _ in group:
                    name = batch_name(self._name, number) if self.short_cuts.batches else self._name
                    scores[number] = self._score_function(compiled.file, name)
                return
            self._failures_left -= 1
            culprits = _blamed(compiled.output, context, pieces)
            kept = [entry for index, entry in enumerate(group) if index not in culprits]
            if len(kept) == len(group):
                if len(group) == 1:
                    return
                # No message names a line, so try each half.
                self._score_group(group[: len(group) // 2], scores)
                kept = group[len(group) // 2 :]
            group = kept

    def _compile(self, text: str) -> Compiled:
        # The wrapper also converts the encoding.
        is_bare = self.short_cuts.skips_wrapper and text.isascii()
        return self.judge.compiler.compile(text, self._name, is_bare=is_bare)

    def _pieces(self, group: list[tuple[int, Source]]) -> list[str]:
        if not self.short_cuts.batches:
            return [f"{preamble}\n{function}\n" for _, (preamble, function) in group]
        batch = _Batch(self._name)
        return [batch.piece(number, source) for number, source in group]

    def _context(self, body: str) -> str:
        if not self.short_cuts.cuts_context:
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
            key = self._undecoded(file, find_symbol(file, name))
            if key in self._scores:
                return self._scores[key]
            score = self.judge.scorer.score(read_compiled(file, name))
        except ObjectError:
            return None
        if key is not None:
            if len(self._scores) >= MAX_CACHED_OUTPUTS:
                self._scores.clear()
            self._scores[key] = score
        return score

    def _undecoded(self, file: ObjectFile, function: Symbol) -> Hashable | None:
        """Its bytes and the names that it refers to. None if they do not say all: it has data of its own, say."""
        start, end = function.offset, limit_of(file, function)
        held, step = references(file, function.section), min(2, self.judge.target.isa.unit)
        used = [held[at] for at in range(start, end, step) if at in held]
        if any(not symbol.is_global or symbol.section == function.section for _, symbol, _ in used):
            return None
        return file.sections[function.section].data[start:end], *[(symbol.name, addend) for _, symbol, addend in used]
