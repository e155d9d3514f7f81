"""What a model back end does: one turn of a conversation, with tools, as a stream of events."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol

from suiko.errors import SuikoError

_TOO_LONG = re.compile(r"too long|context (length|window|size)|too many tokens", re.I)
_SPENT = re.compile(r"credit balance|insufficient_quota|usage limit|spend limit|API key not valid", re.I)


class ToolSpec(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


class Usage(NamedTuple):
    """Of one request. The input includes what was read from the prompt cache, and written to it."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


# Worth a wait; worth another attempt; needs a shorter conversation; ends the function's turn; ends every function's.
Trouble = Literal["busy", "broken", "too long", "rejected", "fatal"]


class ModelError(SuikoError):
    def __init__(self, trouble: Trouble, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.trouble, self.retry_after = trouble, retry_after


def trouble_of(status: int | None, message: str) -> Trouble:
    if status in (401, 402, 403, 404) or _SPENT.search(message):
        return "fatal"
    if status in (429, 503, 529):
        return "busy"
    if status == 413 or _TOO_LONG.search(message):
        return "too long"
    return "rejected" if status in (400, 422) else "broken"


class Listener(Protocol):
    def sent(self) -> None:
        """The back end is ready, and its first request is on its way."""

    def token(self, text: str) -> None:
        """Of any kind: answer, thinking or a tool's arguments."""

    def used(self, usage: Usage, is_final: bool) -> None: ...

    async def call(self, name: str, arguments: dict[str, Any]) -> str: ...


class Manner(NamedTuple):
    model: str
    effort: str | None = None


class Conversation(ABC):
    """One that fails or is cancelled is closed, and never used again."""

    def __init__(self, manner: Manner, system: str, tools: Sequence[ToolSpec]) -> None:
        self.manner, self.system, self.tools = manner, system, tools
        # Set before each request, to what can be paid for.
        self.max_tokens = 0

    @abstractmethod
    async def turn(self, message: str, listener: Listener) -> str:
        """Runs the tools that the model asks for, until it answers. Raises `ModelError`."""

    @abstractmethod
    async def close(self) -> None: ...
