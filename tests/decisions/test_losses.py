"""A requirement on the wait alone can be met by driving jobs away."""

import sojourn
from support import model

IMPATIENT = """
    parameters: {agents: 2}
    sources: {In: {rate: 1, until: 120, to: Desk}}
    stations: {Desk: {servers: agents, service: exponential(mean=4), patience: 0.5}}
"""


def test_staff_leaves_no_busy_interval_empty_and_says_who_is_lost():
    staffing = sojourn.staff(model(IMPATIENT), every=30, require="wait <= 1", replications=20, seed=1, jobs=1)
    assert staffing.servers == [1] * 4
    assert "of the jobs are lost" in staffing.notes[0]


def test_optimize_says_who_is_lost():
    options = {"vary": {"agents": [1, 8]}, "minimize": "agents", "seed": 1, "jobs": 1}
    assert "are lost" in sojourn.optimize(model(IMPATIENT), require="Desk.wait <= 1", **options).notes[0]
