"""The atlas's server. It is for this machine's own user: a request names a function of the index, and never a path."""

import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse

from suiko.errors import ConfigError, SuikoError
from suiko.web.atlas import Atlas, NoSuchFunctionError
from suiko.web.pages import as_json, page

_LOOPBACK = "127.0.0.1"
_SCRIPTS = [f"atlas/{name}" for name in ("project", "points", "map", "lists", "running", "function", "main")]


def _json(data: Any, status: int = 200) -> Response:
    return Response(as_json(data), status, media_type="application/json")


def application(atlas: Atlas, port: int) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    hosts = {f"{name}:{port}" for name in (_LOOPBACK, "localhost")} | (
        {_LOOPBACK, "localhost"} if port == 80 else set()
    )
    shell = page("suiko atlas", _SCRIPTS, None, is_served=True)

    @app.middleware("http")
    async def guard(request: Request, forward: Callable[[Request], Awaitable[Response]]) -> Response:
        """Any page in the user's browser can send to loopback, directly or through a name of its own."""
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        is_foreign = (
            request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and request.url.path != "/"
        )
        if host not in hosts or is_foreign or origin not in (f"http://{host}", None if request.method == "GET" else ""):
            return _json({"detail": "Only the atlas's own page may ask this."}, 403)
        response = await forward(request)
        response.headers.update({"x-frame-options": "DENY", "x-content-type-options": "nosniff"})
        return response

    for kind in (SuikoError, OSError):
        app.add_exception_handler(kind, lambda _, error: _json({"detail": str(error)}, 409))
    app.add_exception_handler(NoSuchFunctionError, lambda _, error: _json({"detail": str(error)}, 404))

    @app.get("/")
    def home() -> Response:
        return HTMLResponse(shell)

    @app.get("/api/project")
    def project() -> Response:
        return _json(atlas.project())

    @app.get("/api/function")
    def function(key: str) -> Response:
        return _json(atlas.function(key))

    @app.get("/api/prompt")
    def prompt(key: str) -> Response:
        built = atlas.prompt(key)
        return _json({"name": built.task.function, "text": built.text})

    @app.post("/api/prompt")
    def save(key: str) -> Response:
        return _json({"folder": str(atlas.save_prompt(key))})

    @app.get("/api/run")
    def run_state() -> Response:
        return _json(atlas.run_state())

    @app.post("/api/run")
    def run(key: str) -> Response:
        atlas.start_run(key)
        return run_state()

    @app.post("/api/stop")
    def stop() -> Response:
        atlas.stop_run()
        return run_state()

    return app


def serve(config_path: Path, port: int, say: Callable[[str], None]) -> None:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise ConfigError(f"Cannot listen on port {port}: {error.strerror}. Name another with -p.") from None
    with listener, suppress(KeyboardInterrupt):
        atlas, port = Atlas(config_path), listener.getsockname()[1]
        atlas.project()
        settings = uvicorn.Config(application(atlas, port), log_level="warning", timeout_graceful_shutdown=1)
        say(f"The atlas is at http://{_LOOPBACK}:{port}/ until you press Ctrl-C.")
        try:
            uvicorn.Server(settings).run([listener])
        finally:
            atlas.stop_run()
