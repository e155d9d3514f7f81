"""Says a number as the size or the length of something that the function has.

frog = Alloc(0x54);              frog = Alloc(sizeof(Frog));
Clear(&a->box, 8);               Clear(&a->box, sizeof(a->box));
for (i = 0; i < 6; i++) a[i]     for (i = 0; i < COUNT(a); i++) a[i]
"""

from collections.abc import Iterator
from functools import cached_property

from suiko.c import tree
from suiko.c.printer import text
from suiko.c.semantics import Typer
from suiko.c.tree import Expr
from suiko.c.types import Array, Pointer, Struct, Type, Void, decayed, is_nameable, unqualified
from suiko.macros.definitions import Definitions
from suiko.macros.numbers.spellings import SIZE
from suiko.macros.numbers.vocabulary import Vocabulary
from suiko.macros.places import Places
from suiko.macros.sighting import BLANK, LIMITS
from suiko.macros.terms import without_casts
from suiko.macros.usage import ANYWHERE, Usage, refined

# A number that is exactly the size of what is beside it needs only this chance from its place.
_LIKELY_SIZE, _LIKELY_COUNT = 0.25, 0.2
_BOUNDS = ("<", "<=", "!=", ">", ">=", "%")


class Sizes:
    """For one function."""

    def __init__(self, definitions: Definitions, usage: Usage, places: Places, typer: Typer) -> None:
        self._definitions, self._usage, self._places, self._typer = definitions, usage, places, typer

    def ways(self, node: Expr, value: int, vocabulary: Vocabulary) -> list[Expr]:
        if value <= 1:
            return []
        if size := self._size(node, value, vocabulary):
            return [size]
        if count := self._count(node, value, vocabulary):
            # A size has no sign, which changes a comparison.
            return [count, tree.Cast(self._typer.scope.integer(4, signed=True), count)]
        return []

    def of_the_same_call(self, node: Expr, value: int, vocabulary: Vocabulary) -> Expr | None:
        """The size of what its call makes, or is given. That is surer than any name for the number."""
        call, size_of = self._places.parent[node], self._typer.scope.size_of
        if not isinstance(call, tree.Call) or value <= 1:
            return None
        if (made := self._allocated(call)) and size_of(made) == value:
            return tree.SizeOf(made)
        for argument in map(without_casts, call.arguments):
            whole = argument.operand if isinstance(argument, tree.Unary) and argument.op == "&" else argument
            if isinstance(self._typer(whole), Struct | Array) and size_of(self._typer(whole)) == value:
                return tree.Unary("sizeof", whole) if vocabulary.chance_of_family(SIZE) >= _LIKELY_SIZE else None
        return None

    def _size(self, node: Expr, value: int, vocabulary: Vocabulary) -> Expr | None:
        """That of the one struct of that size that another argument, or else a local, is or points to."""
        if vocabulary.chance_of_family(SIZE) < _LIKELY_SIZE:
            return None
        call = self._places.parent[node]
        for pointers in (call.arguments if isinstance(call, tree.Call) else (), map(tree.Name, self._places.locals)):
            structs = {struct for pointer in pointers if (struct := _struct_of(self._typer(without_casts(pointer))))}
            if len(fitting := [struct for struct in structs if self._typer.scope.size_of(struct) == value]) == 1:
                return tree.SizeOf(fitting[0])
        return None

    def _allocated(self, call: tree.Call) -> Struct | None:
        """The struct that a `void *` result is taken for."""
        result, user = self._typer(call), self._places.parent[call]
        if not isinstance(result, Pointer) or not isinstance(result.to, Void):
            return None
        if isinstance(user, tree.Assign | tree.Cast):
            return _struct_of(self._typer(user))
        return _struct_of(user.type) if isinstance(user, tree.Declare) else None

    @cached_property
    def _counting_macros(self) -> list[str]:
        """Those in use that divide one size by another."""
        names = [form.removesuffix(f"({BLANK})") for form in self._usage.at(ANYWHERE) if form.endswith(f"({BLANK})")]
        return [name for name in names if _is_a_count(self._definitions.tokens(f"{name}({BLANK})"))]

    @cached_property
    def _counting_macro(self) -> str:
        """Of several, which say the same, the one that is usual here."""
        chances = dict.fromkeys(self._counting_macros, 0.0)
        for circle in self._usage.circles:
            counts = {name: circle.at(ANYWHERE)[f"{name}({BLANK})"] for name in chances}
            doubt = 0 if circle is self._usage else 1
            chances = {name: refined(chances[name], counts[name], sum(counts.values()), doubt) for name in chances}
        return max(chances, key=chances.__getitem__, default="")

    def _counts_in_loops(self) -> bool:
        """Whether loops have such a macro for their limit, and not a plain number."""
        chance = 0.5
        for circle in self._usage.circles:
            counts = circle.at(LIMITS)
            votes = sum(counts[f"{name}({BLANK})"] for name in self._counting_macros)
            chance = refined(chance, votes, votes + counts[BLANK], 2)
        return chance >= _LIKELY_COUNT

    def _counted(self, node: Expr, vocabulary: Vocabulary) -> Iterator[Expr]:
        """What the number may be the length of."""
        parent = self._places.parent[node]
        if isinstance(parent, tree.Call):
            if sum(vocabulary.chance_of_family(f"{name}(") for name in self._counting_macros) >= _LIKELY_COUNT:
                yield from map(without_casts, parent.arguments)
        elif isinstance(parent, tree.Binary) and parent.op in _BOUNDS and self._counts_in_loops():
            yield from self._bounded(parent)

    def _bounded(self, bound: tree.Binary) -> Iterator[Expr]:
        """The arrays whose index it bounds: in a loop, as in `a[n % 6]`, or in a test."""
        places, user = self._places, self._places.parent[bound]
        # A named constant is as usual in a test, or where a pointer walks the array. There it takes the file's word.
        is_habit = any(f"{self._counting_macro}({BLANK})" in circle.at(ANYWHERE) for circle in self._usage.circles[1:])
        index = text(bound if bound.op == "%" else bound.left)
        is_a_test = bound.op != "%" and not isinstance(user, tree.Loop)
        for node in (places.expressions if is_habit else ()) if is_a_test else tree.walk(user):
            if isinstance(node, tree.Index) and text(node.index) == index:
                yield node.base
        if is_habit and isinstance(user, tree.Loop):
            steps = [step for step in tree.walk(user) if isinstance(step, tree.Postfix)]
            yield from (start for step in steps for start in places.values.get(text(step.operand), ()))

    def _count(self, node: Expr, value: int, vocabulary: Vocabulary) -> Expr | None:
        arrays = {}
        for array in self._counted(node, vocabulary):
            ctype = self._typer(array)
            if isinstance(ctype, Array) and ctype.count == value and "[" not in text(array):
                arrays[text(array)] = array
        if len(arrays) != 1 or not self._counting_macro:
            return None
        return tree.Call(tree.Name(self._counting_macro), tuple(arrays.values()))


def _is_a_count(tokens: list[str]) -> bool:
    return tokens.count("sizeof") == tokens.count(BLANK) == 2 and "/" in tokens and tokens.count("[") <= 1


def _struct_of(ctype: Type) -> Struct | None:
    """The one that it is, or points to."""
    ctype = decayed(ctype)
    ctype = ctype.to if isinstance(ctype, Pointer) else ctype
    return unqualified(ctype) if isinstance(ctype, Struct) and is_nameable(ctype) else None
