"""Merges variables that are copies of each other."""

from suiko.lift.ir import graph
from suiko.lift.ir.dataflow import Dataflow, sweep
from suiko.lift.ir.interference import Interference
from suiko.lift.state import State
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import ON_ENTRY, Call, Op, Step, Var, is_float_register


def coalesce(state: State) -> None:
    """Makes one variable of two that are copied to each other and never differ.

    source                  compiled                restored
    void f(Thing *p) {      s1 = p
        ... visit(p);       call visit(s1)          call visit(p)
        p++;                s1 = s1 + 48            p = p + 48

    Propagation has removed the copies whose target is set only once. These are the rest.
    """
    _Coalescing(state).run()
    sweep(state.blocks)


def inherit_home(kept: Var, dropped: Var) -> None:
    """A variable takes over the stack slot of one that it replaces, unless that lies among the caller's arguments."""
    if kept.home is None and dropped.home is not None and dropped.home < 0:
        kept.home = dropped.home


class _Coalescing:
    def __init__(self, state: State) -> None:
        self._blocks, self._picks = state.blocks, state.picks
        self._abi, self._schedules = state.setting.abi, state.setting.traits.schedules
        self._flow = Dataflow(state.blocks)
        self._interference = Interference(state.blocks)
        self._kept_apart = _fixed_parameters(state) | {variable for variable, is_held in state.held.items() if is_held}
        makes_calls = any(type(step.value) is Call for step in graph.all_steps(state.blocks))
        self._moves_parameters = makes_calls or not state.setting.traits.leaves_parameters_in_place

    def run(self) -> None:
        for step in graph.all_steps(self._blocks):
            target, source = step.target, step.value
            if updated := self._updated_in_place(step):
                assert type(target) is Var
                if self._picks.whether("same variable", step.at, default=True):
                    self._merge(kept=target, dropped=updated)
                continue
            if type(target) is not Var or type(source) is not Var or not self._could_be_one(target, source):
                continue
            # A copy on entry is the lifter's own.
            is_likely = self._is_likely_one(target, source, step)
            if step.at == ON_ENTRY or self._picks.whether("same variable", step.at, is_likely):
                if target.is_parameter:
                    self._merge(kept=target, dropped=source)
                else:
                    self._merge(kept=source, dropped=target)

    def _updated_in_place(self, step: Step) -> Var | None:
        """The `x` of `x &= a` in a branch, where every path from its first value changes it in its register."""
        new, flow = step.target, self._flow
        if self._schedules or type(new) is not Var or type(step.value) is not Op or len(flow.writes_of(new)) < 2:
            return None
        for old in step.value.variables:
            if old is new or old.register != new.register or old.is_parameter or old in self._kept_apart:
                continue
            is_from_earlier = not any(flow.in_one_block(write, step) for write in flow.writes_of(old))
            if flow.writes_of(old) and is_from_earlier and self._interference.can_join(new, [old]):
                return old
        return None

    def _could_be_one(self, target: Var, source: Var) -> bool:
        if target is source or target in self._kept_apart or source in self._kept_apart:
            return False
        if not self._flow.writes_of(source) or (source.is_parameter and target.is_parameter):
            return False
        # A value that is computed only to be copied is left to `inline_values`.
        is_only_copied = self._flow.definition(source) and len(self._flow.reads_of(source)) == 1
        if is_only_copied and not (source.is_parameter or target.is_parameter):
            return False
        return self._interference.can_merge(target, source)

    def _is_likely_one(self, target: Var, source: Var, copy: Step) -> bool:
        """Whether the compiler had a reason of its own for the copy: a spill, or getting a parameter out of the way."""
        if source.is_stack_slot or target.is_stack_slot or source.register == target.register:
            return True
        if self._is_on_its_way(source, target, copy):
            return True
        if not (source.is_parameter or target.is_parameter) or self._flow.block_of(copy) is not self._blocks[0]:
            return False
        # A float that arrives in a word has to be moved before it can be computed with.
        is_float_moved = is_float_register(target.register) and len(self._flow.reads_of(source)) == 1
        return self._moves_parameters or is_float_moved

    def _is_on_its_way(self, source: Var, target: Var, copy: Step) -> bool:
        """Some registers cannot be computed in, so a value is made in a scratch register and moved at once."""
        definition = self._flow.definition(source)
        if definition is None or target.register not in self._abi.saved or source.register not in self._abi.clobbered:
            return False
        return self._flow.are_adjacent(definition, copy) and not self._schedules

    def _merge(self, kept: Var, dropped: Var) -> None:
        kept.partial = kept.partial or dropped.partial
        if not dropped.is_stack_slot:
            kept.moved_to = dropped.register
        inherit_home(kept, dropped)
        self._interference.merge(kept, dropped)
        self._flow = Dataflow(self._blocks)


def _fixed_parameters(state: State) -> set[Var]:
    """Those that cannot also hold whatever else their register does: any but a word, and the address of a result."""
    interface, setting = state.interface, state.setting
    has_hidden_pointer = interface.declared is not None and setting.returns_in_memory(interface.declared)
    fixed = set()
    for entry, ctype in setting.parameter_types().items():
        is_hidden_pointer = has_hidden_pointer and entry.word == 0
        if entry in interface.parameters and (is_hidden_pointer or setting.context.size_of(ctype) != WORD):
            fixed.add(interface.parameters[entry])
    return fixed
