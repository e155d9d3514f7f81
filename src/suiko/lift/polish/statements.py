"""Gives statements their usual form. Inner blocks come first, since what is left of them decides the outer's.

if (a) {} else { f(); }                                   if (!a) { f(); }
top: f(); if (a) { goto top; }                            do { f(); } while (a);
temp = p; p++; *temp = 0;                                 *p++ = 0;
x = a < b; if (x != 0) { x = c < d; }                     x = a < b && c < d;
i = 0; if (0 < n) { do { f(); i++; } while (i < n); }     for (i = 0; i < n; i++) { f(); }
"""

from suiko.c import build, tree
from suiko.c.printer import text
from suiko.c.semantics import COMPARISONS
from suiko.c.transforms.increments import with_increments
from suiko.c.transforms.loops import top_tested
from suiko.c.tree import Block, Expr, Stmt
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.polish.jumps import gotos_in
from suiko.lift.types.writing import Writing

# A sum that lies further back was taken out of an inner loop.
_MAX_BYTES_OF_UPDATES = 20


def polish_statements(writing: Writing) -> None:
    writing.body = tree.transform_statements(writing.body, _Polisher(writing).polished)


class _Polisher:
    def __init__(self, writing: Writing) -> None:
        self._typer, self._picks, self._result = writing.typer, writing.picks, writing.result
        self._gotos = gotos_in(writing.body)
        self._keeps_order = not writing.setting.traits.schedules

    def polished(self, node: Stmt) -> Stmt:
        if isinstance(node, tree.If):
            return self._without_empty_arm(node)
        if not isinstance(node, Block):
            return node
        block = with_increments(node, self._typer)
        block = _with_updates_in_order(block) if self._keeps_order else block
        block = self._with_inner_loop(block)
        block = self._with_assigned_logic(block)
        block = self._with_returned_logic(block)
        block = self._with_struct_returned(block)
        return self._with_top_tested_loops(block)

    def _without_empty_arm(self, branch: tree.If) -> tree.If:
        if branch.otherwise is None:
            return branch
        if not branch.otherwise.items:
            return tree.altered(branch, otherwise=None)
        if not branch.then.items:
            return tree.If(build.negated(branch.condition, self._typer), branch.otherwise, origin=branch.origin)
        return branch

    def _with_inner_loop(self, block: Block) -> Block:
        """Two loops that start at one instruction are structured as one, with a `goto` for the inner."""
        label = block.items[0] if block.items else None
        if not isinstance(label, tree.Label) or self._gotos[label.name] != 1:
            return block
        for index, item in enumerate(block.items):
            match item:
                case tree.If(test, Block([tree.Jump(label=name)]), None) if name == label.name:
                    body = Block(block.items[1:index])
                    if not build.jumps_out(body, "break") and not build.jumps_out(body, "continue"):
                        return Block((tree.Loop("do", test, body, origin=item.origin), *block.items[index + 1 :]))
        return block

    def _with_assigned_logic(self, block: Block) -> Block:
        items: list[Stmt] = []
        for item in block.items:
            joined = _as_logic(items[-1], item) if items and isinstance(item, tree.If) else None
            if joined and self._picks.whether("logic", min(item.origin, default=WHOLE_FUNCTION), default=True):
                items[-1] = joined
            else:
                items.append(item)
        return Block(tuple(items))

    def _with_returned_logic(self, block: Block) -> Block:
        """`if (a) return b; return a;` is `return a && b`, where both are tests."""
        match block.items[-2:]:
            case [tree.If(test, Block([tree.Return(second) as inner]), None) as outer, tree.Return(first) as last]:
                if not (first and second and _is_test(first) and _is_test(second)) or tree.has_effects(first):
                    return block
                symbols = {text(first): "&&", text(build.negated(first, self._typer)): "||"}
                if symbol := symbols.get(text(test)):
                    origin = outer.origin + inner.origin + last.origin
                    return Block((*block.items[:-2], tree.Return(tree.Binary(symbol, first, second), origin=origin)))
        return block

    def _with_struct_returned(self, block: Block) -> Block:
        """`result = v; return result;` is `return v`, where the result stands for the caller's struct."""
        match block.items[-2:]:
            case [tree.Evaluate(tree.Assign("", target, value)) as copy, tree.Return(tree.Name(name)) as last]:
                if self._result and text(target) == name == self._result.name:
                    return Block((*block.items[:-2], tree.Return(value, origin=copy.origin + last.origin)))
        return block

    def _with_top_tested_loops(self, block: Block) -> Block:
        items, index = block.items, len(block.items) - 1
        while index >= 0:
            if changed := top_tested(items, index, self._typer, self._is_entered, self._keeps_order):
                # The loop may have taken in the statement before it.
                index -= max(0, len(items) - len(changed))
                items = changed
            index -= 1
        return Block(items)

    def _is_entered(self, part: tree.Node) -> bool:
        """Whether a `goto` or a `case` leads into it from outside."""
        if not isinstance(part, Stmt):
            return False
        labels = [node.name for node in tree.statements(part) if isinstance(node, tree.Label)]
        if not labels:
            return build.has_labels(part)
        own = gotos_in(part)
        return any(own[label] < self._gotos[label] for label in labels)


def _with_updates_in_order(block: Block) -> Block:
    """In `i++, p++` a narrow `i` is cut down only after `p` has moved, but its sum shows that it came first."""
    items = list(block.items)
    for index in reversed(range(1, len(items))):
        first, second = items[index - 1 : index + 1]
        names = [_stepped_variable(first), _stepped_variable(second)]
        if not all(names) or names[0] == names[1]:
            continue
        begins, ends = min(second.origin), max(second.origin)
        if begins < min(first.origin) < ends <= begins + _MAX_BYTES_OF_UPDATES:
            items[index - 1 : index + 1] = second, first
    return Block(tuple(items))


def _stepped_variable(statement: Stmt) -> str:
    """The `i` of `i++` or `i += 4`."""
    match build.as_assignment(statement):
        case (tree.Name(name), tree.Binary("+" | "-", tree.Name(old), tree.Constant())) if statement.origin:
            return name if name == old else ""
    return ""


def _is_test(node: Expr) -> bool:
    return isinstance(node, tree.Binary) and (node.op in COMPARISONS or node.op in ("&&", "||"))


def _as_logic(before: Stmt, branch: tree.If) -> Stmt | None:
    """`x = a; if (x != 0) x = b;` is `x = a && b`, where both are tests."""
    if branch.otherwise or len(branch.then.items) != 1:
        return None
    (inner,) = branch.then.items
    first, second = build.as_assignment(before), build.as_assignment(inner)
    if not first or not second:
        return None
    (target, left), (inner_target, right) = first, second
    if (
        not isinstance(target, tree.Name)
        or text(inner_target) != target.name
        or not (_is_test(left) and _is_test(right))
    ):
        return None
    symbol = {f"{target.name} != 0": "&&", f"{target.name} == 0": "||"}.get(text(branch.condition))
    if not symbol or tree.mentions(right, target.name):
        return None
    origin = before.origin + branch.origin + inner.origin
    return tree.Evaluate(tree.Assign("", target, tree.Binary(symbol, left, right)), origin=origin)
