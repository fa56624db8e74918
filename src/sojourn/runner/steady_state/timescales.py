"""What a model's own numbers say about how long a pilot must be."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from sojourn.errors import InputError, KeyPath, plain, under
from sojourn.model.distributions.user_defined import mean_of
from sojourn.model.expressions.live.terms import Draw, Folded, Reads
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import JoinPlan, SourcePlan
from sojourn.model.planning.rules import Rule
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import Timetable, most
from sojourn.model.traits import Trait
from sojourn.statistics.rare_events.heavy_tails import may_surprise, outline
from sojourn.theory.loads.long_tails import stopping_queues

MOST_CYCLES_IN_A_PERIOD = 1000
MOST_STRETCH_BY_CALENDARS = 10
SLOWEST_TIMES = 20
ARRIVALS = 1000
BLIND_TO_CROWDS = Reads.DRAW | Reads.TIMETABLE | Reads.ATTRIBUTE | Reads.JOB | Reads.SERVER


def common_period(plan: Plan) -> float | None:
    """After how long all the timetables repeat together, or None if nothing varies with time."""
    period: Fraction | None = None
    longest = 0.0
    for path, timetable in plan.parts.timetables():
        if len(set(timetable.values)) == 1 and (
            timetable.period is None or plan.horizon.every is None
        ):
            continue
        if timetable.period is None:
            raise InputError(
                "this timetable doesn't repeat, so the model has no single steady state. Give "
                "the run an until, or the timetable a repeat.",
                path,
            )
        own = Fraction(timetable.period).limit_denominator(10**9)
        longest = max(longest, timetable.period)
        period = own if period is None else period * (own / period).numerator
        if period > MOST_CYCLES_IN_A_PERIOD * longest:
            raise InputError(
                "the timetables hardly ever repeat together. Give the run an until.", path
            )
    return None if period is None else float(period)


def calendars(plan: Plan) -> list[tuple[KeyPath, float]]:
    """The keys by which slots renew and stops come due, each with its period."""
    found = []
    for station in plan.parts.stations:
        if station.slots is not None:
            found.append(((*station.path, "slots", "every"), station.slots.every))
        found += [((*own.path, "every"), own.every) for own in station.breakdowns if own.every]
    return found


def steady_period(plan: Plan) -> float | None:
    """`common_period`, stretched to hold whole periods of each calendar that fits in with it.

    One that doesn't drifts past the others, as regular arrivals do.
    """
    periods = [every for _, every in calendars(plan)]
    of_timetables = common_period(plan)
    if not periods or (of_timetables is None and plan.varying):  # `once` may move a calendar
        return of_timetables
    shortest = of_timetables or max(periods)
    period = Fraction(shortest).limit_denominator(10**9)
    for every in sorted(periods):
        longer = period * (Fraction(every).limit_denominator(10**9) / period).numerator
        period = longer if longer <= MOST_STRETCH_BY_CALENDARS * shortest else period
    return float(period)


def intervals_per_period(plan: Plan, period: float | None) -> int:
    """How many intervals of `run.every` make one period of the timetables. 0 without `every`."""
    every = plan.horizon.every
    if every is None:
        return 0
    if period is None:
        raise InputError(
            "in this model's steady state all intervals are alike. To see it change with time, "
            "give the run an until.",
            ("run", "every"),
        )
    if (
        not math.isclose(period / every, round(period / every), rel_tol=1e-9)
        or period / every > 2000
    ):
        cause = (
            f"it must divide the timetables' period, {plain(period)}, into at most 2,000 equal "
            "intervals."
        )
        raise InputError(cause, ("run", "every"))
    return round(period / every)


def _long_time(given: Input) -> float:
    """The mean length of the spell that covers a random moment, which rare long values dominate."""
    with under(*given.path):
        mean, square = mean_of(given.distribution), given.distribution.moment(2)
    return mean if not mean or square is None else min(square / mean, 1000 * mean)


def _rate(source: SourcePlan) -> float:
    """0 where a rule sets it."""
    if isinstance(source.rate, Timetable):
        return source.rate.long_run_mean
    gap = mean_of(source.gaps.distribution) if source.gaps else math.inf
    return 1 / gap if gap else 0.0


def _used_up(source: SourcePlan) -> float:
    if source.is_endless:
        return source.first or 0.0
    if source.times is not None:
        return float(source.times.max(initial=0.0))
    sizes = [
        len(part.exact_times())
        for given in source.inputs()
        if given.distribution.is_ordered
        for part in given.distribution.walk()
    ]
    jobs = min(source.limit, max(sizes, default=math.inf))
    return min(
        source.until, (source.first or 0.0) + (jobs / _rate(source) if _rate(source) else 0.0)
    )


def slowest_time(plan: Plan) -> float:
    """How long a run must be to hold the model's slowest input many times over."""
    return SLOWEST_TIMES * max(_long_times(plan), default=0.0)


