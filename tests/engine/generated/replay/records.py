"""The ledger's own account of jobs, visits, services and servers."""

import math
from collections import Counter
from dataclasses import dataclass, field

from engine.generated.replay.wording import NodeKeys, Recorded, TeamKeys

TURNED_AWAY = ("drop", "balk")
CUT_SHORT = ("timeout", "displace")


def record(kind):
    return dataclass(eq=False, repr=False)(kind)


@record
class Traveller:
    """A job, or a part of one, from its making to its end."""

    label: str
    entered: float
    attributes: dict = field(default_factory=dict)
    visits: Counter = field(default_factory=Counter)
    holdings: list = field(default_factory=list)  # the pool and the station, for each unit
    total_wait: float = 0.0
    whole: "Traveller | None" = None  # while that still waits for it
    parts: list = field(default_factory=list)  # those still to come
    made: int = 0  # parts, at its latest fork
    came: int = 0
    stay: "Stay | None" = None
    passage: "Stay | None" = None  # its stay in the system
    reference: str | None = None
    cycle_began: float | None = None
    was_cut_short: bool = False
    diverted_to: set | None = None
    held_for: tuple | None = None  # where it is blocked on, and its role there

    def turn_up_at(self, name):
        assert self.diverted_to is None or name in self.diverted_to, f"{self.label} went astray"
        self.diverted_to = None

    def lacks_of(self, units):
        return Counter(units) - Counter(pool for pool, _ in self.holdings)


@record
class Stay:
    """One job at one node, or in the system."""

    job: Traveller
    job_class: str | None
    names: set  # the addresses that it counts towards
    arrived: float
    node: NodeKeys | None = None
    place: str | None = None  # the copy where it is now
    keys: dict = field(default_factory=dict)
    step: int = -1
    token: object = None
    backlog: float = 0.0
    crowd: int = 0
    start: float | None = None
    end: float | None = None
    left: float = math.inf
    outcome: str = "unfinished"
    target: str | None = None
    doing: str | None = None  # wait, setup, start or finish
    spent: Counter = field(default_factory=Counter)  # the time in each of those
    served: list = field(default_factory=list)  # (from, to, share of a server, addresses)
    is_orphan: bool = False
    had_its_units: bool = False  # the job that left it behind, which came back holding them
    priority: float = 0.0
    queued: tuple = ()  # when it joined the back of the queue
    at_head: bool = False
    remaining: float = -1.0
    patience: float = math.inf
    target_wait: float = 0.0
    given: dict = field(default_factory=dict)  # what each key could be, as it arrived
    service: "Service | None" = None
    server: "Server | None" = None
    server_name: str | None = None
    total_wait: float = 0.0  # in the system

    def __repr__(self):
        return f"{self.job.label}{'*' * self.is_orphan} at {self.place}"

    @property
    def waited(self):
        return self.backlog + self.spent["wait"]

    @property
    def has_started(self):
        return self.start is not None

    def names_now(self):
        return {self.place, self.node.name, f"{self.node.name}[{self.job_class}]"}

    def described(self, now):
        job = self.job
        known = {"visits": job.visits[self.node.name], "age": now - job.entered}
        return Recorded(
            **job.attributes,
            **({} if self.is_orphan else known),
            job_class=self.job_class,
            number=int(job.label.strip("#*").partition(".")[0]),
            step=self.step + 1,
            waited=self.waited,
        )


@record
class Service:
    """The work of one job, or of one batch."""

    stays: list
    charged: str | None  # the class that its server's time is charged to
    needs: set | None = None
    is_drawn: bool = False
    drawn: float = -1.0
    done: float = 0.0
    overhead: float = 0.0  # still to be paid for this turn
    turn_began: float = 0.0  # how much was done by then
    speed: float = 1.0
    teams: set = field(default_factory=set)

    def work(self, amount):
        paid = min(amount, self.overhead)
        self.overhead -= paid
        self.done += amount - paid

    def lose_work(self, how):
        if how in ("restart", "resample"):
            self.done = 0.0
        if how == "resample":
            self.is_drawn = False


@record
class Server:
    machine: object
    node: NodeKeys
    place: str
    team: TeamKeys
    on_duty: bool = False
    service: Service | None = None  # in hand: in set-up, in service, or waiting for a repair
    doing: str | None = None  # setup or start
    setup_ends: float = 0.0
    holding: list = field(default_factory=list)
    charged: str | None = None
    units: list = field(default_factory=list)
    away_until: float | None = None
    owes_time_away: bool = False
    stop: object = None  # the one in progress
    owed: list = field(default_factory=list)  # when each stop came due, and its item
    clocks: list = field(default_factory=list)
    previous: Recorded | None = None
    last_worked_on: Service | None = None
    idle_since: float | None = None
    rested: float | None = 0.0
    is_rest_known: bool = True

    def __repr__(self):
        return f"{self.place}/{self.team.name} {self.machine.number}"

    @property
    def state(self):
        if self.stop or self.away_until is not None:
            return "away"
        if self.holding:
            return "blocked"
        return {"start": "busy", "setup": "setup"}.get(self.doing, "idle")

    @property
    def is_free(self):
        return self.on_duty and self.state == "idle" and self.service is None

    @property
    def names(self):
        return {self.place, self.node.name, f"{self.node.name}/{self.team.name}"}
