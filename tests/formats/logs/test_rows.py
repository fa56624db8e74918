"""Faults that real logs have. A row that arrived is load, whatever else is wrong with it."""

import numpy as np
import pandas
import pytest
from formats.logs.call_logs import MONDAY, assert_true_to, calls, clock, plain_log, question, read

from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.preview import preview

DAY = pandas.Timedelta(days=1)
MOMENTS = ["arrival", "start", "end"]


def reasons(log):
    return {entry.reason: entry.rows for entry in log.left_out}


@pytest.mark.parametrize("who", ["server", "user_id"])
def test_requests_in_the_same_second_are_not_repeats(who):
    rng = np.random.default_rng(1)
    log = {
        "timestamp": MONDAY + pandas.to_timedelta(np.sort(rng.integers(50, size=5000)), "s"),
        who: rng.choice(["a", "b"], 5000),
        "duration_ms": rng.integers(1, 40, 5000),
    }
    assert len(read(log).visits) == 5000


def test_an_id_shows_repeats_and_without_one_they_are_asked_about():
    log = plain_log()
    assert_true_to(calls(), read(pandas.concat([log.assign(call_id=log.index)] * 2)))
    twice = pandas.concat([log, log])
    assert question(twice).answers == ({"repeats": "keep"}, {"repeats": "skip"})
    assert_true_to(calls(), read(twice, repeats="skip"))
    assert len(read(twice, repeats="keep").visits) == len(twice)
    assert len(read(twice.assign(call_id=range(len(twice)))).visits) == len(twice)


def test_blank_outcomes_are_settled_by_the_times():
    log = plain_log()
    log.loc[::3, "outcome"] = None
    assert_true_to(calls(), read(log))


@pytest.mark.parametrize(
    "words", [("answered", "Abandoned in queue"), ("Sale made", "Caller hung up"), ("Sale", "abn")]
)
def test_an_outcome_in_other_words(words):
    assert_true_to(calls(), read(plain_log().assign(outcome=np.where(calls().served, *words))))


def test_an_outcome_that_nothing_explains_is_asked_about_or_is_still_load():
    log = plain_log().replace("abandoned", "Overflow")
    assert {"abandoned": "Overflow"} in question(log).answers
    assert_true_to(calls(), read(log, abandoned="overflow"))
    log = plain_log()
    log.loc[log.index[log.outcome == "abandoned"][:3], "outcome"] = "Overflow"
    found = read(log)
    assert len(found.visits) == len(log) and found.left_out[0].counted_as_arrivals


@pytest.mark.parametrize(
    ("header", "served", "lost"), [("Answered (Y/N)", "Y", "N"), ("is_abandoned", None, "x")]
)
def test_a_column_of_flags_is_the_outcome(header, served, lost):
    own = calls()
    log = {"arrival": own.arrival, "wait (s)": own.wait, "talk (s)": own.talk.fillna(0)}
    assert_true_to(own, read(log | {header: np.where(own.served, served, lost)}))


def test_a_row_with_no_arrival_arrives_when_its_other_times_say():
    log = plain_log()
    log.loc[::10, "arrival"] = pandas.NaT
    log.loc[1, "arrival"] = pandas.Timestamp("1900-01-01")
    found = read(log)
    assert len(found.visits) == len(log) and list(reasons(found).values()) == [121]
    assert np.isnan(found.visits.wait).sum() == 121, "their waits are not known to be 0"


def test_one_columns_unit_is_asked_for_and_the_models_is_apart():
    own = calls()
    log = {"Arrival": own.arrival, "Wait (min)": own.wait / 60, "Duration": own.talk}
    assert question(log).answers[0] == {"unit": "Duration=s"}
    for unit in ("s", "Duration=s", {"duration": "seconds"}):
        assert_true_to(own, read(log, unit=unit), 1e-6)
    found = read(log, unit="s", time_unit="min")
    assert (found.unit, np.nanmean(found.visits.service)) == (
        "min",
        pytest.approx(own.talk.mean() / 60),
    )


def test_a_unit_that_the_moments_prove_wins_over_one_that_was_meant_for_the_model():
    found = read(plain_log().assign(duration=calls().talk), unit="min")
    assert np.nanmean(found.visits.service) == pytest.approx(calls().talk.mean() / 60)


@pytest.mark.parametrize("unit", [None, "min", "h"])
def test_hours_and_minutes(unit):
    log = {"Arrival": calls().arrival[:2], "Duration (h:mm)": ["1:12", "1:44"]}
    found = read(log, unit=unit)
    assert found.visits.service.mean() / found.day * 1440 == pytest.approx(88)


@pytest.mark.parametrize("form", ["%I:%M:%S", "%Y-%m-%d %I:%M:%S"])
def test_a_twelve_hour_clock_with_no_am_or_pm(form):
    log = plain_log().assign(date=calls().arrival.dt.date)
    log = log.assign(**{name: clock(log[name], form) for name in MOMENTS})
    for ordered in (log, log[::-1]):
        assert_true_to(calls(), read(ordered))
    for unordered in (log.sample(frac=1, random_state=1), log.sort_values(["date", "arrival"])):
        assert question(unordered).answers == ({"clock": "12"}, {"clock": "24"})
        assert_true_to(calls(), read(unordered, clock=12))


@pytest.mark.parametrize("opens", [1, 2.5])
def test_a_log_of_early_hours_is_not_moved_to_the_afternoon(opens):
    log = plain_log()
    log[MOMENTS] -= pandas.Timedelta(hours=8 - opens)
    assert (read(log).visits.arrival % 86400).min() // 1800 == 2 * opens


