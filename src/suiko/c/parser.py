"""Declarations and expressions, which need each other: a cast holds a type, and an array's type a size."""

import itertools
from dataclasses import replace
from typing import NamedTuple, NoReturn

from suiko.c import tokens, tree
from suiko.c.printer import BINARY_PRECEDENCE
from suiko.c.scope import Definition, Entity, Scope
from suiko.c.semantics import Typer
from suiko.c.tokens import is_name
from suiko.c.tree import Expr
from suiko.c.types import (
    ANONYMOUS,
    INT,
    VOID,
    Array,
    Float,
    Int,
    Member,
    Pointer,
    Signature,
    Struct,
    Type,
    decayed,
    qualified,
)
from suiko.errors import ParseError

_ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})
_TYPE_STARTS = tokens.BASIC_TYPES | tokens.TAGS | tokens.TYPEOF | tokens.STORAGE | tokens.ATTRIBUTES
_MODE_SIZES = {"QI": 1, "HI": 2, "SI": 4, "DI": 8}
_anonymous_numbers = itertools.count()


class Attributes(NamedTuple):
    packed: bool = False
    align: int = 0
    size: int = 0


class Specifiers(NamedTuple):
    type: Type
    storage: str
    attributes: Attributes


class Parser:
    def __init__(self, text: str, scope: Scope, pack: int = 0) -> None:
        self.text, self.scope, self.pack = text, scope, pack
        self.tokens = [*tokens.tokenize(text), "", ""]
        self.position = 0

    @property
    def next(self) -> str:
        return self.tokens[self.position]

    def take(self) -> str:
        token = self.tokens[self.position]
        if not token:
            self.fail("more text")
        self.position += 1
        return token

    def accept(self, token: str) -> bool:
        found = self.tokens[self.position] == token
        self.position += found
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            self.fail(f"'{token}'")

    def fail(self, wanted: str) -> NoReturn:
        near = " ".join(self.tokens[max(0, self.position - 5) : self.position + 3]).strip()
        raise ParseError(f"expected {wanted} near `{near}`")

    def skip_group(self) -> None:
        self.position = min(tokens.skip_group(self.tokens, self.position), len(self.tokens) - 2)

    def since(self, start: int) -> str:
        return " ".join(self.tokens[start : self.position])

    # Declarations

    def at_type(self, ahead: int = 0) -> bool:
        token = self.tokens[self.position + ahead]
        if token in _TYPE_STARTS or token in tokens.QUALIFIERS:
            return True
        entity = self.scope.lookup(token) if is_name(token) else None
        return entity is not None and entity.kind == "typedef"

    def attributes(self, found: Attributes = Attributes()) -> Attributes:  # noqa: B008
        while self.next in tokens.ATTRIBUTES or self.next in tokens.ASM:
            end = min(tokens.skip_group(self.tokens, self.position + 1), len(self.tokens) - 2)
            while self.position < end:
                word = self.take().strip("_")
                if word == "packed":
                    found = found._replace(packed=True)
                elif word == "aligned":
                    found = found._replace(align=self.constant() if self.accept("(") else 8)
                elif word in _MODE_SIZES:
                    found = found._replace(size=_MODE_SIZES[word])
        return found

    def attributes_since(self, start: int) -> list[str]:
        """As written. Those inside brackets belong to a member or a parameter."""
        found = []
        while start < self.position:
            if self.tokens[start] in tokens.ATTRIBUTES:
                end = tokens.skip_group(self.tokens, start + 1)
                found.append(" ".join(self.tokens[start:end]))
                start = end
            elif self.tokens[start] in ("(", "{", "["):
                start = tokens.skip_group(self.tokens, start)
            else:
                start += 1
        return found

    def specifiers(self) -> Specifiers:
        storage: list[str] = []
        qualifiers: list[str] = []
        words: list[str] = []
        base: Type | None = None
        attributes = Attributes()
        while True:
            token = self.next
            if token in tokens.STORAGE:
                storage.append(self.take())
            elif token in tokens.QUALIFIERS:
                qualifiers.append(tokens.QUALIFIERS[self.take()])
            elif token in tokens.BASIC_TYPES:
                words.append(self.take())
            elif token in tokens.ATTRIBUTES:
                attributes = self.attributes(attributes)
            elif token in tokens.TAGS:
                base = self.tagged()
            elif token in tokens.TYPEOF:
                self.take()
                self.expect("(")
                base = self.type_name() if self.at_type() else Typer(self.scope)(self.expression())
                self.expect(")")
            elif base is None and not words and self.at_type() and (entity := self.scope.lookup(token)):
                base = replace(entity.type, alias=self.take(), qualifiers="")
            else:
                return Specifiers(qualified(base or self.basic_type(words), *qualifiers), " ".join(storage), attributes)

    def basic_type(self, words: list[str]) -> Type:
        alias = " ".join(words)
        if "void" in words:
            return VOID
        if "__builtin_va_list" in words:
            return Pointer(VOID, alias=alias)
        if "float" in words or "double" in words:
            return Float(4 if "float" in words else 8, alias=alias)
        if words == ["char"]:
            return Int(1, self.scope.model.char_signed, "char", alias=alias)
        longs = (4, self.scope.model.long_size, 8)[min(2, words.count("long") + 2 * ("__int64" in words))]
        size = 1 if "char" in words or "_Bool" in words else 2 if "short" in words else longs
        return Int(
            size, "unsigned" not in words and "_Bool" not in words, "long" * (words.count("long") == 1), alias=alias
        )

    def tagged(self) -> Type:
        start, keyword = self.position, self.take()
        attributes = self.attributes()
        tag = self.take() if is_name(self.next) else f"{ANONYMOUS} {next(_anonymous_numbers)}>"
        has_body = self.accept("{")
        if keyword == "enum":
            ctype = self.enumerators(tag, attributes) if has_body else self.enum_type(tag)
            return replace(ctype, alias=self.since(start) if tag.startswith(ANONYMOUS) else f"enum {tag}")
        if not has_body:
            return Struct(tag, keyword == "union")
        members = self.members()
        attributes = self.attributes(attributes)
        max_align = 1 if attributes.packed else self.pack
        self.scope.define(tag, Definition(members, keyword == "union", max_align, attributes.align or 1))
        return Struct(tag, keyword == "union")

    def enum_type(self, tag: str) -> Type:
        self.scope.lookup(tag)  # A context reads declarations on demand.
        entity = self.scope.lookup(f"enum {tag}")
        return entity.type if entity else INT

    def enumerators(self, tag: str, attributes: Attributes) -> Type:
        values = [-1]
        while not self.accept("}"):
            name = self.take()
            self.attributes()
            values.append(self.constant() if self.accept("=") else values[-1] + 1)
            self.scope.entities[name] = Entity("constant", INT, values[-1])
            if self.next != "}":
                self.expect(",")
        ctype = Int(4, True, "enum")
        if self.attributes(attributes).packed or self.scope.model.short_enums:
            signed = min(values[1:], default=0) < 0
            bits = max((value if value >= 0 else ~value).bit_length() for value in values) + signed
            ctype = Int(1 if bits <= 8 else 2 if bits <= 16 else 4, signed, "enum")
        self.scope.entities[f"enum {tag}"] = Entity("typedef", ctype)
        return ctype

    def members(self) -> tuple[Member, ...]:
        members: list[Member] = []
        while not self.accept("}"):
            if self.accept(";"):
                continue
            if self.next.lstrip().startswith("#"):
                self.take()
                continue
            base, _, shared = self.specifiers()
            if self.next == ";" and isinstance(base, Struct) and base.tag.startswith(ANONYMOUS):
                members.append(Member("", base))
            while not self.accept(";"):
                name, ctype = self.declarator(base)
                width = self.constant() if self.accept(":") else None
                attributes = self.attributes(shared)
                align = max(attributes.align, 1 if attributes.packed else self.scope.align_of(ctype))
                members.append(Member(name, ctype, width=width, align=align if any(attributes) else 0))
                if self.next != ";":
                    self.expect(",")
        return tuple(members)

    def declarator(self, ctype: Type) -> tuple[str, Type]:
        self.position += self.next in tokens.CONVENTIONS
        while self.accept("*"):
            ctype = Pointer(ctype)
            while self.next in tokens.QUALIFIERS:
                ctype = qualified(ctype, tokens.QUALIFIERS[self.take()])
            if self.next in tokens.ATTRIBUTES:
                self.attributes()
        if (
            self.next == "("
            and self.tokens[self.position + 1] != ")"
            and (not self.at_type(1) or self.tokens[self.position + 1] in tokens.CONVENTIONS)
        ):
            # What follows the brackets applies first, so read it first.
            inner = self.position + 1
            self.skip_group()
            ctype, end = self.suffixes(ctype), self.position
            self.position = inner
            name, ctype = self.declarator(ctype)
            self.expect(")")
            self.position = end
            return name, ctype
        name = self.take() if is_name(self.next) else ""
        return name, self.suffixes(ctype)

    def suffixes(self, ctype: Type) -> Type:
        if self.accept("["):
            count = None if self.next == "]" else self.constant()
            self.expect("]")
            return Array(self.suffixes(ctype), count)
        if not self.accept("("):
            return ctype
        if self.accept(")"):
            return Signature(ctype, None)
        parameters: list[tuple[str, Type]] = []
        variadic = False
        while not self.accept(")"):
            if self.accept("..."):
                variadic = True
                continue
            if not self.at_type():
                self.fail("a parameter's type")
            name, parameter = self.declarator(self.specifiers()[0])
            self.attributes()
            if parameter != VOID:
                parameters.append((name, decayed(parameter)))
            if self.next != ")":
                self.expect(",")
        return Signature(ctype, tuple(p for _, p in parameters), variadic, tuple(name for name, _ in parameters))

    def type_name(self) -> Type:
        return self.declarator(self.specifiers()[0])[1]

    def declaration(self) -> list[tree.Declare]:
        """Up to its semicolon, or up to the body of a function."""
        start = self.position
        base, storage, shared = self.specifiers()
        shared_prefix = self.attributes_since(start)
        declared: list[tree.Declare] = []
        while not self.accept(";"):
            start = self.position
            self.attributes()
            name, ctype = self.declarator(base)
            prefix = " ".join(shared_prefix + self.attributes_since(start))
            if not name:
                self.fail("a name")
            start = self.position
            if (size := self.attributes(shared).size) and isinstance(ctype, Int):
                ctype = Int(size, ctype.signed)
            suffix = self.since(start)
            self.declare(name, ctype, storage)
            initial = self.initializer() if self.accept("=") else None
            if self.next == "{" and isinstance(ctype, Signature):
                # A function's head keeps all that stands before its type together.
                return [*declared, tree.Declare(name, ctype, None, f"{prefix} {storage}".strip(), suffix)]
            declared.append(tree.Declare(name, ctype, initial, storage, suffix, prefix=prefix))
            if self.next != ";":
                self.expect(",")
        return declared

    def declare(self, name: str, ctype: Type, storage: str) -> None:
        earlier = self.scope.entities.get(name)
        says_less = (isinstance(ctype, Signature) and ctype.parameters is None) or (
            isinstance(ctype, Array) and ctype.count is None
        )
        if not (earlier and says_less):
            self.scope.entities[name] = Entity("typedef" if "typedef" in storage else "object", ctype)

    def initializer(self) -> Expr:
        return self.opaque_group(self.position) if self.next == "{" else self.assignment()

    def opaque_group(self, start: int) -> Expr:
        self.skip_group()
        return tree.Constant(self.since(start))

    # Expressions

    def constant(self) -> int:
        value = Typer(self.scope).constant(self.conditional())
        if value is None:
            self.fail("a constant")
        return value

    def expression(self) -> Expr:
        node = self.assignment()
        while self.accept(","):
            node = tree.Binary(",", node, self.assignment())
        return node

    def assignment(self) -> Expr:
        node = self.conditional()
        return tree.Assign(self.take()[:-1], node, self.assignment()) if self.next in _ASSIGNMENTS else node

    def conditional(self) -> Expr:
        node = self.binary(BINARY_PRECEDENCE["||"])
        if not self.accept("?"):
            return node
        then = self.expression()
        self.expect(":")
        return tree.Conditional(node, then, self.conditional())

    def binary(self, lowest: int) -> Expr:
        node = self.unary()
        while (level := BINARY_PRECEDENCE.get(self.next, 0)) >= lowest:
            node = tree.Binary(self.take(), node, self.binary(level + 1))
        return node

    def unary(self) -> Expr:
        start = self.position
        self.accept("__extension__")
        if self.next in ("-", "+", "~", "!", "*", "&", "++", "--"):
            return tree.Unary(self.take(), self.unary())
        is_size = self.accept("sizeof")
        if self.next != "(" or not self.at_type(1):
            return tree.Unary("sizeof", self.unary()) if is_size else self.postfix(self.primary())
        self.take()
        ctype = self.type_name()
        self.expect(")")
        if self.next == "{":
            return self.postfix(self.opaque_group(start))
        return tree.SizeOf(ctype) if is_size else tree.Cast(ctype, self.unary())

    def postfix(self, node: Expr) -> Expr:
        while True:
            if self.accept("["):
                node = tree.Index(node, self.expression())
                self.expect("]")
            elif self.accept("("):
                arguments = []
                while not self.accept(")"):
                    arguments.append(self.assignment())
                    if self.next != ")":
                        self.expect(",")
                node = tree.Call(node, tuple(arguments))
            elif self.next in (".", "->"):
                arrow = self.take() == "->"
                node = tree.Field(node, self.take(), arrow)
            elif self.next in ("++", "--"):
                node = tree.Postfix(self.take(), node)
            else:
                return node

    def primary(self) -> Expr:
        start, token = self.position, self.next
        if token == "(" and self.tokens[start + 1] == "{":
            return self.opaque_group(start)
        if token in ("__builtin_va_arg", "__builtin_offsetof", "__builtin_alignof", "__alignof__"):
            self.take()
            return self.opaque_group(start)
        if self.accept("("):
            node = self.expression()
            self.expect(")")
            return node
        if is_name(token):
            return tree.Name(self.take())
        if not (token[-1:] in ("'", '"') or token.lstrip(".")[:1].isdigit()):
            self.fail("an expression")
        while self.take().endswith('"') and self.next.endswith('"'):
            pass
        return tree.Constant(self.since(start))
