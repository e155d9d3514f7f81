"""A task's prompt: the target, what it uses, and matched functions like it."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from suiko import process
from suiko.c.context import Context
from suiko.c.printer import declarator
from suiko.c.tokens import IDENTIFIER
from suiko.c.translation import prototype
from suiko.config import as_yaml
from suiko.errors import ConfigError, SuikoError
from suiko.judge.judge import Judge
from suiko.machine.function import Function
from suiko.machine.listing import assembly
from suiko.machine.mangling import demangled
from suiko.machine.summary import summarise
from suiko.program.printing import pointer_lines, struct_texts
from suiko.project.entries import Entry
from suiko.project.ranking.examples import similar_matched
from suiko.project.sources import source_text
from suiko.runs.catalogue import Catalogue
from suiko.runs.drafting import callee_prototypes, shared_types, update_types, written_prototype
from suiko.runs.setup import Probes, Setup, prepared
from suiko.runs.tasks import Task, file_stem

_EXAMPLES, _CALLERS, _MAX_TYPE_CHARACTERS = 5, 8, 12_000
_PLATFORMS = {
    "gba": "Game Boy Advance", "nds": "Nintendo DS", "n3ds": "Nintendo 3DS", "n64": "Nintendo 64", "gc": "GameCube",
    "wii": "Wii", "ps1": "PlayStation", "ps2": "PlayStation 2", "psp": "PlayStation Portable", "win32": "Windows",
    "switch": "Nintendo Switch", "android_x86": "Android", "irix": "IRIX", "saturn": "Sega Saturn",
    "dreamcast": "Dreamcast",
}  # fmt: skip
_INSTRUCTION_SETS = {
    "thumb": "Thumb",
    "arm": "ARM",
    "mips": "MIPS",
    "powerpc": "PowerPC",
    "aarch64": "AArch64",
    "superh": "SuperH",
    "x86": "x86",
}
_COMPILERS = {"agbcc": " by agbcc", "ido": " by IDO", "gcc2": " by GCC 2"}
_RULES = """# Rules

- The project's own declarations and macros come before your code. Do not repeat them, and include no header.
- Declare whatever else you use. Where a struct is unknown, define one: maintainers refuse casts and byte offsets.
- Write plain C, with no assembly in any form.
- End your answer with the whole function, and what it needs, in one C block."""
_MAX_INFERRED_CHARACTERS = 4000


class Example(NamedTuple):
    entry: Entry
    source: str
    assembly: str


class Prompt(NamedTuple):
    task: Task
    text: str
    assembly: str
    examples: list[Example]


def fenced(language: str, text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.strip(chr(10))}\n{fence}"


def listing(function: Function) -> str:
    return assembly(function, annotated=True).removeprefix(".text\n")


def plain_names(judge: Judge) -> str:
    """Of the target and of what it uses, if they are mangled."""
    target = judge.target
    return " ".join(map(demangled, [target.name, *summarise(target).symbols])) if judge.is_cpp else ""


def examples(
    catalogue: Catalogue, setup: Setup, task: Task, say: Callable[[str], None], count: int = _EXAMPLES
) -> list[Example]:
    """A second function with the same instructions would teach nothing more."""
    found: dict[str, Example] = {}
    for other, _ in similar_matched(catalogue.index, task.entry, say) if task.entry else ():
        if other.code.opcodes not in found and other.place and other.name not in task.hidden:
            with suppress(SuikoError):
                code = setup.target(catalogue.task(other), [])
                found[other.code.opcodes] = Example(other, source_text(setup.config.root, other.place), listing(code))
        if len(found) == count:
            break
    return list(found.values())


def declaration_of(context: Context, name: str) -> str:
    """Without a body or a value."""
    spans = [span for span in context.declarations(name) if not span.is_type]
    if not spans:
        return ""
    text = prototype(spans[-1].text) if spans[-1].is_function else spans[-1].text.partition("=")[0].rstrip("; ") + ";"
    return " ".join(text.split())


def _abridged(text: str, named: set[str]) -> str:
    def is_kept(line: str) -> bool:
        declared = IDENTIFIER.findall(re.split(r"[\[:=)]", line)[0])[-1:]
        return "{" in line or "}" in line or not named.isdisjoint(declared)

    groups = groupby(text.split("\n"), is_kept)
    return "\n".join("\n".join(lines) if kept else "    /* ... */" for kept, lines in groups)


def types_used(
    context: Context, texts: list[str], limit: int = _MAX_TYPE_CHARACTERS, is_thorough: bool = True
) -> list[str]:
    """Those that the texts name come first, and then the types of their members, while there is room.

    Unless `is_thorough`, a struct that does not fit is cut down to the members that the texts name.
    """
    names = list(dict.fromkeys(name for text in texts for name in IDENTIFIER.findall(text)))
    named = set(names)
    seen, chosen = set(names), dict[int, str]()
    for name in names:
        for span in (span for span in context.declarations(name) if span.is_type):
            is_scalar = "{" not in span.text and re.fullmatch(r"v?[usf]\d+|u?int\d+_t|bool\d*", name)
            text = re.sub(r"\n\s+", "\n    ", span.text)
            text = text if is_thorough or len(text) <= limit // 3 else _abridged(text, named)
            if span.start not in chosen and not is_scalar and len(text) <= limit:
                chosen[span.start], limit = text, limit - len(text)
                inner = [word for word in dict.fromkeys(IDENTIFIER.findall(text)) if word not in seen]
                seen.update(inner)
                names += inner
    return [chosen[start] for start in sorted(chosen)]


def _used(task: Task, judge: Judge, entry: Entry) -> Iterator[str]:
    inferred = callee_prototypes(task, judge)
    written = {callee.name: written_prototype(judge.compiler.toolchain.root, callee) for callee in task.callees}
    for name in entry.code.symbols:
        if declared := declaration_of(judge.context, name):
            yield declared
        elif written.get(name):
            yield f"{written[name]} /* not declared here */"
        elif name in inferred:
            yield f"{declarator(inferred[name].signature, name)}; /* not declared here; inferred from its code */"
        elif judge.is_cpp and demangled(name):
            yield f"/* {name} is {demangled(name)} */"
        elif name != entry.name:
            yield f"/* {name} is not declared */"


def _inferred(task: Task, judge: Judge) -> str:
    """A struct that is too long to show is still in the lifter's draft."""
    shared = None if judge.is_cpp else shared_types(task, judge)
    if not shared:
        return ""
    structs = "\n".join(struct_texts(shared, judge.context).values())
    return "\n".join([structs if len(structs) <= _MAX_INFERRED_CHARACTERS else "", *pointer_lines(shared)]).strip()


