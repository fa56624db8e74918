"""Writes a model's visits as another system's export would have them."""

import heapq
import random
from dataclasses import dataclass

import numpy as np
import pandas

DAY = 86400
MOMENTS = "arrival", "start", "end"
HEADERS = {
    "case": ["Call ID", "case_id", "Ticket ID", "Patient ID", "Order ID", "contactId"],
    "class": ["Type", "Skill", "Queue Name", "category", "Call Type"],
    "station": ["Activity", "Step", "stage", "concept:name"],
    "arrival": ["Arrival", "Call Start Time", "created_at", "Check-in Time", "Time Offered"],
    "start": ["Answer Time", "Service Start", "connected_at", "Time Seen", "Started"],
    "end": ["End Time", "Disconnect Time", "finished_at", "Service End", "Completed At"],
    "wait": ["Wait", "Queue Time", "Time in Queue", "waiting_time", "Queue Duration"],
    "duration": ["Talk Time", "Service Time", "Handle Time", "processing_time"],
    "wrap": ["ACW", "Wrap-up Time"],
    "hold": ["Hold Time"],
    "outcome": ["Outcome", "Status", "Disposition", "Call Result"],
    "server": ["Agent", "Resource", "agent_id", "Operator", "Assigned To"],
    "date": ["Date", "Call Date"],
    "lifecycle": ["lifecycle:transition", "Event Type"],
    "moment": ["time:timestamp", "Timestamp"],
}
WORDS = [
    {"served": "Answered", "abandoned": "Abandoned", "dropped": "Busy", "unfinished": "Open"},
    {"served": "completed", "abandoned": "LWBS", "dropped": "blocked", "unfinished": "in progress"},
    {"served": "AGENT", "abandoned": "HANG", "dropped": "DROPPED", "unfinished": ""},
]
DATES = {"%Y-%m-%d": "ymd", "%d/%m/%Y": "dmy", "%m/%d/%Y": "mdy", "%d.%m.%Y": "dmy", "%d %b %Y": ""}
UNITS = {"ms": 0.001, "s": 1, "min": 60}


@dataclass
class RoughLog:
    content: bytes
    traits: set[str]
    known: set[tuple[str, str]]  # what its owner would answer, as options and their values


