"""Refuses a model that can't keep up with work that the real system got through."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping

import numpy as np

from sojourn.errors import OverloadedError, listing
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.validation import Plan
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.checking.observed import LOSSES, Observed, served_waits
from sojourn.studies.fit.checking.rule import FAR_OFF, FEWEST_OBSERVED, gap
from sojourn.studies.fit.checking.simulated import ModelRun
from sojourn.studies.fit.demand.periods import drains_later
from sojourn.studies.fit.part import Evidence, Missing
from sojourn.theory.loads.one_day import opening_loads

NEVER_IDLE = 0.99
# From an empty start, the last third of an overloaded queue's jobs wait five times the first's.
GROWTH = 2.0


def may_be_overloaded(plan: Plan) -> bool:
    """By theory alone, which is quick."""
    return any(load.verdict == "overloaded" for load in opening_loads(plan).loads)


def overloaded(run: ModelRun) -> list[str]:
    """The stations and pools that fall ever further behind. Rules may hide that from theory."""
    result = run.result

    def value(name: str, metric: str) -> float:
        return result.get(Address(name, metric), Estimate(None)).value or 0.0

    names = [note.subject for note in result.notes if note.kind == "overloaded" and note.subject]
    names += [
        name
        for name in result.of_kind("station", "pool")
        if value(name, "utilization") + value(name, "unavailable") > NEVER_IDLE
        and run.is_long
        and not any(value(name, metric) for metric in LOSSES)
    ]
    return list(dict.fromkeys(names))


def refuse_overload(
    evidence: Evidence, run: ModelRun, seen: Mapping[Address, Observed], missing: Iterable[Missing]
) -> None:
    """An overload stands only if the log had it too and never cleared it, or has no waits."""
    if run.fit.period.cohort:  # its backlog clears, and the verdict says if that takes too long
        return
    names = overloaded(run)
    if not drains_later(evidence.log):
        names = [name for name in names if _coped(name, evidence, run, seen)]
    if not names:
        return
    phrases = dict.fromkeys(own.phrase for own in missing if own.subject in (*names, SYSTEM))
    lacks = f" The model lacks {listing(phrases)}." if phrases else ""
    spell = evidence.choices.spell
    if evidence.choices.servers is not None:
        cure = f"Raise {spell('servers')}, or leave it out."
    else:
        cure = (
            "The service times may hold time that needs no server, or there were more servers than "
            f"the log shows. Check {spell('duration')}, {spell('start')} and {spell('server')}"
            + (f", or give {spell('servers')}." if len(evidence.at) == 1 else ".")
        )
    raise OverloadedError(
        f"not fit to plan with, so there is no model: it would be overloaded at "
        f"{listing(names, most=4)}, where the log kept up with its work.{lacks} {cure}"
    )


def _coped(name: str, evidence: Evidence, run: ModelRun, seen: Mapping[Address, Observed]) -> bool:
    """A pool has no rows of its own, so the whole log speaks for it."""
    address = Address(name, "wait") if name in evidence.at else Address(SYSTEM, "response")
    logged, figure = seen.get(address), run.figure(address)
    if logged and logged.size < FEWEST_OBSERVED and run.plan.flow.empties:
        return False  # a few jobs in a row are a burst, and have no load to speak of
    if (
        logged
        and figure
        and gap(figure.value or 0.0, logged.value, logged.floor) > math.log(FAR_OFF)
    ):
        return True
    waits = served_waits(evidence.at.get(name, evidence.log.visits))
    waits = waits[~np.isnan(waits)]
    # A backlog that is cleared at the end of a stretch is no fault, if the log had one too.
    if run.plan.flow.empties or len(waits) < 3:
        return False
    first, _, last = map(np.mean, np.array_split(waits, 3))
    return bool(last <= GROWTH * first)
