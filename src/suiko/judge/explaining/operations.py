"""Causes of rows that differ in what they do: in the instruction, a number or a name."""

from collections.abc import Callable, Sequence

from suiko.judge.explaining.explanation import Cause
from suiko.judge.explaining.idioms import idiom_at
from suiko.judge.explaining.instructions import OPPOSITE_BRANCHES, UNSIGNED_TWINS, Instruction, is_argument, is_saved
from suiko.judge.explaining.sorting import Sorting, named, quoted, runs
from suiko.machine.isa import Flow

OPPOSITE = "The target tests the opposite"
_Said = tuple[Cause, str] | None
_WIDTHS = {1: "a byte", 2: "16 bits", 4: "32 bits", 8: "64 bits"}
_SIGNS = {True: "signed", False: "unsigned"}
# A longer stretch of other code is better shown than described.
_MOST_DESCRIBED = 6


def find_opposites(sorting: Sorting) -> None:
    """Before what has moved is looked for, since the arms of such a test have changed places."""
    for row, ours, theirs in sorting.pairs():
        if frozenset((ours.mnemonic, theirs.mnemonic)) in OPPOSITE_BRANCHES:
            which = f"({ours.mnemonic}, not {theirs.mnemonic})"
            finding = sorting.find("condition", f"{OPPOSITE} {which}: swap the arms, or turn the test round.", [row])
            # The jump that takes a far branch's place.
            if row + 1 in sorting.ours and sorting.rows[row + 1].kind == "branch":
                sorting.attach(finding, [row + 1])


def find_changed(sorting: Sorting) -> None:
    """Rows whose two sides are the same step, taken in another way."""
    for row, ours, theirs in sorting.pairs():
        if ours.shape == theirs.shape:
            continue
        # Beside rows that have no pair, two instructions may stand on one row by chance.
        is_settled = all(other.kind not in ("missing", "extra") for other in sorting.rows[max(0, row - 1) : row + 2])
        rules = (_sign, _width, _condition, _name, *([_number, _operator] if is_settled else []))
        if said := next(filter(None, (rule(ours, theirs) for rule in rules)), None):
            if said[0] == "constant" and _is_offset(sorting, row):
                said = _other_member(ours.numbers[-1], theirs.numbers[-1])
            sorting.find(*said, [row], sorting.variables_of([row]))


def _is_offset(sorting: Sorting, row: int) -> bool:
    """Thumb's loads and stores reach only a little way, so a larger offset goes into a register first."""
    ours, theirs, user = sorting.all_ours[row], sorting.all_theirs[row], sorting.all_ours.get(row + 1)
    if not (user and (user.is_load or user.is_store) and ours.numbers and theirs.numbers and ours.isa.name == "thumb"):
        return False
    return ours.mnemonic in ("movs", "adds") and ours.result in user.registers[1:]


def _other_member(ours: int, theirs: int) -> tuple[Cause, str]:
    return "member", f"The target uses offset {ours:#x}, not {theirs:#x}: another member or element."


def _sign(ours: Instruction, theirs: Instruction) -> _Said:
    if ours.is_load and theirs.is_load and ours.width == theirs.width and ours.loads_signed != theirs.loads_signed:
        sign = _SIGNS[bool(ours.loads_signed)]
        return (
            "sign",
            f"The target loads it as {sign} ({ours.mnemonic}, not {theirs.mnemonic}): change or cast its type.",
        )
    our_name, their_name = (one.operands if one.flow is Flow.CALL else one.mnemonic for one in (ours, theirs))
    is_signed = UNSIGNED_TWINS.get(our_name) == their_name
    if is_signed or UNSIGNED_TWINS.get(their_name) == our_name:
        return "sign", f"The value is {_SIGNS[is_signed]} in the target ({our_name}, not {their_name})."
    return None


def _width(ours: Instruction, theirs: Instruction) -> _Said:
    if ((ours.is_load and theirs.is_load) or (ours.is_store and theirs.is_store)) and ours.width != theirs.width:
        verb = "loads" if ours.is_load else "stores"
        return "width", f"The target {verb} {_WIDTHS[ours.width]} where you have {_WIDTHS[theirs.width]}."
    if ours.narrows_to and theirs.narrows_to and ours.narrows_to != theirs.narrows_to:
        return "width", f"The value has {ours.narrows_to} bits in the target, and {theirs.narrows_to} in yours."
    return None


