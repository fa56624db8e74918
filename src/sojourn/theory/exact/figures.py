"""Adds the streams' stays up into the figures that a run reports, with the same meanings."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from sojourn.model.keys import SYSTEM
from sojourn.model.planning.flow import State
from sojourn.model.planning.plan import NO_CLASS
from sojourn.theory.exact.assumptions import Effort
from sojourn.theory.exact.laws import STEPS, Law, mixed
from sojourn.theory.exact.stays import UNKNOWN, Queue, Stays, Stream
from sojourn.theory.exact.streams import Streams
from sojourn.theory.loads.equations import product

Figures = dict[str | tuple[str, float], float]  # by metric, or by a metric and its percentile
Part = tuple[str, str, Figures]  # a subject's name and kind, and its figures


def _mean(pairs: Iterable[tuple[float, float]]) -> float:
    listed = list(pairs)
    total = sum(weight for weight, _ in listed)
    return sum(product(weight, value) for weight, value in listed) / total if total else UNKNOWN


def _within(law: Law | None, target: float) -> float:
    return UNKNOWN if law is None else 1 - law.above(target)


@dataclass
class ClassTotals:
    """The jobs that entered in one class, or in any."""

    jobs: float = 0.0
    arrivals: float = 0.0
    lost: float = 0.0
    throughput: float = 0.0
    time: float = 0.0  # spent, per unit of time, by jobs that are not lost
    waiting: float = 0.0  # the part of that in queues
    # The rate, law and target of each way to end.
    endings: list[tuple[float, Law | None, float | None]] = field(default_factory=list)

    def add(self, other: ClassTotals) -> None:
        """Counts another class's jobs in with these."""
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


