"""A known process is simulated, and its log is fitted with no arrival times, as mined logs are."""

import re
from functools import cache

import numpy as np
import pandas
import pytest

import sojourn
from sojourn.studies.fit.process.tables import hours_text
from support import model

MONDAY = pandas.Timestamp("2024-03-04")
OFFICE = "timetable([0, 1, 0], at=[0, 9, 17], repeat=24)"
WEEKDAYS = (
    f"timetable({[0, 1] * 5 + [0]}, at={[0] + [24 * d + h for d in range(5) for h in (9, 17)]}, "
    "repeat=168)"
)

SHARED = """
pools: {Clerks: 4, Managers: 2}
sources: {In: {rate: 2.5, to: Enter}}
stations:
  Enter: {uses: Clerks, service: exponential(mean=0.5), to: Post}
  Post: {servers: inf, service: exponential(mean=2), to: Check}
  Check: {uses: Clerks, service: "gamma(3, 0.6)", to: {Approve: 0.8, Enter: 0.1, exit: 0.1}}
  Approve: {uses: Managers, service: exponential(mean=0.6)}
"""
OFFICE_WEEK = f"""
pools:
  Clerks: 4 * {WEEKDAYS}
  Managers: 2 * {WEEKDAYS}
sources:
  In: {{rate: 0.5, to: Submit}}
stations:
  Submit: {{servers: inf, service: 0, to: Enter}}
  Enter: {{uses: Clerks, service: exponential(mean=0.6), shift_end: resume, to: Approve}}
  Approve: {{uses: Managers, service: "gamma(2, 0.6)", to: Post}}
  Post: {{servers: inf, service: "uniform(24, 72)", to: File}}
  File: {{uses: Clerks, service: "gamma(4, 0.7)", shift_end: resume}}
"""
TWO_SHIFTS = """
pools:
  Crew: timetable([0, 5, 3, 0], at=[0, 6, 14, 22], repeat=24)
sources:
  In: {rate: 1, to: Order}
stations:
  Order: {servers: inf, service: 0, to: Cut}
  Cut: {uses: Crew, service: "gamma(2, 1)", to: Move}
  Move: {servers: inf, service: 0.25, to: Weld}
  Weld: {uses: Crew, service: "gamma(2, 1)"}
"""
FLEXIBLE = """
pools: {Juniors: 3, Seniors: 2}
sources: {In: {rate: 3, to: Log}}
stations:
  Log: {servers: inf, service: 0, to: Sort}
  Sort: {uses: {one_of: [Juniors, Seniors]}, service: exponential(mean=0.9),
    to: {Judge: 0.4, exit: 0.6}}
  Judge: {uses: Seniors, service: exponential(mean=0.8)}
"""
PARALLEL = """
pools: {Nurses: 2, Analysts: 3, Radiographers: 2}
sources: {In: {rate: 1.5, to: Admit}}
stations:
  Admit: {uses: Nurses, service: "gamma(3, 0.3)", to: [Sample, Scan], choose: all}
  Sample: {uses: Analysts, service: "gamma(3, 0.5)", to: Assay}
  Assay: {uses: Analysts, service: "gamma(3, 0.8)", to: Results}
  Scan: {uses: Radiographers, service: exponential(mean=0.9), to: Results}
  Discharge: {uses: Nurses, service: "gamma(3, 0.5)"}
joins: {Results: {to: Discharge}}
"""
REWORK = """
pools: {Clerks: 4, Managers: 2}
sources: {In: {rate: 1.5, to: Enter}}
stations:
  Enter: {uses: Clerks, service: exponential(mean=0.5), to: Check}
  Check: {uses: Managers, service: 0.5,
    to: [{if: job.visits == 1, to: {Fix: 0.6, Pay: 0.4}}, {to: Pay}]}
  Fix: {uses: Clerks, service: exponential(mean=1), to: Check}
  Pay: {uses: Clerks, service: exponential(mean=0.5)}
"""
BUSY = """
pools: {Clerks: 4}
sources: {In: {rate: 3, to: Submit}}
stations:
  Submit: {servers: inf, service: 0, to: Enter}
  Enter: {uses: Clerks, service: exponential(mean=0.5), to: Check}
  Check: {uses: Clerks, service: "gamma(3, 0.7)"}
"""
SIZES = {"Clerks": 4, "Managers": 2, "Crew": 5, "Juniors": 3, "Seniors": 2}
SIZES |= {"Nurses": 2, "Analysts": 3, "Radiographers": 2}
UNLOGGED = "Post", "Move"


HOUR, WEEK = 3600, 168


def known(text, hours=10 * WEEK):
    return model(f"time_unit: h\n{text}\nrun: {{until: {hours}}}")


