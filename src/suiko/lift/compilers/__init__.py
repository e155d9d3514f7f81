"""What the lifter knows of each compiler: its traits, its list of passes, and any passes of its own."""

from suiko import habits
from suiko.habits import Habits
from suiko.lift.compilers import agbcc, gcc2, ido, modern, unknown
from suiko.lift.runner import Profile

PROFILES = {
    habits.AGBCC: agbcc.OPTIMISED,
    habits.AGBCC.unoptimised(): agbcc.UNOPTIMISED,
    habits.GCC2: gcc2.OPTIMISED,
    habits.GCC2.unoptimised(): gcc2.UNOPTIMISED,
    habits.IDO: ido.OPTIMISED,
    habits.IDO.unoptimised(): ido.UNOPTIMISED,
    habits.MODERN: modern.OPTIMISED,
}


def profile_of(compiler: Habits) -> Profile:
    return PROFILES.get(compiler, unknown.OPTIMISED)
