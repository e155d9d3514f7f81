"""Moves a function's C to another context, under other names, with the declarations and macros that it needs."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from suiko.c.context import Context
from suiko.c.outline import Span, outline
from suiko.c.tokens import IDENTIFIER, STRING, strip_comments
from suiko.c.translation import as_external, prototype

_RENAMABLE = re.compile(rf"{STRING}|(?:\.|->)\s*\w+|(?<![\w$])[A-Za-z_$][\w$]*")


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


def _macros_used(text: str, macros: Mapping[str, str]) -> list[str]:
    used = dict.fromkeys(name for name in IDENTIFIER.findall(text) if name in macros)
    pending = list(used)
    while pending:
        found = [name for name in IDENTIFIER.findall(macros[pending.pop()]) if name in macros and name not in used]
        used |= dict.fromkeys(found)
        pending += found
    return list(used)


def _as_declaration(span: Span, renames: Mapping[str, str]) -> str:
    """What is defined in the other file stays there. Only an inline helper can be had twice."""
    head = span.text.partition("{" if span.is_function else "=")[0]
    if span.is_function:
        return span.text if "inline" in head and span.names[-1] not in renames else prototype(span.text)
    if "{" in head or head.startswith(("typedef", "extern")):
        return span.text
    plain = re.sub(r"__attribute__\s*\(\(\s*section.*?\)\)\)\s*|\bstatic\b\s*", "", head).rstrip("; ")
    return f"{plain};" if plain.endswith(")") and "(*" not in plain.partition(")")[0] else f"extern {plain};"


def transplant(
    source: str,
    function: str,
    renames: Mapping[str, str],
    origin: Surroundings,
    destination: Surroundings,
    expand: Callable[[str], str],
) -> str:
    """`expand` applies the origin's macros. The source keeps them, unless they hide a name that changes."""
    text, expanded = re.sub(r"[ \t]+$", "", strip_comments(source), flags=re.M), expand(source)
    macros = _macros_used(text, origin.macros)
    words, all_words = IDENTIFIER.findall(text), IDENTIFIER.findall(expanded)
    is_hidden = any(name in all_words and name not in words for name in renames) or any(
        not renames.keys().isdisjoint(IDENTIFIER.findall(origin.macros[name])) for name in macros
    )
    differs = any(destination.macros.get(name, origin.macros[name]) != origin.macros[name] for name in macros)
    if is_hidden or differs or "#" in text:
        # One macro may define several functions.
        spans = outline(expanded)
        last = next((at for at, span in enumerate(spans) if span.is_function and function in span.names), len(spans))
        text, macros = "\n".join(span.text for span in spans[: last + 1]), []
    # The types that a match brought along are named after its function.
    tags = {
        word: word.removesuffix(function) + renames[function] for word in all_words if word.endswith(f"_{function}")
    }
    renames = {**renames, **{tag: new for tag, new in tags.items() if re.match(r"(Unk|Block)\w+_", tag)}}
    known, own = destination.context.declares, outline(text)
    lacking = [
        renamed(_as_declaration(span, renames), renames)
        for span in origin.context.reached(all_words, lambda name: known(renames.get(name, name)))
        if span.names and function not in span.names and not any(known(renames.get(n, n)) for n in span.names)
    ]
    kept = [
        renamed(span.text, renames)
        for span in own
        if span.is_function or not any(known(renames.get(name, name)) for name in span.names)
    ]
    definitions = [origin.macros[name] for name in macros if name not in destination.macros]
    parts = filter(None, ["\n".join(definitions), "\n".join(dict.fromkeys(lacking)), "\n".join(kept[:-1]), *kept[-1:]])
    return made_external(re.sub(r"\n{3,}", "\n\n", "\n\n".join(parts)) + "\n", renames[function])
