"""The same calls, with the headers and the habits of the systems that export them."""

import numpy as np
import pandas
import pytest
from formats.logs.call_logs import as_clock, assert_true_to, calls, clock, plain_log, question, read


def test_a_start_before_an_answer_is_the_arrival():
    log = plain_log().set_axis(
        ["Start Time", "Answer Time", "End Time", "Outcome", "Agent"], axis=1
    )
    for options in ({}, {"start": "Answer Time"}):
        assert_true_to(calls(), read(log, **options))


@pytest.mark.parametrize(
    "headers",
    [
        ["call_started", "call_answered", "call_ended"],
        ["startTime", "connectTime", "disconnectTime"],
        ["Time received", "Time seen", "Time discharged"],
        ["Ankunft", "Beginn", "Ende"],
        ["到着", "開始", "終了"],
    ],
)
def test_three_moments_are_found_by_their_words_or_their_order(headers):
    log = plain_log()[["arrival", "start", "end"]].set_axis(headers, axis=1)
    assert_true_to(calls(), read(log[log.columns[::-1]]))


def test_a_wait_shows_which_moment_is_the_start():
    own = calls()
    log = {"Arrival": own.arrival, "T2": own.start, "End": own.end, "Wait": own.wait / 60}
    found = read(log)
    assert_true_to(own, found, 1e-6)
    assert (found.columns["start"], found.uses[3].unit) == ("T2", "min")


def test_a_switch_that_bills_by_the_second():
    own = calls()
    log = {
        "calldate": own.arrival,
        "src": 2025550100 + np.random.default_rng(1).integers(99, size=len(own)),
        "duration": own.stay,
        "billsec": own.talk.fillna(0),
        "disposition": np.where(own.served, "ANSWERED", "NO ANSWER"),
        "amaflags": 3,
        "uniqueid": 1710748800.5 + own.index,
    }
    found = read(log, unit="s")
    assert_true_to(own, found)
    assert not found.attributes


def test_a_cloud_contact_centre_with_a_stamp_for_everything():
    own = calls(menu=20, hold=60, wrap=30)
    log = {
        "Contact ID": [f"c-{row}" for row in own.index],
        "Initiation timestamp": own.arrival,
        "Disconnect timestamp": own.end,
        "Contact duration": as_clock(own.stay),
        "Enqueue timestamp": own.queued,
        "Connected to agent timestamp": own.start,
        "ACW start timestamp": own.end.where(own.served),
        "ACW end timestamp": own.end + pandas.to_timedelta(own.wrap, "s"),
        "Agent interaction duration": as_clock(own.talk),
        "Customer hold duration": as_clock(own.hold),
        "Last update timestamp": own.end + pandas.Timedelta(minutes=9),
        "Agent": own.agent,
    }
    found = read(log)
    assert_true_to(own, found)
    visits = found.visits
    assert (visits.queued - visits.arrival).sum() == own.menu.sum() and "queued" in found.observed
    assert np.nansum(visits.busy_until - visits.busy_from) == (own.service + own.wrap).sum()


@pytest.mark.parametrize("has_handle_time", [False, True])
def test_talk_hold_and_wrap_up_are_each_counted_once(has_handle_time):
    own = calls(menu=20, hold=60, wrap=30, ring=8)
    log = {
        "Call Date": own.arrival.dt.date,
        "Call Time": clock(own.arrival),
        "IVR Time": as_clock(own.menu),
        "Queue Wait Time": as_clock(own.wait - own.ring.fillna(0)),
        "Ring Time": as_clock(own.ring),
        "Talk Time": as_clock(own.talk),
        "Hold Time": as_clock(own.hold),
        "After Call Work Time": as_clock(own.wrap),
        "Disposition": np.where(own.served, "Sale", "None"),
        "Abandoned": 1 - own.served,
    }
    found = read(
        log | {"Handle Time": as_clock(own.service + own.wrap)} if has_handle_time else log
    )
    assert_true_to(own, found)
    busy = found.visits.busy_until - found.visits.busy_from
    assert np.nansum(busy) == (own.ring + own.service + own.wrap).sum()


