"""What `staff` gives back."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, computed_field, model_validator

from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.record import StoredModel
from sojourn.studies.common.stored import Count, Estimates, Size, require_same_length
from sojourn.studies.decisions.record import Decision, figure_columns
from sojourn.studies.run.record import IntervalFigures

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class StaffedInterval(IntervalFigures):
    """One interval on fresh days: its arrivals, the figures required, and a few others."""

    servers: Count
    close: bool  # whether a required figure's confidence interval reaches past its target


@dataclass(frozen=True)
class ShiftCount:
    """How many people work one shift."""

    label: str  # of its start
    start: Size
    length: Size
    people: Count


@dataclass(frozen=True)
class EarlierInterval:
    """One interval of the timetable that the model came with."""

    servers: Size  # the mean, since its steps may fall inside the interval
    missed: bool
    estimates: Estimates


@dataclass(frozen=True)
class EarlierTimetable:
    """The timetable that the model came with, on the same fresh days."""

    hours: Size  # with overtime
    intervals: list[EarlierInterval]


@dataclass(kw_only=True, eq=False, repr=False)
class Staffing(Decision):
    """A timetable with its figures. `model` is the model that has it."""

    kind = "staff"

    station: str
    every: Size
    period: Size | None  # if the timetable repeats
    timetable: str  # as a model file writes it
    intervals: Annotated[list[StaffedInterval], Field(min_length=1)]
    shifts: list[ShiftCount]  # those that anyone works
    hours: Size  # all that are worked: scheduled, overtime and after closing together
    hours_unit: str  # server-hours, unless the model's time unit doesn't convert
    hours_scheduled: Size | None = None  # Sojourn 0.1 had none, and left overtime out of `hours`
    hours_overtime: Size  # spent finishing jobs after the timetable has fallen
    hours_after_closing: Size | None  # worked after the last interval, beyond the end of any shift
    hours_without_shifts: Size | None
    before: EarlierTimetable | None
    replications: Count  # behind the figures
    days: Count  # the same in days, or periods, of which a replication may hold several
    days_simulated: Count  # in the whole search
    original_model: StoredModel | None = None  # as the search was given it
    written: str | None = None  # the file that the command put `model` in

    @model_validator(mode="after")
    def _timetables_fit(self) -> Self:
        require_same_length(self.intervals, (self.before or self).intervals)
        for interval in self.intervals:
            if interval.estimates.keys() != self.intervals[0].estimates.keys():
                raise ValueError("its intervals differ in their figures")
        return self

    @computed_field  # type: ignore[prop-decorator]
    @property
    def servers(self) -> list[int]:
        """How many are on duty in each interval."""
        return [interval.servers for interval in self.intervals]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def units(self) -> dict[str, str]:
        """The unit of each figure that the intervals have."""
        return self.units_of(self.addresses)

    @property
    def addresses(self) -> list[Address]:
        """Of the figures that each interval has."""
        return list(self.intervals[0].estimates)

    def rows(self) -> list[dict[str, Any]]:
        """What `--csv` writes: one row for each interval."""
        rows, lengths = [], sorted({shift.length for shift in self.shifts})
        for each in self.intervals:
            row = {"interval": each.label, "start": each.start, "end": each.end}
            row["servers"] = each.servers
            starting = {own.length: own.people for own in self.shifts if own.start == each.start}
            row |= {f"start_{length:g}": starting.get(length, 0) for length in lengths}
            for address, estimate in each.estimates.items():
                row |= figure_columns(str(address), estimate)
            rows.append(row)
        return rows

    def frame(self) -> pandas.DataFrame:
        """The timetable and its figures, indexed by interval."""
        import pandas

        frame = pandas.DataFrame(self.rows()).set_index("interval")
        return frame.astype({name: float for name in frame.columns if frame[name].isna().all()})

    def shift_frame(self) -> pandas.DataFrame:
        """One row for each shift that anyone works."""
        import pandas

        return pandas.DataFrame(self.shifts, columns=[each.name for each in fields(ShiftCount)])
