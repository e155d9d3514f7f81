"""How the project writes its structs and whether it uses `static`, as its own files show."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from suiko.c.parser import Parser
from suiko.c.printer import declarator
from suiko.c.scope import Scope
from suiko.c.tokens import IDENTIFIER
from suiko.c.types import Member, Struct
from suiko.errors import ConfigError, ParseError
from suiko.project import files
from suiko.project.contexts.homes import header_files
from suiko.project.index import Index

# As suiko writes one. One with a comment is a person's or a model's, and stays as it is.
PLAIN_STRUCT = re.compile(r"^struct (\w+)\s*\{([^{}/#]*)\};", re.M)
PADDING = re.compile(r"pad[0-9A-F]+(?:_\d+)?")
_STRUCT = re.compile(r"^(typedef\s+)?struct\b[\w\s]*\{(.{0,20000}?)^\}[\w \t]*;(.*?)$", re.M | re.S)
_OFFSET_COMMENT = re.compile(r"^\s*/\* ?(0x)?[0-9A-Fa-f]{2,} ?\*/", re.M)
_SIZE_COMMENT = re.compile(r"\s*((?://|/\*) ?(?:[Ss]ize ?[=:]? ?)?0x)[0-9A-Fa-f]+( ?\*/)?\s*")
_PADDING_ARRAY = re.compile(r"\b(pad|padding|filler|fill|unused)(_?)(?:0x)?[0-9A-Fa-f]+\[")
# Attributes, and the names of constants in lengths.
_LOST_IN_REPRINTING = re.compile(r"__attribute|\[[^\]]*\b[A-Za-z_]")
_TAGGED = re.compile(r"\bstruct (\w+)\b(?!\s*[{;])")
# Fewer examples are no habit. Comments go missing as structs get names, so a smaller share shows that they are wanted.
_FEWEST_EXAMPLES, _SHARE_WITH_COMMENTS = 3, 0.25


class Style(NamedTuple):
    has_typedefs: bool = False
    # What stands before an offset's digits, and around a size's. None if the project has no such comments.
    offset_prefix: str | None = None
    size_comment: tuple[str, str] | None = None
    padding_prefix: str = "pad"
    # Whether a function that only its own file uses is static.
    has_statics: bool = False


def _texts(index: Index, paths: list[str]) -> Iterator[tuple[str, str]]:
    for path in paths:
        with suppress(ConfigError):
            yield path, files.read_text(index.root, path)


def _has_statics(index: Index, texts: dict[str, str]) -> bool:
    users: dict[str, set[str]] = {}
    for entry in index.entries:
        for name in entry.code.symbols:
            users.setdefault(name, set()).add(entry.unit.source)
    lines = {path: text.split("\n") for path, text in texts.items()}
    heads = [
        " ".join(lines.get(entry.place.file, [])[entry.place.first - 1 : entry.place.first])
        for entry in index.entries
        if entry.is_plain and entry.place and users.get(entry.name) == {entry.unit.source}
    ]
    statics = sum(head.startswith("static") for head in heads)
    return statics >= _FEWEST_EXAMPLES and 2 * statics > len(heads)


def find_style(index: Index) -> Style:
    sources = [unit.source for unit in index.layout.units if files.is_c(unit.source)]
    texts = dict(_texts(index, [*sources, *header_files(index)]))
    structs = [match for text in texts.values() for match in _STRUCT.finditer(text)]
    offsets = Counter(found[1] or "" for match in structs if (found := _OFFSET_COMMENT.search(match[2])))
    sizes = Counter((found[1], found[2] or "") for match in structs if (found := _SIZE_COMMENT.fullmatch(match[3])))
    paddings = Counter(word + mark for match in structs for word, mark in _PADDING_ARRAY.findall(match[2]))
    typedefs = sum(bool(match[1]) for match in structs)
    enough = max(_FEWEST_EXAMPLES, _SHARE_WITH_COMMENTS * len(structs))
    return Style(
        typedefs >= _FEWEST_EXAMPLES and 2 * typedefs > len(structs),
        offsets.most_common(1)[0][0] if offsets.total() >= enough else None,
        sizes.most_common(1)[0][0] if sizes.total() >= enough else None,
        paddings.most_common(1)[0][0] if paddings.total() >= _FEWEST_EXAMPLES else "pad",
        _has_statics(index, texts),
    )


def with_structs(context: Scope, text: str) -> Scope:
    """It also has those of the text's plain structs that can be read."""
    scope = context.child()
    for match in PLAIN_STRUCT.finditer(text):
        with suppress(ParseError):
            Parser(match[0], scope).declaration()
    return scope


def member_text(member: Member) -> str:
    return declarator(member.type, member.name) + ("" if member.width is None else f" : {member.width}") + ";"


def _definition(match: re.Match[str], scope: Scope, style: Style, is_typedef: bool, used: set[str]) -> str:
    """`used` are the members that code names."""
    tag, record = match[1], scope.record(match[1])
    if record is None or _LOST_IN_REPRINTING.search(match[2]):
        return match[0]
    digits, lines = max(2, len(f"{record.size - 1:X}")), []
    for member in record.members:
        if PADDING.fullmatch(member.name) and member.name not in used:
            member = member._replace(name=style.padding_prefix + member.name.removeprefix("pad"))
        comment = "" if style.offset_prefix is None else f"/* {style.offset_prefix}{member.offset:0{digits}X} */ "
        lines.append(f"    {comment}{member_text(member)}\n")
    # The tag stays, since later matches know the struct by it.
    text = (
        f"typedef struct {tag} {{\n{''.join(lines)}}} {tag};" if is_typedef else f"struct {tag} {{\n{''.join(lines)}}};"
    )
    return text + (f" {style.size_comment[0]}{record.size:X}{style.size_comment[1]}" if style.size_comment else "")


def in_style(text: str, context: Scope, style: Style) -> str:
    """The text's plain structs, and their uses, as the project would write them."""
    scope = with_structs(context, text)
    used = set(re.findall(r"(?:\.|->)\s*(\w+)", text))
    untagged = set(IDENTIFIER.findall(re.sub(r"\bstruct \w+", "", text)))
    typedefs: set[str] = set()

    def shortened(match: re.Match[str]) -> str:
        known = context.lookup(match[1])
        is_known = known is not None and known.kind == "typedef" and known.type == Struct(match[1])
        return match[1] if match[1] in typedefs or (is_known and style.has_typedefs) else match[0]

    parts, position = [], 0
    for match in PLAIN_STRUCT.finditer(text):
        is_free = match[1] not in untagged and context.lookup(match[1]) is None
        definition = _definition(match, scope, style, style.has_typedefs and is_free, used)
        parts.append(_TAGGED.sub(shortened, text[position : match.start()] + definition))
        if definition.startswith("typedef"):
            typedefs.add(match[1])
        position = match.end()
    return "".join(parts) + _TAGGED.sub(shortened, text[position:])
