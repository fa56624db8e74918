"""The CPU time that a given precision takes with variance reduction, against the same without."""

import statistics
import time
from collections.abc import Callable
from importlib.resources import files
from typing import NamedTuple

import with_simpy
import with_sojourn
import workloads
from measures import Effort, Row, best, timed

import sojourn
from sojourn import Network, Source, Station, lognormal

SEEDS = 3  # for each repeat, since the length of a run is itself a matter of luck
TIMES_SIMPY = 1000


class Goal(NamedTuple):
    title: str
    model: Callable[[], Network]
    address: str
    share: float
    target: float


def ten_servers() -> Network:
    station = Station("Queue", servers=10, service=lognormal(1, 1))
    return with_sojourn.single_queue(Source("In", rate=9), station)


def example(name: str) -> Callable[[], Network]:
    return lambda: sojourn.load(str(files("sojourn") / "examples" / f"{name}.yaml"))


GOALS = [
    Goal("M/M/1 at load 0.9, mean wait", with_sojourn.mm1_model, "Queue.wait", 0.01, 12),
    Goal("Ten servers, lognormal, load 0.9, mean wait", ten_servers, "Queue.wait", 0.01, 6),
    Goal(
        "The call centre, service level", example("call-centre"), "Agents.service_level", 0.001, 2.5
    ),
    Goal("The branch, service level", example("branch"), "Tellers.service_level", 0.003, 2.5),
    Goal("The ring of ten, response", with_sojourn.ring_model, "system.response", 0.005, 2.5),
]


def to_precision(goal: Goal, share: float, seed: int, is_on: bool) -> tuple[sojourn.Result, float]:
    model, started = goal.model(), time.process_time()
    result = sojourn.run(
        model, precision={goal.address: share}, seed=seed, jobs=1, variance_reduction=is_on
    )
    return result, time.process_time() - started


def trials(goal: Goal, share: float, seeds: range) -> list[tuple[float, float, float]]:
    """With it and without: the mean CPU seconds, events, and visits that were measured."""
    to_precision(goal, 0.2, 0, True)  # imports are not timed
    sides: tuple[list[tuple[float, float, float]], ...] = [], []
    for seed in seeds:
        runs = [to_precision(goal, share, seed, is_on) for is_on in (True, False)]
        own, plain = (result[goal.address] for result, _ in runs)
        if abs(own.value - plain.value) > 2 * (own.half_width + plain.half_width):
            raise workloads.WrongAnswerError(f"{goal.title} is {own}, but {plain} as simulated.")
        for side, (result, seconds) in zip(sides, runs, strict=True):
            visits = result["system.arrivals"].value * result.replications
            side.append((seconds, result.events, visits))
    return [tuple(map(statistics.mean, zip(*side, strict=True))) for side in sides]


def precision(effort: Effort) -> list[Row]:
    rows = []
    for goal in GOALS:
        share = goal.share * effort.shrink**0.5
        own, plain = trials(goal, share, range(1, SEEDS * effort.repeats + 1))
        title = f"{goal.title} to {100 * share:.2g}%: times less CPU than"
        measured = (
            f"{own[0]:.2f} against {plain[0]:.2f} s, {plain[1] / own[1]:.1f} times fewer events"
        )
        rows.append(Row(f"{title} the plain estimate", measured, plain[0] / own[0], goal.target))
        if goal is GOALS[0]:
            # SimPy is spared the pilot and the warm-ups, and its time is scaled from a shorter run.
            peer = timed(lambda: with_simpy.mm1(with_simpy.VISITS // effort.shrink, 1))
            seconds = plain[2] / best(workloads.MM1, "SimPy", [peer]).per_second
            measured = f"{own[0]:.2f} against {seconds:.0f} s for {plain[2] / 1e6:.1f} million jobs"
            rows.append(Row(f"{title} SimPy", measured, seconds / own[0], TIMES_SIMPY))
    return rows
