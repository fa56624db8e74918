"""Seeded models of the systems whose logs people bring. Times are seconds from Monday 00:00."""

import math
import random
from dataclasses import dataclass, field

import numpy as np

HOUR, DAY = 3600, 86400
SLOTS = 48  # half hours in a day
STEPS = ["Intake", "Review", "Repair", "Billing"]
CLASSES = ["sales", "support", "claims"]


@dataclass
class TrueModel:
    """A model file's data, and what the rest of a trial must know about it."""

    data: dict
    steps: list[str]  # the stations that the log has rows for
    shortest: float  # mean service time
    traits: set[str]
    delays: dict[str, float] = field(default_factory=dict)  # the mean time before a step
    has_room: bool = True  # for 15% more arrivals


def random_time(rng, mean):
    """From nearly constant to heavy-tailed."""
    return rng.choice(
        [
            f"exponential(mean={mean})",
            f"exponential(mean={mean})",
            f"erlang(k=4, mean={mean})",
            f"uniform({0.8 * mean}, {1.2 * mean})",
            f"lognormal(mean={mean}, sd={0.7 * mean})",
            f"lognormal(mean={mean}, sd={1.6 * mean})",
            f"gamma(shape=0.6, mean={mean})",
            f"hyperexponential([{0.5 * mean}, {5.5 * mean}], [0.9, 0.1])",
            f"{0.3 * mean} + exponential(mean={0.7 * mean})",
            f"pareto(shape=3.5, minimum={mean * 2.5 / 3.5})",
        ]
    )


def timetable(values):
    values = np.asarray(values)
    if not np.ptp(values):
        return str(values[0])
    return (
        f"timetable({values.tolist()}, every={DAY // SLOTS}, repeat={len(values) * DAY // SLOTS})"
    )


