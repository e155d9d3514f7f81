"""Rows whose cause shows only beside the code around them."""

from collections import defaultdict

from suiko.judge.explaining.explanation import Cause
from suiko.judge.explaining.instructions import Instruction, renamings
from suiko.judge.explaining.sorting import Sorting, listed, quoted
from suiko.machine.isa import Flow

_Said = tuple[Cause, str] | None
# How many rows before a copy its value may have been made.
_COPY_REACH = 8
# How many rows before its jump an arm's last statement may start.
_TAIL_REACH = 4


def idiom_at(sorting: Sorting, rows: list[int]) -> _Said:
    for is_targets in (True, False):
        side, other = (sorting.ours, sorting.theirs) if is_targets else (sorting.theirs, sorting.ours)
        own = {row: side[row] for row in rows if row in side and row not in other}
        if said := _switch(sorting, own, is_targets) or _late_parameter(sorting, rows, is_targets):
            return said
        if said := _constant(sorting, rows, is_targets) or (_needless_local(sorting, own) if is_targets else None):
            return said
    return None


def find_switches(sorting: Sorting) -> None:
    """The tests of one `switch` are one finding: any other case or empty body rearranges them all."""
    by_line: defaultdict[int, list[int]] = defaultdict(list)
    for row in sorting.left:
        sides = [side[row] for side in (sorting.ours, sorting.theirs) if row in side]
        line = sorting.line_near(row, -1)
        is_test = all(one.is_comparison or one.flow in (Flow.BRANCH, Flow.JUMP) for one in sides)
        if is_test and "switch" in sorting.trace.names.get(line, ()):
            by_line[line].append(row)
    for line, rows in by_line.items():
        if any(sorting.rows[row].kind in ("missing", "extra", "opcode", "immediate") for row in rows):
            whole = [row for row in range(len(sorting.rows)) if sorting.line_near(row, -1) == line]
            ours, theirs = (_compared(side, whole) for side in (sorting.all_ours, sorting.all_theirs))
            cases = (
                f"compares with {ours}, and yours with {theirs}" if ours != theirs else "tests its cases in another way"
            )
            text = f"The target's `switch` {cases}: add or drop a case, or give each case a body of its own."
            sorting.find("branch", text, rows).lines = [line]


def _compared(side: dict[int, Instruction], rows: list[int]) -> str:
    tests = (side[row] for row in rows if row in side and side[row].is_comparison)
    return (
        listed([str(number) for number in sorted({number for test in tests for number in test.numbers})]) or "nothing"
    )


def find_shared_tails(sorting: Sorting) -> None:
    """One side ends an arm with what the other does only once, after the arms have joined."""
    for is_targets in (True, False):
        left, code = (sorting.ours, sorting.all_ours) if is_targets else (sorting.theirs, sorting.all_theirs)
        kinds = ("missing" if is_targets else "extra", "opcode")
        rows_at = {one.row.offset: row for row, one in code.items()}
        for row, jump in code.items():
            join = rows_at.get(jump.row.label) if jump.flow is Flow.JUMP and jump.row.label else None
            if join is None or join < row:
                continue
            other_arm = {code[at].shape: at for at in range(max(row + 1, join - _TAIL_REACH), join) if at in code}
            tail = [at for at in range(row - _TAIL_REACH, row) if at in left and sorting.rows[at].kind in kinds]
            tail = [at for at in tail if code[at].shape in other_arm and code[at].flow in (Flow.NEXT, Flow.CALL)]
            if any(_is_telling(code[at], code[other_arm[code[at].shape]]) for at in tail):
                what = quoted([code[at] for at in tail])
                if is_targets:
                    text = f"The target has {what} in each arm: write the statement that follows the arms in both."
                else:
                    text = f"Only you have {what} in each arm: write that statement once, after the arms."
                twins = [other_arm[code[at].shape] for at in tail]
                sorting.find("tail", text, sorted([*tail, *(at for at in (row, *twins) if at in left)]))


def _is_telling(one: Instruction, twin: Instruction) -> bool:
    """Whether it is no chance that two arms both have it."""
    return one.is_load or one.is_store or one.flow is Flow.CALL or one.text == twin.text


def _constant(sorting: Sorting, rows: list[int], is_targets: bool) -> _Said:
    """GCC 2 builds a number once for a run of plain statements, but not across an inline function or a branch."""
    side, other = (sorting.ours, sorting.theirs) if is_targets else (sorting.theirs, sorting.ours)
    own, others = ([one[row] for row in rows if row in one] for one in (side, other))
    who, rest = ("The target builds", "you keep") if is_targets else ("You build", "the target keeps")
    if not own or not own[0].is_constant or not all(one.is_constant or one.mnemonic == "lsls" for one in own):
        return None
    if others and all(one.mnemonic in ("adds", "subs", "addiu") and not one.is_copy for one in others):
        adder = "you add" if is_targets else "the target adds"
        return "constant", f"{who} a number anew, where {adder} to an earlier one: one side has a sum."
    code = sorting.all_ours if is_targets else sorting.all_theirs
    if not others and any(one.shape == own[0].shape for row, one in code.items() if row < rows[0]):
        cause = "try a block or an inline function between the uses" if is_targets else "try one local for both"
        return "copy", f"{who} {quoted(own)} again, which {rest} from before: {cause}."
    return None


def _switch(sorting: Sorting, own: dict[int, Instruction], is_targets: bool) -> _Said:
    """A `switch` tests a case, and then on which side of it the value lies: `cmp r1, #1; bne; cmp r1, #1; blt`."""
    code = sorting.all_ours if is_targets else sorting.all_theirs
    for row, test in own.items():
        branch = code.get(row + 1)
        is_bound = (
            test.is_comparison and branch and branch.flow is Flow.BRANCH and branch.mnemonic not in ("beq", "bne")
        )
        earlier = (at for at, one in code.items() if at < row and one.shape == test.shape and at + 1 in code)
        if is_bound and any(code[at + 1].mnemonic in ("beq", "bne") for at in earlier):
            who = "The target has" if is_targets else "Only you have"
            value = test.operands.rpartition(" ")[2].lstrip("#")
            return "branch", f"{who} a `switch` that also takes in the earlier test for {value}."
    return None


def _late_parameter(sorting: Sorting, rows: list[int], is_targets: bool) -> _Said:
    """Thumb's narrow loads from the stack go by way of a register. GCC loads a narrow parameter on entry."""
    side = sorting.ours if is_targets else sorting.theirs
    for row in rows:
        base, load = side.get(row), side.get(row + 1)
        if base and load and base.slot == 0 and base.result in load.registers[1:] and load.is_load and load.width < 4:
            if is_targets:
                return "width", "The target reads this parameter from the stack only here: give it a 32-bit type."
            return (
                "width",
                f"Only you read this parameter from the stack here: give it a type of {8 * load.width} bits.",
            )
    return None


def _needless_local(sorting: Sorting, own: dict[int, Instruction]) -> _Said:
    """A compiler that sees a value again copies it from where it first used it. A local gets its value directly."""
    for row, copy in own.items():
        for earlier in range(row - 1, row - _COPY_REACH, -1) if copy.is_copy else ():
            ours, theirs = sorting.all_ours.get(earlier), sorting.all_theirs.get(earlier)
            is_origin = ours and theirs and ours.result == copy.registers[1] and ours.shape == theirs.shape
            if ours and theirs and is_origin and (theirs.result, ours.result) in renamings(ours, theirs):
                name = sorting.variable_in(theirs.result, earlier) if theirs.result == copy.result else ""
                if name:
                    return "copy", f"The target copies what you put straight in `{name}`: try its value in its place."
    return None
