"""Everything that the log shows about one station."""

from __future__ import annotations

import numpy as np

from sojourn.formats.logs.labels import Labels, VisitOutcome
from sojourn.formats.logs.log import Log
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.notes import Note
from sojourn.studies.fit.part import Evidence
from sojourn.studies.fit.process import routing
from sojourn.studies.fit.process.record import RoutingFit
from sojourn.studies.fit.stations import admission
from sojourn.studies.fit.stations.patience import fit_patience
from sojourn.studies.fit.stations.record import ClassFit, PatienceFit, ServersFit, StationFit
from sojourn.studies.fit.stations.staffing import Workings, fit_workings, refit_workings
from sojourn.studies.fit.stations.unseen_waits import with_likely_waits
from sojourn.studies.fit.times.record import ServiceFit
from sojourn.studies.fit.times.service import fit_service

FEWEST_FOR_A_CLASS = 20
STANDARD_ERRORS = 4  # by which a class's patience must differ to be its own
FEW_SERVED = 30


def fit_station(
    visits: Visits, name: str, evidence: Evidence, staffing: ServersFit | None = None
) -> StationFit:
    """`visits` are those to this station. With `staffing`, its structure is not looked for."""
    log, grid = evidence.log, evidence.grid
    earlier = evidence.earlier.stations.get(name) if evidence.earlier else None
    if staffing is not None:
        workings = Workings(staffing)
    elif earlier and not (evidence.is_forecast and earlier.staffing.servers[1:]):
        workings = refit_workings(visits, earlier, evidence)
    else:
        workings = fit_workings(visits, name, evidence)
    staffing = workings.staffing
    like = earlier.service_rule if earlier else None
    service = fit_service(visits, log, grid, _speeds(visits, staffing, log), like=like)
    hang_ups = admission.fit_hang_ups(visits, staffing, grid)
    stayed = admission.without_hang_ups(visits, hang_ups)
    if likely := with_likely_waits(stayed):
        stayed = likely
        text = (
            f"The log has no waits for those who gave up at {name}. They are estimated from the "
            "waits of the jobs around them."
        )
        evidence.notes.append(Note(text, subject=name))
    patience = fit_patience(stayed, earlier.patience if earlier else None)
    _remark(name, service, stayed.abandoned.any() and not patience, evidence)
    waits = visits.wait[visits.served & ~np.isnan(visits.wait)]
    return StationFit(
        name,
        Labels(visits.outcome, [outcome.name.lower() for outcome in VisitOutcome]).counts(),
        float(waits.mean()) if waits.size else None,
        service.times if service else None,
        patience,
        staffing,
        earlier.capacity if earlier else admission.fit_capacity(visits, staffing),
        earlier.balk if earlier else admission.fit_balking(visits),
        routing.fit_onward(visits, log),
        _per_class(visits, service, _own_patience(stayed, patience, log, earlier), log),
        service,
        hang_ups,
        workings.order,
        workings.replay,
    )


def _speeds(visits: Visits, staffing: ServersFit, log: Log) -> Floats | None:
    """The speed that the model gives each visit's server."""
    speeds = {member: crew.speed for crew in staffing.crews for member in crew.members}
    if set(speeds.values()) <= {1.0}:
        return None
    return np.array([*(speeds.get(name, 1.0) for name in log.servers), 1.0])[visits.server]


def _own_patience(
    visits: Visits, shared: PatienceFit | None, log: Log, earlier: StationFit | None
) -> dict[int, PatienceFit | None]:
    """By class. If one gives up more or less often than its waits explain, all get their own."""
    if shared is None or not np.ptp(visits.job_class) or shared.family == "constant":
        return {}
    likes: dict[int, PatienceFit | None] = {}
    if earlier:
        owners = earlier.per_class.items()
        likes = {log.classes.index(name): own.patience for name, own in owners if own.patience}
    else:
        seen = np.bincount(visits.job_class, visits.abandoned & ~np.isnan(visits.wait))
        expected = np.bincount(visits.job_class, np.nan_to_num(visits.wait)) / shared.mean
        is_unlike = np.abs(seen - expected) > STANDARD_ERRORS * np.sqrt(expected + 1)
        if is_unlike.any():
            likes = dict.fromkeys(np.flatnonzero(is_unlike | (seen >= FEWEST_FOR_A_CLASS)).tolist())
    return {
        kind: fit_patience(visits.where(visits.job_class == kind), like)
        for kind, like in likes.items()
    }


def _per_class(
    visits: Visits, service: ServiceFit | None, patience: dict[int, PatienceFit | None], log: Log
) -> dict[str, ClassFit]:
    found = {}
    present = np.unique(visits.job_class) if log.classes else np.empty(0, dtype=np.intp)
    has_own_routes = len(present) > 1 and routing.classes_part_ways(visits)
    for index in present:
        name = log.classes[index]
        own = ClassFit(
            service.per_class.get(name) if service else None,
            patience.get(index),
            routing.fit_class_onward(visits.where(visits.job_class == index), log, has_own_routes),
        )
        if own.service or own.patience or own.onward != RoutingFit():
            found[name] = own
    return found


def _remark(name: str, service: ServiceFit | None, lacks_waits: object, evidence: Evidence) -> None:
    notes = []
    if service is None:
        notes.append(f"No job has a service time at {name}, so the model gives it 0.")
    elif (count := service.times.count) < FEW_SERVED:
        notes.append(f"Only {count} service times at {name} are known, so its figures are rough.")
    if lacks_waits:
        notes.append(
            f"Jobs gave up at {name}, but the log doesn't say after how long, so the model has no "
            f"patience. Name their waits with {evidence.choices.spell('wait')}."
        )
    evidence.notes.extend(Note(note, subject=name) for note in notes)
