"""Gives each call its arguments: first those that its prototype has, then any others that the code shows.

    void tell(int, long long);      call &tell()    =>    call &tell(r0, pair(r2, r3))
    no prototype                    call &ask()     =>    call &ask(float(f12), a1)

An argument is still the register or the stack word that it travels in. Propagation puts the value in its place later.
"""

from suiko.c.types import Signature, Struct, Type
from suiko.lift.abi.calls.argument_counts import ArgumentCounts, call_of
from suiko.lift.abi.calls.evidence import Evidence
from suiko.lift.abi.calls.formats import words_by_format
from suiko.lift.abi.calls.traffic import StackTraffic, argument_word
from suiko.lift.ir.algebra import by_constant
from suiko.lift.setting import Setting
from suiko.lift.state import State
from suiko.machine.lowering.abi import WORD, Passing
from suiko.machine.lowering.operations import Address, Call, Load, Op, Step, Value, Var, is_float_register, op, pair
from suiko.machine.lowering.operators import Operator

_NEAR_BYTES = 48


def prototype_of(call: Call, setting: Setting) -> Signature | None:
    return setting.signature(setting.name_of(call.args[0])) or setting.pointer_signatures.get(call.at)


class Arguments:
    def __init__(self, state: State, evidence: Evidence, traffic: StackTraffic) -> None:
        self._setting = state.setting
        self._abi = state.setting.abi
        self._picks = state.picks
        self._signatures = state.interface.signatures
        self._evidence = evidence
        self._traffic = traffic
        self._counts = ArgumentCounts(state, evidence, traffic)

    def _append(self, step: Step, arguments: list[Value]) -> None:
        call = call_of(step)
        step.value = Call((*call.args, *arguments), call.at, call.stack)
        self._evidence.note_arguments(step)

    def _word(self, step: Step, word: int) -> Value:
        return argument_word(word, self._abi, self._evidence.registers, call_of(step).stack)

    def _float(self, place: Passing) -> Value:
        return op(Operator.FLOAT, self._evidence.registers[place.float_register], size=WORD * place.words)

    # What a prototype says

    def pass_declared(self, step: Step) -> None:
        call = call_of(step)
        prototype = prototype_of(call, self._setting)
        if prototype is None or prototype.parameters is None:
            return
        self._signatures[call.at] = prototype
        types = self._setting.passed_types(prototype)
        places = self._setting.passing(types, prototype.variadic)
        self._append(step, [self._declared(step, ctype, place) for ctype, place in zip(types, places, strict=True)])

    def _declared(self, step: Step, ctype: Type, place: Passing) -> Value:
        if place.float_register:
            return self._float(place)
        words = [self._declared_word(step, word, place) for word in range(place.word, place.end)]
        if isinstance(ctype, Struct):
            return Op(Operator.WORDS, tuple(words))
        if place.words == 2:
            return pair(words[0], words[1])
        return words[0]

    def _declared_word(self, step: Step, word: int, place: Passing) -> Value:
        """If the code sets no register for it, the source passed a variable that has no value."""
        value = self._word(step, word)
        if type(value) is not Var:
            return value
        # What a call left in its second result register is no argument, unless it is a second word.
        if word == place.word:
            has_value = self._evidence.is_set(step, value.register)
        else:
            has_value = self._evidence.is_written(step, value.register)
        return value if has_value else Var("unset")

    # What the code shows besides

    def pass_guessed(self, step: Step) -> None:
        prototype = self._signatures.get(call_of(step).at)
        if prototype:
            self._pass_extra(step, prototype)
        else:
            self._pass_undeclared(step)

    def _pass_extra(self, step: Step, prototype: Signature) -> None:
        """What `...` stands for, or what shows that the prototype is not the one that the source saw."""
        first = _end(self._setting.passing(self._setting.passed_types(prototype)))
        count, most = self._counts.words(step, first)
        if prototype.variadic:
            # What is computed for the call is passed, whatever the format says.
            count = max(count, min(most, words_by_format(step, prototype, first, self._evidence, self._setting) or 0))
        else:
            if count == first or not self._contradicts_prototype(step, count):
                return
            del self._signatures[call_of(step).at]
        words = [self._word(step, word) for word in range(first, count)]
        self._append(step, self._with_struct_joined(step, first, words))

    def _contradicts_prototype(self, step: Step, count: int) -> bool:
        """The context can be wrong, but it takes a last word that is set for nothing else to show that."""
        is_likely = True
        if count <= self._abi.register_words:
            last = self._abi.arguments[count - 1]
            if not (self._evidence.is_fresh(step, last) and self._evidence.is_set_by_instruction(step, last)):
                return False
            # With no scheduler, an argument is set just before its call, and what is set far above is left over. A load
            # is more often of a hardware register, for the sake of reading it.
            writes = (write for write in self._evidence.writes(step, last) if type(write.value) is not Load)
            is_likely = any(self._is_set_for(step, write) for write in writes)
        return self._picks.whether("extra arguments", step.at, is_likely)

    def _is_set_for(self, call: Step, write: Step) -> bool:
        if not self._setting.traits.schedules:
            return call.at - write.at <= _NEAR_BYTES
        # A scheduler moves half of another path's address above the branch. A narrow parameter is extended in place.
        is_extended = by_constant(write.value, Operator.SAR) or by_constant(write.value, Operator.AND)
        return type(write.value) is not Address and not (is_extended and write.target in write.reads)

    def _pass_undeclared(self, step: Step) -> None:
        floats = self._counts.floats(step)
        first = _end(floats)
        words: list[Value] = []
        for word in range(first, self._counts.agreed_words(step, first)):
            value = self._word(step, word)
            words.append(op(Operator.FLOAT_WORD, value) if self._came_from_float(step, word) else value)
        self._append(step, [*map(self._float, floats), *self._with_struct_joined(step, first, words)])

    def _came_from_float(self, step: Step, word: int) -> bool:
        """A float that travels in a word is moved there from a float register."""
        if word < self._abi.register_words:
            writes = self._evidence.writes(step, self._abi.arguments[word])
            return all(type(write.value) is Var and is_float_register(write.value.register) for write in writes)
        store = self._traffic.stores_before[step].get(call_of(step).stack + self._abi.home(word))
        if store is None:
            return False
        return store.place.floating and store.place.size == WORD and type(store.step.value) is Var

    def _with_struct_joined(self, step: Step, first: int, words: list[Value]) -> list[Value]:
        """Makes one argument of the words whose homes are filled. `words` start at the word `first`."""
        in_registers = range(first, min(first + len(words), self._abi.register_words))
        filled = self._counts.filled_homes(step, in_registers)
        if not filled:
            return words
        start = filled[0] - first
        end = filled[-1] + 1 - first
        if filled[-1] + 1 == self._abi.register_words:
            # Nothing shows where a struct ends that runs on past the registers, so it takes all the rest.
            end = len(words)
        return [*words[:start], Op(Operator.WORDS, tuple(words[start:end])), *words[end:]]


def _end(places: list[Passing]) -> int:
    """The first word after these arguments."""
    return places[-1].end if places else 0
