"""The JSON of `sojourn optimize` and `sojourn staff`."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from sojourn.studies.common.old_reader import (
    Count,
    Figure,
    Number,
    Part,
    Saved,
    Share,
    Size,
    require_same_length,
)
from sojourn.studies.run.old_reader import Interval


class Requirement(Part):
    text: str
    figure: str
    sign: Literal[">=", "<=", ">", "<"]
    target: Number | None
    unit: str


class Decision(Saved):
    confidence: Share
    partial: bool
    time_unit: str | None
    requirements: list[Requirement]


class Objective(Part):
    text: str
    sense: Literal["minimize", "maximize"]
    unit: str


class Outcome(Part):
    setting: dict[str, Any]
    status: str
    reason: str
    replications: Count
    objective: Figure
    requirements: list[Figure | None]


class SavedOptimum(Decision):
    vary: Annotated[dict[str, list[Any]], Field(min_length=1)]
    objective: Objective
    exhaustive: bool
    confirmation: Outcome | None
    nearest: list[Outcome]
    too_close: list[Outcome]
    ties: list[Outcome]
    settings: list[Outcome]
    estimates: dict[str, Figure]

    @model_validator(mode="after")
    def _outcomes_fit(self) -> Self:
        for each in (
            *filter(None, [self.confirmation]),
            *self.nearest,
            *self.too_close,
            *self.ties,
            *self.settings,
        ):
            require_same_length(each.requirements, self.requirements)
            if each.setting.keys() != self.vary.keys():
                raise ValueError("a setting's names are not those varied")
        return self


class StaffedInterval(Interval):
    servers: Count
    close: bool


class EarlierInterval(Part):
    servers: Size
    missed: bool
    estimates: dict[str, Figure]


class Before(Part):
    hours: Size
    intervals: list[EarlierInterval]


class Shift(Part):
    label: str
    length: Size
    people: Count


class SavedStaffing(Decision):
    station: str
    every: Size
    period: Size | None
    hours: Size
    hours_unit: str
    hours_scheduled: Size | None = None  # where it is absent, `hours` leaves overtime out
    hours_overtime: Size
    hours_after_closing: Size | None
    hours_without_shifts: Size | None
    shifts: list[Shift]
    days: Count
    intervals: Annotated[list[StaffedInterval], Field(min_length=1)]
    before: Before | None

    @model_validator(mode="after")
    def _timetables_fit(self) -> Self:
        require_same_length(self.intervals, (self.before or self).intervals)
        return self
