"""One function as a model works on it: what it has tried, and what it can find out."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from suiko.behaviour.finding import can_run
from suiko.c.context import Context
from suiko.c.cpp import last_name
from suiko.c.printer import declarator
from suiko.c.tokens import strip_comments, tokenize
from suiko.c.translation import Place
from suiko.c.types import Struct
from suiko.errors import SuikoError
from suiko.judge.excerpt import explained
from suiko.judge.verdict import Verdict
from suiko.lift import routes
from suiko.lift.shared import Shared
from suiko.program.printing import struct_texts
from suiko.project.sources import source_text
from suiko.runs.background import Steps
from suiko.runs.catalogue import Catalogue
from suiko.runs.drafting import callee_prototypes, shared_types
from suiko.runs.job import Job, Judged
from suiko.runs.searching import searching
from suiko.tools.prompts import declaration_of, examples, fenced, listing, types_used
from suiko.tools.reading import CONTEXT_FILE, Reader

_SEARCH_SECONDS, _MAX_CODE_CHARACTERS, _MAX_SHOWN_CHARACTERS = 5.0, 200_000, 12_000
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(?:"[^"\n]*"|<[^>\n]*>)[ \t]*$', re.M)
_SPLICE = re.compile(r"(?:\\|\?\?/)[ \t]*\n")
# Each of these could bring in a file, and an error message or a match would then show what is in it.
_READS_FILES = re.compile(
    r"(?:#|%:|\?\?=)(?:\s|/\*(?:[^*]|\*(?!/))*\*/)*(?:include|import|embed|line|\d)|__has_|_Pragma|#\s*pragma\s+GCC"
)
_EMBEDS_FILES = re.compile(r"\bINC(?:BIN|GFX)\w*")


@dataclass
class Memory:
    """What the model has handed in. Each is known by its number."""

    sources: dict[tuple[str, ...], int] = field(default_factory=dict)
    outputs: dict[int, int] = field(default_factory=dict)
    best: Judged | None = None


class Workbench:
    def __init__(self, job: Job, catalogue: Catalogue | None, memory: Memory | None = None) -> None:
        self.job, self.catalogue, self.memory = job, catalogue, memory or Memory()
        # Of the last code that was judged: a word for the record, and its verdict.
        self.last: tuple[str, Verdict | None] = ("", None)
        self.last_source = ""

    @cached_property
    def reader(self) -> Reader:
        job, entry = self.job, self.job.task.entry
        extra = {CONTEXT_FILE: "\n".join([*job.judge.expanded.macros.values(), job.judge.expanded.text])}
        copies = self.catalogue.index.by_name.get(job.target.name, []) if self.catalogue else []
        places = [other.place for other in copies if other.place and other.status == "matched"]
        if job.task.home and (file := job.task.home.hidden_file):
            places += [Place(file.path, 1, sys.maxsize), *job.setup.remainder(job.task.home).places]
        # Without an index it cannot be known whether the project has the answer.
        return Reader(
            job.config.root,
            extra,
            last_name(job.judge.source_name) if not entry or entry.status == "matched" else "",
            places,
        )

    def _refusal(self, code: str) -> str:
        if len(code) > _MAX_CODE_CHARACTERS:
            return "Refused: that is far too long. Give only the function, and what it needs."
        found = _READS_FILES.search(_SPLICE.sub("", code))
        with suppress(SuikoError):
            found = found or _EMBEDS_FILES.search(self.job.judge.expand(code).text)
        return f"Refused: `{found[0][:30]}` could read a file. The candidate must stand alone." if found else ""

    def judge(self, code: str, tried: int | None = None) -> str:
        """Submits the code, and says how it did. The project's declarations come before it, so #include is dropped.

        Only the first `tried` candidates make it a repeat; by default, all do.
        """
        code = _INCLUDE.sub("", code.replace("\r\n", "\n").replace("\r", "\n")).strip() + "\n"
        if refusal := self._refusal(code):
            self.last = "refused", None
            return refusal
        memory, verdict = self.memory, self.job.submit(code, by_llm=True, author="model")
        known, words = len(memory.sources), tuple(tokenize(strip_comments(code)))
        number = memory.sources.setdefault(words, known + 1)
        first = memory.outputs.setdefault(verdict.score.output, number) if verdict.score else number
        best = memory.best and memory.best.verdict.score
        if verdict.score and (not best or verdict.score.cost < best.cost):
            memory.best = Judged(self.job.stage, code, verdict, by_llm=True)
        if verdict.matched:
            kind, remark = "matched", ""
        elif verdict.problems:
            is_cheat = verdict.problems[0].message.startswith("Refused")
            kind, remark = ("refused", "") if is_cheat else ("did not compile", "It does not compile:\n")
        else:
            kind, remark = "unmatched", ""
        if number <= (known if tried is None else tried) and not verdict.matched:
            kind, remark = "repeat", f"You have tried exactly this before, as candidate {number}. Change it.\n{remark}"
        elif first != number and not verdict.matched:
            kind, remark = (
                "same code",
                f"It compiles to the same code as candidate {first}: the change had no effect.\n",
            )
        self.last, self.last_source = (kind, verdict), code
        found = self.job.behaviour(code) if can_run() and kind == "unmatched" else None
        is_telling = found and (found.status != "undecided" or self.job.config.is_behavioural)
        return f"Candidate {number}. {remark}{explained(self.job.judge, code, verdict)}" + f"\n{found}" * bool(
            is_telling
        )

    def search(self, code: str) -> str:
        job, said = self.job, self.judge(code)
        verdict = self.last[1]
        start = next((draft for draft in job.drafts if draft.verdict is verdict), None)
        if start is None or job.is_solved:
            return said
        earlier = {draft.source for draft in job.drafts}
        steps = Steps(job, "search", searching(job, [start._replace(stage="", by_llm=True)]), _SEARCH_SECONDS)
        while not steps.is_done:
            steps.advance()
        found = [
            draft
            for draft in job.drafts
            if draft.source not in earlier and (draft.verdict.matched or not draft.has_tricks)
        ]
        if not found or cost_of(found[0]) >= cost_of(start):
            return f"None of {steps.report.candidates} rewrites was nearer. {steps.report.detail}\n{said}"
        return f"The search found this:\n{shown(job, found[0])}"

    def look_up(self, name: str) -> str:
        judge, name = self.job.judge, re.sub(r"^\s*(struct|union|enum)\s+", "", name).strip()
        declared = declaration_of(judge.context, name)
        parts = [judge.expanded.macros.get(name, ""), declared, *_layout(judge.context, name)]
        parts += types_used(judge.context, [name, declared], _MAX_SHOWN_CHARACTERS // 2) if len(parts) == 2 else ()
        known = "\n".join(filter(None, parts)) or self._inferred(name)
        found = [fenced("c", text) for text in [known] if text] + list(self._function(name))
        return (
            "\n\n".join(found)[:_MAX_SHOWN_CHARACTERS] or f"{name} is not declared. Try search_project, or declare it."
        )

    def _inferred(self, name: str) -> str:
        """What the whole program shows of a struct, a global or a callee that the context lacks."""
        task, judge = self.job.task, self.job.judge
        if judge.is_cpp:
            return ""
        shared = shared_types(task, judge) or Shared({})
        structs, ctype = struct_texts(shared, judge.context), shared.types.get(routes.of_global(name))
        if name in structs:
            text = structs[name]
        elif ctype:
            text = f"{structs.get(ctype.tag, '') if isinstance(ctype, Struct) else ''}extern {declarator(ctype, name)};"
        elif callee := callee_prototypes(task, judge).get(name):
            text = f"{declarator(callee.signature, name)};"
        else:
            return ""
        return f"/* Not declared here. The whole program shows: */\n{text}"

    def _function(self, name: str) -> Iterator[str]:
        own = self.job.task.entry
        if self.catalogue and own and (entry := self.catalogue.index.resolve(name, own)):
            with suppress(SuikoError):
                if entry.status == "matched" and entry.place and entry.name not in self.job.task.hidden:
                    yield f"Its C, in {entry.file}:\n" + fenced("c", source_text(self.job.config.root, entry.place))
                else:
                    yield "Its code:\n" + fenced("asm", listing(self.job.setup.target(self.catalogue.task(entry), [])))

    def similar(self, skip: int) -> str:
        job = self.job
        found = examples(self.catalogue, job.setup, job.task, lambda _: None, skip + 2)[skip:] if self.catalogue else []
        parts = [
            f"{one.entry.name}, in {one.entry.file}:\n{fenced('c', one.source)}\n{fenced('asm', one.assembly)}"
            for one in found
        ]
        return "\n\n".join(parts)[:_MAX_SHOWN_CHARACTERS] or "No more matched functions are known."


def shown(job: Job, draft: Judged) -> str:
    return f"{fenced('c', draft.source)}\n\n{explained(job.judge, draft.source, draft.verdict)}"


def cost_of(draft: Judged) -> float:
    return draft.verdict.score.cost if draft.verdict.score else float("inf")


def _layout(context: Context, name: str) -> Iterator[str]:
    """A struct with each member's offset, which is what the machine code shows."""
    entity = context.lookup(name)
    struct = entity.type if entity and entity.kind == "typedef" else Struct(name)
    if isinstance(struct, Struct) and (record := context.record(struct.tag)):
        yield f"/* {name}: {record.size:#x} bytes */ {{"
        for member in context.members(struct):
            width = f" : {member.width}" if member.width else ""
            yield f"    /* {member.offset:#04x} */ {declarator(member.type, member.name)}{width};"
        yield "}"
