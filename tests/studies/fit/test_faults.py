"""Faults that real logs have, each of which would move the fitted model a long way."""

import numpy as np
import pandas
import pytest

import sojourn

DAY = pandas.Timedelta(days=1)


@pytest.fixture
def log():
    rng = np.random.default_rng(1)
    seconds = np.sort(rng.integers(3, size=600) * 86400 + rng.integers(9 * 3600, 17 * 3600, 600))
    start = pandas.Timestamp("2024-03-04") + pandas.to_timedelta(seconds, "s")
    end = start + pandas.to_timedelta(rng.integers(60, 300, 600), "s")
    return pandas.DataFrame(
        {"arrival": start, "start": start, "end": end, "agent": rng.choice(list("ABCDEF"), 600)}
    )


def calls_and_service(frame):
    result = sojourn.run(sojourn.fit(frame, simulate=False).model, seed=1, replications=40, jobs=1)
    return result["Service.arrivals"].value, result["Service.busy_time"].value / result[
        "Service.arrivals"
    ].value


def with_stray_day(log):
    stray = log.iloc[[5]].copy()
    stray[["arrival", "start", "end"]] += 5 * DAY
    return pandas.concat([log, stray])


def with_late_end(log):
    log.loc[7, "end"] += DAY
    return log


def with_repeats(log):
    return pandas.concat([log.assign(id=log.index)] * 2)


@pytest.mark.parametrize("spoil", [with_stray_day, with_late_end, with_repeats])
def test_the_load_is_that_of_the_clean_log(log, spoil):
    assert calls_and_service(spoil(log)) == pytest.approx((200, 180), rel=0.05)


def test_a_duration_that_is_the_whole_stay_is_pointed_out(log):
    stays = (log["end"] - log["start"]).dt.total_seconds() + 60
    notes = sojourn.fit(log.assign(duration=stays), unit="s", simulate=False).notes
    assert any("differs from end minus start" in note for note in notes)
