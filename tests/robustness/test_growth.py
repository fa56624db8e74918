"""Checking a model takes the same work for each further station.

The work is counted in lines of Sojourn run.
"""

import math
import sys
from functools import partial
from pathlib import Path

import pytest

import sojourn
from sojourn.theory.loads.equations import LARGEST_FACTORED, carried
from support import command

PACKAGE = str(Path(sojourn.__file__).parent)
STEP = 15  # stations
SOURCE = "sources: {In: {interarrival: 9, to: S0}}\n"


def section(name, template, size):
    return f"{name}:\n" + "".join(f"  {template.format(n=n, next=n + 1)}\n" for n in range(size))


def line(size, keys=""):
    return (
        SOURCE
        + section("stations", "S{n}: {{service: 1, to: S{next}, " + keys + "}}", size)
        + f"  S{size}: {{service: 1}}\n"
    )


def route(size):
    steps = ", ".join(f"S{n}" for n in range(size))
    return f"classes: {{c: {{route: [{steps}]}}}}\n" + section(
        "stations", "S{n}: {{service: 1, initial: {{c: 1}}}}", size
    )


def forks(size):
    stage = (
        "S{n}: {{service: 1, choose: all, to: C{n}}}\n  C{n}: {{service: 1, copies: 2, to: J{n}}}"
    )
    last = f"  S{size}: {{service: 1}}\n"
    return (
        SOURCE
        + section("stations", stage, size)
        + last
        + section("joins", "J{n}: {{to: S{next}}}", size)
    )


def scenario(change, size):
    return "scenarios:\n" + section("  all", f"  {change}", size)


SHAPES = {
    "a line": line,
    "a route": route,
    "forks": forks,
    "pools": lambda size: line(size, "uses: P{n}") + section("pools", "P{n}: 1", size),
    "overflows": lambda size: line(size, f"capacity: 2, on_drop: S{size}"),
    "changed keys": lambda size: route(size) + scenario("S{n}.service: 2", size),
    "changed parameters": lambda size: (
        line(size, "servers: p{n}")
        + section("parameters", "p{n}: 1", size)
        + scenario("p{n}: 2", size)
    ),
}


def lines_run_by(work):
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(lambda frame, *_: trace if frame.f_code.co_filename.startswith(PACKAGE) else None)
    try:
        work()
    finally:
        sys.settrace(before)
    return count


def lines_to_check(text):
    def check():
        outcome = command("check", "m.yaml")
        assert outcome.status == 0, outcome.err

    Path("m.yaml").write_text(text)
    return lines_run_by(check)


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_each_further_station_costs_the_same(shape):
    lines_to_check(shape(3 * STEP))  # fills the caches
    small, middle, large = (lines_to_check(shape(steps * STEP)) for steps in (1, 2, 3))
    assert large - middle == pytest.approx(middle - small, rel=0.005)


def test_each_further_route_from_a_hub_costs_the_same():
    network = sojourn.Network(sojourn.Source("In", rate=1))
    targets = [network.add(sojourn.Station(f"S{n}", service=1)) for n in range(STEP)]
    costs = [
        lines_run_by(partial(network.connect, "In", f"S{n}", 1 / STEP)) for n in range(len(targets))
    ]
    assert len(set(costs[1:])) == 1
    assert [each.target for each in network["In"].connections] == [f"S{n}" for n in range(STEP)]


@pytest.mark.parametrize("staying", [0.9, 0.99999])
def test_the_flows_round_a_large_loop_balance_however_slowly_jobs_leave(staying):
    size = LARGEST_FACTORED + 1
    shares = {
        n: {(n + 1) % size: staying / 2, (7 * n + 3) % size: staying / 2} for n in range(size)
    }
    flows = carried(shares, {0: 1.0})
    arriving = [1.0] + [0.0] * (size - 1)
    for sender, onward in shares.items():
        for target, share in onward.items():
            arriving[target] += flows[sender] * share
    assert list(flows.values()) == pytest.approx(arriving, rel=1e-9, abs=0)


def test_a_large_loop_in_which_jobs_multiply_has_endless_flows():
    size = LARGEST_FACTORED + 1
    shares = {n: {(n + 1) % size: 0.5 if n == 0 else 1.01} for n in range(size)}
    assert set(carried(shares, {0: 1.0}).values()) == {math.inf}
