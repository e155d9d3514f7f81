"""How the project keeps assembly in a C file, as its own stubs show."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from suiko.project import files, markers
from suiko.project.index import Index
from suiko.stages.integrate.splitting.assembly import is_setting

_MACRO = re.compile(r"\s*(#\s*pragma\s+)?(\w+)")
_WITH_HEAD = ("ASM_FUNC", "NONMATCH")


class StubForm(NamedTuple):
    # As it is written, with `#pragma` if it has that.
    macro: str
    folder: str
    suffix: str
    # The directives that the project's stub files begin and end with.
    prologue: tuple[str, ...]
    epilogue: tuple[str, ...]
    # The line that opens a draft, such as `#ifdef NON_MATCHING`. Empty if the project has none.
    draft_switch: str

    @property
    def has_head(self) -> bool:
        """Whether the stub is a C function, so that its file has only the instructions."""
        return self.macro in _WITH_HEAD

    @property
    def keeps_drafts(self) -> bool:
        return self.macro == "NONMATCH" or bool(self.draft_switch)

    def path(self, source: str, function: str) -> str:
        return os.path.join(self.folder, files.stem(source), function + self.suffix)

    def written(self, path: str, head: str, draft: str, macros: Collection[str]) -> str:
        """`macros` are those that the project's headers define."""
        if self.macro == "NONMATCH" and (draft or "ASM_FUNC" not in macros):
            body = draft[draft.index("{") :].strip() if draft else "{\n}"
            return f'NONMATCH("{path}", {head})\n{body}\nEND_NONMATCH'
        if self.has_head:
            stub = f'ASM_FUNC("{path}", {head})'
        elif self.macro == "INCLUDE_ASM":
            stub = f'INCLUDE_ASM("{os.path.dirname(path)}", {os.path.basename(path).removesuffix(self.suffix)});'
        else:
            stub = f'{self.macro}("{path}")'
        return f"{self.draft_switch}\n{draft.strip()}\n#else\n{stub}\n#endif" if draft else stub


def _settings(lines: list[str]) -> list[str]:
    """A `.set push` or `.set pop` belongs with the function's own lines."""
    found = takewhile(is_setting, filter(str.strip, lines))
    return [line for line in found if line.split()[-1] not in ("push", "pop")]


def _examples(root: Path, text: str) -> Iterator[tuple[str, str]]:
    """Of a C file's stubs: each one's macro, and its assembly file."""
    lines = text.split("\n")
    for marker in markers.markers(text):
        named = _MACRO.match(lines[marker.first - 1])
        if named and marker.assembly and (root / marker.assembly).is_file():
            yield "#pragma " * bool(named[1]) + named[2], files.relative(root, marker.assembly)


def _draft_switches(text: str) -> list[str]:
    """Only those whose first branch is the draft."""
    lines = text.split("\n")
    opening = (lines[choice.first - 1].strip() for choice in markers.alternatives(text) if choice.drafts)
    return [line for line in opening if "ifndef" not in line and "!" not in line]


def find_form(index: Index, is_tracked: Callable[[str], bool]) -> StubForm | None:
    """The commonest. None if the project has no stubs, or generates their files."""
    stubbed = sorted({entry.file for entry in index.entries if entry.status == "unmatched" and entry.place})
    examples: list[tuple[str, str]] = []
    switches = Counter[str]()
    for source in stubbed:
        text = files.read_text(index.root, source)
        examples += _examples(index.root, text)
        switches.update(_draft_switches(text))
    if not examples:
        return None
    counts = Counter(macro for macro, _ in examples)
    macro = counts.most_common(1)[0][0]
    paths = [path for other, path in examples if other == macro]
    if not is_tracked(paths[0]):
        return None
    lines = files.read_text(index.root, paths[0]).split("\n")
    return StubForm(
        "NONMATCH" if macro in _WITH_HEAD and "NONMATCH" in counts else macro,
        os.path.commonpath([os.path.dirname(path) for path in paths]),
        os.path.splitext(paths[0])[1],
        tuple(_settings(lines)),
        tuple(reversed(_settings(lines[::-1]))),
        switches.most_common(1)[0][0] if switches else "",
    )
