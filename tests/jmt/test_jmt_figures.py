"""Files that JMT 1.2.1 has run, against its figures. Where they are known exactly, the exact ones are used."""

from pathlib import Path

import pytest

import sojourn
from support import assert_agrees, command

FILES = Path(__file__).parent / "files"


def run(name, until=20000):
    return sojourn.run(sojourn.load(FILES / name), seed=1, jobs=1, warmup=until / 20, until=until, replications=16)


def assert_near(value, reported):
    """JMT's figure is itself an estimate, and so is a sum of Sojourn's."""
    assert value == pytest.approx(reported, rel=0.03)


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("negative-priority.jsimg", {"Q[A].response": 5, "Q[B].response": 5}),
        ("fork-capacity-zero.jsimg", {"system.response": 1.5 + 0.5 * 3.5 / (2 * 0.25)}),
        ("unused-server-type.jsimg", {"system.throughput": 2, "Work.servers": 4}),
        ("infinite-rate.jsimg", {"system.throughput": 1, "system.response": 2}),
        ("closed-servers.jmva", {"system.throughput": 4 / 3}),  # nobody waits; JMVA's 1.203 is its approximation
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
