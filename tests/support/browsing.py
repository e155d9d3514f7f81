"""Pages in headless Chromium. A module's tests share one tab, since a new one costs more than most tests."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support import compilers

HOSTILE = "</script><img src=x onerror=window.hacked=1><b>bold</b>"
WINDOW = {"width": 1280, "height": 720}
_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
_OWN_ADDRESS = re.compile(r"file:|data:|http://127\.0\.0\.1")

# Of the elements that can have focus: those that show no ring, or whose ring a box around them cuts off at its side.
_WITHOUT_A_RING = """() => [...document.querySelectorAll("a, button, input, select, summary, [tabindex='0']")].filter((one) => {
  one.focus({ preventScroll: true });
  if (document.activeElement !== one) return false;
  const style = getComputedStyle(one), reach = parseFloat(style.outlineWidth) + parseFloat(style.outlineOffset);
  let box = one.parentElement;
  while (box && getComputedStyle(box).overflowX === "visible") box = box.parentElement;
  const isCut = box && one.getBoundingClientRect().left - reach < box.getBoundingClientRect().left;
  return style.outlineStyle === "none" || isCut;
}).map((one) => one.outerHTML.slice(0, 80))"""
_TOO_WIDE = """() => [document.documentElement, ...document.querySelectorAll(".list, .scroll:has(> .diff), td")]
  .filter((one) => one.scrollWidth > one.clientWidth + 1).map((one) => one.outerHTML.slice(0, 80))"""

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def tab():
    compilers.require("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_FLAGS)
        tab, problems = browser.new_page(permissions=["clipboard-read", "clipboard-write"]), []
        tab.set_default_timeout(60_000)
        tab.on("console", lambda message: message.type == "error" and problems.append(message.text))
        tab.on("pageerror", lambda error: problems.append(error))
        tab.on("request", lambda request: _OWN_ADDRESS.match(request.url) or problems.append(request.url))
        yield tab, problems


@pytest.fixture
def page(tab):
    """It must log no error, run no text and ask nothing of another host."""
    page, problems = tab
    # A larger window would bring the last page's charts into view, and so have them drawn.
    page.evaluate("document.querySelector('main')?.replaceChildren()")
    page.set_viewport_size(WINDOW)
    problems.clear()
    yield page
    assert not problems
    assert not page.evaluate("window.hacked") and not page.locator("main img, main b:text-is('bold')").count()


def visit(page, url):
    """As a new page, even if the last test left the tab at another view of the same one."""
    if page.url.partition("#")[0] == url.partition("#")[0]:
        page.goto("about:blank")
    page.goto(url)
    expect(page.locator("main h1")).to_be_visible()


def without_visible_focus(page):
    # A browser shows focus only to someone who uses the keyboard.
    page.keyboard.press("Tab")
    return page.evaluate(_WITHOUT_A_RING)


def cut_off_at(page, width):
    page.set_viewport_size(WINDOW | {"width": width})
    return page.evaluate(_TOO_WIDE)


def tile(page, name):
    return page.locator(".tiles .card").filter(has=page.get_by_text(name, exact=True))
