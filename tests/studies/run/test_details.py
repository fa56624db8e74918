"""The figures that only a report shows, against theory and against work by hand."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest

import sojourn
from sojourn import Estimate
from support import assert_agrees, model

MM1 = """
    sources: {In: {rate: 0.5, to: Desk}}
    stations: {Desk: {service: exponential(mean=1)}}
    """


def run(text, **options):
    return sojourn.run(model(text), **{"seed": 1, "jobs": 1} | options)


def flows(text, **options):
    found = run(text, **{"replications": 1} | options).data()["flows"]
    return {(flow["origin"], flow["target"], flow["way"]): flow["jobs"] for flow in found}


@pytest.fixture(scope="module")
def steady():
    return run(MM1, precision="3%")


def test_flows_to_the_first_with_room_follow_from_the_counts():
    # Of the jobs at times 1 to 5, A takes the first, B the next two, and the rest find both full.
    assert flows("""
        sources: {In: {interarrival: 1, limit: 5, to: [A, B], choose: first_with_room}}
        stations: {A: {service: 10, capacity: 1}, B: {service: 10, capacity: 2}}
        """) == {
        ("In", "A", "to"): 1,
        ("In", "B", "to"): 4,
        ("A", "exit", "to"): 1,
        ("B", "exit", "to"): 2,
        ("B", "exit", "on_drop"): 2,
    }


def test_flows_of_a_route_that_comes_back_and_of_a_fork():
    assert flows("""
        classes: {part: {route: [A, B, A]}}
        sources: {In: {interarrival: 9, limit: 3, class: part}}
        stations: {A: {service: 1}, B: {service: 1}}
        """) == {
        ("In", "A", "to"): 3,
        ("A", "B", "to"): 3,
        ("B", "A", "to"): 3,
        ("A", "exit", "to"): 3,
    }
    forked = flows("""
        sources: {In: {interarrival: 9, limit: 3, to: [A, B], choose: all}}
        stations: {A: {service: 1, to: J}, B: {service: 2, to: J}}
        joins: {J: {}}
        """)
    assert forked == {(*pair.split(), "to"): 3 for pair in ("In A", "In B", "A J", "B J", "J exit")}


def test_flows_at_random_are_those_of_the_visit_log():
    text = """
        sources: {In: {rate: 1, limit: 60, batch: 2, to: A}}
        stations:
          A: {service: 0.1, to: {B: 0.5, C: 0.5}}
          B: {service: 0.1, to: C}
          C: {service: 0.1, to: {A: 0.3, exit: 0.7}}
        """
    logged = sojourn.visits(model(text), seed=1).groupby(["station", "next"]).size()
    assert flows(text) == {("In", "A", "to"): 60} | {
        (*pair, "to"): count for pair, count in logged.items()
    }


def test_a_flow_that_the_counts_do_not_settle_has_no_figure():
    found = flows("""
        sources:
          P: {rate: 1, limit: 9, to: [A, B], choose: shortest_queue}
          Q: {rate: 1, limit: 9, to: [A, B], choose: shortest_queue}
        stations: {A: {service: 1}, B: {service: 1}}
        """)
    assert {found[origin, target, "to"] for origin in "PQ" for target in "AB"} == {None}
    assert found["A", "exit", "to"] + found["B", "exit", "to"] == 18


def test_the_distribution_of_waits_is_that_of_theory(steady):
    found = steady.data()["distributions"]["Desk.wait"]
    truth = [1 - 0.5 * math.exp(-0.5 * found["step"] * k) for k in range(len(found["within"]))]
    assert found["within"] == pytest.approx(truth, abs=0.012)


def test_a_wait_at_the_edge_of_a_bar_is_counted_whole():
    result = run(
        "{sources: {In: {times: [0, 0, 0, 0], to: A}}, stations: {A: {service: 0.3}}}",
        replications=1,
    )
    found = result.data()["distributions"]["A.wait"]
    shares = [found["within"][round(wait / found["step"])] for wait in (0, 0.25, 0.3, 0.6, 0.9)]
    assert shares == [0.25, 0.25, 0.5, 0.75, 1]


def test_a_spread_is_that_of_the_replications(steady):
    values, found = (
        steady.replication_frame()["Desk.wait"],
        steady.data()["spreads"]["Desk.wait"],
    )
    edges = found["start"] + found["step"] * np.arange(len(found["counts"]) + 1)
    assert found["counts"] == np.histogram(values, edges)[0].tolist() and sum(
        found["counts"]
    ) == len(values)
    truth = np.percentile(values, [0, 5, 50, 95, 100], method="inverted_cdf")
    assert found["percentiles"] == pytest.approx(truth, rel=1e-5)


def test_the_pilot_series_settles_at_the_exact_level(steady):
    assert np.mean(steady.data()["pilot"]["jobs"]["Desk"]) == pytest.approx(1, rel=0.1)


def test_chosen_intervals_fit_the_timetable_and_average_its_periods():
    text = """
        time_unit: h
        sources: {In: {rate: "timetable([2, 8], every=12, repeat=24)", to: A}}
        stations: {A: {servers: inf, service: 0.1}}
        run: {until: 240}
        """
    timed = run(text).for_report(jobs=1)
    assert timed.timeline.period == 24 and [period.start for period in timed.periods] == list(
        range(24)
    )
    for hour, rate in ((11, 2), (12, 8)):
        assert_agrees(timed.series["A.arrivals"][hour], rate, widest=0.15)


def test_a_growing_queue_is_not_averaged_away():
    text = """
        sources: {In: {rate: "timetable([1, 3], every=5, repeat=10)", to: A}}
        stations: {A: {service: 1}}
        run: {until: 200}
        """
    timed = run(text).for_report(jobs=1)
    assert timed.series["A.queue"][-1].value == pytest.approx(200, rel=0.1)
    assert any("overloaded" in warning for warning in timed.page().warnings())


def test_a_replication_that_has_emptied_counts_as_empty():
    text = """
        sources: {In: {times: [0], to: A}}
        stations: {A: {service: "discrete([1, 21], [0.5, 0.5])"}}
        """
    assert_agrees(
        run(text, replications=400).for_report(jobs=1).series["A.jobs"][-2],
        0.5,
        0.15,
    )


def test_the_bottleneck_is_the_cause_of_blocking_and_counts_time_away():
    page = run("""
        time_unit: min
        sources: {In: {interarrival: 1, to: Fast}}
        stations:
          Fast: {service: 1.2, capacity: 1, when_full: block, to: Slow}
          Slow: {service: 1, unavailable: 1, capacity: 1, when_full: block}
        run: {warmup: 10, until: 1010, replications: 1}
        """).page()
    assert page.findings()[0].startswith(
        "The bottleneck is Slow: its server is busy 100% of the time (50% serving and 50% "
    )


def test_times_are_told_in_a_natural_unit():
    text = "{time_unit: h, sources: {In: {times: [0], to: A}}, stations: {A: {service: 0.25}}}"
    assert (
        run(text, replications=1)
        .page()
        .answer()
        .startswith("A job takes 15 min from start to finish")
    )


def test_plots_are_plotly_figures_of_the_result(steady):
    assert steady.plot().data[0].x[0] == pytest.approx(steady["Desk.utilization"].value, rel=1e-5)
    assert steady.plot("Desk.wait", "cumulative").data[0].y[0] == pytest.approx(0.5, abs=0.012)
    assert sum(steady.plot("Desk.wait").data[0].y) == pytest.approx(0.5, abs=0.015)
    assert sum(steady.plot("Desk.wait", "spread").data[0].y) == steady.replications
    assert steady.plot(kind="warmup").layout.shapes[0].x0 == steady.steady_state.warmup
    line = steady.plot("Desk.throughput").data[1]
    assert_agrees(Estimate(line.y[3], *line.customdata[3]), 0.5, widest=0.3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Desk.wiat"], "Desk.wait"),
        (["Desk.wait", "pie"], "distribution"),
        (["Desk.queue", "distribution"], "time"),
    ],
)
def test_a_plot_that_does_not_exist_names_those_that_do(steady, arguments, cause):
    with pytest.raises(sojourn.InputError, match=cause):
        steady.plot(*arguments)


def test_a_notebook_shows_a_result_as_its_table_and_a_model_as_its_diagram(steady, tmp_path):
    assert "<table" in steady._repr_html_() and "exact 50%" in steady._repr_html_()
    unfinished = sojourn.Network(
        sojourn.Station("<b>x</b>", servers=2, to={"Nowhere": 0.6, "exit": 0.4})
    )
    assert "<svg" in unfinished._repr_html_()
    unfinished.plot().save(tmp_path / "model.svg")
    texts = [each.text for each in ElementTree.parse(tmp_path / "model.svg").iterfind(".//{*}text")]
    assert texts == ["<b>x</b>", "2 servers", "40% out"]


def test_a_model_with_a_python_function_has_a_report(tmp_path):
    nodes = (
        sojourn.Source("In", rate=1, limit=20, to="A"),
        sojourn.Station("A", service=lambda rng: rng.random()),
    )
    sojourn.run(sojourn.Network(*nodes), seed=1, jobs=1, replications=3).report(
        tmp_path / "report.html", jobs=1
    )
    assert "holds Python code" in (tmp_path / "report.html").read_text(encoding="utf-8")
