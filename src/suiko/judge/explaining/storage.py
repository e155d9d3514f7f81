"""Causes of rows that do the same in other registers, or in other places on the stack."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from suiko.judge.explaining import instructions
from suiko.judge.explaining.explanation import Finding
from suiko.judge.explaining.instructions import Instruction, is_argument, is_saved
from suiko.judge.explaining.sorting import Sorting, listed, named, runs
from suiko.machine.isa import Flow

# A register of the candidate's, and the one that the target has in its place.
_Renaming = tuple[str, str]
_MOST_NAMED = 4
# Scratch registers stay disturbed for a few rows around other code, and a rotation may show a slip only this late.
_WAKE, _SLIP_REACH = 3, 12


def find_saved(sorting: Sorting) -> None:
    """The prologue and the epilogue, if one side needs more of the registers that last across a call."""
    isa = sorting.target.isa
    ours, theirs = (
        {register for one in side.values() for register in one.registers if is_saved(isa, register)}
        for side in (sorting.all_ours, sorting.all_theirs)
    )
    if len(ours) == len(theirs):
        return
    rows = [row for row in sorting.left if sorting.rows[row].kind != "stack" and _saves_or_restores(sorting, row)]
    more = listed(sorted(ours - theirs if len(ours) > len(theirs) else theirs - ours))
    if len(ours) > len(theirs):
        text = f"The target also uses {more}: it keeps more values at once, in a local that you lack or for longer."
        variables = []
    else:
        homes = sorting.trace.info.homes
        variables = list(dict.fromkeys(home.variable for home in homes if home.register in theirs - ours))[:_MOST_NAMED]
        holding = f", for {named(variables)}" if variables else ""
        text = f"You also use {more}{holding}: the target keeps fewer values at once. Drop a local, or set it later."
    if rows:
        sorting.find("saved registers", text, rows, variables).lines = []


def _saves_or_restores(sorting: Sorting, row: int) -> bool:
    for side in (sorting.all_ours, sorting.all_theirs):
        one = side.get(row)
        if one is None:
            continue
        # Thumb reaches its high registers by way of the low ones.
        before, after = (
            [side[at].mnemonic for at in range(start, start + 4) if at in side] for start in (row - 4, row)
        )
        is_shuffle = one.mnemonic == "mov" and one.is_copy and ("push" in after or "pop" in before)
        holds_saved = bool(one.registers) and (is_saved(one.isa, one.registers[0]) or one.registers[0] == "$ra")
        is_spill = (one.is_load or one.is_store) and one.slot is not None and holds_saved and one.isa.name != "thumb"
        if not (one.mnemonic in ("push", "pop", "stmw", "lmw") or is_shuffle or is_spill):
            return False
    return True


def find_stack(sorting: Sorting) -> None:
    moved = [(row, ours, theirs) for row, ours, theirs in sorting.pairs() if ours.shape == theirs.shape]
    moved = [(row, ours, theirs) for row, ours, theirs in moved if ours.slot != theirs.slot]
    frames = [(ours.slot or 0, theirs.slot or 0) for _, ours, theirs in moved if not ours.registers]
    growth = abs(frames[0][0]) - abs(frames[0][1]) if frames else 0
    # Those that keep their distance from the frame's top only follow from its size.
    following = [row for row, ours, theirs in moved if not ours.registers or _shift(ours, theirs) == growth]
    if growth:
        cure = "it has more locals, or larger ones" if growth > 0 else "drop a local, or make one smaller"
        text = f"The target's frame is {abs(growth)} bytes {'larger' if growth > 0 else 'smaller'}: {cure}."
        sorting.find("stack", text, following).lines = []
    rest = [(row, ours, theirs) for row, ours, theirs in moved if row in sorting.ours]
    places: dict[tuple[int, int], str] = {}
    for _, ours, theirs in rest:
        place = theirs.slot or 0, ours.slot or 0
        places[place] = places.get(place) or sorting.trace.variable_at(place[0], theirs.row.offset)
    if rest:
        variables = list(dict.fromkeys(filter(None, places.values())))
        said = [
            f"{named([name]) if name else 'a value'} from {old:#x} to {new:#x}" for (old, new), name in places.items()
        ]
        moves = listed(said[:_MOST_NAMED] + ["more"] * (len(said) > _MOST_NAMED))
        text = f"On the stack, the target moves {moves}: declare the locals in another order, or add or drop one."
        sorting.find("stack", text, [row for row, _, _ in rest], variables)


def _shift(ours: Instruction, theirs: Instruction) -> int:
    return (ours.slot or 0) - (theirs.slot or 0)


def find_registers(sorting: Sorting, temporaries: Sequence[Sequence[str]]) -> None:
    """`temporaries` are the registers that the compiler hands out in rotation."""
    renamings = {row: found for row, *sides in sorting.pairs() if (found := instructions.renamings(*sides))}
    _find_swapped_operands(sorting, renamings)
    _find_swapped_arguments(sorting, renamings)
    _find_other_variables(sorting, renamings)
    _find_saved_renamings(sorting, renamings)
    for rotation in temporaries:
        _find_slips(sorting, renamings, [f"${name}" for name in rotation])
    for rows in runs([row for row in renamings if row in sorting.ours], gap=_WAKE):
        if owner := sorting.owner_near(rows, _WAKE, _WAKE):
            sorting.attach(owner, rows)
        else:
            _report(sorting, {row: renamings[row] for row in rows}, is_lasting=False)


def _find_swapped_operands(sorting: Sorting, renamings: dict[int, list[_Renaming]]) -> None:
    """Unless those two registers change places elsewhere too."""
    counts = Counter(pair for found in renamings.values() for pair in found)
    for row, found in renamings.items():
        ours, theirs = sorting.ours[row], sorting.theirs[row]
        is_swap = ours.is_commutative and len(found) == 2 and ours.registers[-2:] == theirs.registers[-2:][::-1]
        neighbours = [renamings.get(other, ()) for other in (row - 2, row - 1, row + 1)]
        if is_swap and (counts[found[0]] == 1 or not any(set(found).intersection(other) for other in neighbours)):
            variables = sorting.variables_of([row])
            text = f"The operands of {ours.mnemonic} are the other way round in the target."
            sorting.find("operand order", text, [row], variables)


def _find_swapped_arguments(sorting: Sorting, renamings: dict[int, list[_Renaming]]) -> None:
    """Before a call, two rows put the same two values into its registers, each into the other's."""
    counts = Counter(pair for found in renamings.values() for pair in found)
    for first, second in pairwise(renamings):
        if any(is_saved(sorting.target.isa, pair[0]) and counts[pair] > 1 for pair in renamings[first]):
            continue  # It is the variables that have changed registers.
        if second - first > _WAKE or first not in sorting.ours or second not in sorting.ours:
            continue
        ours, theirs = ([side[first], side[second]] for side in (sorting.ours, sorting.theirs))
        is_exchange = len(renamings[first]) == 1 and renamings[second] == [renamings[first][0][::-1]]
        near = (sorting.all_ours.get(row) for row in range(first, second + _WAKE + 1))
        call = next((one for one in near if one and one.flow is Flow.CALL), None)
        if is_exchange and call and all(is_argument(one.isa, one.result) for one in (*ours, *theirs)):
            text = f"The target passes two arguments of {call.operands} the other way round."
            sorting.find("operand order", text, [first, second], sorting.variables_of([first, second]))


