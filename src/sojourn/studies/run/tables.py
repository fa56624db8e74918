"""The tables of a record's figures. Each metric's entry says which of them show it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Generic, TypeVar

from sojourn.model.keys import SYSTEM
from sojourn.render.page import Entry, Label, Measured, Table
from sojourn.render.units import Units
from sojourn.statistics.digits import exact_figure, parts
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.definition import Listed
from sojourn.statistics.measuring.selection import at, shown_in
from sojourn.studies.common.figures import FigureRecord
from sojourn.studies.common.targets import LevelTargets

MOST_DETAILED = 12  # past this many stations, the terminal gives each one row
MOST_UNFOLDED = 6  # classes
POOL_UNITS = "Units in the pool"  # which are not what the model calls its servers
# For each kind of subject: the caption, and the header of the first column.
TITLES = {
    "station": ("At each station", "Station"),
    "system": ("From start to finish", "Whole system"),
    "class": ("By class of job", "Station and class"),
    "server": ("By server", "Server"),
    "pool": ("Pools", "Pool"),
    "join": ("Joins", "Join"),
    "assembly": ("Parts at each assembly", "Assembly"),
}

F = TypeVar("F", bound=FigureRecord)


def is_worth_showing(address: Address) -> bool:
    """False for a percentile of a condition, which can only be 0 or 100%."""
    return address.percentile is None or address.unit != "share"


class FigureTables(Generic[F]):
    """A table for one subject, or one with a row for each of several. Solve's page shares them.

    `percentiles` are shown beside their means, and the addresses in `kept` even if they are 0.
    """

    def __init__(
        self,
        record: F,
        units: Units,
        interval: str = "",
        percentiles: Collection[float] = (),
        kept: Collection[str] = (),
    ) -> None:
        self.record = record
        self.units = units
        self.interval = interval  # the header, such as "95% interval"
        self.percentiles = percentiles
        self.kept = kept

    def is_telling(self, address: Address) -> bool:
        """A figure that has to be 0, because the model lacks the feature behind it, is not."""
        found = self.record.get(address)
        if found is None:
            return False
        if address.measure is not None:
            return True
        features, cause = self.record.subjects[address.subject].features, address.definition
        if found.value is None:
            return address.name in ("wait", "response") and "jobs" in features
        if found.value > 0 or address in self.kept:
            return True
        if not features:  # Sojourn 0.1 stored none, but a 0 that is certain has no interval
            return bool(found.high)
        return address.metric != "unfinished" and cause.arises_from in (*features, "never")

    def metrics(self, where: Listed, kind: str, names: Sequence[str]) -> list[Address]:
        """Those that this place shows, and that say something of any of these subjects."""
        offered = shown_in(where, kind)
        return [each for each in offered if any(self.is_telling(at(n, each)) for n in names)]

    def cell(self, address: Address) -> Entry:
        """The figure, or nothing if the subject lacks the metric."""
        found, target = self.record.get(address), LevelTargets(self.record.stored_model).of(address)
        return self.units.cell(found, address.unit, address=address, target=target)

    def detail(self, subject: str, everything: bool = False) -> Table:
        """One subject, with a row for each metric."""
        rows: list[list[Entry]] = []
        for address in self.record.addresses[subject] if everything else self._main(subject):
            found, name = self.record[address], self.units.label(address, with_subject=False)
            rows.append(
                [name, *parts(found, address.unit), exact_figure(found.exact, address.unit)]
            )
        return Table("", [subject, *self.detail_headers()], rows)

    def detail_headers(self) -> list[str]:
        """Over the value, its interval and the value from theory."""
        exact = "exact" if self.units.is_steady else "exact, in steady state"
        return ["estimate", self.interval, exact]

    def _main(self, subject: str) -> list[Address]:
        own = self.record.addresses[subject]
        asked = [address for address in own if address.percentile in self.percentiles]
        chosen = []
        for metric in shown_in("detail", self.record.subjects[subject].role):
            chosen += [at(subject, metric), *(a for a in asked if a.metric == metric.name)]
        return list(filter(self.is_telling, dict.fromkeys(chosen)))

    def measures(self) -> Iterator[Table]:
        """The model's own, each with the percentiles that were asked for."""
        rows: list[list[Entry]] = []
        for address in self.record.addresses.get(SYSTEM, ()):
            is_asked = address.percentile in (None, *self.percentiles) and is_worth_showing(address)
            if address.measure and address.metric == address.measure.name and is_asked:
                name = self.units.label(address, with_subject=False)
                rows.append([name, self.cell(address)])
        if rows:
            yield Table("Your measures", ["Measure", "Estimate"], rows)

    def measures_in_detail(self) -> Iterator[Table]:
        """The same for the terminal, where each goes by the name in its address."""
        for table in self.measures():
            rows: list[list[Entry]] = []
            for name, cell in table.rows:
                assert isinstance(cell, Measured) and cell.address and cell.address.measure
                label = "" if cell.address.percentile else cell.address.measure.label or ""
                rows.append([name, *parts(cell.estimate, cell.unit), label])
            yield Table("", ["measures", *self.detail_headers()[:2], "label"], rows)

    def overview(
        self, where: Listed, kind: str, header: str, names: Sequence[str]
    ) -> Iterator[Table]:
        """A row for each of these subjects, unless there is nothing to show."""
        if metrics := self.metrics(where, kind, names):
            headers = (Label(each, self.header(each, kind)) for each in metrics)
            rows = [
                [self._row_name(name), *(self.cell(at(name, metric)) for metric in metrics)]
                for name in names
            ]
            yield Table("", [header, *headers], rows)

    def header(self, metric: Address, kind: str) -> str:
        """On a page, over a column of subjects of this kind."""
        if kind == "pool" and metric == "servers":
            return POOL_UNITS
        return self.units.label(metric, with_subject=False).full

    def _row_name(self, name: str) -> Label:
        subject = self.record.subjects[name]
        everyone = self.record.words.say("All jobs")
        if subject.kind == "system":
            return Label(name, subject.job_class or everyone)
        return Label(name, f"{subject.node}: {subject.job_class}" if subject.job_class else name)

    @cached_property
    def _of_node(self) -> Mapping[tuple[str, str], list[str]]:
        """By role and node, the subjects that are a part of it."""
        found = defaultdict(list)
        for name, subject in self.record.subjects.items():
            if name != subject.node:
                found[subject.role, subject.node].append(name)
        return found

    def _whole(self, kind: str) -> list[str]:
        return [n for n in self.record.of_kind(kind) if self.record.subjects[n].job_class is None]

    def _by_class(self, kind: str, node: str) -> Iterator[Table]:
        if len(classes := self._of_node[kind, node]) > 1:
            yield from self.overview("row", kind, "by class", classes)

    def node_by_node(self) -> Iterator[Table]:
        """For the terminal, which is too narrow for a table of all stations and all metrics."""
        stations, sources = self._whole("station"), self._whole("source")
        if not stations or any("block" in self.record.subjects[n].features for n in sources):
            yield from self.overview("row", "source", "source", sources)
        if len(stations) > MOST_DETAILED:
            yield from self.overview("row", "station", "station", stations)
        else:
            for station in stations:
                yield self.detail(station)
                yield from self._by_class("class", station)
                servers = self._of_node["server", station]
                yield from self.overview(
                    "row", "server", self.record.words.at(station).say("by server"), servers
                )
        for join in self._whole("join"):
            yield self.detail(join)
            yield from self._by_class("assembly", join)
        yield from self.overview("row", "pool", "pool", self._whole("pool"))
        for system in self._whole("system"):
            yield self.detail(system)
            yield from self._by_class("system", system)
        yield from self.measures_in_detail()

    def kind_by_kind(
        self,
        names: Collection[str],
        marked: str | None = None,
        offered: Mapping[str, str] | None = None,
    ) -> Iterator[Table]:
        """For the wide media: a table for each kind of the subjects in `names`.

        `offered` holds what to say of each one's offered load.
        """
        yield from self.measures()
        subjects, sources = self.record.subjects, set(self.record.of_kind("source"))
        classes = Counter(own.node for own in subjects.values() if own.job_class is not None)
        for kind, titles in TITLES.items():
            caption, header = map(self.record.words.say, titles)
            members = [
                name
                for name, own in subjects.items()
                if own.role == kind and name in names and subjects[name].node not in sources
                # With one class at a node, its row would only repeat the node's.
                if subjects[name].job_class is None or classes[subjects[name].node] > 1
            ]
            for table in self.overview("table", kind, header, members):
                loads = ((offered or {}).get(name, "") for name in members)
                yield replace(
                    table,
                    caption=caption,
                    headers=[header, "Offered load", *table.headers[1:]],
                    rows=[[r[0], load, *r[1:]] for r, load in zip(table.rows, loads, strict=True)],
                    marked=members.index(marked) if members[1:] and marked in members else None,
                    folded=kind == "class" and len(members) > MOST_UNFOLDED,
                    indented=range(1, len(members)) if kind == "system" else (),
                )
