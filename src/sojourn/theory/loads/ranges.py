"""A figure that is known exactly, or only between bounds, and the words for it."""

from __future__ import annotations

import math
from typing import NamedTuple

from sojourn.errors import plain


class Range(NamedTuple):
    """The least and the most that a figure can be. The default says nothing."""

    low: float = 0.0
    high: float = math.inf

    @property
    def is_exact(self) -> bool:
        """Whether its ends agree, but for rounding."""
        return math.isclose(self.low, self.high)

    @property
    def is_known(self) -> bool:
        """Whether it says anything at all."""
        return self.low > 0 or self.high < math.inf

    def __str__(self) -> str:
        if self.low == math.inf or not self.is_known:
            return "endless" if self.is_known else "unknown"
        if self.high == math.inf:
            return f"at least {plain(self.low, 3)}"
        low, high = plain(self.low, 3), plain(self.high, 3)
        return low if low == high else f"{low} to {high}" if self.low else f"at most {high}"
