"""The only thing that can say "matched"."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache

from suiko.c.context import Context
from suiko.c.preprocessor import Expanded, expand_candidate
from suiko.c.tokens import require_shallow
from suiko.c.types import DataModel
from suiko.errors import MissingFunctionError, ParseError, ScriptError, SuikoError, TimeLimitError, UnsupportedError
from suiko.judge import cheats, placement
from suiko.judge.compiler import Compiled, Compiler, script_failure
from suiko.judge.contents import unused_statics
from suiko.judge.diagnostics import Problem, problem_at, read_diagnostics
from suiko.judge.languages import InC, InCpp, without_static
from suiko.judge.score import Scorer
from suiko.judge.verdict import Verdict, compare
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function, read_compiled
from suiko.machine.mangling import demangled
from suiko.machine.objects import ObjectFile
from suiko.machine.references import plain_name

_MAX_PROBLEMS = 10
# The distance up to which the earlier functions are tried. Compiling them all takes many times as long.
_MOST_FROM_SURROUNDINGS = 20


@lru_cache(maxsize=4)
def indexed(text: str, model: DataModel) -> Context:
    require_shallow(text, "The context")
    return Context(text, model)


def _unjudged(*problems: Problem) -> Verdict:
    return Verdict(problems=problems[:_MAX_PROBLEMS])


def _located(message: str, line: int, source: str, candidate: Expanded) -> Problem:
    """`line` counts in the expanded candidate, from 1. Zero stands for none."""
    source_line = candidate.lines[min(line, len(candidate.lines)) - 1] if line > 0 else 0
    return problem_at(message, source, source_line)


class Judge:
    def __init__(
        self,
        target: Function,
        expanded: Expanded,
        compiler: Compiler,
        project: ProjectSymbols,
        allowed: frozenset[str] = frozenset(),
        with_bodies: Callable[[], Expanded] | None = None,
    ) -> None:
        """`with_bodies` gives the context with the earlier functions whole, if they may change this one's code."""
        self._with_bodies = with_bodies
        self.target, self.expanded, self.compiler, self.project = target, expanded, compiler, project
        self.allowed = allowed
        self.scorer = Scorer(target, compiler.toolchain.habits.temporaries)
        # Set once the fault is found to lie with the context or the script, and so with every candidate.
        self.is_broken = False
        self._aligner = placement.Aligner(target, lambda text: compiler.compile(text, target.name).file)
        self._verdicts: dict[str, Verdict] = {}
        self._last_expanded: tuple[str, Expanded] | None = None

    def with_target(self, target: Function) -> "Judge":
        return Judge(target, self.expanded, self.compiler, self.project, self.allowed, self._with_bodies)

    @cached_property
    def context(self) -> Context:
        return indexed(self.expanded.text, self.compiler.toolchain.model)

    @property
    def is_cpp(self) -> bool:
        return self.compiler.toolchain.is_cpp

    @property
    def source_name(self) -> str:
        """What the source calls the function."""
        return (self.is_cpp and demangled(self.target.name)) or self.target.name

    def require_c(self, what: str) -> None:
        if self.is_cpp:
            raise UnsupportedError(f"{what} works on C, and {self.source_name} is C++.")

    def expand(self, source: str) -> Expanded:
        """It remembers the last, since judging, explaining and parsing a candidate each start with this."""
        if self._last_expanded is None or self._last_expanded[0] != source:
            self._last_expanded = source, expand_candidate(source, self.expanded, self.compiler.toolchain.root)
        return self._last_expanded[1]

    def check(self, source: str) -> Verdict:
        """As `check_alone`. Where they may matter, C that comes near is also compiled after the earlier functions."""
        verdict = self.check_alone(source)
        if verdict.distance is not None and 0 < verdict.distance <= _MOST_FROM_SURROUNDINGS and self._in_its_file:
            # A file whose other functions do not compile in this way says nothing of the candidate.
            with suppress(ScriptError):
                if (in_file := self._in_its_file.check_alone(source)).matched:
                    return in_file
        return verdict

    @cached_property
    def _in_its_file(self) -> "Judge | None":
        expanded = self._with_bodies() if self._with_bodies else self.expanded
        if expanded.text == self.expanded.text:
            return None
        return Judge(self.target, expanded, self.compiler, self.project, self.allowed)

    def check_alone(self, source: str) -> Verdict:
        """Compile the source alone, after the whole context, with the user's own command."""
        if source not in self._verdicts:
            try:
                self._verdicts[source] = self._check(source)
            except SuikoError:
                self.is_broken = True
                raise
        return self._verdicts[source]

    def _check(self, source: str) -> Verdict:
        try:
            candidate = self.expand(source)
            require_shallow(candidate.text, "The candidate")
        except TimeLimitError:
            raise
        except (ScriptError, ParseError) as error:
            found = [problem_at(text, source, line) for line, text in read_diagnostics(str(error))]
            return _unjudged(*found or [Problem(str(error))])
        name = self.target.name
        findings = cheats.findings(candidate.text) + cheats.borrowed_findings(candidate.text, name, self.context)
        if refused := [finding for finding in findings if finding.what not in self.allowed]:
            return _unjudged(*(_located(finding.refusal, finding.line, source, candidate) for finding in refused))
        if self.context.defines(name):
            raise ScriptError(f"The context already defines {name}. Make getContextScript leave out its body.")
        if not self.is_cpp and not self.target.symbol.is_global:
            candidate = candidate._replace(text=without_static(candidate.text, name))
        compiled = self._compile(candidate.text)
        if not compiled.file:
            return _unjudged(*self._compile_errors(compiled, source, candidate))
        written = (InCpp if self.is_cpp else InC)(candidate.text, name, self.context)
        verdict = self._judge_object(compiled.file, written)
        if verdict.problems:
            return verdict
        return replace(verdict, tricks=tuple(sorted({finding.what for finding in findings})))

    def _compile(self, text: str) -> Compiled:
        """After the context."""
        return self.compiler.compile(self.expanded.text + text, self.target.name)

    def _compile_errors(self, compiled: Compiled, source: str, candidate: Expanded) -> list[Problem]:
        context_lines, diagnostics = self.expanded.text.count("\n"), read_diagnostics(compiled.output)
        own = [(line - context_lines, text) for line, text in diagnostics if line > context_lines]
        # A context that breaks off in a declaration is blamed on the line after it.
        if not own or any(line <= context_lines + 1 for line, _ in diagnostics):
            self.require_working_context()
        said = compiled.output.strip()[-2000:] or f"compilerScript failed with exit status {compiled.status}."
        return [_located(text, line, source, candidate) for line, text in own] or [Problem(said)]

    def _judge_object(self, file: ObjectFile, written: InC) -> Verdict:
        if not written.is_defined():
            return _unjudged(Problem(f"The candidate does not define a function {self.source_name}."))
        try:
            verdict = self._compare_in_place(read_compiled(file, self.target.name), written)
        except MissingFunctionError:
            return _unjudged(Problem(written.absence))
        if verdict.matched and not self._comes_from_definition(written):
            return _unjudged(Problem(f"The code of {self.target.name} does not come from the candidate's definition."))
        return verdict

    def _compare_in_place(self, function: Function, written: InC) -> Verdict:
        """Compiles again only where the function's surroundings can change the verdict."""
        text = written.text
        if filler := self._aligner.filler(function):
            moved = self._compile_function(filler + text)
            if moved and self._aligner.is_aligned(moved):
                function, text = moved, filler + text
        verdict = self._compare(function, written)
        if verdict.matched and placement.needs_end_markers(function):
            marked = self._compile_function(text + placement.END_MARKERS)
            if marked and placement.has_same_variables(function, marked):
                stricter = self._compare(marked, written)
                verdict = verdict if stricter.matched else stricter
        if verdict.matched and (unused := next(unused_statics(self.target, function, written.defines_static), None)):
            note = (
                f"The code matches, but the target's file has no data like the unused {plain_name(unused)}. Remove it."
            )
            return replace(verdict, matched=False, distance=1, notes=(note,))
        return verdict

    def _compile_function(self, text: str) -> Function | None:
        file = self._compile(text).file
        return read_compiled(file, self.target.name) if file else None

    def _compare(self, function: Function, written: InC) -> Verdict:
        return compare(self.target, function, self.project, self.scorer, written.is_projects, written.names)

    def _comes_from_definition(self, written: InC) -> bool:
        """Rather than from the context's assembly, or from an inline function of the context."""
        name = self.target.name
        if cheats.may_define_in_assembly(self.context):
            alone = self._context_alone.file
            if alone is None or name in alone.by_name:
                raise ScriptError(f"The context's own assembly defines {name}. Make getContextScript leave it out.")
        if (altered := written.altered()) is None:
            return True
        function = self._compile_function(altered)
        # The score, unlike the verdict, does not depend on the alignment.
        return function is not None and not (
            self._compare(function, written).matched or self.scorer.score(function).cost == 0
        )

    @cached_property
    def _context_alone(self) -> Compiled:
        return self._compile("int suiko_nothing;\n")

    def require_working_context(self) -> None:
        """A broken set-up must not pass for a bad candidate."""
        if self._context_alone.file:
            return
        bare = self.compiler.compile("int suiko_nothing;\n", self.target.name)
        if not bare.file:
            raise script_failure(bare)
        found = [
            problem_at(text, self.expanded.text, line) for line, text in read_diagnostics(self._context_alone.output)
        ]
        said = "\n".join(map(str, found[:3])) or self._context_alone.output.strip()[-1000:]
        raise ScriptError(f"The context does not compile. Correct its headers, or getContextScript.\n{said}")
