"""Counts how often Sojourn's 95% intervals hold the true value, and measures how wide they are.

python validation/intervals.py [--seeds N] [--only NAME ...]
"""

import argparse
import sys
from typing import NamedTuple

import joblib
import numpy as np
from scipy import integrate, linalg, optimize, sparse, stats
from scipy.sparse.linalg import expm_multiply

import sojourn
from sojourn import Network, Source, Station, exponential, lognormal, pareto

LEAST_COVERAGE = 0.92
WIDEST = 3.0  # times the range that holds 95% of a normal spread as large as that of the estimates


class Case(NamedTuple):
    title: str
    model: Network
    truths: dict[
        str, float
    ]  # a mean or a share first. With `scenarios` in the model, the first scenario's differences
    seeds: int = 400  # fewer where a run is long


def desk(rate, **keys):
    keys.setdefault("service", exponential(mean=1))
    return Network(Source("In", rate=rate, to="Desk"), Station("Desk", **keys))


def single_server(title, load, **keys):
    target = 1 / (1 - load)
    truths = {
        "Desk.wait": load / (1 - load),
        "Desk.service_level": 1 - load * np.exp(-(1 - load) * target),
        "Desk.response_p95": np.log(20) / (1 - load),
    }
    return Case(title, desk(load, target_wait=target, **keys), truths)


def to_precision(case, share):
    case.model.run.precision = share
    return case._replace(title=f"{case.title}, to {share:.0%}")


def limited(case, words, **settings):
    for key, value in settings.items():
        setattr(case.model.run, key, value)
    return case._replace(title=f"{case.title}, {words}")


def thirty(case):
    return limited(case, "30 replications", replications=30)


def short(case):
    """A run of the user's own choosing, which draws few of the long values."""
    run = case.model.run
    run.warmup, run.until, run.replications = 1000, 3000, 10
    return case._replace(title=f"{case.title}, short")


def general_service(title, load, service, law):
    """The wait is a geometric sum of residual service times, here convolved on a fine grid.

    `law` has a mean of 1.
    """
    step = 0.002
    grid = np.arange(2**20) * step
    residual = law.sf(grid) * step
    residual[0] /= 2
    wait = np.fft.irfft((1 - load) / (1 - load * np.fft.rfft(residual / residual.sum()))).cumsum()
    truths = {
        "Desk.wait": load * law.moment(2) / (2 * (1 - load)),
        "Desk.service_level": float(np.interp(3, grid + step / 2, wait)),
        "Desk.wait_p95": float(np.interp(0.95, wait, grid + step / 2)),
    }
    return Case(title, desk(load, service=service, target_wait=3), truths)


def lognormal_service(title, load, sd):
    variance = np.log1p(sd**2)
    law = stats.lognorm(np.sqrt(variance), scale=np.exp(-variance / 2))
    return general_service(title, load, lognormal(1, sd), law)


def pareto_service(title, load, shape):
    least = 1 - 1 / shape
    return general_service(title, load, pareto(shape, least), stats.pareto(shape, scale=least))


def pareto_day(shape=1.5, target=2.0):
    """With a server for everyone, the response is the service time."""
    least = 1 - 1 / shape
    model = desk(0.25, servers="inf", service=pareto(shape, least), target_response=target)
    model["In"].until = 480
    truths = {
        "Desk.response": 1.0,
        "Desk.on_time_fraction": 1 - (least / target) ** shape,
        "Desk.response_p95": least * 20 ** (1 / shape),
    }
    return Case("A day of Pareto stays, shape 1.5", model, truths)


def solved(title, model, addresses):
    exact = sojourn.solve(model)
    return Case(title, model, {address: exact[address].value for address in addresses})


def erlang_a():
    model = desk(9.5, servers=10, patience=exponential(mean=2))
    return solved("Erlang A", model, ["Desk.wait", "Desk.abandon_fraction", "Desk.wait_p95"])


def closed_network(jobs=15, think=20.0):
    """An arrival at the server sees the steady state of the network with one job fewer."""
    model = Network(
        Station("Think", servers="inf", initial=jobs, service=exponential(mean=think), to="Desk"),
        Station("Desk", service=exponential(mean=1), to="Think"),
    )
    seen = np.cumprod([1.0, *((jobs - 1 - n) / think for n in range(jobs - 1))])
    seen /= seen.sum()
    phases = np.arange(1, jobs + 1)
    truths = {
        "Desk.wait": float(seen @ (phases - 1)),
        "Desk.waited_fraction": float(1 - seen[0]),
        "Desk.response_p95": optimize.brentq(
            lambda t: seen @ stats.gamma.cdf(t, phases) - 0.95, 0, 100
        ),
    }
    return Case("Closed network", model, truths)


