"""No edit is lost or reordered, however slow the server is. `slow_user` runs each test twice."""

import shutil

import pytest
from studio.conftest import serving
from studio.test_studio_edits import BRANCH, data
from studio.user import expect

import sojourn
from browser import NARROW
from sojourn.formats.examples import example_text
from sojourn.studio.editing.merging import merged

SHOP = """\
time_unit: min
sources:
  Door:
    rate: 0.1
    limit: 3
    to: Desk
stations:
  # the busy one
  Desk:
    servers: 1
    service: lognormal(mean=9, sd=4)
    to: Till
  Till:
    servers: 1
    service: lognormal(mean=2, sd=1)
run: {replications: 2}
"""


def box(user, label):
    return user.form.get_by_label(label, exact=True)


def at_desk(user):
    user.open(SHOP)
    user.node("Desk").click()
    return user.page


def stations(user):
    return data(user.text())["stations"]


def file_state(user):
    return user.page.locator("#file-state")


def test_one_field_after_another_and_a_field_after_a_rename(slow_user):
    user, keys = slow_user, at_desk(slow_user).keyboard
    box(user, "Mean (min)").fill("4")
    keys.press("Tab")
    keys.type("1\n")
    box(user, "Name").fill("Counter")
    keys.press("Tab")
    user.fill("Servers", "2")
    expected = SHOP.replace("mean=9, sd=4", "mean=4, sd=1").replace("Desk", "Counter")
    assert user.text() == expected.replace("servers: 1", "servers: 2", 1)
    user.press("Undo")
    user.press("Undo")
    user.fill("Servers", "3")
    assert stations(user)["Desk"]["servers"] == "3"


def test_a_reply_leaves_what_is_being_typed_and_a_refusal_leaves_its_text(user):
    page = at_desk(user)
    with user.site.holding("edit"):
        user.fill("Servers", "2")
        user.fill("Name", "Till")
        user.fill("Mean (min)", "5")
        box(user, "Servers").fill("34")
    user.settle()
    expect(box(user, "Servers")).to_have_value("34")
    expect(box(user, "Servers")).to_be_focused()
    expect(box(user, "Name")).to_have_value("Till")
    expect(page.locator("#problem")).to_contain_text("already taken")
    box(user, "Servers").press("Escape")
    box(user, "Name").press("Escape")
    expect(box(user, "Name")).to_have_value("Desk")
    expect(page.locator("#problem")).to_be_empty()
    assert user.text() == SHOP.replace("servers: 1", "servers: 2", 1).replace("mean=9", "mean=5")


def test_typing_in_the_yaml_joins_an_edit_that_is_on_its_way(user):
    page = at_desk(user)
    with user.site.holding("edit"):
        user.fill("Name", "Front desk")
        page.get_by_role("tab", name="YAML").click()
        page.locator("#text").evaluate(
            "area => (area.focus(), area.selectionStart = area.selectionEnd = "
            "area.value.indexOf('\\n    to: Till'))"
        )
        page.keyboard.type("\ncapacity: ")
    user.settle()
    page.keyboard.type("7")
    expected = SHOP.replace("Desk", "Front desk")
    assert user.text() == expected.replace("    to: Till", "    capacity: 7\n    to: Till")


@pytest.mark.parametrize(
    ("earlier", "later", "both"),
    [
        ("a: 5\nb: 2\n", "a: 1\nb: 2\nc: 3\n", "a: 5\nb: 2\nc: 3\n"),
        ("a: 5\nb: 2\n", "a: 1  # mine\nb: 2\n", "a: 5  # mine\nb: 2\n"),
        ("a: 5\nb: 2\n", "a: 12\nb: 2\n", "a: 12\nb: 2\n"),
        ("a: 5\nb: 2\n", "a: 6\nb: 2\n", "a: 6\nb: 2\n"),
        ("a: 1\nb: 2\nc: 3\n", "a: 1\nb: 2\nd: 4\n", "a: 1\nb: 2\nc: 3\nd: 4\n"),
    ],
)
def test_two_changes_to_one_text_are_merged(earlier, later, both):
    assert merged("a: 1\nb: 2\n", earlier, later) == both


