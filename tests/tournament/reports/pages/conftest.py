import os
import shutil
from contextlib import ExitStack
from functools import cache

import pytest

from koikoi.tournament.reports.pages import write_report
from koikoi.tournament.reports.standings import Standings
from tests.tournament.reports.pages.examples import RUNS

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}


def _lacking(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


# For a module only: Playwright keeps an event loop running, which would upset other tests that start their own.
@pytest.fixture(scope="module")
def browser():
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _lacking("Playwright is not installed: install the `browser` extra")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        _lacking("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page logs anything, throws or asks for anything but itself."""
    complaints = []

    def open_page(path, *, phone=False, fragment=""):
        context = contexts.enter_context(browser.new_context(offline=True, **(PHONE if phone else DESKTOP)))
        page = context.new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or complaints.append(request.url))
        page.goto(path.as_uri() + fragment)
        return page

    with ExitStack() as contexts:
        yield open_page
    assert complaints == []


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
