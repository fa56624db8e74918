"""Everything that the log shows about one station."""

from __future__ import annotations

import math

import numpy as np

from sojourn.errors import plain
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.labels import Labels, VisitOutcome
from sojourn.formats.logs.log import Log
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.notes import Note
from sojourn.studies.fit.demand.periods import Grid
from sojourn.studies.fit.process import routing
from sojourn.studies.fit.process.record import RoutingFit
from sojourn.studies.fit.stations.patience import MOST_AT_ONCE, fit_patience
from sojourn.studies.fit.stations.record import ClassFit, PatienceFit, ServersFit, StationFit
from sojourn.studies.fit.stations.servers import Spans, fit_staffing
from sojourn.studies.fit.times.durations import fit_times

FEWEST_FOR_A_CLASS = 20
STANDARD_ERRORS = 4  # by which a class's patience must differ to be its own
FEW_SERVED = 30


def fit_station(
    visits: Visits, name: str, log: Log, grid: Grid, choices: Choices, notes: list[Note]
) -> StationFit:
    """`visits` are those to this station."""
    service, patience = fit_times(visits.service), fit_patience(visits)
    if service is None:
        notes.append(
            Note(f"No job has a service time at {name}, so the model gives it 0.", subject=name)
        )
    elif service.count < FEW_SERVED:
        notes.append(
            Note(
                f"Only {service.count} service times at {name} are known, so its figures are "
                "rough.",
                subject=name,
            )
        )
    _remark_on_patience(visits, name, patience, log, choices, notes)
    staffing = fit_staffing(visits, name, log, grid, choices, notes)
    waits = visits.wait[visits.served & ~np.isnan(visits.wait)]
    return StationFit(
        name,
        Labels(visits.outcome, [outcome.name.lower() for outcome in VisitOutcome]).counts(),
        float(waits.mean()) if waits.size else None,
        service,
        patience,
        staffing,
        _capacity(visits, staffing),
        _balking(visits),
        routing.fit_onward(visits, log),
        _per_class(visits, patience, log),
    )


def _per_class(visits: Visits, shared: PatienceFit | None, log: Log) -> dict[str, ClassFit]:
    found = {}
    present = np.unique(visits.job_class) if log.classes else np.empty(0, dtype=np.intp)
    has_own_routes = len(present) > 1 and routing.classes_part_ways(visits)
    for index in present:
        own = visits.where(visits.job_class == index)
        is_enough = (
            len(present) > 1 and np.count_nonzero(~np.isnan(own.service)) >= FEWEST_FOR_A_CLASS
        )
        service = fit_times(own.service) if is_enough else None
        patience = (
            fit_patience(own) if shared and len(present) > 1 and _is_unlike(own, shared) else None
        )
        onward = routing.fit_class_onward(own, log, has_own_routes)
        if service or patience or onward != RoutingFit():
            found[log.classes[index]] = ClassFit(service, patience, onward)
    return found


def _is_unlike(own: Visits, shared: PatienceFit) -> bool:
    """Whether the class gives up more or less often than its waiting would lead one to expect."""
    seen, expected = np.count_nonzero(own.abandoned), np.nansum(own.wait) / shared.mean
    return bool(
        seen >= FEWEST_FOR_A_CLASS and abs(seen - expected) > STANDARD_ERRORS * math.sqrt(expected)
    )


def _remark_on_patience(
    visits: Visits,
    name: str,
    patience: PatienceFit | None,
    log: Log,
    choices: Choices,
    notes: list[Note],
) -> None:
    if patience is None:
        if visits.abandoned.any():
            notes.append(
                Note(
                    f"Jobs gave up at {name}, but the log doesn't say after how long, so the "
                    f"model has no patience. Name their waits with {choices.spell('wait')}.",
                    subject=name,
                )
            )
        return
    at_once = int(np.count_nonzero(visits.abandoned & (visits.wait == 0)))
    if MOST_AT_ONCE * patience.abandoned < at_once < patience.abandoned:
        without = plain(patience.total_wait / (patience.abandoned - at_once), 5)
        note = (
            f"At {name}, {at_once:,} gave up with no wait at all. "
            f"Without them, mean patience is {without}."
        )
        if {"outcome", "wait"} <= set(log.columns):
            condition = (
                f"{log.columns['outcome']}={next(iter(log.outcomes))} or {log.columns['wait']}>0"
            )
            note += (
                f" To leave them out, give a condition such as {choices.spell('where', condition)}."
            )
        notes.append(Note(note, subject=name))


def _found_by(arrivals: Floats, starts: Floats, ends: Floats) -> Floats:
    return Spans.of(starts, ends).open_at(arrivals)


def _capacity(visits: Visits, staffing: ServersFit) -> int | None:
    """How many were there when jobs were turned away."""
    dropped = visits.arrival[visits.outcome == VisitOutcome.DROPPED]
    if not dropped.size or np.isnan(visits.end).all():
        return None
    servers = (
        staffing.servers[0] if len(staffing.servers) == 1 and staffing.servers[0] < math.inf else 1
    )
    return round(max(float(np.median(_found_by(dropped, visits.arrival, visits.end))), servers))


def _balking(visits: Visits) -> dict[int, float]:
    """The share who refused to join, for each length of queue that enough jobs met."""
    balked = visits.outcome == VisitOutcome.BALKED
    if not balked.any():
        return {}
    rows = balked | (visits.wait > 0)
    lengths = (
        _found_by(visits.arrival[rows], visits.arrival, visits.arrival + visits.wait)
        - ~balked[rows]
    )
    lengths = lengths.clip(0).astype(np.intp)
    met, refused = np.bincount(lengths), np.bincount(lengths, balked[rows])
    first = int(np.argmax(refused > 0))
    chances = {
        n: round(refused[n] / met[n], 3)
        for n in range(first, len(met))
        if met[n] >= FEW_SERVED or n == first
    }
    return {n: float(chance) for n, chance in chances.items()}
