"""A column that decides who waits behind whom, as a branch, a direction or a queue's name does."""

from __future__ import annotations

import numpy as np

from sojourn import limits
from sojourn.formats.logs.columns.casting import IGNORED, Roles, quoted
from sojourn.formats.logs.labels import BLANK, Codes, is_own_log, read_labels
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.table import DataColumn, Flags

MOST_ROWS = 20_000
NEIGHBOURS = 8  # later arrivals that each waiting job is compared with
FEWEST_PAIRS = 50
OFTEN = 0.1


def require_one_line(roles: Roles, visits: Visits, kept: Flags, step: float) -> None:
    """Asks about a column if jobs pass those with another value in it, but not their own kind.

    `visits` are the table's rows, and `step` is their clock's. Two queues that are fitted as one
    would seem to share their servers.
    """
    if "station" in roles or is_own_log(roles.table):
        return
    rows = np.flatnonzero(kept & visits.served & (visits.wait >= 0))[:MOST_ROWS]
    first, second, passed = _rivals(visits.where(rows), step)
    ahead, behind = visits.job_class[rows[first]], visits.job_class[rows[second]]
    if "class" in roles and "class" not in roles.choices.columns and "server" not in roles:
        _require_shared_servers(roles, ahead, behind, passed)
    first, second, passed = (own[ahead == behind] for own in (first, second, passed))
    if passed.sum() < OFTEN * FEWEST_PAIRS:
        return
    some = roles.table.where(np.bincount(rows, minlength=len(kept)) > 0)
    for sample in (*roles.unused, *roles.attributes.values()):
        if roles.unused.get(sample) == IGNORED or not 1 < len(sample.texts) <= limits.LOG_CLASSES:
            continue
        labels = read_labels(DataColumn(some, sample.column.place))
        is_alike = labels.codes[first] == labels.codes[second]
        own, others = passed[is_alike], passed[~is_alike]
        if min(len(own), len(others)) < FEWEST_PAIRS or others.mean() < max(OFTEN, 5 * own.mean()):
            continue
        name = sample.name
        cause = (
            f"jobs often pass those with another {quoted([sample])}, but seldom their own kind. "
            "It may name separate queues, classes, servers, or rows that don't belong here."
        )
        answers = [{role: name} for role in ("station", "class", "server") if roles.is_open(role)]
        answers += [{"where": f"{name}={next(iter(labels.counts()))}"}, {"ignore": name}]
        roles.ask(cause, [sample], *answers)
        raise roles.questions[-1]


def _require_shared_servers(roles: Roles, ahead: Codes, behind: Codes, passed: Flags) -> None:
    """A priority lets one class pass another. Two that pass each other have their own servers."""
    own, others = passed[ahead == behind], passed[ahead != behind]
    if min(len(own), len(others)) < FEWEST_PAIRS:
        return
    passes = np.zeros((max(ahead.max(), behind.max()) + 1,) * 2)
    np.add.at(passes, (ahead, behind), passed & (ahead != behind))
    if np.minimum(passes, passes.T).sum() / len(others) >= max(OFTEN, 5 * own.mean()):
        sample = roles.cast["class"]
        cause = (
            f"jobs with different values of {quoted([sample])} often pass each other, but seldom "
            "their own kind. It may name queues with separate staff, or classes that share some."
        )
        roles.ask(cause, [sample], {"station": sample.name}, {"class": sample.name})
        raise roles.questions[-1]


def _rivals(visits: Visits, step: float) -> tuple[Codes, Codes, Flags]:
    """Pairs whose second came while the first waited, and whether it started first.

    Those are left out whose order a priority or a server of their own would explain.
    """
    order = np.argsort(visits.queued, kind="stable")
    lags = range(1, NEIGHBOURS + 1)
    first, second = (
        np.concatenate(parts)
        for parts in ([order[:-lag] for lag in lags], [order[lag:] for lag in lags])
    )
    came, start, server = visits.queued, visits.start, visits.server
    are_rivals = (came[first] + step < came[second]) & (came[second] + step < start[first])
    are_rivals &= (server[first] != server[second]) | (server[first] == BLANK)
    first, second = first[are_rivals], second[are_rivals]
    if visits.priority is not None:
        is_level = ~(np.abs(visits.priority[first] - visits.priority[second]) > 0)
        first, second = first[is_level], second[is_level]
    return first, second, start[second] + step < start[first]
