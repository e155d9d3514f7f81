"""The atlas, in a browser. The tests share a project and its server, and each runs or alters a part of its own."""

import http.client
import json
import re
import subprocess
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect
from support.browsing import HOSTILE, cut_off_at, tile, visit, without_visible_focus
from support.commands import SUIKO
from support.games import INCLUDE, MACROS, Game
from support.projects import Project

from suiko.judge.explaining.explanation import Explanation, Finding, Marks
from suiko.runs.record import Result, Run

pytest_plugins = ["support.browsing"]
KNOWN = f"s32 wanted(s32);\ns32 known(s32 a) {{ /* {HOSTILE} */ return wanted(a) + 1; }}\n"
POINTERS = """
void in_a_table(void) { play(1); }
void passed_on(void) { play(2); }
void (*const handlers[])(void) = { 0, in_a_table };
void dispatch(s32 kind) { handlers[kind](); }
void install(void (**slot)(void)) { *slot = passed_on; }
"""
UPDATES = "".join(f"__attribute__((used)) static void update{n}(void) {{ play({n}); }}\n" for n in range(13))
SIZES = (10, 30, 45, 60, 61, 200)
DEEP = "asm/a_file_whose_name_is_much_wider_than_the_screen_of_a_phone.s"
# For the two largest, it submits whatever draft.txt holds, and never ends.
ENDLESS = """
import time
from suiko.runs.drafts import LIFTED
from suiko.stages import Stage

class Endless(Stage):
    order = 15
    def run(self, job):
        last = None
        while job.target.name in ("size61", "size200"):
            if (draft := (job.config.root / "draft.txt").read_text()) != last:
                job.submit(last := draft, root=LIFTED)
            job.count(1)
            time.sleep(0.1)
"""


def of_size(size):
    return f"thumb_func_start size{size}\nsize{size}:\n.rept {size - 1}\nadds r0, #1\n.endr\nbx lr\n"


def record(game, name, *results):
    game.write(f"suiko-runs/{name}/run.json", Run(["lift"], 20, 0, state="finished", results=list(results)).to_json())


def earlier(function, distance, source):
    status, target = "unmatched" if distance else "matched", f"build/{DEEP[:-2]}.o"
    diff = [f"opcode\tadds r0, #1\t{source}"]
    found = Result(function, DEEP, status, "lift", 30, distance, source, diff=diff, finished=True, object=target)
    found.explanation = Explanation([Finding("operator", f"Of {source}.", [0], [1])], [1], [Marks(0, [(0, 4)], [])])
    return found


