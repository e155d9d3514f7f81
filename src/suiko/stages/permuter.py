"""decomp-permuter, on a cut context and a target of one function. The judge rules on all that it writes."""

import json
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import psutil

from suiko import process
from suiko.c.outline import outline
from suiko.c.tokens import IDENTIFIER
from suiko.errors import MissingToolError, ScriptError, UnsupportedError
from suiko.judge.batch import BatchScorer, Source
from suiko.machine.assembler import assemble, family_of, find_binutil
from suiko.machine.listing import assembly
from suiko.runs.job import Job, Judged
from suiko.stages.base import Stage
from suiko.stages.outside import find_permuter, require_support

_POLL_SECONDS = 0.1
_OUTPUTS_PER_BATCH, _SUBMITTED_PER_BATCH = 200, 5
_OBJDUMP_FLAGS = {"arm": "-drz", "powerpc": "-dr -EB -mpowerpc -M broadway"}


class PermuterStage(Stage):
    order = 70
    budget_share = 1.0

    @cached_property
    def command(self) -> list[str] | None:
        return find_permuter(self.config)

    def is_enabled(self) -> bool:
        return self.config.plugins.permuter.enable

    def missing(self) -> str | None:
        cure = "Clone github.com/simonlindholm/decomp-permuter into tools/, or set plugins.decomp-permuter.path."
        return None if self.command else f"The permuter stage is enabled, but decomp-permuter was not found. {cure}"

    def run(self, job: Job) -> None:
        require_support(job, "decomp-permuter")
        if not job.drafts:
            raise UnsupportedError("No earlier stage left a draft that compiles.")
        if job.cpu_left <= 0:
            return
        for _ in self.in_background(job, job.drafts[0]):
            time.sleep(_POLL_SECONDS)

    def in_background(self, job: Job, draft: Judged) -> Iterator[bool]:
        require_support(job, "decomp-permuter")
        folder, scorer = self._prepare(job, draft), BatchScorer(job.judge)
        if alone := draft.verdict.score:
            scorer.calibrate(_own_part(job.judge.expand(draft.source).text, job), alone)
        command = [*(self.command or ()), "--stack-diffs", *self._flags(), str(folder)]
        variables = {"PYTHONUNBUFFERED": "1", "TMPDIR": str(job.judge.compiler.folder)}
        log = folder / "log.txt"
        try:
            with log.open("wb") as output, process.spawn(command, output, output, folder, variables) as child:
                yield from self._watch(job, child, log, scorer, draft.by_llm)
        finally:
            job.count(_iterations(log))
        _rule_on_outputs(job, folder, scorer, draft.by_llm)
        if not _iterations(log) and child.returncode >= 0 and not job.is_solved:
            said = "\n".join(process.decode(log.read_bytes()).strip().splitlines()[-8:])
            raise ScriptError(f"decomp-permuter stopped before its first iteration:\n{said}")

    def _flags(self) -> list[str]:
        """suiko runs functions in parallel, and decides itself when one has matched."""
        flags = re.sub(
            r"(?<!\S)(-j\s*\d+|--stop-on-zero|--quiet|--show-errors)", "", " ".join(self.config.plugins.permuter.flags)
        )
        return shlex.split(flags)

    def _prepare(self, job: Job, start: Judged) -> Path:
        toolchain, family, name = job.setup.toolchain, family_of(job.target.file), job.target.name
        objdump = find_binutil(family, "objdump", toolchain.script, toolchain.root)
        if objdump is None:
            raise MissingToolError(f"decomp-permuter needs objdump for {family}. Put the target's binutils on PATH.")
        folder = Path(tempfile.mkdtemp(prefix="permuter-", dir=job.judge.compiler.folder))
        draft = job.judge.expand(start.source).text
        (folder / "base.c").write_bytes(process.encode(job.judge.context.cut(IDENTIFIER.findall(draft)) + draft))
        (folder / "target.o").write_bytes(
            assemble(assembly(job.target, exact=True), family, toolchain.script, toolchain.root)
        )
        (folder / "compile.sh").write_bytes(process.encode(job.judge.compiler.standalone_script(name)))
        (folder / "compile.sh").chmod(0o700)
        kind = self.config.plugins.permuter.compiler_type or (
            "ido" if toolchain.habits.name == "ido" else "mwcc" if family == "powerpc" else "gcc"
        )
        disassemble = f"{shlex.quote(objdump)} {_OBJDUMP_FLAGS.get(family, '-drz -m mips:4300')}"
        settings = {"func_name": name, "compiler_type": kind, "objdump_command": disassemble}
        (folder / "settings.toml").write_text(
            "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        )
        return folder

    def _watch(
        self, job: Job, child: subprocess.Popen[bytes], log: Path, scorer: BatchScorer, by_llm: bool
    ) -> Iterator[bool]:
        settings, running = self.config.plugins.permuter, psutil.Process(child.pid)
        end, used, lowest = time.monotonic() + settings.timeout_ms / 1000, 0.0, None
        due = 0.0
        while child.poll() is None and not job.is_solved:
            yield False
            if time.monotonic() < due and job.cpu_left > 0:
                continue
            due = time.monotonic() + _POLL_SECONDS / 2
            with suppress(psutil.Error):
                used = sum(running.cpu_times()[:4])
            if used >= job.cpu_left or time.monotonic() > end or _iterations(log) >= settings.max_iterations:
                return
            # A real match often scores a little above 0, so look whenever it does better.
            scores = [_its_score(path.parent)[0] for path in log.parent.glob("output-*/score.txt")]
            if scores and (lowest is None or min(scores) < lowest or min(scores) == 0):
                lowest = min(scores)
                _rule_on_outputs(job, log.parent, scorer, by_llm)


def _iterations(log: Path) -> int:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 20_000))
        return max(map(int, re.findall(rb"iteration (\d+)", file.read())), default=0)


