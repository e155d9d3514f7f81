"""Finds what the function returns.

    int f(int a, int b) { return a + b; }

    v0 = a0 + a1            v0 = a0 + a1
    return           =>     return v0

With no prototype, a result register that is set for nothing else shows a result.
"""

from enum import IntEnum

from suiko.c.types import Float, Signature, Void
from suiko.lift.abi.calls.evidence import Evidence
from suiko.lift.picks import WHOLE_FUNCTION
from suiko.lift.state import State
from suiko.machine.lowering.abi import DOUBLE_WORD, Abi
from suiko.machine.lowering.operations import NOTHING, Value, is_word_of, pair


class _Result(IntEnum):
    """The first three are the options of the pick "result"."""

    NOTHING = 0
    WORD = 1
    FLOAT = 2
    TWO_WORDS = 3


def find_result(state: State, evidence: Evidence) -> None:
    """Gives every `return` its value."""
    declared = state.interface.declared
    result = _declared_result(declared, state, evidence) if declared else _guessed_result(state, evidence)

    abi, registers = state.setting.abi, evidence.registers
    value: Value
    match result:
        case _Result.NOTHING:
            state.interface.returns = "nothing"
            value = NOTHING
        case _Result.WORD:
            state.interface.returns = "word"
            value = registers[abi.results[0]]
        case _Result.FLOAT:
            state.interface.returns = "float"
            value = registers[abi.float_result]
        case _Result.TWO_WORDS:
            state.interface.returns = "word"
            value = pair(registers[abi.results[0]], registers[abi.results[1]])
    for step in evidence.returns:
        step.value = value


def _declared_result(declared: Signature, state: State, evidence: Evidence) -> _Result:
    setting, abi = state.setting, state.setting.abi
    if isinstance(declared.returns, Void) or setting.returns_in_memory(declared):
        return _Result.NOTHING

    if isinstance(declared.returns, Float) and abi.float_result:
        result, register = _Result.FLOAT, abi.float_result
    elif setting.context.size_of(declared.returns) == DOUBLE_WORD:
        result, register = _Result.TWO_WORDS, abi.results[0]
    else:
        result, register = _Result.WORD, abi.results[0]

    # Old compilers let a function end without its result. If nothing is made to be returned, it may have.
    if setting.traits.may_omit_result:
        _drop_void_results(state, evidence)
        if not _is_ever_fresh(register, evidence) and not state.picks.whether("result", WHOLE_FUNCTION, default=True):
            return _Result.NOTHING
    return result


def _drop_void_results(state: State, evidence: Evidence) -> None:
    """What a last call of a `void` function left in the result register is not the result."""
    for step in evidence.returns:
        for write in evidence.writes(step, state.setting.abi.results[0]):
            if not write.implicit or evidence.is_used(write):
                continue
            callee = state.interface.signatures.get(write.at)
            if callee and isinstance(callee.returns, Void):
                write.target = None


def _guessed_result(state: State, evidence: Evidence) -> _Result:
    abi = state.setting.abi
    # Some epilogues tell: Thumb code pops its return address into the first register that the result leaves free.
    if state.returns_value is False:
        return _Result.NOTHING
    if _ends_in_two_words(abi, evidence):
        return _Result.TWO_WORDS
    if state.returns_value:
        return _Result.WORD

    likeliest = _Result.NOTHING
    if _is_ever_fresh(abi.results[0], evidence):
        likeliest = _Result.WORD
    elif abi.float_result and _is_ever_fresh(abi.float_result, evidence):
        likeliest = _Result.FLOAT

    last_option = _Result.NOTHING
    if abi.float_result and _is_ever_set(abi.float_result, evidence):
        last_option = _Result.FLOAT
    elif _is_ever_set(abi.results[0], evidence):
        last_option = _Result.WORD
    return _Result(state.picks.choose("result", WHOLE_FUNCTION, last_option + 1, likeliest.value))


def _ends_in_two_words(abi: Abi, evidence: Evidence) -> bool:
    """Whether both result registers always hold the halves of a 64-bit value, which nothing else uses."""
    for step in evidence.returns:
        for register in abi.results:
            for write in evidence.writes(step, register):
                if not is_word_of(write.value) or evidence.is_used(write):
                    return False
    return bool(evidence.returns)


def _is_ever_fresh(register: str, evidence: Evidence) -> bool:
    return any(evidence.is_fresh(step, register) for step in evidence.returns)


def _is_ever_set(register: str, evidence: Evidence) -> bool:
    return any(evidence.is_set(step, register) for step in evidence.returns)
