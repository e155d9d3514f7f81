"""Proves a set-up: C that the project has must match, and C that has been altered must not."""

import importlib.util
import shutil
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from suiko import workers
from suiko.c import cpp
from suiko.c.outline import outline
from suiko.c.tokens import strip_comments
from suiko.c.translation import as_external
from suiko.config import Config
from suiko.errors import ConfigError, SuikoError
from suiko.judge.judge import Judge
from suiko.judge.verdict import Verdict
from suiko.machine.assembler import find_binutil
from suiko.project import sources
from suiko.project.entries import Entry
from suiko.project.index import Index
from suiko.project.layout import load_layout
from suiko.project.preprocessing.running import compiler_can_preprocess
from suiko.runs.catalogue import Catalogue
from suiko.runs.setup import FAMILIES, Probes, Setup, prepared
from suiko.runs.tasks import Task

_TRIES, _MAX_FAILURES_SHOWN, _MAX_WORKERS, _TRIALS_FOR_A_WORKER = 3, 10, 6, 4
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
    return Finding(
        True, f"{subject} matches, and does not once altered. Compiler family: {setup.toolchain.habits.name}."
    )


def _prove_command(probes: Probes, tasks: list[Task]) -> Finding:
    """One function may be odd in its own way, so a few are tried. An error in the set-up is no such oddity."""
    found = []
    for task in tasks:
        try:
            found.append(_prove(probes.setup(task), task))
        except SuikoError as error:
            return Finding(False, f"{task.function}: {error}")
        if found[-1].passed:
            return found[-1]
    return found[0]


def _by_command(index: Index) -> list[list[Entry]]:
    """The commonest first."""
    groups: dict[str, list[Entry]] = {}
    for entry in index.entries:
        if entry.is_plain:
            groups.setdefault(entry.unit.recipe.compile, []).append(entry)
    return [
        sorted(group, key=lambda entry: abs(entry.code.instructions - _TELLING_INSTRUCTIONS))[:_TRIES]
        for group in sorted(groups.values(), key=len, reverse=True)
    ]


def _last_of_each_file(index: Index) -> list[Entry]:
    """A file's last function sees the most of it. Files that share a context share a trial, unless one is in doubt."""
    last: dict[object, Entry] = {}
    for entry in sorted(index.entries, key=lambda entry: entry.place.first if entry.place else 0):
        if entry.status == "unmatched":
            last[index.home(entry), entry.target if index.newer.get(entry.target) else ""] = entry
    return sorted(last.values(), key=lambda entry: entry.key)


def _try_out(setup: Setup | SuikoError, task: Task) -> str:
    """Does all that `check` does before it looks at a candidate. Gives what went wrong, if anything."""
    try:
        if isinstance(setup, SuikoError):
            raise setup
        with workers.until_stopped(), setup.judge(task, []) as judge:
            judge.require_working_context()
    except SuikoError as error:
        return f"{task.function}: {error}"
    return ""


def _set_up(probes: Probes, task: Task) -> Setup | SuikoError:
    try:
        return ConfigError(task.error) if task.error else probes.setup(task)
    except SuikoError as error:
        return error


def _try_all(probes: Probes, tasks: list[Task], what: str) -> Iterator[Finding]:
    setups = [_set_up(probes, task) for task in tasks]
    count = min(workers.cores(), _MAX_WORKERS, len(tasks) // _TRIALS_FOR_A_WORKER)
    if count < 2:
        outcomes = list(map(_try_out, setups, tasks))
    else:
        with workers.pool(count) as pool:
            outcomes = list(pool.map(_try_out, setups, tasks))
    yield from _failures(filter(None, outcomes))
    if working := outcomes.count(""):
        yield Finding(True, f"{what} with a target and a context that compiles: {working} of {len(tasks)}.")


def _failures(texts: Iterable[str]) -> Iterator[Finding]:
    found = list(texts)
    yield from (Finding(False, text) for text in found[:_MAX_FAILURES_SHOWN])
    if len(found) > _MAX_FAILURES_SHOWN:
        yield Finding(False, f"And {len(found) - _MAX_FAILURES_SHOWN} more.")


def _preprocessors(index: Index) -> Iterator[Finding]:
    recipes = {unit.recipe for unit in index.includes}
    lacking = {one.marking.family for one in recipes if one.marking and not compiler_can_preprocess(index.root, one)}
    for family in sorted(lacking):
        yield Finding(None, f"{family} does not preprocess a temporary file when asked, so the host's cpp stands in.")


def examine(config: Config) -> Iterator[Finding]:
    yield from (Finding(None, warning) for warning in config.warnings)
    load_layout(config, afresh=True)
    catalogue = Catalogue(config, is_exam=True)
    index = catalogue.index
    counts = [sum(entry.status == status for entry in index.entries) for status in ("matched", "unmatched")]
    yield Finding(any(counts), "The index has {} functions in C, and {} still to match.".format(*counts))
    yield from (Finding(None, problem) for problem in index.problems if problem not in index.faults)
    yield from _failures(index.faults)
    yield from _preprocessors(index)
    groups = _by_command(index)
    if not groups:
        yield Finding(None, "No function is in C yet, so the compile command cannot be shown to be the right one.")
    tasks = [catalogue.task(entry) for entry in _last_of_each_file(index)]
    has_folders = any(config.beside(config.settings.prompts_dir).glob("*/settings.y*ml"))
    with prepared(config) as setup:
        probes = Probes(setup, parallel=len(tasks) >= 2 * _TRIALS_FOR_A_WORKER)
        for entries in groups:
            yield _prove_command(probes, [catalogue.task(entry) for entry in entries])
        yield from _try_all(probes, tasks, "Files to work on")
        if has_folders:
            yield from _try_all(probes, catalogue.from_folders(None), "Task folders")


def optional_tools(config: Config) -> dict[str, str | None]:
    """Where each was found."""
    family, embeddings = FAMILIES.get(config.settings.target), importlib.util.find_spec("fastembed")
    binutils = {
        name: family and find_binutil(family, tool, config.settings.compiler_script, config.root)
        for name, tool in (("assembler", "as"), ("objdump", "objdump"))
    }
    return {"cpp": shutil.which("cpp"), **binutils, "fastembed": "installed" if embeddings else None}
