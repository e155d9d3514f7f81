"""Pages that are one file each, and work offline."""

import base64
import gzip
import html
import importlib.util
import json
from dataclasses import asdict
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from suiko.runs.figures.comparison import Comparison, describe
from suiko.runs.figures.totals import breakdown, total
from suiko.runs.record import Run, write_atomically

_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"


def static(name: str) -> str:
    return (files(__package__) / "static" / name).read_text("utf-8")


@cache
def chart_library() -> str:
    """Found without importing plotly, which is slow. Packed, since every report has it, and unpacked on first use."""
    package = importlib.util.find_spec("plotly")
    assert package and package.origin
    script = Path(package.origin).with_name("package_data") / "plotly.min.js"
    return base64.b64encode(gzip.compress(script.read_bytes(), 3, mtime=0)).decode()


def page(title: str, scripts: list[str], data: Any, is_served: bool = False) -> str:
    """Text reaches the page only as JSON, and the scripts put it there only as text."""
    embedded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    code = "\n".join(map(static, ["shared.js", *scripts]))
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}{"; connect-src 'self'" * is_served}">
<link rel="icon" href="data:,"><title>{html.escape(title)}</title><style>{static("style.css")}</style></head>
<body><header></header><main tabindex="-1"></main><noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="data">{embedded}</script>
<script type="text/plain" id="charts">{chart_library()}</script>
<script>"use strict";
{code}</script></body></html>
"""


def write_report(run: Run, name: str, path: Path) -> Path:
    groups = breakdown(run.results, run.stages)
    totals = {kind: {label: asdict(one) for label, one in group.items()} for kind, group in groups.items()}
    data = {
        "name": name,
        "setUp": describe(run),
        "run": run.as_data(),
        "total": asdict(total(run.results)),
        "groups": totals,
    }
    write_atomically(path, page(f"suiko: run {name}", ["report.js"], data))
    return path


def write_comparison(comparison: Comparison, path: Path) -> Path:
    write_atomically(path, page("suiko: comparison", ["comparison.js"], comparison.as_data()))
    return path
