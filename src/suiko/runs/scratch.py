"""A run's temporary folder, which goes when the run ends or, after a kill, when the next one starts."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX, _IN_USE = "suiko-", "suiko-in-use"


def _sweep() -> None:
    for marker in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_IN_USE}"):
        with suppress(OSError), marker.open("r+") as file:
            if marker.parent.lstat().st_uid == os.getuid():
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(marker.parent, ignore_errors=True)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    _sweep()
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name:
        marker = Path(name, _IN_USE + ".part")
        with marker.open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            marker.rename(marker.with_suffix(""))
            yield Path(name)


def keep_newest(folder: Path, count: int) -> None:
    for path in sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime_ns)[:-count]:
        path.unlink()
