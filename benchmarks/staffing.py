"""Times `staff` on three jobs, and checks its timetables on fresh days.

python benchmarks/staffing.py [day] [week] [clinic] [--seed 1]

day: about 5,000 calls in 48 half-hours, against Ciw simulating it 1,000 times
week: up to 500 agents in 672 quarter-hours, against simulating it 2,000 times
clinic: 32 visits of an hour in 16 half-hours, against simulating it 30,000 times
"""

import argparse
import math
import sys
import time

import sojourn
from sojourn import Network, Source, Station, exponential, lognormal, timetable

EVERY, INTERVALS, CALLS = 30, 48, 5000
SERVICE, SERVICE_SD, PATIENCE, TARGET_WAIT, LEVEL = 4.5, 3.5, 3.0, 1 / 3, 0.8
CIW_DAYS, FRESH_DAYS, REMOVAL_DAYS = 20, 5000, 2000
MOST_SHORT = 0.015
PRECISION = 0.007  # of the search's own figures, within which it can't tell a server to be spare
APART = 4  # removals two hours apart don't affect each other, so one run tests twelve
WEEKS, TIMED_WEEKS, FRESH_WEEKS, MOST_SHORT_IN_A_WEEK = 2000, 20, 400, 0.02
CLINIC_DAYS, FRESH_CLINIC_DAYS = 30_000, 10_000


def rates():
    """A quiet night, a morning peak and a lower one in the afternoon."""
    hours = [(interval + 0.5) / 2 for interval in range(INTERVALS)]
    shape = [
        0.08 + math.exp(-(((h - 10.5) / 2.6) ** 2)) + 0.8 * math.exp(-(((h - 16) / 3.2) ** 2))
        for h in hours
    ]
    return [CALLS * share / sum(shape) / EVERY for share in shape]


def day(servers):
    agents = Station(
        "Agents",
        servers=timetable(servers, every=EVERY),
        service=lognormal(mean=SERVICE, sd=SERVICE_SD),
        patience=exponential(mean=PATIENCE),
        target_wait=TARGET_WAIT,
    )
    calls = Source(
        "Calls", rate=timetable(rates(), every=EVERY), until=EVERY * INTERVALS, to="Agents"
    )
    return Network(calls, agents, time_unit="min")


def ciw_day(servers, seed):
    import ciw

    ciw.seed(seed)
    ends = [EVERY * (interval + 1.0) for interval in range(INTERVALS)]
    variance = math.log(1 + (SERVICE_SD / SERVICE) ** 2)
    network = ciw.create_network(
        arrival_distributions=[ciw.dists.PoissonIntervals(rates(), ends, ends[-1])],
        service_distributions=[
            ciw.dists.Lognormal(math.log(SERVICE) - variance / 2, math.sqrt(variance))
        ],
        number_of_servers=[ciw.Schedule(numbers_of_servers=servers, shift_end_dates=ends)],
        reneging_time_distributions=[ciw.dists.Exponential(1 / PATIENCE)],
    )
    simulation = ciw.Simulation(network)
    simulation.simulate_until_max_time(ends[-1])
    return len(simulation.get_all_records())


def levels(servers, days, seed, confidence=0.95):
    result = sojourn.run(
        day(servers), every=EVERY, replications=days, seed=seed, confidence=confidence, jobs=1
    )
    return result.series["Agents.service_level"][:INTERVALS]


def after_removals(servers, seed):
    """For each interval, the worst service level in or beside it with one server fewer."""
    for first in range(APART):
        fewer = [count - (interval % APART == first) for interval, count in enumerate(servers)]
        # 95% for all the removals together.
        found = levels(fewer, REMOVAL_DAYS, seed, 1 - 0.05 / INTERVALS)
        for interval in range(first, INTERVALS, APART):
            yield min(
                found[max(interval - 1, 0) : interval + 2], key=lambda estimate: estimate.value
            )


