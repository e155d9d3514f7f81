"""Starts from C that exists already: the function's own drafts, and its twins' C."""

import math
from contextlib import suppress

from suiko.c.context import Context
from suiko.c.preprocessor import expand_candidate
from suiko.c.printer import pretty
from suiko.c.statements import parse_candidate
from suiko.c.tokens import IDENTIFIER, integer_value
from suiko.c.transforms.repair import as_declared, with_casts
from suiko.c.transforms.transplant import Surroundings, made_external, transplant
from suiko.c.types import Struct
from suiko.errors import ParseError, ScriptError, SuikoError, UnsupportedError
from suiko.judge.batch import BatchScorer
from suiko.judge.cheats import without_tricks
from suiko.judge.judge import indexed
from suiko.judge.verdict import Verdict
from suiko.machine.differences import Differences, differences
from suiko.macros.keeping.keeper import Keeper
from suiko.project.index import has_index
from suiko.project.sources import source_text
from suiko.runs.job import Job
from suiko.runs.record import OWN_DRAFT, Author
from suiko.runs.retyping import renew, swap_structs
from suiko.runs.tasks import Twin
from suiko.search.substitutions import Substitutions, Vocabulary
from suiko.stages.base import Stage


class ReuseStage(Stage):
    order = 10

    def is_enabled(self) -> bool:
        return self.config.plugins.reuse.enable and has_index(self.config)

    def run(self, job: Job) -> None:
        if not job.task.drafts and not job.task.twins:
            raise UnsupportedError("")
        for draft in job.task.drafts:
            if not job.is_solved and (job.cpu_left > 0 or draft is job.task.drafts[0]):
                source = draft.source if job.judge.is_cpp else made_external(draft.source, job.target.name)
                # The project's own draft is no match, and may have a person's comments.
                is_projects = job.task.entry is not None and draft.source == job.task.entry.draft
                if not is_projects:
                    renew(job, source, OWN_DRAFT, draft.by_llm)
                if not job.is_solved:
                    _submit(job, source, OWN_DRAFT, draft.by_llm, "project" if is_projects else "")
        for twin in () if job.judge.is_cpp else job.task.twins:
            if not job.is_solved and job.cpu_left > 0:
                try:
                    _adapt(job, twin)
                except SuikoError:
                    # A twin's file may have been changed, or broken, since it was built.
                    if job.judge.is_broken:
                        raise


def _submit(job: Job, source: str, origin: str, by_llm: bool, author: Author = "") -> tuple[str, Verdict]:
    """If it is not accepted, then without its tricks, under its prototype, and with the casts that it lacks."""
    verdict, judge = job.submit(source, edits=[origin], by_llm=by_llm, author=author), job.judge
    if verdict.problems and not judge.is_cpp and author:
        # As far as can be, in its author's words.
        with suppress(ParseError, ScriptError):
            keeper = Keeper(without_tricks(source, judge.allowed), job.target.name, judge.context, judge.expand)
            if kept := keeper.write(with_casts(as_declared(keeper.unit, judge.context), keeper.scope)):
                source, verdict = kept, job.submit(kept, edits=[origin, "repairs"], author=author)
    if verdict.problems and not judge.is_cpp:
        repaired = source
        with suppress(ParseError, ScriptError):
            repaired = without_tricks(judge.expand(source).text, judge.allowed)
            unit, scope = parse_candidate(repaired, job.target.name, judge.context)
            repaired = pretty(with_casts(as_declared(unit, judge.context), scope))
        return repaired, job.submit(repaired, edits=[origin, "repairs"], by_llm=by_llm)
    return source, verdict


def _adapt(job: Job, twin: Twin) -> None:
    root, entry, origin = job.config.root, twin.entry, twin.origin
    found = differences(entry.read(root), job.target)
    theirs = job.setup.context(entry.name, root / entry.target, twin.home)
    source = transplant(
        twin.source or (source_text(root, entry.place) if entry.place else ""),
        entry.name,
        found.names | found.strings | {entry.name: job.target.name},
        Surroundings(indexed(theirs.text, job.setup.toolchain.model), theirs.macros),
        Surroundings(job.judge.context, job.judge.expanded.macros),
        lambda text: expand_candidate(text, theirs, root).text,
    )
    source, verdict = _submit(job, source, origin, twin.by_llm)
    has_other_constants = found.numbers or found.reals or found.rivals
    if verdict.score and not verdict.matched and has_other_constants and job.cpu_left > 0:
        job.submit(_with_its_constants(job, source, verdict, found), True, [origin, "constants"], twin.by_llm)
    # It has brought the twin's structs along, and its own object may be of another kind.
    if job.matched:
        swap_structs(job)


def _with_its_constants(job: Job, source: str, verdict: Verdict, found: Differences) -> str:
    assert verdict.score
    scorer = BatchScorer(job.judge)

    def score(variants: list[str]) -> list[float]:
        if job.cpu_left <= 0:
            return []
        job.count(len(variants))
        return [scored.cost if scored else math.inf for scored in scorer.score_texts(variants)]

    expanded = job.judge.expand(source)
    scorer.calibrate(scorer.split([source])[0], verdict.score)
    cut = job.judge.context.cut(IDENTIFIER.findall(expanded.text))
    vocabulary = _vocabulary(Context(cut + expanded.text, job.judge.context.model), expanded.macros)
    return Substitutions(found.numbers, found.reals, found.rivals, vocabulary).improve(
        source, verdict.score.cost, score
    )


def _vocabulary(context: Context, macros: dict[str, str]) -> Vocabulary:
    values = {name: integer_value(line.partition(name)[2]) for name, line in macros.items()}
    constants = {name: value for name, value in values.items() if value is not None}
    for name in (name for span in context.spans for name in span.names):
        context.record(name)
        if (entity := context.lookup(name)) and entity.kind == "constant":
            constants[name] = entity.value
    structs = [{m.name: m.offset for m in context.members(Struct(tag))} for tag in list(context.definitions)]
    return Vocabulary(constants, structs)
