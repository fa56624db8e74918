"""How far a study has got, and how long the rest should take."""

from __future__ import annotations

from collections import deque
from typing import Literal, NamedTuple

Bound = Literal["about", "at least", "up to"]

SHORTEST_TRIAL = 1.0  # seconds of work, before its pace is taken as a guide
MOST_READINGS = 500


class WorkAhead(NamedTuple):
    """What a study knows of the work ahead. `bound` says how that stands to what is counted here.

    With no `things`, it is the stage under way that is counted. Without one, all that is
    known is that the study will last at least as long as that stage.
    """

    bound: Bound = "at least"
    things: str = ""  # such as "points"
    done: int = 0
    total: int = 0


class Headway:
    """How fast a count has been rising lately."""

    def __init__(self) -> None:
        self._name = ""
        self._readings: deque[tuple[float, int]] = deque(maxlen=MOST_READINGS)

    def seconds_left(self, now: float, name: str, done: int, total: int) -> float | None:
        """None while there is too little to go by. Another name, or a fall, starts afresh."""
        readings = self._readings
        if name != self._name or not readings or done < readings[-1][1]:
            self._name = name
            readings.clear()
        if not readings or done > readings[-1][1]:
            readings.append((now, done))
        # The first steps may have come from a checkpoint, or waited for the workers to start.
        first, before = readings[len(readings) // 4]
        last = readings[-1][0]
        if len(readings) < 3 or last - first < SHORTEST_TRIAL or done >= total:
            return None
        # A step that is overdue shows that the pace has dropped.
        each = max((last - first) / (done - before), (now - first) / (done - before + 1))
        return each * (total - done)


class Forecast:
    """The words for the time left."""

    def __init__(self) -> None:
        self._of_stage, self._of_study = Headway(), Headway()

    def time_left(self, now: float, stage: str, done: int, total: int, ahead: WorkAhead) -> str:
        """Such as "about 40 s left", or nothing where no figure would be honest."""
        bound, seconds = ahead.bound, self._of_stage.seconds_left(now, stage, done, total)
        if ahead.things:
            whole = self._of_study.seconds_left(now, *ahead[1:])
            if whole is not None and whole >= (seconds or 0.0):
                seconds = whole
            else:
                bound = "at least"
        return "" if seconds is None or seconds < 1 else f"{bound} {_roughly(seconds)} left"


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{round(seconds) if seconds < 20 else 5 * round(seconds / 5)} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
