"""The verdict on a fitted model, and all the places in which a user meets it."""

import math
import shlex
from pathlib import Path

import numpy as np
import pandas
import pytest

import sojourn
from sojourn.notes import Note
from sojourn.render.page import Facts
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.checking.rule import FigurePair, judge
from sojourn.studies.fit.checking.verdict import verdict_on
from sojourn.studies.fit.part import Missing
from sojourn.studies.fit.wording import summed_up
from sojourn.studies.saved_results import page_of
from support import command


def queue(arrivals, services):
    """The log of one server, by Lindley's recursion."""
    before = np.cumsum(services) - services
    start = before + np.maximum.accumulate(arrivals - before)
    return pandas.DataFrame({"arrival": arrivals, "start": start, "end": start + services})


def plain_log(size, load=0.5, seed=1):
    rng = np.random.default_rng(seed)
    return queue(np.cumsum(rng.exponential(1, size)), rng.exponential(load, size))


def paced_log(size=3000):
    """Each job takes most of the gap that follows it, which no fitted model has. Few wait."""
    rng = np.random.default_rng(1)
    gaps = rng.exponential(1, size)
    return queue(np.cumsum(gaps) - gaps, gaps * rng.uniform(0.3, 1.05, size))


def wait(log, model, noise, subject="Desk"):
    return FigurePair(Address(subject, "wait"), log, model, noise, 0.01)


@pytest.mark.parametrize(
    ("model", "noise", "finding"),
    [
        (1.1, 0.001, "agrees"),  # a certain gap, but too small to matter
        (1.3, 0.02, "differs"),
        (1.1, 0.1, "agrees"),
        (1.2, 0.1, "unsure"),  # it may be chance, but it is enough to matter
        (2.0, 0.5, "unsure"),  # noise excuses it, but doesn't pass it
        (1.0, 0.5, "unsure"),
        (10.0, 0.5, "differs"),
    ],
)
def test_a_gap_is_weighed_against_both_chance_and_practice(model, noise, finding):
    (judged,) = judge([wait(1.0, model, noise)])
    assert judged.finding == finding
    assert (judged.low <= 1 <= judged.high) == (finding != "differs")


@pytest.mark.parametrize("figures", [1, 60])
def test_a_true_model_fails_one_time_in_twenty_however_many_figures_it_has(figures):
    logs = np.random.default_rng(1).lognormal(0, 0.2, (1000, figures)) * 100
    findings = ({own.finding for own in judge([wait(n, 100, 0.2) for n in log])} for log in logs)
    assert np.mean(["differs" in own for own in findings]) == pytest.approx(0.05, abs=0.02)


@pytest.mark.parametrize("noise", [0.05, 0.2, 1.0])
def test_a_model_that_is_far_off_seldom_passes_however_noisy_the_log(noise):
    logs = np.random.default_rng(1).lognormal(0, noise, 1000) * 100
    assert np.mean([judge([wait(n, 150, noise)])[0].finding == "agrees" for n in logs]) < 0.07


def test_each_station_and_class_has_its_own_verdict():
    subjects = {"A": "A", "A[x]": "A", "B": "B", "B[x]": "B", "C": "C", "D": "D"}
    pairs = [wait(1, 2 if name == "A" else 1, 0.05, name) for name in ("A", "A[x]", "B", "C")]
    missing = [Missing("C", "the servers are assumed", True), Missing("A", "skills")]
    found = verdict_on(subjects, judge(pairs), "min", missing, {"A": True, "B": True})
    outcomes = [own.outcome for own in found.subjects.values()]
    assert outcomes == ["unfit", "unfit", "fit", "untested", "untested", "untested"]
    assert found.headline.startswith("Not fit") and "2 min in the model" in found.headline
    assert found.lacks()[0] == "Missing at A: skills." and "the arrivals" in found.lacks()[1]


def test_a_plain_queue_is_fit_and_its_range_holds_the_true_wait():
    fit = sojourn.fit(plain_log(4000), jobs=1)
    found, own = fit.uncertainty.ranges["Service.wait"], fit.comparison["Service.wait"].simulated
    assert fit.verdict.outcome == "fit" and str(fit).startswith("Fit to plan with")
    assert fit.text.startswith("# Fit to plan with")
    # The M/M/1 wait is m²λ / (1 - mλ), whose elasticities at load 0.5 are 3 in m and 2 in λ.
    error = 0.5 * math.hypot(3, 2) / math.sqrt(4000)
    assert found.low < 0.5 < found.high and found.half_width > 2 * own.half_width
    assert 1.2 * error < found.half_width < 3.6 * error


def test_a_short_log_neither_passes_nor_fails():
    assert sojourn.fit(plain_log(100, load=0.7), jobs=1).verdict.outcome == "unsure"


@pytest.mark.parametrize(
    ("log", "options", "reason"),
    [
        (plain_log(300)[["arrival"]], {}, "arrivals only"),
        (plain_log(300)[["arrival"]].assign(duration=0.5), {}, "servers is a guess"),
        (plain_log(300)[["arrival", "end"]], {}, "how much of a stay is waiting"),
        (plain_log(12), {}, "too few"),
        (plain_log(300), {"simulate": False}, "not simulated"),
        (plain_log(300), {"replications": 1}, "one replication"),
    ],
)
def test_with_nothing_to_test_against_it_says_so(log, options, reason, tmp_path):
    fit = sojourn.fit(log, jobs=1, **options)
    fit.save(tmp_path / "model.yaml")
    first = (tmp_path / "model.yaml").read_text().splitlines()[0]
    assert fit.verdict.outcome == "untested" and first.startswith("# Not tested")
    assert reason in first


