"""The forms in a real browser. Most are tried again with a server whose replies come late."""

import re

import pytest
from model.operated import OPERATED
from studio.test_studio_edits import data
from studio.user import expect

import sojourn
from sojourn import changed
from sojourn.model.planning.validation import validate
from support import model

SHOP = """\
time_unit: min
parameters: {pace: 3}
classes: {vip: , other: }
pools: {Crew: 2, Temps: 1}
sources:
  Door: {interarrival: exponential(mean=5), limit: 5, class: vip, to: Shop}
stations:
  Shop:
    service: lognormal(mean=4, sd=2)
    to: Till
  Till: {service: 1}
run: {replications: 2}
"""


def opened(user, node="", text=SHOP):
    user.open(text)
    at(user, node)
    return user


def at(user, node):
    user.page.get_by_label("Editing").select_option(node)


def box(user, label):
    return user.form.get_by_label(label, exact=True).and_(user.form.locator("input, select"))


def pick(user, label, option):
    box(user, label).select_option(label=option)


def unfold(user, summary):
    user.form.locator("summary", has_text=re.compile(f"^{summary}")).first.click()


def saved(user):
    text = user.text()
    validate(model(text))
    return data(text)


def test_a_day_is_pasted_and_changed_in_rows(slow_user):
    user, keys = opened(slow_user, "Door"), slow_user.page.keyboard
    pick(user, "Arrivals are given by", "A rate, or a timetable of rates")
    expect(box(user, "Arrival rate")).to_have_value("12")
    user.press("By time of day")
    box(user, "From 08:00").evaluate(
        """(box, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
        }""",
        "Time\tCalls\n07:00\t4\n07:30\t6,5\n08:00\t9\n",
    )
    expect(user.page.get_by_role("button", name="Use these rows")).to_be_disabled()
    user.page.get_by_label("Arrivals per 30 min").check()
    user.press("Use these rows")
    expect(user.form.locator("figcaption")).to_contain_text("From 0 to 9 per 30 min")

    with user.site.holding("edit"):
        box(user, "Start of the row at 07:30").fill("8.15")
        keys.press("Tab")
        keys.type("7\n")
        user.press("Remove the row at 08:00")
        box(user, "From 07:00").fill("1")
    user.settle()
    expect(box(user, "From 07:00")).to_be_focused()
    keys.type("1\n")
    found = saved(user)
    rate = "timetable([11, 7, 0], at=[07:00, 08:15, 08:30]) / 30 min"
    assert (found["sources"]["Door"]["rate"], found["run"]["clock"]) == (rate, "07:00")

    user.fill("Start of the row at 08:15", "noon")
    expect(user.form.locator(".error")).to_contain_text("not a time of day")
    expect(box(user, "Start of the row at 08:15")).to_have_value("noon")
    keys.press("Escape")
    pick(user, "Repeats", "Each week")
    expect(user.form.locator("summary", has_text="Day 7")).to_be_visible()
    assert "repeat=1 week" in saved(user)["sources"]["Door"]["rate"]


def test_rows_inside_a_formula_are_changed_in_place(user):
    attributes = 'attributes: {early: "uniform(0, 1) < timetable([0.9, 0.1], every=hour)"}, limit'
    opened(user, "Door", SHOP.replace("limit", attributes)).fill("From 01:00", "0.2")
    early = saved(user)["sources"]["Door"]["attributes"]["early"]
    assert early == "uniform(0, 1) < timetable([0.9, 0.2], every=hour)"


def test_refused_text_stays_with_its_cause_and_the_mean_outlives_an_error(slow_user):
    user = opened(slow_user, "Shop")
    user.fill("Mean (min)", "12,5")
    expect(user.form.locator(".error")).to_contain_text("decimals with a point")
    expect(box(user, "Mean (min)")).to_have_value("12,5")
    expect(box(user, "Mean (min)")).to_have_attribute("aria-invalid", "true")
    user.fill("Mean (min)", "12.5")
    user.fill("Std deviation (min)", "-1")
    pick(user, "Service time", "Gamma")
    assert saved(user)["stations"]["Shop"]["service"] == "gamma(shape=2, mean=12.5)"

    unfold(user, "Giving up")
    user.press("Add a row")
    user.fill("Chance for 5", "often")
    expect(user.form.locator(".error")).to_contain_text("often")
    expect(box(user, "Chance for 5")).to_have_value("often")
    user.fill("Chance for 5", "30%")
    user.fill("Refusing to queue: 5", "8")
    assert saved(user)["stations"]["Shop"]["balk"] == {"8": "30%"}


def test_arrowing_through_a_list_commits_nothing_until_it_is_chosen(slow_user):
    user, keys = opened(slow_user, "Shop"), slow_user.page.keyboard
    for label in ("Send jobs to: add another", "Service time"):
        box(user, label).focus()
        for key in ("ArrowDown", "ArrowDown", "ArrowUp"):
            keys.press(key)
        expect(box(user, label)).to_be_focused()
    assert user.text() == SHOP and "edit" not in user.site.asked
    expect(box(user, "Send jobs to: add another")).to_have_value("")
    keys.press("Enter")
    assert saved(user)["stations"]["Shop"]["service"].startswith("triangular(low=2, mode=4")
    expect(box(user, "Service time")).to_be_focused()
    keys.press("ArrowDown")
    keys.press("Escape")
    expect(box(user, "Service time")).to_have_value("triangular")
    user.form.get_by_role("button", name="Remove Till").press("Enter")
    user.settle()
    expect(box(user, "Send jobs to")).to_be_focused()


