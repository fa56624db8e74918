"""Checks that memory stays flat as replications grow, and prints the figures as Markdown.

Each figure is the peak resident memory of a fresh one-core process. It needs Linux or macOS.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

MOST_RATIO = 2.0
MODEL = """
sources: {Door: {rate: 0.8, limit: 20, to: Desk}}
stations: {Desk: {service: exponential(mean=1)}}
scenarios: {two: {Desk.servers: 2}}
"""
COMMANDS = ["run", "run --out kept", "compare"]


def peak_megabytes(command: str, replications: int, folder: str) -> float:
    words = [
        *command.split(),
        "desk.yaml",
        "--replications",
        str(replications),
        "--seed",
        "1",
        "--jobs",
        "1",
    ]
    process = subprocess.Popen(
        [sys.executable, "-m", "sojourn", *words], cwd=folder, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"sojourn {command} failed.")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replications", type=int, default=100_000, help="to set against 1,000")
    many = parser.parse_args().replications
    print(f"| Command | 1,000 replications | {many:,} | Ratio |\n|---|---|---|---|")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "desk.yaml").write_text(MODEL)
        for command in COMMANDS:
            small, large = (peak_megabytes(command, count, folder) for count in (1000, many))
            ratios.append(large / small)
            print(
                f"| `{command}` | {small:.0f} MB | {large:.0f} MB | {ratios[-1]:.2f} |", flush=True
            )
    if max(ratios) > MOST_RATIO:
        sys.exit(f"Memory grew by more than {MOST_RATIO:g} times.")


if __name__ == "__main__":
    main()
