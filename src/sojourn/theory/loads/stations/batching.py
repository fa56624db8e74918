"""Which jobs can share a batch, how long it lasts, and whether a long queue fills it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping

from sojourn.model.distributions.base import Discrete, Empirical
from sojourn.model.expressions.live.terms import Draw
from sojourn.model.planning.flow import State
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import StationPlan
from sojourn.model.traits import Trait
from sojourn.theory.loads.means import Bounds, Means, Time
from sojourn.theory.moments import exponential_mean, moment
from sojourn.theory.rules.extents import Unknown

LONGEST_SERIES = 100_000
ONE = Bounds.exactly(1.0)


def fullest_batch(station: StationPlan) -> float:
    """The most jobs that one service can take, given the room."""
    if station.batch is None:
        return 1.0
    room = max((visit.capacity for visit in station.visits.values()), default=math.inf)
    return max(min(station.batch.max, room), 1.0)


class Batching:
    """For a station without `batch`, each job is a batch of its own.

    `per_job` is the services for each job: at the least, and while the queue is long. `may_strand`
    says that some jobs may never find enough others like them.
    """

    def __init__(
        self, station: StationPlan, states: list[State], is_in_line: bool, means: Means
    ) -> None:
        """`is_in_line` says that jobs are served in order of arrival, by any server."""
        self.station, batch, foresight = station, station.batch, means.foresight
        self.per_job, self.may_strand = Bounds.exactly(1 / fullest_batch(station)), False
        self.groups: dict[State, object] = dict.fromkeys(states)
        if batch is None or not batch.same:
            return
        keys = {s: tuple(foresight.extent(rule, s).value for rule in batch.same) for s in states}
        settled = [all(key[n] is not None for key in keys.values()) for n in range(len(batch.same))]
        for state, key in keys.items():
            self.groups[state] = tuple(
                own for own, is_so in zip(key, settled, strict=True) if is_so
            )
        terms = (term for s in states for rule in batch.same for term in foresight.terms(rule, s))
        has_few_groups = not any(
            isinstance(leaf, Unknown)
            or (isinstance(leaf, Draw) and not isinstance(leaf.distribution, Discrete | Empirical))
            for term in terms
            for leaf in term.walk()
        )
        has_room = not any(station.visit(s.role).may(Trait.DROPS | Trait.BALKS) for s in states)
        # Otherwise a group that is served first can go on starting short batches.
        is_one_group = all(settled) and len(set(keys.values())) == 1
        if not (is_one_group or (has_few_groups and is_in_line and has_room)):
            fewest = batch.min if batch.max_wait is None else 1
            self.per_job = self.per_job._replace(high=max(1 / fewest, self.per_job.low))
            self.may_strand = fewest > 1 and not (has_few_groups and has_room)

    def shared(self, times: Mapping[State, Bounds]) -> dict[State, Bounds]:
        """Any job of a group may lead its batch."""
        if self.station.batch is None:
            return dict(times)
        mates = self._by_group(times)
        either = {key: Bounds.spanning(times[s] for s in own) for key, own in mates.items()}
        return {s: either[self.groups[s]]._replace(usual=own.usual) for s, own in times.items()}

    def stretches(self, times: Mapping[State, Time]) -> dict[State, Bounds]:
        """How many times the mean of its leader's kind a full batch lasts."""
        found = dict.fromkeys(times, ONE)
        for mates in self._by_group(times).values() if fullest_batch(self.station) > 1 else ():
            found |= dict.fromkeys(mates, self._stretch([times[state] for state in mates]))
        return found

    def _stretch(self, times: list[Time]) -> Bounds:
        station, size = self.station, fullest_batch(self.station)
        laws = {time.distribution if isinstance(time, Input) else None for time in times}
        if not any(law is None or law.is_random or law.is_ordered for law in laws):
            return ONE
        # An order that sees the jobs' lengths puts short ones first, and like with like.
        order = station.discipline
        is_sorted = order.needs_length or (None in laws and not order.is_blind)
        if station.batch is None or station.batch.time != "longest":
            return Bounds.between(0.0, 1.0 if order.needs_length else size) if is_sorted else ONE
        law = laws.pop()
        if (
            laws
            or law is None
            or law.is_ordered
            or is_sorted
            or any(t.skills for t in station.teams)
        ):
            return Bounds.between(1.0, size)
        if exponential_mean(law) and size <= LONGEST_SERIES:
            return Bounds.exactly(sum(1 / n for n in range(1, int(size) + 1)))
        mean, square = moment(law, 1), moment(law, 2)
        if not (mean and square and mean < math.inf):
            return Bounds.between(1.0, size)
        spread = math.sqrt(max(square / mean**2 - 1, 0.0))
        most = 1 + spread * (size - 1) / math.sqrt(2 * size - 1)  # Hartley and David's bound
        return Bounds.between(1.0, min(most, law.high / mean, size))

    def _by_group(self, states: Mapping[State, object]) -> dict[object, list[State]]:
        mates = defaultdict(list)
        for state in states:
            mates[self.groups[state]].append(state)
        return mates
