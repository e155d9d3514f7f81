"""What each family of compilers does, as data."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Habits:
    name: str
    size_type: str = "unsigned int"
    # Instructions are reordered, so their order says little about the source's.
    schedules: bool = False
    # Registers that hold named variables and shared subexpressions, never a passing value.
    variable_registers: frozenset[str] = frozenset()
    # Registers for passing values, in the order that they are handed out; and those that variables can take over.
    temporaries: tuple[tuple[str, ...], ...] = ()
    shared_registers: tuple[tuple[str, ...], ...] = ()
    # Every local takes stack space, in order of declaration from the top, even one kept in a register.
    homes_locals: bool = False
    # Comparisons and right shifts of narrow unsigned values are done unsigned, not as `int`.
    shortens: bool = False
    # A register known to equal a constant is used in the constant's place.
    reuses_known_values: bool = False
    # Identical ends of branches are merged.
    merges_tails: bool = False
    # A call is evaluated before the other operands of its expression, and before an assignment's left side.
    calls_before_operands: bool = False
    calls_before_targets: bool = False
    # A double has its upper word first, though the machine is little-endian.
    swaps_double_words: bool = False
    # Every local lives on the stack, and a register only ever holds a passing value.
    keeps_locals: bool = False

    def unoptimised(self) -> "Habits":
        return replace(self, keeps_locals=True, variable_registers=frozenset(), shared_registers=(), merges_tails=False)


AGBCC = Habits(
    "agbcc",
    size_type="unsigned long",
    swaps_double_words=True,
    shortens=True,
    reuses_known_values=True,
    merges_tails=True,
    calls_before_operands=True,
)
GCC2 = Habits(
    "gcc2", schedules=True, shortens=True, reuses_known_values=True, merges_tails=True, calls_before_operands=True
)
IDO = Habits(
    "ido",
    schedules=True,
    variable_registers=frozenset({"v0", "v1", "f0", "f2", *(f"s{n}" for n in range(9))}),
    temporaries=(("t6", "t7", "t8", "t9", "t0", "t1", "t2", "t3", "t4", "t5"), ("f4", "f6", "f8", "f10", "f16", "f18")),
    shared_registers=(("t0", "t1", "t2", "t3", "t4", "t5"), ("f16", "f18")),
    homes_locals=True,
    calls_before_operands=True,
    calls_before_targets=True,
)
MODERN = Habits("modern", schedules=True, shortens=True)
