"""Figures as words. `web/static/words.js` does the same for the pages."""

from math import floor


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def percent(share: float) -> str:
    """Rounding never makes all of nearly all, nor none of a few."""
    hundredths = round(100 * share, 9)
    if 99.5 <= hundredths < 100:
        return f"{floor(10 * hundredths) / 10}%"
    if 0 < hundredths <= 0.5:
        return "<1%"
    return f"{hundredths:.0f}%"