@cache
def mined(text, hours=10 * WEEK, seed=1):
    """The log of a model's steps. Each goes to whoever of its pool has been idle for longest."""
    network = known(text, hours)
    visits = sojourn.visits(network, seed=seed)
    visits = visits[~visits["station"].isin(UNLOGGED) & visits["end"].notna()].sort_values("start")
    lines = {line.split(":")[0].strip(): line for line in text.splitlines()}
    pools = {name: size for name, size in SIZES.items() if f"{name}:" in text}
    free = {
        name: dict.fromkeys((f"{name}{n}" for n in range(size)), 0.0)
        for name, size in pools.items()
    }
    people, late_shift = [], dict.fromkeys(["Late0", "Late1", "Late2"], 0.0)
    for step, start, end in visits[["station", "start", "end"]].itertuples(index=False):
        able = [free[name] for name in pools if name in lines[step]]
        able = [late_shift] if "Crew" in lines[step] and start % 24 >= 14 else able
        pool = next((own for own in able if min(own.values()) <= start + 1e-9), {"Web": 0.0})
        people.append(min(pool, key=pool.get))
        pool[people[-1]] = end
    start, end = (
        MONDAY + pandas.to_timedelta((visits[key] * 3600).round(), "s") for key in ("start", "end")
    )
    case = visits["job"].astype(str).str.split(".").str[0]
    columns = {"case": case, "activity": visits["station"], "resource": people}
    return pandas.DataFrame(columns | {"start": start, "end": end})


@cache
def fitted(text):
    return sojourn.fit(mined(text), simulate=False)


def simulated(network, hour=1):
    window = {"warmup": 2 * WEEK * hour, "until": 12 * WEEK * hour}
    return sojourn.run(network, seed=1, replications=8, jobs=1, **window)


def case_time(network, hour=1):
    return simulated(network, hour)["system.response"].value / hour


def edited(fit, old, new):
    assert old in fit.text
    return model(fit.text.replace(old, new, 1))


def delays(fit):
    return {delay.to: delay.time.mean / HOUR for delay in fit.process.delays.values()}


def teams(fit):
    return {frozenset(team.steps): team for team in fit.process.teams.values()}


@pytest.mark.parametrize(
    "text, pool, steps, delayed",
    [
        (SHARED, "Clerks", {"Enter", "Check"}, {"Check": 2}),
        (OFFICE_WEEK, "Clerks", {"Enter", "File"}, {"File": 48}),
        (TWO_SHIFTS, "Crew", {"Cut", "Weld"}, {"Weld": 0.25}),
        (FLEXIBLE, "Seniors", {"Sort", "Judge"}, {}),
        (PARALLEL, "Analysts", {"Sample", "Assay"}, {}),
        (REWORK, "Clerks", {"Enter", "Fix", "Pay"}, {}),
    ],
    ids=["shared", "office week", "two shifts", "flexible", "parallel", "rework"],
)
def test_case_times_delays_and_utilization_come_back(text, pool, steps, delayed):
    fit, true = fitted(text), simulated(known(text))
    (name,) = (name for name, team in fit.process.teams.items() if set(team.steps) == steps)
    result = simulated(fit.model, HOUR)
    assert delays(fit) == pytest.approx(delayed, rel=0.06)
    assert result["system.response"].value / HOUR == pytest.approx(
        true["system.response"].value, rel=0.1
    )
    assert result[f"{name}.utilization"].value == pytest.approx(
        true[f"{pool}.utilization"].value, abs=0.04
    )


def test_hours_are_found_and_nights_are_not_work():
    fit = fitted(OFFICE_WEEK)
    clerks, managers = teams(fit)[frozenset({"Enter", "File"})], teams(fit)[frozenset({"Approve"})]
    assert hours_text(clerks) == hours_text(managers) == "Mon-Fri 09:00-17:00"
    assert (max(clerks.on_duty), clerks.pauses) == (4, True)
    assert (max(managers.on_duty), managers.pauses) == (2, False)
    assert fit.stations["File"].service.mean == pytest.approx(0.7 * HOUR, rel=0.05)


def test_two_shifts_have_their_own_numbers():
    (crew,) = fitted(TWO_SHIFTS).process.teams.values()
    assert (crew.changes, crew.on_duty) == ([0, 360, 840, 1320], [0, 5, 3, 0])


def test_one_person_fewer_lengthens_cases_as_it_does_in_truth():
    text = OFFICE_WEEK.replace("rate: 0.5", "rate: 0.45")
    fit = fitted(text)
    size = re.search(r"\w+_team: 4", fit.text)[0]
    true = case_time(known(text.replace("Clerks: 4", "Clerks: 3"))) - case_time(known(text))
    found = case_time(edited(fit, size, size[:-1] + "3"), HOUR) - case_time(fit.model, HOUR)
    assert true > 5 and found == pytest.approx(true, rel=0.35)


