"""The atlas's server. It is for this machine's own user: a request names a function of the index, and never a path."""

import json
import socket
import subprocess
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse

from suiko.config import load_config
from suiko.errors import ConfigError, SuikoError
from suiko.project.entries import Entry
from suiko.project.ranking.examples import similar_matched
from suiko.project.ranking.placement import placement
from suiko.project.sources import source_text
from suiko.runs.catalogue import Catalogue
from suiko.tools.prompts import Prompt, build_prompts, listing, save_prompt
from suiko.web.pages import page

_LOOPBACK, _NEIGHBOURS = "127.0.0.1", 8


def _json(data: Any, status: int = 200) -> Response:
    """As ASCII, since sources need not be Unicode."""
    return Response(json.dumps(data, separators=(",", ":")), status, media_type="application/json")


class Atlas:
    def __init__(self, config_path: Path) -> None:
        self._path, self._lock, self._running = config_path, threading.Lock(), threading.Lock()
        self.catalogue: Catalogue
        self._entries: dict[str, Entry] = {}

    def project(self) -> dict[str, Any]:
        """Read anew each time that the page is loaded. By column, which is a third of the size."""
        with self._lock:
            catalogue = Catalogue(load_config(self._path))
            index, entries = catalogue.index, catalogue.index.entries
            if not entries:
                raise ConfigError("No function was found in the project's objects. Build the project first.")
            self.catalogue, self._entries = catalogue, {entry.key: entry for entry in entries}
            ratings, found = [catalogue.difficulty.ratings[entry] for entry in entries], catalogue.history.sources
            paths = {path: at for at, path in enumerate(dict.fromkeys(p for e in entries for p in (e.file, e.target)))}
            return {
                "name": index.root.name,
                "problems": index.problems,
                "weights": catalogue.difficulty.weights,
                "paths": list(paths),
                "names": [entry.name for entry in entries],
                "files": [paths[entry.file] for entry in entries],
                "objects": [paths[entry.target] for entry in entries],
                "statuses": ["found" if e.status == "unmatched" and e.key in found else e.status for e in entries],
                "sizes": [entry.code.instructions for entry in entries],
                "tiers": [rating.tier for rating in ratings],
                "chances": [round(rating.chance, 3) for rating in ratings],
                "places": placement(index),
            }

    def entry(self, key: str) -> Entry:
        if key not in self._entries:
            raise HTTPException(404, "The index has no such function. Load the page again.")
        return self._entries[key]

    def function(self, key: str) -> dict[str, Any]:
        entry, index = self.entry(key), self.catalogue.index
        found = self.catalogue.history.sources.get(key)
        with self._lock:
            near = islice(similar_matched(index, entry, lambda _: None), _NEIGHBOURS)
            return {
                "address": index.addresses.get(entry),
                "assembly": listing(entry.read(index.root)),
                "source": source_text(index.root, entry.place) if entry.status == "matched" and entry.place else "",
                "found": found.source if found else "",
                "draft": entry.draft,
                "callers": [caller.key for caller in index.callers(entry)],
                "callees": [callee.key for callee in index.callees(entry)],
                "neighbours": [(one.entry.key, one.likeness) for one in near],
            }

    def prompt(self, key: str) -> Prompt:
        with self._lock:
            (built,) = build_prompts(self.catalogue, [self.entry(key).key], lambda _: None)
            return built

    def run(self, entry: Entry) -> Iterator[bytes]:
        """In a process of its own, since a run forks. That ends with the page's connection, at its next line."""
        if not self._running.acquire(blocking=False):
            yield json.dumps({"error": "Another function is being run. Wait for it to end."}).encode() + b"\n"
            return
        try:
            command = [sys.executable, "-P", "-m", "suiko.web.runner", str(self._path), entry.key]
            with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as child:
                assert child.stdout
                yield from child.stdout
        finally:
            self._running.release()


def application(atlas: Atlas, port: int) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    hosts = {f"{name}:{port}" for name in (_LOOPBACK, "localhost")} | (
        {_LOOPBACK, "localhost"} if port == 80 else set()
    )
    shell = page("suiko atlas", ["map.js", "atlas.js"], None, is_served=True)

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
        return _json({"text": atlas.prompt(key).text})

    @app.post("/api/prompt")
    def save(key: str) -> Response:
        config = atlas.catalogue.config
        return _json({"folder": str(save_prompt(atlas.prompt(key), config.beside(config.settings.prompts_dir)))})

    @app.post("/api/run")
    def run(key: str) -> Response:
        return StreamingResponse(atlas.run(atlas.entry(key)), media_type="application/x-ndjson")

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
        uvicorn.Server(settings).run([listener])
