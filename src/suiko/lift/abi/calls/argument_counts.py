"""Guesses how much a call passes, where no prototype says.

    many(a, 1, 2, 3, 4);

    u32[frame-8] = 4            at the bottom of the frame and never loaded: the fifth word
    r1 = 1; r2 = 2; r3 = 3      fresh, so there are at least four words
    result = call &many()       r0 is as it arrived, which shows nothing, but it comes before those

A register that merely holds something may or may not be passed. So each guess has a likeliest count and a largest.
"""

from typing import NamedTuple

from suiko.c.types import Float, Type
from suiko.lift.abi.calls.evidence import Evidence, is_instruction
from suiko.lift.abi.calls.traffic import StackTraffic
from suiko.lift.state import State
from suiko.machine.lowering.abi import DOUBLE_WORD, WORD, Passing
from suiko.machine.lowering.operations import Call, Step, Value, Var, is_float_register


class WordCount(NamedTuple):
    likely: int
    most: int


def call_of(step: Step) -> Call:
    assert type(step.value) is Call
    return step.value


class ArgumentCounts:
    """`first` is always the first word that neither a prototype nor a float register accounts for."""

    def __init__(self, state: State, evidence: Evidence, traffic: StackTraffic) -> None:
        self._setting = state.setting
        self._abi = state.setting.abi
        self._picks = state.picks
        self._evidence = evidence
        self._traffic = traffic
        self._uses_float_registers = any(map(is_float_register, state.registers))
        self._calls_by_callee: dict[Value, list[Step]] = {}
        for step in traffic.calls:
            self._calls_by_callee.setdefault(call_of(step).args[0], []).append(step)
        # By the callee's name: how many words all its calls pass, or None if they cannot agree.
        self._agreed: dict[str, int | None] = {}

    # Float registers

    def floats(self, step: Step) -> list[Passing]:
        """The arguments that seem to travel in float registers."""
        if not self._uses_float_registers:
            return []
        registers = self._abi.float_arguments
        most = 0
        while most < len(registers) and self._evidence.is_set(step, registers[most]):
            most += 1
        if most == 0:
            return []
        likely = min(self._likely_floats(step), most)
        count = self._picks.choose("float arguments", step.at, most + 1, likely)

        types: list[Type] = []
        for register in registers[:count]:
            is_double = any(write.wide for write in self._evidence.writes(step, register))
            types.append(Float(DOUBLE_WORD if is_double else WORD))
        return self._setting.passing(types)

    def _likely_floats(self, step: Step) -> int:
        evidence, abi = self._evidence, self._abi
        if count := self._through_last_fresh(step, abi.float_arguments):
            return count
        # If the function leaves the first word alone, a float that it has calculated with is in place already.
        has_float = evidence.is_set_by_instruction(step, abi.float_arguments[0])
        has_word = evidence.is_set_by_instruction(step, abi.arguments[0])
        return 1 if has_float and not has_word else 0

    def _through_last_fresh(self, step: Step, registers: tuple[str, ...]) -> int:
        """How many of the registers there are, up to and including the last that is fresh."""
        count = len(registers)
        while count > 0 and not self._evidence.is_fresh(step, registers[count - 1]):
            count -= 1
        return count

    # Words, as one call shows them

    def words(self, step: Step, first: int) -> WordCount:
        most = self._end_of_set_registers(step, first)
        if most >= self._abi.register_words:
            end = self._end_of_stack_words(step, most)
            if end > most:
                return WordCount(likely=end, most=end)
        return WordCount(self._likely_words(step, first, most), most)

    def _end_of_set_registers(self, step: Step, first: int) -> int:
        """The arguments cannot go on past a register that holds nothing, unless that one is padding."""
        word = first
        while word < self._abi.register_words:
            register = self._abi.arguments[word]
            if self._evidence.is_set(step, register) and not self._holds_callee(step, word):
                word += 1
            elif self._is_padding(step, word):
                word = self._abi.aligned(word, DOUBLE_WORD) + 2
            else:
                break
        return word

    def _is_padding(self, step: Step, word: int) -> bool:
        """Whether the ABI skips this word to align a value of 64 bits, and there seems to be one after it."""
        start = self._abi.aligned(word, DOUBLE_WORD)
        pair = self._abi.arguments[start : start + 2]
        if start == word or len(pair) < 2:
            return False
        return all(self._evidence.is_fresh(step, register) for register in pair)

    def _holds_callee(self, step: Step, word: int) -> bool:
        """Whether the call is through a pointer, which is in this word's register."""
        if word >= self._abi.register_words:
            return False
        return self._evidence.registers[self._abi.arguments[word]] is call_of(step).args[0]

    def _end_of_stack_words(self, step: Step, first: int) -> int:
        """An argument on the stack is stored for this call, and the function never reads it."""
        stack, stores = call_of(step).stack, self._traffic.stores_before[step]
        word = first
        while (offset := stack + self._abi.home(word)) in stores and offset not in self._traffic.read:
            word += 1
        return word

    def _likely_words(self, step: Step, first: int, most: int) -> int:
        registers = self._abi.arguments
        likely = first + self._through_last_fresh(step, registers[first:most])
        if homes := self.filled_homes(step, range(first, most)):
            likely = max(likely, homes[-1] + 1)
        if likely == most:
            return likely

        # The callee's own code settles what the registers leave in doubt.
        shared, name = self._setting.shared, self._setting.name_of(call_of(step).args[0])
        is_declared = self._setting.signature(name) is not None and bool(call_of(step).args[1:])
        if shared and not is_declared and name in shared.words_taken and shared.words_taken[name] <= most:
            return max(likely, shared.words_taken[name])
        if likely == 0 and self._chose_first_register(step):
            likely = 1
        # The callee's address goes in the first register that is free, so the untouched ones before it are passed on.
        if self._holds_callee(step, most):
            doubtful = registers[likely:most]
            if not any(self._evidence.is_set_by_instruction(step, register) for register in doubtful):
                return most
        if likely == 0 and self._passes_on_first_register(step):
            return 1
        return likely

    def _chose_first_register(self, step: Step) -> bool:
        """A compiler that prefers the result registers keeps a value in the first argument register only to pass it."""
        if not self._setting.traits.fills_result_registers_first:
            return False
        # A first parameter that has been moved to its home would be loaded again for a call that passes it.
        is_homed = any(store.step.at < step.at for store in self._traffic.home_stores.get(0, ()))
        for write in self._evidence.writes(step, self._abi.arguments[0]):
            if write.implicit:
                return False
            if not is_instruction(write) and (is_homed or not self._evidence.is_used(write)):
                return False
        return True

    def _passes_on_first_register(self, step: Step) -> bool:
        """With no homes, a prologue cannot show which parameters are wanted.

        So a parameter, a result or a copy that is still in the first register is taken to be passed, as in `g(f(x))`.
        """
        if self._abi.has_homes:
            return False
        return all(type(write.value) is Var for write in self._evidence.writes(step, self._abi.arguments[0]))

    def filled_homes(self, step: Step, words: range) -> list[int]:
        """The words whose homes the caller stores to, as it does only to pass a struct."""
        if not self._abi.has_homes:
            return []
        stack, stores = call_of(step).stack, self._traffic.stores_before[step]
        filled = []
        for word in words:
            offset = stack + self._abi.home(word)
            # From zero up are the function's own parameters, which a call made with no frame would seem to have.
            if offset < 0 and offset in stores:
                filled.append(word)
        return filled

    # Words, as all calls of one function show them

    def agreed_words(self, step: Step, first: int) -> int:
        """All calls of one function pass as much as the most telling one, if they can."""
        own = self.words(step, first)
        callee = call_of(step).args[0]
        name = self._setting.name_of(callee)
        if not name:
            agreed = self._choose_count(step, own, [own])
        elif name in self._agreed:
            agreed = self._agreed[name]
        else:
            counts = [self.words(other, first) for other in self._calls_by_callee[callee]]
            agreed = self._agreed[name] = self._choose_count(step, own, counts)

        # Words on the stack are beyond doubt, whatever the other calls do.
        if agreed is None or own.likely > max(agreed, self._abi.register_words):
            return own.likely
        return min(agreed, own.most)

    def _choose_count(self, step: Step, own: WordCount, counts: list[WordCount]) -> int | None:
        wanted = max(count.likely for count in counts)
        possible = min(count.most for count in counts)
        agreed = min(wanted, possible)
        if agreed < own.likely:
            return None
        return self._picks.choose("arguments", step.at, own.most + 1, agreed)
