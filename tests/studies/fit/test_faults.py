"""Faults that real logs have, each of which would move the fitted model a long way."""

import numpy as np
import pandas
import pytest
from formats.logs.call_logs import calls, clock, plain_log

import sojourn
from sojourn.statistics.measuring.address import Address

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


def with_blank_outcomes(log):
    return log.assign(outcome=log.outcome.where(log.index % 3 > 0))


def with_twelve_hour_clock(log):
    clocks = {name: clock(log[name], "%I:%M:%S") for name in ("arrival", "start", "end")}
    return log.assign(date=log.arrival.dt.date, **clocks)


@pytest.mark.parametrize(
    "export",
    [
        with_blank_outcomes,
        with_twelve_hour_clock,
        lambda log: log.replace("abandoned", "Abandoned in queue"),
        lambda log: log.rename(columns={"arrival": "Start Time", "start": "Answer Time"}),
    ],
)
def test_the_model_is_that_of_the_clean_log(export):
    clean, spoilt = (sojourn.fit(log, simulate=False) for log in (plain_log(), export(plain_log())))
    assert spoilt.model == clean.model


def test_cases_that_end_early_on_quiet_days_are_kept():
    rows = []
    for case in range(100):
        day, steps = case // 5 * 2 + (case % 5 == 4), 1 if case % 5 == 4 else 10
        first = pandas.Timestamp("2024-03-04 09:00") + day * DAY + case % 5 * DAY / 12
        rows += [(case, f"Step{step}", first + step * DAY / 144) for step in range(steps)]
    log = pandas.DataFrame(rows, columns=["case", "activity", "start"])
    found = sojourn.fit(log.assign(end=log.start + DAY / 144), simulate=False)
    assert sum(source.count for source in found.sources.values()) == 100
    assert found.stations["Step0"].onward.to["exit"] == pytest.approx(0.2)


@pytest.mark.parametrize("weeks", [0, 2])
def test_nights_and_weekends_are_not_idle_time(weeks):
    log, name = plain_log(), 'Desk: "A" #1' if weeks else "Service"
    moments = ["arrival", "start", "end"]
    later = (log.assign(**(log[moments] + 7 * week * DAY)) for week in range(weeks + 1))
    fit = sojourn.fit(pandas.concat(later, ignore_index=True).assign(station=name), simulate=False)
    result = sojourn.run(fit.model, seed=1, replications=40, jobs=1)
    work = (log.end - log.start).sum() / pandas.Timedelta(hours=1)
    # Four agents for three days of ten hours, and a few minutes to finish.
    assert result[Address(name, "utilization")].value == pytest.approx(work / 120, rel=0.03)
    assert bool(fit.period.week) == bool(weeks)


def test_staffing_names_the_ringing_that_no_agent_can_shorten():
    log = calls(ring=60)[["arrival", "start", "end", "outcome", "agent", "ring"]]
    model = sojourn.fit(log, unit="s", simulate=False).model
    with pytest.raises(sojourn.NoAnswerError, match=r"Service\.min_wait holds up"):
        sojourn.staff(model, require="service_level>=80%", target_wait="20s", every="2h", jobs=1)
