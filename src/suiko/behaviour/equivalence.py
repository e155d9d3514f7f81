"""Looks for an input on which two functions differ."""

import random
import time
from collections.abc import Hashable, Iterator
from itertools import islice, zip_longest
from typing import Literal

from suiko.behaviour.finding import Behaviour, Lessons, Limits, SavedInput
from suiko.behaviour.image import DATA, Addresses, Image
from suiko.behaviour.inputs import HEAP, HEAP_END, Inputs, Knowledge, interesting_numbers
from suiko.behaviour.interface import Interface
from suiko.behaviour.machine import Machine
from suiko.behaviour.memory import ON_STACK, Event, Memory, are_alike
from suiko.errors import UnsupportedError
from suiko.machine.data import ProjectSymbols
from suiko.machine.differences import constants
from suiko.machine.function import Function
from suiko.machine.isa import Flow, signed
from suiko.machine.summary import summarise

MIN_COVERAGE, _MIN_TRIALS = 0.9, 20
# It takes more if time ran out, since then few inputs are no sign that each was a long one.
_MIN_TRIALS_IN_HASTE = 100
# While some code has not run, there are up to this many times as many trials.
_PERSISTENCE = 4
# In instructions.
_WORK_PER_TRIAL, _SHORT_TRIAL = 1500, 1000
_FRESH_SHARE, _CLOBBERING_SHARE, _MAX_SHOWN_INPUTS = 0.25, 0.2, 24


