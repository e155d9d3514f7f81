"""What the model is told. What is the same for every function comes first, where providers can cache it."""

import re
from typing import NamedTuple

from suiko.c.tokens import IDENTIFIER
from suiko.config import AgentSection
from suiko.project import files
from suiko.runs.job import Job, Judged
from suiko.tools.prompts import build_prompt, declaration_of, fenced, listing, plain_names, types_used
from suiko.tools.reading import CONTEXT_FILE
from suiko.tools.workbench import Workbench, shown

_MAX_DECLARATION_CHARACTERS = 4000
_CODE_BLOCK = re.compile(r"^[ \t]*(`{3,})[ \t]*([\w+]*)[^\n]*\n(.*?)^[ \t]*\1", re.M | re.S)
_EXAMPLES = re.compile(r"^# (?:Examples|Similar functions that already match)\n(?:```(?s:.*?)^```\n|(?!# ).*\n)*", re.M)
_SYSTEM = f"""You do matching decompilation: you write C that a project's compiler turns into a target's exact code.

Your code is compiled after the project's declarations and macros ({CONTEXT_FILE}). Do not repeat those, and
include no header. Declare whatever else you need. Assembly, register pins and anything that changes how the compiler
runs are refused.

Write what the original programmer would have: structs and arrays and not casts with offsets, loops and not gotos, the
project's own names and macros. Get the shape right first (control flow, types, which values have variables); registers
follow from that. Change one thing at a time, and compile to see what it does. A match in a tool call ends the work.

Nobody reads your replies, and tool calls are limited. End each reply with the whole function in one ```c block."""
_CPP = """This function is C++, so write C++. Define it outside its class. Its symbol must be the target's, which
fixes its class, its parameters' types and `const`; a symbol that is not mangled needs `extern "C"`."""
_HABITS = {
    "agbcc": """The compiler is agbcc (GCC 2.9, C89). It does not reorder instructions, so they follow the statements.
- A shift left and then right by 24 or 16 is a u8, s8, u16 or s16 parameter, variable or result; `asr` means signed.
- A cast and an add let it fold offsets together. A struct member, or a named pointer to one, keeps them apart.
- It merges the identical ends of branches: a shared store or call was often written in each.
- It keeps a constant or an address in a register and uses it again, with no variable in the source.
- It moves a loop's test to the end, and may count an unused index down.
- The most used variables get the lowest saved registers. A temporary, or the lack of one, changes that order.""",
    "ido": """The compiler is IDO (C89). It reorders instructions, so their order says little about the statements'.
- Named variables get v0, v1 and the a and s registers. Passing values take t6, t7, t8, t9, t0 and on, in turn.
- Every local has a stack slot, used or not; the first declared is highest. Unused ones explain gaps.
- A parameter that is stored to its slot and masked is narrow. One stored and never loaded is unused.
- It unrolls simple loops by two or four, and turns indexes into pointers: write the plain loop.
- `1`, `1U` and `1.0f` differ, and so can statements that share a line.
- An argument register that is left alone before a call may be passed on.""",
    "gcc2": """The compiler is GCC 2 (C89). It fills delay slots and reorders within a block.
- It merges the identical ends of branches: a shared store or call was often written in each.
- The most used variables get the lowest saved registers. A temporary, or the lack of one, changes that order.
- Struct members are taken not to alias plain variables, so real structs change where loads go.""",
}


class Briefing(NamedTuple):
    system: str
    # The task, unless the system prompt has it.
    task: str
    kickoff: str


def _task_text(bench: Workbench) -> str:
    job, entry = bench.job, bench.job.task.entry
    written = next((path for path in job.task.folder.glob("*") if path.name.lower() == "prompt.md"), None)
    # One that was written after the function was matched could show its C.
    if written and not (entry and entry.status == "matched"):
        return files.read_text(written.parent, written.name)
    if bench.catalogue and entry:
        return build_prompt(bench.catalogue, job.setup, job.task, job.judge, lambda _: None).text
    return f"Decompile `{job.judge.source_name}`.\n\n{fenced('asm', listing(job.target))}"


def with_fewer_examples(task: str, room: int) -> str:
    """Examples are most of a generated prompt, and every request pays for them. They come nearest first."""

    def fitting(section: re.Match[str]) -> str:
        heading, *examples = re.split(r"^(?=## )", section[0], flags=re.M)
        kept = ""
        for example in examples:
            kept += example * (len(kept) + len(example) <= room)
        return heading + kept if kept or not examples else ""

    return _EXAMPLES.sub(fitting, task, 1)


def brief(bench: Workbench, section: AgentSection) -> Briefing:
    habits, task = (
        _CPP if bench.job.judge.is_cpp else _HABITS.get(bench.job.setup.toolchain.habits.name, ""),
        with_fewer_examples(_task_text(bench), section.example_bytes).strip(),
    )
    template = section.system_prompt or f"{_SYSTEM}\n\n{habits}"
    system, count = re.subn(
        r"\{\{\s*promptContent\s*\}\}", lambda _: task, re.sub(r"\{\{\s*contextFilePath\s*\}\}", CONTEXT_FILE, template)
    )
    return Briefing(
        system.strip(), "" if count else task, section.kickoff_message or f"Now match `{bench.job.judge.source_name}`."
    )


def _declarations(job: Job, draft: Judged | None, said: str) -> str:
    """Those that the draft and the target use, and that the model has not been shown."""
    context, squeezed = job.judge.context, "".join(said.split())
    text = f"{draft.source if draft else ''}\n{listing(job.target)}\n{plain_names(job.judge)}"
    direct = list(filter(None, (declaration_of(context, name) for name in dict.fromkeys(IDENTIFIER.findall(text)))))
    types = types_used(context, [text, *direct], _MAX_DECLARATION_CHARACTERS, is_thorough=False)
    return "\n".join(line for line in dict.fromkeys([*types, *direct]) if "".join(line.split()) not in squeezed)


def opening(job: Job, briefing: Briefing, draft: Judged | None, remark: str = "") -> str:
    declarations = _declarations(job, draft, briefing.system + briefing.task)
    parts = [
        briefing.task,
        f"# The nearest draft so far\n\n{shown(job, draft)}" if draft else "",
        f"# Declarations that are in force\n\n{fenced('c', declarations)}" if declarations else "",
        remark,
        briefing.kickoff,
    ]
    return "\n\n".join(filter(None, parts))


def last_code(reply: str) -> str | None:
    """The last block of C; failing that, the last with no language."""
    blocks = [(match[2].lower(), match[3]) for match in _CODE_BLOCK.finditer(reply.replace("\r\n", "\n"))]
    for languages in (("c", "cpp", "c++"), ("",)):
        if found := [code for language, code in blocks if language in languages]:
            return found[-1]
    return None
