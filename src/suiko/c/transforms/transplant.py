"""Moves a function's C to another context, under other names, with the declarations and macros that it needs.

    The twin, in its own file       With Hide for Show and gB for gA, in a file that lacks HIDDEN and gB
    static void Show(void) {        #define HIDDEN 4
        gA.flags |= HIDDEN;         extern Sprite gB;
    }                               void Hide(void) { gB.flags |= HIDDEN; }

It works on text, so that the C keeps its author's layout and macros.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from suiko.c.context import Context
from suiko.c.outline import Span, outline
from suiko.c.tokens import IDENTIFIER, STRING, strip_comments
from suiko.c.translation import as_external, prototype

# A string, a member or a name. Members are matched only so that they are passed over.
_RENAMABLE = re.compile(rf"{STRING}|(?:\.|->)\s*\w+|(?<![\w$])[A-Za-z_$][\w$]*")
_TRAILING_SPACE = re.compile(r"[ \t]+$", re.M)
_BLANK_LINES = re.compile(r"\n{3,}")
# What only a variable's definition may say.
_SECTION_OR_STATIC = re.compile(r"__attribute__\s*\(\(\s*section.*?\)\)\)\s*|\bstatic\b\s*")
# A struct that suiko has invented, such as `Unk0_Show`.
_INVENTED_TAG = re.compile(r"(Unk|Block)\w+_")


class Surroundings(NamedTuple):
    context: Context
    macros: dict[str, str]


def renamed(text: str, names: Mapping[str, str]) -> str:
    """Names and whole strings are replaced, but not members."""
    return _RENAMABLE.sub(lambda match: names.get(match[0], match[0]), text)


def made_external(source: str, function: str) -> str:
    for span in outline(source):
        if span.is_function and function in span.text.partition("{")[0]:
            return source[: span.start] + as_external(span.text) + source[span.end :]
    return source


def transplant(
    source: str,
    function: str,
    renames: Mapping[str, str],
    origin: Surroundings,
    destination: Surroundings,
    expand: Callable[[str], str],
) -> str:
    """`expand` applies the origin's macros. The source keeps them where they would mean the same in its new place."""
    text, expanded = _TRAILING_SPACE.sub("", strip_comments(source)), expand(source)
    words = IDENTIFIER.findall(expanded)
    macros = _macros_used(text, origin.macros)
    is_redefined = any(destination.macros.get(name, body) != body for name, body in macros.items())
    has_directives = "#" in text
    if is_redefined or has_directives or _hides_a_renamed_name(text, words, macros, renames):
        text, macros = _up_to_function(expanded, function), {}
    renames = {**renames, **_renamed_tags(words, function, renames)}

    def is_known(name: str) -> bool:
        return destination.context.declares(renames.get(name, name))

    definitions = [body for name, body in macros.items() if name not in destination.macros]
    borrowed = []
    for span in origin.context.reached(words, is_known):
        if span.names and function not in span.names and not any(map(is_known, span.names)):
            borrowed.append(renamed(_as_declaration(span, renames), renames))
    own = []
    for span in outline(text):
        if span.is_function or not any(map(is_known, span.names)):
            own.append(renamed(span.text, renames))
    moved = _in_paragraphs(definitions, list(dict.fromkeys(borrowed)), own[:-1], own[-1:])
    return made_external(moved, renames[function])


def _in_paragraphs(*groups: list[str]) -> str:
    paragraphs = filter(None, map("\n".join, groups))
    return _BLANK_LINES.sub("\n\n", "\n\n".join(paragraphs)) + "\n"


def _macros_used(text: str, macros: Mapping[str, str]) -> dict[str, str]:
    """Directly or through others, each with its `#define`."""
    used = {name: macros[name] for name in IDENTIFIER.findall(text) if name in macros}
    pending = list(used)
    while pending:
        found = [name for name in IDENTIFIER.findall(used[pending.pop()]) if name in macros and name not in used]
        used |= {name: macros[name] for name in found}
        pending += found
    return used


def _hides_a_renamed_name(
    text: str, expanded_words: list[str], macros: Mapping[str, str], renames: Mapping[str, str]
) -> bool:
    """Whether a macro has such a name in it, or pastes one together. Renaming in the text would miss that."""
    hidden = set(expanded_words).difference(IDENTIFIER.findall(text))
    for body in macros.values():
        hidden.update(IDENTIFIER.findall(body))
    return not hidden.isdisjoint(renames)


def _up_to_function(expanded: str, function: str) -> str:
    """One macro may define several functions. Those after the one that is wanted are left out."""
    kept = []
    for span in outline(expanded):
        kept.append(span.text)
        if span.is_function and function in span.names:
            break
    return "\n".join(kept)


def _renamed_tags(words: list[str], function: str, renames: Mapping[str, str]) -> dict[str, str]:
    """The types that a match brought along are named after its function, and so follow its name."""
    tags = [word for word in words if word.endswith(f"_{function}") and _INVENTED_TAG.match(word)]
    return {tag: tag.removesuffix(function) + renames[function] for tag in tags}


def _as_declaration(span: Span, renames: Mapping[str, str]) -> str:
    """What is defined in the other file stays there. Only an inline helper can be had twice."""
    if span.is_function:
        is_helper = "inline" in span.text.partition("{")[0] and span.names[-1] not in renames
        return span.text if is_helper else prototype(span.text)
    head = span.text.partition("=")[0]
    if "{" in head or head.startswith(("typedef", "extern")):
        return span.text
    plain = _SECTION_OR_STATIC.sub("", head).rstrip("; ")
    is_prototype = plain.endswith(")") and "(*" not in plain.partition(")")[0]
    return f"{plain};" if is_prototype else f"extern {plain};"
