"""What every pass may consult: the function, the context, the ABI and the compiler's traits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TypeVar

from suiko.c.context import Context
from suiko.c.member_paths import Paths
from suiko.c.scope import Scope
from suiko.c.types import Float, Pointer, Signature, Struct, Type
from suiko.lift.shared import Shared
from suiko.lift.statics import Static
from suiko.lift.traits import Traits
from suiko.machine.function import Function
from suiko.machine.lowering.abi import WORD, Abi, Passing, Shape
from suiko.machine.lowering.operations import Address, Entry, Value
from suiko.machine.references import named

Word = TypeVar("Word")

# Compilers know these, and object to any other prototype; the rest are their own helpers.
_LIBRARY = """
void *memcpy(void *, const void *, size_t); void *memset(void *, int, size_t);
int memcmp(const void *, const void *, size_t); char *strcpy(char *, const char *);
int strcmp(const char *, const char *); size_t strlen(const char *); int abs(int);
float sqrtf(float); float fabsf(float); double sqrt(double); double fabs(double);
long long __muldi3(long long, long long), __divdi3(long long, long long), __moddi3(long long, long long);
long long __ashldi3(long long, int), __ashrdi3(long long, int), __negdi2(long long);
long long __ll_mul(long long, long long), __ll_div(long long, long long), __ll_rem(long long, long long);
long long __ll_lshift(long long, long long), __ll_rshift(long long, long long);
long long __udivdi3(long long, long long), __umoddi3(long long, long long), __lshrdi3(long long, int);
long long __ull_div(long long, long long), __ull_rem(long long, long long), __ull_rshift(long long, long long);
"""


@cache
def library(size_type: str) -> Context:
    return Context(_LIBRARY.replace("size_t", size_type))


class Inferred(NamedTuple):
    signature: Signature
    # From code, a word that is only passed on could be of any type.
    is_from_code: bool


@dataclass(frozen=True)
class Setting:
    function: Function
    context: Context
    traits: Traits
    abi: Abi
    # Through the context's types. Every lift of the function asks for the same ones again.
    paths: Paths
    statics: Sequence[Static] = ()
    # For callees that the context lacks, from their own C or code.
    inferred: Mapping[str, Inferred] = field(default_factory=dict)
    shared: Shared | None = None
    # For calls through a pointer, by their offsets.
    pointer_signatures: Mapping[int, Signature] = field(default_factory=dict)

    @property
    def big_endian(self) -> bool:
        return self.context.model.big_endian

    def name_of(self, value: Value) -> str:
        if type(value) is not Address:
            return ""
        symbol, addend = named(self.function.file, value.symbol, value.offset)
        return symbol.name if addend in (0, 1) else ""

    def declared(self, name: str) -> Type | None:
        entity = self.context.lookup(name) or (
            None if self.context.declares(name) else library(self.traits.size_type).lookup(name)
        )
        return entity.type if entity and entity.kind == "object" else None

    def signature(self, name: str) -> Signature | None:
        ctype = self.declared(name) or (self.inferred[name].signature if name in self.inferred else None)
        return ctype if isinstance(ctype, Signature) else None

    def returns_in_memory(self, signature: Signature) -> bool:
        if not isinstance(signature.returns, Struct):
            return False
        return (self.context.size_of(signature.returns) or WORD) > self.abi.largest_struct_in_register

    def passed_types(self, signature: Signature) -> list[Type]:
        hidden: list[Type] = [Pointer(signature.returns)] if self.returns_in_memory(signature) else []
        return hidden + list(signature.parameters or ())

    def passing(self, types: list[Type], variadic: bool = False, scope: Scope | None = None) -> list[Passing]:
        scope = scope or self.context
        shapes = [Shape(scope.size_of(t) or WORD, scope.align_of(t), isinstance(t, Float)) for t in types]
        return self.abi.place(shapes, variadic)

    def parameter_types(self) -> dict[Entry, Type]:
        """The function's own, by where they arrive. Empty if it has no prototype."""
        declared = self.signature(self.function.name)
        if not declared or declared.parameters is None:
            return {}
        types = self.passed_types(declared)
        return {Entry(place.word): ctype for ctype, place in zip(types, self.passing(types), strict=True)}

    def by_significance(self, first: Word, second: Word, is_double: bool = False) -> tuple[Word, Word]:
        """The upper and the lower word of 64 bits, given them in memory's order."""
        is_upper_first = self.big_endian or (is_double and self.traits.swaps_double_words)
        return (first, second) if is_upper_first else (second, first)

    def low_offset(self, whole: int, part: int) -> int:
        """Where in a value its least significant bytes are."""
        return whole - part if self.big_endian else 0
