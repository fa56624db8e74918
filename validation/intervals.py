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
from sojourn import Network, Source, Station, exponential, lognormal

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


def heavy_traffic():
    case = single_server("M/M/1, load 0.95, to 5%", 0.95)
    case.model.run.precision = 0.05
    return case


def lognormal_service(load=0.7, sd=1.5):
    """The wait is a geometric sum of residual service times, here convolved on a fine grid."""
    variance = np.log1p(sd**2)
    step = 0.002
    grid = np.arange(2**20) * step
    residual = stats.lognorm(np.sqrt(variance), scale=np.exp(-variance / 2)).sf(grid) * step
    residual[0] /= 2
    wait = np.fft.irfft((1 - load) / (1 - load * np.fft.rfft(residual / residual.sum()))).cumsum()
    truths = {
        "Desk.wait": load * (1 + sd**2) / (2 * (1 - load)),
        "Desk.service_level": float(np.interp(3, grid + step / 2, wait)),
        "Desk.wait_p95": float(np.interp(0.95, wait, grid + step / 2)),
    }
    return Case("Lognormal service, load 0.7", desk(load, service=lognormal(1, sd), target_wait=3), truths)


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
    "heavy": heavy_traffic,
    "lognormal": lognormal_service,
    "erlang-a": erlang_a,
    "closed": closed_network,
    "crowded": lambda: single_server("Crowded start: 1,000 jobs, load 0.7", 0.7, initial=1000),
    "day": day,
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
