"""The matched functions that are most like a given one."""

from collections.abc import Callable, Iterator

from suiko.project.entries import Entry
from suiko.project.index import Index, shares_source
from suiko.project.ranking.similarity import Neighbour, by_instructions, by_vectors


def similar_matched(index: Index, entry: Entry, say: Callable[[str], None]) -> Iterator[Neighbour]:
    """Nearest first, and never the function's own C."""
    pool = [
        other
        for other in index.entries
        if other.is_plain and other.code.isa == entry.code.isa and not shares_source(entry, other)
    ]
    if not pool:
        return iter(())
    if not index.config.plugins.embeddings.enable:
        return iter(by_instructions(entry, pool))
    from suiko.project.ranking.embeddings import embed

    vectors = embed(index, [entry, *pool], say)
    return iter(by_vectors(vectors[0], pool, vectors[1:]))
