"""Chooses a back end by the model's name. They are slow to import, and each is an extra."""

import importlib.util
from collections.abc import Sequence

from suiko.llm.seam import Conversation, Manner, ToolSpec


def uses_agent_sdk(model: str) -> bool:
    """Amazon's names for Claude have a colon of their own."""
    return ":" not in model or "." in model.partition(":")[0] or model.startswith("arn:")


def missing_library(model: str) -> str | None:
    module, extra = ("claude_agent_sdk", "claude") if uses_agent_sdk(model) else ("pydantic_ai", "llm")
    if importlib.util.find_spec(module) and importlib.util.find_spec("genai_prices"):
        return None
    return f'The model {model} needs a library that is not installed. In suiko\'s folder, run: pip install ".[{extra}]"'


def open_conversation(manner: Manner, system: str, tools: Sequence[ToolSpec]) -> Conversation:
    if uses_agent_sdk(manner.model):
        from suiko.llm.claude import ClaudeConversation

        return ClaudeConversation(manner, system, tools)
    from suiko.llm.providers import ProviderConversation

    return ProviderConversation(manner, system, tools)
