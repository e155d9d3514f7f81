"""The stack: which of it is C objects, and which is only variables put aside."""

from dataclasses import dataclass, field
from functools import partial

from suiko.c.types import Pointer, Signature, Struct
from suiko.errors import UnsupportedError
from suiko.lift import graph
from suiko.lift.algebra import by_constant, extension, operands, simplified
from suiko.lift.dataflow import Dataflow, blank, sweep
from suiko.lift.picks import Picks
from suiko.lift.setting import Setting
from suiko.lift.sums import split
from suiko.machine.operations import (
    Block,
    Call,
    Const,
    Frame,
    Load,
    Op,
    Routine,
    Step,
    Value,
    Var,
    at_address,
    op,
    pair,
    parts,
    rebuild_step,
    rebuilt,
    step_parts,
    words_of,
)

_MAX_UNNAMED_BYTES = 1 << 12


@dataclass
class StackObject:
    start: int
    size: int
    # The word of the arguments that it is, if it is a parameter.
    word: int | None = None


def resolve_stack_pointer(routine: Routine) -> int:
    """Replace the stack pointer, and any frame pointer, by their values. Gives the lowest."""
    sp, blocks = routine.registers["sp"], routine.blocks
    moves = (step.value for step in graph.all_steps(blocks) if step.target is sp)
    pointers = {sp} | {part for value in moves for part in parts(value) if type(part) is Var}
    entering: dict[Block, dict[Var, Value]] = {blocks[0]: {sp: Frame(0)}}
    pending, lowest = [blocks[0]], 0
    known: dict[Var, Value] = {}

    def resolve(value: Value) -> Value:
        if type(value) is Call and type(stack := known[sp]) is Frame:
            return Call(value.args, value.at, stack.offset)
        if type(value) is Var and value in pointers and type(known.get(value)) is Frame:
            return known[value]
        return simplified(value)

    def evaluate(value: Value) -> Value:
        return known.get(value, value) if type(value) is Var else simplified(value)

    while pending:
        block = pending.pop()
        known = dict(entering[block])
        for step in block.steps:
            rebuild_step(step, resolve)
            if type(step.target) is Var:
                value = rebuilt(step.value, evaluate)
                known.pop(step.target, None)
                if type(value) is Const or type(value) is Frame:
                    known[step.target] = value
                if step.target is sp:
                    if type(value) is not Frame:
                        raise UnsupportedError(f"The stack grows by a computed amount at offset {step.at:#x}.")
                    lowest = min(lowest, value.offset)
        block.steps = [step for step in block.steps if step.target is not sp]
        for successor in block.successors:
            if successor not in entering:
                entering[successor] = {r: v for r, v in known.items() if type(v) is Frame and r in pointers}
                pending.append(successor)
    return lowest


def _direct(value: Value | None) -> Frame | None:
    """The place on the stack that a load or store names outright."""
    if type(value) is not Load:
        return None
    address = (operands(value.address, "unaligned") or (value.address,))[0]
    return address if type(address) is Frame else None


def copied_objects(blocks: list[Block], setting: Setting) -> dict[int, int]:
    """IDO copies a struct through a register that points at it, and reaches all else from the stack pointer.

    Gives their places and sizes.
    """
    flow, found = Dataflow(blocks), dict[int, int]()
    for variable, writes in flow.writes.items() if setting.habits.homes_locals else ():
        if len(writes) == 1 and type(place := writes[0].value) is Frame and variable.register not in ("sp", "s8"):
            accesses = (part for read in flow.reads.get(variable, ()) for part in (read.target, *step_parts(read)))
            sums = ((split(access.address), access) for access in accesses if type(access) is Load)
            ends = [
                total.offset + access.size for total, access in sums if total.base is variable and not total.indices
            ]
            if ends:
                found[place.offset] = max(found.get(place.offset, 0), *ends)
    return found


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


