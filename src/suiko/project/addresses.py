"""Where functions are linked. A project without its ROM has no link, but its names often tell."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from suiko.errors import ObjectError
from suiko.machine.data import mapped_addresses
from suiko.machine.loading import load_object
from suiko.project.entries import Entry

_ADDRESS_IN_NAME = re.compile(r"_([0-9A-Fa-f]{7,8})(?![0-9A-Za-z])")


def find_addresses(entries: Sequence[Entry], programs: Sequence[Path], map_file: Path | None) -> dict[Entry, int]:
    """One function's address places its whole section, static functions too."""
    linked = mapped_addresses(map_file)
    for path in programs:
        with suppress(ObjectError):
            file = load_object(path)
            for symbol in file.symbols:
                if symbol.is_defined and (address := file.address_of(symbol)) is not None:
                    linked.setdefault(symbol.name, set()).add(address)
    votes: dict[tuple[str, int], Counter[int]] = {}
    for entry in entries:
        starts = votes.setdefault((entry.target, entry.code.section), Counter())
        if len(known := {address & ~1 for address in linked.get(entry.name, ())}) == 1:
            starts[known.pop() - entry.code.offset] += len(entries) + 2
        elif named := _ADDRESS_IN_NAME.search(entry.name):
            starts[int(named[1], 16) - entry.code.offset] += 1
    # A name alone may come from another version of the game.
    agreed = {
        section: start for section, starts in votes.items() for start, count in starts.most_common(1) if count > 1
    }
    sections = ((entry, (entry.target, entry.code.section)) for entry in entries)
    return {entry: agreed[section] + entry.code.offset for entry, section in sections if section in agreed}
