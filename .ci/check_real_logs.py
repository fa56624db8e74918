"""Checks that `sojourn fit` recovers known figures from two real logs, given their folder.

The logs are the Technion's "Anonymous Bank" calls of 1-14 February 1999 and a trace from
Microsoft's AzurePublicDataset. They belong to others, so they are not in this repository.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

BANK = "anonymous_bank_1999-02-01_to_14.txt"
BANK_COLUMNS = [
    "--arrival=vru_entry",
    "--start=ser_start",
    "--end=ser_exit",
    "--wait=q_time",
    "--duration=ser_time",
]
AZURE = "AzureLLMInferenceTrace_conv.csv"
WEEKDAY_CALLS = [
    *(4.8, 1.3, 0.6, 0.1, 0.3, 1.1, 5.6, 41.1, 100.7, 107.4, 124.4, 113.0),
    *(95.6, 133.7, 113.5, 111.2, 126.7, 96.6, 89.7, 68.3, 63.6, 76.7, 60.4, 44.3),
]


def sojourn(*arguments):
    command = [
        sys.executable,
        "-m",
        "sojourn",
        *map(str, arguments),
        "--json",
        "--replications=4",
        "--jobs=1",
    ]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def fit(log, *options):
    with tempfile.TemporaryDirectory() as folder:
        found = sojourn("fit", log, "--output", Path(folder) / "model.yaml", *options)
        sojourn("run", found["file"])
    return found


def abandonment(found):
    patience = found["stations"]["Service"]["patience"]
    share = found["comparison"]["Service.abandon_fraction"]["log"]
    means = round(patience["mean"], 2), round(patience["naive_mean"], 2)
    return (
        found["rows_used"],
        patience["abandoned"],
        round(share, 4),
        patience["total_wait"],
        *means,
    )


def figures(folder):
    """Each figure's name, the value found and the value known."""
    found = fit(folder / BANK, *BANK_COLUMNS)
    station = found["stations"]["Service"]
    service = station["service"]
    yield (
        "outcomes",
        (found["rows"], found["outcomes"]),
        (17456, {"AGENT": 14405, "HANG": 2908, "PHANTOM": 143}),
    )
    yield (
        "service",
        (service["count"], round(service["mean"], 2), round(service["sd"], 2)),
        (14405, 166.86, 205.03),
    )
    yield "wait of served calls", round(station["wait"], 2), 34.41
    yield "all hang-ups", abandonment(found), (17313, 2908, 0.168, 603720, 207.61, 37.18)
    found = fit(folder / BANK, *BANK_COLUMNS, "--where", "outcome=AGENT or q_time>0")
    yield "hang-ups that waited", abandonment(found), (16273, 1868, 0.1148, 603720, 323.19, 57.88)
    found = fit(folder / BANK, *BANK_COLUMNS, "--days", "sun-thu")
    hourly = [round(3600 * rate, 1) for rate in found["sources"]["Arrivals"]["rates"]]
    yield (
        "weekday calls",
        (found["rows_used"], found["period"]["days"], hourly),
        (15807, 10, WEEKDAY_CALLS),
    )
    found = fit(folder / AZURE)
    gaps = found["sources"]["Arrivals"]["gaps"]
    yield (
        "request gaps",
        (found["rows_used"], round(gaps["mean"], 4), round(gaps["sd"], 4)),
        (19366, 0.1808, 0.1979),
    )


def main(folder):
    failures = 0
    for name, found, known in figures(Path(folder)):
        failures += found != known
        print(f"ok   {name}" if found == known else f"FAIL {name}: {found} is not {known}")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
