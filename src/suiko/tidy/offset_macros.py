"""A project that turns an offset into a pointer in many places has a macro for it.

    #define DATA_OF(task) ((void *)(0x3000000 + (task)->data))

    (Actor *)(a->data + 0x3000000)    ->    DATA_OF(a)

A macro is offered if it has the same members and numbers as the cast. The compiler then shows whether it is right.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from suiko.c import tree
from suiko.c.blemishes import offset_cast
from suiko.c.printer import text
from suiko.c.tokens import integer_value, tokenize
from suiko.c.tree import Expr, Node
from suiko.search.draft import Draft, Edit

# Gives the expansion of each of the project's macros that takes one argument.
Macros = Callable[[], Mapping[str, str]]
# The parts of the cast's operand that are tried as the argument.
_MAX_ARGUMENTS = 5
_MEMBER = re.compile(r"(?:\.|->)\s*([A-Za-z_]\w*)")
_GIVES_A_VOID_POINTER = re.compile(r"[(\s]*void\s*\*")


def as_macro(draft: Draft, node: Node, macros: Macros) -> Iterator[Edit]:
    if not isinstance(node, tree.Cast) or not offset_cast(node, draft.typer):
        return
    _, *parts = (inner for inner in tree.walk(node.operand) if isinstance(inner, Expr))
    for argument in parts[:_MAX_ARGUMENTS]:
        outside = _members_and_numbers(text(node.operand).replace(text(argument), "", 1))
        for name, expansion in macros().items():
            if outside and _members_and_numbers(expansion) == outside:
                call = tree.Call(tree.Name(name), (argument,))
                yield Edit({node: call if _GIVES_A_VOID_POINTER.match(expansion) else tree.Cast(node.type, call)})


@lru_cache(maxsize=4096)
def _members_and_numbers(code: str) -> frozenset[str | int]:
    numbers = filter(None, map(integer_value, tokenize(code)))
    return frozenset([*_MEMBER.findall(code), *numbers])
