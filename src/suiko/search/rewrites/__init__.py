"""Importing this registers every rewrite. Each opens with an example: `a -> b` for one way, `a <-> b` for both."""

from suiko.search.rewrites import (
    arithmetic,
    branches,
    declarations,
    expressions,
    gotos,
    loops,
    selections,
    statements,
    switches,
    temporaries,
    tricks,
    types,
    variables,
)
from suiko.search.rewrites.registry import REWRITES, Rewrite, Safety

__all__ = [
    "REWRITES", "Rewrite", "Safety",
    "arithmetic", "branches", "declarations", "expressions", "gotos", "loops", "selections", "statements",
    "switches", "temporaries", "tricks", "types", "variables",
]  # fmt: skip
