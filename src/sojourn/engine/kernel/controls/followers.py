"""What a station or a pool does when a rule that it follows may have a new value."""

from __future__ import annotations

from sojourn.engine.kernel.core.evaluators import RuleEvaluator
from sojourn.engine.kernel.core.reactions import Reaction, Stage
from sojourn.engine.kernel.stations.sharing import SharedStation
from sojourn.engine.kernel.stations.shifts import ShiftChange
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.errors import plain


def not_negative(evaluator: RuleEvaluator, noun: str) -> float:
    """The value of a rule that needs no job. Rounding may have left a 0 just below it."""
    number = evaluator.finite(None, None, None)
    if number < -1e-12:
        cure = "Keep it from falling below 0, as in max(0, ...)."
        cause = f"it gave {plain(number)}, but {noun} can't be negative. {cure}"
        raise evaluator.refusal(cause, None)
    return max(number, 0.0)


class Headcount:
    """The servers that rules have had hired, in the whole model. Each takes memory."""

    def __init__(self) -> None:
        self.total = 0.0


class LevelFollower(Reaction):
    """Changes a number of servers or units, as a timetable's step would."""

    def __init__(
        self, roster: ShiftChange, level: RuleEvaluator, stage: Stage, hired: Headcount
    ) -> None:
        self.roster = roster
        Reaction.__init__(self, self.roster.system, stage)
        self.level = level
        self.most: float = level.rule.most
        self.hired = hired
        self.peak = 0.0

    def run(self) -> None:
        number = not_negative(self.level, "a count")
        whole = float(round(number))
        if abs(number - whole) > 1e-9:
            cure = "it must be a whole number. ceil(...) rounds up."
            raise self.level.refusal(f"it gave {plain(number)}, but {cure}", None)
        if whole > self.peak:
            self.hired.total += whole - self.peak
            self.peak = whole
        if self.hired.total > self.most:
            cure = f"the limit is {self.most:,.0f} in all. Cap it, as in min(..., 1000)."
            raise self.level.refusal(f"it gave {plain(number)}, but {cure}", None)
        before = self.roster.steps.value
        self.roster.steps.value = whole
        self.roster.change_from(before)


class GateFollower(Reaction):
    """Has a station ask its `start_if` again."""

    def __init__(self, station: StationNode) -> None:
        self.station = station
        Reaction.__init__(self, self.station.system, Stage.GATES)

    def run(self) -> None:
        if self.station.waiting:
            self.station.call_dispatcher()


class SpeedFollower(Reaction):
    """Re-times a station's services. With none in progress, the speed is not worked out."""

    def __init__(self, station: StationNode, speed: RuleEvaluator) -> None:
        self.station = station
        Reaction.__init__(self, self.station.system, Stage.TIMING)
        self.speed = speed

    def run(self) -> None:
        for team in self.station.teams:
            if team.staffing.busy.count:
                self.station.set_speed(not_negative(self.speed, "a speed"))
                break


class SharedSpeedFollower(Reaction):
    """The same under processor sharing."""

    def __init__(self, station: SharedStation, speed: RuleEvaluator) -> None:
        self.station = station
        Reaction.__init__(self, self.station.system, Stage.TIMING)
        self.speed = speed

    def run(self) -> None:
        if self.station.serving and self.station.servers > 0:
            self.station.set_speed(not_negative(self.speed, "a speed"))