def test_a_rule_and_a_measure_are_built_from_lists(slow_user):
    user = opened(slow_user, "Door")
    user.press("Add a rule")
    pick(user, "If", "waiting at Shop")
    user.fill("Value", "10")
    pick(user, "If: add a test", "the job's class")
    pick(user, "Value 2", "other")
    pick(user, "Comparison 1", "is more than")
    rule = {"if": 'Shop.waiting > 10 and job.class == "other"', "to": "lost"}
    assert saved(user)["sources"]["Door"]["to"] == [rule, {"to": "Shop"}]
    with user.site.holding("edit"):
        user.press("Remove line 1")
        pick(user, "Value 2", "vip")
    assert saved(user)["sources"]["Door"]["to"][0]["if"] == 'job.class == "vip"'

    at(user, "")
    unfold(user, "Measures")
    user.fill("Measures: add one", "crowded")
    pick(user, "Averaged over", "Time")
    pick(user, "At each moment", "jobs present at Shop")
    pick(user, "Comparison", "is at least")
    user.fill("Value", "3")
    assert saved(user)["measures"] == {"crowded": {"over_time": "Shop.jobs >= 3"}}


def test_a_box_completes_what_its_key_may_read(user):
    keys, offered = opened(user, "Shop").page.keyboard, user.page.locator("#completions code")
    box(user, "Servers").press_sequentially("Sho")
    expect(offered).to_have_count(0)
    box(user, "Servers").fill("")
    box(user, "Mean (min)").fill("")
    keys.type("pa")
    expect(offered).to_have_text(["pace", "pareto("])
    keys.press("ArrowDown")
    keys.press("Enter")
    keys.type(" + Till.w")
    expect(offered).to_have_text(["Till.waiting"])
    offered.click()
    assert user.text() == SHOP
    keys.type(" * 2 min\n")
    service = "lognormal(mean=pace + Till.waiting * 2 min, sd=2)"
    assert saved(user)["stations"]["Shop"]["service"] == service
    user.press("pace is 3")
    expect(box(user, "pace")).to_be_focused()


def test_renaming_keeps_the_focus_and_the_next_edit(slow_user):
    user, keys = opened(slow_user), slow_user.page.keyboard
    for name, new in (("pace", "speed"), ("Crew", "Fitters")):
        box(user, f"Name of {name}").fill(new)
        keys.press("Tab")
        keys.type("4")
        expect(box(user, new)).to_be_focused()
        keys.type("2\n")
    user.fill("Name of Temps", "Shop")
    expect(user.form.locator(".error")).to_be_visible()
    expect(box(user, "Name of Temps")).to_have_value("Shop")
    found = saved(user)
    assert (found["parameters"], found["pools"]) == (
        {"speed": "42"},
        {"Fitters": "42", "Temps": "1"},
    )


def test_teams_skills_pools_and_stops_are_made_without_a_formula(slow_user):
    user = opened(slow_user, "Shop", SHOP + "server_word: clerk\n")
    expect(box(user, "Clerks")).to_be_visible()
    user.press("Named teams")
    user.fill("How many", "2")
    pick(user, "Skills: add one", "vip")
    pick(user, "Skills: add one", "other")
    unfold(user, "other")
    unfold(user, "More preference")
    user.fill("After a wait of", "30 s")
    user.fill("Name of Team 1", "Seniors")
    unfold(user, "Pools")
    pick(user, "Shared resources", "Crew, as an alternative")
    pick(user, "Shared resources", "Temps, as an alternative")
    unfold(user, "Breaks")
    pick(user, "Set-up time", "Always the same")
    pick(user, "When a set-up is needed", "Only when the class changes")
    user.fill("Time (min)", "6")
    user.press("Add a breakdown or a stop")
    pick(user, "Kind", "A planned stop")
    user.fill("Time between stops", "1 day")
    shop = saved(user)["stations"]["Shop"]
    skills = {"vip": None, "other": {"after": "30 s"}}
    assert shop["servers"] == {"Seniors": {"count": "2", "classes": skills}}
    assert shop["uses"] == {"one_of": ["Crew", "Temps"]}
    assert shop["setup"] == "6 if job.class != previous.class else 0"
    assert shop["breakdown"] == [{"repair": "10", "every": "1 day"}]


def test_a_change_deep_in_a_model_loses_nothing_beside_it(user):
    opened(user, "Press", OPERATED).fill("Time between stops", "6 h")
    at(user, "Bench")
    unfold(user, "Builder")
    unfold(user, "repair")
    user.fill("After a wait of", "20 s")
    at(user, "")
    user.fill("Fitters", "4")
    changes = {
        "Press.breakdown.2.every": "6 h",
        "Bench.servers.Builder.classes.repair.after": "20 s",
        "Fitters": 4,
    }
    assert model(user.text()) == changed(model(OPERATED), changes)


