"""agbcc: GCC 2.95 for the Game Boy Advance. It has no scheduler, so the code keeps the order of the source."""

from dataclasses import replace

from suiko import habits
from suiko.lift import passes
from suiko.lift.compilers import gcc2

_TRAITS = replace(
    gcc2.OPTIMISED.traits,
    size_type=habits.AGBCC.size_type,
    schedules=False,
    hoists_after_counter=True,
    swaps_endings=True,
    parking_registers=frozenset({"r8", "r9", "r10", "r11", "r12"}),
    keeps_index_apart=True,
    shares_element_addresses=True,
    adds_word_offsets_first=True,
    swaps_double_words=True,
)

OPTIMISED = replace(gcc2.OPTIMISED, traits=_TRAITS).replacing(
    {
        # With no delay slots and no scheduler, nothing was moved up; and the order of operands shows.
        passes.sink_into_branches: passes.order_operands,
        passes.sink_updates: None,
    }
)
UNOPTIMISED = gcc2.unoptimised(OPTIMISED)
