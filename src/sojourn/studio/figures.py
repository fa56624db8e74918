"""A result as the page's tables, each figure set against a pinned baseline."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from sojourn.errors import listing, plain
from sojourn.runner.stability import is_called_overloaded
from sojourn.statistics.digits import exact_figure, parts, with_interval
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.metrics import METRICS, unit_of
from sojourn.statistics.measuring.subjects import Subject
from sojourn.studies.run.old_writer import bound
from sojourn.studies.run.record import Result

HEADINGS = {
    "utilization": "Busy",
    "wait": "Mean wait",
    "wait_p95": "95% wait at most",
    "service_level": "Within target wait",
    "queue": "Queue",
    "response": "Total time",
    "response_p95": "95% take at most",
    "on_time_fraction": "On time",
    "throughput": "Throughput",
    "jobs": "Jobs present",
    "blocked": "Blocked",
    "unavailable": "Away",
    "drop_fraction": "Turned away",
    "balk_fraction": "Refused to queue",
    "abandon_fraction": "Gave up",
    "lost_fraction": "Lost",
    "unfinished": "Unfinished",
}
LOSSES = ["drop_fraction", "balk_fraction", "abandon_fraction", "lost_fraction", "unfinished"]
ONLY_IF_SEEN = {"blocked", "unavailable", *LOSSES}
# Losses come early, because a short wait means little when many jobs never get served.
WAITING = ["wait", "service_level", *LOSSES, "wait_p95", "response", "on_time_fraction"]
TABLES = {
    "Station": (
        "station",
        ["utilization", "blocked", "unavailable", *WAITING, "queue", "throughput"],
    ),
    "Whole system": (
        "system",
        ["response", *LOSSES, "response_p95", "on_time_fraction", "jobs", "throughput"],
    ),
    "Pool": ("pool", ["utilization"]),
    "Join": ("join", ["response", "lost_fraction", "throughput"]),
    "By class": ("class", [*WAITING, "throughput"]),
}


class Baseline(BaseModel):
    """What is kept of a result that was pinned."""

    time_unit: str | None
    estimates: dict[str, tuple[float | None, float | None, float | None]]


def figures(result: Result, baseline: Baseline | None = None) -> dict[str, Any]:
    if baseline is not None and baseline.time_unit != result.model.time_unit:
        baseline = None  # minutes can't be set against hours
    subjects = list(dict.fromkeys(column.subject for column in result.columns.values()))
    tables = [table for title in TABLES for table in _table(result, baseline, subjects, title)]
    shown = (
        cell["address"]
        for table in tables
        for row in table["rows"]
        for cell in row["cells"]
        if cell
    )
    estimates = {address: _kept(result[address]) for address in shown}
    count, loads = result.replications, _loads(result, subjects)
    intervals = f"{plain(100 * result.confidence)}% intervals" if count > 1 else "no intervals"
    return {
        "tables": tables,
        "loads": loads,
        "headline": list(_headline(result, loads)),
        "notes": result.notes,
        "facts": f"{count:,} replication{'s' * (count != 1)}, {intervals}",
        "seed": str(result.seed),
        "compared": baseline is not None,
        "baseline": Baseline(time_unit=result.model.time_unit, estimates=estimates).model_dump(),
    }


def _kept(estimate: Estimate) -> tuple[float | None, float | None, float | None]:
    """JSON has no infinity, so an interval with no upper bound has a low end alone."""
    return estimate.value, estimate.low, bound(estimate.high)


def _table(
    result: Result, baseline: Baseline | None, subjects: list[Subject], title: str
) -> Iterator[dict[str, Any]]:
    kind, offered = TABLES[title]
    members = [
        subject
        for subject in subjects
        if subject.kind == kind and subject.node not in result.model.sources
    ]
    # With one class at a node, its row would only repeat the node's.
    classes = Counter(subject.node for subject in members if subject.job_class is not None)
    members = [
        subject for subject in members if subject.job_class is None or classes[subject.node] > 1
    ]

    def is_telling(subject: Subject, metric: str) -> bool:
        address = f"{subject.name}.{metric}"
        before = baseline.estimates.get(address, (None,))[0] if baseline else None
        return address in result and bool(
            metric not in ONLY_IF_SEEN or result[address].value or before
        )

    metrics = [
        metric for metric in offered if any(is_telling(subject, metric) for subject in members)
    ]
    rows = [
        {
            "name": _row_name(subject),
            "is_part": kind == "system" and subject.job_class is not None,
            "cells": [
                _cell(result, baseline, f"{subject.name}.{metric}", metric) for metric in metrics
            ],
        }
        for subject in members
    ]
    if rows and metrics:
        yield {
            "title": title,
            "columns": [_column(result, metric) for metric in metrics],
            "rows": rows,
        }


def _row_name(subject: Subject) -> str:
    if subject.kind == "system":
        return subject.job_class or "All jobs"
    return subject.name if subject.job_class is None else f"{subject.node}: {subject.job_class}"


def _column(result: Result, metric: str) -> dict[str, str]:
    time = result.model.time_unit
    unit = {"time": time, "rate": f"per {time}"}.get(unit_of(metric)) if time else None
    meaning = METRICS[metric].meaning if metric in METRICS else "the 95th percentile"
    return {"heading": HEADINGS[metric], "unit": unit or "", "meaning": f"{metric}: {meaning}"}


def _cell(
    result: Result, baseline: Baseline | None, address: str, metric: str
) -> dict[str, Any] | None:
    if address not in result:
        return None
    estimate, unit = result[address], unit_of(metric)
    value, interval = parts(estimate, unit)
    cell = {
        "address": address,
        "value": value,
        "interval": interval,
        "exact": exact_figure(estimate.exact, unit),
    }
    if cell["exact"] and not result.steady_state:
        cell["exact"] += " in the long run"
    if baseline is not None and address in baseline.estimates:
        before = Estimate(*baseline.estimates[address])
        cell |= {"before": parts(before, unit)[0], "change": _change(before, estimate)}
    return cell


def _change(before: Estimate, now: Estimate) -> str:
    """A direction is claimed only where the two intervals do not overlap, which holds however the runs are paired."""
    if before == Estimate(*_kept(now)):
        return "same"
    if before.low is None or now.low is None:
        return "unclear"
    was, has = (math.inf if each.high is None else each.high * (1 + 1e-9) for each in (before, now))
    return "up" if now.low > was else "down" if has < before.low else "unclear"


def _loads(result: Result, subjects: list[Subject]) -> list[dict[str, Any]]:
    stations = (subject.name for subject in subjects if subject.kind == "station")
    busy = {name: result.get(f"{name}.utilization", Estimate(None)) for name in stations}
    overloaded = {name for name in busy if is_called_overloaded(name, result.notes)}
    return [
        {
            "name": name,
            "share": 1.0 if name in overloaded else estimate.value,
            "text": "⚠ overloaded" if name in overloaded else f"{parts(estimate, 'share')[0]} busy",
            "overloaded": name in overloaded,
        }
        for name, estimate in busy.items()
        if estimate.value is not None
    ]


def _headline(result: Result, loads: list[dict[str, Any]]) -> Iterator[str]:
    response = result.get("system.response")
    if response is not None and response.value is not None:
        unit = result.model.time_unit or "time units"
        yield f"Jobs that get through take {with_interval(response)} {unit} on average."
    busy = {load["name"]: result[f"{load['name']}.utilization"] for load in loads}
    most = max((estimate.low or estimate.value or 0.0 for estimate in busy.values()), default=0.0)
    # Stations whose intervals overlap can't be ranked.
    busiest = [
        name for name, estimate in busy.items() if (estimate.high or estimate.value or 0.0) >= most
    ]
    if len(busiest) < len(busy):
        yield f"Busiest: {listing(busiest, most=3)}."
