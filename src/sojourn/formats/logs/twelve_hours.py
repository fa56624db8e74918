"""Times from a twelve-hour clock that have lost their AM and PM."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from sojourn.formats.logs.columns.casting import Roles, quoted
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.times import DAY, Times
from sojourn.notes import Note

HOUR, HALF_DAY = 3600.0, DAY / 2
FEWEST_ROWS = 20  # that all fall between 1:00 and 12:59, for it to be more than chance


def with_afternoons(first: Times, roles: Roles, notes: list[Note]) -> Times | None:
    """The log's first column on a 24-hour clock, or None if it is on one already."""
    sample, clock = next(iter(roles.in_order().values())), roles.choices.clock
    if clock == "24" or sample.kind not in ("clock", "dated") or first.offsets is not None:
        return None
    if any(re.search(r"(?i)[ap]\.?m\b", text) for text in sample.texts[:20]):
        return None
    if np.nanmax(first.values) >= 13 * HOUR:
        if clock:
            cause = f"is not on a twelve-hour clock. Remove {roles.choices.spell('clock')}."
            raise first.column.refusal(int(np.nanargmax(first.values)), cause)
        return None
    known = ~np.isnan(first.values)
    values = first.values[known]
    if not clock and (len(values) < FEWEST_ROWS or values.min() < HOUR):
        return None
    dial = values % HALF_DAY
    days = np.zeros(len(dial)) if first.days is None else first.days[known]
    opens, lull = _longest_lull(dial)
    if not clock and (opens == values.min() % HALF_DAY or np.ptp(values) < 9 * HOUR):
        return None  # the day as written is in one piece
    has_lull = lull / HALF_DAY * len(dial) > np.log(len(dial)) + 4  # longer than chance gives
    is_afternoon = _after_noon_in_file(dial, days, opens)
    if is_afternoon is None and not clock:
        if not has_lull and _is_in_order(values + DAY * days):
            return None
        cause = (
            f"{quoted([sample])} has times from 1:00 to 12:59 only, with no AM or PM, so its "
            "afternoons may be written as mornings."
        )
        roles.ask(cause, [sample], {"clock": "12"}, {"clock": "24"})
        raise roles.questions[-1]
    if is_afternoon is None:
        if not has_lull:
            cause = "may be AM or PM, and the log is open at both. Export it with AM and PM."
            raise first.column.refusal(int(known.argmax()), cause)
        is_afternoon = _after_noon_by_lull(dial, opens)
    if not clock:
        notes.append(
            Note(
                f"The rows run from 12:59 on to 1:00, so {quoted([sample])} is read on a "
                f"twelve-hour clock. If it is not, give {roles.choices.spell('clock', '24')}.",
                "remark",
            )
        )
    whole_day = first.values.copy()
    whole_day[known] = dial + HALF_DAY * is_afternoon
    return replace(first, values=whole_day)


def _longest_lull(dial: Floats) -> tuple[float, float]:
    """When it ends, and its length."""
    ordered = np.sort(dial)
    gaps = np.diff(ordered, prepend=ordered[-1] - HALF_DAY)
    return float(ordered[gaps.argmax()]), float(gaps.max())


def _after_noon_by_lull(dial: Floats, opens: float) -> Floats:
    """A day that opens before 5:00 on the dial opens in the afternoon."""
    return np.asarray((dial < opens) | (opens < 5 * HOUR), dtype=np.float64)


def _is_in_order(moments: Floats) -> bool:
    return bool((np.diff(moments) > -HOUR).all() or (np.diff(moments) < HOUR).all())


def _after_noon_in_file(dial: Floats, days: Floats, opens: float) -> Floats | None:
    """In a file in order of time, each date's dial falls once, at noon. Otherwise None."""
    if _is_in_order((dial - HOUR) % HALF_DAY + DAY * days):
        return None  # it is in order as written, as when a spreadsheet has sorted it
    for way in (1, -1):
        times, dates = dial[::way], days[::way]
        is_new = np.diff(dates, prepend=np.nan) != 0
        falls = (np.diff(times, prepend=times[0]) < -HALF_DAY / 2) & ~is_new
        run = np.cumsum(is_new) - 1
        passed = np.cumsum(falls)
        passed -= passed[is_new][run]
        has_noon = np.bincount(run, falls)[run] > 0
        is_afternoon = np.where(has_noon, passed, _after_noon_by_lull(times, opens))
        moments = DAY * dates + times + HALF_DAY * is_afternoon
        if passed.max() == 1 and (np.diff(moments) > -HOUR).all():
            return is_afternoon[::way]
    return None
