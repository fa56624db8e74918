"""What a model's figures say, whether they were simulated or solved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from sojourn.errors import listing
from sojourn.model.keys import SYSTEM
from sojourn.render.page import Block, Ledger, Table, Tile
from sojourn.render.phrases import meaning, percent, title
from sojourn.statistics.digits import exact_figure, parts
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.bottleneck import LoadRanking, is_short_of_slots
from sojourn.studies.common.page import StudyPage
from sojourn.studies.common.targets import LevelTargets
from sojourn.studies.run.tables import F, FigureTables
from sojourn.studies.run.worst_hours import target_level, whose

CLOSE = 0.02  # loads that differ by less than this are about the same
ROOM_TO_SPARE = 0.5
MOST_TILES = 6
BUSY = {"utilization": "serving", "setup": "setting up", "unavailable": "unavailable"}
WORTH_SAYING = 0.005  # as a share
MOST_SUBJECTS = 400  # in a report's tables and charts
OFFERED_LOAD = "the work that comes while arrivals last, as a share of what the servers can do"


class FigurePage(StudyPage[F]):
    """The answer, the bottleneck, the tiles and the tables of a run or a solution."""

    tables: FigureTables[F]

    def __init__(self, record: F) -> None:
        super().__init__(record)
        wholes = set(record.of_kind("station", "join", "system"))
        self.units = self.units.suiting(
            pair for pair in record.estimates.items() if pair[0].subject in wholes
        )

    @cached_property
    def ranking(self) -> LoadRanking:
        """The stations and pools, with the bottleneck first."""
        record = self.record
        return LoadRanking(record.of_kind("station", "pool"), record.estimates, record.notes)

    @cached_property
    def stations(self) -> list[str]:
        """The most loaded first."""
        return [name for name in self.ranking.names if self.record.subjects[name].kind == "station"]

    @cached_property
    def leads_with_level(self) -> bool:
        """Whether that is the question: there is a target for one, or one station and a clock."""
        record, stations = self.record, self.stations
        if any(target_level(record, name) is not None for name in stations):
            return True
        is_one_day = len(stations) == 1 and "clock" in record.stored_model.section("run")
        return is_one_day and record.value(stations[0], "service_level") is not None

    @cached_property
    def covered(self) -> set[str]:
        """The subjects that a report has room for."""
        rest = self.record.of_kind("join", "class", "server", "source", "copy")
        return set([*self.record.of_kind("system"), *self.ranking.names, *rest][:MOST_SUBJECTS])

    @cached_property
    def addresses(self) -> list[Address]:
        """Those of the subjects that are covered."""
        return [address for address in self.record.estimates if address.subject in self.covered]

    def measured(self, address: Address) -> Estimate | None:
        """None if the subject lacks the metric, or nothing was observed."""
        found: Estimate | None = self.record.get(address)
        return found if found and found.value is not None else None

    def _said(self, subject: str, metric: str, percentile: float | None = None) -> str | None:
        found = self.measured(address := Address(subject, metric, percentile))
        return self.units.in_words(found, address.unit) if found else None

    def _times(self, *percentiles: float | None) -> list[str | None]:
        """The time in the system, at each percentile and all in one unit."""
        found = [self.measured(Address(SYSTEM, "response", each)) for each in percentiles]
        units = self.units.sharing(own.value for own in found if own)
        return [units.in_words(own, "time") if own else None for own in found]

    def _rate(self, subject: str) -> tuple[Estimate, str] | None:
        found = self.measured(Address(subject, "throughput"))
        if found is None or not found.value:
            return None
        factor, unit = self.units.natural_rate(found.value)
        return found.times(factor), unit

    def answer(self) -> str:
        (mean, most), say = self._times(None, 95), self.words.say
        if self.record.value(SYSTEM, "response") == 0 and not any(
            "jobs" in self.record.subjects[name].features for name in self.stations
        ):
            return say("No job reaches a station.")
        if mean:
            lost = self.record.value(SYSTEM, "lost_fraction")
            job = say("A job that is served" if lost else "A job")
            tail = f", and 95% take {most} or less." if most else "."
            losses = say(" Of all jobs, {} are lost.", percent(lost)) if lost else ""
            return f"{job} takes {mean} from start to finish on average{tail}{losses}"
        for name in self.stations:
            if (rate := self._rate(name)) and (mean := self._said(name, "response")):
                jobs = self.units.amount(rate[0], "")
                return say(
                    "{} finishes {} jobs per {}, and a visit takes {}.", name, jobs, rate[1], mean
                )
        return self.without_a_mean(most)

    def without_a_mean(self, most: str | None) -> str:
        """The answer where no response has a mean. `most` is the time that 95% stay within."""
        if most:
            return self.words.say(
                "The average time that a job takes may be infinite, but 95% take {} or less.", most
            )
        if any(self._said(name, "response", 95) for name in self.stations):
            return "The average time that a visit takes may be infinite."
        return self.words.say("No job was finished while the run was being measured.")

    @cached_property
    def waits(self) -> dict[str, float]:
        """The mean at each station."""
        return {station: self.record.value(station, "wait") or 0.0 for station in self.stations}

    @property
    def slowest(self) -> str | None:
        """The station with the longest mean wait."""
        return max(self.waits, key=self.waits.__getitem__, default=None)

    def findings(self) -> list[str]:
        name, worst = self.ranking.bottleneck, self.slowest
        found = [self._bottleneck(name)]
        if worst is not None and self.waits[worst] > 1.1 * self.waits.get(name or "", 0.0):
            found += [f"The longest waits are at {worst}: {self._said(worst, 'wait')} on average."]
        return [*found, *self._timeouts(), *self._shortages()]

    def _timeouts(self) -> Iterator[str]:
        """At the station with the most."""
        shares = {
            name: self.record.value(name, "timeout_fraction") or 0.0 for name in self.stations
        }
        name = max(shares, key=shares.__getitem__, default="")
        if shares.get(name, 0.0) >= WORTH_SAYING:
            wasted = self.record.value(name, "wasted") or 0.0
            waste = self.words.at(name).say(
                ", and its servers waste {} of their time on them", percent(wasted)
            )
            waste *= wasted >= WORTH_SAYING
            yield (
                f"At {name}, {percent(shares[name])} of the visits time out{waste}. The time "
                "spent leaves those visits out, and so does the wait if they never started."
            )

    def _shortages(self) -> Iterator[str]:
        """The part that an assembly waits for, if its own wait is clearly the shortest."""
        record = self.record
        for join in record.of_kind("join"):
            parts_there = {
                own.job_class: wait
                for name, own in record.subjects.items()
                if own.node == join != name and (wait := self.measured(Address(name, "wait")))
            }
            ranked = sorted(parts_there.items(), key=lambda pair: pair[1].value or 0.0)
            if ranked[1:] and 2 * (ranked[0][1].value or 0.0) < (ranked[1][1].value or 0.0):
                longest, wait = ranked[-1]
                yield (
                    f"{join} is held up by class {ranked[0][0]}: {self.words.job.many} of class "
                    f"{longest} wait {self.units.in_words(wait, 'time')} there on average."
                )

    def _bottleneck(self, name: str | None) -> str:
        if name is None:
            return self.words.say(
                "There is no bottleneck: no station with a limited number of servers had any work."
            )
        ranking, load = self.ranking, self.ranking.loads[name]
        is_pool = self.record.subjects[name].kind == "pool"
        what = f"the pool {name}" if is_pool else name
        is_one = self.record.value(name, "servers") == 1
        state = self.words.at(name).say("server is busy" if is_one else "servers are busy")
        state = "units are in use" if is_pool else state
        use = f"its {state} {percent(load)} of the time"
        if is_short_of_slots(name, self.record.estimates):
            use = f"{percent(load)} of its slots are taken"
        elif shares := self._busy_with(name):
            use += f" ({listing(shares)})"
        wait = self.record.value(name, "wait") and self._said(name, "wait")
        use += f", and the average wait there is {wait}." if wait else "."
        if name in ranking.overloaded:
            what += " is overloaded" if ranking.is_alone else ", which is overloaded"
        elif ranking.is_alone:
            return f"At {what}, {use.replace('its ', 'the ', 1).replace(' there is ', ' is ')}"
        elif load < ROOM_TO_SPARE and self._keeps_up():
            what += ", though it has room to spare"
        sentence = "The bottleneck is " * (not ranking.is_alone) + f"{what}: {use}"
        if close := [n for n in ranking.names[1:] if ranking.loads.get(n, -1) > load - CLOSE]:
            sentence += f" {listing(close, most=3)} {'are' if close[1:] else 'is'} about as busy."
        return sentence

    def _keeps_up(self) -> bool:
        """A low average load may hide peaks, which show in the waits or the losses."""
        value = self.record.value
        waits = ((wait, value(name, "response") or 0.0) for name, wait in self.waits.items())
        is_prompt = all(wait <= response - wait for wait, response in waits)
        return is_prompt and (value(SYSTEM, "lost_fraction") or 0.0) < WORTH_SAYING

    def _busy_with(self, name: str) -> list[str]:
        """What its busy time is made of, if that is more than serving."""
        shares = {said: self.record.value(name, metric) or 0.0 for metric, said in BUSY.items()}
        told = [f"{percent(own)} {said}" for said, own in shares.items() if own >= WORTH_SAYING]
        return told if told[1:] else []

    def tiles(self) -> list[Tile]:
        return [tile for tile in self._tiles() if tile][:MOST_TILES]

    def tile(self, label: str, subject: str, metric: str) -> Tile | None:
        """None if there is no such figure."""
        found = self.measured(address := Address(subject, metric))
        target = LevelTargets(self.record.stored_model).of(address)
        return self.units.tile(label, found, address.unit, target) if found else None

    def output_tile(self) -> Tile | None:
        """How many jobs are finished."""
        rate = self._rate(SYSTEM)
        if rate is None:
            return None
        return self.units.tile(self.words.say("Jobs finished per {}", rate[1]), rate[0], "")

    def _level_tiles(self) -> Iterator[Tile | None]:
        """The lowest station's, and that of the lowest class, which a mix would hide."""
        classes = [own for name in self.stations for own in self.record.classes_at(name)]
        for names in self.stations, classes:
            levels = {name: self.record.value(name, "service_level") for name in names}
            known = {name: level for name, level in levels.items() if level is not None}
            for name in sorted(known, key=known.__getitem__)[:1]:
                yield self.tile(self.level_label(name), name, "service_level")

    def level_label(self, subject: str) -> str:
        """For the tile of a service level."""
        return f"Service level {whose(self.record, subject)}"

    def _tiles(self) -> Iterator[Tile | None]:
        yield from self._level_tiles() if self.leads_with_level else ()
        yield self.tile("Average time in the system", SYSTEM, "response")
        for own in self.record.measures[: MOST_TILES // 2]:
            if found := self.measured(address := Address(SYSTEM, own.name, None, own)):
                yield self.units.tile(own.title, found, address.unit)
        for name in self.stations[:1]:
            yield self.tile(f"Average wait at {name}", name, "wait")
        yield from () if self.leads_with_level else self._level_tiles()
        yield self.tile("Finished within their target", SYSTEM, "on_time_fraction")
        if self.record.value(SYSTEM, "lost_fraction"):
            yield self.tile(self.words.say("Jobs lost"), SYSTEM, "lost_fraction")
        yield self.output_tile()
        if (busiest := self.ranking.bottleneck) is None:
            return
        if is_short_of_slots(busiest, self.record.estimates):
            yield self.tile(f"Slots used at {busiest}", busiest, "slot_use")
        elif shares := self._busy_with(busiest):
            busy = percent(self.ranking.loads[busiest])
            yield Tile(f"Time busy at {busiest}", busy, "\n".join(shares))
        else:
            yield self.tile(f"Utilization of {busiest}", busiest, "utilization")

    def figures(self, offered: dict[str, str] | None = None) -> Iterator[Block]:
        """The report's main tables."""
        record = self.record
        if len(self.covered) < len(record.subjects):
            yield (
                f"Tables and charts cover {len(self.covered)} of the {len(record.subjects):,} "
                "parts of this model, the busiest stations first. "
                "The workbook and the CSV have them all."
            )
        yield from self.tables.kind_by_kind(self.covered, self.ranking.bottleneck, offered)

    def _every_figure(self, subject: str) -> Table:
        rows = []
        for address in filter(self.tables.is_telling, self.record.addresses[subject]):
            found, unit = self.record[address], address.unit
            name = self.units.typed(address.name, unit)
            rows.append([name, *parts(found, unit), exact_figure(found.exact, unit)])
        return Table(subject, ["", "Estimate", "Interval", "Long run"], rows)

    def appendix(self, has_offered: bool = False) -> Iterator[Block]:
        """Every figure, and what each means."""
        record = self.record
        tables = [self._every_figure(name) for name in record.subjects if name in self.covered]
        remark = (
            "Each figure has its estimate, any interval, and any exact value in the long run. Its "
            "address is its heading and its name, as in system.response. Left out are those that "
            "have no value, or have to be 0 in this model."
        )
        yield Ledger("Every figure", remark, [table for table in tables if table.rows])
        shown = [own for own in self.addresses if self.tables.is_telling(own)]
        metrics = {(own.name, meaning(own)): own for own in shown}
        general = replace(self.words, stations=dict.fromkeys(record.subjects, self.words.server))
        terms = [["Offered load", "", self.words.say(OFFERED_LOAD)]] if has_offered else []
        terms += [
            [title(own, general), own.name, meaning(own, general)] for own in metrics.values()
        ]
        headers = ["Figure", "In addresses", "Meaning"]
        yield Table("What the figures mean", headers, terms, left=3, folded=True)
