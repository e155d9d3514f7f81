"""What was inferred of the types of a function, or of a file's functions."""

from collections.abc import Sequence
from contextlib import suppress

from suiko.c import tree
from suiko.c.printer import declarator, pretty
from suiko.c.tokens import IDENTIFIER
from suiko.c.types import Signature
from suiko.errors import ConfigError, UnsupportedError
from suiko.judge.judge import Judge
from suiko.lift.shared import Shared
from suiko.program.printing import pointer_lines, struct_texts
from suiko.project import files
from suiko.project.entries import Entry
from suiko.runs.catalogue import Catalogue
from suiko.runs.drafting import lifter_for, shared_types, update_types
from suiko.runs.setup import Probes, prepared
from suiko.runs.tasks import Task


def inferred_types(catalogue: Catalogue, wanted: Sequence[str]) -> str:
    """Each struct once, and then each function's pointers and prototype."""
    entries = dict.fromkeys(entry for name in wanted for entry in entries_named(catalogue, name))
    tasks = [catalogue.task(entry) for entry in entries]
    update_types(catalogue.config, tasks)
    structs: dict[str, str] = {}
    functions = []
    with prepared(catalogue.config) as unprobed:
        probes = Probes(unprobed)
        for task in tasks:
            with probes.setup(task).judge(task, []) as judge:
                judge.require_c("Inferring types")
                shared = shared_types(task, judge) or Shared({})
                structs = structs | struct_texts(shared, judge.context)
                own_structs, prototype = _lifted(task, judge)
                structs = structs | {tag: text for tag, text in own_structs.items() if tag not in structs}
                functions.append("".join(f"{line}\n" for line in (*pointer_lines(shared), prototype)))
    return "\n".join([*structs.values(), *functions])


def entries_named(catalogue: Catalogue, wanted: str) -> list[Entry]:
    """A function, or a file's."""
    if not (files.is_c(wanted) or files.is_assembly(wanted)):
        return [catalogue.index.find(wanted)]
    path = files.relative(catalogue.config.root, wanted).lower()
    inside = [
        entry
        for entry in catalogue.index.entries
        if any(f"/{own.lower()}".endswith(f"/{path}") for own in (entry.file, entry.unit.source))
    ]
    if not inside:
        raise ConfigError(f"The index has no function from {wanted}. Check the path, and that the file is built.")
    # The functions that are in C say their own types.
    return [entry for entry in inside if entry.status == "unmatched"] or inside


def _lifted(task: Task, judge: Judge) -> tuple[dict[str, str], str]:
    """Its prototype, and the structs in that which only this function shows."""
    with suppress(UnsupportedError):
        unit = lifter_for(task, judge).first.unit
        function = unit.function
        types = tuple(parameter.type for parameter in function.parameters)
        prototype = declarator(Signature(function.returns, types, function.variadic), function.name) + ";"
        defined = (item for item in unit.preamble.items if isinstance(item, tree.StructDefinition))
        return {item.tag: pretty(item) for item in defined if item.tag in IDENTIFIER.findall(prototype)}, prototype
    return {}, f"/* {task.function} cannot be lifted. */"
