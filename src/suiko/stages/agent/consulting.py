"""Sets a conversation with a model up from the settings."""

from collections.abc import Sequence
from pathlib import Path

from suiko.config import AgentSection, Config, resolve_path
from suiko.llm.dialogue import Caller, Dialogue, Limits
from suiko.llm.ledger import Ledger
from suiko.llm.meter import Meter
from suiko.llm.prices import Prices, Rates
from suiko.llm.replies import ReplyCache
from suiko.llm.seam import ToolSpec
from suiko.project.store import FOLDER

_SOFT_SHARE = 0.7
_HURRY = "Time is nearly up. Use no more tools, and give your best version now, in one C block."


def prices_of(section: AgentSection) -> Prices:
    return Prices({model: Rates(p.input, p.output, p.cache_read, p.cache_write) for model, p in section.prices.items()})


def limits_of(section: AgentSection, time: float = 1.0) -> Limits:
    soft, hard_ms = section.soft_timeout, section.timeout_ms * time
    soft_ms = soft.soft_timeout_ms * time if soft.soft_timeout_ms else hard_ms * _SOFT_SHARE
    seconds = (section.ttft_timeout_ms / 1000, soft_ms / 1000, hard_ms / 1000)
    return Limits(*seconds, section.tool_call_limit, soft.prompt or _HURRY, soft.model, soft.effort)


def meter_of(section: AgentSection, scratch: Path, run_folder: Path | None = None) -> Meter:
    return Meter(prices_of(section), Ledger(scratch, run_folder), section.max_cost)


def open_dialogue(
    config: Config, meter: Meter, caller: Caller, system: str, tools: Sequence[ToolSpec], topic: str | None
) -> Dialogue:
    """With no topic, nothing is cached. Mizuchi's `cachePath` names a file of its own, which is left alone."""
    named = config.plugins.model_section and config.plugins.model_section.cache_path
    folder = resolve_path(config.root, f"{named}.d" if named else f"{FOLDER}/replies")
    return Dialogue(system, tools, caller, meter, ReplyCache(folder if topic else None), topic or "")