class TrueModelMaker:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.seed, self.traits = seed, set()
        self.data = {"time_unit": "s", "variables": {}, "controls": [], "pools": {}, "stations": {}}
        self.steps = STEPS[: rng.randint(2, 4)] if self.has("network", 0.35) else ["Service"]
        self.is_brief = self.has("part of a day", 0.1)
        self.mean = 10 ** (rng.uniform(-1, 0.3) if self.is_brief else rng.uniform(1.9, 3))
        sizes = [1, 1, 2, 3, 4, 5, 8, 12, 20, 35, 50]
        self.size = rng.choice(sizes[:8] if self.steps[1:] else sizes)
        self.classes = CLASSES[: rng.randint(2, 3)] if self.has("classes", 0.45) else []
        self.shares = self.parts(len(self.classes))
        self.loads, self.delays = [], {}

    def has(self, trait, chance):
        if found := self.rng.random() < chance:
            self.traits.add(trait)
        return found

    def parts(self, count):
        weights = np.array([self.rng.uniform(1, 3) for _ in range(count)])
        return weights / weights.sum()

    def make(self):
        rng, data = self.rng, self.data
        self.shape = self.day_shape()
        factors, source = self.swings(), {"to": self.steps[0]}
        self.load = rng.uniform(0.3, 0.95) if rng.random() < 0.3 else rng.uniform(0.7, 0.95)
        self.is_impatient = self.has("patience", 0.4)
        if factors and not self.is_impatient:
            self.load = min(self.load, 0.82)
        self.peak = self.load * self.size / self.mean
        visits = self.routes()
        days = rng.uniform(4000, 14000) / (sum(visits) * self.peak * self.shape.mean() * DAY)
        self.week = np.ones(1)
        if self.seed % 7 == 6:
            days /= 7
            self.traits.add("short")
        if not self.is_brief:
            days = int(np.clip(days, 2 if "short" in self.traits else 3, 70))
            if days >= 10 and self.has("week", 0.5):
                days = 7 * max(days // 7, 2)
                weekend = rng.choice([[0, 0], [0.5, 0], [0.6, 0.5]])
                self.week = np.array([1, *[rng.choice([1, 0.85])] * 4, *weekend])
        size = 1
        if self.has("groups", 0.08):
            size, source["batch"] = 1.5, "discrete([1, 2, 4], [0.7, 0.2, 0.1])"
        rates = timetable(np.outer(self.week, self.shape).ravel() * self.peak / size)
        source["rate"] = " * ".join([rates, *factors])
        if self.classes:
            source["class"] = dict(zip(self.classes, self.shares.tolist(), strict=True))
            ranked = self.has("priorities", 0.5)
            data["classes"] = {own: {"priority": n * ranked} for n, own in enumerate(self.classes)}
        data["sources"], data["run"] = {"Arrivals": source}, {"until": round(days * DAY)}
        shortest = self.staff(visits)
        has_room = max(self.loads) < 0.83 or (self.is_impatient and not self.steps[1:])
        data = {key: own for key, own in data.items() if own}
        return TrueModel(data, self.steps, shortest, self.traits, self.delays, has_room)

    def day_shape(self):
        """Each half hour's rate, as a share of the highest."""
        rng, slots, shape = self.rng, np.arange(SLOTS), np.ones(SLOTS)
        if self.is_brief:
            return shape
        if self.has("rates", 0.6):
            waves, top = rng.choice([1, 1, 4]), rng.uniform(20, 30)
            shape += rng.uniform(0.2, 0.7) * np.cos((slots - top) * waves * 2 * math.pi / SLOTS)
        if self.has("opening hours", 0.55):
            shape *= (slots >= rng.randint(14, 19)) & (slots < rng.randint(32, 40))
        return shape / shape.max()

    def swings(self):
        rng, variables, controls = self.rng, self.data["variables"], self.data["controls"]
        if not self.is_brief and self.has("busy days", 0.25):
            variables["volume"] = 1
            draw = {"volume": f"gamma(shape={rng.choice([40, 100])}, mean=1)"}
            controls += [{"when": "true", "assign": draw}, {"every": DAY, "assign": draw}]
        if self.has("bursts", 0.2):
            variables["burst"] = 1
            spell = f"exponential(mean={rng.uniform(8, 40) * self.mean / self.size})"
            draw = {"burst": "discrete([0.7, 2.2], [0.8, 0.2])"}
            controls.append({"every": spell, "assign": draw})
        return list(variables)

    def routes(self):
        """Joins the steps, and gives the mean visits of a case to each."""
        rng, count = self.rng, len(self.steps)
        chances = np.eye(count, k=1)
        for step in range(count - 1):
            if self.has("branches", 0.4):
                chances[step] *= (share := rng.uniform(0.4, 0.8))
                if step + 2 < count:
                    chances[step, step + 2] = 1 - share
        if count > 1 and self.has("rework", 0.25):
            chances[-1, rng.randrange(count - 1)] = rng.uniform(0.1, 0.25)
        stations, ways = self.data["stations"], list(self.steps)
        for place, step in enumerate(self.steps[1:], 1):
            if self.has("delays", 0.25):
                ways[place], self.delays[step] = f"To {step}", self.mean * rng.uniform(0.3, 3)
                time = random_time(rng, self.delays[step])
                stations[ways[place]] = {"servers": "inf", "service": time, "to": step}
        for step, row in zip(self.steps, chances, strict=True):
            shares = zip([*ways, "exit"], [*row.tolist(), 1 - float(row.sum())], strict=True)
            stations[step] = {"to": {way: share for way, share in shares if share > 1e-9}}
        return np.linalg.inv(np.eye(count) - chances)[0]

    def staff(self, visits):
        """Sizes each step for its load, and gives the shortest mean service time."""
        rng, stations, teams = self.rng, self.data["stations"], [[own] for own in self.steps]
        if teams[1:] and self.has("shared staff", 0.35):
            teams[0] += teams.pop(rng.randrange(1, len(teams)))
        has_shifts = "rates" in self.traits and self.has("shifts", 0.6)
        means = []
        for team in teams:
            is_first = team is teams[0]
            size = self.size if is_first else max(round(self.size * rng.uniform(0.4, 1.6)), 1)
            self.loads.append(self.load * (1 if is_first else rng.uniform(0.6, 1)))
            rota = self.rota(size, has_shifts)
            for step, part in zip(team, self.parts(len(team)), strict=True):
                jobs = self.peak * visits[self.steps.index(step)]
                cycle = float(part * self.loads[-1] * size / jobs)
                means.append(cycle)
                if team[1:]:
                    self.data["pools"]["Staff"] = timetable(rota)
                    stations[step] |= {"uses": "Staff", "service": random_time(rng, cycle)}
                else:
                    stations[step] |= self.own_staff(rota, cycle)
        if self.is_impatient:
            step = rng.choice(self.steps)
            stations[step]["patience"] = self.patience(self.mean * 10 ** rng.uniform(-0.4, 0.8))
        return min(means)

    def rota(self, size, has_shifts):
        """Staff stay for three hours after closing, or else are always there."""
        counts, is_open = np.full(SLOTS, size), self.shape > 0
        if has_shifts:
            block = self.rng.choice([2, 4, 8])
            needed = self.shape.reshape(-1, block).max(axis=1).repeat(block)
            counts = np.ceil(size * needed - 1e-9).astype(int)
            if not is_open.all():
                last = np.flatnonzero(is_open)[-1]
                counts *= is_open
                counts[last : last + 7] = counts[last]
        return np.outer(self.week > 0 if has_shifts and not is_open.all() else 1, counts).ravel()

    def own_staff(self, rota, cycle):
        """`cycle` is the mean time for which a job takes up a server."""
        rng, keys = self.rng, {"servers": timetable(rota)}
        keys["pick"] = rng.choice(["first", "longest_idle", "longest_idle", "random"])
        mean, rarer = cycle, 1 / len(self.steps)
        if self.has("wrap-up", 0.25 * rarer):
            mean -= (pause := cycle * rng.uniform(0.05, 0.25))
            keys["unavailable"] = rng.choice([pause, f"exponential(mean={pause})"])
        if self.has("ring time", 0.2 * rarer):
            ring = cycle * rng.uniform(0.01, 0.05)
            keys["min_wait"] = rng.choice([ring, f"lognormal(mean={ring}, sd={ring / 2})"])
        keys["service"] = random_time(rng, mean)
        if self.classes and self.has("times by class", 0.5):
            lengths = self.parts(len(self.classes))
            lengths *= mean / (lengths @ self.shares)
            keys["per_class"] = {
                own: {"service": random_time(rng, float(length))}
                for own, length in zip(self.classes, lengths, strict=True)
            }
        if self.classes and rota.max() >= 4 and self.has("skills", 0.35 * rarer):
            few = (rota * 0.6 * self.shares[0]).round().astype(int)
            keys["servers"] = {
                "Juniors": {"count": timetable(few), "classes": self.classes[:1]},
                "Seniors": {"count": timetable(rota - few)},
            }
        elif not np.ptp(rota) and self.has("capacity", 0.08 * rarer):
            keys["capacity"] = int(rota[0]) + rng.randint(2, 8)
        return keys

    def patience(self, mean):
        return self.rng.choice(
            [
                f"exponential(mean={mean})",
                f"lognormal(mean={mean}, sd={mean})",
                f"weibull(shape=0.8, scale={mean})",
                f"uniform({mean / 4}, {7 * mean / 4})",
            ]
        )


def true_model(seed):
    return TrueModelMaker(seed).make()
