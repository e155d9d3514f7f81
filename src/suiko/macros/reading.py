"""Reads a function as its author wrote it: with its macros in place, and without its headers.

Preprocessing every file would take a hundred times as long, and lose the very names that are wanted. So the names of
types are guessed from where they stand, and a statement that still cannot be read is skipped.
"""

import re
from contextlib import suppress

from suiko.c import tree
from suiko.c.scope import Entity, Scope
from suiko.c.statements import StatementParser
from suiko.c.tokens import IDENTIFIER, KEYWORDS, strip_comments
from suiko.c.types import DataModel, Pointer, Struct, Type
from suiko.errors import ParseError

_DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\n)*.*", re.M)
# `RESULT(s32) f(void)`
_RESULT_MACRO = re.compile(r"\s*(?:static\s+)?(\w+\(\w+\))\s*(?=\w+\s*\()")
_TYPE_NAMES = (
    # `Actor *a`, where a statement starts.
    re.compile(r"[;{}]\s*(?:(?:const|static|register|volatile)\s+)*([A-Za-z_]\w*)(?=[ \t*]+[A-Za-z_])"),
    # `(Actor *)`
    re.compile(r"\(([A-Za-z_]\w*) ?\*+\)"),
    # `(s16)a`, but not `if (a) b`.
    re.compile(r"(?<!\w)(?<!if )(?<!while )\(([A-Za-z_]\w*)\)(?= ?[\w(~])"),
)


class _LenientParser(StatementParser):
    def constant(self) -> int:
        """The size of an array is often a macro, and does not matter here."""
        self.conditional()
        return 1

    def declare(self, name: str, ctype: Type, storage: str) -> None:
        """Nothing: in `UNUSED s32 pad`, that would make a variable of `s32`."""

    def assignment(self) -> tree.Expr:
        """A macro's argument may be a type, as in `READ(void *, 4)`. It is kept as if it were a name."""
        if not self.at_type():
            return super().assignment()
        start = self.position
        self.type_name()
        return tree.Name(self.since(start))

    def statement(self) -> list[tree.Stmt]:
        start = self.position
        try:
            return super().statement()
        except ParseError:
            # Each block that is still open would read all the rest again.
            if not self.next:
                raise
            self.position = start
            self.take()
            while self.next not in (";", "{", "}"):
                self.take()
            return []


def _declared(words: list[str], is_pointer: bool = False) -> tree.Declare:
    """From the words of a parameter or of a function's head: the last is its name, and the one before its type."""
    *_, type_name, name = ["", "", *words]
    return tree.Declare(name, Pointer(Struct(type_name)) if is_pointer else Struct(type_name))


def read_function(source: str) -> tree.Function | None:
    head, brace, body = _DIRECTIVE.sub("", strip_comments(source)).partition("{")
    # Both branches of an #if are kept, and each may open a block.
    body += "}" * (body.count("{") + 1 - body.count("}"))
    scope = Scope(DataModel())
    for pattern in _TYPE_NAMES:
        for name in set(pattern.findall(brace + body)) - KEYWORDS:
            scope.entities[name] = Entity("typedef", Struct(name))
    result_macro = _RESULT_MACRO.match(head)
    before, _, listed = head[result_macro.end() if result_macro else 0 :].partition("(")
    own = _declared([*(result_macro.groups() if result_macro else ()), *IDENTIFIER.findall(before)])
    # A word in capitals is an attribute there, as in `Game *game UNUSED`.
    parameters = [
        _declared([word for word in IDENTIFIER.findall(part) if not word.isupper()], "*" in part)
        for part in listed.split(",")
    ]
    with suppress(ParseError, RecursionError):
        block = _LenientParser(brace + body, scope).body()
        return tree.Function(own.name, own.type, tuple(parameters), block)
    return None
