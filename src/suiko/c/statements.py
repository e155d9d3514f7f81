"""Statements, and whole candidates."""

from contextlib import suppress
from functools import cached_property
from itertools import pairwise

from suiko.c import tokens, tree
from suiko.c.outline import Span, outline
from suiko.c.parser import Parser
from suiko.c.scope import Scope
from suiko.c.tree import Block, Expr, Stmt
from suiko.c.types import Signature, is_nameable
from suiko.errors import ParseError

# What works on a tree recurses into it, with up to four frames of Python's stack for each level.
_MAX_TREE_DEPTH = 200
# A statement takes two levels, its own and its block's.
_TOO_DEEP = "it is nested too deeply, over the limit of about 100 statements or brackets, or 200 operators"


class StatementParser(Parser):
    @cached_property
    def starts_line(self) -> list[bool]:
        """For each token, whether it is the first on its line. IDO can tell statements that share one."""
        starts = [match.start() for match in tokens.TOKEN.finditer(self.text)]
        found = ["\n" in self.text[before:at] for before, at in pairwise([0, *starts])]
        return found + [True] * (len(self.tokens) - len(found))

    def function(self) -> tree.Function:
        head = self.declaration()[-1]
        if not isinstance(head.type, Signature):
            self.fail("a function")
        before = self.tokens[: self.tokens.index(head.name)]
        convention = next((word for word in before if word in tokens.CONVENTIONS), "")
        self.scope = self.scope.child()
        parameters = self.old_style or tuple(map(tree.Declare, head.type.names, head.type.parameters or ()))
        for parameter in parameters:
            self.declare(parameter.name, parameter.type, "")
        signature, body = head.type, self.body()
        return tree.Function(
            head.name,
            signature.returns,
            parameters,
            body,
            signature.variadic,
            head.storage,
            convention,
            bool(self.old_style),
        )

    def body(self) -> Block:
        """Always a block, with or without braces."""
        items: list[Stmt] = []
        if not self.accept("{"):
            # One statement, with any labels before it. A lone semicolon is an empty block.
            while not items or isinstance(items[-1], tree.Label | tree.Case):
                items += self.statement() or [Block(())]
            is_empty = isinstance(items[0], Block) and not items[0].items
            return Block(() if is_empty else tuple(items))
        outer, self.scope = self.scope, self.scope.child()
        while not self.accept("}"):
            shares_line = bool(items) and not self.starts_line[self.position]
            for item in self.statement():
                # Nothing else has seen the node yet.
                item.shares_line = shares_line
                items.append(item)
        self.scope = outer
        return Block(tuple(items))

    def bracketed(self) -> Expr:
        self.expect("(")
        node = self.expression()
        self.expect(")")
        return node

    def optional(self, end: str) -> Expr | None:
        node = None if self.next == end else self.expression()
        self.expect(end)
        return node

    def statement(self) -> list[Stmt]:
        start, token = self.position, self.next
        if tokens.is_name(token) and self.tokens[start + 1] == ":":
            self.position += 2
            return [tree.Label(token)]
        if token == "{":
            return [self.body()]
        if self.at_type():
            return self.local_declaration()
        if token in tokens.ASM:
            while self.take() != ";":
                pass
            return [tree.Verbatim(self.since(start))]
        if token in tokens.KEYWORDS and token != "sizeof":
            return [self.control(self.take())]
        value = self.optional(";")
        return [tree.Evaluate(value)] if value else []

    def local_declaration(self) -> list[Stmt]:
        """One that defines a type stays text, since the tree has no node for that."""
        start = self.position
        declared = self.declaration()
        words = self.tokens[start : self.position]
        before_initialiser = words[: words.index("=")] if "=" in words else words
        if declared and "{" not in before_initialiser and all(is_nameable(item.type) for item in declared):
            return [*declared]
        return [tree.Verbatim(self.since(start))]

    def for_loop(self) -> Stmt:
        """With a declaration at its start, it is a block of that and the loop."""
        self.expect("(")
        declared = self.declaration() if self.at_type() else []
        start = None if declared else self.optional(";")
        condition = self.optional(";")
        step = self.optional(")")
        loop = tree.Loop("for", condition, self.body(), start, step)
        return Block((*declared, loop)) if declared else loop

    def control(self, keyword: str) -> Stmt:
        match keyword:
            case "if":
                return tree.If(self.bracketed(), self.body(), self.body() if self.accept("else") else None)
            case "while":
                return tree.Loop("while", self.bracketed(), self.body())
            case "do":
                body = self.body()
                self.expect("while")
                return tree.Loop("do", self.optional(";"), body)
            case "for":
                return self.for_loop()
            case "switch":
                return tree.Switch(self.bracketed(), self.body())
            case "case" | "default":
                return tree.Case(self.optional(":"))
            case "return":
                return tree.Return(self.optional(";"))
            case "break" | "continue" | "goto":
                jump = tree.Jump(keyword, self.take() if keyword == "goto" else "")
                self.expect(";")
                return jump
        raise ParseError(f"`{keyword}` cannot start a statement")


def _preamble_item(span: Span, scope: Scope) -> Stmt:
    """Plain declarations become nodes, which rewrites can retype."""
    with suppress(ParseError):
        parser = Parser(span.text, scope)
        declared, words = parser.declaration(), parser.tokens
        if not tokens.ATTRIBUTES.isdisjoint(words):
            return tree.Verbatim(span.text, span.names)
        if len(declared) == 1 and "{" not in words and "typedef" not in words:
            return declared[0]
        if not declared and words[0] == "struct" and words.count("{") == 1 and words[1] in scope.definitions:
            members = scope.definitions[words[1]].members
            return tree.StructDefinition(words[1], tuple(tree.Declare(m.name, m.type, width=m.width) for m in members))
    return tree.Verbatim(span.text, span.names)


def _require_shallow(level: list[tree.Node]) -> None:
    """A chain of operators is read in a loop, so a tree can be deeper than the parser has ever been."""
    for _ in range(_MAX_TREE_DEPTH):
        level = [child for node in level for child in tree.children(node)]
    if level:
        raise ParseError(_TOO_DEEP)


def parse_candidate(text: str, name: str, context: Scope) -> tuple[tree.Unit, Scope]:
    """The candidate, and the scope of the declarations before its function."""
    scope = context.child()
    preamble: list[Stmt] = []
    function = None
    try:
        for span in outline(text):
            if span.is_function and span.names[-1:] == (name,):
                function = StatementParser(span.text, scope.child()).function()
            else:
                preamble.append(_preamble_item(span, scope))
    except RecursionError:
        raise ParseError(_TOO_DEEP) from None
    if function is None:
        raise ParseError(f"the candidate does not define {name}")
    _require_shallow([function, *preamble])
    return tree.Unit(Block(tuple(preamble)), function), scope
