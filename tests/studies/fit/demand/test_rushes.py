"""An incident is kept out of the bursts, and nothing else is."""

import heapq

import numpy as np
import pandas
import pytest
from studies.fit.demand.made_logs import (
    DAY,
    HOUR,
    MONDAY,
    office,
    replayed_wait,
    simulated,
    steady,
    switching,
)

import sojourn


def queued(times, service, patience, servers):
    """The fit of such a queue's log, with its mean wait and the share who gave up."""
    free, start = [0.0] * servers, np.full(len(times), np.nan)
    for job, arrival in enumerate(times):
        if free[0] <= arrival + patience[job]:
            start[job] = max(arrival, free[0])
            heapq.heapreplace(free, start[job] + service[job])
    end = np.where(np.isnan(start), times + patience.clip(0), start + service)
    moments = {"arrival": times, "start": start, "end": end}
    log = {name: MONDAY + pandas.to_timedelta(own.round(3), "s") for name, own in moments.items()}
    fit = sojourn.fit(pandas.DataFrame(log), simulate=False, servers=servers)
    return fit, np.nanmean(start - times), np.isnan(start).mean()


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_callers_who_leave_a_full_queue_at_once_are_part_of_its_burst(rng):
    times = switching(rng, 6000, [0.7, 8], [100, 20], [300, 60])
    patience = rng.exponential(6, len(times)) * (rng.random(len(times)) < 0.5)
    fit, wait, lost = queued(times, rng.exponential(1, len(times)), patience, 3)
    result = simulated(fit, replications=20)
    assert result["Service.wait"].value == pytest.approx(wait, rel=0.15)
    assert result["Service.abandon_fraction"].value == pytest.approx(lost, rel=0.1)


@pytest.mark.parametrize("count", [4400, 9000])
def test_short_jobs_at_night_make_no_bursts(rng, count):
    times = steady(rng, count, 40)
    service = rng.exponential(np.where(times % DAY < 8 * HOUR, 20, 130))
    fit, _, _ = queued(times, service, np.full(count, np.inf), 4)
    assert fit.sources["Arrivals"].is_poisson


@pytest.mark.parametrize(("service", "patience"), [(8, 400), (200, -np.inf)])
def test_an_incident_is_no_burst_but_its_calls_stay_in_the_rates(rng, service, patience):
    usual, rush = office(rng, [600] * 10), 3 * DAY + rng.uniform(13, 13.5, 300) * HOUR
    times = np.sort(np.append(usual, rush))
    is_rush = np.isin(times, rush)
    services = rng.exponential(np.where(is_rush, service, 200))
    patiences = np.where(is_rush, patience, rng.exponential(400, len(times)))
    fit, _, _ = queued(times, services, patiences, 5)
    assert fit.sources["Arrivals"].is_poisson and not fit.period.busyness
    arrivals = simulated(fit, replications=40)["Service.arrivals"].value
    assert arrivals == pytest.approx(len(times) / 10, rel=0.02)


@pytest.mark.parametrize(
    ("rushes", "size", "length"), [(1, 2000, 2), (3, 100, 2), (10, 200, 2), (40, 100, 15)]
)
def test_rushes_of_short_jobs_are_no_rushes_of_usual_ones(rng, rushes, size, length):
    usual = office(rng, [600] * 10)
    begins = rng.integers(0, 10, rushes) * DAY + rng.uniform(8, 16, rushes) * HOUR
    short = (begins[:, None] + rng.uniform(0, 3 * size, (rushes, size))).ravel()
    times = np.sort(np.append(usual, short))
    services = rng.exponential(np.where(np.isin(times, short), length, 200))
    fit, _, _ = queued(times, services, np.full(len(times), np.inf), 5)
    means = np.where(np.isin(times, short), length, services[np.isin(times, usual)].mean())
    wait = np.mean([replayed_wait(times, rng.exponential(means), 5) for _ in range(10)])
    assert fit.sources["Arrivals"].is_poisson and not (fit.period.week or fit.period.busyness)
    assert fit.sources["Arrivals in rushes"].count == pytest.approx(len(short), rel=0.1)
    result = simulated(fit, replications=150)
    assert result["Service.wait"].value == pytest.approx(wait, rel=0.25)
    assert result["Service.arrivals"].value == pytest.approx(len(times) / 10, rel=0.05)
