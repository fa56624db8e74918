"""How long each replication of a steady-state run is measured for."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from sojourn.model.keys import SYSTEM
from sojourn.model.planning.validation import Plan
from sojourn.runner.noise_plan import noise_plan
from sojourn.runner.precision import names_only_means, tightest_share, watched
from sojourn.runner.steady_state.pilot_runs import PilotRun
from sojourn.runner.steady_state.settling import relative_variance
from sojourn.runner.steady_state.timescales import slowest_time, tail_time
from sojourn.statistics.student import t_factor

CLEAR_OF_ZERO = 4  # standard errors
PLANNED_REPLICATIONS = 60  # the length is chosen so that about this many reach the precision
LENGTH_PER_WARMUP = 5
FEWEST_EVENTS_WITHOUT_CHANCE = 300_000
HOPED_GAIN, MODEST_GAIN = 50, 2
FEWEST_WARMUPS = 3  # in a shortened replication
FEWEST_EVENTS = 25_000  # likewise. Fewer would save little time, and leave percentiles rough
WARMUPS = 12  # enough to make them a small part of the work


def measured_length(
    plan: Plan, run: PilotRun, settled: float, budget: float, variables: Collection[str]
) -> float:
    """Of each replication, so that the planned number reach the precision within the budget.

    `settled` is the pilot's warm-up, and `variables` the measures that only the pilot has.
    """
    intervals = run.amounts.shape[1]
    amounts, pers = run.amounts[:, intervals // 4 :], run.pers[:, intervals // 4 :]
    values = np.divide(amounts.sum((0, 1)), np.maximum(pers.sum((0, 1)), 1e-300)).tolist()
    chosen = watched(plan, dict(zip(run.columns, values, strict=True)))
    own = {column for column in chosen if not (column.measure and column.metric in variables)}
    places = [index for index, column in enumerate(run.columns) if column in own]
    # The pilot records no percentiles or maxima, so the crowds stand in for those.
    places = places or run.crowds
    variances = relative_variance(amounts[..., places], pers[..., places], intervals // 20)
    # A measure that may well be 0 has no size to be precise about, however long the run.
    is_measure = np.array([run.columns[place].measure is not None for place in places], bool)
    may_be_zero = variances * CLEAR_OF_ZERO**2 > amounts.shape[0] * amounts.shape[1]
    variance = variances[~(is_measure & may_be_zero)].max(initial=0.0)
    factor = t_factor(plan.network.run.confidence, PLANNED_REPLICATIONS - 1)
    planned = max(PLANNED_REPLICATIONS, plan.network.run.replications or 0)
    length = variance * (factor / tightest_share(plan)) ** 2 / planned * run.interval
    events_per_time = max(run.events / len(run.amounts) / run.length, 1e-300)
    if length > LENGTH_PER_WARMUP * settled:
        length = _shortened(plan, length, max(settled, plan.horizon.warmup), events_per_time)
    else:  # as in a search, which asks for little precision and may use no control variates
        length = LENGTH_PER_WARMUP * settled
    # A rare long time shows its whole effect only in a replication that is much longer still.
    length = max(length, slowest_time(plan), tail_time(plan, tightest_share(plan)))
    affordable = budget / planned / events_per_time
    length = min(length, max(affordable, LENGTH_PER_WARMUP * settled))
    if not plan.is_random and run.events > 1000:
        # Only the window's two ends keep such figures from being exact, and it costs little to
        # dwarf them.
        length = max(length, FEWEST_EVENTS_WITHOUT_CHANCE / events_per_time)
    return float(length)


def _shortened(plan: Plan, length: float, warmup: float, events_per_time: float) -> float:
    """A steady-state replication's length, given the one that plain averages would need.

    What control variates will gain shows only in the first round, so that is planned for a large
    gain. More replications make up for a smaller one. It is likely to be smaller in a network, or
    where work is lost, and there the warm-ups are kept a small part of those replications.
    Percentiles gain nothing, so the same goes wherever they may be read.
    """
    settings = plan.network.run
    is_free = settings.replications is None and settings.precision != {}
    if not (settings.variance_reduction and is_free and (noise := noise_plan(plan))):
        return length
    first, *others = (own for name, own in noise.meters.items() if name != SYSTEM)
    least = FEWEST_WARMUPS * warmup
    if others or not first.does_all_work or not names_only_means(plan):
        least = max(least, min(WARMUPS * warmup, length / MODEST_GAIN))
    if not names_only_means(plan):
        least = max(least, FEWEST_EVENTS / events_per_time)
    return min(length, max(length / HOPED_GAIN, least))
