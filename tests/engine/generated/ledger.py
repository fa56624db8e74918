"""Checks a run's happenings against the rules, and works the figures out from them alone."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pytest
from engine.generated.instant_rules import Instant

from sojourn.engine.records import job_label
from sojourn.model.planning.rules import Rule


@dataclass
class Stay:
    """One job at one station, or in the system."""

    label: str
    names: set  # the addresses that it counts towards
    arrived: float
    crowd: int = 0
    start: float | None = None
    left: float = math.inf
    outcome: str = "unfinished"
    spells: list = field(default_factory=list)  # (state, since), each lasting until the next
    work_done: float = 0.0
    target_wait: float = 0.0

    def time_in(self, state, low=0.0, high=math.inf):
        ends = [since for _, since in self.spells[1:]] + [self.left]
        spans = zip(self.spells, ends, strict=False)
        return sum(
            max(min(end, high) - max(since, low), 0) for (own, since), end in spans if own == state
        )


class Ledger:
    def __init__(self):
        self.state = None
        self.early = []  # what happened while the simulation was being set up
        self.time = 0.0
        self.stays = []
        self.at = defaultdict(dict)
        self.in_system = {}
        self.cycles = []
        self.rates = {}
        self.kinds = Counter()
        self.instant = None

    def attach(self, state):
        self.state = state
        self.places = {place.name: place for place in state.stations + state.shared}
        self.instant = Instant(state, self.places)
        for happening in self.early:
            self(happening)

    def __call__(self, happening):
        if self.state is None:
            return self.early.append(happening)
        assert happening.time >= self.time, "the clock went back"
        self.advance(happening.time)
        self.instant.note(happening)
        self.kinds[happening.detail if happening.kind == "interrupt" else happening.kind] += 1
        if happening.kind == "enter":
            names = {"system", f"system[{happening.job_class}]"}
            reference = self.state.parts.classes[happening.job_class or ""].reference
            self.in_system[happening.job] = Stay(happening.job, names, self.time), reference, None
            self.stays.append(self.in_system[happening.job][0])
        elif happening.kind in ("exit", "lost") and "." not in happening.job:
            stay = self.in_system.pop(happening.job)[0]
            stay.left, stay.outcome = self.time, "leave" if happening.kind == "exit" else "lost"
        elif happening.node in self.places and happening.job is not None:
            self.at_station(happening, self.places[happening.node])

    def advance(self, time):
        for place, rate in self.rates.items() if time > self.time else ():
            for stay in self.at[place].values():
                if place in self.state.shared or stay.spells[-1][0] == "start":
                    stay.work_done += (time - self.time) * rate
        self.time = time

    def note_rates(self):
        """How fast each place works on a job, from the end of this event until the next."""
        state = self.state
        self.advance(state.now)
        self.rates = {place: state.speed(place) for place in self.places.values()}
        for place in state.shared:
            servers = state.scheduled(state.plan(place).teams[0].count)
            self.rates[place] *= min(1, servers / max(len(self.at[place]), 1))

    def at_station(self, happening, place):
        kind, label, here = happening.kind, happening.job, self.at[place]
        if kind in ("arrive", "drop", "balk"):
            names = {place.name, place.group, f"{place.group}[{happening.job_class}]"}
            # A job that has left is reported only once its destination is settled.
            gone = sum(
                each.origin is place and each.is_unrecorded for each in self.state.at_doors()
            )
            self.stays.append(stay := Stay(label, names, self.time, len(here) + 1 - gone))
            if kind == "arrive":
                assert label not in here, "two jobs have one label"
                here[label] = stay
            else:
                stay.left, stay.outcome = self.time, kind
            return
        stay = here[label]
        if kind in ("wait", "start", "finish"):
            stay.spells.append((kind, self.time))
        if kind == "start" and stay.start is None:
            stay.start = self.time
            self.check_turn(job := self.job(label), place)
            target = self.state.visit(job).target_wait or 0
            if isinstance(target, Rule):
                target = job.target_wait / self.state.run.scale
            stay.target_wait = target + 1e-9
        elif kind == "finish":
            self.check_work(stay, self.job(label), place)
        elif kind == "abandon":
            assert stay.start is None
            assert self.time - stay.arrived == pytest.approx(
                self.job(label).patience / self.state.run.scale
            )
        if kind in ("leave", "abandon"):
            stay.left, stay.outcome = self.time, kind
            del here[label]
        if kind == "leave" and label in self.in_system and self.in_system[label][1] == place.group:
            whole, reference, began = self.in_system[label]
            self.cycles.append((whole.names, began, self.time))
            self.in_system[label] = whole, reference, self.time

    def job(self, label):
        jobs = self.state.system.jobs
        return next(
            job
            for job in jobs
            if job.present and job.terms.place.name in self.places and job_label(job) == label
        )

    def check_turn(self, job, place):
        """No job that this server could have taken, and that needs no units, had a better claim."""
        state, plan = self.state, self.state.plan(place)
        if plan.discipline.rule == "ps" or any(team.classes for team in plan.teams):
            return
        if state.has_gates(place):
            return  # they were asked of a state that this start has changed
        for rival in state.queue(place):
            if state.visit(rival).uses or state.visit(rival).acquire or plan.batch:
                continue
            rule = plan.discipline.rule
            # It takes an equal's server, which a better job may not.
            swaps = rule == "srpt" and not plan.preempt
            assert swaps or state.priority(rival) >= state.priority(job), (
                "a better priority was passed over"
            )
            if state.priority(rival) == state.priority(job):
                assert not rival.started or rule in ("srpt", "round_robin", "lifo"), (
                    "an interrupted job was passed over"
                )
                assert rule != "fifo" or rival.ticket > job.ticket
                assert rule != "lifo" or rival.started or rival.ticket < job.ticket
                assert rule not in ("shortest_first", "srpt") or rival.remaining >= job.remaining

    def check_work(self, stay, job, place):
        plan, work = self.state.plan(place), job.work / self.state.run.scale
        served = stay.work_done
        causes = plan.preempt, plan.shift_end, plan.breakdown and plan.breakdown.job
        wastes = plan.discipline.rule != "ps" and (
            {"restart", "resample"} & set(causes) or plan.discipline.overhead
        )
        if not plan.batch:
            assert served >= work - 1e-6 if wastes else served == pytest.approx(work, abs=1e-6)

    def figures(self, low, high):
        """By address, over the window from `low` to `high`."""
        groups, figures = defaultdict(list), {}
        for stay in self.stays:
            for name in stay.names:
                groups[name].append(stay)
        for name, stays in groups.items():
            own = _figures(stays, low, high)
            if name in self.places:
                own["jobs_max"] = most_at_once(stays, low, high)
            if name.startswith("system"):
                own = self.of_system(name, self.with_waits(own, stays, low, high), low, high)
            else:
                own |= self.against_targets(
                    name, [stay for stay in stays if low <= stay.arrived <= high]
                )
            figures |= {f"{name}.{metric}": value for metric, value in own.items()}
        return figures

    def with_waits(self, own, wholes, low, high):
        """A job's wait in the system is all of its waiting. A fork's parts wait side by side."""
        own = {metric: value for metric, value in own.items() if not metric.startswith("wait")}
        if self.kinds["fork"]:
            return own
        waits = Counter()
        for stay in self.stays:
            waits[stay.label] += stay.time_in("wait")
        served = [s for s in wholes if low <= s.arrived <= high and s.outcome == "leave"]
        return own | {"wait": mean([waits[stay.label] for stay in served])}

    def of_system(self, name, own, low, high):
        if not any(job_class.reference for job_class in self.state.parts.classes.values()):
            return own
        cycles = [(began, ended) for names, began, ended in self.cycles if name in names]
        if name == "system" or not cycles:
            return {"jobs": own["jobs"]}
        return {
            "jobs": own["jobs"],
            "departures": sum(low <= ended <= high for _, ended in cycles),
            "response": mean(
                [
                    ended - began
                    for began, ended in cycles
                    if began is not None and low <= began <= high
                ]
            ),
        }

    def against_targets(self, name, offered):
        plan = self.state.parts.nodes[name.split("[")[0].split("#")[0]]
        visit = next(iter(plan.visits.values()))
        response = (visit.target_response or 0) + 1e-9
        return {
            "service_level": mean(
                [s.start is not None and s.start - s.arrived <= s.target_wait for s in offered]
            ),
            "on_time_fraction": mean(
                [s.left - s.arrived <= response for s in offered if s.outcome == "leave"]
            ),
        }


def mean(values):
    return sum(values) / len(values) if values else None


def most_at_once(stays, low, high):
    admitted = [stay for stay in stays if stay.outcome not in ("drop", "balk")]
    at_the_start = sum(stay.arrived < low <= stay.left for stay in admitted)
    return max([at_the_start, *(stay.crowd for stay in admitted if low <= stay.arrived <= high)])


def _figures(stays, low, high):
    def per_time(amount):
        return amount / (high - low) if high > low else None

    offered = [stay for stay in stays if low <= stay.arrived <= high]
    outcomes = Counter(stay.outcome for stay in offered)
    admitted = [stay for stay in offered if stay.outcome not in ("drop", "balk")]
    served = [stay for stay in offered if stay.outcome == "leave"]
    waits = [stay.start - stay.arrived for stay in admitted if stay.start is not None]
    responses = [stay.left - stay.arrived for stay in served]
    departures = sum(stay.outcome == "leave" and low <= stay.left <= high for stay in stays)
    return {
        "arrivals": len(admitted),
        "dropped": outcomes["drop"],
        "balked": outcomes["balk"],
        "abandoned": outcomes["abandon"],
        "unfinished": outcomes["unfinished"],
        "departures": departures,
        "throughput": per_time(departures),
        "drop_fraction": mean([stay.outcome == "drop" for stay in offered]),
        "balk_fraction": mean([stay.outcome == "balk" for stay in offered]),
        "abandon_fraction": mean([stay.outcome == "abandon" for stay in offered]),
        "lost_fraction": mean([stay.outcome == "lost" for stay in offered]),
        "wait": mean(waits),
        "wait_max": max(waits, default=None),
        "wait_p50": sorted(waits)[(len(waits) - 1) // 2] if waits else None,
        "waited_fraction": mean([stay.start != stay.arrived for stay in admitted]),
        "total_wait": mean([stay.time_in("wait") for stay in served]),
        "time_to_abandon": mean(
            [stay.left - stay.arrived for stay in offered if stay.outcome == "abandon"]
        ),
        "response": mean(responses),
        "response_max": max(responses, default=None),
        "response_p90": sorted(responses)[math.ceil(len(responses) * 9 / 10) - 1]
        if responses
        else None,
        "jobs": per_time(
            sum(max(min(stay.left, high) - max(stay.arrived, low), 0) for stay in stays)
        ),
        "queue": per_time(sum(stay.time_in("wait", low, high) for stay in stays)),
        "jobs_on_arrival": mean([stay.crowd for stay in admitted]),
    }
