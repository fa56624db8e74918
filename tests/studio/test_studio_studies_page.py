"""The live results and the studies, in a real browser."""

from studio.test_studio_studies import DESK, ENDLESS
from studio.user import expect

from sojourn.formats.examples import example_text

BRANCH = example_text("branch").replace("replications: 200", "replications: 40")
LONG = {"timeout": 180_000}
PAST_THE_EDGE = """(figures) => [...figures.querySelectorAll("th, td")]
    .filter((cell) => cell.getBoundingClientRect().right > figures.getBoundingClientRect().right)
    .length"""


def test_every_column_is_in_sight_at_any_width(user):
    user.open(BRANCH)
    user.sees_status("done")
    cells = user.page.locator("#figures [data-address]")
    count = cells.count()
    for width in 1280, 400:
        user.page.set_viewport_size({"width": width, "height": 800})
        user.page.wait_for_function(f"() => !({PAST_THE_EDGE})(document.getElementById('figures'))")
        expect(cells).to_have_count(count)
        assert user.page.evaluate("document.documentElement.scrollWidth") == width


def test_a_slider_keeps_wrong_text_and_a_stopped_studio_outdates_the_figures(user):
    page = user.page
    user.open(BRANCH)
    before = user.cell("Tellers.wait", "value")
    box, slider = page.get_by_label("Value of tellers"), page.locator("#sliders [type=range]")
    box.fill("abc")
    box.press("Enter")
    expect(page.locator("#sliders .error")).to_have_text("'abc' is not a number.")
    expect(box).to_have_value("abc")
    expect(slider).to_have_value("3")
    assert user.text() == BRANCH

    with user.site.stopped():
        slider.press("ArrowRight")
        expect(box).to_have_value("4")
        expect(page.locator("#sliders .error")).to_have_count(0)
        user.sees_status("stopped")
        expect(page.locator("#figures")).to_have_class("stale")
    assert float(user.cell("Tellers.wait", "value")) < float(before)
    assert "tellers: 4" in user.text()


def test_a_pinned_change_becomes_a_scenario_that_is_compared_applied_and_undone(user):
    page = user.page
    user.open(BRANCH)
    user.press("Pin as baseline")
    page.locator("#sliders [type=range]").press("ArrowRight")
    expect(page.locator('[data-address="Tellers.wait"] .change')).to_contain_text("▼")
    before = user.cell("Tellers.wait", "before")
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.locator('[data-address="Tellers.wait"] .change')).to_contain_text("▼")
    expect(page.locator("#baseline")).to_contain_text("tellers 3 → 4")
    assert user.cell("Tellers.wait", "before") == before
    user.press("Keep as a scenario")
    page.keyboard.type("<b>Four</b>\n")
    expect(page.locator(".scenario")).to_contain_text("<b>Four</b>tellers = 4")
    user.press("+ Add a scenario")
    page.keyboard.type("Quicker")
    page.get_by_label("Changes – What").select_option("Tellers.service.mean")
    page.get_by_label("Changes – New value").fill("8")
    user.press("Keep the scenario")
    expect(page.locator("#scenario-editor")).to_have_count(0)
    kept = user.text()
    assert "tellers: 3" in kept and "Tellers.service.mean: 8" in kept

    page.locator("#view-compare .go button").click()
    page.reload()
    answer = page.locator("#answer-compare")
    expect(answer.locator(".main-svg").first).to_be_visible(**LONG)
    expect(answer.locator(".answer")).to_contain_text("<b>Four</b>")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download workbook").click()
    assert download.value.suggested_filename == "mine-compare.xlsx"

    page.get_by_label("What to apply").select_option(label="Quicker")
    user.press("Apply to the model")
    user.sees_text(r"service: lognormal\(mean=8, sd=4\)")
    user.press("Undo it")
    assert user.text() == kept
    expect(answer.locator(".notice")).to_have_count(0)

    user.press("Remove Quicker")
    expect(answer.locator(".notice")).to_contain_text("not the current model's result")
    expect(page.get_by_role("button", name="Apply to the model")).to_be_disabled()


def test_a_job_outlasts_a_reload_and_is_cancelled_and_a_slip_keeps_what_was_typed(user):
    page = user.page
    user.open(ENDLESS)
    user.press("Cancel")
    user.press("Sweep")
    page.get_by_label("What to vary – To").fill("2,5")
    user.press("Run the sweep")
    expect(page.locator("#view-sweep .error")).to_contain_text("'2,5' has a comma")
    page.get_by_label("What to vary – To").fill("2")
    user.press("Run the sweep")
    expect(page.locator("#progress-sweep button")).to_be_enabled()
    page.reload()
    expect(page.get_by_label("What to vary – To")).to_have_value("2")
    page.locator("#progress-sweep button").click()
    expect(page.locator("#view-sweep")).to_contain_text("Cancelled.")


def test_the_hours_that_miss_the_target_are_in_sight_at_once(user):
    user.page.set_viewport_size({"width": 1280, "height": 800})
    user.open(example_text("call-centre"))
    expect(user.page.locator("#day")).to_contain_text("3 of 12 hours miss the target of 80%")
    for bar in user.page.locator("#day .misses").all():
        expect(bar).to_be_in_viewport(ratio=1)
    expect(user.page.locator("#day .misses")).to_have_count(3)


def test_a_form_follows_the_model_until_it_is_edited_and_an_answer_follows_its_form(user):
    page = user.page
    user.open(DESK)
    user.press("Staff")
    level = page.get_by_label("In every interval – Value")
    expect(level).to_have_value("80")
    user.press("Model")
    user.page.get_by_role("tab", name="YAML").click()
    page.locator("#text").fill(DESK.replace("30 s\n", "30 s\n    target_service_level: 60%\n"))
    user.press("Staff")
    expect(level).to_have_value("60")

    figure = page.get_by_label("In every interval – Figure")
    figure.press("ArrowDown")  # which would fill in that figure's own sign and value
    figure.press("Escape")
    expect(figure).to_have_value("Front desk.service_level")
    expect(level).to_have_value("60")

    (user.site.folder / "shifts.csv").write_text("length\n1h\n")
    page.locator("#view-staff summary").click()
    page.get_by_label("Shifts from a file", exact=True).last.select_option("shifts.csv")
    page.locator("#view-staff").get_by_label("Replications", exact=True).last.fill("20")
    user.press("Find the staffing")
    apply = page.get_by_role("button", name="Apply to the model")
    expect(apply).to_be_enabled(**LONG)
    level.fill("95")
    expect(page.locator("#answer-staff .notice")).to_contain_text("an earlier question")
    expect(apply).to_be_disabled()
    level.fill("60")
    expect(apply).to_be_enabled()
    (user.site.folder / "shifts.csv").write_text("length\n2 h\n")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(apply).to_be_disabled()


def test_results_leave_a_long_run_of_an_earlier_model_for_the_current_one(user):
    user.open(ENDLESS)
    user.press("Cancel")
    user.press("Results")
    expect(user.page.locator("#progress-run button")).to_be_enabled()
    user.press("Model")
    user.page.get_by_role("tab", name="YAML").click()
    user.page.locator("#text").fill(DESK)
    user.page.locator("#tab-run").click()
    expect(user.page.locator("#answer-run")).to_be_visible(**LONG)
