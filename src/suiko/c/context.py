"""A preprocessed context. Declarations are parsed on demand, so one that cannot be read costs only its own names."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from suiko.c.outline import Span, outline
from suiko.c.parser import Parser
from suiko.c.scope import Entity, Scope
from suiko.c.tokens import IDENTIFIER
from suiko.c.types import DataModel, Record, Struct
from suiko.errors import ParseError

_PACK = re.compile(r"#\s*pragma\s+pack\s*\(\s*(push|pop)?[\s,]*(\d*)")
_TAG = re.compile(r"\b(struct|union)\s+(?!__attribute)([A-Za-z_]\w*)")


class Context(Scope):
    def __init__(self, text: str, model: DataModel = DataModel()) -> None:  # noqa: B008
        super().__init__(model)
        self.text = text
        self.spans = list(outline(text))
        # Spans go by their index. Each that has not been parsed has the `#pragma pack` that is in force there.
        self._declarers: dict[str, list[int]] = {}
        self._directives: list[int] = []
        self._unread: dict[int, int] = {}
        packs = [0]
        for index, span in enumerate(self.spans):
            for name in span.names:
                self._declarers.setdefault(name, []).append(index)
            if span.is_directive:
                self._directives.append(index)
                _follow_pack(span.text, packs)
            self._unread[index] = packs[-1]

    def declares(self, name: str) -> bool:
        """True even if the declaration cannot be read."""
        return name in self._declarers

    def declarations(self, name: str) -> list[Span]:
        return [self.spans[index] for index in self._declarers.get(name, ())]

    def defines(self, name: str) -> bool:
        """Whether it has the body of a function, or the value of a variable."""
        spans = self.declarations(name)
        return any(span.names[-1] == name if span.is_function else _gives_value(span, name) for span in spans)

    def _read(self, name: str) -> None:
        for index in self._declarers.get(name, ()):
            if index in self._unread:
                with suppress(ParseError, RecursionError):
                    Parser(self.spans[index].text, self, self._unread.pop(index)).declaration()

    def lookup(self, name: str) -> Entity | None:
        self._read(name)
        return self.entities.get(name)

    def record(self, tag: str) -> Record | None:
        self._read(tag)
        return super().record(tag)

    def reached(self, names: Iterable[str], is_known: Callable[[str], bool] | None = None) -> list[Span]:
        """The declarations that the names need, directly or not, in their order; but not by way of known names.

        Of a function that other files could call, that is only its head.
        """
        seen = set(names)
        pending, chosen = list(seen), {index: self.spans[index] for index in self._directives}
        while pending:
            name = pending.pop()
            if is_known and is_known(name):
                continue
            for index in self._declarers.get(name, ()):
                if index not in chosen:
                    chosen[index] = _as_needed(self.spans[index])
                    used = set(IDENTIFIER.findall(chosen[index].text)) - seen
                    seen |= used
                    pending += used
        return [chosen[index] for index in sorted(chosen)]

    def cut(self, names: Iterable[str]) -> str:
        """A context for code that uses only these names: spans of the original text, never reprinted."""
        text = "\n".join(span.text for span in self.reached(names))
        # A tag first met in a parameter list would be local to it.
        forward = "".join(f"{keyword} {tag};\n" for keyword, tag in dict.fromkeys(_TAG.findall(text)))
        return f"{forward}{text}\n"


def struct_named(name: str, context: Context) -> Struct | None:
    entity = context.lookup(name)
    if entity and entity.kind == "typedef" and isinstance(entity.type, Struct):
        return replace(entity.type, alias=name, qualifiers="")
    return Struct(name) if context.record(name) else None


def _gives_value(span: Span, name: str) -> bool:
    if "=" not in span.text or "enum" in span.text[:16]:
        return False
    return re.search(rf"(?<![\w$]){re.escape(name)}\b[^;{{=]{{0,999}}=", span.text) is not None


def _as_needed(span: Span) -> Span:
    head = span.text.partition("{")[0]
    is_external = span.is_function and not re.search(r"static|inline|;", head)
    return Span(head.rstrip() + ";", span.names) if is_external else span


def _follow_pack(directive: str, packs: list[int]) -> None:
    """`packs` is the stack of alignments, whose last is in force. 0 is the compiler's own."""
    match = _PACK.match(directive)
    if match is None:
        return
    action, alignment = match[1], match[2]
    if action == "push":
        packs.append(int(alignment) if alignment else packs[-1])
    elif action != "pop":
        packs[-1] = int(alignment or 0)
    elif len(packs) > 1:
        packs.pop()
