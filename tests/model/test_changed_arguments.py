"""A change may name one argument of a distribution or a timetable."""

import pytest

import sojourn
from sojourn.errors import InputError
from sojourn.formats.model_file import to_data
from support import model

DESK = model("""
parameters: {talk: "lognormal(mean=4, sd=2)"}
sources: {In: {interarrival: exponential(mean=5), to: Desk}}
stations: {Desk: {service: talk, servers: "timetable([1, 2], every=60)"}}
""")


def test_the_other_arguments_stay_as_they_were():
    changes = {"parameters.talk.mean": 3, "In.interarrival.mean": "2 * 4", "Desk.servers.every": 30}
    data = to_data(sojourn.changed(DESK, changes))
    assert data["parameters"]["talk"] == "lognormal(mean=3, sd=2)"
    assert data["sources"]["In"]["interarrival"] == "exponential(mean=2 * 4)"
    assert data["stations"]["Desk"]["servers"] == "timetable([1, 2], every=30)"


def test_a_sweep_of_a_mean_gives_what_theory_does():
    queue = sojourn.changed(DESK, {"Desk.service": "exponential(mean=1)", "Desk.servers": 1})
    sweep = sojourn.sweep(queue, {"Desk.service.mean": [1, 2]}, precision="5%", seed=1, jobs=1)
    busy = [point.estimates["Desk.utilization"].value for point in sweep.points]
    assert busy == pytest.approx([0.2, 0.4], rel=0.05)


def test_an_argument_that_is_not_written_is_refused():
    with pytest.raises(InputError, match=r"no such argument.*mean"):
        sojourn.changed(DESK, {"In.interarrival.maen": 3})
