"""Whatever a log of cases holds, it gives a model that runs, or a refusal in words."""

import os
import re

import numpy as np
import pandas
import pytest

import sojourn
from sojourn.errors import OverloadedError

LOGS = 12 * int(os.environ.get("SOJOURN_FUZZ", "1"))
NAMES = ["A", "Before A", "Split", "b: {c}", "exit", "Ä 1", "7", "A team", "working_hours"]


def odd_log(seed):
    rng = np.random.default_rng(seed)
    cases, steps = rng.choice([3, 12, 80]), rng.permutation(NAMES)[: rng.integers(1, 6)]
    gap, work, between = rng.choice([60, 3600, 86400], 3) * rng.choice([0, 1, 1, 1], 3) + [60, 0, 0]
    overlap, in_turn, people = rng.random() < 0.3, rng.random() < 0.5, rng.choice([1, 3, 30])
    rows = []
    for case, now in enumerate(np.cumsum(rng.exponential(gap, cases))):
        for step in steps if in_turn else rng.choice(steps, rng.integers(1, 7)):
            ready, start = now, now + rng.exponential(between) * rng.integers(2)
            end = start + rng.exponential(work) * (rng.random() < 0.9)
            now = ready if overlap and rng.random() < 0.5 else end
            rows.append((case, step, f"P{rng.integers(people)}", "xy"[case % 2], ready, start, end))
    names = ["case", "activity", "resource", "class", "arrival", "start", "end"]
    log, step = pandas.DataFrame(rows, columns=names), rng.choice([1, 60, 3600])
    is_dated = rng.random() < 0.8
    for name in names[-3:]:
        log[name] = log[name] // step * step
        if is_dated:
            log[name] = pandas.Timestamp("2024-03-04") + pandas.to_timedelta(log[name], "s")
    for name in ("resource", "end"):
        log.loc[rng.random(len(log)) < rng.choice([0, 0.1]), name] = None
    dropped = {"resource": 0.3, "class": 0.7, "arrival": 0.7, "start": 0.15, "case": 0.1}
    return log.drop(columns=[name for name, share in dropped.items() if rng.random() < share])


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(LOGS))
def test_an_odd_log_gives_a_model_or_a_refusal(seed):
    try:
        fit = sojourn.fit(odd_log(seed), simulate=False)
    except (sojourn.InputError, OverloadedError) as error:
        assert re.search("a rate needs|arrival time|AM or PM|would be overloaded", str(error))
        return
    assert str(fit) and set(fit.stations) <= set(fit.model.stations)
    assert all(0 <= delay.share <= 1 for delay in fit.process.delays.values())
