"""Counts how often Sojourn's 95% intervals hold the true value, and measures how wide they are.

python validation/intervals.py [--seeds N] [--only NAME ...]
"""

import argparse
import sys

import joblib
import numpy as np
from interval_rows.case import figures
from interval_rows.table import CASES

LEAST_COVERAGE = 0.92
WIDEST = 3.0  # times the range that holds 95% of a normal spread as large as that of the estimates


def intervals(case, seeds):
    """Seed x figure x (value, low, high)."""
    return [
        [(each.value, each.low, each.high) for each in figures(case.model, case.truths, seed=s)]
        for s in seeds
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, help="Default: 400, or fewer where a run is long.")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    print("| Model | Seeds | Held | Width |\n|---|---|---|---|")
    faults = []
    for name in options.only:
        case = CASES[name]()
        case = case._replace(
            truths={address: float(truth) for address, truth in case.truths.items()}
        )
        seeds = range(options.first_seed, options.first_seed + (options.seeds or case.seeds))
        chunks = (
            joblib.delayed(intervals)(case, seeds[start : start + 10])
            for start in range(0, len(seeds), 10)
        )
        values, lows, highs = np.concatenate(joblib.Parallel(options.jobs)(chunks)).T
        truths = np.array(list(case.truths.values()))[:, None]
        shares = ((lows <= truths) & (truths <= highs)).mean(1)
        # About the truth, so that it includes what every seed missed.
        spread = np.sqrt(np.mean((values[0] - truths[0]) ** 2))
        width = np.mean(highs[0] - lows[0]) / (2 * 1.96 * spread)
        cells = [
            f"`{address.split('.')[1]}` {share:.1%}"
            for address, share in zip(case.truths, shares, strict=True)
        ]
        print(f"| {case.title} | {len(seeds)} | {', '.join(cells)} | {width:.1f} |", flush=True)
        faults += [name] if shares.min() < LEAST_COVERAGE or not width <= WIDEST else []
    if faults:
        sys.exit(
            f"Under {LEAST_COVERAGE:.0%}, or over {WIDEST:g} times as wide as need be: "
            f"{', '.join(faults)}."
        )


if __name__ == "__main__":
    main()