def tail_time(plan: Plan, share: float) -> float:
    """How long a run must be before the values that it cuts short stop mattering.

    They must hold only a small part of this share of a wait.
    """
    longest = 0.0
    for given in {given.path: given for given in stopping_queues(plan, plan.parts)}.values():
        if given.path[0] == "stations" and may_surprise(given.distribution):
            points, weights = outline(given.distribution)
            order = np.argsort(-points)
            squares = (np.minimum(points, 1e100) ** 2 * weights)[order].cumsum()
            longest = max(
                longest, float(points[order][squares.searchsorted(share / 4 * squares[-1])])
            )
    return 4 * longest


def _long_times(plan: Plan) -> list[float]:
    parts = plan.parts
    # Neither a batch's size nor a wait before the start is a time that passes in the run.
    others = {source.batch.path for source in parts.sources if source.batch}
    others |= {own.path for station in parts.stations for own in station.initial_wait.values()}
    nodes = (node for name, node in parts.nodes.items() if name not in plan.flow.unreached)
    inputs = {
        given.path: given for node in nodes for given in node.inputs() if given.path not in others
    }
    times = [_long_time(given) for given in inputs.values()]
    times += [every for _, every in calendars(plan)]
    for station in parts.stations:
        timers: list[object] = [
            skill.after for team in station.teams for skill in team.skills.values()
        ]
        timers.append(station.batch.max_wait if station.batch else 0.0)
        times += [timer for timer in timers if isinstance(timer, float)]
    # Of a rule's time only the parts are known. A control's own numbers set how slowly it acts.
    for rule in (rule for rule in parts.rules if rule.is_time):
        draws = (Input(rule.path, draw.distribution) for draw in rule.leaves(Draw))
        times += [_long_time(draw) for draw in draws if not draw.distribution.is_ordered]
        times += [each.value for each in rule.leaves(Folded) if rule.path[0] == "controls"]
    return [time for time in times if 0 < time < math.inf]


def arrival_rate(plan: Plan) -> float:
    """Of all the sources that never run out, with a batch counted as one arrival."""
    return sum(_rate(source) for source in plan.parts.sources if source.is_endless)


def memory_at(plan: Plan, load: float) -> float:
    """How long M/M/1 would remember a crowd, with this load and the model's arrivals, or 0."""
    rate = arrival_rate(plan)
    return load * (1 + load) / (1 - load) ** 2 / rate if rate and load < 1 else 0.0


def shortest_pilot(plan: Plan) -> float:
    """Long enough to see the slowest input many times, and all that starts or ends."""
    rate = arrival_rate(plan)
    busy = ARRIVALS / rate if rate else ARRIVALS * min(_long_times(plan), default=1.0)
    changes = [_used_up(source) for source in plan.parts.sources]
    changes += [own.first or 0.0 for station in plan.parts.stations for own in station.breakdowns]
    return max(busy, slowest_time(plan), 8 * max(changes, default=0.0))


def _may_curb_growth(rule: Rule, sets_variables: bool) -> bool:
    """Neither a measure nor the order of a queue can, nor a due date that is set from the clock."""
    if rule.path[0] == "measures" or rule.path[-1] == "discipline":
        return False
    harmless = BLIND_TO_CROWDS | (Reads.NOTHING if rule.path[-2] != "attributes" else Reads.CLOCK)
    harmless |= Reads.NOTHING if sets_variables else Reads.VARIABLE
    return bool(rule.reads & ~harmless)


def most_jobs_without_growth(plan: Plan) -> float:
    """A crowd that the model's limits could explain, so that filling up is not taken for growth."""
    parts = plan.parts
    sets_variables = not all(own.is_attribute for own in parts.assignments)
    if any(_may_curb_growth(rule, sets_variables) for rule in parts.rules):
        return math.inf  # it may set a limit of its own
    limits = [source.limit for source in parts.sources] + [
        most(units) for units in parts.pools.values()
    ]
    for station in parts.stations:
        if station.unmodelled & ~Trait.READS_STATE or (
            station.unmodelled and station.may(Trait.LOSES)
        ):
            return math.inf
        own = [station.most_servers, sum(station.initial.values())]
        own.append(max(visit.capacity for visit in station.visits.values()))
        own.append(max(visit.longest_watched_queue for visit in station.visits.values()))
        own += [station.batch.min if station.batch else 0, station.discipline.limit]
        own.append(most(station.slots.count) if station.slots else 0)
        limits += [jobs * (station.copies or 1) for jobs in own]
    for node in parts.nodes.values():
        splits = (visit.split for visit in node.visits.values())
        limits.append(max((each for each in splits if isinstance(each, float)), default=0.0))
        if isinstance(node, JoinPlan):
            limits += [*node.takes.values(), *(visit.capacity for visit in node.visits.values())]
    return 300 + 2 * sum(jobs for jobs in limits if jobs < math.inf)
