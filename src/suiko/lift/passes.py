"""The passes that any compiler's list may name. Each is one function, which its module explains."""

from suiko.lift.abi.calls.resolution import resolve_calls
from suiko.lift.abi.frame.separation import separate_frame
from suiko.lift.abi.frame.slots import split_slots
from suiko.lift.abi.inferred import trust_prototypes
from suiko.lift.abi.memory_parameters import read_parameters_from_memory
from suiko.lift.abi.narrow_parameters import adopt_narrow_copies
from suiko.lift.abi.stack_pointer import resolve_stack_pointer
from suiko.lift.abi.variadics import take_unnamed_arguments
from suiko.lift.abi.wide_parameters import join_wide_parameters
from suiko.lift.control.commas import dissolve_commas
from suiko.lift.control.conditions import join_conditions
from suiko.lift.control.diamonds import fold_diamonds
from suiko.lift.control.else_arms import restore_else_arms
from suiko.lift.control.flags import restore_flags
from suiko.lift.control.gotos import avoid_gotos
from suiko.lift.control.jump_tables import recover_jump_tables
from suiko.lift.control.peeling import rejoin_first_iterations
from suiko.lift.control.returns import split_returns
from suiko.lift.control.rotation import rotate_loops
from suiko.lift.control.selections import restore_else_values
from suiko.lift.control.switch_trees import recover_switch_trees
from suiko.lift.control.tails import unmerge_tails
from suiko.lift.control.threading import unthread_jumps
from suiko.lift.emit.statements import write_statements
from suiko.lift.emit.unit import write_unit
from suiko.lift.polish.aliases import alias_parameters
from suiko.lift.polish.endings import swap_endings
from suiko.lift.polish.folding import fold_increments
from suiko.lift.polish.jumps import drop_idle_jumps, restore_continues
from suiko.lift.polish.selections import fold_selections
from suiko.lift.polish.statements import polish_statements
from suiko.lift.polish.tails import copy_tails
from suiko.lift.types.locals import declare_locals
from suiko.lift.types.seeding import trust_shared_types
from suiko.lift.types.signature import declare_signature
from suiko.lift.values.bit_field_writes import split_bit_field_writes
from suiko.lift.values.branch_idioms import fold_branch_idioms
from suiko.lift.values.caches import restore_cached_loads
from suiko.lift.values.coalescing import coalesce
from suiko.lift.values.copies import gather_copies
from suiko.lift.values.extensions import restore_narrowed_shifts, share_extensions, share_shifts
from suiko.lift.values.halves import split_halves
from suiko.lift.values.initialisers import restore_initialisers
from suiko.lift.values.inlining import inline_values
from suiko.lift.values.known_values import restore_constants, restore_starts
from suiko.lift.values.looping.inductions import restore_indices, sink_updates
from suiko.lift.values.looping.invariants import sink_invariants
from suiko.lift.values.ordering import order_operands, sink_into_branches
from suiko.lift.values.pointers import loosen_starts, restore_bases, restore_stepped_addresses, restore_stepped_pointers
from suiko.lift.values.propagate import propagate, propagate_again
from suiko.lift.values.reloads import restore_reloads, restore_updates
from suiko.lift.values.repeated import restore_repeated, restore_repeated_addresses
from suiko.lift.values.webs import split_registers
from suiko.lift.values.wide import join_wide_stores, widen_results

__all__ = [
    "adopt_narrow_copies",
    "alias_parameters",
    "avoid_gotos",
    "coalesce",
    "copy_tails",
    "declare_locals",
    "declare_signature",
    "dissolve_commas",
    "drop_idle_jumps",
    "fold_branch_idioms",
    "fold_diamonds",
    "fold_increments",
    "fold_selections",
    "gather_copies",
    "inline_values",
    "join_conditions",
    "join_wide_parameters",
    "join_wide_stores",
    "loosen_starts",
    "order_operands",
    "polish_statements",
    "propagate",
    "propagate_again",
    "read_parameters_from_memory",
    "recover_jump_tables",
    "recover_switch_trees",
    "rejoin_first_iterations",
    "resolve_calls",
    "resolve_stack_pointer",
    "restore_bases",
    "restore_cached_loads",
    "restore_constants",
    "restore_continues",
    "restore_else_arms",
    "restore_else_values",
    "restore_flags",
    "restore_indices",
    "restore_initialisers",
    "restore_narrowed_shifts",
    "restore_reloads",
    "restore_repeated",
    "restore_repeated_addresses",
    "restore_starts",
    "restore_stepped_addresses",
    "restore_stepped_pointers",
    "restore_updates",
    "rotate_loops",
    "separate_frame",
    "share_extensions",
    "share_shifts",
    "sink_into_branches",
    "sink_invariants",
    "sink_updates",
    "split_bit_field_writes",
    "split_halves",
    "split_registers",
    "split_returns",
    "split_slots",
    "swap_endings",
    "take_unnamed_arguments",
    "trust_prototypes",
    "trust_shared_types",
    "unmerge_tails",
    "unthread_jumps",
    "widen_results",
    "write_statements",
    "write_unit",
]