def _day_of(rate, servers, mean, length, states=150):
    """Poisson arrivals see the chain's transient distribution, averaged over the opening hours."""
    moves = np.diag(np.full(states - 1, rate), 1) + np.diag(
        np.minimum(np.arange(1, states), servers) / mean, -1
    )
    moves -= np.diag(moves.sum(1))
    integral = linalg.expm(
        np.block([[moves, np.eye(states)], [np.zeros((states, 2 * states))]]) * length
    )
    return integral[0, states + servers :] / length


def day(title="A day that ends", rates=((0.25, 1.0),), servers=3, mean=10.0, length=480.0):
    """Each day has one of the rates, with its chance."""
    values, chances = (list(each) for each in zip(*rates, strict=True))
    rate = f"once(discrete({values}, {chances}))" if rates[1:] else values[0]
    model = desk(rate, servers=servers, service=exponential(mean=mean))
    model["In"].until = length
    queued = sum(
        own * chance * _day_of(own, servers, mean, length) for own, chance in rates
    ) / np.dot(values, chances)
    ahead, gap = np.arange(1, len(queued) + 1), mean / servers
    truths = {
        "Desk.wait": float(queued @ ahead * gap),
        "Desk.waited_fraction": float(queued.sum()),
        "Desk.wait_p95": optimize.brentq(
            lambda t: queued @ stats.gamma.sf(t, ahead, scale=gap) - 0.05, 0, 1000
        ),
    }
    return Case(title, model, truths)


def _mean_over(length, moves, start, sizes):
    """Of a quantity with these sizes in the states of a chain, from time 0."""
    moves = sparse.csr_array(moves - np.diag(moves.sum(1)))
    chances = expm_multiply(moves.T, start, start=0, stop=length, num=961)
    return float(np.trapezoid(chances @ sizes, dx=1 / 960))


def rare_breakdown(uptime, servers=1, rate=0.25, repair=240, length=480, most=200):
    """The chain's state is the number of jobs, and of servers that are broken."""
    stops = {"uptime": exponential(mean=uptime), "repair": exponential(mean=repair)}
    model = desk(rate, servers=servers, service=exponential(mean=2), breakdown=stops)
    model.run.until = length
    jobs, broken = np.divmod(np.arange(most * (servers + 1)), servers + 1)
    step = servers + 1
    moves = np.diag(np.full(len(jobs) - step, rate), step) + np.diag(
        np.minimum(jobs, servers - broken)[step:] / 2, -step
    )
    moves += np.diag((servers - broken)[:-1] / uptime, 1) + np.diag(broken[1:] / repair, -1)
    truths = {"Desk.jobs": _mean_over(length, moves, np.eye(len(jobs))[0], jobs)}
    truths["Desk.unavailable"] = _mean_over(length, moves, np.eye(len(jobs))[0], broken / servers)
    return Case(f"A day with a breakdown every {uptime:,} min", model, truths)


def with_long_class(rate, chance, usual, long):
    model = Network(
        Source("In", rate=rate, job_class={"usual": 1 - chance, "long": chance}, to="Desk"),
        Station(
            "Desk",
            service=exponential(mean=usual),
            per_class={"long": {"service": exponential(mean=long)}},
        ),
        classes={"usual": {}, "long": {}},
    )
    return model, np.array([1 - chance, chance]), np.array([usual, long])


def long_class_day(rate=0.25, length=480, most=200):
    """The chain's state is the number of jobs, and the class that is in service or comes next."""
    model, chances, means = with_long_class(rate, 0.0005, 2, 240)
    model.run.until = length
    moves = np.kron(np.eye(most, k=1), rate * np.eye(2)) + np.kron(
        np.eye(most, k=-1), np.outer(1 / means, chances)
    )
    jobs, start = np.arange(2 * most) // 2, np.pad(chances, (0, 2 * most - 2))
    truths = {"Desk.jobs": _mean_over(length, moves, start, jobs)}
    truths["Desk.utilization"] = _mean_over(length, moves, start, jobs > 0)
    return Case("A day with a long class of 0.05%", model, truths)


