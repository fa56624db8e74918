"""A log's classes may be queues with their own staff, though it names no server."""

import pytest

import sojourn
from sojourn.formats.model_file import from_text
from sojourn.io.tables.questions import AmbiguityError

MODEL = """
time_unit: min
classes: {sales: {priority: -1}, support: {}}
sources: {Calls: {rate: 1, class: {sales: 0.5, support: 0.5}, to: Desk}}
stations: {Desk: {service: exponential(mean=3), servers: SERVERS}}
run: {until: 3000}
"""
TEAMS = "{A: {count: 2, classes: [sales]}, B: {count: 2, classes: [support]}}"


def log_of(servers):
    visits = sojourn.visits(from_text(MODEL.replace("SERVERS", servers)), seed=1)
    return visits[["arrival", "start", "end", "class"]].rename(columns={"class": "Queue"})


def test_classes_that_pass_each_other_are_asked_about_and_then_get_their_own_staff():
    log = log_of(TEAMS)
    with pytest.raises(AmbiguityError, match="separate staff"):
        sojourn.fit(log, unit="min", simulate=False)
    fit = sojourn.fit(log, unit="min", station="Queue", simulate=False)
    found = {name: own.staffing.servers for name, own in fit.stations.items()}
    assert found == {"sales": [2], "support": [2]}
    assert len(sojourn.fit(log, unit="min", job_class="Queue", simulate=False).stations) == 1


def test_a_priority_is_no_separate_queue():
    fit = sojourn.fit(log_of("4"), unit="min", simulate=False)
    assert fit.stations["Service"].staffing.servers == [4]
