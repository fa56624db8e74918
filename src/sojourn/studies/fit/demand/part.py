"""The demand's place in a fit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.log import Log
from sojourn.model.keys import SYSTEM
from sojourn.notes import Note
from sojourn.studies.fit.demand.arrivals import fit_sources
from sojourn.studies.fit.demand.days import LEAST_BUSYNESS, busy_days
from sojourn.studies.fit.demand.rushes import with_short_rushes
from sojourn.studies.fit.demand.text import source_lines
from sojourn.studies.fit.part import Evidence, FitPart, Missing, Sections
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.times.formula import with_service
from sojourn.studies.fit.times.rounding import call
from sojourn.studies.fit.writer import ModelWriter


class DemandPart(FitPart):
    """Where and when jobs enter."""

    def prepare(self, log: Log, choices: Choices, notes: list[Note]) -> Log:
        return with_short_rushes(with_service(log, choices), notes)

    def fit(self, evidence: Evidence, fit: Fit) -> Fit:
        earlier = evidence.earlier.sources if evidence.earlier else None
        sources = fit_sources(evidence.log, evidence.grid, evidence.choices, earlier)
        period, sd = fit.period, max(sources.values(), key=lambda own: own.count).day_sd
        if (days := period.busyness) and sd is not None:
            days = busy_days(sd, days.factors, days.drifts) if sd > LEAST_BUSYNESS else None
            period = replace(period, busyness=days)
        return replace(fit, sources=sources, period=period)

    def missing(self, fit: Fit) -> Iterator[Missing]:
        phrases = [phrase for source in fit.sources.values() for phrase in source.missing]
        if fit.period.busyness and fit.period.busyness.drifts:
            phrases.append("a trend or a season in the days' volumes")
        for name, station in fit.stations.items():
            own = station.service_rule.missing if station.service_rule else []
            yield from (Missing(name, phrase) for phrase in own)
        yield from (Missing(SYSTEM, phrase) for phrase in dict.fromkeys(phrases))

    def sections(self, writer: ModelWriter, fit: Fit) -> Sections:
        for source in fit.sources.values():
            yield "sources", list(source_lines(writer, source))
        yield from writer.sections()
        if not fit.stations:
            mean = float(f"{0.5 / max(source.rates):.1g}")
            advice = (
                "    # The log has arrivals only. "
                "To serve them, remove the # from the next five lines, and edit."
            )
            station = "#    to: Service", "#stations:", "#  Service:", "#    servers: 1"
            yield "sources", [advice, *station, f"#    service: {call('exponential', mean=mean)}"]
