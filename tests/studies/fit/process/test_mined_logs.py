"""Process logs as mining tools export them, and the models that they must give."""

import gzip

import numpy as np
import pandas
import pytest

import sojourn
from sojourn.studies.common.stored import from_data
from sojourn.studies.fit.record import Fit

NINE = pandas.Timestamp("2024-03-04 09:00")
DAY = 86400


def at(seconds):
    return NINE + pandas.to_timedelta(np.round(seconds), "s")


def fit(log, **options):
    return sojourn.fit(log, **{"simulate": False} | options)


def run(found, **options):
    return sojourn.run(found.model, seed=1, jobs=1, **{"replications": 10} | options)


def services(found):
    return {name: own.service.mean for name, own in found.stations.items() if own.service}


def delays(found):
    return {delay.to: delay.time.mean for delay in found.process.delays.values()}


def reasons(found):
    return {entry.reason: entry.rows for entry in found.left_out}


def events(*rows, cases=30):
    """The same rows for each case: an activity, a transition, a time and perhaps a person."""
    table = [
        (activity, word, (*person, activity[0])[0], at(1200 * case + time), f"c{case}")
        for case in range(cases)
        for activity, word, time, *person in rows
    ]
    names = "concept:name", "lifecycle:transition", "org:resource", "time:timestamp"
    return pandas.DataFrame(table, columns=[*names, "case:concept:name"])


CHECK = ("Check", "start", 0), ("Check", "complete", 300)
APPROVE = ("Approve", "start", 400), ("Approve", "complete", 700)


def xes(log, head="", inside=""):
    def event(row):
        cells = (
            f'<{"date" if "time" in key else "string"} key="{key}" '
            f'value="{value.isoformat() + ".000+01:00" if "time" in key else value}"/>'
            for key, value in row.items()
            if not key.startswith("case:") and value != ""
        )
        return f"<event>{''.join(cells)}{inside}</event>\n"

    traces = (
        f"<trace>{''.join(map(event, rows.to_dict('records')))}"
        f'<string key="concept:name" value="{case}"/></trace>\n'
        for case, rows in log.groupby("case:concept:name", sort=False)
    )
    opening = '<?xml version="1.0"?>\n<log xmlns="http://www.xes-standard.org/">'
    return f"{opening}{head}\n{''.join(traces)}</log>"


def assert_checked_and_approved(found):
    assert services(found) == {"Check": 300, "Approve": 300}
    assert delays(found) == {"Approve": 100}
    assert [source.count for source in found.sources.values()] == [30]


def apart(log):
    times = log.pop("time:timestamp")
    return log.assign(Date=times.dt.date, Time=times.dt.time)


@pytest.mark.parametrize(
    "saved",
    [
        lambda log: log,
        lambda log: log.sample(frac=1, random_state=1),
        lambda log: log.assign(**{"lifecycle:transition": log["lifecycle:transition"].str.upper()}),
        lambda log: log.set_axis(["Activity", "Status", "Resource", "Timestamp", "Case"], axis=1),
        lambda log: pandas.concat([log, log.iloc[[5]]]),
        apart,
    ],
    ids=["plain", "shuffled", "capitals", "other names", "a row twice", "date and time apart"],
)
def test_start_and_complete_rows_are_paired(saved):
    assert_checked_and_approved(fit(saved(events(*CHECK, *APPROVE))))


def test_the_model_of_paired_rows_has_the_logs_case_time():
    result = run(fit(events(*CHECK, *APPROVE)))
    assert result["system.response"].value == pytest.approx(700)


@pytest.mark.parametrize("name", ["log.xes", "LOG.XES.gz", "log.xml"])
def test_xes_is_read_with_its_globals_and_nested_attributes(tmp_path, name):
    head = (
        '<global scope="event"><string key="lifecycle:transition" value="complete"/>'
        '<string key="org:resource" value="__INVALID__"/></global>'
        '<string key="concept:name" value="The log"/>'
    )
    inside = '<list key="notes"><values><string key="concept:name" value="Other"/></values></list>'
    content = xes(events(*CHECK, *APPROVE).replace("complete", ""), head, inside).encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    assert_checked_and_approved(fit(tmp_path / name))


