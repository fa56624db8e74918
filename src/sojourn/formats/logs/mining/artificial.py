"""The Start and End rows that mining tools put around each case."""

from __future__ import annotations

import re

import numpy as np

from sojourn.formats.logs.mining.events import EventRows

ARTIFICIAL = "only marks the start or end of its case"
_NAME = r"\W*((artificial|process|case)\W*)?({})(\W*(event|process|case))?\W*|{}"
_OPENS, _CLOSES = _NAME.format("start|begin", "▶"), _NAME.format("end|stop", "■")
# Tools put a marker at the time of the step beside it, or up to a second away.
_BESIDE = 1.001


def leave_markers(events: EventRows) -> None:
    """A Start well before the first step is kept, since it says when the case arrived."""
    codes, names = events.activity
    opens, closes = (
        np.isin(codes, [n for n, name in enumerate(names) if re.fullmatch(form, name.lower())])
        for form in (_OPENS, _CLOSES)
    )
    if not (opens | closes).any() or (opens | closes).all():
        return
    moments = np.array([events.times(role) for role in events.moments])
    first, last = np.fmin.reduce(moments), np.fmax.reduce(moments)
    real, size = ~(opens | closes), int(events.case.max()) + 1
    begins, ends, last_begins = np.full((3, size), np.nan)
    np.fmin.at(begins, events.case[real], first[real])
    np.fmax.at(ends, events.case[real], last[real])
    np.fmax.at(last_begins, events.case[real], first[real])
    early, late = begins[events.case] - first, last - ends[events.case]
    is_instant = ~(last > first)
    markers = np.zeros(len(codes), dtype=bool)
    for rows, is_beside in (
        (opens, np.abs(early) <= _BESIDE),
        (closes, (late <= _BESIDE) & (last >= last_begins[events.case])),
    ):
        if rows.any() and np.mean((is_instant & is_beside)[rows]) > 0.9:
            markers |= rows
    events.leave(markers, ARTIFICIAL)
