"""Declarations and expressions, which need each other: a cast holds a type, and an array's type a size."""

import hashlib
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
_PREFIX_OPERATORS = frozenset({"-", "+", "~", "!", "*", "&", "++", "--"})
# They look like calls, but take types.
_TYPE_BUILTINS = frozenset({"__builtin_va_arg", "__builtin_offsetof", "__builtin_alignof", "__alignof__"})
# Of GCC's `mode` attribute.
_MODE_SIZES = {"QI": 1, "HI": 2, "SI": 4, "DI": 8}
# What `aligned` means with no number.
_LARGEST_ALIGNMENT = 8
# Empty tokens after the last, so that looking ahead needs no check.
_END = ("", "")


class Attributes(NamedTuple):
    """Those that change a type's layout. 0 means not given."""

    packed: bool = False
    align: int = 0
    size: int = 0


class Specifiers(NamedTuple):
    type: Type
    storage: str
    attributes: Attributes


def _narrowest_enum(values: list[int]) -> Int:
    """It has a sign only if a value needs one."""
    low, high = min(values, default=0), max(values, default=0)
    is_signed = low < 0
    for size in (1, 2):
        count = 1 << 8 * size
        smallest = -count // 2 if is_signed else 0
        if smallest <= low and high < smallest + count:
            return Int(size, is_signed, "enum")
    return Int(4, is_signed, "enum")


