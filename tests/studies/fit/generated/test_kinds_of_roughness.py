"""One kind of roughness at a time, in logs whose right reading is known exactly."""

import numpy as np
import pandas
import pytest
from studies.fit.generated.trial import as_model

import sojourn

MONDAY = pandas.Timestamp("2024-03-04")


def visits_of(stations, rate, days, **keys):
    source = {"rate": rate, "to": next(iter(stations))}
    data = {"time_unit": "s", "sources": {"In": source}, "stations": stations, **keys}
    visits = sojourn.visits(as_model(data | {"run": {"until": days * 86400}}), seed=1)
    return visits[visits.outcome != "unfinished"]


def desk(servers, load, days=1, **keys):
    station = {"servers": servers, "service": "erlang(k=3, mean=300)", "pick": "longest_idle"}
    return visits_of({"Desk": station | keys}, load * servers / 300, days)


def stamps(seconds):
    return MONDAY + pandas.to_timedelta(seconds.round(), unit="s")


def fitted(columns):
    return sojourn.fit(pandas.DataFrame(columns), simulate=False)


def one_in(count, visits):
    return np.arange(len(visits)) % count == 7


@pytest.mark.parametrize("moment", ["arrival", "start"])
@pytest.mark.parametrize("other", ["End Time", "Talk Time (s)"])
@pytest.mark.parametrize("keys", [{}, {"discipline": "random"}, {"unavailable": "uniform(9, 50)"}])
def test_a_start_beside_a_wait_is_whichever_gives_the_jobs_their_turns(moment, other, keys):
    visits = desk(3, 0.75, **keys)
    values = stamps(visits.end) if other == "End Time" else visits.service.round()
    columns = {"Start Time": stamps(visits[moment]), "Wait (s)": visits.wait.round(), other: values}
    assert fitted(columns).columns.get(moment) == "Start Time"


def test_an_arrival_is_kept_where_few_jobs_wait():
    visits = desk(8, 0.45)
    assert 0 < np.mean(visits.wait > 2) < 0.08
    headers = {"Call Start Time": "arrival", "Service Start": "start", "Service End": "end"}
    fit = fitted({header: stamps(visits[role]) for header, role in headers.items()})
    assert fit.stations["Service"].wait == pytest.approx(visits.wait.mean(), rel=0.05)


def test_a_date_beside_an_answer_time_is_not_the_arrival():
    visits = desk(3, 0.7, days=2)
    start = stamps(visits.start)
    days = {"Call Date": start.dt.strftime("%Y-%m-%d"), "Answer Time": start.dt.strftime("%X")}
    fit = fitted(days | {"Wait (s)": visits.wait.round(), "Talk (s)": visits.service.round()})
    assert fit.sources["Arrivals"].is_steady and fit.stations["Service"].staffing.servers == [3]


def test_rows_with_only_an_arrival_gave_up_if_they_came_when_waits_were_long():
    def outcomes(visits, is_blank):
        times = {"start": stamps(visits.start), "duration (s)": visits.service}
        times = {header: own.mask(is_blank) for header, own in times.items()}
        return fitted({"arrival": stamps(visits.arrival), **times}).stations["Service"]

    visits = desk(4, 0.9, days=4, patience="uniform(100, 400)")
    patience = outcomes(visits, visits.outcome == "abandoned").patience
    assert patience.abandoned == pytest.approx(np.sum(visits.outcome == "abandoned"), abs=5)
    assert patience.naive_mean == pytest.approx(visits.wait[visits.start.isna()].mean(), rel=0.15)
    visits = desk(4, 0.8, days=2)
    assert outcomes(visits, one_in(20, visits)).patience is None


def test_no_shows_gave_up_if_they_came_when_waits_were_long_and_else_never_came():
    def fit_with(visits, is_absent):
        times = {"start": stamps(visits.start), "duration (s)": visits.service}
        times = {header: own.mask(is_absent) for header, own in times.items()}
        status = np.where(is_absent, "No show", "Served")
        return fitted({"arrival": stamps(visits.arrival), **times, "status": status})

    visits = desk(4, 0.9, days=4, patience="uniform(100, 400)")
    patience = fit_with(visits, visits.outcome == "abandoned").stations["Service"].patience
    assert patience.abandoned == pytest.approx(np.sum(visits.outcome == "abandoned"), abs=5)
    visits = desk(4, 0.8, days=2)
    booked = fit_with(visits, is_absent := one_in(20, visits))
    assert booked.stations["Service"].patience is None
    assert booked.rows_used == len(visits) - np.sum(is_absent)


def test_a_missing_end_is_no_pause_of_its_server():
    visits = desk(20, 0.9)
    end = stamps(visits.end).mask(one_in(40, visits))
    times = {"arrival": stamps(visits.arrival), "start": stamps(visits.start), "end": end}
    staffing = fitted(times | {"agent": visits.server}).stations["Service"].staffing
    assert (staffing.servers, staffing.unavailable) == ([20], None)


@pytest.mark.parametrize("has_gaps", [False, True])
def test_rounding_and_missing_ends_make_no_delay_between_shared_steps(has_gaps):
    step = {"uses": "Clerk", "service": "exponential(mean=200)"}
    steps = {"Enter": step | {"to": "Pay"}, "Pay": step}
    visits = visits_of(steps, 0.85 / 400, days=8, pools={"Clerk": 1})
    service = visits.service.round().mask(one_in(50, visits) & has_gaps)
    times = {"arrival": stamps(visits.arrival), "wait (s)": visits.wait.round()}
    names = {"case": visits.job, "activity": visits.station, "resource": "Ann"}
    process = fitted(names | times | {"duration (s)": service}).process
    assert process.delays == {} and [own.units for own in process.teams.values()] == [[1]]


@pytest.mark.parametrize("seed", range(10))
def test_two_short_days_are_enough_to_show_the_nights(seed):
    rng = np.random.default_rng(seed)
    hours = np.concatenate([day + rng.uniform(8, 16, 50) for day in (0, 24)])
    fit = fitted({"arrival": stamps(pandas.Series(3600 * hours))})
    assert not fit.sources["Arrivals"].is_steady
