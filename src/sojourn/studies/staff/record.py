"""What `staff` gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from sojourn.model.network import Network
from sojourn.runner.periods import Period
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.decisions.formulas import Requirement

if TYPE_CHECKING:
    import pandas


class ShiftCount(NamedTuple):
    label: str  # of its start
    start: float
    length: float
    people: int


class Before(NamedTuple):
    """The timetable that the model came with, on fresh days."""

    servers: list[float]  # the mean in each interval
    hours: float  # with overtime
    missed: list[bool]
    series: dict[Address, list[Estimate]]


@dataclass(eq=False, repr=False)
class Staffing:
    model: Network  # with the timetable
    original: Network
    station: str
    goals: list[tuple[Requirement, float]]  # each requirement, and its target
    every: float
    period: float | None
    timetable: str  # as a model file writes it
    periods: list[Period]
    servers: list[int]
    series: dict[
        Address, list[Estimate]
    ]  # by address: the arrivals, the figures required, and some others
    is_close: list[bool]  # whether the interval of a required figure reaches past its target
    hours: float  # all that are worked: scheduled, overtime and after_closing together
    hours_unit: str  # server-hours, unless the model's time unit doesn't convert
    scheduled: float
    overtime: float  # spent finishing jobs after the timetable has fallen
    after_closing: float | None  # work done after the last interval, beyond the end of any shift
    shifts: list[ShiftCount]
    hours_without_shifts: float | None
    before: Before | None
    seed: int
    confidence: float
    replications: int  # behind the figures
    days: int  # the same in days, or periods, of which a replication may hold several
    days_simulated: int = 0  # in the whole search
    events: int = 0
    wall_time: float = 0.0
    partial: bool = False
    notes: list[Any] = field(default_factory=list)
    options: dict[str, Any] = field(
        default_factory=dict
    )  # the part of the question that no other field holds

    def __str__(self) -> str:
        from sojourn.render.terminal import rendered
        from sojourn.studies.staff.old_terminal import staffing_blocks

        return rendered(staffing_blocks(self))

    __repr__ = __str__

    def rows(self) -> list[dict[str, Any]]:
        """One row for each interval."""
        rows = []
        for index, period in enumerate(self.periods):
            row = {
                "interval": period.label,
                "start": period.start,
                "end": period.end,
                "servers": self.servers[index],
            }
            if self.shifts:
                starting = [shift for shift in self.shifts if shift.start == period.start]
                lengths = sorted({shift.length for shift in self.shifts})
                row |= {
                    f"start_{n:g}": sum(shift.people for shift in starting if shift.length == n)
                    for n in lengths
                }
            for address, estimates in self.series.items():
                own = estimates[index]
                row |= {address: own.value, f"{address}.low": own.low, f"{address}.high": own.high}
            rows.append(row)
        return rows

    def frame(self) -> pandas.DataFrame:
        """The timetable and its figures, indexed by interval."""
        import pandas

        frame = pandas.DataFrame(self.rows()).set_index("interval")
        return frame.astype(
            {name: float for name in frame.columns if str(name).startswith(tuple(self.series))}
        )

    def shift_frame(self) -> pandas.DataFrame:
        """One row for each shift that anyone works."""
        import pandas

        return pandas.DataFrame(self.shifts, columns=list(ShiftCount._fields))
