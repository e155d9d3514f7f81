"""Makes a match fit to commit, and a near miss fit to read. Neither's code changes at any step."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from suiko import process
from suiko.c import tree
from suiko.c.blemishes import UNDEFINED, blemishes
from suiko.c.preprocessor import Expanded
from suiko.c.printer import pretty
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, scope_of
from suiko.c.statements import parse_candidate
from suiko.c.tokens import strip_comments
from suiko.c.transforms.naming import with_typedefs
from suiko.c.undefined import Undefined
from suiko.errors import ParseError
from suiko.judge.batch import BatchScorer, ShortCuts
from suiko.macros.keeping.keeper import Keeper
from suiko.runs.drafts import GIVEN
from suiko.runs.job import Job
from suiko.runs.learning import learn_from_project, usage_around
from suiko.runs.retyping import faults_of_types, swap_structs
from suiko.runs.searching import searching
from suiko.stages.base import Phase, Stage
from suiko.tidy.list_macros import ListMacros
from suiko.tidy.plainness import Trial, plainest
from suiko.tidy.scoping import spaced
from suiko.tidy.wording import Wording

# Of the time left: for finding a match whose behaviour is defined, and then for edits. The judge needs the rest.
_SHARE_FOR_MENDING, _SHARE_FOR_EDITS = 0.6, 0.85
# Of the time for edits. The rest is for the project's macros.
_SHARE_FOR_PLAINNESS = 0.75
_WARNING = "Undefined behaviour, needed to match"
_REMARK = "/* Needed to match. */"
_STYLE_FILES = (".clang-format", "_clang-format")


class TidyStage(Stage):
    phase = Phase.POST_MATCH
    order = 10
    takes_near_misses = True

    def is_enabled(self) -> bool:
        return self.config.plugins.tidy.enable

    def prepare(self, scratch: Path) -> None:
        learn_from_project(self.config, scratch)

    def run(self, job: Job) -> None:
        job.deadline = job.cpu_seconds + job.options.closing_seconds
        if job.author_of(job.best.source) in ("user", "project") and not job.options.tidies_drafts:
            # A person's C stays as they wrote it.
            draft = next(attempt.source for attempt in job.result.attempts if attempt.author and not attempt.problems)
            job.improve(_with_warnings(job, job.best.source, job.undefined_in(draft) if job.best.is_undefined else []))
            job.result.blemishes = _blemishes_of(job, job.best.source) if job.matched else None
            return
        if job.judge.is_cpp:
            format_match(job)
            return
        source = job.result.source or ""
        versions = []
        # The tree has no place for directives, which are worth more than what it could gain.
        if strip_comments(source) != source and "#" not in source:
            with suppress(ParseError), _share_of_the_time(job, _SHARE_FOR_EDITS):
                versions = _tidied_around_comments(job, source)
        elif "#" not in source:
            with suppress(ParseError):
                with _share_of_the_time(job, _SHARE_FOR_MENDING):
                    _mend(job)
                swap_structs(job)
                with _share_of_the_time(job, _SHARE_FOR_EDITS):
                    versions = _tidied(
                        job, *parse_candidate(job.result.source or "", job.target.name, job.judge.context)
                    )
        _adopt_first_that_matches(job, [*versions, job.result.source or ""])
        if job.matched:
            job.result.blemishes = _blemishes_of(job, job.result.source or "")


@contextmanager
def _share_of_the_time(job: Job, share: float) -> Iterator[None]:
    deadline, job.deadline = job.deadline, job.cpu_seconds + share * job.cpu_left
    try:
        yield
    finally:
        job.deadline = deadline


def _adopt_first_that_matches(job: Job, versions: list[str]) -> None:
    """The last is the match as it stands, which is worth its remarks even when time is up."""
    for version in dict.fromkeys(versions):
        remarked = _with_warnings(job, version)
        if job.cpu_left <= 0 and version not in (versions[0], versions[-1]):
            continue
        if job.improve(_formatted(job, remarked)) or (job.cpu_left > 0 and job.improve(remarked)):
            return


def _blemishes_of(job: Job, source: str) -> list[str] | None:
    """Of the C as it is written, since a project's own macro is no blemish, whatever it hides."""
    with suppress(ParseError):
        unit, scope = parse_candidate(strip_comments(source), job.target.name, job.judge.context)
        kinds = {kind for kind, _ in blemishes(unit.function, Typer(scope_of(unit, scope)))}
        faults = [*kinds, *faults_of_types(job, unit, scope)]
        return sorted([*faults, UNDEFINED] if job.drafts[0].is_undefined else faults)
    return [UNDEFINED] if job.drafts[0].is_undefined else None


