"""What each kind of report says and draws, against the JSON that it came from."""

import pytest

from reports import BOLD, RED, SCRIPT, made
from sojourn.formats.examples import example_text
from sojourn.render.page import Gallery
from sojourn.studies.saved_results import page_of
from support import command


def charts(page):
    galleries = (
        block
        for section in page.sections()
        for block in section.blocks
        if isinstance(block, Gallery)
    )
    return {
        chart.title: chart
        for gallery in galleries
        for view in gallery.views
        for chart in view.charts
    }


def test_a_sweep_has_a_curve_in_its_band_for_each_second_value():
    data = made("sweep").data
    page, points = (
        page_of(data),
        [p for p in data["points"] if p["settings"][f"{RED}.service"] == 0.3],
    )
    band, curve, _, other = charts(page)[f"Average wait at {BOLD} (s)"].data
    waits = [point["estimates"][f"{BOLD}.wait"] for point in points]
    assert curve["x"] == [2, 3, 4] and curve["y"] == pytest.approx(
        [60 * wait["value"] for wait in waits], rel=1e-5
    )
    outline = [wait["high"] for wait in waits] + [wait["low"] for wait in waits[::-1]]
    assert band["y"][:6] == pytest.approx([60 * end for end in outline], rel=1e-5)
    assert other["name"] == f"the service at {RED} set to uniform(0.1, 0.2)"
    assert "set to 2 and" in page.answer().partition("up to")[0] and "set to 4 and" in page.answer()


def test_a_comparison_leads_with_the_clear_change_and_draws_its_interval():
    data = made("compare").data
    page, gap = page_of(data), data["scenarios"][1]["differences"][f"{BOLD}.service_level"]
    assert f"‘{SCRIPT}’ raises the service level at {BOLD}" in page.answer()
    mark = charts(page)[f"Service level at {BOLD} (percentage points)"].data[0]
    assert mark["name"] == "higher" and mark["x"] == pytest.approx([100 * gap["value"]], rel=1e-5)
    assert mark["error_x"]["arrayminus"] == pytest.approx(
        [100 * (gap["value"] - gap["low"])], rel=1e-5
    )


def test_a_comparison_with_no_clear_change_claims_none():
    data = made("compare").data
    for scenario in data["scenarios"]:
        for gap in scenario["differences"].values():
            gap.update(value=0.0, low=-1.0, high=1.0, basis="paired", verdict="unclear")
    assert page_of(data).answer().startswith("These runs can't tell any scenario")


def test_an_optimum_is_named_and_marked_against_its_target():
    data = made("optimize").data
    page, wait = page_of(data), data["confirmation"]["requirements"][0]["value"]
    assert page.answer() == f"The best setting has ‘staff’ set to {data['best']['staff']}."
    assert f"an average wait at {BOLD} of at most 30 s" in next(page.findings())
    chart = charts(page)[f"Average wait at {BOLD} (s)"]
    assert chart.data[-1]["name"] == "Best" and chart.data[-1]["y"] == pytest.approx(
        [60 * wait], rel=1e-5
    )
    assert chart.layout["shapes"][0]["y0"] == 30


def test_a_timetable_is_drawn_as_it_was_found():
    data = made("staff").data
    page = page_of(data)
    assert data["hours_scheduled"] == sum(data["servers"]) < data["hours"]
    assert page.answer().startswith(
        f"{data['hours_scheduled']:g} server-hours give a service level at {BOLD} of at least 80%"
    )
    assert charts(page)[f"Servers on duty: {BOLD}"].data[0]["y"] == data["servers"]


def test_a_fit_has_a_histogram_and_a_q_q_plot():
    data = made("fit").data
    drawn, plots = charts(page_of(data)), data["stations"][BOLD]["service"]["plots"]
    assert drawn[f"Service time at {BOLD}: histogram"].data[0]["y"] == pytest.approx(
        plots["observed_shares"], rel=1e-5
    )
    dots = drawn[f"Service time at {BOLD}: Q-Q plot"].data[1]
    assert dots["x"] == pytest.approx(plots["fitted_quantiles"], rel=1e-5)
    assert dots["y"] == pytest.approx(plots["observed_quantiles"], rel=1e-5)


@pytest.mark.parametrize("kind", ["sweep", "compare", "optimize", "staff", "fit"])
def test_plotly_knows_every_key_of_the_charts(kind):
    for chart in charts(page_of(made(kind).data)).values():
        assert len(chart.figure().data) == len(chart.data) > 0


def test_a_sweep_leads_with_a_figure_that_clearly_moves(tmp_path):
    (tmp_path / "calls.yaml").write_text(example_text("call-centre"))
    options = "--vary", "midday=2,8", "--replications", 10, "--seed", 1, "--jobs", 1
    assert (
        command("sweep", tmp_path / "calls.yaml", *options, "--report", tmp_path / "r.html").status
        == 0
    )
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert (
        "Over 2 settings, the service level at Agents goes from" in page
        and "may be chance" not in page
    )
