"""Keeps a job's match in the project's own types, as the user declares them and as the whole program shows them."""

from contextlib import suppress

from suiko.c import tree
from suiko.c.blemishes import type_blemishes
from suiko.c.printer import pretty
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, scope_of
from suiko.c.transforms.restructuring import Way
from suiko.errors import ParseError, ScriptError, UnsupportedError
from suiko.lift.shared import Shared
from suiko.runs.drafting import shared_types
from suiko.runs.drafts import LIFTED
from suiko.runs.job import Job
from suiko.runs.searching import searching
from suiko.tidy.new_terms import NewTerms, count_structs

_IN_NEW_TERMS = "the types that the project has now"
# Of the time left. The rest is for other stages, should even the old C no longer match.
_SHARE_FOR_SEARCHING = 0.5
_STARTS = 3


def _shared(job: Job) -> Shared:
    return shared_types(job.task, job.judge) or Shared({})


def _new_terms(job: Job, source: str) -> NewTerms | None:
    """None if there is nothing to change. The tree has no place for directives."""
    if not job.judge.is_cpp and "#" not in source:
        with suppress(ParseError):
            terms = NewTerms(source, job.target.name, job.judge.context, _shared(job))
            return terms if terms.has_news else None
    return None


def renew(job: Job, earlier: str, origin: str, by_llm: bool) -> None:
    """Submits an earlier match in the new terms, and searches only if that fails. Then it falls back on casts."""
    with suppress(ParseError, ScriptError):
        # A macro may name a member, which then shows only once it is expanded.
        expanded = _new_terms(job, job.judge.expand(earlier).text)
        if not expanded:
            return
        for terms in filter(None, (_new_terms(job, earlier), expanded)):
            for way in (Way.PLAIN, Way.OLD_TYPES):
                if not job.is_solved:
                    source = terms.written(way, job.judge.expanded.macros)
                    job.submit(source, edits=[origin, _IN_NEW_TERMS], by_llm=by_llm)
        if not job.is_solved and "search" in job.stage_names:
            _search_in_new_terms(job)
        if not job.is_solved:
            job.submit(expanded.written(Way.OLD_STRUCTS), edits=[origin, "casts to its old structs"], by_llm=by_llm)


def _search_in_new_terms(job: Job) -> None:
    with suppress(UnsupportedError):
        job.submit(pretty(job.lifter.first.unit), root=LIFTED)
    deadline, job.deadline = job.deadline, job.cpu_seconds + _SHARE_FOR_SEARCHING * job.cpu_left
    try:
        for _ in searching(job, job.drafts[:_STARTS]) if job.drafts and not job.is_solved else ():
            pass
    finally:
        job.deadline = deadline


def swap_structs(job: Job) -> None:
    """Gives a match the structs that are on offer for its own, if it still matches with them."""
    source = job.result.source or ""
    terms = _new_terms(job, source) if count_structs(source) else None
    if not terms or not terms.is_enough:
        return
    with suppress(ParseError):
        for way in (Way.PLAIN, Way.OLD_TYPES):
            if job.improve(terms.written(way, job.judge.expanded.macros)):
                return


def faults_of_types(job: Job, unit: tree.Unit, scope: Scope) -> set[str]:
    """The blemishes of a match that lie in its types. `scope` has its declarations."""
    shared = _shared(job) if scope.definitions else Shared({})
    typer, tags = Typer(scope_of(unit, scope)), [struct.tag for struct in shared.structs]
    return type_blemishes(unit.function, typer, scope.definitions, shared.types.values(), tags)
