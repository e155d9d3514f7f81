"""Which functions to work on next, and which to measure on."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatch
from itertools import zip_longest
from typing import NamedTuple

from suiko.errors import ConfigError
from suiko.project import files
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


class Suggestion(NamedTuple):
    entry: Entry
    rating: Rating
    # Unmatched functions that its match would serve, and whether it has a matched twin itself.
    twins: int
    has_matched_twin: bool


def filtered(catalogue: Catalogue, entries: list[Entry], filters: Filters) -> list[Entry]:
    patterns = [files.relative(catalogue.config.root, path).lower() for path in filters.paths]

    def is_wanted(entry: Entry) -> bool:
        size, paths = entry.code.instructions, {entry.file.lower(), entry.unit.source.lower()}
        return (
            filters.min_size <= size <= (filters.max_size or size)
            and (not filters.tiers or catalogue.difficulty.ratings[entry].tier in filters.tiers)
            and (not patterns or any(_is_within(path, pattern) for path in paths for pattern in patterns))
        )

    found = list(filter(is_wanted, entries))
    if not found and patterns:
        unbuilt = catalogue.index.unbuilt
        catalogue.require_built([u for u in unbuilt if any(_is_within(u.source.lower(), one) for one in patterns)])
    return found


def _is_within(path: str, pattern: str) -> bool:
    return files.is_under(path, [pattern]) or f"/{path}".endswith(f"/{pattern}") or fnmatch(path, pattern)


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
