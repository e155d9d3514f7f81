"""Who refers to a function without calling it: code that takes its address, and data that holds it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from suiko.errors import ObjectError
from suiko.machine import objects
from suiko.machine.objects import ObjectFile
from suiko.machine.references import has_own_name, loaded_sections, named, references
from suiko.project.entries import Entry, load_for
from suiko.project.index import Index
from suiko.project.recipes import Unit
from suiko.project.store import Store

# A pointer to Thumb code has its lowest bit set. One that points further in is a switch's.
_AT_THE_START = (0, 1)


class Holder(NamedTuple):
    """Data that has a function's address in it, as a table of callbacks does."""

    # Its symbol, or its section if it has none.
    name: str
    file: str
    # The functions that name it.
    users: list[Entry]


def _pointers_in_data(file: ObjectFile) -> Iterator[tuple[str, str]]:
    """Each as the name of the data that has it, and the name that it points at."""
    for section in loaded_sections(file):
        # An assembler may keep tables among the code.
        is_among_code = file.sections[section].is_code
        for offset, reference in references(file, section).items():
            symbol, addend = named(file, reference.symbol, reference.addend)
            if reference.field.kind != "word" or addend not in _AT_THE_START or not has_own_name(symbol):
                continue
            label = file.label_before(section, offset)
            if not is_among_code or (label and label.kind == objects.DATA):
                yield label.name if label else file.sections[section].name, symbol.name


def _holders_by_function(index: Index) -> dict[str, list[tuple[int, str]]]:
    """By entry's key: the number of each holder's unit, and the holder's name."""
    found: defaultdict[str, dict[tuple[int, str], None]] = defaultdict(dict)
    for number, unit in enumerate(index.layout.units):
        # The index has said already which objects are missing or damaged.
        with suppress(ObjectError):
            for holder, name in _pointers_in_data(load_for(index.root, unit, unit.target or unit.object)):
                if entry := index.resolve_in(name, unit):
                    found[entry.key][number, holder] = None
    return {key: list(holders) for key, holders in found.items()}


class Pointers:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._holders = Store(index.root).cached("holders", index.state, lambda: _holders_by_function(index))
        self._users: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in index.entries:
            for name in entry.code.symbols:
                self._users[name].append(entry)

    def address_takers(self, entry: Entry) -> list[Entry]:
        users = (user for user in self._users[entry.name] if entry.name not in user.code.calls)
        return [user for user in users if self._index.resolve(entry.name, user) is entry]

    def holders(self, entry: Entry) -> list[Holder]:
        units = self._index.layout.units
        return [self._holder(units[number], name) for number, name in self._holders.get(entry.key, ())]

    def _holder(self, unit: Unit, name: str) -> Holder:
        # Several files may have a static table of one name.
        users = self._users[name]
        symbol = load_for(self._index.root, unit, unit.target or unit.object).by_name.get(name)
        if symbol and not symbol.is_global:
            users = [user for user in users if user.unit is unit]
        return Holder(name, unit.source or unit.target or unit.object, users)
