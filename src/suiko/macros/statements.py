"""Proposes the project's macros for runs of statements.

zero = 0; Copy(&zero, p, 0x1000002);           ->    FILL16(0, p, 4);
if (p != 0) { Free(p); p = 0; }                ->    FREE_IF_SET(p);
"""

from collections.abc import Iterator, Sequence
from functools import partial

from suiko.c import tree
from suiko.c.tree import Stmt
from suiko.macros.catalogue import Catalogue, Fit, Macro, Proposal
from suiko.macros.choosing import likeliest, suits_its_argument, times_outlined
from suiko.macros.patterns import Bindings, match
from suiko.macros.places import Places
from suiko.macros.sighting import outline_of_run
from suiko.macros.temporaries import Temporaries
from suiko.macros.terms import Terms
from suiko.macros.usage import Usage


class StatementMacros:
    """For one function."""

    def __init__(
        self, catalogue: Catalogue, usage: Usage, places: Places, terms: Terms, temporaries: Temporaries
    ) -> None:
        self._usage, self._places, self._terms, self._temporaries = usage, places, terms, temporaries
        self._macros = [macro for macro in catalogue.macros if macro.pattern.op == "Block" and macro.is_telling]

    def proposals(self, block: tree.Block) -> Iterator[Proposal]:
        position = 0
        while self._macros and position < len(block.items):
            if proposal := self._starting(block.items[position:]):
                yield proposal
                position = block.items.index([proposal.node, *proposal.others][-1], position)
            else:
                item = block.items[position]
                for inner in [item] if isinstance(item, tree.Block) else tree.children(item):
                    yield from self.proposals(inner) if isinstance(inner, tree.Block) else ()
            position += 1

    def _starting(self, items: Sequence[Stmt]) -> Proposal | None:
        """For the largest macro that starts with the first of them."""
        runs = [found for macro in self._macros if (found := self._run(macro, items))]
        for rank in sorted({(len(run), fit.rank) for fit, run in runs}, reverse=True):
            rivals = [fit for fit, run in runs if (len(run), fit.rank) == rank]
            run = next(run for fit, run in runs if fit is rivals[0])
            outline = partial(times_outlined, outline_of_run(run, self._places))
            if chosen := likeliest(self._usage, rivals, (), (), outline, lambda macro: macro.forms):
                ways = [tree.Evaluate(use) for fit in chosen for use in fit.uses]
                return Proposal(run[0], ways, others=run[1:])
        return None

    def _run(self, macro: Macro, items: Sequence[Stmt]) -> tuple[Fit, list[Stmt]] | None:
        """The statements that are the macro's. Those between them may only set temporaries."""
        bound: Bindings = {}
        run: list[Stmt] = []
        for item in items:
            found = match(macro.pattern.operands[len(run)], self._terms.statement(item), bound, macro.is_unmistakable)
            if found is not None:
                bound = found
                run.append(item)
            elif not run or item not in self._temporaries.statements:
                return None
            if len(run) == len(macro.pattern.operands):
                fit = Fit(macro, bound)
                return (fit, run) if not fit.renames and suits_its_argument(fit, self._usage, self._places) else None
        return None
