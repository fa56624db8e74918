"""Compares `staff` with staffing each half-hour of the call-centre example by Erlang C.

python validation/staffing.py [--seed 1] [--days 3000]
"""

import argparse
import sys

import erlang

import sojourn

EVERY, LEVEL, TARGET_WAIT = 30, 0.8, 20 / 60
CALLS_AN_HOUR = [90, 150, 215, 225, 235, 245, 215, 190, 105, 85, 65, 45]
TALK, WRAP_UP = 4.5, 0.75


def by_erlang_c(handling):
    hourly = [
        erlang.servers_needed(calls / 60, handling, TARGET_WAIT, LEVEL) for calls in CALLS_AN_HOUR
    ]
    return [servers for servers in hourly for _ in range(60 // EVERY)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--days", type=int, default=3000)
    arguments, model = parser.parse_args(), sojourn.example("call-centre")
    staffing = sojourn.staff(
        model, every=EVERY, require=f"service_level >= {LEVEL}", seed=arguments.seed, jobs=1
    )
    timetables = {
        "Erlang C, talk and wrap-up": by_erlang_c(TALK + WRAP_UP),
        "Erlang C, talk only": by_erlang_c(TALK),
        "sojourn staff": staffing.servers,
    }
    for name, servers in timetables.items():
        changes = {"Agents.servers": sojourn.timetable(servers, every=EVERY)}
        result = sojourn.run(
            model,
            set=changes,
            every=EVERY,
            replications=arguments.days,
            seed=arguments.seed + 1,
            jobs=1,
        )
        levels = [
            estimate.value for estimate in result.series["Agents.service_level"][: len(servers)]
        ]
        print(
            f"{name}: {sum(servers) * EVERY / 60:g} hours on the timetable, "
            f"{sum(level < LEVEL for level in levels)} of {len(levels)} intervals miss, "
            f"service level from {min(levels):.1%} to {max(levels):.1%}",
            flush=True,
        )


if __name__ == "__main__":
    sys.exit(main())