def test_short_forms_are_spelled_out_only_when_they_need_to_be(slow_user):
    user = opened(slow_user, "", SHOP + "variables: {open: 1}\n")
    unfold(user, "More overtaking")
    pick(user, "Overtaking", "No")
    user.fill("Crew", "5")
    unfold(user, "other")
    unfold(user, "More target time")
    pick(user, "Route: add a step", "Shop")
    pick(user, "Route: add a step", "Till")
    user.press("Move step 2 up")
    unfold(user, "Controls")
    user.press("Add a control")
    user.fill("Value for open", "0")
    unfold(user, "Measures and scenarios")
    user.fill("Scenarios: add one", "more")
    pick(user, "more: add one", "Shop: servers")
    user.fill("Value for Shop.servers", "2")
    at(user, "Till")
    unfold(user, "Giving up")
    pick(user, "Time limit", "Always the same")
    unfold(user, "More its unfinished work")
    pick(user, "Its unfinished work", "Is still done")
    pick(user, "Time limit", "Exponential")
    found = saved(user)
    assert found["pools"] == {"Crew": {"units": "5", "overtaking": "false"}, "Temps": "1"}
    assert found["classes"]["other"] == {"route": ["Till", "Shop"]}
    assert found["controls"] == [{"every": "60", "assign": {"open": "0"}}]
    assert found["scenarios"] == {"more": {"Shop.servers": "2"}}
    timeout = {"after": "exponential(mean=1)", "work": "continue"}
    assert found["stations"]["Till"]["timeout"] == timeout


def paste_day(user, cells):
    pick(user, "Arrivals are given by", "A rate, or a timetable of rates")
    user.press("By time of day")
    user.press("Paste from a spreadsheet…")
    user.page.get_by_label("Cells").fill(cells)
    user.press("Use these rows")


def test_a_two_skill_call_centre_is_built_from_nothing_by_forms_alone(user):
    user.add("Source", "Arrivals", "Calls")
    user.add("Station", "Station 1", "Agents")
    at(user, "")
    unfold(user, "Classes and pools")
    for name in ("sales", "support"):
        user.fill("Classes: add one", name)
    expect(user.page.locator("#warnings")).to_contain_text("No job belongs to sales or support")

    at(user, "Calls")
    paste_day(user, "Time\tCalls\n09:00\t40\n10:00\t60\n11:00\t30\n")
    pick(user, "Class", "sales")
    pick(user, "Class: add another", "support")
    user.fill("Probability of sales", "30%")
    unfold(user, "Attributes")
    user.fill("Attributes: add one", "worth")
    pick(user, "Kind of value for worth", "A few values, by chance")
    user.fill("Values", "10, 50")
    user.press("Add a rule")
    pick(user, "If", "waiting at Agents")
    user.fill("Value", "4")

    at(user, "Agents")
    user.press("Named teams")
    user.fill("Name of Team 1", "Sellers")
    pick(user, "Skills: add one", "sales")
    unfold(user, "Sellers")
    user.fill("Servers: add one", "Helpers")
    user.fill("How many", "2")
    pick(user, "Skills: add one", "support")
    pick(user, "Skills: add one", "sales")

    at(user, "")
    unfold(user, "Measures")
    user.fill("Measures: add one", "takings")
    pick(user, "For each job", "the job's worth")
    user.sees_status("done")
    found = saved(user)
    assert found["run"] == {"clock": "09:00"}
    assert found["stations"]["Agents"]["servers"] == {
        "Sellers": {"count": "1", "classes": ["sales"]},
        "Helpers": {"count": "2", "classes": ["support", "sales"]},
    }
    assert found["sources"]["Calls"]["to"][0] == {"if": "Agents.waiting >= 4", "to": "lost"}
    result = sojourn.run(model(user.text()), seed=1, replications=200, jobs=1)
    assert result["system.takings"].value == pytest.approx(30, rel=0.03)
    assert result["system.arrivals"].value == pytest.approx(130, rel=0.03)


def test_another_time_unit_is_asked_about(user):
    opened(user).fill("Time unit", "s")
    expect(user.page.locator("dialog[open]")).to_contain_text("5 min becomes 5 s")
    user.press("Cancel")
    expect(box(user, "Time unit")).to_have_value("min")
    user.fill("Time unit", "h")
    user.press("Change the unit")
    user.sees_text("time_unit: h")


def test_names_are_typed_with_spaces_and_a_new_team_has_its_count(user):
    opened(user, text=SHOP.replace("{service: 1}", "{service: 1, servers: {Ann: }}"))
    unfold(user, "Measures and")
    user.fill("Measures: add one", "Slow visits")
    user.fill("Name of pace", "walking pace")
    at(user, "Till")
    user.fill("Servers: add one", "Late shift")
    found = saved(user)
    assert (list(found["measures"]), list(found["parameters"])) == (
        ["Slow_visits"],
        ["walking_pace"],
    )
    assert found["stations"]["Till"]["servers"]["Late shift"] == {"count": "1"}
