"""Sets the lifter up with what the project knows of a function's callees and variables."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from suiko.config import Config
from suiko.judge.judge import Judge
from suiko.lift import prototypes, statics
from suiko.lift.lifter import Lifter
from suiko.lift.setting import Inferred
from suiko.lift.shared import Shared
from suiko.program import sharing
from suiko.program.guessing import Viewpoint
from suiko.program.indexing import bring_up_to, stored_knowledge, written_in
from suiko.project.entries import Entry
from suiko.runs.tasks import Task

# For all of one function's callees together.
_MAX_LIFTED_INSTRUCTIONS = 1200


def written_prototype(root: Path, entry: Entry) -> str:
    """Empty unless the project has C for it."""
    written = written_in(root, entry)
    return written.prototype if written else ""


def update_types(config: Config, tasks: Sequence[Task]) -> None:
    """Before any job lifts, so that none pays for it."""
    if state := next((task.index_state for task in tasks if task.index_state), ""):
        bring_up_to(config, state)


def viewpoint_of(entry: Entry, task: Task, judge: Judge) -> Viewpoint:
    file, line, _ = entry.place or (task.home.unit.source if task.home else "", 0, 0)
    return Viewpoint(entry.key, file, line, judge.expanded.own_names, task.hidden)


def shared_types(task: Task, judge: Judge) -> Shared | None:
    if task.parcel:
        return task.parcel.shared
    knowledge = stored_knowledge(judge.compiler.toolchain.root) if task.entry else None
    if not knowledge or not task.entry:
        return None
    found = sharing.shared_types(knowledge, viewpoint_of(task.entry, task, judge), judge.context)
    words = knowledge.words_taken
    found = found._replace(words_taken={one.name: words[one.name] for one in task.callees if one.name in words})
    return found if found.types or found.words_taken else None


def callee_prototypes(task: Task, judge: Judge) -> dict[str, Inferred]:
    if task.parcel:
        return task.parcel.prototypes
    toolchain, context = judge.compiler.toolchain, judge.context
    found: dict[str, Inferred] = {}
    left, knowledge = _MAX_LIFTED_INSTRUCTIONS, stored_knowledge(toolchain.root)
    shared = Shared({}, words_taken=knowledge.words_taken if knowledge else {})
    for callee in sorted(task.callees, key=lambda callee: callee.code.instructions):
        if context.declares(callee.name):
            continue
        signature = written = prototypes.from_declaration(written_prototype(toolchain.root, callee), context)
        if signature is None and callee.code.instructions <= min(left, prototypes.MAX_INSTRUCTIONS):
            left -= callee.code.instructions
            # A guess that cannot be had is no reason to lose the draft.
            with suppress(Exception):
                signature = prototypes.from_code(callee.read(toolchain.root), context, toolchain.habits, shared)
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
    inferred, shared = callee_prototypes(task, judge), shared_types(task, judge)
    return Lifter(judge.target, judge.context, habits, judge.project, inferred, _statics(judge), shared)