def long_class(rate=0.5):
    model, chances, means = with_long_class(rate, 2e-6, 1, 500)
    load = rate * chances @ means
    truths = {"Desk.wait": rate * chances @ means**2 / (1 - load), "Desk.waited_fraction": load}
    return Case("A long class of 2 in a million", model, truths)


def side_station(sd):
    """So few jobs take the side road that the desk's wait is Poisson arrivals', to three digits."""
    model = Network(
        Source("In", rate=0.5, to={"Side": 0.01, "Desk": 0.99}),
        Station("Side", service=lognormal(2, sd), to="Desk"),
        Station("Desk", service=exponential(mean=1)),
        run={"warmup": 100, "until": 2100},
    )
    truths = {"Desk.wait": 1.0, "Desk.waited_fraction": 0.5, "Desk.response_p95": 2 * np.log(20)}
    return Case(f"1% pass a side station, cv {sd / 2:g}", model, truths)


def slow_beat(gap=10.0001):
    """Over a beat, a job finds the other source's job at any moment of its cycle."""
    model = Network(
        Source("One", interarrival=10, to="Desk"),
        Source("Two", interarrival=gap, first=5, to="Desk"),
        Station("Desk", service="uniform(1, 3)"),
    )
    truths = {"Desk.wait": 13 / 3 / (10 + gap), "Desk.waited_fraction": 4 / (10 + gap)}
    return Case(f"Arrivals every 10 and every {gap}", model, truths, seeds=200)


def by_reference(title, model, addresses, replications):
    """Theory has no answer, so the truth is from a run hundreds of times as long, on new seeds."""
    found = figures(model, addresses, seed=10**9, replications=replications, jobs=None)
    return Case(
        title, model, {address: own.value for address, own in zip(addresses, found, strict=True)}
    )


def ward(more_beds=False):
    model = desk(0.1, servers=24, service=lognormal(212, 457))
    model.run.warmup, model.run.until, model.run.replications = 720, 9360, 200
    model.scenarios = {"more": {"Desk.servers": 25}} if more_beds else {}
    title = (
        "The same, less with a 25th bed" if more_beds else "A ward of 24 beds, cv 2.2, 200 years"
    )
    return by_reference(title, model, ["Desk.utilization", "Desk.wait"], 40_000)


def faster_service():
    model = desk(0.7, service=lognormal(1, 3))
    model["In"].until = 480
    model.scenarios = {"faster": {"Desk.service": "0.9 * lognormal(1, 3)"}}
    return by_reference("A day, cv 3, less with 10% faster service", model, ["Desk.wait"], 60_000)


def measured(title, model, **measures):
    """Each measure is its keys, and the true value of each of its figures by suffix."""
    truths = {}
    for name, (keys, own) in measures.items():
        model.measures[name] = sojourn.CustomMeasure(**keys)
        truths |= {f"system.{name}{suffix}": truth for suffix, truth in own.items()}
    return Case(title, model, truths, seeds=200)


def common_measures():
    """In M/M/1 the response is exponential, and the number of jobs is geometric."""
    slack = {"": 1 - 1 / 0.3, "_p50": 1 - np.log(2) / 0.3}
    case = measured(
        "Measures of M/M/1, load 0.7",
        desk(0.7),
        slack=({"per_job": "1 - job.age", "at": "exit"}, slack),
        kept=({"per_job": "job.waited > 2", "at": "Desk"}, {"": 0.7 * np.exp(-0.6)}),
        crowded=({"over_time": "Desk.jobs > 3"}, {"": 0.7**4}),
        room=({"over_time": "3 - Desk.jobs"}, {"": 3 - 0.7 / 0.3}),
    )
    return short(case)


def rare_measures():
    case = measured(
        "Rare measures of M/M/1, load 0.5",
        desk(0.5),
        late=({"per_job": "job.age > 14", "at": "exit"}, {"": np.exp(-7)}),
        lateness=({"per_job": "max(0, job.age - 16)", "at": "exit"}, {"": 2 * np.exp(-8)}),
        full=({"over_time": "Desk.jobs > 11"}, {"": 0.5**12}),
        has_room=({"over_time": "Desk.jobs <= 13"}, {"": 1 - 0.5**14}),
    )
    return short(case)


