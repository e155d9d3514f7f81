"""What a model may read: the project's code, and nothing else, with the answer to an exam left out."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from suiko.c import cpp
from suiko.c.outline import outline
from suiko.c.translation import Place
from suiko.errors import ConfigError, SuikoError
from suiko.project import files, markers

CONTEXT_FILE = "suiko-context.h"
# Not notes, settings or what a build leaves behind, which may hold keys or answers.
_READABLE = (*files.C_SUFFIXES, *files.ASSEMBLY_SUFFIXES, ".h", ".hpp", ".inc", ".ld")
_MAX_LINES, _MAX_HITS, _MAX_LINE_CHARACTERS, _MAX_CHARACTERS = 300, 40, 200, 16_000


class Reader:
    def __init__(
        self, root: Path, extra: Mapping[str, str] | None = None, hidden: str = "", places: Sequence[Place] = ()
    ) -> None:
        """`extra` has files that are not on disk. The function `hidden`, and the `places`, read as empty lines."""
        self._root, self._extra, self._hidden = root.resolve(), extra or {}, hidden
        self._places = [place._replace(file=os.path.realpath(root / place.file)) for place in places]

    def inside(self, path: str) -> str:
        inside = os.path.relpath(os.path.realpath(self._root / path.replace("\\", "/").replace("\0", "")), self._root)
        if inside != "." and any(part.startswith(".") or part == "suiko-runs" for part in inside.split("/")):
            raise ConfigError(f"Refused: {path} is outside the project's code.")
        return inside

    def _lines(self, path: str) -> list[str]:
        if path in self._extra:
            return self._extra[path].split("\n")
        inside = self.inside(path)
        if not inside.lower().endswith(_READABLE):
            raise ConfigError(
                f"Refused: only C, headers, assembly and linker scripts can be read, and {path} is not one."
            )
        if not (self._root / inside).is_file():
            raise ConfigError(f"There is no file {path}. Paths are from the project's root.")
        text = files.read_text(self._root, inside)
        lines = text.split("\n")
        for first, last in self._hidden_lines(inside, text):
            # A macro's place is its first line.
            while last < len(lines) and lines[last - 1].rstrip().endswith("\\"):
                last += 1
            lines[first - 1 : last] = [""] * len(lines[first - 1 : last])
        return lines

    def _hidden_lines(self, path: str, text: str) -> Iterator[tuple[int, int]]:
        """Copies count too: in another branch of an #if, or in a context that a script has left."""
        yield from (place[1:] for place in self._places if place.file == str(self._root / path))
        if self._hidden and self._hidden in text and not files.is_assembly(path):
            plain = markers.without_directives(text)
            heads = [(span.text.partition("{")[0], span.start, span.end) for span in outline(plain) if span.is_function]
            for head, start, end in [*heads, *((body.name, body.start, body.end) for body in cpp.bodies(plain))]:
                if self._hidden in head:
                    yield plain.count("\n", 0, start) + 1, plain.count("\n", 0, end) + 1

    def read(self, path: str, first: int, count: int) -> str:
        lines, first = self._lines(path), max(1, first)
        shown = list(enumerate(lines, 1))[first - 1 : first - 1 + min(max(1, count), _MAX_LINES)]
        text = "\n".join(f"{number}\t{line[:_MAX_LINE_CHARACTERS]}" for number, line in shown)[:_MAX_CHARACTERS]
        return f"{text}\n({path} has {len(lines)} lines.)"

    def search(self, text: str, under: str) -> str:
        start, wanted, hits = self.inside(under or ".") if under not in self._extra else "", text.lower(), []
        paths = (
            [start or under]
            if not start or (self._root / start).is_file()
            else files.walk(self._root, _READABLE, start=start)
        )
        # Headers say most in fewest lines.
        for path in sorted(paths, key=lambda path: (not path.endswith(".h"), files.is_assembly(path), path)):
            with suppress(SuikoError):
                lines = self._lines(path)
                if wanted in "\n".join(lines).lower():
                    found = ((number, line) for number, line in enumerate(lines, 1) if wanted in line.lower())
                    hits += [f"{path}:{number}: {line.strip()[:_MAX_LINE_CHARACTERS]}" for number, line in found]
            if len(hits) > _MAX_HITS:
                return "\n".join([*hits[:_MAX_HITS], "(There are more. Narrow the search.)"])
        return "\n".join(hits) or "Nothing was found."
