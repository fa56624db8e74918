"""Where jobs go after a station, as shares of the visits that ended each way."""

from __future__ import annotations

import numpy as np
from scipy import stats

from sojourn.formats.logs.labels import BLANK, Codes, Labels, VisitOutcome
from sojourn.formats.logs.log import Log
from sojourn.formats.logs.visits import Visits
from sojourn.model.keys import EXIT
from sojourn.studies.fit.demand.variation import SIGNIFICANT
from sojourn.studies.fit.process.record import RoutingFit
from sojourn.studies.fit.stored import Shares
from sojourn.studies.fit.times import rounding


def fit_onward(visits: Visits, log: Log) -> RoutingFit:
    """The next station after each way of leaving. Jobs that balk go as those that give up do."""

    def targets(*outcomes: VisitOutcome) -> Shares:
        stations = visits.next_station[np.isin(visits.outcome, outcomes)]
        return rounding.shares(Labels(stations + 1, [EXIT, *log.stations]).counts())

    return RoutingFit(
        targets(VisitOutcome.SERVED),
        targets(VisitOutcome.ABANDONED, VisitOutcome.BALKED),
        targets(VisitOutcome.DROPPED),
    )


def fit_class_onward(visits: Visits, log: Log, has_own_routes: bool) -> RoutingFit:
    """`visits` are those of one class."""
    goes_on = visits.served & (visits.next_station != BLANK)
    changes = (visits.next_class != visits.job_class)[goes_on].any()
    becomes = (
        rounding.shares(Labels(visits.next_class[goes_on], log.classes).counts()) if changes else {}
    )
    own = fit_onward(visits, log) if has_own_routes else RoutingFit()
    return RoutingFit(own.to, own.on_abandon, own.on_drop, becomes)


def classes_part_ways(visits: Visits) -> bool:
    """Whether the next station depends on the class."""
    return _depends(visits.job_class[visits.served], visits.next_station[visits.served] + 1)


def _depends(first: Codes, second: Codes) -> bool:
    if not first.size:
        return False
    width = int(second.max()) + 1
    counts = np.bincount(first * width + second, minlength=(int(first.max()) + 1) * width)
    table = counts.reshape(-1, width)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    return min(table.shape) > 1 and bool(stats.chi2_contingency(table).pvalue < SIGNIFICANT)
