"""The report and the comparison, in a browser."""

import re

import pytest
from playwright.sync_api import expect
from support import consulting
from support.browsing import HOSTILE, cut_off_at, tile, visit, without_visible_focus
from support.models import answer, call

from suiko.judge.explaining.explanation import Explanation, Finding, Marks
from suiko.llm.replies import Reply, ToolCall
from suiko.runs.figures.comparison import compare_runs
from suiko.runs.record import Attempt, Planned, Result, Run, StageReport
from suiko.web.pages import write_comparison, write_report

pytest_plugins = ["support.browsing"]
DIFFERING = (206, 207, 215, 216, 224)
# A chart takes a second of CPU to draw, and in this window none comes into view.
SHORT_WINDOW = {"width": 1280, "height": 240}


def result(name, matched, size=10, **more):
    status, distance = ("matched", 0) if matched else ("unmatched", 1)
    return Result(name, "a.c", status, "lift", size, distance, f"int {name};", finished=True, **more)


def long_miss():
    rows = [f"\tadds r0, #{number}\tadds r0, #{number}" for number in range(225)]
    for number in DIFFERING:
        rows[number] = f"immediate\tldr r1, =gTheTableOfAllTheLevels+{number}\tldr r1, =gTheTableOfAllTheLevels+4"
    rows[206] = "immediate\t.L19c: adds r0, #1\t.L19c: adds r0, #22"
    miss = result("long_miss", False, 225, diff=rows)
    miss.source = "".join(f"line_{number}();\n" for number in range(1, 200))
    findings = [
        Finding("constant", "Another `number`.", [206], [150]),
        Finding("member", "Others.", [207, 215, 216, 224]),
    ]
    miss.explanation = Explanation(findings, [1] * 206 + [150] * 19, [Marks(206, [(10, 11)], [(10, 12)])])
    return miss


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Of 302 functions. The larger a number, the smaller that function; the even ones matched."""
    results = [result(f"f{number}", number % 2 == 0, 400 - number) for number in range(300)]
    run = Run(["lift"], 20, 0, state="finished", results=[*results, long_miss(), result("f0", True, object="b.o")])
    return write_report(run, "big", tmp_path_factory.mktemp("report") / "report.html").as_uri()


def test_a_long_diffs_differences_are_in_view_and_a_key_away(report, page):
    visit(page, report + "#function?name=long_miss")
    differing = page.locator(".diff .differs")
    expect(differing).to_have_count(5)
    for row in differing.all()[:3]:
        expect(row).to_be_in_viewport()
    expect(page.locator(".diff mark")).to_have_text(["1", "22"])
    expect(page.locator(".numbered .differs")).to_be_in_viewport()
    page.get_by_role("button", name="204 equal rows").click()
    expect(differing.first).not_to_be_in_viewport()
    for key, number in zip("nnnnp", (0, 2, 4, 0, 4), strict=True):
        page.keyboard.press(key)
        expect(differing.nth(number)).to_be_focused()
        expect(differing.nth(number)).to_be_in_viewport()


def test_a_narrow_window_has_both_sides_of_the_diff_and_the_kinds(report, page):
    visit(page, report + "#function?name=long_miss")
    for width in (1280, 1024, 800, 400):
        assert cut_off_at(page, width) == []
        for cell in page.locator(".diff .differs").first.locator("td").all():
            expect(cell).to_be_in_viewport(ratio=0.99)


def test_next_and_back_keep_the_list_and_the_place(report, page):
    visit(page, report)
    page.get_by_label("status").select_option("unmatched")
    page.get_by_role("button", name="Instructions").press("Enter")
    page.keyboard.press("/")
    page.keyboard.type("F")
    page.get_by_role("button", name="Show more of the 150").click()
    links = page.locator(".list tbody a")
    row = links.nth(118)
    row.click()
    expect(page.locator("h1")).to_have_text("f63")
    expect(page.get_by_text("119 of 150")).to_be_visible()
    page.get_by_role("link", name="Next").click()
    expect(page.locator("h1")).to_have_text("f61")
    page.go_back()
    page.go_back()
    expect(row).to_have_text("f63")
    expect(row).to_be_in_viewport()
    expect(row).to_be_focused()
    page.reload()
    expect(row).to_be_in_viewport()
    for key, name in (("Enter", "f63"), ("k", "f65")):
        page.keyboard.press(key)
        expect(page.locator("h1")).to_have_text(name)
    page.keyboard.press("u")
    expect(links.nth(117)).to_be_focused()
    expect(links.nth(117)).to_be_in_viewport()
    expect(links).to_have_count(150)


def test_titles_focus_the_theme_and_functions_of_one_name(report, page):
    visit(page, report + "#overview?q=f0")
    expect(page).to_have_title("Run big · report · suiko")
    assert without_visible_focus(page) == []
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.get_by_role("button", name="Dark").click()
    page.get_by_role("link", name="f0").last.click()
    page.reload()
    expect(page).to_have_title("f0 · report · suiko")
    expect(page.get_by_text("2 of 2")).to_be_visible()
    assert page.evaluate(background) != light
    page.get_by_role("button", name="Light").click()
    assert page.evaluate(background) == light


def test_nearly_all_is_not_all_and_one_is_singular(tmp_path, page):
    results = [result("large", True, 9999), result("small", False, 1, candidates=1, diff=["opcode\tnop\tbx lr"])]
    results[1].replies = [Reply("m", None, "", "answered")]
    visit(page, write_report(Run(["lift"], 20, 0, results=results), "one", tmp_path / "report.html").as_uri())
    expect(tile(page, "Instructions matched")).to_contain_text("99.9%")
    expect(tile(page, "Cost")).to_contain_text("1 attempt by a model")
    page.get_by_role("link", name="small").click()
    expect(page.get_by_text("1 instruction · 1 candidate ·")).to_be_visible()
    expect(page.get_by_text("1 of 1 row differs")).to_be_visible()


STOPS_AT_C = """
import os, signal, time
from suiko.stages import Stage

