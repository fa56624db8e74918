"""What the entry of a metric can say. The entries themselves are in `metrics`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sojourn.engine.fields import FIELDS, MEASURE_FIELDS
from sojourn.model.distributions.base import Floats
from sojourn.statistics.measuring.subjects import Feature, Subject

Unit = Literal["count", "time", "share", "rate", "level"]
Listed = Literal[
    "detail",  # the terminal's table of one station, one join or the system
    "row",  # the terminal's tables that have a row for each subject
    "interval",  # the terminal's table by interval
    "table",  # the tables of a report, a notebook and the studio
    "chart",  # a report's charts over time
    "main",  # what sweep and compare show, unless they are asked for other metrics
    "headline",  # what their reports lead with
]

_COLUMNS = {name: index for index, name in enumerate(FIELDS)}


class NamedUnit(str):
    """A measure's unit. As a kind of quantity it is a level, and `name` is the user's word."""

    name: str

    def __new__(cls, name: str) -> NamedUnit:
        unit = super().__new__(cls, "level")
        unit.name = name
        return unit

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return NamedUnit, (self.name,)


def measure_fields(measure: int) -> slice:
    """Where the fields of the measure with this number stand in the totals: after all others."""
    first = len(FIELDS) + measure * len(MEASURE_FIELDS)
    return slice(first, first + len(MEASURE_FIELDS))


class Totals:
    """Each field of the engine's tallies by name, added up for each subject.

    The fields of a measure are those of the one with the number `measure`.
    """

    def __init__(self, values: Floats, measure: int = 0) -> None:
        self._values = values
        self._measure = measure

    def __getattr__(self, field: str) -> Floats:
        if field in MEASURE_FIELDS:
            return self._values[..., measure_fields(self._measure)][
                ..., MEASURE_FIELDS.index(field)
            ]
        if field not in _COLUMNS:
            raise AttributeError(field)
        found = vars(self)[field] = self._values[..., _COLUMNS[field]]  # so it is looked up once
        return found

    @cached_property
    def offered(self) -> Floats:
        """The jobs that came, whether or not they were admitted."""
        return self.arrivals + self.dropped + self.balked

    @property
    def unfinished(self) -> Floats:
        """The arrivals that had not left, in any way, when the run ended."""
        gone = self.served + self.abandoned + self.cut_short + self.lost + self.merged
        return (self.arrivals - gone).clip(0)

    @property
    def cut_short(self) -> Floats:
        """The visits that a timeout or an interruption ended."""
        return self.timed_out + self.interrupted

    @property
    def occupied(self) -> Floats:
        """The server time that went on jobs: in service, or in setting up for it."""
        return self.busy + self.setup


Amount = Callable[[Totals], Floats]


class Shown:
    """One place in which a metric appears without being asked for.

    Smaller ranks come first. With no `kinds`, it holds for every kind of subject that has the
    metric. Any `percentiles` follow the mean.
    """

    def __init__(self, where: Listed, rank: int, *kinds: str, percentiles: tuple[float, ...] = ()):
        self.where, self.rank, self.kinds, self.percentiles = where, rank, kinds, percentiles


@dataclass(frozen=True)
class Metric:
    """A ratio of sums over replications, sum(amount) / sum(per), and how to speak of it.

    With no `per`, it is the mean of the amount.
    """

    name: str
    title: str  # for a heading
    unit: Unit
    meaning: str
    kinds: frozenset[str]  # of subject, as in `Subject.role`
    amount: Amount  # from the fields in engine/fields.py
    per: Amount | None = None
    said: str = ""  # for a sentence, where the title won't do
    better: Literal["lower", "higher"] | None = "lower"  # None where neither is
    shown: tuple[Shown, ...] = ()
    needs: Feature | None = None  # it is reported only for subjects with this feature
    # Without this feature a 0 is certain; with it, it may be luck.
    arises_from: Feature | Literal["never"] = "jobs"
    is_duration: bool = False  # whether the amount adds up times, as opposed to counting jobs
    percentiles_of: str = ""  # what to call one job's time, if the engine keeps a histogram of it
    by_interval: bool = False  # whether `every` reports it too, so that `staff` can aim at it
    is_maximum: bool = False  # whether the amount is a replication's largest, and not a sum
    by_class: bool = True  # whether a subject that is one class has it
    counts_kits: bool = False  # so that a class which is built into kits doesn't have it
    # The jobs that it is about, if losing the others makes it look better.
    covers: Literal["started", "served", "present"] | None = None
    # What must be over before a job counts, so that a job that is cut off is left out.
    known_after: Literal["wait", "stay"] | None = None
    falls_short_by: tuple[Feature, ...] = ()  # what can keep a share from being exactly 1
    # The ways of going unserved that make it worse: `unfinished`, and the features for losses.
    counts_losses: tuple[str, ...] = ()
    overlooks: tuple[Feature, ...] = ()  # those that make it better, even with no `covers`
    sees_other_nodes: bool = False  # whether it counts those losses at other nodes too

    @property
    def phrase(self) -> str:
        """For a sentence, such as "the average wait"."""
        return self.said or f"the {self.title.lower()}"

    def applies_to(self, subject: Subject) -> bool:
        """Whether the subject has it."""
        if subject.job_class is not None and (
            not self.by_class or (self.counts_kits and "merge" in subject.features)
        ):
            return False
        return subject.role in self.kinds and (self.needs is None or self.needs in subject.features)

    @property
    def has_percentiles(self) -> bool:
        """Whether addresses such as wait_p95 exist for it."""
        return bool(self.percentiles_of)