def on_a_minute_clock(log, seconds):
    minutes = log * seconds // 60
    return minutes.apply(
        lambda own: pandas.Timestamp("2024-03-04") + pandas.to_timedelta(own, "min")
    )


def test_a_clock_that_hides_the_waits_passes_no_model():
    verdict = sojourn.fit(
        on_a_minute_clock(plain_log(3000, load=0.1), 1200), jobs=1, replications=20
    ).verdict
    assert verdict.outcome == "untested" and "too coarse" in verdict.headline


def test_a_coarse_clock_excuses_no_gap_between_the_mean_waits():
    log = on_a_minute_clock(plain_log(4000, load=0.3), 400)
    figures = sojourn.fit(log, jobs=1, replications=20).verdict.figures
    own = next(own for own in figures if own.address == "Service.wait")
    assert own.log < 60 and own.ratio == pytest.approx(own.model / own.log, rel=0.02)


def test_a_failure_is_in_the_first_line_the_file_and_the_status(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paced_log().to_csv("log.csv", index=False)
    status, out, _ = command("fit", "log.csv", "--jobs", 1, "--xlsx", "fit.xlsx")
    assert status == 4 and out.startswith("Not fit to plan with")
    assert Path("log.yaml").read_text().startswith("# Not fit to plan with")
    assert "not fit to plan with" in command("run", "log.yaml", "--jobs", 1).out.splitlines()[0]
    sheets = pandas.read_excel("fit.xlsx", sheet_name=None, engine="openpyxl")
    assert list(sheets["Verdict"]["verdict"]) == ["not fit"]
    assert "differs" in set(sheets["Tests"]["test"]) and len(sheets["Uncertainty"])


@pytest.mark.parametrize("simulate", [True, False])
def test_a_model_that_is_overloaded_where_the_log_coped_is_refused(simulate):
    rng = np.random.default_rng(1)
    arrival = np.cumsum(rng.exponential(1, 1000))
    log = pandas.DataFrame({"arrival": arrival, "wait": 0.0, "duration": rng.exponential(3, 1000)})
    with pytest.raises(sojourn.NoAnswerError, match="overloaded at Service, where the log kept up"):
        sojourn.fit(log, servers=2, jobs=1, simulate=simulate)


def test_a_log_that_fell_behind_gives_a_model_that_does():
    fit = sojourn.fit(plain_log(1000, load=1.4), jobs=1)
    own = fit.comparison["Service.wait"]
    assert own.simulated.value == pytest.approx(0.4 * 1000 / 2, rel=0.25)


def days_log(days, last_days_take=0.5):
    rng = np.random.default_rng(1)
    logs = []
    for day in range(days):
        arrivals = 1440 * day + 540 + np.sort(rng.uniform(0, 480, rng.poisson(480)))
        mean = last_days_take if day >= days - days // 3 else 0.5
        logs.append(queue(arrivals, rng.exponential(mean, len(arrivals))))
    return pandas.concat(logs)


@pytest.mark.parametrize(("mean", "finding"), [(0.5, False), (0.15, True)])
def test_the_last_days_are_held_back_and_the_model_has_them_all(mean, finding):
    log = days_log(12, mean)
    fit = sojourn.fit(log, unit="min", jobs=1, replications=60)
    (held,) = (
        own for own in fit.verdict.figures if own.address == "Service.wait" and "held" in own.when
    )
    later = log[log["arrival"] > 8 * 1440]
    assert fit.verdict.held_back == 4 and (held.finding == "differs") == finding
    assert held.log == pytest.approx((later["start"] - later["arrival"]).mean())
    assert held.model == pytest.approx(0.5, rel=0.25)
    assert fit.stations["Service"].service.count == len(log)


def test_the_systems_arrivals_are_cases_and_not_rows():
    starts = np.arange(0, 3 * 1440, 60.0)
    log = pandas.DataFrame(
        {"case": case, "station": f"S{step}", "arrival": at + step, "duration": 0.5}
        for case, at in enumerate(starts)
        for step in range(3)
    )
    fit = sojourn.fit(log, unit="min", jobs=1, replications=20)
    assert [own.log for own in fit.by_interval["system.arrivals"]] == pytest.approx([1] * 24)


def test_a_reports_command_finds_the_log_and_spares_an_edited_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("logs").mkdir()
    plain_log(200).to_csv("logs/desk.csv", index=False)
    first = command("fit", "logs/desk.csv", "--json", "--jobs", 1).json
    Path("desk.yaml").write_text("# mine")
    facts = next(own for own in page_of(first).sections()[-1].blocks if isinstance(own, Facts))
    again = command(*shlex.split(dict(facts.pairs)["Command"])[1:], "--json", "--jobs", 1).json
    assert again | {"file": None} == first | {"file": None}
    assert Path("desk.yaml").read_text() == "# mine"


def test_notes_that_repeat_are_summed_up():
    notes = [Note(f"Only {n} times at Step {n} are known.", subject=f"Step {n}") for n in range(9)]
    assert summed_up([*notes, Note("Other.")]) == [
        "Only 0 times at Step 0 are known. "
        "It is much the same at Step 1, Step 2, Step 3 and 5 more.",
        "Other.",
    ]


def test_a_step_that_only_marks_a_moment_has_no_verdict():
    work = plain_log(600, load=0.3).rename_axis("case").reset_index().assign(station="Work")
    marks = work.assign(station="Submit", start=work["arrival"], end=work["arrival"])
    fit = sojourn.fit(pandas.concat([marks, work]), jobs=1)
    assert list(fit.verdict.subjects) == ["system", "Work"]
