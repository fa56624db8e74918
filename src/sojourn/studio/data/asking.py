"""From what the user chose on the page to the options of `fit`."""

from __future__ import annotations

import datetime
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from sojourn.errors import InputError, under
from sojourn.formats.interval_reports.choices import ReportChoices
from sojourn.formats.logs.choices import AUTO, NO_COLUMN, Choices
from sojourn.studio.data.fields import (
    FIELDS,
    PER_COLUMN,
    DataField,
    header_of,
    per_column,
    service_rule,
)
from sojourn.studio.data.wording import LOG_ROLES, PlainReading

_ONLY_FOR = {
    "log": {*LOG_ROLES, "served", "abandoned", "clock", "repeats", "last-row"},
    "report": {"column", "queues"},
}
_REPEATED = {"ignore", "served", "abandoned", "where", "unit", "column"}
_SINGLE = {"kind", "sheet", "dates", "decimal", "timezone"}
_DAY = datetime.timedelta(days=1)


class ChosenOption(NamedTuple):
    """One option of an answer, which is at `place` among the answers."""

    place: int
    option: str
    value: str

    def settles(self) -> set[tuple[str, str]]:
        """A later choice takes the place of any that settled one of the same things."""
        option, value = self.option, self.value
        if option == "unit":
            return {(option, value.rpartition("=")[0])}
        if option == "ignore":
            return {("header", value)}
        if option in ("served", "abandoned"):
            return {("outcome word", value)}
        if option == "column":
            option, _, value = value.removeprefix("total_").partition("=")
        elif option not in LOG_ROLES:
            return {(option, value if option == "where" else "")}
        return {("role", option)} | ({("header", value)} - {("header", NO_COLUMN)})


class ChosenDays(BaseModel):
    """With nothing given, all days count."""

    weekdays: list[Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]] | None = None
    first: datetime.date | None = None
    last: datetime.date | None = None
    without: list[datetime.date] = Field(default_factory=list)

    def words(self) -> list[str]:
        """As the option `days` takes them."""
        first, last = self.first or datetime.date.min, self.last or datetime.date.max
        gaps = sorted({day for day in self.without if first <= day <= last})
        spans = []
        for gap in gaps:
            spans += [f"{first}..{gap - _DAY}"] if first < gap else []
            first = gap + _DAY if gap < datetime.date.max else gap
        spans += [f"{first}..{last}"] if first <= last else []
        if not spans or self.weekdays == []:
            raise InputError("that leaves no day. Choose at least one.")
        return [*(self.weekdays or ()), *spans * bool(self.first or self.last or gaps)]


class DataAsking(BaseModel):
    """A file in the folder, and all that the user has said about it."""

    name: str
    answers: list[dict[str, str]] = Field(default_factory=list)  # as a question offers them
    boxes: dict[str, str] = Field(default_factory=dict)  # what is typed, by field
    units: dict[str, Literal["s", "min", "h"]] = Field(default_factory=dict)
    days: ChosenDays = Field(default_factory=ChosenDays)

    def standing(self, kind: str | None) -> list[ChosenOption]:
        """Those that suit a "log" or a "report", and that no later answer has overruled."""
        known = _SINGLE | _REPEATED | _ONLY_FOR["log"] | _ONLY_FOR["report"]
        if kind:
            known -= _ONLY_FOR["report" if kind == "log" else "log"]
        kept: list[ChosenOption] = []
        for place, answer in enumerate(self.answers):
            for own in (ChosenOption(place, *each) for each in answer.items() if each[0] in known):
                kept = [*(old for old in kept if not old.settles() & own.settles()), own]
        return kept

    def stated_kind(self) -> str | None:
        """Whether the user has called it a "log" or a "report"."""
        kinds = (own.value for own in self.standing(None) if own.option == "kind")
        return next(("log" if own == "log" else "report" for own in kinds), None)

    def keywords(self, kind: str | None) -> tuple[dict[str, Any], dict[str, str]]:
        """Those of `fit`, and the cause for each box that can't be read and is left out."""
        found: dict[str, Any] = {"time_unit": AUTO} if kind == "log" else {}
        for _, option, value in self.standing(kind):
            name = {"class": "job_class", "column": "columns"}.get(option, option.replace("-", "_"))
            found[name] = [*found.get(name, ()), value] if option in _REPEATED else value
        wrong = {}
        try:
            found["days"] = self.days.words()
        except InputError as error:
            wrong["days"] = error.cause
        of_columns = [name for name in self.boxes if name.startswith(PER_COLUMN)]
        for field in (*fields_for(kind), *map(per_column, map(header_of, of_columns))):
            try:
                found |= self._box(field)
            except InputError as error:
                wrong[field.name] = error.cause
        times = {name: found.pop(name) for name in ("service", *of_columns) if name in found}
        return found | ({"service": service_rule(times)} if times else {}), wrong

    def _box(self, field: DataField) -> dict[str, Any]:
        if not (text := self.boxes.get(field.name, "").strip()):
            return {}
        value: Any = field.read(text, self.units.get(field.name, ""))
        if field.name == "servers" and value.isdigit():
            value = int(value)
        fit_choices({field.name: value})[1].opening()
        return {field.name: value}

    def sound_keywords(self, kind: str) -> dict[str, Any]:
        """As `keywords`, but a box that can't be read is refused."""
        found, wrong = self.keywords(kind)
        for name, cause in wrong.items():
            with under(name):
                raise InputError(cause)
        return found


def fields_for(kind: str | None) -> Iterator[DataField]:
    """The boxes of a "log" or of a "report", or those of both."""
    return (own for own in FIELDS if not kind or own.only_for in (None, kind))


def fit_choices(keywords: dict[str, Any]) -> tuple[Choices, ReportChoices]:
    """Their messages name the page's controls."""
    choices = Choices.of(keywords, as_flags=True)
    reading = PlainReading(**vars(choices.reading))
    return replace(choices, reading=reading), ReportChoices.of(keywords)
