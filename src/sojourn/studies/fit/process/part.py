"""The process's place in a fit."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from sojourn.errors import plain
from sojourn.notes import Note
from sojourn.studies.fit.part import Evidence, FitPart
from sojourn.studies.fit.record import Fit


class ProcessPart(FitPart):
    """What joins the stations."""

    def fit(self, evidence: Evidence, fit: Fit) -> Fit:
        evidence.notes.extend(map(Note, _remarks(evidence)))
        return fit


def _remarks(evidence: Evidence) -> Iterator[str]:
    log, visits = evidence.log, evidence.log.visits
    if len(log.stations) > 1 and "case" not in log.columns:
        yield (
            "With no case id, each station gets its own arrivals and no routing. "
            f"Name one with {evidence.choices.spell('case')}."
        )
    transfers = visits.transfer[~np.isnan(visits.transfer)]
    if log.stations and transfers.size and (service := float(np.nanmean(visits.service))):
        if (overlaps := float(np.mean(transfers < -0.05 * service))) > 0.01:
            yield (
                f"{overlaps:.0%} of later visits begin before the one before ends. "
                "The model has them in turn."
            )
        if (between := float(transfers.clip(0).mean())) > 0.05 * service:
            yield (
                f"Cases spend a mean of {plain(between, 3)} between one visit and the next, which "
                "the model leaves out. Add a station with servers: inf for it, and check that no "
                "id is used for two cases."
            )
