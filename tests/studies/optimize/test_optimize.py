import csv
import itertools

import pytest

import sojourn
from sojourn.runner.execution.executor import Executor
from sojourn.runner.execution.failures import LostWorkError
from support import command, model

DESK = """
time_unit: min
parameters: {agents: 1, calls: 0.5}
sources:
  In: {rate: calls, to: Desk}
stations:
  Desk: {servers: agents, service: exponential(mean=4), target_wait: 20 * second}
"""
DAY = DESK.replace("to: Desk}", "to: Desk, until: 240}")
# Six jobs come at once. With n servers, the last waits for ceil(6 / n) - 1 services.
RUSH = """
time_unit: min
parameters: {nurses: 1, doctors: 1}
sources:
  Door: {times: [0, 0, 0, 0, 0, 0], to: "X-ray v2.0 / east"}
stations:
  "X-ray v2.0 / east": {servers: nurses, service: 10, to: Doctor}
  Doctor: {servers: doctors, service: 10}
"""
SERVICE_LEVEL = {
    "vary": {"agents": "0..8"},
    "minimize": "agents",
    "require": "Desk.service_level >= 80%",
}


def optimize(text, **question):
    return sojourn.optimize(model(text), **{"seed": 1, "jobs": 1} | question)


def statuses(optimum):
    return {tuple(outcome.setting.values()): outcome.status for outcome in optimum.settings}


def figures(optimum):
    return {key: value for key, value in optimum.data().items() if key != "wall_time"}


@pytest.fixture
def day(tmp_path):
    (tmp_path / "day.yaml").write_text(DAY)
    return tmp_path / "day.yaml"


def test_it_finds_erlang_c_s_answer_and_says_why_cheaper_settings_fail():
    exact = {
        n: sojourn.solve(model(DESK), set={"agents": n})["Desk.service_level"].value for n in (3, 4)
    }
    assert exact[3] < 0.8 < exact[4]
    optimum = optimize(DESK, **SERVICE_LEVEL)
    assert optimum.best == {"agents": 4}
    assert statuses(optimum) == {
        (0,): "invalid",
        (1,): "overloaded",
        (2,): "overloaded",
        (3,): "fails",
        (4,): "best",
    }
    assert optimum.nearest[0].reason == "Desk.service_level is below 80%"
    level = optimum.result["Desk.service_level"]
    assert optimum.confirmation.fresh and abs(level.value - exact[4]) < 2 * level.half_width
    assert str(optimum).startswith("Best: agents=4\n")
    assert optimum.model.parameters["agents"] == 4


def test_replications_go_where_the_decision_is_close():
    optimum = optimize(DAY, **SERVICE_LEVEL | {"require": "service_level >= 83%"})
    counts = optimum.frame().set_index("agents")["replications"]
    assert counts[1] == counts[2] == 20 and counts[4] > 40


def test_the_confirmation_uses_other_random_numbers_than_the_search():
    optimum = optimize(DAY, **SERVICE_LEVEL | {"require": "wait <= 100"})
    same_seed = sojourn.run(optimum.model, replications=optimum.confirmation.replications, jobs=1)
    assert optimum.result["Desk.arrivals"].value != same_seed["Desk.arrivals"].value


def test_a_setting_on_the_target_is_too_close_to_call():
    exact = sojourn.solve(model(DESK), set={"agents": 4})["Desk.service_level"].value
    optimum = optimize(
        DESK,
        **SERVICE_LEVEL | {"require": f"service_level >= {exact}"},
        precision="10%",
        confidence=0.99,
    )
    assert optimum.best == {"agents": 5}
    assert [outcome.setting for outcome in optimum.too_close] == [{"agents": 4}]
    assert "Too close to call: agents=4" in str(optimum)


def test_a_cost_with_a_metric_in_it_has_theory_s_minimum():
    def cost(agents):
        return agents + 4 * sojourn.solve(model(DESK), set={"agents": agents})["Desk.queue"].value

    best = min(range(3, 7), key=cost)
    optimum = optimize(DESK, vary={"agents": range(3, 7)}, minimize="agents + 4*Desk.queue")
    assert optimum.best == {"agents": best}
    assert (
        abs(optimum.confirmation.objective.value - cost(best))
        < 2 * optimum.confirmation.objective.half_width
    )


def test_settings_that_never_see_a_wait_tie_at_once():
    optimum = optimize(DAY, vary={"agents": "20..22"}, minimize="Desk.wait")
    assert len(optimum.ties) == 2 and optimum.frame().replications.max() <= 80


