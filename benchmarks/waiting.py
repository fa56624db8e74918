"""Where the CPU time of a precise answer goes, and what starting a worker adds.

python benchmarks/waiting.py
"""

import statistics
import sys
import time
from collections import Counter

from measures import output_of
from precision import GOALS, Goal

import sojourn

SEEDS = range(1, 4)
PARTS = "Pilot", "Replications", "The rest"
# All that a worker does before its first batch.
START_A_WORKER = """
import time, sojourn.runner.execution.processes, sojourn.runner.batches
print(time.process_time())
"""


def parts_of(goal: Goal, share: float, seed: int) -> Counter[str]:
    """The time between two reports of one round goes to its stage. Any other is the rest."""
    spent: Counter[str] = Counter()
    model, last, stage_before = goal.model(), time.process_time(), PARTS[-1]

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal last, stage_before
        now = time.process_time()
        spent[stage_before] += now - last
        last, stage_before = now, stage.split()[0] if done < total else PARTS[-1]

    sojourn.run(model, precision={goal.address: share}, seed=seed, jobs=1, progress=progress)
    progress("End", 0, 0)
    return spent


def main() -> None:
    print(f"| CPU milliseconds | {' | '.join(PARTS)} |\n| --- |{' ---: |' * len(PARTS)}")
    for goal in GOALS:
        parts_of(goal, 0.2, 0)  # imports are not timed
        runs = [parts_of(goal, goal.share, seed) for seed in SEEDS]
        means = (1000 * statistics.mean(own[part] for own in runs) for part in PARTS)
        print(f"| {goal.title} | {' | '.join(f'{mean:,.0f}' for mean in means)} |")
    starts = (float(output_of([sys.executable, "-c", START_A_WORKER])) for _ in SEEDS)
    print(f"\nStarting a worker: {min(starts):.2f} s.")


if __name__ == "__main__":
    main()
