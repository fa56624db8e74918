"""Unrelated jobs that go on as one."""

import pytest
from engine.rules.by_hand import assert_deadlock, assert_figures, served

import sojourn
from support import assert_agrees, model, one_run

BIKES = """
    classes: {frame: , wheel: , bike: }
    sources:
      Frames: {times: [0, 1], class: frame, to: Kit}
      Wheels: {times: [2, 3, 4, 6, 7], class: wheel, to: Kit}
    joins:
      Kit: {takes: {frame: 1, wheel: 2}, becomes: bike, to: A}
    stations:
      A: {service: 10}
    """


def test_the_longest_waiters_go_on_as_one_and_the_rest_are_left():
    assert served(BIKES, columns=("job", "class", "arrival")) == [
        ("#1", "bike", 3),
        ("#2", "bike", 6),
    ]
    assert_figures(
        BIKES,
        {
            "Kit.arrivals": 7,
            "Kit.departures": 2,
            "Kit[frame].wait": 4,
            "Kit[wheel].wait": 0.75,
            "Kit.queue": (3 + 5 + 1 + 2 + 16) / 23,
            "Kit.unfinished": 1,
            "system.departures": 2,
            "system.response": (13 + 22) / 2,
            "system.wait": (3 + 5 + 7) / 2,
            "system.merged": 4,
            "system.unfinished": 1,
            "system.lost_fraction": 0,
        },
    )


def test_the_part_that_entered_first_carries_on_with_its_attributes():
    assert_figures(
        """
        classes: {frame: , wheel: }
        sources:
          Frames: {times: [0], class: frame, attributes: {size: 7}, to: Weld}
          Wheels: {times: [2], class: wheel, attributes: {size: 1}, to: Kit}
        joins: {Kit: {takes: {frame: 1, wheel: 1}, to: A}}
        stations: {Weld: {service: 5, to: Kit}, A: {service: job.size}}
        measures:
          age: {per_job: job.age, at: exit}
          size: {per_job: job.size, at: Kit}
        """,
        {"system.response": 12, "system.age": 12, "system.size": 4},
    )


def test_a_full_bin_drops_only_its_own_class():
    text = BIKES.replace("becomes: bike", "capacity: {frame: 1, wheel: 2}, on_drop: Scrap")
    text += "  Scrap: {service: 1}"
    assert served(text, "Scrap", ("class", "arrival")) == [("frame", 1), ("wheel", 7)]
    assert_figures(text, {"Kit.dropped": 2, "Kit.departures": 1, "Kit.drop_fraction": 2 / 7})


def test_a_full_bin_blocks_its_supplier():
    text = """
        classes: {frame: , wheel: }
        sources: {Wheels: {times: [5, 9, 10], class: wheel, to: Kit}}
        stations: {A: {initial: {frame: 3}, service: 1, to: Kit}}
        joins: {Kit: {takes: {frame: 1, wheel: 1}, capacity: 1, when_full: block}}
        """
    assert served(text) == [(0, 1), (1, 5), (5, 9)]


def test_a_blocked_kit_keeps_the_places_of_all_its_parts():
    text = """
        classes: {frame: , wheel: }
        sources:
          Frames: {times: [0, 1, 2, 11], class: frame, to: Kit}
          Wheels: {times: [0, 1, 2, 11], class: wheel, to: Kit}
        joins: {Kit: {takes: {frame: 1, wheel: 1}, capacity: 1, to: A}}
        stations: {A: {service: 10, capacity: 1, when_full: block}}
        """
    assert served(text) == [(0, 10), (10, 20), (20, 30)]
    assert_figures(
        text, {"Kit.dropped": 2, "Kit.queue": 0, "Kit.jobs": 2 * 18 / 30, "Kit.response": 6}
    )


def test_the_job_that_carries_on_takes_over_the_units():
    assert_figures(
        """
        classes: {frame: , wheel: }
        pools: {Pallets: 1}
        sources:
          Frames: {times: [0], class: frame, to: Kit}
          Wheels: {times: [1], class: wheel, to: Load}
        stations:
          Load: {service: 1, acquire: Pallets, to: Kit}
          A: {service: 3, release: Pallets, to: B}
          B: {service: 5}
        joins: {Kit: {takes: {frame: 1, wheel: 1}, to: A}}
        """,
        {"Pallets.busy_time": 4},
    )


def test_assemblies_feed_each_other_and_a_kit_can_be_split():
    assert_figures(
        """
        classes: {can: , pack: }
        sources: {In: {interarrival: 1, limit: 12, class: can, to: Pack}}
        joins:
          Pack: {takes: {can: 3}, becomes: pack, to: Crate}
          Crate: {takes: {pack: 2}, split: 2, to: A}
          Checked:
        stations: {A: {service: 1, to: Checked}}
        """,
        {"Pack.departures": 4, "A.departures": 4, "system.departures": 2, "system.response": 7},
    )


