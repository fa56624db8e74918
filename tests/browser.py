"""Real browsers for the tests of pages. conftest.py offers `tab` and `firefox` to every test."""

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
FIREFOXES = ("firefox-esr", "firefox")
# Marionette's own preferences turn off updates and telemetry. With no names looked up and no
# proxy, whatever they miss can't leave the computer either.
QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "gfx.webrender.software": True,
}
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


def _program(names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or _do_without(f"none of {', '.join(names)} is on PATH")


# Not for the whole session: Playwright keeps an event loop running, which would hinder other tests.
@pytest.fixture(scope="module")
def chromium():
    program = _program(PROGRAMS)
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


@pytest.fixture
def firefox(tmp_path_factory):
    """A Marionette session, since Playwright drives only its own build of Firefox."""
    program, folder = _program(FIREFOXES), tmp_path_factory.mktemp("firefox")
    try:
        from marionette_driver.marionette import Marionette
    except ImportError:
        _do_without("marionette-driver is not installed (it is in the dev extra)")
    browser = Marionette(
        app="fxdesktop",
        bin=os.path.realpath(program),
        port=0,
        headless=True,
        prefs=QUIET_FIREFOX,
        workspace=str(folder),
        gecko_log=str(folder / "gecko.log"),
    )
    try:
        browser.start_session({"strictFileInteractability": False})  # for a hidden file input
        browser.set_window_rect(**LAPTOP)
        yield browser
    finally:
        browser.cleanup()
