"""Works out the files that an assembly file becomes when some functions of one piece turn into C."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, groupby
from pathlib import Path
from typing import NamedTuple

from suiko.c.translation import Place
from suiko.machine.objects import ABSOLUTE, ObjectFile
from suiko.project import files
from suiko.project.entries import Entry
from suiko.project.recipes import Unit
from suiko.stages.integrate.placing import Change
from suiko.stages.integrate.splitting.assembly import AssemblyFile, Block
from suiko.stages.integrate.splitting.cuts import Piece
from suiko.stages.integrate.splitting.stubs import StubForm

# Compilers start no function at less.
_WORD = 4


class Run(NamedTuple):
    """Consecutive functions that become one object."""

    source: str
    blocks: list[Block]

    @property
    def is_c(self) -> bool:
        return files.is_c(self.source)


@dataclass
class Edits:
    # The text of each new file.
    created: dict[str, str] = field(default_factory=dict)
    # To the old file.
    changes: list[Change] = field(default_factory=list)


class Division:
    def __init__(
        self, root: Path, unit: Unit, built: ObjectFile, entries: Mapping[str, Entry], piece: Piece, alignment: int
    ) -> None:
        """`built` is the unit's object. The linker puts each new object at a multiple of `alignment`."""
        self._root, self._unit, self._built, self._piece, self._alignment = root, unit, built, piece, alignment
        self._entries = {name: entry for name, entry in entries.items() if name in built.by_name}
        self.file = AssemblyFile(files.read_text(root, unit.source), self._entries)
        self.blocks = {block.name: block for block in self.file.blocks}
        # The functions that were found not to work as stubs.
        self.not_stubs: set[str] = set()
        self._own = {entry.name for entry in piece.entries}
        self._block_of_line = {number: block for block in self.file.blocks for number in block.lines}
        self._uses = {block: self._local_uses(block.lines) for block in self.file.blocks}
        self._data_uses = self._local_uses(self.file.data)
        self._gaps = dict(self._measure_gaps())

    def _local_uses(self, lines: Sequence[int]) -> list[tuple[str, bool]]:
        symbols = self._built.by_name
        return [use for use in self.file.uses(lines) if use[0] not in symbols or not symbols[use[0]].is_global]

    def _definer(self, label: str) -> Block | None:
        return self._block_of_line.get(self.file.labels[label])

    def _measure_gaps(self) -> Iterator[tuple[Block, bytes]]:
        """What lies between each function's end and the next one's start."""
        symbols = self._built.by_name
        for block, following in zip(self.file.blocks, [*self.file.blocks[1:], None], strict=False):
            own = symbols[block.name]
            after = symbols[following.name] if following else None
            end = after.offset if after and after.section == own.section else None
            yield block, self._built.sections[own.section].data[own.offset + self._entries[block.name].code.size : end]

    def obstacle(self, name: str) -> str:
        """Why the function cannot be C, however well it matches."""
        source, block = self._unit.source, self.blocks.get(name)
        if block is None:
            return f"No macro such as `glabel` marks its start in {source}. Move it by hand"
        if block.is_entangled:
            return f"In {source} it has a conditional or defines a macro, which C would lose. Move it by hand"
        used = (label for uses in (self._data_uses, *self._uses.values()) for label, _ in uses)
        if label := next((label for label in used if label != name and self._definer(label) is block), ""):
            return f"Other lines of {source} use its label {label}. Move it by hand, with those"
        if len(self._gaps[block]) >= self._alignment:
            return f"In {source}, {len(self._gaps[block])} bytes follow it that are in no function. Name them"
        return ""

    def can_be_stub(self, block: Block, form: StubForm | None, isa: str) -> bool:
        if form is None or block.is_entangled or block.name not in self._own or block.name in self.not_stubs:
            return False
        # A stub with a head is a function of the compiler's, in its instruction set and at its alignment.
        is_like_c = self._entries[block.name].code.isa == isa and self._built.by_name[block.name].offset % _WORD == 0
        return is_like_c or not form.has_head

    def _inseparable(self) -> Iterator[list[Block]]:
        """Groups that no object's boundary can fall in."""
        positions = {block: position for position, block in enumerate(self.file.blocks)}
        bridged: set[int] = set()
        for block, uses in self._uses.items():
            for label, is_linkable in uses:
                if (other := self._definer(label)) and not is_linkable and label != other.name:
                    low, high = sorted((positions[block], positions[other]))
                    bridged.update(range(low + 1, high + 1))
        group: list[Block] = []
        for position, block in enumerate(self.file.blocks):
            is_aligned = self._built.by_name[block.name].offset % self._alignment == 0
            if group and block.is_top_level and is_aligned and position not in bridged:
                yield group
                group = []
            group.append(block)
        yield group

    def _free_path(self, wanted: str, taken: Collection[str]) -> str:
        stem, suffix = os.path.splitext(wanted)
        paths = chain([wanted], (f"{stem}_{number}{suffix}" for number in count(2)))
        return next(path for path in paths if path not in taken and not os.path.lexists(self._root / path))

    def _stretches(self, in_c: Collection[str], form: StubForm | None) -> list[tuple[bool, list[Block]]]:
        """Whether each is C. A C file has at least one match."""
        isa = next(self._entries[name].code.isa for name in in_c)

        def fits_in_c(group: list[Block]) -> bool:
            return all(block.name in in_c or self.can_be_stub(block, form, isa) for block in group)

        found = []
        for fits, groups in groupby(self._inseparable(), fits_in_c):
            blocks = list(chain.from_iterable(groups))
            found.append((fits and any(block.name in in_c for block in blocks), blocks))
        joined = groupby(found, lambda stretch: stretch[0])
        return [(is_c, [block for _, blocks in same for block in blocks]) for is_c, same in joined]

    def runs(self, in_c: Collection[str], form: StubForm | None, keeps_end: bool) -> list[Run]:
        """The old file keeps its longest stretch of assembly; with `keeps_end`, the one at its end."""
        stretches, old = self._stretches(in_c, form), self._unit.source
        if self._built.by_name[self.file.blocks[0].name].offset:
            # What comes before the first function stays where it is.
            stretches, kept = [(False, []), *stretches] if stretches[0][0] else stretches, 0
        elif keeps_end and not stretches[-1][0]:
            kept = len(stretches) - 1
        else:
            lengths = [0 if is_c else len(blocks) for is_c, blocks in stretches]
            kept = lengths.index(max(lengths))
        runs: list[Run] = []
        for position, (is_c, blocks) in enumerate(stretches):
            taken = [run.source for run in runs]
            if is_c:
                source = self._free_path(self._piece.path, taken)
            elif position == kept:
                source = old
            else:
                name = blocks[0].name + os.path.splitext(old)[1]
                source = self._free_path(os.path.join(os.path.dirname(old), name), taken)
            runs.append(Run(source, blocks))
        return runs

    def _exported(self, runs: Sequence[Run]) -> set[int]:
        """The lines of the labels that another object now uses."""
        old = self._unit.source
        sources = {block: run.source for run in runs for block in run.blocks}
        users = [(old, self._data_uses), *((sources[block], uses) for block, uses in self._uses.items())]
        exported = set()
        for source, uses in users:
            for label, _ in uses:
                definer = self._definer(label)
                if (sources[definer] if definer else old) != source:
                    exported.add(self.file.labels[label])
        return exported

    def _padding(self, block: Block) -> list[str]:
        """The next function's start gave it, and an assembler would fill a file's end in its own way."""
        gap = self._gaps[block]
        return [f"\t.balign {_WORD}, 0"] if 0 < len(gap) < _WORD and not any(gap) else []

    def _constants(self, block: Block) -> list[str]:
        """Those that it uses. The files that define them may define macros too, and so cannot be included twice."""
        symbols = (self._built.by_name.get(word) for word in self.file.words(block.lines))
        used = (symbol for symbol in symbols if symbol and symbol.section == ABSOLUTE and not symbol.is_global)
        return [f".set {symbol.name}, {symbol.offset:#x}" for symbol in used]

    def _stub_file(self, block: Block, form: StubForm, exported: Collection[int]) -> list[str]:
        syntax = [line.strip() for line in self.file.settings_before(block) if line.strip().startswith(".syntax")]
        prologue = [*form.prologue, *(line for line in syntax[-1:] if line not in map(str.strip, form.prologue))]
        body = self.file.text(self.file.instructions(block) if form.has_head else block.lines, exported)
        return [*prologue, *self._constants(block), "\n".join(body).rstrip(), *self._padding(block), *form.epilogue]

    def _changes(self, kept: list[Block], exported: Collection[int]) -> Iterator[Change]:
        """Data stays, and so do the settings that the remaining code is read under."""
        old, staying = self._unit.source, set(kept)
        removed: set[int] = set()
        for block in self.file.blocks:
            if block not in staying:
                removed.update(block.lines)
                if kept and block.start < kept[0].start:
                    removed.difference_update(self.file.lasting(block))
        for _, consecutive in groupby(enumerate(sorted(removed)), lambda pair: pair[1] - pair[0]):
            numbers = [number for _, number in consecutive]
            yield Change(Place(old, numbers[0] + 1, numbers[-1] + 1), "")
        inserted = {number: [self.file.export(number)] for number in exported if number not in removed}
        if kept and any(number < kept[0].start for number in self.file.data):
            inserted.setdefault(kept[0].lines[0], []).insert(0, kept[0].section)
        if kept and kept[-1] is not self.file.blocks[-1]:
            inserted.setdefault(kept[-1].lines[-1] + 1, [])[:0] = self._padding(kept[-1])
        for number, lines in inserted.items():
            yield Change(Place(old, number + 1, number), "".join(f"{line}\n" for line in lines))

    def edits(
        self, runs: Sequence[Run], in_c: Collection[str], form: StubForm | None, c_file: Callable[[Run], str]
    ) -> Edits:
        edits, exported = Edits(), self._exported(runs)
        for run in runs:
            if run.is_c:
                edits.created[run.source] = c_file(run)
                for block in (block for block in run.blocks if block.name not in in_c):
                    assert form
                    lines = self._stub_file(block, form, exported)
                    edits.created[form.path(run.source, block.name)] = "\n".join(lines) + "\n"
            elif run.source != self._unit.source:
                body = self.file.text([number for block in run.blocks for number in block.lines], exported)
                lines = [*self.file.settings_before(run.blocks[0]), "", "\n".join(body).rstrip()]
                edits.created[run.source] = "\n".join([*lines, *self._padding(run.blocks[-1]), ""])
        kept = next((run.blocks for run in runs if run.source == self._unit.source), [])
        edits.changes = list(self._changes(kept, exported))
        return edits