class _Comparison:
    def __init__(self, target: Function, candidate: Function, interface: Interface, project: ProjectSymbols) -> None:
        self._interface = interface
        self.addresses = addresses = Addresses((target, candidate), project)
        images = [Image(target, candidate, addresses), Image(candidate, target, addresses)]
        self.machines = [Machine(image, addresses, interface) for image in images]
        changeable = (
            start for start, name in addresses.names.items() if start >= DATA and not interface.is_constant(name)
        )
        self._variables = {start >> 18 for start in changeable}
        taken = (address for name, address in addresses.stubs.items() if name in addresses.taken)
        self.symbols = [
            *(address + (target.isa.name == "thumb") for address in taken),
            *(at for at, name in addresses.names.items() if name),
        ]
        numbers = (number & 0xFFFF_FFFF for side in (target, candidate) for row in constants(side) for number in row)
        spans = self.machines[0].processor.hardware
        self._named_hardware = {at for at in (*numbers, *addresses.absolute) if any(at in span for span in spans)}
        self.edges: list[set[tuple[int, int, int]]] = [set(), set()]
        # Whether a difference was seen that may be the test's own doing.
        self.has_doubts = False

    def trial(self, inputs: Inputs, instructions: int) -> tuple[bool, str]:
        """Whether it counts, and the difference if there is one."""
        initial: dict[tuple[int, int], int] = {}
        endings = []
        for machine, patience in zip(self.machines, (instructions, 20 * instructions), strict=True):
            memory = Memory(
                machine.image, inputs, initial, machine.processor.hardware, self._variables, self._named_hardware
            )
            endings.append(machine.run(memory, inputs, patience))
            if endings[0] != "returned":
                return False, ""
        if difference := next(self._differences(inputs, endings[1]), "") or self._needs_alignment(inputs):
            if any(self.addresses.is_in_doubt(address) for address, _ in initial):
                self.has_doubts = True
                return False, ""
            return (False, "") if self._overruns_a_variable(inputs) else (True, difference)
        if endings[1] == "returned":
            for edges, machine in zip(self.edges, self.machines, strict=True):
                edges |= machine.edges
        return endings[1] == "returned", ""

    def _overruns_a_variable(self, inputs: Inputs) -> bool:
        """Whether an input points at a global, and is followed past its end. C does not allow such an input.

        A compiler knows that a `double *` cannot point at a `float`, and so may move a load across a store to that.
        """
        for value, _ in inputs.taken.values():
            size = self._interface.size_of(self.addresses.names.get(value, ""))
            if size and any(machine.memory.has_touched(value + size) for machine in self.machines):
                return True
        return False

    def _needs_alignment(self, inputs: Inputs) -> str:
        ours, theirs = (machine.memory for machine in self.machines)
        words = (ours.loose_words - ours.aligned_words) & theirs.aligned_words
        if not words:
            return ""
        return f"The candidate needs {self._place(min(words), inputs)} to be aligned, but the target does not."

    def _differences(self, inputs: Inputs, ending: str) -> Iterator[str]:
        memories = [machine.memory for machine in self.machines]
        written: list[dict[int, int]] = [{}, {}]
        epoch = 0
        for ours, theirs in zip_longest(*(memory.events for memory in memories)):
            if theirs is None:
                # A fault of its own may come of an input that C does not allow, which only it happens to notice.
                yield from ["The target returns, but the candidate does not."] * (ending == "endless")
                return
            if ours[:3] != theirs[:3]:
                yield f"The target {self._told(ours, inputs)}, but the candidate {self._told(theirs, inputs)}."
            for side, event in zip(written, (ours, theirs), strict=True):
                side.update(event.writes)
            for at in sorted(ours.writes.keys() | theirs.writes.keys()):
                left, right = (
                    side[at] if at in side else m.before(at, epoch) for side, m in zip(written, memories, strict=True)
                )
                if not are_alike(left, right):
                    where = f"When both {self._told(ours, inputs, True)}, the byte at {self._place(at, inputs)}"
                    yield f"{where} is {left & 0xFF:#04x} in the target and {right & 0xFF:#04x} in the candidate."
            if ours.kind == "call" and inputs.clobbers:
                epoch += 1
                written = [
                    {at: byte for at, byte in side.items() if at >> 18 not in self._variables} for side in written
                ]

    def _told(self, event: Event, inputs: Inputs, is_plural: bool = False) -> str:
        subject = event.subject if isinstance(event.subject, str) else self._place(event.subject, inputs)
        values = ", ".join(self._value(value, inputs) for value in event.values[event.kind.startswith("hardware") :])
        if is_plural:
            return "return" if event.kind == "return" else f"call {subject}"
        return {
            "call": f"calls {subject}({values})",
            "return": f"returns {values}".strip(),
            "hardware read": f"reads {event.values[:1] and event.values[0]} bytes of the hardware at {subject}",
            "hardware write": f"writes {values} to the hardware at {subject}",
        }[event.kind]

    def _value(self, value: object, inputs: Inputs) -> str:
        if isinstance(value, tuple) and value[0] == ON_STACK:
            return "a buffer" + f" of {' '.join(f'{b:02x}' for b in value[1:33])}" * (len(value) > 1)
        if not isinstance(value, int):
            return value.hex() if isinstance(value, bytes) else str(value)
        return str(signed(value)) if abs(signed(value)) < 256 and value >> 32 == 0 else self._place(value, inputs)

    def _place(self, address: int, inputs: Inputs, depth: int = 0) -> str:
        if HEAP <= address < HEAP_END and depth < 4:
            for key, (value, _) in inputs.taken.items():
                if value >> 16 == address >> 16:
                    return self._key(key, inputs, depth + 1) + f"{address - value:+#x}" * (address != value)
        return self.addresses.describe(address)

    def _key(self, key: Hashable, inputs: Inputs, depth: int = 0) -> str:
        match key:
            case ("argument", int(number), _):
                return f"argument{number + 1}"
            case ("memory", int(address), int(size), epoch):
                return f"u{8 * size}[{self._place(address, inputs, depth)}]" + f" after call {epoch}" * bool(epoch)
            case ("result", name, *_):
                return f"{name}()"
            case ("hardware", int(address), _):
                return f"hardware[{address:#x}]"
        return "a word that a call put in a buffer"

    def shown(self, inputs: Inputs) -> list[str]:
        """Those that merely point somewhere are left out."""
        values = ((key, value & (1 << 8 * size) - 1) for key, (value, size) in inputs.taken.items())
        lines = (f"{self._key(key, inputs)} = {value:#x}" for key, value in values if not HEAP <= value < HEAP_END)
        return list(islice(lines, _MAX_SHOWN_INPUTS))

    def coverage(self, side: int) -> float:
        image = self.machines[side].image
        ran = {at - image.start for _, start, size in self.edges[side] for at in range(start, start + size, 2)}
        reachable = _reachable(image.function)
        return len(reachable & ran) / len(reachable)


def _reachable(function: Function) -> set[int]:
    """Not the traps for a division by zero, nor what follows a jump and has no label: no input may get there."""
    rows = [row for row in function.rows if row.opcode]
    is_computed = any(row.opcode and row.opcode.flow is Flow.COMPUTED for row in rows) or function.cases
    labels, found, left = {row.label for row in rows}, set(), -1
    for row in rows:
        assert row.opcode
        left = -1 if row.offset in labels or is_computed else left
        if left and row.opcode.mnemonic != "break":
            found.add(row.offset)
        left -= left > 0
        if row.opcode.flow in (Flow.JUMP, Flow.RETURN) and left < 0:
            left = int(function.isa.has_delay_slots)
    return found


