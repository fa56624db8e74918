"""Timeouts under processor sharing, and the service that they waste."""

import pytest
from engine.rules.by_hand import assert_figures, served

import sojourn
from support import assert_agrees, model

# Weights that are all alike must change nothing.
either_kind = pytest.mark.parametrize("weight", ["", ", weight=2"])


def shared(times, timeouts, work="stop", options="", keys=""):
    return f"""
        stations:
          A:
            initial: {len(times)}
            service: sequence({times})
            timeout: {{after: "sequence({timeouts})", work: {work}}}
            discipline: ps({options.removeprefix(", ") or "limit=99"})
            {keys}
        """


def endings(text):
    return served(text, columns=("outcome", "departure"))


@either_kind
def test_a_job_that_times_out_gives_up_its_share(weight):
    text = shared([9, 3], [4, 9], options=weight)
    assert endings(text) == [("timed_out", 4), ("served", 5)]
    assert_figures(text, {"A.wasted": 2 / 5, "A.utilization": 1, "A.timeout_fraction": 0.5})


@either_kind
def test_work_that_continues_keeps_its_share_and_is_all_wasted(weight):
    text = shared([9, 3], [4, 9], "continue", weight)
    assert endings(text) == [("timed_out", 4), ("served", 6)]
    assert_figures(text, {"A.wasted": 9 / 12, "A.departures": 1, "A.jobs": 18 / 12})


@either_kind
def test_a_service_that_ends_just_then_is_in_time(weight):
    text = shared([1, 1, 1], [3, 3, 3], options=weight)
    assert endings(text) == [("served", 3)] * 3


@either_kind
def test_a_waiting_job_times_out_and_another_takes_a_freed_share(weight):
    text = shared([9, 1, 1], [4, 2, 9], options=f"limit=1{weight}")
    assert endings(text) == [("timed_out", 4), ("timed_out", 2), ("served", 5)]


@either_kind
def test_work_that_was_left_in_the_queue_still_gets_its_turn(weight):
    text = shared([3, 2, 1], [9, 1, 9], "continue", f"limit=1{weight}")
    assert endings(text) == [("served", 3), ("timed_out", 1), ("served", 6)]
    assert_figures(text, {"A.wasted": 2 / 6, "A.wait": 2.5})


def test_waste_follows_the_weights():
    text = shared([9, 9], [4, 99], options="weight=3 if job.number == 1 else 1")
    assert_figures(text, {"A.wasted": 3 / 12})


@either_kind
def test_waste_is_server_time_whatever_the_speed(weight):
    assert_figures(shared([9, 2], [4, 99], options=weight, keys="speed: 0.5"), {"A.wasted": 2 / 6})


@either_kind
def test_a_blocked_job_times_out_and_its_service_was_wasted(weight):
    text = shared([1, 3], [4, 99], "continue", weight, "to: B")
    text += "  B: {initial: 1, service: 5, capacity: 1, when_full: block}"
    assert endings(text) == [("timed_out", 4), ("served", 5)]
    assert_figures(text, {"A.wasted": 1 / 10, "A.blocked": 1 / 10})


@either_kind
def test_a_job_times_out_while_the_station_is_closed(weight):
    text = shared([9, 2], [4, 99], "stop", weight, "servers: timetable([1, 0, 1], at=[0, 2, 6])")
    assert endings(text) == [("timed_out", 4), ("served", 7)]
    assert_figures(text, {"A.wasted": 1 / 3, "A.queue": 6 / 7})


@either_kind
@pytest.mark.parametrize(("work", "last"), [("stop", 0.5), ("continue", 1)])
def test_each_interval_wastes_the_share_that_it_gave(weight, work, last):
    text = shared([99, 2], [10, 99], work, weight) + "run: {until: 12, every: 4}"
    frame = sojourn.run(model(text), seed=1, replications=1).interval_frame()
    assert list(frame.query("address == 'A.wasted'")["value"]) == pytest.approx([0.5, 1, last])


def test_work_that_continues_leaves_the_load_as_it_was():
    text = """
        sources: {In: {rate: 0.5, to: A}}
        stations:
          A:
            service: exponential(mean=1)
            discipline: ps(weight=2)
            timeout: {after: 1, work: continue}
        run: {warmup: 50, until: 5000, replications: 20}
        """
    result = sojourn.run(model(text), seed=1, jobs=1)
    assert_agrees(result["A.jobs"], 1)
    assert_agrees(result["A.utilization"], 0.5)