@pytest.mark.parametrize(
    "text, cause",
    [
        ("<log>\n<trace><event></trace></log>", "line 2: this is not valid XML"),
        ('<!DOCTYPE log [<!ENTITY a "b">]><log/>', "DOCTYPE"),
        ("<WorkflowLog/>", "holds a <WorkflowLog>"),
        ("<log><trace/></log>", "no events"),
        ("<log>" + "<list>" * 200, "nested deeper"),
        ('<log><event><string key="concept:name" value="A"/></event></log>', "no time:timestamp"),
    ],
)
def test_a_broken_xes_file_is_refused_by_its_cause(tmp_path, text, cause):
    (tmp_path / "log.xes").write_text(text)
    with pytest.raises(sojourn.InputError, match=cause):
        fit(tmp_path / "log.xes")


def test_time_between_suspend_and_resume_is_no_work():
    found = fit(
        events(
            *[("Call", "start", 0), ("Call", "suspend", 60), ("Call", "resume", 500)],
            *[("Call", "suspend", 560), ("Call", "ate_abort", 900), ("Call", "assign", 0)],
        )
    )
    assert services(found) == {"Call": 60} and delays(found) == {"Call": 440}
    assert sorted(reasons(found).values()) == [30, 30]
    assert run(found)["system.response"].value == pytest.approx(560)


def test_rows_of_one_unnamed_step_are_paired_too():
    assert services(fit(events(*CHECK).drop(columns="concept:name"))) == {"Service": 300}


def test_start_rows_with_no_case_are_refused_and_not_counted_twice():
    with pytest.raises(sojourn.InputError, match="need a case id"):
        fit(events(*CHECK).rename(columns={"case:concept:name": "Antrag"}))


def test_a_status_that_only_says_how_far_each_job_got_pairs_nothing():
    status = ["completed", "completed", "started"] * 10
    log = pandas.DataFrame({"id": range(30), "created": at(np.arange(30) * 60), "phase": status})
    assert [source.count for source in fit(log).sources.values()] == [30]


def test_a_schedule_row_is_the_arrival():
    scheduled = ("Check", "schedule", 0), ("Approve", "schedule", 400)
    found = fit(events(*scheduled, *CHECK, *APPROVE))
    assert (found.stations["Check"].wait, found.stations["Approve"].wait) == (0, 0)
    assert delays(found) == {"Approve": 100}


def test_overlapping_instances_are_paired_by_person():
    rows = [("Test", "start", 0, "A"), ("Test", "start", 10, "B")]
    rows += [("Test", "complete", 30, "B"), ("Test", "complete", 100, "A")]
    service = fit(events(*rows)).stations["Test"].service
    assert (service.mean, service.sd) == pytest.approx((60, 40), rel=0.01)


def test_a_lone_half_is_still_a_visit_and_an_activity_with_no_starts_is_an_instant():
    log = events(*CHECK, *APPROVE, ("Sent", "complete", 700)).drop([6, 12])
    found = fit(log)
    assert services(found) == {"Check": 300, "Approve": 300, "Sent": 0}
    assert [sum(own.outcomes.values()) for own in found.stations.values()] == [30, 30, 30]
    assert found.stations["Check"].patience is None


def test_a_lifecycle_that_only_says_complete_beside_two_times_changes_nothing():
    log = events(CHECK[1], APPROVE[1])
    log["start_timestamp"] = log["time:timestamp"] - pandas.Timedelta(seconds=300)
    assert_checked_and_approved(fit(log))


def test_artificial_start_and_end_rows_are_no_steps():
    markers = ("▶", "complete", -1), ("[End]", "complete", 701)
    found = fit(events(*markers, *CHECK, *APPROVE))
    assert_checked_and_approved(found)
    assert list(reasons(found).values()) == [60]


