"""Which metrics a sweep or a comparison is about."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

from sojourn.errors import InputError, shorten
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.measuring.metrics import METRICS
from sojourn.studies.run.record import unknown_metric

MOST_STATIONS = 6  # past this many, the main metrics are the system's alone
MAIN = {
    "station": [
        "wait",
        "service_level",
        "abandon_fraction",
        "drop_fraction",
        "balk_fraction",
        "utilization",
    ],
    "pool": ["utilization"],
    "system": ["response", "response_p95", "on_time_fraction", "lost_fraction", "throughput"],
}


def metric_names(given: str | Iterable[str] | None) -> list[str]:
    names = (
        [given]
        if isinstance(given, str) or not isinstance(given, Iterable | None)
        else list(given or ())
    )
    if not all(isinstance(name, str) for name in names):
        raise InputError(
            f"it is {shorten(repr(given))}, but it must be names such as 'Desk.wait'.", ("metrics",)
        )
    return list(dict.fromkeys(name.strip() for name in names))


def percents_named(names: Iterable[str]) -> list[float]:
    found = (re.search(r"(?:^|\.)(?:wait|response)_p(\d+(?:\.\d+)?)$", name) for name in names)
    return [float(match[1]) for match in found if match and 1 <= float(match[1]) < 100]


def _is_named(column: Column, name: str) -> bool:
    """A name with no subject, such as `wait`, stands for that metric at every station and pool, and in the system."""
    subject = column.subject
    return name == column.address or (
        name == column.metric and subject.kind in MAIN and subject.job_class is None
    )


def selected(columns: Collection[Column], names: Sequence[str]) -> list[Column]:
    """Those named or, with no names, the main ones that the model's features make worth a look."""
    if names:
        return list(
            dict.fromkeys(column for name in names for column in columns if _is_named(column, name))
        )
    subjects = [
        s
        for s in dict.fromkeys(c.subject for c in columns)
        if s.kind in MAIN and s.job_class is None
    ]
    if sum(subject.kind == "station" for subject in subjects) > MOST_STATIONS:
        subjects = [subject for subject in subjects if subject.kind == "system"]
    present = set(columns)
    main = (Column(subject, metric) for subject in subjects for metric in MAIN[subject.kind])
    return [column for column in main if column in present and _can_arise(column)]


def _can_arise(column: Column) -> bool:
    cause = METRICS[column.metric].arises_from if column.metric in METRICS else "never"
    return ("jobs" if cause == "never" else cause) in column.subject.features


def require_known(names: Sequence[str], models: Iterable[Collection[Column]]) -> None:
    """Each name must fit at least one of the models, which are looked at only until all do."""
    missing, known = list(names), dict[str, None]()
    for columns in models if missing else ():
        missing = [
            name for name in missing if not any(_is_named(column, name) for column in columns)
        ]
        known |= dict.fromkeys(column.address for column in columns)
        if not missing:
            return
    if missing and known:
        raise unknown_metric(missing[0], known)
