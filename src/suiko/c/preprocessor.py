"""Expands a context, and candidates after it: with the system's `cpp`, or with pcpp where there is none."""

import io
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from suiko import process
from suiko.c.tokens import IDENTIFIER, strip_comments
from suiko.errors import ScriptError

# Apple's `cpp` is from before C89, and knows neither `##` nor `//`.
HOST_PREPROCESSOR = ("cc", "-E") if sys.platform == "darwin" else ("cpp",)
_CANDIDATE = "candidate.c"
LINE_MARKER = re.compile(r'^#[ \t]*(?:line[ \t]+)?(\d+)(?:[ \t]+"(.*)"[ \d]*)?[ \t\r]*$', re.M)
# These declare nothing, and name files that a checkout without its ROM does not have.
_OTHER_FUNCTIONS_ASSEMBLY = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+GLOBAL_ASM\b.*", re.M)
_MACRO = re.compile(r"#\s*(define|undef)\s+(\w+)")


class Expanded(NamedTuple):
    text: str
    # For each line of the text, the line of the source that it came from.
    lines: tuple[int, ...]
    # The `#define` lines in force at the end.
    macros: dict[str, str]


def expand_context(text: str, root: Path) -> Expanded:
    return _expand(_OTHER_FUNCTIONS_ASSEMBLY.sub("", text), "context.c", root)


def expand_candidate(text: str, context: Expanded, root: Path) -> Expanded:
    macros = context.macros
    plain = strip_comments(text.replace("\r\n", "\n"))
    if (
        "#" not in plain
        and "\\\n" not in text.replace("\r", "")
        and macros.keys().isdisjoint(IDENTIFIER.findall(plain))
    ):
        return Expanded(plain, tuple(range(1, plain.count("\n") + 2)), macros)
    return _expand("\n".join([*macros.values(), f'#line 1 "{_CANDIDATE}"', text]), _CANDIDATE, root)


def _expand(text: str, name: str, root: Path) -> Expanded:
    output = _system_cpp(text, name, root) if shutil.which(HOST_PREPROCESSOR[0]) else _pcpp(text, name, root)
    kept: list[str] = []
    lines: list[int] = []
    macros: dict[str, str] = {}
    number, file = 1, name
    for line in output.split("\n"):
        if marker := LINE_MARKER.fullmatch(line):
            number, file = int(marker[1]), marker[2] or file
            continue
        if macro := _MACRO.match(line.lstrip()):
            macros.pop(macro[2], None)
            # The host's own macros are defined again at every expansion.
            if macro[1] == "define" and not file.startswith("<") and not file.endswith("stdc-predef.h"):
                macros[macro[2]] = line
        elif line.strip():
            kept.append(line)
            lines.append(number if file.endswith(name) else 0)
        number += 1
    return Expanded("\n".join(kept) + "\n", tuple(lines), macros)


def _system_cpp(text: str, name: str, root: Path) -> str:
    with tempfile.TemporaryDirectory(prefix="suiko-") as folder:
        Path(folder, name).write_bytes(process.encode(text + "\n"))
        command = [*HOST_PREPROCESSOR, "-w", "-dD", f"-I{root}", f"-I{root / 'include'}", name]
        done = process.run(command, what="The preprocessor", timeout=60, folder=Path(folder))
    if done.status:
        raise ScriptError(done.errors.strip())
    return done.output


def _missing_header(name: str) -> None:
    raise ScriptError(f"The header {name} was not found.")


def _pcpp(text: str, name: str, root: Path) -> str:
    import pcpp

    problems: list[str] = []
    engine = pcpp.Preprocessor()
    engine.on_error = lambda file, line, message: problems.append(f"{Path(file).name}:{line}: {message}")
    # True keeps a directive in the output; None also carries it out.
    engine.on_directive_handle = lambda directive, *_: None if directive.value in ("define", "undef") else True
    engine.on_directive_unknown = lambda directive, words, *_: (
        engine.on_error(name, directive.lineno, "".join(word.value for word in words))
        if directive.value == "error"
        else None
    )
    engine.on_include_not_found = lambda *where: _missing_header(where[-1])
    engine.add_path(str(root))
    engine.add_path(str(root / "include"))
    # pcpp ignores #line, so the macros before it go in as a file of their own.
    before, marker, after = text.partition(f'#line 1 "{_CANDIDATE}"\n')
    output = io.StringIO()
    for part, source in ((before, "macros.h"), (after, name)) if marker else ((text, name),):
        engine.parse(part.replace("\r\n", "\n") + "\n", source)
        engine.write(output)
    if problems:
        raise ScriptError("\n".join(problems))
    return output.getvalue()
