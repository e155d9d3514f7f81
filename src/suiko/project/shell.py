"""Reads the lines that a build gives to its shell."""

import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

# The word after one of these is a file that is written.
WRITES_NEXT = frozenset({"-o", "-MF", "-MT", "-MQ", "-MDupdate", "--depend", ">", ">>"})
_SEPARATOR = re.compile(r"[;|&()<>]+")


def split(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer)
    except ValueError:
        return command.split()


def simple_commands(words: list[str]) -> Iterator[list[str]]:
    """Each program of a line with its arguments, less the redirections."""
    command: list[str] = []
    for before, word in pairwise(["", *words, ";"]):
        if not _SEPARATOR.fullmatch(word):
            if not before.endswith(("<", ">", ">&")):
                command.append(word)
        elif word.endswith(("<", ">", ">&")):
            if command[-1:] == ["2"]:
                command.pop()
        elif command:
            yield command
            command = []
