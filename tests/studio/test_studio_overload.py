"""The studio says what the report does about overload, the bottleneck and changes."""

import pytest

import sojourn
from sojourn.formats.examples import example_text
from sojourn.studio.figures import figures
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
