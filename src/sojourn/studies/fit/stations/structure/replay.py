"""Sends a log's own jobs through a candidate, on the engine, and scores the waits that they get."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sojourn.engine.records import Happening
from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.model.distributions.base import Sequence
from sojourn.model.expressions.tree import PythonObject
from sojourn.model.network import Network
from sojourn.model.nodes import Source, Station
from sojourn.studies.fit.stations.patience import draw_patience
from sojourn.studies.fit.stations.structure import order
from sojourn.studies.fit.stations.structure.candidate import Crew, Structure
from sojourn.studies.fit.stations.structure.jobs import QueuedJobs
from sojourn.studies.fit.times.rounding import numbers
from sojourn.studies.trace.simulation import Simulation

NEGLIGIBLE = 0.001  # of a mean service time: a mean wait too short to tell candidates apart
MOST_INTERVALS = 20_000  # for which the servers keep their hours after an arrival


def column(values: Floats) -> PythonObject:
    """A `sequence` of these values. Writing them as an expression would cost more than the run."""
    return PythonObject(Sequence(np.asarray(values, dtype=np.float64)))


@dataclass(frozen=True)
class Waits:
    """What became of each job in the queue, in the log or in a replay."""

    wait: Floats
    served: Flags
    crew: Codes | None = None


@dataclass(frozen=True)
class Mismatch:
    """How far two sets of waits are apart. Each part runs from 0, for none, to 1."""

    by_job: float
    by_class: float  # between the distributions
    by_interval: float
    overall: float
    overtaking: float  # between the shares of the waiting that a later job passed

    @property
    def total(self) -> float:
        """What candidates are ranked by."""
        return self.by_job + self.by_class + self.by_interval + self.overall + self.overtaking


class StartsOnly(Simulation):
    """Notes only when and where each job starts, which is much quicker than a visit log."""

    def _start_recording(self, watch: Callable[[Happening], None] | None) -> None:
        system = self._system
        self.starts: list[tuple[int, float, str | None]] = []
        note = self.starts.append

        def record(kind: str, place: Any, job: Any, server: Any, detail: Any) -> None:
            if kind == "start":
                note((job.number, system.now, server.team.name))

        system.record_with(record)

    def finish(self) -> tuple[Codes, Floats, Codes]:
        """The index, the start and the team of each job that started."""
        with self._working():
            self._run.run(np.inf)
        jobs, times, teams = zip(*self.starts, strict=True) if self.starts else ((), (), ())
        crews = np.array([int(team[1:]) if team else 0 for team in teams], dtype=np.intp)
        return np.array(jobs, dtype=np.intp) - 1, np.array(times) / self._run.scale, crews


class Replayer:
    """What the log doesn't show is drawn, and every candidate gets the same draws."""

    def __init__(self, jobs: QueuedJobs, seed: int = 0) -> None:
        self.jobs = jobs
        self.scored = jobs.counts
        self.log = Waits(jobs.wait, jobs.served)
        self.runs = 0
        rng = np.random.default_rng(seed)
        self._seed = seed
        self._luck = dict(zip(("ring", "pause", "order"), rng.random((3, len(jobs))), strict=True))
        self._origin = float(jobs.joined[0])
        self._times = np.maximum.accumulate(self._ticks(jobs.joined - self._origin))
        self._work = self._ticks(jobs.end - self._origin) - self._ticks(jobs.left - self._origin)
        self._work = np.where(jobs.is_timed, self._work, self._ticks(_services(jobs, rng)))
        self._patience = None
        if not jobs.served.all():
            # Half a tick early, or one that gave up as a server came free would be served.
            patience = self._ticks(
                draw_patience(jobs.wait, jobs.served, jobs.job_class, rng)
            ) + np.where(jobs.served, 0.5, -0.5)
            self._patience = patience.clip(0, self._times[-1] + self._work.sum())

    def _ticks(self, times: Floats) -> Floats:
        return np.round(times / self.jobs.tick)

    def __call__(self, candidate: Structure) -> Waits:
        """The waits that the jobs get."""
        self.runs += 1
        rows, starts, crews = StartsOnly(self._network(candidate), seed=self._seed).finish()
        count = len(self.jobs)
        served, crew = np.zeros(count, dtype=bool), np.full(count, -1)
        wait = np.zeros(count) if self._patience is None else self._patience.copy()
        served[rows], crew[rows], wait[rows] = True, crews, starts - self._times[rows]
        return Waits(wait * self.jobs.tick, served, crew)

    def _network(self, candidate: Structure) -> Network:
        jobs, crews = self.jobs, candidate.crews
        source: dict[str, Any] = {"name": "Log", "times": column(self._times), "to": "Queue"}
        attributes = source["attributes"] = {}
        station: dict[str, Any] = {
            "name": "Queue",
            "service": column(self._work),
            "pick": candidate.pick,
        }
        classes: dict[str, Any] = {}
        if self._patience is not None:
            station["patience"] = column(self._patience)
        if candidate.ring is not None:
            ring = np.where(np.isnan(jobs.ring), self._drawn("ring", candidate.ring), jobs.ring)
            station["min_wait"] = column(self._ticks(ring))
        if candidate.pause is not None:
            station["unavailable"] = column(self._ticks(self._drawn("pause", candidate.pause)))
        if (places := order.places(candidate.order, jobs, self._luck["order"])) is not None:
            attributes["place"] = column(places)
            station["discipline"] = "least(job.place)"
        else:
            station["discipline"] = candidate.order.discipline
        if len(crews) == 1:
            station["servers"] = self._servers(crews[0], candidate)
        else:
            everything = np.unique(jobs.job_class)
            classes = {f"c{kind}": {} for kind in everything}
            attributes["kind"] = column(jobs.job_class.astype(np.float64))
            source["to"] = [
                {"if": f"job.kind == {kind}", "to": "Queue", "becomes": f"c{kind}"}
                for kind in everything[:-1]
            ] + [{"to": "Queue", "becomes": f"c{everything[-1]}"}]
            source["job_class"] = f"c{everything[0]}"
            station["servers"] = {
                f"t{number}": {
                    "count": self._servers(crew, candidate),
                    "classes": {
                        f"c{kind}": {"speed": crew.speed}
                        for kind in everything
                        if crew.classes is None or kind in crew.classes
                    },
                }
                for number, crew in enumerate(crews)
            }
        return Network(Source(**source), Station(**station), classes=classes)

    def _drawn(self, name: str, sample: Floats) -> Floats:
        return np.asarray(np.sort(sample)[(self._luck[name] * len(sample)).astype(np.intp)])

    @cached_property
    def _steps(self) -> Floats:
        """The start of each interval in which a job may be present, and the end of the last."""
        grid, every = self.jobs.grid, self.jobs.grid.period.every
        cells = np.unique((self.jobs.joined - grid.origin) // every)
        # A job may be kept waiting through a night, a weekend, or the weeks that a backlog takes.
        longest = int(min(2 * np.nanmax(self.jobs.wait, initial=0) / every, MOST_INTERVALS))
        reach = 1 if grid.day is None else grid.size + 1 + longest
        gaps = np.minimum(np.diff(cells, append=np.inf), reach + 1).astype(np.intp)
        cells = np.repeat(cells - np.cumsum(gaps) + gaps, gaps) + np.arange(gaps.sum())
        return np.asarray(grid.origin + cells * every)

    def _servers(self, crew: Crew, candidate: Structure) -> float | str:
        if len(crew.counts) == 1 and candidate.by_day is None:
            return float(crew.counts[0])
        grid = self.jobs.grid
        middles = self._steps + grid.period.every / 2
        counts = np.broadcast_to(crew.counts, grid.size)[grid.interval_of(middles)]
        if candidate.by_day is not None:
            rows = np.searchsorted(grid.edges[:, 0], middles, "right") - 1
            counts = np.floor(counts * candidate.by_day[rows.clip(0)] + 0.5)
        counts = np.append(counts[:-1], max(counts[-1], 1.0))  # so that every job is served
        changes = np.diff(counts, prepend=-1) != 0
        starts = self._ticks(self._steps - self._origin)[changes].clip(0)
        starts[0] = 0
        last = np.diff(starts, append=np.inf) > 0
        return f"timetable({numbers(counts[changes][last], 9)}, at={numbers(starts[last], 16)})"

    def totals(self, waits: Waits, power: float = 1.0) -> Floats:
        """The waits of the jobs that joined in each interval, each to this power, added up."""
        rows = self.scored
        return self.jobs.grid.count(self.jobs.joined[rows], waits.wait[rows].clip(0) ** power)

    def mismatch(self, waits: Waits, other: Waits | None = None) -> Mismatch:
        """Between these waits and the log's, or those of another replay."""
        other, rows = other or self.log, self.scored
        own, others, kinds = waits.wait[rows], other.wait[rows], self.jobs.job_class[rows]
        # Relative to both sides, so that a candidate gains nothing by predicting no wait.
        scale = own.sum() + others.sum() + NEGLIGIBLE * self.jobs.mean_service * max(len(own), 1)
        lift = kinds * max(own.max(initial=0), others.max(initial=0))  # sorts class by class
        apart = (
            own - others,
            np.sort(own + lift) - np.sort(others + lift),
            self.totals(waits) - self.totals(other),
        )
        by_job, by_class, by_interval = (float(np.abs(each).sum() / scale) for each in apart)
        overtaking = abs(self._overtaken(waits) - self._overtaken(other))
        overall = float(abs(own.sum() - others.sum()) / scale)
        return Mismatch(by_job, by_class, by_interval, overall, overtaking)

    def _overtaken(self, waits: Waits) -> float:
        rows = self.scored & waits.served
        starts = self.jobs.joined[rows] + waits.wait[rows]
        is_passed = np.minimum.accumulate(starts[::-1])[::-1] < starts - self.jobs.blur
        return float(is_passed.sum() / (np.sum(waits.wait[rows] > self.jobs.tick) + 30))


def _services(jobs: QueuedJobs, rng: np.random.Generator) -> Floats:
    """Each job's own service time, or else that of another of its class."""
    services, known = jobs.service.copy(), ~np.isnan(jobs.service)
    for kind in np.unique(jobs.job_class[~known]):
        own = jobs.job_class == kind
        donors = jobs.service[known & own if (known & own).any() else known]
        donors = donors if donors.size else np.array([jobs.mean_service])
        services[own & ~known] = rng.choice(donors, np.count_nonzero(own & ~known))
    return services
