"""Pointer variables that constant folding hides, or would hide."""

from dataclasses import dataclass, field
from typing import NamedTuple

from suiko.lift.ir import graph
from suiko.lift.ir.accesses import accesses_at
from suiko.lift.ir.algebra import by_constant, increment, operands
from suiko.lift.ir.dataflow import Dataflow
from suiko.lift.ir.sums import is_absolute, is_address_like
from suiko.lift.state import State
from suiko.machine.lowering.abi import WORD
from suiko.machine.lowering.operations import Address, Call, Load, Step, Var, op, substitute
from suiko.machine.lowering.operators import Operator

# A region of memory starts at a multiple of this, and no struct is as large.
_REGION_ALIGNMENT = 0x10000


@dataclass
class _Chain:
    """Steps that each add the same amount to what the one before left in a register."""

    amount: int
    steps: list[Step] = field(default_factory=list)


def restore_stepped_pointers(state: State) -> None:
    """A pointer that is stepped along in its register, and stored through at each stop, is one variable.

    source          compiled                restored
    *p++ = a;       u32[s0.1] = a           u32[s0.1] = a
                    s0.2 = s0.1 + 4         s0.1 = s0.1 + 4
    *p++ = b;       u32[s0.2] = b           u32[s0.1] = b
                    s0.3 = s0.2 + 4         s0.1 = s0.1 + 4

    Left apart, they would become `p[0] = a; p[1] = b`.
    """
    flow = Dataflow(state.blocks)
    for pointer, chain in _chains(flow).items():
        copies = [read for read in flow.reads_of(pointer) if _takes_old_value(read, pointer, state)]
        is_copied = any(not _starts_a_sum(copy, flow) for copy in copies)
        if len(chain.steps) == 1 and (not is_copied or _leads_to_a_member(chain.steps[0], chain.amount, flow)):
            continue
        # A compiler makes such chains by itself to reach neighbouring small members, but with small steps.
        if state.picks.whether("stepped", chain.steps[0].at, is_copied or chain.amount >= WORD):
            renamed = {step.target: pointer for step in chain.steps if type(step.target) is Var}
            for step in graph.all_steps(state.blocks):
                substitute(step, renamed)
            for step in chain.steps:
                step.target = pointer


def _leads_to_a_member(step: Step, amount: int, flow: Dataflow) -> bool:
    """To one that is out of a load's reach: the step is an odd one, or only serves to get at what lies there."""
    if amount <= WORD or type(step.target) is not Var:
        return False
    return bool(amount % WORD) or all(accesses_at(read, step.target) for read in flow.reads_of(step.target))


def _takes_old_value(read: Step, pointer: Var, state: State) -> bool:
    """A copy from a scratch register to one that lasts is no `p++`: the scratch register is then free to be reused."""
    if read.value is not pointer:
        return False
    abi = state.setting.abi
    return not (type(read.target) is Var and read.target.register in abi.saved and pointer.register in abi.clobbered)


def _starts_a_sum(copy: Step, flow: Dataflow) -> bool:
    """Thumb adds a large offset in two steps: a copy, and then the sum in the copy's register."""
    reads = flow.reads_of(copy.target)
    return len(reads) == 1 and by_constant(reads[0].value, Operator.ADD) is not None


def _chains(flow: Dataflow) -> dict[Var, _Chain]:
    """By the variable that each starts from."""
    chains: dict[Var, _Chain] = {}
    starts: dict[Var, Var] = {}
    for step in graph.all_steps(flow.blocks):
        new, added = step.target, by_constant(step.value, Operator.ADD)
        if type(new) is not Var or not added or step.implicit:
            continue
        old = added.operand
        if type(old) is not Var or old.register != new.register:
            continue
        if not flow.definition(new) or not flow.definition(old) or not _is_stored_through(old, flow):
            continue
        start = starts.get(old, old)
        chain = chains.setdefault(start, _Chain(added.constant))
        if chain.amount == added.constant:
            chain.steps.append(step)
            starts[new] = start
    return chains


def _is_stored_through(pointer: Var, flow: Dataflow) -> bool:
    """Itself, or a copy of it."""
    names = {pointer}
    for read in flow.reads_of(pointer):
        if read.value is pointer and type(read.target) is Var:
            names.add(read.target)
    for name in names:
        for read in flow.reads_of(name):
            if type(read.target) is Load and name in read.target.variables:
                return True
    return False


