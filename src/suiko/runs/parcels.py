"""What a job takes along to a machine that has the compiler, and none of the project's build."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from suiko.machine.summary import summarise
from suiko.runs.drafting import callee_prototypes, shared_types
from suiko.runs.job import Job
from suiko.runs.learning import style_for
from suiko.runs.scratch import scratch_folder
from suiko.runs.setup import Setup
from suiko.runs.tasks import Parcel, Task

ROOT_VARIABLE = "SUIKO_PROJECT"


def packed(job: Job) -> Task:
    judge, target = job.judge, job.target
    project = judge.project.excerpt(summarise(target).symbols)
    prototypes, shared = callee_prototypes(job.task, judge), shared_types(job.task, judge)
    parcel = Parcel(target.file, target.name, judge.expanded, project, prototypes, shared, style_for(job))
    return Task(job.task.function, job.task.folder, round=job.task.round, parcel=parcel)


@contextmanager
def settled(setup: Setup) -> Iterator[Setup]:
    """On a worker: with the folder in which its compile command works, and temporary files of its own."""
    theirs = setup.config.root
    root = Path(os.environ.get(ROOT_VARIABLE) or (theirs if theirs.is_dir() else ".")).resolve()
    with scratch_folder() as scratch:
        scripts = setup.toolchain.script, setup.toolchain.bare_script
        script, bare_script = (text.replace(f"{theirs}/", f"{root}/") for text in scripts)
        toolchain = replace(setup.toolchain, root=root, script=script, bare_script=bare_script, scratch=scratch)
        yield Setup(replace(setup.config, root=root), toolchain, scratch)