def test_totals_for_each_call_beside_its_whole_duration():
    own = calls(menu=20, hold=60, wrap=30)
    log = {
        "Date": own.arrival,
        "Duration": as_clock(own.stay),
        "Total Talk": as_clock(own.talk),
        "Total Hold": as_clock(own.hold),
        "Total ACW": as_clock(own.wrap),
        "Agent": own.agent.fillna("[None]"),
        "Disposition": np.where(own.served, "Sale", "Abandon"),
    }
    assert question(log).answers[0] == {"duration": "Total Talk", "stay": "Duration"}
    assert_true_to(
        own, read(log | {"Total IVR": as_clock(own.menu), "Total Queue": as_clock(own.wait)})
    )


@pytest.mark.parametrize(
    "form",
    [
        "%H:%M:%S PDT %Y-%m-%d",
        "%a %b %d %H:%M:%S %Y",
        "%a %b %d %H:%M:%S +0000 %Y",
        "%d/%b/%y %I:%M:%S\u202f%p",
    ],
)
def test_dates_as_servers_and_ticket_systems_write_them(form):
    log = plain_log()
    moments = {name: clock(log[name], form) for name in ("arrival", "start", "end")}
    assert_true_to(calls(), read(log.assign(**moments)))


def test_a_talk_time_that_holds_the_time_on_hold():
    own = calls(hold=200)
    log = own[["arrival", "wait", "hold", "outcome"]].assign(talk_time=own.service)
    assert_true_to(own, read(log, unit="s"))


def test_a_start_that_those_who_gave_up_have_too_is_the_arrival():
    own = calls()
    log = {"Call Start Time": own.arrival, "Wait (s)": own.wait, "Talk (s)": own.talk}
    assert_true_to(own, read(log))
    assert_true_to(own, read(log | {"Call End Time": own.end, "Status": own.outcome}))
    log = {"StartTime": own.arrival, "EndTime": own.end, "Duration": own.talk.fillna(0)}
    assert_true_to(own, read(log | {"Status": np.where(own.served, "completed", "no-answer")}))


def test_a_duration_that_includes_the_wait_is_no_service_time():
    own = calls()
    assert_true_to(own, read(plain_log().assign(duration=own.stay)))
    log = own[["arrival", "end", "wait", "outcome"]].assign(duration=own.stay)
    assert_true_to(own, read(log, unit="s"))


def test_a_voice_menu_and_clock_times_that_are_zero_if_nothing_happened():
    own = calls(menu=10)
    waited = own.wait > 0
    log = pandas.DataFrame(
        {
            "date": clock(own.arrival, "%Y%m%d"),
            "vru_entry": clock(own.arrival),
            "vru_exit": clock(own.queued),
            "vru_time": own.menu,
            "q_start": clock(own.queued).where(waited, "0:00:00"),
            "q_exit": clock(own.start.fillna(own.end)).where(waited, "0:00:00"),
            "q_time": own.wait,
            "outcome": np.where(own.served, "AGENT", "HANG"),
            "ser_start": clock(own.start).fillna("0:00:00"),
            "ser_exit": clock(own.end).where(own.served, "0:00:00"),
            "ser_time": own.talk.fillna(0),
            "priority": own.index % 3,
        }
    )
    late = log.index[~own.served][0]
    log.loc[late, ["ser_start", "ser_exit", "ser_time"]] = [
        log.q_exit[late],
        f"{own.end[late] + pandas.Timedelta(seconds=7):%H:%M:%S}",
        7,
    ]
    found = read(pandas.concat([log, log[:2].assign(outcome="PHANTOM")]))
    assert_true_to(own, found)
    assert np.nansum(found.visits.busy_until - found.visits.busy_from) == own.talk.sum() + 7
    assert found.outcomes["PHANTOM"] == 2 and set(found.visits.priority) == {0, 1, 2}


