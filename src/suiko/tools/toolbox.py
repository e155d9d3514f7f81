"""The tools that a model gets, in the AI phase and through MCP. A docstring here is what the model reads."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError, create_model

from suiko.errors import SuikoError
from suiko.llm.seam import ToolSpec
from suiko.tools.reading import Reader
from suiko.tools.workbench import Workbench


def compile_and_diff(bench: Workbench, code: str) -> str:
    """Compile the function's C with the project's compiler, and show the instructions that differ from the target's."""
    return bench.judge(code)


def compile_and_view_assembly(bench: Workbench, code: str, function_name: str = "") -> str:
    """Another name for compile_and_diff."""
    return bench.judge(code)


def search_from(bench: Workbench, code: str) -> str:
    """Try thousands of small rewrites of your C, and give the nearest. Best when only registers or order differ."""
    return bench.search(code)


def look_up(bench: Workbench, name: str) -> str:
    """Show a struct with its members' offsets, a variable, a macro, an enumerator, or a function with its C or code."""
    return bench.look_up(name)


def similar_functions(bench: Workbench, skip: int = 0) -> str:
    """Show the next two matched functions that are most like this one, with their C and assembly."""
    return bench.similar(min(max(0, skip), 50))


def read_file(reader: Reader, path: str, first_line: int = 1, lines: int = 120) -> str:
    """Read C, a header or assembly, by its path from the project's root."""
    return reader.read(path, first_line, lines)


def search_project(reader: Reader, text: str, path: str = "") -> str:
    """List the lines of the project's code that hold the text, in any case; optionally only in one file or folder."""
    return reader.search(text, path)


TOOLS: dict[str, Callable[..., str]] = {
    tool.__name__: tool
    for tool in (
        compile_and_diff,
        compile_and_view_assembly,
        search_from,
        look_up,
        similar_functions,
        read_file,
        search_project,
    )
}


def parameters(tool: Callable[..., str]) -> list[inspect.Parameter]:
    """Those that the model gives."""
    return list(inspect.signature(tool).parameters.values())[1:]


def needs_function(tool: Callable[..., str]) -> bool:
    return "bench" in inspect.signature(tool).parameters


@cache
def _arguments(name: str) -> type[BaseModel]:
    fields: dict[str, Any] = {
        p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters(TOOLS[name])
    }
    return create_model(name, **fields)


def specifications() -> list[ToolSpec]:
    found = []
    for name, tool in TOOLS.items():
        schema = _arguments(name).model_json_schema()
        for part in (schema, *schema["properties"].values()):
            del part["title"]
        found.append(ToolSpec(name, tool.__doc__ or "", schema))
    return found


def _call(subject: Workbench | Reader, name: str, arguments: dict[str, Any]) -> str:
    """What the model got wrong, it is told."""
    if name not in TOOLS or needs_function(TOOLS[name]) != isinstance(subject, Workbench):
        return f"There is no tool {name[:60]}."
    try:
        return TOOLS[name](subject, **_arguments(name).model_validate(arguments).model_dump())
    except ValidationError as error:
        return " ".join(f"{problem['loc'][0]}: {problem['msg']}." for problem in error.errors())


def call_on_project(reader: Reader, name: str, arguments: dict[str, Any]) -> str:
    return _call(reader, name, arguments)


def call(bench: Workbench, name: str, arguments: dict[str, Any]) -> str:
    try:
        return _call(bench if name in TOOLS and needs_function(TOOLS[name]) else bench.reader, name, arguments)
    except SuikoError as error:
        if bench.job.judge.is_broken:
            raise
        return str(error)
