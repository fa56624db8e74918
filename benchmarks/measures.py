"""How each row of the benchmark is measured.

Noise from the rest of the machine only ever slows a run, so each time is the best of a few. The
things compared take turns, so that a noisy minute falls on them all.
"""

import gc
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import joblib
import with_simpy
import with_sojourn
import workloads
from workloads import Run, Workload

import sojourn

SOJOURN = [sys.executable, "-m", "sojourn"]


class Effort(NamedTuple):
    repeats: int
    shrink: int  # runs are this many times shorter
    precision: str


FULL = Effort(repeats=3, shrink=1, precision="1%")
QUICK = Effort(repeats=1, shrink=10, precision="5%")


class Rate(NamedTuple):
    per_second: float
    pooled: Run


class Row(NamedTuple):
    title: str
    measured: str
    figure: float
    target: float
    at_most: bool = False


class Unmeasurable(Exception):
    """The row has no meaning on this machine."""


def timed(simulate: Callable[[], Run]) -> tuple[Run, float]:
    """The run, and its visits per CPU second."""
    gc.collect()
    started = time.process_time()
    run = simulate()
    return run, run.visits / (time.process_time() - started)


def best(workload: Workload, tool: str, trials: list[tuple[Run, float]]) -> Rate:
    return Rate(max(rate for _, rate in trials), workload.check(tool, [run for run, _ in trials]))


