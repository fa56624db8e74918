"""The entries of a model's own measures. All that a result must keep of one is its facts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import cast

from sojourn.model.keys import EXIT
from sojourn.model.planning.rule_plans import MeasureKind
from sojourn.statistics.measuring.definition import Metric, NamedUnit, Unit

SUFFIXES: dict[MeasureKind, tuple[str, ...]] = {
    "per_job": ("_max", "_total"),
    "over_time": ("_max",),
    "per_run": (),
}


@dataclass(frozen=True)
class MeasureFacts:
    """How to speak of one measure, with no model at hand."""

    name: str
    kind: MeasureKind
    expression: str
    condition: str | None = None
    at: str | None = None
    label: str | None = None
    unit: str | None = None  # as the user wrote it
    is_share: bool = False  # whether the expression is a condition
    is_time: bool = False  # whether that unit is the model's unit of time

    @property
    def title(self) -> str:
        """The label, or else the name as words."""
        words = self.name.replace("_", " ")
        return self.label or words[:1].upper() + words[1:]


@lru_cache(maxsize=1024)
def entries_of(measure: MeasureFacts) -> Mapping[str, Metric]:
    """By name: its mean, and then one for each of its suffixes."""
    name, title = measure.name, measure.title
    # An initial capital is only the title's, unless the word is an abbreviation.
    noun = title if title[1:2].isupper() else title[:1].lower() + title[1:]
    amount: Unit = "time" if measure.is_time else cast(Unit, NamedUnit(measure.unit or ""))
    mean = Metric(
        name,
        title,
        "share" if measure.is_share else amount,
        _meaning(measure),
        frozenset({"system"}),
        lambda t: t.measured,
        lambda t: t.weight,
        said=f"the figure for {noun}" if measure.label is None else f"the {noun}",
        better=None,
        arises_from="never",
        is_duration=measure.kind == "over_time",
        percentiles_of="" if measure.kind == "over_time" else f"of {noun}",
        by_interval=measure.kind != "per_run",
    )
    other = replace(mean, percentiles_of="", by_interval=False, is_duration=False)
    entries = {
        "": mean,
        "_max": replace(
            other,
            name=f"{name}_max",
            title=f"{title}, highest",
            said=f"the highest {noun}",
            meaning=f"the highest value of {name} in a replication",
            amount=lambda t: t.highest * (t.weight > 0),
            per=lambda t: (t.weight > 0).astype(float),
            is_maximum=True,
        ),
        "_total": replace(
            other,
            name=f"{name}_total",
            title=f"{title}, total",
            said=f"the total {noun}",
            unit="count" if measure.is_share else amount,
            meaning=f"{name} added up over a replication",
            per=None,
        ),
    }
    return {name + suffix: entries[suffix] for suffix in ("", *SUFFIXES[measure.kind])}


def _meaning(measure: MeasureFacts) -> str:
    where = "that entered" if measure.at == EXIT else f"offered to {measure.at}"
    over = {"per_job": f"all {where}", "over_time": "the time", "per_run": "the replications"}
    among = over[measure.kind] + (f" with {measure.condition}" if measure.condition else "")
    if measure.is_share:
        return f"share of {among} for which {measure.expression}"
    return f"mean of {measure.expression} over {among}"
