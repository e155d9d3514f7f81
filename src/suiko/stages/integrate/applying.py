"""Commits matches to a branch, one for each function, and says what is left."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from suiko import process
from suiko.config import Config
from suiko.errors import ScriptError, SuikoError, UnsupportedError
from suiko.project import files
from suiko.project.entries import Entry
from suiko.project.layout import Layout, load_layout
from suiko.runs.record import RUNS_FOLDER, Result, write_atomically
from suiko.runs.setup import prepared
from suiko.stages.integrate import worktree
from suiko.stages.integrate.applier import Applier, Say, filled
from suiko.stages.integrate.repository import Branch, Repository


@dataclass
class Outcome:
    branch: str = ""
    applied: list[str] = field(default_factory=list)
    # Already in C on the branch.
    present: list[str] = field(default_factory=list)
    # By function: why not, and where its C was written.
    left: dict[str, str] = field(default_factory=dict)
    patch: str = ""

    @property
    def is_complete(self) -> bool:
        return not self.left


def _write_out(config: Config, result: Result, reason: str) -> str:
    path = config.beside(config.settings.output_dir) / RUNS_FOLDER / "unapplied" / f"{result.function}.c"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, result.source or "")
    return f"{reason.rstrip('.')}.\nIts C is in {files.relative(config.root, path)}"


def _publish(config: Config, repository: Repository, outcome: Outcome, say: Say) -> None:
    section, names = (
        config.plugins.integrator,
        ", ".join(outcome.applied[:3]) + " and more" * (len(outcome.applied) > 3),
    )
    if section.auto_action != "commit":
        repository.git("push", "--quiet", "origin", f"refs/heads/{outcome.branch}")
        say(f"Pushed {outcome.branch} to origin.")
    if section.auto_action == "pr":
        title, body = filled(section.pr.title, names), filled(section.pr.body, names) or "\n".join(outcome.applied)
        command = ["gh", "pr", "create", f"--head={outcome.branch}", f"--title={title}", f"--body={body}"]
        done = process.run(command, what="gh", timeout=120, folder=config.root)
        if done.status and "already exists" not in done.errors:
            raise ScriptError(f"The branch is pushed, but gh made no pull request: {done.errors.strip()[-400:]}")
        say((done.output or done.errors).strip())


def _newest(applier: Applier, matches: Sequence[Result]) -> list[tuple[Result, list[Entry]]]:
    """One for each function. Records may know a function by several objects, as when its file was renamed."""
    newest: dict[Entry | str, tuple[Result, list[Entry]]] = {}
    for result in matches:
        entries = applier.entries_for(result)
        if len(entries) == 1:
            # An older match that could have been for either of two functions says nothing more.
            newest.pop(result.function, None)
        newest[entries[0] if len(entries) == 1 else result.function] = result, entries
    return list(newest.values())


def _apply_all(
    applier: Applier, matches: list[tuple[Result, list[Entry]]], outcome: Outcome, say: Say
) -> Iterator[tuple[Result, str]]:
    """Gives those that are left, with the reasons. One in the midst of an assembly file waits for its neighbour."""
    waiting = []
    for result, entries in matches:
        if len(entries) != 1:
            yield result, f"The committed project has {'more than one' if entries else 'no'} such function"
        elif entries[0].status == "matched":
            outcome.present.append(result.function)
        else:
            waiting.append((result, entries[0]))
    while waiting:
        blocked, count = [], len(outcome.applied)
        for result, entry in waiting:
            try:
                if fault := applier.apply(entry, result):
                    yield result, fault
                else:
                    outcome.applied.append(result.function)
                    say(f"Applied {result.function}")
            except UnsupportedError as error:
                blocked.append((result, entry, str(error)))
            except SuikoError as error:
                yield result, str(error)
        if len(outcome.applied) == count:
            yield from ((result, reason) for result, _, reason in blocked)
            return
        waiting = [(result, entry) for result, entry, _ in blocked]


def _layout(config: Config) -> Layout | None:
    """What is not committed may keep the build from being read here, and yet not in the worktree."""
    with suppress(SuikoError):
        return load_layout(config)
    return None


def apply_matches(config: Config, matches: Sequence[Result], say: Say, is_dry: bool = False) -> Outcome:
    """`matches` come oldest first."""
    section, repository = config.plugins.integrator, Repository(config.root)
    worktree.require_sources(repository)
    with process.exclusive(config.root, "worktree"):
        wanted = filled(section.branch_template, matches[0].function)
        branch = Branch(repository, wanted, is_pushed=section.auto_action != "commit")
        outcome = Outcome(branch.name)

        def keep(commit: str) -> None:
            if not is_dry:
                branch.move(commit, say)

        with (
            worktree.opened(repository, branch.start, _layout(config)) as tree,
            prepared(replace(config, root=tree.root)) as setup,
        ):
            applier = Applier(config, tree, setup, say, keep)
            newest = _newest(applier, matches)
            applier.begin(entry for _, entries in newest for entry in entries)
            for result, reason in _apply_all(applier, newest, outcome, say):
                outcome.left[result.function] = _write_out(config, result, reason.replace(f"{tree.root}/", ""))
                say(f"Left {result.function}: " + outcome.left[result.function].replace("\n", "\n    "))
            outcome.patch = tree.git("diff", "--no-ext-diff", "--no-color", branch.start, "HEAD") if is_dry else ""
    counts = f"{len(outcome.applied)} of {len(newest) - len(outcome.present)} matches"
    say(f"{counts} would apply." if is_dry else f"Committed {counts} to the branch {outcome.branch}.")
    if outcome.applied and not is_dry:
        _publish(config, repository, outcome, say)
    return outcome
