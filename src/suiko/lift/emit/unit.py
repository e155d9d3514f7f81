"""Puts the function together with its locals, and with the declarations that it needs."""

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.tokens import IDENTIFIER
from suiko.c.transforms.frames import laid_out
from suiko.c.tree import Declare, Stmt
from suiko.lift.types.writing import Writing


def write_unit(writing: Writing) -> None:
    """Locals with a place on the stack come first, from the lowest."""
    whole = writing.body
    used = set(IDENTIFIER.findall(text(whole))) - {node.name for node in tree.walk(whole) if isinstance(node, Declare)}
    function = tree.Function(
        writing.setting.function.name,
        writing.returns,
        tuple(writing.parameters),
        tree.Block((*_ordered_locals(writing, used), *whole.items)),
        writing.state.interface.first_unnamed is not None,
    )
    # Trying out other ways to write an access leaves declarations that nothing uses.
    needed, preamble = set(IDENTIFIER.findall(text(function))), []
    candidates = [*writing.declarations.structs, *writing.declarations.externals.values()]
    while fresh := [item for item in candidates if item not in preamble and _name_of(item) in needed | {""}]:
        preamble += fresh
        needed.update(name for item in fresh for name in IDENTIFIER.findall(text(item)))
    writing.unit = tree.Unit(tree.Block(tuple(item for item in candidates if item in preamble)), function)


def _ordered_locals(writing: Writing, used: set[str]) -> list[Declare]:
    loose = [local.declaration for local in writing.locals if local.home is None and local.declaration.name in used]
    homed = sorted(
        (local for local in writing.locals if local.home is not None and local.declaration.name in used),
        key=lambda local: local.home or 0,
    )
    loose += [declaration for declaration in writing.scratch if declaration.name in used]
    if not writing.setting.traits.reserves_slots_for_locals:
        return [local.declaration for local in homed] + loose
    homes = {declaration.name: home or 0 for declaration, home in homed}
    declared = [local.declaration for local in homed] + loose
    return laid_out(declared, homes, writing.scope, lambda ctype: Declare(writing.new_name("pad", ctype), ctype))


def _name_of(item: Stmt) -> str:
    return item.tag if isinstance(item, tree.StructDefinition) else item.name if isinstance(item, Declare) else ""
