"""Which functions to work on next, and which to measure on."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from suiko.config import Config
from suiko.errors import ConfigError
from suiko.project import parts
from suiko.project.entries import Entry
from suiko.project.ranking.difficulty import TIERS, Rating
from suiko.runs.catalogue import Catalogue
from suiko.runs.tasks import Task


class Filters(NamedTuple):
    tiers: Sequence[str] = ()
    min_size: int = 0
    max_size: int | None = None
    # Files, folders or glob patterns.
    paths: Sequence[str] = ()
    # Each as `FIRST..LAST`.
    ranges: Sequence[str] = ()
    # Functions, ranges and paths to leave out.
    skipped: Sequence[str] = ()

    def with_claims(self, config: Config) -> "Filters":
        """Without what others are working on."""
        return self._replace(skipped=[*self.skipped, *config.settings.claimed])


class Suggestion(NamedTuple):
    entry: Entry
    rating: Rating
    # Unmatched functions that its match would serve, and whether it has a matched twin itself.
    twins: int
    has_matched_twin: bool


def filtered(catalogue: Catalogue, entries: list[Entry], filters: Filters) -> list[Entry]:
    index = catalogue.index
    chosen = [parts.in_paths(index, filters.paths)] if filters.paths else []
    if filters.ranges:
        chosen.append({entry for text in filters.ranges for entry in parts.in_range(index, text)})
    skipped = {entry for text in filters.skipped for entry in parts.meant_by(index, text)}

    def is_wanted(entry: Entry) -> bool:
        size = entry.code.instructions
        return (
            filters.min_size <= size <= (filters.max_size or size)
            and (not filters.tiers or catalogue.difficulty.ratings[entry].tier in filters.tiers)
            and all(entry in part for part in chosen)
            and entry not in skipped
        )

    found = list(filter(is_wanted, entries))
    if not found and filters.paths:
        catalogue.require_built([unit for unit in index.unbuilt if parts.is_in(index, unit.source, filters.paths)])
    return found


def kept_out(catalogue: Catalogue, filters: Filters) -> list[str]:
    """The unmatched functions that are outside the ranges, or skipped. Names still hold once files have been split."""
    if not (filters.ranges or filters.skipped):
        return []
    waiting = [entry for entry in catalogue.index.entries if entry.status == "unmatched"]
    inside = filtered(catalogue, waiting, Filters(ranges=filters.ranges, skipped=filters.skipped))
    return sorted({entry.name for entry in waiting} - {entry.name for entry in inside})


def idle_skips(catalogue: Catalogue, filters: Filters) -> list[str]:
    """Warnings. They are no errors, since a claim outlives the function's old name."""
    idle = (text for text in filters.skipped if not parts.meant_by(catalogue.index, text))
    return [f"{text[:80]!r} is to be left out, but is no function, range or file of the project." for text in idle]


def suggestions(catalogue: Catalogue, filters: Filters) -> list[Suggestion]:
    """By the number of functions that working on each can be expected to gain. Of twins, only the likeliest."""
    waiting = [entry for entry in catalogue.unmatched() if entry.key not in catalogue.history.sources]
    solved = {entry.code.opcodes for entry in catalogue.index.entries if entry.is_plain}
    sizes, ratings = Counter(entry.code.opcodes for entry in waiting), catalogue.difficulty.ratings
    firsts = {entry.code.opcodes: entry for entry in reversed(filtered(catalogue, waiting, filters))}
    found = [Suggestion(entry, ratings[entry], sizes[code] - 1, code in solved) for code, entry in firsts.items()]
    return sorted(found, key=lambda one: (-one.rating.chance * (1 + one.twins), one.entry.key))


def sample(catalogue: Catalogue, count: int, seed: int, matched: bool, by_tier: bool, filters: Filters) -> list[Entry]:
    """A larger sample of one seed starts with the smaller one."""
    entries = catalogue.index.entries
    pool = [entry for entry in entries if (entry.is_plain if matched else entry.status == "unmatched")]
    pool = sorted(filtered(catalogue, pool, filters), key=lambda entry: entry.key)
    if not pool:
        cure = "Give --matched to measure on those in C." if not matched and entries else "Build the project."
        cure = "Loosen the filters." if any(filters) else cure
        raise ConfigError(f"There is no {'matched' if matched else 'unmatched'} function to sample. {cure}")
    random.Random(seed).shuffle(pool)
    if by_tier:
        tiers = ([entry for entry in pool if catalogue.difficulty.ratings[entry].tier == tier] for tier in TIERS)
        pool = [entry for trio in zip_longest(*tiers) for entry in trio if entry]
    return pool[:count]


def repeated(tasks: list[Task], times: int) -> list[Task]:
    return [replace(task, round=number) for number in range(times) for task in tasks]
