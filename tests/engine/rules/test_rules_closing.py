"""`stay_until_empty`, worked by hand and against a queue that is written out here."""

import numpy as np
import pytest
from engine.rules.by_hand import assert_figures, served

import sojourn
from support import model

TWO = 'servers: "timetable([2, 0, 2], at=[0, 3, 100])", stay_until_empty: true'


def desk(times, keys, more=""):
    return f"sources: {{S: {{times: {times}, to: A}}}}\nstations: {{A: {{{keys}}}}}\n{more}"


def hours(text, name, until=100):
    return sojourn.run(model(text), until=until, jobs=1)[f"{name}.servers"].value * until


@pytest.mark.parametrize("shift_end", ["finish", "resume", "restart"])
def test_each_goes_home_on_finding_nobody_waiting(shift_end):
    text = desk([0, 1, 2, 20], f"service: 5, {TWO}, shift_end: {shift_end}")
    assert served(text) == [(0, 5), (1, 6), (5, 10), (100, 105)]
    assert hours(text, "A") == pytest.approx(10 + 6)


def test_one_who_is_still_there_serves_a_late_comer_and_nobody_comes_back():
    text = desk([0, 4, 4, 16], f"service: 5, {TWO}")
    assert served(text) == [(0, 5), (5, 10), (10, 15), (100, 105)]
    assert hours(text, "A") == pytest.approx(15 + 3)


def test_a_fall_that_is_not_to_0_is_as_usual():
    keys = 'service: 5, servers: "timetable([2, 1, 0], at=[0, 3, 7])", stay_until_empty: true'
    assert served(desk([0, 1, 2, 2], keys)) == [(0, 5), (1, 6), (6, 11), (11, 16)]


def test_those_who_are_still_there_at_opening_are_among_its_number():
    keys = 'service: 5, servers: "timetable([2, 0, 1], at=[0, 3, 7])", stay_until_empty: true'
    assert served(desk([0, 1, 2, 2, 2], keys)) == [(0, 5), (1, 6), (5, 10), (6, 11), (11, 16)]


def test_they_go_when_the_last_job_gives_up_and_finish_their_time_away():
    text = desk([0, 1, 2], f"service: 5, unavailable: 4, patience: 6, {TWO}")
    assert served(text)[2][0] is None
    assert hours(text, "A") == pytest.approx(9 + 10)


def test_they_wait_for_a_job_that_may_not_start_yet_though_no_shift_follows():
    keys = 'service: 5, min_wait: 4, servers: "timetable([3, 0], at=[0, 3])"'
    text = desk([2], f"{keys}, stay_until_empty: true")
    assert served(text) == [(6, 11)]
    assert hours(text, "A") == pytest.approx(11 + 3 + 3)


def test_a_number_that_a_rule_gives_closes_in_the_same_way():
    more = "variables: {n: 2}\ncontrols: [{every: 3, assign: {n: 0}}]"
    text = desk([0, 1, 2], "service: 5, servers: n, stay_until_empty: true", more)
    assert served(text) == [(0, 5), (1, 6), (5, 10)]


def test_shared_servers_leave_as_the_jobs_do():
    text = desk([0, 0, 0], f'service: "sequence([4, 6, 8])", discipline: ps, {TWO}')
    assert served(text) == [(0, 6), (0, 8), (0, 10)]
    assert hours(text, "A") == pytest.approx(10 + 8)


def test_the_units_of_a_pool_stay():
    pools = 'pools: {P: "timetable([4, 0], at=[0, 3])"}'
    text = desk([0, 1, 2], "service: 5, uses: {P: 2}, stay_until_empty: true", pools)
    assert served(text) == [(0, 5), (1, 6), (5, 10)]
    assert hours(text, "P") == pytest.approx(2 * (10 + 6))