@pytest.mark.parametrize(
    ("late", "columns"), [(DAY, MOMENTS), (3 * DAY, MOMENTS), (DAY / 4, [*MOMENTS, "agent"])]
)
def test_ends_that_were_recorded_late_are_set_aside(late, columns):
    log, own = plain_log()[columns], calls()
    rows = own.index[own.served][[5, 50, 500]]
    log.loc[rows, "end"] += late
    found = read(log)
    assert len(found.visits) == len(log) and list(reasons(found).values()) == [3]
    assert np.nanmean(found.visits.service) == pytest.approx(own.talk.drop(rows).mean())


@pytest.mark.parametrize("seed", range(5))
def test_a_long_tail_is_kept(seed):
    rng = np.random.default_rng(seed)
    service = np.where(rng.random(1200) < 0.01, 20, 1) * rng.lognormal(5, 1.3, 1200)
    assert not read({"arrival": calls().arrival, "duration_s": service}).left_out


def steps():
    """Five cases a day go to Screen and Treat. Those of the fourth day go only to Screen."""
    rows = [
        (
            case,
            station,
            MONDAY + pandas.Timedelta(days=case // 5, hours=23.5, minutes=case % 5 + 40 * step),
        )
        for case in range(20)
        for step, station in enumerate(["Screen", "Treat"][: 1 + (case < 15)])
    ]
    log = pandas.DataFrame(rows, columns=["case", "station", "arrival"])
    return log.assign(duration_s=60 + log.case, agent=log.station.str[0], outcome="done")


@pytest.mark.parametrize(
    ("options", "cases", "rows"),
    [
        ({"days": "mon"}, 5, 10),
        ({"where": "agent=T"}, 15, 30),
        ({"where": "agent!=T"}, 5, 5),
        ({"where": "arrival>=23:32"}, 12, 21),
        ({"where": "duration_s<62"}, 2, 4),
        ({"where": "station=Treat"}, 15, 15),
    ],
)
def test_filters_keep_whole_cases_and_the_counts_follow(options, cases, rows):
    found = read(steps(), **options)
    assert (found.visits.is_entry.sum(), len(found.visits)) == (cases, rows)
    assert found.outcomes == {"done": rows}


def test_cases_on_a_thin_day_are_kept():
    log = pandas.concat([steps()[:10].eval(f"case = case + {100 * n}") for n in range(1, 9)])
    assert read(pandas.concat([log, steps()[-1:]])).visits.is_entry.sum() == 41


def test_a_row_with_no_station_is_still_work():
    log = steps()
    log.loc[[1, 2], "station"] = None
    assert np.bincount(read(log).visits.station).tolist() == [20, 15], "its agent shows where"
    found = read(log.drop(columns="agent"))
    assert (found.stations[2], np.bincount(found.visits.station).tolist()) == (
        "(none)",
        [19, 14, 2],
    )


def test_a_name_that_changes_within_a_case_may_be_its_station():
    assert read(steps().rename(columns={"station": "Task"})).stations == ["Screen", "Treat"]
    assert {"station": "Where"} in question(steps().rename(columns={"station": "Where"})).answers


def test_a_delay_may_be_the_wait():
    own = calls()
    log = {"arrival": own.arrival, "Delay (s)": own.wait, "talk (s)": own.talk}
    assert_true_to(own, read(log, **question(log).answers[0]))


def test_days_can_be_taken_again():
    log = read(steps())
    days = np.unique(log.case_days())
    taken = log.take_days(days[[0, 0, 3]])
    assert (len(taken.visits), len(set(taken.visits.case))) == (25, 15)
    assert len(taken.calendar) == 3 and (np.diff(taken.visits.arrival) >= 0).all()
    assert sorted(taken.calendar % 7) == sorted(days[[0, 0, 3]] % 7)


def test_a_preview_gives_questions_whose_answers_settle_them():
    own = calls()
    log = pandas.DataFrame(
        {
            "Arrival": clock(own.arrival - 15 * DAY, "%d/%m/%Y %H:%M:%S"),
            "Talk": own.talk,
            "Note": "x",
        }
    )
    options = {}
    while (found := preview(log, Choices.of(options))).questions:
        assert found.headers == list(log) and found.first_rows[0][2] == "x"
        assert [use.role for use in found.columns] == ["arrival", "duration", None]
        options |= found.questions[0].answers[0]
    assert options == {"unit": "Talk=s", "dates": "dmy"} and found.problem is None
    assert Choices.of(options).options() == {"unit": ["Talk=s"], "dates": "dmy"}
    assert "no column 'x'" in preview(log, Choices.of({"wait": "x"})).problem


@pytest.mark.parametrize("form", ["minutes", "fractions", "no colons"])
def test_times_of_day_as_plain_numbers_beside_a_date(form):
    own = calls()
    midnight = own.arrival.dt.normalize()
    minutes = own[MOMENTS].apply(lambda moments: (moments - midnight).dt.total_seconds() // 60)
    log, options = {
        "minutes": (minutes.assign(day=midnight.dt.day), {"unit": "min"}),
        "fractions": ((minutes / 1440).assign(date=45351 + midnight.dt.day), {"unit": "day"}),
        "no colons": ((minutes // 60 * 100 + minutes % 60).assign(date=midnight), {}),
    }[form]
    if options:
        assert options in question(log).answers
    found = read(log, **options, time_unit="min")
    assert np.ptp(found.visits.arrival) == pytest.approx(2 * 1440 + np.ptp(minutes.arrival), abs=9)
    assert np.nanmean(found.visits.service) == pytest.approx((minutes.end - minutes.start).mean())


def test_a_day_beside_times_that_run_on_changes_nothing():
    seconds = (calls().arrival - MONDAY).dt.total_seconds()
    found = read({"arrival": seconds, "day": 1 + seconds // 86400})
    assert list(found.visits.arrival) == list(seconds)
