"""Someone at the studio's page in a real browser."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


class User:
    def __init__(self, page, site):
        self.page, self.site = page, site
        self.form = page.locator("#form")

    def press(self, label):
        scope = (
            self.page.locator("dialog[open]")
            if self.page.locator("dialog[open]").count()
            else self.page
        )
        scope.get_by_role("button", name=label, exact=True).click()

    def node(self, name):
        return self.page.locator(".node").filter(has=self.page.get_by_text(name, exact=True))

    def fill(self, label, text):
        field = self.form.get_by_label(label, exact=True)
        field.fill(text)
        field.press("Enter")

    def add(self, kind, called, name):
        self.press(f"+ {kind}")
        expect(self.form.get_by_label("Name", exact=True)).to_have_value(called)
        self.fill("Name", name)
        expect(self.node(name)).to_be_visible()

    def open(self, text):
        (self.site.folder / "mine.yaml").write_text(text)
        self.press("Open…")
        self.press("mine.yaml")
        expect(self.page.locator("#file-name")).to_have_text("mine.yaml")
        expect(self.page.get_by_role("button", name="+ Station")).to_be_enabled()

    def settle(self):
        """Waits until every edit has been made."""
        expect(self.page.locator("body")).to_have_attribute("data-waiting", "0")

    def text(self):
        self.settle()
        return self.page.locator("#text").input_value()

    def sees_text(self, pattern):
        expect(self.page.locator("#text")).to_have_value(re.compile(pattern))

    def sees_status(self, status):
        expect(self.page.locator("#status")).to_have_attribute("data-status", status)

    def cell(self, address, part):
        self.sees_status("done")
        return self.page.locator(f'[data-address="{address}"] .{part}').inner_text()

    def reads(self, address, truth):
        low, high = map(float, self.cell(address, "interval").split(" to "))
        value = float(self.cell(address, "value"))
        assert abs(value - truth) <= 1.25 * (high - low) <= 0.2 * truth
        return value
