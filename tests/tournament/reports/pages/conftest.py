import os
import shutil
from functools import cache

import pytest

from koikoi.tournament.reports.pages.report import write_report
from koikoi.tournament.reports.standings import Standings
from tests.tournament.reports.pages.examples import RUNS

BROWSER = os.environ.get("KOIKOI_BROWSER", "chromium")
IS_FIREFOX = "firefox" in BROWSER
DEVICES = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "still": {"viewport": {"width": 900, "height": 600}, "reduced_motion": "reduce"},  # quick to draw
    "phone": {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True},
    "sideways": {"viewport": {"width": 844, "height": 390}, "has_touch": True, "is_mobile": True},
}


def _lacking(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


# For a module only: Playwright keeps an event loop running, which would upset other tests that start their own.
@pytest.fixture(scope="module")
def browser():
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _lacking("Playwright is not installed: install the `browser` extra")
    program = shutil.which(BROWSER)
    if not program:
        _lacking(f"{BROWSER} is not on PATH")
    with sync_playwright() as playwright:
        if IS_FIREFOX:  # this channel drives a stock Firefox, over WebDriver BiDi
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=program)
        else:
            yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def tab(browser):
    """The page of each device, with what it has complained of. Opening one is most of a test's cost."""

    @cache
    def opened(device):
        page, complaints = browser.new_context(offline=True, **DEVICES[device]).new_page(), []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda request: request.is_navigation_request() or complaints.append(request.url))
        return page, complaints

    return opened


@pytest.fixture
def visit(tab):
    """Opens a file. The test fails if the page logs anything, throws or asks for anything but itself."""
    used = []

    def open_page(path, *, device="desktop", fragment=""):
        page, complaints = tab(device)
        complaints.clear()
        used.append(complaints)
        page.goto("about:blank")
        page.goto(path.as_uri() + fragment)
        return page

    yield open_page
    assert not any(used)


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """The page and the standings of an example run, by its name."""

    @cache
    def written(name):
        folder = tmp_path_factory.mktemp(name)
        with RUNS[name](folder) as store:
            write_report(store, folder / "report.html")
            return folder / "report.html", Standings(store)

    return written
