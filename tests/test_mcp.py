"""`suiko mcp`, through a real MCP client."""

import asyncio
import json
import os
import re
import sys

from mcp import Client, StdioServerParameters
from support import consulting
from support.games import INCLUDE

RIGHT = "s32 wanted(Actor *a) { score += ask(a->speed); return score; }"


def connect(root):
    variables = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    return Client(StdioServerParameters(command=sys.executable, args=["-m", "suiko", "mcp"], cwd=root, env=variables))


def test_a_client_matches_a_function_and_reads_the_runs(game):
    game.write("src/a.c", INCLUDE + "s32 known(Actor *a) { return ask(a->x) + 1; }\n" + game.stub("wanted", RIGHT))
    game.ready().suiko("bench", "wanted", "--stages", "lift")

    async def session():
        async with connect(game.root) as client:

            async def use(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return "error: " * result.is_error + result.content[0].text

            tools = (await client.list_tools()).tools
            writing = {tool.name for tool in tools if not tool.annotations.read_only_hint}
            assert writing == {"lift", "compile_and_diff", "compile_and_view_assembly", "search_from"}
            assert len(tools) == 13 and not any("context" in tool.input_schema["properties"] for tool in tools)
            assert "No such function" in await use("next_functions")
            assert "## `known`" in await use("get_prompt", function="wanted")
            assert "s32 speed;" in await use("look_up", function="wanted", name="Actor")
            assert "ask(a->x) + 1" in await use("similar_functions", function="wanted")
            assert "src/a.c:2:" in await use("search_project", text="KNOWN(")
            assert (await use("read_file", path="../../x.c")).startswith("error: ")
            assert "Did you mean wanted?" in await use("lift", function="Wanted")
            wrong = RIGHT.replace("speed", "y")
            assert "<- immediate" in await use("compile_and_diff", function="wanted", code=wrong)
            assert "exactly this before" in await use("compile_and_diff", function="wanted", code=wrong)
            assert "It matches" in await use("compile_and_view_assembly", function_name="wanted", code=RIGHT)
            assert "It matches" in await use("lift", function="wanted")
            runs = [line.partition(":")[0] for line in (await use("list_runs")).split("\n")]
            (result,) = json.loads(await use("query_run", function="wanted"))["results"]
            assert (len(runs), result["status"], result["source"]) == (2, "matched", RIGHT + "\n")
            assert json.loads(await use("compare_runs", runs=runs))["differences"][0]["p_value"] == 1
            assert (await use("query_run", run="..")).startswith("error: ")

    asyncio.run(session())


def test_a_search_reports_progress_and_stops_when_it_is_cancelled(project):
    project.configure("thumb", consulting.CONTEXT).task("f", consulting.RIGHT)
    hopeless = consulting.RIGHT.replace("tell(4, 5);", "if (a > 9) { while (ask(b)) total *= a; }")

    async def session():
        async with connect(project.root) as client:
            reports, is_searching = [], asyncio.Event()

            async def on_progress(progress, _total, message):
                reports.append(progress)
                if re.match(r"f: \d\d+ candidates", message):
                    is_searching.set()

            arguments = {"function": "f", "code": hopeless}
            search = asyncio.create_task(client.call_tool("search_from", arguments, progress_callback=on_progress))
            await asyncio.wait_for(is_searching.wait(), 60)
            search.cancel()
            await asyncio.wait([search])
            assert reports == sorted(set(reports))
            return json.loads((await client.call_tool("query_run", {"function": "f"})).content[0].text)

    (result,) = asyncio.run(session())["results"]
    (record,) = project.root.glob("suiko-runs/*/run.json")
    assert "The client cancelled the call." in json.loads(record.read_text())["results"][0]["notes"]
    assert result["stages"][0]["candidates"] > 1
