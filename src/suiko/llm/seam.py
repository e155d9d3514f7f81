"""What a model back end does: one request of a conversation, as a stream of events."""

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
    def __init__(self, trouble: Trouble, message: str, retry_after: float | None = None, is_free: bool = False) -> None:
        """A request `is_free` only if it is known that no model worked on it."""
        super().__init__(message)
        self.trouble, self.retry_after, self.is_free = trouble, retry_after, is_free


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
        """The back end is ready, and the request is about to leave. From here on it may be billed."""

    def began(self, usage: Usage) -> None:
        """The model is at work, though it may show nothing of that for a long time."""

    def token(self, text: str, hidden_tokens: int = 0) -> None:
        """Of any kind: answer, thinking or a tool's arguments. Thinking may be withheld, with only a rough count."""


class Manner(NamedTuple):
    model: str
    effort: str | None = None


class ToolRequest(NamedTuple):
    name: str
    arguments: dict[str, Any]


class Request(NamedTuple):
    # A message; or the results of the tools that the last response asked for, in its order.
    content: str | list[str]
    # For thinking and answer together.
    max_tokens: int


Stop = Literal["finished", "token limit", "refusal"]


class Response(NamedTuple):
    stop: Stop
    text: str
    calls: list[ToolRequest]
    usage: Usage


class Conversation(ABC):
    """One that fails, is cancelled or has a response that did not finish is closed, and never used again."""

    def __init__(self, manner: Manner, system: str, tools: Sequence[ToolSpec]) -> None:
        self.manner, self.system, self.tools = manner, system, tools

    @abstractmethod
    async def ask(self, request: Request, listener: Listener) -> Response:
        """Is billed once at most, whatever happens: the cost limits rest on that. Raises `ModelError`."""

    @abstractmethod
    async def close(self) -> None: ...
