"""From a spreadsheet to a staffed model, in a real browser."""

import json

import pytest
from studio.user import expect

from support import command

LONG = {"timeout": 300_000}
# The dates may be read either way, and no header says which column has the calls.
REPORT = """\
Date;Interval;<b>Inbound</b>;AHT
03/04/2025;09:00-09:30;21;4:05
03/04/2025;09:30-10:00;38;4:21
03/04/2025;10:00-10:30;30;4:12
04/04/2025;09:00-09:30;19;3:49
04/04/2025;09:30-10:00;42;4:30
04/04/2025;10:00-10:30;30;4:02
05/04/2025;09:00-09:30;2;3:49
05/04/2025;09:30-10:00;4;4:30
05/04/2025;10:00-10:30;3;4:02
"""
PLAIN = "Time,Calls\n09:00,21\n09:30,38\n"
DROP = """(text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "calls.csv"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_an_interval_report_becomes_a_saved_staffed_model_that_run_confirms(user):
    page = user.page
    user.press("Start from your data")
    with page.expect_file_chooser() as chooser:
        user.press("Choose a file…")
    file = {"name": "week.csv", "mimeType": "text/csv", "buffer": REPORT.encode()}
    chooser.value.set_files(file)
    user.press("Calls offered: '<b>Inbound</b>'")
    user.press("Day, then month")
    expect(page.get_by_label("What <b>Inbound</b> holds")).to_have_value("calls")
    role = page.get_by_label("What AHT holds")
    role.press("ArrowDown")
    expect(role).not_to_have_value("handle")
    expect(page.locator(".data-chips li")).to_have_count(2)  # looking is no third choice
    role.press("Escape")
    expect(role).to_have_value("handle")
    expect(page.locator(".data-rows tbody tr").first).to_contain_text("09:00-09:30")
    user.press("Sat")
    expect(page.locator("#data-account")).to_contain_text("6 of 9 rows will be used")
    page.get_by_label("Patience", exact=True).fill("3")
    page.get_by_label("Target wait", exact=True).fill("30")
    with page.expect_response("**/data/fit"):
        user.press("Fit the model")
    page.reload()
    expect(page.locator("#answer-fit .answer")).to_contain_text("Not tested", **LONG)

    user.press("Open and staff it")
    user.press("Find the staffing")
    expect(page.locator("#answer-staff")).to_be_visible(**LONG)
    user.press("Apply to the model")
    expect(page.locator(".notice.applied")).to_be_visible()
    user.press("Save")
    expect(page.locator("#save-name")).to_have_value("week.yaml")
    user.press("Save")
    expect(page.locator("#file-state")).to_have_text("saved")

    saved = user.site.folder / "week.yaml"
    assert "target_wait: 30 s" in saved.read_text() and "mean=180 s" in saved.read_text()
    ran = command("run", saved, "--json", "--seed", 7, "--replications", 1000, "--jobs", 1)
    intervals = json.loads(ran.out)["intervals"][:3]
    assert [own["label"] for own in intervals] == ["09:00", "09:30", "10:00"]
    calls = [own["estimates"]["Calls.arrivals"]["value"] for own in intervals]
    assert sum(calls) == pytest.approx(90, rel=0.02) and calls[0] < calls[2] < calls[1]
    for figures in (own["estimates"] for own in intervals):
        # Met, as far as a fresh run can tell, and not by the unlimited agents of the fitted model.
        assert 0.8 <= figures["Agents.service_level"]["high"] < 0.97


def test_a_dropped_file_is_fitted_as_it_now_stands_and_no_unsaved_work_is_lost(user):
    page = user.page
    user.site.delay = lambda route: 0.5 * route.startswith("data/")
    user.press("Start with a source")
    drawn = user.text()
    page.evaluate(DROP, PLAIN)
    user.press("Fit the model")
    handle_time = page.get_by_label("Handle time needed", exact=True)
    expect(handle_time).to_be_focused()
    page.keyboard.type("240")
    user.press("Fit the model")
    expect(page.locator("#answer-fit")).to_be_visible(**LONG)

    user.press("Open the model")
    expect(page.locator("#dialog")).to_contain_text("have not been saved")
    user.press("Cancel")
    assert user.text() == drawn

    user.press("Check the columns")
    handle_time.fill("300")
    user.press("Read the verdict")
    expect(page.locator("#answer-fit .notice")).to_contain_text("Your choices have changed")
    expect(page.get_by_role("button", name="Open the model")).to_be_disabled()
    user.press("Check the columns")
    handle_time.fill("240")
    user.press("Read the verdict")
    (user.site.folder / "calls.csv").write_text(PLAIN + "10:00,30\n")
    user.press("Open the model")
    expect(page.locator("#answer-fit .notice")).to_contain_text("The file has changed")
    assert user.text() == drawn
