"""A queue while its keys are being written."""

from __future__ import annotations

from typing import NamedTuple

from sojourn.formats.jmt.design import JmtNode, Order
from sojourn.formats.jmt.draft import Entry, ModelDraft
from sojourn.formats.jmt.instants import Latecomers
from sojourn.formats.jmt.traffic import JmtTraffic


class QueueDraft(NamedTuple):
    """A node of JMT's with its station. `front` is the station itself unless it has one."""

    node: JmtNode
    entry: Entry
    front: Entry
    traffic: JmtTraffic
    latecomers: Latecomers
    draft: ModelDraft

    @property
    def visitors(self) -> list[str]:
        """The classes that can come."""
        return self.traffic.visitors(self.node)

    @property
    def order(self) -> Order:
        """Its order of service."""
        return self.traffic.order(self.node)
