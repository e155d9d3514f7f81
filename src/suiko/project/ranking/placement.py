"""A place on a plane for each function, near those that are like it."""

import numpy as np
from numpy.typing import NDArray

from suiko.project.index import Index
from suiko.project.ranking.similarity import Vectors, shortlists, sketches
from suiko.project.store import Store

_NEIGHBOURS, _ROUNDS, _STRANGERS, _MAX_STEP = 6, 150, 4, 1.0


def _start(vectors: Vectors, sizes: NDArray[np.float64]) -> Vectors:
    """Size one way, and the chief difference in content the other."""
    centred = vectors - vectors.mean(axis=0)
    axes = np.column_stack([np.log1p(sizes), centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]])
    return np.asarray(6 * (axes - axes.mean(axis=0)) / (axes.std(axis=0) + 1e-9), np.float32)


def _laid_out(index: Index) -> list[list[float]]:
    """Neighbours attract and strangers repel, as in UMAP."""
    entries, dice = index.entries, np.random.default_rng(0)
    vectors = sketches(entries)
    near = shortlists(entries, vectors, [True] * len(entries), _NEIGHBOURS)
    start = _start(vectors, np.array([entry.code.instructions for entry in entries], float))
    # As complex numbers, which is half the work.
    places = (start @ np.array([1, 1j]) + dice.normal(0, 0.01, len(entries))).astype(np.complex64)
    for number in range(_ROUNDS):
        towards = places[near] - places[:, None]
        away = places[:, None] - places[dice.integers(len(places), size=(len(places), _STRANGERS * _NEIGHBOURS))]
        far = away.real**2 + away.imag**2
        step = 0.25 * (towards / (1 + abs(towards) ** 2)).sum(axis=1) + 1.5 * (away / ((0.01 + far) * (1 + far))).sum(
            axis=1
        )
        places += (1 - number / _ROUNDS) * step / np.maximum(1, abs(step) / _MAX_STEP)
    found = np.column_stack([places.real, places.imag]).astype(float)
    low, high = np.percentile(found, [0.2, 99.8], axis=0)
    # Partly by rank, or one far cluster would leave most of the map empty.
    ranks = found.argsort(axis=0).argsort(axis=0) / len(found)
    scaled: list[list[float]] = (((found - low) / (high - low + 1e-9)).clip(0, 1) / 2 + ranks / 2).round(4).tolist()
    return scaled


def placement(index: Index) -> list[list[float]]:
    """From 0 to 1 each way, in the order of the entries."""
    found: list[list[float]] = Store(index.root).cached("placement", index.state, lambda: _laid_out(index))
    return found
