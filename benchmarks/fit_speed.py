"""How long `sojourn.fit` takes on a long log, as a multiple of pandas' time to read the same file.

Usage: python benchmarks/fit_speed.py [ROWS]

Both are CPU time in this process, the least of three tries, with the libraries already imported.
The simulation that `fit` compares with the log is left out. pandas is told the separator and
decimal mark, and parses no dates.
"""

import heapq
import platform
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas

import sojourn

AGENTS = 20
TRIES = 3


def calls(rows):
    """A call centre with a daily rhythm, three classes and impatient callers.

    Times are in seconds.
    """
    rng = np.random.default_rng(1)
    offered = np.cumsum(rng.exponential(9, 2 * rows))
    arrival = offered[rng.random(2 * rows) < 0.7 + 0.3 * np.sin(offered * 2 * np.pi / 86400)][:rows]
    service, patience = rng.lognormal(5, 0.7, rows), rng.exponential(200, rows)
    free, start, agent = (
        [(0.0, number) for number in range(AGENTS)],
        np.full(rows, np.nan),
        np.full(rows, "", object),
    )
    for row, (arrives, takes, waits) in enumerate(
        zip(arrival.tolist(), service, patience, strict=True)
    ):
        ready, number = free[0]
        if ready <= arrives + waits:
            start[row], agent[row] = max(ready, arrives), f"A{number}"
            heapq.heapreplace(free, (max(ready, arrives) + takes, number))
    gave_up = np.isnan(start)
    end = np.where(gave_up, arrival + patience, start + service)
    names = {"outcome": np.where(gave_up, "abandoned", "answered"), "agent": agent}
    names["type"] = rng.choice(["sales", "support", "billing"], rows)
    return pandas.DataFrame({"arrival": arrival, "start": start, "end": end}).round(
        2
    ), pandas.DataFrame(names)


def logs(rows):
    """Each form's name, its table, how it is saved, and the options that it needs."""
    times, names = calls(rows)
    moments = times.apply(
        lambda seconds: pandas.to_datetime(seconds.round(), unit="s", origin="2024-01-01")
    )
    yield "ISO timestamps", moments.join(names), {}
    yield "day-first timestamps", moments.join(names), {"date_format": "%d/%m/%Y %H:%M:%S"}
    yield "timestamps with zones", moments.join(names), {"date_format": "%Y-%m-%dT%H:%M:%S+01:00"}
    yield "semicolons, decimal commas", times.join(names), {"sep": ";", "decimal": ","}
    steps = np.arange(rows)
    yield "cases at four stations", times.join(names).assign(case=steps // 4, station=steps % 4), {}
    yield "three columns of numbers", times.dropna(), {}


def least_time(work, *arguments, **options):
    times = []
    for _ in range(TRIES):
        before = time.process_time()
        work(*arguments, **options)
        times.append(time.process_time() - before)
    return min(times)


def main(rows=1_000_000):
    print(
        f"{rows:,} rows; {platform.machine()}, Python {platform.python_version()}, pandas "
        f"{pandas.__version__}"
    )
    print(f"{'log':28}{'pandas':>8}{'fit':>8}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log.csv"
        for name, table, saving in logs(rows):
            table.to_csv(path, index=False, **saving)
            reading = least_time(
                pandas.read_csv,
                path,
                **{key: saving[key] for key in saving if key != "date_format"},
            )
            fitting = least_time(sojourn.fit, path, simulate=False)
            print(f"{name:28}{reading:7.2f}s{fitting:7.2f}s{fitting / reading:7.1f}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
