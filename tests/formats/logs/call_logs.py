"""A made-up call centre whose true figures are known, to be exported in many forms."""

import functools
import heapq

import numpy as np
import pandas
import pytest

from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.log import read_log
from sojourn.formats.logs.opening import open_table
from sojourn.io.tables.questions import AmbiguityError

MONDAY = pandas.Timestamp("2024-03-18")


def calls(menu=0, hold=0, wrap=0, ring=0):
    """Three days from 8:00 to 18:00, with four agents. Each argument is a mean, in seconds."""
    return _calls(menu, hold, wrap, ring).copy()


@functools.cache
def _calls(*means):
    rng, count = np.random.default_rng(1), 1200
    arrival = np.sort(
        rng.integers(3, size=count) * 86400 + rng.integers(8 * 3600, 18 * 3600, count)
    )
    menu, hold, wrap, ring = (np.ceil(rng.exponential(mean, count)) for mean in means)
    hold *= rng.random(count) < 0.4
    talk, patience = np.ceil(rng.exponential(280, count)), np.ceil(rng.exponential(300, count))
    queued, start, agent = arrival + menu, np.full(count, np.nan), np.full(count, None)
    free = [(0.0, f"A{number}") for number in range(4)]
    for row in np.argsort(queued, kind="stable"):
        if free[0][0] <= queued[row] + patience[row]:
            start[row], agent[row] = max(free[0][0], queued[row]) + ring[row], free[0][1]
            heapq.heapreplace(free, (start[row] + talk[row] + hold[row] + wrap[row], agent[row]))
    served = ~np.isnan(start)
    end = np.where(served, start + talk + hold, queued + patience)
    moments = {"arrival": arrival, "queued": queued, "start": start, "end": end}
    lengths = {"talk": talk, "hold": hold, "wrap": wrap, "ring": ring, "service": talk + hold}
    return pandas.DataFrame(
        {name: MONDAY + pandas.to_timedelta(seconds, "s") for name, seconds in moments.items()}
        | {name: np.where(served, seconds, np.nan) for name, seconds in lengths.items()}
        | {"menu": menu, "wait": np.fmin(start, end) - queued, "stay": end - arrival}
        | {"served": served, "outcome": np.where(served, "answered", "abandoned"), "agent": agent}
    )


def plain_log():
    return calls()[["arrival", "start", "end", "outcome", "agent"]]


def clock(moments, form="%H:%M:%S"):
    return moments.dt.strftime(form)


def as_clock(seconds):
    return clock(MONDAY + pandas.to_timedelta(seconds.fillna(0), "s"))


def read(log, notes=None, **options):
    choices = Choices.of(options)
    table = open_table(pandas.DataFrame(log) if isinstance(log, dict) else log, choices)
    return read_log(table, choices, [] if notes is None else notes)


def question(log, **options):
    with pytest.raises(AmbiguityError) as caught:
        read(log, **options)
    return caught.value.question


def assert_true_to(truth, log, exactly=1e-9):
    """Call by call: when it came, how it ended, its wait and its service."""
    visits = log.visits
    assert len(visits) == len(truth)
    since = (truth.arrival - truth.arrival[0]).dt.total_seconds()
    assert visits.arrival - visits.arrival[0] == pytest.approx(since, abs=exactly)
    assert visits.arrival[0] % 86400 == pytest.approx((truth.arrival[0] - MONDAY).seconds)
    assert (visits.served.sum(), visits.abandoned.sum()) == (
        truth.served.sum(),
        (~truth.served).sum(),
    )
    for found, true in ((visits.wait, truth.wait), (visits.service, truth.service)):
        assert np.sort(found) == pytest.approx(np.sort(true), abs=exactly, nan_ok=True)
