"""The forms in which a fit's figures are stored."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Annotated

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.studies.common.stored import (
    Number,
    Share,
    stored_as,
)


def as_numbers(values: Iterable[float]) -> list[float | None]:
    """For JSON, which has no NaN and no infinity."""
    return [value if math.isfinite(value) else None for value in np.asarray(values).tolist()]


def _with_text_keys(shares: dict[int, float]) -> dict[str, float]:
    return {str(count): share for count, share in shares.items()}


Shares = dict[str, Share]


SharesByCount = Annotated[dict[int, float], stored_as(dict[int, Share], dict, _with_text_keys)]


Score = Annotated[
    float,
    stored_as(
        Number | None,
        lambda score: math.inf if score is None else score,
        lambda score: as_numbers([score])[0],
    ),
]


Curve = Annotated[
    Floats, stored_as(list[Number | None], lambda values: np.array(values, dtype=float), as_numbers)
]
