"""Fits a match to the file that it goes into, which may declare more, or less, than the match was made with."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from suiko.c.context import Context
from suiko.c.outline import Span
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
from suiko.stages.integrate.placing import Change, Site
from suiko.stages.integrate.writing import preamble as top
from suiko.stages.integrate.writing.formatting import formatted
from suiko.stages.integrate.writing.preamble import spans_with_comments
from suiko.stages.integrate.writing.style import Style, in_style

_INCLUDE = re.compile(r"\s*#\s*include\b.*\.h\b")
# Between parts that are styled and formatted as one text.
_BREAK = "\n\n/* suiko: next part */\n\n"
_TAG = re.compile(r"\b(?:struct|union) \w+")
_DECLARATOR = re.compile(r"[\w\s*]+\([^{}]*\)\s*;|extern\s[^{}]*;")


class _Parts(NamedTuple):
    types: str
    declarations: str
    # Inline functions and data, whose place decides the object's order.
    helpers: str
    definition: str


def include_line(header: str, include_folders: Sequence[str]) -> str:
    spellings = (os.path.relpath(header, folder) for folder in include_folders or ["."])
    shortest = min(spellings, key=lambda path: (path.startswith(".."), len(path)))
    return f'#include "{shortest}"\n'


class Fitting:
    def __init__(
        self,
        setup: Setup,
        site: Site,
        function: str,
        is_guess: Callable[[Place], bool],
        style: Style,
        headers: Translation | None,
    ) -> None:
        """`headers` is what the match was made with, if that was not this file.

        `is_guess` says whether a declaration came with an earlier match. Any other is the user's, and stays.
        """
        self._is_guess, self._style = is_guess, style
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

    def changes(self, source: str, overrules: bool = False) -> Iterator[list[Change]]:
        """With its types and declarations among the file's own, and then with those right before it.

        With `overrules`, the match's declarations replace the guesses that the C file has for the same names.
        """
        *preamble, function = spans_with_comments(source)
        overruled = list(self._overruled(self._declarations(preamble, function))) if overrules else []
        own = {name for span in preamble for name in span.names} | {self._function}
        words = IDENTIFIER.findall(strip_comments(source))
        parts = self._parts(preamble, function, words, bool(overruled))
        comments = "".join(f"{comment}\n" for comment in self._site.comments if comment not in source)
        others = [*self._includes(words, own), *overruled, *self._site.others]

        def at_site(*texts: str) -> Change:
            return Change(self._site.place, self._spaced("\n\n".join(filter(None, texts)) + "\n"))

        if at_top := self._at_top(parts):
            yield [at_site(parts.helpers, comments + parts.definition), *at_top, *others]
        yield [at_site(parts.types, parts.declarations, parts.helpers, comments + parts.definition), *others]

    def _parts(self, preamble: list[Span], function: Span, words: list[str], has_overruled: bool) -> _Parts:
        """What the file lacks, in its style."""
        hoisted = "" if has_overruled else self.hoisted([word for word in words if word != self._function]).strip()
        types, declarations, helpers = [], [hoisted] if hoisted else [], []
        for span in preamble:
            if self._is_known(span, counts_later=not has_overruled):
                continue
            if span.is_directive or top.is_type(span):
                types.append(span.text)
            elif span.is_function or "=" in span.text:
                helpers.append(span.text)
            else:
                declarations.append(span.text)
        texts = ["\n\n".join(types), "\n".join(declarations), "\n\n".join(helpers), self._definition(function)]
        styled = in_style(_BREAK.join(texts), self._context, self._style)
        whole = formatted(styled + "\n", self._root / self._site.place.file)
        return _Parts(*(part.strip() for part in whole.split(_BREAK.strip())))

    def _at_top(self, parts: _Parts) -> list[Change]:
        """Nothing if the file has no such top, or declares only further on what they need."""
        file = self._site.place.file
        listed = top.items(files.read_text(self._root, file))
        after_types = max((item.last for item in listed if item.kind in ("include", "type")), default=0)
        after_all = max((item.last for item in listed if item.kind == "declaration"), default=0)
        gap, after_all = "" if after_all > after_types else "\n", max(after_all, after_types)
        if not after_types or after_all >= self._site.place.first:
            return []
        if self._comes_late(after_types, parts.types) or self._comes_late(after_all, parts.declarations):
            return []
        # Of two insertions at one line, the later one ends up above.
        placed = [(after_all, gap, parts.declarations), (after_types, "\n", parts.types)]
        return [Change(Place(file, line + 1, line), f"{before}{text}\n") for line, before, text in placed if text]

    def _comes_late(self, line: int, text: str) -> bool:
        """Whether the file defines a type or a macro that the text uses only after the line."""
        words, file = set(IDENTIFIER.findall(text)), self._file
        places = [file.place_of(span) for span in file.spans if words.intersection(span.names) and top.is_type(span)]
        places += [file.macro_place(macro) for macro in file.macros if macro.name in words]
        return any(place.file == self._site.place.file and place.first > line for place in places)

    def _declarations(self, preamble: list[Span], function: Span) -> dict[str, str]:
        """How a match declares functions and globals, itself among them."""
        found = {name: span.text for span in preamble for name in span.names[-1:] if _DECLARATOR.fullmatch(span.text)}
        return found | {self._function: " ".join(prototype(strip_comments(function.text)).split())}

    def _is_known(self, span: Span, counts_later: bool) -> bool:
        is_declared = any(self._context.declares(name) or (counts_later and name in self._later) for name in span.names)
        return is_declared or self._is_defined(span)

    def _definition(self, function: Span) -> str:
        """With `static`, if the file declares it so."""
        declared = [span for span in self._file.spans if span.names[-1:] == (self._function,)]
        is_static = any(span.text.startswith("static") for span in declared) and not function.text.startswith("static")
        return "static " * is_static + function.text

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
        return pretty(with_casts(as_declared(unit, scope), outer))

    def ways(self, source: str) -> Iterator[list[Change]]:
        """From the one that changes least."""
        yield from self.changes(source)
        yield from self.changes(source, overrules=True)
        with suppress(ParseError, ScriptError):
            yield from self.changes(self._recast(source))
