"""Puts the function together: the declarations that it needs, its signature, its locals and its statements."""

from suiko.c import tree
from suiko.c.transforms.declarations import names_in, needed_by
from suiko.c.transforms.frames import laid_out
from suiko.c.tree import Declare, Stmt
from suiko.lift.types.writing import Writing


def write_unit(writing: Writing) -> None:
    mentioned = names_in(writing.body)
    in_inner_blocks = {node.name for node in tree.statements(writing.body) if isinstance(node, Declare)}
    declared = _ordered_locals(writing, mentioned - in_inner_blocks)
    is_variadic = writing.state.interface.first_unnamed is not None
    name, parameters = writing.setting.function.name, tuple(writing.parameters)
    head = tree.Function(name, writing.returns, parameters, tree.Block(tuple(declared)), is_variadic)
    function = tree.altered(head, body=tree.Block((*declared, *writing.body.items)))
    writing.unit = tree.Unit(_preamble(writing, mentioned | names_in(head)), function)


def _ordered_locals(writing: Writing, used: set[str]) -> list[Declare]:
    """Those whose places on the stack are known come first, from the lowest, unless every local takes a place."""
    homes: dict[str, int] = {}
    homed, loose = [], []
    for declaration, home in writing.locals:
        if declaration.name not in used:
            continue
        if home is None:
            loose.append(declaration)
        else:
            homed.append(declaration)
            homes[declaration.name] = home
    homed.sort(key=lambda declaration: homes[declaration.name])
    declared = homed + loose + [declaration for declaration in writing.scratch if declaration.name in used]
    if not writing.setting.traits.reserves_slots_for_locals:
        return declared
    return laid_out(declared, homes, writing.scope, lambda ctype: Declare(writing.new_name("pad", ctype), ctype))


def _preamble(writing: Writing, needed: set[str]) -> tree.Block:
    """Only what is needed: trying out other ways to write an access leaves declarations that nothing uses."""
    shared = writing.setting.shared.structs if writing.setting.shared else ()
    offered: list[Stmt] = [*shared, *writing.declarations.structs, *writing.declarations.globals.values()]
    return needed_by(needed, offered)
