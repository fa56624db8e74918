"""Values that are worked out during a run, and what each kind of key lets them read."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from sojourn.errors import KeyPath
from sojourn.model.expressions.live.readings import NodeField, PoolField
from sojourn.model.expressions.live.terms import Reads, Term

T = TypeVar("T", bound=Term)

THE_JOB = Reads.VISIT | Reads.SERVED
THE_SERVER = Reads.SERVER | Reads.IDLE_FOR | Reads.PREVIOUS

AT_BIRTH = Reads.MOMENT | Reads.OWN
ON_ARRIVAL = Reads.MOMENT | Reads.VISIT | Reads.HERE
IN_SERVICE = ON_ARRIVAL | THE_SERVER
AFTER_SERVICE = ON_ARRIVAL | Reads.SERVER | Reads.IDLE_FOR
ON_LEAVING = ON_ARRIVAL | Reads.SERVED | Reads.SERVER
# A ranking is worked out for each candidate, so its draws could not stay paired.
RANKING_TARGETS = (ON_ARRIVAL | Reads.THERE) & ~Reads.DRAW
RANKING_MATCHES = IN_SERVICE & ~Reads.DRAW
GROUPING_JOBS = ON_ARRIVAL & ~Reads.DRAW
MEASURING_JOBS = (ON_ARRIVAL | Reads.SERVED) & ~Reads.DRAW
# These are asked again when what they read changes, so they read only what changes at an event.
WATCHING_STATION = Reads.STATE | Reads.HERE
WATCHING_JOB = (
    WATCHING_STATION | Reads.ATTRIBUTE | Reads.JOB | Reads.VISITS | Reads.SERVER | Reads.PREVIOUS
)
SETTING_LEVELS = Reads.VARIABLE | Reads.TIMETABLE

# What is not there to be read, away from a station.
NOT_AT_AN_ASSEMBLY = Reads.HERE | THE_SERVER
NOT_AT_A_JOIN = NOT_AT_AN_ASSEMBLY | Reads.WAITED
NOT_AT_AN_END = NOT_AT_A_JOIN | Reads.VISITS


@dataclass(frozen=True, eq=False)
class Rule:
    """A live expression or a Python function: it has either a `term` or a `function`.

    A function takes `(job, network)` if `has_job` and `(network)` if not, and perhaps `rng` after.
    """

    path: KeyPath
    text: str  # as it was written
    allowed: Reads  # what its key lets it read
    is_time: bool = False
    term: Term | None = None
    function: Callable[..., Any] | None = None

    @property
    def has_job(self) -> bool:
        """Whether it is worked out for a job."""
        return bool(self.allowed & THE_JOB)

    @property
    def reads(self) -> Reads:
        """The kinds of thing that it may read. A function may read all that its key allows."""
        return self.allowed if self.term is None else self.term.reads

    @property
    def named(self) -> list[str] | None:
        """The nodes and pools that it reads by name. None for a function that may read any."""
        if self.term is None and Reads.NODE in self.allowed:
            return None
        nodes = [reading.node for reading in self.leaves(NodeField) if reading.node is not None]
        return [*nodes, *(reading.pool for reading in self.leaves(PoolField))]

    def leaves(self, kind: type[T]) -> list[T]:
        """Its terms of one class. A function has none."""
        return [] if self.term is None else self.term.leaves(kind)


@dataclass(frozen=True, eq=False)
class LevelRule(Rule):
    """A number of servers or units, or a rate, that follows variables and timetables."""

    most: float = math.inf  # the limit past which it stops the run

    @property
    def long_run_mean(self) -> float:
        """NaN, since only a run can tell."""
        return math.nan


@dataclass(frozen=True)
class Assignment:
    """One entry of `assign`, or of a source's `attributes`."""

    name: str  # of the attribute, without `job.`, or of the variable
    is_attribute: bool
    value: Rule


def rules_in(value: object) -> Iterator[Rule]:
    """The rules that a key's value is or holds, leaving out those of the keys inside it."""
    if isinstance(value, Rule):
        yield value
    elif isinstance(value, tuple):
        yield from (each.value for each in value if isinstance(each, Assignment))
    elif isinstance(value, list):
        yield from (each for each in value if isinstance(each, Rule))
    else:
        arguments = (getattr(value, name, None) for name in ("least", "weight"))
        yield from (each for each in arguments if isinstance(each, Rule))
