"""GCC 2, as the N64 and the PlayStation used it."""

from dataclasses import replace

from suiko import habits
from suiko.lift import passes
from suiko.lift.runner import Profile
from suiko.lift.traits import Traits, VaStart

OPTIMISED = Profile(
    Traits(
        size_type=habits.GCC2.size_type,
        schedules=True,
        calls_before_operands=True,
        calls_before_targets=True,
        spills_only_when_short=True,
        halves_switches=True,
        updates_in_place=True,
        keeps_variables_in_one_register=True,
        keeps_global_pointers=True,
        shortens=True,
        makes_byte_constants_positive=True,
        masks_bit_fields_as_int=True,
        may_omit_result=True,
        va_start=VaStart.BUILTIN_NEXT_ARG,
    ),
    ir_passes=(
        # While variables are still registers
        passes.resolve_stack_pointer,
        passes.fold_branch_idioms,
        passes.trust_prototypes,
        passes.take_unnamed_arguments,
        passes.resolve_calls,
        passes.unmerge_tails,
        passes.restore_else_arms,
        # Registers and stack slots become variables
        passes.split_registers,
        passes.widen_results,
        passes.share_shifts,
        passes.restore_stepped_pointers,
        passes.restore_stepped_addresses,
        passes.restore_initialisers,
        passes.propagate,
        passes.separate_frame,
        passes.read_parameters_from_memory,
        passes.split_slots,
        passes.coalesce,
        passes.sink_into_branches,
        # What the compiler reused, the source said again
        passes.restore_narrowed_shifts,
        passes.share_extensions,
        passes.restore_constants,
        passes.restore_starts,
        passes.restore_updates,
        passes.restore_cached_loads,
        passes.restore_bases,
        passes.propagate_again,
        # Statements that the compiler spread over several steps
        passes.restore_else_values,
        passes.restore_repeated_addresses,
        passes.recover_jump_tables,
        passes.recover_switch_trees,
        passes.sink_updates,
        passes.gather_copies,
        passes.join_wide_stores,
        passes.restore_reloads,
        passes.adopt_narrow_copies,
        passes.join_wide_parameters,
        # Steps become expressions
        passes.inline_values,
        passes.restore_repeated,
        passes.restore_indices,
        passes.split_halves,
        passes.split_bit_field_writes,
        passes.rejoin_first_iterations,
        passes.sink_invariants,
        passes.unthread_jumps,
        passes.restore_flags,
        passes.fold_diamonds,
        passes.join_conditions,
        passes.dissolve_commas,
        passes.loosen_starts,
        passes.rotate_loops,
        passes.trust_shared_types,
    ),
    c_passes=(
        passes.declare_signature,
        passes.declare_locals,
        passes.avoid_gotos,
        passes.write_statements,
        passes.drop_idle_jumps,
        passes.copy_tails,
        passes.polish_statements,
        passes.fold_increments,
        passes.fold_selections,
        passes.swap_endings,
        passes.restore_continues,
        passes.alias_parameters,
        passes.write_unit,
    ),
)


def unoptimised(profile: Profile) -> Profile:
    """Every local is on the stack, and neither tails nor stores are merged."""
    traits = replace(
        profile.traits,
        keeps_locals=True,
        spills_only_when_short=False,
        makes_byte_constants_positive=False,
        swaps_endings=False,
    )
    return replace(profile, traits=traits).replacing(
        {
            passes.unmerge_tails: passes.split_returns,
            passes.restore_else_arms: None,
            passes.split_bit_field_writes: None,
        }
    )


UNOPTIMISED = unoptimised(OPTIMISED)
