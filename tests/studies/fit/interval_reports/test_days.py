"""Reports of centres whose workings are known give those workings back, and plans that hold."""

import heapq
import json
import math
from pathlib import Path

import numpy as np
import pandas
import pytest

import sojourn
from support import command

SHAPE = np.array([20, 35, 50, 60, 55, 45, 30, 15.0])  # calls in each half hour from 09:00
AGENTS = np.array([4, 6, 9, 10, 9, 8, 6, 4])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def history(days, weekdays=(1,) * 7, day_sd=0.0, handle=240.0, seed=1):
    """Counts and mean handle times, from Monday 4 March 2024. Empty intervals have no row."""
    generator, rows = np.random.default_rng(seed), []
    for day in range(days):
        busy = generator.gamma(day_sd**-2, day_sd**2) if day_sd else 1.0
        counts = generator.poisson(SHAPE * weekdays[day % 7] * busy)
        for index in np.flatnonzero(counts):
            mean = generator.exponential(np.resize(handle, 8)[index], counts[index]).mean()
            start = pandas.Timestamp("2024-03-04 09:00") + pandas.Timedelta(
                days=day, minutes=30 * index
            )
            rows.append((start, counts[index], round(mean)))
    return pandas.DataFrame(rows, columns=["Interval", "Offered", "AHT"])


