"""Tells the assignment of a small struct from assignments to its members, by the temporaries that they pass through.

    thing->speed = *v;        lw $t7, 0x0($a1)        u96[block(arg0 + 28)] = u96[block(arg1)]
                              sw $t7, 0x1C($a0)
                              lw $t6, 0x4($a1)
                              sw $t6, 0x20($a0)
                              lw $t7, 0x8($a1)
                              sw $t7, 0x24($a0)

Three statements would have taken t6, t7 and t8, in that order.
"""

from suiko.lift.state import State
from suiko.lift.values import copies
from suiko.machine.lowering.operations import Var


def gather_copies(state: State) -> None:
    """Turns runs of loads and stores back into struct assignments and struct arguments."""
    copies.gather_copies(state, _looks_like_one_assignment)


def _looks_like_one_assignment(moves: list[copies.Move]) -> bool:
    first, *later = [move.load.target.register for move in moves if type(move.load.target) is Var]
    if first in later:
        return True  # A copy alternates between two registers.
    if first == "at":
        return True  # Only a copy is given the assembler's own register.
    # Of a copy's two registers, the later one is used first. But t0 is the one that follows t9.
    second = later[0]
    return first > second and (first, second) != ("t9", "t0")
