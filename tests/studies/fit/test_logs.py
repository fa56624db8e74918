"""Small logs worked by hand, in the forms that people save them."""

import io
import json

import numpy as np
import pandas
import pytest

import sojourn
from sojourn import limits
from sojourn.studies.common.page import as_words
from support import command

# Served: waits 0, 120, 0, 60 and services 180, 240, 600, 60. One gave up after 90. The third ends
# after midnight.
CLEAN = """arrival,start,end,outcome
2024-03-13 09:00:00,2024-03-13 09:00:00,2024-03-13 09:03:00,answered
2024-03-13 09:01:00,2024-03-13 09:03:00,2024-03-13 09:07:00,answered
2024-03-13 23:55:00,2024-03-13 23:55:00,2024-03-14 00:05:00,answered
2024-03-13 23:59:00,,2024-03-14 00:00:30,abandoned
2024-03-14 10:00:00,2024-03-14 10:01:00,2024-03-14 10:02:00,answered
"""
MOMENTS = ["arrival", "start", "end"]


def table():
    return pandas.read_csv(io.StringIO(CLEAN), parse_dates=MOMENTS)


def with_lengths(size):
    log = table()
    wait = (log.start.fillna(log.end) - log.arrival).dt.total_seconds()
    return log[["arrival", "outcome"]].assign(
        wait=wait / size, duration=(log.end - log.start).dt.total_seconds() / size
    )


def with_clock_times():
    log = table()
    clocks = {name: log[name].dt.strftime("%H:%M:%S").fillna("0:00:00") for name in MOMENTS}
    return log.assign(date=log.arrival.dt.strftime("%Y%m%d"), **clocks)


def in_zones(*zones):
    log = table()
    for name in MOMENTS:
        local = log[name].dt.tz_localize("Europe/Paris")
        log[name] = [moment.tz_convert(zones[row % len(zones)]) for row, moment in enumerate(local)]
    return log


@pytest.fixture
def fit(tmp_path):
    def fitted(text, **options):
        (tmp_path / "log.csv").write_bytes(text.encode())
        return sojourn.fit(tmp_path / "log.csv", **{"simulate": False} | options)

    return fitted


def refusal(fit, text, **options):
    with pytest.raises(sojourn.InputError) as caught:
        fit(text, **options)
    return str(caught.value)


def test_the_figures_of_a_small_log(fit):
    found = fit(CLEAN)
    station = found.stations["Service"]
    assert (station.service.mean, station.wait) == (270, 45)
    assert (station.patience.mean, station.patience.naive_mean) == (180 + 90, 90)
    assert found.period.days == 2
    hourly = {
        hour: rate * 3600 for hour, rate in enumerate(found.sources["Arrivals"].rates) if rate
    }
    assert hourly == pytest.approx({9: 1, 10: 0.5, 23: 1})


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("\ufeffCalls in March\r\n\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n;;;\r\n"), {}),
        (
            CLEAN.replace(
                "arrival,start,end,outcome", " Arrival Time ,START_TIME,Ended at,Outcome"
            ),
            {},
        ),
        (
            CLEAN.replace("arrival,start,end,outcome", "a,b,c,d"),
            {"arrival": "a", "start": "b", "end": "c", "outcome": "d"},
        ),
        (
            CLEAN.replace("answered", "Y").replace("abandoned", "N"),
            {"served": "Y", "abandoned": "n"},
        ),
        (table()[::-1].to_csv(sep="\t"), {}),
        (table().drop(columns="outcome").to_csv(), {}),
        (table().to_csv(date_format="%m/%d/%Y %I:%M:%S %p"), {}),
        (with_clock_times().to_csv(), {}),
        (with_lengths(1).to_csv(sep=";", decimal=","), {"unit": "s"}),
        (
            with_lengths(60)
            .rename(columns={"wait": "Wait (min)", "duration": "duration_minutes"})
            .to_csv(),
            {},
        ),
        (table().assign(duration=with_lengths(60).duration).to_csv(), {}),
        (in_zones("Europe/Paris").to_csv(), {}),
        (in_zones("UTC", "Asia/Tokyo").to_csv(), {"timezone": "Europe/Paris"}),
    ],
)
def test_a_log_gives_the_same_model_however_it_was_saved(fit, text, options):
    assert fit(text, **options).text == fit(CLEAN).text


