"""A day that is offered more than it can do is called overloaded wherever its results are shown."""

import math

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
