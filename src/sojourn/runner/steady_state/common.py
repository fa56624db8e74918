"""One warm-up and one length for scenarios whose pilots each chose their own."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from sojourn.errors import NoAnswerError, listing, plain
from sojourn.model.planning.validation import Plan
from sojourn.runner.method import SteadyState
from sojourn.runner.steady_state.timescales import common_period

MOST_STRETCH = 20  # how far a length may grow to hold whole periods of every scenario


def in_step(
    plans: Sequence[Plan], choices: Sequence[tuple[Plan, SteadyState]]
) -> tuple[list[Plan], SteadyState | None]:
    """The plans as they are to be run, given their pilots' `choices` if they have no end.

    A lone plan keeps its intervals. Scenarios are compared over the whole run, and lose those
    that their models ask for.
    """
    if len(plans) == 1:
        plan, chosen = choices[0] if choices else (plans[0], None)
        return [plan], chosen
    if not choices:
        whole = (
            plan.over(replace(plan.horizon, every=None)) if plan.network.run.every else plan
            for plan in plans
        )
        return list(whole), None
    own_choices = [own for _, own in choices]
    if _joint_period(own_choices) > max(own.length for own in own_choices):
        # Calendars needn't fit in whole, since the stagger starts each window at a random phase.
        own_choices = [own._replace(period=common_period(plan)) for plan, own in choices]
    common = common_steady_state(own_choices)
    # One stagger for all, so that a pair of replications is measured over the very same window.
    step = common.period or 0.0
    stagger = max(step, *(bounded.horizon.stagger for bounded, _ in choices))
    horizons = (
        replace(
            plan.horizon,
            every=None,
            warmup=common.warmup,
            until=common.warmup + common.length,
            stagger=stagger,
            stagger_step=step,
            includes_end=all(bounded.horizon.includes_end for bounded, _ in choices),
        )
        for plan in plans
    )
    return [plan.over(horizon) for plan, horizon in zip(plans, horizons, strict=True)], common


def _joint_period(choices: Sequence[SteadyState]) -> float:
    """0 if none has a period."""
    periods = {Fraction(each.period).limit_denominator(10**9) for each in choices if each.period}
    if not periods:
        return 0.0
    return math.lcm(*(p.numerator for p in periods)) / math.gcd(*(p.denominator for p in periods))


def common_steady_state(choices: Sequence[SteadyState]) -> SteadyState:
    """The longest warm-up and length that any scenario needs, in whole periods of them all."""
    warmup, length = max(each.warmup for each in choices), max(each.length for each in choices)
    events = sum(each.pilot_events for each in choices)
    if not (period := _joint_period(choices)):
        return SteadyState(warmup, length, None, events)
    if period > MOST_STRETCH * length:
        periods = sorted({each.period for each in choices if each.period})
        raise NoAnswerError(
            f"the scenarios' timetables repeat every {listing(map(plain, periods))}, "
            "and no run of a sensible length holds whole periods of them all. Give the run an "
            "until."
        )
    warmup, length = (period * math.ceil(time / period - 1e-9) for time in (warmup, length))
    return SteadyState(warmup, length, period, events)
