"""What a sweep gives back."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from sojourn.runner.method import SteadyState
from sojourn.statistics.intervals import Estimate
from sojourn.studies.common.record import Proposal
from sojourn.studies.common.settings import SettingWords
from sojourn.studies.common.stored import Count, Estimates, Keyed, Noted, Written, as_written
from sojourn.studies.common.variants import VariantsRecord
from sojourn.studies.run.hourly import HourlyLevels

if TYPE_CHECKING:
    import pandas

Status = Literal["ok", "overloaded", "invalid", "no_answer"]
_Values = Annotated[list[Any], Field(min_length=1)]
_FIGURES = ("value", "low", "high", "exact")
_OWN_COLUMNS = ("status", "reason", "address", *_FIGURES, "unit")


@dataclass(kw_only=True)
class Point(Noted):
    """One combination of values. An overloaded one still has figures if its run has an end."""

    settings: Written[dict[str, Any]]
    status: Status
    reason: str | None = None  # for any status but ok
    overloaded: list[str] = field(default_factory=list)  # where, if it has figures all the same
    replications: Count = 0
    events: Count = 0
    steady_state: Keyed[SteadyState] | None = None
    variance_reduction: bool = False  # whether control variates adjusted any figure
    estimates: Estimates = field(default_factory=dict)
    hours: list[HourlyLevels] = field(default_factory=list)  # if it has a time of day


@dataclass(kw_only=True, eq=False, repr=False)
class Sweep(VariantsRecord):
    """The figures at each point of a grid, as in `sweep.points[0].estimates["Desk.wait"]`."""

    kind = "sweep"

    vary: Written[Annotated[dict[str, _Values], Field(min_length=1)]]
    points: list[Point]  # in the grid's order, with the last name changing fastest

    @model_validator(mode="after")
    def _points_are_on_the_grid(self) -> Self:
        known = {name: set(map(repr, values)) for name, values in self.vary.items()}
        for settings in (point.settings for point in self.points):
            is_known = (repr(value) in known[name] for name, value in settings.items())
            if settings.keys() != known.keys() or not all(is_known):
                raise ValueError("a point's settings are not among those varied")
        return self

    def proposals(self) -> list[Proposal]:
        settings = (point.settings for point in self.points if point.estimates)
        words = SettingWords(self.stored_model)
        return [Proposal(words.phrase(own), own) for own in settings]

    def _heading(self, name: str) -> str:
        """A parameter may be called `value` or `low`, and must not hide the column of that name."""
        return f"parameters.{name}" if name in _OWN_COLUMNS else name

    def _settings(self, point: Point) -> dict[str, Any]:
        return {self._heading(name): as_written(value) for name, value in point.settings.items()}

    def rows(self) -> Iterator[dict[str, Any]]:
        """One row for each address at each point, and one for a point with no figures."""
        for point in self.points:
            settings = self._settings(point)
            estimates: Estimates = point.estimates or {None: Estimate(None)}
            for address, own in estimates.items():
                figures = own.value, own.low, own.high, own.exact
                cells = point.status, point.reason, address, *figures, self.units.get(address)
                yield settings | dict(zip(_OWN_COLUMNS, cells, strict=True))

    def frame(self) -> pandas.DataFrame:
        """Tidy: one row for each address at each point, with its interval."""
        import pandas

        columns = [*map(self._heading, self.vary), *_OWN_COLUMNS]
        return pandas.DataFrame(self.rows(), columns=columns).astype(dict.fromkeys(_FIGURES, float))

    def wide_frame(self) -> pandas.DataFrame:
        """One row for each point, with its status and the value of each metric."""
        import pandas

        rows = []
        for point in self.points:
            values = {str(a): float(point.estimates.get(a, Estimate(None))) for a in self.metrics}
            rows.append(self._settings(point) | {"status": point.status} | values)
        return pandas.DataFrame(rows)
