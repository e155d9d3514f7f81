"""Importing this registers every rewrite."""

from suiko.search.rewrites import branches, declarations, expressions, loops, statements, temporaries, tricks
from suiko.search.rewrites.registry import REWRITES, Rewrite, Safety

__all__ = [
    "REWRITES", "Rewrite", "Safety",
    "branches", "declarations", "expressions", "loops", "statements", "temporaries", "tricks",
]  # fmt: skip
