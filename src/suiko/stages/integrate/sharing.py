"""Moves what several of suiko's C files declare into one header, so that it is declared once.

That is the structs and globals that two files have, and the prototypes of one file's functions that another calls.
Prototypes of functions that are still assembly stay where they are: they are guesses, which a header would make
binding. A name moves only if every file compiles to the same object under its one declaration.
"""

import os
import re
from collections.abc import Collection, Sequence
from functools import cache

from suiko import process
from suiko.c.outline import outline
from suiko.c.tokens import IDENTIFIER, strip_comments
from suiko.c.translation import Place, prototype
from suiko.errors import ObjectError, ScriptError
from suiko.project import files, markers
from suiko.project.recipes import Unit
from suiko.stages.integrate import placing
from suiko.stages.integrate.fitting import include_line
from suiko.stages.integrate.placing import Change
from suiko.stages.integrate.splitting.includes import Headers
from suiko.stages.integrate.staging import Staging
from suiko.stages.integrate.verifying import Objects
from suiko.stages.integrate.writing import preamble
from suiko.stages.integrate.writing.formatting import formatted
from suiko.stages.integrate.writing.preamble import Item, needed_types

HEADER_NAME = "shared_declarations.h"
_GUARD = "SHARED_DECLARATIONS_H"
# As compilers write the name that they complain of. The line of source that some add has innocent names too.
_QUOTED_NAME = re.compile(r"[`'\u2018](\w+)['\u2019]")


def _heads(text: str) -> dict[str, str]:
    """The prototypes of the functions that a file has in C, and that others may call."""
    lines = markers.without_directives(text).split("\n")
    stubs = list(markers.markers(text))
    for stub in stubs:
        # One with no semicolon would run into the next function's head.
        lines[stub.first - 1 : stub.last] = [""] * (stub.last - stub.first + 1)
    heads = {}
    for span in outline("\n".join(lines)):
        if span.is_function and span.names and not span.text.startswith("static"):
            heads[span.names[-1]] = " ".join(prototype(span.text).split())
    drafted = {name for stub in stubs for name in stub.names}
    return {name: head for name, head in heads.items() if name not in drafted}


class _File:
    def __init__(self, staging: Staging, unit: Unit) -> None:
        self.unit, self.text = unit, files.read_text(staging.tree.root, unit.source)
        self.items = preamble.items(self.text)
        self.types = {name: item.text for item in self.items if item.kind == "type" for name in item.names}
        lines = (item for item in self.items if item.kind == "declaration" and not item.text.startswith("static"))
        self.declarations = {item.names[0]: item.text for item in lines if len(item.names) == 1}
        self.heads = _heads(self.text)
        self.names = {*self.types, *self.declarations, *self.heads}
        self._is_suikos = cache(
            lambda item: staging.tree.was_written_by_suiko(Place(unit.source, item.first, item.last))
        )

    def has_users_own(self, names: set[str]) -> bool:
        """Whether the user has written or changed the declaration of one of the names."""
        return not all(self._is_suikos(item) for item in self.items if names.intersection(item.names))

    def changes(self, moved: Collection[str], include: str) -> list[Change]:
        """Without those names, and without the structs that only they needed."""
        gone = [item for item in self.items if item.kind in ("type", "declaration") and set(item.names) & set(moved)]
        gone += self._orphans(gone)
        lines, source = self.text.split("\n"), self.unit.source
        removed = {number for item in gone for number in range(item.first, item.last + 1)}
        was_blank = True
        for number, line in enumerate(lines[:-1], 1):
            if was_blank and not line and number - 1 in removed:
                removed.add(number)
            was_blank = was_blank if number in removed else not line
        changes = [Change(Place(source, number, number), "") for number in removed]
        if HEADER_NAME not in self.text:
            last = max((item.last for item in self.items if item.kind == "include"), default=0)
            changes.append(Change(Place(source, last + 1, last), include))
        return changes

    def _orphans(self, gone: list[Item]) -> list[Item]:
        types = [item for item in self.items if item.kind == "type" and item not in gone]
        unread = {number for item in (*gone, *types) for number in range(item.first, item.last + 1)}
        rest = "\n".join(line for number, line in enumerate(self.text.split("\n"), 1) if number not in unread)
        remaining = {name: item.text for item in types for name in item.names}
        needed_before = needed_types(self.types, IDENTIFIER.findall(" ".join(item.text for item in gone)))
        needed_still = needed_types(remaining, IDENTIFIER.findall(rest))
        unused = (item for item in types if item.text in needed_before and item.text not in needed_still)
        return list(filter(self._is_suikos, unused))


