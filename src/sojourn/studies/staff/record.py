"""What `staff` gives back."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, computed_field, model_validator

from sojourn.errors import KeyPath
from sojourn.model.clock import WEEKDAYS
from sojourn.model.settings import Weekday
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.record import Proposal, StoredModel
from sojourn.studies.common.stored import Count, Estimates, Number, Share, Size, require_same_length
from sojourn.studies.decisions.record import Constraint, Decision, figure_columns
from sojourn.studies.run.record import IntervalFigures
from sojourn.studies.staff.timetables.resource import Resource

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class StaffedInterval(IntervalFigures):
    """One interval on fresh days: its arrivals, the figures required, and a few others."""

    servers: Count  # at work, in all teams together
    close: bool  # whether a required figure's confidence interval reaches past its target


@dataclass(frozen=True)
class BreakTaken:
    """One break of a shift."""

    label: str  # of its start, without a day
    start: Number
    length: Size


@dataclass(frozen=True)
class ShiftCount:
    """How many people to roster on one shift, with its breaks at these times."""

    label: str  # of its start
    start: Number  # a night shift may start before the first interval
    length: Size
    people: Count
    until: str = ""  # the label of its end, without a day
    team: str = ""
    name: str = ""
    cost: Size | None = None  # of one person
    breaks: list[BreakTaken] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class TeamTimetable:
    """One team's part of the answer. Hours and costs count every copy of its station."""

    name: str
    timetable: str  # as a model file writes it
    servers: list[Count]  # at work in each interval
    rostered: list[Count]  # in each interval, with those on a break and those lost to shrinkage
    before: list[Size] | None = None  # at work on the model's own timetable
    shrinkage: Share = 0.0
    hours: Size  # as for the whole `Staffing`
    hours_at_work: Size | None = None  # without overtime
    hours_rostered: Size | None = None  # the same, with breaks and shrinkage
    hours_extra: Size | None = None  # overtime, before and after closing
    cost: Size | None = None  # with overtime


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
    cost: Size | None = None
    whole_day: Estimates = field(default_factory=dict)


