"""`suiko mcp`, through a real MCP client."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters
from support.games import INCLUDE

RIGHT = "s32 wanted(Actor *a) { score += ask(a->speed); return score; }"


def test_a_client_matches_a_function_and_reads_the_runs(game):
    game.write("src/a.c", INCLUDE + "s32 known(Actor *a) { return ask(a->x) + 1; }\n" + game.stub("wanted", RIGHT))
    game.ready().suiko("bench", "wanted", "--stages", "lift")
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "suiko", "mcp"], cwd=game.root, env={"PATH": os.environ["PATH"]}
    )

    async def session():
        async with Client(command) as client:

            async def use(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return "error: " * result.is_error + result.content[0].text

            assert len((await client.list_tools()).tools) == 13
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
