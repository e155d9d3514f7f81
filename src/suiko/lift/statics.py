"""IDO's objects have no symbols for static variables: code reaches them by a section and an offset."""

from collections.abc import Sequence
from typing import NamedTuple

from suiko.c.context import Context
from suiko.c.types import Signature
from suiko.machine import objects
from suiko.machine.function import Function
from suiko.machine.objects import ObjectFile, Symbol
from suiko.machine.references import named, references

_TABLE = "suiko_statics"


class Static(NamedTuple):
    name: str
    # In the target's object.
    section: int
    start: int
    size: int


def unplaced(function: Function, context: Context) -> dict[str, int]:
    """The context's static variables and their sizes, if the function reaches any data that has no name."""
    file = function.file
    reached = (named(file, row.reference.symbol, row.reference.addend)[0] for row in function.rows if row.reference)
    if not any(symbol.kind == objects.SECTION and not file.sections[symbol.section].is_constant for symbol in reached):
        return {}
    spans = (span for span in context.spans if span.text.startswith("static") and not span.is_function)
    entities = {name: context.lookup(name) for span in spans for name in span.names}
    types = {name: entity.type for name, entity in entities.items() if entity and entity.kind == "object"}
    return {name: context.size_of(ctype) or 1 for name, ctype in types.items() if not isinstance(ctype, Signature)}


def address_table(sizes: dict[str, int]) -> str:
    """C that, after the context, shows where the compiler puts each."""
    return f"void *{_TABLE}[] = {{ {', '.join(f'(void *)&{name}' for name in sizes)} }};\n"


def placed(sizes: dict[str, int], compiled: ObjectFile, target: ObjectFile) -> list[Static]:
    table, sections = compiled.by_name[_TABLE], {section.name: at for at, section in enumerate(target.sections)}
    held, found = references(compiled, table.section), []
    for index, (name, size) in enumerate(sizes.items()):
        entry = held.get(table.offset + 4 * index)
        if entry and entry.symbol.is_defined and (home := compiled.sections[entry.symbol.section].name) in sections:
            found.append(Static(name, sections[home], entry.offset, size))
    return found


def holder(statics: Sequence[Static], symbol: Symbol, offset: int) -> tuple[Symbol, int]:
    """The variable at an offset from a section's symbol, and the offset into it. Else the place as it is given."""
    for name, section, start, size in statics if symbol.kind == objects.SECTION else ():
        if section == symbol.section and 0 <= offset - start < size:
            return Symbol(name, objects.UNDEFINED, 0), offset - start
    return symbol, offset
