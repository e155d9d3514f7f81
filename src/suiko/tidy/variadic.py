"""Gives a function that passes its variable arguments on a `va_list`, where the lifter takes their address.

vprint(format, (void *)(&format + 1));    ->    va_list args;
                                                va_start(args, format);
                                                vprint(format, args);
                                                va_end(args);
"""

from collections.abc import Collection, Iterator

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.tree import Name, Stmt
from suiko.c.types import VOID, Pointer
from suiko.macros.catalogue import Proposal
from suiko.macros.terms import without_casts
from suiko.search.draft import Draft


def _passed_addresses(draft: Draft) -> list[tree.Expr]:
    """The arguments that point past the function's last parameter."""
    past = f"&{draft.function.parameters[-1].name} + 1"
    passed = [argument for node in draft.nodes if isinstance(node, tree.Call) for argument in node.arguments]
    return [argument for argument in passed if text(without_casts(argument)) == past]


def with_va_list(draft: Draft, macros: Collection[str]) -> Iterator[Proposal]:
    function = draft.function
    if not function.variadic or not function.parameters or "va_start" not in macros:
        return
    addresses = _passed_addresses(draft)
    if len(addresses) != 1:
        return
    args = draft.new_local("args", Pointer(VOID, alias="va_list"))
    items = draft.replaced(function.body, {addresses[0]: Name(args.name)}).items
    own = [item for item in items if isinstance(item, tree.Declare)]
    statements = [item for item in items if item not in own]
    # `va_start` has to come before its use, and every way out has to pass `va_end`.
    returns = [node for node in tree.statements(tree.Block(items)) if isinstance(node, tree.Return)]
    if any(tree.mentions(item, args.name) for item in own) or returns not in ([], statements[-1:]):
        return
    added = [args]
    if returns and (value := returns[0].value) and tree.mentions(value, args.name):
        added.insert(0, result := draft.new_local("result", function.returns))
        statements[-1:] = tree.Evaluate(tree.Assign("", Name(result.name), value)), tree.Return(Name(result.name))
    statements.insert(len(statements) - len(returns), _call("va_end", args.name))
    statements.insert(0, _call("va_start", args.name, function.parameters[-1].name))
    yield Proposal(function.body, [tree.Block((*own, *added, *statements)), tree.Block((*added, *own, *statements))])


def _call(macro: str, *names: str) -> Stmt:
    return tree.Evaluate(tree.Call(Name(macro), tuple(map(Name, names))))
