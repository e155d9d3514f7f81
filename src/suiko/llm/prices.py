"""What tokens cost."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from suiko.llm.backends import full_name, uses_agent_sdk
from suiko.llm.seam import Usage

# What Anthropic asks for reading the prompt cache, and for writing to it, as shares of the price of input.
_CLAUDES_CACHE_READ, _CLAUDES_CACHE_WRITE = 0.1, 1.25


class Rates(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None

    def cost(self, usage: Usage, is_claude: bool) -> float:
        """Where no cache rate is stated, only Claude's are known. Another model's cached input counts as any input."""
        read, write = self.cache_read, self.cache_write
        if read is None:
            read = self.input * (_CLAUDES_CACHE_READ if is_claude else 1)
        if write is None:
            write = self.input * (_CLAUDES_CACHE_WRITE if is_claude else 1)
        uncached = usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens
        reading = uncached * self.input + usage.cache_read_tokens * read + usage.cache_write_tokens * write
        return (reading + usage.output_tokens * self.output) / 1e6


# The limits take a model with no known price to be as dear as this.
ASSUMED = Rates(15, 75)


class Prices:
    def __init__(self, stated: Mapping[str, Rates]) -> None:
        self._stated = stated

    def cost(self, model: str, usage: Usage) -> float | None:
        """None if the price is not known."""
        named = full_name(model)
        if stated := self._stated.get(model) or self._stated.get(named):
            return stated.cost(usage, _is_claude(model))
        import genai_prices

        provider, _, name = ("anthropic", "", named) if uses_agent_sdk(model) else named.partition(":")
        with suppress(LookupError, ValueError):
            counts = genai_prices.Usage(**usage._asdict())
            return float(genai_prices.calc_price(counts, name, provider_id=provider.partition("-")[0]).total_price)
        return None

    def charge(self, model: str, usage: Usage) -> float:
        """What counts towards the limits."""
        cost = self.cost(model, usage)
        return ASSUMED.cost(usage, _is_claude(model)) if cost is None else cost

    def worst_charge(self, model: str, input_tokens: int, output_tokens: int) -> float:
        """However the prompt cache takes the input."""
        uncached = Usage(input_tokens, output_tokens)
        return max(self.charge(model, uncached), self.charge(model, uncached._replace(cache_write_tokens=input_tokens)))


def _is_claude(model: str) -> bool:
    return "claude" in full_name(model).lower()
