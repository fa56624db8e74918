"""Each column of times has its own precision, and none of them bends the model."""

import numpy as np
import pandas
import pytest
from studies.fit.generated.test_kinds_of_roughness import MONDAY, desk, fitted

ROLES = {"a": "arrival", "s": "start", "e": "end", "w": "wait", "d": "service"}


@pytest.fixture(scope="module")
def visits():
    return desk(6, 0.8, days=2)


def columns(visits, layout, to_step=np.floor):
    """A capital letter is a column in whole minutes. The others are in seconds."""
    found = {"agent": visits.server}
    for letter in layout:
        role, step = ROLES[letter.lower()], 60 if letter.isupper() else 1
        if role in ("wait", "service"):
            found[f"{role} time (s)"] = (visits[role] / step).round() * step
        else:
            found[role] = MONDAY + pandas.to_timedelta(to_step(visits[role] / step) * step, "s")
    return found


@pytest.mark.parametrize(
    ("layout", "to_step"),
    [(own, how) for own in ("ASe", "aSe", "Ase", "asE", "AsE") for how in (np.floor, np.round)]
    + [(own, np.floor) for own in ("Awd", "Swd", "Aed", "Aew", "aSd", "ASEwd", "ASEWD")],
)
def test_the_times_and_the_station_come_back(visits, layout, to_step):
    fit = fitted(columns(visits, layout, to_step))
    station, staffing = fit.stations["Service"], fit.stations["Service"].staffing
    assert station.service.mean == pytest.approx(visits.service.mean(), abs=2)
    assert station.wait == pytest.approx(visits.wait.mean(), abs=2)
    assert (staffing.servers, staffing.unavailable, staffing.ring) == ([6], None, None)
    assert station.order.discipline == "fifo"
    assert fit.sources["Arrivals"].is_poisson and not fit.sources["Arrivals"].batches


def test_two_fine_columns_keep_their_precision(visits):
    service = fitted(columns(visits, "Ase")).stations["Service"].service
    assert service.sd == pytest.approx(visits.service.std(), rel=0.002)


@pytest.mark.parametrize("layout", ["ASe", "Awd"])
def test_a_real_pause_keeps_its_length(layout):
    visits = desk(4, 0.75, days=3, unavailable=40)
    pause = fitted(columns(visits, layout)).stations["Service"].staffing.unavailable
    assert pause.mean == pytest.approx(40, rel=0.2)


def test_ringing_is_not_taken_for_a_queue_under_a_coarse_clock():
    staffing = fitted(columns(desk(30, 0.5, min_wait=10), "ASE")).stations["Service"].staffing
    assert staffing.servers == [30] and staffing.ring.mean == pytest.approx(10, rel=0.25)


@pytest.mark.parametrize("exact", ["arrival", "start"])
def test_times_that_are_on_the_minute_by_design_stay_as_they_are(exact):
    rng = np.random.default_rng(1)
    arrival = np.cumsum(rng.exponential(600, 500))
    on_the_dot = np.ceil(arrival / 60) * 60
    times = {"arrival": arrival, "start": on_the_dot}
    if exact == "arrival":
        times = {"arrival": on_the_dot, "start": on_the_dot + rng.exponential(5, 500)}
    times["end"] = times["start"] + rng.exponential(200, 500)
    log = {role: MONDAY + pandas.to_timedelta(own.round(), "s") for role, own in times.items()}
    station = fitted(log).stations["Service"]
    assert station.wait == pytest.approx(np.mean(times["start"] - times["arrival"]), abs=0.5)
    assert station.service.mean == pytest.approx(np.mean(times["end"] - times["start"]), abs=0.5)
