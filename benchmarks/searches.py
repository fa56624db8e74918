"""Checks that the cost of a steady state, and of `optimize`, grows no faster than the job.

python benchmarks/searches.py
"""

import statistics
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from measures import FULL, PEAK_OF_CHILD, Effort, Row, Unmeasurable, output_of
from workloads import WrongAnswerError

import sojourn
from sojourn import Network, Source, Station, exponential

SERVICE = 0.7
TEAMS = {"a": 2.0, "b": 3.0, "c": 4.0, "d": 2.5, "e": 3.5}  # with their mean service times
# The best 23 servers give a response of 18.1, and five ways of placing 24 give under 18.
FEWEST_SERVERS = 24
DAYS = 2000
# Before it put settings away and followed trends, the search took as long as 111,000 days.
MOST_DAYS = 111_000 / 4


def line(length: int) -> Network:
    names = [*(f"S{number}" for number in range(1, length + 1)), "exit"]
    stations = (
        Station(name, service=exponential(mean=SERVICE), to=after)
        for name, after in pairwise(names)
    )
    return Network(Source("In", rate=1, to="S1"), *stations)


def five_teams() -> Network:
    """A day's jobs, of five classes, pass through five stations."""
    names = [*(name.upper() for name in TEAMS), "exit"]
    stations = (
        Station(name.upper(), servers=name, service=exponential(mean=mean), to=after)
        for (name, mean), after in zip(TEAMS.items(), names[1:], strict=True)
    )
    door = Source("In", rate=1, until=480, job_class=dict.fromkeys("pqrst", 0.2), to="A")
    classes = {name: {} for name in "pqrst"}
    return Network(door, *stations, parameters=dict.fromkeys(TEAMS, 5), classes=classes)


def cpu_time(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[float, Any]:
    started = time.process_time()
    answer = work(*arguments, **keywords)
    return time.process_time() - started, answer


def settled(length: int, seed: int) -> float:
    """The CPU time of a run to steady state, whose response is checked against theory."""
    seconds, result = cpu_time(sojourn.run, line(length), seed=seed, jobs=1)
    response, exact = result["system.response"], length * SERVICE / (1 - SERVICE)
    if not result.precision.is_reached or abs(response.value - exact) > 2.5 * response.half_width:
        raise WrongAnswerError(f"A line of {length} gave {response}, against {exact:.4g}.")
    return seconds


def lines(effort: Effort) -> list[Row]:
    """The cost varies with the seed, so this takes means and not the best times."""
    settled(2, 0)  # imports are not timed
    short = statistics.mean(settled(10, seed) for seed in range(1, 3 * effort.repeats + 1))
    long = statistics.mean(settled(100, seed) for seed in range(1, effort.repeats + 1))
    title = "Steady state of a line of 100 stations against 10, CPU time"
    return [Row(title, f"{long:.1f} s against {short:.2f} s", long / short, 20, at_most=True)]


def search(seed: int) -> float:
    """The CPU time of finding the fewest servers, whose number is checked."""
    seconds, optimum = cpu_time(
        sojourn.optimize,
        five_teams(),
        vary=dict.fromkeys(TEAMS, "1..10"),
        minimize=" + ".join(TEAMS),
        require="system.response <= 18",
        seed=seed,
        jobs=1,
    )
    if sum((optimum.best or {}).values()) != FEWEST_SERVERS:
        raise WrongAnswerError(f"optimize chose {optimum.best}, and not {FEWEST_SERVERS} servers.")
    return seconds


# In a fresh process, for its peak memory. It prints the search's time, and that of the days.
TIME_SEARCH = """
import sys, searches, sojourn
seconds = searches.search(int(sys.argv[1]))
days = {"replications": searches.DAYS, "variance_reduction": False, "seed": 1, "jobs": 1}
print(seconds, searches.cpu_time(sojourn.run, searches.five_teams(), **days)[0])
"""


def optimize(effort: Effort) -> list[Row]:
    if sys.platform == "win32":
        raise Unmeasurable("it needs the resource module")
    parent = [sys.executable, "-c", PEAK_OF_CHILD.replace(", stdout=subprocess.DEVNULL", "")]
    trials = [
        map(float, output_of([*parent, sys.executable, "-c", TIME_SEARCH, str(seed)]).split())
        for seed in range(1, effort.repeats + 1)
    ]
    searches, days, peaks = zip(*trials, strict=True)
    seconds, peak = (
        statistics.mean(searches),
        max(peaks) * (1 if sys.platform == "darwin" else 1024),
    )
    return [
        Row(
            "`optimize` on five teams of 1 to 10: the days that could be simulated in its time",
            f"{seconds:.1f} s against {min(days):.2f} s for {DAYS:,} days",
            seconds / min(days) * DAYS,
            MOST_DAYS,
            at_most=True,
        ),
        Row("The same: peak memory, MB", f"the most of {len(peaks)}", peak / 1e6, 300, True),
    ]


if __name__ == "__main__":
    for row in (*lines(FULL), *optimize(FULL)):
        print(f"{row.title}: {row.figure:,.1f}, at most {row.target:,.0f} ({row.measured})")
