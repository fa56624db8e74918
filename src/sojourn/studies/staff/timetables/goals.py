"""The requirements that a timetable can be held to: one figure, against a number."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sojourn.errors import InputError, listing, under
from sojourn.runner.experiment import Experiment
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.measuring.metrics import METRICS
from sojourn.studies.decisions.formulas import FormulaReader, Requirement
from sojourn.studies.staff.timetables.day import Day


class Goal(NamedTuple):
    """A requirement with its figure found and its target worked out."""

    requirement: Requirement
    column: Column
    target: float

    @property
    def address(self) -> Address:
        """Of the figure that must meet the target."""
        return self.column.address

    @property
    def is_per_run(self) -> bool:
        """Whether its figure is a measure with one value for each replication."""
        return self.address.measure is not None and self.address.measure.kind == "per_run"

    def teams(self, day: Day) -> list[int]:
        """The places of those whose numbers it answers to: its station's, or else everyone's."""
        stations = [team.resource.station for team in day.teams]
        node = self.column.subject.node
        is_anywhere = node not in stations
        return [at for at, station in enumerate(stations) if is_anywhere or station in (node, None)]


def goals_of(
    experiment: Experiment, day: Day, require: Sequence[str], overall: Sequence[str]
) -> tuple[list[Goal], list[Goal]]:
    """Reads the requirements: those on each interval, and those on the whole day.

    A bare metric, such as `wait`, is that of each staffed station.
    """
    with under("overall"):
        whole = list(_read(experiment, day, overall))
    with under("require"):
        if not require and not overall:
            raise InputError("give at least one requirement, such as 'service_level >= 80%'.")
        by_interval: list[Goal] = []
        for goal in _read(experiment, day, require):
            if not goal.is_per_run:
                _require_intervals(goal.address)
            (whole if goal.is_per_run else by_interval).append(goal)
        _require_something_of_all(day, by_interval + whole)
    return by_interval, whole


def _read(experiment: Experiment, day: Day, texts: Sequence[str]) -> Iterator[Goal]:
    resources = [team.resource for team in day.teams]
    subjects = [each.station for each in resources if each.station]
    vocabularies = [
        FormulaReader(experiment, subject=name)
        for name in dict.fromkeys(subjects or [each.name for each in resources])
    ]
    for text in texts:
        readings = (vocabulary.requirement(text) for vocabulary in vocabularies)
        for each in {own.figure.text: own for own in readings}.values():
            if each.figure.column is None:
                raise InputError(
                    f"'{each.text}' must compare one metric with a number, as in 'wait <= 2'."
                )
            goal = Goal(each, each.figure.column, each.target(experiment.plan, {}))
            if goal.is_per_run and experiment.plan.is_steady_state:
                raise InputError(
                    f"{goal.address.name} is worked out for each run, and this model's runs have "
                    "no set length. Give the run a warmup, and an until one period later."
                )
            yield goal


def _require_intervals(address: Address) -> None:
    if not address.definition.by_interval:
        names = (name for name, metric in METRICS.items() if metric.by_interval)
        raise InputError(
            f"{address.metric} is not measured by interval. Require it overall, or choose from "
            f"{listing(names, 'or', most=20)}."
        )


def _require_something_of_all(day: Day, goals: Sequence[Goal]) -> None:
    """A station of which nothing is asked would get nobody, and spare the others its jobs."""
    asked = {place for goal in goals for place in goal.teams(day)}
    for place, team in enumerate(day.teams):
        if place not in asked:
            name = team.resource.station
            raise InputError(
                day.network.words.at(name).say(
                    "nothing is required of {0}, so it would get no servers. Add a requirement "
                    "such as '{0}.wait<=2', or name only the stations to be staffed.",
                    name,
                )
            )
