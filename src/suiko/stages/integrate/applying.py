"""Commits matches to a branch, and says what is left."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from suiko import process
from suiko.config import Config
from suiko.errors import ScriptError, SuikoError
from suiko.project import files
from suiko.project.index import load_index
from suiko.project.layout import Layout, load_layout
from suiko.runs.record import RUNS_FOLDER, Result, write_atomically
from suiko.runs.setup import prepared
from suiko.stages.integrate import worktree
from suiko.stages.integrate.ordering import Request, Session
from suiko.stages.integrate.outcome import Outcome
from suiko.stages.integrate.repository import Branch, Repository
from suiko.stages.integrate.splitting import cuts
from suiko.stages.integrate.staging import Say, Staging, filled


def _write(output: Path, name: str, text: str) -> Path:
    path = output / RUNS_FOLDER / name
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text)
    return path


def propose_cuts(config: Config, output: Path, matched: Collection[str]) -> tuple[str, Path]:
    """The cuts that `apply` would make, and their file. That is written only if there is none, as the user edits it."""
    path = output / RUNS_FOLDER / cuts.FILE_NAME
    text = cuts.as_text(load_index(config), cuts.read_cuts(path), matched)
    return text, path if path.exists() else _write(output, cuts.FILE_NAME, text)


def _write_out(config: Config, output: Path, result: Result, reason: str) -> str:
    path = _write(output, f"unapplied/{result.function}.c", result.source or "")
    sentence = reason if reason.endswith((".", "```")) else f"{reason}."
    return f"{sentence}\nIts C is in {files.relative(config.root, path.absolute())}"


def _publish(config: Config, repository: Repository, outcome: Outcome, say: Say) -> None:
    section, names = (
        config.plugins.integrator,
        ", ".join(outcome.applied[:3]) + " and more" * (len(outcome.applied) > 3),
    )
    if section.auto_action != "commit":
        repository.git("push", "--quiet", "origin", f"refs/heads/{outcome.branch}")
        say(f"Pushed {outcome.branch} to origin.")
    if section.auto_action == "pr":
        title, body = filled(section.pr.title, names), filled(section.pr.body, names) or outcome.summary()
        command = ["gh", "pr", "create", f"--head={outcome.branch}", f"--title={title}", f"--body={body}"]
        done = process.run(command, what="gh", timeout=120, folder=config.root)
        if done.status and "already exists" not in done.errors:
            raise ScriptError(f"The branch is pushed, but gh made no pull request: {done.errors.strip()[-400:]}")
        say((done.output or done.errors).strip())


def _layout(config: Config) -> Layout | None:
    """What is not committed may keep the build from being read here, and yet not in the worktree."""
    with suppress(SuikoError):
        return load_layout(config)
    return None


@contextmanager
def staged(config: Config, repository: Repository, start: str, say: Say, keep: Say) -> Iterator[Staging]:
    """In a worktree at the commit `start`. `keep` is given each new commit. The caller holds the worktree's lock."""
    with (
        worktree.opened(repository, start, _layout(config)) as tree,
        prepared(replace(config, root=tree.root)) as setup,
    ):
        yield Staging(config, tree, setup, say, keep)


def apply_matches(config: Config, results: Sequence[Result], say: Say, request: Request) -> Outcome:
    """`results` come oldest first. Those that are near misses may become drafts."""
    section, repository = config.plugins.integrator, Repository(config.root)
    chosen_cuts, is_dry = cuts.read_cuts(request.output / RUNS_FOLDER / cuts.FILE_NAME), request.is_dry
    worktree.require_sources(repository)
    with process.exclusive(config.root, "worktree"):
        first = next(result for result in results if result.status == "matched")
        wanted = filled(section.branch_template, first.function)
        branch = Branch(repository, wanted, is_pushed=section.auto_action != "commit")
        outcome = Outcome(branch.name)

        def keep(commit: str) -> None:
            if not is_dry:
                branch.move(commit, say)

        with staged(config, repository, branch.start, say, keep) as staging:
            tree, session = staging.tree, Session(staging, request, chosen_cuts, outcome)
            for result, reason in session.apply(results):
                plain_reason = reason.replace(f"{tree.root}/", "")
                outcome.left[result.function] = _write_out(config, request.output, result, plain_reason)
                say(f"Left {result.function}: " + outcome.left[result.function].replace("\n", "\n    "))
            outcome.patch = tree.git("diff", "--no-ext-diff", "--no-color", branch.start, "HEAD") if is_dry else ""
    if outcome.applied:
        say(outcome.summary(with_reasons=False))
    counts = f"{len(outcome.applied)} of {outcome.asked} matches"
    say(f"{counts} would apply." if is_dry else f"Committed {counts} to the branch {outcome.branch}.")
    if outcome.put_off:
        say(f"There was no time for {len(outcome.put_off)} of them. `suiko apply` adds those.")
    if outcome.applied and not is_dry:
        _write(request.output, "applied.md", outcome.summary())
        _publish(config, repository, outcome, say)
    return outcome
