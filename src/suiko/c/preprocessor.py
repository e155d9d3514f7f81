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
HOST_PREPROCESSOR = ("cc", "-E", "-Wno-invalid-token-paste") if sys.platform == "darwin" else ("cpp",)
_CONTINUATION = re.compile(r"\\\r?\n")
_CONTINUED_LINE = re.compile(r"^(?:.*\\\r?\n)+.*", re.M)
_CANDIDATE = "candidate.c"
LINE_MARKER = re.compile(r'^#[ \t]*(?:line[ \t]+)?(\d+)(?:[ \t]+"(.*)"[ \d]*)?[ \t\r]*$', re.M)
# These declare nothing, and name files that a checkout without its ROM does not have.
_OTHER_FUNCTIONS_ASSEMBLY = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+GLOBAL_ASM\b.*", re.M)
_MACRO = re.compile(r"#\s*(define|undef)\s+(\w+)")
_ERROR = re.compile(r"^.*\berror\b.*", re.M | re.I)
_INVALID_PASTE = "does not give a valid preprocessing token"


class Expanded(NamedTuple):
    text: str
    # For each line of the text, the line of the source that it came from.
    lines: tuple[int, ...]
    # The `#define` lines in force at the end.
    macros: dict[str, str]
    # Set if it came from the project's build: the macros are then all that its compiler has, and these are where its
    # #include lines look, from the project's root.
    include_folders: tuple[str, ...] | None = None
    # The names in what the function's own file has declared so far, and in the header that is named like it.
    own_names: tuple[str, ...] = ()


def _errors(messages: str) -> list[str]:
    """Old compilers let `&##name` be two tokens, as libultra's gbi.h needs. GCC objects, and then does the same."""
    return [line for line in _ERROR.findall(messages) if _INVALID_PASTE not in line and not _is_quotation(line)]


def _is_quotation(line: str) -> bool:
    """GCC quotes the line at fault, indented."""
    return line.startswith(" ")


def has_failed(done: process.Finished) -> bool:
    return bool(done.status) and (_INVALID_PASTE not in done.errors or bool(_errors(done.errors)))


def first_error(messages: str) -> str:
    return next(iter(_errors(messages)), "").strip()


def expand_context(text: str, root: Path) -> Expanded:
    return _expand(_OTHER_FUNCTIONS_ASSEMBLY.sub("", text), "context.c", root, None)


def expand_candidate(text: str, context: Expanded, root: Path) -> Expanded:
    macros = context.macros
    plain = strip_comments(text.replace("\r\n", "\n"))
    if (
        "#" not in plain
        and "\\\n" not in text.replace("\r", "")
        and macros.keys().isdisjoint(IDENTIFIER.findall(plain))
    ):
        return Expanded(plain, tuple(range(1, plain.count("\n") + 2)), macros, context.include_folders)
    after_macros = "\n".join([*macros.values(), f'#line 1 "{_CANDIDATE}"', _with_lines_joined(text)])
    return _expand(after_macros, _CANDIDATE, root, context.include_folders)


def _with_lines_joined(text: str) -> str:
    """Projects join statements with `\\`, since IDO schedules by line. GNU cpp would put each on its own again."""

    def joined(found: re.Match[str]) -> str:
        # The lines after it keep their numbers.
        return _CONTINUATION.sub("", found[0]) + "\n" * found[0].count("\n")

    return _CONTINUED_LINE.sub(joined, text)


def _expand(text: str, name: str, root: Path, builds_folders: tuple[str, ...] | None) -> Expanded:
    folders = [root / folder for folder in (*(builds_folders or ()), ".", "include")]
    if shutil.which(HOST_PREPROCESSOR[0]):
        output = _system_cpp(text, name, folders, with_hosts_macros=builds_folders is None)
    else:
        output = _pcpp(text, name, folders)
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
    return Expanded("\n".join(kept) + "\n", tuple(lines), macros, builds_folders)


def _system_cpp(text: str, name: str, folders: list[Path], with_hosts_macros: bool) -> str:
    with tempfile.TemporaryDirectory(prefix="suiko-") as folder:
        Path(folder, name).write_bytes(process.encode(text + "\n"))
        options = ["-w", "-dD", *(f"-I{path}" for path in folders), *([] if with_hosts_macros else ["-undef"])]
        done = process.run(
            [*HOST_PREPROCESSOR, *options, name],
            what="The preprocessor",
            timeout=60,
            folder=Path(folder),
            variables={"LC_ALL": "C"},
        )
    if has_failed(done):
        said = (line for line in done.errors.strip().splitlines() if _INVALID_PASTE not in line)
        raise ScriptError("\n".join(said))
    return done.output


def _missing_header(name: str) -> None:
    raise ScriptError(f"The header {name} was not found.")


def _pcpp(text: str, name: str, folders: list[Path]) -> str:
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
    for folder in folders:
        engine.add_path(str(folder))
    # pcpp ignores #line, so the macros before it go in as a file of their own.
    before, marker, after = text.partition(f'#line 1 "{_CANDIDATE}"\n')
    output = io.StringIO()
    for part, source in ((before, "macros.h"), (after, name)) if marker else ((text, name),):
        engine.parse(part.replace("\r\n", "\n") + "\n", source)
        engine.write(output)
    if problems:
        raise ScriptError("\n".join(problems))
    return output.getvalue()
