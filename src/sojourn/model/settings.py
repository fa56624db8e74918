"""The `run` section: what to measure, for how long, and how precisely."""

from __future__ import annotations

import datetime
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator

from sojourn import limits
from sojourn.errors import InputError, shorten
from sojourn.model.clock import WEEKDAYS, weekday_named
from sojourn.model.declarations import AS_WRITTEN, ValueKind, key
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.keys import Amount, Keys, Name, Share, ShareByMetric, one_or_more
from sojourn.model.kinds import value_kinds
from sojourn.model.traits import Theory, Trait

DEFAULT_REPLICATIONS = 30
DEFAULT_PRECISION = 0.02
DEFAULT_BUDGET = 5e8


def _time_of_day(given: object) -> str:
    text = given.isoformat().removesuffix(":00") if isinstance(given, datetime.time) else str(given)
    if not re.fullmatch(r"([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d)?", text.strip()):
        raise InputError(f"it is '{text}', but it must be a time of day, such as \"08:00\".")
    return text.strip()


def _weekday(given: object) -> str:
    if (day := weekday_named(str(given))) is None:
        raise InputError(
            f"it is '{shorten(str(given))}', but it must be a day of the week, such as Monday."
        )
    return WEEKDAYS[day]


def _percentile(value: float) -> float:
    if not 1 <= value < 100:
        raise InputError(
            f"it is {value:g}, but a percentile is from 1 to below 100, such as 80 or 99.9."
        )
    return value


def _whole(value: object) -> object:
    if isinstance(value, bool):
        raise InputError(f"it is {value}, but it must be a whole number.")
    if isinstance(value, str) and re.fullmatch(r"\d+(\.\d+)?[eE]\+?\d+|\d{100,}", value):
        value = float(value)
    if isinstance(value, float) and abs(value) > limits.LARGEST_NUMBER:
        raise InputError(f"numbers can be at most {limits.LARGEST_NUMBER:g}, but it is {value:g}.")
    return value


Whole = Annotated[int, BeforeValidator(_whole)]
Weekday = Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
Percentiles = Annotated[
    list[Annotated[float, AfterValidator(_percentile)]],
    BeforeValidator(one_or_more, float | list[float]),
]


def _setting(description: str, kind: ValueKind = AS_WRITTEN, **options: Any) -> Any:
    """A key that bears on what is measured, and not on what happens."""
    return key(description, kind, does=Trait.NOTHING, **options)


class Stop(Keys):
    """Cuts the run off at the first of these."""

    time: Amount | None = _setting(
        "Events at exactly this time still run.",
        value_kinds.fixed(Measure.END),
        label="At the time",
    )
    arrivals: dict[Name, Amount] | None = _setting(
        "{node: n}: stop straight after the node's nth arrival.",
        value_kinds.COUNTS_BY_NODE,
        label="After arrivals",
        form_help="Stop once a node has had this many.",
    )
    departures: dict[Name, Amount] | None = _setting(
        "{node: n}: stop straight after the node's nth departure.",
        value_kinds.COUNTS_BY_NODE,
        label="After departures",
        form_help="Stop once this many have left a node.",
    )


class RunSettings(Keys):
    """The keys of `run`. A command's options and a study's arguments override them."""

    warmup: Amount | None = _setting(
        "Measuring starts here: 2 h, or 09:00. "
        "Default: 0, or chosen automatically for steady state.",
        value_kinds.fixed(Measure.MOMENT),
        label="Warm-up",
    )
    until: Amount | None = _setting(
        "Measuring ends here: 8 h, or 17:00. Jobs that arrived by then are followed to their end.",
        value_kinds.fixed(Measure.END),
    )
    stop: Stop | None = _setting(
        "Cuts the run off, leaving jobs unfinished.", ValueKind(group=Stop), label="Cut off"
    )
    replications: Whole | None = _setting(
        "How many independent runs. Default: as many as the precision needs.",
        ge=1,
        le=limits.REPLICATIONS,
    )
    confidence: Share = _setting("The confidence level of the intervals.", default=0.95)
    precision: ShareByMetric | None = _setting(
        "Go on until half-widths are within this share: 2%, or {metric: 2%}.",
        ValueKind(names="figure", is_mapping=True),
        form_help="Go on until the intervals are within this share of their figures.",
        example="2%",
    )
    budget: Amount | None = _setting(
        "The most events to spend on precision. "
        "Default: 5e8, or 3e7 for a run that ends and has no precision.",
        value_kinds.fixed(Measure.COUNT, least=1),
        label="Most events",
    )
    variance_reduction: bool = _setting(
        "Takes the measurable luck of the draws out of the figures, which narrows their intervals.",
        default=True,
    )
    seed: Whole | None = _setting(
        "Makes the run repeatable. Default: fresh, and recorded in the result.", ge=0, lt=2**128
    )
    ties: Literal["upstream_first", "departures_first"] = key(
        "The order of simultaneous departures.",
        does=Trait.REORDERS,
        theory=Theory.EXACT,
        default="upstream_first",
        label="Simultaneous departures",
    )
    every: Amount | None = _setting(
        "Also report by intervals of this length, such as 30 min.",
        value_kinds.fixed(Measure.LENGTH),
        label="Report every",
    )
    clock: Annotated[str, BeforeValidator(_time_of_day)] | None = _setting(
        'The time of day at time 0, such as "08:00".',
        label="Starts at",
        form_help="The time of day at which the run starts.",
        example="08:00",
    )
    first_day: Annotated[Weekday, BeforeValidator(_weekday)] | None = _setting(
        "The day of the week on which the run starts, such as Monday. It needs clock.",
        label="Starts on",
        form_help="The day of the week on which the run starts. Results then name their days.",
    )
    percentiles: Percentiles | None = _setting(
        "Percentiles to report besides 50, 90, 95 and 99.", max_length=100, example="80, 99.9"
    )
    max_jobs: Whole = _setting(
        "The most jobs that may be alive at once.",
        default=limits.JOBS_ALIVE,
        ge=1,
        le=int(limits.LARGEST_NUMBER),
        label="Most jobs at once",
        form_help="The run stops if the model ever holds more.",
    )

    @property
    def first_weekday(self) -> int | None:
        """`first_day` as a number, with Monday as 0."""
        return None if self.first_day is None else WEEKDAYS.index(self.first_day)
