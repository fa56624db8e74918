"""`solve` against known answers, at sizes that break naive formulas, and as users call it."""

import csv
import json
import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import sojourn
from sojourn import Network
from sojourn.model.planning.validation import validate
from sojourn.theory.exact.solution import exact_values
from support import command

FOLDER = Path(__file__).parents[2] / "cases"
CASES = {
    folder / name: expected
    for folder in sorted(FOLDER.iterdir())
    for name, expected in json.loads((folder / "expected.json").read_text()).items()
}
SOLVED = {
    *(
        "mm1",
        "mmc",
        "mmck",
        "erlang-loss",
        "infinite-servers",
        "distributions",
        "jackson",
        "unavailable",
        "priority",
    ),
    *(
        "preempt-resume",
        "processor-sharing",
        "abandonment",
        "closed",
        "closed-two-classes",
        "balking",
    ),
    *("crowded-start", "heavy-traffic", "slow-fill", "named-distribution", "calibration-line"),
    *("slows-with-load", "wait-in-all", "cold-start", "one-repairer", "timeout-stops-work"),
}
# Theory gives their other figures, and leaves out the ones that these cases are about.
SOLVED_IN_PART = {"own-measures"}
MM1 = FOLDER / "core" / "mm1.yaml"


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_case_is_right_or_refused(path):
    expected, outcome = CASES[path], command("solve", path, "--json")
    if path.stem in SOLVED_IN_PART:
        assert not expected["estimates"].keys() & outcome.json["estimates"].keys()
        return
    if path.stem not in SOLVED:
        assert outcome.status in (2, 3)
        assert "exit" in expected or "sojourn run" in outcome.err or "overloaded" in outcome.err
        return
    found = outcome.json["estimates"]
    for address, truth in (expected.get("estimates", {}) | expected.get("exact", {})).items():
        assert found[address] == dict.fromkeys(
            ("value", "low", "high"), pytest.approx(truth, rel=1e-6)
        ), address


def desk(rate, **keys):
    station = {"service": "exponential(mean=1)"} | keys
    return Network(sources={"In": {"rate": rate, "to": "Desk"}}, stations={"Desk": station})


def values(network):
    return {address: estimate.value for address, estimate in sojourn.solve(network).items()}


def erlang_b(servers, work):
    lost = 1.0
    for count in range(1, servers + 1):
        lost = work * lost / (count + work * lost)
    return lost


@pytest.mark.parametrize(
    ("servers", "work"), [(10_000, 9_900), (10_000, 9_000), (10_000, 1), (200_000, 199_900)]
)
def test_erlang_b_and_c_with_many_servers(servers, work):
    lost = erlang_b(servers, work)
    waits = lost / (1 - work / servers * (1 - lost))
    assert values(desk(work, servers=servers, capacity=servers))[
        "Desk.drop_fraction"
    ] == pytest.approx(lost, 1e-6, 0)
    found = values(desk(work, servers=servers, target_wait=0.01))
    assert found["Desk.wait"] == pytest.approx(waits / (servers - work), 1e-6, 0)
    assert found["Desk.service_level"] == pytest.approx(
        1 - waits * math.exp(-0.01 * (servers - work)), 1e-6
    )


@pytest.mark.parametrize("work", [9_900, 10_000, 30_000])
def test_erlang_a_is_poisson_when_patience_matches_service(work):
    from scipy.stats import poisson

    found = values(desk(work, servers=10_000, patience="exponential(mean=1)"))
    assert found["Desk.jobs"] == pytest.approx(work)
    assert found["Desk.waited_fraction"] == pytest.approx(poisson.sf(9_999, work))


@pytest.mark.parametrize(
    "limit", [{"capacity": 10**12}, {"patience": "exponential(mean=1e9)"}, {"balk": {3: 0}}]
)
def test_a_limit_that_never_bites_gives_erlang_c(limit):
    keys = {"servers": 5, "target_wait": 0.3, "target_response": 2}
    plain, limited = values(desk(4, **keys)), values(desk(4, **keys, **limit))
    shared = plain.keys() & limited.keys()
    assert {"Desk.wait_p99", "Desk.service_level", "Desk.jobs_on_arrival"} <= shared
    assert {a: limited[a] for a in shared} == pytest.approx(
        {a: plain[a] for a in shared}, rel=1e-6, abs=1e-8
    )


def test_a_busy_closed_multi_server_station_keeps_its_digits():
    jobs, servers, think = 600, 200, 2
    weights = [Fraction(1)]
    for present in range(jobs):
        weights.append(weights[-1] * Fraction(jobs - present, think * min(present + 1, servers)))
    truth = sum(present * weight for present, weight in enumerate(weights)) / sum(weights)
    stations = {
        "Think": {
            "servers": jobs,
            "service": f"exponential(mean={think})",
            "initial": jobs,
            "to": "Desk",
        },
        "Desk": {"servers": servers, "service": "exponential(mean=1)", "to": "Think"},
    }
    assert values(Network(stations=stations))["Desk.jobs"] == pytest.approx(float(truth), rel=1e-9)


