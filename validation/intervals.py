"""Counts how often Sojourn's 95% intervals hold the exact value.

python validation/intervals.py [--seeds 400] [--only NAME ...]
"""

import argparse
import sys
from typing import NamedTuple

import joblib
import numpy as np
from scipy import linalg, optimize, stats

import sojourn
from sojourn import Network, Source, Station, exponential, lognormal, pareto

LEAST_COVERAGE = 0.92


class Case(NamedTuple):
    title: str
    model: Network
    truths: dict[str, float]  # a mean, a fraction and a percentile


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


def short(case):
    """A run of the user's own choosing, which draws few of the long values."""
    run = case.model.run
    run.warmup, run.until, run.replications = 1000, 3000, 10
    return case._replace(title=f"{case.title}, short")


def general_service(title, load, service, law):
    """The wait is a geometric sum of residual service times, here convolved on a fine grid. `law` has a mean of 1."""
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
        "Desk.response_p95": optimize.brentq(lambda t: seen @ stats.gamma.cdf(t, phases) - 0.95, 0, 100),
    }
    return Case("Closed network", model, truths)


def day(rate=0.25, servers=3, mean=10.0, length=480.0, states=150):
    """Poisson arrivals see the chain's transient distribution, averaged over the opening hours."""
    model = desk(rate, servers=servers, service=exponential(mean=mean))
    model["In"].until = length
    moves = np.diag(np.full(states - 1, rate), 1) + np.diag(np.minimum(np.arange(1, states), servers) / mean, -1)
    moves -= np.diag(moves.sum(1))
    integral = linalg.expm(np.block([[moves, np.eye(states)], [np.zeros((states, 2 * states))]]) * length)
    queued = integral[0, states + servers :] / length
    ahead, gap = np.arange(1, len(queued) + 1), mean / servers
    truths = {
        "Desk.wait": float(queued @ ahead * gap),
        "Desk.waited_fraction": float(queued.sum()),
        "Desk.wait_p95": optimize.brentq(lambda t: queued @ stats.gamma.sf(t, ahead, scale=gap) - 0.05, 0, 1000),
    }
    return Case("A day that ends, 30 replications", model, truths)


CASES = {
    "light": lambda: single_server("M/M/1, load 0.5", 0.5),
    "busy": lambda: single_server("M/M/1, load 0.9", 0.9),
    "heavy": lambda: to_precision(single_server("M/M/1, load 0.95", 0.95), 0.05),
    "lognormal": lambda: lognormal_service("Lognormal service, cv 1.5, load 0.7", 0.7, 1.5),
    "erlang-a": erlang_a,
    "closed": closed_network,
    "crowded": lambda: single_server("Crowded start: 1,000 jobs, load 0.7", 0.7, initial=1000),
    "day": day,
    "pareto-4": lambda: pareto_service("Pareto service, shape 4, load 0.5", 0.5, 4),
    "pareto-3": lambda: pareto_service("Pareto service, shape 3, load 0.5", 0.5, 3),
    "pareto-2.5": lambda: to_precision(pareto_service("Pareto service, shape 2.5, load 0.5", 0.5, 2.5), 0.1),
    "pareto-2.2": lambda: short(pareto_service("Pareto service, shape 2.2, load 0.8", 0.8, 2.2)),
    "lognormal-3": lambda: short(lognormal_service("Lognormal service, cv 3, load 0.8", 0.8, 3)),
    "lognormal-5": lambda: short(lognormal_service("Lognormal service, cv 5, load 0.5", 0.5, 5)),
    "pareto-day": pareto_day,
}


def misses(case, seeds):
    """For each seed and figure: -1 if the interval lay below the truth, 1 if above, and 0 if it held it."""
    results = (sojourn.run(case.model, seed=seed, jobs=1) for seed in seeds)
    return [[(r[a].low > truth) - (r[a].high < truth) for a, truth in case.truths.items()] for r in results]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=400)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    print("| Model | Mean | Fraction | Percentile |\n|---|---|---|---|")
    lowest = 1.0
    for name in options.only:
        case = CASES[name]()
        case = case._replace(truths={address: float(truth) for address, truth in case.truths.items()})
        chunks = (joblib.delayed(misses)(case, seeds[start : start + 20]) for start in range(0, len(seeds), 20))
        shares = (np.concatenate(joblib.Parallel(options.jobs)(chunks)) == 0).mean(0)
        cells = [f"`{address.split('.')[1]}` {share:.1%}" for address, share in zip(case.truths, shares, strict=True)]
        print("| " + " | ".join([case.title, *cells]) + " |", flush=True)
        lowest = min(lowest, shares.min())
    if lowest < LEAST_COVERAGE:
        sys.exit(f"The lowest coverage, {lowest:.1%}, is under {LEAST_COVERAGE:.0%}.")


if __name__ == "__main__":
    main()
