"""Attempts by a model, under time-outs and limits, whichever the back end.

The history is kept here. Whenever a conversation cannot go on (it was cut short, its model changes, or its replies came
from the cache), a new one is told what has happened.
"""

import json
import time
from collections.abc import Sequence
from concurrent.futures import InvalidStateError
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from suiko.llm.channel import Answer, Channel, Event, Sent, Token, ToolRequest, Used
from suiko.llm.meter import Meter
from suiko.llm.replies import Cached, Outcome, Reply, ReplyCache, ToolCall, next_key, redacted
from suiko.llm.seam import Manner, ModelError, ToolSpec

_POLL_SECONDS, _STARTING_SECONDS = 0.05, 120
_WAITS = (2, 4, 8, 16, 32, 60, 60, 60)
_MAX_WAIT_SECONDS = 300
_CALLS_AFTER_THE_LIMIT, _FAILURES_IN_A_ROW = 3, 4
_MAX_HISTORY_CHARACTERS, _MAX_UNFINISHED_CHARACTERS = 40_000, 8000
_NO_MORE_CALLS = "You have no tool calls left in this attempt. Give your answer now."


class Limits(NamedTuple):
    first_token_seconds: float
    # These two count from the first token.
    soft_seconds: float
    hard_seconds: float
    calls: int
    # What is said at the soft time-out, and any other model or effort that it is said to.
    hurry: str
    hurried_model: str = ""
    hurried_effort: str | None = None


class Caller(Protocol):
    def call(self, name: str, arguments: dict[str, Any]) -> str: ...

    def work(self) -> bool:
        """Does a little of something else, if there is any to do."""

    @property
    def is_over(self) -> bool: ...


class _Clock:
    def __init__(self) -> None:
        self.sent: float | None = None
        self.first_token: float | None = None
        # Time in which tokens were coming.
        self.writing, self.last_token = 0.0, 0.0


