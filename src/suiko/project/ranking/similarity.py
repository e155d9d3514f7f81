"""How alike two functions are, by their instructions without their registers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from suiko.project.entries import Entry

Vectors = NDArray[np.float32]
_DIMENSIONS, _GRAM_BITS = 512, 20
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# A function is compared with only this many, those nearest in size, so that time grows no faster than the project.
_WINDOW, _BLOCK, _SHORTLIST = 3000, 500, 6


class Neighbour(NamedTuple):
    entry: Entry
    # From 0 to 1.
    likeness: float


def _grams(entry: Entry) -> NDArray[np.int64]:
    """Single instructions and pairs of them, and runs of three opcodes."""
    shapes, opcodes = (
        np.frombuffer(text.encode("utf-16-le"), np.uint16).astype(np.uint64)
        for text in (entry.code.shapes, entry.code.opcodes)
    )
    step = np.uint64(16)
    pairs = shapes[:-1] << step | shapes[1:]
    runs = (opcodes[:-2] << step | opcodes[1:-1]) << step | opcodes[2:]
    return np.unique(np.concatenate([shapes, pairs, runs]) * _MIXER >> np.uint64(64 - _GRAM_BITS)).astype(np.int64)


def sketches(entries: Sequence[Entry]) -> Vectors:
    """Unit vectors whose products estimate how many grams two functions share. Rare grams count for more."""
    grams = [_grams(entry) for entry in entries]
    holders = np.bincount(np.concatenate([*grams, np.zeros(0, np.int64)]), minlength=1 << _GRAM_BITS)
    vectors = np.zeros((len(entries), _DIMENSIONS), np.float32)
    for vector, own in zip(vectors, grams, strict=True):
        weights = np.log(1 + len(entries) / holders[own]) * (1 - 2 * (own // _DIMENSIONS & 1))
        vector[:] = np.bincount(own % _DIMENSIONS, weights, _DIMENSIONS)
    return normalised(vectors)


def normalised(vectors: Vectors) -> Vectors:
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return vectors


def by_vectors(vector: Vectors, pool: Sequence[Entry], vectors: Vectors) -> list[Neighbour]:
    scores = vectors @ vector
    return [Neighbour(pool[at], max(0.0, float(scores[at]))) for at in np.argsort(-scores, kind="stable")]


def likeness(one: Entry, other: Entry) -> float:
    """The share of two functions' instructions that line up: half by opcode alone, and half by operands too."""
    by_opcode = Indel.normalized_similarity(one.code.opcodes, other.code.opcodes)
    return (by_opcode + Indel.normalized_similarity(one.code.shapes, other.code.shapes)) / 2


def by_instructions(entry: Entry, pool: Sequence[Entry]) -> list[Neighbour]:
    return sorted((Neighbour(other, likeness(entry, other)) for other in pool), key=lambda found: -found.likeness)


def shortlists(entries: Sequence[Entry], vectors: Vectors, is_example: Sequence[bool], count: int) -> NDArray[np.intp]:
    """For each function, the examples whose sketches are nearest. Where there are too few, it is itself among them."""
    sizes = np.array([entry.code.instructions for entry in entries])
    order = np.argsort(sizes, kind="stable")
    examples = order[np.array(is_example, bool)[order]]
    found = np.repeat(np.arange(len(entries))[:, None], count, axis=1)
    for start in range(0, len(entries) if len(examples) else 0, _BLOCK):
        block = order[start : start + _BLOCK]
        middle = int(np.searchsorted(sizes[examples], sizes[block[len(block) // 2]]))
        first = max(0, min(middle - _WINDOW // 2, len(examples) - _WINDOW))
        near = examples[first : first + _WINDOW]
        scores = vectors[block] @ vectors[near].T
        scores[block[:, None] == near] = -1
        found[block, : len(near)] = near[np.argpartition(-scores, min(count, len(near) - 1))[:, :count]]
    return found


def nearest_likeness(entries: Sequence[Entry], is_example: Sequence[bool]) -> list[float]:
    """For each function, how like it the nearest example is. The sketches only shortlist; the instructions decide."""
    listed = enumerate(shortlists(entries, sketches(entries), is_example, _SHORTLIST).tolist())
    return [
        round(max((likeness(entries[own], entries[at]) for at in near if at != own), default=0), 3)
        for own, near in listed
    ]
