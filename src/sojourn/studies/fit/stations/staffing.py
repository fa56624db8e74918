"""A station's servers and its order of service, by the best evidence that the log gives."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

import numpy as np

from sojourn.formats.logs.labels import BLANK, VisitOutcome
from sojourn.formats.logs.log import Log
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.notes import Note
from sojourn.studies.fit.part import Evidence
from sojourn.studies.fit.stations.patience import rounding_of
from sojourn.studies.fit.stations.record import (
    CrewFit,
    DailyStaffing,
    OrderFit,
    ReplayFit,
    ServersFit,
    StationFit,
)
from sojourn.studies.fit.stations.structure import order, pauses, servers
from sojourn.studies.fit.stations.structure.candidate import Crew, Structure
from sojourn.studies.fit.stations.structure.jobs import QueuedJobs
from sojourn.studies.fit.stations.structure.replay import Replayer, Waits
from sojourn.studies.fit.stations.structure.search import GIVEN, MOST_REPLAYED, StructureSearch
from sojourn.studies.fit.times.durations import fit_times
from sojourn.studies.fit.times.service import server_speeds

# By how much a replay's mean wait and 90th percentile may miss: a share of them, or of a service.
NEAR, NEAR_IN_SERVICES = 0.2, 0.02


@dataclass(frozen=True)
class Workings:
    """How a station was found to work, and how well that replays."""

    staffing: ServersFit
    order: OrderFit = field(default_factory=OrderFit)
    replay: ReplayFit | None = None


def fit_workings(visits: Visits, name: str, evidence: Evidence) -> Workings:
    """`visits` are those to this station."""
    log, given = evidence.log, evidence.choices.servers
    if not (visits.service > 0).any():
        if given is not None:
            return Workings(ServersFit([given], GIVEN))
        return Workings(ServersFit([math.inf], "the log has no service here"))
    jobs = QueuedJobs.of(visits, evidence.grid, log.resolution)
    if not jobs.is_timed.any():
        staffing = _without_starts(visits, name, evidence)
        if staffing.servers == [math.inf]:
            return Workings(staffing)
        # This one replay stands for the log's waits, and a sample may miss its worst burst.
        replay = Replayer(jobs.sample(4 * MOST_REPLAYED).untied(log.resolution))
        waits = replay(Structure(staffing.basis, (Crew(np.array(staffing.servers, dtype=float)),)))
        return Workings(staffing, replay=_replay_fit(replay, waits))
    search = StructureSearch(jobs, log.day / 24 if log.day else math.inf, given)
    speeds = server_speeds(visits, log, evidence.grid) if search.uses_names else None
    best = search.best(speeds)
    staffing = _servers_fit(best.candidate, search, log, speeds)
    if not jobs.counts.any() and given is None:
        staffing = replace(staffing, unknown="the log has no waits")
    if given is None and not (visits.outcome == VisitOutcome.DROPPED).any():
        _remark_on_no_queue(best.candidate, jobs, name, evidence.notes)
    found = order.named(best.candidate.order, log.classes, log.priority_names)
    found = replace(found, is_seen=order.is_contested(search.replay.jobs, search.contests))
    return Workings(staffing, found, _replay_fit(search.replay, best.waits))


def refit_workings(visits: Visits, earlier: StationFit, evidence: Evidence) -> Workings:
    """For other days of the same log. Spliced days overlap, so they are not replayed."""
    staffing = earlier.staffing
    if staffing.ring and (visits.service > 0).any():
        jobs = QueuedJobs.of(visits, evidence.grid, evidence.log.resolution).sample(MOST_REPLAYED)
        ring = pauses.logged_ring_times(jobs)
        if (ring := pauses.ring_times(jobs) if ring is None else ring) is not None:
            staffing = replace(staffing, ring=fit_times(ring))
    return Workings(staffing, earlier.order)


def _without_starts(visits: Visits, name: str, evidence: Evidence) -> ServersFit:
    grid, choices = evidence.grid, evidence.choices
    if choices.servers is not None:
        return ServersFit([choices.servers], GIVEN)
    if "service" not in evidence.log.observed:
        note = (
            f"The log has no starts, so service at {name} includes any waiting, and servers are "
            "unlimited."
        )
        evidence.notes.append(Note(note, subject=name))
        unknown = "the log doesn't show how much of a stay is waiting"
        return ServersFit([math.inf], "the log shows only whole stays", unknown=unknown)
    unknown = "the log doesn't show the queue, so the number of servers is a guess"
    if (visits.server != BLANK).any():
        counts = servers.named_by_interval(visits, grid)
        # Names that couldn't have done the work one job at a time are machines that take several.
        at_once = 1
        if np.sum(counts * grid.exposure) <= len(visits) * np.nanmean(visits.service):
            at_once = math.ceil(servers.assumed(visits, grid) / counts.max())
        basis = "different servers named in each interval"
        return ServersFit((counts * at_once).tolist(), basis, at_once=at_once, unknown=unknown)
    note = (
        f"The log doesn't show how many servers {name} has, so the model's number is assumed. "
        f"Set it in the model, or give {choices.spell('servers')}."
    )
    evidence.notes.append(Note(note, subject=name))
    basis = f"ASSUMED: enough to be {servers.ASSUMED_UTILIZATION:.0%} busy in the busiest interval"
    return ServersFit([servers.assumed(visits, grid)], basis, unknown=unknown)


def _remark_on_no_queue(found: Structure, jobs: QueuedJobs, name: str, notes: list[Note]) -> None:
    if found.counts.max() == math.inf:
        most = jobs.busy.open_at(jobs.busy.starts).max(initial=1)
        note = (
            f"No queue is seen at {name}, so its servers are unlimited. "
            f"At most {most:.0f} were busy at once."
        )
        notes.append(Note(note, subject=name))
    elif not (jobs.wait > 0).any():
        note = f"No queue is seen at {name}, so it may have had more servers than it ever needed."
        notes.append(Note(note, subject=name))


def _servers_fit(
    found: Structure, search: StructureSearch, log: Log, speeds: Floats | None
) -> ServersFit:
    is_split = len(found.crews) > 1
    missing = []
    if search.can_serve is not None and all(crew.classes is None for crew in found.crews):
        missing.append("which servers take which classes")
    if speeds is not None and all(crew.speed == 1 for crew in found.crews):
        missing.append("servers of different speeds")
    return ServersFit(
        found.counts.tolist(),
        found.basis,
        None if found.pause is None else fit_times(found.pause),
        None if found.ring is None else fit_times(found.ring),
        _crews(found.crews, search.jobs, log) if is_split else [],
        found.pick,
        search.at_once,
        _daily(found, search.jobs),
        missing,
    )


def _crews(crews: tuple[Crew, ...], jobs: QueuedJobs, log: Log) -> list[CrewFit]:
    present, found = np.unique(jobs.job_class), []
    for number, crew in enumerate(crews, 1):
        assert crew.members is not None
        members = sorted(log.servers[code] for code in crew.members)
        codes = present if crew.classes is None else np.intersect1d(crew.classes, present)
        classes = [log.classes[code] for code in codes] if len(codes) < len(present) else None
        counts = crew.counts.astype(int).tolist()
        found.append(CrewFit(f"Team{number}", members, counts, classes, crew.speed))
    return found


def _daily(found: Structure, jobs: QueuedJobs) -> DailyStaffing | None:
    if found.by_day is None:
        return None
    rows = np.unique(jobs.grid.row_of(jobs.joined))
    factors, days = np.unique(found.by_day[rows[rows >= 0]].round(3), return_counts=True)
    return DailyStaffing(factors.tolist(), (days / days.sum()).tolist(), found.follows)


def _replay_fit(replay: Replayer, waits: Waits) -> ReplayFit:
    has_waits = bool(replay.scored.any())
    rows = replay.scored if has_waits else np.ones(len(replay.jobs), dtype=bool)

    def figures(own: Waits) -> tuple[float, float, float]:
        served = own.wait[rows & own.served].clip(0)
        served = served if served.size else np.zeros(1)
        p90 = np.percentile(served, 90, method="inverted_cdf")
        return float(served.mean()), float(p90), float(1 - own.served[rows].mean())

    wait, p90, abandoned = figures(waits)
    jobs = int(rows.sum())
    found = ReplayFit(jobs, replay.runs, None, wait, None, p90, None, abandoned, None, None)
    if not has_waits:
        return found
    logged, slack = figures(replay.log), NEAR_IN_SERVICES * replay.jobs.mean_service
    # A percentile of rounded waits is out by up to a step.
    slacks = slack, slack + rounding_of(replay.jobs.wait)
    pairs = zip((wait, p90), logged, slacks, strict=False)
    return replace(
        found,
        wait=logged[0],
        wait_p90=logged[1],
        abandoned=logged[2],
        error=replay.mismatch(waits).by_job,
        reproduces=all(abs(own - other) <= NEAR * other + spare for own, other, spare in pairs),
    )
