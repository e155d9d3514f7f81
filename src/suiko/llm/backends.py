"""Chooses a back end by the model's name. They are slow to import, and each is an extra."""

import importlib.util
import re
from collections.abc import Sequence

from suiko.llm.seam import Conversation, Manner, ToolSpec

# `sonnet`, `opus[1m]`: a name with no version.
_ALIAS = re.compile(r"[a-z]+(\[\w+\])?", re.I)


def uses_agent_sdk(model: str) -> bool:
    """Amazon's names for Claude have a colon of their own."""
    return ":" not in model or "." in model.partition(":")[0] or model.startswith("arn:")


def missing_library(model: str) -> str | None:
    module, extra = ("claude_agent_sdk", "claude") if uses_agent_sdk(model) else ("pydantic_ai", "llm")
    if importlib.util.find_spec(module) and importlib.util.find_spec("genai_prices"):
        return None
    return f'The model {model} needs a library that is not installed. In suiko\'s folder, run: pip install ".[{extra}]"'


def full_name(model: str) -> str:
    """The model that a name stands for. What the Agent SDK's aliases mean depends on its version and its settings."""
    if not uses_agent_sdk(model):
        return model
    if _ALIAS.fullmatch(model):
        from suiko.llm.claude import resolve_alias

        model = resolve_alias(model)
    # `[1m]` asks for a longer context, of the same model.
    return model.partition("[")[0]


def open_conversation(manner: Manner, system: str, tools: Sequence[ToolSpec]) -> Conversation:
    if uses_agent_sdk(manner.model):
        from suiko.llm.claude import ClaudeConversation

        return ClaudeConversation(manner, system, tools)
    from suiko.llm.providers import ProviderConversation

    return ProviderConversation(manner, system, tools)
