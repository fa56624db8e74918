"""The benchmark's models still run, and its check against theory can fail.

Nothing here is timed.
"""

import math
import runpy
import sys
from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def workloads(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "benchmarks")
    return import_module("workloads")


def test_each_workload_makes_the_visits_asked_for_and_agrees_with_theory(workloads):
    for workload in [*workloads.WORKLOADS, workloads.RULED]:
        run = getattr(import_module("with_sojourn"), workload.name)(500_000, 1)
        assert workload.check("Sojourn", [run]).visits == pytest.approx(500_000, rel=0.02)


@pytest.mark.parametrize("answer", [9.5, 10.5, math.nan])
def test_a_wrong_answer_is_refused(workloads, answer):
    with pytest.raises(workloads.WrongAnswerError, match="theory gives 10"):
        workloads.MM1.check("Sojourn", [workloads.Run(10_000_000, answer)])


def test_erlang_a_where_it_has_a_closed_form(workloads):
    # With patience as long as service the number present is Poisson, so at rate 1 the mean queue is
    # 1/e.
    assert workloads.erlang_a_abandonment(rate=1, servers=1, patience=1) == pytest.approx(
        1 / math.e
    )


def test_the_visit_log_is_the_same_as_a_frame_and_as_text(workloads):
    pytest.importorskip("simpy")
    visit_log = import_module("visit_log")
    run = workloads.MM1.check("visits", [visit_log.as_frame(20_000, 1)])
    assert visit_log.timed_csv(20_000, 1)[0] == pytest.approx(run)


ROOT = Path(__file__).parent.parent
SCRIPTS = sorted([*ROOT.glob("benchmarks/*.py"), *ROOT.glob("validation/*.py")])
PEERS = {"simpy", "ciw", "cimba"}


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_each_script_imports(script, monkeypatch):
    monkeypatch.syspath_prepend(script.parent)
    before = set(sys.modules)
    try:
        assert runpy.run_path(str(script))["__doc__"]
    except ModuleNotFoundError as error:
        if error.name not in PEERS:
            raise
        pytest.skip(f"{error.name} is not installed")
    finally:
        # The two folders have modules of the same names.
        for name in {path.stem for path in SCRIPTS} & (set(sys.modules) - before):
            del sys.modules[name]
