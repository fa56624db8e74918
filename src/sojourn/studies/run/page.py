"""What a run says."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

from sojourn.errors import plain
from sojourn.model.keys import SYSTEM
from sojourn.render.charts import in_rows
from sojourn.render.page import (
    Block,
    BriefBlock,
    Gallery,
    Section,
    Tile,
    View,
    sections_of,
)
from sojourn.render.phrases import counted, level
from sojourn.render.units import Units
from sojourn.statistics.digits import exact_figure, parts
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.page import FILE
from sojourn.studies.run import charts
from sojourn.studies.run.figure_page import FigurePage
from sojourn.studies.run.over_time import TimeCharts, charted, has_series, level_table
from sojourn.studies.run.record import Result
from sojourn.studies.run.run_tables import RunTables
from sojourn.studies.run.tables import is_worth_showing
from sojourn.studies.run.through_the_day import varies_with_time
from sojourn.studies.run.worst_hours import (
    closing,
    level_title,
    long_run_levels,
    lowest_levels,
    peak_wait,
    service_levels,
)

MOST_BARS = 60
CLOSED_HOURS = (
    "Throughput, queues and jobs present are averages over all hours, including the closed ones "
    "in which nothing arrives. So is utilization, where servers have no timetable."
)


class RunPage(FigurePage[Result]):
    """The figures, and what only a simulation has: intervals, flows and charts.

    The addresses in `kept` are shown even where they are 0, as the studio asks for its baseline.
    It gives `units` too, so that they don't change as a slider moves.
    """

    kind = "Simulation report"
    tables: RunTables

    def __init__(
        self,
        record: Result,
        everything: bool = False,
        occupancy: bool = False,
        kept: Collection[str] = (),
        units: Units | None = None,
    ) -> None:
        super().__init__(record)
        self.everything, self.occupancy = everything, occupancy
        self.units = replace(units or self.units, is_steady=record.steady_state is not None)
        self.level = level(record.confidence)
        interval = f"{plain(100 * record.confidence)}% interval"
        self.tables = RunTables(record, self.units, interval, record.percentiles, kept)

    def brief(self) -> Iterator[BriefBlock]:
        run = self.record
        length = "about " * (run.replications != 1) + plain(run.simulated_time, 4)
        length += f" {run.time_unit or 'time units'}"
        facts = [
            f"{counted(run.replications, 'replication')} of {length}",
            *self._seed(),
            f"{run.events:,} events in {run.wall_time:.2f} s",
        ]
        yield self.heading(", ".join(facts))
        if self.everything:
            yield from (self.tables.detail(name, everything=True) for name in run.subjects)
        else:
            yield from self.tables.node_by_node()
        if run.intervals:
            for station in run.of_kind("station"):
                yield from self.tables.by_interval(station)
            yield from self.tables.measures_by_interval()
            yield from service_levels(run)
        if self.occupancy or self.everything:
            yield from map(self.tables.occupancy, run.occupancy)
        yield from self.note_lines()

    def _seed(self) -> list[str]:
        return [] if self.record.seed is None else [f"seed {self.record.seed}"]

    def summary(self) -> Iterator[BriefBlock]:
        count = self.record.replications
        intervals = f"{self.level} intervals" if count > 1 else "no intervals"
        yield self.heading(f"{counted(count, 'replication')}, {intervals}", *self._seed())
        yield from self.tables.kind_by_kind(self.record.subjects, self.ranking.bottleneck)
        yield from self.note_lines()

    @property
    def _is_timeless(self) -> bool:
        """Whether one interval can differ from the next only by chance."""
        run = self.record
        return run.steady_state is not None and not (run.timeline and run.timeline.period)

    @cached_property
    def _levels(self) -> list[str]:
        run = self.record
        if self._is_timeless and (run.intervals or not varies_with_time(run)):
            return list(long_run_levels(run))
        return list(service_levels(run))

    def answer(self) -> str:
        return self._levels[0] if self.leads_with_level and self._levels else super().answer()

    def findings(self) -> list[str]:
        bottleneck, *others = super().findings()
        peak = [] if self._is_timeless else list(peak_wait(self.record, self.slowest or ""))
        if self.leads_with_level and self._levels:
            return [*self._levels[1:], *peak, bottleneck, super().answer(), *others]
        return [bottleneck, *self._levels, *others, *peak]

    def at_a_glance(self) -> tuple[str, str]:
        """Two sentences on the whole run, for a place that shows the intervals apart."""
        if not varies_with_time(self.record):
            return self.answer(), self.findings()[0]
        return super().answer(), super().findings()[0]

    def level_label(self, subject: str) -> str:
        return level_title(self.record, subject)

    def output_tile(self) -> Tile | None:
        """A rate per hour would be far below that of any open hour, so closing gives a count."""
        run, window = self.record, self.record.details.window
        if not (window.arrivals_end or window.has_closed_hours):
            return super().output_tile()
        period = run.steady_state.period if run.steady_state else None
        if period and (rate := self.measured(Address(SYSTEM, "throughput"))):
            label = self.words.say("Jobs finished in {}", self.units.span(period))
            return self.units.tile(label, rate.times(period), "count")
        label = self.words.say("Jobs finished {}", closing(run) or "in a run")
        return self.tile(label, SYSTEM, "departures")

    def closed_hours(self) -> list[str]:
        """What to say over the tables, if the run has any."""
        return [self.words.say(CLOSED_HOURS)] * self.record.details.window.has_closed_hours

    def sections(self) -> list[Section]:
        from sojourn.studies.run.network_section import network_blocks  # it loads the templates

        run = self.record
        in_time = {"By class": self._by_class(), "Over time": self._over_time()}
        body = {
            **(in_time if self.leads_with_level and not self._is_timeless else {}),
            "The network": network_blocks(run, self.ranking),
            "Figures": self._figures(),
            "Waits": self._distributions(),
            **in_time,
            self.words.say("Server time"): self._server_time(),
            "From run to run": self._spread(),
            "Warm-up": self._warm_up(),
            "Method": self.method_notes(),
            "Appendix": self.appendix(has_offered=bool(run.details.loads)),
        }
        start = run.details.window.start
        facts = [
            ("Replications", f"{run.replications:,}"),
            *[("Warm-up", self.units.span(start) if start else "none")] * (not run.steady_state),
            ("Confidence", self.level),
            ("Events", f"{run.events:,}"),
        ]
        command = ["run", FILE] if run.seed is not None and not run.partial else []
        return [*sections_of(body), self.repeating(facts, command)]

    def _figures(self) -> Iterator[Block]:
        run = self.record
        if any(parts(run[address], address.unit)[1] for address in self.addresses):
            yield (
                f"Under each figure is its {self.level} confidence interval, which shows how far "
                "chance in the simulation may have moved it. It does not cover errors in the model "
                "itself."
            )
        if any(run[address].exact is not None for address in self.addresses):
            if run.steady_state:
                yield "An exact value is what queueing theory gives."
            else:
                yield (
                    "A long-run value is exact, from queueing theory. "
                    "A run of this length need not have reached it."
                )
        yield from self.closed_hours()
        offered = {
            name: "at least " * (not load.is_exact) + exact_figure(round(load.value, 3), "share")
            for name, load in run.details.loads.items()
            if load.is_exact or load.verdict == "overloaded"
        }
        yield from self.figures(offered)

    def _gallery(self, label: str, views: dict[Address, View], *first: Address) -> Gallery:
        """It opens on the earliest of `first` that it has."""
        places = (list(views).index(address) for address in first if address in views)
        return Gallery(label, list(views.values()), next(places, 0))

    def _distributions(self) -> Iterator[Block]:
        known = self.record.details.distributions
        addresses = [each for each in self.addresses if each in known and known[each].step]
        addresses.sort(key=lambda address: address.metric != "wait")
        if views := {own: charts.distribution(self.record, own, self.units) for own in addresses}:
            yield self._gallery("Show", views, *(Address(name, "wait") for name in self.stations))

    @cached_property
    def _time_charts(self) -> TimeCharts:
        return TimeCharts(self.record, self.units)

    def _about_intervals(self) -> str:
        run, span = self.record, self.units.span
        assert run.timeline is not None
        about = (
            f"Averages over {counted(run.timeline.replications, 'replication')}, in intervals of "
            f"{span(run.intervals[0].end - run.intervals[0].start)}, with {self.level} confidence "
            "bands."
        )
        if period := run.timeline.period:
            about += f" The timetables repeat every {span(period)}, and this is an average round."
        return self.words.say(
            "{} Waits and service levels belong to the interval in which the job arrived.", about
        )

    @cached_property
    def _worst_first(self) -> list[str]:
        """The stations: those that the summary speaks of, and then the most loaded."""
        lowest = (self.record.subjects[own[0]].node for own in lowest_levels(self.record))
        return [name for name in dict.fromkeys([*lowest, *self.stations]) if name in self.covered]

    @cached_property
    def _class_views(self) -> list[View]:
        if self.record.timeline is None or self._is_timeless:
            return []
        views = map(self._time_charts.by_class, [*self._worst_first, SYSTEM])
        return [view for view in views if view.charts]

    def _by_class(self) -> Iterator[Block]:
        if self._class_views:
            yield self._about_intervals()
            yield Gallery("Show", self._class_views)

    def _over_time(self) -> Iterator[Block]:
        run, views, draw = self.record, [], self._time_charts.of_one
        names = [*self._worst_first, *run.of_kind("pool"), *run.of_kind("system")[:1]]
        for name in (name for name in names if name in self.covered):
            if made := list(map(draw, filter(self.tables.is_telling, charted(run, name)))):
                views.append(View(_view_name(name), made))
        measures = [each for each in run.series if each.measure and is_worth_showing(each)]
        if made := [draw(each) for each in measures if has_series(run, each)]:
            views.append(View("Your measures", made))
        if not views or run.timeline is None:
            yield (
                "This result has no figures by interval. "
                "To get them, run the model with --report or --every."
            )
            return
        everyone = self.words.say("The same intervals, for all jobs together.")
        yield everyone if self._class_views else self._about_intervals()
        yield Gallery("Show", views)
        if not self._is_timeless and (self.leads_with_level or ":" in run.intervals[0].label):
            yield from level_table(run)

    def _server_time(self) -> Iterator[Block]:
        names = charts.with_servers(self.record)
        if len(names) > MOST_BARS:
            names = [name for name in self.ranking.names if name in self.ranking.loads][:MOST_BARS]
            yield f"The {len(names)} busiest stations and pools."
        if any(self.record.value(name, "blocked") for name in names):
            yield self.words.say(
                "A blocked server has finished, but must keep the job until the next station has "
                "room."
            )
        if names:
            groups = in_rows(names)
            yield Gallery(
                "", [View("", [charts.server_time(self.record, own, names) for own in groups])]
            )

    def _spread(self) -> Iterator[Block]:
        run, spreads = self.record, self.record.details.spreads
        if spreads is None:
            yield (
                "This run had too many replications to keep each one's figures. "
                "To see their spread, run fewer."
            )
        elif views := {
            each: charts.spread(run, each, self.units)
            for each in self.addresses
            if each in spreads and self.tables.is_telling(each)
        }:
            yield (
                "Each replication is one way that things could go. An interval says how well the "
                "average is known; this shows how far single runs stray from it. Percentiles are "
                "known only for all runs together."
            )
            waits = (Address(name, "wait") for name in self.stations[:1])
            yield self._gallery("Metric", views, *waits, Address(SYSTEM, "response"))

    def _warm_up(self) -> Iterator[Block]:
        run = self.record
        if run.steady_state is None:
            return
        warmup, length = self.units.alike("time", run.steady_state.warmup, run.steady_state.length)
        yield (
            "These are long-run figures. Pilot runs showed how soon the model forgets how it "
            "started, so each replication discards at least its first "
            f"{warmup} and measures the next {length}."
        )
        watched = run.details.pilot.jobs if run.details.pilot else {}
        names = [n for n in (SYSTEM, *self.stations) if n in watched and n in self.covered]
        if len(names) > 2 and not run.value(SYSTEM, "departures"):
            names = names[1:]  # the number of jobs in a closed network never changes
        yield Gallery("Show", [View(_view_name(n), [charts.warm_up(run, n)]) for n in names])


def _view_name(subject: str) -> str:
    return "The whole system" if subject == SYSTEM else subject


page = RunPage
