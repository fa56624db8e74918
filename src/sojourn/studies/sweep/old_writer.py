"""Sweeps and comparisons as JSON, with all that is needed to draw or repeat them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sojourn.statistics.intervals import Estimate
from sojourn.statistics.pairing import Difference
from sojourn.studies.compare.record import Comparison
from sojourn.studies.run.old_writer import RESULT_FORMAT, estimate_data, model_data, model_name
from sojourn.studies.sweep.record import Sweep, as_written
from sojourn.version import VERSION


def _estimates(estimates: Mapping[str, Estimate]) -> dict[str, Any]:
    return {address: estimate_data(estimate) for address, estimate in estimates.items()}


def _difference(gap: Difference) -> dict[str, Any]:
    return estimate_data(Estimate(gap.value, gap.low, gap.high)) | {
        "basis": gap.basis,
        "verdict": gap.verdict,
    }


def _heading(kind: str, study: Sweep | Comparison) -> dict[str, Any]:
    facts = ("seed", "confidence", "partial", "wall_time", "notes", "metrics", "units")
    heading = {
        "kind": kind,
        "format": RESULT_FORMAT,
        "version": VERSION,
        "name": model_name(study.model),
    }
    return (
        heading
        | {fact: getattr(study, fact) for fact in facts}
        | {"model": model_data(study.model)}
    )


def sweep_data(sweep: Sweep) -> dict[str, Any]:
    points = [
        {
            "settings": as_written(point.settings),
            "status": point.status,
            "reason": point.reason,
            "replications": point.replications,
            "events": point.events,
            "steady_state": point.steady_state and point.steady_state._asdict(),
            "notes": point.notes,
            "estimates": _estimates(point.estimates),
        }
        for point in sweep.points
    ]
    return _heading("sweep", sweep) | {"vary": as_written(sweep.vary), "points": points}


def comparison_data(comparison: Comparison) -> dict[str, Any]:
    scenarios = []
    for name, result in comparison.results.items():
        differences = comparison.differences.get(name, {})
        scenarios.append(
            {
                "name": name,
                "changes": as_written(dict(comparison.changes[name])),
                "model": model_data(result.model),
                "events": result.events,
                "estimates": _estimates(result),
                "differences": {address: _difference(own) for address, own in differences.items()},
                "distinct": bool(differences) and comparison.is_distinct(name),
            }
        )
    steady_state = comparison.results[comparison.baseline].steady_state
    return _heading("compare", comparison) | {
        "replications": comparison.replications,
        "steady_state": steady_state and steady_state._asdict(),
        "comparisons": sum(map(len, comparison.differences.values())),
        "confidence_each": comparison.confidence_each,
        "baseline": comparison.baseline,
        "scenarios": scenarios,
    }
