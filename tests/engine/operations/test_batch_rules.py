"""A batch's `max_wait`, `same` and `time`, and batches that come round, worked by hand."""

import pytest
from engine.operations.starting import assert_starts, assert_visits, calls
from engine.operations.stories import assert_figures

import sojourn
from support import assert_agrees, model, one_run

TIMER = "service: 2, batch: {min: 3, max_wait: 5}"
LIKE = "service: 10, batch: {min: 2, same: [job.class]}"
NEVER = (None, None)


@pytest.fixture(params=["", ", start_if: here.jobs > 0"], ids=["plain", "ruled"])
def gate(request):
    """A condition that always holds, with which batches are filled in another way."""
    return request.param


def test_a_short_batch_starts_when_its_oldest_job_has_waited(gate):
    assert_visits(calls(TIMER + gate, a=[0, 5, 20]), [(5, 7), (5, 7), (25, 27)])


def test_a_full_batch_does_not_wait_and_leaves_no_timer(gate):
    text = calls(TIMER + gate, a=[0, 1, 2])
    assert_figures(text, {"A.wait_max": 2, "A.last_event_time": 4, "A.utilization": 0.5})


def test_an_overdue_batch_starts_when_a_server_is_free(gate):
    text = calls(TIMER.replace("2", "20") + gate, a=[0, 6, 24])
    assert_visits(text, [(5, 25), (25, 45), (25, 45)])


def test_a_job_of_a_worse_priority_sets_the_timer_too(gate):
    assert_visits(calls(TIMER + gate, priorities={"b": -1}, a=[0], b=[4]), [(5, 7), (5, 7)])


def test_the_timer_goes_with_a_job_that_gives_up(gate):
    text = calls(TIMER + gate + ", per_class: {a: {patience: 4}}", a=[0], b=[3])
    assert_starts(text, "8 #2")


def test_a_job_whose_patience_ends_with_max_wait_is_served(gate):
    assert_figures(calls(TIMER + gate + ", patience: 5", a=[0]), {"A.departures": 1})


def test_a_max_wait_of_0_is_no_wait(gate):
    assert_visits(calls(TIMER.replace("5", "0") + gate, a=[1, 1]), [(1, 3), (1, 3)])


def test_each_job_may_have_a_max_wait_of_its_own(gate):
    keys = TIMER.replace("5", '"1 if job.number == 2 else 50"') + gate
    assert_visits(calls(keys, a=[0, 3]), [(4, 6), (4, 6)])


def test_an_overdue_job_waits_for_a_shift(gate):
    keys = TIMER + gate + ', servers: "timetable([0, 1], at=[0, 30])"'
    assert_visits(calls(keys, a=[0]), [(30, 32)])


def test_a_short_batch_resumes_after_an_interruption(gate):
    keys = TIMER + gate + ', shift_end: resume, servers: "timetable([1, 0, 1], at=[0, 6, 8])"'
    assert_visits(calls(keys, a=[0]), [(5, 9)])


def test_a_batch_is_short_if_the_pool_is(gate):
    text = calls(TIMER + gate + ", servers: 1, acquire: P", "pools: {P: 2}", a=[0, 0, 0])
    assert_visits(text, [(5, 7), (5, 7), (7, 9)])


def test_a_group_that_is_too_small_holds_up_no_other(gate):
    text = calls(LIKE + gate, priorities={"a": -1}, a=[0], b=[1, 2])
    assert_visits(text, [NEVER, (2, 12), (2, 12)])


@pytest.mark.parametrize(
    ("discipline", "first"), [("fifo", "b"), ("lifo", "c"), ("least(-job.number)", "c")]
)
def test_the_group_with_the_first_job_in_the_queue_starts(gate, discipline, first):
    text = calls(f"{LIKE}{gate}, discipline: {discipline}", a=[0, 0], b=[1, 3], c=[2, 4])
    waits = {"b": 8, "c": 17} if first == "b" else {"b": 18, "c": 7}
    assert_figures(text, {f"A[{name}].wait": wait for name, wait in waits.items()})


def test_a_groups_jobs_may_differ_in_priority(gate):
    keys = "service: 10, batch: {min: 2, same: [job.number % 2]}" + gate
    text = calls(keys, priorities={"b": -1}, a=[0, 0, 0, 1, 2, 3, 4], b=[5])
    assert_visits(
        text, [(0, 10), (10, 20), (0, 10), (20, 30), (30, 40), (20, 30), (30, 40), (10, 20)]
    )


def test_values_that_differ_only_by_rounding_are_the_same(gate):
    same = '["0.3 if job.number == 1 else 0.1 * (job.number + 1)"]'
    assert_visits(
        calls(f"service: 1, batch: {{min: 2, same: {same}}}{gate}", a=[0, 0]), [(0, 1)] * 2
    )


