"""The studio in a real browser, used as a newcomer would use it."""

import re
import shlex

import pytest
from studio.user import expect

from browser import NARROW
from sojourn import Estimate, load
from sojourn.formats.examples import example_text
from sojourn.statistics.digits import parts
from support import command


def test_from_an_empty_canvas_to_a_saved_model_that_the_command_line_agrees_with(user):
    page = user.page
    user.add("Source", "Arrivals", "Door")
    user.fill("Mean (min)", "4")
    user.add("Station", "Station 1", "Desk")
    user.add("Station", "Station 1", "Till")
    user.fill("Mean (min)", "2")
    expect(user.form.locator("figcaption")).to_contain_text("Mean 2 min")
    # Two M/M/1 queues in a row, at loads of 3/4 and 1/2.
    before = user.reads("Desk.wait", 9)
    user.reads("Till.wait", 2)
    user.reads("system.response", 16)

    user.press("Pin as baseline")
    user.node("Desk").click()
    user.fill("Servers", "2")
    assert user.reads("Desk.wait", 27 / 55) < before  # M/M/2
    expect(page.locator('[data-address="Desk.wait"] .change')).to_contain_text("▼")
    expect(page.locator("#baseline")).to_contain_text("Desk › servers 1 → 2")
    shown = user.cell("Desk.wait", "value"), user.cell("Desk.wait", "interval")

    user.press("Watch it run")
    user.press("Pause")
    user.press("Restart")
    expect(page.locator("#live .server.idle")).to_have_count(3)
    user.press("Step")
    expect(page.locator("#story")).to_contain_text("#1 arrives at Desk")
    expect(page.locator('#live [data-name="Desk"] .server.busy')).to_have_count(1)
    page.get_by_label("Speed").fill("6")
    user.press("Play")
    expect(page.locator("#live .sent")).to_have_text(re.compile(r"\d\d+ sent"))
    user.press("Stop watching")

    user.press("Save")
    page.get_by_label("File name").fill("shop")
    page.keyboard.press("Enter")
    expect(page.locator("#file-state")).to_have_text("saved")
    page.get_by_text("How these figures were got").click()
    _, action, file, *options = shlex.split(page.locator("#command").inner_text())
    wait = command(action, user.site.folder / file, *options, "--json", "--jobs", 1).json[
        "estimates"
    ]["Desk.wait"]
    assert parts(Estimate(wait["value"], wait["low"], wait["high"]), most=3) == shown


def test_the_text_and_the_canvas_follow_each_other_and_errors_are_placed(user):
    page, branch = user.page, example_text("branch")
    user.open(branch)
    user.node("Tellers").click()
    user.fill("Tellers", "-1")
    expect(user.form.get_by_label("Tellers", exact=True)).to_have_attribute("aria-invalid", "true")
    expect(page.locator("#figures .value")).to_have_count(0)
    user.press("Show line 19")
    expect(page.locator("#text")).to_be_focused()
    user.press("Undo")
    expect(page.locator("#text")).to_have_value(branch)
    user.sees_status("done")

    page.locator("#text").fill(branch.replace("Advisor", "Expert"))
    expect(user.node("Expert")).to_be_visible()
    user.node("Expert").locator(".port").drag_to(user.node("Tellers"))
    user.sees_text(r"mean=20\)\n    to: Tellers")
    user.node("Door").drag_to(page.locator("#canvas"), target_position={"x": 90, "y": 50})
    user.sees_text(r"still served\n    to: Tellers\n    position: ")
    page.get_by_label("tellers", exact=True).and_(page.locator("[type=range]")).fill("5")
    user.sees_text("tellers: 5")

    (user.site.folder / "mine.yaml").write_text("name: theirs\n")
    user.press("Save")
    expect(page.locator("dialog")).to_contain_text("changed on disk")
    assert (user.site.folder / "mine.yaml").read_text() == "name: theirs\n"
    user.press("Overwrite it")
    expect(page.locator("#file-state")).to_have_text("saved")
    assert load(user.site.folder / "mine.yaml")["Expert"].to == "Tellers"


def test_classes_parameters_and_splits_are_made_in_the_forms(user):
    user.open(example_text("branch"))
    user.fill("Parameters: add one", "share")
    user.form.locator("summary", has_text="Classes and pools").click()
    user.fill("Classes: add one", "vip")
    user.fill("Priority", "1")
    user.sees_text(r"  share: 1\n\nclasses:\n  vip:\n    priority: 1\n\nsources:")
    user.node("Tellers").click()
    user.fill("Probability of Advisor", "0.1")
    user.sees_text(r"to: \{Advisor: 0.1, exit: 0.9\}")
    user.form.get_by_label("Service time", exact=True).select_option("Uniform")
    user.sees_text(r"uniform\(low=4.5, high=13.5\)")


