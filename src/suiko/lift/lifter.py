"""The passes, in order. A draft is a pure function of the machine code, the context and the picks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from suiko.c import tree
from suiko.c.context import Context
from suiko.c.types import Signature
from suiko.errors import UnsupportedError
from suiko.habits import Habits
from suiko.lift import (
    bitfields,
    graph,
    inductions,
    layout,
    parameters,
    reuse,
    schedule,
    switches,
    tails,
    unrolling,
    variables,
)
from suiko.lift.caches import restore_cached_loads, restore_repeated
from suiko.lift.calls import Calls, Interface
from suiko.lift.copies import gather_copies, join_wide_stores
from suiko.lift.copy_loops import fold_copy_loops
from suiko.lift.dataflow import sweep
from suiko.lift.display_lists import DisplayLists
from suiko.lift.frame import Stack, copied_objects, resolve_stack_pointer
from suiko.lift.function_writer import FunctionWriter
from suiko.lift.idioms import drop_stack_filling, fold_branches
from suiko.lift.inference import Inference
from suiko.lift.picks import Choice, Key, Picks
from suiko.lift.polish import polished
from suiko.lift.propagate import Propagation
from suiko.lift.setting import Inferred, Setting
from suiko.lift.statics import Static
from suiko.lift.structure import Structure
from suiko.lift.variadics import take_unnamed_arguments
from suiko.lift.webs import split_into_webs
from suiko.machine.arm_lowering import ArmLowering
from suiko.machine.data import ProjectSymbols
from suiko.machine.function import Function
from suiko.machine.lowering import Lowering
from suiko.machine.mips_lowering import MipsLowering
from suiko.machine.operations import Block
from suiko.machine.summary import symbol_name
from suiko.machine.thumb_lowering import ThumbLowering

LOWERINGS: dict[str, type[Lowering]] = {"thumb": ThumbLowering, "arm": ArmLowering, "mips": MipsLowering}
MAX_INSTRUCTIONS = 5000
_MAX_MOVES = 12


class Lifted(NamedTuple):
    unit: tree.Unit
    choices: dict[Key, Choice]


class Lifter:
    def __init__(
        self,
        function: Function,
        context: Context,
        habits: Habits,
        project: ProjectSymbols,
        inferred: Mapping[str, Inferred] | None = None,
        statics: Sequence[Static] = (),
    ) -> None:
        """`inferred` has prototypes for callees that the context lacks. Each is a guess that a pick can drop."""
        if function.isa.name not in LOWERINGS:
            raise UnsupportedError(f"The lifter reads ARM, Thumb and MIPS; {function.name} is {function.isa.name}.")
        if function.instructions > MAX_INSTRUCTIONS:
            raise UnsupportedError(f"{function.name} is over the lifter's limit of {MAX_INSTRUCTIONS} instructions.")
        self._routine = LOWERINGS[function.isa.name](function, project).routine()
        self._setting = Setting(function, context, habits, self._routine.abi, statics)
        self._bottom = resolve_stack_pointer(self._routine)
        self._routine.blocks.insert(0, Block(-1, successors=[self._routine.blocks[0]]))
        graph.tidy(self._routine.blocks)
        fold_branches(self._routine.blocks)
        drop_stack_filling(self._routine.blocks)
        self._turns: dict[int, schedule.Turn] = {}
        if habits.temporaries:
            taken = schedule.taken_for_variables(
                self._routine.blocks, self._routine.abi.clobbered, habits.shared_registers
            )
            self._setting.habits = replace(habits, variable_registers=habits.variable_registers | taken)
            rounds = [[name for name in names if name not in taken] for names in habits.temporaries]
            self._turns = schedule.turns(self._routine.blocks, rounds)
            schedule.order_comparisons(self._routine.blocks, self._turns, not habits.keeps_locals)
        self._pointer_signatures: dict[int, Signature] = {}
        self._inferred = dict(inferred or {})
        # Only a whole pass shows the types of function pointers, which decide what their calls pass.
        self.first, writer = self._lift({})
        self._pointer_signatures, unsuited = writer.pointer_signatures, writer.misdeclared & self._inferred.keys()
        self._inferred = {name: found for name, found in self._inferred.items() if name not in unsuited}
        if self._pointer_signatures or unsuited:
            self.first = self.lift({})

    def lift(self, chosen: Mapping[Key, int]) -> Lifted:
        return self._lift(chosen)[0]

    def _trusted(self, picks: Picks) -> dict[str, Inferred]:
        function = self._setting.function
        first_uses = {symbol_name(function, row): row.offset for row in reversed(function.rows) if row.reference}
        return {
            name: found
            for name, found in self._inferred.items()
            if picks.whether("callee's prototype", first_uses.get(name, 0), True)
        }

    def _lift(self, chosen: Mapping[Key, int]) -> tuple[Lifted, FunctionWriter]:
        setting, picks, blocks = self._setting, Picks(chosen), graph.copied(self._routine.blocks)
        setting.inferred = self._trusted(picks) if self._inferred else {}
        calls = Calls(blocks, self._routine.registers, setting, picks, self._pointer_signatures)
        interface = calls.resolve(self._routine.returns_value, take_unnamed_arguments(blocks, setting, picks))
        tails.unmerge(blocks, setting, picks)
        stack = self._recover_values(blocks, interface, picks)
        layout.join_conditions(blocks, picks)
        inductions.loosen_starts(blocks)
        layout.rotate_loops(blocks)
        inference = Inference(setting, interface, stack, picks, set())
        inference.run(blocks)
        if inference.was_ambiguous:
            inference = Inference(setting, interface, stack, picks, inference.pointers())
            inference.run(blocks)
        writer = FunctionWriter(inference, blocks, self._bottom)
        body = polished(_structured(blocks, writer, picks), writer.typer, picks)
        if setting.habits.homes_locals:
            body = DisplayLists(writer.typer, picks, writer.new_name).restored(body)
        return Lifted(writer.unit(writer.with_aliases(list(body.items))), picks.asked), writer

    def _recover_values(self, blocks: list[Block], interface: Interface, picks: Picks) -> Stack:
        setting, habits = self._setting, self._setting.habits
        split_into_webs(blocks, setting.abi.clobbered, lambda variable: variable.register != "parameter")
        copied = copied_objects(blocks, setting)
        propagation = Propagation(blocks, setting, picks)
        reuse.widen_results(blocks)
        reuse.share_shifts(blocks)
        reuse.restore_steps(blocks, picks)
        propagation.run()
        if habits.homes_locals and fold_copy_loops(blocks):
            split_into_webs(blocks, frozenset(), lambda variable: variable.register not in ("parameter", "stack"))
            sweep(blocks)
            propagation.run()
        stack = Stack(blocks, setting, self._bottom, picks, copied)
        stack.separate(interface.struct_parameters, interface.signatures, interface.first_unnamed)
        parameters.read_from_memory(blocks, interface, stack)
        if stack.slots:
            split_into_webs(blocks, frozenset(), lambda variable: variable.register == "stack")
            propagation.run()
        variables.coalesce(
            blocks,
            picks,
            parameters.fixed_parameters(interface, setting) | {v for v, held in propagation.held.items() if held},
            habits,
        )
        if habits.schedules:
            variables.sink_into_branches(blocks, picks)
        else:
            variables.order_operands(blocks)
        reuse.share_extensions(blocks)
        if habits.reuses_known_values:
            reuse.restore_constants(blocks, picks)
            reuse.restore_starts(blocks, picks)
        reuse.restore_updates(blocks, propagation.stored_constants, propagation.held)
        restore_cached_loads(blocks, picks)
        reuse.restore_bases(blocks, propagation.held)
        propagation.run()
        switches.recover_tables(blocks)
        switches.recover_trees(blocks, picks)
        if habits.homes_locals and unrolling.roll_up(blocks, picks):
            propagation.run()
        if habits.schedules:
            inductions.sink_updates(blocks, picks)
        if self._turns:
            schedule.unschedule(blocks, self._turns, picks)
        gather_copies(blocks, setting, picks)
        join_wide_stores(blocks, setting, picks)
        sweep(blocks)
        reuse.restore_reloads(blocks, habits, picks)
        parameters.adopt_narrow_copies(blocks, interface, setting)
        parameters.join_wide_parameters(blocks, interface, setting)
        variables.Inlining(blocks, setting, picks, propagation.held).run()
        while restore_repeated(blocks, picks):
            variables.Inlining(blocks, setting, picks, propagation.held).run()
        if self._turns:
            schedule.separate_lives(blocks, picks)
        inductions.restore_indices(blocks, picks, habits)
        if habits.merges_tails:
            bitfields.split_writes(blocks, picks)
        graph.tidy(blocks)
        return stack


def _structured(blocks: list[Block], writer: FunctionWriter, picks: Picks) -> list[tree.Stmt]:
    structure = Structure(blocks, writer.writer)
    statements = structure.statements()
    refused: set[tuple[int, int]] = set()
    for _ in range(_MAX_MOVES):
        source, target = next(((s, t) for s, t in structure.gotos if (s.at, t.at) not in refused), (None, None))
        if source is None or target is None:
            break
        order, successors = list(blocks), source.successors
        if picks.whether("avoid goto", target.at, True) and layout.bring_closer(blocks, source, target):
            moved = Structure(blocks, writer.writer)
            moved_statements = moved.statements()
            if len(moved.gotos) < len(structure.gotos):
                structure, statements = moved, moved_statements
                continue
        blocks[:], source.successors = order, successors
        refused.add((source.at, target.at))
    return statements
