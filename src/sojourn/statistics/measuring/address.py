"""The name of one figure, such as Desk.wait, Desk[vip].wait_p99.5 or api.gateway.queue."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from sojourn.model.keys import SYSTEM
from sojourn.statistics.measuring.definition import Metric, Unit
from sojourn.statistics.measuring.measure_entries import MeasureFacts, entries_of
from sojourn.statistics.measuring.metrics import METRICS, SYSTEM_METRICS

# A subject may hold dots, and so may a percentile, but a metric's name never does.
_WRITTEN = re.compile(r"(?:(.+)\.)?([^\W\d]\w*?)(?:_p(\d+(?:\.\d+)?))?", re.DOTALL)


class Address(str):
    """A subject, a metric and perhaps a percentile of it.

    It is also its own text, so a mapping by address can be asked for "Desk.wait". An address
    of one of a model's own measures carries that measure's facts, and so needs no model beside it.
    """

    __slots__ = "measure", "metric", "percentile", "subject"  # there may be tens of thousands

    subject: str  # empty in a name such as `wait`, which stands for that metric everywhere
    metric: str
    percentile: float | None
    measure: MeasureFacts | None

    def __new__(
        cls,
        subject: str,
        metric: str,
        percentile: float | None = None,
        measure: MeasureFacts | None = None,
    ) -> Address:
        name = metric if percentile is None else f"{metric}_p{percentile:g}"
        address = super().__new__(cls, f"{subject}.{name}" if subject else name)
        address.subject, address.metric, address.percentile = subject, metric, percentile
        address.measure = measure
        return address

    @classmethod
    def parse(cls, text: str, measures: tuple[MeasureFacts, ...] = ()) -> Address | None:
        """For text that a user typed or a file holds.

        None unless it ends in a metric, or in a figure of one of these measures.
        """
        return text if isinstance(text, Address) else _parsed(text, measures)

    @staticmethod
    def percentile_in(text: str) -> float | None:
        """The percentile that the text asks for, whatever it is a percentile of."""
        written = _WRITTEN.fullmatch(text)
        return float(written[3]) if written and written[3] else None

    def at_percentile(self, percentile: float | None) -> Address:
        """The same quantity at another percentile, or with None its mean."""
        return Address(self.subject, self.metric, percentile, self.measure)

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
        if self.measure is not None:
            return entries_of(self.measure)[self.metric]
        if self.metric in SYSTEM_METRICS and self.is_of_system:
            return SYSTEM_METRICS[self.metric]
        return METRICS[self.metric]

    @property
    def unit(self) -> Unit:
        """The kind of quantity that the figure is."""
        return self.definition.unit

    def __reduce__(self) -> tuple[Any, ...]:
        return Address, (self.subject, self.metric, self.percentile, self.measure)


@lru_cache(maxsize=256)  # the same few names of metrics come for every subject
def _parsed(text: str, measures: tuple[MeasureFacts, ...]) -> Address | None:
    if (written := _WRITTEN.fullmatch(text)) is None:
        return None
    subject, metric, digits = written[1] or "", written[2], written[3]
    percentile = None if digits is None else float(digits)
    candidates = [Address(subject, metric, percentile)] if metric in METRICS else []
    for measure in measures if subject in ("", SYSTEM) else ():
        if digits is not None and measure.name == f"{metric}_p{digits}":
            return Address(subject, measure.name, None, measure)
        if metric in entries_of(measure):
            candidates.append(Address(subject, metric, percentile, measure))
    fitting = (own for own in candidates if percentile is None or own.definition.has_percentiles)
    return next(fitting, None)
