"""Takes one C file out of what a function can see, as if that file were still in assembly.

Its functions go, wherever they are declared. So do the types and macros that it defines, those of headers that no other
file uses, and whatever cannot be declared without them. Its variables stay if their types do.
"""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from suiko.c.outline import Span
from suiko.c.tokens import IDENTIFIER
from suiko.c.translation import Macro, Place, Translation

_FUNCTION_DECLARATOR = re.compile(r"\w\s*\((?!\s*[*(])")
_STORAGE = re.compile(r"\b(?:static|extern)\b")


class Hidden(NamedTuple):
    file: str
    functions: Collection[str]
    # The identifiers in its text, and those in the project's other C files.
    words: Collection[str]
    words_elsewhere: Collection[str]


class Remainder(NamedTuple):
    translation: Translation
    # Where the declarations and macros that went are written.
    places: list[Place]


def without_file(whole: Translation, hidden: Hidden) -> Remainder:
    own, own_macros = _written_in(whole, hidden.file)
    prototypes = {span for span in whole.spans if any(name in hidden.functions for name in span.names)}
    needs = _needs(set(whole.spans) - own - prototypes, set(whole.macros) - own_macros)
    shared = _reached(hidden.words_elsewhere, needs)
    private = _reached(hidden.words, needs) - shared

    gone = prototypes | {span for span in own if span.names and not _is_variable(span)}
    unshared = [span for span in whole.spans if span in own or shared.isdisjoint(span.names)]
    gone.update(span for span in unshared if span.is_type and not private.isdisjoint(span.names))
    # A header's inline function cannot call what is not declared, whoever uses it.
    missing = _add_dependents(gone, [*unshared, *(span for span in whole.spans if span.is_function)])
    spans = [_without_value(span, missing) for span in whole.spans if span not in gone]

    gone_macros = own_macros | {macro for macro in whole.macros if macro.name in private}
    macros = [macro for macro in whole.macros if macro not in gone_macros]
    places = [*map(whole.place_of, gone), *map(whole.macro_place, gone_macros)]
    return Remainder(whole.with_only(spans, macros), sorted(places))


def _written_in(whole: Translation, file: str) -> tuple[set[Span], set[Macro]]:
    spans = {span for span in whole.spans if whole.place_of(span).file == file}
    return spans, {macro for macro in whole.macros if whole.macro_place(macro).file == file}


def _needs(spans: Iterable[Span], macros: Iterable[Macro]) -> dict[str, list[str]]:
    """For each name, the texts that declare it."""
    found: dict[str, list[str]] = {}
    for span in spans:
        for name in span.names:
            found.setdefault(name, []).append(span.text)
    for macro in macros:
        found.setdefault(macro.name, []).append(macro.definition)
    return found


def _reached(words: Collection[str], needs: dict[str, list[str]]) -> set[str]:
    pending = [name for name in needs if name in words]
    reached, read = set(pending), set[str]()
    while pending:
        for text in needs[pending.pop()]:
            if text not in read:
                read.add(text)
                used = [word for word in set(IDENTIFIER.findall(text)) - reached if word in needs]
                reached.update(used)
                pending += used
    return reached


def _head(span: Span) -> str:
    """A variable's declaration without its value; anything else, whole."""
    return span.text if span.is_type or span.is_function else span.text.partition("=")[0]


def _is_variable(span: Span) -> bool:
    return not (span.is_function or span.is_type or _FUNCTION_DECLARATOR.search(_head(span).partition("[")[0]))


def _add_dependents(gone: set[Span], spans: list[Span]) -> set[str]:
    """Adds those of the spans that need what is gone. Gives all the names that are then missing."""
    missing = {name for span in gone for name in span.names}
    words = {span: set(IDENTIFIER.findall(_head(span))) for span in spans if span.names and span not in gone}
    while dependents := [span for span in words if not missing.isdisjoint(words[span])]:
        for span in dependents:
            del words[span]
            gone.add(span)
            missing.update(span.names)
    return missing


def _without_value(span: Span, missing: set[str]) -> Span:
    """A table of the hidden functions is still declared. One of no length cannot wait for a value that has gone."""
    head = _head(span)
    is_tentative = _is_variable(span) and "=" not in span.text and "[]" in span.text
    if not span.names or (not is_tentative and missing.isdisjoint(IDENTIFIER.findall(span.text, len(head)))):
        return span
    return span._replace(text=f"extern {_STORAGE.sub('', head).strip(' ;')};")
