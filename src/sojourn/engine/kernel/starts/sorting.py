"""Lanes that come and go, for jobs whose terms alone don't settle their lane.

A job's lane may also depend on a priority that a rule gives, on its group under a batch's `same`,
and on how long it has waited. So a job that waits out an `after` moves to a lane with more teams,
and nothing else need look beyond the heads of the lanes.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sojourn.engine.kernel.core.evaluators import RuleEvaluator, is_less
from sojourn.engine.kernel.core.jobs import Destination, Job
from sojourn.engine.kernel.core.primitives import INFINITY, KernelEvent, cast
from sojourn.engine.kernel.core.scheduler import Phase, order_of
from sojourn.engine.kernel.stations.lanes import Lane, as_decimal
from sojourn.engine.kernel.stations.servers import TeamState
from sojourn.engine.kernel.stations.stations import StationNode


class Delay:
    """A wait after which some teams may take a job. With no teams, it is a batch's `max_wait`."""

    def __init__(self, teams: list[TeamState], slot: int) -> None:
        self.teams = teams
        self.ticks = INFINITY
        self.slot = slot  # of the job, where a rule gives the wait, and otherwise -1

    def length_for(self, job: Job) -> float:
        """In ticks."""
        ticks: float = self.ticks if self.slot < 0 else job.slots[self.slot]
        return ticks


class ArrivalValue:
    """A rule whose value a job keeps in a slot for its visit: a delay, or an item of `same`."""

    def __init__(self, evaluator: RuleEvaluator, slot: int, is_time: bool) -> None:
        self.evaluator = evaluator
        self.slot = slot
        self.is_time = is_time

    def work_out(self, job: Job) -> None:
        """A time may be endless."""
        if self.is_time:
            job.slots[self.slot] = self.evaluator.ticks_or_endless(job, None, None)
        else:
            job.slots[self.slot] = as_decimal(self.evaluator.finite(job, None, None))


class SortingDoor(Destination):
    """Works out what a job is sorted by, and passes it to the door that its terms had before."""

    def __init__(self, values: list[ArrivalValue], door: Destination) -> None:
        Destination.__init__(self, door.name)
        self.values = values
        self.door = door

    def arrive(self, job: Job) -> None:
        for value in self.values:
            value.work_out(job)
        self.door.arrive(job)


class DelayEnd(KernelEvent):
    """The moment at which a waiting job has waited out its next delay."""

    def __init__(self, sorter: LaneSorter) -> None:
        self.sorter = sorter
        self.job: Any = None
        self.waited = 0.0  # by then. Working it out from the clock could fall short by rounding

    def fire(self) -> None:
        self.sorter.promote(self.job, self.waited)


