"""Forks and joins, worked by hand."""

import pytest
from engine.rules.by_hand import assert_deadlock, assert_figures, served

import sojourn
from support import model, one_run


def test_the_visit_log_keeps_a_late_part_apart_from_the_next_forks():
    log = sojourn.visits(
        model("""
        sources: {S: {times: [0], to: [Fast, Slow], choose: all}}
        stations:
          Fast: {service: 1, to: J}
          Slow: {service: 10, to: J}
          Again: {service: 1, to: [Fast, Slow], choose: all}
        joins: {J: {needs: 1, to: [Again, exit], choose: round_robin}}
        """)
    )
    slow = log[log.station == "Slow"]
    assert list(zip(slow.job, slow.arrival, slow.departure, strict=True)) == [
        ("#1.2", 0, 10),
        ("#1.4", 2, 20),
    ]


def test_a_join_that_nothing_reaches_has_no_throughput():
    assert one_run("{sources: {S: {times: [5]}}, joins: {J: {}}}")["J.throughput"] == 0


def test_a_fork_waits_for_room_in_every_blocking_branch():
    text = """
        sources: {S: {times: [0, 0], to: A}}
        stations:
          A: {service: 1, to: [B, C], choose: all}
          B: {service: 2, capacity: 1, when_full: block, to: J}
          C: {service: 5, capacity: 1, when_full: block, to: J}
        joins: {J: {}}"""
    assert (served(text), served(text, "B")) == ([(0, 1), (1, 6)], [(1, 3), (6, 8)])
    assert_figures(text, {"J.response": 5, "system.response": 8.5})


def test_a_joined_job_waits_at_its_join_for_room():
    text = """
        sources: {S: {times: [0], to: [A, B], choose: all}}
        stations:
          A: {service: 1, to: J}
          B: {service: 2, to: J}
          C: {service: 5, capacity: 1, when_full: block, initial: 1}
        joins: {J: {to: C}}"""
    assert_figures(text, {"J.response": 5, "B.blocked": 0, "system.response_max": 10})


@pytest.mark.parametrize(("needs", "lost", "response"), [(1, 0, 2.5), (2, 0.5, 4)])
def test_a_job_is_lost_when_enough_parts_can_no_longer_come(needs, lost, response):
    text = f"""
        sources: {{S: {{times: [0, 1], to: [A, B], choose: all}}}}
        stations: {{A: {{service: 2, to: J}}, B: {{service: 4, capacity: 1, to: J}}}}
        joins: {{J: {{needs: {needs}}}}}"""
    assert_figures(
        text, {"system.lost_fraction": lost, "system.response": response, "A.departures": 2}
    )


def test_with_no_join_a_job_ends_with_its_last_part():
    text = """
        sources: {S: {times: [0], to: [A, B], choose: all}}
        stations: {A: {service: 2}, B: {service: 4}}"""
    assert_figures(text, {"system.response": 4, "system.departures": 1, "system.jobs": 1})


def test_a_part_that_needs_the_units_of_its_whole_is_a_deadlock():
    text = """
        pools: {P: 1}
        sources: {S: {times: [0], to: A}}
        stations:
          A: {service: 1, acquire: P, to: [B, C], choose: all}
          B: {service: 1, uses: P, to: J}
          C: {service: 1, to: J}
        joins: {J: {}}"""
    assert_deadlock(text, "a job at B waits for P")


NESTED = """
    sources: {S: {times: [0], to: [A, B], choose: all}}
    stations:
      A: {service: 1, to: [C, D], choose: all}
      B: {service: 2, to: Outer}
      C: {service: 3, to: Inner}
      D: {service: 4, to: Inner}
    joins: {Inner: {to: Outer}, Outer: {}}"""


def test_forks_nest():
    assert_figures(NESTED, {"Inner.response": 4, "Outer.response": 5, "system.response": 5})


@pytest.mark.parametrize("onward", ["Outer", "{Outer: 0.5, A: 0.5}"])
def test_a_fork_inside_another_may_not_share_its_join(onward):
    with pytest.raises(sojourn.InputError, match=r"stations\.A\.choose.*both forks end at"):
        one_run(NESTED.replace("to: Inner", f"to: {onward}"))


def test_a_branch_departs_before_the_station_after_its_join_in_a_cycle():
    # At 3 B's part completes the job, which finds D full, since D's first job leaves later in that
    # instant.
    text = """
        stations:
          A: {service: 1, initial: 1, to: [B, C], choose: all}
          B: {service: 2, to: J}
          C: {service: 1, to: J}
          D: {service: 3, capacity: 2, initial: 2, to: A}
        joins: {J: {to: D}}
        run: {stop: {time: 3}}"""
    assert_figures(text, {"D.dropped": 1})


def test_a_job_ends_after_a_very_long_line_of_forks():
    # B sends its part back to be forked again until Out has room.
    text = """
        stations:
          A: {service: 1, initial: 1, to: [B, exit], choose: all}
          B: {service: 1, to: [Out, A], choose: first_with_room}
          Out: {servers: 1, capacity: 1, service: "sequence([400000.5, 1])", initial: 1}"""
    assert_figures(text, {"system.response_max": 400003, "system.departures": 2})
