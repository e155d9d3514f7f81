"""Gives a near miss the head that the matches which call it expect, so that the casts are in the draft, not in them.

void Draw(struct Own *p) { p->unk4 = 0; }      and a match with      void Draw(struct Boss *, s32);
become      void Draw(struct Boss *p, s32 arg1) { ((struct Own *)p)->unk4 = 0; }
"""

import re
from dataclasses import replace

from suiko.c import tree
from suiko.c.printer import declarator
from suiko.c.printer import text as printed
from suiko.c.types import Pointer, Signature, Struct, Type, Void, is_same_type

_ASSIGNMENT = r"(?:[-+]?=(?!=)|\+\+|--)"


def head_text(name: str, signature: Signature) -> str:
    """Of a definition. A parameter with no name gets one."""
    types, names = signature.parameters or (), signature.names
    names += ("",) * (len(types) - len(names))
    parameters = (tree.Declare(names[at] or f"arg{at}", ctype) for at, ctype in enumerate(types))
    function = tree.Function(name, signature.returns, tuple(parameters), tree.Block(()), signature.variadic)
    return printed(function).partition("{")[0].strip()


def _use_of(parameter: str) -> str:
    return rf"(?<![\w.])(?<!->){re.escape(parameter)}\b"


def _is_only_read(parameter: str, body: str) -> bool:
    use = _use_of(parameter)
    return not re.search(rf"(?<!\*){use}\s*{_ASSIGNMENT}|(?:\+\+|--|&){use}(?!->|\[)", body)


def _with_cast(body: str, parameter: str, ctype: Type) -> str:
    cast = f"({declarator(ctype)}){parameter}"
    return re.sub(rf"{_use_of(parameter)}(->|\[)?", lambda use: f"({cast}){use[1]}" if use[1] else cast, body)


def as_its_callers_have_it(name: str, function: str, own: Signature, wanted: Signature) -> str:
    """The function's text. It keeps the types of its numbers, since those decide its code."""
    _, brace, body = function.partition("{")
    types, expected = list(own.parameters or ()), wanted.parameters or ()
    for position, (parameter, old, new) in enumerate(zip(own.names, types, expected, strict=False)):
        is_a_struct = isinstance(new, Pointer) and isinstance(new.to, Struct)
        if is_a_struct and isinstance(old, Pointer) and not is_same_type(old, new) and _is_only_read(parameter, body):
            types[position], body = new, _with_cast(body, parameter, old)
    # Code shows neither a parameter that it never reads, nor a result that it only hands on.
    types += expected[len(types) :]
    returns = wanted.returns if isinstance(own.returns, Void) and "return;" not in body else own.returns
    agreed = replace(own, returns=returns, parameters=tuple(types))
    return function if is_same_type(agreed, own) else f"{head_text(name, agreed)} {brace}{body}"
