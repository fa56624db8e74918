"""From a log to a model, with no file and no simulation, so that it can be done again on a part."""

from __future__ import annotations

from dataclasses import replace

from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.log import Log
from sojourn.formats.model_file import from_text
from sojourn.notes import Note
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.fit.demand.part import DemandPart
from sojourn.studies.fit.demand.periods import make_grid
from sojourn.studies.fit.model_text import model_text
from sojourn.studies.fit.part import Evidence
from sojourn.studies.fit.process.part import JoiningPart, ProcessPart
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.part import StationsPart

PARTS = DemandPart(), ProcessPart(), StationsPart(), JoiningPart()


def evidence_in(log: Log, choices: Choices, notes: list[Note]) -> Evidence:
    """The log as the parts want it, cut into intervals."""
    for part in PARTS:
        log = part.prepare(log, choices, notes)
    return Evidence(log, make_grid(log, choices, notes), choices, notes)


def fit_model(evidence: Evidence, name: str) -> Fit:
    """Each part's findings, and the model that they make. `name` is the log's."""
    log = evidence.log
    fit = Fit(
        log=name,
        columns=log.columns,
        column_uses=log.uses,
        rows=log.rows,
        left_out=log.left_out,
        outcomes=log.outcomes,
        time_unit=log.unit,
        period=evidence.grid.period,
        classes=evidence.classes,
        sources={},
        stations={},
        notes=evidence.notes,
        stored_model=ModelCopy(None),  # it is written from the rest
    )
    for part in PARTS:
        fit = part.fit(evidence, fit)
    text = model_text(fit, evidence, PARTS)
    return replace(fit, text=text, stored_model=ModelCopy(from_text(text)))
