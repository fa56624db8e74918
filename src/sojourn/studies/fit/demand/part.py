"""The demand's place in a fit."""

from __future__ import annotations

from dataclasses import replace

from sojourn.studies.fit.demand.arrivals import fit_sources
from sojourn.studies.fit.demand.text import source_lines
from sojourn.studies.fit.part import Evidence, FitPart, Sections
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.times.rounding import call
from sojourn.studies.fit.writer import ModelWriter


class DemandPart(FitPart):
    """Where and when jobs enter."""

    def fit(self, evidence: Evidence, fit: Fit) -> Fit:
        sources = fit_sources(evidence.log, evidence.grid, evidence.choices, evidence.notes)
        return replace(fit, sources=sources)

    def sections(self, writer: ModelWriter, fit: Fit) -> Sections:
        for source in fit.sources.values():
            yield "sources", source_lines(writer, source)
        if not fit.stations:
            mean = float(f"{0.5 / max(source.rates):.1g}")
            advice = (
                "    # The log has arrivals only. "
                "To serve them, remove the # from the next five lines, and edit."
            )
            station = "#    to: Service", "#stations:", "#  Service:", "#    servers: 1"
            yield "sources", [advice, *station, f"#    service: {call('exponential', mean=mean)}"]