def test_text_that_was_not_entered_is_unsaved_and_comes_back_after_a_reload(slow_user):
    user, page, prompts = slow_user, at_desk(slow_user), []
    page.on("dialog", lambda prompt: (prompts.append(prompt.type), prompt.accept()))
    box(user, "Servers").fill("2")
    expect(file_state(user)).to_have_text("unsaved changes")
    user.press("New")
    expect(page.locator("dialog")).to_contain_text("Discard your changes?")
    user.press("Cancel")
    box(user, "Mean (min)").fill("6")
    page.reload()
    assert prompts == ["beforeunload"]
    expect(page.locator("#file-name")).to_have_text("mine.yaml")
    expect(box(user, "Mean (min)")).to_have_value("6")
    assert user.text() == SHOP.replace("servers: 1", "servers: 2", 1).replace("mean=9", "mean=6")
    expect(file_state(user)).to_have_text("unsaved changes")
    user.press("Undo")
    user.press("Undo")
    expect(file_state(user)).to_have_text("saved")


def test_edits_wait_for_a_server_that_has_stopped(user):
    page = at_desk(user)
    with user.site.stopped():
        user.fill("Name", "Counter")
        user.fill("Servers", "2")
        expect(page.locator("#notices")).to_contain_text("2 changes wait")
    assert stations(user)["Counter"]["servers"] == "2"
    expect(page.locator("#notices")).to_be_empty()


def test_work_moves_to_a_studio_that_was_started_again(user, tab):
    page = at_desk(user)
    with user.site.stopped(), serving(user.site.folder) as second:
        user.fill("Name", "Counter")
        user.fill("Servers", "2")
        user.press("Continue in a new studio…")
        page.get_by_label("The address that it printed").fill(second.address)
        user.press("Continue")
        expect(user.node("Counter")).to_be_visible()
        user.press("Save")
        expect(file_state(user)).to_have_text("saved")
        assert page.url == second.address
        page.goto("about:blank")
    tab.requests[:] = [url for url in tab.requests if not url.startswith(second.address)]
    saved = data((user.site.folder / "mine.yaml").read_text())
    assert saved["stations"]["Counter"]["servers"] == "2"


def test_a_change_or_a_deletion_from_outside_is_noticed(user):
    page, file = at_desk(user), user.site.folder / "mine.yaml"
    file.write_text(SHOP.replace("Till", "Cashier"))
    expect(file_state(user)).to_have_text("changed on disk")
    user.press("Reload it")
    expect(user.node("Cashier")).to_be_visible()
    expect(file_state(user)).to_have_text("saved")
    file.unlink()
    expect(page.locator("#notices")).to_contain_text("mine.yaml has been deleted")
    user.press("Save it again")
    expect(file_state(user)).to_have_text("saved")
    assert "Cashier" in file.read_text()


def test_saving_is_done_once_and_a_failure_is_in_sight_with_a_way_out(slow_user):
    user, page = slow_user, at_desk(slow_user)
    box(user, "Servers").fill("2")
    with user.site.holding("save"):
        page.locator("#save").dblclick()
    expect(file_state(user)).to_have_text("saved")
    assert user.site.asked.count("save") == 1
    assert "servers: 2" in (user.site.folder / "mine.yaml").read_text()

    page.set_viewport_size(NARROW)
    box(user, "Servers").fill("3")
    shutil.rmtree(user.site.folder)
    page.keyboard.press("Control+s")
    expect(page.locator("dialog p")).to_contain_text("is no longer there")
    expect(page.locator("dialog p")).to_be_in_viewport()
    with page.expect_download() as download:
        user.press("Download a copy")
    assert download.value.path().read_text() == SHOP.replace("servers: 1", "servers: 3", 1)


def test_pressing_delete_twice_removes_one_node(slow_user):
    user, page = slow_user, at_desk(slow_user)
    user.node("Desk").focus()
    page.keyboard.press("Delete")
    page.keyboard.press("Delete")
    user.settle()
    page.keyboard.press("Delete")
    assert list(stations(user)) == ["Till"] and "busy one" not in user.text()
    expect(page.locator("#warnings")).to_contain_text("Jobs from Door reach no station")
    expect(page.locator("#canvas")).to_be_focused()
    page.keyboard.press("Tab")
    expect(user.node("Door")).to_be_focused()