def restore_stepped_addresses(state: State) -> None:
    """A fixed address that is kept over a call, and then added to in its register, is a variable's first value.

    source                      compiled                    restored
    u8 *vram = BG_VRAM;         r7.1 = 0x6000000            r7.1 = 0x6000000
    draw(vram);                 call &draw(r7.1)            call &draw(r7.1)
    vram += 0x180;              r7.2 = r7.1 + 0x180         r7.1 = r7.1 + 0x180

    Left apart, each would be folded to a number.
    """
    flow, saved = Dataflow(state.blocks), state.setting.abi.saved
    firsts: dict[Var, Var] = {}
    for step in graph.all_steps(state.blocks):
        new, terms = step.target, operands(step.value, Operator.ADD)
        old = terms[0] if terms else None
        if type(new) is not Var or type(old) is not Var or new.register != old.register or old.register not in saved:
            continue
        before = flow.definition(old)
        if not before or not flow.definition(new) or step.implicit:
            continue
        is_fixed = type(before.value) is Address or is_address_like(before.value)
        was_passed = any(type(other.value) is Call for other in flow.between(before, step))
        is_used_before = any(read is not step for read in flow.reads_of(old))
        is_member = all(accesses_at(read, new) for read in flow.reads_of(new))
        may_start = is_fixed and was_passed and is_used_before and not is_member
        if old in firsts or (may_start and state.picks.whether("stepped", step.at, default=True)):
            firsts[new] = firsts.get(old, old)
    for step in graph.all_steps(state.blocks) if firsts else ():
        substitute(step, firsts)
        if type(step.target) is Var:
            step.target = firsts.get(step.target, step.target)


class _Base(NamedTuple):
    """A pointer that is a number plus the start of a region of memory."""

    number: Var
    region: int


class _Member(NamedTuple):
    """A step that computes an address at some offset from a base."""

    step: Step
    offset: int


def restore_bases(state: State) -> None:
    """A pointer that is made by adding a fixed address has its members' offsets folded into that address.

    source                              compiled                restored
    p = (Thing *)(0x3000000 + gData);   r0 = u16[&gData]        r0 = u16[&gData]
                                        r4 = r0 + 0x3000000     base = r0 + 0x3000000; r4 = base
    show(&p->speed);                    r1 = r0 + 0x300001c     r1 = base + 28
    """
    flow = Dataflow(state.blocks)
    for base, members in _members_by_base(flow).items():
        load = flow.definition(base.number)
        if not load or type(load.value) is not Load or all(member.offset == 0 for member in members):
            continue
        pointer = Var("base")
        state.held[pointer] = True
        first = members[0].step
        assignment = Step(pointer, op(Operator.ADD, base.number, base.region), first.at, first.origin)
        # It goes where it is first needed, or if that is on only one of the paths, right after the load.
        if all(flow.precedes(first, member.step) for member in members[1:]):
            steps = flow.block_of(first).steps
            steps.insert(steps.index(first), assignment)
        else:
            steps = flow.block_of(load).steps
            steps.insert(steps.index(load) + 1, assignment)
        for step, offset in members:
            step.value = op(Operator.ADD, pointer, offset) if offset else pointer


def _members_by_base(flow: Dataflow) -> dict[_Base, list[_Member]]:
    members: dict[_Base, list[_Member]] = {}
    for step in graph.all_steps(flow.blocks):
        added = by_constant(step.value, Operator.ADD)
        if not added or not is_absolute(step.value):
            continue
        number, address = added
        if type(number) is Var and flow.definition(number) and type(step.target) is Var:
            offset = address % _REGION_ALIGNMENT
            members.setdefault(_Base(number, address - offset), []).append(_Member(step, offset))
    return members


def loosen_starts(state: State) -> None:
    """A pointer that steps from the start of a struct may point at its first member, not at the struct.

    source                      compiled            restored
    u32 *word = &command->w0;   word = command      word = command + 0
    ... word++;                 word = word + 4     word = word + 4

    Type inference gives both sides of a copy one type, but leaves the type of a sum open.
    """
    stepped = set()
    copies = []
    for step in graph.all_steps(state.blocks):
        if type(step.value) is Var:
            copies.append(step)
        elif type(step.target) is Var and increment(step) is not None:
            stepped.add(step.target)
    for copy in copies:
        if type(copy.target) is Var and copy.target in stepped:
            copy.value = op(Operator.ADD, copy.value, 0)
