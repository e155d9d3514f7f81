"""Gives better names to what the stored matches have invented: locals, parameters, structs and their members."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import NamedTuple

from suiko.c import tree
from suiko.c.outline import outline
from suiko.c.semantics import Typer, scope_of
from suiko.c.tokens import IDENTIFIER, blank_comments, is_name
from suiko.c.types import Pointer, Struct, decayed
from suiko.errors import ConfigError, ParseError
from suiko.judge.excerpt import excerpt
from suiko.judge.judge import Judge
from suiko.macros.keeping.keeper import Keeper
from suiko.macros.keeping.text import Edit, Span, Text
from suiko.project.entries import Entry
from suiko.runs.catalogue import Catalogue
from suiko.runs.setup import Probes, prepared
from suiko.runs.tasks import Task
from suiko.tools.types import entries_named


class Renamed(NamedTuple):
    # The new C of each function that has changed. All of it matches.
    sources: list[tuple[Task, str]]
    # What became of each name.
    report: list[str]


class _Change(NamedTuple):
    # A struct or a function. Empty for a name wherever it stands.
    owner: str
    old: str
    new: str


class _Match(NamedTuple):
    task: Task
    judge: Judge
    is_in_file: bool


def stored_matches(catalogue: Catalogue, file: str) -> dict[Entry, str]:
    """Those of a file, or of one function, that runs have found and the project does not have yet."""
    sources = catalogue.history.sources
    entries = (entry for entry in entries_named(catalogue, file) if entry.status == "unmatched")
    found = {entry: sources[entry.key].source for entry in entries if entry.key in sources}
    if not found:
        raise ConfigError(f"No run has a match in {file[:200]} that is still to be applied. Match a function first.")
    return found


def rename(catalogue: Catalogue, file: str, names: Mapping[str, str]) -> Renamed:
    """A struct changes in every match that defines it, in any file, or else `apply` could not join them."""
    own = stored_matches(catalogue, file)
    changes = {key: _Change(*key.strip().rpartition(".")[::2], new.strip()) for key, new in names.items()}
    structs = {name for source in own.values() for name, _ in _type_definitions(source)}
    structs &= {change.owner or change.old for change in changes.values()}
    stored = catalogue.history.sources
    waiting = (entry for entry in catalogue.index.entries if entry.status == "unmatched" and entry.key in stored)
    sources = {entry: stored[entry.key].source for entry in waiting}
    sharing = [entry for entry, source in sources.items() if any(name in source for name in structs)]
    with prepared(catalogue.config) as unprobed, ExitStack() as stack:
        probes, matches = Probes(unprobed), {}
        for entry in dict.fromkeys([*own, *sharing]):
            task = catalogue.task(entry)
            matches[entry] = _Match(task, stack.enter_context(probes.setup(task).judge(task, [])), entry in own)
        # Members first, since they are known by their struct's old name.
        ordered = sorted(changes.items(), key=lambda item: not item[1].owner)
        report = [f"{key} -> {change.new}: {_make(change, matches, sources)}" for key, change in ordered]
    changed = [
        (match.task, sources[entry]) for entry, match in matches.items() if sources[entry] != stored[entry.key].source
    ]
    return Renamed(changed, report)


def _make(change: _Change, matches: Mapping[Entry, _Match], sources: dict[Entry, str]) -> str:
    """In all the functions that it concerns, or in none."""
    if not (IDENTIFIER.fullmatch(change.new) and is_name(change.new)):
        return "refused: that is no name in C."
    made = {}
    for entry, match in matches.items():
        try:
            source = _renamed(sources[entry], change, match)
        except ParseError as error:
            return f"refused: in {entry.name}, {error}."
        if source != sources[entry]:
            if not (verdict := match.judge.check(source)).matched:
                return f"refused: {entry.name} would no longer match. {excerpt(verdict).splitlines()[0]}"
            made[entry] = source
    sources.update(made)
    if not made:
        return "no match here has a local, a parameter, a struct or a member of its own by that name."
    return f"changed in {', '.join(entry.name for entry in made)}, which still match{'es' * (len(made) == 1)}."


def _type_definitions(source: str) -> Iterator[tuple[str, Span]]:
    for span in outline(blank_comments(source)):
        if span.is_type:
            yield from ((name, Span(span.start, span.end)) for name in span.names)


def _renamed(source: str, change: _Change, match: _Match) -> str:
    judge, types = match.judge, dict(_type_definitions(source))
    if change.owner in types:
        source = _with_uses_of_member(source, change, judge)
        return _with_tokens(source, change, dict(_type_definitions(source))[change.owner])
    if not change.owner and change.old in types:
        return _with_tokens(source, change, Span(0, len(source)))
    if not match.is_in_file or change.owner not in ("", judge.target.name) or change.old not in source:
        return source
    function = Keeper(source, judge.target.name, judge.context, judge.expand).unit.function
    if not any(isinstance(node, tree.Declare | tree.Label) and node.name == change.old for node in tree.walk(function)):
        return source
    spans = (span for span in outline(blank_comments(source)) if span.is_function and function.name in span.names)
    return _with_tokens(source, change, next((Span(span.start, span.end) for span in spans), Span(0, 0)))


def _with_tokens(source: str, change: _Change, within: Span) -> str:
    """A member that is used is not the same name."""
    text = Text(source)
    tokens = zip(["", *text.words], text.tokens, strict=False)
    own = [token for before, token in tokens if within.holds(token) and before not in (".", "->")]
    return text.edited(Edit(*token, change.new) for token in own if text[token] == change.old)


def _with_uses_of_member(source: str, change: _Change, judge: Judge) -> str:
    """Another struct may have a member of that name."""
    keeper = Keeper(source, judge.target.name, judge.context, judge.expand)
    typer, entity = Typer(scope_of(keeper.unit, keeper.scope)), keeper.scope.lookup(change.owner)
    tag = entity.type.tag if entity and isinstance(entity.type, Struct) else change.owner

    def changed(node: tree.Node) -> tree.Node:
        inner = tree.map_children(node, changed)
        if isinstance(node, tree.Field) and node.name == change.old:
            base = decayed(typer(node.base))
            owner = base.to if isinstance(base, Pointer) else base
            if isinstance(owner, Struct) and owner.tag == tag:
                return tree.altered(inner, name=change.new)
        return inner

    written = keeper.write(tree.map_children(keeper.unit, changed))
    if written is None:
        raise ParseError("the member's uses could not be rewritten")
    return written
