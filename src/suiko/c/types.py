"""C's types, as values. A struct is known by its tag; a scope knows its members."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar


@dataclass(frozen=True, kw_only=True)
class Type:
    """Equality ignores spelling and qualifiers."""

    # A typedef's name or the written specifiers, and the qualifiers written beside them.
    alias: str = field(default="", compare=False)
    qualifiers: str = field(default="", compare=False)
    const: bool = field(default=False, compare=False)
    volatile: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Void(Type):
    pass


@dataclass(frozen=True)
class Int(Type):
    size: int
    signed: bool
    # `long`, `char` or `enum`, which compilers tell from other types of the same size and sign.
    basic: str = field(default="", compare=False)


@dataclass(frozen=True)
class Float(Type):
    size: int


@dataclass(frozen=True)
class Pointer(Type):
    to: Type


@dataclass(frozen=True)
class Array(Type):
    of: Type
    count: int | None


@dataclass(frozen=True)
class Struct(Type):
    tag: str
    is_union: bool = False


@dataclass(frozen=True)
class Signature(Type):
    returns: Type
    # None for a declaration in the old style, `f()`.
    parameters: tuple[Type, ...] | None
    variadic: bool = False
    names: tuple[str, ...] = field(default=(), compare=False)


class Member(NamedTuple):
    name: str
    type: Type
    offset: int = 0
    # For a bit-field: its width, and its first bit counted from the start of the struct in memory order.
    width: int | None = None
    bit: int = 0
    align: int = 0


class Record(NamedTuple):
    members: tuple[Member, ...]
    size: int
    align: int


class DataModel(NamedTuple):
    """Where compilers differ."""

    big_endian: bool = False
    struct_align: int = 1
    wide_align: int = 8
    char_signed: bool = False
    short_enums: bool = False
    pointer_size: int = 4
    long_size: int = 4


VOID = Void()
INT, UNSIGNED = Int(4, True), Int(4, False)
FLOAT, DOUBLE = Float(4), Float(8)
ANONYMOUS = "<anonymous"
AnyType = TypeVar("AnyType", bound=Type)


def qualified(base: AnyType, *qualifiers: str) -> AnyType:
    added = [word for word in ("const", "volatile") if word in qualifiers and not getattr(base, word)]
    if not added:
        return base
    return replace(
        base,
        qualifiers=" ".join([*base.qualifiers.split(), *added]),
        const=base.const or "const" in added,
        volatile=base.volatile or "volatile" in added,
    )


def unqualified(base: AnyType) -> AnyType:
    if not base.const and not base.volatile:
        return base
    in_alias = base.const + base.volatile > len(base.qualifiers.split())
    return replace(base, alias="" if in_alias else base.alias, qualifiers="", const=False, volatile=False)


def decayed(base: Type) -> Type:
    if isinstance(base, Array):
        return Pointer(base.of)
    return Pointer(base) if isinstance(base, Signature) else base


def promoted(base: Type) -> Type:
    return INT if isinstance(base, Int) and base.size < 4 else decayed(base)


def common_type(left: Type, right: Type) -> Type:
    """The usual arithmetic conversions."""
    left, right = promoted(left), promoted(right)
    if isinstance(left, Int) and isinstance(right, Int):
        return max(left, right, key=lambda side: (side.size, not side.signed))
    floats = [side for side in (left, right) if isinstance(side, Float)]
    if floats:
        return max(floats, key=lambda side: side.size)
    return right if isinstance(left, Int) else left


def is_nameable(base: Type) -> bool:
    """Whether the type can be written down again: a struct with neither tag nor typedef cannot."""
    if base.alias:
        return "{" not in base.alias
    if isinstance(base, Pointer | Array):
        return is_nameable(base.to if isinstance(base, Pointer) else base.of)
    if isinstance(base, Signature):
        return all(map(is_nameable, (base.returns, *(base.parameters or ()))))
    return not (isinstance(base, Struct) and base.tag.startswith(ANONYMOUS))


def is_same_type(one: Type, other: Type) -> bool:
    """As a compiler sees it: `long` is not `int`, nor `char` `unsigned char`, and qualifiers count below the top."""
    if one != other:
        return False
    if isinstance(one, Int) and isinstance(other, Int):
        return one.basic == other.basic
    if isinstance(one, Pointer) and isinstance(other, Pointer):
        return (one.to.const, one.to.volatile) == (other.to.const, other.to.volatile) and is_same_type(one.to, other.to)
    if isinstance(one, Signature) and isinstance(other, Signature):
        pairs = zip((one.returns, *(one.parameters or ())), (other.returns, *(other.parameters or ())), strict=True)
        return all(is_same_type(*pair) for pair in pairs)
    return is_same_type(one.of, other.of) if isinstance(one, Array) and isinstance(other, Array) else True


def converts_silently(own: Type, wanted: Type) -> bool:
    """Whether a pointer to one type becomes a pointer to the other with no cast and no warning."""
    inner = own.of if isinstance(own, Array) else own
    if (inner.const and not wanted.const) or (inner.volatile and not wanted.volatile):
        return False
    if isinstance(own, Void) or isinstance(wanted, Void):
        return not isinstance(own, Signature) and not isinstance(wanted, Signature)
    if isinstance(own, Signature) and isinstance(wanted, Signature) and None in (own.parameters, wanted.parameters):
        return is_same_type(own.returns, wanted.returns) and _needs_no_prototype(own) and _needs_no_prototype(wanted)
    return is_same_type(own, wanted)


def _needs_no_prototype(function: Signature) -> bool:
    """`f()` stands for any function with that result, unless a call would widen one of its parameters."""
    is_widened = any(isinstance(ctype, Float) or promoted(ctype) != ctype for ctype in function.parameters or ())
    return not is_widened and not function.variadic
