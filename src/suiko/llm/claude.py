"""The Claude Agent SDK, which takes an API key or a subscription's log-in.

Its process is an agent that makes requests of its own accord: after a reply that is cut off, empty or refused, and
after a call of a tool that it cannot run. It also fixes the token limit when it starts. So each request gets a process
of its own, which is told the conversation so far, and whose budget is gone with its first response.
"""

import asyncio
import json
import tempfile
from collections import deque
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, cast

import claude_agent_sdk as sdk

from suiko.llm.seam import (
    Conversation,
    Listener,
    Manner,
    ModelError,
    Request,
    Response,
    Stop,
    ToolRequest,
    ToolSpec,
    Usage,
    trouble_of,
)

# A message of Anthropic's API, or a block of one.
Json = dict[str, Any]

_SERVER = "suiko"
_TOOL_PREFIX = f"mcp__{_SERVER}__"
_INTERRUPT_SECONDS, _ALIAS_SECONDS = 3, 60
# Less than any response costs.
_ONE_RESPONSE_USD = 1e-9
# The process may sit out a wait as short as this. A longer one ends it, long before it would ask again.
_SHORT_WAIT_SECONDS = 2
_VARIABLES = {
    # It passes on a server's `Retry-After` only when it means to try again itself. The watchdog makes it mean to even
    # after more than a minute.
    "CLAUDE_CODE_MAX_RETRIES": "1",
    "CLAUDE_CODE_RETRY_WATCHDOG": "1",
    # No other request, and none at a higher price.
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_FAST_MODE": "1",
    "CLAUDE_CODE_PROMPT_CACHE_TTL": "5m",
    "DISABLE_COMPACT": "1",
    # Nothing of its own in the messages. It would go in each request's last, and the prompt cache would never hit.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO": "1",
    "CLAUDE_CODE_DISABLE_CURRENT_DATE": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "ENABLE_TOOL_SEARCH": "false",
}
_STOPS: dict[str, Stop] = {"max_tokens": "token limit", "refusal": "refusal"}
# For each kind of delta, the key that has its text.
_DELTA_KEYS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


def _isolated(model: str, folder: str) -> sdk.ClaudeAgentOptions:
    """With none of its own tools, and none of the user's hooks, servers or notes."""
    return sdk.ClaudeAgentOptions(
        model=model,
        tools=[],
        permission_mode="dontAsk",
        setting_sources=[],
        strict_mcp_config=True,
        # Otherwise `@`, which starts a comment in ARM assembly, would bring a file in.
        verbatim_prompts=True,
        max_budget_usd=_ONE_RESPONSE_USD,
        max_turns=1,
        cwd=folder,
        env=_VARIABLES,
        extra_args={"no-session-persistence": None},
        stderr=lambda _: None,
    )


async def _tell(client: sdk.ClaudeSDKClient, message: Json, **flags: bool) -> None:
    async def lines() -> AsyncIterator[Json]:
        yield {"type": message["role"], "message": message, "parent_tool_use_id": None, **flags}

    await client.query(lines())


async def _remind(client: sdk.ClaudeSDKClient, message: Json) -> list[sdk.Message]:
    """Adds a message to the process's history, and asks no model."""
    if message["role"] == "assistant":
        await _tell(client, message)
        return []
    await _tell(client, message, shouldQuery=False)
    # It queues a user's message but not a model's, which would overtake this one.
    return [received async for received in client.receive_response()]


@cache
def resolve_alias(alias: str) -> str:
    """The model that the process would ask. If it cannot say, the alias stays, as a model with no known price."""

    async def resolve() -> str:
        with tempfile.TemporaryDirectory(prefix="suiko-") as folder:
            async with sdk.ClaudeSDKClient(_isolated(alias, folder)) as client:
                for received in await _remind(client, {"role": "user", "content": "."}):
                    if isinstance(received, sdk.SystemMessage) and received.subtype == "init":
                        return str(received.data["model"])
        return alias

    # On a thread, because the caller's may run an event loop already.
    with suppress(sdk.ClaudeSDKError, TimeoutError), ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, asyncio.wait_for(resolve(), _ALIAS_SECONDS)).result()
    return alias


def _declared(spec: ToolSpec) -> sdk.SdkMcpTool[Any]:
    """The process only offers it to the model. It has no leave to run it: that is done above the seam."""

    async def refuse(_: Json) -> Json:
        return {"content": [], "is_error": True}

    return sdk.tool(*spec)(refuse)


def _arguments(spelled: str) -> Json:
    """What is not a JSON object counts as no arguments, and the tool then says what it lacks."""
    with suppress(ValueError):
        if isinstance(found := json.loads(spelled), dict):
            return found
    return {}