def _find_other_variables(sorting: Sorting, renamings: dict[int, list[_Renaming]]) -> None:
    """One row has another register, though both sides agree on what each of the two holds everywhere else."""
    counts = Counter(register for found in renamings.values() for pair in found for register in pair)
    for row, found in renamings.items():
        old, new = found[0]
        if row in sorting.ours and len(found) == counts[old] == counts[new] == 1:
            used, wanted = sorting.variable_in(old, row), sorting.variable_in(new, row)
            if used and wanted and used != wanted:
                sorting.find("variable", f"The target uses `{wanted}` where you use `{used}`.", [row], [wanted, used])


def _find_saved_renamings(sorting: Sorting, renamings: dict[int, list[_Renaming]]) -> None:
    """Registers that take each other's places are one finding, however far apart their rows are."""
    isa = sorting.target.isa
    groups: list[tuple[set[str], dict[int, list[_Renaming]]]] = []
    for row, found in renamings.items():
        lasting = [pair for pair in found if is_saved(isa, pair[0]) or is_saved(isa, pair[1])]
        if lasting and row in sorting.ours:
            # A row with registers of two groups counts for the first, and does not join them.
            registers = {register for register in lasting[0] if is_saved(isa, register)}
            rows = {row: lasting[:1]}
            for other in [group for group in groups if group[0] & registers]:
                groups.remove(other)
                registers, rows = registers | other[0], other[1] | rows
            groups.append((registers, rows))
    for _, rows in groups:
        is_passing = len(runs(sorted(rows), gap=_WAKE)) == 1 and len(rows) <= _WAKE
        if is_passing and (owner := sorting.owner_near(sorted(rows), 1, 1)):
            sorting.attach(owner, rows)
        else:
            _report(sorting, rows, is_lasting=True)


