"""`stay_until_empty`: those on duty as a timetable falls to 0 leave as the work runs out."""

from __future__ import annotations

from sojourn.engine.kernel.core.reactions import Reaction, Stage
from sojourn.engine.kernel.core.steps import Steps
from sojourn.engine.kernel.core.tallies import Level, StaffAccount
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.stations.shifts import ShiftChange


class ClassQueue:
    """One class's waiting jobs at one place, and the rosters of the other teams that serve them."""

    def __init__(self, waiting: Level, relief: list[Steps]) -> None:
        self.waiting = waiting
        self.relief = relief

    def is_relieved(self) -> bool:
        """Whether another team is scheduled to see to them."""
        for steps in self.relief:
            if steps.value > 0:
                return True
        return False


class Stayers(Reaction):
    """Stands between a roster's steps and its servers or units. Nobody who has left comes back."""

    def __init__(self, roster: ShiftChange, staffing: StaffAccount, units: float) -> None:
        self.roster = roster
        Reaction.__init__(self, self.roster.system, Stage.POOLS)
        self.roster.stayers = self
        self.staffing = staffing
        self.units = units  # the most that one job needs
        self.level = self.roster.steps.value
        self.queues: list[ClassQueue] = []
        self.places: list[Place] = []  # where they work
        self.earlier: list[Place] = []  # whose jobs they wait for
        self.is_asleep = False

    def follow(self) -> None:
        """The roster's steps have a new value."""
        if self.roster.steps.value > 0:
            self.change_to(self.roster.steps.value)
        elif self.is_asleep:
            self.is_asleep = self.queued = False
            self.call()

    def run(self) -> None:
        if self.roster.steps.value > 0 or self.level == 0:
            # It passes for queued, so that no signal calls it before the next closing.
            self.is_asleep = self.queued = True
        else:
            self.change_to(min(self.level, self.needed()))

    def change_to(self, level: float) -> None:
        """Has so many on duty."""
        change, self.level = level - self.level, level
        if change:
            self.roster.apply(change)

    def needed(self) -> float:
        """Those who are at work, and enough for each job that has yet to start."""
        jobs, is_relieved = 0.0, True
        for queue in self.queues:
            if not queue.is_relieved():
                jobs, is_relieved = jobs + queue.waiting.count, False
        if is_relieved:
            return 0.0
        for place in self.places:
            jobs += max(place.occupied - place.census.count, 0)  # they arrive in this instant
        for place in self.earlier:
            jobs += place.occupied
        staffing = self.staffing
        at_work = staffing.busy.count + staffing.blocked.count
        if staffing.setup is not None:
            at_work += staffing.setup.count
        return at_work + (jobs * self.units + staffing.away.count if jobs else 0.0)