def test_a_workbook_and_a_frame_give_the_same_model(fit, tmp_path):
    table().to_excel(tmp_path / "log.xlsx", index=False, startrow=2)
    for source in (tmp_path / "log.xlsx", table()):
        assert (
            sojourn.fit(source, simulate=False).text.split("time_unit")[1]
            == fit(CLEAN).text.split("time_unit")[1]
        )


def test_a_wait_across_the_change_to_summer_time_is_the_time_that_passed(fit):
    rows = [
        "2024-03-31T01:50+01:00,2024-03-31T03:10+02:00,5",
        "2024-03-31T04:00+02:00,2024-03-31T04:00+02:00,5",
    ]
    assert (
        fit("\n".join(["arrival,start,duration", *rows]), unit="min").stations["Service"].wait == 10
    )


def test_patience_is_not_fitted_when_most_who_gave_up_have_no_wait(fit):
    found = fit(CLEAN + "2024-03-14 11:00:00,,,abandoned\n2024-03-14 12:00:00,,,abandoned\n")
    assert found.stations["Service"].patience is None and "doesn't say after how long" in " ".join(
        found.notes
    )


def test_a_night_shift_without_dates_is_one_stretch(fit):
    found = fit("arrival,end\n0:30:00,0:40:00\n23:55:00,0:05:00\n23:00:00,23:10:00\n")
    assert found.stations["Service"].service.mean == 600 and found.period.clock == "23:00"
    assert found.period.closes < 3 * 3600


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (
            CLEAN.replace("2024-03-13", "01/03/2024").replace("2024-03-14", "02/03/2024"),
            {},
            'dates="dmy"',
        ),
        (with_lengths(1).to_csv(), {}, 'unit="s"'),
        (in_zones("UTC", "Asia/Tokyo").to_csv(), {}, "timezone="),
        (CLEAN, {"timezone": "Europe/Paris"}, "no time zone to convert"),
        (in_zones("UTC").to_csv(), {"timezone": "Paris"}, "no time zone 'Paris'"),
        (CLEAN.replace("abandoned", "X"), {}, "abandoned="),
        (
            table()[["start", "end"]].to_csv(header=["a", "b"]),
            {},
            "arrival=. The columns are a and b",
        ),
        (CLEAN, {"wait": "wiat"}, "no column 'wiat'"),
        (CLEAN, {"wait": "start"}, "is a moment"),
        (CLEAN, {"arrival": "outcome"}, "is not a time"),
        (CLEAN, {"where": "outcome=answerd"}, "Did you mean 'answered'?"),
        (CLEAN, {"where": "outcome"}, "not a condition"),
        (CLEAN, {"days": "someday"}, "mon-fri"),
        (CLEAN, {"days": "sat"}, "not on the chosen days (5)"),
        (CLEAN, {"every": "7min"}, "divide a day"),
        (CLEAN, {"every": "1"}, "the limit is 1,440"),
        (CLEAN, {"servers": 0}, "whole number from 1"),
        ("arrival\n1\n2\n", {"days": "mon"}, "no dates"),
        ("arrival\n1\n", {}, "two or more"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused_with_its_cure(fit, text, options, words):
    assert words in refusal(fit, text, **options)


def test_rows_left_out_are_counted_by_reason_and_a_bad_service_is_still_an_arrival(fit):
    extra = [
        "soon,,,answered",
        "1900-01-01 00:00:00,,,answered",
        "2024-03-14 11:00:00,2024-03-14 11:05:00,2024-03-14 11:01:00,answered",
        "2024-03-14 12:00:00,2024-03-14 11:00:00,2024-03-14 12:01:00,answered",
        "2024-03-14 13:00:00,2024-03-14 13:00:00,,answered",
        "2024-03-14 14:00:00,,,test",
    ]
    found = fit(CLEAN + "\n".join(extra), where="outcome!=test")
    assert {entry.reason: (entry.rows, entry.first_line) for entry in found.left_out} == {
        "no readable time": (1, 7),
        "dated years away from the other rows": (1, 8),
        "ends before it starts": (1, 9),
        "starts before it arrives": (1, 10),
        "no readable service time": (1, 11),
        "not where outcome!=test": (1, 12),
    }
    assert (found.rows, found.rows_used, found.sources["Arrivals"].count) == (11, 5, 8)
    assert found.stations["Service"].service.mean == 270


def every_ten_minutes(start, days):
    return pandas.DataFrame(
        {"arrival": pandas.date_range(start, periods=int(144 * days), freq="10min")}
    )


@pytest.mark.parametrize(
    ("days", "count"),
    [
        ("mon-fri", 10),
        ("weekends", 4),
        ("sun-tue", 6),
        ("Wednesday,sat", 4),
        (["2024-03-05..2024-03-12", "tue"], 2),
    ],
)
def test_days_can_be_chosen(days, count):
    found = sojourn.fit(every_ten_minutes("2024-03-04", 14), days=days, simulate=False)
    assert (found.period.days, found.rows_used) == (count, 144 * count)
    assert found.sources["Arrivals"].rates == pytest.approx([1 / 600] * 24)


def test_a_log_that_begins_and_ends_in_mid_day_has_the_right_rates():
    source = sojourn.fit(every_ten_minutes("2024-03-04 15:00", 2.75), simulate=False).sources[
        "Arrivals"
    ]
    assert source.rates == pytest.approx([1 / 600] * 24, rel=0.06)


def test_days_without_arrivals_count_only_in_a_sparse_log():
    weekly = pandas.DataFrame(
        {"arrival": pandas.date_range("2024-01-01 12:00", periods=11, freq="7D")}
    )
    assert sojourn.fit(weekly, simulate=False).period.days == 71
    busy = every_ten_minutes("2024-03-04", 14)
    assert sojourn.fit(busy[busy.arrival.dt.day_of_week < 5], simulate=False).period.days == 10


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("outcome=ANSWERED", 4),
        ("arrival>=10:00", 3),
        ("wait>0", 3),
        (["wait>0", "wait<100"], 2),
        ("wait=0 or wait=90", 3),
    ],
)
def test_rows_can_be_chosen(fit, where, rows):
    assert fit(with_lengths(1).to_csv(), unit="s", where=where).rows_used == rows