class Dialogue:
    def __init__(
        self, system: str, tools: Sequence[ToolSpec], caller: Caller, meter: Meter, cache: ReplyCache, topic: str
    ) -> None:
        """In the cache's keys, `topic` stands for the messages, which vary with what the caller found meanwhile."""
        self._system, self._tools, self._caller = redacted(system), tools, caller
        self._meter, self._cache, self._key = meter, cache, next_key(system, tools, topic)
        self._history: list[str] = []
        self._channel: Channel | None = None
        self._failures = 0

    @property
    def is_new(self) -> bool:
        return not self._history

    @property
    def charged(self) -> float:
        return self._meter.charged

    def start_anew(self) -> None:
        self.close()
        self._history = []

    def close(self) -> list[Event]:
        channel, self._channel = self._channel, None
        self._meter.forget()
        return channel.close() if channel else []

    def ask(self, reply: Reply, limits: Limits) -> None:
        """Fills the reply in as it goes, so that what it cost is known whatever happens."""
        reply.message = redacted(reply.message)
        key, began, charged = next_key(self._key, reply.model, reply.effort), time.monotonic(), self._meter.charged
        allowed = (limits.hard_seconds, self._meter.limit, limits.calls)
        self._note("" if self.is_new else "You were told", reply.message)
        if not self._replay(self._cache.get(key), reply, allowed):
            try:
                self._attempt(reply, limits, clock := _Clock())
            finally:
                reply.tokens_per_second = round(reply.output_tokens / clock.writing, 1) if clock.writing else None
                reply.seconds = round(time.monotonic() - began, 3)
            # What went wrong by chance, or for want of the run's money, is no reply to keep.
            if reply.first_token_seconds is None or reply.outcome in ("failed", "too long") or self._meter.is_run_spent:
                return
            self._cache.put(key, Cached(reply, self._meter.charged - charged, allowed))
        self._key = next_key(key, reply.text, [call.arguments for call in reply.tool_calls])

    def _note(self, heading: str, text: str) -> None:
        self._history.append(f"## {heading}\n\n{text}" if heading else text)

    def _replay(self, cached: Cached | None, reply: Reply, allowed: tuple[float, float, int]) -> bool:
        if cached is None:
            return False
        kept, is_looser = cached.reply, any(now > then for now, then in zip(allowed, cached.limits, strict=True))
        if kept.outcome in ("timed out", "too many calls", "cost limit") and is_looser:
            return False
        self.close()
        for call in kept.tool_calls[: allowed[2]]:
            if not self._caller.is_over:
                self._call(reply, call.name, call.arguments, allowed[2])
        # One that was ended by other work is not whole, unless that work ends it again.
        while kept.outcome == "ended" and not self._caller.is_over and self._caller.work():
            pass
        if kept.outcome == "ended" and not self._caller.is_over:
            return False
        reply.outcome, reply.text, reply.was_cached = kept.outcome, kept.text, True
        reply.tool_calls += map(replace, kept.tool_calls[len(reply.tool_calls) :])
        self._note("You answered", kept.text)
        self._meter.charged += cached.charge
        return True

    def _attempt(self, reply: Reply, limits: Limits, clock: _Clock) -> None:
        manner, message, waits = Manner(reply.model, reply.effort), reply.message, iter(_WAITS)
        while True:
            try:
                outcome = self._turn(reply, manner, message, limits, clock)
            except ModelError as error:
                if error.trouble == "busy" and (wait := next(waits, 0)):
                    self._pause(min(error.retry_after or wait, _MAX_WAIT_SECONDS))
                    continue
                outcome = self._failed(reply, error)
            if outcome:
                break
            reply.was_hurried, message = True, limits.hurry
            manner = Manner(limits.hurried_model or reply.model, limits.hurried_effort or reply.effort)
            self._note("You were told", message)
        reply.outcome = outcome
        if reply.first_token_seconds is not None:
            self._failures = 0
        if outcome in ("no first token", "too long"):
            self.start_anew()

    def _failed(self, reply: Reply, error: ModelError) -> Outcome:
        reply.error, reply.outcome = redacted(str(error))[:1000], "failed"
        self._failures += reply.first_token_seconds is None
        if error.trouble in ("fatal", "busy") or (error.trouble == "broken" and self._failures >= _FAILURES_IN_A_ROW):
            self._meter.ledger.halt(f"{reply.model}: {reply.error}")
        elif error.trouble == "rejected" or (error.trouble == "too long" and len(self._history) == 1):
            raise ModelError(error.trouble, f"{reply.model} refused the request: {reply.error}")
        elif self._failures:
            self._pause(_WAITS[self._failures - 1] / 2)
        return "too long" if error.trouble == "too long" else "failed"

    @property
    def _must_stop(self) -> bool:
        return self._caller.is_over or bool(self._meter.ledger.halted)

    def _pause(self, seconds: float = _POLL_SECONDS) -> bool:
        end = time.monotonic() + seconds
        while time.monotonic() < end and not self._must_stop:
            if not self._caller.work():
                time.sleep(_POLL_SECONDS)
        return not self._must_stop

    def _told_anew(self) -> str:
        first, *rest = self._history
        while len(rest) > 2 and sum(map(len, rest)) > _MAX_HISTORY_CHARACTERS:
            del rest[0]
        return "\n\n".join([first, *(["# What has happened since", *rest] if rest else ())])

    def _allowance(self, manner: Manner) -> int:
        characters = len(self._system) + len(repr(self._tools)) + sum(map(len, self._history))
        return 0 if self._must_stop else self._meter.allow(manner.model, characters, self._pause)

    def _turn(self, reply: Reply, manner: Manner, message: str, limits: Limits, clock: _Clock) -> Outcome | None:
        """None at the soft time-out."""
        if self._channel and self._channel.conversation.manner != manner:
            self.close()
        if not (allowance := self._allowance(manner)):
            return "ended" if self._must_stop else "cost limit"
        message = message if self._channel else self._told_anew()
        self._channel = channel = self._channel or Channel(manner, self._system, self._tools)
        channel.conversation.max_tokens = allowance
        outcome: Outcome | None = "failed"
        written: list[str] = []
        try:
            channel.send(message)
            outcome = self._follow(channel, reply, limits, clock, written)
        finally:
            if outcome != "answered":
                for event in self.close():
                    if isinstance(event, Used):
                        self._meter.report(reply, manner.model, *event)
                    elif isinstance(event, Token):
                        self._meter.stream(event.text)
                if written:
                    reply.text = redacted("".join(written))[-_MAX_UNFINISHED_CHARACTERS:]
                    self._note("You had written this, and were cut short", reply.text)
            self._meter.settle(reply, manner.model)
        return outcome

    def _follow(
        self, channel: Channel, reply: Reply, limits: Limits, clock: _Clock, written: list[str]
    ) -> Outcome | None:
        manner, patience, began = channel.conversation.manner, 0.0, time.monotonic()
        clock.sent, clock.last_token = None, 0.0
        while True:
            at, event = channel.receive(patience)
            if clock.first_token is None:
                if at > (clock.sent + limits.first_token_seconds if clock.sent else began + _STARTING_SECONDS):
                    return "no first token"
            elif at - clock.first_token > limits.hard_seconds:
                return "timed out"
            elif at - clock.first_token > limits.soft_seconds and not reply.was_hurried:
                return None
            patience = 0.0
            match event:
                case Sent():
                    clock.sent = at
                case Token(text):
                    self._time(reply, clock, at)
                    written.append(text)
                    if not self._meter.stream(text):
                        return "cost limit"
                case Used(usage, is_final):
                    self._meter.report(reply, manner.model, usage, is_final)
                case ToolRequest(name, arguments, answer):
                    self._time(reply, clock, at)
                    written.clear()
                    clock.last_token = 0.0
                    result = self._call(reply, name, arguments, 0 if reply.was_hurried else limits.calls)
                    if len(reply.tool_calls) >= limits.calls + _CALLS_AFTER_THE_LIMIT:
                        return "too many calls"
                    if not (allowance := self._allowance(manner)):
                        return "ended" if self._must_stop else "cost limit"
                    channel.conversation.max_tokens = allowance
                    with suppress(InvalidStateError):
                        answer.set_result(result)
                case Answer(text):
                    reply.text = redacted(text)
                    self._note("You answered", reply.text)
                    return "answered"
                case ModelError():
                    raise event
                case None:
                    if self._must_stop:
                        return "ended" if self._caller.is_over else "failed"
                    patience = 0.0 if self._caller.work() else _POLL_SECONDS

    def _time(self, reply: Reply, clock: _Clock, at: float) -> None:
        if clock.first_token is None:
            clock.first_token, reply.first_token_seconds = at, round(at - (clock.sent or at), 3)
        clock.writing += at - (clock.last_token or at)
        clock.last_token = at

    def _call(self, reply: Reply, name: str, arguments: dict[str, Any], limit: int) -> str:
        spelled = redacted(json.dumps(arguments))
        arguments = json.loads(spelled)
        result = redacted(self._caller.call(name, arguments) if len(reply.tool_calls) < limit else _NO_MORE_CALLS)
        reply.tool_calls.append(ToolCall(name, arguments, result))
        self._note(f"You called {name}", f"{spelled}\n\nIt said:\n\n{result}")
        return result
