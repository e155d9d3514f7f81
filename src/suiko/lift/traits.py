"""Facts about a compiler that the shared passes ask for. Each module in `compilers/` says which hold for its own."""

from dataclasses import dataclass
from enum import Enum, auto


class VaStart(Enum):
    """How the address of the first unnamed argument is written."""

    BUILTIN_NEXT_ARG = auto()
    AFTER_LAST_PARAMETER = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, kw_only=True)
class Traits:
    size_type: str

    # The order of evaluation

    # Instructions are reordered, so their order says little about the source's.
    schedules: bool = False
    # A call is evaluated before the other operands of its expression, and before an assignment's left side.
    calls_before_operands: bool = False
    calls_before_targets: bool = False
    # What is taken out of a loop is put after the start of the loop's counter.
    hoists_after_counter: bool = False

    # Of two runs of code that a test leads to and that both return, the second is put first.
    swaps_endings: bool = False
    # A `switch` of three cases or more is searched by halves, and never tested case by case.
    halves_switches: bool = False

    # Registers

    # These hold named variables and common subexpressions, never a passing value.
    variable_registers: frozenset[str] = frozenset()
    # These hold passing values, unless they are among the above.
    temporary_registers: frozenset[str] = frozenset()
    # In a function that calls nothing, a parameter stays in the register where it arrives.
    leaves_parameters_in_place: bool = False
    # A value gets an argument register only once the result registers are taken, or to be passed.
    fills_result_registers_first: bool = False
    # `x %= 8` leaves its result where `x` was, and a new variable would have been given another place.
    updates_in_place: bool = False
    # A float variable keeps one register for all its values, so floats that take turns in one were one variable.
    keeps_floats_in_one_register: bool = False

    # Little can be done with a value in one of these, so it is copied to another for each use.
    parking_registers: frozenset[str] = frozenset()
    # Any variable has one register for the whole function, so loops that count in the same one had one counter.
    keeps_variables_in_one_register: bool = False

    # The stack

    # Every local lives on the stack, and a register only ever holds a passing value.
    keeps_locals: bool = False
    # Every local takes stack space, in order of declaration from the top, even one that is kept in a register.
    reserves_slots_for_locals: bool = False
    # The prologue stores every parameter that the function does not use.
    stores_unused_parameters: bool = False
    # A variable in a register that calls change is put in its own slot around each call.
    spills_to_own_slots: bool = False
    # A scalar goes to the stack only when registers run short, so whatever else is there is an array or a struct.
    spills_only_when_short: bool = False

    # Addresses

    # In `p->a[i + 1]` the 1 is added to the index, and only the member's offset to the pointer.
    keeps_index_apart: bool = False
    # The address of `a[i]` is computed once for all its uses, with no variable to hold it.
    shares_element_addresses: bool = False
    # For a word in `gArray[i]`, the member's offset is added to the array's address, and not left to the access.
    adds_word_offsets_first: bool = False

    # It does not load `gPointer` again after a store to `gPointer->member`, unless that is a byte.
    keeps_global_pointers: bool = False

    # Narrow and wide values

    # Arithmetic, comparisons and stores of narrow values are done in the narrow type where that gives the same result.
    shortens: bool = False
    # A constant for a byte is always written as a positive number, so a negative one passed through a variable.
    makes_byte_constants_positive: bool = False
    # The mask that clears a narrow bit-field is a negative `int`.
    masks_bit_fields_as_int: bool = False
    # A cast decides the size and sign of the load under it, and a mask never does.
    loads_follow_casts: bool = False
    # A 64-bit constant is stored as two numbers, in the same way as two constants are.
    splits_wide_constants: bool = False
    # A double has its upper word first, though the machine is little-endian.
    swaps_double_words: bool = False

    # What it accepts

    # A function with a result may end without one.
    may_omit_result: bool = False
    # `fabsf` and `sqrtf` are instructions only after `#pragma intrinsic`.
    needs_intrinsic_pragma: bool = False
    va_start: VaStart = VaStart.UNKNOWN
