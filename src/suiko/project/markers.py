"""The marks that projects leave where a function is still assembly, and the drafts that go with them."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from suiko.c.outline import outline
from suiko.c.tokens import IDENTIFIER, STRING, blank_comments, require_shallow, strip_comments
from suiko.c.translation import blanked

_STUB = re.compile(
    r"^[ \t]*(?:#[ \t]*pragma[ \t]+)?(INCLUDE_ASM|GLOBAL_ASM|ASM_FUNC|NONMATCH)\s*\(",
    re.M,
)
_BRACKETS = re.compile(rf"{STRING}|[()]")
_END_NONMATCH = re.compile(r"\bEND_NONMATCH\b")
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\n|.)*)", re.M)
_DRAFT_SWITCH = re.compile(r"(!\s*)?(?:defined[\s(]*)?\bNON_?(?:MATCHING|EQUIVALENT)\b")
_FUNCTION_START = re.compile(
    r"^[ \t]*(?:\w*(?:thumb|arm)_func_start|glabel|\.fn|leaf|\.ent)[ \t(]+([A-Za-z_$][\w$]*)", re.M | re.I
)
# What is left of an #if that chooses among several heads for one body, or that guards its end.
_STRAY_DIRECTIVES = re.compile(r"\A\s*(?:#\s*el[^{]*?)?#\s*endif.*|^[ \t]*#\s*if.*\s*\Z", re.M)
_HEAD = re.compile(r"([A-Za-z_$][\w$]*)\s*\(")


class Marker(NamedTuple):
    # What it calls the function. Its assembly may hold more.
    names: tuple[str, ...]
    assembly: str
    first: int
    last: int
    draft: str = ""


class Alternative(NamedTuple):
    """A draft under `#ifdef NON_MATCHING`, and the lines that are built in its place."""

    first: int
    last: int
    # By function.
    drafts: dict[str, str]


def function_starts(assembly: str) -> list[str]:
    return _FUNCTION_START.findall(assembly)


def without_directives(text: str) -> str:
    """Every line keeps its number."""
    return _DIRECTIVE.sub(blanked, strip_comments(text))


def is_conditional(text: str) -> bool:
    return any(match[1].startswith("if") for match in _DIRECTIVE.finditer(text))


def included_names(text: str) -> list[str]:
    return [match[2].strip()[1:-1] for match in _DIRECTIVE.finditer(strip_comments(text)) if match[1] == "include"]


def _closing(text: str, opening: int) -> int:
    depth = 0
    for match in _BRACKETS.finditer(text, opening):
        depth += {"(": 1, ")": -1}.get(match[0], 0)
        if not depth:
            return match.start()
    return len(text)


def _ending(start: int, endings: list[tuple[int, int]]) -> tuple[int, int] | None:
    at = bisect_left(endings, (start, 0))
    return endings[at] if at < len(endings) else None


def _without_strays(body: str, blank: str) -> str:
    """It keeps its comments. They are blank in the second text, so that nothing in one is taken for a directive."""
    for stray in reversed(list(_STRAY_DIRECTIVES.finditer(blank))):
        body = body[: stray.start()] + body[stray.end() :]
    return body.rstrip()


def markers(source: str) -> Iterator[Marker]:
    text, line, counted = blank_comments(source), 1, 0
    require_shallow(text)
    endings = [match.span() for match in _END_NONMATCH.finditer(text)]
    for match in _STUB.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        end = _closing(text, match.end() - 1)
        inside = text[match.end() : end]
        path, _, rest = (part.strip() for part in inside.partition(","))
        path, draft, names = path.strip('"'), "", _HEAD.findall(rest)
        if match[1] == "INCLUDE_ASM":
            # Older projects give the result's type first.
            *_, folder, name = ["", *(part.strip().strip('"') for part in inside.split(","))]
            path, names = f"{folder}/{name}.s", [name]
        elif match[1] == "GLOBAL_ASM" and not inside.lstrip().startswith('"'):
            path, names = "", function_starts(inside)
        elif match[1] == "NONMATCH" and (closed := _ending(end, endings)):
            body, end = _without_strays(source[end + 1 : closed[0]], text[end + 1 : closed[0]]), closed[1]
            draft = f"{rest}{body}\n" if IDENTIFIER.search(strip_comments(body)) else ""
        named_by_file = path.rpartition("/")[2].rpartition(".")[0]
        yield Marker((*names, named_by_file), path, line, line + text.count("\n", match.start(), end), draft)


def alternatives(source: str) -> Iterator[Alternative]:
    if "NON" not in source:
        return
    text, lines, line, counted = strip_comments(source), source.split("\n"), 1, 0
    # For each open #if: which of its branches is the draft, and the lines that divide them.
    nesting: list[tuple[int | None, list[int]]] = []
    for match in _DIRECTIVE.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        if match[1].startswith("if"):
            switch = _DRAFT_SWITCH.search(match[2])
            nesting.append((int(bool(switch[1]) != (match[1] == "ifndef")) if switch else None, [line]))
        elif match[1] in ("else", "elif") and nesting:
            nesting[-1][1].append(line)
        elif match[1] == "endif" and nesting:
            branch, bounds = nesting.pop()
            if branch is not None and len(bounds) > 1:
                bounds = [*bounds, line]
                draft = lines[bounds[branch] : bounds[branch + 1] - 1]
                yield Alternative(bounds[0], line, _drafts(draft))


def _drafts(lines: list[str]) -> dict[str, str]:
    """Each function with the declarations that stand beside it."""
    text = without_directives("\n".join(lines))
    ranges = {
        span.names[-1]: range(text.count("\n", 0, span.start), text.count("\n", 0, span.end) + 1)
        for span in outline(text)
        if span.is_function and span.names
    }
    helpers = {name for name, own in ranges.items() if "inline" in lines[own[0]]}
    drafts = {}
    for name, own in ranges.items():
        others = {number for other in ranges.keys() - helpers - {name} for number in ranges[other]}
        drafts[name] = "".join(f"{lines[number]}\n" for number in range(own.stop) if number not in others)
    return {name: draft.strip() + "\n" for name, draft in drafts.items() if name not in helpers}
