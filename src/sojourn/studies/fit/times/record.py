"""What is found about a sample of times."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from pydantic import model_validator

from sojourn.studies.common.stored import (
    Count,
    Size,
    require_same_length,
)
from sojourn.studies.fit.stored import Curve, Score


@dataclass(frozen=True)
class CandidateFit:
    """One family of distributions that was tried, and how well it did."""

    family: str
    expression: str
    bic: Score  # above the best candidate's; lower is better
    distance: Score  # the largest gap between its distribution function and the log's
    fits: bool


@dataclass(frozen=True)
class Plots:
    """The data for a histogram and a Q-Q plot of the log against the chosen distribution."""

    edges: Curve
    observed_shares: Curve  # of all values, in each bin. The longest lie beyond the last edge
    fitted_shares: Curve
    probabilities: Curve
    observed_quantiles: Curve
    fitted_quantiles: Curve

    @model_validator(mode="after")
    def _lists_fit(self) -> Self:
        require_same_length(self.edges[1:], self.observed_shares, self.fitted_shares)
        require_same_length(self.observed_quantiles, self.fitted_quantiles)
        if np.isnan(self.edges).any():
            raise ValueError("each of its edges should be a number")
        return self


@dataclass(frozen=True)
class TimeFit:
    """A sample of times, and the distribution that the model uses for it."""

    count: Count
    mean: Size
    sd: Size
    family: str  # of the chosen distribution
    expression: str
    candidates: list[CandidateFit]  # for the values above 0, best first
    plots: Plots


@dataclass(frozen=True)
class TimeRule:
    """A time as the model works it out: a `formula` of attributes, with a random `spread`."""

    spread: str  # a distribution, or "" if the formula leaves nothing to chance
    formula: str = ""
    is_added: bool = False  # whether the spread is added to the formula, or multiplies it
    reads: list[str] = field(default_factory=list)  # the attributes in the formula


@dataclass(frozen=True)
class ServiceFit:
    """A station's service times, and what they depend on."""

    times: TimeFit  # as the log has them
    per_class: dict[str, TimeFit]
    rule: TimeRule
    class_rules: dict[str, TimeRule]
    factors: list[Size]  # for each interval of the day or the stretch, if they differ
    missing: list[str] = field(default_factory=list)
