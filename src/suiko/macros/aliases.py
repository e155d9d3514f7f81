"""Proposes the macros that are other names for a global, a function or a member.

    #define o gCurrentObject
    #define oPosY rawData.asF32[7]           gCurrentObject->rawData.asF32[7]    ->    o->oPosY
    #define super (&this->base)              this->base.timer                    ->    super->timer

One member may have dozens, one for each kind of object. So the function's neighbours count for most.
"""

from collections.abc import Iterator
from functools import cached_property

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.semantics import literal_value
from suiko.c.tokens import is_name, skip_group
from suiko.c.tree import Expr
from suiko.macros.catalogue import Proposal
from suiko.macros.definitions import Definitions
from suiko.macros.places import Places
from suiko.macros.sighting import NAMES, name_form
from suiko.macros.usage import Usage, refined

_LIKELY = 0.7
# An alias that few functions use is their own, and says little of another's.
_DOUBT_IN_THE_PROJECT, _DOUBT_NEARBY = 8, 0.4
# Members' names and constant indexes, from the outermost in.
_Path = tuple[str | int, ...]


class Aliases:
    def __init__(self, definitions: Definitions, usage: Usage) -> None:
        self._definitions, self._usage = definitions, usage

    @cached_property
    def _by_path(self) -> dict[_Path, list[str]]:
        """Their forms. A member's has a dot."""
        found: dict[_Path, list[str]] = {}
        for form in self._usage.at(NAMES):
            name = form.removeprefix(".")
            if name in self._definitions.macros and (path := self._path(self._definitions.tokens(name))):
                found.setdefault(path if form == name else (".", *path), []).append(form)
        return found

    def _path(self, tokens: list[str]) -> _Path:
        """Empty unless they are one."""
        path: list[str | int] = []
        tokens, position = [".", *tokens], 0
        while position < len(tokens) - 1:
            if tokens[position] == "." and is_name(tokens[position + 1]):
                path.append(tokens[position + 1])
                position += 2
                continue
            end = skip_group(tokens, position)
            index = self._definitions.value(" ".join(tokens[position + 1 : end - 1]))
            if tokens[position] != "[" or index is None:
                return ()
            path.append(index)
            position = end
        return tuple(path) if position == len(tokens) else ()

    @cached_property
    def _by_addressed(self) -> dict[str, list[str]]:
        """The macros that are the address of a member, by its text."""
        found: dict[str, list[str]] = {}
        for name in filter(self._definitions.macros.__contains__, self._usage.at(NAMES)):
            match self._definitions.expression(self._definitions.tokens(name)):
                case tree.Unary(op="&", operand=tree.Field() as member):
                    found.setdefault(text(member), []).append(name)
        return found

    def for_addresses(self, places: Places) -> Iterator[Proposal]:
        for node in places.expressions if self._by_addressed else ():
            match node:
                case tree.Unary(op="&", operand=tree.Field() as member) if alias := self._for_address_of(member):
                    yield Proposal(node, [tree.Name(alias)])
                case tree.Field(base=tree.Field() as member, arrow=False) if alias := self._for_address_of(member):
                    yield Proposal(node, [tree.Field(tree.Name(alias), node.name, True)])

    def _for_address_of(self, member: tree.Field) -> str:
        return self._likeliest(self._by_addressed.get(text(member), []), member)

    def proposals(self, places: Places) -> Iterator[Proposal]:
        for node in places.expressions if self._by_path else ():
            if isinstance(node, tree.Name) and node.name not in places.locals:
                if alias := self._likeliest(self._by_path.get((node.name,), []), node):
                    yield Proposal(node, [tree.Name(alias)])
            elif isinstance(node, tree.Field | tree.Index):
                yield from self._for_member(node)

    def _for_member(self, node: Expr) -> Iterator[Proposal]:
        path: _Path = ()
        step = node
        while isinstance(step, tree.Field | tree.Index):
            part = step.name if isinstance(step, tree.Field) else literal_value(step.index)
            if part is None:
                return
            path = (part, *path)
            if isinstance(step, tree.Field) and (alias := self._likeliest(self._by_path.get((".", *path), []), node)):
                yield Proposal(node, [tree.Field(step.base, alias[1:], step.arrow)])
                return
            if isinstance(step, tree.Field) and step.arrow:
                return
            step = step.base

    def _likeliest(self, forms: list[str], node: Expr) -> str:
        """Empty if none is likely."""
        chances = dict.fromkeys(forms, 0.0)
        for circle in self._usage.circles if forms else ():
            counts = circle.at(NAMES)
            total = counts[name_form(node)] + sum(counts[form] for form in forms)
            doubt = _DOUBT_IN_THE_PROJECT if circle is self._usage else _DOUBT_NEARBY
            chances = {form: refined(chance, counts[form], total, doubt) for form, chance in chances.items()}
        return next((form for form, chance in chances.items() if chance >= _LIKELY), "")
