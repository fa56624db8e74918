"""Says why no timetable meets a requirement: where it is missed, by how much, and what to try."""

from __future__ import annotations

import numpy as np

from sojourn.errors import NoAnswerError, listing
from sojourn.render.phrases import phrase
from sojourn.render.units import Units
from sojourn.statistics.measuring.address import Address
from sojourn.studies.staff.request import hang_up_shares
from sojourn.studies.staff.timetables.covering import ShiftCover
from sojourn.studies.staff.timetables.day import Servers
from sojourn.studies.staff.timetables.evaluation import Evaluation, Evaluator
from sojourn.studies.staff.timetables.goals import Goal


def require_met(
    evaluator: Evaluator,
    cover: ShiftCover,
    servers: Servers,
    evaluation: Evaluation,
    margin: float = 0.0,
) -> None:
    """Raises the error for a miss that more servers won't cure."""
    day, spare = cover.day, evaluation.spare(margin)
    if spare[row := int(spare.argmin())] >= 0:
        return
    worst: int | None = None
    where = "overall"
    if (place := row - len(evaluator.goals) * day.count) >= 0:
        goal = evaluator.overall[place]
    else:
        goal, worst = evaluator.goals[row // day.count], row % day.count
        missed = np.flatnonzero(evaluation.by_interval(spare)[row // day.count] < 0).tolist()
        is_covered = cover.is_covered[goal.teams(day)].any(axis=0)
        if bare := [index for index in missed if not is_covered[index]]:
            raise NoAnswerError(
                f"no shift covers {day.labels(bare)}, where '{goal.requirement.text}' is missed. "
                "Add a shift."
            )
        where = f"at {day.labels(missed)}"
    miss = _Miss(cover, servers, evaluation, goal, worst)
    raise NoAnswerError(
        f"no timetable was found that meets the target of {miss.target()} {where}. "
        f"{miss.best()} {miss.cure()}"
    )


class _Miss:
    """A goal that is missed in its `worst` interval or, with None, over the whole day."""

    def __init__(
        self,
        cover: ShiftCover,
        servers: Servers,
        evaluation: Evaluation,
        goal: Goal,
        worst: int | None,
    ) -> None:
        self.cover, self.evaluation, self.goal, self.worst = cover, evaluation, goal, worst
        self.network, self.teams = cover.day.network, goal.teams(cover.day)
        self.words = self.network.words.at(goal.address.subject)
        self.interval = int(servers[self.teams].sum(axis=0).argmax()) if worst is None else worst
        self.servers = servers[self.teams, self.interval]

    def _figure(self, address: Address, interval: int | None) -> float | None:
        if interval is not None:
            return self.evaluation.at(address, interval).value
        return own.value if (own := self.evaluation.whole.get(address)) else None

    def _told(self, address: Address, value: float) -> str:
        return Units(self.network.time_unit).alike(address.unit, value)[0]

    def target(self) -> str:
        return self._told(self.goal.address, self.goal.target)

    def best(self) -> str:
        address, count = self.goal.address, self.words.server.counted(int(self.servers.sum()))
        even = f"Even with {'up to ' * (self.worst is None)}{count}"
        if (value := self._figure(address, self.worst)) is None:
            return f"{even}, {phrase(address, self.words)} misses it."
        when = "" if self.worst is None else f" at {self.cover.day.labels([self.worst])}"
        return f"{even}, {phrase(address, self.words)} is {self._told(address, value)}{when}."

    def cure(self) -> str:
        cover, say = self.cover, self.words.say
        limits = [cover.day.teams[team].most for team in self.teams]
        if any(own == most for own, most in zip(self.servers.tolist(), limits, strict=True)):
            return say("Allow more servers, or relax it.")
        if (self.servers < cover.most[self.teams, self.interval]).any() and cover.menu.limits:
            return "Make more people available for the shifts, or relax it."
        return " ".join(filter(None, [self._cause(), self._whole_day(), self._way_on()]))

    def _cause(self) -> str:
        node, say = self.goal.column.subject.node or "", self.words.say
        giving_up = Address(self.goal.address.subject, "abandon_fraction")
        address, share = self.goal.address, self._figure(giving_up, self.worst) or 0.0
        level = self._figure(address, self.worst) if address.metric == "service_level" else None
        is_most_of_it = level is not None and share > (1 - level) / 2
        if is_most_of_it or address == giving_up:
            cause = "That is the best that can be reached: {} of the jobs give up all the same."
            return say(cause, self._told(giving_up, share))
        station = self.network.stations.get(node)
        keys = ("min_wait", "start_if") if station else ()
        if held := [f"{node}.{key}" for key in keys if getattr(station, key) is not None]:
            return say("More servers don't help a job that {} holds up.", listing(held, "or"))
        return ""

    def _whole_day(self) -> str:
        requirement, column, target = self.goal
        value = None if self.worst is None else self._figure(column.address, None)
        if value is None or not requirement.holds(value, target):
            return ""
        best = self._told(column.address, value)
        return f"Over all intervals together it can reach {best}, so you could require it overall."

    def _way_on(self) -> str:
        if shares := hang_up_shares(self.network.parameters):
            return f"To plan as if nobody hung up before any wait, set {listing(shares)} to 0."
        return "Relax it, or look for the cause elsewhere in the model."
