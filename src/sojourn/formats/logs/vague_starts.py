"""Whether a "Start" beside a wait is when the wait began, or when it ended."""

from __future__ import annotations

import numpy as np

from sojourn.formats.logs.columns import evidence
from sojourn.io.tables.numbers import Floats

SAMPLE = 20_000  # rows, in one stretch of the log
FEWEST = 10  # oddities that one reading must spare us


def why_it_is_the_arrival(
    start: Floats, wait: Floats, service: Floats | None, end: Floats | None, step: float
) -> str:
    """The reason, or empty text if nothing shows that. `step` is that of the log's clock."""
    rows = np.flatnonzero(~np.isnan(start + wait))
    if len(rows) > SAMPLE:
        rows = rows[np.argpartition(start[rows], SAMPLE)[:SAMPLE]]
    start, wait = start[rows], wait[rows]
    if not wait.any():
        return ""
    slack = max(step, 0.001 * float(wait.mean()))
    is_within = None if end is None else evidence.lies_within(wait - slack, end[rows] - start)
    if is_within is not None:
        return "the time from it to the end always holds the wait" * is_within
    length = np.nan if service is None else service[rows]
    # For each reading: when jobs came, when they started, and when they ended.
    readings = [
        (came, came + wait, end[rows] if end is not None else came + wait + length)
        for came in (start, start - wait)
    ]
    for oddities, reason in (
        (_unprompted, "jobs that waited then start as others end"),
        (_passed, "jobs then start in the order in which they came"),
    ):
        if_arrival, if_start = (oddities(*own, slack) for own in readings)
        if max(if_arrival, if_start) >= 2 * min(if_arrival, if_start) + FEWEST:
            return reason * (if_arrival < if_start)
    return ""


def _unprompted(came: Floats, start: Floats, end: Floats, slack: float) -> int:
    """How many waited, and then started though no job had just ended."""
    start, end = start[start - came > 2 * slack], np.sort(end[end > start])
    first, last = (np.searchsorted(end, start + side * 1.5 * slack) for side in (-1, 1))
    return int(np.count_nonzero(first == last))


def _passed(came: Floats, start: Floats, end: Floats, slack: float) -> int:
    """How many started after one that came later."""
    start = start[np.lexsort((start, came))]
    return int(np.count_nonzero(np.minimum.accumulate(start[::-1])[::-1] < start - 1.5 * slack))
