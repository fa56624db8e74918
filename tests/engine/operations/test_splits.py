"""A job that goes on as any number of parts."""

import pytest
from engine.rules.by_hand import assert_deadlock, assert_figures, served

import sojourn
from support import assert_agrees, model, one_run

ORDERS = """
    sources: {In: {times: [0], split: SPLIT, to: A}}
    stations: {A: {service: 2, to: Pack}}
    joins: {Pack: {to: exit}}
    """


@pytest.mark.parametrize("split", ["0", "1", "3", "job.number + 4"])
def test_the_job_goes_on_when_its_last_part_has_come(split):
    parts = int(split) if split.isdigit() else 5
    assert_figures(
        ORDERS.replace("SPLIT", split),
        {
            "A.departures": parts,
            "Pack.response": 2 * parts,
            "system.departures": 1,
            "system.response": 2 * parts,
            "system.wait": max(2 * parts - 2, 0),
        },
    )


def test_a_hundred_thousand_parts_are_gathered():
    text = ORDERS.replace("SPLIT", "100000").replace("service: 2", "service: 2, servers: inf")
    assert_figures(text, {"A.departures": 100_000, "system.response": 2})


@pytest.mark.parametrize("split", ["job.number / 2", "job.number - 2", "job.number * 1e12"])
def test_a_number_of_parts_that_makes_no_sense_stops_the_run(split):
    with pytest.raises(sojourn.InputError, match=r"split.*for job #1.*whole number from 0"):
        one_run(ORDERS.replace("SPLIT", split))


def test_too_many_parts_stop_at_the_limit_on_jobs():
    with pytest.raises(sojourn.NoAnswerError, match="100 jobs are alive"):
        one_run(ORDERS.replace("SPLIT", "101"), max_jobs=100)


@pytest.mark.parametrize(("parts", "response"), [(0, 0), (3, 6)])
def test_with_no_join_the_job_ends_with_its_last_part(parts, response):
    assert_figures(
        f"""
        sources: {{In: {{times: [0], split: job.number * {parts}, to: A}}}}
        stations: {{A: {{service: 2}}}}
        """,
        {"system.departures": 1, "system.response": response},
    )


def test_each_part_sees_those_that_were_sent_before_it():
    assert_figures(
        """
        sources: {In: {times: [0], split: 6, to: A, choose: shortest_queue}}
        stations: {A: {copies: 3, service: 1}}
        """,
        {"A#1.departures": 2, "A#2.departures": 2, "system.response": 2},
    )


@pytest.mark.parametrize(
    "to", ["{A: 0.25, B: 0.75}", '[{if: "uniform(0, 1) < 0.25", to: A}, {to: B}]']
)
def test_each_part_takes_its_own_chance(to):
    """A job takes 1 unless both of its parts miss A."""
    text = f"""
        sources: {{In: {{interarrival: 1, limit: 200, split: 2, to: {to}}}}}
        stations: {{A: {{servers: inf, service: 1}}, B: {{service: 0}}}}
        """
    result = sojourn.run(model(text), seed=1, replications=20, jobs=1)
    assert_agrees(result["system.response"], 1 - 0.75**2)


def test_assign_comes_first_and_an_items_class_changes_only_its_parts():
    assert_figures(
        """
        classes: {order: , item: , first: }
        sources: {In: {times: [0], class: order, to: Desk}}
        stations:
          Desk:
            service: 1
            assign: {job.items: 3}
            split: job.items
            becomes: item
            to: [{if: A.jobs == 0, to: A, becomes: first}, {to: A}]
          A: {service: job.items, to: Pack}
        joins: {Pack: }
        """,
        {"A[first].departures": 1, "A[item].departures": 2, "Pack[item].response": 9},
    )


def test_needs_lets_the_job_go_on_early_and_loses_one_with_too_few_parts():
    assert_figures(
        """
        sources: {In: {times: [0, 10], split: 3 if job.number == 1 else 1, to: A}}
        stations: {A: {service: 2, to: Pack}}
        joins: {Pack: {needs: 2}}
        """,
        {"system.response": 4, "system.lost_fraction": 0.5, "A.departures": 4},
    )


def test_a_dropped_part_loses_the_job():
    assert_figures(
        ORDERS.replace("SPLIT", "3").replace("service: 2", "service: 2, capacity: 2"),
        {"A.dropped": 1, "A.departures": 2, "Pack.lost_fraction": 1, "system.lost_fraction": 1},
    )


BLOCKED = """
    stations:
      Cut: {initial: 2, service: 1, split: 3, to: A}
      A: {service: 2, capacity: 1, when_full: block, to: Pack}
    joins: {Pack: }
    """


def test_the_job_keeps_its_server_until_its_last_part_has_left():
    assert served(BLOCKED, "Cut") == [(0, 5), (5, 11)]
    assert served(BLOCKED, "A") == [(1, 3), (3, 5), (5, 7), (7, 9), (9, 11), (11, 13)]
    assert_figures(BLOCKED, {"Cut.blocked": 9 / 13, "Pack.response": 2, "system.response": 10})


