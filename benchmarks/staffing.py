"""Times `staff` on three jobs, and checks its timetables on fresh days.

python benchmarks/compare.py --only staff-day staff-week staff-clinic

staff-day: about 5,000 calls in 48 half-hours, against Ciw simulating it 1,000 times
staff-week: up to 500 agents in 672 quarter-hours, against simulating it 2,000 times
staff-clinic: 32 visits of an hour in 16 half-hours, against simulating it 30,000 times
"""

import math
import time

from measures import Effort, Row

import sojourn
from sojourn import Network, Source, Station, exponential, lognormal, timetable

EVERY, INTERVALS, CALLS = 30, 48, 5000
SERVICE, SERVICE_SD, PATIENCE, TARGET_WAIT, LEVEL = 4.5, 3.5, 3.0, 1 / 3, 0.8
CIW_DAYS, FRESH_DAYS, REMOVAL_DAYS = 20, 5000, 2000
MOST_SHORT = 0.015
QUICK_DAYS = 10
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


def levels(servers, days, seed, confidence):
    result = sojourn.run(
        day(servers), every=EVERY, replications=days, seed=seed, confidence=confidence, jobs=1
    )
    return result.series["Agents.service_level"][:INTERVALS]


def after_removals(servers, days):
    """For each interval, the worst service level in or beside it with one server fewer."""
    for first in range(APART):
        fewer = [count - (interval % APART == first) for interval, count in enumerate(servers)]
        # 95% for all the removals together.
        found = levels(fewer, days, 200, 1 - 0.05 / INTERVALS)
        for interval in range(first, INTERVALS, APART):
            yield min(
                found[max(interval - 1, 0) : interval + 2], key=lambda estimate: estimate.value
            )


def timed(function, model, **options):
    started = time.process_time()
    return function(model, jobs=1, **options), time.process_time() - started


def staffed(model, every, effort, seed=1):
    """A quick run decides on few days, which shows only that the job works."""
    days = None if effort.shrink == 1 else QUICK_DAYS
    require = f"service_level >= {LEVEL}"
    return timed(sojourn.staff, model, every=every, require=require, seed=seed, replications=days)


def worst_interval(staffing, replications, most_short):
    result = sojourn.run(
        staffing.model, every=staffing.every, replications=replications, seed=100, jobs=1
    )
    series = result.series[f"{staffing.station}.service_level"][: len(staffing.servers)]
    return Row(
        "The same: the worst interval's service level, %",
        f"{staffing.hours:,.1f} server-hours, on {replications:,} fresh replications",
        100 * min(estimate.value for estimate in series),
        100 * (LEVEL - most_short),
    )


def staff_day(effort: Effort) -> list[Row]:
    staffing, ours = staffed(day([1]), EVERY, effort)
    started, days = time.process_time(), CIW_DAYS // effort.shrink
    for seed in range(days):
        ciw_day(staffing.servers, seed)
    theirs = (time.process_time() - started) / days * 1000
    removals = list(after_removals(staffing.servers, REMOVAL_DAYS // effort.shrink))
    missing = sum(each.value < LEVEL for each in removals)
    return [
        Row(
            "`staff` on a day of 5,000 calls: CPU time against 1,000 days in Ciw",
            f"{ours:.0f} s against {theirs:.0f} s",
            ours / theirs,
            1,
            at_most=True,
        ),
        worst_interval(staffing, FRESH_DAYS // effort.shrink, MOST_SHORT),
        Row(
            "The same: intervals that have a server to spare",
            f"with one fewer, {missing} of {INTERVALS} miss, and the best gives "
            f"{max(each.value for each in removals):.1%}",
            sum(each.low >= LEVEL for each in removals),
            0,
            at_most=True,
        ),
    ]


def week(days):
    """Each day's calls swing between 864 an hour at midnight and 5,760 at noon."""
    hourly = [round(3312 - 2448 * math.cos(2 * math.pi * at / 96)) for at in range(days * 96)]
    agents = Station(
        "Agents",
        servers=500,
        service=lognormal(mean=5, sd=4),
        patience=exponential(mean=3),
        target_wait=TARGET_WAIT,
    )
    rate = timetable([each / 60 for each in hourly], every=15)
    calls = Source("Calls", rate=rate, until=days * 1440, to="Agents")
    return Network(calls, agents, time_unit="min")


def clinic():
    doctors = Station("Doctors", servers=5, service=lognormal(mean=60, sd=20), target_wait=30)
    patients = Source("Patients", rate=4 / 60, until=480, to="Doctors")
    return Network(patients, doctors, time_unit="min")


def against_simulating(job, staffing, seconds, *, allowed, sample):
    """Staffing's share of the time of so many plain replications, which is scaled from a sample."""
    plain = {"every": staffing.every, "seed": 1, "variance_reduction": False}
    theirs = timed(sojourn.run, staffing.model, replications=sample, **plain)[1] * allowed / sample
    return Row(
        f"`staff` on {job}: CPU time against simulating it {allowed:,} times",
        f"{seconds:.1f} s against {theirs:.1f} s",
        seconds / theirs,
        1,
        at_most=True,
    )


def staff_week(effort: Effort) -> list[Row]:
    staffing, seconds = staffed(week(math.ceil(7 / effort.shrink)), 15, effort)
    job = "a week of 500 agents"
    return [
        against_simulating(job, staffing, seconds, allowed=WEEKS, sample=TIMED_WEEKS),
        worst_interval(staffing, FRESH_WEEKS // effort.shrink, MOST_SHORT_IN_A_WEEK),
    ]


def staff_clinic(effort: Effort) -> list[Row]:
    """The cost varies with the seed, so this takes the mean."""
    trials = [staffed(clinic(), 30, effort, seed) for seed in range(1, effort.repeats + 1)]
    staffing, seconds = trials[0][0], sum(seconds for _, seconds in trials) / len(trials)
    job, fresh = "a clinic of 32 visits", FRESH_CLINIC_DAYS // effort.shrink
    return [
        against_simulating(job, staffing, seconds, allowed=CLINIC_DAYS, sample=fresh),
        worst_interval(staffing, fresh, MOST_SHORT),
    ]