def measures_per_run():
    """The makespan of 20 exponential jobs is an Erlang time."""
    law, end = stats.gamma(20), "system.last_event_time"
    source = Source("In", times=[0], batch=20, to="Desk")
    case = measured(
        "Measures of a makespan",
        Network(source, Station("Desk", service=exponential(mean=1))),
        overtime=({"per_run": f"{end} > 24"}, {"": law.sf(24)}),
        # Not first: control variates make its mean exact, which leaves no error for the width.
        margin=({"per_run": f"20.5 - {end}"}, {"": 0.5, "_p90": 20.5 - law.ppf(0.1)}),
        very_late=({"per_run": f"{end} > 30"}, {"": law.sf(30)}),
        excess=({"per_run": f"max(0, {end} - 27)"}, {"": law.expect(lambda t: t - 27, lb=27)}),
    )
    return thirty(case)


def rare_outage():
    """It is `rare_breakdown`, written as a control."""
    model = desk(0.25, service=exponential(mean=2), speed="1 - down")
    model.variables["down"] = 0
    model.controls = [
        {"every": "exponential(mean=240 if down else 20000)", "assign": {"down": "1 - down"}}
    ]
    model.run.until = 480
    truths = {"Desk.jobs": rare_breakdown(20_000).truths["Desk.jobs"]}
    return Case("A day with a control that stops it every 20,000 min", model, truths, 100)


def rare_branch(load=0.5, most=14, long=10_000):
    """Jobs that find a long queue at Desk take a long time at a station beside it."""
    model = desk(load)
    model["In"].to, model["In"].choose = ["Desk", "Side"], "all"
    model["In"].attributes = {"extra": f"{long} if Desk.jobs >= {most} else 0"}
    model.add(Station("Side", servers="inf", service="exponential(mean=1) + job.extra"))
    truths = {"Side.response": 1 + long * load**most}
    return Case("A long branch for 1 job in 16,000", model, truths, 100)


def cold_start(load=0.5, mean=2.0):
    """An exponential set-up after idling adds its mean to the response of M/M/1."""
    model = desk(load, setup=f"exponential(mean={mean}) if server.idle_for > 0 else 0")
    truths = {
        "Desk.response": 1 / (1 - load) + mean,
        "Desk.setup": (1 - load) * load * mean / (1 + load * mean),
    }
    return Case("A set-up after idling", model, truths, 100)


def rare_timeouts(load=0.5, after=14):
    """The work goes on, so the queue is that of M/M/1."""
    model, decay = desk(load, timeout={"after": after, "work": "continue"}), 1 - load

    def late(service):
        return 1.0 if service > after else load * np.exp(-decay * (after - service))

    wasted = integrate.quad(lambda s: s * np.exp(-s) * late(s), 0, 80, points=[after])[0]
    truths = {"Desk.timeout_fraction": np.exp(-decay * after), "Desk.wasted": load * wasted}
    return Case("Timeouts for 1 job in 1,100", model, truths, 100)


def appointments(rate=8, slots=10, most=200):
    """The chain's state is the backlog at the end of a period."""
    model = desk(rate, service=0.01, slots={"count": slots, "every": 1})
    jobs = np.arange(most)
    left = np.maximum(jobs[:, None] + jobs - slots, 0)  # by backlog and arrivals
    moves = np.zeros((most, most))
    np.add.at(moves, (jobs[:, None], np.minimum(left, most - 1)), stats.poisson.pmf(jobs, rate))
    backlog = np.linalg.matrix_power(moves, 4096)[0]
    queue = integrate.quad(lambda t: backlog @ left @ stats.poisson.pmf(jobs, rate * t), 0, 1)[0]
    truths = {"Desk.wait": queue / rate, "Desk.slot_use": rate / slots}
    return Case("10 slots a day, load 0.8", model, truths, 100)


def large_split(rate=0.4, parts=101, chance=0.0002):
    """The parts come as batches do to M/M/1."""
    model = desk(rate)
    model["In"].split = f"discrete([1, {parts}], [{1 - chance}, {chance}])"
    mean, square = (1 - chance + chance * parts**power for power in (1, 2))
    load = rate * mean
    truths = {"Desk.jobs": load * (square / mean + 1) / 2 / (1 - load), "Desk.utilization": load}
    return Case("1 job in 5,000 splits into 101", model, truths, 100)


