"""What a station's plan is made of: its teams and their skills, its stops, batches and slots."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from sojourn.errors import KeyPath
from sojourn.model.distributions.base import Continuous
from sojourn.model.distributions.composite import Clamped
from sojourn.model.distributions.user_defined import JobFunction
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.rules import LevelRule, Rule
from sojourn.model.timetable import Timetable

Units = tuple[tuple[str, float], ...]  # pools, and how many units of each
Supply = float | Timetable | LevelRule  # how many servers or units
Service = Input | JobFunction | Rule


def may_be_zero(time: Service) -> bool:
    """Whether a time of exactly 0 has a chance above 0."""
    if not isinstance(time, Input):
        return True
    parts = time.distribution.walk()
    has_atoms = any(
        isinstance(part, Clamped) or not (part.parts or isinstance(part, Continuous))
        for part in parts
    )
    return has_atoms and time.distribution.low <= 0


@dataclass(frozen=True)
class SkillPlan:
    """How a team serves one class."""

    rank: float = 1.0
    after: float | Rule = 0.0
    speed: float = 1.0


USUAL_SKILL = SkillPlan()


@dataclass(frozen=True)
class TeamPlan:
    """Identical servers. A station without named servers has one team, whose name is None."""

    name: str | None
    count: Supply = 1.0
    service: Service | None = None
    classes: frozenset[str] | None = None
    start_if: Rule | None = None  # it must hold as well as the visit's
    attributes: Mapping[str, float] = field(default_factory=dict)
    skills: Mapping[str, SkillPlan] = field(default_factory=dict)  # only the unusual ones

    def skill(self, job_class: str) -> SkillPlan:
        """For a class that it can serve."""
        return self.skills.get(job_class, USUAL_SKILL)

    def can_serve(self, job_class: str) -> bool:
        """A team that lists no classes serves them all."""
        return self.classes is None or job_class in self.classes


@dataclass(frozen=True, kw_only=True)
class BreakdownPlan:
    """One kind of stop, which holds for each server on its own.

    It has either `uptime`, or `every` and `first`.
    """

    path: KeyPath
    repair: Input
    clock: str
    job: str
    uptime: Input | None = None
    every: float | None = None
    first: float | None = None
    uses: Units = ()  # what the repair needs
    uses_one_of: tuple[str, ...] = ()
    priority: float = 0.0  # in the queue for those units

    @property
    def pools(self) -> tuple[str, ...]:
        """Every pool that a repair may take units of."""
        return tuple(dict.fromkeys([*dict(self.uses), *self.uses_one_of]))


@dataclass(frozen=True)
class BatchPlan:
    """Which jobs a server takes together, and for how long."""

    min: int
    max: int
    max_wait: float | Rule | None = None
    same: tuple[Rule, ...] = ()
    time: str | None = None  # it is left out only where the first job's time will do


@dataclass(frozen=True)
class SlotsPlan:
    """At most `count` services start in each period of length `every`."""

    count: Supply
    every: float
