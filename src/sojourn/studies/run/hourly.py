"""The service level hour by hour in each variant of a model, which its average would hide."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from sojourn.model.keys import Share
from sojourn.model.network import Network
from sojourn.render.page import Entry, Label, Measured, Table, Words
from sojourn.render.phrases import level
from sojourn.runner.execution.executor import Executor
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.common.stored import StoredEstimate
from sojourn.studies.run.record import Result
from sojourn.studies.run.worst_hours import (
    noun_for,
    observed,
    percent_beside,
    verdict_on,
    when,
    whose,
)

MOST_SUBJECTS = 3  # that get a row for each variant


@dataclass(frozen=True, kw_only=True)
class HourlyLevels:
    """The service level of a station, or of one class there, in each interval that has one."""

    subject: str
    station: str
    place: str  # such as "at Agents"
    interval: str  # mostly "hour"
    levels: Annotated[dict[str, StoredEstimate], Field(min_length=2)]  # as by "from 16:00"


def hourly_levels(
    result: Result, addresses: Iterable[Address], executor: Executor
) -> list[HourlyLevels]:
    """For the service levels among the addresses, if one time of day differs from another.

    Unless the run was divided into intervals, they take a second pass, as for a run's report.
    """
    asked = {own.subject for own in addresses if own.metric == "service_level" and own in result}
    if not asked or result.estimator is None:
        return []
    plan = result.estimator.plan
    has_a_day = plan.network.run.clock is not None and result.steady_state is None
    if not (result.intervals or has_a_day or plan.parts.timetables()):
        return []
    run, found = result.with_timeline(executor, hourly=True), []
    for name, subject in run.subjects.items():
        series = run.series.get(Address(name, "service_level"), ())
        seen = zip(run.intervals, (observed(run, own) for own in series), strict=False)
        levels = {when(run, each): own for each, own in seen if own.value is not None}
        if len(levels) > 1 and asked & {name, subject.node}:
            found.append(
                HourlyLevels(
                    subject=name,
                    station=subject.node,
                    place=whose(run, name),
                    interval=noun_for(run, run.intervals[0]),
                    levels=levels,
                )
            )
    return found


class JudgedHours(NamedTuple):
    """Those figures beside their target, if there is one."""

    hours: HourlyLevels
    target: float | None

    @property
    def worst(self) -> tuple[str, Estimate]:
        """By the top of its interval, or else a quiet hour would be the worst by luck."""
        return min(self.hours.levels.items(), key=lambda pair: (_top(pair[1]), float(pair[1])))

    def count_of(self, verdict: str) -> int:
        """How many intervals have this verdict."""
        return sum(verdict_on(own, self.target) == verdict for own in self.hours.levels.values())

    @property
    def always_meets(self) -> bool:
        """Whether every interval is sure to meet the target."""
        return self.count_of("meets") == len(self.hours.levels)

    @property
    def worry(self) -> tuple[bool, int, float]:
        """Least for the one that a reader should hear of first."""
        return (
            self.target is None,
            -self.count_of("misses"),
            _top(self.worst[1]) - (self.target or 0),
        )

    def clause(self) -> str:
        """Such as "3 of 12 hours miss the target of 80% at Agents, and the worst, ..."."""
        noun, place, (start, least) = self.hours.interval, self.hours.place, self.worst
        figure = percent_beside(float(least), self.target)
        if self.target is None:
            return f"the worst {noun} {place}, {start}, has a service level of {figure}"
        opening = f"every {noun} meets"
        if missed := self.count_of("misses"):
            opening = f"{missed} of {len(self.hours.levels)} {noun}s miss{'es' * (missed == 1)}"
        elif not self.always_meets:
            opening = f"no {noun} clearly misses"
        aim = f"the target of {level(self.target)} {place}"
        return f"{opening} {aim}. The worst, {start}, has {figure}"


def _top(found: Estimate) -> float:
    return float(found) if found.high is None else found.high


def stated_target(model: ModelCopy, station: str) -> float | None:
    """The station's `target_service_level`. A saved result may hold anything in its place."""
    if isinstance(model.given, Network):
        stated = model.given.stations.get(station)
        return stated.target_service_level if stated else None
    own = model.section("stations").get(station)
    with suppress(ValidationError):
        if isinstance(own, dict):
            return TypeAdapter(Share).validate_python(own.get("target_service_level"))
    return None


def judged(
    hours: Iterable[HourlyLevels], model: ModelCopy, required: Mapping[str, float] | None = None
) -> list[JudgedHours]:
    """The most worrying first. A level `required` of a subject takes the place of the model's."""
    found = (
        JudgedHours(own, (required or {}).get(own.subject) or stated_target(model, own.station))
        for own in hours
    )
    return sorted(found, key=lambda own: own.worry)


def worst_hours_table(
    headers: Sequence[Words], variants: Sequence[tuple[Sequence[Entry], list[JudgedHours]]]
) -> Table:
    """Each variant's cells under `headers`, and then its worst hour at each of a few places."""
    every = sorted((own for _, found in variants for own in found), key=lambda own: own.worry)
    subjects = list(dict.fromkeys(own.hours.subject for own in every))[:MOST_SUBJECTS]
    rows: list[list[Entry]] = []
    for subject in subjects:
        for cells, found in variants:
            for own in (own for own in found if own.hours.subject == subject):
                start, least = own.worst
                count, close = len(own.hours.levels), own.count_of("close")
                missed = "" if own.target is None else f"{own.count_of('misses')} of {count}"
                place = own.hours.place.removeprefix("at ").removeprefix("for ")
                rows.append(
                    [
                        *cells,
                        Label(subject, place) if subjects[1:] else "",
                        start,
                        Measured(least, "share"),
                        missed,
                        str(close or ""),
                    ]
                )
    noun, place = every[0].hours.interval, "" if subjects[1:] else f" {every[0].hours.place}"
    words = "where", f"worst {noun}", "its service level", f"{noun}s that miss the target"
    own_headers = (Label(each, each.capitalize()) for each in (*words, "too close to call"))
    caption = f"The service level{place}, {noun} by {noun}"
    return Table(Label(caption, caption), [*headers, *own_headers], rows, left=len(headers) + 2)
