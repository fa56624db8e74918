"""Files that JMT 1.2.1 has run, against its figures.

Where they are known exactly, the exact ones are used.
"""

from pathlib import Path

import pytest
from formats.jmt.chains import birth_and_death, blocking_line, mean

import sojourn
from support import assert_agrees, command

FILES = Path(__file__).parent / "files"
SYSTEM = "system.throughput", "system.response"


def run(name, until=20000):
    return sojourn.run(
        sojourn.load(FILES / name), seed=1, jobs=1, warmup=until / 20, until=until, replications=16
    )


def assert_near(value, reported):
    """JMT's figure is itself an estimate, and so is a sum of Sojourn's."""
    assert value == pytest.approx(reported, rel=0.03)


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        (
            "blocked-sender.jsimg",
            dict(zip(SYSTEM, blocking_line(1, [(4, 1, 1), (1, 1, 1)]), strict=True)),
        ),
        ("negative-priority.jsimg", {"Q[A].response": 5, "Q[B].response": 5}),
        ("fork-capacity-zero.jsimg", {"system.response": 1.5 + 0.5 * 3.5 / (2 * 0.25)}),
        ("unused-server-type.jsimg", {"system.throughput": 2, "Work.servers": 4}),
        ("infinite-rate.jsimg", {"system.throughput": 1, "system.response": 2}),
        (
            "closed-servers.jmva",
            {"system.throughput": 4 / 3},
        ),  # nobody waits; JMVA's 1.203 is its approximation
    ],
)
def test_figures(name, figures):
    result = run(name)
    for address, truth in figures.items():
        assert_agrees(result[address], truth)


@pytest.mark.parametrize(
    ("name", "node", "feature"),
    [
        ("weighted-region.jsimg", "R", "JMT admits one"),
        ("reneging-in-region.jsimg", "Q", "reneging inside the region R"),
        ("stale-patience.jsimg", "Q", "earlier visit's timer"),
        ("dropped-task.jsimg", "Q1", "keeps its place in the fork F"),
    ],
)
def test_refusals(name, node, feature):
    outcome = command("run", FILES / name)
    assert outcome.status == 2
    assert f": {node}: " in outcome.err
    assert feature in outcome.err


def test_a_switch_counts_the_new_class():
    result = run("switch-throughput.jsimg")
    assert_agrees(result["C[A].throughput"], 0.1)
    assert_agrees(result["C[B].throughput"], 0.4)


# The rest are measures that JMT defines in another way. Each test does what the guide says.


def test_jmt_counts_the_tasks_that_wait_at_a_join():
    result = run("join-jobs.jsimg")
    assert_agrees(
        result["J.jobs"], 0.6 * (12 - 0.6) / 8 / 0.4
    )  # Nelson and Tantawi's time for two branches
    assert_near(
        2 * result["J.jobs"].value - result["Q1.jobs"].value - result["Q2.jobs"].value, 1.27
    )


def test_jmt_counts_the_wait_at_a_full_fork():
    result = run("fork-response.jsimg", 50000)
    assert_near(result["F.response"].value + result["J.response"].value, 4.52)


def test_jmt_leaves_the_overflow_out_of_its_queue_time():
    result = run("waiting-queue.jsimg")
    present = birth_and_death([1, 1, *[0.5] * 50], [1] * 52)
    assert_agrees(result["Q[B].wait"], mean(present))
    # With a size of 2, a job is in the queue proper for one service at most.
    assert_near(result["Q[B].waited_fraction"].value, 0.75)


def test_jobs_that_wait_to_retry_are_in_the_system():
    result = run("retrial-jobs.jsimg")
    assert_agrees(result["Q orbit.jobs"], 0.6 * (0.6 + 0.6) / 0.4)
    assert_agrees(
        result["system.jobs"], 2.4
    )  # JMT's 1.40 skips each stretch of time that ends in a retrial
