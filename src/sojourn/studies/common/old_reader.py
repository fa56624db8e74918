"""The parts that every kind of saved result shares."""

from __future__ import annotations

import math
from collections.abc import Sized
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from sojourn.statistics.intervals import Estimate

Number = Annotated[float, Field(gt=-1e100, lt=1e100)]
Size = Annotated[float, Field(ge=0, lt=1e100)]
Count = Annotated[int, Field(ge=0, lt=2**128)]
Share = Annotated[float, Field(ge=0, le=1)]


class Part(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)


class Figure(Part):
    value: Number | None
    low: Number | None = None
    high: Number | None = None
    exact: Number | None = None

    @model_validator(mode="after")
    def _is_inside(self) -> Self:
        if self.value is not None and self.low is not None and self.high is not None:
            slack = 1e-6 * max(abs(self.low), abs(self.high)) + 1e-12
            if not self.low - slack <= self.value <= self.high + slack:
                raise ValueError("the value lies outside its own interval")
        return self

    @property
    def estimate(self) -> Estimate:
        """An interval with only one end has no bound on the other side."""
        if (self.low is None) == (self.high is None):
            return Estimate(self.value, self.low, self.high, self.exact)
        low, high = (
            -math.inf if self.low is None else self.low,
            math.inf if self.high is None else self.high,
        )
        return Estimate(self.value, low, high, self.exact)

    def times(self, factor: float) -> Figure:
        numbers = {name: getattr(self, name) for name in Figure.model_fields}
        return Figure.model_construct(
            None, **{name: each and each * factor for name, each in numbers.items()}
        )


NO_FIGURE = Figure(value=None)


class Saved(Part):
    version: str
    seed: Count | None
    name: str | None = None
    options: dict[str, Any] | None = None  # of the command, where no other key says what was asked
    notes: list[str] = []
    model: dict[str, Any] | None = (
        None  # not checked, so that a result opens whatever becomes of the model's keys
    )

    def model_text(self, key: str) -> str | None:
        found = (self.model or {}).get(key)
        return found if isinstance(found, str) else None

    def section(self, key: str) -> dict[str, Any]:
        found = (self.model or {}).get(key)
        return found if isinstance(found, dict) else {}

    @property
    def title(self) -> str:
        return self.name or self.model_text("name") or "Model"


def split_address(address: str) -> tuple[str, str]:
    """The subject and the metric. Both may hold a dot, as in `v2.0.wait_p99.9`."""
    subject, _, metric = address.rpartition(".")
    if metric.isdecimal():
        subject, _, whole = subject.rpartition(".")
        metric = f"{whole}.{metric}"
    return subject, metric


def require_same_length(*lists: Sized) -> None:
    if len(set(map(len, lists))) > 1:
        raise ValueError("its lists differ in length")
