"""The types of variables and functions. Code shows only what a type does, and several often do the same."""

from dataclasses import replace

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import literal_value, wrapped
from suiko.c.tree import Declare, Node
from suiko.c.types import VOID, Array, Int, Pointer, Signature, Type, Void, qualified
from suiko.search.draft import Draft, Edit, Replacement
from suiko.search.rewrites.registry import Offers, Safety, rewrite
from suiko.search.rewrites.widths import other_integers


@rewrite(Safety.RISKY, 3, Declare)
def retype_variable(draft: Draft, node: Declare) -> Offers:
    """Locals and parameters take any width; what lies in memory can only change its sign.

    s32 i;    ->    u8 i;              extern s16 table[];    ->    extern u16 table[];
    """
    if not _may_be_retyped(draft, node):
        return
    if isinstance(node.type, Int) and draft.locals.get(node.name) is node:
        for other in _types_for_a_local(draft, node):
            yield tree.altered(node, type=other)
    elif not draft.is_parameter(node) and (other_sign := _with_the_other_sign(draft, node.type)):
        yield tree.altered(node, type=other_sign)


def _may_be_retyped(draft: Draft, node: Declare) -> bool:
    if draft.is_parameter(node) and draft.is_declared:
        return False
    if node.name.startswith("pad") or (node.initial and isinstance(node.type, Array)):
        return False
    return not any(_is_address(draft.parent[use]) for use in draft.uses_of(node.name))


def _is_address(node: Node) -> bool:
    return isinstance(node, tree.Unary) and node.op == "&"


def _types_for_a_local(draft: Draft, node: Declare) -> list[Type]:
    """Not those that would cut a number that it is given."""
    uses = draft.uses_of(node.name)
    if not uses:
        return []
    numbers = []
    for use in draft.writes(node.name):
        assigned = build.as_assignment(draft.parent[use])
        if assigned and (number := literal_value(assigned[1])) is not None:
            numbers.append(number)

    def holds_them(ctype: Type) -> bool:
        return isinstance(ctype, Int) and (ctype.size == 4 or all(wrapped(n, ctype) == n for n in numbers))

    return list(filter(holds_them, other_integers(draft, node.type, uses)))


def _with_the_other_sign(draft: Draft, ctype: Type) -> Type | None:
    if isinstance(ctype, Int):
        return qualified(draft.scope.integer(ctype.size, not ctype.signed), *ctype.qualifiers.split())
    if isinstance(ctype, Array) and (element := _with_the_other_sign(draft, ctype.of)):
        return Array(element, ctype.count)
    return None


@rewrite(Safety.RISKY, 2, Declare)
def retype_prototype(draft: Draft, node: Declare) -> Offers:
    """A caller converts arguments and results, and keeps a result register free, as the prototype says.

    void f(s32);    ->    void f(u8);
                          s32 f(s32);
    """
    signature = node.type
    if not isinstance(signature, Signature):
        return
    calls = [draft.parent[use] for use in draft.uses_of(node.name)]
    if not all(isinstance(call, tree.Call) and text(call.callee) == node.name for call in calls):
        return  # Its address is taken, and has a type to fit.
    for result in _other_results(draft, signature.returns, calls):
        yield tree.altered(node, type=replace(signature, returns=result))
    parameters = signature.parameters or ()
    for index, parameter in enumerate(parameters):
        if isinstance(parameter, Int):
            for other in other_integers(draft, parameter):
                changed = (*parameters[:index], other, *parameters[index + 1 :])
                yield tree.altered(node, type=replace(signature, parameters=changed))


def _other_results(draft: Draft, returns: Type, calls: list[Node]) -> list[Type]:
    is_never_used = all(isinstance(draft.parent[call], tree.Evaluate) for call in calls)
    if is_never_used:
        return [draft.scope.integer(4, True) if isinstance(returns, Void) else VOID]
    return other_integers(draft, returns) if isinstance(returns, Int) else []


@rewrite(Safety.RISKY, 2, tree.Function)
def retype_function(draft: Draft, node: tree.Function) -> Offers:
    """Its own result, and one more parameter than it uses.

    void f(s32 a)    ->    s32 f(s32 a)
                           void f(s32 a, s32 arg)
    """
    if draft.is_declared or node.name in draft.uses:
        return
    word = draft.scope.integer(4, True)
    if isinstance(node.returns, Int):
        for other in other_integers(draft, node.returns):
            yield tree.altered(node, returns=other)
    elif isinstance(node.returns, Void):
        yield tree.altered(node, returns=word)
    yield tree.altered(node, parameters=(*node.parameters, draft.new_local("arg", word)))


@rewrite(Safety.RISKY, 2, Declare)
def resize_buffer(draft: Draft, node: Declare) -> Offers:
    """By one or two words.

    u8 name[8];    ->    u8 name[12];
    """
    if draft.is_local(node) and isinstance(node.type, Array) and node.type.count and not node.initial:
        elements_in_a_word = max(1, 4 // (draft.scope.size_of(node.type.of) or 4))
        for words in (1, -1, 2, -2):
            count = node.type.count + words * elements_in_a_word
            if count > 0:
                yield tree.altered(node, type=Array(node.type.of, count))


@rewrite(Safety.PRESERVING, 3, tree.Function)
def qualify_sources(draft: Draft, node: tree.Function) -> Offers:
    """A macro that fills memory keeps its value in a volatile local, and passes the address on.

    u16 zero; zero = 0; Fill(&zero, to);    ->    volatile u16 zero; zero = 0; Fill((void *)&zero, to);
    """
    changes: dict[Node, Replacement] = {}
    for local in draft.locals.values():
        if not draft.is_local(local) or not isinstance(local.type, Int) or local.type.volatile:
            continue
        if addresses := _addresses_if_only_lent(draft, local):
            changes[local] = tree.altered(local, type=qualified(local.type, "volatile"))
            for address in addresses:
                if isinstance(draft.parent[address], tree.Call):
                    changes[address] = tree.Cast(Pointer(VOID), address)
    if changes:
        yield Edit(changes)


def _addresses_if_only_lent(draft: Draft, local: Declare) -> list[tree.Unary]:
    """Each `&local` that is passed or cast. None at all if it has another use than those, and assignments."""
    addresses = []
    for use in draft.uses_of(local.name):
        parent = draft.parent[use]
        match parent:
            case tree.Unary("&") if isinstance(draft.parent[parent], tree.Call | tree.Cast):
                addresses.append(parent)
            case tree.Assign():
                pass
            case _:
                return []
    return addresses


@rewrite(Safety.PRESERVING, 0.7, Declare)
def qualify_global(draft: Draft, node: Declare) -> Offers:
    """Hardware and interrupts make variables volatile.

    extern u16 flags;    ->    extern volatile u16 flags;
    """
    if node.storage == "extern" and isinstance(node.type, Int) and not node.type.volatile:
        yield tree.altered(node, type=qualified(node.type, "volatile"))