@pytest.mark.parametrize(
    ("late", "expected", "early_hours"),
    [
        ("timetable([0, 1], at=[0, 3])", [(0, 5), (3, 8), (8, 13)], 5),
        ("timetable([0, 1], at=[0, 7])", [(0, 5), (5, 10), (7, 12)], 10),
        ("timetable([1, 0], at=[0, 3])", [(0, 5), (1, 6), (5, 10)], 10),
    ],
)
def test_a_team_stays_only_while_no_other_is_scheduled(late, expected, early_hours):
    teams = f'{{Early: {{count: "timetable([1, 0], at=[0, 3])"}}, Late: {{count: "{late}"}}}}'
    text = desk([0, 1, 2], f"service: 5, stay_until_empty: true, servers: {teams}")
    assert served(text) == expected
    assert hours(text, "A/Early") == pytest.approx(early_hours)


def test_a_team_stays_only_for_the_classes_that_it_serves():
    text = """
        classes: {a: {}, b: {}}
        sources: {S: {times: [0, 1], class: a, to: A}, T: {times: [0, 1, 2], class: b, to: A}}
        stations:
          A:
            service: 5
            stay_until_empty: true
            servers:
              Day: {count: "timetable([1, 0], at=[0, 3])", classes: [a]}
              Always: {classes: [b]}"""
    assert hours(text, "A/Day") == pytest.approx(10)


@pytest.mark.parametrize(("is_ticked", "unfinished", "present"), [(True, 0, 12 + 3), (False, 1, 6)])
def test_they_wait_for_the_jobs_at_an_earlier_station_that_has_it(is_ticked, unfinished, present):
    text = f"""
        sources: {{S: {{times: [2], to: A}}}}
        stations:
          A: {{service: 5, stay_until_empty: {is_ticked}, to: B}}
          B: {{service: 5, servers: "timetable([2, 0], at=[0, 3])", stay_until_empty: true}}"""
    assert_figures(text, {"B.unfinished": unfinished})
    assert hours(text, "B") == pytest.approx(present)


@pytest.mark.parametrize("servers", [1, 3, 8])
def test_random_days_are_those_of_a_queue_that_never_closes(servers):
    """Nobody comes after closing, so the starts are the same. Each leaves with their last job."""
    rng, days, count = np.random.default_rng(servers), 20, 10 * servers
    times = np.sort(rng.uniform(0, 10, (days, count))).round(3) + 100 * np.c_[:days]
    lengths = rng.exponential(1.0, times.shape).round(3)
    expected, present = [], 0.0
    for day in range(days):
        free = np.zeros(servers)
        for time, length in zip(times[day], lengths[day], strict=True):
            start = max(time, free.min())
            free[free.argmin()] = start + length
            expected.append((start, start + length))
        present += np.maximum(free - 100 * day, 10).sum()
    text = desk(
        times.ravel().tolist(),
        f'service: "sequence({lengths.ravel().tolist()})", stay_until_empty: true, '
        f'servers: "timetable([{servers}, 0], at=[0, 10], repeat=100)"',
    )
    assert np.array(served(text)) == pytest.approx(np.array(expected))
    result = sojourn.run(model(text), until=100 * days, jobs=1)
    assert result["A.servers"].value == pytest.approx(present / (100 * days))
    assert result["A.utilization"].value == pytest.approx(lengths.sum() / present)


def test_a_load_that_the_overtime_can_carry_is_not_called_an_overload():
    text = """
        sources: {S: {rate: "timetable([1.5, 0], at=[0, 10], repeat=100)", to: A}}
        stations:
          A:
            service: 1
            servers: timetable([1, 0], at=[0, 10], repeat=100)
            stay_until_empty: true"""
    result = sojourn.run(model(text), seed=1, jobs=1)
    assert result["A.throughput"].value == pytest.approx(0.15, rel=0.05)


def test_one_waits_for_a_job_whose_parts_are_in_the_branches_of_a_fork():
    text = f"""
        sources: {{S: {{times: [0], to: [B, C], choose: all}}}}
        stations:
          B: {{service: 6, to: J, stay_until_empty: true}}
          C: {{service: 2, to: J, stay_until_empty: true}}
          A: {{service: 5, {TWO}}}
        joins: {{J: {{to: A}}}}
    """
    assert sojourn.run(model(text), jobs=1)["system.response"].value == pytest.approx(6 + 5)
