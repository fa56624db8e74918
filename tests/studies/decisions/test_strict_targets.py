"""Targets near 0 or 100%, and figures whose intervals have no upper bound."""

import math
from dataclasses import replace

import pytest

import sojourn
from sojourn.statistics.estimation import Estimator
from support import command, model

SMALL_LOSS = """
sources:
  S: {rate: 0.5, to: A}
stations:
  A: {service: exponential(mean=1), capacity: 3}
"""
PERFECT = """
time_unit: min
sources:
  S: {rate: "timetable([2, 6, 10, 0, 3, 1], every=60) / 60", until: 360, to: A}
stations:
  A: {servers: 2, service: exponential(mean=10), shift_end: resume, target_wait: 0}
"""
HOUR = """
sources: {S: {rate: 1, until: 30, to: A}}
stations: {A: {service: exponential(mean=1), target_wait: 0}}
"""


def smallest(text, path, values, require, **question):
    return sojourn.optimize(
        model(text), vary={path: values}, minimize=path, require=require, seed=1, jobs=1, **question
    )


def staff(text, require, **question):
    return sojourn.staff(model(text), every=30, require=require, seed=1, jobs=1, **question)


def test_a_loss_of_one_in_ten_thousand_is_decided():
    lost = {room: 0.5 ** (room + 1) / (1 - 0.5 ** (room + 1)) for room in (12, 14)}
    assert lost[14] < 1e-4 < lost[12]
    optimum = smallest(SMALL_LOSS, "A.capacity", [12, 14, 20, 40], "A.drop_fraction<=0.01%")
    assert optimum.best == {"A.capacity": 14} and not optimum.too_close


def test_so_is_a_loss_that_is_never_seen_written_as_its_complement():
    assert smallest(SMALL_LOSS, "A.capacity", [40], "1 - A.drop_fraction >= 99.95%").best == {
        "A.capacity": 40
    }


def test_optimize_does_not_offer_more_runs_for_a_target_that_none_can_show():
    optimum = smallest(HOUR, "A.servers", [30], "service_level >= 100%")
    assert (
        optimum.best is None
        and "A.service_level>=99%" in str(optimum)
        and "--budget" not in str(optimum)
    )


@pytest.mark.parametrize("require", ["service_level>=100%", "wait<=0", "queue<=0"])
def test_no_timetable_can_promise_perfection(require, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "day.yaml").write_text(PERFECT)
    outcome = command("staff", "day.yaml", "--every", 60, "--require", require, "--jobs", 1)
    assert outcome.status == 3 and "no timetable can promise" in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["day.yaml"]


def test_what_cannot_happen_can_be_promised():
    assert staff(HOUR, "abandon_fraction <= 0", replications=10).servers == [1]


def test_a_target_that_the_days_cannot_show_is_refused_with_the_days_that_could():
    with pytest.raises(
        sojourn.NoAnswerError,
        match=r"3,000 replications can't show .* to 10\d,\d\d\d|to 9\d,\d\d\d",
    ):
        staff(HOUR, "service_level >= 99.9999%")


def test_a_strict_target_gets_the_servers_that_theory_asks_for():
    steady = model(HOUR.replace("until: 30, ", ""))
    levels = {
        n: sojourn.solve(steady, set={"A.servers": n})["A.service_level"].value for n in (5, 6)
    }
    assert levels[5] < 0.998 < levels[6]
    assert staff(HOUR, "service_level >= 99.8%", replications=600).servers == [6]


class TestWithNoUpperBound:
    @pytest.fixture(autouse=True)
    def unbounded_waits(self, monkeypatch):
        def opened(column, estimate):
            return (
                replace(estimate, high=math.inf)
                if column.metric == "wait" and estimate.high
                else estimate
            )

        means, by_interval = Estimator.means, Estimator.by_interval
        monkeypatch.setattr(
            Estimator, "means", lambda own: {c: opened(c, e) for c, e in means(own).items()}
        )
        monkeypatch.setattr(
            Estimator,
            "by_interval",
            lambda own: {c: [opened(c, e) for e in es] for c, es in by_interval(own).items()},
        )

    @pytest.mark.parametrize("require", ["wait <= 1", "2 * wait <= 2"])
    def test_optimize_chooses_nothing(self, require):
        optimum = smallest(HOUR, "A.servers", [3], require, budget=20_000)
        assert optimum.best is None and "has no upper bound" in str(optimum)

    def test_staff_refuses(self):
        with pytest.raises(sojourn.NoAnswerError, match="any size"):
            staff(HOUR, "wait <= 1", replications=20)
