"""Slots, worked by hand."""

import pytest
from engine.operations.starting import assert_starts, assert_visits, calls
from engine.operations.stories import assert_figures

import sojourn
from sojourn.engine import watchdog
from support import model

DAILY = "slots: {count: 1, every: 10}"


def test_unused_slots_lapse():
    text = calls("service: 1, slots: {count: 2, every: 10}", a=[25, 26, 27, 27, 27])
    assert_starts(text, "25 #1, 26 #2, 30 #3, 30 #4, 40 #5")


def test_decimal_periods_begin_on_time():
    assert_figures(calls("service: 0, slots: {count: 1, every: 0.1}", a=[0.2, 0.3]), {"A.wait": 0})


def test_an_urgent_job_that_comes_as_the_slots_renew_goes_first():
    text = calls(f"service: 1, {DAILY}", priorities={"b": -1}, a=[0, 1], b=[10])
    assert_starts(text, "0 #1, 10 #3, 20 #2")


def test_a_job_whose_patience_ends_as_the_slots_renew_is_served():
    text = calls(f"service: 1, patience: 9, {DAILY}", a=[0, 1, 1])
    assert_figures(text, {"A.departures": 2, "A.abandoned": 1})


def test_a_timetable_is_read_as_each_period_begins():
    slots = 'slots: {count: "timetable([1, 3, 2], at=[0, 5, 10])", every: 10}'
    assert_starts(calls(f"service: 1, {slots}", a=[0, 0, 0, 0]), "0 #1, 10 #2, 10 #3, 20 #4")


def test_a_control_that_fires_as_a_period_begins_sets_its_count():
    rest = "variables: {n: 1}\ncontrols: [{every: 10, assign: {n: A.waiting}}]"
    text = calls("service: 1, slots: {count: n, every: 10}", rest, a=[0, 0, 0])
    assert_starts(text, "0 #1, 10 #2, 10 #3")


def test_a_job_takes_its_slot_only_when_it_has_a_server():
    assert_starts(calls(f"service: 25, servers: 1, {DAILY}", a=[0, 0]), "0 #1, 25 #2")


def test_an_interrupted_job_resumes_without_a_slot_and_one_with_none_interrupts_nobody():
    keys = "service: 4, servers: 1, preempt: restart, slots: {count: 2, every: 20}"
    text = calls(keys, priorities={"b": -1}, a=[0], b=[1, 6])
    assert_starts(text, "0 #1, 1 #2, 5 #1, 20 #3")


def test_later_turns_take_no_slot():
    keys = f"service: 3, servers: 1, discipline: round_robin(quantum=1), {DAILY}"
    assert_visits(calls(keys, a=[0, 0]), [(0, 3), (10, 13)])


def test_a_second_visit_takes_another():
    keys = f"service: 1, {DAILY}, to: [{{if: job.visits < 2, to: A}}, {{to: exit}}]"
    assert_starts(calls(keys, a=[0]), "0 #1, 10 #1")


def test_a_job_that_comes_back_with_its_units_still_needs_one():
    keys = f"service: 1, acquire: P, {DAILY}, to: [{{if: job.visits < 2, to: A}}, {{to: exit}}]"
    assert_starts(calls(keys, "pools: {P: 1}", a=[0]), "0 #1, 10 #1")


def test_the_slot_is_taken_when_the_set_up_begins():
    assert_visits(calls(f"service: 1, setup: 3, {DAILY}", a=[9, 11]), [(9, 13), (11, 15)])


def test_a_batch_takes_one():
    text = calls(f"service: 1, batch: {{max: 2}}, {DAILY}", a=[0, 0, 0])
    assert_visits(text, [(0, 1), (0, 1), (10, 11)])


def test_each_copy_has_its_own():
    text = calls(f"service: 1, copies: 2, {DAILY}", a=[0, 0, 0])
    assert_figures(text.replace("'to':", "'choose': 'round_robin', 'to':"), {"A.wait": 10 / 3})


def test_a_job_that_finds_no_slot_may_balk():
    assert_figures(calls(f"service: 1, balk: {{0: 1}}, {DAILY}", a=[0, 5, 10]), {"A.balked": 1})


@pytest.mark.parametrize(("service", "dropped"), [(10, 0), (5, 1)])
def test_a_freed_server_lets_a_job_into_a_full_station_only_with_a_slot(service, dropped):
    text = calls(f"service: {service}, servers: 1, capacity: 1, {DAILY}", a=[0, service])
    assert_figures(text, {"A.dropped": dropped})


def test_jobs_are_unfinished_once_the_count_is_0_for_good():
    slots = 'slots: {count: "timetable([1, 0], at=[0, 15])", every: 10}'
    assert_figures(calls(f"service: 1, {slots}", a=[0, 0, 0]), {"A.unfinished": 1})


def test_a_slot_that_is_left_still_counts_after_the_count_has_fallen():
    keys = 'service: 1, servers: "timetable([0, 1], at=[0, 8])"'
    slots = 'slots: {count: "timetable([1, 0], at=[0, 5])", every: 10}'
    assert_starts(calls(f"{keys}, {slots}", a=[0]), "8 #1")


def test_a_list_is_cleared_however_many_periods_that_takes(monkeypatch):
    monkeypatch.setattr(watchdog, "MOST_EVENTS_WITHOUT_JOBS", 100)
    text = "stations: {A: {initial: 12000, service: 0.5, slots: {count: 1, every: 1}}}"
    assert_figures(text, {"A.wait_max": 11_999, "A.unfinished": 0})


@pytest.mark.parametrize(("run", "share"), [("run: {until: 40}", 3 / 8), ("", 1)])
def test_the_share_of_slots_used_is_never_above_1(run, share):
    text = calls("service: 1, slots: {count: 2, every: 10}", run, a=[0, 0, 0])
    assert_figures(text, {"A.slot_use": share})


def test_once_may_vary_the_count_and_the_period():
    slots = 'slots: {count: "once(sequence([1, 2]))", every: "once(sequence([4, 10]))"}'
    text = calls(f"service: 1, {slots}", a=[0, 0, 0])
    result = sojourn.run(model(text), replications=2, seed=1, jobs=1)
    assert result["A.last_event_time"].value == (9 + 11) / 2