def test_a_mixed_network_matches_its_markov_chain():
    """Three closed jobs think, or share two servers with an open stream.

    The chain is solved from its rates alone.
    """
    states = [(closed, opened) for closed in range(4) for opened in range(90)]
    rates = np.zeros((len(states), len(states)))
    for row, (closed, opened) in enumerate(states):
        speed = min(1, 2 / max(closed + opened, 1))
        moves = {
            (1, 0): (3 - closed) / 2,
            (-1, 0): closed * speed / 0.7,
            (0, 1): 1,
            (0, -1): opened * speed / 1.1,
        }
        for (more_closed, more_open), rate in moves.items():
            if (after := (closed + more_closed, opened + more_open)) in states:
                rates[row, states.index(after)] = rate
    balance = (rates - np.diag(rates.sum(axis=1))).T
    balance[0] = 1
    truth = np.linalg.solve(balance, np.eye(len(states))[0]) @ np.array(states)
    own = {"closed": {"service": 0.7, "to": "Think"}, "open": {"service": 1.1}}
    found = values(
        Network(
            classes={"closed": {}, "open": {}},
            sources={"In": {"rate": 1, "class": "open", "to": "Cpu"}},
            stations={
                "Think": {
                    "servers": "inf",
                    "service": "exponential(mean=2)",
                    "initial": {"closed": 3},
                    "to": "Cpu",
                },
                "Cpu": {"servers": 2, "discipline": "ps", "per_class": own},
            },
        )
    )
    assert [found["Cpu[closed].jobs"], found["Cpu[open].jobs"]] == pytest.approx(truth, rel=1e-9)


def test_figures_that_are_not_exact_are_left_out():
    assert "Desk.wait_p95" not in values(desk(0.5, service=1))
    assert "Desk.wait_p95" not in values(desk(0.5, discipline="lifo"))
    assert "Desk.response_p95" not in values(desk(0.5, discipline="ps"))
    assert "Desk.wait" not in values(desk(0.5, discipline="lifo", patience="exponential(mean=1)"))
    assert "system.response_p95" not in values(desk(0.2, to={"Desk": 0.5, "exit": 0.5}))
    halves = values(desk(1, servers="inf", service="discrete([1, 2], [0.5, 0.5])"))
    assert "Desk.response_p50" not in halves
    assert halves["Desk.response_p90"] == 2


def test_the_library_gives_a_mapping_like_a_run():
    solution = sojourn.solve(sojourn.load(MM1), set={"Desk.servers": 2, "run.percentiles": [80]})
    wait = solution["Desk.wait"]
    assert wait.value == wait.low == wait.high == pytest.approx(0.4**2 / (1 - 0.4**2))
    assert "Desk.wait_p80" in solution
    assert solution.method == "Erlang C (M/M/c)"
    assert solution.frame().loc["Desk.utilization", "value"] == pytest.approx(0.4)
    assert "40%" in str(solution)
    with pytest.raises(KeyError, match=r"Did you mean 'Desk\.wait'"):
        solution["Desk.wiat"]


def test_the_command_prints_a_table_and_writes_csv(tmp_path):
    outcome = command(
        "solve",
        MM1,
        "--set",
        "In.interarrival=exponential(rate=0.5)",
        "--csv",
        tmp_path / "out.csv",
    )
    assert "Exact steady state: M/M/1" in outcome.out
    rows = {
        row["address"]: row
        for row in csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    }
    assert float(rows["Desk.response"]["value"]) == pytest.approx(2)
    assert "jobs_on_arrival" in command("solve", MM1, "--all").out


def test_an_overloaded_model_names_the_station_and_its_load():
    outcome = command("solve", FOLDER / "steady" / "overloaded.yaml")
    assert outcome.status == 3
    assert "stations.Desk: it is overloaded: its load is 1.2" in outcome.err


def test_infinite_variance_has_no_mean_wait():
    with pytest.raises(sojourn.NoAnswerError, match="infinite variance"):
        sojourn.solve(desk(0.1, service="pareto(1.5, 1)"))


def test_cheap_gives_up_on_heavy_work_and_on_overload():
    def closed(jobs):
        think = {
            "servers": "inf",
            "service": "exponential(mean=9)",
            "initial": dict.fromkeys("abc", jobs),
            "to": "Cpu",
        }
        cpu = {"servers": 4, "service": "exponential(mean=1)", "to": "Think"}
        return validate(
            Network(classes={name: {} for name in "abc"}, stations={"Think": think, "Cpu": cpu})
        )

    assert exact_values(closed(3), cheap=True).values == exact_values(closed(3)).values
    for plan in (closed(60), validate(desk(2))):
        with pytest.raises(sojourn.NoExactMethodError):
            exact_values(plan, cheap=True)
    with pytest.raises(sojourn.NoExactMethodError, match="too long"):
        exact_values(closed(5000))


def test_small_models_need_no_scipy():
    paths = [str(path) for path in CASES if path.stem in SOLVED]
    script = f"""
import sys, sojourn
from sojourn.model.planning.validation import validate
from sojourn.theory.exact.solution import exact_values
from sojourn.theory.loads.long_run import loads
for path in {paths}:
    plan = validate(sojourn.load(path))
    assert loads(plan) and exact_values(plan, cheap=True).values
assert "scipy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
