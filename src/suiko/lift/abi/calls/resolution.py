"""Finds what the function takes and returns, and what each of its calls passes. Runs while variables are registers.

    int f(int a, int b) { return ask(b) + 1; }

Machine code names no parameter, argument or result: values are just in the right registers at the right time. This
pass says them all outright, so that every later pass can go by reads and writes alone.

                                    r0 = arg0; r1 = arg1            arrivals.py
    r0 = r1                         r0 = r1
    result = call &ask()     =>     result = call &ask(r0)          arguments.py
                                    r0 = result
    r0 = r0 + 1                     r0 = r0 + 1
    return                          return r0                       result.py

Where there is no prototype it has to guess, from the clues that evidence.py gathers.
"""

from suiko.c.types import Signature, Struct
from suiko.lift.abi.calls.arguments import Arguments, prototype_of
from suiko.lift.abi.calls.arrivals import receive_parameters
from suiko.lift.abi.calls.evidence import Evidence
from suiko.lift.abi.calls.result import find_result
from suiko.lift.abi.calls.traffic import StackTraffic
from suiko.lift.setting import Setting
from suiko.lift.state import State
from suiko.machine.lowering.abi import DOUBLE_WORD
from suiko.machine.lowering.operations import ON_ENTRY, RESULT, Block, Call, Registers, Step, Value, op, words_of
from suiko.machine.lowering.operators import Operator


def resolve_calls(state: State) -> None:
    """Finds the function's parameters and result, and the arguments of its calls."""
    setting, blocks = state.setting, state.blocks
    # Asking for a register adds it, and snapshots share the state's table. Until the end, that shows which registers
    # the code itself names.
    registers = Registers(state.registers)
    state.interface.declared = setting.signature(setting.function.name)
    traffic = StackTraffic(blocks, setting.abi)
    state.interface.homed |= traffic.homed

    arrivals = receive_parameters(state, registers, traffic)
    blocks.insert(0, Block(ON_ENTRY, arrivals, successors=[blocks[0]]))
    for block in blocks:
        block.steps = _with_call_results(block.steps, setting, registers)

    # A write that is known to be for one thing is no clue to another, so the surest uses are settled first.
    evidence = Evidence(state, registers, traffic)
    arguments = Arguments(state, evidence, traffic)
    for step in traffic.calls:
        arguments.pass_declared(step)
    for step in traffic.calls:
        arguments.pass_guessed(step)
    find_result(state, evidence)
    state.registers = registers


def _with_call_results(steps: list[Step], setting: Setting, registers: Registers) -> list[Step]:
    """After each call, sets every register that a result may come back in. Those that nothing reads go later."""
    expanded = []
    for step in steps:
        expanded.append(step)
        if type(step.value) is Call:
            for register, value in _results(step.value, setting, registers[RESULT]).items():
                expanded.append(Step(registers[register], value, step.at, implicit=True))
    return expanded


def _results(call: Call, setting: Setting, result: Value) -> dict[str, Value]:
    abi = setting.abi
    if _returns_two_words(prototype_of(call, setting), setting):
        words = words_of(result)
    else:
        words = (result, op(Operator.SECOND_RESULT, result))
    values = dict(zip(abi.results, words, strict=True))
    if abi.float_result:
        values[abi.float_result] = op(Operator.FLOAT_RESULT, result)
    return values


def _returns_two_words(prototype: Signature | None, setting: Setting) -> bool:
    if prototype is None or isinstance(prototype.returns, Struct):
        return False
    return setting.context.size_of(prototype.returns) == DOUBLE_WORD