def test_an_overdue_job_starts_only_its_own_group(gate):
    keys = "service: 1, servers: 2, batch: {min: 2, max_wait: 5, same: [job.class]}" + gate
    assert_visits(calls(keys, a=[0], b=[2]), [(5, 6), (7, 8)])


def test_groups_that_never_fill_end_the_run_whatever_shifts_are_to_come(gate):
    keys = LIKE + gate + ', servers: "timetable([1, 2], every=5, repeat=10)"'
    assert_figures(calls(keys, a=[0], b=[1]), {"A.unfinished": 2})


def test_a_full_station_takes_a_job_if_the_waiting_ones_leave_its_server_idle(gate):
    keys = LIKE + gate + ", capacity: 4"
    assert_figures(calls(keys, a=[0, 0], b=[1, 10], c=[2]), {"A.dropped": 0, "A[b].departures": 2})
    assert_figures(calls(keys, a=[0, 0], b=[1, 2], c=[10]), {"A.dropped": 1})


@pytest.mark.parametrize(("time", "end"), [("first", 1), ("longest", 100)])
@pytest.mark.parametrize("slow", ["100", "50 * job.number"])
def test_whose_time_counts(gate, time, end, slow):
    own = f"per_class: {{a: {{service: 1}}, b: {{service: {slow}}}}}"
    text = calls(f"batch: {{min: 2, time: {time}}}, {own}{gate}", a=[0], b=[0])
    assert_figures(text, {"A.response": end, "A.busy_time": end})


def test_a_servers_own_time_is_drawn_for_each_job():
    keys = 'batch: {min: 2, time: longest}, servers: {X: {service: "sequence([1, 7, 4, 2])"}}'
    assert_visits(calls(keys, a=[0] * 4), [(0, 7), (0, 7), (7, 11), (7, 11)])


@pytest.mark.parametrize(("time", "end"), [("first", 2), ("longest", 16)])
def test_each_time_is_divided_by_its_own_speed(time, end):
    skills = "servers: {X: {classes: {a: {speed: 4}, b: {speed: 0.5}}}}"
    text = calls(f"service: 8, batch: {{min: 2, time: {time}}}, {skills}", a=[0], b=[0])
    assert_figures(text, {"A.response": end})


@pytest.mark.parametrize(("job", "end"), [("resume", 10), ("restart", 13), ("resample", 10)])
def test_the_longest_time_outlasts_a_breakdown(job, end):
    stop = f"breakdown: {{every: 99, first: 3, repair: 1, job: {job}}}"
    keys = f'service: "sequence([1, 9, 2, 6])", batch: {{min: 2, time: longest}}, {stop}'
    assert_figures(calls(keys, a=[0, 0]), {"A.response": end})


def test_the_longest_of_three_exponential_times():
    text = """
        sources: {In: {interarrival: 100, batch: 3, limit: 3000, to: A}}
        stations: {A: {service: exponential(mean=6), batch: {min: 3, time: longest}}}
        run: {replications: 10}"""
    assert_agrees(sojourn.run(model(text), seed=1, jobs=1)["A.response"], 6 + 3 + 2)


@pytest.mark.parametrize("ties", ["upstream_first", "departures_first"])
@pytest.mark.parametrize("keys", ["", ", capacity: 4", ", capacity: 4, when_full: block"])
def test_jobs_that_come_round_are_in_the_queue_for_the_next_batch(gate, ties, keys):
    to = "to: [{if: job.visits < 3, to: A}, {to: exit}]"
    text = calls(
        f"service: 10, batch: {{max: 4}}, {to}{keys}{gate}",
        f"run: {{ties: {ties}}}",
        a=[0, 1, 1, 1],
    )
    assert_figures(text, {"system.response": 36.75, "A.busy_time": 40})


def test_so_are_jobs_that_come_round_through_a_service_of_no_length():
    stations = (
        "{A: {service: 10, batch: {max: 4}, to: [{if: job.visits < 3, to: B}, {to: exit}]}, "
        "B: {service: 0, to: A}}"
    )
    assert_figures(calls(stations, a=[0, 1, 1, 1]), {"system.response": 36.75})


def test_random_batches_do_not_depend_on_how_often_start_if_is_asked():
    text = """
        variables: {n: 0}
        controls: [{every: %s, assign: {n: n + 1}}]
        sources: {In: {rate: 1, attributes: {size: "uniform(0, 1)"}, to: A}}
        stations:
          A: {service: 1.5, batch: {min: 3}, discipline: random, start_if: job.size > 0.1 - n / 1e9}
        run: {stop: {time: 200}}"""
    seldom, often = (one_run(text % every) for every in (50, 0.3))
    assert seldom["A.wait_max"] == often["A.wait_max"]
    assert seldom["A.wait"] == pytest.approx(often["A.wait"])
