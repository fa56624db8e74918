"""A requirement on the wait alone can be met by driving jobs away."""

import pytest

import sojourn
from support import command, model

HANG_UP = """
time_unit: min
parameters: {agents: 10}
sources:
  Calls: {rate: 4, until: 480, to: Desk}
stations:
  Desk: {servers: agents, service: exponential(mean=4), patience: exponential(mean=1)}
"""
LINE = """
parameters: {agents: 1}
sources: {In: {rate: 1, until: 60, to: A}}
stations:
  A: {servers: agents, service: exponential(mean=2), target_wait: 1, to: B, %s}
  B: {servers: 6, service: exponential(mean=2), %s}
  Voicemail: {servers: inf, service: 1}
"""


def fewest(text, require, **question):
    question = {"vary": {"agents": [1, 8]}, "minimize": "agents", "seed": 1, "jobs": 1} | question
    return sojourn.optimize(model(text), require=require, **question).best["agents"]


@pytest.mark.parametrize(
    "question",
    [("optimize", "--vary", "agents=1..30", "--minimize", "agents"), ("staff", "--every", 60)],
)
def test_a_wait_alone_is_refused_where_callers_hang_up(question, tmp_path, monkeypatch, simulated):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "calls.yaml").write_text(HANG_UP)
    outcome = command(question[0], "calls.yaml", *question[1:], "--require", "wait<=2", "--jobs", 1)
    assert outcome.status == 2 and "can be met by losing jobs" in outcome.err
    assert "Desk.abandon_fraction<=5%" in outcome.err and simulated() == 0


def test_with_a_limit_on_losses_the_answer_is_erlang_a_s():
    steady = model(HANG_UP.replace("until: 480, ", ""))
    lost = {
        n: sojourn.solve(steady, set={"agents": n})["Desk.abandon_fraction"].value for n in (18, 19)
    }
    assert lost[19] < 0.06 < lost[18]
    assert fewest(HANG_UP, ["wait<=2", "abandon_fraction<=6%"], vary={"agents": "16..22"}) == 19


@pytest.mark.parametrize(
    ("first", "second", "require"),
    [
        ("capacity: 9", "", "A.response <= 5"),
        ("balk: {3: 1}", "", "A.wait_p95 <= 5"),
        ("patience: 1, on_abandon: Voicemail", "", "A.wait <= 1"),
        ("patience: 1", "", "B.wait <= 1"),
        ("", "patience: 1", "system.response <= 9"),
        ("patience: 1", "", "A.wait + B.wait <= 1"),
        # None of these limits the losses that there are.
        ("patience: 1", "", ["A.wait <= 1", "A.drop_fraction <= 1%"]),
        ("patience: 1", "", ["A.wait <= 1", "B.abandon_fraction <= 1%"]),
        ("patience: 1", "", ["A.wait <= 1", "A.abandon_fraction >= 1%"]),
    ],
)
def test_every_way_of_losing_jobs_counts(first, second, require):
    with pytest.raises(sojourn.InputError, match="can be met by losing jobs"):
        fewest(LINE % (first, second), require)


@pytest.mark.parametrize(
    ("first", "second", "require"),
    [
        ("", "patience: 1", "A.wait <= 1"),
        ("", "capacity: 6, when_full: block", "system.response <= 9"),
        ("patience: 1", "", ["A.wait <= 1", "A.service_level >= 80%"]),
        ("patience: 1", "", ["B.wait <= 1", "system.lost_fraction <= 5%"]),
        ("capacity: 9", "", ["A.response <= 50", "system.throughput >= 0.7"]),
    ],
)
def test_losses_that_are_counted_or_beside_the_point_are_no_obstacle(first, second, require):
    assert fewest(LINE % (first, second), require) == 8


@pytest.mark.parametrize(
    ("require", "objective"),
    [
        ("A.queue <= 2", "agents"),
        (None, "agents + A.wait"),
        (["A.wait <= 1", "A.drop_fraction <= 50%"], "agents"),
    ],
)
def test_an_answer_that_rests_on_uncounted_losses_is_withheld(require, objective):
    with pytest.raises(sojourn.InputError, match=r"by losing jobs: \d+% or more give up at A"):
        fewest(LINE % ("patience: 0.5, capacity: 20", ""), require, minimize=objective)


def test_staff_withholds_such_an_answer_too():
    text = model(LINE % ("patience: 0.5", ""))
    with pytest.raises(sojourn.InputError, match="by losing jobs"):
        sojourn.staff(
            text, station="A", every=30, require="queue <= 2", replications=20, seed=1, jobs=1
        )


NEWEST_FIRST = """
parameters: {agents: 1}
sources: {In: {rate: 4, to: A, %s}}
stations:
  A: {servers: "%s", service: exponential(mean=1), discipline: lifo, target_wait: 1}
run: {%s}
"""


@pytest.mark.parametrize(
    "keys",
    [
        ("until: 100", "timetable([agents, 0], at=[0, 100])", ""),
        ("", "agents", "stop: {time: 100}"),
    ],
)
def test_jobs_that_are_never_served_count_as_lost(keys):
    question = {
        "vary": {"agents": [1, 8]},
        "minimize": "agents",
        "seed": 1,
        "jobs": 1,
        "budget": 1e5,
    }
    try:
        best = sojourn.optimize(model(NEWEST_FIRST % keys), require="wait <= 5", **question).best
    except sojourn.InputError as error:
        assert "by never serving jobs: 7" in str(error)
    else:
        assert best != {"agents": 1}
    assert fewest(NEWEST_FIRST % keys, ["service_level >= 80%"], budget=1e5) == 8


def test_jobs_that_are_still_being_served_have_had_their_wait():
    text = (
        "parameters: {agents: 1}\nsources: {In: {interarrival: 1, to: A}}\nrun: {stop: {time: 6}}\n"
    )
    assert (
        fewest(
            text + "stations: {A: {servers: agents, service: 50}}",
            "wait <= 1",
            vary={"agents": [8, 9]},
        )
        == 8
    )
