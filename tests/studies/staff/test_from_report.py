"""From an interval report, or a forecast, to a plan in one step."""

import json
import math
from pathlib import Path

import pandas
import pytest

import sojourn
from support import command

TARGET = {"require": "service_level>=80%", "target_wait": "20s", "seed": 1, "jobs": 1}
FLAGS = "--require", "service_level>=80%", "--seed", 1, "--jobs", 1, "--replications", 20


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def forecast(days):
    """`days` has the calls in each hour from 09:00, by date."""
    rows = [(day, f"{9 + at}:00", n, 180) for day, own in days.items() for at, n in enumerate(own)]
    return pandas.DataFrame(rows, columns=["Date", "Time", "Forecast calls", "AHT"])


def erlang_c(load, handle=180, within=20):
    agents, lost = 0, 1.0
    while True:
        agents += 1
        lost = load * lost / (agents + load * lost)
        waits = lost / (1 - load / agents * (1 - lost))
        if agents > load and waits * math.exp((load - agents) * within / handle) <= 0.2:
            return agents


def test_steady_hours_get_what_erlang_c_asks_for():
    staffing = sojourn.staff(forecast({"2024-03-06": [104] * 4}), replications=300, **TARGET)
    assert staffing.servers == [erlang_c(104 * 180 / 3600)] * 4


def test_each_day_of_a_forecast_is_staffed_and_nobody_waits_all_night():
    days = {"2024-03-08": [104, 104], "2024-03-09": [24, 24]}
    staffing = sojourn.staff(forecast(days), replications=200, **TARGET)
    assert staffing.servers == [erlang_c(5.2)] * 2 + [0] * 22 + [erlang_c(1.2)] * 2
    assert staffing.first_day == "Friday"
    assert staffing.whole_day["Agents.wait"].value < 0.5
    assert "Sat 10:00" in str(staffing)
    assert "Fri 20:00" not in str(staffing)


def test_one_command_writes_a_model_that_runs_and_says_what_it_assumed():
    forecast({"2024-03-06": [40, 60]}).to_csv("calls.csv", index=False)
    Path("shifts.csv").write_text("start,end,days\n09:00,11:00,Wed\n")
    options = "--target-wait", "20s", "--patience", "2min", "--shift-table", "shifts.csv"
    outcome = command("staff", "calls.csv", *FLAGS, *options, "--json")
    answer = json.loads(outcome.out)
    assert answer["shifts"][0]["people"] == max(answer["servers"])
    assert any("--handle-spread" in note for note in answer["notes"])
    assert "# Assumed: " in Path("calls-staffed.yaml").read_text()
    result = sojourn.run(sojourn.load("calls-staffed.yaml"), seed=2, jobs=1)
    assert result["Agents.service_level"].value > 0.8
    assert result["Agents.abandon_fraction"].value > 0


def test_the_fitted_model_gives_the_same_plan():
    forecast({"2024-03-06": [40, 60]}).to_csv("calls.csv", index=False)
    command("fit", "calls.csv")
    plans = [
        json.loads(command("staff", file, *FLAGS, "--target-wait", "20s", "--json").out)["servers"]
        for file in ("calls.csv", "calls.yaml")
    ]
    fit = sojourn.fit("calls.csv")
    assert plans == [sojourn.staff(fit, replications=20, **TARGET).servers] * 2


def test_separate_queues_each_get_a_team():
    frames = [forecast({"2024-03-06": [n, n]}).assign(Queue=q) for q, n in (("A", 104), ("B", 24))]
    staffing = sojourn.staff(pandas.concat(frames), queues="separate", replications=200, **TARGET)
    found = {team.name: team.servers for team in staffing.teams}
    assert found == {"A": [erlang_c(5.2)] * 2, "B": [erlang_c(1.2)] * 2}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["calls.csv"], "as in --target-wait 20s"),
        (["calls.csv", "--target-wait", "20s", "--write", "calls.csv", "--force"], "report itself"),
        (["log.csv"], "not read as an interval report"),
        (["call-centre.yaml", "--patience", "3min"], "this is a model"),
        (["none.csv"], "none.csv"),
    ],
)
def test_what_is_lacking_is_named(words, message):
    forecast({"2024-03-06": [40, 60]}).to_csv("calls.csv", index=False)
    Path("log.csv").write_text("arrival,duration\n1,2\n3,4\n")
    command("new", "call-centre")
    outcome = command("staff", *words, *FLAGS)
    assert outcome.status == 2
    assert message in " ".join(outcome.err.split())
