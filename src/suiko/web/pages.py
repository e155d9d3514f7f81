"""Pages that are one file each, and work offline."""

import base64
import gzip
import html
import importlib.util
import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from suiko.runs.figures.account import account, status_of, with_statuses
from suiko.runs.figures.comparison import Comparison, describe
from suiko.runs.figures.totals import run_breakdown, total
from suiko.runs.figures.trials import function_names, outcomes
from suiko.runs.record import Result, Run, write_atomically

_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
_SHARED_SCRIPTS = ("words", "elements", "navigation", "tables", "charts", "diff")


def as_json(data: Any) -> str:
    """Dataclasses are written as objects. It is ASCII, since sources need not be Unicode."""
    return json.dumps(data, separators=(",", ":"), default=vars)


def shown(result: Result, status: str, **more: object) -> dict[str, Any]:
    """A result as the pages take it: its status is the word that they show."""
    return vars(result) | {"status": status} | more


def shown_in_brief(result: Result, **more: object) -> dict[str, Any]:
    return shown(result, status_of(result), attempts=[], replies=[], system_prompt=None, **more)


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
    embedded = as_json(data).replace("<", "\\u003c")
    code = "\n".join(static(f"{name}.js") for name in (*_SHARED_SCRIPTS, *scripts))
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
    jobs = with_statuses(run)
    data = {
        "name": name,
        "setUp": describe(run),
        "state": run.state,
        "seconds": run.seconds,
        "warnings": run.warnings,
        "knowsAllJobs": run.not_started is not None,
        "account": account(run),
        "total": total([result for result, _ in jobs]),
        "groups": run_breakdown(run),
        "results": [shown(result, status) for result, status in jobs],
    }
    write_atomically(path, page(f"suiko: run {name}", ["result", "report"], data))
    return path


def _disputed_results(comparison: Comparison, runs: dict[str, Run]) -> list[dict[str, Any]]:
    """Every run's, for the functions on which set-ups or repeats disagree."""
    disputed = {function for set_up in comparison.set_ups for function in set_up.flipped}
    for difference in comparison.differences:
        disputed.update(difference.first_better, difference.second_better)
    names = function_names(runs.values())
    return [
        shown(result, status, run=name, compared_as=function)
        for name, run in runs.items()
        for result, status in outcomes(run)
        if (function := names[result.function, result.object]) in disputed
    ]


def write_comparison(comparison: Comparison, runs: dict[str, Run], path: Path) -> Path:
    data = vars(comparison) | {"results": _disputed_results(comparison, runs)}
    write_atomically(path, page("suiko: comparison", ["result", "comparison"], data))
    return path
