"""Makes a match fit to commit, and keeps it a match at every step."""

import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from suiko import process
from suiko.c import tree
from suiko.c.blemishes import blemishes
from suiko.c.naming import Namer, Usage
from suiko.c.printer import pretty
from suiko.c.scope import Scope
from suiko.c.semantics import Typer, scope_of
from suiko.c.statements import parse_candidate
from suiko.c.tokens import strip_comments
from suiko.errors import ParseError, ScriptError
from suiko.judge.batch import BatchScorer
from suiko.project.index import Index
from suiko.project.usage import Witnessed, usage_apart_from, witnessed_uses
from suiko.runs.catalogue import shared_catalogue
from suiko.runs.job import Job
from suiko.search.list_macros import ListMacros
from suiko.search.plainness import plainest
from suiko.stages.base import Phase, Stage

_MIN_SECONDS, _SHARE_OF_THE_BUDGET = 2.0, 0.25
_ONE_ARGUMENT = re.compile(r"\s*#\s*define\s+\w+\(\s*\w+\s*\)")
_REMARK = "/* Needed to match. */"
_STYLE_FILES = (".clang-format", "_clang-format")


class TidyStage(Stage):
    phase = Phase.POST_MATCH
    order = 10

    def is_enabled(self) -> bool:
        return self.config.plugins.tidy.enable

    def run(self, job: Job) -> None:
        job.deadline = job.cpu_seconds + max(_MIN_SECONDS, _SHARE_OF_THE_BUDGET * job.options.budget)
        source = job.result.source or ""
        if job.judge.is_cpp:
            format_match(job)
            return
        # The tree has no place for a person's comments and directives, which are worth more than what it could gain.
        if strip_comments(source) == source and "#" not in source:
            with suppress(ParseError):
                _tidy(job, *parse_candidate(source, job.target.name, job.judge.context))
        format_match(job)
        with suppress(ParseError):
            unit, scope = parse_candidate(strip_comments(job.result.source or ""), job.target.name, job.judge.context)
            job.result.blemishes = sorted({kind for kind, _ in blemishes(unit.function, Typer(scope_of(unit, scope)))})


@lru_cache(maxsize=1)
def _witnessed(index: Index) -> Witnessed:
    return witnessed_uses(index)


def _usage(job: Job) -> Usage:
    catalogue = shared_catalogue(job.config, job.setup.scratch)
    return usage_apart_from(_witnessed(catalogue.index), job.target.name) if catalogue else {}


def _expansions(job: Job) -> dict[str, str]:
    """Not of those that paste tokens, which may fail on a stand-in."""
    macros = job.judge.expanded.macros
    names = [name for name, line in macros.items() if _ONE_ARGUMENT.match(line) and "#" not in line.lstrip()[1:]]
    with suppress(ScriptError):
        expansions = job.judge.expand("".join(f"{name}(argument) @\n" for name in names)).text.split("@")
        return dict(zip(names, expansions, strict=False))
    return {}


def _tidy(job: Job, unit: tree.Unit, scope: Scope) -> None:
    judge, scorer, original = job.judge, BatchScorer(job.judge), pretty(unit)
    alone = job.drafts[0].verdict.score

    def still_match(units: Sequence[tree.Unit]) -> list[bool]:
        """The original goes along, to show that a batch gives what a plain compile does."""
        if job.cpu_left <= 0 or alone is None:
            return []
        job.count(len(units))
        first, *rest = scorer.score_texts([original, *map(pretty, units)])
        if not (first and first.output == alone.output) and scorer.cuts and scorer.batches:
            scorer.calibrate(scorer.split([original])[0], alone)
            _, *rest = scorer.score_texts([original, *map(pretty, units)])
        return [score is not None and score.output == alone.output for score in rest]

    lists = ListMacros(judge.expanded.macros, lambda source: judge.expand(source).text, judge.context)
    is_declared = judge.context.declares(job.target.name)
    plain = plainest(unit, scope, is_declared, cache(lambda: _expansions(job)), lists, still_match)
    namer = Namer(judge.context, judge.expanded.macros, _usage(job))
    named = namer.with_local_names(plain, scope, pretty(plain))
    # A constant's type, or a typedef, can change the code after all.
    for last in (namer.with_typedefs(namer.with_constants(named, scope)), named, unit):
        if job.improve(pretty(_with_remarks(last, scope))):
            break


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
    program, root = shutil.which("clang-format"), job.config.root
    beside = root / job.task.home.unit.source if job.task.home and job.task.home.unit.source else root / "file.c"
    folders = [folder for folder in beside.parents if folder.is_relative_to(root)]
    style = next((path for folder in folders for name in _STYLE_FILES if (path := folder / name).is_file()), None)
    if program and style and job.result.source:
        path = Path(job.judge.compiler.folder, "formatted.cpp" if job.judge.is_cpp else "formatted.c")
        path.write_bytes(process.encode(job.result.source))
        done = process.run([program, f"--style=file:{style}", str(path)], what="clang-format", timeout=30)
        if not done.status:
            job.improve(done.output.replace("\r\n", "\n"))
