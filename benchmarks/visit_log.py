"""What a row of the visit log costs, as a DataFrame and as CSV."""

import io
from functools import partial

import with_simpy
import with_sojourn
import workloads
from measures import Effort, Row, best, timed
from workloads import Run

import sojourn
from sojourn.studies.trace.visits import write_visits

ROWS = 500_000
MOST_MICROSECONDS = 5


def as_frame(rows: int, seed: int) -> Run:
    frame = sojourn.visits(with_sojourn.mm1_model(), seed=seed, until=rows / workloads.MM1_RATE)
    return Run(len(frame), (frame["departure"] - frame["arrival"]).mean())


def as_csv(rows: int, seed: int) -> io.StringIO:
    """What `trace --csv` calls. The text stays in memory, so that no disk is timed."""
    file = io.StringIO()
    write_visits(with_sojourn.mm1_model(), file, seed=seed, until=rows / workloads.MM1_RATE)
    return file


def timed_csv(rows: int, seed: int) -> tuple[Run, float]:
    """The answer is read back from the text once the clock has stopped."""
    import pandas

    files = []

    def write() -> Run:
        files.append(as_csv(rows, seed))
        return Run(1, 0.0)

    files_per_second = timed(write)[1]
    frame = pandas.read_csv(io.StringIO(files[0].getvalue()))
    run = Run(len(frame), (frame["departure"] - frame["arrival"]).mean())
    return run, run.visits * files_per_second


def visit_log(effort: Effort) -> list[Row]:
    """On M/M/1. SimPy, which keeps no log, shows how fast the machine was at the time."""
    as_frame(1000, 0)  # imports are not timed
    rows, frames, files, peers = ROWS // effort.shrink, [], [], []
    for seed in range(1, effort.repeats + 1):
        frames.append(timed(partial(as_frame, rows, seed)))
        files.append(timed_csv(rows, seed))
        peers.append(timed(partial(with_simpy.mm1, with_simpy.VISITS // effort.shrink, seed)))
    simpy = best(workloads.MM1, "SimPy", peers).per_second
    found = []
    for name, trials in {"`visits`": frames, "`trace --csv`": files}.items():
        rate = best(workloads.MM1, name, trials).per_second
        measured = f"{simpy / rate:.2f} of SimPy's time for a visit with no log"
        found.append(Row(f"{name}: µs a row", measured, 1e6 / rate, MOST_MICROSECONDS, True))
    return found
