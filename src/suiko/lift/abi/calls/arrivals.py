"""The function's own parameters: a variable for each, and the steps that put it where the code expects it.

    void f(int a, long long b)          arg0 = argument 0
                                        r0 = arg0
                                        arg2 = argument 2
                                        r2 = first_word(arg2)
                                        r3 = second_word(arg2)

With no prototype, every word that could be a parameter gets such steps. Those that nothing reads go later.
"""

from suiko.c.types import Signature, Struct
from suiko.lift.abi.calls.traffic import StackTraffic, argument_word
from suiko.lift.state import StackObject, State
from suiko.machine.lowering.abi import WORD, Passing
from suiko.machine.lowering.operations import (
    ON_ENTRY,
    PARAMETER,
    Entry,
    Frame,
    Load,
    Registers,
    Step,
    Value,
    Var,
    words_of,
)

# A struct that arrives in registers and has no home is given one, this far above the real ones.
_MADE_UP_HOMES = 0x10000
# A load from further up in the caller's frame is no reason to declare more parameters.
_MAX_GUESSED_WORDS = 32


def receive_parameters(state: State, registers: Registers, traffic: StackTraffic) -> list[Step]:
    """Notes the parameters in the interface, and returns the steps to run on entry."""
    arrivals = _Arrivals(state, registers)
    declared = state.interface.declared
    if declared is None or declared.parameters is None:
        arrivals.receive_possible(traffic)
    else:
        arrivals.receive_declared(declared)
    return arrivals.steps


class _Arrivals:
    def __init__(self, state: State, registers: Registers) -> None:
        self.steps: list[Step] = []
        self._setting = state.setting
        self._abi = state.setting.abi
        self._interface = state.interface
        self._registers = registers

    def receive_possible(self, traffic: StackTraffic) -> None:
        for word in range(self._interface.first_unnamed or self._possible_words(traffic)):
            self._put(word, self._new_parameter(Entry(word)))
        for index, register in enumerate(self._abi.float_arguments):
            parameter = self._new_parameter(Entry(index, floating=True))
            self.steps.append(Step(self._registers[register], parameter, ON_ENTRY))

    def _possible_words(self, traffic: StackTraffic) -> int:
        """All that travel in registers, and those on the stack up to the last that the function reads."""
        words = self._abi.register_words
        if traffic.read:
            words = max(words, self._abi.word_at(max(traffic.read)) + 1)
        return min(words, _MAX_GUESSED_WORDS)

    def receive_declared(self, declared: Signature) -> None:
        types = self._setting.passed_types(declared)
        for ctype, place in zip(types, self._setting.passing(types, declared.variadic), strict=True):
            if isinstance(ctype, Struct):
                self._receive_struct(place)
            else:
                self._receive_scalar(place)

    def _receive_scalar(self, place: Passing) -> None:
        parameter = self._new_parameter(Entry(place.word))
        is_wide = place.words == 2
        if place.float_register:
            self.steps.append(Step(self._registers[place.float_register], parameter, ON_ENTRY, wide=is_wide))
        elif is_wide:
            first, second = words_of(parameter)
            self._put(place.word, first)
            self._put(place.word + 1, second)
        else:
            self._put(place.word, parameter)

    def _receive_struct(self, place: Passing) -> None:
        """A struct is an object in its home, and the registers that carry some of it hold copies of its words."""
        abi = self._abi
        start = abi.home(place.word)
        if not abi.has_homes and place.end <= abi.register_words:
            start += _MADE_UP_HOMES
        self._interface.struct_parameters.append(StackObject(start, WORD * place.words, place.word))
        for word in range(place.word, min(place.end, abi.register_words)):
            self._put(word, Load(Frame(start + WORD * (word - place.word)), WORD))

    def _new_parameter(self, entry: Entry) -> Var:
        parameter = Var(PARAMETER)
        self._interface.parameters[entry] = parameter
        self.steps.append(Step(parameter, entry, ON_ENTRY))
        return parameter

    def _put(self, word: int, value: Value) -> None:
        self.steps.append(Step(argument_word(word, self._abi, self._registers), value, ON_ENTRY))
