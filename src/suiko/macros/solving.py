"""Finds the arguments with which a macro folds to a given number.

    RGB(r, g, b) is r | g << 5 | b << 10, so 0x7C1F is RGB(31, 0, 31)

The macro is not analysed. It is evaluated to see what each argument is worth, and the number is then paid out like
change, the largest coin first.
"""

from collections.abc import Callable, Sequence

# Gives None for arguments that make no number.
Evaluate = Callable[[Sequence[int]], int | None]
# An argument may be divided or masked, so that one of these does nothing.
_PROBES = (4, 1, 64)
_WORD_BITS = 32


def worth_of(evaluate: Evaluate, count: int, position: int) -> float:
    """What one more of an argument adds to the result."""
    base = evaluate([0] * count)
    for probe in _PROBES:
        result = evaluate([probe * (other == position) for other in range(count)])
        if base is not None and result is not None and result != base:
            return (result - base) / probe
    return 0


def solved(evaluate: Evaluate, count: int, wanted: int) -> list[int] | None:
    """`count` whole numbers, none of them negative."""
    arguments = [0] * count
    base = evaluate(arguments)
    if base is None:
        return None
    worths = [worth_of(evaluate, count, position) for position in range(count)]
    order = sorted((position for position in range(count) if worths[position]), key=lambda at: -abs(worths[at]))
    left: float = wanted - base
    for position in order:
        share = left / worths[position]
        arguments[position] = round(share) if position == order[-1] else int(share)
        left -= arguments[position] * worths[position]
    if min(arguments, default=0) >= 0 and evaluate(arguments) == wanted:
        return arguments
    # It may be the number of a bit.
    bit = wanted.bit_length() - 1
    return [bit] if count == 1 and 0 <= bit < _WORD_BITS and evaluate([bit]) == wanted else None
