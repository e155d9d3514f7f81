"""Counts one function's tokens and money, request by request.

Before a request, the most that it can cost is set aside. What is left over comes back only when the server has said
what was used, or that nothing was: a model may think unseen, and may go on after its client has hung up.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from suiko.llm.channel import Began, Event, Sent, Token
from suiko.llm.ledger import Ledger
from suiko.llm.prices import Prices
from suiko.llm.replies import Reply
from suiko.llm.seam import ModelError, Response, Usage

MAX_TOKENS = 32_000
# Anthropic's smallest allowance for thinking, and as much again for an answer.
_MIN_TOKENS = 2048
# For what a library and a server add to a request: the marks between messages, and words on how to call tools.
_FRAMING_TOKENS = 1500
# Only for estimates. The limits count a token for every byte, which no tokeniser exceeds.
_CHARACTERS_PER_TOKEN = 3


@dataclass
class _Request:
    """What has been allowed to one request, and seen of it."""

    model: str = ""
    most_input: int = 0
    likely_input: int = 0
    max_tokens: int = 0
    is_the_runs_last: bool = False
    may_be_billed: bool = False
    # Whether the usage is the server's final count.
    is_counted: bool = False
    usage: Usage = field(default_factory=Usage)
    characters: int = 0
    hidden_tokens: int = 0

    @property
    def estimate(self) -> Usage:
        seen = math.ceil(self.characters / _CHARACTERS_PER_TOKEN) + self.hidden_tokens
        return self.usage._replace(
            input_tokens=self.usage.input_tokens or self.likely_input, output_tokens=max(self.usage.output_tokens, seen)
        )


class Meter:
    def __init__(self, prices: Prices, ledger: Ledger, limit: float) -> None:
        self.prices, self.ledger, self.limit = prices, ledger, limit
        # Towards the function's limit. Cached replies count too, so that a repeated run ends where the first did.
        self.charged = 0.0
        self.is_run_spent = False
        self._request = _Request()
        # The tokens of the conversation so far: at most, and most likely.
        self._most_history = self._likely_history = 0

    def allow(self, model: str, texts: Sequence[str], wait: Callable[[], bool]) -> int:
        """How many tokens a request that adds the texts to the conversation may put out; 0 if it cannot be paid for.

        While other jobs hold the money it calls `wait`, which says whether to go on.
        """
        added = sum(len(text.encode()) for text in texts)
        most_input = self._most_history + added + _FRAMING_TOKENS
        reading = self.prices.worst_charge(model, most_input, 0)
        full = self.prices.worst_charge(model, most_input, MAX_TOKENS)
        per_token = (full - reading) / MAX_TOKENS
        least = reading + per_token * _MIN_TOKENS
        wanted = min(full, self.limit - self.charged)
        if wanted < least:
            return 0
        while (granted := self.ledger.reserve(least, wanted)) is None:
            if not wait():
                return 0
        self.is_run_spent = granted < least
        if self.is_run_spent:
            return 0
        max_tokens = MAX_TOKENS if granted == full else math.floor((granted - reading) / per_token)
        likely_input = self._likely_history + added // _CHARACTERS_PER_TOKEN
        self._request = _Request(model, most_input, likely_input, max_tokens, is_the_runs_last=granted < wanted)
        return max_tokens

    def forget(self) -> None:
        """The conversation has been dropped."""
        self._most_history = self._likely_history = 0

    def observe(self, event: Event) -> None:
        request = self._request
        match event:
            case Sent():
                request.may_be_billed = True
            case Began(usage):
                request.usage = usage
            case Token(text, hidden_tokens):
                request.characters += len(text)
                request.hidden_tokens += hidden_tokens
            case Response(usage=usage):
                # Some servers count nothing.
                request.usage, request.is_counted = usage, usage.input_tokens > 0
            case ModelError(is_free=True):
                request.may_be_billed = False

    @property
    def was_rationed(self) -> bool:
        """Whether the last request was allowed fewer tokens than usual, for want of money."""
        return self._request.max_tokens < MAX_TOKENS

    @property
    def is_overrun(self) -> bool:
        """Whether more seems to have arrived than can be paid for, as from a server that ignores the token limit."""
        return self.was_rationed and self._request.characters // _CHARACTERS_PER_TOKEN > self._request.max_tokens

    def note_all_used(self) -> None:
        """The last request has put out all that it was allowed."""
        self.is_run_spent = self._request.is_the_runs_last

    def settle(self, reply: Reply) -> None:
        """Ends the request that was allowed, and adds it to the reply's account."""
        request, charge = self._request, 0.0
        if request.is_counted:
            charge = self.prices.charge(request.model, request.usage)
            self._book(reply, request.usage)
        elif request.may_be_billed:
            estimate = request.estimate
            worst = self.prices.worst_charge(request.model, request.most_input, request.max_tokens)
            charge = max(worst, self.prices.charge(request.model, estimate))
            self._book(reply, estimate)
            reply.is_estimated = True
        reply.charged_usd = round(reply.charged_usd + charge, 6)
        self.charged += charge
        self.ledger.settle(charge)

    def remember(self) -> None:
        """The conversation goes on, with the last request and its response in it."""
        request = self._request
        usage = request.usage if request.is_counted else request.estimate
        self._likely_history = usage.input_tokens + usage.output_tokens
        self._most_history = self._likely_history if request.is_counted else request.most_input + request.max_tokens

    def _book(self, reply: Reply, usage: Usage) -> None:
        for kind, count in usage._asdict().items():
            setattr(reply, kind, getattr(reply, kind) + count)
        cost = self.prices.cost(self._request.model, usage)
        reply.cost_usd = None if cost is None or reply.cost_usd is None else round(reply.cost_usd + cost, 6)
