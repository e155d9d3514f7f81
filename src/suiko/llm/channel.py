"""Runs one conversation on a thread of its own, so that its caller can work while the model does."""

import asyncio
import queue
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from suiko.llm.backends import open_conversation
from suiko.llm.seam import Manner, ModelError, Request, Response, ToolSpec, Usage

_CLOSING_SECONDS = 15


class Sent(NamedTuple):
    pass


class Began(NamedTuple):
    usage: Usage


class Token(NamedTuple):
    text: str
    hidden_tokens: int


Event = Sent | Began | Token | Response | ModelError


class Channel:
    def __init__(self, manner: Manner, system: str, tools: Sequence[ToolSpec]) -> None:
        self.conversation = open_conversation(manner, system, tools)
        self._events: queue.SimpleQueue[tuple[float, Event]] = queue.SimpleQueue()
        self._loop = asyncio.new_event_loop()
        self._requests: asyncio.Queue[Request] = asyncio.Queue()
        self._is_closing = False
        self._task = self._loop.create_task(self._converse())
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self) -> None:
        with suppress(asyncio.CancelledError, Exception):
            self._loop.run_until_complete(self._task)
        with suppress(Exception):
            self._loop.run_until_complete(self._loop.shutdown_asyncgens())

    async def _converse(self) -> None:
        """All in one task, because the libraries must close in the task that opened them."""
        try:
            while True:
                self._put(await self.conversation.ask(await self._requests.get(), self))
        except Exception as error:
            self._put(error if isinstance(error, ModelError) else ModelError("broken", repr(error)))
        finally:
            self._is_closing = True
            await self.conversation.close()

    def _cancel(self) -> None:
        """After an error it is closing already, and must be left to finish."""
        if not self._is_closing:
            self._task.cancel()

    def _put(self, event: Event) -> None:
        self._events.put((time.monotonic(), event))

    def sent(self) -> None:
        self._put(Sent())

    def began(self, usage: Usage) -> None:
        self._put(Began(usage))

    def token(self, text: str, hidden_tokens: int = 0) -> None:
        self._put(Token(text, hidden_tokens))

    def send(self, request: Request) -> None:
        self._loop.call_soon_threadsafe(self._requests.put_nowait, request)

    def receive(self, patience: float) -> tuple[float, Event | None]:
        """With the time at which it happened."""
        try:
            return self._events.get(timeout=patience) if patience else self._events.get_nowait()
        except queue.Empty:
            return time.monotonic(), None

    def close(self) -> list[Event]:
        """Gives the events that had not been received."""
        self._loop.call_soon_threadsafe(self._cancel)
        self._thread.join(_CLOSING_SECONDS)
        if not self._thread.is_alive():
            self._loop.close()
        return list(iter(lambda: self.receive(0)[1], None))