def day_fails(seed):
    import ciw

    started = time.process_time()
    staffing = sojourn.staff(
        day([1]), every=EVERY, require=f"service_level >= {LEVEL}", seed=seed, jobs=1
    )
    ours, started = time.process_time() - started, time.process_time()
    calls = sum(ciw_day(staffing.servers, each) for each in range(CIW_DAYS)) / CIW_DAYS
    theirs = (time.process_time() - started) / CIW_DAYS * 1000
    print(
        f"{staffing.hours:.1f} server-hours, from {staffing.days_simulated:,} days in all: "
        f"{staffing.servers}"
    )
    print(f"staff: {ours:.0f} CPU seconds, {ours / theirs:.2f} of Ciw's time for 1,000 days")
    print(
        f"Ciw {ciw.__version__}: {theirs:.0f} CPU seconds, from {CIW_DAYS} days of {calls:,.0f} "
        "calls",
        flush=True,
    )

    lowest = min(estimate.value for estimate in levels(staffing.servers, FRESH_DAYS, seed + 1))
    print(f"lowest service level on {FRESH_DAYS:,} fresh days: {lowest:.2%}", flush=True)

    removals = list(after_removals(staffing.servers, seed + 2))
    below, spare = (
        sum(each.value < LEVEL for each in removals),
        sum(each.low >= LEVEL + PRECISION for each in removals),
    )
    print(
        f"one server fewer, on {REMOVAL_DAYS:,} fresh days: "
        f"{below} of {INTERVALS} miss the target, "
        f"{INTERVALS - below - spare} are too close to tell, and {spare} still clearly "
        "meet it; "
        f"the best is {max(each.value for each in removals):.2%}"
    )
    return ours >= theirs or lowest < LEVEL - MOST_SHORT or spare > 0


def week():
    """Each day's calls swing between 864 an hour at midnight and 5,760 at noon."""
    hourly = [round(3312 - 2448 * math.cos(2 * math.pi * at / 96)) for at in range(7 * 96)]
    agents = Station(
        "Agents",
        servers=500,
        service=lognormal(mean=5, sd=4),
        patience=exponential(mean=3),
        target_wait=TARGET_WAIT,
    )
    rate = timetable([each / 60 for each in hourly], every=15)
    return Network(Source("Calls", rate=rate, until=7 * 1440, to="Agents"), agents, time_unit="min")


def clinic():
    doctors = Station("Doctors", servers=5, service=lognormal(mean=60, sd=20), target_wait=30)
    patients = Source("Patients", rate=4 / 60, until=480, to="Doctors")
    return Network(patients, doctors, time_unit="min")


def timed(function, model, **options):
    started = time.process_time()
    return function(model, jobs=1, **options), time.process_time() - started


def against_simulating(model, every, seed, *, allowed, sample, fresh):
    """Staffing's share of the time of so many plain runs, and its worst interval on fresh ones."""
    require = f"service_level >= {LEVEL}"
    staffing, ours = timed(sojourn.staff, model, every=every, require=require, seed=seed)
    plain = {"every": every, "seed": seed, "variance_reduction": False}
    theirs = timed(sojourn.run, staffing.model, replications=sample, **plain)[1] * allowed / sample
    print(
        f"{staffing.hours:,.1f} server-hours, from {staffing.days_simulated:,} replications\n"
        f"staff: {ours:.1f} CPU seconds, {ours / theirs:.2f} of the {theirs:.1f} that {allowed:,} "
        f"replications take, scaled from {sample:,}",
        flush=True,
    )
    result = sojourn.run(staffing.model, every=every, replications=fresh, seed=seed + 1, jobs=1)
    series = result.series[f"{staffing.station}.service_level"][: len(staffing.servers)]
    found = sorted(estimate.value for estimate in series)
    print(
        f"service levels in {fresh:,} fresh replications: lowest {found[0]:.1%}, median "
        f"{found[len(found) // 2]:.1%}, highest {found[-1]:.1%}",
        flush=True,
    )
    return ours / theirs, found[0]


def week_fails(seed):
    sizes = {"allowed": WEEKS, "sample": TIMED_WEEKS, "fresh": FRESH_WEEKS}
    share, lowest = against_simulating(week(), 15, seed, **sizes)
    return share > 1 or lowest < LEVEL - MOST_SHORT_IN_A_WEEK


def clinic_fails(seed):
    sizes = {"allowed": CLINIC_DAYS, "sample": FRESH_CLINIC_DAYS, "fresh": FRESH_CLINIC_DAYS}
    share, lowest = against_simulating(clinic(), 30, seed, **sizes)
    return share > 1 or lowest < LEVEL - MOST_SHORT


def main():
    checks = {"day": day_fails, "week": week_fails, "clinic": clinic_fails}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("jobs", nargs="*", help="Default: all three.")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if set(arguments.jobs) - set(checks):
        parser.error(f"choose from {', '.join(checks)}")
    failed = []
    for name in arguments.jobs or checks:
        print(f"== {name}", flush=True)
        failed += [name] * checks[name](arguments.seed)
    return f"short of its target: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
