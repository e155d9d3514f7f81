"""The only thing that can say "matched"."""

from dataclasses import replace
from functools import cached_property, lru_cache

from suiko.c.context import Context
from suiko.c.preprocessor import Expanded, expand_candidate
from suiko.c.tokens import require_shallow
from suiko.c.types import DataModel
from suiko.errors import MissingFunctionError, ParseError, ScriptError, SuikoError, TimeLimitError, UnsupportedError
from suiko.judge import cheats
from suiko.judge.compiler import Compiled, Compiler, script_failure
from suiko.judge.diagnostics import Problem, problem_at, read_diagnostics
from suiko.judge.languages import InC, InCpp
from suiko.judge.score import Scorer
from suiko.judge.verdict import Verdict, compare
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function, read_compiled
from suiko.machine.mangling import demangled
from suiko.machine.objects import ObjectFile

_MAX_PROBLEMS = 10


@lru_cache(maxsize=4)
def indexed(text: str, model: DataModel) -> Context:
    require_shallow(text, "The context")
    return Context(text, model)


class Judge:
    def __init__(
        self,
        target: Function,
        expanded: Expanded,
        compiler: Compiler,
        project: ProjectSymbols,
        allowed: frozenset[str] = frozenset(),
    ) -> None:
        self.target, self.expanded, self.compiler, self.project = target, expanded, compiler, project
        self.allowed = allowed
        self.scorer = Scorer(target, compiler.toolchain.habits.temporaries)
        # Set once the fault is found to lie with the context or the script, and so with every candidate.
        self.is_broken = False
        self._verdicts: dict[str, Verdict] = {}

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
        return expand_candidate(source, self.expanded, self.compiler.toolchain.root)

    def check(self, source: str) -> Verdict:
        """Compile the source alone, after the whole context, with the user's own command."""
        if source not in self._verdicts:
            try:
                self._verdicts[source] = self._check(source)
            except SuikoError:
                self.is_broken = True
                raise
        return self._verdicts[source]

    def _check(self, source: str) -> Verdict:
        name = self.target.name
        try:
            candidate = self.expand(source)
            require_shallow(candidate.text, "The candidate")
        except TimeLimitError:
            raise
        except (ScriptError, ParseError) as error:
            found = [problem_at(text, source, line) for line, text in read_diagnostics(str(error))]
            return Verdict(problems=tuple(found[:_MAX_PROBLEMS]) or (Problem(str(error)),))

        def at(message: str, line: int) -> Problem:
            return problem_at(message, source, candidate.lines[min(line, len(candidate.lines)) - 1] if line > 0 else 0)

        findings = cheats.findings(candidate.text) + cheats.borrowed_findings(candidate.text, name, self.context)
        refused = [at(finding.refusal, finding.line) for finding in findings if finding.what not in self.allowed]
        if refused:
            return Verdict(problems=tuple(refused[:_MAX_PROBLEMS]))
        if self.context.defines(name):
            raise ScriptError(f"The context already defines {name}. Make getContextScript leave out its body.")
        compiled = self.compiler.compile(self.expanded.text + candidate.text, name)
        if not compiled.file:
            before = self.expanded.text.count("\n")
            located = [at(text, line - before) for line, text in read_diagnostics(compiled.output) if line > before]
            # A context that breaks off in a declaration is blamed on the line after it.
            if not located or any(line <= before + 1 for line, _ in read_diagnostics(compiled.output)):
                self.require_working_context()
            said = compiled.output.strip()[-2000:] or f"compilerScript failed with exit status {compiled.status}."
            return Verdict(problems=tuple(located[:_MAX_PROBLEMS]) or (Problem(said),))
        written = (InCpp if self.is_cpp else InC)(candidate.text, name, self.context)
        if not written.is_defined():
            return Verdict(problems=(Problem(f"The candidate does not define a function {self.source_name}."),))
        try:
            verdict = self._compare(compiled.file, written)
        except MissingFunctionError:
            return Verdict(problems=(Problem(written.absence),))
        if verdict.matched and cheats.may_define_in_assembly(self.context):
            alone = self._context_alone.file
            if alone is None or name in alone.by_name:
                raise ScriptError(f"The context's own assembly defines {name}. Make getContextScript leave it out.")
        if verdict.matched and (altered := written.altered()):
            file = self.compiler.compile(self.expanded.text + altered, name).file
            if file is None or self._compare(file, written).matched:
                return Verdict(
                    problems=(Problem(f"The code of {name} does not come from the candidate's definition."),)
                )
        return replace(verdict, tricks=tuple(sorted({finding.what for finding in findings})))

    def _compare(self, file: ObjectFile, written: InC) -> Verdict:
        function = read_compiled(file, self.target.name)
        return compare(self.target, function, self.project, self.scorer, written.is_projects)

    @cached_property
    def _context_alone(self) -> Compiled:
        return self.compiler.compile(self.expanded.text + "int suiko_nothing;\n", self.target.name)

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
