"""How often each rewrite and each kind of pick was tried, and how often it helped."""

from dataclasses import dataclass


@dataclass
class Tally:
    """Of one rewrite, or one kind of pick: the candidates that it alone made, and those nearer than their parent."""

    tried: int = 0
    helped: int = 0


def add_tallies(total: dict[str, Tally], more: dict[str, Tally]) -> dict[str, Tally]:
    summed = dict(total)
    for name, tally in more.items():
        before = summed.get(name, Tally())
        summed[name] = Tally(before.tried + tally.tried, before.helped + tally.helped)
    return summed
