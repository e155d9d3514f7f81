"""Makes the functions of a new file agree with each other, so that it needs fewer structs and casts.

Each was matched alone, and may have invented a struct of its own for the object that they share:

    struct Unk1_f { u8 pad0[4]; s32 unk4; };      and      struct Unk1_g { s32 unk0; };
    become      struct Unk1_f { s32 unk0; s32 unk4; };

Such a change is judged, and kept only if each function that fitted the file still does.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from suiko.c import structs
from suiko.c.parser import Parser
from suiko.c.printer import declarator
from suiko.c.scope import Scope
from suiko.c.tokens import IDENTIFIER
from suiko.c.types import Array, Member, Pointer, Signature, Struct, Type
from suiko.errors import ParseError
from suiko.runs.record import Result
from suiko.stages.integrate.splitting.composing import Composer, Composition, Source
from suiko.stages.integrate.splitting.heads import as_its_callers_have_it
from suiko.stages.integrate.writing.style import PADDING, PLAIN_STRUCT, member_text, with_structs

_POINTER = re.compile(r"\bstruct (\w+) \*(\w+)(?=[;,)])")
# Of a bare name, with the brackets that it needs before `->`.
_CAST = re.compile(r"(?:(?<![\w)])(\())?\(struct (\w+) \*\)(\w+)(?(1)\)(?=->)|(?=[;,)]))")
_GLOBAL_CAST = re.compile(r"\(struct (\w+) \*\)&(\w+)\)")
# With no call, cast or global to join them, two structs are taken for one if they agree in this many members.
_TELLING_MEMBERS = 3
# Each try compiles every function that uses the structs.
_MOST_TRIES = 24


def _paired_tags(one: Type, other: Type) -> Iterator[tuple[str, str]]:
    """The structs that stand in the same place in two types."""
    while isinstance(one, Pointer | Array) and isinstance(other, Pointer | Array):
        one, other = (side.to if isinstance(side, Pointer) else side.of for side in (one, other))
    if isinstance(one, Struct) and isinstance(other, Struct):
        yield one.tag, other.tag
    elif isinstance(one, Signature) and isinstance(other, Signature):
        sides = ((side.returns, *(side.parameters or ())) for side in (one, other))
        for pair in zip(*sides, strict=False):
            yield from _paired_tags(*pair)


def _pointers(function: str) -> dict[str, str]:
    """The tag that each of its parameters and locals points at."""
    return {name: tag for tag, name in _POINTER.findall(function)}


def _cast_tags(function: str) -> Iterator[tuple[str, str]]:
    """Those of each pointer that is cast to another struct, and of that struct."""
    pointers = _pointers(function)
    return ((pointers[match[3]], match[2]) for match in _CAST.finditer(function) if match[3] in pointers)


def _views_of_one_global(functions: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The tags of structs that one global is cast to, as for members that the project still has as padding."""
    tags: dict[str, set[str]] = {}
    for function in functions:
        for tag, name in _GLOBAL_CAST.findall(function):
            tags.setdefault(name, set()).add(tag)
    return (pair for alike in tags.values() for pair in combinations(alike, 2))


def _without_idle_casts(source: str) -> str:
    """Of a pointer to what it points at already."""
    pointers = _pointers(source)
    return _CAST.sub(lambda match: match[3] if pointers.get(match[3]) == match[2] else match[0], source)


