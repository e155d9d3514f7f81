"""Marks that one way of writing leaves in GCC 2's Thumb code. Each would otherwise pass for a plainer difference."""

from collections.abc import Iterator

from suiko.judge.explaining.instructions import OPPOSITE_BRANCHES, Instruction, is_saved
from suiko.judge.explaining.sorting import Sorting
from suiko.machine.isa import Flow

_Code = dict[int, Instruction]
# In rows: the scaling of an index, or what is hoisted out of a loop; and from a number to another that is made of it.
_NEAR, _FAR = 10, 60
# Narrow parameters are extended within this many rows of the function's start.
_PROLOGUE = 16
# Two loads that have changed places take up to three rows.
_TERMS = 3
_WORD_BYTES = 4
_WORD_VALUES = 1 << 32


def find_tells(sorting: Sorting) -> None:
    if sorting.target.isa.name != "thumb":
        return
    _branches_over_jumps(sorting)
    _moved_starts(sorting)
    _moved_arrays(sorting)
    _member_offsets(sorting)
    _derived_numbers(sorting)
    _other_numbers(sorting)
    _first_values(sorting)
    _parameters(sorting)
    _narrow_sums(sorting)


def _branches_over_jumps(sorting: Sorting) -> None:
    """`beq A; b B` for `bne B; b A`. The arms are in the same places on both sides."""
    for row, ours, theirs in sorting.pairs():
        jumps = [side.get(row + 1) for side in (sorting.ours, sorting.theirs)]
        is_opposite = frozenset((ours.mnemonic, theirs.mnemonic)) in OPPOSITE_BRANCHES
        if is_opposite and all(jump and jump.flow is Flow.JUMP for jump in jumps):
            text = "The target branches over a jump here, as if it made the test twice: try `a && a` for `a`."
            sorting.find("condition", text, [row, row + 1])


def _moved(sorting: Sorting) -> Iterator[tuple[int, int]]:
    """The target's row and the candidate's, of each number or address that is set a little earlier or later."""
    for row, ours in list(sorting.ours.items()):
        is_paired = row in sorting.theirs and sorting.theirs[row].shape == ours.shape
        if (ours.is_constant or ours.loads_literal) and not is_paired:
            near = (other for other in range(row - _NEAR, row + _NEAR) if other in sorting.theirs)
            if (other := next((at for at in near if sorting.theirs[at].shape == ours.shape), None)) is not None:
                yield row, other


def _moved_starts(sorting: Sorting) -> None:
    """GCC starts a counter that it has reversed after all that it takes out of the loop."""
    for row, other in _moved(sorting):
        start = sorting.all_ours[row]
        steps = (one for at, one in sorting.all_ours.items() if at > row and one.result == start.result)
        if start.is_constant and row > other and (step := next(steps, None)) and step.shape == "subs R, #1":
            text = "The target's loop counts up in the source, and the compiler has reversed it: count up from 0."
            sorting.find("order", text, sorted({row, other}))


def _moved_arrays(sorting: Sorting) -> None:
    """For `a[i].x` the array's address is loaded before the index is scaled, and for `&a[i]` after that."""
    for row, ours in sorting.all_ours.items():
        name = ours.text.partition("=")[2] if ours.loads_literal else ""
        near = (at for at in range(row - _NEAR, row + _NEAR) if at in sorting.all_theirs)
        other = next((at for at in near if sorting.all_theirs[at].shape == ours.shape), None) if name else None
        if other is None or name[0].isdigit():
            continue
        our_scaling, their_scaling = _scaling_after(sorting.all_ours, row), _scaling_after(sorting.all_theirs, other)
        if our_scaling is None or their_scaling is None or bool(our_scaling) == bool(their_scaling):
            continue
        involved = (row, other, *our_scaling, *their_scaling)
        if rows := [at for at in sorting.left if min(involved) - 1 <= at <= max(involved)]:
            cure = f"subscript `{name}` at each use" if our_scaling else f"put the element of `{name}` in a pointer"
            when = "before" if our_scaling else "after"
            sorting.find("order", f"The target loads the array's address {when} it scales the index: {cure}.", rows)


def _scaling_after(code: _Code, row: int) -> list[int] | None:
    """The rows that scale an index before the address in this row is added to it. None if it is used otherwise."""
    found: list[int] = []
    for at, one in ((at, code[at]) for at in range(row + 1, row + _NEAR) if at in code):
        if code[row].result in one.registers or one.flow is not Flow.NEXT:
            return found if one.mnemonic == "adds" and not one.is_copy else None
        if one.mnemonic in ("lsls", "muls") and not one.narrows_to:
            found.append(at)
    return None


def _member_offsets(sorting: Sorting) -> None:
    """For a word in `gArray[i]`, the offset is added to the array's address. A pointer leaves it to the load."""
    for row, ours, theirs in sorting.pairs():
        if ours.mnemonic != theirs.mnemonic or ours.mnemonic not in ("ldr", "str") or ours.slot is not None:
            continue
        offsets = [sum(one.numbers) for one in (ours, theirs) if not one.loads_literal]
        if len(offsets) < 2 or min(offsets) or not max(offsets):
            continue
        is_targets = not offsets[0]
        side = sorting.ours if is_targets else sorting.theirs
        adding = [at for at in range(row - _NEAR, row) if at in side and _is_in_place(side[at])]
        is_indexed = row - 1 in side and side[row - 1].shape == "adds R, R, R"
        if is_indexed and adding and side[adding[-1]].numbers == [max(offsets)]:
            who = "the target adds" if is_targets else "you add"
            cure = "subscript the array itself, with no pointer" if is_targets else "reach it through a pointer"
            rows = [at for at in sorting.left if adding[-1] - 1 <= at <= row]
            sorting.find("order", f"Only {who} the member's offset to the array's address: {cure}.", rows)