def test_old_figures_are_never_shown_as_current(user):
    page = user.page
    user.open(example_text("branch"))
    user.sees_status("done")
    user.fill("Replications", "50000000")
    expect(page.locator("#status")).to_contain_text("Out of date")
    expect(page.locator("#figures")).to_have_class("stale")
    expect(page.locator(".gauge .level")).to_have_count(0)
    expect(page.locator(".progress")).to_contain_text("of 50,000,000")
    user.press("Cancel")
    user.sees_status("cancelled")
    expect(page.locator("#figures .value")).to_have_count(0)

    user.press("Undo")
    user.node("Door").click()
    user.fill("Mean (min)", "1")
    user.fill("Closes at", "")
    expect(user.node("Tellers")).to_contain_text("overloaded")
    expect(page.locator("#figures")).to_contain_text("its load is 3")


def test_it_works_by_keyboard_alone(user):
    page, keys = user.page, user.page.keyboard

    def reach(target, key="Tab"):
        for _ in range(60):
            if target.evaluate("element => element === document.activeElement"):
                return
            keys.press(key)
        pytest.fail(f"Tab never reaches {target}")

    for kind, name in [("Station", "Station 1"), ("Source", "Arrivals")]:
        reach(
            page.get_by_role("button", name=f"+ {kind}"),
            "Tab" if kind == "Station" else "Shift+Tab",
        )
        keys.press("Enter")
        expect(user.node(name)).to_be_visible()
    reach(user.node("Arrivals"))
    keys.press("ArrowDown")
    user.sees_text(r"position: \[-120, 120\]")
    keys.press("c")
    reach(user.node("Station 1"))
    keys.press("Enter")
    user.sees_text("to: Station 1")
    keys.press("Enter")
    reach(user.form.locator("summary", has_text="Queue and targets"))
    keys.press("Enter")
    reach(user.form.get_by_label("Capacity"))
    keys.type("4\n")
    user.sees_text("capacity: 4")
    expect(user.form.get_by_label("Capacity")).to_be_focused()
    keys.press("Control+z")
    expect(user.form.get_by_label("Capacity")).to_have_value("")
    reach(user.node("Station 1"), "Shift+Tab")
    keys.press("Delete")
    expect(page.locator(".node")).to_have_count(1)
    expect(page.locator("#text")).not_to_have_value(re.compile("Station"))


def test_names_stay_text_and_a_narrow_page_does_not_scroll_sideways(user):
    page = user.page
    page.set_viewport_size(NARROW)
    user.open("""
sources:
  "[red]": {rate: 1, limit: 20, to: <b>x</b>}
stations:
  <b>x</b>: {service: 0.5, to: "=1+1"}
  "=1+1": {service: 0.5, to: __proto__}
  __proto__: {service: 0.5}
""")
    for name in ("<b>x</b>", "=1+1", "__proto__"):
        expect(page.get_by_role("rowheader", name=name, exact=True).first).to_be_visible()
    user.node("[red]").click()
    expect(user.form.get_by_label("Send jobs to", exact=True)).to_have_value("<b>x</b>")
    user.press("Watch it run")
    expect(page.locator("#story")).to_contain_text("<b>x</b>")
    expect(page.locator("b", has_text=re.compile("^x$"))).to_have_count(0)
    assert page.locator("html").evaluate("html => html.scrollWidth") == NARROW["width"]


def test_a_condition_is_typed_in_run_renamed_within_and_saved(user):
    user.open(
        "sources:\n  In: {rate: 1, to: Desk}  # all day\n"
        "stations:\n  Desk: {service: exponential(mean=1)}\n"
        "measures:\n  full: {over_time: Desk.jobs == 3}\n"
    )
    user.node("In").click()
    user.press("Add a rule")
    user.press("As a formula")
    user.fill("If", "Desk.jobs >= 3")
    expect(user.page.get_by_text("lost by rule 1", exact=True)).to_be_visible()
    user.node("Desk").click()
    user.fill("Name", "Front desk")
    expect(user.node("Front desk")).to_be_visible()
    # With room for three at a load of 1, each of the four states is as likely.
    expect(user.page.locator('[data-address="Front desk.response"]')).to_be_visible()
    user.reads("Front desk.response", 2)
    expect(user.page.locator('[data-address="system.full"]')).to_be_visible()
    user.press("Save")
    expect(user.page.locator("#file-state")).to_have_text("saved")
    saved = user.site.folder / "mine.yaml"
    assert "# all day" in saved.read_text()
    assert load(saved)["In"].to[0].condition == 'node("Front desk").jobs >= 3'
