"""One attempt by a model, as it is recorded; and the cache of them."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

Outcome = Literal[
    "interrupted",
    "answered",
    "ended",
    "no first token",
    "timed out",
    "too many calls",
    "cost limit",
    "token limit",
    "refusal",
    "too long",
    "failed",
]
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.I)
_MIN_SECRET_LENGTH = 8


@dataclass
class ToolCall:
    name: str
    arguments: dict[str, Any]
    result: str


@dataclass
class Reply:
    model: str
    effort: str | None
    message: str
    outcome: Outcome = "interrupted"
    text: str = ""
    error: str | None = None
    tool_calls: list[ToolCall] = field(default_factory=list)
    was_hurried: bool = False
    was_cached: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    # Whether a request was cut short, so that its tokens were counted from what had arrived.
    is_estimated: bool = False
    # None if the model's price is not known.
    cost_usd: float | None = 0.0
    # What it counted for towards the limits: more than its cost if that is not known for certain.
    charged_usd: float = 0.0
    first_token_seconds: float | None = None
    tokens_per_second: float | None = None
    # Into the job, and how long it took.
    started: float = 0.0
    seconds: float = 0.0
    # What its caller made of it.
    verdict: str = ""
    distance: int | None = None


@dataclass
class Cached:
    reply: Reply
    # What it counted for, and the limits that it had: one that a limit cut short is asked again under a looser one.
    charge: float
    limits: tuple[float, float, int]
    version: Literal[1] = 1


def redacted(text: str) -> str:
    """Servers repeat a bad key in their messages, and a project's files may hold a good one. Also makes it Unicode."""
    for name, value in os.environ.items():
        if len(value) >= _MIN_SECRET_LENGTH and _SECRET_NAME.search(name) and not value.isdigit():
            text = text.replace(value, f"[{name}]")
    return text.encode("utf-8", "replace").decode()


def next_key(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


class ReplyCache:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, it keeps nothing."""
        self._folder, self._adapter = folder, TypeAdapter(Cached)

    def get(self, key: str) -> Cached | None:
        with suppress(OSError, ValidationError):
            return self._adapter.validate_json((self._folder / f"{key}.json").read_bytes()) if self._folder else None
        return None

    def put(self, key: str, cached: Cached) -> None:
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / ".gitignore").write_text("*\n")
            partial = self._folder / f"{key}.{os.getpid()}.part"
            partial.write_bytes(self._adapter.dump_json(cached))
            os.replace(partial, self._folder / f"{key}.json")