class Parser:
    """Recursive descent, with a method for each rule of C's grammar. What it reads is declared in its scope."""

    def __init__(self, text: str, scope: Scope, pack: int = 0) -> None:
        """`pack` is the alignment that `#pragma pack` has set."""
        self.text, self.scope, self.pack = text, scope, pack
        self.tokens = [*tokens.tokenize(text), *_END]
        self.position = 0
        # The parameters of the old-style definition whose head it has read.
        self.old_style: tuple[tree.Declare, ...] = ()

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

    def group_end(self, opening: int) -> int:
        return min(tokens.skip_group(self.tokens, opening), len(self.tokens) - len(_END))

    def skip_group(self) -> None:
        self.position = self.group_end(self.position)

    def comma_unless(self, closing: str) -> None:
        """After an item of a list."""
        if self.next != closing:
            self.expect(",")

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
            end = self.group_end(self.position + 1)
            while self.position < end:
                word = self.take().strip("_")
                if word == "packed":
                    found = found._replace(packed=True)
                elif word == "aligned":
                    found = found._replace(align=self.constant() if self.accept("(") else _LARGEST_ALIGNMENT)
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
            elif base is None and not words and tokens.is_type_macro(self.tokens, self.position) and self.at_type(2):
                base = self.type_from_macro()
            else:
                return Specifiers(qualified(base or self.basic_type(words), *qualifiers), " ".join(storage), attributes)

    def type_from_macro(self) -> Type:
        """In C that has not been expanded, `RESULT(s32)` is taken to be its argument."""
        macro = self.take()
        self.expect("(")
        start, ctype = self.position, self.type_name()
        alias = f"{macro}({self.since(start)})"
        self.expect(")")
        return replace(ctype, alias=alias, qualifiers="")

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
        is_signed = "unsigned" not in words and "_Bool" not in words
        basic = "long" if words.count("long") == 1 else ""
        return Int(self.integer_size(words), is_signed, basic, alias=alias)

    def integer_size(self, words: list[str]) -> int:
        if "char" in words or "_Bool" in words:
            return 1
        if "short" in words:
            return 2
        if words.count("long") > 1 or "__int64" in words:
            return 8
        return self.scope.model.long_size if "long" in words else 4

    def tagged(self) -> Type:
        """A struct, union or enum, with or without its body."""
        start, keyword = self.position, self.take()
        attributes = self.attributes()
        tag = self.take() if is_name(self.next) else self._anonymous_tag()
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

    def _anonymous_tag(self) -> str:
        """The same in every process, since types are sent to workers, and whatever has been read before."""
        digest = hashlib.blake2b(self.text.encode(errors="replace"), digest_size=8).hexdigest()
        return f"{ANONYMOUS} {digest} {self.position}>"

    def enum_type(self, tag: str) -> Type:
        self.scope.lookup(tag)  # A context reads declarations on demand.
        entity = self.scope.lookup(f"enum {tag}")
        return entity.type if entity else INT

    def enumerators(self, tag: str, attributes: Attributes) -> Type:
        values: list[int] = []
        value = -1
        while not self.accept("}"):
            name = self.take()
            self.attributes()
            value = self.constant() if self.accept("=") else value + 1
            values.append(value)
            self.scope.entities[name] = Entity("constant", INT, value)
            self.comma_unless("}")
        is_short = self.attributes(attributes).packed or self.scope.model.short_enums
        ctype = _narrowest_enum(values) if is_short else Int(4, True, "enum")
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
                members.append(self.member(base, shared))
                self.comma_unless(";")
        return tuple(members)

    def member(self, base: Type, shared: Attributes) -> Member:
        name, ctype = self.declarator(base)
        width = self.constant() if self.accept(":") else None
        attributes = self.attributes(shared)
        if not any(attributes):
            return Member(name, ctype, width=width)
        natural_align = 1 if attributes.packed else self.scope.align_of(ctype)
        return Member(name, ctype, width=width, align=max(attributes.align, natural_align))

    def declarator(self, ctype: Type) -> tuple[str, Type]:
        """The name, which may be empty, and its whole type, from such as `*p[4]`."""
        if self.next in tokens.CONVENTIONS:
            self.take()
        while self.accept("*"):
            ctype = Pointer(ctype)
            while self.next in tokens.QUALIFIERS:
                ctype = qualified(ctype, tokens.QUALIFIERS[self.take()])
            if self.next in tokens.ATTRIBUTES:
                self.attributes()
        if self.next == "(" and not self.at_parameters():
            return self.bracketed_declarator(ctype)
        name = self.take() if is_name(self.next) else ""
        return name, self.suffixes(ctype)

    def at_parameters(self) -> bool:
        """At a bracket, whether it is that of `int (int)` and not that of `int (*p)`."""
        first = self.tokens[self.position + 1]
        return first == ")" or (self.at_type(1) and first not in tokens.CONVENTIONS)

    def bracketed_declarator(self, ctype: Type) -> tuple[str, Type]:
        """In `int (*p)[4]`, what follows the brackets applies to `int` first, so it is read first."""
        inner = self.position + 1
        self.skip_group()
        ctype, end = self.suffixes(ctype), self.position
        self.position = inner
        name, ctype = self.declarator(ctype)
        self.expect(")")
        self.position = end
        return name, ctype

    def suffixes(self, ctype: Type) -> Type:
        """Array sizes, or a list of parameters."""
        if self.accept("["):
            count = None if self.next == "]" else self.constant()
            self.expect("]")
            return Array(self.suffixes(ctype), count)
        return self.parameters(ctype) if self.accept("(") else ctype

    def parameters(self, returns: Type) -> Signature:
        if self.accept(")"):
            return Signature(returns, None)
        if is_name(self.next) and not self.at_type() and self.tokens[self.position + 1] in (",", ")"):
            return self.old_style_parameters(returns)
        names: list[str] = []
        types: list[Type] = []
        variadic = False
        while not self.accept(")"):
            if self.accept("..."):
                variadic = True
                continue
            if not self.at_type():
                self.fail("a parameter's type")
            name, parameter = self.declarator(self.specifiers().type)
            self.attributes()
            if parameter != VOID:
                names.append(name)
                types.append(decayed(parameter))
            self.comma_unless(")")
        return Signature(returns, tuple(types), variadic, tuple(names))

    def old_style_parameters(self, returns: Type) -> Signature:
        """In `f(a, b) short b; {`, a call knows nothing of their types. One that is not declared is an `int`."""
        names = []
        while not self.accept(")"):
            names.append(self.take())
            self.comma_unless(")")
        outer, self.scope = self.scope, self.scope.child()
        declared: dict[str, tree.Declare] = {}
        try:
            while self.at_type():
                declared |= {item.name: tree.altered(item, type=decayed(item.type)) for item in self.declaration()}
        finally:
            self.scope = outer
        if self.next != "{" or not declared.keys() <= set(names):
            self.fail("a parameter's type")
        self.old_style = tuple(declared.get(name) or tree.Declare(name, INT) for name in names)
        return Signature(returns, None)

    def type_name(self) -> Type:
        return self.declarator(self.specifiers().type)[1]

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
            if (
                isinstance(ctype, Array)
                and ctype.count is None
                and self.tokens[self.position : self.position + 2] == ["=", "{"]
            ):
                self.declare(name, replace(ctype, count=self.elements_ahead(ctype.of)), storage)
            initial = self.initializer() if self.accept("=") else None
            if self.next == "{" and isinstance(ctype, Signature):
                # A function's head keeps all that stands before its type together.
                return [*declared, tree.Declare(name, ctype, None, f"{prefix} {storage}".strip(), suffix)]
            declared.append(tree.Declare(name, ctype, initial, storage, suffix, prefix=prefix))
            self.comma_unless(";")
        return declared

    def declare(self, name: str, ctype: Type, storage: str) -> None:
        """`f()` and `a[]` take nothing away from what an earlier declaration has said."""
        lacks_parameters = isinstance(ctype, Signature) and ctype.parameters is None
        lacks_count = isinstance(ctype, Array) and ctype.count is None
        if name in self.scope.entities and (lacks_parameters or lacks_count):
            return
        self.scope.entities[name] = Entity("typedef" if "typedef" in storage else "object", ctype)

    def elements_ahead(self, element: Type) -> int | None:
        """Of the `= { ... }` that comes next. None if it leaves inner braces out, or has an index that is no number."""
        start, index, count = self.position, 0, 0
        self.position += 2
        try:
            while self.next != "}":
                if self.accept("["):
                    index = self.constant()
                    self.expect("]")
                    self.accept("=")
                if isinstance(element, Array | Struct) and self.next != "{" and not self.next.endswith('"'):
                    return None
                while self.next not in (",", "}", ""):
                    self.skip_group()
                self.comma_unless("}")
                index += 1
                count = max(count, index)
        except ParseError:
            return None
        finally:
            self.position = start
        is_a_string = count == 1 and self.tokens[start + 2].endswith('"') and isinstance(element, Int)
        return None if is_a_string else count or None

    def initializer(self) -> Expr:
        return self.opaque_group(self.position) if self.next == "{" else self.assignment()

    def opaque_group(self, start: int) -> Expr:
        """All from `start` to the end of the brackets that come next, kept as text."""
        self.skip_group()
        return tree.Constant(self.since(start))

    # Expressions

    def constant(self) -> int:
        value = Typer(self.scope).constant(self.conditional())
        if value is None:
            self.fail("a constant")
        return value

    def expression(self) -> Expr:
        start, node = self.position, self.assignment()
        while self.accept(","):
            node = self.made(start, tree.Binary(",", node, self.assignment()))
        return node

    def made(self, first: int, node: Expr) -> Expr:
        """Each link of a chain comes here, since no rule returns it. It starts at that token, and ends here."""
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
        """Precedence climbing: it takes the operators that bind at least as tightly as `lowest`."""
        start, node = self.position, self.unary()
        while (level := BINARY_PRECEDENCE.get(self.next, 0)) >= lowest:
            node = self.made(start, tree.Binary(self.take(), node, self.binary(level + 1)))
        return node

    def unary(self) -> Expr:
        start = self.position
        self.accept("__extension__")
        if self.next in _PREFIX_OPERATORS:
            return tree.Unary(self.take(), self.unary())
        is_size = self.accept("sizeof")
        if self.next != "(" or not self.at_type(1):
            return tree.Unary("sizeof", self.unary()) if is_size else self.postfix(start, self.primary())
        self.take()
        ctype = self.type_name()
        self.expect(")")
        if self.next == "{":
            # A compound literal.
            return self.postfix(start, self.opaque_group(start))
        return tree.SizeOf(ctype) if is_size else tree.Cast(ctype, self.unary())

    def postfix(self, start: int, node: Expr) -> Expr:
        while True:
            self.made(start, node)
            if self.accept("["):
                node = tree.Index(node, self.expression())
                self.expect("]")
            elif self.accept("("):
                arguments = []
                while not self.accept(")"):
                    arguments.append(self.assignment())
                    self.comma_unless(")")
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
            # GCC's statement expression.
            return self.opaque_group(start)
        if token in _TYPE_BUILTINS:
            self.take()
            return self.opaque_group(start)
        if self.accept("("):
            node = self.expression()
            self.expect(")")
            return node
        if is_name(token):
            return tree.Name(self.take())
        is_quoted, is_number = token.endswith(("'", '"')), token.lstrip(".")[:1].isdigit()
        if not is_quoted and not is_number:
            self.fail("an expression")
        # Strings that follow one another are one.
        while self.take().endswith('"') and self.next.endswith('"'):
            pass
        return tree.Constant(self.since(start))
