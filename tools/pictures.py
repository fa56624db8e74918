"""Renews the pictures in docs/images, by following the tutorial in Chromium."""

import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

import sojourn
from sojourn.studio.server import Studio
from sojourn.studio.workspace import Workspace

DOCS = Path(__file__).resolve().parent.parent / "docs"
WINDOW = {"width": 1280, "height": 800}
PATIENCE = 180_000  # ms, since some steps wait for a study


@contextmanager
def studio_in(folder: Path) -> Iterator[str]:
    studio = Studio(Workspace(folder), seed=1)
    threading.Thread(target=studio.server.serve_forever, daemon=True).start()
    try:
        yield studio.address
    finally:
        studio.server.shutdown()
        studio.jobs.close()


def press(page: Page, label: str) -> None:
    page.get_by_role("button", name=label, exact=True).last.click()


def wait_for_results(page: Page) -> None:
    expect(page.locator("body")).to_have_attribute("data-waiting", "0")
    expect(page.locator("#status")).to_have_attribute("data-status", "done")


def picture(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    page.wait_for_timeout(1500)  # for charts and fades
    page.screenshot(path=DOCS / "images" / f"{name}.png")


def fill(page: Page, label: str, text: str) -> None:
    box = page.get_by_label(label, exact=True).filter(visible=True).last
    box.fill(text)
    box.press("Enter" if page.locator("#view-model").is_visible() else "Tab")


def find_staffing(page: Page) -> None:
    press(page, "Find the staffing")
    page.get_by_role("button", name="Cancel").wait_for()
    page.get_by_role("button", name="Apply to the model").wait_for()


def follow_tutorial(page: Page) -> None:
    """Prints what each step shows, to check the tutorial's figures by."""
    page.get_by_role("button", name="Start from your data").click()
    page.locator("#data-upload").set_input_files(DOCS / "calls.csv")
    page.locator("#data-account").wait_for()
    picture(page, "columns")

    press(page, "Fit the model")
    expect(page.locator("#answer-fit")).to_contain_text("Fit to plan with")
    press(page, "Open the model")
    page.locator(".node", has_text="Agents").click()
    page.get_by_text("Queue and targets").click()
    fill(page, "Target service level", "80%")
    wait_for_results(page)
    page.get_by_label("Editing").scroll_into_view_if_needed()
    picture(page, "studio")
    print(page.locator("#figures").inner_text()[:400])

    page.locator("#tab-staff").click()
    find_staffing(page)
    page.get_by_role("heading", name="How many people").scroll_into_view_if_needed()
    picture(page, "plan")
    print(page.locator("#answer-staff p").all_inner_texts()[:3])

    press(page, "+ Add a shift")
    fill(page, "Shifts – Length", "4")
    press(page, "+ Add a shift")
    fill(page, "Shifts 2 – Length", "8")
    fill(page, "Shrinkage", "30")
    find_staffing(page)
    print(page.locator("#answer-staff p").all_inner_texts()[:3])
    with page.expect_download():
        page.get_by_role("link", name="Download rota for Excel").last.click()

    press(page, "Apply to the model")
    press(page, "See the model")
    wait_for_results(page)
    print(page.locator("#figures").inner_text()[:400])
    press(page, "Save")
    page.locator("dialog").get_by_role("button", name="Save").click()

    press(page, "Pin as baseline")
    fill(page, "Value of demand", "1.1")
    wait_for_results(page)
    expect(page.locator("#figures")).to_contain_text("▼")
    print(page.locator("#figures").inner_text())


def show_report(page: Page, folder: Path) -> None:
    sojourn.run(sojourn.example("branch"), seed=1).report(folder / "branch.html")
    page.goto((folder / "branch.html").as_uri())
    picture(page, "report")


if __name__ == "__main__":
    expect.set_options(timeout=PATIENCE)
    with (
        tempfile.TemporaryDirectory() as scratch,
        studio_in(Path(scratch)) as address,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport=WINDOW)
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        follow_tutorial(page)
        show_report(page, Path(scratch))