def _own_part(text: str, job: Job) -> Source:
    """Without the context, which the permuter prints again."""
    spans = [span for span in outline(text) if span.names and not span.is_directive]
    is_target = [span.is_function and span.names[-1] == job.target.name for span in spans]
    own = (
        span.text
        for span, chosen in zip(spans, is_target, strict=True)
        if not chosen and not any(map(job.judge.context.declares, span.names))
    )
    return "\n".join(own), "\n".join(span.text for span, chosen in zip(spans, is_target, strict=True) if chosen)


def _rule_on_outputs(job: Job, folder: Path, scorer: BatchScorer, by_llm: bool) -> None:
    """Those that it scored best come first, since there is only one more batch once time is up."""
    # The score is written after the source, so these sources are whole.
    written = sorted((path.parent for path in folder.glob("output-*/score.txt")), key=_its_score)
    for start in range(0, len(written), _OUTPUTS_PER_BATCH):
        outputs = written[start : start + _OUTPUTS_PER_BATCH]
        sources = [_own_part(process.decode((output / "source.c").read_bytes()), job) for output in outputs]
        for output in outputs:
            (output / "score.txt").unlink()
        scored = [
            (score.cost, len(source[1]), source)
            for score, source in zip(scorer.score(sources), sources, strict=True)
            if score
        ]
        for cost, _, source in sorted(scored)[:_SUBMITTED_PER_BATCH]:
            if cost == 0 or cost < job.drafts[0].cost:
                job.submit("\n\n".join(source).strip() + "\n", True, by_llm=by_llm, has_tricks=True)
            if job.is_solved or job.cpu_left <= 0:
                return
        if job.cpu_left <= 0:
            return


def _its_score(output: Path) -> tuple[int, str]:
    """From the folder's name, `output-SCORE-NUMBER`."""
    return int(output.name.split("-")[1]), output.name
