"""Forks and joins, worked by hand."""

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
    assert list(zip(slow.job, slow.arrival, slow.departure, strict=True)) == [("#1.2", 0, 10), ("#1.4", 2, 20)]


def test_a_join_that_nothing_reaches_has_no_throughput():
    assert one_run("{sources: {S: {times: [5]}}, joins: {J: {}}}")["J.throughput"] == 0
