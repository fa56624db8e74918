"""The studio says what the report does about overload, the bottleneck and changes."""

import math

import pytest

import sojourn
from sojourn.formats.examples import example_text
from sojourn.statistics.intervals import Estimate
from sojourn.studio.figures import Baseline, figures
from support import model

ONE_TELLER = (
    example_text("branch")
    .replace("tellers: 3", "tellers: 1")
    .replace("replications: 200", "replications: 20")
)
NOTE = "Tellers is overloaded (load 2.25 while arrivals last)"


def test_in_the_terminal_and_the_report():
    result = sojourn.run(model(ONE_TELLER), seed=1, jobs=1)
    assert NOTE in " ".join(str(result).split())
    page = result.page()
    assert page.warnings()[0].startswith(NOTE)
    assert page.findings()[0].startswith("The bottleneck is Tellers, which is overloaded")


def test_in_the_studio(site):
    result = site.ask("run", text=ONE_TELLER)["result"]
    assert any(note.startswith(NOTE) for note in result["warnings"])
    assert {load["name"]: load["overloaded"] for load in result["loads"]} == {
        "Tellers": True,
        "Advisor": False,
    }


def test_a_figure_with_no_upper_bound_can_be_pinned_and_compared():
    def with_wait(estimate):
        result = sojourn.run(model(ONE_TELLER), seed=1, replications=2, jobs=1)
        result.estimates["Tellers.wait"] = estimate
        return result

    def change(result, baseline):
        cells = (
            cell for row in figures(result, baseline)["tables"][0]["rows"] for cell in row["cells"]
        )
        return next(cell["change"] for cell in cells if cell and cell["address"] == "Tellers.wait")

    open_ended = with_wait(Estimate(5, 4, math.inf))
    baseline = Baseline(**figures(open_ended)["baseline"])
    assert (
        baseline.estimates["Tellers.wait"] == Estimate(5, 4, math.inf)
        and change(open_ended, baseline) == "same"
    )
    assert change(with_wait(Estimate(2, 1, 3)), baseline) == "lower"
    assert change(with_wait(Estimate(20, 19, 21)), baseline) == "unclear"


def test_the_bottleneck_counts_time_away_as_the_report_does():
    result = sojourn.run(
        model("""
        sources: {In: {interarrival: 1, to: Resting}}
        stations:
          Resting: {service: 0.5, unavailable: 0.47, to: Steady}
          Steady: {service: 0.6}
        run: {warmup: 10, until: 110, replications: 1}
        """)
    )
    shown = figures(result)
    assert shown["finding"].startswith("The bottleneck is Resting")
    assert [load["share"] for load in shown["loads"]] == pytest.approx([0.97, 0.6])


def test_a_loss_that_a_change_has_cured_is_still_set_against_the_baseline():
    impatient = sojourn.changed(model(ONE_TELLER), {"Tellers.patience": 5})
    baseline = Baseline(**figures(sojourn.run(impatient, seed=1, jobs=1))["baseline"])
    cured = sojourn.run(model(ONE_TELLER), seed=1, jobs=1)
    assert "Tellers.abandon_fraction" not in figures(cured)["baseline"]["estimates"]
    cells = figures(cured, baseline)["tables"][0]["rows"][0]["cells"]
    changes = {cell["address"]: cell.get("change") for cell in cells if cell}
    assert changes["Tellers.abandon_fraction"] == "lower"
