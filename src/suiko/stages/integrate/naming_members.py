"""Gives the project's structs the members that its new files use in their padding, so that those need no casts.

It is kept only if every C file compiles to the same object: an initialiser, for one, depends on the order of members.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from suiko.c.tokens import IDENTIFIER
from suiko.c.translation import Place
from suiko.errors import ObjectError, ScriptError
from suiko.project import files
from suiko.project.recipes import Unit
from suiko.stages.integrate.placing import Change
from suiko.stages.integrate.splitting.includes import Headers
from suiko.stages.integrate.staging import Staging
from suiko.stages.integrate.writing import preamble
from suiko.stages.integrate.writing.formatting import formatted
from suiko.stages.integrate.writing.padding import Padding, Use, lines_in_place_of, uses_of_padding, without_overlaps


class _Found(NamedTuple):
    source: str
    use: Use


class MemberNaming:
    def __init__(self, staging: Staging, headers: Headers, created: Collection[Unit]) -> None:
        self._staging, self._tree, self._headers, self._created = staging, staging.tree, headers, created
        self._texts = {unit.source: files.read_text(self._tree.root, unit.source) for unit in created}

    def name(self) -> list[str]:
        """Gives the headers that it has changed. That is accepted, and left for the caller to commit."""
        by_padding: dict[Padding, list[_Found]] = {}
        for source, text in self._texts.items():
            for use in uses_of_padding(text, self._headers.context):
                by_padding.setdefault(use.padding, []).append(_Found(source, use))
        in_headers, replaced = list[Change](), list[_Found]()
        for padding, found in by_padding.items():
            members = without_overlaps([one.use.wanted for one in found], self._headers.context)
            fitting = [one for one in found if one.use.wanted in members]
            if not self._is_used_otherwise(padding, fitting) and (change := self._in_header(padding, fitting)):
                in_headers.append(change)
                replaced += fitting
        try:
            is_kept = bool(in_headers) and self._verify([*in_headers, *self._in_sources(replaced)])
        finally:
            self._tree.undo()
        return sorted({change.place.file for change in in_headers}) if is_kept else []

    def _is_used_otherwise(self, padding: Padding, found: Sequence[_Found]) -> bool:
        """Such code would reach past what is left of it. By the name alone, since not every version is compiled."""
        pattern = rf"(\.|->) *{padding.member.name}([^A-Za-z0-9_]|$)"
        mentions = self._tree.git("grep", "-EIho", "--no-color", pattern, may_fail=True).splitlines()
        replaced = (self._texts[source][use.start : use.end] for source, use in found)
        return len(mentions) > sum(bool(re.search(pattern, text)) for text in replaced)

    def _in_header(self, padding: Padding, found: Sequence[_Found]) -> Change | None:
        context, members = self._headers.context, [one.use.wanted for one in found]
        place = self._headers.place_of_struct(padding.struct)
        if not place or not self._tree.is_editable(place.file):
            return None
        lines = files.read_text(self._tree.root, place.file).split("\n")
        numbers = [
            n for n in range(place.first, place.last + 1) if re.search(rf"\b{padding.member.name}\[", lines[n - 1])
        ]
        if len(numbers) != 1:
            return None
        (number,) = numbers
        wanted = without_overlaps(members, context)
        text = lines_in_place_of(lines[number - 1], padding.member, wanted, context, self._staging.style)
        return Change(Place(place.file, number, number), text) if text else None

    def _in_sources(self, replaced: Sequence[_Found]) -> Iterator[Change]:
        for source in dict.fromkeys(one.source for one in replaced):
            old = new = self._texts[source]
            for use in sorted((one.use for one in replaced if one.source == source), key=lambda use: -use.start):
                new = new[: use.start] + use.text + new[use.end :]
            text = formatted(_without_unused_structs(new, old), self._tree.root / source)
            yield Change(Place(source, 1, old.count("\n") + 1), text)

    def _verify(self, changes: list[Change]) -> bool:
        staging, verifier = self._staging, self._staging.verifier
        others = [unit for unit in staging.catalogue.index.layout.units if files.is_c(unit.source)]
        built = [unit for unit in others if unit.recipe.compile and (self._tree.root / unit.object).is_file()]
        self._tree.stage(staging.write(changes))
        try:
            objects = {unit: verifier.built(unit) for unit in dict.fromkeys([*self._created, *built])}
        except (ScriptError, ObjectError):
            return False
        if any(verifier.split_fault(unit, {unit: new}, ())[0] for unit, new in objects.items()):
            return False
        if staging.confirm(self._created):
            return False
        staging.accept(objects)
        return True


def _without_unused_structs(new: str, old: str) -> str:
    """Those that the old text used, and the new one does not."""
    lines = new.split("\n")
    for item in reversed([item for item in preamble.items(new) if item.kind == "type"]):
        uses = (set(IDENTIFIER.findall(text.replace(item.text, ""))).intersection(item.names) for text in (old, new))
        was_used, is_used = uses
        if was_used and not is_used:
            is_followed_by_a_gap = not lines[item.last]
            del lines[item.first - 1 : item.last + is_followed_by_a_gap]
    return "\n".join(lines)