def test_more_is_not_assumed_to_be_better():
    # Only one number of servers is both quick enough and busy enough.
    require = ["X-ray v2.0 / east.wait_max <= 10", "X-ray v2.0 / east.utilization >= 60%"]
    optimum = optimize(
        RUSH, vary={"nurses": "1..30"}, set={"doctors": 6}, maximize="nurses", require=require
    )
    assert optimum.best == {"nurses": 3}


def test_two_resources_are_traded_by_their_prices():
    def feasible(nurses, doctors):
        result = sojourn.run(
            model(RUSH), set={"nurses": nurses, "doctors": doctors}, replications=1, jobs=1
        )
        return result["system.response"].value <= 34

    pairs = sorted(
        itertools.product(range(1, 5), repeat=2), key=lambda pair: 25 * pair[0] + 60 * pair[1]
    )
    question = {"minimize": "25*nurses + 60*doctors", "require": "34 >= system.response"}
    optimum = optimize(RUSH, vary={"nurses": "1..4", "doctors": "1..4"}, **question)
    assert tuple(optimum.best.values()) == next(pair for pair in pairs if feasible(*pair))


def test_a_large_grid_is_searched_and_says_so():
    question = {"minimize": "25*nurses + 60*doctors", "require": "system.response_max <= 30"}
    optimum = optimize(
        RUSH, vary={"nurses": "1..34", "doctors": "1..30", "Doctor.service": 10}, **question
    )
    assert optimum.best == {"nurses": 3, "doctors": 3, "Doctor.service": 10}
    assert (
        not optimum.exhaustive
        and len(optimum.settings) < 400
        and "--exhaustive" in optimum.notes[0]
    )


def test_paths_percentiles_and_limits_on_parameters():
    vary = {"X-ray v2.0 / east.servers": "1..4", "doctors": "1..4"}
    limit = "X-ray v2.0 / east.servers + doctors <= 5"
    optimum = optimize(RUSH, vary=vary, minimize="system.response_p80", require=limit)
    assert optimum.confirmation.objective.value == 40
    assert (
        statuses(optimum)[4, 4] == "fails"
        and optimum.frame().set_index(list(vary)).replications[4, 4] == 0
    )
    assert {tuple(each.setting.values()) for each in [optimum.confirmation, *optimum.ties]} == {
        (2, 2),
        (2, 3),
        (3, 2),
    }


def test_an_overload_rules_a_setting_out_unless_the_run_starts_empty():
    question = SERVICE_LEVEL | {"require": "Desk.queue <= 100", "until": 100}
    assert optimize(DESK, **question).best == {"agents": 1}
    assert optimize(DESK, **question, warmup=10).best == {"agents": 3}


def test_a_setting_that_overflows_while_running_is_infeasible():
    crowded = DAY + "run: {max_jobs: 40}"
    optimum = optimize(crowded, vary={"agents": "1..6"}, minimize="agents + Desk.queue")
    assert statuses(optimum)[1,] == "no answer" and optimum.best == {"agents": 3}


def test_a_failure_of_the_workers_is_not_blamed_on_a_setting(monkeypatch):
    def each(*arguments):
        raise LostWorkError("a worker process was killed")

    monkeypatch.setattr(Executor, "each", each)
    with pytest.raises(sojourn.NoAnswerError, match="killed"):
        optimize(DESK, **SERVICE_LEVEL)


def test_the_command_gives_json_and_csv(day, tmp_path):
    question = (
        "--vary",
        "agents=2..6",
        "--minimize",
        "agents",
        "--require",
        "Desk.wait<=30*second",
        "--seed",
        1,
    )
    data = command(
        "optimize", day, *question, "--jobs", 1, "--json", "--csv", tmp_path / "out.csv"
    ).json
    assert (data["kind"], data["best"], data["vary"]) == (
        "optimize",
        {"agents": 4},
        {"agents": [2, 3, 4, 5, 6]},
    )
    assert [data["requirements"][0][key] for key in ("figure", "target", "unit")] == [
        "Desk.wait",
        0.5,
        "min",
    ]
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row["status"] for row in rows] == ["fails", "fails", "best"]
    assert float(rows[2]["Desk.wait"]) == data["estimates"]["Desk.wait"]["value"]


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("Desk.wait <= 30s", 0.5),
        ("1.5 hours >= wait", 90),
        ("wait_p95 <= 600ms", 0.01),
        ("wait <= min(2min, 1h) + 6 sec", 2.1),
        ("throughput >= 3 / 2h", 0.025),
        ("wait<=1h 30m", 90),
        ("wait<=5m", 5),
        ("throughput >= 12/h", 0.2),
        ("throughput >= 12 per hour", 0.2),
        ("utilization <= 85 %", 0.85),
    ],
)
def test_a_time_may_carry_its_unit(text, target):
    optimum = optimize(DAY, vary={"agents": [12]}, minimize="agents", require=text)
    assert optimum.data()["requirements"][0]["target"] == pytest.approx(target)