class Scripted(Stage):
    order = 15
    def run(self, job):
        name, marker = job.target.name, job.config.root / "stopped"
        job.submit(f"int {name}(int x) {{ return x + {2 if name == 'b' else 1}; }}")
        if name == "c" and not marker.exists():
            marker.touch()
            os.kill(os.getppid(), signal.SIGINT)
            time.sleep(60)
"""


def with_tasks(project, **addends):
    project.configure("thumb")
    for name, addend in addends.items():
        project.task(name, f"int {name}(int x) {{ return x + {addend}; }}")
    return project


def test_a_stopped_run_has_one_account_and_its_addresses_outlast_resuming(project, page):
    with_tasks(project, a=1, b=1, c=3, d=1, e=1, first=1)
    environment, flags = project.plugin(STOPS_AT_C, scripted="Scripted"), ["--stages", "scripted", "-j", 1]
    said = project.suiko("run", *"abcde", *flags, env=environment).stdout
    assert "Matched 1 of 5 functions" in said and "The rest: 1 unmatched, 1 unfinished, 2 not started." in said
    (path,) = project.root.glob("suiko-runs/*/report.html")
    page.set_viewport_size(SHORT_WINDOW)
    visit(page, path.as_uri())
    expect(page.locator(".account > *")).to_have_text(
        ["5 functions:", "1 matched", "1 unmatched", "1 unfinished", "2 not started"]
    )
    expect(tile(page, "Functions matched")).to_contain_text("20%")
    page.get_by_role("link", name="2 not started").click()
    expect(page.locator(".list tbody a")).to_have_text(["d", "e"])
    page.get_by_role("link", name="d", exact=True).click()
    expect(page.locator("h1 + .status")).to_have_text("not started")
    project.suiko("run", "first", *"abcde", "--resume", *flags, env=environment)
    page.reload()
    expect(page.locator("h1, h1 + .status")).to_have_text(["d", "matched"])


def test_repeats_are_not_counted_as_functions(project, page):
    done = with_tasks(project, a=1, b=2).suiko("bench", "a", "b", "--repeat", 3, "--stages", "lift", "-j", 1)
    assert "Matched 6 of 6 jobs: 2 functions, 3 repeats" in done.stdout
    page.set_viewport_size(SHORT_WINDOW)
    visit(page, next(project.root.glob("suiko-runs/*/report.html")).as_uri())
    expect(page.locator(".account > *")).to_have_text(["2 functions, 3 repeats:", "6 matched"])
    expect(page.get_by_text("Matched, by repeat")).to_be_visible()
    page.get_by_role("link", name="b", exact=True).nth(1).click()
    expect(page.get_by_text("repeat 2 of 3")).to_be_visible()


def test_a_finding_its_marked_operands_and_its_line_of_c_reach_the_page(project, page):
    source = "int f(int *p) {\n    tell(p[1]);\n    tell(41);\n    return p[2];\n}\n"
    project.configure("thumb", "void tell(int);\n").task("f", source)
    project.write("draft.c", source.replace("p[2]", "p[3]"))
    (found,) = project.results("search", "f", "draft.c", "--max-candidates", 1, "-j", 1).values()
    page.set_viewport_size(SHORT_WINDOW)
    visit(page, next(project.root.glob("suiko-runs/*/report.html")).as_uri() + "#function?name=f")
    (finding,) = found["explanation"]["findings"]
    button = page.get_by_label("Findings").get_by_role("button")
    expect(button).to_have_text(f"member: {finding['text'].replace('`', '')} (line 4; 1 row)")
    expect(page.locator(".diff mark")).to_have_text(["8", "0xc"])
    expect(page.locator(".diff .quote:has(+ .differs) td")).to_have_text(["", "4", "return p[3];"])
    button.click()
    expect(page.locator(".workbench .chosen")).to_contain_text(["1 immediate", "return p[3];"])


def unfold_all(page):
    closed = page.locator("details:not([open]) > summary")
    while closed.count():
        opened = page.locator("details > div").count()
        closed.first.click()
        expect(page.locator("details > div")).to_have_count(opened + 1)


def test_a_run_goes_from_the_model_server_to_its_page(project, server, page):
    run = consulting.Run(project, server, "anthropic")
    nested = call("look_up", name="Point", hints={"members": ["x", {"depth": 2}]})
    run(answer(consulting.NEAR), nested, call("look_up", name="Point"), answer(consulting.RIGHT))
    page.set_viewport_size(SHORT_WINDOW)
    visit(page, next(project.root.glob("suiko-runs/*/report.html")).as_uri())
    expect(tile(page, "Cost")).to_contain_text("$0.022 attempts by a model")
    page.get_by_role("link", name="f", exact=True).click()
    expect(page.get_by_text("by agent · with an LLM's help")).to_be_visible()
    expect(page.locator(".diff").get_by_text("bl ask")).to_have_count(2)
    unfold_all(page)
    for text in ("claude-sonnet-4-6: unmatched, distance 1", "/* 0x04 */ short y;", '"depth": 2', "Here it is."):
        expect(page.locator("main")).to_contain_text(text)
    expect(page.locator("main")).not_to_contain_text("[object Object]")


def hostile_result():
    worst = Result(HOSTILE, HOSTILE, "unmatched", HOSTILE, 30, 1, HOSTILE, notes=[HOSTILE], finished=True)
    calls = [ToolCall(HOSTILE, {HOSTILE: HOSTILE}, HOSTILE)]
    worst.replies = [Reply(HOSTILE, None, HOSTILE, "answered", HOSTILE, HOSTILE, calls, seconds=1)]
    worst.attempts = [Attempt(HOSTILE, HOSTILE, False, 1, 0.1, [HOSTILE], seconds=1)]
    worst.stages = [StageReport(HOSTILE, "unmatched", HOSTILE, seconds=2)]
    worst.explanation = Explanation([Finding("call", HOSTILE, [0], [1])], [1], [Marks(0, [(9, 40)], [])])
    worst.diff, worst.system_prompt = [f"opcode\t{HOSTILE}\tnop"], HOSTILE
    return worst


def compared(tmp_path, **runs):
    return write_comparison(compare_runs(runs), runs, tmp_path / "comparison.html").as_uri()


def run_of(label, outcomes, **more):
    """A letter for each function: M matched, u not."""
    results = [result(f"f{number}", letter == "M") for number, letter in enumerate(outcomes)]
    return Run(["lift"], 20, 0, label=label, results=results, **{"state": "finished"} | more)


def test_text_stays_text_in_a_result_and_in_charts(tmp_path, page):
    one, two = run_of(HOSTILE, "MM"), run_of("plain", "MM")
    one.results.append(hostile_result())
    two.results.append(result(HOSTILE, True))
    visit(page, compared(tmp_path, one=one, two=two))
    expect(page.get_by_text("67% (21% to 94%)")).to_be_visible()
    expect(page.get_by_text("The difference could be noise.")).to_be_visible()
    expect(page.locator(".chart .ytick").get_by_text("plain")).to_be_visible()
    page.get_by_label("Matched by attempt N").scroll_into_view_if_needed()
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    page.get_by_text("did better on: 1").click()
    page.get_by_role("link", name="unmatched").click()
    expect(page.locator("h1")).to_have_text(HOSTILE)
    expect(page.locator(".chart .legendtext").first).to_have_text(HOSTILE)
    expect(page.locator(".chart .ytick").get_by_text("model")).to_be_visible()
    unfold_all(page)
    assert page.get_by_text(HOSTILE, exact=True).count() >= 10
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name=re.compile("Copied|Selected"))).to_be_visible()


def test_a_comparison_names_the_labels_and_links_each_function_in_each_run(tmp_path, page):
    runs = {"one": run_of("terse", "Muuuuuu"), "two": run_of("wordy", "M" * 7), "three": run_of("wordy", "M" * 7)}
    runs["three"].results[2].source = "int of_the_third_run;"
    page.set_viewport_size(SHORT_WINDOW)
    visit(page, compared(tmp_path, **runs))
    expect(page.get_by_text("“wordy” is better than “terse”, by more than noise.")).to_be_visible()
    page.get_by_text("“wordy” did better on: 6").click()
    links = page.get_by_role("row", name="f2").get_by_role("link")
    expect(links).to_have_text(["unmatched", "matched", "matched"])
    links.last.click()
    expect(page.get_by_text("int of_the_third_run;")).to_be_visible()
    page.get_by_role("link", name="unmatched").click()
    expect(page.get_by_text("terse, run one")).to_be_visible()
    page.get_by_role("link", name="Overview").click()
    expect(links.first).to_be_visible()


def test_a_comparison_credits_neither_stopping_nor_reusing(tmp_path, page):
    early = run_of("early", "MM", state="interrupted", not_started=[Planned(f"f{n}", "a.c", 10) for n in range(2, 10)])
    again = run_of("again", "M" * 10)
    for match in again.results[:4]:
        match.engine, match.attempts = "reuse", [Attempt("reuse", "", True, 0, 0.1, edits=["its own draft"])]
    page.set_viewport_size(SHORT_WINDOW)
    visit(page, compared(tmp_path, one=run_of("whole", "MMMMuuuuuu"), two=early, three=again))
    rows = page.locator("table").first.locator("tbody tr")
    expect(rows.locator("td:nth-child(1)")).to_have_text(["whole", "early (stopped)", "again (4 reused)"])
    expect(rows.locator("td:nth-child(4)")).to_contain_text(["40% (", "20% (", "60% ("])
    expect(page.get_by_role("note")).to_contain_text("Not finished, and so counted as not matched: 8 functions.")
    expect(page.get_by_text("no verdict, because 'again' reused the answers to 4 functions")).to_be_visible()
    expect(page.get_by_text("by more than noise")).to_have_count(0)
