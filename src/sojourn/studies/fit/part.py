"""What each part of a fit is given, and what it may add to the model and to its test."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.log import Log
from sojourn.formats.logs.visits import Visits
from sojourn.notes import Note
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.demand.periods import Grid
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.writer import ModelWriter

Sections = Iterator[tuple[str, Iterable[str]]]  # a top-level key of the model, and lines under it
StandIn = Address | tuple[float, Address]  # a figure of the model, perhaps with a weight


@dataclass(frozen=True)
class Evidence:
    """A log, or some days of one, and how it is to be fitted."""

    log: Log
    grid: Grid
    choices: Choices
    notes: list[Note]
    earlier: Fit | None = None  # in a refit, the whole log's fit, whose choices a part may keep
    # Whether the refit is to be tested on other days, and so may keep nothing tuned to their waits.
    is_forecast: bool = False

    @cached_property
    def at(self) -> dict[str, Visits]:
        """Each station's visits, in the order in which cases tend to reach the stations."""
        log, visits = self.log, self.log.visits
        present = np.flatnonzero(np.bincount(visits.station)) if log.stations else ()
        pairs = [(log.stations[index], visits.where(visits.station == index)) for index in present]
        return dict(sorted(pairs, key=lambda own: _reached_after(own[1])))

    @cached_property
    def long_stay(self) -> float:
        """How many days a slow case takes, or 0 if none stays past midnight."""
        visits, day = self.log.visits, self.grid.day
        if day is None or not (visits.end // day > visits.entered // day).any():
            return 0.0
        return max(float(np.nanpercentile(visits.end - visits.entered, 99)) / day, 1e-3)

    @property
    def outlasts(self) -> bool:
        """Whether cases stay beyond their day or stretch, whose intervals then aren't separate."""
        return self.long_stay > 1 or self.grid.period.cohort is not None

    @cached_property
    def classes(self) -> list[str]:
        """Those that the log has visits of."""
        log = self.log
        return [log.classes[n] for n in np.unique(log.visits.job_class)] if log.classes else []


def _reached_after(visits: Visits) -> tuple[float, float]:
    """A step that takes no time shares its arrival with the next, so the starts break ties."""
    times = visits.arrival, np.fmax(visits.start, visits.arrival)
    arrival, start = (float(np.mean(own - visits.entered)) for own in times)
    return arrival, start


class Missing(NamedTuple):
    """Something that the log shows and the model lacks, or that the log doesn't show."""

    subject: str  # a station, a class at one, or the system
    phrase: str  # such as "bursts of arrivals"
    untestable: bool = False  # whether agreement with the log would then prove nothing


class FitPart:
    """One side of the model: its demand, its stations, or the process that joins them."""

    def prepare(self, log: Log, choices: Choices, notes: list[Note]) -> Log:
        """The log that every part fits, and that the model is tested against."""
        return log

    def fit(self, evidence: Evidence, fit: Fit) -> Fit:
        """What the earlier parts found, with this one's findings."""
        return fit

    def sections(self, writer: ModelWriter, fit: Fit) -> Sections:
        """Its lines of the model file."""
        return iter(())

    def missing(self, fit: Fit) -> Iterator[Missing]:
        """What the verdict should name."""
        return iter(())

    def stand_ins(self, fit: Fit) -> Mapping[Address, Sequence[StandIn]]:
        """For a figure of the log, the model's figures that add up to it, if not its namesake."""
        return {}

    def replays(self, fit: Fit) -> dict[str, bool]:
        """By station, whether a replay of the log's own arrivals and times gave its waits."""
        return {}

    def replayed_figures(self, fit: Fit) -> dict[Address, float]:
        """Where the log has no waits, the means and 90th percentiles that such a replay gives."""
        return {}
