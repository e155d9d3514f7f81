"""All that a scratch makes public: the function's assembly, its C, and no more of the context than they need."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from suiko import process
from suiko.c.preprocessor import expand_context
from suiko.c.tokens import IDENTIFIER, strip_comments
from suiko.errors import ConfigError, SuikoError
from suiko.judge.judge import Judge
from suiko.judge.score import Score
from suiko.machine.function import Function
from suiko.machine.listing import assembly
from suiko.machine.summary import summarise
from suiko.tools.scratches.compilers import compiler_of, flags_of

_INCLUDE = re.compile(r"^[ \t]*#[ \t]*include\b.*\n?", re.M)
_WORD, _PASTED = re.compile(r"[\w$]+"), re.compile(r"\w+(?=\s*##)|(?<=##)\w+|(?<=## )\w+")
_RAW_BYTE = re.compile("[\udc80-\udcff]")
# Each of the site's platforms has its own macros and names for these, or none.
_PLAIN_DIRECTIVES = {
    r"^\.text$": r".text\n.balign 4",
    r"\$FpcCsr": "$31",
    r"^(?:non_word_aligned_)?thumb_func_start (\S+)$": r".syntax unified\n.thumb\n.thumb_func\n.global \1",
    r"^arm_func_start (\S+)$": r".syntax unified\n.arm\n.global \1\n.type \1, %function",
    r"^[gd]label (\S+)$": r".global \1\n\1:",
}
_PRELUDES = {"mips": ".set noat\n.set noreorder\n"}


class Scratch(NamedTuple):
    """Its fields are named as the site names them."""

    name: str
    compiler: str
    compiler_flags: str
    diff_label: str
    target_asm: str
    context: str
    source_code: str


def scratch_of(judge: Judge, source: str, platform: str, compiler: str, flags: str | None, notes: list[str]) -> Scratch:
    toolchain, target = judge.compiler.toolchain, judge.target
    script = toolchain.bare_script or toolchain.script
    if not (compiler := compiler or compiler_of(script, platform)):
        raise ConfigError(
            "The compile command does not say which of decomp.me's compilers it is. "
            "Name one with --compiler, such as ido7.1, or in global.scratchCompiler."
        )
    # The site has none of the project's headers.
    source = _as_unicode(_INCLUDE.sub("", source))
    context = _as_unicode(_context(judge, source, notes))
    flags = flags_of(script) if flags is None else flags
    return Scratch(judge.source_name, compiler, flags, target.name, _assembly(target), context, source)


def _as_unicode(text: str) -> str:
    """The site takes no other. In a string, an escape is the same byte."""
    return _RAW_BYTE.sub(lambda found: f"\\{process.encode(found[0])[0]:03o}", text)


def _assembly(target: Function) -> str:
    text = assembly(target)
    for macro, directives in _PLAIN_DIRECTIVES.items():
        text = re.sub(macro, directives, text, flags=re.M)
    return _PRELUDES.get(target.isa.name, "") + text


def _context(judge: Judge, source: str, notes: list[str]) -> str:
    """Macros come last, since the declarations have been through them already."""
    defined = judge.expanded.macros
    names = _reached([*_WORD.findall(strip_comments(source)), *summarise(judge.target).symbols], defined)
    macros = "".join(f"{line.strip()}\n" for name, line in defined.items() if name in names)
    verdict = judge.check_alone(source)
    if verdict.problems:
        notes.append(f"The C does not compile here: {verdict.problems[0].message}")
    if not judge.is_cpp:
        # A name may be pasted together, and so show only in the expansion.
        expanded = IDENTIFIER.findall(judge.expand(source).text) if verdict.score else []
        cut = f"{judge.context.cut([*names, *expanded, judge.target.name])}\n{macros}"
        if verdict.score is None or _gives(judge, cut, source, verdict.score):
            return cut
    notes.append("The context could not be cut down without changing the code, so all of it would be sent.")
    return "\n".join([judge.expanded.text, *defined.values(), ""])


def _reached(words: list[str], macros: Mapping[str, str]) -> dict[str, None]:
    """The words, and those of the macros that they lead to. `MASK_##name` may lead to `MASK_` with any of them."""
    found: dict[str, None] = {}
    fragments: set[str] = set()
    while words:
        found |= dict.fromkeys(words)
        bodies = [macros[word] for word in words if word in macros]
        fragments.update(part for body in bodies for part in _PASTED.findall(body))
        parts, with_fragment = (
            {*found, *fragments},
            (name for name in macros if any(part in name for part in fragments)),
        )
        pasted = (name for name in with_fragment if _is_made_of(name, parts))
        words = [word for word in dict.fromkeys([*_WORD.findall(" ".join(bodies)), *pasted]) if word not in found]
    return found


def _is_made_of(name: str, parts: set[str]) -> bool:
    ends = {0}
    for end in range(1, len(name) + 1):
        if any(name[start:end] in parts for start in ends):
            ends.add(end)
    return len(name) in ends


def _gives(judge: Judge, context: str, source: str, wanted: Score) -> bool:
    try:
        expanded = expand_context(context, judge.compiler.toolchain.root)
        score = Judge(judge.target, expanded, judge.compiler, judge.project, judge.allowed).check_alone(source).score
    except SuikoError:
        return False
    return score is not None and score.output == wanted.output
