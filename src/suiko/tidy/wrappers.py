"""Takes away the invented structs that are nothing but their one member.

struct Row { s16 unk0[4]; }; extern struct Row gTable[];        extern s16 gTable[][4];
gTable[i].unk0[j]                                               gTable[i][j]
"""

from collections.abc import Iterator
from dataclasses import replace

from suiko.c import build, tree
from suiko.c.structs import SHARED_TAG
from suiko.c.transforms.restructuring import replaced
from suiko.c.tree import Node, Unit
from suiko.c.types import Array, Pointer, Struct, Type, decayed
from suiko.search.draft import Draft


def without_wrappers(draft: Draft) -> Iterator[Unit]:
    """Each is without one of them. A struct that several functions share must stay the same in all."""
    structs = (item for item in draft.unit.preamble.items if isinstance(item, tree.StructDefinition))
    for struct in structs:
        if len(struct.members) == 1 and not struct.tag.startswith(SHARED_TAG):
            unwrapping = _Unwrapping(draft, struct)
            if unwrapping.is_possible():
                yield unwrapping.unit()


class _Unwrapping:
    def __init__(self, draft: Draft, wrapper: tree.StructDefinition) -> None:
        self._draft, self._wrapper, self._struct = draft, wrapper, Struct(wrapper.tag)
        (self._member,) = wrapper.members
        self._inner = self._member.type

    def _is_its_member(self, node: Node) -> bool:
        if not isinstance(node, tree.Field):
            return False
        owner = self._draft.typer(node.base)
        return decayed(owner) == Pointer(self._struct) if node.arrow else owner == self._struct

    def is_possible(self) -> bool:
        """`(*p)[i]` would be no gain."""
        has_arrow = any(
            isinstance(node, tree.Field) and node.arrow for node in self._draft.nodes if self._is_its_member(node)
        )
        is_array = isinstance(self._inner, Array)
        return self._member.width is None and not (is_array and has_arrow)

    def _retyped(self, ctype: Type, is_extern: bool) -> Type:
        if is_extern and ctype == self._struct and isinstance(self._inner, Array):
            # Its length was never known.
            return replace(self._inner, count=None)
        return replaced(ctype, {self._wrapper.tag: self._inner})

    def _rewritten(self, node: Node) -> Node:
        changed = tree.map_children(node, self._rewritten)
        match changed:
            case tree.Field() if self._is_its_member(node):
                return build.dereference(changed.base) if changed.arrow else changed.base
            case tree.Declare():
                return tree.altered(changed, type=self._retyped(changed.type, changed.storage == "extern"))
            case tree.Cast() | tree.SizeOf():
                return tree.altered(changed, type=self._retyped(changed.type, False))
            case tree.Function():
                return tree.altered(changed, returns=self._retyped(changed.returns, False))
        return changed

    def unit(self) -> Unit:
        unit = self._draft.unit
        preamble = build.block(*(item for item in unit.preamble.items if item is not self._wrapper))
        return tree.map_children(Unit(preamble, unit.function), self._rewritten)
