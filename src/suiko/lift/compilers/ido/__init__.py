"""IDO 5.3 and 7.1, SGI's compiler for the N64."""

from dataclasses import replace

from suiko import habits
from suiko.lift import passes
from suiko.lift.compilers.ido import (
    conversions,
    copies,
    copy_loops,
    display_lists,
    frame,
    indices,
    schedule,
    slot_filling,
    temporaries,
)
from suiko.lift.compilers.ido.unrolling import rolling
from suiko.lift.runner import Profile
from suiko.lift.traits import Traits, VaStart

_TRAITS = Traits(
    size_type=habits.IDO.size_type,
    schedules=True,
    calls_before_operands=True,
    calls_before_targets=True,
    variable_registers=frozenset({"v0", "v1", "f0", "f2", *(f"s{number}" for number in range(9))}),
    temporary_registers=frozenset(name for pool in habits.IDO.temporaries for name in pool),
    leaves_parameters_in_place=True,
    fills_result_registers_first=True,
    updates_in_place=True,
    keeps_floats_in_one_register=True,
    reserves_slots_for_locals=True,
    stores_unused_parameters=True,
    spills_to_own_slots=True,
    loads_follow_casts=True,
    splits_wide_constants=True,
    may_omit_result=True,
    needs_intrinsic_pragma=True,
    va_start=VaStart.AFTER_LAST_PARAMETER,
)

OPTIMISED = Profile(
    _TRAITS,
    ir_passes=(
        # While variables are still registers
        passes.resolve_stack_pointer,
        passes.fold_branch_idioms,
        frame.drop_stack_filling,
        temporaries.rank_temporaries,
        temporaries.order_comparisons,
        passes.trust_prototypes,
        passes.take_unnamed_arguments,
        passes.resolve_calls,
        passes.split_returns,
        # Registers and stack slots become variables
        passes.split_registers,
        frame.find_copied_objects,
        passes.widen_results,
        passes.share_shifts,
        passes.restore_stepped_pointers,
        passes.propagate,
        conversions.drop_sign_checks,
        slot_filling.rejoin_extensions,
        slot_filling.restore_offsets,
        copy_loops.fold_copy_loops,
        passes.separate_frame,
        frame.restore_spilled_constants,
        passes.read_parameters_from_memory,
        passes.split_slots,
        slot_filling.restore_hoisted_arms,
        passes.coalesce,
        passes.sink_into_branches,
        # What the compiler reused, the source said again
        passes.share_extensions,
        passes.restore_cached_loads,
        passes.restore_bases,
        passes.propagate_again,
        # Statements that the compiler spread over several steps
        passes.recover_jump_tables,
        passes.recover_switch_trees,
        rolling.roll_up_loops,
        passes.sink_updates,
        schedule.unschedule,
        copies.gather_copies,
        passes.join_wide_stores,
        passes.restore_reloads,
        passes.adopt_narrow_copies,
        passes.join_wide_parameters,
        # Steps become expressions
        passes.inline_values,
        passes.restore_repeated,
        schedule.separate_lives,
        indices.restore_indices,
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
        passes.polish_statements,
        passes.restore_continues,
        display_lists.restore_display_lists,
        passes.alias_parameters,
        passes.write_unit,
    ),
)
UNOPTIMISED = replace(OPTIMISED, traits=replace(_TRAITS, keeps_locals=True, variable_registers=frozenset()))
