"""What the engine hands to the statistics: the tallies of some replications, as arrays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sojourn.engine.fields import FIELDS, IN_TICKS, MAXIMA, NOISE_FIELDS
from sojourn.engine.kernel.core.primitives import Bins
from sojourn.engine.kernel.runs.table import TallyTable
from sojourn.model.distributions.base import Floats
from sojourn.model.planning.validation import Plan

MOST_CELLS = 500_000  # in one table, so that memory doesn't grow with the size of a batch

# A node or the system, a class, and "wait", "response" or "jobs". A measure has two, with its name,
# no class, and one of `SIGNS`.
HistogramKey = tuple[str, str | None, str]
# Where percentiles are wanted by interval, each period has histograms of its own instead.
PeriodKey = tuple[HistogramKey, int]
Histograms = dict[HistogramKey | PeriodKey, Bins]
SIGNS = "from 0 up", "below 0"

_IN_TICKS = np.array([field in IN_TICKS for field in FIELDS])
_IS_SUM = np.array([field not in MAXIMA for field in FIELDS])


def percents_by_interval(plan: Plan) -> list[float]:
    """Only a run that asks for both intervals and percentiles pays for their histograms."""
    settings = plan.network.run
    is_divided = plan.horizon.every and settings.every is not None
    return sorted(set(settings.percentiles or ())) if is_divided else []


@dataclass(frozen=True)
class Tallies:
    """Times are in the model's unit. The first axis of each array is the replication."""

    indices: list[int]
    values: Floats  # x period x meter x field, with zeros after a replication's last period
    periods: NDArray[np.intp]
    simulated_times: Floats
    events: int
    # Where replications end at different times: meter x field for one more period in the state
    # that each ended in, and the share of its last period that it didn't reach.
    aftermaths: Floats | None
    unreached: Floats
    noise: Floats  # x period x noise meter x `NOISE_FIELDS`


def take_tallies(table: TallyTable, meters: int, scale: float, noise_meters: int = 0) -> Tallies:
    """Empties the table. `scale` is the number of ticks in one unit of time."""
    units = np.where(_IN_TICKS, scale, 1.0)
    own = meters * len(FIELDS)
    width = own + noise_meters * len(NOISE_FIELDS)
    rows = table.cells.filled().reshape(-1, width)
    rows[:, :own] /= np.tile(units, meters)
    periods = np.array(table.periods)
    is_reached = np.arange(periods.max()) < periods[:, None]
    if is_reached.all():
        cells = rows.reshape(*is_reached.shape, width)
    else:
        cells = np.zeros((*is_reached.shape, width))
        cells[is_reached] = rows
    values = cells[..., :own].reshape(*is_reached.shape, meters, len(FIELDS))
    noise = cells[..., own:].reshape(*is_reached.shape, noise_meters, len(NOISE_FIELDS))
    aftermaths = None
    if table.unreached:
        ended = table.aftermaths.filled().reshape(-1, width)[:, :own]
        aftermaths = ended.reshape(-1, meters, len(FIELDS)) * _IS_SUM / units
    times, unreached = np.array(table.times) / scale, np.array(table.unreached)
    tallies = Tallies(
        table.indices, values, periods, times, table.events, aftermaths, unreached, noise
    )
    table.clear()
    return tallies