def test_a_job_whose_parts_have_done_enough_still_waits_for_the_last_to_leave():
    text = BLOCKED.replace("{Pack: }", "{Pack: {needs: 1}}")
    assert_figures(text, {"Pack.response": 0, "system.response": 8, "A.departures": 6})


def test_a_part_for_a_free_station_is_not_held_up_by_a_blocked_one():
    text = """
        stations:
          Cut: {initial: 1, service: 1, split: 4, to: [A, B], choose: round_robin}
          A: {service: 5, capacity: 1, when_full: block}
          B: {service: 1}
        """
    assert served(text, "B") == [(1, 2), (2, 3)]
    assert served(text, "Cut") == [(0, 6)]


def test_a_part_takes_a_server_that_comes_free_in_the_same_instant():
    text = """
        stations:
          Cut: {initial: 1, service: 2, split: 2, to: [A, B], choose: first_with_room}
          A: {initial: 1, service: 2, capacity: 1}
          B: {initial: 1, service: 5, capacity: 1, when_full: block}
        """
    assert served(text, "A") == [(0, 2), (2, 4)]
    assert served(text, "B") == [(0, 5), (5, 10)]
    assert served(text, "Cut") == [(0, 5)]


def test_parts_that_need_the_place_of_their_own_job_are_deadlocked():
    assert_deadlock(
        """
        classes: {whole: , part: }
        stations:
          A:
            initial: {whole: 1}
            service: 1
            capacity: 2
            when_full: block
            per_class: {whole: {split: 2, becomes: part, to: A}}
        """,
        "the split at A waits for A",
    )


def test_a_split_nests_in_a_fork_and_a_fork_in_a_split():
    assert_figures(
        """
        sources: {In: {times: [0], split: 2, to: Plan}}
        stations:
          Plan: {service: 0, to: [Cut, Paint], choose: all}
          Cut: {servers: inf, service: 1, split: 3, to: Drill}
          Drill: {service: 1, to: Holes}
          Paint: {service: 2, to: Item}
        joins: {Holes: {to: Item}, Item: {to: Order}, Order: }
        """,
        {"Drill.departures": 6, "Holes.response": 4.5, "Item.response": 5.5, "system.response": 7},
    )


def test_each_job_of_a_batch_is_split():
    assert_figures(
        """
        stations:
          Oven: {initial: 2, batch: {min: 2}, service: 1, split: job.number, to: A}
          A: {service: 1}
        """,
        {"A.departures": 3, "system.response": 3},
    )


def test_the_parts_of_a_step_are_gathered_before_the_next_step():
    text = """
        classes:
          order: {route: [{at: Desk, split: 3, to: A}, Ship]}
        sources: {In: {times: [0], class: order}}
        stations: {Desk: {service: 1}, A: {service: 2, to: Pack}, Ship: {service: 1}}
        joins: {Pack: {to: Ship}}
        """
    assert_figures(text, {"A.departures": 3, "Ship.departures": 1, "system.response": 8})


def test_acquired_units_stay_with_the_job():
    assert_figures(
        """
        pools: {Carts: 1}
        stations:
          Desk: {initial: 2, service: 1, acquire: Carts, split: 2, to: A}
          A: {service: 2, to: Pack}
        joins: {Pack: }
        """,
        {"system.response": 7.5, "Carts.utilization": 1},
    )


def test_a_closed_class_ends_a_cycle_once_for_all_its_parts():
    assert_figures(
        """
        classes: {user: {reference: Think}}
        stations:
          Think: {initial: {user: 1}, service: 1, split: 3, to: A}
          A: {service: 1, to: Page}
        joins: {Page: {to: Think}}
        run: {until: 41}
        """,
        {"system[user].response": 4},
    )


def test_an_order_takes_the_longest_of_its_items_times():
    text = """
        sources: {In: {rate: 1, split: "discrete([1, 4], [0.5, 0.5])", to: A}}
        stations: {A: {servers: inf, service: exponential(mean=1), to: Pack}}
        joins: {Pack: }
        run: {until: 300, replications: 20}
        """
    result = sojourn.run(model(text), seed=1, jobs=1)
    assert_agrees(result["system.response"], (1 + (1 + 1 / 2 + 1 / 3 + 1 / 4)) / 2)


def test_a_job_that_times_out_while_blocked_takes_its_last_parts_with_it():
    text = BLOCKED.replace("split: 3", 'split: 3, timeout: "sequence([4, 99])"')
    assert served(text, "Cut", ("outcome", "departure")) == [("timed_out", 4), ("served", 9)]
    assert_figures(text, {"A.departures": 5, "Pack.arrivals": 1, "system.lost_fraction": 0.5})


def test_a_part_that_times_out_can_be_tried_again():
    keys = 'service: "sequence([9, 1, 1])", servers: inf, on_timeout: A'
    text = ORDERS.replace("service: 2", keys + ", timeout: {after: 2, work: continue}")
    assert_figures(text.replace("SPLIT", "2"), {"system.response": 3, "A.last_event_time": 9})
