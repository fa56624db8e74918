"""Runs one replication after another on the same objects."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sojourn.engine.kernel.core.primitives import INFINITY
from sojourn.engine.kernel.core.streams import BlockSource
from sojourn.engine.kernel.runs.loop import EVENTS_PER_POLL, EventLoop
from sojourn.engine.kernel.runs.snapshot import Snapshot
from sojourn.engine.kernel.runs.table import TallyTable


class BatchLoop:
    """Each of the `slots` is an object, one of its attributes, and each replication's value for it.

    Without a snapshot the kernel can't be reset, so there must be only one replication.
    """

    def __init__(
        self,
        loop: EventLoop,
        snapshot: Snapshot | None,
        source: BlockSource,
        indices: list[int],
        slots: list[tuple[Any, str, list[Any]]],
        is_steady_state: bool,
    ) -> None:
        self.loop = loop
        self.snapshot = snapshot
        self.source = source
        self.indices = indices
        self.slots = slots
        self.is_steady_state = is_steady_state
        self.done = 0

    def run(self, table: TallyTable, poll: Callable[[], None]) -> None:
        """Goes on until every replication is done, or the table is full."""
        loop = self.loop
        events = 0  # since the last poll
        while self.done < len(self.indices) and not table.is_full:
            self.source.position = self.done
            for owner, name, values in self.slots:
                setattr(owner, name, values[self.done])
            loop.start()
            loop.run(INFINITY, poll)
            if self.is_steady_state:  # a job that outlasts a window of such length never finishes
                loop.watchdog.check_for_restarts(loop.window.end)
            loop.write(table, self.indices[self.done], 0.0)
            events += loop.system.events
            self.done += 1
            if self.snapshot is not None:
                loop.system.unlink_jobs()
                self.snapshot.restore()
            if events >= EVENTS_PER_POLL:
                events = 0
                poll()
