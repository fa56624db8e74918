"""A simulation that writes down each visit as it runs."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

from sojourn.engine.kernel.logs.visit_log import VisitLog
from sojourn.engine.records import Happening
from sojourn.errors import InputError, SojournError
from sojourn.formats.output_kinds import VISIT_COLUMNS
from sojourn.model.planning.plan import StationPlan
from sojourn.studies.trace.simulation import Simulation

EVENTS_PER_CHUNK = 2048  # few enough that their rows stay in the cache


class LoggedSimulation(Simulation):
    """A simulation that keeps the visit log, which takes the place of `watch`."""

    def _start_recording(self, watch: Callable[[Happening], None] | None) -> None:
        if watch is not None:
            raise InputError("the visit log takes no watch. Give it to a Simulation.", ("watch",))
        stations = [node for node in self.parts.nodes.values() if isinstance(node, StationPlan)]
        names = {name for station in stations for name in station.copy_names}
        has_setups = any(visit.setup for station in stations for visit in station.visits.values())
        self.columns = [*VISIT_COLUMNS, *["setup"] * has_setups]
        self._log = VisitLog(self._system, self._run.scale, names, has_setups)
        self._system.record_with(self._log)

    def visits(self, events: int | None = None) -> Iterator[list[tuple[Any, ...]]]:
        """Runs to the end, or for this many events, and gives the rows a few at a time."""
        last = math.inf if events is None else events
        try:
            while not self.ended and self.events_processed < last:
                self._run_on(int(min(EVENTS_PER_CHUNK, last - self.events_processed)))
                yield self._log.take_closed()
        except SojournError:
            yield self._log.take_closed()  # they show how the run came to fail
            raise
        yield self._log.take_closed() + self._log.unfinished()

    def _run_on(self, events: int) -> None:
        if self._criteria:
            self.step()  # a function must be asked after each event
            return
        with self._working():
            self._run.step(events)