def rates(workload: Workload, tools: dict[str, ModuleType], effort: Effort) -> dict[str, Rate]:
    trials: dict[str, list[tuple[Run, float]]] = {name: [] for name in tools}
    for tool in tools.values():
        getattr(tool, workload.name)(1000, 0)  # imports and compilation are not timed
    for seed in range(1, effort.repeats + 1):
        for name, tool in tools.items():
            trials[name].append(
                timed(partial(getattr(tool, workload.name), tool.VISITS // effort.shrink, seed))
            )
    return {name: best(workload, name, own) for name, own in trials.items()}


def output_of(command: list[str]) -> str:
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parent
    ).stdout


# In a fresh process, because joblib would reuse its workers and their start belongs in the time.
TIME_REPLICATIONS = """
import sys, time, with_sojourn
with_sojourn.replications(1, 0)
started = time.perf_counter()
run = with_sojourn.replications(int(sys.argv[1]), 1, jobs=int(sys.argv[2]))
print(time.perf_counter() - started, *run)
"""


def two_cores(effort: Effort) -> list[Row]:
    if joblib.cpu_count() < 2:
        raise Unmeasurable("this machine has one core")
    replications = 10_000 // effort.shrink
    seconds: dict[int, list[float]] = {1: [], 2: []}
    for _ in range(min(effort.repeats, 2)):
        for jobs, own in seconds.items():
            arguments = [str(replications * workloads.SHORT_JOBS), str(jobs)]
            wall, visits, answer = map(
                float, output_of([sys.executable, "-c", TIME_REPLICATIONS, *arguments]).split()
            )
            workloads.REPLICATIONS.check(f"Sojourn with jobs={jobs}", [Run(visits, answer)])
            own.append(wall)
    one, two = min(seconds[1]), min(seconds[2])
    title = f"Two cores against one, {replications:,} replications, wall time"
    return [Row(title, f"{two:.1f} s against {one:.1f} s", one / two, 1.6)]


# A child's peak starts at its parent's size, so the parent must be a small process and not this
# one.
PEAK_OF_CHILD = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def memory(effort: Effort) -> list[Row]:
    if sys.platform == "win32":
        raise Unmeasurable("it needs the resource module")
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    length = 1_000_000 // effort.shrink
    with tempfile.TemporaryDirectory() as folder:
        sojourn.save(with_sojourn.mm1_model(), path := f"{folder}/mm1.yaml")
        command = [
            sys.executable,
            "-c",
            PEAK_OF_CHILD,
            *SOJOURN,
            "run",
            path,
            "--jobs=1",
            "--replications=2",
        ]
        short, long = (
            int(output_of([*command, "--seed=1", f"--until={until}"])) / per_megabyte
            for until in (length, 10 * length)
        )
    title = f"Peak memory, M/M/1 until {10 * length:,} against {length:,}"
    return [Row(title, f"{long:.1f} MiB against {short:.1f} MiB", long / short, 1.1, at_most=True)]


def wall_time(command: list[str]) -> float:
    started = time.perf_counter()
    output_of(command)
    return time.perf_counter() - started


def start(effort: Effort) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        sojourn.save(with_sojourn.mm1_model(), path := f"{folder}/mm1.yaml")
        commands = [
            [*SOJOURN, "run", path, "--until=100", "--replications=30", "--seed=1"],
            [sys.executable, "-c", "import numpy"],
        ]
        trials = [[wall_time(command) for command in commands] for _ in range(3 * effort.repeats)]
    own, numpy = map(min, zip(*trials, strict=True))
    title = 'A tiny `sojourn run` against `python -c "import numpy"`'
    return [Row(title, f"{own:.3f} s against {numpy:.3f} s", own / numpy, 7, at_most=True)]


def steady_state(effort: Effort) -> list[Row]:
    own, peer = [], []
    for seed in range(1, effort.repeats + 1):
        own.append(timed(partial(with_sojourn.steady_state, effort.precision, seed)))
        peer.append(timed(partial(with_simpy.mm1, with_simpy.VISITS // effort.shrink, seed)))
    rate = best(workloads.MM1, "Sojourn in steady state", own).per_second
    simpy = best(workloads.MM1, "SimPy", peer).per_second
    millions = [run.visits / 1e6 for run, _ in own]
    title, used = (
        f"M/M/1 at load 0.9 to {effort.precision}",
        ", ".join(f"{jobs:.1f}" for jobs in millions),
    )
    return [
        Row(
            f"{title}: million jobs, pilot included",
            f"median of {used}",
            statistics.median(millions),
            35,
            True,
        ),
        Row(
            f"{title}: speed against SimPy",
            f"{rate:,.0f} against {simpy:,.0f} visits/s",
            rate / simpy,
            30,
        ),
    ]


def rules(effort: Effort) -> list[Row]:
    runs = {
        "Sojourn with rules": (workloads.RULED, with_sojourn),
        "Sojourn": (workloads.MM1, with_sojourn),
        "SimPy": (workloads.RULED, with_simpy),
    }
    trials: dict[str, list[tuple[Run, float]]] = {name: [] for name in runs}
    with_sojourn.ruled(1000, 0)  # imports are not timed
    for seed in range(1, effort.repeats + 1):
        for name, (workload, tool) in runs.items():
            simulate = getattr(tool, workload.name)
            trials[name].append(timed(partial(simulate, tool.VISITS // effort.shrink, seed)))
    ruled, plain, simpy = (best(runs[name][0], name, trials[name]).per_second for name in runs)
    return [
        Row(
            f"{workloads.RULED.title}: speed against plain M/M/1",
            f"{ruled:,.0f} against {plain:,.0f} visits/s",
            ruled / plain,
            0.5,
        ),
        Row(
            "The same rules: speed against SimPy",
            f"{ruled:,.0f} against {simpy:,.0f} visits/s",
            ruled / simpy,
            0.5 * dict(workloads.MM1.targets)["SimPy"],
        ),
    ]


def bank(effort: Effort) -> list[Row]:
    """Theory has no answer here, so the two tools are checked against each other."""
    replications = 100_000 // effort.shrink
    trials = [
        [timed(partial(tool.bank, replications, seed)) for tool in (with_sojourn, with_simpy)]
        for seed in range(1, min(effort.repeats, 2) + 1)
    ]
    for (own, _), (peer, _) in trials:
        if not abs(own.answer / peer.answer - 1) < 4.5 * workloads.BANK_NOISE * math.sqrt(
            2 / replications
        ):
            raise workloads.WrongAnswerError(
                f"The bank's mean wait is {own.answer:.4g}, but {peer.answer:.4g} in SimPy."
            )
    rates = [
        max(rate for _, rate in runs) / workloads.BANK_CLIENTS for runs in zip(*trials, strict=True)
    ]
    title = f"{replications:,} replications of the 12-client bank: speed against SimPy"
    return [
        Row(
            title,
            f"{1e6 / rates[0]:.0f} against {1e6 / rates[1]:.0f} µs each",
            rates[0] / rates[1],
            3,
        )
    ]
