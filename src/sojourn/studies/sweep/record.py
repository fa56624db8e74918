"""What a sweep gives back."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from sojourn.model.expressions.syntax import Expression
from sojourn.model.keys import map_leaves
from sojourn.model.network import Network
from sojourn.runner.method import SteadyState
from sojourn.statistics.intervals import Estimate

if TYPE_CHECKING:
    import pandas

Status = Literal["ok", "overloaded", "invalid", "no_answer"]
_FIGURES = ("value", "low", "high", "exact")
_OWN_COLUMNS = ("status", "reason", "address", *_FIGURES, "unit")


def as_written(value: Any) -> Any:
    """A setting as numbers and text, for a table or for JSON."""

    def leaf(part: Any) -> Any:
        if (
            part is None
            or isinstance(part, int | str)
            or (isinstance(part, float) and abs(part) < float("inf"))
        ):
            return part
        return str(part) if isinstance(part, Expression) else getattr(part, "__name__", str(part))

    return map_leaves(value, leaf)


@dataclass(frozen=True)
class Point:
    """One combination of values. An overloaded one still has figures if its run has an end."""

    settings: dict[str, Any]
    status: Status
    reason: str | None = None
    estimates: dict[str, Estimate] = field(default_factory=dict)
    replications: int = 0
    events: int = 0
    steady_state: SteadyState | None = None
    notes: list[str] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Sweep:
    model: Network
    seed: int
    vary: dict[str, list[Any]]
    points: list[Point]  # in the grid's order, with the last name changing fastest
    metrics: list[str]  # those asked for, or else the main ones
    units: dict[str, str]
    notes: list[str]
    wall_time: float
    partial: bool = False

    @property
    def confidence(self) -> float:
        return self.model.run.confidence

    def _headings(self) -> dict[str, str]:
        """A parameter may be called `value` or `low`, and must not hide the column of that name."""
        return {name: f"parameters.{name}" if name in _OWN_COLUMNS else name for name in self.vary}

    def rows(self) -> Iterator[dict[str, Any]]:
        """One row for each address at each point, and one for a point with no figures."""
        headings = self._headings()
        for point in self.points:
            settings = {headings[name]: as_written(value) for name, value in point.settings.items()}
            for address, own in (point.estimates or {"": Estimate(None)}).items():
                figures = own.value, own.low, own.high, own.exact
                cells = (
                    point.status,
                    point.reason,
                    address or None,
                    *figures,
                    self.units.get(address),
                )
                yield settings | dict(zip(_OWN_COLUMNS, cells, strict=True))

    def frame(self) -> pandas.DataFrame:
        """Tidy: one row for each address at each point, with its interval."""
        import pandas

        frame = pandas.DataFrame(self.rows(), columns=[*self._headings().values(), *_OWN_COLUMNS])
        return frame.astype(dict.fromkeys(_FIGURES, float))

    def wide_frame(self) -> pandas.DataFrame:
        """One row for each point, with its status and the value of each metric."""
        import pandas

        headings = self._headings()
        rows = [
            {headings[name]: as_written(value) for name, value in point.settings.items()}
            | {"status": point.status}
            | {
                address: float(point.estimates.get(address, Estimate(None)))
                for address in self.metrics
            }
            for point in self.points
        ]
        return pandas.DataFrame(rows)

    def __str__(self) -> str:
        from sojourn.render.terminal import rendered
        from sojourn.studies.sweep.old_terminal import sweep_blocks

        return rendered(sweep_blocks(self))

    __repr__ = __str__