def _condition(ours: Instruction, theirs: Instruction) -> _Said:
    if ours.flow is not Flow.BRANCH or theirs.flow is not Flow.BRANCH or ours.mnemonic == theirs.mnemonic:
        return None
    if ours.mnemonic.removesuffix("l") == theirs.mnemonic.removesuffix("l"):
        return None
    return "condition", f"The target makes another comparison ({ours.mnemonic}, not {theirs.mnemonic})."


def _name(ours: Instruction, theirs: Instruction) -> _Said:
    if ours.mnemonic != theirs.mnemonic:
        return None
    if ours.flow is Flow.CALL:
        return "call", f"The target calls {ours.operands} where you call {theirs.operands}."
    our_place, their_place = _place(ours), _place(theirs)
    if not our_place or not their_place:
        return None
    is_literal = our_place[0] in '0123456789-"{'
    return "constant" if is_literal else "symbol", f"The target has {our_place} where you have {their_place}."


def _place(instruction: Instruction) -> str:
    """What it loads from the pool, or the half of an address that it holds."""
    if instruction.loads_literal:
        return instruction.text.partition("=")[2]
    if instruction.row.reference and "%" in instruction.text:
        return instruction.text.partition("(")[2].rpartition(")(" if ")(" in instruction.text else ")")[0]
    return ""


def _number(ours: Instruction, theirs: Instruction) -> _Said:
    if ours.mnemonic != theirs.mnemonic or len(ours.registers) != len(theirs.registers):
        return None
    if (ours.slot is None) != (theirs.slot is None) or _place(ours) or _place(theirs):
        return None
    # An offset of zero is not written.
    our_number, their_number = (one.numbers[-1] if one.numbers else 0 for one in (ours, theirs))
    if our_number == their_number:
        return None
    if ours.is_load or ours.is_store:
        return _other_member(our_number, their_number)
    if ours.is_comparison and abs(our_number - their_number) == 1:
        return (
            "condition",
            f"The target compares with {our_number:#x}, not {their_number:#x}: `<` for `<=`, or a bound.",
        )
    return "constant", f"The target has {our_number:#x} where you have {their_number:#x}, in {ours.mnemonic}."


def _operator(ours: Instruction, theirs: Instruction) -> _Said:
    is_arithmetic = all(one.result and not one.is_load and not one.is_copy for one in (ours, theirs))
    if is_arithmetic and ours.shape.partition(" ")[2] == theirs.shape.partition(" ")[2]:
        return "operator", f"The target has {ours.mnemonic} where you have {theirs.mnemonic}."
    return None


def find_unpaired(sorting: Sorting) -> None:
    """Each stretch of rows in which one side has what the other lacks."""
    alike = {row for row, ours, theirs in sorting.pairs() if ours.shape == theirs.shape}
    for rows in runs([row for row in sorting.left if row not in alike], gap=1):
        ours, theirs = ([side[row] for row in rows if row in side] for side in (sorting.ours, sorting.theirs))
        # A delay slot is filled or not as its neighbours allow.
        ours, theirs = ([one for one in side if one.mnemonic != "nop"] for side in (ours, theirs))
        if not ours and not theirs and (owner := sorting.owner_near(rows, 3, 3)):
            sorting.attach(owner, rows)
            continue
        variables = sorting.variables_of(rows)
        sorting.find(*idiom_at(sorting, rows) or _describe(ours, theirs, variables), rows, variables)


def _surplus(
    ours: Sequence[Instruction], theirs: Sequence[Instruction], test: Callable[[Instruction], object]
) -> tuple[bool, list[Instruction]]:
    """Whether it is the target that has more of a sort of instruction, and those of the side that has."""
    our_own, their_own = list(filter(test, ours)), list(filter(test, theirs))
    if len(our_own) == len(their_own):
        return False, []
    return len(our_own) > len(their_own), max(our_own, their_own, key=len)


def _describe(ours: list[Instruction], theirs: list[Instruction], variables: list[str]) -> tuple[Cause, str]:
    in_target, calls = _surplus(ours, theirs, lambda one: one.flow is Flow.CALL)
    if calls:
        where = "The target has a call that you lack" if in_target else "You have a call that the target lacks"
        return "call", f"{where} here: {quoted(calls)}. If it is in the C, one side shares it between two branches."
    # Thumb's signed loads need an instruction more, for their offset, and so pair with no row.
    loads = zip(*([one for one in side if one.is_load] for side in (ours, theirs)), strict=False)
    if said := next(filter(None, (_sign(*pair) for pair in loads)), None):
        return said
    if max(len(ours), len(theirs)) <= _MOST_DESCRIBED and (said := _describe_short(ours, theirs, variables)):
        return said
    if ours and theirs:
        return "instructions", f"The target has {quoted(ours)} where you have {quoted(theirs)}."
    if not ours and not theirs:
        return "instructions", "One side has a nop where the other has none: something else was scheduled there."
    return "instructions", f"Only {'the target has' if ours else 'you have'} {quoted(ours or theirs)}."