def one_crew(servers=3, uptime=10_000, repair=50):
    """The number of broken servers is that of the machine repair model."""
    stops = {"uptime": exponential(mean=uptime), "repair": exponential(mean=repair), "uses": "Crew"}
    model = desk(0.5, servers=servers, breakdown=stops)
    model.pools["Crew"] = 1
    chances = np.cumprod([1.0, *((servers - n) * repair / uptime for n in range(servers))])
    chances /= chances.sum()
    truths = {
        "Desk.unavailable": chances @ np.arange(servers + 1) / servers,
        "Crew.utilization": 1 - chances[0],
    }
    return Case("Rare repairs by one crew", model, truths, 100)


def assembly(room=3):
    """The surplus of frames over wheels is equally likely to be anything that there is room for."""
    model = Network(
        Source("Frames", rate=1, job_class="frame", to="Kit"),
        Source("Wheels", rate=1, job_class="wheel", to="Kit"),
        sojourn.Join("Kit", takes={"frame": 1, "wheel": 1}, capacity=room),
        classes={"frame": {}, "wheel": {}},
    )
    states = 2 * room + 1
    truths = {"Kit.queue": room * (room + 1) / states, "Kit.drop_fraction": 1 / states}
    return Case("An assembly with room for 3 of each part", model, truths, 100)


CASES = {
    "light": lambda: single_server("M/M/1, load 0.5", 0.5),
    "busy": lambda: single_server("M/M/1, load 0.9", 0.9),
    "heavy": lambda: to_precision(single_server("M/M/1, load 0.95", 0.95), 0.05),
    "lognormal": lambda: lognormal_service("Lognormal service, cv 1.5, load 0.7", 0.7, 1.5),
    "erlang-a": erlang_a,
    "closed": closed_network,
    "crowded": lambda: single_server("Crowded start: 1,000 jobs, load 0.7", 0.7, initial=1000),
    "day": day,
    "day-30": lambda: thirty(day()),
    "pareto-4": lambda: pareto_service("Pareto service, shape 4, load 0.5", 0.5, 4),
    "pareto-3": lambda: pareto_service("Pareto service, shape 3, load 0.5", 0.5, 3),
    "pareto-2.5": lambda: to_precision(
        pareto_service("Pareto service, shape 2.5, load 0.5", 0.5, 2.5), 0.1
    ),
    "pareto-2.2": lambda: short(pareto_service("Pareto service, shape 2.2, load 0.8", 0.8, 2.2)),
    "lognormal-3": lambda: short(lognormal_service("Lognormal service, cv 3, load 0.8", 0.8, 3)),
    "lognormal-5": lambda: short(lognormal_service("Lognormal service, cv 5, load 0.5", 0.5, 5)),
    "pareto-day": lambda: thirty(pareto_day()),
    "breakdown": lambda: rare_breakdown(20_000)._replace(seeds=200),
    "breakdown-30": lambda: thirty(rare_breakdown(20_000)),
    "breakdowns-30": lambda: thirty(rare_breakdown(5_000)),
    "two-machines-30": lambda: limited(
        rare_breakdown(20_000, 2, 0.4), "2 servers, 30 replications", replications=30
    ),
    "class-day-30": lambda: thirty(long_class_day()),
    "class": lambda: limited(long_class(), "30 replications", replications=30, precision={}),
    "busy-day": lambda: day(
        "A day that is busy 3% of the time", ((0.2, 0.97), (0.4, 0.03))
    )._replace(seeds=200),
    "side-2": lambda: thirty(side_station(4)),
    "side-3": lambda: thirty(side_station(6)),
    "ward": ward,
    "one-more-bed": lambda: ward(more_beds=True),
    "faster": lambda: thirty(faster_service()),
    "beat": slow_beat,
    "measures": common_measures,
    "rare-measures": rare_measures,
    "per-run": measures_per_run,
    "outage-30": lambda: thirty(rare_outage()),
    "branch": lambda: short(rare_branch()),
    "cold-start": cold_start,
    "timeouts": lambda: short(rare_timeouts()),
    "slots": lambda: short(appointments()),
    "split": lambda: short(large_split()),
    "crew": lambda: short(one_crew()),
    "assembly": assembly,
}


def figures(model, addresses, jobs=1, **settings):
    if model.scenarios:
        found = next(
            iter(
                sojourn.compare(
                    model, metrics=addresses, jobs=jobs, **settings
                ).differences.values()
            )
        )
    else:
        found = sojourn.run(model, jobs=jobs, **settings)
    return [found[address] for address in addresses]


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
