"""The requirements that a timetable can be held to: one figure by interval, against a number."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sojourn.errors import InputError, listing
from sojourn.runner.experiment import Experiment
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.measuring.metrics import METRICS
from sojourn.studies.decisions.formulas import Requirement, Vocabulary
from sojourn.studies.staff.timetables.resource import Resource


class Goal(NamedTuple):
    """A requirement with its figure found and its target worked out."""

    requirement: Requirement
    column: Column
    target: float

    @property
    def address(self) -> Address:
        """Of the figure that must meet the target."""
        return self.column.address


def goals_of(experiment: Experiment, resource: Resource, texts: Sequence[str]) -> list[Goal]:
    """Reads the requirements. A bare metric, such as `wait`, is that of the staffed station."""
    if not texts:
        raise InputError("give at least one requirement, such as 'service_level >= 80%'.")
    vocabulary = Vocabulary(experiment, subject=resource.station or resource.name)
    return [
        Goal(each, _column_of(each), each.target(experiment.plan, {}))
        for each in map(vocabulary.requirement, texts)
    ]


def _column_of(requirement: Requirement) -> Column:
    column = requirement.figure.column
    if column is None:
        raise InputError(
            f"'{requirement.text}' must compare one metric with a number, as in 'wait <= 2'."
        )
    address = column.address
    if address.measure and address.measure.kind == "per_run":
        raise InputError(
            f"{address.name} belongs to a whole run, and not to an interval. Require it with "
            "sojourn optimize, or use a per_job or over_time measure."
        )
    if not address.definition.by_interval:
        names = (name for name, metric in METRICS.items() if metric.by_interval)
        choices = listing(names, "or", most=20)
        raise InputError(f"{address.metric} is not measured by interval. Choose from {choices}.")
    return column
