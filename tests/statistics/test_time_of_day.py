import math

import pytest

import sojourn
from support import assert_agrees, command, model

BY_HAND = """
time_unit: min
sources: {In: {times: [0, 20, 30, 60], to: Desk}}
stations: {Desk: {service: 25, target_wait: 10}}
run: {until: 60, clock: "23:45", replications: 1}
"""


def test_jobs_belong_to_the_interval_in_which_they_arrived():
    result = sojourn.run(model(BY_HAND), every=30)
    series = {
        address: [estimate.value for estimate in own] for address, own in result.series.items()
    }
    # Starts at 0, 25, 50 and 75. The last interval includes its end.
    assert [period.label for period in result.periods] == ["23:45", "00:15"]
    assert (series["Desk.arrivals"], series["Desk.wait"]) == ([2, 2], [2.5, 17.5])
    assert (series["Desk.service_level"], series["Desk.utilization"]) == ([1, 0], [1, 1])
    assert series["Desk.queue"] == pytest.approx([5 / 30, 20 / 30])
    assert result.interval_frame().query("address == 'Desk.wait'")["interval"].tolist() == [
        "23:45",
        "00:15",
    ]


def test_intervals_change_no_figure_of_the_whole_run():
    whole, divided = (
        sojourn.run(sojourn.example("branch"), seed=1, replications=9, every=e) for e in (None, 7)
    )
    assert list(map(float, divided.values())) == pytest.approx(
        list(map(float, whole.values())), nan_ok=True
    )


def test_the_terminal_labels_intervals_by_the_clock(tmp_path):
    (tmp_path / "m.yaml").write_text(BY_HAND)
    out = command("run", tmp_path / "m.yaml", "--every", 30, "--percentile", 80, "--occupancy").out
    assert all(words in out for words in ("\n00:15", "wait_p80", "more than 1"))


def test_an_infinite_server_station_fills_as_theory_says():
    text = "sources: {In: {rate: 10, to: Desk}}\n"
    text += "stations: {Desk: {servers: inf, service: exponential(mean=2)}}"
    result = sojourn.run(model(text), seed=1, until=4, every=1, replications=400)
    for start, estimate in enumerate(result.series["Desk.jobs"]):
        assert_agrees(estimate, 20 - 40 * (math.exp(-start / 2) - math.exp(-(start + 1) / 2)))


def test_in_steady_state_the_intervals_are_those_of_one_period():
    result = sojourn.run(
        model("""
        sources:
          In:
            rate: timetable([6, 0], every=2, repeat=4)
            to: Desk
        stations: {Desk: {servers: inf, service: 1}}
        """),
        seed=1,
        every=1,
        precision="0.5%",
    )
    assert [period.start for period in result.periods] == [0, 1, 2, 3]
    assert result.steady_state.warmup % 4 == result.steady_state.length % 4 == 0
    for metric, truths in {"arrivals": [6, 6], "jobs": [3, 6, 3]}.items():
        for estimate, truth in zip(result.series[f"Desk.{metric}"], truths, strict=False):
            assert_agrees(estimate, truth)


@pytest.mark.parametrize("replications", [50, 500])
def test_arrivals_add_up_when_replications_end_at_different_times(replications):
    result = sojourn.run(
        sojourn.example("bank"), seed=1, every=20, replications=replications, jobs=1
    )
    assert sum(estimate.value for estimate in result.series["Counter.arrivals"]) == pytest.approx(
        12
    )


def test_replayed_timestamps_fall_in_the_intervals_of_their_own_clock_times(tmp_path):
    (tmp_path / "calls.csv").write_text(
        "arrival\n2024-03-01 08:10\n2024-03-01 09:20\n2024-03-01 09:30\n"
    )
    (tmp_path / "m.yaml").write_text(
        'time_unit: min\nsources:\n  In:\n    times: sequence(file="calls.csv")\n'
        'run: {clock: "08:00", every: 60}'
    )
    rows = sojourn.run(sojourn.load(tmp_path / "m.yaml"), replications=1).interval_frame()
    arrivals = rows[rows["address"] == "system.arrivals"]
    assert dict(zip(arrivals["interval"], arrivals["value"], strict=True)) == {
        "08:00": 1,
        "09:00": 2,
    }


def test_a_day_that_is_over_counts_as_empty_and_idle():
    text = "sources: {In: {rate: 1.5, until: 40, to: Desk}}\n"
    text += "stations: {Desk: {service: exponential(mean=1)}}"
    ended, followed = (
        sojourn.run(
            model(text), seed=1, replications=200, every=20, until=t, variance_reduction=False
        )
        for t in (None, 200)
    )
    for metric in ("utilization", "jobs", "queue", "throughput"):
        early, late = (
            [e.value for e in result.series[f"Desk.{metric}"]] for result in (ended, followed)
        )
        assert len(early) > 4 and early == pytest.approx(late[: len(early)])


@pytest.mark.parametrize("replications", [20, 500])
def test_arrivals_add_up_when_a_count_stops_some_replications_before_the_end(replications):
    text = "sources: {In: {rate: 1, to: Desk}}\nstations: {Desk: {service: 0.5}}\n"
    text += "run: {stop: {arrivals: {Desk: 10}}, variance_reduction: false}"
    result = sojourn.run(model(text), seed=1, until=12, every=2, replications=replications, jobs=1)
    assert sum(each.value for each in result.series["Desk.arrivals"]) == pytest.approx(
        result["Desk.arrivals"].value
    )
    assert_agrees(result.series["Desk.throughput"][0], 0.75, widest=0.5)


EMPTYING = """
    pools: {Rooms: "timetable([9, 4], every=15, repeat=30)"}
    sources: {In: {rate: 0.1, limit: 3, to: Desk}}
    stations:
      Desk:
        service: 1
        uses: Rooms
        shift_end: resume
        servers:
          Day: {count: "timetable(STAFF, at=[0, 25, 40])"}
          Always: {count: 1}
    run: {every: 10}
"""


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_day_that_has_emptied_still_follows_its_timetables(jobs):
    result = sojourn.run(
        model(EMPTYING.replace("STAFF", "[5, 1, 3]")), seed=1, replications=300, jobs=jobs
    )
    first = {
        name: [each.value for each in result.series[f"{name}.servers"][:6]]
        for name in ("Desk", "Rooms")
    }
    assert first == {
        "Desk": pytest.approx([6, 6, 4, 2, 4, 4]),
        "Rooms": pytest.approx([9, 6.5, 4] * 2),
    }
    busy = sum(
        10 * a.value * b.value
        for a, b in zip(*map(result.series.get, ("Desk.servers", "Desk.utilization")), strict=True)
    )
    assert busy == pytest.approx(3)


def test_a_timetable_drawn_for_each_day_is_unknown_once_one_has_emptied():
    text = EMPTYING.replace("STAFF", "[5, 1, once(discrete([2, 3], [0.5, 0.5]))]")
    result = sojourn.run(model(text), seed=1, replications=300, jobs=1)
    assert result.series["Desk.servers"][5].value is None
    assert result.series["Desk/Always.servers"][5].value == pytest.approx(1)