class FigureBuilder:
    """Weights each stream's stay by its rate, for a station, a class there, or the system."""

    def __init__(
        self, streams: Streams, stays: Stays, percents: Sequence[float], effort: Effort
    ) -> None:
        self.streams, self.stays, self.percents, self.effort = streams, stays, percents, effort
        self._percentiles: dict[Law, list[float | None]] = {}
        # The states that a station sends jobs to.
        self.relayed = {to for state in stays for to in streams.shares[state]}

    def parts(self) -> Iterator[Part]:
        """Each subject's figures. One that is not known exactly is NaN."""
        yield from self._sources()
        for name, queue in self.streams.queues.items():
            whole = self._station(queue, queue.streams)
            if queue.servers < math.inf:
                away = sum(
                    self.stays[s.state].rate * self.stays[s.state].away for s in queue.streams
                )
                whole |= {"unavailable": away / queue.servers, "servers": queue.servers}
            yield name, "station", _for_copies(whole, queue.copies)
            by_class: defaultdict[str, list[Stream]] = defaultdict(list)
            for stream in queue.streams:
                by_class[stream.state.role.job_class].append(stream)
            for each in self.streams.parts.classes:
                if each in by_class and each != NO_CLASS:
                    figures = self._station(queue, by_class[each])
                    yield f"{name}[{each}]", "class", _for_copies(figures, queue.copies)
            means: Figures = {key: value for key, value in whole.items() if isinstance(key, str)}
            for copy in queue.station.copy_names if queue.station.copies else ():
                yield copy, "copy", means
        by_entry, everyone = self._class_totals(), ClassTotals()
        for totals in by_entry.values():
            everyone.add(totals)
        yield SYSTEM, "system", self._system(everyone)
        for each, own in by_entry.items():
            if each != NO_CLASS:
                yield f"{SYSTEM}[{each}]", "entry", self._system(own)

    def _sources(self) -> Iterator[Part]:
        rates: defaultdict[str, float] = defaultdict(float)
        for entering in self.streams.entering.values():
            for state, rate in entering.items():
                rates[state.node] += rate
        return ((name, "source", {"throughput": rate}) for name, rate in rates.items())

    def _spread(
        self, quantity: str, mean: float, parts: Iterable[tuple[float, Law | None]]
    ) -> Figures:
        """A mean and its percentiles. These are the first to go when time is short."""
        figures: Figures = {quantity: mean}
        law = None if math.isnan(mean) else mixed(parts)
        if (
            law
            and law not in self._percentiles
            and self.effort.affords(law.cost * STEPS * len(self.percents))
        ):
            self._percentiles[law] = [law.percentile(percent, mean) for percent in self.percents]
        if law and law in self._percentiles:
            found = zip(self.percents, self._percentiles[law], strict=True)
            figures |= {(quantity, percent): value for percent, value in found if value is not None}
        return figures

    def _station(self, queue: Queue, streams: list[Stream]) -> Figures:
        """For one copy."""
        pairs = [(self.stays[stream.state], stream.visit) for stream in streams]
        stays = [stay for stay, _ in pairs]
        served = [(stay.rate * stay.served, stay) for stay in stays]
        admitted = [(s.rate * (s.served + s.abandoned + s.timed_out), s) for s in stays]
        figures: Figures = {
            "throughput": sum(rate for rate, _ in served),
            "drop_fraction": _mean((stay.rate, stay.dropped) for stay in stays),
            "balk_fraction": _mean((stay.rate, stay.balked) for stay in stays),
            "abandon_fraction": _mean((stay.rate, stay.abandoned) for stay in stays),
            **self._spread(
                "wait", _mean((r, s.wait) for r, s in served), ((r, s.wait_law) for r, s in served)
            ),
            "total_wait": _mean((rate, stay.total_wait) for rate, stay in served),
            "time_to_abandon": _mean(
                (stay.rate * stay.abandoned, stay.time_to_abandon) for stay in stays
            ),
            "waited_fraction": _mean((rate, stay.waited) for rate, stay in admitted),
            "service_level": _mean(
                (stay.rate, stay.started * _within(stay.wait_law, visit.target_wait))
                for stay, visit in pairs
                if isinstance(visit.target_wait, float)
            ),
            **self._spread(
                "response",
                _mean((r, s.response) for r, s in served),
                ((r, s.response_law) for r, s in served),
            ),
            "on_time_fraction": _mean(
                (stay.rate * stay.served, _within(stay.response_law, visit.target_response))
                for stay, visit in pairs
                if visit.target_response is not None
            ),
            "jobs": sum(stay.rate * stay.present for stay in stays),
            "queue": sum(stay.rate * stay.waiting for stay in stays),
            "jobs_on_arrival": _mean((rate, stay.seen) for rate, stay in admitted),
        }
        if queue.servers < math.inf:
            figures["utilization"] = min(
                sum(s.rate * s.started * s.service for s in stays) / queue.servers, 1.0
            )
        if queue.has_setups:
            figures["setup"] = sum(stay.rate * stay.setup for stay in stays) / queue.servers
        if any(stay.timed_out for stay in stays):
            figures["timeout_fraction"] = _mean((stay.rate, stay.timed_out) for stay in stays)
        return figures

    def _class_totals(self) -> dict[str, ClassTotals]:
        streams, classes = self.streams, self.streams.parts.classes
        found: defaultdict[str, ClassTotals] = defaultdict(ClassTotals)
        for name, rates in streams.by_entry.items():
            own, target = found[name], classes[name].target_response
            own.arrivals = sum(streams.entering[name].values())
            for state, rate in rates.items():
                leaving = rate * sum(
                    move.share for move in streams.flow.moves[state] if move.target is None
                )
                if (stay := self.stays.get(state)) is None:
                    own.throughput += leaving
                    own.endings += [(leaving, None, target)] * bool(leaving)
                    continue
                lost = stay.dropped + stay.balked + stay.abandoned + stay.timed_out
                own.jobs += rate * stay.present
                own.lost += rate * lost
                own.throughput += leaving * stay.served
                # Whether a job is lost here is not independent of how long it took to get here.
                is_unknown = lost and state in self.relayed
                own.time += UNKNOWN if is_unknown else rate * stay.served * stay.response
                own.waiting += UNKNOWN if is_unknown else rate * stay.served * stay.total_wait
                law = None if state in self.relayed else stay.response_law
                own.endings += [(leaving * stay.served, law, target)] * bool(leaving)
        for chain in streams.chains:
            for name, count in chain.jobs.items():
                own, reference = found[name], classes[name].reference
                ends = [state for state in chain.visits if state.node == reference]
                cycles = sum(
                    self.stays[state].rate * streams.queues[state.node].copies for state in ends
                )
                own.jobs += count
                if cycles:
                    own.throughput += cycles * count / chain.jobs.total()
                    own.time += count
                    own.waiting += self._waiting_in(chain.visits) * count / chain.jobs.total()
                    own.endings.append((cycles, None, classes[name].target_response))
        return {name: found[name] for name in classes if name in found}

    def _waiting_in(self, states: Iterable[State]) -> float:
        queues = self.streams.queues
        return sum(
            self.stays[s].rate * self.stays[s].waiting * queues[s.node].copies for s in states
        )

    def _system(self, own: ClassTotals) -> Figures:
        response = own.time / own.throughput if own.throughput else UNKNOWN
        return {
            "throughput": own.throughput or UNKNOWN,
            "lost_fraction": own.lost / own.arrivals if own.arrivals else UNKNOWN,
            **self._spread("response", response, ((rate, law) for rate, law, _ in own.endings)),
            "on_time_fraction": _mean(
                (r, _within(law, target)) for r, law, target in own.endings if target is not None
            ),
            "wait": own.waiting / own.throughput if own.throughput else UNKNOWN,
            "jobs": own.jobs,
        }


def _for_copies(figures: Figures, copies: int) -> Figures:
    added = ("throughput", "jobs", "queue", "servers")
    return {
        metric: value * copies if metric in added else value for metric, value in figures.items()
    }
