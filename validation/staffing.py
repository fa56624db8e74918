"""Compares `staff` with Erlang C on the call-centre example, free of shifts and on shifts.

python validation/staffing.py [--seed 1] [--days 3000]

On shifts, Erlang C's need in each half-hour is covered at the least cost by an integer program,
which is written here and shares nothing with `staff`.
"""

import argparse
import sys

import erlang
import numpy as np
from scipy import optimize

import sojourn

EVERY, LEVEL, TARGET_WAIT = 30, 0.8, 20 / 60
CALLS_AN_HOUR = [90, 150, 215, 225, 235, 245, 215, 190, 105, 85, 65, 45]
INTERVALS = len(CALLS_AN_HOUR) * 60 // EVERY
HANDLING = {"Erlang C, talk and wrap-up": 4.5 + 0.75, "Erlang C, talk only": 4.5}

SHRINKAGE, FULL_TIME, PART_TIME, MOST_PART_TIME = 0.25, 18, 20, 12
SHIFTS = [
    f"8h at 08:00..12:00; break 30min after 3h..5h; cost {FULL_TIME}/h",
    f"4h at 08:00..16:00; cost {PART_TIME}/h; most {MOST_PART_TIME}",
]


def by_erlang_c(handling):
    hourly = [
        erlang.servers_needed(calls / 60, handling, TARGET_WAIT, LEVEL) for calls in CALLS_AN_HOUR
    ]
    return [servers for servers in hourly for _ in range(60 // EVERY)]


def cheapest_cover(needs):
    """The cost of the cheapest roster of `SHIFTS` that has so many at work, and how many it has."""
    now = np.arange(INTERVALS)
    full = [
        (start <= now) & (now < start + 16) & (now != start + pause)
        for start in range(9)
        for pause in range(6, 11)
    ]
    part = [(start <= now) & (now < start + 8) for start in range(17)]
    at_work = (1 - SHRINKAGE) * np.array(full + part).T
    is_part = np.repeat([0, 1], [len(full), len(part)])
    found = optimize.milp(
        np.where(is_part, 4 * PART_TIME, 8 * FULL_TIME),
        integrality=np.ones(len(is_part)),
        constraints=[
            optimize.LinearConstraint(at_work, needs),
            optimize.LinearConstraint(is_part, 0, MOST_PART_TIME),
        ],
        options={"mip_rel_gap": 0},
    )
    return found.fun, np.floor(at_work @ found.x.round() + 1e-9).astype(int).tolist()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--days", type=int, default=3000)
    arguments, model = parser.parse_args(), sojourn.example("call-centre")

    def staffed(**terms):
        require = f"service_level >= {LEVEL}"
        return sojourn.staff(
            model, every=EVERY, require=require, seed=arguments.seed, jobs=1, **terms
        )

    def tell(name, price, servers):
        result = sojourn.run(
            model,
            set={"Agents.servers": sojourn.timetable(servers, every=EVERY)},
            every=EVERY,
            replications=arguments.days,
            seed=arguments.seed + 1,
            jobs=1,
        )
        levels = [each.value for each in result.series["Agents.service_level"][:INTERVALS]]
        print(
            f"{name}: {price}, {sum(level < LEVEL for level in levels)} of {len(levels)} intervals "
            f"miss, service level from {min(levels):.1%} to {max(levels):.1%}",
            flush=True,
        )

    needs = {name: by_erlang_c(handling) for name, handling in HANDLING.items()}
    print("Free of shifts")
    for name, servers in (needs | {"sojourn staff": staffed().servers}).items():
        tell(name, f"{sum(servers) * EVERY / 60:g} hours on the timetable", servers)

    print("On shifts")
    rosters = {name: cheapest_cover(own) for name, own in needs.items()}
    plan = staffed(shifts=SHIFTS, shrinkage=SHRINKAGE)
    rosters["sojourn staff"] = sum(own.cost * own.people for own in plan.shifts), plan.servers
    for name, (cost, servers) in rosters.items():
        tell(name, f"shifts cost {cost:,.0f}", servers)


if __name__ == "__main__":
    sys.exit(main())
