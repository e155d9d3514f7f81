"""Groups a diff's rows by their cause. The rules read the instructions only, so a finding is a likely cause."""

from collections.abc import Sequence
from typing import get_args

from suiko.judge.explaining import idioms, operations, order, storage, tells
from suiko.judge.explaining.explanation import Cause, Explanation
from suiko.judge.explaining.marks import marks_of
from suiko.judge.explaining.sorting import Sorting
from suiko.judge.explaining.tracing import Trace, trace
from suiko.judge.judge import Judge
from suiko.judge.verdict import Verdict

_RANKS = {cause: rank for rank, cause in enumerate(get_args(Cause))}
# A branch lands on another row if code was added or moved within this many rows of its label.
_NEAR_LABEL = 2
_ASTRAY = "The target's branch goes"


def explain(judge: Judge, source: str, verdict: Verdict) -> Explanation:
    """Costs one more compile. A match needs no explaining."""
    if verdict.matched or verdict.compiled is None:
        return Explanation()
    return explain_code(verdict, trace(judge, source, verdict.compiled), judge.compiler.toolchain.habits.temporaries)


def explain_code(
    verdict: Verdict, traced: Trace | None = None, temporaries: Sequence[Sequence[str]] = ()
) -> Explanation:
    """Without a trace, there are no lines and no variables."""
    if verdict.matched or verdict.compiled is None or verdict.target is None:
        return Explanation()
    sorting = Sorting(verdict.lines, verdict.target, verdict.compiled, traced or Trace())
    pool = _set_pool_aside(sorting)
    storage.find_saved(sorting)
    idioms.find_switches(sorting)
    idioms.find_shared_tails(sorting)
    tells.find_tells(sorting)
    operations.find_opposites(sorting)
    order.find_moved(sorting)
    operations.find_changed(sorting)
    operations.find_unpaired(sorting)
    storage.find_stack(sorting)
    storage.find_registers(sorting, temporaries)
    _find_rest(sorting)
    if pool:
        sorting.find("pool", "The literals or the tables in the code differ, or their place does.", pool).lines = []
    findings = [finding for finding in sorting.findings.values() if finding.rows]
    for finding in findings:
        finding.rows = sorted(set(finding.rows))
    return Explanation(
        sorted(findings, key=lambda finding: (_RANKS[finding.cause], finding.rows[0])),
        [sorting.line_of(row) for row in range(len(verdict.lines))] if sorting.trace.info.lines else [],
        [marks_of(row, line) for row, line in enumerate(verdict.lines) if line.kind],
    )


def _set_pool_aside(sorting: Sorting) -> list[int]:
    """Data and padding follow from the instructions that use them."""
    rows = set()
    for side, function in ((sorting.ours, sorting.target), (sorting.theirs, sorting.candidate)):
        for row, one in list(side.items()):
            if one.is_data or one.row.offset in function.padding:
                rows.add(row)
                del side[row]
    return sorted(rows.difference(sorting.left))


def _find_rest(sorting: Sorting) -> None:
    """Rows whose two sides read alike."""
    our_rows, their_rows = (
        {one.row.offset: row for row, one in side.items()} for side in (sorting.all_ours, sorting.all_theirs)
    )
    for row, ours, theirs in sorting.pairs():
        kind = sorting.rows[row].kind
        if kind == "encoding":
            sorting.find("encoding", "The same instruction has another encoding: check the compiler's flags.", [row])
        elif kind != "branch":
            sorting.find("symbol", f"The target's `{ours.text}` refers to other data than yours.", [row])
        else:
            ours_at = our_rows.get(ours.isa.aligned(ours.row.label or 0), row)
            theirs_at = their_rows.get(ours.isa.aligned(theirs.row.label or 0), row)
            owner = sorting.owner_near([min(ours_at, theirs_at)], 0, _NEAR_LABEL)
            if (
                owner
                and owner.cause not in ("registers", "temporaries", "stack")
                and not owner.text.startswith(_ASTRAY)
            ):
                sorting.attach(owner, [row])
                continue
            line, their_line = sorting.line_near(ours_at), sorting.line_near(theirs_at)
            where = f"to line {line}, and yours to line {their_line}" if line != their_line else "elsewhere"
            sorting.find("branch", f"{_ASTRAY} {where}: a block starts or ends in another place.", [row])
