"""Fits a match to the file that it goes into, which may declare more, or less, than the match was made with."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from suiko.c.context import Context
from suiko.c.outline import Span, outline
from suiko.c.preprocessor import expand_candidate
from suiko.c.printer import pretty
from suiko.c.statements import parse_candidate
from suiko.c.tokens import IDENTIFIER, strip_comments
from suiko.c.transforms.repair import as_declared, with_casts
from suiko.c.translation import Place, Translation, prototype
from suiko.errors import ParseError, ScriptError
from suiko.project import files
from suiko.project.sources import preprocessed
from suiko.runs.setup import Setup
from suiko.stages.integrate.formatting import formatted
from suiko.stages.integrate.placing import Change, Site

_INCLUDE = re.compile(r"\s*#\s*include\b.*\.h\b")
_TAG = re.compile(r"\b(?:struct|union) \w+")
_DECLARATOR = re.compile(r"[\w\s*]+\([^{}]*\)\s*;|extern\s[^{}]*;")


def spans_with_comments(source: str) -> list[Span]:
    """Found without the comments, and then given them back."""
    plain = re.sub(
        r'"(?:\\.|[^"\\\n])*"|/\*.*?\*/|//[^\n]*',
        lambda m: m[0] if m[0][0] == '"' else " " * len(m[0]),
        source,
        flags=re.S,
    )
    spans, ends = outline(plain), [0]
    ends += [span.end for span in spans]
    return [span._replace(text=source[start : span.end].strip()) for span, start in zip(spans, ends, strict=False)]


def include_line(header: str, include_folders: Sequence[str]) -> str:
    spellings = (os.path.relpath(header, folder) for folder in include_folders or ["."])
    shortest = min(spellings, key=lambda path: (path.startswith(".."), len(path)))
    return f'#include "{shortest}"\n'


class Fitting:
    def __init__(
        self, setup: Setup, site: Site, function: str, headers: Translation | None, is_guess: Callable[[Place], bool]
    ) -> None:
        """`headers` is what the match was made with, if that was not this file.

        `is_guess` says whether a declaration came with an earlier match. Any other is the user's, and stays.
        """
        self._is_guess = is_guess
        self._setup, self._site, self._function, self._headers = setup, site, function, headers
        self._root = setup.config.root
        self._file = preprocessed(self._root, site.unit.recipe, site.unit.source)
        self._before = self._file.context(function, site.place, False, with_stub_head=False)
        self._context = Context(self._before.text, setup.toolchain.model)

    @cached_property
    def _later(self) -> dict[str, str]:
        """What the file declares further on, where that can be said here already."""
        found: dict[str, str] = {}
        for span in self._file.spans:
            name = span.names[-1] if span.names else ""
            is_own_stub = span.is_function and name == self._function
            if name and not self._context.declares(name) and not is_own_stub and not span.text.startswith("typedef"):
                head = prototype(span.text) if span.is_function else span.text.partition("=")[0].rstrip("; ") + ";"
                head = " ".join(head.split())
                is_static = span.text.startswith("static")
                if "{" not in head:
                    plain = re.sub(r"^(static|extern) ", "", head)
                    found.setdefault(name, ("static " if is_static else "" if "(" in plain else "extern ") + plain)
        return found

    def hoisted(self, names: list[str]) -> str:
        later = [self._later[name] for name in dict.fromkeys(names) if name in self._later]
        tags = dict.fromkeys(
            tag for text in later for tag in _TAG.findall(text) if not self._context.declares(tag.split()[1])
        )
        return "".join(f"{text}\n" for text in (*(f"{tag};" for tag in tags), *later))

    def _includes(self, words: list[str], own: set[str]) -> list[Change]:
        """The headers that the file lacks."""
        lacking = {
            word for word in words if word not in own | self._before.macros.keys() and not self._context.declares(word)
        }
        paths = self._headers.files_declaring(lacking) if self._headers else []
        lines = files.read_text(self._root, self._site.place.file).split("\n")[: self._site.place.first - 1]
        last = max((number for number, line in enumerate(lines, 1) if _INCLUDE.match(line)), default=0)
        text = "".join(include_line(path, self._site.unit.recipe.include_folders) for path in paths)
        return [Change(Place(self._site.place.file, last + 1, last), text)] * bool(text)

    def _changes(self, source: str, overrules: bool = False) -> list[Change]:
        """With `overrules`, the match's declarations replace the guesses that the C file has for the same names."""
        *preamble, function = spans_with_comments(source)
        overruled = list(self._overruled(self._declarations(preamble, function))) if overrules else []
        own = {name for span in preamble for name in span.names} | {self._function}
        words = IDENTIFIER.findall(strip_comments(source))
        hoisted = "" if overruled else self.hoisted([word for word in words if word != self._function]).strip()
        kept = [span.text for span in preamble if not self._is_known(span, counts_later=not overruled)]
        structs = [text for text in kept if "{" in text]
        declarations = [hoisted, *(text for text in kept if "{" not in text)]
        parts = [*structs, "\n".join(filter(None, declarations)), self._definition(function, source)]
        at_site = Change(self._site.place, self._spaced("\n\n".join(filter(None, parts)) + "\n"))
        return [at_site, *self._includes(words, own), *overruled, *self._site.others]

    def _declarations(self, preamble: list[Span], function: Span) -> dict[str, str]:
        """How a match declares functions and globals, itself among them."""
        found = {name: span.text for span in preamble for name in span.names[-1:] if _DECLARATOR.fullmatch(span.text)}
        return found | {self._function: " ".join(prototype(strip_comments(function.text)).split())}

    def _is_known(self, span: Span, counts_later: bool) -> bool:
        is_declared = any(self._context.declares(name) or (counts_later and name in self._later) for name in span.names)
        return is_declared or self._is_defined(span)

    def _definition(self, function: Span, source: str) -> str:
        """With the stub's comments, and `static` if the file declares it so."""
        declared = [span for span in self._file.spans if span.names[-1:] == (self._function,)]
        is_static = any(span.text.startswith("static") for span in declared) and not function.text.startswith("static")
        comments = "".join(f"{comment}\n" for comment in self._site.comments if comment not in source)
        return comments + "static " * is_static + function.text

    def _spaced(self, text: str) -> str:
        """Text that replaces no lines brings a blank one."""
        place = self._site.place
        if place.last >= place.first:
            return text
        is_last = place.first > files.read_text(self._root, place.file).rstrip("\n").count("\n") + 1
        return f"\n{text}" if is_last else f"{text}\n"

    def _is_defined(self, span: Span) -> bool:
        return span.text.split() == self._before.macros.get(IDENTIFIER.findall(span.text + " _ _")[1], "").split()

    def _overruled(self, wanted: dict[str, str]) -> Iterator[Change]:
        for span in self._file.spans:
            if len(span.names) == 1 and span.names[0] in wanted and not span.is_function and "=" not in span.text:
                place, new = self._file.place_of(span), wanted[span.names[0]]
                if (
                    place.file == self._site.place.file
                    and not self._site.place.first <= place.first <= self._site.place.last
                    and self._is_guess(place)
                ):
                    tags = dict.fromkeys(tag for tag in _TAG.findall(new) if not self._context.declares(tag.split()[1]))
                    yield Change(
                        place,
                        "".join(f"{tag};\n" for tag in tags) + "static " * span.text.startswith("static") + f"{new}\n",
                    )

    def _recast(self, source: str) -> str:
        """Under the file's declarations, with the casts that those call for."""
        words = IDENTIFIER.findall(source)
        scope = Context(self._before.text + self.hoisted(words), self._context.model)
        spans = [
            span.text
            for span in spans_with_comments(source)
            if span.is_function or not any(map(scope.declares, span.names))
        ]
        text = expand_candidate("\n".join(spans), self._before, self._root).text
        unit, outer = parse_candidate(text, self._function, scope)
        return formatted(pretty(with_casts(as_declared(unit, scope), outer)), self._root / self._site.place.file)

    def ways(self, source: str) -> Iterator[list[Change]]:
        """From the one that changes least."""
        yield self._changes(source)
        yield self._changes(source, overrules=True)
        with suppress(ParseError, ScriptError):
            yield self._changes(self._recast(source))
