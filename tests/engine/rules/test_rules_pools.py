"""Pools, blocking and deadlock, worked by hand."""

import pytest
from engine.rules.by_hand import assert_deadlock, assert_figures, served

import sojourn
from support import model


@pytest.mark.parametrize(("priority", "at_a", "at_b"), [(0, 8, 4), (1, 4, 8)])
def test_freed_units_go_to_the_best_priority_and_then_the_longest_wait(priority, at_a, at_b):
    text = f"""
        classes: {{other: {{priority: {priority}}}}}
        pools: {{P: 1}}
        sources: {{S: {{times: [0, 2], to: A}}, T: {{times: [1], class: other, to: B}}}}
        stations: {{A: {{servers: 1, service: 4, uses: P}}, B: {{service: 4, uses: P}}}}"""
    assert (served(text)[1][0], served(text, "B")[0][0]) == (at_a, at_b)


def test_units_are_taken_together_or_not_at_all():
    text = """
        pools: {P: 1, Q: 1}
        sources: {S: {times: [1], to: A}, T: {times: [2], to: C}}
        stations:
          A: {service: 1, uses: {P: 1, Q: 1}}
          B: {service: 4, uses: P, initial: 1}
          C: {service: 4, uses: Q}"""
    assert (served(text), served(text, "C")) == ([(6, 7)], [(2, 6)])


def test_a_blocked_job_holds_the_units_that_it_uses():
    text = """
        pools: {P: 1}
        sources: {S: {times: [0, 0], to: A}}
        stations:
          A: {service: 1, uses: P, to: B}
          B: {service: 5, capacity: 1, when_full: block, initial: 1}"""
    assert served(text) == [(0, 5), (5, 10)]


def test_a_job_that_gives_up_frees_what_it_acquired():
    text = """
        pools: {Beds: 1}
        sources: {S: {times: [0, 0], to: A}}
        stations:
          A: {service: 1, acquire: Beds, to: B}
          B: {service: 10, patience: 3, initial: 1}"""
    assert served(text) == [(0, 1), (4, 5)]


def test_a_job_that_comes_back_does_not_acquire_again():
    text = """
        classes: {x: {route: [A, B, A]}}
        pools: {Beds: 1}
        sources: {S: {times: [0, 0], class: x}}
        stations: {A: {service: 1, acquire: Beds}, B: {service: 2}}"""
    assert served(text) == [(0, 1), (4, 5), (3, 4), (7, 8)]


@pytest.mark.parametrize(("shift_end", "leaves", "present"), [("finish", 6, 11), ("resume", 8, 11)])
def test_a_pools_timetable_falls(shift_end, leaves, present):
    text = f"""
        pools: {{P: "timetable([2, 1], at=[0, 3])"}}
        sources: {{S: {{times: [0, 1], to: A}}}}
        stations: {{A: {{service: 5, uses: P, shift_end: {shift_end}}}}}"""
    assert served(text) == [(0, 5), (1, leaves)]
    assert_figures(text, {"P.utilization": 10 / present})


def test_a_pool_that_falls_with_a_shift_interrupts_no_more_jobs_than_it_must():
    text = """
        pools: {P: "timetable([2, 1], at=[0, 3])"}
        sources: {S: {times: [1], to: A}}
        stations:
          A: {service: 5, uses: P, shift_end: restart}
          B: {service: 5, uses: P, shift_end: restart,
              servers: "timetable([1, 0, 1], at=[0, 3, 20])", initial: 1}"""
    assert (served(text), served(text, "B")) == ([(1, 6)], [(0, 25)])


def test_the_longest_blocked_goes_first_whatever_its_priority():
    text = """
        classes: {hi: {priority: -1}}
        sources: {S: {times: [0], to: A}, T: {times: [1], class: hi, to: B}}
        stations:
          B: {service: 1, to: C}
          A: {service: 1, to: C}
          C: {service: 5, capacity: 1, when_full: block, initial: 1}"""
    assert (served(text), served(text, "B")) == ([(0, 5)], [(1, 10)])


def test_a_blocked_job_takes_the_place_that_an_abandonment_frees():
    text = """
        sources: {S: {times: [0], to: A}}
        stations:
          A: {service: 1, to: B}
          B: {service: 10, patience: 3, capacity: 2, when_full: block, initial: 2}"""
    assert served(text) == [(0, 3)]


def test_a_job_sent_back_to_its_own_full_station_has_room():
    text = """
        stations: {A: {service: 1, capacity: 2, when_full: block, initial: 2, to: A}}
        run: {until: 10}"""
    assert_figures(text, {"A.departures": 10, "A.blocked": 0, "A.response": 23 / 12})


def test_jobs_that_each_hold_what_the_other_needs_are_a_deadlock():
    text = """
        classes: {x: {route: [A, B]}, y: {route: [B, A]}}
        pools: {P: 1, Q: 1}
        sources: {S: {times: [0], class: x}, T: {times: [0], class: y}}
        stations: {A: {service: 1, acquire: P}, B: {service: 1, acquire: Q}}"""
    assert_deadlock(text, "a job at B waits for Q")
    assert_figures(
        text.replace("acquire: Q", "acquire: Q, patience: 5"), {"system.lost_fraction": 0.5}
    )


def test_a_deadlock_through_a_pool_and_a_full_station():
    text = """
        pools: {P: 1}
        sources: {S: {times: [0, 0], to: A}}
        stations:
          A: {service: 1, uses: P, to: B}
          B: {service: 1, uses: P, capacity: 1, when_full: block}"""
    assert_deadlock(text, "a job at B waits for P")


def test_a_deadlock_is_reported_while_the_rest_of_the_model_runs_on():
    text = """
        sources: {S: {interarrival: 1, to: C}}
        stations:
          A: {service: 1, capacity: 1, when_full: block, initial: 1, to: B}
          B: {service: 1, capacity: 1, when_full: block, initial: 1, to: A}
          C: {service: 1}
        run: {until: 100}"""
    assert_deadlock(text, "a job at A waits for B")


def test_units_that_a_later_shift_brings_are_not_a_deadlock():
    text = """
        pools: {P: "timetable([1, 2], at=[0, 50])"}
        sources: {S: {times: [0], to: A}}
        stations: {A: {service: 1, acquire: P, to: B}, B: {service: 1, uses: P}}"""
    assert_figures(text, {"system.response": 51})


@pytest.mark.parametrize("run", [{}, {"every": 1}])
def test_a_batch_that_the_pool_can_no_longer_supply_is_named_as_the_reason_that_a_run_never_ends(
    run,
):
    text = """
    pools: {Racks: 'timetable([2, 1], every=1)'}
    classes: {loaf: {priority: 1}, bun: {priority: 2}}
    sources: {Loaves: {times: [2], class: loaf, to: Oven}, Buns: {times: [3], class: bun, to: Oven}}
    stations:
      Oven: {service: 1, batch: {min: 2}, acquire: Racks,
             servers: 'timetable([1, 2], every=4, repeat=8)'}
    """
    with pytest.raises(sojourn.NoAnswerError, match="jobs at Oven have long been unable to start"):
        sojourn.run(model(text), replications=1, **run)
