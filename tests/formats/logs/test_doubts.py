"""Columns that would give a plausible wrong model if they were passed over."""

import numpy as np
import pandas
import pytest
from formats.logs.call_logs import MONDAY, assert_true_to, calls, clock, plain_log, question, read

import sojourn


def test_a_call_time_that_ends_the_wait_is_the_start():
    own = calls().query("served").reset_index()
    log = {"Issue Time": own.arrival, "Call Time": own.start, "End Time": own.end}
    assert_true_to(own, read(log | {"Waiting Time": own.wait}))
    assert_true_to(own, read(log, **question(log).answers[0]))


@pytest.mark.parametrize("moment", ["Time", "Start Time"])
def test_a_duration_that_is_never_less_than_the_wait_holds_it(moment):
    own = calls()
    log = {moment: own.arrival, "Wait": own.wait, "Status": own.outcome}
    for duration in (own.stay, own.service):
        assert_true_to(own, read(log | {"Call Duration": duration}, unit="s"))


def test_a_plain_duration_does_not_win_over_a_service_time():
    own = calls().query("served").reset_index()
    log = {"Time": own.arrival, "Duration": own.stay, "Service Time": own.service}
    assert_true_to(own, read(log, unit="s", **question(log, unit="s").answers[0]))


def test_totals_of_each_part_of_a_call_are_no_attributes():
    own = calls(wrap=30)
    log = {"Date": own.arrival, "Duration": own.stay + own.wrap.fillna(0), "Status": own.outcome}
    log |= {"Total Queue": own.wait, "Total Talk": own.talk, "Total ACW": own.wrap}
    found = read(log | {"Total Handle": own.talk + own.wrap}, unit="s")
    assert_true_to(own, found)
    assert not found.attributes


def test_days_are_not_piled_on_one_where_a_column_may_date_them():
    log = plain_log()
    times = {name: clock(log[name]) for name in ("arrival", "start", "end")}
    log = log.assign(ApptDate=log.arrival.dt.date, **times)
    assert_true_to(calls(), read(log, **question(log).answers[0]))


def two_branches():
    other = plain_log()
    other[["arrival", "start", "end"]] += pandas.Timedelta(minutes=17)
    both = [plain_log().assign(Branch="Leeds"), other.assign(Branch="York")]
    return pandas.concat(both, ignore_index=True).drop(columns="agent")


def test_two_branches_are_not_taken_for_one_queue():
    log = two_branches()
    asked = question(log)
    assert (asked.columns, asked.answers[0]) == (("Branch",), {"station": "Branch"})
    stations = sojourn.fit(log, station="Branch", simulate=False).stations
    assert [own.staffing.servers for own in stations.values()] == [[4], [4]]
    assert len(read(log, ignore="Branch").visits) == len(log)
    assert_true_to(calls(), read(log, where="Branch=Leeds"))


def test_a_column_that_has_nothing_to_do_with_the_order_is_not_asked_about():
    log = two_branches()
    log["Branch"] = np.random.default_rng(1).permutation(log["Branch"].to_numpy())
    assert len(read(log).visits) == len(log)


def test_a_series_of_counts_is_no_log_of_jobs():
    ticks = pandas.date_range(MONDAY, periods=96, freq="30min")
    series = pandas.DataFrame({"ds": ticks, "y": np.random.default_rng(1).poisson(50, 96)})
    assert list(question(series).answers) == [
        {"column": "calls=y"},
        {"count": "y"},
        {"count": "none"},
    ]
    found = sojourn.fit(series, columns="calls=y", handle_time="4min", simulate=False)
    assert 2 * sum(found.interval_report.queues[0].calls) == pytest.approx(series.y.sum(), rel=0.01)
    assert len(read(series, count="y").visits) == series.y.sum()


def test_a_busy_log_on_a_coarse_clock_is_no_series():
    rng = np.random.default_rng(1)
    seconds = pandas.to_timedelta(np.sort(rng.integers(300, size=1500)), "s")
    found = read({"timestamp": MONDAY + seconds, "tokens": rng.integers(900, size=1500)})
    assert len(found.visits) == 1500


def test_the_time_at_which_a_step_was_enabled_is_its_arrival():
    own = calls().query("served").reset_index()
    log = {"case:concept:name": own.index, "concept:name": "Check", "time:enabled": own.arrival}
    assert_true_to(own, read(log | {"start_timestamp": own.start, "time:timestamp": own.end}))


def test_a_load_tests_time_to_connect_is_no_moment():
    own = calls()
    stamps = (own.arrival - pandas.Timestamp(0)) // pandas.Timedelta("1ms")
    log = {"timeStamp": stamps, "elapsed": 1000 * own.stay, "Connect": own.index % 9}
    assert read(log, unit="elapsed=ms").columns == {"arrival": "timeStamp", "stay": "elapsed"}


def test_points_may_part_hours_from_minutes_after_a_date():
    log = plain_log()
    moments = {name: clock(log[name], "%d.%m.%Y %H.%M.%S") for name in ("arrival", "start", "end")}
    assert_true_to(calls(), read(log.assign(**moments)))


def test_patience_is_found_though_only_those_who_were_answered_have_a_wait():
    own = calls()
    log = {"Time": own.arrival, "Wait (s)": own.wait, "Talk (s)": own.talk, "Status": own.outcome}
    full, sparse = (
        sojourn.fit(pandas.DataFrame(log | change), simulate=False).stations["Service"].patience
        for change in ({}, {"Wait (s)": own.wait.where(own.served)})
    )
    assert (sparse.family, sparse.mean) == ("exponential", pytest.approx(full.mean, rel=0.1))
