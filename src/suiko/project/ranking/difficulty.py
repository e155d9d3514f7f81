"""How likely each function is to resist matching: a logistic regression on the project and on its earlier runs."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import log1p
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suiko.c.tokens import IDENTIFIER
from suiko.errors import ConfigError
from suiko.project import files
from suiko.project.contexts.homes import header_files
from suiko.project.entries import Entry
from suiko.project.index import Index
from suiko.project.ranking.similarity import nearest_likeness
from suiko.project.store import Store, fingerprint

Tier = Literal["easy", "medium", "hard"]
TIERS: tuple[Tier, ...] = ("easy", "medium", "hard")
Numbers = NDArray[np.float64]
# Where the fit starts from, and what it is held towards. docs/benchmarks.md says how these were found.
PRIOR = {
    "constant": -8.5,
    "instructions": 1.9,
    "branches": 0.1,
    "loops": 0.7,
    "calls": -0.6,
    "stack use": 1.1,
    "float use": 0.7,
    "variety": 0.7,
    "nearest example": -0.5,
    "declared names": -0.2,
}
_PRIOR_STRENGTH = 10.0
# People match what they meet first as well as what is easy, so all of the project counts as at most this many outcomes.
_PROJECT_WEIGHT, _FUNCTIONS_TO_AN_OUTCOME = 10.0, 10


class Rating(NamedTuple):
    # Of a match.
    chance: float
    tier: Tier


class Difficulty(NamedTuple):
    ratings: dict[Entry, Rating]
    weights: dict[str, float]


def _declared_shares(index: Index, headers: list[str]) -> list[float]:
    """Of the names that a function uses, the share that a header mentions or its own C file defines."""
    used, declared = {name for entry in index.entries for name in entry.code.symbols}, set[str]()
    for path in headers:
        with suppress(ConfigError):
            declared |= used.intersection(IDENTIFIER.findall(files.read_text(index.root, path)))
    own = {(entry.unit.source, entry.name) for entry in index.entries if entry.status == "matched"}
    shares = []
    for entry in index.entries:
        names = entry.code.symbols
        known = sum(name in declared or (entry.unit.source, name) in own for name in names)
        shares.append(round((known + 1) / (len(names) + 1), 3))
    return shares


def features(index: Index) -> Numbers:
    """A row for each entry, and a column for each of the prior's names."""
    headers = header_files(index)
    nearest, declared = Store(index.root).cached(
        "features",
        fingerprint(index.state, list(PRIOR), [files.stamp(index.root, path) for path in headers]),
        lambda: (
            nearest_likeness(index.entries, [entry.is_plain for entry in index.entries]),
            _declared_shares(index, headers),
        ),
    )
    rows = [
        (
            *(1, *map(log1p, (code.instructions, code.branches, code.loops, code.call_sites))),
            *(count / max(1, code.instructions) for count in (code.stack_uses, code.float_uses, len(set(code.shapes)))),
            *rest,
        )
        for code, *rest in zip((entry.code for entry in index.entries), nearest, declared, strict=True)
    ]
    return np.array(rows, np.float64).reshape(-1, len(PRIOR))


def _chances(scores: Numbers) -> Numbers:
    return np.asarray(1 / (1 + np.exp(-scores.clip(-30, 30))))


def fit(rows: Numbers, failed: Numbers, counts: Numbers, prior: Numbers, strength: Numbers) -> Numbers:
    """Maximum likelihood, with a Gaussian prior on each weight. Each row counts as many times as `counts` says."""
    weights = prior.copy()
    # The logistic loss bends at most by a quarter, so these steps can only go down.
    step = np.linalg.inv(rows.T @ (rows * counts[:, None]) / 4 + np.diag(strength))
    for _ in range(200):
        change = step @ (rows.T @ (counts * (failed - _chances(rows @ weights))) - strength * (weights - prior))
        weights += change
        if np.abs(change).max() < 1e-5:
            break
    return weights


def _trained(index: Index, rows: Numbers, outcomes: Mapping[str, bool]) -> Numbers:
    statuses = np.array([entry.status for entry in index.entries])
    groups = [np.flatnonzero(statuses == status) for status in ("matched", "unmatched")]
    # With only one kind there is nothing to tell apart; with both, each has half the weight.
    groups = groups if all(map(len, groups)) else []
    tried = np.array([at for at, entry in enumerate(index.entries) if entry.key in outcomes], int)
    chosen = np.concatenate([*groups, tried])
    failed = [
        *(np.full(len(group), label) for label, group in enumerate(groups)),
        np.array([not outcomes[index.entries[at].key] for at in tried]),
    ]
    each_kind = min([_PROJECT_WEIGHT / 2, *(len(group) / _FUNCTIONS_TO_AN_OUTCOME for group in groups)])
    counts = [
        *(np.full(len(group), each_kind / len(group)) for group in groups),
        np.ones(len(tried)),
    ]
    # How far the project has got says nothing of a match's chance, so its rows have a constant of their own.
    own_constant = np.arange(len(chosen)) < len(chosen) - len(tried)
    # About the middle, so that a change of slope does not move every chance.
    middle, prior = np.append(0, rows.mean(axis=0)[1:]), np.array([*PRIOR.values()])
    prior[0] += middle @ prior
    weights = fit(
        np.column_stack([rows[chosen] - middle, own_constant]),
        np.concatenate(failed).astype(float),
        np.concatenate(counts),
        np.append(prior, 0),
        np.array([_PRIOR_STRENGTH / 10, *[_PRIOR_STRENGTH] * (len(PRIOR) - 1), 0.01]),
    )[:-1]
    weights[0] -= middle @ weights
    return weights


def _tiers(entries: Sequence[Entry], scores: Numbers) -> dict[Entry, Tier]:
    """By thirds, among the functions of the same status."""
    tiers: dict[Entry, Tier] = {}
    for status in {entry.status for entry in entries}:
        group = [at for at in np.argsort(scores, kind="stable") if entries[at].status == status]
        tiers |= {entries[at]: TIERS[3 * rank // len(group)] for rank, at in enumerate(group)}
    return tiers


def rate(index: Index, outcomes: Mapping[str, bool]) -> Difficulty:
    """`outcomes` says, by entry's key, whether earlier runs matched it."""
    if not index.entries:
        return Difficulty({}, dict(PRIOR))
    rows = features(index)
    weights = _trained(index, rows, outcomes)
    scores = rows @ weights
    tiers = _tiers(index.entries, scores)
    ratings = zip(index.entries, _chances(-scores), strict=True)
    return Difficulty(
        {entry: Rating(float(chance), tiers[entry]) for entry, chance in ratings},
        dict(zip(PRIOR, map(float, weights), strict=True)),
    )