class Roughener:
    def __init__(self, truth, visits, seed):
        self.rng, self.draws = random.Random(f"log {seed}"), np.random.default_rng(seed)
        self.truth, self.traits, self.seed = truth, set(), seed
        self.rows = visits[visits.station.isin(truth.steps)].sort_values("arrival", kind="stable")
        self.rows = self.rows.reset_index(drop=True)
        self.headers = {role: self.rng.choice(names) for role, names in HEADERS.items()}
        self.known = {("repeats", "skip"), ("last-row", "skip")}
        self.is_network = len(truth.steps) > 1
        self.decimal = "," if self.has("decimal commas", 0.15) else "."

    def has(self, trait, chance):
        if found := self.rng.random() < chance:
            self.traits.add(trait)
        return found

    def few(self, share):
        return self.draws.random(len(self.rows)) < share

    def log(self):
        self.name_people()
        self.rows["end"] = self.rows.departure
        if self.has("cut", 0.35):
            self.cut()
        self.set_clock()
        self.spoil()
        table = self.labelled(self.times())
        table = self.paired(table) if "start and complete rows" in self.traits else table
        self.known |= {(role, self.headers[role]) for role in table}
        table = self.exported(table.rename(columns=self.headers))
        delimiter = ";" if self.decimal == "," else self.rng.choice(",,,;\t|")
        text = table.to_csv(
            sep=delimiter, index=False, lineterminator=self.rng.choice(["\n", "\r\n"])
        )
        encoding = self.rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"])
        return RoughLog(text.encode(encoding), self.traits, self.known)

    def name_people(self):
        """A pool's units have no names, so each job gets the first that is free."""
        rows, stations = self.rows, self.truth.data["stations"]
        is_pooled = rows.station.map(lambda step: "uses" in stations[step])
        people = (rows.station + " " + rows.server).astype(object)
        free, busy = list(range(200)), []
        pooled = rows[is_pooled & rows.start.notna()].sort_values("start")
        for row, start, end in zip(
            pooled.index, pooled.start, pooled.end.fillna(np.inf), strict=True
        ):
            while busy and busy[0][0] <= start:
                heapq.heappush(free, heapq.heappop(busy)[1])
            people[row] = person = heapq.heappop(free)
            heapq.heappush(busy, (end, person))
        codes = pandas.factorize(people)[0]
        form = self.rng.choice(["{}", "Agent {}", "Zoë {}"])
        rows["server"] = ["" if code < 0 else form.format(101 + code) for code in codes]

    def cut(self):
        """It opens and ends in the middle of things, and doesn't know what happened later."""
        until = self.truth.data["run"]["until"]
        reach = min(DAY, until / 5)
        opens, ends = reach * self.rng.uniform(0.4, 0.7), until - reach * self.rng.uniform(0.3, 0.6)
        rows = self.rows[self.rows.arrival.between(opens, ends)].reset_index(drop=True)
        rows.loc[rows.end > ends, ["end", "outcome"]] = np.nan, "unfinished"
        rows.loc[rows.start > ends, ["start", "server"]] = np.nan, ""
        self.rows = rows

    def set_clock(self):
        rng, shortest = self.rng, self.truth.shortest
        self.step = 0.001 if shortest < 20 or rng.random() < 0.1 else 1
        if shortest > 200 and self.has("whole minutes", 0.35):
            self.step = 60
        to_step = rng.choice([np.floor, np.round])
        self.exact = self.rows[list(MOMENTS)].copy()
        for moment in MOMENTS:
            self.rows[moment] = to_step(self.rows[moment] / self.step) * self.step
        self.origin = pandas.Timestamp("2023-01-02") + pandas.Timedelta(weeks=rng.randrange(100))
        if "part of a day" in self.truth.traits:
            self.origin += pandas.Timedelta(seconds=rng.randrange(DAY // 2))
        self.date = rng.choice([*DATES, "%Y-%m-%d", "%Y-%m-%d"])
        self.known.add(("dates", DATES[self.date]))
        self.clock = "%H:%M" + ":%S" * (self.step < 60) + ".%f" * (self.step < 1)
        if self.has("12-hour clock", 0.2):
            self.clock = self.clock.replace("H", "I") + " %p"

    def spoil(self):
        rows = self.rows
        if self.has("missing ends", 0.25):
            rows.loc[self.few(self.rng.choice([0.003, 0.02])) & rows.start.notna(), "end"] = np.nan
        if self.has("day-late ends", 0.15):
            rows.loc[self.few(0.002) & rows.start.notna(), "end"] += DAY

    def stamps(self, seconds, form=None):
        moments = self.origin + pandas.to_timedelta((seconds * 1000).round(), unit="ms")
        return moments.dt.strftime(form or f"{self.date} {self.clock}")

    def lengths(self, role, seconds):
        """In a unit of the column's own, which its header or its cells may give."""
        rng = self.rng
        if self.step >= 1 and rng.random() < 0.3:
            return seconds.map(
                lambda s: f"{s // 3600:.0f}:{s // 60 % 60:02.0f}:{s % 60:02.0f}", na_action="ignore"
            )
        unit = rng.choice({0.001: ["ms", "s"], 1: ["s", "s", "min"], 60: ["min"]}[self.step])
        if not self.has("no unit", 0.15):
            self.headers[role] += rng.choice([" ({})", "_{}", " [{}]"]).format(unit)
        self.known.add(("unit", f"{self.headers[role]}={unit}"))
        return (seconds / UNITS[unit]).map(
            lambda own: f"{round(own, 3):.10g}".replace(".", self.decimal), na_action="ignore"
        )

    def times(self):
        """The columns that say when, by their roles."""
        rows, rng = self.rows, self.rng
        layouts = ["arrival start end"] * 3 + ["arrival wait duration"] * 2
        layouts += ["arrival start duration", "arrival start end wait duration", "arrival wait end"]
        if not {"patience", "capacity"} & self.truth.traits:
            layouts += ["start end wait", "start duration wait"] + [
                "start end"
            ] * 5 * self.is_network
        layout = rng.choice(layouts)
        self.traits.add(layout)
        seconds = {
            "wait": rows.start.fillna(rows.end) - rows.arrival,
            "duration": rows.end - rows.start,
        }
        roles = layout.split()
        if self.seed % 3 == 1:
            self.traits.add("lengths rounded apart")
            errors = (self.exact - rows[list(MOMENTS)] + DAY / 2) % DAY - DAY / 2
            seconds["wait"] += errors.start.fillna(errors.end) - errors.arrival
            seconds["duration"] += errors.end - errors.start
            seconds = {role: (own / self.step).round() * self.step for role, own in seconds.items()}
        if layout == "arrival wait duration" and not self.is_network and self.has("ACW", 0.3):
            whole = seconds["duration"]
            for role in ("hold", "wrap"):
                seconds[role] = (
                    whole * self.draws.uniform(0, 0.25, len(rows)) // self.step * self.step
                )
            seconds["duration"] = whole - seconds["hold"] - seconds["wrap"]
            self.headers["duration"], roles = "Talk Time", [*roles, "hold", "wrap"]
        if "arrival" not in roles:
            self.headers["start"] = rng.choice(
                ["Service Start", "Answer Time", "Start Time"][: 2 + self.seed % 2]
            )
        table, form = pandas.DataFrame(index=rows.index), None
        if layout == "start end":
            self.has("start and complete rows", 0.4)
        elif "day-late ends" not in self.traits and self.has("date apart", 0.2):
            table["date"], form = self.stamps(rows[roles[0]], self.date), self.clock
        for role in roles:
            is_moment = role in MOMENTS
            table[role] = (
                self.stamps(rows[role], form) if is_moment else self.lengths(role, seconds[role])
            )
        if "duration" in roles and self.has("zeros for no service", 0.4):
            table.loc[rows.outcome == "abandoned", "duration"] = (
                "0:00:00" if table.duration.str.contains(":").any() else "0"
            )
        return table

    def labelled(self, table):
        rows, rng, traits = self.rows, self.rng, self.truth.traits
        if self.is_network or self.has("ids", 0.7):
            table.insert(0, "case", rows.job.str.replace("#", rng.choice(["", "C-", "90"])))
        if self.is_network:
            table["station"] = rows.station
        if "classes" in traits:
            table["class"] = rows["class"]
        # Only names show who has which skill, or who is shared.
        if {"skills", "shared staff"} & traits or not self.has("no agents", 0.35):
            table["server"] = rows.server
        if "start end" in self.traits:
            return table[rows.start.notna()]
        has_losses = {"patience", "capacity"} & traits
        if "capacity" in traits or "arrival wait end" in self.traits or rng.random() < 0.75:
            table["outcome"] = rows.outcome.map(words := rng.choice(WORDS))
            if self.has("odd outcomes", 0.3):
                table.loc[self.few(0.02), "outcome"] = ""
                odd = self.few(rng.choice([0.005, 0.1])) & (rows.outcome == "served")
                table.loc[odd, "outcome"] = word = rng.choice(["Transferred", "Sale", "Escalated"])
                self.known |= {("served", word), ("served", words["served"])}
        elif has_losses:
            self.traits.add("no outcomes")
        return table

    def paired(self, table):
        halves = [
            table.assign(lifecycle=word, moment=table[role], order=self.rows[role])
            for word, role in (("start", "start"), ("complete", "end"))
        ]
        events = pandas.concat(halves).dropna(subset="moment").sort_index(kind="stable")
        events = events.sort_values("order", kind="stable").reset_index(drop=True)
        return events.drop(columns=["start", "end", "order"])

    def exported(self, table):
        rng, draws, count = self.rng, self.draws, len(table)
        if self.has("extra columns", 0.5):
            extras = {
                "Region": draws.choice(["North", "Süd", "West"], count),
                "Phone": draws.integers(2_000_000_000, 9_000_000_000, count),
                "Satisfaction": draws.integers(1, 6, count),
                "Order Value": draws.integers(5, 900, count),
                "Notes": draws.choice(["", "", 'said "call back", later', "ok; done"], count),
            }
            for header in rng.sample(sorted(extras), rng.randint(1, 3)):
                table.insert(rng.randint(1, table.shape[1]), header, extras[header])
                self.known.add(("ignore", header))
        if self.headers["case"] in table and self.has("exported twice", 0.15):
            first = rng.randrange(count)
            table = pandas.concat([table, table.iloc[first : first + count // 10]])
        if self.has("shuffled", 0.3):
            table = table.sample(frac=1, random_state=draws)
        elif self.has("latest first", 0.15):
            table = table.iloc[::-1]
        if self.has("total row", 0.15):
            total = pandas.DataFrame([{table.columns[0]: "Total"}])
            table = pandas.concat([table.astype(object), total])
        return table


def rough_log(truth, visits, seed):
    return Roughener(truth, visits, seed).log()
