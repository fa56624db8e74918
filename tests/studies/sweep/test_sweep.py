import csv

import pytest

import sojourn
from sojourn.studies.sweep import search
from support import assert_agrees, command, model

DESK = """
time_unit: min
parameters: {agents: 2}
sources: {Calls: {rate: 1.5, to: Desk}}
stations:
  Desk: {servers: agents, service: exponential(mean=1), target_wait: 0.5}
"""
SHORT = {"until": 50, "replications": 4, "seed": 3, "jobs": 1}


@pytest.fixture
def path(tmp_path):
    (tmp_path / "desk.yaml").write_text(DESK)
    return tmp_path / "desk.yaml"


def test_steady_state_points_agree_with_erlang_and_bad_ones_are_marked():
    found = sojourn.sweep(model(DESK), {"agents": "1..3, 2.5"}, seed=1, jobs=1)
    assert [point.status for point in found.points] == ["overloaded", "ok", "ok", "invalid"]
    assert "its load is 1.5" in found.points[0].reason
    assert "whole number" in found.points[3].reason
    assert_agrees(found.points[1].estimates["Desk.response"], 16 / 7)
    assert_agrees(found.points[2].estimates["Desk.response"], 22 / 19)
    assert list(found.wide_frame()["Desk.wait"].isna()) == [True, False, False, True]


@pytest.mark.parametrize("jobs", [1, 2, 8])
def test_each_point_is_the_run_with_that_seed(jobs, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)
    vary = {"agents": [2, 3], "Desk.service": [sojourn.uniform(0, 2), "exponential(mean=1)"]}
    found = sojourn.sweep(model(DESK), vary, **SHORT | {"jobs": jobs})
    assert [p.estimates for p in found.points] == [
        dict(sojourn.run(model(DESK), set=p.settings, **SHORT)) for p in found.points
    ]
    assert len({point.estimates["Desk.arrivals"] for point in found.points}) == 1
    assert len({point.estimates["Desk.wait"] for point in found.points}) == 4


def test_a_grid_of_several_blocks_loses_no_point(monkeypatch):
    whole = sojourn.sweep(model(DESK), {"agents": "2..8, 0.5"}, **SHORT)
    monkeypatch.setattr(search, "POINTS_IN_A_BLOCK", 3)
    assert sojourn.sweep(model(DESK), {"agents": "2..8, 0.5"}, **SHORT).points == whole.points


def test_with_an_end_an_overloaded_point_is_marked_and_keeps_its_figures():
    one, two = sojourn.sweep(model(DESK), {"agents": [1, 2]}, **SHORT).points
    assert (one.status, two.status) == ("overloaded", "ok")
    assert one.estimates["Desk.wait"].value > two.estimates["Desk.wait"].value


def test_a_point_that_fails_while_it_runs_spares_the_rest():
    found = sojourn.sweep(model(DESK), {"run.max_jobs": [2, 1000]}, **SHORT)
    assert [point.status for point in found.points] == ["no_answer", "ok"]


def test_json_csv_and_table(path):
    words = (
        "sweep",
        path,
        "--vary",
        "agents=2..3,0.5",
        "--vary",
        "Desk.service=1,uniform(0, 2)",
        "--until",
        50,
    )
    words += "--seed", 3, "--metric", "wait", "--metric", "Desk.wait_p80"
    data = command(*words, "--json", "--csv", path.with_suffix(".csv")).json
    assert (data["kind"], data["format"], data["seed"], data["model"]["run"]["until"]) == (
        "sweep",
        1,
        3,
        50,
    )
    assert data["vary"] == {"agents": [2, 3, 0.5], "Desk.service": [1, "uniform(0, 2)"]}
    assert data["units"] == {"Desk.wait": "min", "Desk.wait_p80": "min"}
    rows = list(csv.DictReader(path.with_suffix(".csv").read_text().splitlines()))
    assert [row["status"] for row in rows] == ["ok"] * 8 + ["invalid"] * 2
    assert float(rows[2]["high"]) == data["points"][1]["estimates"]["Desk.wait"]["high"]
    table = command(*words).out
    assert "Desk.wait_p80 (min)" in table
    assert "At (agents=0.5, Desk.service=1) and" in table


def test_a_group_of_keys_is_a_value_too(path):
    table = command(
        "sweep",
        path,
        "--vary",
        "Desk.to={exit: 0.9, Desk: 0.1},null",
        "--until",
        9,
        "--metric",
        "wait",
    ).out
    assert "\n{exit: 0.9, Desk: 0.1}  " in table
    assert "\nnull  " in table
    assert "invalid" not in table and "tail" not in table


def test_a_parameter_may_share_its_name_with_a_column():
    frame = sojourn.sweep(
        model(DESK.replace("agents", "high")), {"high": [2, 3]}, metrics="wait", **SHORT
    ).frame()
    assert list(frame["parameters.high"]) == [2, 3]
    assert (frame["high"] > frame["value"]).all()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--vary", "agnts=1..2"], "Did you mean 'agents'?"),
        (["--vary", "Desk.srvers=1..2"], "Did you mean 'servers'?"),
        (["--vary", "agents"], "NAME=VALUE"),
        (["--vary", "agents=2,3", "--vary", "parameters.agents=4"], "also set or varied"),
        (["--vary", "agents=2,3", "--set", "agents=4"], "also set or varied"),
        (["--vary", "run.until=20,30", "--until", "5"], "also set or varied"),
        (["--vary", "time_unit=s,min"], "the same at every point"),
        (["--vary", "agents=2,3", "--metric", "Desk.wiat"], "Did you mean 'Desk.wait'?"),
        ([], "--vary"),
    ],
)
def test_refusals(path, words, cause):
    outcome = command("sweep", path, *words)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err