@dataclass(kw_only=True, eq=False, repr=False)
class Staffing(Decision):
    """A timetable for each team, with the figures. `model` is the model that has them."""

    kind = "staff"

    station: str  # the teams' names
    every: Size
    period: Size | None  # if the timetable repeats
    timetable: str | None  # as a model file writes it, if there is only one team
    teams: list[TeamTimetable] = field(default_factory=list)
    overall: list[Constraint] = field(default_factory=list)  # the requirements on the whole day
    whole_day: Estimates = field(default_factory=dict)
    target_waits: dict[str, Size] = field(default_factory=dict)  # by station or class, if fixed
    first_day: Weekday | None = None  # that of day 1, if it matters
    cost: Size | None = None  # None if no costs were given
    intervals: Annotated[list[StaffedInterval], Field(min_length=1)]
    shifts: list[ShiftCount]  # those that anyone works
    hours: Size  # all that are worked: scheduled, overtime and after closing together
    hours_unit: str  # server-hours, unless the model's time unit doesn't convert
    hours_scheduled: Size | None = None  # Sojourn 0.1 had none, and left overtime out of `hours`
    hours_overtime: Size  # spent finishing jobs after the timetable has fallen
    hours_after_closing: Size | None  # worked after each closing, beyond the end of any shift
    hours_without_shifts: Size | None
    servers_without_shifts: list[Count] | None = None  # about how many each interval needs at work
    before: EarlierTimetable | None
    replications: Count  # behind the figures
    days: Count  # the same in days, or periods, of which a replication may hold several
    days_simulated: Count  # in the whole search
    variance_reduction: bool = False  # whether control variates adjusted any figure
    original_model: StoredModel | None = None  # as the search was given it
    written: str | None = None  # the file that the command put `model` in

    @model_validator(mode="after")
    def _timetables_fit(self) -> Self:
        require_same_length(self.intervals, (self.before or self).intervals)
        require_same_length(self.intervals, self.servers_without_shifts or self.intervals)
        self.teams = self.teams or [self._only_team()]
        for team in self.teams:
            require_same_length(self.intervals, team.servers, team.rostered)
            require_same_length(
                self.intervals, team.servers if team.before is None else team.before
            )
        if any(need.address not in self.whole_day for need in self.overall):
            raise ValueError("a requirement on the whole day has no figure")
        for interval in self.intervals:
            if interval.estimates.keys() != self.intervals[0].estimates.keys():
                raise ValueError("its intervals differ in their figures")
        return self

    def _only_team(self) -> TeamTimetable:
        """Sojourn 0.1 staffed one, and didn't list it."""
        return TeamTimetable(
            name=self.station,
            timetable=self.timetable or "",
            servers=self.servers,
            rostered=self.servers,
            before=[each.servers for each in self.before.intervals] if self.before else None,
            hours=self.hours,
        )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def servers(self) -> list[int]:
        """How many are at work in each interval, in all teams together."""
        return [interval.servers for interval in self.intervals]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def rostered(self) -> list[int]:
        """How many are on the roster in each interval, so that `servers` are at work."""
        return list(map(sum, zip(*(team.rostered for team in self.teams), strict=True)))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def units(self) -> dict[str, str]:
        """The unit of each figure that the intervals or the whole day have."""
        return self.units_of([*self.addresses, *self.whole_day])

    @property
    def first_weekday(self) -> int | None:
        return WEEKDAYS.index(self.first_day) if self.first_day else super().first_weekday

    @property
    def addresses(self) -> list[Address]:
        """Of the figures that each interval has."""
        return list(self.intervals[0].estimates)

    def proposals(self) -> list[Proposal]:
        resources = Resource.all_named(self.model, [team.name for team in self.teams])
        pairs = zip(resources, self.teams, strict=True)
        changes: dict[Any, Any] = {own.path: team.timetable for own, team in pairs}
        if first_day := self.model.run.first_day:
            changes["run", "first_day"] = first_day
        for name, station in self.model.stations.items():
            if station.stay_until_empty:
                changes["stations", name, "stay_until_empty"] = True
        changes |= dict(self._targets())
        return [Proposal("this staffing", changes)]

    def _targets(self) -> Iterator[tuple[KeyPath, Any]]:
        """Any target wait that the search was given, and the level, for results to be held to."""
        needs = {need.address: need for need in self.requirements}
        for name, station in self.model.stations.items():
            need = needs.get(Address(name, "service_level"))
            if station.target_wait is not None:
                yield ("stations", name, "target_wait"), station.target_wait
            is_open = station.target_wait is not None and station.target_service_level is None
            if is_open and need and need.target and need.target < 1:
                yield ("stations", name, "target_service_level"), need.target

    def rows(self) -> list[dict[str, Any]]:
        """What `--csv` writes: one row for each interval."""
        rows, counts = [], self._counts()
        for index, each in enumerate(self.intervals):
            row = {"interval": each.label, "start": each.start, "end": each.end}
            row |= {name: own[index] for name, own in counts.items()}
            for address, estimate in each.estimates.items():
                row |= figure_columns(str(address), estimate)
            rows.append(row)
        return rows

    def _counts(self) -> dict[str, list[int]]:
        """The columns of people: at work, rostered, and starting each length of shift."""
        counts, has_teams = {"servers": self.servers}, len(self.teams) > 1
        has_roster = self.rostered != self.servers
        counts |= {"rostered": self.rostered} if has_roster else {}
        for team in self.teams if has_teams else ():
            counts[f"servers_{team.name}"] = team.servers
            counts |= {f"rostered_{team.name}": team.rostered} if has_roster else {}
        places = {each.start: index for index, each in enumerate(self.intervals)}
        for shift in sorted(self.shifts, key=lambda own: own.length):
            when = "start" if shift.start in places else "started_earlier"
            name = f"{when}_{shift.length:g}" + f"_{shift.team}" * has_teams
            column = counts.setdefault(name, [0] * len(self.intervals))
            column[places.get(shift.start, 0)] += shift.people
        return counts

    def frame(self) -> pandas.DataFrame:
        """The timetable and its figures, indexed by interval."""
        import pandas

        frame = pandas.DataFrame(self.rows()).set_index("interval")
        return frame.astype({name: float for name in frame.columns if frame[name].isna().all()})

    def shift_frame(self) -> pandas.DataFrame:
        """One row for each shift that anyone works."""
        import pandas

        names = "label", "start", "length", "people", "until", "team", "name", "cost"
        rows = [
            [*(getattr(shift, name) for name in names), [own.label for own in shift.breaks]]
            for shift in self.shifts
        ]
        return pandas.DataFrame(rows, columns=[*names, "breaks"]).astype({"cost": float})
