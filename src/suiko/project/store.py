"""`.suiko/index.db`: what has been worked out about the project. It is only a cache, and safe to delete."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from suiko import process
from suiko.errors import ConfigError

FOLDER = ".suiko"
VERSION = 3


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode("utf-8", "backslashreplace")).hexdigest()[:24]


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


class Store:
    """Holds no connection open, so that worker processes can share it."""

    def __init__(self, root: Path) -> None:
        self.path = root / FOLDER / "index.db"

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with process.exclusive(self.path):
                if not self._is_usable():
                    self._create()
                with closing(sqlite3.connect(self.path)) as database, database:
                    yield database
        except (OSError, sqlite3.Error) as error:
            raise ConfigError(f"Cannot use {self.path}: {error}. Check that it can be written, or delete it.") from None

    def _is_usable(self) -> bool:
        try:
            with closing(sqlite3.connect(self.path)) as database:
                return bool(database.execute("PRAGMA user_version").fetchone()[0] == VERSION)
        except sqlite3.DatabaseError:
            return False

    def _create(self) -> None:
        self.path.parent.mkdir(exist_ok=True)
        (self.path.parent / ".gitignore").write_text("*\n")
        self.path.unlink(missing_ok=True)
        with closing(sqlite3.connect(self.path)) as database:
            database.executescript(
                "CREATE TABLE facts (kind, key, value, checksum, PRIMARY KEY (kind, key));"
                f"PRAGMA user_version = {VERSION};"
            )

    def read(self, kind: str) -> dict[str, Any]:
        """What has been damaged is dropped, to be worked out again."""
        query = "SELECT rowid, CAST(key AS BLOB), CAST(value AS BLOB), checksum FROM facts WHERE kind = ?"
        found = {}
        with self._opened() as database:
            try:
                rows = database.execute(query, (kind,)).fetchall()
            except sqlite3.DatabaseError:
                self._create()
                return {}
            for row, key, value, checksum in rows:
                if key and value and checksum == _checksum(key, value):
                    found[json.loads(key)] = json.loads(value)
                else:
                    database.execute("DELETE FROM facts WHERE rowid = ?", (row,))
        return found

    def write(self, kind: str, values: Mapping[str, Any]) -> None:
        """None removes a key."""
        if not values:
            return
        with self._opened() as database:
            for name, fact in values.items():
                key, value = json.dumps(name), json.dumps(fact)
                if fact is None:
                    database.execute("DELETE FROM facts WHERE kind = ? AND key = ?", (kind, key))
                else:
                    checksum = _checksum(key.encode(), value.encode())
                    database.execute("REPLACE INTO facts VALUES (?, ?, ?, ?)", (kind, key, value, checksum))

    def cached(self, kind: str, key: str, compute: Callable[[], Any]) -> Any:
        """One value of the kind is kept: that of the latest key."""
        with process.exclusive(self.path, kind):
            known = self.read(kind)
            if key not in known:
                known = dict.fromkeys(known) | {key: [compute()]}
                self.write(kind, known)
            return known[key][0]
