"""Sources and random inputs, worked by hand."""

import subprocess
import sys
from pathlib import Path

import pytest
from engine.rules.by_hand import assert_figures, served

import sojourn
from support import model, one_run


@pytest.mark.parametrize("gap", ["empirical([3, 3])", "uniform(3, 3)", "ceil(empirical([2.5]))"])
def test_a_distribution_with_one_outcome_is_a_constant(gap):
    figures = one_run(f"sources: {{S: {{interarrival: '{gap}', limit: 4}}}}")
    assert figures["S.last_event_time"] == 12


def test_a_blocked_source_delays_every_later_arrival():
    text = """
        sources: {S: {times: [0, 1, 9], to: A}}
        stations: {A: {service: 4, capacity: 1, when_full: block}}"""
    assert served(text) == [(0, 4), (4, 8), (12, 16)]
    assert_figures(text, {"system.response": 5, "S.blocked": 3 / 12})


def test_limit_counts_jobs_and_cuts_the_last_batch():
    text = """
        sources: {S: {interarrival: 2, first: 0, batch: 3, limit: 7, to: A}}
        stations: {A: {servers: inf, service: 1}}"""
    assert served(text) == [(0, 1)] * 3 + [(2, 3)] * 3 + [(4, 5)]


def test_an_arrival_at_until_is_sent():
    assert_figures("sources: {S: {interarrival: 2, until: 6}}", {"system.arrivals": 3})


def test_service_and_patience_are_drawn_for_a_job_that_is_dropped():
    text = """
        sources: {S: {times: [0, 1, 2, 3], to: A}}
        stations: {A: {service: "sequence([9, 1, 1, 2])",
                       patience: "sequence([0, 1, 0, 7])", capacity: 2}}"""
    assert served(text) == [(0, 9), (None, 2), (None, 2), (9, 11)]


def test_a_job_starts_at_the_instant_that_its_patience_ends():
    text = """
        sources: {S: {times: [0, 1], to: A}}
        stations: {A: {service: 2, unavailable: 1, patience: 2, target_wait: 2}}"""
    assert_figures(text, {"A.abandoned": 0, "A.service_level": 1})


def test_jobs_of_the_window_are_followed_to_their_end():
    # Job n arrives at n and leaves at 1 + 3n. Those of 2, 3 and 4 are measured.
    text = """
        sources: {S: {interarrival: 1, to: A}}
        stations: {A: {service: 3}}
        run: {warmup: 2, until: 4}"""
    assert_figures(
        text,
        {"A.arrivals": 3, "A.response": 7, "A.departures": 1, "A.jobs": 2.5, "A.unfinished": 0},
    )
    assert_figures(
        text.replace("until: 4", "stop: {time: 4}"), {"A.arrivals": 3, "A.unfinished": 3}
    )


def test_a_stop_time_ends_the_window_though_the_model_empties_before():
    text = """
        sources: {S: {times: [0], to: A}}
        stations: {A: {service: 2}}
        run: {stop: {time: 10}}"""
    assert_figures(text, {"A.utilization": 0.2})


def test_once_gives_each_replication_its_own_counts():
    text = """
        parameters: {n: "once(empirical([1, 3]))"}
        pools: {P: n}
        sources: {S: {interarrival: 0, limit: 2 * n, to: A}}
        stations: {A: {servers: n, capacity: 2 * n, service: 1, uses: P}}"""
    runs = [
        sojourn.Simulation(model(text), seed=1, replication=number).run() for number in range(1, 13)
    ]
    metrics = "A.arrivals", "A.servers", "P.utilization", "A.wait"
    assert {tuple(run[metric].value for metric in metrics) for run in runs} == {
        (2, 1, 1, 0.5),
        (6, 3, 1, 0.5),
    }


def test_a_huge_batch_that_is_cut_off_can_be_freed():
    """In a process of its own, because the failure is a crash."""
    text = "{sources: {S: {interarrival: 9, batch: 300000}}, run: {stop: {time: 3}}}"
    code = f"import gc, support; support.one_run({text!r}); gc.collect()"
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2]).returncode == 0
    )


@pytest.mark.parametrize("keys", ["limit: 40", "until: 30", "limit: 40, batch: 3"])
@pytest.mark.parametrize("classes", ["x", "{x: 0.3, y: 0.7}"])
@pytest.mark.parametrize("room", ["", "capacity: 1, when_full: block"])
def test_a_sources_time_adds_up_over_its_classes(keys, classes, room):
    text = f"""
        classes: {{x: {{}}, y: {{}}}}
        sources:
          In: {{rate: 1, class: {classes}, to: A, {keys}}}
        stations:
          A: {{service: 2, {room}}}"""
    figures = one_run(text)
    for metric in ("busy_time", "utilization", "blocked"):
        assert figures[f"In[x].{metric}"] + figures.get(f"In[y].{metric}", 0) == pytest.approx(
            figures[f"In.{metric}"]
        )
    assert figures["In[x].busy_time"] > 0


def test_a_gap_counts_for_the_class_of_the_job_that_it_ends_in():
    text = """
        classes: {x: {}, y: {}}
        sources:
          In: {interarrival: 2, limit: 30, class: {x: 0.5, y: 0.5}, to: A}
        stations:
          A: {service: 1}"""
    figures = one_run(text)
    assert figures["In[x].busy_time"] == 2 * figures["A[x].arrivals"]
