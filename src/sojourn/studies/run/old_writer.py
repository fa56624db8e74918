"""Results as JSON and as CSV."""

from __future__ import annotations

import math
from pathlib import PurePath
from typing import Any

from sojourn.errors import InputError
from sojourn.formats.model_file import to_data
from sojourn.model.network import Network
from sojourn.render.spreadsheet import as_cell as as_cell
from sojourn.render.spreadsheet import bound as bound
from sojourn.render.spreadsheet import write_csv as write_csv
from sojourn.statistics.intervals import Estimate
from sojourn.studies.run.record import Result

RESULT_FORMAT = 1
MOST_STATES_FOR_LOADS = 2000  # beyond this, working them out would take longer than many a run


def estimate_data(estimate: Estimate) -> dict[str, float | None]:
    data = {"value": estimate.value, "low": bound(estimate.low), "high": bound(estimate.high)}
    return data if estimate.exact is None else data | {"exact": estimate.exact}


def model_data(model: Network) -> dict[str, Any] | None:
    try:
        return to_data(model)
    except InputError:
        return None  # it holds Python functions


def model_name(model: Network) -> str | None:
    return model.name or PurePath(model.origin.file or "").name or None


def result_data(result: Result) -> dict[str, Any]:
    data = {
        "format": RESULT_FORMAT,
        "kind": "run",
        "version": result.version,
        "seed": result.seed,
        "replications": result.replications,
        "confidence": result.confidence,
        "partial": result.partial,
        "simulated_time": result.simulated_time,
        "events": result.events,
        "wall_time": result.wall_time,
        "notes": result.notes,
        "name": model_name(result.model),
        "time_unit": result.model.time_unit,
        "model": model_data(result.model),
        "units": {
            column.metric: result.unit(address) for address, column in result.columns.items()
        },
        "subjects": {
            c.subject.name: {"kind": c.subject.kind, "node": c.subject.node}
            for c in result.columns.values()
        },
        "estimates": {address: estimate_data(estimate) for address, estimate in result.items()},
        "occupancy": {
            station: [
                {"more_than": jobs} | estimate_data(chance) for jobs, chance in chances.items()
            ]
            for station, chances in result.occupancy.items()
        },
    }
    if result.steady_state is not None:
        data["steady_state"] = result.steady_state._asdict()
    if (precision := result.precision) is not None:
        attained = precision.attained if math.isfinite(precision.attained) else None
        data["precision"] = precision._asdict() | {
            "attained": attained,
            "reached": precision.is_reached,
        }
    if result.periods:
        data["intervals"] = [
            period._asdict()
            | {
                "estimates": {
                    address: estimate_data(own[index]) for address, own in result.series.items()
                }
            }
            for index, period in enumerate(result.periods)
        ]
    if result.timeline is not None:
        data["timeline"] = result.timeline._asdict()
    return data | _chart_data(result)


def _chart_data(result: Result) -> dict[str, Any]:
    """What only a picture of the run needs."""
    import numpy as np

    from sojourn.statistics import shapes
    from sojourn.statistics.flows import flows
    from sojourn.theory.loads.one_day import opening_loads

    estimator = result.estimator
    if estimator is None:
        return {}
    plan, sample = estimator.plan, estimator.sample
    sources = {source.name for source in plan.parts.sources}
    is_quick = not plan.varying and len(plan.flow.reachable) <= MOST_STATES_FOR_LOADS
    data: dict[str, Any] = {
        "window": {
            "start": plan.horizon.warmup,
            "length": float(estimator.totals.span.max()) / sample.count,
            "arrivals_end": not all(source.is_endless for source in plan.parts.sources),
        },
        "flows": [
            way._asdict() | {"jobs": jobs and float(f"{jobs:.6g}")}
            for way, jobs in flows(plan, result.estimates).items()
        ],
        "loads": {
            load.name: {"value": load.load, "is_exact": load.is_exact, "verdict": load.verdict}
            for load in (opening_loads(plan)[0] if is_quick else ())
            if load.load is not None and math.isfinite(load.load)
        },
        "distributions": {
            column.address: shapes.distribution(durations)
            for column, durations in estimator.durations.items()
            if durations.count and column.subject.node not in sources
        },
    }
    if sample.rows is not None:
        columns = estimator.layout.whole.columns
        data["spreads"] = {
            columns[i].address: spread for i, spread in shapes.spreads(np.concatenate(sample.rows))
        }
    if result.pilot is not None:
        jobs = {name: shapes.rounded(series, 4) for name, series in result.pilot.jobs.items()}
        data["pilot"] = {"interval": result.pilot.interval, "jobs": jobs}
    return data


def result_rows(result: Result) -> list[dict[str, Any]]:
    """Tidy rows. With intervals, the whole run's rows come first, with the interval left empty."""
    blank = dict.fromkeys(("interval", "start", "end")) if result.periods else {}
    return [blank | row for row in result.rows()] + result.interval_rows()
