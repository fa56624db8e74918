"""The process's place in a fit: before the stations, and again after them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.log import Log
from sojourn.model.keys import SYSTEM
from sojourn.notes import Note
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.part import Evidence, FitPart, Missing, Sections
from sojourn.studies.fit.process import discovery, text
from sojourn.studies.fit.process.joining import joined
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.writer import ModelWriter


class ProcessPart(FitPart):
    """Finds what lies between the stations, and the staff whom they share."""

    def prepare(self, log: Log, choices: Choices, notes: list[Note]) -> Log:
        if len(log.stations) > 1 and "case" not in log.columns:
            notes.append(
                Note(
                    "With no case id, each station gets its own arrivals and no routing. "
                    f"Name one with {choices.spell('case')}."
                )
            )
        return discovery.prepared(log, notes) if discovery.is_process(log) else log

    def fit(self, evidence: Evidence, fit: Fit) -> Fit:
        log = evidence.log
        if not discovery.is_process(log):
            return fit
        if evidence.earlier:
            return replace(fit, process=discovery.refitted(log, evidence.earlier.process))
        process = discovery.discover(log, evidence.grid, list(fit.sources))
        if evidence.choices.servers is not None:
            process = replace(process, teams={}, staffed={}, priorities={})
        return replace(fit, process=process)

    def missing(self, fit: Fit) -> Iterator[Missing]:
        return (Missing(*each) for each in fit.process.missing)

    def stand_ins(self, fit: Fit) -> dict[Address, list[tuple[float, Address]]]:
        process, found = fit.process, dict[Address, list[tuple[float, Address]]]()
        for name, delay in process.delays.items():
            if not delay.share:
                continue
            part = delay.share, Address(name, "response")
            for own in (Address(delay.to, metric) for metric in ("wait", "response")):
                found.setdefault(own, [(1.0, own)]).append(part)
            # Percentiles and shares of two stations don't add up.
            others = [Address(delay.to, "wait", 90), Address(delay.to, "waited_fraction")]
            others += [Address(f"{delay.to}[{job_class}]", "wait") for job_class in fit.classes]
            found |= {own: [] for own in others}
        whole = Address(SYSTEM, "response")
        if any(own.wrap for own in process.staffed.values()):
            found[whole] = []  # the model counts the last wrap-up in a case's time
        elif process.unseen_waits:
            unseen = process.unseen_waits.items()
            found[whole] = [(1.0, whole), *((-share, Address(at, "wait")) for at, share in unseen)]
        return found


class JoiningPart(FitPart):
    """Gives the fitted stations their places in the process."""

    def fit(self, evidence: Evidence, fit: Fit) -> Fit:
        process = fit.process
        sources = {
            name: replace(
                own, to=own.to and process.way("", own.to), ways=process.led("", own.ways)
            )
            for name, own in fit.sources.items()
        }
        stations = {name: joined(station, process) for name, station in fit.stations.items()}
        return replace(fit, sources=sources, stations=stations)

    def sections(self, writer: ModelWriter, fit: Fit) -> Sections:
        yield "parameters", text.parameter_lines(fit.process)
        yield "pools", text.pool_lines(fit.process)
        yield "stations", text.node_lines(writer, fit.process)
        yield "joins", text.join_lines(fit.process)