def _callers(catalogue: Catalogue, context: Context, entry: Entry, hidden: Collection[str]) -> list[str]:
    callers = [caller.without_c() if caller.name in hidden else caller for caller in catalogue.index.callers(entry)]
    callers = sorted(callers, key=lambda caller: caller.status != "matched")[:_CALLERS]
    return [
        written_prototype(catalogue.config.root, caller)
        or declaration_of(context, caller.name)
        or f"/* {caller.name} is not declared */"
        for caller in callers
    ]


def build_prompt(catalogue: Catalogue, setup: Setup, task: Task, judge: Judge, say: Callable[[str], None]) -> Prompt:
    """It never shows the C of the function itself, even if the project has that."""
    entry, context, target = task.entry, judge.context, judge.target
    assert entry
    found, code = examples(catalogue, setup, task, say), listing(target)
    own, used = declaration_of(context, entry.name), list(_used(task, judge, entry))
    callers, draft = _callers(catalogue, context, entry, task.hidden), entry.draft.strip()
    types = types_used(
        context, [own, *used, draft, plain_names(judge), *(example.source for example in found[:2]), *callers]
    )
    language = "C++" if judge.is_cpp else "C"
    made = f"{_INSTRUCTION_SETS[target.isa.name]} code for the {_PLATFORMS[catalogue.config.settings.target]}"
    parts = [
        f"Decompile `{judge.source_name}`, from `{entry.file}`. It is {made}, compiled from {language}"
        f"{_COMPILERS.get(setup.toolchain.habits.name, '')}. "
        f"Write readable {language} that the project's compiler turns into exactly the same instructions."
    ]
    parts += ["# Similar functions that already match"] * bool(found)
    for example in found:
        parts += [f"## `{example.entry.name}`", fenced("c", example.source), fenced("asm", example.assembly)]
    sections = {
        "Its declaration": own,
        "What it calls and uses": "\n".join(used),
        "Its callers": "\n".join(callers),
        "Types that it is likely to use": "\n\n".join(types),
        "Its pointers, as inferred from the whole program": _inferred(task, judge),
        "The project's draft, which does not match": draft,
    }
    parts += [part for title, text in sections.items() if text for part in (f"# {title}", fenced("c", text))]
    parts += ["# The target", fenced("asm", code), _RULES]
    return Prompt(task, "\n\n".join(parts) + "\n", code, found)


def build_prompts(catalogue: Catalogue, names: Sequence[str], say: Callable[[str], None]) -> Iterator[Prompt]:
    tasks = [catalogue.task(catalogue.index.find(name)) for name in names]
    update_types(catalogue.config, tasks)
    with prepared(catalogue.config) as unprobed:
        probes = Probes(unprobed)
        for task in tasks:
            setup = probes.setup(task)
            with setup.judge(task, []) as judge:
                yield build_prompt(catalogue, setup, task, judge, say)


def save_prompt(prompt: Prompt, prompts: Path) -> Path:
    """As a Mizuchi task folder. One that is there may have been edited, so it is never replaced."""
    task, folder = prompt.task, prompts / file_stem(prompt.task.function)
    settings = {"functionName": task.function, "targetObjectPath": task.entry and task.entry.target}
    contents = {"prompt.md": prompt.text, "settings.yaml": as_yaml(settings | {"asm": prompt.assembly})}
    for name, text in contents.items():
        if (folder / name).exists() and (folder / name).read_bytes() != process.encode(text):
            raise ConfigError(f"{folder} has another {name} already. Remove that folder, or name another with -p.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in contents.items():
        (folder / name).write_bytes(process.encode(text))
    return folder
