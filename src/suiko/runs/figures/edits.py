"""What each kind of pick and each rewrite did for the search, over many functions."""

from collections.abc import Iterable
from dataclasses import dataclass

from suiko.runs.record import Result


@dataclass
class Usefulness:
    name: str
    # `pick` or `rewrite`.
    kind: str
    tried: int = 0
    helped: int = 0
    # The functions whose match it was a step towards.
    matches: int = 0


def usefulness(results: Iterable[Result]) -> list[Usefulness]:
    """Those that helped most come first."""
    rows: dict[tuple[str, str], Usefulness] = {}
    for result in results:
        in_the_match = next((attempt.edits for attempt in result.attempts if attempt.matched), [])
        for kind, tallies in (("pick", result.picks), ("rewrite", result.rewrites)):
            for name, tally in tallies.items():
                row = rows.setdefault((kind, name), Usefulness(name, kind))
                row.tried += tally.tried
                row.helped += tally.helped
                row.matches += name in in_the_match
    return sorted(rows.values(), key=lambda row: (-row.helped, -row.tried, row.name))
