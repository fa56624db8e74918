"""The times and the crowds whose rare large values a run may have missed.

A long service, a long repair, a rare class, a rare route and a rule's rare branch are all one thing
here: a rare, long hold on a server.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from sojourn.errors import KeyPath
from sojourn.model.distributions.base import Constant
from sojourn.model.distributions.composite import Clamped, affine
from sojourn.model.distributions.families import Exponential
from sojourn.model.distributions.user_defined import mean_of
from sojourn.model.expressions.live.readings import JobAttribute, Variable
from sojourn.model.expressions.live.terms import Applied, Draw
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.graphs import reached
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.links import pools_in_play
from sojourn.model.planning.plan import NO_CLASS, StationPlan, VisitPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.planning.station_parts import Units
from sojourn.statistics.rare_events.extremes import Extremes, has_jump, level
from sojourn.statistics.rare_events.frequencies import SUPPOSED, Frequencies, share
from sojourn.statistics.rare_events.heavy_tails import may_surprise
from sojourn.statistics.rare_events.rule_times import listed, sampled_times
from sojourn.statistics.rare_events.spells import BadSpell, rare_spells

# An input is looked at if it is drawn less than both: in number, and beside the jobs.
SELDOM, SMALL_SHARE = 1000, 0.2
COSTLY = 3.0  # times the usual value. The spread between replications covers a branch that is less


class Hold(NamedTuple):
    """A time for which a server is kept, and how many draws of it are expected."""

    given: Input
    draws: float
    node: str
    subject: str | None  # the class or the named server that it serves; None for time away
    units: Units = ()  # of the pools that it takes
    is_supposed: bool = False  # it comes on top of whatever the run saw
    stops_all: bool = False  # of the station's servers
    crew: Units = ()  # for a repair: the units that it takes from other work


class Draws(NamedTuple):
    """An input that bears on a node, and how many draws of it are expected."""

    given: Input
    draws: float
    node: str
    is_supposed: bool = False


def _cut_short(time: Input, visit: VisitPlan) -> Input:
    """No job keeps a server past a timeout that stops the work."""
    if isinstance(visit.timeout, Input) and visit.timeout_work == "stop":
        most = visit.timeout.distribution.high
        if most < time.distribution.high and not time.distribution.is_ordered:
            return Input(time.path, Clamped(time.distribution, 0.0, most))
    return time


class Uncertainties(NamedTuple):
    """Those inputs of one sample that have a long tail, or are seldom drawn."""

    holds: list[Hold]
    crowds: list[Draws]  # the numbers of jobs that come to a node together
    backlogs: list[Draws]  # the times that jobs have waited before the run

    @classmethod
    def of(cls, often: Frequencies) -> Uncertainties:
        """Of the sample with these frequencies."""
        finder = _Finder(often)
        return cls(finder.holds(), finder.crowds(), finder.backlogs())

    @property
    def every(self) -> list[Hold | Draws]:
        """Of all three kinds."""
        return [*self.holds, *self.crowds, *self.backlogs]


class _Finder:
    def __init__(self, often: Frequencies) -> None:
        self.often, self.plan, self.totals = often, often.plan, often.totals
        self._settings = [own for own in self.plan.parts.assignments if own.is_attribute]

    @cached_property
    def _extremes(self) -> Extremes:
        return Extremes(self.plan.parts, self.totals)

    @cached_property
    def _spells(self) -> list[BadSpell]:
        has_any = bool(self.plan.parts.variables)
        return list(rare_spells(self.often, self._extremes)) if has_any else []

    def holds(self) -> list[Hold]:
        """Those of every station."""
        found, visits = [], self._of_visits()
        kinds = self._of_servers, self._of_stops, self._of_slow_skills
        for station in self.plan.parts.stations:
            jobs = max(float(self.totals[name].offered) for name in (station.name, SYSTEM))
            own = (hold._replace(draws=count) for hold, count in visits[station.name].items())
            for hold in (*own, *(hold for kind in kinds for hold in kind(station))):
                times = hold.given.distribution
                is_seldom = hold.draws < min(SELDOM, SMALL_SHARE * jobs) and not times.is_ordered
                if hold.draws and (is_seldom or hold.is_supposed or may_surprise(times)):
                    found.append(hold)
        return [*found, *self._of_spells()]

    def _of_visits(self) -> defaultdict[str, defaultdict[Hold, float]]:
        """By station, with how often each is drawn."""
        found = defaultdict[str, defaultdict[Hold, float]](lambda: defaultdict(float))
        stand_ins: dict[tuple[Rule, str], list[Hold]] = {}
        for state, count in self.often.visits.items():
            node, visit = state.node, self.plan.flow.visit(state)
            job_class = state.role.job_class
            subject = node if job_class == NO_CLASS else f"{node}[{job_class}]"
            for time, field in ((visit.service, "busy"), (visit.setup, "setup")):
                if isinstance(time, Rule):
                    if (time, node) not in stand_ins:
                        stand_ins[time, node] = list(self._of_rule(time, node, node, field))
                    for hold in stand_ins[time, node]:
                        own = hold._replace(given=_cut_short(hold.given, visit), units=visit.needs)
                        found[node][own] += count
                if not isinstance(time, Input):
                    continue
                hold = Hold(_cut_short(time, visit), 0.0, node, subject, visit.needs)
                entries = self.often.entries.get(state, count)
                has_laps = 2 * entries < count and entries < SELDOM
                if has_laps and 0 < (mean := mean_of(time.distribution)) < math.inf:
                    # A job that goes round many times is like one long service.
                    laps = Input(time.path, Exponential(mean * count / entries))
                    found[node][hold._replace(given=laps)] += entries
                found[node][hold] += count
        return found

    def _of_servers(self, station: StationPlan) -> Iterator[Hold]:
        name = station.name
        times: list[tuple[object, str, str | None]] = [(station.unavailable, name, None)]
        seldom_used = {f"{name}/{team.name}" for team in station.teams if team.skills}
        for team in station.teams:
            subject = name if team.name is None else f"{name}/{team.name}"
            times.append((team.service, subject, subject))
        for time, counted, served in times:
            draws = float(self.totals[counted].departures)
            if served in seldom_used and draws < SUPPOSED:
                draws = SUPPOSED
            if isinstance(time, Input):
                yield Hold(time, draws, name, served)
            elif isinstance(time, Rule):
                holds = self._of_rule(time, name, served and name, "busy" if served else "away")
                yield from (hold._replace(draws=draws) for hold in holds)

    def _of_stops(self, station: StationPlan) -> Iterator[Hold]:
        for stop in station.breakdowns:
            times = filter(None, (stop.uptime, stop.repair))
            if stop.clock == "busy" or any(each.distribution.is_random for each in times):
                crew = (*stop.uses, *((pool, 1.0) for pool in stop.uses_one_of))
                yield Hold(stop.repair, self.often.stops[stop.path], station.name, None, crew=crew)

    def _of_slow_skills(self, station: StationPlan) -> Iterator[Hold]:
        """How often a job overflows to a much slower server is up to the queues."""
        for role, visit in station.visits.items():
            for team in (team for team in station.teams if role.job_class in team.skills):
                time, speed = team.service or visit.service, team.skill(role.job_class).speed
                if isinstance(time, Input) and not time.distribution.is_ordered and speed < 1:
                    slow = Input(time.path, affine(time.distribution, 1 / speed, 0.0))
                    if mean_of(slow.distribution) > self._costly(station.name):
                        given, name = _cut_short(slow, visit), station.name
                        yield Hold(given, SUPPOSED, name, name, visit.needs, is_supposed=True)

    def _costly(self, node: str) -> float:
        own = self.totals[node]
        return COSTLY * share(float(own.occupied + own.away), float(own.started))

    def _of_rule(self, rule: Rule, node: str, subject: str | None, field: str) -> Iterator[Hold]:
        """`field` is the one that the rule's times add up in."""
        own = self.totals[node]
        usual = share(float(getattr(own, field)), float(own.started))
        for given, is_supposed in self._stand_ins(rule, usual, self._costly(node)):
            yield Hold(given, 0.0, node, subject, is_supposed=is_supposed)

    def _stand_ins(self, rule: Rule, usual: float, costly: float) -> Iterator[tuple[Input, bool]]:
        """Distributions for what a rule may give, each with whether it is only supposed.

        What the rule makes of a long-tailed draw is not known, so its value is taken to be in
        proportion to that, with the `usual` mean. A rule with a condition jumps, so it is sampled
        if chance alone decides it. Its longest branch is supposed, if that is `costly`.
        """
        rules = [rule, *self._feeding(rule)]
        has_condition = any(own.is_condition for each in rules for own in each.leaves(Applied))
        if has_condition and (sampled := sampled_times(rule, self._settings)) is not None:
            yield Input(rule.path, sampled), False
            costly = max(costly, sampled.high * 1.01)  # the list is rounded
        if any(has_jump(each) or each.leaves(Variable) for each in rules):
            outcomes = [own for own in self._extremes.of(rule) if level(own) < math.inf]
            if outcomes[1:] and level(outcomes[-1]) > costly:
                yield Input(rule.path, listed(outcomes[-1].clip(0))), True
        for shape in (draw.distribution for each in rules for draw in each.leaves(Draw)):
            if usual and shape.low >= 0 and may_surprise(shape):
                mean = mean_of(shape)
                factor = usual / mean if 0 < mean < math.inf else 1.0
                yield Input(rule.path, affine(shape, factor, 0.0)), False

    def _feeding(self, rule: Rule) -> list[Rule]:
        """Those that set the attributes behind it."""
        edges: defaultdict[str, list[str]] = defaultdict(list)
        for own in self._settings:
            edges[own.name] += [reading.name for reading in own.value.leaves(JobAttribute)]
        names = reached(edges, {reading.name for reading in rule.leaves(JobAttribute)})
        return [own.value for own in self._settings if own.name in names]

    def _of_spells(self) -> Iterator[Hold]:
        """A station that is much slower for a spell is taken to be stopped."""
        for spell in self._spells:
            section, name = spell.rule.path[:2]
            given = Input(spell.rule.path, listed(spell.lengths))
            if section == "pools":
                nodes = [n for n, pools in pools_in_play(self.plan.flow).items() if name in pools]
            else:
                nodes = [
                    station.name
                    for station in self.plan.parts.stations
                    if any(spell.rule.path == key.path for key in station.every_key())
                ]
            for node in nodes:
                if isinstance(self.plan.parts.nodes[node], StationPlan):
                    yield Hold(given, spell.expected, node, None, is_supposed=True, stops_all=True)

    def crowds(self) -> list[Draws]:
        """The sources' batches, the extra jobs of a spell at a higher rate, and split jobs."""
        found = list(self._of_splits())
        for source in self.plan.parts.sources:
            count = self.often.sendings[source.name]
            sizes = source.batch
            if sizes and count and (count < SELDOM or may_surprise(sizes.distribution)):
                found.append(Draws(sizes, count, source.name))
            for spell in (own for own in self._spells if own.rule is source.rate):
                given = Input(spell.rule.path, listed(spell.change * spell.lengths))
                found.append(Draws(given, min(spell.expected, SUPPOSED), source.name, True))
        return found

    def _of_splits(self) -> Iterator[Draws]:
        """All the parts are taken to come to each node that any may come to."""
        flow, counts = self.plan.flow, defaultdict[tuple[KeyPath, float | Rule, str], float](float)
        for state, count in self.often.visits.items():
            if (split := (visit := flow.visit(state)).split) is not None:
                moves = (own for own in flow.moves[state] if own.way == "to")
                for node in {
                    own.target.node for own in moves if own.target and not own.is_rejoining
                }:
                    counts[visit.given["split"].path, split, node] += count
        for (path, split, node), count in sorted(counts.items(), key=lambda pair: pair[0][2]):
            if isinstance(split, float):
                sizes = [(Input(path, Constant(split)), False)]
            elif isinstance(split.term, Draw):
                sizes = [(Input(path, split.term.distribution), False)]
            else:
                usual = share(float(self.totals[node].offered), count)
                sizes = list(self._stand_ins(split, usual, COSTLY * usual))
            for given, is_supposed in sizes if count else ():
                if is_supposed:
                    yield Draws(given, min(count, SUPPOSED), node, True)
                elif may_surprise(given.distribution) or (
                    count < SELDOM and not given.distribution.is_ordered
                ):
                    yield Draws(given, count, node)

    def backlogs(self) -> list[Draws]:
        """The long-tailed waits that measured jobs have had before the run."""
        found: dict[KeyPath, Draws] = {}
        for station in () if self.plan.horizon.warmup else self.plan.parts.stations:
            for name, given in station.initial_wait.items():
                jobs = (
                    station.initial.get(name, 0) * (station.copies or 1) * self.often.replications
                )
                if may_surprise(given.distribution):
                    earlier = found[given.path].draws if given.path in found else 0.0
                    found[given.path] = Draws(given, earlier + jobs, station.name)
        return list(found.values())
