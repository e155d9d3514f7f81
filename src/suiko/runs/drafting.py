"""Sets the lifter up with what the project knows of a function's callees and variables."""

from contextlib import suppress
from pathlib import Path

from suiko.c.translation import prototype
from suiko.errors import SuikoError
from suiko.judge.judge import Judge
from suiko.lift import prototypes, statics
from suiko.lift.lifter import Lifter
from suiko.lift.setting import Inferred
from suiko.project import files
from suiko.project.entries import Entry
from suiko.project.sources import source_text
from suiko.runs.tasks import Task

# For all of one function's callees together.
_MAX_LIFTED_INSTRUCTIONS = 1200


def written_prototype(root: Path, entry: Entry) -> str:
    """Empty unless the project has C for it."""
    with suppress(SuikoError):
        if entry.status == "matched" and entry.place and not files.is_cpp(entry.place.file):
            return " ".join(prototype(source_text(root, entry.place)).split())
    return ""


def callee_prototypes(task: Task, judge: Judge) -> dict[str, Inferred]:
    if task.parcel:
        return task.parcel.prototypes
    toolchain, context = judge.compiler.toolchain, judge.context
    found: dict[str, Inferred] = {}
    left = _MAX_LIFTED_INSTRUCTIONS
    for callee in sorted(task.callees, key=lambda callee: callee.code.instructions):
        if context.declares(callee.name):
            continue
        signature = written = prototypes.from_declaration(written_prototype(toolchain.root, callee), context)
        if signature is None and callee.code.instructions <= min(left, prototypes.MAX_INSTRUCTIONS):
            left -= callee.code.instructions
            # A guess that cannot be had is no reason to lose the draft.
            with suppress(Exception):
                signature = prototypes.from_code(callee.read(toolchain.root), context, toolchain.habits)
        if signature:
            found[callee.name] = Inferred(signature, written is None)
    return found


def _statics(judge: Judge) -> list[statics.Static]:
    sizes = statics.unplaced(judge.target, judge.context)
    source = judge.expanded.text + statics.address_table(sizes)
    compiled = judge.compiler.compile(source, judge.target.name).file if sizes else None
    return statics.placed(sizes, compiled, judge.target.file) if compiled else []


def lifter_for(task: Task, judge: Judge) -> Lifter:
    judge.require_c("The lifter")
    habits = judge.compiler.toolchain.habits
    return Lifter(judge.target, judge.context, habits, judge.project, callee_prototypes(task, judge), _statics(judge))
