"""What a candidate defines for itself, in C and in C++."""

import re
from functools import cached_property

from suiko.c import cpp
from suiko.c.context import Context
from suiko.c.outline import outline
from suiko.c.tokens import IDENTIFIER
from suiko.judge.placement import is_marker
from suiko.machine.mangling import demangled, is_local_to_function
from suiko.machine.objects import DATA, FUNCTION, SECTION, Symbol
from suiko.machine.references import plain_name

# Compilers bring these into every object that needs them.
_COMPILERS_OWN = ("__x86.get_pc_thunk.", "__i686.get_pc_thunk.")
_STATIC, _EXTERN = re.compile(r"\bstatic\b"), re.compile(r"\bextern\b")
_HAS_BODY = re.compile(r"\)[^;{}]*\{")


def without_static(text: str, function: str) -> str:
    """The context declares a static function `extern`, and a compiler may drop one that nothing calls. Lines stay."""
    for span in outline(text):
        if span.names[-1:] == (function,) and (word := _STATIC.search(text, span.start, span.end)):
            is_in_head = "{" not in text[span.start : word.start()]
            if is_in_head:
                text = text[: word.start()] + " " * len(word[0]) + text[word.end() :]
    return text


class InC:
    """`text` has its macros expanded, and `symbol` is the target's."""

    def __init__(self, text: str, symbol: str, context: Context) -> None:
        self.text, self.symbol, self.context = text, symbol, context

    def is_defined(self) -> bool:
        return any(span.is_function and self.symbol in span.names[-1:] for span in outline(self.text))

    def is_projects(self, symbol: Symbol) -> bool:
        """Whether something in the candidate's object came from the context."""
        if symbol.kind == SECTION:
            return any(_STATIC.match(span.text) and not span.is_function for span in self.context.spans)
        if self.context.defines(symbol.name) or symbol.name.startswith(_COMPILERS_OWN) or is_marker(symbol):
            return True
        # A variable needs no value to be defined, unless it is `extern`.
        declarations = [span.text for span in self.context.declarations(symbol.name)] if symbol.kind == DATA else []
        if not symbol.is_global:
            return any(map(_STATIC.search, declarations))
        return not all(map(_EXTERN.search, declarations)) and symbol.name not in self._declared

    @cached_property
    def _declared(self) -> frozenset[str]:
        return frozenset(name for span in outline(self.text) for name in span.names)

    @cached_property
    def names(self) -> frozenset[str]:
        """All that its code can refer to. Empty where that is unknown, because it calls a function of the context's."""
        names = frozenset(IDENTIFIER.findall(self.text))
        may_inline = any(span.is_function and names.intersection(span.names[-1:]) for span in self.context.spans)
        return frozenset() if may_inline else names

    def defines_static(self, symbol: Symbol) -> bool:
        """At the top level, or in a function."""
        declaration = rf"\bstatic\b[^;]{{0,999}}?\b{re.escape(plain_name(symbol))}\s*[\[=,;)]"
        return not self.is_projects(symbol) and re.search(declaration, self.text) is not None

    def altered(self) -> str | None:
        """If the name does not prove that the definition is the symbol's: a candidate that must then not match."""
        return None

    @property
    def absence(self) -> str:
        return f"The compiler made no symbol {self.symbol}. Remove `static` and `inline`."


class InCpp(InC):
    @cached_property
    def _own(self) -> list[cpp.Body]:
        name = demangled(self.symbol)
        is_plain_name = self.symbol.isidentifier() and not self.symbol.startswith("_Z")
        if name or is_plain_name:
            return cpp.own_bodies(self.text, name) or cpp.own_bodies(self.text, self.symbol)
        return list(cpp.bodies(self.text))[-1:]

    @cached_property
    def _rest(self) -> str:
        return cpp.without(self.text, [body._replace(is_qualified=True) for body in self._own[-1:]])

    def is_defined(self) -> bool:
        return bool(self._own)

    def is_projects(self, symbol: Symbol) -> bool:
        if symbol.name.startswith(_COMPILERS_OWN) or is_marker(symbol) or symbol.kind == SECTION:
            return True
        if is_local_to_function(symbol.name):
            return False
        if symbol.kind == FUNCTION and not _HAS_BODY.search(self._rest):
            return True
        name = cpp.last_name(demangled(symbol.name) or symbol.name).lstrip("~")
        is_known = re.search(rf"\b{re.escape(name)}\b", self.context.text) is not None
        own = self._rest if symbol.kind == FUNCTION or self.context.defines(name) else self.text
        return is_known and name not in IDENTIFIER.findall(own)

    def altered(self) -> str | None:
        """An overload has the same name, and could merely make the context's inline function appear."""
        return cpp.with_stores(self.text, self._own)

    @property
    def absence(self) -> str:
        return (
            f"The compiler made no symbol {self.symbol}. Check the function's class, its parameters' types, `const` "
            'and `extern "C"`, and remove `static` and `inline`.'
        )
