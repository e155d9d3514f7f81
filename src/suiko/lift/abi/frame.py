"""The stack: which of it is C objects, and which is only variables put aside."""

from dataclasses import dataclass, field
from functools import partial

from suiko.c.types import Pointer, Signature, Struct
from suiko.lift.ir import graph
from suiko.lift.ir.algebra import by_constant, extension, operands, simplified
from suiko.lift.ir.dataflow import Dataflow, blank, sweep
from suiko.lift.ir.webs import split_into_webs
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.state import StackObject, State
from suiko.lift.values.propagate import propagate
from suiko.machine.lowering.operations import (
    RESULT,
    STACK,
    Call,
    Frame,
    Load,
    Op,
    Step,
    Value,
    Var,
    at_address,
    op,
    pair,
    parts,
    rebuild_step,
    step_parts,
    words_of,
)
from suiko.machine.lowering.operators import Operator

_MAX_UNNAMED_BYTES = 1 << 12


def _direct(value: Value | None) -> Frame | None:
    """The place on the stack that a load or store names outright."""
    if type(value) is not Load:
        return None
    address = (operands(value.address, Operator.UNALIGNED) or (value.address,))[0]
    return address if type(address) is Frame else None


@dataclass
class _Word:
    loads: list[tuple[Step, Load]] = field(default_factory=list)
    stores: list[tuple[Step, Load]] = field(default_factory=list)

    @property
    def is_outgoing(self) -> bool:
        """Whether it is where a call takes an argument from."""
        return any(type(step.value) is Call for step, _ in self.loads)

    def shapes(self, accesses: list[tuple[Step, Load]]) -> set[tuple[int, int]]:
        return {((_direct(place) or Frame(0)).offset & 3, min(place.size, 4)) for _, place in accesses}


def separate_frame(state: State) -> None:
    """Finds the objects on the stack, then turns every other slot into a variable."""
    stack, interface = _Stack(state), state.interface
    stack.separate(interface.struct_parameters, interface.signatures, interface.first_unnamed)
    state.frame = state.frame._replace(objects=tuple(stack.objects), unnamed_arguments=stack.unnamed_arguments)


def split_slots(state: State) -> None:
    """A slot, like a register, may hold one variable after another."""
    if any(variable.is_stack_slot for variable in graph.variables(state.blocks)):
        split_into_webs(state.blocks, frozenset(), lambda variable: variable.is_stack_slot)
        propagate(state)