def worked(days, away=0, patience=120.0, seed=1):
    """A centre simulated call by call, apart from the engine. `away` agents are only logged in."""
    generator, calls = np.random.default_rng(seed), []
    for day in range(days):
        starts = np.repeat(np.arange(8), generator.poisson(np.full(8, 55)))
        free = [0.0] * 9
        for at in np.sort(1800 * (starts + generator.random(len(starts)))):
            wait, limit = max(free[0] - at, 0.0), generator.exponential(patience)
            length = generator.lognormal(math.log(240) - math.log(2) / 2, math.sqrt(math.log(2)))
            if wait <= limit:
                heapq.heapreplace(free, at + wait + length)
            outcome = (wait, length, np.nan) if wait <= limit else (np.nan, np.nan, limit)
            calls.append((day * 86400 + at // 1800 * 1800, *outcome, wait <= min(limit, 20)))
    groups = pandas.DataFrame(calls, columns=["at", "wait", "length", "left", "soon"]).groupby("at")
    report = pandas.DataFrame(
        {
            "Offered": groups.size(),
            "Abandoned": groups["left"].count(),
            "AHT": groups["length"].mean().round(),
            "ASA": groups["wait"].mean().round(1),
            "Avg abandon time": groups["left"].mean().round(1),
            "Service level 20s (%)": (100 * groups["soon"].mean()).round(1),
            "Agents staffed": 9 + away,
        }
    )
    report.insert(
        0, "Interval", pandas.Timestamp("2024-03-04 09:00") + pandas.to_timedelta(report.index, "s")
    )
    return report.reset_index(drop=True)


def queue_of(frame, **options):
    return sojourn.fit(frame, simulate=False, **options).interval_report.queues[0]


@pytest.mark.parametrize("ranges", [False, True], ids=["interval-report", "interval-ranges"])
def test_fifty_calls_in_each_half_hour_are_800_a_day(ranges):
    lines = ["Date,Interval,Calls,AHT" if ranges else "Date,Time,Calls,Handle time (s)"]
    for day in range(4, 9):
        for half in range(18, 34):
            start, end = (f"{own // 2:02}:{own % 2 * 30:02}" for own in (half, half + 1))
            lines.append(f"2024-03-{day:02},{start}{f'-{end}' * ranges},50,240")
    Path("report.csv").write_text("\n".join(lines))
    outcome = command("fit", "report.csv", "--jobs", 1)
    assert outcome.status == 0
    assert outcome.out.startswith("Not tested")
    result = sojourn.run(sojourn.load("report.yaml"), seed=1, replications=50, jobs=1)
    assert result["Agents.arrivals"].value == pytest.approx(800, rel=0.02)
    assert result["Agents.response"].value == pytest.approx(4, rel=0.02)


def test_alike_weekdays_give_one_plain_day():
    found = sojourn.fit(history(28, (1, 1, 1, 1, 1, 0, 0)))
    (queue,) = found.interval_report.queues
    assert queue.calls == pytest.approx(SHAPE, abs=5)
    assert (queue.day_sd, queue.interval_sd, queue.handle_times) == (0, 0, [])
    assert found.period.days == 20


@pytest.mark.parametrize("days", [6, 7, 42])
def test_weekdays_that_differ_give_a_week(days):
    found = sojourn.fit(history(days, (1.3, 1, 1, 1, 1, 0.3, 0)))
    calls = np.resize([*found.interval_report.queues[0].calls, *[0] * 40], (6, 48)).sum(axis=1)
    assert calls[[1, 5]] / SHAPE.sum() == pytest.approx([1, 0.3], rel=0.15)
    assert days < 42 or calls[0] / SHAPE.sum() == pytest.approx(1.3, abs=0.06)
    assert (found.period.labels[0], found.period.labels[-1]) == ("Mon 09:00", "Sat 12:30")


def test_the_models_days_are_as_busy_and_as_quiet_as_the_reports():
    report = history(120, day_sd=0.2)
    model = sojourn.fit(report).model
    result = sojourn.run(model, seed=1, replications=300, jobs=1, keep_replications=True)
    days = report.groupby(report["Interval"].dt.date)["Offered"].sum()
    arrivals = result.replication_frame()["Agents.arrivals"]
    assert arrivals.mean() == pytest.approx(days.mean(), rel=0.04)
    assert arrivals.std() == pytest.approx(days.std(), rel=0.15)


def test_handle_times_follow_the_time_of_day_and_keep_their_weighted_mean():
    means = [200, 200, 240, 240, 240, 300, 300, 360]
    report = history(40, handle=means)
    queue = queue_of(report)
    assert 60 * np.array(queue.handle_times) == pytest.approx(means, rel=0.1)
    overall = np.average(report["AHT"], weights=report["Offered"])
    assert 60 * np.average(queue.handle_times, weights=queue.calls) == pytest.approx(overall, 1e-3)


def test_an_interval_with_no_row_is_empty_only_where_it_could_be():
    quiet = history(100, (0.05,) * 7)
    assert len(quiet) < 700
    assert sum(queue_of(quiet).calls) == pytest.approx(quiet["Offered"].sum() / 100, rel=0.011)
    cut = history(5).drop(index=[0, 1, 2, 3, 12, 38, 39])
    by_time = cut.groupby(cut["Interval"].dt.time)["Offered"].mean()
    assert queue_of(cut).calls == pytest.approx(by_time.tolist(), rel=0.04)


def test_days_with_no_dates_follow_one_another():
    report = history(10)
    undated = report.assign(Interval=report["Interval"].dt.strftime("%H:%M"))
    assert queue_of(undated).calls == queue_of(report).calls


def around_the_clock(first, zone=None):
    starts = pandas.date_range(first, periods=24 * 14, freq="h", tz="Europe/Paris")
    frame = pandas.DataFrame({"Interval": starts, "Calls": 10 + starts.hour, "AHT": 240})
    return frame.assign(Interval=starts.tz_convert(zone) if zone else starts.tz_localize(None))


@pytest.mark.parametrize("first", ["2024-03-25", "2024-10-21"])
@pytest.mark.parametrize("zone", [None, "UTC", "Europe/Paris"])
def test_the_clocks_may_change(first, zone):
    options = {"timezone": "Europe/Paris"} if zone == "UTC" else {}
    found = sojourn.fit(around_the_clock(first, zone), **options)
    assert found.interval_report.queues[0].calls == pytest.approx(list(range(10, 34)), abs=0.01)
    assert found.interval_report.repeats


def test_one_day_around_the_clock_runs_on_into_the_next():
    found = sojourn.fit(around_the_clock("2024-03-06").head(24))
    assert (found.interval_report.repeats, len(found.period.labels)) == (True, 24)


@pytest.mark.parametrize("midnight", ["24:00", "00:00"])
def test_the_last_interval_may_end_at_midnight(midnight):
    ends = [*(f"{hour}:00" for hour in range(1, 24)), midnight]
    rows = [
        (day, end, 10 + at, 240)
        for day in ("2024-03-04", "2024-03-05")
        for at, end in enumerate(ends)
    ]
    frame = pandas.DataFrame(rows, columns=["Date", "Time", "Calls", "AHT"])
    columns = {} if midnight == "24:00" else {"end": "Time"}
    assert queue_of(frame, kind="forecast", columns=columns).calls == list(range(10, 34)) * 2


@pytest.mark.parametrize(
    "change",
    [
        lambda report: report.rename(columns={"Offered": "Forecast calls"}),
        lambda report: report.assign(Offered=report["Offered"] + 0.25),
    ],
)
def test_a_forecast_stands_as_it_is(change):
    report = change(history(3))
    found = sojourn.fit(report)
    (queue,) = found.interval_report.queues
    assert [own for own in queue.calls if own] == report.iloc[:, 1].tolist()
    handles = [60 * own for own, n in zip(queue.handle_times, queue.calls, strict=True) if n]
    assert handles == pytest.approx(report["AHT"].tolist())
    assert "It is a forecast, because" in found.interval_report.assumed[0]


def test_the_date_on_which_a_report_is_read_never_chooses_its_plan():
    report = history(3)
    later = report.assign(Interval=report["Interval"] + pandas.Timedelta(weeks=5200))
    with pytest.raises(sojourn.InputError, match="still to come"):
        sojourn.fit(later)
    for kind in ("forecast", "history"):
        assert queue_of(later, kind=kind).calls == queue_of(report, kind=kind).calls


def test_patience_comes_from_the_waits_and_the_model_gives_them_back():
    report = worked(30)
    found = sojourn.fit(report)
    assert found.interval_report.queues[0].patience == pytest.approx(2, rel=0.07)
    assert queue_of(report.drop(columns="Avg abandon time")).patience == pytest.approx(2, rel=0.07)
    assert found.verdict.outcome == "fit"
    for own in found.comparison.values():
        assert own.simulated.value == pytest.approx(own.log, rel=0.15)
    assert len(found.comparison) == 3


def test_agents_who_are_logged_in_but_away_fail_the_test():
    worked(30, away=3).to_csv("report.csv", index=False)
    outcome = command("fit", "report.csv", "--json")
    verdict = json.loads(outcome.out)["verdict"]
    assert (outcome.status, verdict["outcome"]) == (4, "unfit")
    share = verdict["subjects"]["Agents"]["missing"][0].split("%")[0].split()[-1]
    assert int(share) == pytest.approx(25, abs=4)
    assert Path("report.yaml").read_text().startswith("# Not fit to plan with")


def test_agents_who_could_not_have_coped_are_not_written():
    found = sojourn.fit(worked(3).assign(**{"Agents staffed": 3}))
    assert found.verdict.outcome == "unfit"
    assert "servers: inf" in found.text


def test_a_saved_fit_shows_the_same():
    worked(3).to_csv("report.csv", index=False)
    outcome = command("fit", "report.csv", "--json", "--report", "a.html", "--xlsx", "a.xlsx")
    Path("fit.json").write_text(outcome.out)
    assert command("report", "fit.json", "-o", "b.html").status == 0
    assert Path("a.html").read_text() == Path("b.html").read_text()


def test_one_week_whose_days_differ_is_planned_day_by_day():
    report = history(5, weekdays=(1.4, 1.1, 1, 0.9, 0.6, 0, 0))
    fit = sojourn.fit(report, kind="history")
    calls = np.pad(fit.interval_report.queues[0].calls, (0, 40)).reshape(5, 48).sum(axis=1)
    assert (
        calls.round().tolist()
        == report.groupby(report["Interval"].dt.day)["Offered"].sum().tolist()
    )
    assert fit.model.run.first_day == "Monday" and "export several" in str(fit)
    assert sojourn.fit(history(5), kind="history").interval_report.first_day is None


def test_the_reports_agents_answer_those_who_are_waiting_when_the_lines_close():
    report = history(14, weekdays=(1, 1, 1, 1, 0.5, 0, 0)).assign(Agents=8)
    result = sojourn.run(sojourn.fit(report, kind="history").model, replications=20, seed=1, jobs=1)
    assert result["Agents.wait_max"].high < 120 and result["Agents.abandoned"].value == 0