def _with_warnings(job: Job, source: str, known: Sequence[Undefined] = ()) -> str:
    """Says what undefined behaviour it has, beyond what its author put there, at the top of the function's body."""
    faults = job.undefined_in(source) if job.matched and job.best.is_undefined and _WARNING not in source else []
    authors = {(fault.name, fault.what) for fault in known}
    faults = [fault for fault in faults if (fault.name, fault.what) not in authors]
    remarks = "".join(f"\n    /* {_WARNING}: {fault.name} {fault.what}. */" for fault in faults)
    head = rf"\b{re.escape(job.target.name)}\s*\([^;{{]*\{{"
    return re.sub(head, lambda found: found[0] + remarks, source, count=1)


def _mend(job: Job) -> None:
    """Searches on from a match with undefined behaviour, for one without."""
    match = job.drafts[0]
    if not job.matched or not match.is_undefined:
        return
    # The lifter's other guesses at the size of a stack object are the likeliest cure.
    lifted = [draft for draft in job.drafts[1:] if draft.stage == "lift"]
    for _ in searching(job, [match, *lifted], mends=True):
        pass
    job.credit(match.stage)


def _tidied(job: Job, unit: tree.Unit, scope: Scope) -> list[str]:
    """Versions for the judge to rule on, the plainest first."""
    judge, scorer, original = job.judge, BatchScorer(job.judge), pretty(unit)
    alone = job.best.verdict.score

    def still_match(units: Sequence[tree.Unit]) -> list[bool]:
        """The original goes along, to show that a batch gives what a plain compile does."""
        if alone is None:
            return []
        job.count(len(units))
        first, *rest = scorer.score_texts([original, *map(pretty, units)])
        if not (first and first.output == alone.output) and scorer.short_cuts == ShortCuts():
            scorer.calibrate(scorer.split([original])[0], alone)
            _, *rest = scorer.score_texts([original, *map(pretty, units)])
        return [score is not None and score.output == alone.output for score in rest]

    lists = ListMacros(judge.expanded.macros, lambda source: judge.expand(source).text, judge.context)
    is_declared = judge.context.declares(job.target.name)
    usage = usage_around(job)
    wording, trial = Wording(judge.expanded.macros, judge.context, usage), Trial(still_match, lambda: job.cpu_left > 0)
    with _share_of_the_time(job, _SHARE_FOR_PLAINNESS):
        plain = plainest(unit, scope, is_declared, wording.for_offset_casts, lists, trial)
    named = wording.named(plain, scope, is_lifted=job.best.root != GIVEN and not job.best.by_llm)
    # A typedef can change the code after all.
    worded = wording.worded(with_typedefs(named, judge.context), scope, trial)
    if not job.matched:
        # The search may go on from it, and does best with all the locals at the top.
        return [pretty(spaced(version)) for version in (worded, named)]
    versions = (wording.scoped(worded, scope, trial), named, unit)
    return [pretty(spaced(_with_remarks(version, scope))) for version in versions]


def _tidied_around_comments(job: Job, source: str) -> list[str]:
    name, context = job.target.name, job.judge.context
    # Macros stay as they are written.
    keeper = Keeper(source, name, context, lambda text: Expanded(strip_comments(text), (), {}))
    versions = _tidied(job, keeper.unit, keeper.scope)
    written = (keeper.write(parse_candidate(strip_comments(version), name, context)[0]) for version in versions)
    return list(filter(None, written))


def _with_remarks(unit: tree.Unit, scope: Scope) -> tree.Unit:
    tricks = {node for kind, node in blemishes(unit.function, Typer(scope_of(unit, scope))) if kind == "trick"}

    def remarked(node: tree.Node) -> tree.Node:
        if not isinstance(node, tree.Block):
            return tree.map_children(node, remarked)
        items: list[tree.Stmt] = []
        for before, item in zip((None, *node.items), node.items, strict=False):
            items += [tree.Verbatim(_REMARK)] * (item in tricks and before not in tricks and not item.shares_line)
            items.append(remarked(item))  # type: ignore[arg-type]
        return tree.Block(tuple(items))

    return tree.map_children(unit, remarked) if tricks else unit


def format_match(job: Job) -> None:
    job.improve(_formatted(job, job.result.source or ""))


def _formatted(job: Job, source: str) -> str:
    program, root = shutil.which("clang-format"), job.config.root
    beside = root / job.task.home.unit.source if job.task.home and job.task.home.unit.source else root / "file.c"
    folders = [folder for folder in beside.parents if folder.is_relative_to(root)]
    style = next((path for folder in folders for name in _STYLE_FILES if (path := folder / name).is_file()), None)
    if program and style:
        path = Path(job.judge.compiler.folder, "formatted.cpp" if job.judge.is_cpp else "formatted.c")
        path.write_bytes(process.encode(source))
        done = process.run([program, f"--style=file:{style}", str(path)], what="clang-format", timeout=30)
        if not done.status:
            return done.output.replace("\r\n", "\n")
    return source
