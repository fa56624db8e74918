"""How long calls take, and how long callers will wait, from a report's means."""

from __future__ import annotations

import numpy as np
from scipy import optimize, special, stats

from sojourn.formats.interval_reports.figures import Weighted
from sojourn.formats.interval_reports.report import QueueFigures
from sojourn.io.tables.numbers import Floats

SIGNIFICANT = 0.001
FEWEST_REPEATS = 10  # degrees of freedom, for the report to show its own noise
FEWEST_ABANDONED = 10
LONGEST_QUEUE = 5000
REFINEMENTS = 4


def by_time(handle: Weighted, groups: Floats, spread: float) -> Floats | None:
    """The mean for each group of days and each interval, or None unless they differ beyond chance.

    A mean of few calls is mostly luck, so each is drawn towards that of all calls, by as much as
    its luck outweighs the real differences (Efron and Morris's empirical Bayes).
    """
    rows = groups.astype(np.intp)
    totals, weights = np.zeros((2, rows.max() + 1, handle.total.shape[1]))
    np.add.at(totals, rows, handle.total)
    np.add.at(weights, rows, handle.weight)
    overall, cells = handle.overall(), int(np.count_nonzero(weights))
    means = np.where(weights > 0, Weighted(totals, weights).means(), overall)
    repeats = int(np.count_nonzero(handle.weight)) - cells
    if repeats >= FEWEST_REPEATS:
        noise = float(np.nansum(handle.weight * (handle.means() - means[rows]) ** 2)) / repeats
    else:
        noise, repeats = (spread * overall) ** 2, 10**6
    between = float((weights * (means - overall) ** 2).sum())
    noise = max(noise, (1e-6 * overall) ** 2)
    if cells < 2 or stats.f.sf(between / (cells - 1) / noise, cells - 1, repeats) > SIGNIFICANT:
        return None
    real = (between - (cells - 1) * noise) / (weights.sum() - (weights**2).sum() / weights.sum())
    drawn = overall + (means - overall) * weights * real / (weights * real + noise)
    return np.asarray(drawn * overall / np.average(drawn, weights=weights))


def mean_patience(queue: QueueFigures, handle: float, every: float) -> float | None:
    """All the waiting, over the number who hung up. None if the report doesn't show both.

    That is the likeliest mean of an exponential patience, since an answer cuts a wait short.
    """
    means = queue.means
    if not queue.shows_patience:
        return None
    wait, gave_up = means["wait"], means["abandon_fraction"]
    is_known = (wait.weight > 0) & (gave_up.weight > 0)
    wait, gave_up = (Weighted(*(each[is_known] for each in own)) for own in (wait, gave_up))
    count = float(gave_up.total.sum())
    if count < FEWEST_ABANDONED or not wait.total.any():
        return None
    if "abandon_time" in means and (before := means["abandon_time"].overall()):
        return float(wait.total.sum()) / count + before
    # The waits of those who hung up are not reported, so they are taken from Erlang's model.
    load = float(np.average(gave_up.weight, weights=gave_up.weight)) * handle / every
    share = gave_up.overall()
    patience = wait.overall() / handle / share
    for _ in range(REFINEMENTS):
        agents = optimize.brentq(
            lambda n, mean=patience: _erlang_a(load, n, mean)[0] - share,
            load * (1 - share) / 2,
            load + 10 * load**0.5 + 10,
        )
        patience *= wait.overall() / handle / _erlang_a(load, agents, patience)[1]
    return patience * handle


def _erlang_a(load: float, agents: float, patience: float) -> tuple[float, float]:
    """The share who hang up, and the mean wait of the others. Times are in handle times."""
    leaving = agents + np.arange(1, LONGEST_QUEUE) / patience  # with so many waiting
    # As logarithms: the odds of finding each number waiting, and then of finding an agent free.
    waiting = np.append(0.0, np.cumsum(np.log(load / leaving[:-1])))
    free = special.gammaln(agents + 1) + load - agents * np.log(load)
    free += np.log(max(special.gammaincc(agents, load), 1e-300))
    *chances, at_once = special.softmax(np.append(waiting, free))
    answered = np.array(chances) * agents / leaving
    served = float(answered.sum() + at_once)
    return 1 - served, float(answered @ np.cumsum(1 / leaving)) / served
