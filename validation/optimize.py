"""Counts how often `optimize` returns Erlang C's agents, and M/M/1/K's room for a loss of 0.01%.

python validation/optimize.py [--seeds 100]

The seeds take the loads in turn. At each load the answer or the setting below it is between one and
one and a half points from the target, which is as hard as a problem with a point's clearance gets.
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
ROOMS, RIGHT_ROOM = [12, 14, 20, 40], 14  # at load 0.5, 12 places lose 0.0122% and 14 lose 0.0031%
SEEDS_PER_ROOM_SEED = 5


def call_centre(load):
    desk = Station(
        "Desk", servers="agents", service=exponential(mean=SERVICE), target_wait=TARGET_WAIT
    )
    return Network(Source("Calls", rate=load / SERVICE, to="Desk"), desk, parameters={"agents": 1})


def smallest_room(seed):
    queue = Network(
        Source("In", rate=0.5, to="A"), Station("A", service=exponential(mean=1), capacity=3)
    )
    question = {
        "vary": {"A.capacity": ROOMS},
        "minimize": "A.capacity",
        "require": "A.drop_fraction <= 0.01%",
    }
    return (sojourn.optimize(queue, **question, seed=seed, jobs=1).best or {}).get("A.capacity")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    seeds, right, runs = parser.parse_args().seeds, Counter(), Counter()
    answers = {
        load: erlang.servers_needed(load / SERVICE, SERVICE, TARGET_WAIT, LEVEL) for load in LOADS
    }
    for seed in range(seeds):
        load = LOADS[seed % len(LOADS)]
        question = {
            "vary": {"agents": "1..40"},
            "minimize": "agents",
            "require": f"Desk.service_level >= {LEVEL}",
        }
        best = sojourn.optimize(call_centre(load), **question, seed=seed, jobs=1).best
        runs[load] += 1
        right[load] += best == {"agents": answers[load]}
        print(f"seed {seed}, load {load}: {best}", file=sys.stderr)
    for load, agents in answers.items():
        below, at = (
            erlang.service_level(n, load / SERVICE, SERVICE, TARGET_WAIT)
            for n in (agents - 1, agents)
        )
        print(
            f"load {load}: {agents} agents give {at:.1%}, one fewer {below:.1%}; "
            f"right in {right[load]} of {runs[load]}"
        )
    each = time.process_time() / seeds
    print(f"Right in {right.total()} of {seeds}, in {each:.1f} CPU seconds each.")
    started = time.process_time()
    rooms = [smallest_room(seed) for seed in range(max(seeds // SEEDS_PER_ROOM_SEED, 1))]
    each = (time.process_time() - started) / len(rooms)
    print(
        f"A loss of 0.01%: right in {rooms.count(RIGHT_ROOM)} of {len(rooms)}, "
        f"in {each:.1f} CPU seconds each."
    )
    return right.total() < LEAST_SHARE * seeds or rooms.count(RIGHT_ROOM) < LEAST_SHARE * len(rooms)


if __name__ == "__main__":
    sys.exit(main())
