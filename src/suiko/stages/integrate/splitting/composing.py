"""Makes one C file of functions that were matched apart, each with declarations of its own.

Each name gets one declaration: a header's, or else the function's own head, or else the first guess. A function that
guessed otherwise gets casts, and is judged again. What only one draft needs is declared inside it.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from textwrap import indent
from typing import NamedTuple

from suiko.c.outline import Span
from suiko.c.preprocessor import expand_candidate
from suiko.c.statements import parse_candidate
from suiko.c.tokens import IDENTIFIER, strip_comments
from suiko.c.translation import as_external, prototype
from suiko.c.types import VOID, Array, Signature, Type, is_same_type
from suiko.errors import ParseError, ScriptError
from suiko.judge.compiler import Compiler
from suiko.judge.excerpt import excerpt
from suiko.judge.judge import Judge
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function
from suiko.runs.record import Result
from suiko.runs.setup import Setup
from suiko.stages.integrate.splitting.casting import Clash, with_casts
from suiko.stages.integrate.splitting.heads import head_text
from suiko.stages.integrate.splitting.includes import Headers
from suiko.stages.integrate.writing.preamble import is_type, needed_types, spans_with_comments
from suiko.stages.integrate.writing.style import PLAIN_STRUCT, Style, in_style


class Declaration(NamedTuple):
    text: str
    type: Type


class Source(NamedTuple):
    """A match or a near miss, taken apart."""

    result: Result
    # Directives, structs, enums and typedefs.
    types: list[Span]
    guesses: dict[str, Declaration]
    head: Declaration
    # Inline functions and data, which stand right before it.
    helpers: str
    function: str


def _taken_apart(result: Result, headers: Headers, setup: Setup) -> Source:
    spans = spans_with_comments(result.source or "")
    own = next((span for span in spans if span.is_function and span.names[-1:] == (result.function,)), None)
    if own is None:
        raise ParseError(f"Its C does not define {result.function}")
    preamble = [span for span in spans if span is not own]
    head = " ".join(prototype(strip_comments(own.text)).split())
    outline = "\n".join([*(span.text for span in preamble), head.removesuffix(";") + " {}"])
    expanded = expand_candidate(outline, headers.cut(outline), setup.config.root).text
    unit, scope = parse_candidate(expanded, result.function, headers.context)
    types, guesses, helpers = [], {}, []
    for span in preamble:
        entity = scope.lookup(span.names[0]) if len(span.names) == 1 else None
        is_declaration = "=" not in span.text and not span.is_function and "static" not in span.text
        if is_type(span) or not span.names:
            types.append(span)
        elif entity and is_declaration:
            guesses[span.names[0]] = Declaration(span.text, entity.type)
        else:
            helpers.append(f"{span.text}\n\n")
    parameters = unit.function.parameters
    signature = Signature(
        unit.function.returns,
        tuple(parameter.type for parameter in parameters),
        unit.function.variadic,
        tuple(parameter.name for parameter in parameters),
    )
    return Source(result, types, guesses, Declaration(head, signature), "".join(helpers), as_external(own.text))


class Composer:
    """Makes compositions of one piece. They have most of their work in common, so it is remembered."""

    def __init__(
        self,
        headers: Headers,
        setup: Setup,
        compiler: Compiler,
        targets: Mapping[str, Function],
        project: ProjectSymbols,
    ) -> None:
        self.headers, self._setup, self._compiler = headers, setup, compiler
        self._targets, self._project = targets, project
        self._sources: dict[tuple[str, str | None], Source] = {}
        self.fault = cache(self._judge)

    def source(self, result: Result) -> Source:
        key = result.function, result.source
        if key not in self._sources:
            self._sources[key] = _taken_apart(result, self.headers, self._setup)
        return self._sources[key]

    def _judge(self, name: str, candidate: str, distance: int | None) -> str:
        """Empty if it matches or, for a near miss, has the `distance` that it had."""
        judge = Judge(
            self._targets[name], self.headers.cut(candidate), self._compiler, self._project, self._setup.allowed
        )
        verdict = judge.check(candidate)
        if verdict.matched if distance is None else verdict.distance == distance:
            return ""
        return str(verdict.problems[0]) if verdict.problems else excerpt(verdict)


class Composition:
    def __init__(self, results: Sequence[Result], composer: Composer, definitions: Mapping[str, str]) -> None:
        """`results` are in the file's order. `definitions` of structs take the place of those that they have."""
        self._composer, self._headers, self.definitions = composer, composer.headers, definitions
        self.results = results
        # By function: its C as it fits the file, and why there is none.
        self.fitted: dict[str, str] = {}
        self.faults: dict[str, str] = {}
        self.sources: list[Source] = []
        for result in results:
            try:
                self.sources.append(composer.source(result))
            except (ParseError, ScriptError) as error:
                self.faults[result.function] = str(error)
        # A match must not give way to a near miss.
        ranked = sorted(self.sources, key=lambda source: source.result.status != "matched")
        # By each name that they define. Directives have none, and go by their text.
        self.types: dict[str, str] = {}
        self._declarations = {source.result.function: source.head for source in ranked}
        for source in ranked:
            self._add_types(source)
            for name, guess in source.guesses.items():
                if name not in self._declarations or _is_array_of(guess.type, self._declarations[name].type):
                    self._declarations[name] = guess
        self.types |= definitions

    def _add_types(self, source: Source) -> None:
        for span in source.types:
            if not any(name in self.types or self._headers.context.declares(name) for name in span.names):
                self.types |= dict.fromkeys(span.names or [span.text], span.text)

    def declared(self, name: str) -> Type | None:
        entity, declaration = self._headers.context.lookup(name), self._declarations.get(name)
        return entity.type if entity else declaration.type if declaration else None

    def _declaration_lines(self, code: str, known: Collection[str], statics: Collection[str] = ()) -> list[str]:
        """Those that the code needs, but for `known` functions. The file's own come first, and globals last."""
        own = [source.result.function for source in self.sources]
        lacking = self._headers.words(code).intersection(self._declarations).difference(known)
        lacking = {name for name in lacking if not self._headers.context.declares(name)}
        functions = {name for name in lacking if isinstance(self.declared(name), Signature)}
        inside = [name for name in own if name in lacking]
        names = [*inside, *sorted(functions.difference(own)), *sorted(lacking - functions)]
        return ["static " * (name in statics) + self._declarations[name].text for name in names]

    def _types_for(self, *texts: str) -> list[str]:
        directives = [name for name, text in self.types.items() if name == text]
        return needed_types(self.types, [*directives, *self._headers.words("\n".join(texts))])

    def clashes(self, source: Source) -> dict[str, Clash]:
        found = {}
        for name, guess in source.guesses.items():
            declared = self.declared(name)
            if declared and name != source.result.function and not is_same_type(guess.type, declared):
                found[name] = Clash(guess.type, declared)
        return found

    def _variants(self, source: Source) -> Iterator[str]:
        clashes = self.clashes(source)
        head, brace, body = source.function.partition("{")
        callees = [name for name, clash in clashes.items() if isinstance(clash.own, Signature)]
        # The fewer callees are cast, the better.
        choices = [(), *((name,) for name in callees), callees]
        for cast_callees in choices:
            yield source.helpers + head + with_casts(brace + body, clashes, cast_callees)

    def fit(self, required: Collection[str] = ()) -> bool:
        """Fills in `fitted` and `faults`. It gives up, and says so, at the first `required` function that fails."""
        for source in self.sources:
            self._fit(source)
            if source.result.function in required and source.result.function not in self.fitted:
                return False
        return self.fitted.keys() >= set(required)

    def _fit(self, source: Source) -> None:
        """A near miss is kept only if it is as near as it was."""
        name, is_match, faults = source.result.function, source.result.status == "matched", []
        if not is_match and (source.helpers or source.result.distance is None):
            # A draft has no place for helpers.
            return
        for code in dict.fromkeys(self._variants(source)):
            lines = self._declaration_lines(code, known=[name])
            candidate = "\n".join([*self._types_for(code, *lines), *lines, code, ""])
            faults.append(self._composer.fault(name, candidate, None if is_match else source.result.distance))
            if not faults[-1]:
                self.fitted[name] = code
                return
        self.faults[name] = f"It does not match under its new file's declarations. {faults[0]}"

    def head(self, name: str) -> str:
        """For a stub. It agrees with how the file declares the function, and names the parameters."""
        declared = self.declared(name)
        if not isinstance(declared, Signature):
            declared = Signature(VOID, ())
        types = declared.parameters or ()
        own = self._declarations.get(name)
        names = own.type.names if own and isinstance(own.type, Signature) else declared.names
        return head_text(name, replace(declared, names=names if len(names) == len(types) else ()))

    def _private_declarations(self, parts: Mapping[str, str], drafts: Collection[str]) -> dict[str, str]:
        """Those that name a struct of the file, and that only one draft needs. Each has its function."""
        own = {source.result.function for source in self.sources}.union(parts)
        needs = {name: self._declaration_lines(part, known=own) for name, part in parts.items()}
        users = Counter(line for lines in needs.values() for line in lines)
        always = self._types_for()
        return {
            line: name
            for name in drafts
            for line in needs[name]
            if users[line] == 1 and self._types_for(line) != always
        }

    def _private_parts(self, parts: Mapping[str, str], declarations: Sequence[str]) -> dict[str, str]:
        """The structs and declarations that only one draft's body needs. They go in there, and will go with it."""
        drafts = [one.function for one in self.results if one.status != "matched" and one.function in parts]
        lines = self._private_declarations(parts, drafts)
        outside = (part.partition("{")[0] if name in drafts else part for name, part in parts.items())
        at_top = self._types_for(*(line for line in declarations if line not in lines), *outside)
        needs = {name: self._types_for(parts[name], *(one for one in lines if lines[one] == name)) for name in drafts}
        users = Counter(text for texts in needs.values() for text in texts)
        structs = {
            text: name
            for name, texts in needs.items()
            for text in texts
            if users[text] == 1 and text not in at_top and PLAIN_STRUCT.fullmatch(text)
        }
        return structs | {line: name for line, name in lines.items() if structs.keys() & self._types_for(line)}

    def text(self, parts: Mapping[str, str], defined: Collection[str], statics: Collection[str], style: Style) -> str:
        """`parts` has each function's C or stub. Those that are `defined` declare themselves to what follows."""
        used_so_far, known = set[str](), []
        for name, part in parts.items():
            if name not in used_so_far and name in defined:
                known.append(name)
            used_so_far.update(set(IDENTIFIER.findall(part)) - {name})
        known += [name for name in parts if name not in used_so_far]
        lines = self._declaration_lines("\n".join(parts.values()), known, statics)
        private = self._private_parts(parts, lines)
        written = dict(parts)
        for text, name in reversed(private.items()):
            head, brace, body = written[name].partition("{")
            written[name] = f"{head}{brace}\n{indent(text, '    ')}{body}"
        written |= {name: _as_static(parts[name], name) for name in statics}
        types = [text for text in self._types_for(*parts.values(), *lines) if text not in private]
        lines = [line for line in lines if line not in private]
        whole = "\n\n".join(filter(None, [*types, "\n".join(lines), *written.values()])) + "\n"
        body = in_style(whole, self._headers.context, style)
        includes = self._headers.include_lines(body)
        return f"{includes}\n{body}" if includes else body


def _is_array_of(whole: Type, element: Type) -> bool:
    """A function that reads only the first element of a table takes that for all there is."""
    return isinstance(whole, Array) and is_same_type(whole.of, element)


def _as_static(code: str, name: str) -> str:
    own = next(span for span in spans_with_comments(code) if span.is_function and span.names[-1:] == (name,))
    return f"{code[: own.start]}static {code[own.start :]}"
