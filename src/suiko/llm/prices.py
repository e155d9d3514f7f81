"""What tokens cost."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from suiko.llm.backends import uses_agent_sdk
from suiko.llm.seam import Usage


class Rates(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float

    def cost(self, usage: Usage) -> float:
        return (usage.input_tokens * self.input + usage.output_tokens * self.output) / 1e6


# The limits take a model with no known price to be as dear as this.
ASSUMED = Rates(15, 75)


class Prices:
    def __init__(self, stated: Mapping[str, Rates]) -> None:
        self._stated = stated

    def cost(self, model: str, usage: Usage) -> float | None:
        """None if the price is not known."""
        if model in self._stated:
            return self._stated[model].cost(usage)
        import genai_prices

        provider, _, name = ("anthropic", "", model) if uses_agent_sdk(model) else model.partition(":")
        with suppress(LookupError, ValueError):
            counts = genai_prices.Usage(**usage._asdict())
            return float(genai_prices.calc_price(counts, name, provider_id=provider.partition("-")[0]).total_price)
        return None

    def charge(self, model: str, usage: Usage) -> float:
        """What counts towards the limits."""
        cost = self.cost(model, usage)
        return ASSUMED.cost(usage) if cost is None else cost
