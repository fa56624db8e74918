"""Stretches of time, such as those in which jobs waited or servers were busy."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats


@dataclass(frozen=True)
class Spans:
    """Stretches of time that may overlap.

    Starts and ends are each sorted, so they are no longer paired.
    """

    starts: Floats
    ends: Floats

    @classmethod
    def of(cls, starts: Floats, ends: Floats) -> Spans:
        """From paired starts and ends. One that is empty or unknown is left out."""
        real = ends > starts
        return cls(np.sort(starts[real]), np.sort(ends[real]))

    def open_at(self, times: Floats) -> Floats:
        """How many of them cover each of these times."""
        begun = np.searchsorted(self.starts, times, "right")
        return begun - 1.0 * np.searchsorted(self.ends, times, "right")

    def covered_by(self, times: Floats) -> Floats:
        """How much time at least one of them has covered by each of these times."""
        if not self.starts.size:
            return np.zeros_like(times)
        starts, ends = self._joined()
        totals = np.append(0.0, np.cumsum(ends - starts))
        return np.asarray(
            np.interp(times, np.column_stack([starts, ends]).ravel(), np.repeat(totals, 2)[1:-1])
        )

    def within(self, since: Floats, until: Floats) -> tuple[Codes, Floats, Floats]:
        """The covered pieces of each of these stretches: which it is, and its start and end."""
        starts, ends = self._joined() if self.starts.size else (self.starts, self.ends)
        firsts = np.searchsorted(ends, since, "right")
        sizes = (np.searchsorted(starts, until) - firsts).clip(0)
        rows = np.repeat(np.arange(len(since)), sizes)
        pieces = np.arange(len(rows)) + (firsts - np.cumsum(sizes) + sizes)[rows]
        return rows, np.maximum(starts[pieces], since[rows]), np.minimum(ends[pieces], until[rows])

    def _joined(self) -> tuple[Floats, Floats]:
        breaks = np.flatnonzero(self.starts[1:] > self.ends[:-1])
        return self.starts[np.append(0, breaks + 1)], self.ends[np.append(breaks, -1)]

    def summed_by(self, times: Floats) -> Floats:
        """Their lengths up to each of these times, added up."""

        def since(moments: Floats) -> Floats:
            before = np.searchsorted(moments, times)
            return np.asarray(before * times - np.append(0.0, np.cumsum(moments))[before])

        return since(self.starts) - since(self.ends)

    def last_covered(self, times: Floats) -> Floats:
        """The latest moment, up to each of these times, that one of them covers. Else -inf."""
        ended = np.append(-np.inf, self.ends)[np.searchsorted(self.ends, times, "right")]
        return np.where(self.open_at(times) > 0, times, ended)

    def during(self, others: Spans, marks: Floats) -> Floats:
        """Their summed lengths up to each mark, counting only the time that `others` cover."""
        # On a clock that runs only while the others do, these are spans like any other.
        squeezed = Spans(others.covered_by(self.starts), others.covered_by(self.ends))
        return squeezed.summed_by(others.covered_by(marks))
