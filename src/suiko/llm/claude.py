"""The Claude Agent SDK, which takes an API key or a subscription's log-in."""

import asyncio
import tempfile
from collections import deque
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any, cast

import claude_agent_sdk as sdk

from suiko.llm.seam import Conversation, Listener, Manner, ModelError, ToolSpec, Usage, trouble_of

_SERVER, _INTERRUPT_SECONDS = "suiko", 3
_VARIABLES = {
    # Waiting and trying again are done above the seam, where they are counted.
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "ENABLE_TOOL_SEARCH": "false",
}


def _usage(counts: dict[str, Any]) -> Usage:
    fresh, output, read, written = (
        counts.get(f"{kind}_tokens") or 0 for kind in ("input", "output", "cache_read_input", "cache_creation_input")
    )
    return Usage(fresh + read + written, output, read, written)


class ClaudeConversation(Conversation):
    def __init__(self, manner: Manner, system: str, tools: Sequence[ToolSpec]) -> None:
        super().__init__(manner, system, tools)
        self._stack = AsyncExitStack()
        self._client: sdk.ClaudeSDKClient | None = None
        self._listener: Listener
        self._counts: dict[str, Any] = {}
        self._said: deque[str] = deque(maxlen=4)

    def _tool(self, spec: ToolSpec) -> sdk.SdkMcpTool[Any]:
        async def run(arguments: dict[str, Any]) -> dict[str, Any]:
            return {"content": [{"type": "text", "text": await self._listener.call(spec.name, arguments)}]}

        return sdk.tool(*spec)(run)

    async def _connect(self) -> sdk.ClaudeSDKClient:
        """With none of its own tools, and none of the user's hooks, servers or notes."""
        folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="suiko-")))
        (folder / "system.md").write_text(self.system, "utf-8")
        options = sdk.ClaudeAgentOptions(
            model=self.manner.model,
            effort=cast(Any, self.manner.effort),
            system_prompt={"type": "file", "path": str(folder / "system.md")},
            tools=[],
            mcp_servers={_SERVER: sdk.create_sdk_mcp_server(_SERVER, tools=list(map(self._tool, self.tools)))},
            allowed_tools=[f"mcp__{_SERVER}__{spec.name}" for spec in self.tools],
            permission_mode="dontAsk",
            setting_sources=[],
            strict_mcp_config=True,
            # Otherwise `@`, which starts a comment in ARM assembly, would bring a file in.
            verbatim_prompts=True,
            include_partial_messages=True,
            cwd=folder,
            env=_VARIABLES | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(self.max_tokens)},
            extra_args={"no-session-persistence": None},
            stderr=self._said.append,
        )
        return await self._stack.enter_async_context(sdk.ClaudeSDKClient(options))

    def _follow(self, event: dict[str, Any]) -> None:
        if event["type"] == "content_block_delta":
            delta = event["delta"]
            self._listener.token(delta.get("text") or delta.get("thinking") or delta.get("partial_json") or "")
        elif event["type"] == "message_start":
            self._counts = dict(event["message"].get("usage") or {})
            self._listener.used(_usage(self._counts), False)
        elif event["type"] == "message_delta":
            self._counts |= {kind: count for kind, count in (event.get("usage") or {}).items() if count}
            self._listener.used(_usage(self._counts), True)

    async def turn(self, message: str, listener: Listener) -> str:
        self._listener, is_spent = listener, False
        try:
            self._client = self._client or await self._connect()
            await self._client.query(message)
            listener.sent()
            async for received in self._client.receive_response():
                if isinstance(received, sdk.StreamEvent):
                    self._follow(received.event)
                elif isinstance(received, sdk.AssistantMessage):
                    is_spent |= received.error in ("authentication_failed", "billing_error")
                elif isinstance(received, sdk.RateLimitEvent):
                    limit = received.rate_limit_info
                    is_spent |= limit.status == "rejected" and limit.rate_limit_type is not None
                elif isinstance(received, sdk.ResultMessage):
                    if not received.is_error:
                        return received.result or ""
                    said = received.result or " ".join(received.errors or [received.subtype])
                    raise ModelError("fatal" if is_spent else trouble_of(received.api_error_status, said), said)
        except sdk.ClaudeSDKError as error:
            raise ModelError("broken" if self._client else "fatal", " ".join([str(error), *self._said])) from None
        raise ModelError("broken", "The Claude process ended without an answer.")

    async def close(self) -> None:
        # Left to itself, it would finish its turn on the way out, at a price.
        if self._client:
            with suppress(Exception):
                await asyncio.wait_for(self._client.interrupt(), _INTERRUPT_SECONDS)
        await self._stack.aclose()