class _Stack:
    def __init__(self, state: State) -> None:
        blocks = self.blocks = state.blocks
        self.setting, self.picks, self.bottom = state.setting, state.picks, state.frame.bottom
        self.flow = Dataflow(blocks)
        self.words: dict[int, _Word] = {}
        self.saved: set[int] = set()
        # Each address that is taken, with the size of the struct that a callee takes it for.
        self.taken = dict(state.frame.copied)
        self.indexed: set[int] = set()
        self.slots: dict[tuple[int, int], Var] = {}
        self.objects: list[StackObject] = []
        # What `...` stands for, if the function reads it.
        self.unnamed_arguments: StackObject | None = None
        self._arguments_start = 0

    def separate(self, parameters: list[StackObject], signatures: dict[int, Signature], unnamed: int | None) -> None:
        """`unnamed` is the word of the arguments at which `...` starts."""
        self._index_from_objects()
        self._align_arguments()
        self._survey(signatures)
        self.objects = list(parameters)
        if unnamed is not None:
            self._find_unnamed_arguments(unnamed)
        self._find_struct_parameters()
        for start in sorted(self.taken):
            if not self.holder(start):
                self.objects.append(self._object_at(start))
        self.objects += self._unaddressed_objects()
        for offset, word in sorted(self.words.items()):
            if not self.holder(offset) and not self.holder(offset + 3) and not self._is_simple(word):
                self.objects.append(StackObject(offset, 4))
        for block in self.blocks:
            block.steps = [new for step in block.steps for new in self._promote(step)]

    def holder(self, offset: int) -> StackObject | None:
        return next((found for found in self.objects if found.start <= offset < found.start + found.size), None)

    def _find_unnamed_arguments(self, word: int) -> None:
        start = self.setting.abi.home(word)
        # The last argument with a name lies in the same row, and a pointer to it may be stepped on to the others.
        self._arguments_start = min(0, start - 4)
        if any(offset >= start - 4 for offset in self.taken) or any(offset >= start for offset in self.words):
            self.unnamed_arguments = StackObject(start, _MAX_UNNAMED_BYTES)
            self.objects.append(self.unnamed_arguments)

    def _find_struct_parameters(self) -> None:
        """With no prototype to say so: floats in a row, stored from the argument registers and loaded back."""
        floats = {
            at for at, word in self.words.items() if 0 <= at < 16 and any(load.floating for _, load in word.loads)
        }
        start, is_open = min(floats, default=0), self.setting.signature(self.setting.function.name) is None
        if is_open and start + 4 in floats and self.setting.abi.has_homes and start not in self.taken:
            size = (0, 12, 8)[self.picks.choose("struct parameter", WHOLE_FUNCTION, 3, 0)]
            self.taken |= {start: size} if size else {}

    def _unaddressed_objects(self) -> list[StackObject]:
        """What is kept on the stack though registers are free: an array or a struct, or any local if unoptimised."""
        traits, found = self.setting.traits, list[StackObject]()
        for offset, word in sorted(self.words.items()):
            if offset >= self._arguments_start or offset in self.saved or word.is_outgoing or not word.stores:
                continue
            for at, size in sorted(word.shapes(word.stores)):
                start, last = offset + at, found[-1] if found else None
                if self.holder(start) or (last and start < last.start + last.size):
                    continue
                if traits.keeps_locals:
                    found.append(StackObject(start, 8 if self._starts_double(word) else size))
                elif traits.spills_only_when_short and not self._is_spill(word):
                    if last and start == last.start + last.size:
                        last.size += size
                    else:
                        found.append(StackObject(start, size))
        return [one for one in found if traits.keeps_locals or self.picks.whether("in memory", WHOLE_FUNCTION, True)]

    def _starts_double(self, word: _Word) -> bool:
        """MIPS I moves a double a word at a time."""
        if any(place.size == 8 or operands(step.value, Operator.FIRST_WORD) for step, place in word.stores):
            return True
        loaded = [step.target for step, _ in word.loads if type(step.target) is Var]
        uses = (part for variable in loaded for read in self.flow.reads.get(variable, ()) for part in parts(read.value))
        return any(words[0] in loaded for use in uses if (words := operands(use, Operator.PAIR)))

    def _index_from_objects(self) -> None:
        """`sp + i` and then a displacement is an element of the array at that displacement."""
        flow = self.flow

        def move(value: Value, step: Step) -> Value:
            displaced = by_constant(value, Operator.ADD)
            definition = displaced and flow.definition(displaced[0])
            if not displaced or not definition or not flow.unchanged(definition.value, definition, step):
                return value
            terms = operands(definition.value, Operator.ADD)
            base = next((term for term in terms if type(term) is Frame and term.offset in pointers), None)
            if base is None:
                return value
            index = terms[terms[0] == base]
            # Modern GCC splits the displacement from a frame pointer in two.
            before = flow.definition(index) if base.offset != self.bottom else None
            is_known = before and flow.unchanged(before.value, before, step)
            index, more = (before and is_known and by_constant(before.value, Operator.ADD)) or (index, 0)
            return op(Operator.ADD, Frame(base.offset + displaced[1] + more), index)

        abi = self.setting.abi
        pointers = {self.bottom} if abi.has_homes else {abi.frame_pointer_offset} - {None}
        if pointers:
            for step in graph.all_steps(self.blocks):
                rebuild_step(step, partial(move, step=step))
            sweep(self.blocks)
            self.flow = Dataflow(self.blocks)

    def _align_arguments(self) -> None:
        """A struct of bytes is copied to the arguments' places as if they were not aligned."""
        for step in graph.all_steps(self.blocks):
            place = _direct(step.target)
            if place and type(step.target) is Load and place.offset % 4 == 0 and place.offset < self.bottom + 16:
                step.target = at_address(step.target, place)

    def _survey(self, signatures: dict[int, Signature]) -> None:
        for step in graph.all_steps(self.blocks):
            evaluated = step_parts(step)
            accesses = [(part, place) for part in evaluated if type(part) is Load and (place := _direct(part))]
            stored = _direct(step.target)
            if stored and type(step.value) is Var and step.value not in self.flow.writes:
                self.saved.add(stored.offset)
                blank(step)
                continue
            taken = [part.offset for part in evaluated if type(part) is Frame]
            for access, place in accesses + ([(step.target, stored)] if stored and type(step.target) is Load else []):
                taken.remove(place.offset)
                for offset in range(place.offset & ~3, place.offset + access.size, 4):
                    word = self.words.setdefault(offset, _Word())
                    (word.stores if access is step.target else word.loads).append((step, access))
            self.indexed.update(arg.offset for arg in operands(step.value, Operator.ADD) if type(arg) is Frame)
            self.taken.update({offset: 0 for offset in taken if offset not in self.taken})
            if type(call := step.value) is Call and call.at in signatures:
                for argument, wanted in zip(
                    call.args[1:], self.setting.passed_types(signatures[call.at]), strict=False
                ):
                    if type(argument) is Frame and isinstance(wanted, Pointer) and isinstance(wanted.to, Struct):
                        size = self.setting.context.size_of(wanted.to) or 0
                        self.taken[argument.offset] = max(self.taken[argument.offset], size)
        self.saved -= {offset for offset, word in self.words.items() if word.stores} | self.taken.keys()

    def _is_spill(self, word: _Word) -> bool:
        """Compilers put a register aside and take it back; or run out of them, and so have saved them all."""
        if not word.loads or not word.stores:
            return False
        if self.setting.traits.spills_to_own_slots:
            put = {step.value.register for step, _ in word.stores if type(step.value) is Var}
            return any(register in self.setting.traits.variable_registers or register == RESULT for register in put)
        scratch = self.setting.abi.clobbered - {self.setting.abi.results[0]}
        places = (self.flow.place[step] for step, _ in word.loads if getattr(step.target, "register", "") in scratch)
        recent = (block.steps[max(0, index - 5) : index] for block, index in places)
        is_around_call = sum(any(type(step.value) is Call for step in steps) for steps in recent) == len(word.loads)
        return (len(self.saved) >= 8 or is_around_call) and word.shapes(word.loads + word.stores) == {(0, 4)}

    def _object_at(self, start: int) -> StackObject:
        abi = self.setting.abi
        if start >= self._arguments_start:
            return StackObject(start, max(4 - start % 4, self.taken[start]), abi.word_at(start))
        wall = min([0, *(offset for offset in self.saved if offset > start)])
        if (unit := self.taken[start]) and start + unit <= wall:
            # GCC leaves no room unused, so what is left over holds more of the same.
            room = min([wall, *(at for at in (*self.taken, *self.words) if at >= start + unit)]) - start
            return StackObject(start, unit if self.setting.traits.reserves_slots_for_locals else room // unit * unit)
        wall = min([wall, *(offset for offset in self.taken if offset > start)])
        used = sorted(offset for offset in self.words if start < offset < wall)
        spill = next((offset for offset in used if self._is_spill(self.words[offset])), wall)
        ends = [spill, wall]
        word = self.words.get(start & ~3, _Word())
        accesses = [place for _, place in word.loads + word.stores]
        if accesses and all(_direct(place) == Frame(start) for place in accesses) and start not in self.indexed:
            # The room above may belong to locals that live in registers.
            last = max(start + place.size for place in accesses)
            while last < spill and (following := last + 3 & ~3) in used:
                last = following + 4
            ends.insert(0 if self.setting.traits.reserves_slots_for_locals else 2, min(last, spill))
        ends = list(dict.fromkeys([*ends, min(wall, start + 4)]))
        return StackObject(start, ends[self.picks.choose("stack object", WHOLE_FUNCTION, len(ends), 0)] - start)

    def _is_simple(self, word: _Word) -> bool:
        """Whether every load reads what one store wrote, or its low end."""
        stored = word.shapes(word.stores)
        if any(operands(place.address, Operator.UNALIGNED) for _, place in word.loads + word.stores):
            return False
        if (0, 4) in stored:
            return all(at == self.setting.low_offset(4, size) for at, size in stored) and (
                len(stored) == 1 or (0, 4) not in word.shapes(word.loads)
            )
        return not stored or all(
            any(size <= whole and at == start + self.setting.low_offset(whole, size) for start, whole in stored)
            for at, size in word.shapes(word.loads)
        )

    def _slot(self, offset: int, size: int) -> tuple[Var, int]:
        """The variable that holds some bytes, and how many bits up in it they are."""
        word = self.words[offset & ~3]
        covering = (shape for shape in word.shapes(word.stores) if shape[0] <= offset & 3 < shape[0] + shape[1])
        at, whole = max(covering, key=lambda shape: shape[1], default=(0, 4))
        key = ((offset & ~3) + at, whole)
        if key not in self.slots:
            self.slots[key] = Var(STACK, home=None if word.is_outgoing else key[0])
        return self.slots[key], 8 * abs((offset & 3) - at - self.setting.low_offset(whole, size))

    def _promote(self, step: Step) -> list[Step]:
        def load(value: Value) -> Value:
            place = _direct(value)
            if not place or type(value) is not Load or self.holder(place.offset):
                return value
            if value.size == 8:
                return pair(self._slot(place.offset, 4)[0], self._slot(place.offset + 4, 4)[0])
            slot, shift = self._slot(place.offset, value.size)
            shifted = simplified(op(Operator.SHR, slot, shift))
            return shifted if value.size == 4 else Op(extension(value.size, value.signed), (shifted,))

        rebuild_step(step, load)
        place = _direct(step.target)
        if not place or type(step.target) is not Load or self.holder(place.offset):
            return [step]
        if step.target.size == 8:
            halves = zip((place.offset, place.offset + 4), words_of(step.value), strict=True)
            return [Step(self._slot(offset, 4)[0], half, step.at, step.origin) for offset, half in halves]
        size, source = step.target.size, getattr(step.value, "register", "")
        loads = {(load.size, load.signed) for _, load in self.words[place.offset & ~3].loads if _direct(load) == place}
        is_passing = source in self.setting.traits.temporary_registers
        if size < 4 and is_passing and len(loads) == 1 and min(loads)[0] == size:
            # A narrow variable that never gets a register is cut down by its store.
            step.value = op(extension(*min(loads)), step.value)
        step.target = self._slot(place.offset, size)[0]
        return [step]
