"""Single replications of a billion events, against exact answers.

Takes a few minutes, and needs Linux or macOS.
"""

import resource
import sys

import sojourn
from sojourn import Network, Source, Station, exponential

EVENTS = 1_000_000_200  # a billion, rounded up so that each run ends on a whole time unit
EVENTS_PER_JOB = 3  # it is sent, arrives and departs
LOAD = 0.8


def peak_mebibytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def check(title: str, found: float, exact: float, allowed: float) -> bool:
    error = abs(found - exact) / (abs(exact) or 1)
    print(f"| {title} | {found:.12g} | {exact:.12g} | {error:.1e} | {allowed:.1e} |", flush=True)
    return error <= allowed


def clockwork(events: int) -> list[bool]:
    """Each job arrives in the instant that the last leaves, so a drifting clock would drop some."""
    jobs = events // EVENTS_PER_JOB
    network = Network(
        Source("In", interarrival=100.1, limit=jobs, to="Queue"),
        Station("Queue", service=100.1, capacity=1),
    )
    result = sojourn.run(network, replications=1, ties="departures_first", seed=1, jobs=1)
    return [
        check(
            "A job every 100.1, served in 100.1: arrivals", result["Queue.arrivals"].value, jobs, 0
        ),
        check("dropped", result["Queue.dropped"].value, 0, 0),
        check("mean response", result["Queue.response"].value, 100.1, 1e-9),
        check("the clock at the end", result.simulated_time, (jobs + 1) * 1001 / 10, 1e-15),
    ]


def run_mm1(jobs: int) -> sojourn.Result:
    network = Network(
        Source("In", rate=LOAD, limit=jobs, to="Queue"),
        Station("Queue", service=exponential(mean=1)),
    )
    return sojourn.run(network, replications=1, seed=1, jobs=1)


def random_queue(events: int) -> list[bool]:
    jobs = events // EVENTS_PER_JOB
    result = run_mm1(jobs)
    response, present, throughput = (
        result[f"Queue.{name}"].value for name in ("response", "jobs", "throughput")
    )
    # A response's standard error is under 10 over the root of the jobs.
    allowed = 4.5 * 10 / jobs**0.5
    return [
        check(f"M/M/1 at load {LOAD}: arrivals", result["Queue.arrivals"].value, jobs, 0),
        check("mean response", response, 1 / (1 - LOAD), allowed),
        check("utilization", result["Queue.utilization"].value, LOAD, allowed / 7),
        # One side is a sum over jobs and the other an integral over time, so only rounding can part
        # them.
        check("jobs present, against Little's law", present, throughput * response, 1e-9),
    ]


def late_window(events: int) -> list[bool]:
    """Only the last thousand jobs are measured, so figures are small differences of huge totals."""
    end = events // EVENTS_PER_JOB * 3 // 10
    network = Network(Source("In", interarrival=0.3, to="Queue"), Station("Queue", service=0.1))
    result = sojourn.run(network, warmup=end - 300, until=end, replications=1, seed=1, jobs=1)
    return [
        check(
            f"The last 300 of {end:,} time units: utilization",
            result["Queue.utilization"].value,
            1 / 3,
            1e-9,
        ),
        check("mean response", result["Queue.response"].value, 0.1, 1e-9),
    ]


def main() -> None:
    run_mm1(10**6)
    before = peak_mebibytes()
    print("| Figure | Found | Exact | Relative error | Allowed |\n|---|---:|---:|---:|---:|")
    passed = [*clockwork(EVENTS), *random_queue(EVENTS), *late_window(EVENTS)]
    after = peak_mebibytes()
    print(f"\nPeak memory: {before:.1f} MiB after a million jobs, and {after:.1f} MiB after these.")
    sys.exit(not all(passed) or after > 1.1 * before)


if __name__ == "__main__":
    main()
