"""A real browser for the tests of pages. conftest.py offers its `tab` fixture to every test."""

import os
import shutil
from dataclasses import dataclass, field
from typing import Any

import pytest

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
LAPTOP = {"width": 1366, "height": 800}
NARROW = {"width": 390, "height": 800}


@dataclass
class Tab:
    """A Playwright page, with what went wrong in it and every address that it asked for."""

    page: Any
    errors: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)

    def __post_init__(self):
        self.page.on(
            "console", lambda message: message.type == "error" and self.errors.append(message.text)
        )
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))

    @property
    def network_requests(self):
        return [url for url in self.requests if not url.startswith(("file:", "data:", "blob:"))]


def _do_without(reason):
    if os.environ.get("SOJOURN_REQUIRE_BROWSER"):
        pytest.fail(f"SOJOURN_REQUIRE_BROWSER is set, but {reason}")
    pytest.skip(f"this test needs a browser, but {reason}")


# Not for the whole session: Playwright keeps an event loop running, which would hinder other tests.
@pytest.fixture(scope="module")
def chromium():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        _do_without(f"none of {', '.join(PROGRAMS)} is on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _do_without("Playwright is not installed (it is in the dev extra)")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def tab(chromium):
    context = chromium.new_context(viewport=LAPTOP)
    yield Tab(context.new_page())
    context.close()