def _number_built(code: _Code, row: int) -> tuple[int, list[int]] | None:
    """With the rows that build it: a literal, or a byte that is then shifted or negated."""
    one, following = code.get(row), code.get(row + 1)
    if one and one.loads_literal and (literal := one.text.partition("=")[2]).startswith("0x"):
        return int(literal, 16), [row]
    if not one or not one.is_constant:
        return None
    number, is_changed = one.numbers[-1], following and set(following.registers) == {one.result}
    if following and is_changed and (following.mnemonic == "negs" or following.shape.startswith("lsls R, R, #")):
        changed = number << following.numbers[-1] if following.mnemonic == "lsls" else -number
        return changed % _WORD_VALUES, [row, row + 1]
    return number, [row]


def _other_numbers(sorting: Sorting) -> None:
    """Two numbers that are built in different ways, and so do not pair row by row."""
    for row, _, _ in sorting.pairs():
        ours, theirs = _number_built(sorting.ours, row), _number_built(sorting.theirs, row)
        if not ours or not theirs or ours[0] == theirs[0] or len(ours[1]) == len(theirs[1]):
            continue
        text = f"The target has {ours[0]:#x} where you have {theirs[0]:#x}"
        is_extended = any((ours[0] - theirs[0]) % (1 << bits) == 0 for bits in (8, 16))
        cure = ": a mask of another width or sign, as of a bit-field against the whole member" if is_extended else ""
        sorting.find("constant", f"{text}{cure}.", sorted({*ours[1], *theirs[1]}))


def _first_values(sorting: Sorting) -> None:
    """A variable's first value is dropped if nothing reads it, unless the compiler finds a use for that number."""
    for row, ours in list(sorting.ours.items()):
        is_surplus = not any(one.text == ours.text for one in sorting.all_theirs.values())
        if not (ours.is_constant and is_surplus and is_saved(ours.isa, ours.result) and row < _PROLOGUE):
            continue
        later = (at for at, one in sorting.all_ours.items() if at > row and one.result == ours.result)
        heir = next(later, None)
        if heir is not None and (name := _variable_after(sorting, ours.result, heir)):
            text = f"The target gives `{name}` the value {ours.numbers[-1]} at first: add that to its declaration."
            sorting.find("constant", text, [row], [name])


def _variable_after(sorting: Sorting, register: str, row: int) -> str:
    """What the candidate has in the register, in the rows that follow where both sides agree."""
    equal = (at for at, one in sorting.all_theirs.items() if at > row and register in one.registers)
    return next((sorting.variable_in(register, at) for at in equal if not sorting.rows[at].kind), "")


def _origin(code: _Code, register: str, row: int) -> int | None:
    """The row that last set a register, or first set it if the others only add to it or shift it."""
    for at in range(row - 1, max(row - _FAR, -1), -1):
        one = code.get(at)
        if one and one.result == register and register not in one.registers[1:] and not _is_in_place(one):
            return at
    return None


def _derived_numbers(sorting: Sorting) -> None:
    """The target computes from a number that it has used already, where the candidate has the finished number."""
    code = sorting.all_ours
    for row, ours in list(sorting.ours.items()):
        built = [at for at in range(row - 2, row + 2) if (one := sorting.theirs.get(at)) and _sets_a_number(one)]
        if ours.mnemonic not in ("adds", "subs", "lsls") or ours.is_copy or not built or row not in sorting.ours:
            continue
        register = ours.registers[1] if len(ours.registers) > 1 else ours.result
        start = _origin(code, register, row)
        if start is None or not _sets_a_number(code[start]):
            continue
        uses = [code[at] for at in range(start + 1, row) if at in code and register in code[at].registers]
        uses = [one for one in uses if one.result != register]
        rows = sorted({row, *built})
        if any(one.is_store and one.registers[0] == register for one in uses):
            text = "The target computes this from what it has just stored: read that place back, and do the sum in C."
            sorting.find("constant", text, rows)
        elif uses and code[start].loads_literal and ours.result == register:
            address = code[start].text.partition("=")[2]
            sorting.find("constant", f"The target adds to {address} in place: step one pointer along.", rows)


def _is_in_place(one: Instruction) -> bool:
    return one.mnemonic in ("adds", "subs") and len(one.registers) == 1


def _sets_a_number(one: Instruction) -> bool:
    return one.is_constant or one.loads_literal


def _parameters(sorting: Sorting) -> None:
    """The prologue extends a parameter to the width that the function's head gives it."""
    for row, ours, theirs in sorting.pairs():
        is_first = row < _PROLOGUE and not any(
            one.flow is not Flow.NEXT or one.is_load for at, one in sorting.all_ours.items() if at < row
        )
        if is_first and ours.narrows_to and theirs.narrows_to and ours.narrows_to != theirs.narrows_to:
            widths = f"{ours.narrows_to} bits in the target, and {theirs.narrows_to} in yours"
            sorting.find("width", f"A parameter has {widths}: change its type, in the prototype too.", [row])


def _narrow_sums(sorting: Sorting) -> None:
    """Two narrow loads that have changed places, before an addition."""
    for row, user in sorting.all_ours.items():
        if user.mnemonic != "adds" or not (rows := [at for at in sorting.left if row - _TERMS <= at < row]):
            continue
        ours, theirs = (
            [code[at] for at in range(row - _TERMS, row) if at in code][-2:]
            for code in (sorting.all_ours, sorting.all_theirs)
        )
        shapes = [one.shape for one in ours if one.is_load and one.width < _WORD_BYTES]
        if len(set(shapes)) == 2 and shapes == [one.shape for one in reversed(theirs)]:
            text = "The target loads the two terms of this sum the other way round: swap them."
            sorting.find("operand order", text, rows)
