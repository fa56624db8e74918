"""Counts how often `optimize` returns Erlang C's number of agents.

python validation/optimize.py [--seeds 100]

The seeds take the loads in turn. At each load the answer or the setting below it is between one and one and a half
points from the target, which is as hard as a problem with a point's clearance gets.
"""

import argparse
import sys
import time
from collections import Counter

import erlang

import sojourn
from sojourn import Network, Source, Station, exponential

SERVICE, TARGET_WAIT, LEVEL = 4.0, 1 / 3, 0.8
LOADS = (2.95, 5.55, 9.75, 16.3)  # in erlangs
LEAST_SHARE = 0.95


def call_centre(load):
    desk = Station("Desk", servers="agents", service=exponential(mean=SERVICE), target_wait=TARGET_WAIT)
    return Network(Source("Calls", rate=load / SERVICE, to="Desk"), desk, parameters={"agents": 1})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    seeds, right, runs = parser.parse_args().seeds, Counter(), Counter()
    answers = {load: erlang.servers_needed(load / SERVICE, SERVICE, TARGET_WAIT, LEVEL) for load in LOADS}
    for seed in range(seeds):
        load = LOADS[seed % len(LOADS)]
        question = {"vary": {"agents": "1..40"}, "minimize": "agents", "require": f"Desk.service_level >= {LEVEL}"}
        best = sojourn.optimize(call_centre(load), **question, seed=seed, jobs=1).best
        runs[load] += 1
        right[load] += best == {"agents": answers[load]}
        print(f"seed {seed}, load {load}: {best}", file=sys.stderr)
    for load, agents in answers.items():
        below, at = (erlang.service_level(n, load / SERVICE, SERVICE, TARGET_WAIT) for n in (agents - 1, agents))
        print(
            f"load {load}: {agents} agents give {at:.1%}, one fewer {below:.1%}; right in {right[load]} of {runs[load]}"
        )
    print(f"Right in {right.total()} of {seeds}, in {time.process_time() / seeds:.1f} CPU seconds each.")
    return right.total() < LEAST_SHARE * seeds


if __name__ == "__main__":
    sys.exit(main())
