"""The name of one figure, such as Desk.wait, Desk[vip].wait_p99.5 or api.gateway.queue."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from sojourn.model.keys import SYSTEM
from sojourn.statistics.measuring.definition import Metric, Unit
from sojourn.statistics.measuring.metrics import METRICS

# A subject may hold dots, and so may a percentile, but a metric's name never does.
_WRITTEN = re.compile(r"(?:(.+)\.)?([^\W\d]\w*?)(?:_p(\d+(?:\.\d+)?))?", re.DOTALL)


class Address(str):
    """A subject, a metric and perhaps a percentile of it.

    It is also its own text, so a mapping by address can be asked for "Desk.wait".
    """

    __slots__ = "metric", "percentile", "subject"  # a large model has tens of thousands

    subject: str  # empty in a name such as `wait`, which stands for that metric everywhere
    metric: str
    percentile: float | None

    def __new__(cls, subject: str, metric: str, percentile: float | None = None) -> Address:
        name = metric if percentile is None else f"{metric}_p{percentile:g}"
        address = super().__new__(cls, f"{subject}.{name}" if subject else name)
        address.subject, address.metric, address.percentile = subject, metric, percentile
        return address

    @classmethod
    @lru_cache(maxsize=256)  # the same few names of metrics come for every subject
    def parse(cls, text: str) -> Address | None:
        """For text that a user typed or a file holds. None unless it ends in a metric."""
        if isinstance(text, Address):
            return text
        written = _WRITTEN.fullmatch(text)
        if written is None or written[2] not in METRICS:
            return None
        percentile = None if written[3] is None else float(written[3])
        if percentile is not None and not METRICS[written[2]].has_percentiles:
            return None
        return cls(written[1] or "", written[2], percentile)

    @property
    def name(self) -> str:
        """What follows the subject, such as wait or wait_p95."""
        return self[len(self.subject) + 1 :] if self.subject else str(self)

    @property
    def is_of_system(self) -> bool:
        """Whether its subject is the whole system, or one class in it."""
        return self.subject.partition("[")[0] == SYSTEM

    @property
    def definition(self) -> Metric:
        """The metric's entry. A percentile shares its metric's."""
        return METRICS[self.metric]

    @property
    def unit(self) -> Unit:
        """The kind of quantity that the figure is."""
        return self.definition.unit

    def __reduce__(self) -> tuple[Any, ...]:
        return Address, (self.subject, self.metric, self.percentile)
