"""Types, and the order and number of locals."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from suiko.c import build, tree
from suiko.c.frames import laid_out, places
from suiko.c.semantics import literal_value, wrapped
from suiko.c.tree import Declare
from suiko.c.types import VOID, Array, Int, Pointer, Signature, Struct, Type, Void, qualified
from suiko.search import hazards
from suiko.search.draft import Draft, Edit, Replacement
from suiko.search.rewrites.registry import Offers, Safety, rewrite
from suiko.search.rewrites.widths import other_integers


def _other_sign(draft: Draft, ctype: Type) -> Type | None:
    if isinstance(ctype, Array):
        element = _other_sign(draft, ctype.of)
        return Array(element, ctype.count) if element else None
    return (
        qualified(draft.scope.integer(ctype.size, not ctype.signed), *ctype.qualifiers.split())
        if isinstance(ctype, Int)
        else None
    )


@rewrite(Safety.RISKY, 3, Declare)
def retype_variable(draft: Draft, node: Declare) -> Offers:
    """Locals and parameters take any width; what lies in memory can only change its sign."""
    is_parameter = node in draft.function.parameters
    if (
        (is_parameter and draft.is_declared)
        or node.name.startswith("pad")
        or (node.initial and isinstance(node.type, Array))
    ):
        return
    is_addressed = any(
        getattr(draft.parent[use], "op", "") == "&" and draft.is_written(use) for use in draft.uses.get(node.name, ())
    )
    if is_addressed:
        return
    if isinstance(node.type, Int) and draft.locals.get(node.name) is node:
        assigned = (
            build.as_assignment(draft.parent[use]) for use in draft.uses.get(node.name, ()) if draft.is_written(use)
        )
        numbers = [number for pair in assigned if pair and (number := literal_value(pair[1])) is not None]
        for other in other_integers(draft, node.type, draft.uses[node.name]) if node.name in draft.uses else ():
            if isinstance(other, Int) and (other.size == 4 or all(wrapped(n, other) == n for n in numbers)):
                yield tree.altered(node, type=other)
    elif not is_parameter and (other_sign := _other_sign(draft, node.type)):
        yield tree.altered(node, type=other_sign)


@rewrite(Safety.RISKY, 2, Declare)
def retype_prototype(draft: Draft, node: Declare) -> Offers:
    """A caller converts arguments and results, and keeps a result register free, as the prototype says."""
    signature = node.type
    calls = [draft.parent[use] for use in draft.uses.get(node.name, ())]
    if not isinstance(signature, Signature) or not all(
        isinstance(call, tree.Call) and getattr(call.callee, "name", "") == node.name for call in calls
    ):
        return
    results = other_integers(draft, signature.returns) if isinstance(signature.returns, Int) else []
    if all(isinstance(draft.parent[call], tree.Evaluate) for call in calls):
        results = [draft.scope.integer(4, True) if isinstance(signature.returns, Void) else VOID]
    yield from (tree.altered(node, type=replace(signature, returns=other)) for other in results)
    parameters = signature.parameters or ()
    for index, parameter in enumerate(parameters):
        for other in other_integers(draft, parameter) if isinstance(parameter, Int) else ():
            yield tree.altered(
                node, type=replace(signature, parameters=(*parameters[:index], other, *parameters[index + 1 :]))
            )


@rewrite(Safety.RISKY, 2, tree.Function)
def retype_function(draft: Draft, node: tree.Function) -> Offers:
    """Its result, and one more parameter than it uses."""
    if draft.is_declared or node.name in draft.uses:
        return
    word = draft.scope.integer(4, True)
    if isinstance(node.returns, Int):
        yield from (tree.altered(node, returns=other) for other in other_integers(draft, node.returns))
    elif isinstance(node.returns, Void):
        yield tree.altered(node, returns=word)
    yield tree.altered(node, parameters=(*node.parameters, draft.new_local("arg", word)))


@rewrite(Safety.PRESERVING, 2, Declare)
def reorder_locals(draft: Draft, node: Declare) -> Offers:
    """Their order decides their places on the stack, and breaks ties for registers."""
    if draft.is_local(node):
        items, index = draft.place(node)
        for at, other in enumerate(items):
            if (
                isinstance(other, Declare)
                and at not in (index, index - 1)
                and not any(getattr(item, "initial", None) for item in items[min(at, index) : max(at, index) + 1])
            ):
                yield Edit({node: (), other: (node, other) if at < index else (other, node)})


@rewrite(Safety.PRESERVING, 2, Declare)
def drop_or_split_declaration(draft: Draft, node: Declare) -> Offers:
    if not draft.is_local(node):
        return
    if node.name not in draft.uses and not node.initial:
        yield ()
    items, index = draft.place(node)
    is_last = not any(isinstance(item, Declare) for item in items[index + 1 :])
    if node.initial and is_last and not isinstance(node.type, Array | Struct) and not node.type.const:
        yield tree.altered(node, initial=None), tree.Evaluate(tree.Assign("", tree.Name(node.name), node.initial))


@rewrite(Safety.PRESERVING, 2, tree.Function, only=("ido",))
def add_unused_local(draft: Draft, node: tree.Function) -> Offers:
    """IDO gives a place on the stack even to a local that is optimised away."""
    word = draft.scope.integer(4, True)
    for ctype in (word, Array(word, 2), Array(word, 3)):
        padding = draft.new_local("pad", ctype)
        yield Edit({}, padding)
        for item in node.body.items if ctype is not word or len(draft.locals) < 24 else ():
            if isinstance(item, Declare):
                yield Edit({item: (padding, item)})


@rewrite(Safety.PRESERVING, 60, tree.Function, only=("ido",))
def fit_frame(draft: Draft, node: tree.Function) -> Offers:
    """The order and the padding that put each local where the target has it."""
    own = [item for item in node.body.items if isinstance(item, Declare) and draft.is_local(item)]
    if not draft.slots or any(item.initial for item in own):
        return
    starts, rest = places(own, draft.scope), [item for item in node.body.items if item not in own]
    depth, homes, beneath = [0, *starts][-1], dict[str, int](), set[int]()
    for wanted, found in sorted(draft.slots):
        holders = (
            pair
            for pair in zip(own, starts, strict=True)
            if 0 <= found - pair[1] < (draft.scope.size_of(pair[0].type) or 4)
        )
        if holder := next(holders, None):
            homes[holder[0].name] = wanted - (found - holder[1])
        elif found < depth:
            beneath.add(wanted - found)
    used = [item for item in own if item.name in draft.uses]
    for shift in sorted({*beneath, *(shift + 4 for shift in beneath), -depth})[:6]:
        names = (
            name
            for number in range(1, 1 << 16)
            if (name := f"pad{number}".removesuffix("1" * (number == 1))) not in draft.uses
        )
        ordered = laid_out(used, homes, draft.scope, partial(_padding, names), depth + shift)
        yield Edit({node.body: tree.Block((*ordered, *rest))})


def _padding(names: Iterator[str], ctype: Type) -> Declare:
    return Declare(next(names), ctype)


@rewrite(Safety.RISKY, 3, tree.Evaluate, tree.Return, only=("ido",))
def declare_in_block(draft: Draft, node: tree.Stmt) -> Offers:
    """With -g3, a block that declares something ends in a label, which no instruction is moved past."""
    arm = draft.parent[node]
    if (
        not isinstance(arm, tree.Block)
        or arm.items[-1] is not node
        or isinstance(draft.parent[arm], tree.Function | tree.Switch)
    ):
        return
    if any(isinstance(item, Declare) for item in arm.items):
        return
    inside = set(tree.walk(arm))
    for declared in draft.function.body.items:
        if (
            isinstance(declared, Declare)
            and not declared.initial
            and inside.issuperset(draft.uses.get(declared.name, ()))
        ):
            yield Edit({declared: (), arm: tree.Block((declared, *arm.items))})
    yield Edit({arm: tree.Block((draft.new_local("pad", draft.scope.integer(4, True)), *arm.items))})


@rewrite(Safety.PRESERVING, 2, tree.Evaluate, only=("ido",), unless=hazards.lends_its_target)
def open_block(draft: Draft, node: tree.Evaluate) -> Offers:
    """Such a block also starts with one. It holds a local from its first value to its last use, or to the end."""
    assigned, (items, index) = build.as_assignment(node), draft.place(node)
    declared = draft.locals.get(getattr(assigned and assigned[0], "name", ""))
    if not assigned or not declared or not draft.is_local(declared) or declared.initial:
        return
    holders = [
        next((item for item in draft.ancestors(use) if item in items[index:]), None)
        for use in draft.uses[declared.name]
    ]
    if holders[0] is node and holders[-1] and all(holders) and not tree.mentions(assigned[1], declared.name):
        for end in {items.index(holders[-1]) + 1, len(items)}:
            inside = items[index + 1 : end]
            if not any(map(build.has_labels, inside)):
                opened = tree.Block((tree.altered(declared, initial=assigned[1], origin=node.origin), *inside))
                yield Edit({declared: (), node: (opened,), **dict.fromkeys(inside, ())})


@rewrite(Safety.RISKY, 2, Declare)
def resize_buffer(draft: Draft, node: Declare) -> Offers:
    if draft.is_local(node) and isinstance(node.type, Array) and node.type.count and not node.initial:
        word = max(1, 4 // (draft.scope.size_of(node.type.of) or 4))
        counts = (node.type.count + change for change in (word, -word, 2 * word, -2 * word))
        yield from (tree.altered(node, type=Array(node.type.of, count)) for count in counts if count > 0)


@rewrite(Safety.PRESERVING, 3, tree.Function)
def qualify_sources(draft: Draft, node: tree.Function) -> Offers:
    """A macro that fills memory keeps its value in a volatile local, and passes the address on."""
    changes: dict[tree.Node, Replacement] = {}
    for local in draft.locals.values():
        uses = [draft.parent[use] for use in draft.uses.get(local.name, ())]
        lent = [
            use
            for use in uses
            if getattr(use, "op", "") == "&"
            and isinstance(use, tree.Unary)
            and isinstance(draft.parent[use], tree.Call | tree.Cast)
        ]
        is_filler = lent and all(use in lent or isinstance(use, tree.Assign) for use in uses)
        if is_filler and draft.is_local(local) and isinstance(local.type, Int) and not local.type.volatile:
            changes[local] = tree.altered(local, type=qualified(local.type, "volatile"))
            changes |= {use: tree.Cast(Pointer(VOID), use) for use in lent if type(draft.parent[use]) is tree.Call}
    if changes:
        yield Edit(changes)


@rewrite(Safety.PRESERVING, 0.7, Declare)
def qualify_global(draft: Draft, node: Declare) -> Offers:
    """Hardware and interrupts make variables volatile."""
    if node.storage == "extern" and isinstance(node.type, Int) and not node.type.volatile:
        yield tree.altered(node, type=qualified(node.type, "volatile"))