def test_a_start_row_well_before_the_first_step_is_the_cases_arrival():
    found = fit(events(("Start", "complete", -200), *CHECK, *APPROVE))
    assert delays(found) == {"Check": 200, "Approve": 100}


def test_completion_times_alone_give_cases_and_their_times_but_no_staff():
    rows = [
        (case, f"Step{step}", at(case // 8 * DAY + case % 8 * 3600 + step * 600))
        for case in range(80)
        for step in range(5)
    ]
    log = pandas.DataFrame(rows, columns=["case", "activity", "timestamp"])
    found = fit(log, simulate=True, replications=20, jobs=1)
    (source,) = found.sources.values()
    assert source.count == 80 and max(source.rates) * 3600 == pytest.approx(1)
    hourly = [own.log for own in found.by_interval["system.arrivals"] if own]
    assert set(hourly) == {0, 1}
    assert found.comparison["system.response"].log == pytest.approx(2400)
    assert found.comparison["system.response"].simulated.value == pytest.approx(2400)
    assert all(untestable for _, _, untestable in found.process.missing) and found.process.missing


def test_days_between_steps_are_a_delay_and_no_queue():
    rng = np.random.default_rng(1)
    submitted = np.cumsum(rng.exponential(DAY / 3, 300))
    start = submitted + rng.exponential(3 * DAY, 300)
    log = pandas.DataFrame(
        {
            "case": [*range(300)] * 2,
            "activity": ["Submit"] * 300 + ["Review"] * 300,
            "resource": ["Web"] * 300 + [f"Clerk{n}" for n in rng.integers(10, size=300)],
            "start": at(np.append(submitted, start)),
            "end": at(np.append(submitted, start + rng.exponential(DAY / 12, 300))),
        }
    )
    found = fit(log)
    work = (log["end"] - log["start"]).dt.total_seconds().sum() / np.ptp(submitted)
    result = run(found)
    assert delays(found) == pytest.approx({"Review": np.mean(start - submitted)}, rel=0.02)
    assert found.process.staffed["Review"].work == pytest.approx(work, rel=0.03)
    assert result["Review.wait"].value < 600
    assert result["system.response"].value == pytest.approx(found.process.case_time, rel=0.06)
    assert from_data(Fit, found.data()).process.teams == found.process.teams


def test_cases_that_leave_after_one_step_are_kept():
    rows = [
        (
            case,
            f"Step{step}" if step else "Screen",
            at(begins + step * 600),
            at(begins + step * 600 + 600),
        )
        for case in range(100)
        for begins in [(case // 5 * 2 + (case % 5 == 4)) * DAY + case % 5 % 4 * 7200]
        for step in range(1 if case % 5 == 4 else 10)
    ]
    found = fit(pandas.DataFrame(rows, columns=["case", "activity", "start", "end"]))
    assert [source.count for source in found.sources.values()] == [100]
    assert found.stations["Screen"].onward.to == {"Step1": 0.8, "exit": 0.2}
    result = run(found, replications=400)
    assert result["system.response"].value == pytest.approx(0.8 * 6000 + 0.2 * 600, rel=0.05)


def paths(*ways, cases=200):
    rows = [
        (case, step, at(case * 3600 + 60 * place), at(case * 3600 + 60 * place + 60))
        for case in range(cases)
        for place, step in enumerate(ways[case % len(ways)])
    ]
    return pandas.DataFrame(rows, columns=["case", "activity", "start", "end"])


def test_a_route_remembers_the_step_before_where_that_matters():
    found = fit(paths("SACX", "SBCY"))
    visits = sojourn.visits(found.model, seed=1)
    assert set(visits.groupby("job")["station"].sum()) >= {"SACX", "SBCY"}
    assert not set(visits.groupby("job")["station"].sum()) & {"SACY", "SBCX"}
    assert fit(paths("SACX", "SBCY", "SACY", "SBCX")).process.remembered == {}


def test_steps_in_any_order_that_never_overlap_are_no_fork():
    assert fit(paths("SABE", "SBAE")).process.forks == []
