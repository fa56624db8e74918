"""What a run found, in a few sentences and figures for someone who will read no further."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.errors import listing
from sojourn.model.keys import SYSTEM
from sojourn.render.page import Tile
from sojourn.render.words import ROUTINE_NOTES, Units, percent
from sojourn.runner.stability import is_called_overloaded
from sojourn.studies.common.bottleneck import loads
from sojourn.studies.common.old_reader import Figure
from sojourn.studies.run.old_reader import SavedRun

CLOSE = 0.02  # loads that differ by less than this are about the same
ROOM_TO_SPARE = 0.5
MOST_TILES = 6


class Answer:
    def __init__(self, run: SavedRun) -> None:
        self.run = run
        self.units = Units(run.time_unit, run.steady_state is not None)
        self.loads = loads(run.of_kind("station", "pool"), run.estimates)
        names = sorted(run.of_kind("station", "pool"), key=lambda name: -self.loads.get(name, -1))
        # Busy time is spread over the whole run, which an overloaded station draws out, so it can rank them wrongly.
        self.overloaded = [name for name in names if is_called_overloaded(name, run.notes)]
        self.by_load = list(dict.fromkeys([*self.overloaded, *names]))
        self.bottleneck = next((name for name in self.by_load if self.loads.get(name)), None)
        self.stations = [name for name in self.by_load if run.subjects[name].kind == "station"]

    def _measured(self, subject: str, metric: str) -> Figure | None:
        found = self.run.estimates.get(f"{subject}.{metric}")
        return found if found and found.value is not None else None

    def _said(self, subject: str, metric: str) -> str | None:
        found = self._measured(subject, metric)
        return self.units.in_words(found, metric) if found else None

    def _rate(self, subject: str) -> tuple[Figure, str] | None:
        found = self._measured(subject, "throughput")
        if found is None or not found.value:
            return None
        factor, unit = self.units.natural_rate(found.value)
        return found.times(factor), unit

    def headline(self) -> str:
        if mean := self._said(SYSTEM, "response"):
            most, lost = self._said(SYSTEM, "response_p95"), self.run.value(SYSTEM, "lost_fraction")
            return (
                f"A job {'that is served ' * bool(lost)}takes {mean} from start to finish on average"
                + (f", and 95% take {most} or less." if most else ".")
                + (f" Of all jobs, {percent(lost)} are lost." if lost else "")
            )
        for name in self.stations:
            if (rate := self._rate(name)) and (mean := self._said(name, "response")):
                return f"{name} finishes {self.units.amount(rate[0], '')} jobs per {rate[1]}, and a visit takes {mean}."
        if most := self._said(SYSTEM, "response_p95"):
            return (
                f"The average time that a job takes may be infinite, but 95% take {most} or less."
            )
        if any(self._measured(name, "response_p95") for name in self.stations):
            return "The average time that a visit takes may be infinite."
        return "No job was finished while the run was being measured."

    def findings(self) -> Iterator[str]:
        name = self.bottleneck
        if name is None:
            yield "There is no bottleneck: no station with a limited number of servers had any work."
        else:
            yield self._bottleneck(name)
        waits = {station: self.run.value(station, "wait") or 0.0 for station in self.stations}
        worst = max(waits, key=waits.__getitem__, default=None)
        if worst is not None and waits[worst] > 1.1 * waits.get(name or "", 0.0):
            yield f"The longest waits are at {worst}: {self._said(worst, 'wait')} on average."
        if worst is not None:
            yield from self._peak(worst)

    def _bottleneck(self, name: str) -> str:
        load, is_pool = self.loads[name], self.run.subjects[name].kind == "pool"
        what = f"the pool {name}" if is_pool else name
        remark = ", though it has room to spare" * (load < ROOM_TO_SPARE)
        opening = f"The bottleneck is {what}{', which is overloaded' if name in self.overloaded else remark}"
        state = "busy or unavailable" if self.run.value(name, "unavailable") else "busy"
        wait = self.run.value(name, "wait") and self._said(name, "wait")
        close = [other for other in self.by_load[1:] if self.loads.get(other, -1) > load - CLOSE]
        return (
            f"{opening}: its {'units are in use' if is_pool else f'servers are {state}'} {percent(load)} of the time"
            + (f", and the average wait there is {wait}." if wait else ".")
            + (
                f" {listing(close, most=3)} {'are' if close[1:] else 'is'} about as busy."
                if close
                else ""
            )
        )

    def _peak(self, name: str) -> Iterator[str]:
        """Only a peak that stands clear of the average: the highest of many noisy figures is always high."""
        overall, address = self._measured(name, "wait"), f"{name}.wait"
        known = [
            (each, each.estimates[address])
            for each in self.run.intervals
            if address in each.estimates
        ]
        if overall and overall.high and known:
            interval, peak = max(known, key=lambda pair: pair[1].low or 0.0)
            if (peak.low or 0.0) > 1.25 * overall.high:
                whole = "timetable" if self.run.timeline and self.run.timeline.period else "run"
                start = self.units.span(interval.start)
                when = (
                    f"around {interval.label}"
                    if ":" in interval.label
                    else f"about {start} into the {whole}"
                )
                wait = self.units.in_words(peak, "wait")
                yield f"The average hides a peak: jobs that reach {name} {when} wait {wait}."

    def warnings(self) -> Iterator[str]:
        yield from (note for note in self.run.notes if not note.startswith(ROUTINE_NOTES))

    def tiles(self) -> list[Tile]:
        return [tile for tile in self._tiles() if tile][:MOST_TILES]

    def _tiles(self) -> Iterator[Tile | None]:
        def tile(label: str, subject: str, metric: str) -> Tile | None:
            found = self._measured(subject, metric)
            return self.units.tile(label, found, metric) if found else None

        yield tile("Average time in the system", SYSTEM, "response")
        for name in self.stations[:1]:
            yield tile(f"Average wait at {name}", name, "wait")
        levels = {
            name: level
            for name in self.stations
            if (level := self.run.value(name, "service_level")) is not None
        }
        for name in sorted(levels, key=levels.__getitem__)[:1]:
            yield tile(f"Service level at {name}", name, "service_level")
        yield tile("Finished within their target", SYSTEM, "on_time_fraction")
        if self.run.value(SYSTEM, "lost_fraction"):
            yield tile("Jobs lost", SYSTEM, "lost_fraction")
        if self.run.window.arrivals_end:
            yield tile("Jobs finished in a run", SYSTEM, "departures")
        elif rate := self._rate(SYSTEM):
            yield self.units.tile(f"Jobs finished per {rate[1]}", rate[0], "")
        if self.bottleneck is not None:
            yield tile(f"Utilization of {self.bottleneck}", self.bottleneck, "utilization")
