"""Every figure of a station, a join, a pool and the system, worked out from the ledger alone.

The audit fails on a metric that is missing here. The few that the ledger can't give are `UNKNOWN`.
"""

import math
from collections import Counter, defaultdict

from engine.generated.replay.records import CUT_SHORT, TURNED_AWAY

SHARES = {"utilization": "busy", "blocked": "blocked", "unavailable": "away", "setup": "setup"}
UNKNOWN = object()
OUTCOMES = {
    "drop": ("dropped", "drop_fraction"),
    "balk": ("balked", "balk_fraction"),
    "abandon": ("abandoned", "abandon_fraction"),
    "timeout": ("timed_out", "timeout_fraction"),
    "displace": ("interrupted", "interrupted_fraction"),
    "lost": ("lost", "lost_fraction"),
}


def mean(values):
    return sum(values) / len(values) if values else None


def ratio(amount, base):
    return amount / base if base else None


def spread(name, values):
    figures = {name: mean(values), f"{name}_max": max(values, default=None)}
    for percent in (50, 90, 95, 99):
        index = math.ceil(len(values) * percent / 100) - 1
        figures[f"{name}_p{percent}"] = sorted(values)[index] if values else None
    return figures


class Figures:
    """Over the window from `low` to `high`. An interval that is not the last leaves its end out."""

    def __init__(self, ledger, low, high, is_last=True):
        self.ledger, self.low, self.high, self.is_last = ledger, low, high, is_last
        self.areas, self.known = Counter(), {}
        for since, until, levels in ledger.levels:
            if length := self.overlap(since, until):
                self.areas.update({key: level * length for key, level in levels.items()})
        for stay in (stay for stay in ledger.stays if stay.outcome == "timeout"):
            for since, until, share, names in stay.served:
                for name in names:
                    self.areas[name, "wasted"] += share * self.overlap(since, until)

    def overlap(self, since, until):
        return max(min(until, self.high) - max(since, self.low), 0)

    def holds(self, time):
        return self.low <= time < self.high or (self.is_last and time == self.high)

    def __repr__(self):
        return f"from {self.low} to {self.high}"

    def of(self, subject):
        """By metric. There are none for a source, whose workings give no happenings."""
        if subject not in self.known:
            self.known[subject] = self.work_out(subject)
        return self.known[subject]

    def work_out(self, subject):
        ledger, name = self.ledger, subject.split("[")[0].split("#")[0].split("/")[0]
        if name in ledger.model.get("sources", ()):
            return {}
        figures = self.over_time(subject, subject.split("[")[0])
        if name == "system":
            return figures | self.of_system(subject)
        if name in ledger.nodes:
            figures |= self.of_node(subject, ledger.nodes[name])
        return figures

    def over_time(self, subject, staffed):
        areas, span = self.areas, self.high - self.low
        present = areas[staffed, "present"]
        return {
            "jobs": ratio(areas[subject, "jobs"], span),
            "queue": ratio(areas[subject, "queue"], span),
            "servers": ratio(present, span),
            "busy_time": areas[subject, "busy"],
            "wasted": ratio(areas[subject, "wasted"], present),
            **{name: ratio(areas[subject, state], present) for name, state in SHARES.items()},
        }

    def per_job(self, stays):
        offered = [stay for stay in stays if self.holds(stay.arrived)]
        outcomes = Counter(stay.outcome for stay in offered)
        admitted = [stay for stay in offered if stay.outcome not in TURNED_AWAY]
        served = [stay for stay in offered if stay.outcome == "leave"]
        figures = {"arrivals": len(admitted), "unfinished": outcomes["unfinished"]}
        for outcome, (count, share) in OUTCOMES.items():
            figures |= {count: outcomes[outcome], share: ratio(outcomes[outcome], len(offered))}
        return offered, admitted, served, figures

    def departures(self, times):
        count = sum(map(self.holds, times))
        return {"departures": count, "throughput": ratio(count, self.high - self.low)}

    def of_node(self, subject, node):
        stays = [stay for stay in self.ledger.stays if stay.node is node]
        left = [
            stay.left
            for stay in stays
            if stay.outcome == "leave"
            and subject in stay.names_now() | (stay.server.names if stay.server else set())
        ]
        offered, admitted, served, figures = self.per_job([s for s in stays if subject in s.names])
        served += [stay for stay in offered if stay.outcome == "merge"]
        waits = {s: s.start - s.arrived + s.backlog for s in admitted if s.has_started}
        responses = {stay: stay.left - stay.arrived + stay.backlog for stay in served}
        in_time = [own <= s.keys.get("target_response", 0) + 1e-9 for s, own in responses.items()]
        if node.get("slots"):
            figures |= self.slot_use(node.copies if subject == node.name else [subject], node)
        if node.is_join:
            figures["lost_fraction"] = ratio(figures["lost"], len(admitted))
        return {
            **figures,
            **self.departures(left),
            **spread("wait", list(waits.values())),
            **spread("response", list(responses.values())),
            **self.crowding(subject, node),
            "waited_fraction": mean([waits.get(stay) != 0 for stay in admitted]),
            "total_wait": mean([stay.waited for stay in served]),
            "time_to_abandon": mean([s.waited for s in offered if s.outcome == "abandon"]),
            "jobs_on_arrival": mean([stay.crowd for stay in admitted]),
            "service_level": mean(
                [waits.get(stay, math.inf) <= stay.target_wait + 1e-9 for stay in offered]
            ),
            "on_time_fraction": mean(in_time + [False for s in offered if s.outcome in CUT_SHORT]),
        }

    def slot_use(self, places, node):
        """A period that is under way counts pro rata, or by the slots taken if they are more."""
        every, taken, given = node.get("slots")["every"], 0, 0
        counts = [self.ledger.slots_in(node, n) for n in range(int(self.high // every) + 1)]
        if any(len(own) > 1 for own in counts):
            return {"slot_use": UNKNOWN}
        counts = [min(own) for own in counts]
        for place in places:
            times = [time for time, at in self.ledger.slots_taken if at == place]
            for edge, sign in ((self.high, 1), (self.low, -1)):
                past = [own for own in times if own < edge or (sign > 0 and self.holds(own))]
                period, part = int(edge // every), edge % every / every
                latest = sum(own >= period * every for own in past)
                given += sign * (sum(counts[:period]) + max(counts[period] * part, latest))
                taken += sign * len(past)
        return {"slot_use": ratio(min(taken, given), given)}

    def crowding(self, subject, node):
        ledger, (name, bracket, rest) = self.ledger, subject.partition("[")
        places = [own + bracket + rest for own in (node.copies if name == node.name else [name])]
        moves = [time for time, at, *_ in ledger.crowds + ledger.goings if at in places]
        crowds = [n for time, at, n in ledger.crowds if at in places and self.holds(time)]
        for since, until, levels in ledger.levels:
            if since < self.low <= until:
                crowds += [levels[place, "jobs"] for place in places]
        return {
            "last_event_time": max((own for own in moves if own <= self.high), default=0),
            # A job's leaving a join may be reported after the next one's coming.
            "jobs_max": UNKNOWN if node.is_join else max(crowds, default=0),
        }

    def of_system(self, subject):
        classes = self.ledger.model.get("classes", {}).values()
        is_closed = any("reference" in keys for keys in classes)
        return self.of_cycles(subject) if is_closed else self.of_passages(subject)

    def of_passages(self, subject):
        ledger = self.ledger
        stays = [stay for stay in ledger.passages if subject in stay.names]
        offered, _, served, figures = self.per_job(stays)
        figures["merged"] = sum(stay.outcome == "merge" for stay in offered)
        responses = {stay: stay.left - stay.arrived + stay.backlog for stay in served}
        targets = defaultdict(lambda: None)
        for name, keys in ledger.model.get("classes", {}).items():
            targets[name] = keys.get("target_response")
        late = [stay for stay in offered if stay.outcome == "lost" and stay.job.was_cut_short]
        judged = [stay for stay in served + late if targets[stay.job_class] is not None]
        return {
            **figures,
            **self.departures([stay.left for stay in stays if stay.outcome == "leave"]),
            **spread("response", list(responses.values())),
            "wait": mean([stay.total_wait for stay in served]),
            "on_time_fraction": mean(
                [responses.get(s, math.inf) <= targets[s.job_class] + 1e-9 for s in judged]
            ),
        }

    def of_cycles(self, subject):
        cycles = [(began, ended) for names, began, ended in self.ledger.cycles if subject in names]
        figures = dict.fromkeys(self.of_passages(subject), UNKNOWN)
        if subject == "system" or not cycles:
            return figures
        lengths = [end - began for began, end in cycles if began is not None and self.holds(began)]
        return figures | self.departures([end for _, end in cycles]) | spread("response", lengths)
