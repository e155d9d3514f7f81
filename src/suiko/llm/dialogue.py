"""Attempts by a model, under time-outs and limits, whichever the back end.

The history is kept here. Whenever a conversation cannot go on (it was cut short, its model changes, or its replies came
from the cache), a new one is told what has happened.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple, Protocol

from suiko.llm.channel import Began, Channel, Event, Sent, Token
from suiko.llm.meter import Meter
from suiko.llm.replies import Cached, Outcome, Reply, ReplyCache, ToolCall, next_key, redacted
from suiko.llm.seam import Manner, ModelError, Request, Response, ToolSpec

_POLL_SECONDS, _STARTING_SECONDS = 0.05, 120
_WAITS = (2, 4, 8, 16, 32, 60, 60, 60)
_MAX_WAIT_SECONDS = 300
_CALLS_AFTER_THE_LIMIT, _FAILURES_IN_A_ROW = 3, 4
_MAX_HISTORY_CHARACTERS, _MAX_UNFINISHED_CHARACTERS = 40_000, 8000
_NO_MORE_CALLS = "You have no tool calls left in this attempt. Give your answer now."
# After these, what was said so far would only get in the way.
_FRESH_STARTS = ("no first token", "too long", "refusal")
# How a turn ends. At the soft time-out the attempt goes on, with another turn.
_Ending = Outcome | Literal["soft time-out"]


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

    def note_token(self, at: float, reply: Reply) -> None:
        if self.first_token is None:
            self.first_token, reply.first_token_seconds = at, round(at - (self.sent or at), 3)
        self.writing += at - (self.last_token or at)
        self.last_token = at

    def time_out(self, at: float, asked: float, limits: Limits, was_hurried: bool) -> _Ending | None:
        if self.first_token is None:
            deadline = self.sent + limits.first_token_seconds if self.sent else asked + _STARTING_SECONDS
            return "no first token" if at > deadline else None
        if at - self.first_token > limits.hard_seconds:
            return "timed out"
        if at - self.first_token > limits.soft_seconds and not was_hurried:
            return "soft time-out"
        return None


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
        if reply.outcome in _FRESH_STARTS:
            self.start_anew()
        if not reply.was_cached:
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
                is_worth_a_wait = error.trouble == "busy" and (error.retry_after or 0) <= _MAX_WAIT_SECONDS
                if is_worth_a_wait and (wait := next(waits, 0)):
                    self._pause(error.retry_after or wait)
                    continue
                outcome = self._failed(reply, error)
            if outcome != "soft time-out":
                break
            reply.was_hurried, message = True, limits.hurry
            manner = Manner(limits.hurried_model or reply.model, limits.hurried_effort or reply.effort)
            self._note("You were told", message)
        reply.outcome = outcome
        if reply.first_token_seconds is not None:
            self._failures = 0

    def _failed(self, reply: Reply, error: ModelError) -> Outcome:
        reply.error, reply.outcome = redacted(str(error))[:1000], "failed"
        if error.trouble == "busy" and error.retry_after:
            reply.error += f" (it asks for a wait of {error.retry_after:.0f} s)"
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

    def _turn(self, reply: Reply, manner: Manner, message: str, limits: Limits, clock: _Clock) -> _Ending:
        """Runs the tools that the model asks for, until it answers."""
        if self._channel and self._channel.conversation.manner != manner:
            self.close()
        content: str | list[str] = message if self._channel else self._told_anew()
        ending: _Ending | None = None
        try:
            while ending is None:
                response = self._request(reply, manner, content, limits, clock)
                if not isinstance(response, Response):
                    ending = response
                elif response.calls:
                    content = []
                    ending = self._run_tools(reply, response, limits, content)
                else:
                    ending = self._take_answer(reply, response)
        finally:
            if ending != "answered":
                self.close()
        return ending

    def _run_tools(self, reply: Reply, response: Response, limits: Limits, results: list[str]) -> Outcome | None:
        for name, arguments in response.calls:
            results.append(self._call(reply, name, arguments, 0 if reply.was_hurried else limits.calls))
            if self._must_stop:
                return "ended"
            if len(reply.tool_calls) >= limits.calls + _CALLS_AFTER_THE_LIMIT:
                return "too many calls"
        return None

    def _cut_off(self) -> Outcome:
        """A response has used all its tokens: all that any may have, or all that the money would buy."""
        self._meter.note_all_used()
        return "cost limit" if self._meter.was_rationed else "token limit"

    def _take_answer(self, reply: Reply, response: Response) -> Outcome:
        if response.stop == "token limit":
            return self._cut_off()
        reply.text = redacted(response.text)
        self._note("You answered", reply.text)
        return "refusal" if response.stop == "refusal" else "answered"

    def _request(
        self, reply: Reply, manner: Manner, content: str | list[str], limits: Limits, clock: _Clock
    ) -> Response | _Ending:
        """The only way to a model. Its worst case is set aside first, and it is paid for however it ends."""
        texts = [content] if isinstance(content, str) else content
        if self._channel is None:
            texts = [self._system, json.dumps(self._tools), *texts]
        max_tokens = 0 if self._must_stop else self._meter.allow(manner.model, texts, self._pause)
        if not max_tokens:
            return "ended" if self._must_stop else "cost limit"
        result: Response | _Ending = "failed"
        written: list[str] = []
        try:
            self._channel = channel = self._channel or Channel(manner, self._system, self._tools)
            channel.send(Request(content, max_tokens))
            result = self._follow(channel, reply, limits, clock, written)
        finally:
            if isinstance(result, Response):
                self._meter.remember()
            else:
                for event in self.close():
                    self._meter.observe(event)
            self._meter.settle(reply)
            if written and (not isinstance(result, Response) or result.stop == "token limit"):
                reply.text = redacted("".join(written))[-_MAX_UNFINISHED_CHARACTERS:]
                self._note("You had written this, and were cut short", reply.text)
        return result

    def _follow(
        self, channel: Channel, reply: Reply, limits: Limits, clock: _Clock, written: list[str]
    ) -> Response | _Ending:
        patience, asked = 0.0, time.monotonic()
        clock.sent, clock.last_token = None, 0.0
        while True:
            at, event = channel.receive(patience)
            if event is not None:
                self._meter.observe(event)
            if ending := clock.time_out(at, asked, limits, reply.was_hurried):
                return ending
            patience = 0.0
            match event:
                case Sent():
                    clock.sent = at
                case Began():
                    clock.note_token(at, reply)
                case Token(text):
                    clock.note_token(at, reply)
                    if text:
                        written.append(text)
                    if self._meter.is_overrun:
                        return self._cut_off()
                case Response():
                    clock.note_token(at, reply)
                    return event
                case ModelError():
                    raise event
                case None:
                    if self._must_stop:
                        return "ended" if self._caller.is_over else "failed"
                    patience = 0.0 if self._caller.work() else _POLL_SECONDS

    def _call(self, reply: Reply, name: str, arguments: dict[str, Any], limit: int) -> str:
        spelled = redacted(json.dumps(arguments))
        arguments = json.loads(spelled)
        result = redacted(self._caller.call(name, arguments) if len(reply.tool_calls) < limit else _NO_MORE_CALLS)
        reply.tool_calls.append(ToolCall(name, arguments, result))
        self._note(f"You called {name}", f"{spelled}\n\nIt said:\n\n{result}")
        return result
