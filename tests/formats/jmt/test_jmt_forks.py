"""Forks that switch classes or take some of their branches, and joins that no task reaches."""

import pytest
from formats.jmt.builder import Jsim, combination, constant, exp, run, switching

from support import assert_agrees


def forked(table, links, *classes, gaps=None, **options):
    file = Jsim(*classes or "A", **options).source("In", {"A": gaps or exp(1)}, "F")
    return file.fork("F", links, table=table).join("J", "Sink").sink()


def test_any_set_of_so_many_branches_is_as_likely_as_another(tmp_path):
    file = forked(combination({1: 0.25, 2: 0.75, 3: 0}), ["X", "Y", "Z"])
    for name, time in {"X": 1, "Y": 2, "Z": 6}.items():
        file.delay(name, constant(time), "J")
    result = run(tmp_path, file, 2000)
    assert_agrees(result["X.throughput"], 1.75 / 3)
    assert_agrees(result["J.response"], 0.25 * (1 + 2 + 6) / 3 + 0.75 * (2 + 6 + 6) / 3)


@pytest.mark.parametrize("kind", ["ClassSwitchFork", "MultiBranchClassSwitchFork"])
def test_tasks_take_their_classes_and_the_job_keeps_its_own(tmp_path, kind):
    table = switching(kind, X={"A": 0, "B": 3}, Y={"A": 1, "C": 2}, Z={"B": 0})
    file = forked(table, ["X", "Y", "Z"], "A", "B", "C").delay("X", {"B": exp(1)}, "J")
    file.delay("Y", {"A": exp(1), "C": exp(1)}, "J").delay("Z", exp(1), "J")
    result = run(tmp_path, file, 2000)
    for address, rate in {"X[B]": 3, "Y[A]": 1, "Y[C]": 2, "J[A]": 1}.items():
        assert_agrees(result[f"{address}.throughput"], rate)
    assert_agrees(result["system.response"], sum(1 / n for n in range(1, 7)))


@pytest.mark.parametrize(
    ("order", "wait"),
    [("TailStrategy", 1), ("TailStrategyPriority", 2 / 3)],
    ids=["fifo", "ranked"],
)
def test_the_tasks_on_a_link_come_in_any_order(tmp_path, order, wait):
    """Even with a priority, C starts first only if it comes first."""
    file = Jsim(
        closed={"A": (1, "Think"), "B": (0, "Think"), "C": (0, "Think")}, priorities={"C": 1}
    )
    file.delay("Think", exp(1), "F").fork("F", "Q", table=switching(Q={"B": 2, "C": 1}))
    file.queue("Q", constant(1), "J", order=order).join("J", "Think")
    result = run(tmp_path, file, 4000)
    assert_agrees(result["Q[C].wait"], wait)
    assert_agrees(result["system[A].throughput"], 1 / 4)


def test_a_task_that_keeps_its_class_has_no_head_start(tmp_path):
    file = Jsim(closed={"A": (1, "Think"), "B": (0, "Think")}).delay("Think", exp(1), "F")
    file.fork("F", "Q", table=switching(Q={"A": 1, "B": 1})).queue("Q", constant(1), "J")
    assert_agrees(run(tmp_path, file.join("J", "Think"), 4000)["Q[A].wait"], 1 / 2)


def test_a_closed_job_can_have_tasks_of_an_open_class(tmp_path):
    file = Jsim("B", closed={"A": (1, "Think")}).delay("Think", exp(1), "F")
    file.fork("F", "Q", table=switching(Q={"B": 2})).queue("Q", exp(2), "J").join("J", "Think")
    assert_agrees(run(tmp_path, file, 4000)["system[A].throughput"], 1 / 2)


def test_a_join_that_no_task_reaches_passes_jobs_on(tmp_path):
    file = Jsim("A").source("In", exp(1), "J").join("J", "Sink").join("Unused", "Sink").sink()
    assert_agrees(run(tmp_path, file, 2000)["J.throughput"], 1)
