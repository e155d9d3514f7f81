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
            assert writing == {"lift", "compile_and_diff", "compile_and_view_assembly", "search_from", "rename"}
            assert len(tools) == 16 and not any("context" in tool.input_schema["properties"] for tool in tools)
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
            assert (len(runs), result["status"], " ".join(result["source"].split())) == (2, "matched", RIGHT)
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


def test_a_client_gets_findings_and_types_and_improves_a_files_names(game):
    struct = "typedef struct { s32 unk0; s32 unk4; } Thing;\n"
    first = struct + "s32 first(Thing *arg0) {\n    /* Its size. */\n    s32 temp = ask(arg0->unk4);\n    play(temp);\n    return temp + arg0->unk0;\n}\n"  # fmt: skip
    other = struct + "s32 other(Thing *arg0) {\n    return ask(arg0->unk4) + STEP;\n}\n"
    game.write("src/a.c", INCLUDE + game.stub("first", first))
    game.write("src/b.c", INCLUDE + game.stub("other", other))
    game.ready().write(".clang-format", "IndentWidth: 2\n")

    async def session():
        async with connect(game.root) as client:

            async def use(tool, **arguments):
                return (await client.call_tool(tool, arguments)).content[0].text

            assert "unk4;" in await use("inferred_types", function_or_file="src/a.c")
            assert "Match a function first" in await use("get_matches", file="src/a.c")
            wrong = first.replace("+ arg0->unk0", "+ arg0->unk4")
            said = await use("compile_and_diff", function="first", code=wrong)
            assert "another member or element. (line 6; 1 row)\n  6: return temp + arg0->unk4;" in said
            # The search keeps the comment; tidying drops the needless cast, and takes the project's format.
            said = await use("search_from", function="first", code=wrong.replace("play(temp)", "play((s32)temp)"))
            assert "\n    /* Its size. */\n" in said and "\n  /* Its size. */\n" in said and "\n  play(temp);\n" in said
            assert "It matches" in await use("compile_and_diff", function="other", code=other)

            names = {
                "Thing": "Crate",
                "Thing.unk4": "size",
                "arg0": "crate",
                "temp": "play",
                "first.crate": "9",
                "ask": "query",
            }
            report = dict(
                line.split(": ", 1) for line in (await use("rename", file="src/a.c", names=names)).split("\n")
            )
            assert (
                report["Thing.unk4 -> size"]
                == report["Thing -> Crate"]
                == "changed in first, other, which still match."
            )
            assert report["arg0 -> crate"] == "changed in first, which still matches."
            assert "would no longer match" in report["temp -> play"] and "no name in C" in report["first.crate -> 9"]
            assert "no match here has" in report["ask -> query"]
            return [await use("get_matches", file=file) for file in ("src/a.c", "src/b.c")]

    ours, theirs = (" ".join(text.split()) for text in asyncio.run(session()))
    assert "s32 size; } Crate;" in ours and "first(Crate *crate) { /* Its size. */ s32 temp = ask(crate->size);" in ours
    assert "s32 size; } Crate;" in theirs and "ask(arg0->size) + STEP" in theirs
