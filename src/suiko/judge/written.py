"""Reads from a shell command which files it writes. A program that writes files of its own accord is not seen."""

import os
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

_OPERATOR = re.compile(r"[;|&()<>\n]+")
_REDIRECTS = frozenset({">", ">>", ">|", "&>", "&>>"})
# Options whose next word is a file to write.
_OUTPUT_OPTIONS = frozenset({"-o", "--output", "-MF", "-MJ", "--MD", "-Map", "--Map", "-map", "-dependency-file"})
# Options that are joined to that file's name. Plain `-o` is among them only with a path, for the sake of `-opt`.
_JOINED_OUTPUT = re.compile(
    r"(?:-MF|-MJ|-o(?=.*[./])|--output=|--?Map=|-Wl,--?Map[=,]|-Wp,-MM?D,|-Wa,--MD,|(?:-Wa,)?-a[cdhlmns]+=|of=)([^,]+)"
)
_WRITE_LAST_OPERAND = frozenset({"cp", "install", "ln", "mv", "rsync", "objcopy"})
_WRITE_EVERY_OPERAND = frozenset({"tee"})
_CHANGE_EVERY_OPERAND = frozenset({"mkdir", "mv", "rm", "rmdir", "touch", "truncate", "chmod", "strip"})
_KEYWORDS = frozenset({"if", "then", "else", "elif", "do", "{", "!"})


def simple_commands(script: str) -> Iterator[list[str]]:
    """The words of each, with its redirections among them."""
    lexer = shlex.shlex(script.replace("\\\n", " "), posix=True, punctuation_chars=";|&()<>\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        words = list(lexer)
    except ValueError:
        words = script.split()
    command: list[str] = []
    for word in [*words, ";"]:
        if _OPERATOR.fullmatch(word) and not {"<", ">"} & set(word):
            if command:
                yield command
            command = []
        elif command or word not in _KEYWORDS:
            command.append(word)


def _operands(command: list[str]) -> list[str]:
    before_redirect = next((at for at, word in enumerate(command) if _OPERATOR.fullmatch(word)), len(command))
    return [word for word in command[1:before_redirect] if not word.startswith("-") and not word.isdigit()]


def written_by(command: list[str], only_outputs: bool = False) -> Iterator[str]:
    """With `only_outputs`, files that it changes in place or removes are left out."""
    for before, word in pairwise(command):
        if before in _REDIRECTS or before in _OUTPUT_OPTIONS:
            yield word
        elif joined := _JOINED_OUTPUT.fullmatch(word):
            yield joined[1]
    # Cross tools have a prefix, as in arm-none-eabi-objcopy.
    program, operands = os.path.basename(command[0]).rpartition("-")[2], _operands(command)
    if program in _WRITE_EVERY_OPERAND:
        yield from operands
    if program in _WRITE_LAST_OPERAND and not (only_outputs and program == "objcopy"):
        yield from operands[-1:]
    edits_in_place = program == "sed" and any(word.startswith("-i") for word in command)
    if not only_outputs and program in _CHANGE_EVERY_OPERAND:
        yield from operands
    elif not only_outputs and edits_in_place:
        yield from operands[-1:]


def is_file_name(word: str) -> bool:
    """Not a stream or a device."""
    return bool(word) and not word.startswith(("-", "/dev/"))


def written_from(folder: str, script: str, only_outputs: bool = False) -> Iterator[str]:
    """Joined to the folder that each is written in, for a script that starts in `folder`."""
    for line in script.replace("\\\n", " ").split("\n"):
        current = folder
        for command in simple_commands(line):
            if command[0] == "cd" and len(command) > 1:
                current = os.path.join(current, command[1])
            for word in filter(is_file_name, written_by(command, only_outputs)):
                yield os.path.join(current, word)
        # A `cd` in brackets ends with them.
        if not line.lstrip().startswith("("):
            folder = current