class Stack:
    """Finds the objects, then turns every other slot into a variable."""

    def __init__(
        self, blocks: list[Block], setting: Setting, bottom: int, picks: Picks, copied: dict[int, int]
    ) -> None:
        self.blocks, self.setting, self.bottom, self.picks = blocks, setting, bottom, picks
        self.flow = Dataflow(blocks)
        self.words: dict[int, _Word] = {}
        self.saved: set[int] = set()
        # Each address that is taken, with the size of the struct that a callee takes it for.
        self.taken = dict(copied)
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
            size = (0, 12, 8)[self.picks.choose("struct parameter", 0, 3, 0)]
            self.taken |= {start: size} if size else {}

    def _unaddressed_objects(self) -> list[StackObject]:
        """What is kept on the stack though registers are free: an array or a struct, or any local if unoptimised."""
        habits, found = self.setting.habits, list[StackObject]()
        for offset, word in sorted(self.words.items()):
            if offset >= self._arguments_start or offset in self.saved or word.is_outgoing or not word.stores:
                continue
            for at, size in sorted(word.shapes(word.stores)):
                start, last = offset + at, found[-1] if found else None
                if self.holder(start) or (last and start < last.start + last.size):
                    continue
                if habits.keeps_locals:
                    found.append(StackObject(start, 8 if self._starts_double(word) else size))
                elif habits.merges_tails and not self._is_spill(word):
                    if last and start == last.start + last.size:
                        last.size += size
                    else:
                        found.append(StackObject(start, size))
        return [one for one in found if habits.keeps_locals or self.picks.whether("in memory", one.start, True)]

    def _starts_double(self, word: _Word) -> bool:
        """MIPS I moves a double a word at a time."""
        if any(place.size == 8 or operands(step.value, "first word") for step, place in word.stores):
            return True
        loaded = [step.target for step, _ in word.loads if type(step.target) is Var]
        uses = (part for variable in loaded for read in self.flow.reads.get(variable, ()) for part in parts(read.value))
        return any(words[0] in loaded for use in uses if (words := operands(use, "pair")))

    def _index_from_objects(self) -> None:
        """`sp + i` and then a displacement is an element of the array at that displacement."""
        flow = self.flow

        def move(value: Value, step: Step) -> Value:
            displaced = by_constant(value, "add")
            definition = displaced and flow.definition(displaced[0])
            if not displaced or not definition or not flow.unchanged(definition.value, definition, step):
                return value
            terms = operands(definition.value, "add")
            base = next((term for term in terms if type(term) is Frame and term.offset in pointers), None)
            if base is None:
                return value
            index = terms[terms[0] == base]
            # Modern GCC splits the displacement from a frame pointer in two.
            before = flow.definition(index) if base.offset != self.bottom else None
            is_known = before and flow.unchanged(before.value, before, step)
            index, more = (before and is_known and by_constant(before.value, "add")) or (index, 0)
            return op("add", Frame(base.offset + displaced[1] + more), index)

        # ARM's frame pointer points at the saved link register.
        pointers = (
            {self.bottom} if self.setting.abi.has_homes else {-4} if self.setting.function.isa.name == "arm" else set()
        )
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
            self.indexed.update(arg.offset for arg in operands(step.value, "add") if type(arg) is Frame)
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
        if self.setting.habits.homes_locals:
            put = {step.value.register for step, _ in word.stores if type(step.value) is Var}
            return any(register in self.setting.habits.variable_registers or register == "result" for register in put)
        scratch = self.setting.abi.clobbered - {self.setting.abi.results[0]}
        places = (self.flow.place[step] for step, _ in word.loads if getattr(step.target, "register", "") in scratch)
        recent = (block.steps[max(0, index - 5) : index] for block, index in places)
        is_around_call = sum(any(type(step.value) is Call for step in steps) for steps in recent) == len(word.loads)
        return (len(self.saved) >= 8 or is_around_call) and word.shapes(word.loads + word.stores) == {(0, 4)}

    def _object_at(self, start: int) -> StackObject:
        abi = self.setting.abi
        if start >= self._arguments_start:
            return StackObject(
                start, max(4 - start % 4, self.taken[start]), start // 4 + len(abi.arguments) * (not abi.has_homes)
            )
        wall = min([0, *(offset for offset in self.saved if offset > start)])
        if (unit := self.taken[start]) and start + unit <= wall:
            # GCC leaves no room unused, so what is left over holds more of the same.
            room = min([wall, *(at for at in (*self.taken, *self.words) if at >= start + unit)]) - start
            return StackObject(start, unit if self.setting.habits.homes_locals else room // unit * unit)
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
            ends.insert(0 if self.setting.habits.homes_locals else 2, min(last, spill))
        ends = list(dict.fromkeys([*ends, min(wall, start + 4)]))
        return StackObject(start, ends[self.picks.choose("stack object", start, len(ends), 0)] - start)

    def _is_simple(self, word: _Word) -> bool:
        """Whether every load reads what one store wrote, or its low end."""
        stored = word.shapes(word.stores)
        if any(operands(place.address, "unaligned") for _, place in word.loads + word.stores):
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
            self.slots[key] = Var("stack", home=None if word.is_outgoing else key[0])
        return self.slots[key], 8 * abs((offset & 3) - at - self.setting.low_offset(whole, size))

    def _promote(self, step: Step) -> list[Step]:
        def load(value: Value) -> Value:
            place = _direct(value)
            if not place or type(value) is not Load or self.holder(place.offset):
                return value
            if value.size == 8:
                return pair(self._slot(place.offset, 4)[0], self._slot(place.offset + 4, 4)[0])
            slot, shift = self._slot(place.offset, value.size)
            shifted = simplified(op("shr", slot, shift))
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
        is_passing = any(source in names for names in self.setting.habits.temporaries)
        if size < 4 and is_passing and len(loads) == 1 and min(loads)[0] == size:
            # A narrow variable that never gets a register is cut down by its store.
            step.value = op(extension(*min(loads)), step.value)
        step.target = self._slot(place.offset, size)[0]
        return [step]
