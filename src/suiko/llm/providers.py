"""Every provider that pydantic-ai knows, as `PROVIDER:NAME`."""

import os
import warnings
from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import Any, cast

from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RequestUsage

from suiko.llm.seam import Conversation, Listener, Manner, ModelError, ToolSpec, Trouble, Usage, trouble_of

# They are addressed to programmers, and would tear the progress display.
warnings.filterwarnings("ignore", module="pydantic_ai")
_TROUBLES: dict[type[Exception], Trouble] = {
    exceptions.ModelQuotaExceededError: "fatal",
    exceptions.ModelAuthenticationError: "fatal",
    exceptions.ModelContextWindowExceededError: "too long",
    exceptions.ModelRateLimitError: "busy",
    exceptions.ModelOverloadedError: "busy",
}
# The time-outs are kept above the seam.
_PATIENCE_SECONDS = 24 * 3600


def _usage(usage: RequestUsage) -> Usage:
    return Usage(usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens)


def _text_of(event: object) -> str | None:
    """A reply of one chunk has a start and no delta."""
    part = getattr(event, "part" if isinstance(event, messages.PartStartEvent) else "delta", None)
    found = (getattr(part, name, None) for name in ("content", "content_delta", "args", "args_delta"))
    return next((str(text) for text in found if text), None)


def _model(name: str) -> Model:
    # Other servers than OpenAI's own mostly have only its older API.
    if name.startswith("openai:") and os.environ.get("OPENAI_BASE_URL"):
        name = name.replace("openai:", "openai-chat:", 1)
    try:
        return infer_model(name)
    except (exceptions.UserError, ValueError, ImportError) as error:
        raise ModelError("fatal", str(error).partition(" To try Pydantic AI")[0]) from None


class ProviderConversation(Conversation):
    def __init__(self, manner: Manner, system: str, tools: Sequence[ToolSpec]) -> None:
        super().__init__(manner, system, tools)
        self._stack = AsyncExitStack()
        self._model: Model | None = None
        self._history: list[messages.ModelMessage] = []
        definitions = [ToolDefinition(name=name, description=text, parameters_json_schema=s) for name, text, s in tools]
        self._parameters = ModelRequestParameters(function_tools=definitions)

    async def _request(self, model: Model, listener: Listener) -> messages.ModelResponse:
        settings = ModelSettings(max_tokens=self.max_tokens, max_retries=0, cache=True, timeout=_PATIENCE_SECONDS)
        if self.manner.effort:
            settings["thinking"] = cast(Any, self.manner.effort)
        try:
            async with model_request_stream(
                model, self._history, model_settings=settings, model_request_parameters=self._parameters
            ) as stream:
                is_first = True
                async for event in stream:
                    if is_first:
                        listener.used(_usage(stream.usage), False)
                        is_first = False
                    if text := _text_of(event):
                        listener.token(text)
                response = stream.get()
        except Exception as error:
            known = (trouble for kind, trouble in _TROUBLES.items() if isinstance(error, kind))
            trouble = next(known, None) or trouble_of(getattr(error, "status_code", None), str(error))
            raise ModelError(trouble, str(error) or repr(error), getattr(error, "retry_after", None)) from None
        if response.finish_reason is None and not response.usage.output_tokens:
            raise ModelError("broken", "The reply broke off.")
        listener.used(_usage(response.usage), True)
        return response

    async def turn(self, message: str, listener: Listener) -> str:
        self._model = model = self._model or await self._stack.enter_async_context(_model(self.manner.model))
        parts: list[messages.ModelRequestPart] = [messages.UserPromptPart(message)]
        listener.sent()
        while parts:
            self._history.append(messages.ModelRequest(parts, instructions=self.system))
            self._history.append(response := await self._request(model, listener))
            parts = [
                messages.ToolReturnPart(
                    call.tool_name, await listener.call(call.tool_name, call.args_as_dict()), call.tool_call_id
                )
                for call in response.tool_calls
            ]
        return response.text or ""

    async def close(self) -> None:
        await self._stack.aclose()
