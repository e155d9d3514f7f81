"""Makes one C file of functions that were matched apart, each with declarations of its own.

Each name gets one declaration: a header's, or else the function's own head, or else the first guess. A function that
guessed otherwise gets casts, and is judged again.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from suiko.c import tree
from suiko.c.outline import Span
from suiko.c.preprocessor import expand_candidate
from suiko.c.printer import text as printed
from suiko.c.statements import parse_candidate
from suiko.c.tokens import IDENTIFIER, strip_comments
from suiko.c.translation import as_external, prototype
from suiko.c.types import VOID, Signature, Type, is_same_type
from suiko.errors import ParseError, ScriptError
from suiko.judge.compiler import Compiler
from suiko.judge.excerpt import excerpt
from suiko.judge.judge import Judge
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function
from suiko.runs.record import Result
from suiko.runs.setup import Setup
from suiko.stages.integrate.fitting import spans_with_comments
from suiko.stages.integrate.splitting.casting import Clash, with_casts
from suiko.stages.integrate.splitting.includes import Headers


class Declaration(NamedTuple):
    text: str
    type: Type


class _Source(NamedTuple):
    """A match or a near miss, taken apart."""

    result: Result
    # Directives, structs, enums and typedefs.
    types: list[Span]
    guesses: dict[str, Declaration]
    head: Declaration
    # Inline functions and data, which stand right before it.
    helpers: str
    function: str


def _is_type(span: Span) -> bool:
    plain = strip_comments(span.text).strip()
    has_body = "{" in plain and not span.is_function and "=" not in plain.partition("{")[0]
    return plain.startswith(("#", "typedef")) or has_body or not span.names


def _taken_apart(result: Result, headers: Headers, setup: Setup) -> _Source:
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
        if _is_type(span):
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
    return _Source(result, types, guesses, Declaration(head, signature), "".join(helpers), as_external(own.text))


class Composition:
    def __init__(self, results: Sequence[Result], headers: Headers, setup: Setup) -> None:
        """`results` are in the file's order."""
        self._headers, self._setup = headers, setup
        # By function: its C as it fits the file, and why there is none.
        self.fitted: dict[str, str] = {}
        self.faults: dict[str, str] = {}
        self._sources: list[_Source] = []
        for result in results:
            try:
                self._sources.append(_taken_apart(result, headers, setup))
            except (ParseError, ScriptError) as error:
                self.faults[result.function] = str(error)
        # A match must not give way to a near miss.
        ranked = sorted(self._sources, key=lambda source: source.result.status != "matched")
        self._types: dict[tuple[str, ...], Span] = {}
        self._declarations = {source.result.function: source.head for source in ranked}
        for source in ranked:
            for span in source.types:
                if not any(map(headers.context.declares, span.names)):
                    self._types.setdefault(span.names or (span.text,), span)
            self._declarations = source.guesses | self._declarations

    def _declared(self, name: str) -> Type | None:
        entity, declaration = self._headers.context.lookup(name), self._declarations.get(name)
        return entity.type if entity else declaration.type if declaration else None

    def _preamble(self, code: str, known: Collection[str] = ()) -> str:
        """The types and declarations that the code needs, but for those of `known` functions."""
        words = self._headers.words(code)
        names = [name for name in self._declarations if name in words and name not in known]
        texts = [self._declarations[name].text for name in sorted(names) if not self._headers.context.declares(name)]
        texts.sort(key=lambda text: not text.startswith("extern"))
        words.update(IDENTIFIER.findall(" ".join(texts)))
        types: list[str] = []
        # A type needs only those before it to be complete.
        for span in reversed(self._types.values()):
            if not span.names or words.intersection(span.names):
                types.insert(0, span.text)
                words.update(IDENTIFIER.findall(span.text))
        return "".join(f"{part}\n\n" for part in (*types, "\n".join(texts)) if part)

    def _variants(self, source: _Source) -> Iterator[str]:
        clashes = {}
        for name, guess in source.guesses.items():
            declared = self._declared(name)
            if declared and name != source.result.function and not is_same_type(guess.type, declared):
                clashes[name] = Clash(guess.type, declared)
        head, brace, body = source.function.partition("{")
        callees = [name for name, clash in clashes.items() if isinstance(clash.own, Signature)]
        # The fewer callees are cast, the better.
        choices = [(), *((name,) for name in callees), callees]
        for cast_callees in choices:
            yield source.helpers + head + with_casts(brace + body, clashes, cast_callees)

    def fit(self, targets: Mapping[str, Function], project: ProjectSymbols) -> None:
        """A near miss is kept only if it is as near as it was."""
        with Compiler(self._setup.toolchain) as compiler:
            for source in self._sources:
                if source.helpers and source.result.status != "matched":
                    # A draft has no place for them.
                    continue
                name, faults = source.result.function, []
                for code in dict.fromkeys(self._variants(source)):
                    candidate = self._preamble(code, known=[name]) + code + "\n"
                    judge = Judge(targets[name], self._headers.cut(candidate), compiler, project, self._setup.allowed)
                    verdict = judge.check(candidate)
                    if verdict.matched if source.result.status == "matched" else _is_as_near(verdict.distance, source):
                        self.fitted[name] = code
                        break
                    faults.append(str(verdict.problems[0]) if verdict.problems else excerpt(verdict))
                else:
                    self.faults[name] = f"It does not match under its new file's declarations. {faults[0]}"

    def head(self, name: str) -> str:
        """For a stub. It agrees with how the file declares the function, and names the parameters."""
        declared = self._declared(name)
        if not isinstance(declared, Signature):
            declared = Signature(VOID, ())
        types = declared.parameters or ()
        own = self._declarations.get(name)
        names = own.type.names if own and isinstance(own.type, Signature) else declared.names
        if len(names) != len(types) or not all(names):
            names = tuple(f"arg{number}" for number in range(len(types)))
        parameters = tuple(map(tree.Declare, names, types))
        function = tree.Function(name, declared.returns, parameters, tree.Block(()), declared.variadic)
        return printed(function).partition("{")[0].strip()

    def text(self, parts: Mapping[str, str], defined: Collection[str]) -> str:
        """`parts` has each function's C or stub. Those that are `defined` declare themselves to what follows."""
        used_so_far, known = set[str](), []
        for name, part in parts.items():
            if name not in used_so_far and name in defined:
                known.append(name)
            used_so_far.update(set(IDENTIFIER.findall(part)) - {name})
        known += [name for name in parts if name not in used_so_far]
        code = "\n\n".join(parts.values()) + "\n"
        body = self._preamble(code, known) + code
        includes = self._headers.include_lines(body)
        return f"{includes}\n{body}" if includes else body


def _is_as_near(distance: int | None, source: _Source) -> bool:
    return distance is not None and distance == source.result.distance
