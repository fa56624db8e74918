"""The plans of controls and of the user's own measures."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from sojourn.errors import KeyPath
from sojourn.model.planning.given import Resolved
from sojourn.model.planning.rules import Assignment, Rule

MeasureKind = Literal["per_job", "over_time", "per_run"]


@dataclass(frozen=True, kw_only=True)
class ControlPlan(Resolved):
    """It has exactly one of `every` and `when`, and assigns only to variables."""

    path: KeyPath
    assign: tuple[Assignment, ...]
    every: Rule | None = None
    when: Rule | None = None
    delay: Rule | None = None


@dataclass(frozen=True, kw_only=True)
class MeasurePlan(Resolved):
    """A figure of the user's own. A `per_run` function takes the replication's metrics."""

    name: str
    path: KeyPath
    kind: MeasureKind
    rule: Rule
    condition: Rule | None = None  # its `if`
    at: str | None = None  # for per_job: a node, or exit
    label: str | None = None
    unit: str | None = None
