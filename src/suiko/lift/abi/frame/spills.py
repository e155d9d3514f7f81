"""Tells a spill, a register that the compiler put aside on the stack, from a local that the source kept there."""

from suiko.lift.abi.accesses import Access
from suiko.lift.abi.frame.survey import WHOLE_WORD, Survey, Word
from suiko.lift.setting import Setting
from suiko.machine.lowering.operations import Call, Var

# A function that saves this many registers has used about all that calls preserve.
_MANY_SAVED_REGISTERS = 8
# A register that was put aside for a call is loaded again within this many steps after it.
_MAX_STEPS_TO_RELOAD = 5


def is_spill(word: Word, survey: Survey, setting: Setting) -> bool:
    if not word.loads or not word.stores:
        return False
    if setting.traits.spills_to_own_slots:
        return any(stores_variable(store, setting) for store in word.stores)

    # A register is put aside whole: for good once there are no more, or else just for the length of a call.
    if word.loaded | word.stored != {WHOLE_WORD}:
        return False
    # GCC sets a member by way of its struct's address: `add r0, sp, #12; str r1, [r0, #4]`. A spill has no such base.
    if survey.is_stored_through_pointer(word):
        return False
    if len(survey.saved) >= _MANY_SAVED_REGISTERS:
        return True
    return all(_reloads_after_call(load, survey, setting) for load in word.loads)


def stores_variable(store: Access, setting: Setting) -> bool:
    """A local that lives in memory is stored from a temporary, and one that is spilled from its own register."""
    stored = store.step.value
    if type(stored) is not Var:
        return False
    return stored.is_call_result or stored.register in setting.traits.variable_registers


def _reloads_after_call(load: Access, survey: Survey, setting: Setting) -> bool:
    target, abi = load.step.target, setting.abi
    # Whatever lives across a call is kept out of the register that the result comes back in.
    if type(target) is not Var or target.register not in abi.clobbered or target.register == abi.results[0]:
        return False
    block, index = survey.flow.positions[load.step]
    recent = block.steps[max(0, index - _MAX_STEPS_TO_RELOAD) : index]
    return any(type(step.value) is Call for step in recent)
