"""What every pass may consult: the function, the context, the ABI and the compiler's habits."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TypeVar

from suiko.c.context import Context
from suiko.c.scope import Scope
from suiko.c.types import Float, Pointer, Signature, Struct, Type
from suiko.habits import Habits
from suiko.lift.paths import Path
from suiko.lift.statics import Static
from suiko.machine.function import Function
from suiko.machine.operations import Abi, Address, Value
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


class Passing(NamedTuple):
    """Where one argument travels."""

    word: int
    words: int
    float_register: str = ""


@dataclass
class Setting:
    function: Function
    context: Context
    habits: Habits
    abi: Abi
    statics: Sequence[Static] = ()
    # Paths through the context's types, which every lift of the function asks for again.
    paths: dict[Hashable, list[Path]] = field(default_factory=dict)
    # For callees that the context lacks, from their own C or code.
    inferred: Mapping[str, Inferred] = field(default_factory=dict)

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
            None if self.context.declares(name) else library(self.habits.size_type).lookup(name)
        )
        return entity.type if entity and entity.kind == "object" else None

    def signature(self, name: str) -> Signature | None:
        ctype = self.declared(name) or (self.inferred[name].signature if name in self.inferred else None)
        return ctype if isinstance(ctype, Signature) else None

    def returns_in_memory(self, signature: Signature) -> bool:
        if not isinstance(signature.returns, Struct):
            return False
        return self.abi.has_homes or (self.context.size_of(signature.returns) or 0) > 4

    def passed_types(self, signature: Signature) -> list[Type]:
        hidden: list[Type] = [Pointer(signature.returns)] if self.returns_in_memory(signature) else []
        return hidden + list(signature.parameters or ())

    def passing(self, types: list[Type], variadic: bool = False, scope: Scope | None = None) -> list[Passing]:
        scope = scope or self.context
        found: list[Passing] = []
        word, floats = 0, [] if variadic else list(self.abi.float_arguments)
        for ctype in types:
            word += word & 1 if scope.align_of(ctype) == 8 else 0
            words = -(-(scope.size_of(ctype) or 4) // 4)
            floats = floats if isinstance(ctype, Float) else []
            found.append(Passing(word, words, floats.pop(0) if floats else ""))
            word += words
        return found

    def by_significance(self, first: Word, second: Word, is_double: bool = False) -> tuple[Word, Word]:
        """The upper and the lower word of 64 bits, given them in memory's order."""
        is_upper_first = self.big_endian or (is_double and self.habits.swaps_double_words)
        return (first, second) if is_upper_first else (second, first)

    def low_offset(self, whole: int, part: int) -> int:
        """Where in a value its least significant bytes are."""
        return whole - part if self.big_endian else 0
