"""Which family a compiler belongs to, and the few facts about it that matter outside the lifter."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Habits:
    name: str
    size_type: str = "unsigned int"
    # Registers for passing values, in the order that they are handed out. Integers and floats have a pool each.
    temporaries: tuple[tuple[str, ...], ...] = ()
    # Without being told to, it may inline a function that it has seen, or use what it learned from it.
    looks_across_functions: bool = False
    # Now and then its code for a function, and the place of its statics, depend on the functions before it.
    carries_state: bool = False
    optimises: bool = True

    def unoptimised(self) -> "Habits":
        return replace(self, optimises=False)


AGBCC = Habits("agbcc", size_type="unsigned long")
GCC2 = Habits("gcc2")
IDO = Habits(
    "ido",
    temporaries=(("t6", "t7", "t8", "t9", "t0", "t1", "t2", "t3", "t4", "t5"), ("f4", "f6", "f8", "f10", "f16", "f18")),
    carries_state=True,
)
# GCC since version 3, and Clang.
MODERN = Habits("modern", looks_across_functions=True)
UNKNOWN = Habits("unknown", looks_across_functions=True)