@contextmanager
def serving(game):
    command = [*SUIKO, "atlas", "-p", "0"]
    with subprocess.Popen(command, cwd=game.root, env=game.environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127.0.0.1:\d+/", server.stdout.readline()).group(), psutil.Process(server.pid)
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def atlas(tmp_path_factory):
    game = Game(Project(tmp_path_factory.mktemp("atlas") / "my game"))
    game.write("src/a.c", INCLUDE + KNOWN + game.stub("wanted", "s32 wanted(s32 a) { return ask(a) ^ lives; }"))
    game.write("src/b.c", INCLUDE + POINTERS + UPDATES)
    game.write("src/c.c", INCLUDE + UPDATES)
    game.write(DEEP, MACROS + "".join(map(of_size, SIZES)))
    game.build().write("suiko.yaml", "global: {target: gba, build: make}\n")
    record(game, "2000-01-01-000000", earlier("size45", 0, "the match"), earlier("size30", 2, "the nearest"))
    record(game, "2000-01-02-000000", earlier("size30", 9, "a later and worse one"))
    game.environment = game.project.plugin(ENDLESS, endless="Endless")
    with serving(game) as (game.url, game.process):
        yield game


def open_function(page, url, name):
    visit(page, f"{url}#map?q={name}")
    page.get_by_role("link", name=name, exact=True).click()
    expect(page).to_have_title(f"{name} · my game · suiko")


def test_a_runs_best_c_and_diff_outlast_links_reloads_and_restarts(atlas, page):
    open_function(page, atlas.url, "known")
    expect(page.get_by_text(HOSTILE)).to_be_visible()
    page.get_by_role("link", name="wanted").click()
    expect(page.get_by_text("Callers (1)")).to_be_visible()
    page.get_by_role("button", name="Run without an LLM").click()
    expect(page.locator("p", has_text="Best of all runs")).to_contain_text("matched, by lift")
    expect(page.locator("h1 + span")).to_have_text("matched")
    calls = page.locator(".diff").get_by_text("bl ask")
    page.get_by_role("link", name="known").first.click()
    page.get_by_role("link", name="wanted").click()
    expect(calls).to_have_count(2)
    page.reload()
    expect(calls).to_have_count(2)
    with serving(atlas) as (url, _):
        open_function(page, url, "wanted")
        expect(page.locator(".workbench pre")).to_contain_text("^ lives")
        expect(calls).to_have_count(2)
    (source,) = atlas.root.glob("suiko-runs/*/wanted.c")
    assert source.with_name("report.html").exists()


def test_the_best_is_the_nearest_of_all_runs(atlas, page):
    open_function(page, atlas.url, "size30")
    expect(page.locator(".workbench pre")).to_have_text("the nearest")
    expect(page.get_by_label("Findings")).to_have_text("operator: Of the nearest. (line 1; 1 row)")
    expect(page.locator(".diff mark")).to_have_text("adds")
    assert without_visible_focus(page) == []


def put_draft(atlas, body):
    text = "s32 size200(s32 a) {\n" + "    /* A line to scroll past. */\n" * 80 + f"    {body}\n}}\n"
    atlas.write("draft.part", text).rename(atlas.root / "draft.txt")


def test_a_long_run_goes_on_through_a_reload_keeps_the_scrolling_and_can_be_stopped(atlas, page):
    put_draft(atlas, "play(a); play(a); return ask(a) * lives;")
    open_function(page, atlas.url, "size200")
    page.get_by_role("button", name="Run without an LLM").click()
    status, boxes = page.get_by_role("status"), page.locator(".workbench .scroll[tabindex]")
    expect(status).to_contain_text("running, distance")
    page.reload()
    expect(status).to_contain_text("running, distance")
    boxes.evaluate_all("(all) => { all.forEach((box) => { box.scrollTop = 300; }); scrollTo(0, 60); }")
    put_draft(atlas, "return a + 1;")
    expect(page.locator(".workbench pre")).to_contain_text("return a + 1;")
    assert boxes.evaluate_all("(all) => [...all.map((box) => box.scrollTop), scrollY]") == [300, 300, 60]
    page.get_by_role("link", name="Files").click()
    expect(page.locator("h1")).to_have_text("Files")
    page.locator("header").get_by_role("link", name="size200").click()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Run without an LLM")).to_be_visible()
    expect(page.locator("p", has_text="Best of all runs")).to_contain_text("unfinished, distance")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert not atlas.process.children()


def test_a_run_that_is_killed_is_an_error(atlas, page):
    put_draft(atlas, "return a;")
    open_function(page, atlas.url, "size61")
    page.get_by_role("button", name="Run without an LLM").click()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    (runner,) = atlas.process.children()
    runner.kill()
    expect(page.get_by_role("alert")).to_contain_text("The run's process was killed")
    expect(page.get_by_role("button", name="Run without an LLM")).to_be_visible()
    expect(page.get_by_text("Starting…")).to_have_count(0)


def test_an_edit_does_not_make_a_function_show_anothers_c(atlas, page):
    open_function(page, atlas.url, "dispatch")
    atlas.write("src/b.c", INCLUDE + "/* One. */\n/* Two. */\n" + POINTERS + UPDATES)
    page.evaluate("location.hash = '#function?key=build/src/b.o:install'")
    code = page.locator(".card", has_text="The project's C").locator("pre")
    expect(code).to_have_text("void install(void (**slot)(void)) { *slot = passed_on; }")


def test_a_missing_object_is_said_beside_the_totals(atlas, page):
    (atlas.root / "build/src/c.o").unlink()
    try:
        visit(page, atlas.url)
        warning = page.locator(".tiles + .warning")
        expect(warning).to_contain_text("The totals are incomplete: they leave out 1 object.")
        expect(warning).to_contain_text("build/src/c.o")
    finally:
        atlas.build()
    page.reload()
    expect(tile(page, "Functions in C")).to_contain_text("31 of 38")
    expect(warning).to_have_count(0)


def test_a_function_that_is_used_through_a_pointer_says_who_refers_to_it(atlas, page):
    rows = page.locator(".card", has_text="Referred to by (1)").locator("tr")
    open_function(page, atlas.url, "in_a_table")
    expect(rows).to_have_text(re.compile("handlers in src/b.c holds it.*dispatch"))
    page.evaluate("location.hash = '#function?key=build/src/b.o:passed_on'")
    expect(rows).to_have_text("install takes its address")


def test_easy_work_is_found_by_size_without_what_is_matched(atlas, page):
    visit(page, atlas.url + "#difficulty?sort=Instructions")
    expect(page).to_have_title("Difficulty · my game · suiko")
    page.get_by_label("Fewest instructions").fill("30")
    page.get_by_label("Most instructions").fill("60")
    expect(page.locator("tbody a")).to_have_text(["size30", "size60"])
    # A filter has the words that the rows have.
    for status, names in (("matched", ["size45"]), ("any", ["size30", "size45", "size60"])):
        page.get_by_label("status").select_option(status)
        expect(page.locator("tbody a")).to_have_text(names)
    expect(page.locator("tbody .status")).to_have_text(["unmatched", "matched", "unmatched"])
    expect(page.locator(".chart").get_by_text("nearest example")).to_be_visible()


def test_the_map_has_a_legend_of_files_and_all_hits(atlas, page):
    visit(page, atlas.url)
    expect(page).to_have_title("Map · my game · suiko")
    legend, hits = page.get_by_label("Legend").get_by_role("button"), page.locator(".hits tr")
    expect(legend).to_contain_text(["in C", "matched", "unmatched"])
    page.get_by_label("colour").select_option("file")
    expect(legend).to_contain_text([DEEP, "src/a.c", "src/b.c", "src/c.c"])
    page.get_by_role("searchbox").fill("UPDATE")
    expect(hits).to_have_count(26)
    expect(hits.filter(has_text="update7")).to_contain_text(["src/b.c", "src/c.c"])
    assert without_visible_focus(page) == []
    legend.filter(has_text="src/c.c").click()
    expect(hits).to_have_count(13)


def test_the_map_can_be_reset(atlas, page):
    visit(page, atlas.url)
    canvas = page.locator("canvas")

    def picture():
        return canvas.evaluate("""async (canvas) => {
          for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
          return canvas.toDataURL();
        }""")

    whole = picture()
    for key in ("+", "ArrowLeft"):
        canvas.press(key)
    assert picture() != whole
    page.get_by_role("button", name="Reset the map").click()
    assert picture() == whole


def test_files_count_runs_matches_and_fit_a_phone(atlas, page):
    visit(page, atlas.url + "#files")
    expect(page).to_have_title("Files · my game · suiko")
    assert cut_off_at(page, 400) == []
    cells = page.locator("tbody tr", has_text=DEEP).locator("td")
    expect(cells).to_have_text([DEEP, "11%", "0", "1", "5", "361"])


def test_a_prompt_is_shown_and_saved(atlas, page):
    visit(page, atlas.url + "#prompt?key=build/src/a.o:wanted")
    expect(page).to_have_title("Prompt for wanted · my game · suiko")
    expect(page.get_by_text(HOSTILE)).to_be_visible()
    page.get_by_role("button", name="Save as a task").click()
    expect(page.get_by_role("status")).to_contain_text("prompts/wanted")


def test_the_atlas_serves_only_its_own_page_on_loopback(atlas):
    (listening,) = [one.laddr for one in atlas.process.net_connections() if one.status == "LISTEN"]

    def asked(method, path, **headers):
        connection = http.client.HTTPConnection(*listening)
        connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        response = connection.getresponse()
        return response.status, response.read()

    assert listening.ip == "127.0.0.1" and "wanted" in json.loads(asked("GET", "/api/project")[1])["names"]
    key = "?key=build/src/a.o:wanted"
    refused = [
        asked("GET", "/api/project", host=f"elsewhere.example:{listening.port}"),
        asked("GET", "/api/project", origin="http://elsewhere.example"),
        asked("GET", "/api/prompt" + key, sec_fetch_site="cross-site"),
        asked("POST", "/api/run" + key, origin="http://127.0.0.1:1"),
        asked("POST", "/api/prompt" + key),
        asked("POST", "/api/stop"),
    ]
    assert [status for status, _ in refused] == [403] * 6
    assert asked("POST", "/api/prompt?key=../../x", origin=atlas.url.rstrip("/"))[0] == 404
    assert "Name another with -p" in atlas.suiko("atlas", "-p", listening.port).stderr
