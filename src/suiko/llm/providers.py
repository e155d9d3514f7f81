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
    Trouble,
    Usage,
    trouble_of,
)

# They are addressed to programmers, and would tear the progress display.
warnings.filterwarnings("ignore", module="pydantic_ai")
_TROUBLES: dict[type[Exception], Trouble] = {
    exceptions.ModelQuotaExceededError: "fatal",
    exceptions.ModelAuthenticationError: "fatal",
    exceptions.ModelContextWindowExceededError: "too long",
    exceptions.ModelRateLimitError: "busy",
    exceptions.ModelOverloadedError: "busy",
}
_STOPS: dict[str | None, Stop] = {"length": "token limit", "content_filter": "refusal"}
# A gateway that has given up waiting says nothing of whether the model behind it has.
_GATEWAY_FAILURES = (408, 502, 504, 524)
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


def _failure(error: Exception, has_begun: bool) -> ModelError:
    status = getattr(error, "status_code", None)
    known = (trouble for kind, trouble in _TROUBLES.items() if isinstance(error, kind))
    trouble = next(known, None) or trouble_of(status, str(error))
    if isinstance(error, exceptions.ModelConnectionError):
        may_have_arrived = error.phase not in ("pool", "connect")
    else:
        may_have_arrived = status in _GATEWAY_FAILURES
    is_free = not has_begun and not may_have_arrived
    return ModelError(trouble, str(error) or repr(error), getattr(error, "retry_after", None), is_free)


class ProviderConversation(Conversation):
    def __init__(self, manner: Manner, system: str, tools: Sequence[ToolSpec]) -> None:
        super().__init__(manner, system, tools)
        self._stack = AsyncExitStack()
        self._model: Model | None = None
        self._history: list[messages.ModelMessage] = []
        self._calls: list[messages.ToolCallPart] = []
        definitions = [ToolDefinition(name=name, description=text, parameters_json_schema=s) for name, text, s in tools]
        self._parameters = ModelRequestParameters(function_tools=definitions)

    def _parts(self, content: str | list[str]) -> list[messages.ModelRequestPart]:
        if isinstance(content, str):
            return [messages.UserPromptPart(content)]
        results = zip(self._calls, content, strict=True)
        return [messages.ToolReturnPart(call.tool_name, result, call.tool_call_id) for call, result in results]

    async def _stream(self, model: Model, max_tokens: int, listener: Listener) -> messages.ModelResponse:
        settings = ModelSettings(max_tokens=max_tokens, max_retries=0, cache=True, timeout=_PATIENCE_SECONDS)
        if self.manner.effort:
            settings["thinking"] = cast(Any, self.manner.effort)
        has_begun = False
        listener.sent()
        try:
            async with model_request_stream(
                model, self._history, model_settings=settings, model_request_parameters=self._parameters
            ) as stream:
                # The stream opens at the server's first event. Thinking that is withheld may give no other for minutes.
                has_begun = True
                listener.began(_usage(stream.usage))
                is_first = True
                async for event in stream:
                    if is_first:
                        # Only now has the library read the count of the input.
                        listener.began(_usage(stream.usage))
                        is_first = False
                    if text := _text_of(event):
                        listener.token(text)
                return stream.get()
        except Exception as error:
            raise _failure(error, has_begun) from None

    async def ask(self, request: Request, listener: Listener) -> Response:
        self._model = model = self._model or await self._stack.enter_async_context(_model(self.manner.model))
        self._history.append(messages.ModelRequest(self._parts(request.content), instructions=self.system))
        response = await self._stream(model, request.max_tokens, listener)
        if response.finish_reason is None and not response.usage.output_tokens:
            raise ModelError("broken", "The reply broke off.")
        self._history.append(response)
        stop = _STOPS.get(response.finish_reason, "finished")
        self._calls = response.tool_calls if stop == "finished" else []
        calls = [ToolRequest(call.tool_name, call.args_as_dict()) for call in self._calls]
        return Response(stop, response.text or "", calls, _usage(response.usage))

    async def close(self) -> None:
        await self._stack.aclose()