def _report(sorting: Sorting, renamings: dict[int, list[_Renaming]], is_lasting: bool) -> None:
    counts = Counter(pair for found in renamings.values() for pair in found)
    holders: defaultdict[_Renaming, Counter[str]] = defaultdict(Counter)
    for row, found in renamings.items():
        for pair in found:
            holders[pair].update(filter(None, [sorting.variable_in(pair[0], row)]))
    # Those that hold a variable say most.
    pairs = sorted(counts, key=lambda pair: (not holders[pair], -counts[pair]))
    names = {pair: [name for name, _ in holders[pair].most_common(2)] for pair in pairs[:_MOST_NAMED]}
    variables = list(dict.fromkeys(name for found in names.values() for name in found))
    if not is_lasting and (user := _operator_of_exchanged(sorting, sorted(renamings), pairs)):
        text = f"The two operands of {user} have changed registers: swap them, or put one in a local first."
        sorting.find("operand order", text, sorted(renamings))
        return
    if not variables and not is_lasting:
        text = "Values pass through other scratch registers: try a temporary more or fewer, or another order."
    elif len(pairs) == 2 and pairs[0] == pairs[1][::-1]:
        one, other = (f"{named(names[pair]) or 'a value'} in {pair[0]}" for pair in pairs)
        text = f"{pairs[0][0]} and {pairs[1][0]} are swapped: you have {one} and {other}, and the target the reverse."
    elif len(pairs) == 1 and variables and (sharing := _settled_in(sorting, pairs[0][1], variables)):
        old, new = pairs[0]
        where = f"{named(variables)} in {new} (yours: {old})"
        text = f"The target has {where}, as it has {named(sharing)}: try one variable for both."
        variables += sharing
    else:
        said = [f"{named(found) or 'a value'} in {new} (yours: {old})" for (old, new), found in names.items()]
        text = f"The target has {listed(said + ['more'] * (len(pairs) > _MOST_NAMED))}."
    sorting.find("registers", text, sorted(renamings), variables)


def _settled_in(sorting: Sorting, register: str, besides: list[str]) -> list[str]:
    """The variables that both sides have in a saved register. One that is put to several uses keeps its register."""
    if not is_saved(sorting.target.isa, register):
        return []
    equal = (row for row, one in sorting.all_theirs.items() if not sorting.rows[row].kind and register in one.registers)
    counts = Counter(sorting.variable_in(register, row) for row in equal)
    return [name for name, _ in counts.most_common() if name and name not in besides][:2]


def _operator_of_exchanged(sorting: Sorting, rows: list[int], pairs: list[_Renaming]) -> str:
    """The mnemonic that combines two scratch registers, if each was loaded with the other's value."""
    exchanged = next((set(pair) for pair in pairs if pair[::-1] in pairs), None)
    users = (sorting.all_ours.get(row) for row in range(rows[0], rows[-1] + _WAKE))
    return next((one.mnemonic for one in users if one and one.is_commutative and set(one.registers) == exchanged), "")


def _find_slips(sorting: Sorting, renamings: dict[int, list[_Renaming]], rotation: list[str]) -> None:
    """One temporary too many moves all that follow along by one."""
    ahead = 0
    finding: Finding | None = None
    for row, found in renamings.items():
        if row not in sorting.ours or not all(old in rotation and new in rotation for old, new in found):
            continue
        old, new = found[0]
        step = (rotation.index(old) - rotation.index(new)) % len(rotation)
        if finding is None or (step != ahead and sorting.theirs[row].result == old):
            cause = sorting.owner_near([row], _SLIP_REACH, 0)
            # Where the scheduler has moved a row past another, the two seem to be further out of step.
            finding = cause or sorting.find("temporaries", _slip(step, len(rotation)), [row])
            ahead = step
        sorting.attach(finding, [row])


def _slip(ahead: int, length: int) -> str:
    if ahead <= length // 2:
        return f"By here you have used {ahead} more of the temporary registers: drop a cast or a mask, or add a local."
    return f"By here the target has used {length - ahead} more of the temporary registers: drop a local, or add a cast."
