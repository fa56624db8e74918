"""The tables that a simulation has and an exact solution lacks."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.render.page import Entry, Table
from sojourn.statistics.digits import parts
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.selection import at
from sojourn.studies.run.record import Result
from sojourn.studies.run.tables import MOST_UNFOLDED, FigureTables, is_worth_showing
from sojourn.studies.run.worst_hours import observed

MOST_LEVELS = 40  # rows in a table of the chance of more than n jobs


class RunTables(FigureTables[Result]):
    """Adds the terminal's tables by interval, and of occupancy."""

    def is_telling(self, address: Address) -> bool:
        run = self.record
        if address.metric == "arrivals" and run.steady_state and not run.intervals:
            return False  # it would only reflect the length that the pilot chose
        return super().is_telling(address)

    def header(self, metric: Address, kind: str) -> str:
        """A count says what it is a count over, since in a steady state the pilot chose that."""
        header, steady = super().header(metric, kind), self.record.steady_state
        if metric != "departures":
            return header
        return f"{header} in {self.units.span(steady.length) if steady else 'a run'}"

    def by_interval(self, station: str) -> Iterator[Table]:
        """The station's figures, and then its classes' side by side."""
        metrics = [
            m for m in self.metrics("interval", "station", [station]) if self._has(station, m)
        ]
        yield self._over_intervals(station, [at(station, metric) for metric in metrics])
        run, classes = self.record, self.record.classes_at(station)[:MOST_UNFOLDED]
        for metric in (own for own in metrics if own.name in ("wait", "service_level")):
            if shown := [at(name, metric) for name in classes if self._has(name, metric)]:
                names = [run.subjects[own.subject].job_class or "" for own in shown]
                yield Table("", [f"{station}.{metric.name}", *names], self._rows(shown))

    def measures_by_interval(self) -> Iterator[Table]:
        """The model's own."""
        if means := [own for own in self.record.series if own.measure and not own.percentile]:
            yield self._over_intervals("measures", means)

    def _over_intervals(self, header: str, means: list[Address]) -> Table:
        """Each mean is followed by the percentiles that were asked for."""
        run, percents = self.record, (None, *sorted(self.percentiles))
        shown = [own for mean in means for own in map(mean.at_percentile, percents)]
        shown = [
            own for own in shown if own in run.intervals[0].estimates and is_worth_showing(own)
        ]
        return Table("", [header, *(address.name for address in shown)], self._rows(shown))

    def _rows(self, addresses: list[Address]) -> list[list[Entry]]:
        run = self.record
        return [
            [
                run.moment(each.label),
                *(self.units.cell(observed(run, each.estimates[a]), a.unit) for a in addresses),
            ]
            for each in run.intervals
        ]

    def _has(self, station: str, metric: Address) -> bool:
        return at(station, metric) in self.record.intervals[0].estimates

    def occupancy(self, station: str) -> Table:
        """From the first level that isn't all but certain, to the first that is all but unseen."""
        chances, levels = self.record.occupancy[station], []
        for jobs, chance in chances.items():
            if (chance.value or 0) < 0.9995:
                levels.append(jobs)
            if (chance.value or 0) < 0.0005:
                break
        shown = levels[:: len(levels) // MOST_LEVELS + 1]
        rows = [[f"more than {jobs}", *parts(chances[jobs], "share")] for jobs in shown]
        return Table(
            "",
            [self.record.words.say("jobs at {}", station), "share of the time", self.interval],
            rows,
        )