class Sharing:
    def __init__(self, staging: Staging, headers: Headers, created: Collection[Unit]) -> None:
        """`created` are the C files that this `apply` has made. Those that include the header already take part too."""
        self._staging, self._tree, self._headers = staging, staging.tree, headers
        self.path = os.path.normpath(os.path.join(headers.folder, HEADER_NAME))
        index, exists = staging.catalogue.index, (self._tree.root / self.path).exists()
        earlier = [unit for unit, names in index.includes.items() if HEADER_NAME in map(os.path.basename, names)]
        self._files = [_File(staging, unit) for unit in dict.fromkeys([*earlier, *created])]
        self._old_text = files.read_text(self._tree.root, self.path) if exists else ""
        self._old_names = set(IDENTIFIER.findall(strip_comments(self._old_text)))
        self._include = include_line(self.path, index.nowhere.recipe.include_folders)
        # The one text of each name: a function's own head, or else that of the first file.
        self._types, self._declarations = dict[str, str](), dict[str, str]()
        for file in self._files:
            self._types |= {name: text for name, text in file.types.items() if name not in self._types}
            self._declarations = file.declarations | self._declarations
        self._heads = {name: head for file in self._files for name, head in file.heads.items()}
        self._declarations |= self._heads

    def _candidates(self) -> list[str]:
        globals_ = (name for name, text in self._declarations.items() if text.startswith("extern"))
        names = dict.fromkeys([*self._types, *self._heads, *globals_])
        shared = (name for name in names if name not in self._old_names and len(self._having([name])) > 1)
        return [name for name in shared if not self._is_users(name)]

    def _is_users(self, name: str) -> bool:
        """What the user wrote stays where they put it."""
        declared = self._with_types([name])[1]
        return any(file.has_users_own(declared) for file in self._having(declared))

    def _having(self, names: Collection[str]) -> list[_File]:
        return [file for file in self._files if not file.names.isdisjoint(names)]

    def _with_types(self, names: Sequence[str]) -> tuple[list[str], set[str]]:
        """The header's paragraphs for the names, and all that those declare."""
        lines = [self._declarations[name] for name in names if name in self._declarations]
        lines.sort(key=lambda line: line.startswith("extern"))
        types = needed_types(self._types, [*names, *IDENTIFIER.findall(" ".join(lines))])
        declared = {*names, *(name for name, text in self._types.items() if text in types)}
        return list(filter(None, [*types, "\n".join(lines)])), declared

    def _write_header(self, paragraphs: list[str]) -> set[str]:
        tree, body = self._tree, "\n\n".join(paragraphs) + "\n"
        file = tree.root / tree.editable(self.path) if self._old_text else tree.new_path(self.path)
        needed = self._headers.include_lines(body).splitlines(keepends=True)
        includes = "".join(line for line in needed if line != self._include and line not in self._old_text)
        if self._old_text:
            lines = list(enumerate(self._old_text.split("\n"), 1))
            top = max((number for number, line in lines if re.match(r"#\s*include", line)), default=0)
            end = max((number for number, line in lines if re.match(r"#\s*endif", line)), default=len(lines))
            at_end = Change(Place(self.path, end, end - 1), formatted(body, file) + "\n")
            return self._staging.write([at_end, Change(Place(self.path, top + 1, top), includes)])
        added = formatted(f"{includes}\n{body}".lstrip(), file)
        ending = placing.line_ending((self._tree.root / self._files[0].unit.source).read_bytes())
        text = f"#ifndef {_GUARD}\n#define {_GUARD}\n\n{added}\n#endif /* {_GUARD} */\n"
        self._tree.create(self.path, process.encode(text).replace(b"\n", ending))
        return {self.path}

    def _built_with(self, names: Sequence[str], chosen: Sequence[_File]) -> tuple[Objects, dict[_File, str]]:
        """Stages the move of the names out of those files. Gives their objects, and what is wrong with each that is
        not the same for it.
        """
        self._tree.undo()
        verifier, (paragraphs, declared) = self._staging.verifier, self._with_types(names)
        for file in chosen:
            verifier.before(file.unit)
        changes = [change for file in chosen for change in file.changes(declared, self._include)]
        self._tree.stage(self._write_header(paragraphs) | self._staging.write(changes))
        objects: Objects = {}
        faults = {}
        for file in chosen:
            try:
                objects[file.unit] = built = verifier.built(file.unit)
                fault = verifier.split_fault(file.unit, {file.unit: built}, ())[0]
            except (ScriptError, ObjectError) as error:
                fault = str(error)
            if fault:
                faults[file] = fault
        return objects, faults

    def _refused(self, file: _File, names: list[str]) -> list[str]:
        """Those that the compiler complains of. Where it names none, they are found by halves."""
        fault = self._built_with(names, [file])[1].get(file) if names else None
        if not fault:
            return []
        # A complaint also names the function that it is in, which is not to blame.
        blamed = set(_QUOTED_NAME.findall(fault)).intersection(names).difference(file.heads)
        if blamed:
            return [*blamed, *self._refused(file, [name for name in names if name not in blamed])]
        half = len(names) // 2
        return self._refused(file, names[:half]) + self._refused(file, names[half:]) if half else names

    def _without_refused(self, file: _File, names: list[str], doubtful: list[str]) -> list[str]:
        refused = self._refused(file, doubtful)
        return [name for name in names if name not in refused]

    def _built_together(self, names: list[str]) -> tuple[Objects, dict[_File, str]]:
        having = self._having(self._with_types(names)[1])
        chosen = [file for file in self._files if file in having or HEADER_NAME in file.text]
        return self._built_with(names, chosen) if names else ({}, {})

    def _disputed(self, file: _File, names: Sequence[str]) -> list[str]:
        """Those for which the header would say something else than the file does."""
        ours, theirs = self._types | self._declarations, file.types | file.declarations | file.heads
        differing = {name for name, text in theirs.items() if text != ours[name]}
        return [name for name in names if not differing.isdisjoint(self._with_types([name])[1])]

    def move(self) -> bool:
        """Says whether anything was moved. That is accepted, and left for the caller to commit."""
        names = self._candidates()
        try:
            for file in self._files:
                names = self._without_refused(file, names, self._disputed(file, names))
            objects, faults = self._built_together(names)
            if faults:
                # A file may disagree where its top does not show it, as in a declaration inside a function.
                for file in faults:
                    names = self._without_refused(file, names, names)
                objects, faults = self._built_together(names)
            if faults or not objects or self._staging.confirm(objects):
                return False
            self._staging.accept(objects)
            return True
        finally:
            self._tree.undo()
