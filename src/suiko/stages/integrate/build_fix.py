"""Lets a model repair a file that a match does not fit into. It can change C and headers, and nothing else."""

from collections.abc import Callable, Collection
from typing import Any

from suiko import process
from suiko.config import AgentSection, Config
from suiko.errors import SuikoError
from suiko.judge import cheats
from suiko.llm.meter import Meter
from suiko.llm.replies import Reply
from suiko.llm.seam import ToolSpec
from suiko.stages.agent.consulting import limits_of, open_dialogue
from suiko.stages.integrate.worktree import Worktree
from suiko.tools import toolbox
from suiko.tools.reading import Reader

_ATTEMPTS = 3
_SYSTEM = """A decompiled function that matches on its own was put into its project, and the build no longer checks.
Repair that with the smallest edits to C files and headers: declarations that clash or are missing are the usual cause.
No function's machine code may change. Say when you are done, and the build is checked again."""
_TEXT = {"type": "string"}
_REPLACE = ToolSpec(
    "replace_text",
    "Replace text that occurs exactly once in a C file or header.",
    {"type": "object", "properties": {"path": _TEXT, "old": _TEXT, "new": _TEXT}, "required": ["path", "old", "new"]},
)


class _Editor:
    is_over = False

    def __init__(self, tree: Worktree, may_edit: Callable[[str], bool]) -> None:
        self._tree, self._reader, self._may_edit = tree, Reader(tree.root), may_edit
        self.edited: set[str] = set()

    def work(self) -> bool:
        return False

    def call(self, name: str, arguments: dict[str, Any]) -> str:
        try:
            if name == _REPLACE.name:
                return self._replace(*(str(arguments.get(key, "")) for key in ("path", "old", "new")))
            return toolbox.call_on_project(self._reader, name, arguments)
        except (SuikoError, OSError) as error:
            return str(error)

    def _replace(self, path: str, old: str, new: str) -> str:
        inside = self._reader.inside(path)
        if not inside.endswith((".c", ".h")) or not self._tree.is_tracked(inside) or not self._may_edit(inside):
            return f"Refused: {path} is not one of the C files and headers that may be edited."
        added = {line.strip() for line in new.split("\n")} - {line.strip() for line in old.split("\n")}
        plain = "\n".join(
            line
            for line in added
            if not (line.startswith("#include") and line.endswith('.h"') and ".." not in line and '"/' not in line)
        )
        if found := cheats.findings(plain):
            return found[0].refusal
        file = self._tree.root / inside
        data = file.read_bytes()
        before, after = (process.encode(text.replace("\n", "\r\n") if b"\r\n" in data else text) for text in (old, new))
        if not before or data.count(before) != 1:
            return f"The old text occurs {data.count(before) if before else 0} times in {path}, and not once."
        file.write_bytes(data.replace(before, after))
        self.edited.add(inside)
        return "Done."


def settings(config: Config) -> AgentSection | None:
    """None unless it is enabled, and has a model."""
    fix, section = config.plugins.integrator.ai_build_fix, config.plugins.model_section
    if not fix.enable or (section and not section.enable) or not (section or fix.model):
        return None
    section = section or AgentSection.model_validate({})
    return section.model_copy(
        update={"model": fix.model or section.model, "timeout_ms": fix.timeout_ms, "tool_call_limit": 20}
    )


def repair(
    config: Config,
    section: AgentSection,
    meter: Meter,
    tree: Worktree,
    may_edit: Callable[[str], bool],
    fault: Callable[[Collection[str]], str],
) -> bool:
    """`fault` is given the files that the model has edited."""
    tools = [
        _REPLACE,
        *(spec for spec in toolbox.specifications() if not toolbox.needs_function(toolbox.TOOLS[spec.name])),
    ]
    editor = _Editor(tree, may_edit)
    dialogue = open_dialogue(config, meter, editor, _SYSTEM, tools, None)
    said = f"The change:\n```diff\n{tree.git('diff', '--relative', '--', '*.c', '*.h')[:20_000]}```\n\n{fault(())}"
    try:
        for _ in range(_ATTEMPTS):
            dialogue.ask(reply := Reply(section.model, section.effort, said), limits_of(section))
            if reply.outcome != "answered" or not (said := fault(editor.edited)):
                return reply.outcome == "answered"
    finally:
        dialogue.close()
    return False
