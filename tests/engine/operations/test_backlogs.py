"""Jobs that have already waited at time 0."""

import pytest
from engine.rules.by_hand import assert_figures, served

import sojourn
from support import model


def backlog(keys, waits="[5, 20, 10]"):
    return f'stations: {{A: {{initial: 3, initial_wait: "sequence({waits})", {keys}}}}}\n'


def test_the_longest_waiter_is_first_and_its_wait_counts_everywhere_but_in_time_averages():
    text = backlog("service: 1, target_wait: 11") + "measures: {age: {per_job: job.age, at: exit}}"
    assert served(text, columns=("job", "arrival", "start", "wait")) == [
        ("#2", -20, 0, 20),
        ("#3", -10, 1, 11),
        ("#1", -5, 2, 7),
    ]
    assert_figures(
        text,
        {
            "A.wait": 38 / 3,
            "A.wait_max": 20,
            "A.total_wait": 38 / 3,
            "A.waited_fraction": 1,
            "A.service_level": 2 / 3,
            "A.response": 41 / 3,
            "A.queue": 1,
            "system.wait": 38 / 3,
            "system.response": 41 / 3,
            "system.age": 41 / 3,
        },
    )


def test_each_wait_goes_with_its_own_row_of_a_sequence():
    assert served(backlog('service: "sequence([1, 2, 3])"')) == [(0, 2), (2, 5), (5, 6)]


def test_patience_that_is_used_up_runs_out_after_the_starts_at_time_0():
    text = backlog("service: 4, patience: 8")
    assert served(text, columns=("outcome", "departure", "wait")) == [
        ("served", 4, 20),
        ("abandoned", 0, 10),
        ("abandoned", 3, 8),
    ]
    assert_figures(text, {"A.time_to_abandon": 9})


def test_a_rule_on_arrival_does_not_count_the_wait_twice():
    text = backlog("service: 9, patience: 12 - job.age")
    assert served(text, columns=("departure",)) == [(9,), (2,), (7,)]


def test_a_job_that_has_waited_does_not_balk():
    text = backlog("service: 1, balk: {0: 1}", "[5, 0, 10]")
    assert served(text, columns=("outcome",)) == [("served",), ("served",), ("balked",)]


def test_classes_are_merged_by_wait_and_priority_comes_first():
    text = """
        classes: {a: , b: , urgent: {priority: -1}}
        sources: {In: {times: [0], class: a, to: A}}
        stations:
          A:
            initial: {a: 2, b: 1, urgent: 1}
            initial_wait: {a: "sequence([1, 3])", b: 2}
            service: 1
        """
    assert served(text, columns=("class", "start")) == [
        *[("a", 1), ("b", 2), ("a", 3)],
        *[("urgent", 0), ("a", 4)],
    ]


def test_the_discipline_applies_as_usual():
    assert served(backlog("service: 1, discipline: lifo")) == [(2, 3), (1, 2), (0, 1)]
    ranked = backlog("service: 1, discipline: least(job.waited)")
    assert served(ranked) == [(2, 3), (1, 2), (0, 1)]
    assert served(backlog("service: 1, discipline: ps(limit=2)")) == [(0, 2), (0, 2), (2, 3)]


def test_a_pool_goes_to_the_longest_waiter_of_any_station():
    text = """
        pools: {Nurse: 1}
        stations:
          A: {initial: 1, initial_wait: 2, service: 1, uses: Nurse}
          B: {initial: 2, initial_wait: "sequence([1, 3])", service: 1, uses: Nurse}
        """
    assert (served(text, "A"), served(text, "B")) == ([(1, 2)], [(0, 1), (2, 3)])


def test_each_copy_takes_the_next_waits():
    text = backlog("service: 0, copies: 2", "[1, 2, 3, 10, 20, 30]")
    assert_figures(text, {"A#1.wait": 2, "A#2.wait": 20})


def test_a_backlog_is_in_the_first_interval_and_not_measured_after_a_warm_up():
    text = backlog("service: 1") + "sources: {In: {times: [1.5], to: A}}"
    result = sojourn.run(model(text), seed=1, replications=1, every=1)
    waits = result.interval_frame().query("address == 'A.wait'")["value"]
    assert list(waits[:2]) == [38 / 3, 1.5]
    warmed_up = sojourn.run(model(text), seed=1, replications=1, warmup=1)
    assert warmed_up["A.wait"].value == 1.5


def test_every_arrival_of_a_backlog_is_pending():
    simulation = sojourn.Simulation(model(backlog("service: 1")), seed=1)
    pending = simulation.pending
    assert [(event.time, event.job) for event in pending] == [(0, "#2"), (0, "#3"), (0, "#1")]
    assert [simulation.step() for _ in pending] == pending


def test_the_wait_counts_against_a_timeout():
    text = backlog("service: 4, timeout: 13", "[5, 10, 20]")
    assert served(text, columns=("outcome", "departure")) == [
        *[("timed_out", 0), ("timed_out", 3), ("served", 7)]
    ]


def test_a_job_that_is_too_late_already_keeps_its_wait():
    text = """
        stations:
          A: {initial: 1, initial_wait: 5, service: 1, timeout: 0 - job.number, on_timeout: B}
          B: {service: 2}
        """
    assert served(text, columns=("arrival", "outcome")) == [(-5, "timed_out")]
    assert_figures(text, {"system.response": 7, "system.wait": 5})


def test_the_wait_counts_towards_a_skills_after_and_a_batchs_max_wait():
    skilled = """
        classes: {call: }
        stations:
          A:
            initial: {call: 2}
            initial_wait: sequence([1, 7])
            service: 1
            servers: {Back: {classes: {call: {after: 4 + job.number}}}}
        """
    assert served(skilled) == [(0, 1), (4, 5)]
    assert served(backlog("service: 1, batch: {min: 5, max_wait: 22}")) == [(2, 3)] * 3


def test_slots_go_to_the_longest_waiters():
    assert served(backlog("service: 0.5, slots: {count: 2, every: 7}"), columns=("wait",)) == [
        *[(20,), (10,), (12,)]
    ]


def test_a_backlog_that_its_classs_capacity_would_turn_away_is_refused():
    text = """
        classes: {vip: }
        stations:
          A: {initial: {vip: 3}, initial_wait: 2, service: 1, per_class: {vip: {capacity: 2}}}
        """
    with pytest.raises(sojourn.InputError, match="must all fit, but vip has a capacity of 2"):
        sojourn.run(model(text))
    assert_figures(text.replace("capacity: 2", "capacity: 3"), {"A.wait": 3})