def test_a_parameter_is_never_taken_for_a_unit():
    with pytest.raises(sojourn.InputError, match="can't be read"):
        optimize(DAY.replace("calls", "h"), **SERVICE_LEVEL | {"require": "wait <= 2h"})


@pytest.mark.parametrize("objective", ["cost", "Staff"])
def test_an_objective_may_reach_what_is_varied_through_parameters_and_pools(objective):
    text = DAY.replace(
        "calls: 0.5}", "calls: 0.5, heads: agents + 1, cost: 25 * heads}\npools: {Staff: heads}"
    )
    assert (
        optimize(text, **SERVICE_LEVEL | {"minimize": objective}).best
        == optimize(DAY, **SERVICE_LEVEL).best
    )


def test_it_says_when_nothing_qualifies(day):
    question = (
        "--vary",
        "agents=1..2",
        "--minimize",
        "agents",
        "--require",
        "service_level>=0.8",
        "--jobs",
        1,
    )
    data = command("optimize", day, *question, "--json").json
    assert data["best"] is None and data["nearest"][0]["setting"] == {"agents": 2}
    assert command("optimize", day, *question).out.startswith(
        "No setting in range meets service_level>=0.8."
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"require": "Desk.service_level >= 80"}, "Did you mean 80%?"),
        ({"require": "Desk.service_level"}, "put it in quotes"),
        ({"require": "Desk.servce_level >= 0.8"}, "Did you mean 'Desk.service_level'?"),
        ({"require": "Dsk.wait <= 1"}, "Did you mean 'Desk.wait'?"),
        ({"require": "Desk.on_time_fraction >= 0.8"}, "has no target_response"),
        ({"require": "Desk.queue <= 20s"}, "20s is a time, but Desk.queue is not"),
        ({"require": "Desk.wait <= 80%"}, "is a share, but a time is needed"),
        ({"require": "Desk.wait <= 12/h"}, "is a rate, but a time is needed"),
        ({"require": "60 * agents <= 2m"}, "can't be read"),
        ({"minimize": "60 * calls"}, "the same for every setting"),
        ({"minimize": "7"}, "what is varied: ‘agents’"),
        ({"require": "Desk.wait <= 0,5"}, "stray comma"),
        ({"require": "Desk.abandoned <= 5"}, "grows with the length of the run"),
        ({"minimize": "agnts"}, "Did you mean 'agents'?"),
        ({"minimize": "agents @ 2"}, "never run as code"),
        ({"minimize": "print(agents)"}, "no function 'print'"),
        ({"minimize": "exponential(mean=agents)"}, "must be a number"),
        ({"maximize": "agents"}, "one objective"),
        ({"vary": {"agent": "1..3"}}, "Did you mean 'agents'?"),
        ({"vary": {"agents": [0, -1]}}, "negative"),
        ({"set": {"agents": 3}}, "both set and varied"),
        ({"replications": 10}, "chooses how many"),
    ],
)
def test_bad_questions_are_refused(change, words):
    with pytest.raises(sojourn.InputError) as refusal:
        optimize(DESK, **SERVICE_LEVEL | change)
    assert words in str(refusal.value) and "ǃ" not in str(refusal.value)


def test_two_workers_give_the_same_figures():
    assert figures(optimize(DAY, **SERVICE_LEVEL, jobs=2)) == figures(
        optimize(DAY, **SERVICE_LEVEL)
    )


def test_an_interrupted_search_resumes_to_the_same_answer(tmp_path, simulated):
    def interrupt(stage, done, total):
        if stage.startswith("Confirming") and done:
            raise KeyboardInterrupt

    question = SERVICE_LEVEL | {"seed": None, "out": tmp_path}
    with pytest.raises(sojourn.Interrupted) as interruption:
        optimize(DAY, **question, progress=interrupt)
    so_far, before = interruption.value.result, simulated()
    assert so_far.best is None and "PARTIAL" in str(so_far) and so_far.data()["partial"]
    resumed = optimize(DAY, **question)
    after = simulated()
    assert figures(resumed) == figures(optimize(DAY, **SERVICE_LEVEL, seed=so_far.seed))
    assert before + after == simulated()