def test_a_mistake_in_the_yaml_is_marked_on_its_own_line(user):
    user.open(BRANCH)
    user.page.get_by_role("tab", name="YAML").click()
    user.page.locator("#text").fill(SHOP.replace("  Desk:\n", "  Desk:\n    capacity:5\n"))
    expect(user.page.locator("#text-problem")).to_contain_text("Line 10: ")


def test_each_square_is_one_server_and_has_its_name(user):
    page = user.page
    user.open(example_text("bank").replace("replications: 1000", "replications: 2"))
    user.press("Watch it run")
    user.press("Pause")
    user.press("Restart")
    expect(page.locator("#live .server-name")).to_have_text(["A", "B", "C"])
    page.evaluate("() => { while (Number(clock.textContent.split(' ')[1]) < 55) step.click(); }")
    expect(page.locator("#story")).to_contain_text("A")
    expect(page.locator('[data-server="A"] .server')).to_have_class("server idle")
    expect(page.locator('[data-server="B"] .server')).to_have_class("server busy")


def test_a_copy_from_a_stopped_studio_is_finished_when_it_is_opened(user):
    user.open(SHOP.replace("servers: 1", "servers: timetable([1, 2, 3], every=1 h)", 1))
    user.node("Desk").click()
    page, copy = user.page, user.site.folder / "copy.yaml"
    with user.site.stopped():
        user.fill("Name", "Counter")
        for hour in range(3):
            user.fill(f"From 0{hour}:00", str(7 + hour))
        user.press("Undo")
        user.press("Download a copy")
        expect(page.locator("dialog")).to_contain_text("before it made your last 5 changes")
        with page.expect_download() as download:
            user.press("Download a copy")
        download.value.save_as(copy)
    expected = user.text()
    assert "timetable([7, 8, 3]" in data(expected)["stations"]["Counter"]["servers"]
    with pytest.raises(sojourn.InputError, match="Open this copy in the studio"):
        sojourn.load(copy)
    for label in ("Open…", "copy.yaml", "Discard"):
        user.press(label)
    expect(page.locator("#notices")).to_contain_text("which the studio has now made")
    expect(file_state(user)).to_have_text("unsaved changes")
    assert user.text() == expected


def test_an_edit_finds_what_an_undo_is_bringing_back(user):
    page = at_desk(user)
    with user.site.holding("edit"):
        user.press("Delete this station")
        user.press("Undo")
        user.node("Desk").click()
        user.fill("Servers", "2")
    assert user.text() == SHOP.replace("servers: 1", "servers: 2", 1)
    expect(page.locator("#problem")).to_be_empty()


def test_a_refused_deletion_leads_to_what_needs_the_node(user):
    text = SHOP.replace("limit: 3", "limit: 3\n    attributes: {size: 2}")
    user.open(text.replace("  Till:\n", "  Till:\n    patience: job.size\n"))
    user.node("Door").click()
    user.press("Delete this source")
    expect(user.page.locator("#problem")).to_contain_text("still needed by Till › Patience")
    user.press("Show in the form")
    expect(box(user, "Patience")).to_be_focused()


def test_a_question_waits_for_the_one_before_and_a_reload_asks_about_a_later_edit(user):
    page, file = at_desk(user), user.site.folder / "mine.yaml"
    user.fill("Servers", "2")
    file.write_text(SHOP + "# theirs\n")
    with user.site.holding("save"):
        user.press("Save")
        user.press("Open…")
        expect(page.locator("dialog")).to_contain_text("Open a model")
    user.settle()
    user.press("Cancel")
    expect(page.locator("dialog")).to_contain_text("has changed on disk")
    with user.site.holding("open"):
        user.press("Load it and lose my changes")
        user.fill("Servers", "5")
    expect(page.locator("dialog")).to_contain_text("since you asked to load it")
    user.press("Cancel")
    assert stations(user)["Desk"]["servers"] == "5"
