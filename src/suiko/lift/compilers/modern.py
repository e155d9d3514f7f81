"""GCC since version 3, and Clang. Their code shows little of the source's form, so few passes look for it."""

from dataclasses import replace

from suiko import habits
from suiko.lift import passes
from suiko.lift.compilers import gcc2
from suiko.lift.traits import Traits

_TRAITS = Traits(size_type=habits.MODERN.size_type, schedules=True, shortens=True, masks_bit_fields_as_int=True)

OPTIMISED = replace(gcc2.OPTIMISED, traits=_TRAITS).replacing(
    {
        passes.unmerge_tails: passes.split_returns,
        passes.restore_else_arms: None,
        passes.restore_else_values: None,
        passes.rejoin_first_iterations: None,
        passes.restore_constants: None,
        passes.restore_starts: None,
        passes.restore_updates: None,
        passes.split_halves: None,
        passes.split_bit_field_writes: None,
    }
)
