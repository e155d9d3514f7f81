"""The report, the comparison and the atlas, in headless Chromium."""

import http.client
import json
import re
import shutil
import subprocess

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from support import compilers
from support.commands import SUIKO
from support.games import INCLUDE, Game
from support.projects import Project

from suiko.llm.replies import Reply, ToolCall
from suiko.runs.record import Attempt, Result, Run, StageReport

HOSTILE = "</script><img src=x onerror=window.hacked=1><b>bold</b>"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    compilers.require("chromium")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def page(browser):
    """It must log no error, run no text and ask nothing of another host."""
    context, problems = browser.new_context(permissions=["clipboard-read", "clipboard-write"]), []
    page = context.new_page()
    page.on("console", lambda message: problems.append(message.text) if message.type == "error" else None)
    page.on("pageerror", problems.append)
    page.on(
        "request",
        lambda request: (
            None if re.match(r"file:|data:|http://127\.0\.0\.1", request.url) else problems.append(request.url)
        ),
    )
    yield page
    assert (
        not problems
        and not page.evaluate("window.hacked")
        and not page.locator("main img, main b:text-is('bold')").count()
    )
    context.close()


def hostile_run(label):
    reply = Reply(
        HOSTILE,
        None,
        HOSTILE,
        "answered",
        HOSTILE,
        HOSTILE,
        [ToolCall(HOSTILE, {HOSTILE: HOSTILE}, HOSTILE)],
        seconds=1,
    )
    worst = Result(
        HOSTILE,
        HOSTILE,
        "unmatched",
        HOSTILE,
        30,
        1,
        HOSTILE,
        notes=[HOSTILE],
        diff=[f"opcode\t{HOSTILE}\tnop"],
        finished=True,
    )
    worst.stages, worst.replies = [StageReport(HOSTILE, "unmatched", HOSTILE, seconds=2)], [reply]
    worst.attempts, worst.system_prompt = [Attempt(HOSTILE, HOSTILE, False, 1, 0.1, [HOSTILE], seconds=1)], HOSTILE
    others = [Result(f"f{size}", "a.c", "matched", "lift", size, 0, "int f;", finished=True) for size in (5, 100)]
    return Run(
        [HOSTILE, "lift"], 20, 0, label=label, warnings=[HOSTILE], results=[worst, *others, Result("late", "a.c")]
    )


def test_a_partial_report_is_searched_sorted_and_keeps_text_as_text(project, page):
    project.write("suiko-runs/one/run.json", hostile_run(HOSTILE).to_json())
    project.suiko("report")
    page.goto((project.root / "suiko-runs/one/report.html").as_uri())
    names = page.locator("tbody a")
    expect(page.get_by_text("the report is partial")).to_be_visible()
    page.get_by_role("button", name="Instructions").press("Enter")
    expect(names).to_have_text(["late", "f5", HOSTILE, "f100"])
    page.get_by_label("status").select_option("matched")
    page.keyboard.press("/")
    page.keyboard.type("F1")
    page.reload()
    expect(names).to_have_text(["f100"])
    page.goto(page.url.partition("#")[0] + "#function?n=0")
    expect(page.locator("h1")).to_have_text(HOSTILE)
    expect(page.locator(".chart .legendtext").first).to_have_text(HOSTILE)
    expect(page.locator(".chart .ytick").get_by_text("model")).to_be_visible()
    for _ in range(4):
        page.locator("details:not([open]) > summary").first.click()
    assert page.get_by_text(HOSTILE, exact=True).count() >= 10
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name=re.compile("Copied|Selected"))).to_be_visible()
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.get_by_role("button", name="Dark").click()
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_the_comparison(project, page):
    for name, label in (("one", HOSTILE), ("two", "plain")):
        project.write(f"suiko-runs/{name}/run.json", hostile_run(label).to_json())
    project.suiko("report", "one", "two")
    page.goto((project.root / "suiko-runs/comparison.html").as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    expect(page.get_by_text("The difference could be noise.")).to_be_visible()
    expect(page.get_by_text("67% (21% to 94%)")).to_have_count(2)


@pytest.fixture(scope="module")
def atlas(tmp_path_factory):
    game = Game(Project(tmp_path_factory.mktemp("atlas") / "my game"))
    known = f"s32 wanted(s32);\ns32 known(s32 a) {{ /* {HOSTILE} */ return wanted(a) + 1; }}\n"
    game.write("src/a.c", INCLUDE + known + game.stub("wanted", "s32 wanted(s32 a) { return ask(a) ^ lives; }"))
    with subprocess.Popen(
        [*SUIKO, "atlas", "-p", "0"], cwd=game.ready().root, stdout=subprocess.PIPE, text=True
    ) as server:
        game.url, game.port = re.search(r"http://127.0.0.1:(\d+)/", server.stdout.readline()).group(0, 1)
        game.process = psutil.Process(server.pid)
        yield game
        server.terminate()


def test_the_atlas_from_the_map_to_a_match_and_its_report(atlas, page):
    page.goto(atlas.url)
    page.get_by_label("colour").select_option("file")
    page.locator("canvas").press("+")
    page.get_by_role("searchbox").fill("KNOWN")
    page.get_by_role("link", name="known").click()
    expect(page.get_by_text(HOSTILE)).to_be_visible()
    page.get_by_role("link", name="wanted").click()
    expect(page.get_by_text("Callers (1)")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Run without an LLM").click()
    expect(page.get_by_role("status")).to_contain_text("Matched by lift")
    expect(page.get_by_role("button", name="Run without an LLM")).to_be_enabled()
    page.get_by_role("link", name="Build a prompt").click()
    expect(page.get_by_text(HOSTILE)).to_be_visible()
    page.get_by_role("button", name="Save as a task").click()
    expect(page.get_by_role("status")).to_contain_text("prompts/wanted")
    page.get_by_role("link", name="Difficulty").click()
    expect(page.locator(".chart").get_by_text("nearest example")).to_be_visible()
    expect(page.locator("tbody tr")).to_contain_text(["matched by a run"])
    page.get_by_role("link", name="Files").click()
    expect(page.locator("tbody tr")).to_contain_text(["1 of 2"])
    (report,) = atlas.root.glob("suiko-runs/*/report.html")
    page.goto(report.as_uri() + "#function?n=0")
    expect(page.locator(".diff").get_by_text("bl ask")).to_have_count(2)


def asked(atlas, method, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", atlas.port)
    connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    response = connection.getresponse()
    return response.status, response.read()


def test_the_atlas_serves_only_its_own_page_on_loopback(atlas):
    listening = [one.laddr.ip for one in atlas.process.net_connections() if one.status == "LISTEN"]
    assert listening == ["127.0.0.1"] and json.loads(asked(atlas, "GET", "/api/project")[1])["names"] == [
        "known",
        "wanted",
    ]
    key = "?key=build/src/a.o:wanted"
    refused = [
        asked(atlas, "GET", "/api/project", host=f"elsewhere.example:{atlas.port}"),
        asked(atlas, "GET", "/api/project", origin="http://elsewhere.example"),
        asked(atlas, "GET", "/api/prompt" + key, sec_fetch_site="cross-site"),
        asked(atlas, "POST", "/api/run" + key, origin="http://127.0.0.1:1"),
        asked(atlas, "POST", "/api/prompt" + key),
    ]
    assert [status for status, _ in refused] == [403] * 5
    assert asked(atlas, "POST", "/api/prompt?key=../../x", origin=atlas.url.rstrip("/"))[0] == 404
    assert "Name another with -p" in atlas.suiko("atlas", "-p", atlas.port).stderr
