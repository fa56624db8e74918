"""Routes, classes and closed networks, worked by hand."""

import pytest
from engine.rules.by_hand import assert_figures, served

import sojourn
from support import one_run


@pytest.mark.parametrize(
    "way_out", ["to: {A: 0.9, exit: 0.1}", "to: A, patience: 1, on_abandon: exit"]
)
def test_a_class_with_cycles_may_not_reach_exit(way_out):
    with pytest.raises(sojourn.InputError, match="jobs of x can reach exit"):
        one_run(f"""
            classes: {{x: {{reference: A}}}}
            stations: {{A: {{service: 2, initial: {{x: 2}}, {way_out}}}}}
            run: {{until: 10}}
            """)


def test_a_dropped_job_rejoins_its_route_at_its_step():
    text = """
        classes: {x: {route: [{at: A, service: 4}, B, {at: A, service: 1}]}}
        sources: {S: {times: [0, 1], class: x}}
        stations:
          A: {service: 99, capacity: 1, on_drop: Retry}
          Retry: {servers: inf, service: 3.5, to: A}
          B: {service: 2.5}"""
    # #2 is dropped at 1 on its first step, and #1 at 6.5 on its last. Each comes back to the step
    # that it missed.
    assert served(text) == [(0, 4), (None, 1), (4.5, 8.5), (None, 6.5), (10, 11), (11, 12)]


def test_a_steps_time_wins_over_the_classs_and_a_servers_over_both():
    text = """
        classes: {x: {route: [A, {at: A, service: 3}, {at: B, service: 3}]}}
        sources: {S: {times: [0], class: x}}
        stations:
          A: {service: 1, per_class: {x: {service: 2}}}
          B: {servers: {Ann: {service: 7}}}"""
    assert (served(text), served(text, "B")) == ([(0, 2), (2, 5)], [(5, 12)])


def test_the_destination_is_chosen_before_the_class_changes():
    text = """
        classes: {raw: {}, done: {}}
        sources: {S: {times: [0], class: raw, to: A}}
        stations:
          A: {service: 1, becomes: done, per_class: {raw: {to: B}}}
          B: {service: 2, per_class: {done: {service: 5}}}"""
    assert_figures(text, {"B[done].response": 5, "system[raw].response": 6})


def test_a_class_is_admitted_only_below_its_own_capacity():
    text = """
        classes: {x: {}, y: {}}
        sources: {S: {times: [0, 2, 3], class: x, to: A}, T: {times: [1], class: y, to: A}}
        stations: {A: {service: 9, capacity: 2, per_class: {y: {capacity: 1}}}}"""
    assert served(text, columns=["outcome"]) == [
        ("served",),
        ("dropped",),
        ("served",),
        ("dropped",),
    ]


def test_a_closed_class_goes_round_its_route_and_counts_whole_cycles():
    # A lets a job go at 3, 6, 9 and so on, and each job is back in time, so a cycle is 6.
    text = """
        classes: {x: {route: [A, B], reference: A}}
        stations: {A: {service: 3, initial: {x: 2}}, B: {service: 1}}
        run: {until: 30}"""
    assert_figures(
        text, {"system[x].response": 6, "system[x].throughput": 1 / 3, "system[x].jobs": 2}
    )


@pytest.mark.parametrize(
    ("choose", "at_a", "at_b"),
    [("round_robin", [0, 2], [1, 3]), ("first_with_room", [0, 1], [2, 3])],
)
def test_choose(choose, at_a, at_b):
    text = f"""
        sources: {{S: {{times: [0, 1, 2, 3], to: [A, B], choose: {choose}}}}}
        stations: {{A: {{service: 9, capacity: 2}}, B: {{service: 9, capacity: 1}}}}"""
    assert [[time for (time,) in served(text, name, ["arrival"])] for name in "AB"] == [at_a, at_b]


def test_shortest_queue_counts_the_jobs_that_are_on_their_way():
    text = """
        sources: {S: {times: [0], batch: 6, to: A, choose: shortest_queue}}
        stations: {A: {service: 1, copies: 3}}"""
    assert_figures(text, {"A.wait": 0.5, "A.jobs": 4.5, "A.utilization": 1, "A#2.arrivals": 2})


def test_a_route_is_not_split_by_a_station_that_forks_other_jobs():
    text = """
        classes: {x: {route: [A, B], reference: A}}
        stations: {A: {service: 3, initial: {x: 1}, to: [B, C], choose: all},
                       B: {service: 1}, C: {service: 1}}
        run: {until: 40}"""
    assert_figures(text, {"system[x].response": 4, "system[x].departures": 10})


def test_a_reference_must_be_a_station_that_whole_jobs_pass():
    with pytest.raises(sojourn.InputError, match="no whole job of x passes through B"):
        one_run("""
            classes: {x: {reference: B}}
            stations:
              A: {service: 1, initial: {x: 1}, to: [B, C], choose: all}
              B: {service: 1, to: J}
              C: {service: 1, to: J}
            joins: {J: {to: A}}
            run: {until: 10}
            """)
