"""Cases that all come in a short time, and that the staff work off later."""

import pandas
import pytest
from studies.fit.generated.test_kinds_of_roughness import stamps
from studies.fit.generated.trial import as_model

import sojourn

HOUR = 3600
OFFICE = "timetable([0, 1, 0], at=[0, 9h, 17h], repeat=day)"
WEEK = f"{OFFICE} * timetable([1, 0], at=[0, 5 * day], repeat=7 * day)"


def cohort(hours, open_hours, on_duty, load):
    """About 300 cases come in these hours from Monday 09:00, at this load."""
    mean = load * 3 * open_hours * HOUR / 300
    rate = f"{300 / open_hours} / hour * {on_duty} * timetable([0, 1], at=[0, 9h])"
    stations = {
        "Enter": {"servers": f"3 * {on_duty}", "service": f"erlang(k=3, mean={mean})", "to": "Pay"},
        "Pay": {"servers": f"2 * {on_duty}", "service": f"erlang(k=3, mean={mean / 2})"},
    }
    source = {"rate": rate, "until": (9 + hours) * HOUR, "to": "Enter"}
    model = as_model({"time_unit": "s", "sources": {"In": source}, "stations": stations})
    visits = sojourn.visits(model, seed=1)
    log = {role: stamps(visits[role]) for role in ("arrival", "start", "end")}
    names = {
        "case": visits.job,
        "activity": visits.station,
        "resource": visits.station + visits.server,
    }
    return pandas.DataFrame(names | log)


@pytest.mark.parametrize(
    "shape",
    [
        (0.3, 0.3, 1, 10),
        (2, 2, OFFICE, 12),
        (72, 72, 1, 4),
        (72, 24, OFFICE, 4),
        (250, 72, WEEK, 3),
    ],
)
def test_a_cohort_comes_once_and_takes_as_long_as_the_logs_did(shape):
    log = cohort(*shape)
    fit = sojourn.fit(log, jobs=1, replications=20)
    cases = log.groupby("case")
    case_time = (cases.end.max() - cases.arrival.min()).mean().total_seconds()
    result = sojourn.run(fit.model, seed=2, jobs=1, replications=40)
    assert result["system.response"].value == pytest.approx(case_time, rel=0.12)
    assert result["Pay.arrivals"].value == pytest.approx(len(cases), rel=0.03)
    assert fit.verdict.subjects["system"].outcome in ("fit", "unsure")
    assert fit.uncertainty.ranges["system.response"].high > case_time
    assert "arrivals come once" in str(fit)


def test_a_cohort_is_known_without_the_test():
    fit = sojourn.fit(cohort(72, 24, OFFICE, 4), simulate=False)
    assert (
        fit.period.cohort and fit.stations["Enter"].staffing.servers == [0] * 9 + [3] * 8 + [0] * 7
    )