def _describe_short(ours: list[Instruction], theirs: list[Instruction], variables: list[str]) -> _Said:
    """By the first sort of instruction that one side has more of. The more telling sorts come first."""
    value = named(variables[:1]) or "a value"
    return (
        _surplus_branch(ours, theirs)
        or _surplus_narrowing(ours, theirs, value)
        or _surplus_on_stack(ours, theirs)
        or _surplus_store(ours, theirs)
        or _surplus_load(ours, theirs)
        or _surplus_copy(ours, theirs, value)
    )


def _surplus_branch(ours: list[Instruction], theirs: list[Instruction]) -> _Said:
    in_target, found = _surplus(ours, theirs, lambda one: one.flow in (Flow.BRANCH, Flow.JUMP, Flow.RETURN))
    if not found:
        return None
    who = "The target has" if in_target else "You have"
    return "branch", f"{who} one more branch ({found[0].mnemonic}): a test, a loop or a return has another form."


def _surplus_narrowing(ours: list[Instruction], theirs: list[Instruction], value: str) -> _Said:
    in_target, found = _surplus(ours, theirs, lambda one: one.narrows_to)
    if not found:
        return None
    if in_target:
        return "width", f"Only the target narrows {value} to {found[0].narrows_to} bits: use that type, or a cast."
    return "width", f"Only you narrow {value} to {found[0].narrows_to} bits: widen its type, or drop a cast."


def _surplus_on_stack(ours: list[Instruction], theirs: list[Instruction]) -> _Said:
    in_target, found = _surplus(ours, theirs, lambda one: (one.is_load or one.is_store) and one.slot is not None)
    if not found:
        return None
    # `$zero` does not count as a register.
    stored = next(iter(found[0].registers), "") if found[0].is_store else ""
    if stored and found[0].isa.name == "mips" and is_argument(found[0].isa, stored):
        who = "the target stores" if in_target else "you store"
        return "stack", f"Only {who} {stored} on the stack: it is spilled, or a parameter that is unused or narrow."
    who = "The target keeps" if in_target else "You keep"
    return "stack", f"{who} a value on the stack that the other has in a register, or computes again."


def _surplus_store(ours: list[Instruction], theirs: list[Instruction]) -> _Said:
    in_target, found = _surplus(ours, theirs, lambda one: one.is_store)
    if not found:
        return None
    return "store", f"Only {'the target stores' if in_target else 'you store'} here: {quoted(found)}."


def _surplus_load(ours: list[Instruction], theirs: list[Instruction]) -> _Said:
    in_target, found = _surplus(
        ours, theirs, lambda one: is_saved(one.isa, one.result) and (one.loads_literal or one.is_load)
    )
    if found:
        kept = _place(found[0]) or f"what {quoted(found[:1])} loads"
        if in_target:
            return "load", f"Only the target keeps {kept} in {found[0].result} from here on: try a local for it."
        return "load", f"Only you keep {kept} in {found[0].result} from here on: do without its local, or set it later."
    in_target, found = _surplus(ours, theirs, lambda one: one.is_load or one.loads_literal)
    if not found:
        return None
    loads = quoted(found)
    if in_target:
        return "load", f"The target loads ({loads}) what you have kept or computed: read it again, with no local."
    return "load", f"You load ({loads}) what the target has kept or computed: try keeping it in a local."


def _surplus_copy(ours: list[Instruction], theirs: list[Instruction], value: str) -> _Said:
    in_target, found = _surplus(ours, theirs, lambda one: one.is_copy)
    if not found:
        return None
    copying, lacking = (ours, theirs) if in_target else (theirs, ours)
    if built := [one for one in lacking if one.is_constant]:
        if any(one.mnemonic == "adds" and not one.is_copy for one in copying):
            steps, whole = ("The target adds", "you add") if in_target else ("You add", "the target adds")
            return "copy", f"{steps} an offset in two steps, as by way of a pointer, where {whole} it at once."
        keeper, other = ("The target keeps", "you build") if in_target else ("You keep", "the target builds")
        return "copy", f"{keeper} {built[0].numbers[0]:#x} in a register or a variable, where {other} it anew."
    if in_target:
        return "copy", f"The target copies a value ({quoted(found)}): it has one more variable, or needs the old one."
    return "copy", f"Only you copy {value}: try one variable fewer, or changing it in place."
