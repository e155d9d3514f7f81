"""Counts one function's tokens and money, request by request."""

from collections.abc import Callable

from suiko.llm.ledger import Ledger
from suiko.llm.prices import Prices
from suiko.llm.replies import Reply
from suiko.llm.seam import Usage

MAX_TOKENS, _MIN_TOKENS = 32_000, 1024
# Code has short tokens. Erring low here errs towards spending less.
_CHARACTERS_PER_TOKEN = 3


class Meter:
    def __init__(self, prices: Prices, ledger: Ledger, limit: float) -> None:
        self.prices, self.ledger, self.limit = prices, ledger, limit
        # Towards the function's limit. Cached replies count too, so that a repeated run ends where the first did.
        self.charged = 0.0
        self.is_run_spent = False
        self._allowed = self._expected = self._streamed = self._last = 0
        self._reported: Usage | None = None

    def allow(self, model: str, characters: int, wait: Callable[[], bool]) -> int:
        """How many tokens the next request may put out; 0 if it cannot be paid for. `wait` says whether to go on."""
        self._expected = max(characters // _CHARACTERS_PER_TOKEN, self._last)
        reading = self.prices.charge(model, Usage(self._expected, 0, 0, self._expected))
        each = (self.prices.charge(model, Usage(self._expected, MAX_TOKENS, 0, self._expected)) - reading) / MAX_TOKENS
        least, most = reading + each * _MIN_TOKENS, min(reading + each * MAX_TOKENS, self.limit - self.charged)
        if most < least:
            return 0
        while (granted := self.ledger.reserve(least, most)) is None:
            if not wait():
                return 0
        self.is_run_spent = granted < least
        self._allowed = 0 if self.is_run_spent else round((granted - reading) / each) if each else MAX_TOKENS
        return self._allowed

    def forget(self) -> None:
        """The conversation has been dropped."""
        self._last = 0

    def stream(self, text: str) -> bool:
        """Whether the request is still within what it was allowed."""
        self._streamed += len(text) or 1
        return self._allowed == MAX_TOKENS or self._streamed // _CHARACTERS_PER_TOKEN <= self._allowed

    def report(self, reply: Reply, model: str, usage: Usage, is_final: bool) -> None:
        if self._reported and not is_final:
            self.settle(reply, model)
        self._reported = usage
        if is_final:
            self.settle(reply, model, is_whole=bool(usage.output_tokens))

    def settle(self, reply: Reply, model: str, is_whole: bool = False) -> None:
        """A request that got nothing back is taken to be free."""
        usage, charge = self._reported or Usage(), 0.0
        if self._reported or self._streamed:
            if not is_whole:
                output = max(usage.output_tokens, -(-self._streamed // _CHARACTERS_PER_TOKEN))
                usage = usage._replace(input_tokens=usage.input_tokens or self._expected, output_tokens=output)
                reply.is_estimated = True
            for kind, count in usage._asdict().items():
                setattr(reply, kind, getattr(reply, kind) + count)
            cost, charge = self.prices.cost(model, usage), self.prices.charge(model, usage)
            reply.cost_usd = None if cost is None or reply.cost_usd is None else round(reply.cost_usd + cost, 6)
            self._last = usage.input_tokens + usage.output_tokens
        self.charged += charge
        self.ledger.settle(charge)
        self._reported, self._streamed = None, 0
