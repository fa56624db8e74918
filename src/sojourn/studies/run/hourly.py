"""The service level hour by hour in each variant of a model, which its average would hide."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from pydantic import Field

from sojourn.model.planning.validation import Plan
from sojourn.notes import Note
from sojourn.render.page import Entry, Label, Measured, Table, Words
from sojourn.render.phrases import level
from sojourn.runner.execution.executor import Executor
from sojourn.runner.timeline import in_hours
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.stored import Share, StoredEstimate
from sojourn.studies.common.targets import LevelTargets, has_target_wait
from sojourn.studies.run.record import Result
from sojourn.studies.run.worst_hours import (
    badness,
    noun_for,
    observed,
    percent_beside,
    verdicts_on,
    when,
    whose,
)

MOST_SUBJECTS = 3  # that get a row for each variant
SHARE_OF_THE_BUDGET = 0.25  # that a second pass may add
HOURS_LEFT_OUT = Note("Partial: interrupted before the service level was known hour by hour.")


@dataclass(frozen=True, kw_only=True)
class HourlyLevels:
    """The service level of a station, or of one class there, in each interval that has one."""

    subject: str
    station: str
    place: str  # such as "at Agents"
    interval: str  # mostly "hour"
    confidence: Share
    levels: Annotated[dict[str, StoredEstimate], Field(min_length=2)]  # as by "from 16:00"


def measuring_hours(plan: Plan, names: Sequence[str], executor: Executor) -> Plan:
    """The plan to run, so that `hourly_levels` of the metrics so named needs no second pass.

    It is the same plan where there are no hours to tell, or where one pass can't give them.
    """
    is_asked = not names or any(name.endswith("service_level") for name in names)
    if is_asked and _has_a_day(plan) and has_target_wait(plan):
        return in_hours(plan, executor)
    return plan


def _has_a_day(plan: Plan) -> bool:
    has_a_clock = plan.network.run.clock is not None and not plan.horizon.stagger
    return has_a_clock or bool(plan.parts.timetables())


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
    if not (result.intervals or _has_a_day(plan)):
        return []
    budget = (plan.network.run.budget or math.inf) * SHARE_OF_THE_BUDGET
    run, found = result.with_timeline(executor, hourly=True, budget=budget), []
    for name in (n for own in run.of_kind("station") for n in (own, *run.classes_at(own))):
        subject = run.subjects[name]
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
                    confidence=run.confidence,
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
        """When it starts, and its figure."""
        return min(self.hours.levels.items(), key=lambda pair: badness(pair[1], self.target))

    def count_of(self, verdict: str) -> int:
        """How many intervals have this verdict."""
        levels = list(self.hours.levels.values())
        return verdicts_on(levels, self.target, self.hours.confidence).count(verdict)

    @property
    def always_meets(self) -> bool:
        """Whether every interval is sure to meet the target."""
        return self.count_of("meets") == len(self.hours.levels)

    @property
    def worry(self) -> tuple[bool, int, bool, float]:
        """Least for the one that a reader should hear of first."""
        return (
            self.target is None,
            -self.count_of("misses"),
            self.always_meets,
            badness(self.worst[1], self.target)[1] - (self.target or 0),
        )

    def lowest(self) -> str:
        """Such as "worst hour at Agents, from 16:00, has a service level of 60%"."""
        hours, (start, least) = self.hours, self.worst
        figure = percent_beside(float(least), self.target)
        return f"worst {hours.interval} {hours.place}, {start}, has a service level of {figure}"

    def clause(self) -> str:
        """Such as "3 of 12 hours miss the target of 80% at Agents, and the worst, ..."."""
        if self.target is None:
            return f"the {self.lowest()}"
        noun, place, (start, least) = self.hours.interval, self.hours.place, self.worst
        figure = percent_beside(float(least), self.target)
        opening = f"every {noun} meets"
        if missed := self.count_of("misses"):
            opening = f"{missed} of {len(self.hours.levels)} {noun}s miss{'es' * (missed == 1)}"
        elif not self.always_meets:
            opening = f"no {noun} clearly misses"
        aim = f"the target of {level(self.target)} {place}"
        return f"{opening} {aim}. The worst, {start}, has {figure}"


def judged(
    hours: Iterable[HourlyLevels],
    targets: LevelTargets,
    required: Mapping[str, float] | None = None,
) -> list[JudgedHours]:
    """The most worrying first. A level `required` of a subject takes the place of the model's."""
    found = (
        JudgedHours(own, (required or {}).get(own.subject) or targets.at(own.station))
        for own in hours
    )
    return sorted(found, key=lambda own: own.worry)


def noun_of(hours: Iterable[HourlyLevels]) -> str:
    """Mostly "hour". Variants whose runs differ in length may be divided differently."""
    nouns = {own.interval for own in hours}
    return nouns.pop() if len(nouns) == 1 else "interval"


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
                        Measured(least, "share", target=own.target),
                        missed,
                        str(close or ""),
                    ]
                )
    noun, place = (
        noun_of(own.hours for own in every),
        "" if subjects[1:] else f" {every[0].hours.place}",
    )
    words = "where", f"worst {noun}", "its service level", f"{noun}s that miss the target"
    own_headers = (Label(each, each.capitalize()) for each in (*words, "too close to call"))
    caption = f"The service level{place}, {noun} by {noun}"
    return Table(Label(caption, caption), [*headers, *own_headers], rows, left=len(headers) + 2)