class _Stream:
    """Puts one response together from what the process reports."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self.message: Json = {}
        self._blocks: dict[int, Json] = {}
        self._counts: Json = {}
        self.stop_reason: str | None = None
        self._is_spent = False

    @property
    def usage(self) -> Usage:
        kinds = ("input", "output", "cache_read_input", "cache_creation_input")
        fresh, output, read, written = (self._counts.get(f"{kind}_tokens") or 0 for kind in kinds)
        return Usage(fresh + read + written, output, read, written)

    def take(self, received: sdk.Message) -> None:
        match received:
            case sdk.StreamEvent():
                self._take_event(received.event)
            case sdk.AssistantMessage():
                self._is_spent |= received.error in ("authentication_failed", "billing_error")
            case sdk.RateLimitEvent(rate_limit_info=limit):
                self._is_spent |= limit.status == "rejected" and limit.rate_limit_type is not None
            case sdk.SystemMessage(subtype="api_retry", data=retry):
                # A short wait is left to the process, if the request has cost nothing yet. Its waits double.
                wait = retry["retry_delay_ms"] / 1000
                if self.message or wait > _SHORT_WAIT_SECONDS:
                    status = retry["error_status"]
                    raise self._failure(status, f"API Error: {status or 'no answer'} ({retry['error']})", wait)
            case sdk.ResultMessage() if self.stop_reason is None:
                said = "The reply broke off." if self.message else " ".join(received.errors or [received.subtype])
                raise self._failure(received.api_error_status, received.result or said)

    def _failure(self, status: int | None, said: str, retry_after: float | None = None) -> ModelError:
        trouble = "fatal" if self._is_spent else trouble_of(status, said)
        # Anthropic's servers start a message before the model starts to write.
        return ModelError(trouble, said, retry_after, is_free=not self.message)

    def _take_event(self, event: Json) -> None:
        match event["type"]:
            case "message_start":
                self.message = event["message"]
                self._counts = dict(self.message.get("usage") or {})
                self._listener.began(self.usage)
            case "content_block_start":
                self._blocks[event["index"]] = dict(event["content_block"])
            case "content_block_delta" if key := _DELTA_KEYS.get(event["delta"]["type"]):
                block, text = self._blocks[event["index"]], event["delta"][key]
                block[key] = (block.get(key) or "") + text
                if key != "signature":
                    self._listener.token(text, event["delta"].get("estimated_tokens") or 0)
            case "message_delta":
                self._counts |= {kind: count for kind, count in (event.get("usage") or {}).items() if count}
                self.stop_reason = event["delta"].get("stop_reason")

    def content(self) -> list[Json]:
        """As the API takes it back, which refuses blank text."""
        blocks = []
        for block in map(dict, self._blocks.values()):
            if spelled := block.pop("partial_json", ""):
                block["input"] = _arguments(spelled)
            if block["type"] != "text" or block["text"].strip():
                blocks.append(block)
        return blocks


class ClaudeConversation(Conversation):
    def __init__(self, manner: Manner, system: str, tools: Sequence[ToolSpec]) -> None:
        super().__init__(manner, system, tools)
        self._folder = tempfile.TemporaryDirectory(prefix="suiko-")
        self._system_file = Path(self._folder.name, "system.md")
        self._system_file.write_text(system, "utf-8")
        self._history: list[Json] = []
        self._calls: list[Json] = []
        self._said: deque[str] = deque(maxlen=4)

    def _options(self, max_tokens: int) -> sdk.ClaudeAgentOptions:
        return replace(
            _isolated(self.manner.model, self._folder.name),
            effort=cast(Any, self.manner.effort),
            system_prompt={"type": "file", "path": str(self._system_file)},
            mcp_servers={_SERVER: sdk.create_sdk_mcp_server(_SERVER, tools=list(map(_declared, self.tools)))},
            include_partial_messages=True,
            env=_VARIABLES | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(max_tokens)},
            stderr=self._said.append,
        )

    def _message(self, content: str | list[str]) -> Json:
        if isinstance(content, str):
            return {"role": "user", "content": content}
        results = zip(self._calls, content, strict=True)
        blocks = [{"type": "tool_result", "tool_use_id": call["id"], "content": result} for call, result in results]
        return {"role": "user", "content": blocks}

    async def _exchange(self, client: sdk.ClaudeSDKClient, message: Json, listener: Listener) -> _Stream:
        for earlier in self._history:
            await _remind(client, earlier)
        stream = _Stream(listener)
        listener.sent()
        try:
            await _tell(client, message)
            async for received in client.receive_response():
                stream.take(received)
        except BaseException:
            # Left to itself, it would finish its request on the way out.
            with suppress(Exception):
                await asyncio.wait_for(client.interrupt(), _INTERRUPT_SECONDS)
            raise
        return stream

    async def ask(self, request: Request, listener: Listener) -> Response:
        message, has_started = self._message(request.content), bool(self._history)
        try:
            async with sdk.ClaudeSDKClient(self._options(request.max_tokens)) as client:
                has_started = True
                stream = await self._exchange(client, message, listener)
        except sdk.ClaudeSDKError as error:
            raise ModelError("broken" if has_started else "fatal", " ".join([str(error), *self._said])) from None
        if stream.stop_reason is None:
            raise ModelError("broken", "The Claude process ended without an answer.")
        if stream.stop_reason == "model_context_window_exceeded":
            raise ModelError("too long", "The conversation has filled the model's context window.")
        return self._take(message, stream, _STOPS.get(stream.stop_reason, "finished"))

    def _take(self, message: Json, stream: _Stream, stop: Stop) -> Response:
        content = stream.content()
        text = "".join(block["text"] for block in content if block["type"] == "text")
        self._calls = [block for block in content if block["type"] == "tool_use" and stop == "finished"]
        if not text and not self._calls:
            content.append({"type": "text", "text": "(no answer)"})
        self._history += [message, stream.message | {"role": "assistant", "content": content}]
        calls = [ToolRequest(call["name"].removeprefix(_TOOL_PREFIX), call["input"]) for call in self._calls]
        return Response(stop, text, calls, stream.usage)

    async def close(self) -> None:
        self._folder.cleanup()
