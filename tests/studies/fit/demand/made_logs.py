"""Logs from known processes, and a replay that owes nothing to the simulator. Times are seconds."""

import heapq

import numpy as np
import pandas

import sojourn

HOUR, DAY = 3600, 86400
MONDAY = pandas.Timestamp("2024-03-04")


def fitted(times, service=None, columns=None, **options):
    log = {"arrival": MONDAY + pandas.to_timedelta(np.round(times, 3), "s"), **(columns or {})}
    if service is not None:
        log["duration (s)"] = service
    return sojourn.fit(pandas.DataFrame(log), simulate=False, **options)


def simulated(fit, replications=10, **options):
    return sojourn.run(fit.model, seed=1, jobs=1, replications=replications, **options)


def replayed_wait(times, service, servers):
    free, total = [0.0] * servers, 0.0
    for arrival, time in zip(times.tolist(), service.tolist(), strict=True):
        start = max(arrival, free[0])
        total += start - arrival
        heapq.heapreplace(free, start + time)
    return total / len(times)


def steady(rng, count, gap=1.0):
    return np.cumsum(rng.exponential(gap, count))


def office(rng, volumes, opens=8, closes=18):
    """Random arrivals in working hours, with these mean volumes on successive days."""
    days = np.repeat(np.arange(len(volumes)), rng.poisson(volumes))
    return np.sort(days * DAY + rng.uniform(opens, closes, len(days)) * HOUR)


def in_office_hours(times):
    days, rest = np.divmod(times, 10 * HOUR)
    return (days * DAY + 8 * HOUR + rest)[days < days[-1]]


def switching(rng, span, rates, shortest, longest):
    now, level, times = 0.0, 0, []
    while now < span:
        level = (level + rng.integers(1, len(rates))) % len(rates)
        length = rng.uniform(shortest[level], longest[level])
        times.append(now + length * rng.random(rng.poisson(rates[level] * length)))
        now += length
    return np.sort(np.concatenate(times))


def clustered(rng, leaders, followers, delay):
    counts = rng.poisson(followers, len(leaders))
    later = np.repeat(leaders, counts) + rng.exponential(delay, counts.sum())
    return np.sort(np.append(leaders, later))


def appointments(rng, days, lateness, attendance):
    slots = (np.arange(days)[:, None] * DAY + 9 * HOUR + np.arange(32) * 900).ravel()
    kept = slots[rng.random(len(slots)) < attendance]
    return np.sort(kept + lateness * rng.normal(size=len(kept)))