def test_a_fifth_more_cases_lengthen_them_as_they_do_in_truth():
    text = TWO_SHIFTS.replace("rate: 1,", "rate: 0.9,")
    fit = fitted(text)
    true = case_time(known(text.replace("rate: 0.9", "rate: 1.08"))) - case_time(known(text))
    found = case_time(edited(fit, "rate: ", "rate: 1.2 * "), HOUR) - case_time(fit.model, HOUR)
    assert true > 0.5 and found == pytest.approx(true, rel=0.35)


@pytest.mark.parametrize("order", ["", "priority: -1, ", "discipline: lifo, "])
def test_a_long_queue_is_no_delay_whatever_its_order(order):
    fit = fitted(BUSY.replace("Check: {", "Check: {" + order))
    assert fit.stations["Enter"].wait > 0.4 * HOUR and delays(fit) == {}
    assert fit.process.priorities == ({"Check": "-1"} if "priority" in order else {})


def test_a_short_delay_is_found_beside_a_long_queue():
    text = BUSY.replace("to: Check}", "to: Move}\n  Move: {servers: inf, service: 0.1, to: Check}")
    assert delays(fitted(text)) == pytest.approx({"Check": 0.1}, rel=0.02)


def test_pauses_between_jobs_do_not_turn_the_queue_into_a_delay():
    log = mined(BUSY)
    pause = pandas.to_timedelta(np.random.default_rng(1).exponential(120, len(log)).round(), "s")
    fit = sojourn.fit(log.assign(end=np.maximum(log["start"], log["end"] - pause)), simulate=False)
    assert max(delays(fit).values(), default=0) < 0.1
    assert teams(fit)[frozenset({"Enter", "Check"})].changeover == pytest.approx(120, rel=0.3)


def test_branches_are_forked_and_joined():
    (fork,) = fitted(PARALLEL).process.forks
    assert sorted(fork.branches) == [["Sample", "Assay"], ["Scan"]]
    assert fork.onward.to == {"Discharge": 1}


def test_a_case_is_reworked_only_once():
    onward = fitted(REWORK).stations["Check"].onward
    ways = sorted([onward.to, *onward.unless.values()], key=len)
    assert ways == [{"Pay": 1}, pytest.approx({"Fix": 0.6, "Pay": 0.4}, abs=0.03)]


def test_cases_that_the_log_cuts_short_neither_arrive_nor_leave_midway():
    log, days = mined(OFFICE_WEEK), pandas.Timedelta(days=1)
    window = (log["start"] > MONDAY + 14 * days) & (log["end"] < MONDAY + 56 * days)
    fit = sojourn.fit(log[window], simulate=False)
    assert [source.to for source in fit.sources.values()] == ["Submit"]
    assert [name for name, own in fit.stations.items() if "exit" in own.onward.to] == ["File"]
    assert fit.process.cut_off > 0.1
    true = case_time(known(OFFICE_WEEK))
    assert [fit.process.case_time / HOUR, case_time(fit.model, HOUR)] == pytest.approx(
        [true, true], rel=0.1
    )


def test_shared_staff_with_no_names_are_not_guessed():
    fit = sojourn.fit(mined(SHARED).drop(columns="resource"), simulate=False)
    assert {name for name, _, untestable in fit.process.missing if untestable} == {"Enter", "Check"}
    assert case_time(fit.model, HOUR) == pytest.approx(fit.process.case_time / HOUR, rel=0.1)


def test_wrap_up_holds_shared_staff_but_not_the_job():
    log = mined(BUSY).query("activity != 'Submit'").drop(columns="case")
    wrap = ((log["end"] - log["start"]).dt.total_seconds() / 5).round()
    log = log.assign(arrival=log["start"], end=log["end"] - pandas.to_timedelta(wrap, "s"))
    fit = sojourn.fit(log.assign(**{"wrap (s)": wrap}), simulate=False)
    (name,) = fit.process.teams
    result = simulated(fit.model, HOUR)
    assert result[f"{name}.utilization"].value == pytest.approx(0.9, abs=0.04)
    served = result["Check.response"].value - result["Check.wait"].value
    assert served == pytest.approx(0.8 * 0.7 * HOUR, rel=0.05)


def test_people_with_two_jobs_in_hand_are_two_units_each():
    log = mined(BUSY).replace({"Clerks2": "Clerks0", "Clerks3": "Clerks1"})
    fit = sojourn.fit(log, simulate=False)
    (team,) = fit.process.teams.values()
    assert (team.on_duty, team.units, delays(fit)) == ([2], [4], {})


def test_a_class_that_passes_the_others_in_a_teams_queue_has_priority():
    text = "classes: {rush: {priority: -1}, plain: }" + BUSY.replace(
        "rate: 3,", "rate: 3, class: {rush: 0.3, plain: 0.7},"
    )
    classes = sojourn.visits(known(text), seed=1)["class"]
    fit = sojourn.fit(mined(text).assign(type=classes), simulate=False)
    found, true = simulated(fit.model, HOUR), simulated(known(text))
    assert found["Check[rush].wait"].value / HOUR == pytest.approx(
        true["Check[rush].wait"].value, rel=0.2
    )