class _Merger:
    def __init__(self, results: Sequence[Result], composer: Composer) -> None:
        self._composer, self._context = composer, composer.headers.context
        self.current = Composition(results, composer, {})

    def _changed(self, sources: Mapping[str, str], definitions: Mapping[str, str]) -> Composition:
        results = [replace(result, source=sources[result.function]) for result in self.current.results]
        return Composition(results, self._composer, definitions)

    def _try(self, changed: Composition) -> bool:
        if changed.fit(required=self.current.fitted):
            self.current = changed
        return self.current is changed

    def _renamed(self, tags: Mapping[str, str], definitions: Mapping[str, str]) -> Composition:
        def renamed(text: str) -> str:
            return re.sub(r"(?<=\bstruct )\w+", lambda match: tags.get(match[0], match[0]), text)

        staying = {tag: text for tag, text in self._structs().items() if tag not in tags} | dict(definitions)
        sources = {one.function: _without_idle_casts(renamed(one.source or "")) for one in self.current.results}
        return self._changed(sources, {tag: renamed(text) for tag, text in staying.items()})

    def _structs(self) -> dict[str, str]:
        """The plain ones by their tags, the most used first."""
        uses = Counter(word for source in self.current.sources for word in set(IDENTIFIER.findall(source.function)))
        plain = {tag: text for tag, text in self.current.types.items() if PLAIN_STRUCT.fullmatch(text)}
        return dict(sorted(plain.items(), key=lambda pair: -uses[pair[0]]))

    def merge_equal_structs(self) -> None:
        """That changes only names, and may make the structs that hold them equal too."""
        for _ in self._structs():
            firsts: dict[str, str] = {}
            bodies = {tag: "".join(text.partition("{")[2].split()) for tag, text in self._structs().items()}
            tags = {tag: first for tag, body in bodies.items() if (first := firsts.setdefault(body, tag)) != tag}
            if not tags:
                break
            self.current = self._renamed(tags, {})
        self.current.fit()

    def _scope(self) -> Scope:
        return with_structs(self._context, "\n".join(dict.fromkeys(self.current.types.values())))

    def _likely_pairs(self) -> Iterator[tuple[str, str]]:
        """Each with the more used one first."""
        tags, scope = list(self._structs()), self._scope()
        clashes = (clash for source in self.current.sources for clash in self.current.clashes(source).values())
        joined = {frozenset(pair) for clash in clashes for pair in _paired_tags(*clash)}
        joined.update(frozenset(pair) for source in self.current.sources for pair in _cast_tags(source.function))
        joined.update(map(frozenset, _views_of_one_global(source.function for source in self.current.sources)))
        # The size of one that is an element or a member matters, and such small structs agree by chance.
        by_value = set(re.findall(r"\bstruct (\w+) \w", " ".join(one.source or "" for one in self.current.results)))
        members = {tag: {(m.name, scope.size_of(m.type)) for m in _named_members(scope, tag)} for tag in tags}
        for pair in combinations(tags, 2):
            is_alike = len(members[pair[0]] & members[pair[1]]) >= _TELLING_MEMBERS and by_value.isdisjoint(pair)
            if is_alike or frozenset(pair) in joined:
                yield pair

    def merge_structs_of_one_object(self) -> None:
        tried: set[tuple[str, str]] = set()
        while len(tried) < _MOST_TRIES and (pair := next((p for p in self._likely_pairs() if p not in tried), None)):
            tried.add(pair)
            kept, other = pair
            scope = self._scope()
            # Where their members overlap, either's may be the ones that all can use.
            unions = dict.fromkeys(_union(scope, kept, *order) for order in (pair, pair[::-1]))
            for text in filter(None, unions):
                if self._try(self._renamed({other: kept}, {kept: text})):
                    break

    def _wanted_signatures(self, name: str) -> Iterator[tuple[Signature, str]]:
        """What the file's matches take the function for, each with the cast that says so, if there is one."""
        cast = re.compile(rf"\(((?:[\w *,]|\([\w *,]*\))+)\)(?={re.escape(name)}\b)")
        for source in (source for source in self.current.sources if source.result.status == "matched"):
            if name in source.guesses and isinstance(guessed := source.guesses[name].type, Signature):
                yield guessed, ""
            for match in cast.finditer(source.function):
                with suppress(ParseError):
                    pointer = Parser(match[1], self._context.child()).type_name()
                    if isinstance(pointer, Pointer) and isinstance(pointer.to, Signature):
                        yield pointer.to, match[0]

    def adapt_drafts(self) -> None:
        """A draft that is the worse for it is dropped later, and its stub keeps the head."""
        sources = {result.function: result.source or "" for result in self.current.results}
        for source in self.current.sources:
            name, own = source.result.function, source.head.type
            if source.result.status == "matched" or self._context.declares(name) or not isinstance(own, Signature):
                continue
            if wanted := next((signature for signature, cast in self._wanted_signatures(name) if not cast), None):
                adapted = as_its_callers_have_it(name, source.function, own, wanted)
                sources[name] = sources[name].replace(source.function, adapted)
        self.current = self._changed(sources, {})

    def give_unused_parameters(self, source: Source) -> None:
        """Code does not show a parameter that it never reads, but its callers do."""
        name, own = source.result.function, source.head.type
        if not isinstance(own, Signature) or own.variadic or self._context.declares(name):
            return
        has = len(own.parameters or ())
        for wanted, cast in self._wanted_signatures(name):
            if further := (wanted.parameters or ())[has:]:
                listed = ", ".join(declarator(ctype, f"arg{at}") for at, ctype in enumerate(further, has))
                sources = {
                    result.function: (result.source or "").replace(f"({cast}{name})", name).replace(cast + name, name)
                    for result in self.current.results
                }
                sources[name] = _with_further_parameters(sources[name], name, listed)
                self._try(self._changed(sources, self.current.definitions))
                return


def _with_further_parameters(source: str, name: str, listed: str) -> str:
    def lengthened(head: re.Match[str]) -> str:
        return f"{head[1]}({listed})" if head[2].strip() in ("", "void") else f"{head[1]}({head[2]}, {listed})"

    return re.sub(rf"^(\w.*\b{re.escape(name)})\(([^{{;]*)\)(?=\s*{{)", lengthened, source, flags=re.M)


def _named_members(scope: Scope, tag: str) -> list[Member]:
    record = scope.record(tag)
    return [member for member in record.members if not PADDING.fullmatch(member.name)] if record else []


def _union(scope: Scope, tag: str, first: str, second: str) -> str:
    """A struct with the members of the first, and those of the second that there is room for. Empty if none can be."""
    records = [record for one in (first, second) if (record := scope.record(one))]
    members = [*_named_members(scope, first), *_named_members(scope, second)]
    if len(records) < 2 or any(m.width is not None or m.name != structs.member_name(m.offset) for m in members):
        return ""
    # Many compilers only warn if a pointer takes an integer's place, or another pointer's.
    for one, other in combinations(members, 2):
        if one.offset == other.offset and one.type != other.type and Pointer in (type(one.type), type(other.type)):
            return ""
    wanted = [structs.Wanted(member.offset, member.type) for member in members]
    laid_out = structs.members(scope, wanted, max(record.size for record in records))
    return f"struct {tag} {{\n" + "".join(f"    {member_text(member)}\n" for member in laid_out) + "};"


def compose(results: Sequence[Result], composer: Composer) -> Composition:
    merger = _Merger(results, composer)
    merger.adapt_drafts()
    merger.merge_equal_structs()
    for source in merger.current.sources:
        merger.give_unused_parameters(source)
    merger.merge_structs_of_one_object()
    return merger.current