class LaneSorter:
    """Keeps a lane for each kind of job that is waiting. The terms' lanes are only templates."""

    def __init__(self, station: StationNode, make_lane: Callable[[Lane], Lane]) -> None:
        self.station = station
        self.make_lane = make_lane
        self.has_priority_rule = False
        self.keeps_turns = False  # whether a job that leaves the queue may have been barring others
        self.group_slots: list[int] = []  # one for each item of `same`
        self.in_use: dict[tuple[Any, ...], Lane] = {}
        self.spare: dict[Lane, list[Lane]] = {}
        self.probes: dict[Lane, Lane] = {}
        self.groups: dict[Any, list[Lane]] = {}
        self.timers: dict[Job, DelayEnd] = {}
        self.spare_timers: list[DelayEnd] = []
        self.next_delay = INFINITY  # of the job that `stage_of` was last asked about
        self.timer_order = order_of(Phase.ARRIVAL) - (1 << 40)  # just before the arrivals

    def lane_at(self, template: Lane, job: Job) -> Lane:
        """The one that the job joins, which is added if no job like it is waiting."""
        priority = job.priority if self.has_priority_rule else template.priority
        group = None if template.holds_batches or not self.group_slots else self.group_of(job)
        stage = self.stage_of(template, job, job.waited_by(self.station.system.now))
        self.set_timer(job)
        return self.lane_with((template, priority, group, stage))

    def probe(self, template: Lane, job: Job | None) -> Lane:
        """An empty lane with the teams that may take a job as it arrives.

        With no job, it is for one whose rules have yet to be worked out.
        """
        if not template.delays:
            return template
        lane = self.probes.get(template)
        if lane is None:
            lane = self.probes[template] = self.make_lane(template)
        waited = job.waited if job is not None and job.present else 0.0
        self.fit(lane, template, self.stage_of(template, job, waited))
        return lane

    def note_removal(self, lane: Lane, job: Job) -> None:
        """The job has left the queue."""
        if self.timers:
            self.cancel_timer(job)
        self.tidy(lane)
        if self.keeps_turns:
            self.station.call_dispatcher()

    def promote(self, job: Job, waited: float) -> None:
        """Moves a job that has waited so long to its next lane, where it keeps its place."""
        self.cancel_timer(job)
        if self.station.system.recording:
            self.station.system.record("overdue", self.station, job, None, waited)
        lane = job.lane
        stage = self.stage_of(lane.template, job, waited)
        self.set_timer(job)
        later = self.lane_with((lane.template, lane.address[1], lane.address[2], stage))
        lane.remove(job)
        later.adopt(job)
        job.lane = later
        self.tidy(lane)
        self.station.call_dispatcher()

    def group_of(self, job: Job) -> Any:
        """Its values of `same`."""
        values = []
        for slot in self.group_slots:
            values.append(job.slots[slot])
        return tuple(values)

    def stage_of(self, template: Lane, job: Job | None, waited: float) -> Any:
        """A bit for each delay that is over. It also sets `next_delay`."""
        stage: Any = 0
        bit: Any = 1
        self.next_delay = INFINITY
        for delay in template.delays:
            length = delay.ticks if job is None else delay.length_for(job)
            if is_less(waited, length):
                self.next_delay = min(self.next_delay, length)
            else:
                stage |= bit
            bit <<= 1
        return stage

    def set_timer(self, job: Job) -> None:
        """For the end of `next_delay`, if it has one."""
        if self.next_delay < INFINITY:
            system = self.station.system
            timer = self.spare_timers.pop() if self.spare_timers else DelayEnd(self)
            self.timers[job] = timer
            timer.job = job
            timer.waited = self.next_delay
            system.tickets += 1
            timer.order = self.timer_order + system.tickets
            since = job.since if job.waiting else system.now
            system.calendar.push(timer, max(system.now, since + (timer.waited - job.waited)))

    def cancel_timer(self, job: Job) -> None:
        """If it has one."""
        timer = self.timers.pop(job, None)
        if timer is not None:
            self.station.system.cancel(timer)
            timer.job = None
            self.spare_timers.append(timer)

    def lane_with(self, address: tuple[Any, ...]) -> Lane:
        """The one for this template, priority, group and stage."""
        lane = self.in_use.get(address)
        if lane is None:
            template, priority, group, stage = address
            spare = self.spare.setdefault(template, [])
            lane = self.in_use[address] = spare.pop() if spare else self.make_lane(template)
            self.fit(lane, template, stage)
            lane.priority = priority
            lane.address = address
            template.likenesses += 1
            insert_lane(self.station.lanes, lane)
            if group is not None:
                lane.peers = self.groups.setdefault(group, [])
                insert_lane(lane.peers, lane)
        return lane

    def fit(self, lane: Lane, template: Lane, stage: Any) -> None:
        """Makes an empty lane right for jobs at this stage of their wait."""
        if lane.stage != stage:
            lane.template = template
            lane.stage = stage
            lane.is_overdue = False
            closed = set()
            for delay in template.delays:
                if not stage & 1:
                    closed.update(delay.teams)
                elif not delay.teams:
                    lane.is_overdue = True
                stage >>= 1
            teams = []
            for team in template.teams:
                if team not in closed:
                    teams.append(team)
            lane.set_teams(teams)

    def tidy(self, lane: Lane) -> None:
        """Puts a lane by if its last job has gone."""
        if not lane.size:
            remove_lane(self.station.lanes, lane)
            if lane.peers is not None:
                remove_lane(lane.peers, lane)
                if not lane.peers:
                    del self.groups[lane.address[2]]
            del self.in_use[lane.address]
            lane.template.likenesses -= 1
            self.spare[lane.template].append(lane)


def first_below(lanes: list[Lane], priority: float) -> int:
    """The index of the first lane of a worse priority."""
    low, high = 0, len(lanes)
    while low < high:
        middle = (low + high) // 2
        if cast(Lane, lanes[middle]).priority > priority:
            high = middle
        else:
            low = middle + 1
    return low


def insert_lane(lanes: list[Lane], lane: Lane) -> None:
    """As the last of its priority."""
    lanes.insert(first_below(lanes, lane.priority), lane)


def remove_lane(lanes: list[Lane], lane: Lane) -> None:
    """It is looked for only within its priority."""
    index = first_below(lanes, lane.priority) - 1
    while lanes[index] is not lane:
        index -= 1
    del lanes[index]