def test_without_arrival_times_a_job_arrives_when_its_last_visit_ends(fit):
    found = fit(
        "case,activity,start,end\n"
        "1,Cut,0,2\n1,Sew,5,6\n2,Cut,10,12\n2,sew,13,15\n3,Cut,20,22\n3,Cut,20,22\n"
    )
    assert found.stations["Sew"].wait == 2 and found.rows_used == 5
    assert found.stations["Cut"].onward.to["exit"] == pytest.approx(1 / 3, abs=1e-4)


def test_unknown_servers_are_said_to_be_assumed_and_can_be_given(fit):
    text = "arrival,duration\n" + "".join(f"{minute},3\n" for minute in range(100))
    assert fit(text).stations["Service"].staffing.servers == [4] and "ASSUMED" in fit(text).text
    assert fit(text, servers=3, simulate=True, jobs=1).comparison["Service.arrivals"].log == 100


def test_staff_are_counted_by_name_in_a_log_with_no_starts(fit):
    rows = [
        f"{8 + row // 12}:{row % 12 * 5:02}:00,0:03:00,A{row % (2 + row // 12)}"
        for row in range(36)
    ]
    found = fit("\n".join(["arrival,duration,agent", *rows]), every="1h")
    assert (found.period.labels, found.stations["Service"].staffing.servers) == (
        ["08:00", "09:00", "10:00"],
        [2, 3, 4],
    )


