"""Which named constants the project's C uses with which members and arguments."""

from contextlib import suppress

from suiko.c.transforms.constants import Usage, constant_uses
from suiko.errors import ConfigError
from suiko.project import files
from suiko.project.index import Index
from suiko.project.store import Store

# For each use: the constant, and the functions that it is seen in, up to this many.
_WITNESSES = 2
Witnessed = dict[str, dict[str, list[str]]]


def _read(index: Index) -> Witnessed:
    found: Witnessed = {}
    path, lines = "", list[str]()
    for entry in index.entries:
        with suppress(ConfigError):
            if entry.is_plain and entry.place:
                if entry.place.file != path:
                    lines, path = files.read_text(index.root, entry.place.file).split("\n"), entry.place.file
                for key, name in set(constant_uses("\n".join(lines[entry.place.first - 1 : entry.place.last]))):
                    witnesses = found.setdefault(key, {}).setdefault(name, [])
                    witnesses += [entry.name] * (len(witnesses) < _WITNESSES)
    return found


def witnessed_uses(index: Index) -> Witnessed:
    found: Witnessed = Store(index.root).cached("usage", index.state, lambda: _read(index))
    return found


def usage_apart_from(uses: Witnessed, function: str) -> Usage:
    """A function's own C must teach nothing about itself."""
    return {key: [name for name, seen in names.items() if seen != [function]] for key, names in uses.items()}
