"""A row of the table: a model and its true values, and what several rows share."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import expm_multiply

import sojourn
from sojourn import Network, Source, Station, exponential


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


def solved(title, model, addresses):
    exact = sojourn.solve(model)
    return Case(title, model, {address: exact[address].value for address in addresses})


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


def by_reference(title, model, addresses, replications):
    """Theory has no answer, so the truth is from a run hundreds of times as long, on new seeds."""
    found = figures(model, addresses, seed=10**9, replications=replications, jobs=None)
    return Case(
        title, model, {address: own.value for address, own in zip(addresses, found, strict=True)}
    )


def mean_over(length, moves, start, sizes):
    """Of a quantity with these sizes in the states of a chain, from time 0."""
    moves = sparse.csr_array(moves - np.diag(moves.sum(1)))
    chances = expm_multiply(moves.T, start, start=0, stop=length, num=961)
    return float(np.trapezoid(chances @ sizes, dx=1 / 960))