@pytest.mark.parametrize("second", [4, 5])
def test_two_arrivals_at_a_station_are_no_steady_beat(fit, second):
    found = fit(f"arrival,duration,station\n0,1,A\n4,1,B\n{second},1,B\n10,1,A\n")
    assert found.sources["Arrivals at B"].is_poisson and found.sources["Arrivals at B"].rate == 0.2


def test_arrivals_alone_give_a_model_that_runs_and_invents_no_service(fit):
    times = np.cumsum(np.random.default_rng(1).exponential(2, 500))
    found = fit("\n".join(map(str, times)), simulate=True, jobs=1)
    assert not found.stations and found.comparison[
        "system.arrivals"
    ].simulated.value == pytest.approx(500, rel=0.02)


def test_any_name_stays_a_name(tmp_path):
    names = ["exit", "Arrivals", "a: b # c", "[red]x", "null", "007", 'é "q"\x1b[0m', "x\ny"]
    log = pandas.DataFrame(
        {"case": 0, "station": names * 2, "class": "{k}", "start": np.arange(16.0), "duration": 1}
    )
    found = sojourn.fit(log.assign(case=log.index // 8), jobs=1, replications=2)
    assert list(found.model.stations) == ["exit station", *names[1:-1], "x y"]
    assert "[red]x" in str(found) and "\x1b" not in str(found) + found.text


def test_too_many_classes_are_refused(fit):
    text = "arrival,type\n" + "".join(f"{row},t{row}\n" for row in range(limits.LOG_CLASSES + 1))
    assert 'job_class="none"' in refusal(fit, text)
    assert fit(text, job_class="none").rows_used == limits.LOG_CLASSES + 1


def test_the_options_in_a_fit_repeat_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log = with_lengths(1).assign(wait=with_lengths(60).wait, calls=2, note=[1, 5, 2, 4, 3])
    log.to_csv("log.csv", index=False)
    options = {"unit": ["s", "wait=min"], "time_unit": "min", "count": "calls", "ignore": "note"}
    first = sojourn.fit("log.csv", simulate=False, servers=4, **options)
    assert (first.stations["Service"].wait, first.stations["Service"].service.count) == (0.75, 8)
    command("fit", "log.csv", *as_words(first.options), "--replications", 2, "--jobs", 1)
    assert sojourn.load("log.yaml").stations == first.model.stations


def test_the_command_writes_a_model_that_runs_and_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log, written = tmp_path / "calls.csv", tmp_path / "calls.yaml"
    log.write_text(CLEAN)
    shown = command("fit", log, "--jobs", 1)
    assert (
        shown.status == 0
        and "Service.abandon_fraction" in shown.out
        and "Wrote calls.yaml" in shown.out
    )
    assert command("run", written, "--replications", 2).status == 0
    written.write_text("mine")
    for arguments, words in [
        ([], "--force"),
        (["-o", log, "--force"], "the log itself"),
        (["--force", "--days", "sat"], "no row"),
        (["-o", "missing/model.yaml"], "can't be written"),
    ]:
        outcome = command("fit", log, *arguments)
        assert outcome.status == 2 and words in outcome.err
    assert (log.read_text(), written.read_text(), len(list(tmp_path.iterdir()))) == (
        CLEAN,
        "mine",
        2,
    )
    data = command("fit", log, "--force", "--json", "--replications", 2).json
    twin = sojourn.fit(log, replications=2)
    assert data == json.loads(json.dumps(twin.data())) | {"file": "calls.yaml"}
    assert written.read_text().startswith(twin.text)
    twin.save(written)
    written.write_text(written.read_text().replace("servers:", "servers:  "))
    with pytest.raises(sojourn.InputError, match="overwrite=True"):
        twin.save(written)
    with pytest.raises(sojourn.InputError, match="the log itself"):
        twin.save(log, overwrite=True)
