"""Proves a set-up: C that the project has must match, and C that has been altered must not."""

import importlib.util
import shutil
from collections.abc import Iterator
from typing import NamedTuple

from suiko.c import cpp
from suiko.c.outline import outline
from suiko.c.tokens import strip_comments
from suiko.c.translation import as_external
from suiko.config import Config
from suiko.errors import SuikoError
from suiko.judge.judge import Judge
from suiko.judge.verdict import Verdict
from suiko.machine.assembler import find_binutil
from suiko.project import sources
from suiko.project.entries import Entry
from suiko.project.layout import load_layout
from suiko.runs.catalogue import Catalogue
from suiko.runs.setup import FAMILIES, Setup, prepared
from suiko.runs.tasks import Task

_MAX_COMMANDS, _TRIES = 8, 3
# Long enough for the flags to show, and short enough to be quick.
_TELLING_INSTRUCTIONS = 40


class Finding(NamedTuple):
    # None for what is only worth knowing.
    passed: bool | None
    text: str


def true_source(judge: Judge, entry: Entry) -> str:
    """A matched function's C, as a candidate."""
    assert entry.place
    root, place = judge.compiler.toolchain.root, entry.place
    text = sources.source_text(root, place)
    if judge.is_cpp:
        # Its namespaces may have been opened further up.
        written = next((body.name for body in cpp.bodies(strip_comments(text))), judge.source_name)
        opened = judge.source_name.removesuffix(written).split("::")[:-1]
        return "".join(f"namespace {name} {{ " for name in opened) + text + "}" * len(opened)
    position = f'#line {place.first} "{sources.from_folder(root, entry.unit.recipe, place.file)}"\n'
    spans = outline(judge.expand(position + text).text)
    # Its lines may hold other things too.
    own = [span.text for span in spans if span.is_function and span.names[-1:] == (entry.name,)]
    return as_external(own[0]) if own else text


def _altered(source: str, is_cpp: bool) -> str:
    if is_cpp:
        return cpp.with_stores(plain := strip_comments(source), list(cpp.bodies(plain)))
    head, _, body = source.partition("{")
    return f"{head}{{\n*(volatile char *)5 = 7;\n{{{body}}}"


def _fault(verdict: Verdict) -> str:
    return str(verdict.problems[0]) if verdict.problems else f"{verdict.distance} rows differ."


def _prove(setup: Setup, task: Task) -> Finding:
    assert task.entry
    subject = f"{task.function} ({task.entry.file})"
    with setup.judge(task, []) as judge:
        source = true_source(judge, task.entry)
        if not (verdict := judge.check(source)).matched:
            cure = "Build the project again, and check that the configuration compiles as the build does."
            return Finding(False, f"The project's own C for {subject} does not match: {_fault(verdict)} {cure}")
        altered = judge.check(_altered(source, judge.is_cpp))
    if altered.matched:
        return Finding(False, f"Altered C for {subject} matches too. Check that the script compiles its input.")
    if altered.problems:
        return Finding(False, f"Altered C for {subject} was not judged: {_fault(altered)}")
    return Finding(True, f"{subject} matches, and does not once altered.")


def _try_out(setup: Setup, task: Task) -> Finding:
    with setup.judge(task, []) as judge:
        judge.require_working_context()
        return Finding(True, f"{task.function}, still to be matched, has a target and a context that compiles.")


def _examine(unprobed: Setup, tasks: list[Task]) -> Finding:
    """One function may be odd in its own way, so a few are tried."""
    found = []
    for task in tasks:
        try:
            setup = unprobed.choosing(task).probed(task.function, parallel=False)
            found.append((_prove if task.entry and task.entry.is_plain else _try_out)(setup, task))
        except SuikoError as error:
            found.append(Finding(False, f"{task.function}: {error}"))
        if found[-1].passed:
            return found[-1]
    return found[0]


def _by_command(catalogue: Catalogue) -> list[list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in catalogue.index.entries:
        if entry.is_plain:
            groups.setdefault(entry.unit.recipe.compile, []).append(entry)
    commonest = sorted(groups.values(), key=len, reverse=True)[:_MAX_COMMANDS]
    return [
        sorted(group, key=lambda e: abs(e.code.instructions - _TELLING_INSTRUCTIONS))[:_TRIES] for group in commonest
    ]


def examine(config: Config) -> Iterator[Finding]:
    yield from (Finding(None, warning) for warning in config.warnings)
    load_layout(config, afresh=True)
    catalogue = Catalogue(config, is_exam=True)
    index = catalogue.index
    counts = [sum(entry.status == status for entry in index.entries) for status in ("matched", "unmatched")]
    yield Finding(any(counts), "The index has {} functions in C, and {} still to match.".format(*counts))
    yield from (Finding(None, problem) for problem in index.problems)
    groups = _by_command(catalogue)
    if not groups:
        yield Finding(None, "No function is in C yet, so the compile command cannot be shown to be the right one.")
    # One that has a C file, and one that has not.
    waiting = {bool(index.home(entry).source): entry for entry in index.entries[::-1] if entry.status == "unmatched"}
    with prepared(config) as setup:
        for entries in (*groups, *([entry] for entry in waiting.values())):
            yield _examine(setup, [catalogue.task(entry) for entry in entries])


def optional_tools(config: Config) -> dict[str, str | None]:
    """Where each was found."""
    family, embeddings = FAMILIES.get(config.settings.target), importlib.util.find_spec("fastembed")
    binutils = {
        name: family and find_binutil(family, tool, config.settings.compiler_script, config.root)
        for name, tool in (("assembler", "as"), ("objdump", "objdump"))
    }
    return {"cpp": shutil.which("cpp"), **binutils, "fastembed": "installed" if embeddings else None}
