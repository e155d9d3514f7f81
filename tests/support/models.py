"""A scripted model server on loopback, which speaks Anthropic's, OpenAI's and Google's streaming protocols."""

import json
import os
import threading
import time
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-dummy-0123456789abcdef"
MODELS = {
    "sdk": "claude-sonnet-4-6",
    "anthropic": "anthropic:claude-sonnet-4-6",
    "openai": "openai:gpt-5",
    "google": "google:gemini-2.5-pro",
}


@dataclass
class Say:
    text: str = ""
    # Each a tool's name and its arguments.
    calls: list = field(default_factory=list)
    # In and out. No more go out than the request allows.
    tokens: tuple = (1000, 100)
    # "hang" and "break" come after the text; "silence" comes before anything.
    ending: str = ""
    status: int = 200
    retry_after: int = 1
    # Whether it begins with thinking whose text is withheld.
    thinks: bool = False
    # "max_tokens" or "refusal", if it does not simply finish.
    stop: str = ""


def thinking_to_the_limit(**options):
    return Say(thinks=True, tokens=(1000, 10**9), stop="max_tokens", **options)


def token_limit(request):
    return (
        request.get("max_tokens")
        or request.get("max_completion_tokens")
        or request["generationConfig"]["maxOutputTokens"]
    )


def answer(code, **options):
    return Say(f"Here it is.\n```c\n{code}\n```\n", **options)


def call(name, /, **arguments):
    return Say(calls=[(name, arguments)])


def _anthropic(say, request):
    offered = {tool["name"].rpartition("__")[2]: tool["name"] for tool in request.get("tools", [])}
    usage = {"input_tokens": say.tokens[0], "output_tokens": 1}
    message = {
        "id": f"msg_{id(request)}",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": [],
    }
    yield {"type": "message_start", "message": message | {"usage": usage}}
    blocks = [({"type": "text", "text": ""}, "text_delta", "text", say.text)] * bool(say.text) + [
        ({"type": "tool_use", "id": f"toolu_{os.urandom(6).hex()}", "name": offered.get(name, name), "input": {}}, "input_json_delta", "partial_json", json.dumps(arguments))
        for name, arguments in say.calls
    ]  # fmt: skip
    if say.thinks:
        yield {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": "", "signature": ""}}  # fmt: skip
        withheld = {"type": "thinking_delta", "thinking": "", "estimated_tokens": say.tokens[1] // 4}
        yield from [{"type": "content_block_delta", "index": 0, "delta": withheld}] * 2
        yield from [None] * (not blocks)
        yield {"type": "content_block_delta", "index": 0, "delta": {"type": "signature_delta", "signature": "c2ln"}}
        yield {"type": "content_block_stop", "index": 0}
    for index, (block, kind, key, text) in enumerate(blocks, say.thinks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for piece in (text[:5], text[5:]):
            yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: piece}}
        yield None
        yield {"type": "content_block_stop", "index": index}
    reason = say.stop or ("tool_use" if say.calls else "end_turn")
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": say.tokens[1]}}
    yield {"type": "message_stop"}


def _openai(say, request):
    def chunk(delta, reason=None):
        choices = [{"index": 0, "delta": delta, "finish_reason": reason}]
        return {
            "id": "c",
            "object": "chat.completion.chunk",
            "created": 1,
            "model": request["model"],
            "choices": choices,
        }

    yield chunk({"role": "assistant", "content": say.text})
    for index, (name, arguments) in enumerate(say.calls):
        function = {"name": name, "arguments": json.dumps(arguments)}
        yield chunk(
            {"tool_calls": [{"index": index, "id": os.urandom(6).hex(), "type": "function", "function": function}]}
        )
    yield None
    usage = {"prompt_tokens": say.tokens[0], "completion_tokens": say.tokens[1], "total_tokens": sum(say.tokens)}
    reason = {"max_tokens": "length", "refusal": "content_filter", "": "tool_calls" if say.calls else "stop"}[say.stop]
    yield chunk({}, reason) | {"usage": usage}


def _google(say, _):
    parts = [{"text": say.text}] * bool(say.text) + [{"functionCall": {"name": n, "args": a}} for n, a in say.calls]
    yield {"candidates": [{"content": {"role": "model", "parts": parts}}]}
    yield None
    usage = {"promptTokenCount": say.tokens[0], "candidatesTokenCount": say.tokens[1]}
    if say.thinks:
        usage["thoughtsTokenCount"] = usage.pop("candidatesTokenCount")
    reason = {"max_tokens": "MAX_TOKENS", "refusal": "SAFETY", "": "STOP"}[say.stop]
    yield {"candidates": [{"content": {"role": "model", "parts": []}, "finishReason": reason}], "usageMetadata": usage}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def _head(self, status, **headers):
        self.send_response(status)
        for name, value in (headers | {"connection": "close"}).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def _chunk(self, text):
        self.wfile.write(f"{len(text.encode()):x}\r\n{text}\r\n".encode())
        self.wfile.flush()

    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        with server.lock:
            server.requests.append(request)
            say = server.script.pop(0) if len(server.script) > 1 else server.script[0]
            say = replace(say, tokens=(say.tokens[0], min(say.tokens[1], token_limit(request))))
            server.arrivals.append(time.monotonic())
            if say.status == 200:
                server.billed.append(say.tokens)
        if say.ending == "silence":
            return server.closing.wait()
        if say.status != 200:
            body = json.dumps({"type": "error", "error": {"type": "error", "message": say.text}}).encode()
            self._head(
                say.status, content_type="application/json", content_length=len(body), retry_after=say.retry_after
            )
            return self.wfile.write(body)
        self._head(200, content_type="text/event-stream", transfer_encoding="chunked")
        dialect = _openai if "completions" in self.path else _google if "Generate" in self.path else _anthropic
        for event in dialect(say, request):
            if event:
                self._chunk(f"event: {event.get('type')}\n" * ("type" in event) + f"data: {json.dumps(event)}\n\n")
            elif say.ending:
                return server.closing.wait(None if say.ending == "hang" else 0.2)
        return self._chunk("")


class ModelServer(ThreadingHTTPServer):
    """The last reply of its script repeats."""

    daemon_threads = True

    def __init__(self, home):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.lock, self.closing = [], [], threading.Lock(), threading.Event()
        # When each request came; and the tokens of each that was served, whether or not the client stayed for them.
        self.arrivals, self.billed = [], []
        address = f"http://127.0.0.1:{self.server_port}"
        # Nothing of the caller's own settings or log-in can reach the product.
        self.environment = {
            **{name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ},
            "HOME": str(home),
            **dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GOOGLE_API_KEY"), KEY),
            **dict.fromkeys(("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), address),
        }
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def handle_error(self, *_):
        """A client may hang up at any time."""

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def said(self, number):
        """The last message of a request, as text."""
        request = self.requests[number]
        messages = [m for m in request.get("messages") or request["contents"] if m.get("role") != "system"]
        return json.dumps(messages[-1]).encode().decode("unicode_escape")