class _Trials:
    """Chooses the inputs: first those that earlier tests kept, then new ones and variations on the fruitful."""

    def __init__(self, comparison: _Comparison, known: Knowledge, limits: Limits, lessons: Lessons) -> None:
        self._comparison, self._known, self._limits, self._lessons = comparison, known, limits, lessons
        self._dice = random.Random(limits.seed)
        # Inputs that reached something new.
        self._corpus: list[Inputs] = []
        # Those on which both sides ran to their end.
        self._counted = 0

    def run(self, deadline: float) -> Behaviour:
        saved = self._lessons.telling + self._lessons.reaching
        needed = min(_MIN_TRIALS, self._limits.trials)
        for number in range(len(saved) + _PERSISTENCE * self._limits.trials):
            if number < len(saved):
                inputs, instructions = Inputs(self._known, self._dice, *saved[number]), self._limits.instructions
            elif self._have_done_enough(number - len(saved)):
                break
            else:
                inputs, instructions = self._new_inputs(), self._patience(number - len(saved))
            if difference := self._try(inputs, instructions):
                if number >= len(self._lessons.telling):
                    self._lessons.telling.append(SavedInput(inputs.taken, inputs.clobbers))
                return self._found("different", difference, self._comparison.shown(inputs))
            if self._comparison.has_doubts:
                return self._found("undecided", "Its unnamed statics cannot be paired with the target's.", [])
            if time.process_time() > deadline and number >= len(self._lessons.telling):
                needed = min(_MIN_TRIALS_IN_HASTE, self._limits.trials)
                break
        found = self._found("no-difference", "", [])
        if self._counted < needed or min(found.coverage, found.candidate_coverage) < MIN_COVERAGE:
            found.status, found.reason = "undecided", f"It takes {MIN_COVERAGE:.0%} of both, and {needed} inputs."
        return found

    def _found(
        self, status: Literal["no-difference", "different", "undecided"], reason: str, inputs: list[str]
    ) -> Behaviour:
        if len(self._corpus) >= len(self._lessons.reaching):
            self._lessons.reaching = [SavedInput(kept.taken, kept.clobbers) for kept in self._corpus]
        coverage, candidate_coverage = self._comparison.coverage(0), self._comparison.coverage(1)
        return Behaviour(status, self._counted, coverage, candidate_coverage, reason, inputs)

    def _have_done_enough(self, number: int) -> bool:
        trials = self._limits.trials
        if sum(machine.work for machine in self._comparison.machines) > _WORK_PER_TRIAL * trials:
            return True
        return number >= trials and number % 100 == 0 and self._comparison.coverage(0) == 1

    def _new_inputs(self) -> Inputs:
        dice, corpus = self._dice, self._corpus
        if not corpus or dice.random() < _FRESH_SHARE:
            return Inputs(self._known, dice, {}, dice.random() < _CLOBBERING_SHARE)
        return corpus[-1 - int(len(corpus) * dice.random() ** 2)].varied()

    def _patience(self, number: int) -> int:
        """In instructions. Most long runs are loops with a silly bound, unless no short one has ended."""
        few_have_ended = number > 16 and self._counted * 8 < number
        if number % 16 == 15 or (few_have_ended and self._dice.random() < 0.5):
            return self._limits.instructions
        return min(self._limits.instructions, _SHORT_TRIAL)

    def _try(self, inputs: Inputs, instructions: int) -> str:
        """Gives the difference, if there is one."""
        reached = sum(map(len, self._comparison.edges))
        counts, difference = self._comparison.trial(inputs, instructions)
        self._counted += counts
        if sum(map(len, self._comparison.edges)) > reached:
            self._corpus.append(inputs)
        return difference


def compare_behaviour(
    target: Function,
    candidate: Function,
    interface: Interface,
    project: ProjectSymbols,
    limits: Limits,
    lessons: Lessons | None = None,
) -> Behaviour:
    """It adds to the `lessons`."""
    deadline, lessons = time.process_time() + limits.cpu_seconds, lessons or Lessons()
    try:
        if not interface.is_known:
            raise UnsupportedError("its C cannot be parsed")
        comparison = _Comparison(target, candidate, interface, project)
    except UnsupportedError as error:
        return Behaviour("undecided", reason=f"The function cannot be run, because {error}.")
    known = Knowledge(
        interesting_numbers(target, candidate),
        summarise(target).float_uses > 0,
        comparison.symbols,
        comparison.machines[0].processor.hardware,
        lessons.pointers,
    )
    return _Trials(comparison, known, limits, lessons).run(deadline)