def test_a_hospital_with_more_moments_than_roles_is_asked_about():
    own = calls(menu=200)
    log = {
        "MRN": 1000 + own.index * 7 % 900,
        "DOB": "1970-05-17",
        "Arrival Date": own.arrival.dt.date,
        "Arrival Time": clock(own.arrival),
        "Triage Time": clock(own.queued),
        "Provider Time": clock(own.start),
        "Departure Time": clock(own.end),
        "ESI": 1 + own.index % 5,
        "Age": own.index * 13 % 90,
        "Disposition": np.where(own.served, "Discharged to home", "Left before being seen"),
    }
    asked = question(log)
    assert asked.columns == ("Triage Time", "Provider Time")
    assert {"start": "Provider Time"} in asked.answers
    found = read(log, start="Provider Time", queued="Triage Time")
    assert_true_to(own, found)
    assert (found.columns["priority"], found.attributes) == ("ESI", {"Age": "Age"})


def test_tickets_with_a_row_for_each_change_of_state():
    own = calls().query("served").reset_index(drop=True)
    log = pandas.DataFrame(
        {
            "ticket": [f"INC{row:05}" for row in own.index],
            "opened_at": own.arrival,
            "work_start": own.start,
            "resolved_at": own.end,
            "closed_at": own.end + pandas.Timedelta(days=5),
            "priority": np.array(["Low", "Critical", "High"])[own.index % 3],
            "assigned_to": own.agent,
        }
    )
    states = [log.assign(state=state) for state in ("New", "Resolved", "Closed")]
    found = read(pandas.concat(states).sort_index(kind="stable"))
    assert_true_to(own, found)
    assert found.priority_names == {1: "Critical", 2: "High", 3: "Low"}
    assert found.outcomes == {"Closed": len(own)}


def test_a_web_log_has_amounts_as_attributes_and_codes_as_none():
    rng, rows = np.random.default_rng(1), 400
    log = {
        "ts": 1_710_748_800_000_000 + np.cumsum(rng.integers(1, 10**6, rows)),
        "user_id": rng.integers(50, size=rows),
        "port": rng.choice([80, 443], rows),
        "status": rng.choice([200, 404, 500, 503], rows),
        "Bytes sent": rng.integers(100, 10**5, rows),
        "age": rng.random(rows),
        "ContextTokens": rng.integers(1, 4000, rows),
        "latency_ms": rng.integers(1, 900, rows),
    }
    found = read(log)
    assert list(found.attributes) == ["Bytes_sent", "column_age", "ContextTokens"]
    assert list(found.visits.attributes["ContextTokens"]) == list(log["ContextTokens"])
    assert found.visits.served.sum() == np.sum(log["status"] != 503)
    assert "service" not in found.observed, "a latency includes any wait"
    assert all(use.role or use.remark for use in found.uses) and len(found.uses) == len(log)


def test_a_log_that_is_written_as_jobs_end():
    own = calls().query("served").reset_index(drop=True)
    assert_true_to(own, read({"finished": own.end, "wait_s": own.wait, "duration_s": own.talk}))


@pytest.mark.parametrize(
    ("column", "answer"),
    [
        ({"Paged": calls().start}, {"start": "Paged"}),
        ({"Bench time (s)": calls().talk}, {"duration": "Bench time (s)"}),
        ({"Calls": calls().index % 3}, {"count": "Calls"}),
    ],
)
def test_a_column_that_may_matter_is_asked_about(column, answer):
    log = {"arrival": calls().arrival} | column
    assert answer in question(log).answers
    assert read(log, **answer).columns.items() >= answer.items()
    assert list(read(log, ignore=list(column)).columns) == ["arrival"]


def test_a_row_may_stand_for_several_jobs():
    found = read({"arrival": [0, 5, 9], "duration": [1, 2, 3], "n": [2, 0, 3]}, count="n")
    assert list(found.visits.arrival) == [0, 0, 9, 9, 9] and len(set(found.visits.case)) == 5


def test_columns_that_are_named_the_wrong_way_round():
    log = plain_log().rename(columns={"start": "end", "end": "start"}).dropna()
    assert question(log).answers[0] == {"start": "end", "end": "start"}
