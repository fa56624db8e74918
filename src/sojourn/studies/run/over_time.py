"""A run's figures by interval, as charts and tables: for each station, and class by class."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

from sojourn.model.keys import SYSTEM
from sojourn.render import charts
from sojourn.render.charts import Chart, Trace, axis
from sojourn.render.page import Cell, Entry, Flagged, Table, View
from sojourn.render.phrases import title
from sojourn.render.time_axis import TimeAxis
from sojourn.render.units import Units
from sojourn.statistics.digits import MISSING, beside_target, parts_to
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.selection import at, shown_in
from sojourn.studies.run.record import Result
from sojourn.studies.run.tables import POOL_UNITS
from sojourn.studies.run.worst_hours import (
    elapsed,
    hourly_verdicts,
    lowest_levels,
    noun_for,
    observed,
    target_level,
    whose,
)

HEIGHT = 230
MOST_COLUMNS = 8  # of service levels
MOST_UNFOLDED = 24  # rows
# What a job meets with. The rest, such as utilization, says little of one class.
BY_CLASS = "service_level", "wait", "abandon_fraction", "timeout_fraction", "arrivals"
BY_CLASS_IN_THE_SYSTEM = "response", "on_time_fraction"


def has_series(run: Result, address: Address) -> bool:
    """Whether any interval has a value for it."""
    return any(found.value is not None for found in run.series.get(address, ()))


class TimeCharts:
    """Charts of a run that has intervals."""

    def __init__(self, run: Result, units: Units) -> None:
        self.run, self.units = run, units

    @cached_property
    def time(self) -> TimeAxis:
        """The axis that they share."""
        return TimeAxis.of(self.run.intervals, self.units, self.run.first_weekday)

    @cached_property
    def _classes(self) -> list[str]:
        names = (own.job_class for own in self.run.subjects.values())
        return sorted(set(filter(None, names)))

    def of_one(self, address: Address) -> Chart:
        """One figure, in its confidence band."""
        name = self._title(address)
        if address.metric == "servers":
            levels = [own.value for own in self.run.series[address]]
            return self._chart(address, self.time.steps(name, levels))
        return self._chart(address, self._line(name, address, 0))

    def by_class(self, node: str) -> View:
        """A line for each class. If the colours run out, those that fare worst have them."""
        run, classes = self.run, self.run.classes_at(node)
        metrics = BY_CLASS_IN_THE_SYSTEM if node == SYSTEM else BY_CLASS
        delay = "response" if node == SYSTEM else "wait"

        def fares(name: str) -> tuple[float, float]:
            level = run.value(name, "service_level")
            return 1.0 if level is None else level, -(run.value(name, delay) or 0.0)

        worst = sorted(classes, key=fares)[: len(charts.COLOURS)]
        shown = [run.subjects[name].job_class or "" for name in classes if name in worst]
        # A class keeps its colour from station to station, if there are enough for all.
        order = self._classes if len(self._classes) <= len(charts.COLOURS) else shown
        made = []
        for metric in metrics:
            traces = [
                trace
                for name in shown
                if has_series(run, address := Address(f"{node}[{name}]", metric))
                for trace in self._line(name, address, order.index(name))
            ]
            if traces:
                made.append(self._chart(Address(node, metric), traces, has_legend=True))
        remark = f"The {len(worst)} of the {len(classes)} classes that fare worst."
        name = "The whole system" if node == SYSTEM else node
        return View(name, made, remark * (len(worst) < len(classes)))

    def _title(self, address: Address) -> str:
        is_pool = self.run.subjects[address.subject].kind == "pool"
        return (
            POOL_UNITS if is_pool and address.name == "servers" else title(address, self.run.words)
        )

    def _line(self, name: str, address: Address, index: int) -> list[Trace]:
        series = [observed(self.run, own) for own in self.run.series[address]]
        scaled = [self.units.scaled(own, address) for own in series]
        band, middle = charts.banded(name, self.time.middles, scaled, index)
        return [band, self.time.traced(middle)]

    def _chart(self, address: Address, traces: list[Trace], has_legend: bool = False) -> Chart:
        run, words = self.run, self._title(address)
        if address.unit == "count":
            words += f" in each {noun_for(run, run.intervals[0])}"
        if address.metric == "servers":
            words += ", overtime included"
        elif has_legend:
            words += f" {whose(run, address.subject)}, by class"
        up = axis(is_share=address.unit == "share", from_zero=True)
        layout = {"xaxis": self.time.axis, "yaxis": up, "showlegend": has_legend}
        layout["height"] = HEIGHT + 30 * has_legend
        if address.metric == "service_level" and (target := target_level(run, address.subject)):
            layout |= charts.rule(target, "target", upright=False)
        return Chart(self.units.titled(words, address), traces, layout)


def charted(run: Result, subject: str) -> Iterator[Address]:
    """The figures of a station, a pool or the system to chart. Fixed staff need no chart."""
    addresses = (at(subject, each) for each in shown_in("chart", run.subjects[subject].kind))
    for address in (own for own in addresses if has_series(run, own)):
        values = [own.value for own in run.series[address] if own.value is not None]
        if address.metric != "servers" or not math.isclose(min(values), max(values)):
            yield address


def level_table(run: Result) -> Iterator[Table]:
    """The service levels that the summary speaks of, in the same intervals."""
    order = list(run.subjects)
    groups = (sorted(group[:MOST_COLUMNS], key=order.index) for group in lowest_levels(run))
    if not (subjects := [name for group in groups for name in group][:MOST_COLUMNS]):
        return
    intervals = run.hours or run.intervals
    targets = [target_level(run, name) for name in subjects]
    verdicts = [hourly_verdicts(run, name) for name in subjects]
    rows: list[Sequence[Entry]] = []
    for each in intervals:
        found = [observed(run, each.estimates.get(Address(n, "service_level"))) for n in subjects]
        cells = list(map(_level_cell, found, targets, (own.get(each.start) for own in verdicts)))
        if any(own.value is not None for own in found):
            rows.append(
                [run.moment(each.label) if ":" in each.label else elapsed(run, each), *cells]
            )
    facts = (run.subjects[name] for name in subjects)
    headers = [f"{own.node}: {own.job_class}" if own.job_class else own.node for own in facts]
    caption = f"Service level in each {noun_for(run, intervals[0])}"
    yield Table(caption, ["From", *headers], rows, folded=len(rows) > MOST_UNFOLDED)


def _level_cell(found: Estimate, target: float | None, verdict: str | None) -> Entry:
    if found.value is None:
        return MISSING
    text = beside_target(parts_to(found, "share", 1), found, "share", target)[0]
    if verdict == "misses":
        return Flagged(text, "misses")
    return Cell(text, "too close to call" * (verdict == "close"))