def test_a_job_that_was_split_and_gathered_can_be_assembled():
    assert_figures(
        """
        classes: {can: }
        sources: {In: {times: [0, 0], class: can, split: 2, to: A}}
        stations: {A: {service: 1, to: Whole}}
        joins: {Whole: {to: Pair}, Pair: {takes: {can: 2}}}
        """,
        {"system.departures": 1, "system.response": 4},
    )


SHEETS = """
    classes: {sheet: , panel: }
    pools: {Tags: 5}
    sources: {In: {times: [0, 10], class: sheet, to: Saw}}
    stations:
      Saw: {service: 1, acquire: Tags, split: 3, becomes: panel, to: Sand}
      Sand: {service: 1, capacity: 1, when_full: block, to: Box}
    joins: {Box: {takes: {panel: 2}}}
    """


def test_parts_that_can_be_assembled_take_the_place_of_their_job():
    assert_figures(
        SHEETS,
        {
            "system.arrivals": 6,
            "system.departures": 3,
            "system.merged": 3,
            "system.unfinished": 0,
            "system.response": (3 + 12 + 4) / 3,
            "Tags.busy_time": 3 + 2,
        },
    )


def test_the_branches_of_a_fork_can_be_matched_with_those_of_other_jobs():
    assert_figures(
        """
        classes: {left: , right: }
        sources: {In: {times: [0, 1], to: [L, R], choose: all}}
        stations:
          L: {service: 1, becomes: left, to: Pair}
          R: {servers: 2, service: "sequence([9, 1])", becomes: right, to: Pair}
        joins: {Pair: {takes: {left: 1, right: 1}}}
        """,
        {"system.departures": 2, "system.response": (2 + 9) / 2, "system.unfinished": 0},
    )


def test_a_part_that_a_join_waits_for_is_refused():
    with pytest.raises(sojourn.InputError, match=r"takes.*Saw makes, and Whole waits for"):
        one_run(SHEETS.replace("{panel: 2}}", "{panel: 2}, to: Whole}, Whole: "))


def test_a_closed_class_is_refused():
    with pytest.raises(sojourn.InputError, match=r"closed class.*used up"):
        one_run("""
            classes: {cart: {reference: A}}
            stations: {A: {initial: {cart: 4}, service: 1, to: Pair}}
            joins: {Pair: {takes: {cart: 2}, to: A}}
            """)


ONE_MACHINE = """
    classes: {frame: , wheel: }
    sources:
      Frames: {times: [0, 0], class: frame, to: A}
      Wheels: {times: [1, 1], class: wheel, to: A}
    stations: {A: {service: 1, to: Kit}}
    joins: {Kit: {takes: {frame: 1, wheel: 1}, capacity: 1, when_full: block}}
    """


def test_a_missing_part_that_is_stuck_behind_the_others_is_a_deadlock():
    assert_deadlock(ONE_MACHINE, "a job at A waits for Kit to get a part of class wheel")


def test_it_is_no_deadlock_while_the_part_has_another_way_to_come():
    text = ONE_MACHINE.replace(
        "    sources:", "    sources:\n      Spares: {times: [50], class: wheel, to: Kit}"
    )
    simulation = sojourn.Simulation(model(text), seed=1)
    simulation.run(until=20)  # a pause looks for deadlock
    assert simulation.run()["Kit.departures"].value == 2


def test_parts_that_have_run_out_leave_the_others_unfinished():
    text = ONE_MACHINE.replace("[1, 1], class: wheel, to: A", "[0], class: wheel, to: Kit")
    assert_figures(text.replace("[0, 0]", "[0, 0, 0]"), {"A.unfinished": 1, "Kit.unfinished": 1})


def test_a_source_that_is_blocked_with_the_wrong_class_is_deadlocked():
    assert_deadlock(
        """
        classes: {frame: , wheel: }
        sources: {In: {rate: 1, class: {frame: 0.5, wheel: 0.5}, to: Kit}}
        joins: {Kit: {takes: {frame: 1, wheel: 1}, capacity: 2, when_full: block}}
        run: {until: 1000}
        """,
        "a job at In waits for Kit to get a part",
    )


def test_parts_that_hold_the_units_that_the_missing_one_needs_are_deadlocked():
    text = ONE_MACHINE.replace("service: 1,", "service: 1, acquire: Pallets,")
    text = text.replace("capacity: 1, when_full: block", "") + "pools: {Pallets: 2}"
    assert_deadlock(text, "a job at Kit waits for a part of class wheel")


def test_two_bins_of_one_agree_with_their_markov_chain():
    """The bins hold a frame, nothing or a wheel, with chances in the ratio 1/2 : 1 : 2."""
    text = """
        classes: {frame: , wheel: }
        sources:
          Frames: {rate: 1, class: frame, to: Kit}
          Wheels: {rate: 2, class: wheel, to: Kit}
        joins: {Kit: {takes: {frame: 1, wheel: 1}, capacity: 1}}
        run: {warmup: 10, until: 500, replications: 20}
        """
    result = sojourn.run(model(text), seed=1, jobs=1)
    assert_agrees(result["Kit.throughput"], 6 / 7)
    assert_agrees(result["Kit.jobs"], 5 / 7)
    assert_agrees(result["Kit[frame].wait"], 1 / 6, widest=0.1)
