"""The answers of `optimize` and `staff` as JSON. Each holds all that a report needs."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from sojourn.model.keys import map_leaves
from sojourn.model.network import Network
from sojourn.statistics.measuring.metrics import unit_of
from sojourn.studies.run.old_writer import RESULT_FORMAT, estimate_data, model_data, model_name
from sojourn.version import VERSION

if TYPE_CHECKING:
    from sojourn.statistics.intervals import Estimate
    from sojourn.studies.decisions.formulas import Formula, Requirement
    from sojourn.studies.optimize.record import Optimum, Outcome
    from sojourn.studies.staff.record import Staffing


def _heading(kind: str, model: Network, answer: Optimum | Staffing) -> dict[str, Any]:
    return {
        "kind": kind,
        "format": RESULT_FORMAT,
        "version": VERSION,
        "seed": answer.seed,
        "confidence": model.run.confidence,
        "partial": answer.partial,
        "events": answer.events,
        "wall_time": answer.wall_time,
        "notes": answer.notes,
        "name": model_name(model),
        "time_unit": model.time_unit,
        "model": model_data(model),
    }


def _unit(metric: str, model: Network) -> str:
    time = model.time_unit or "time"
    return {"time": time, "rate": f"per {time}", "share": "share"}.get(unit_of(metric), "number")


def _formula_unit(formula: Formula, model: Network) -> str:
    return _unit(formula.column.metric, model) if formula.column else "number"


def _requirement(requirement: Requirement, target: float | None, model: Network) -> dict[str, Any]:
    figure = requirement.figure
    unit = _formula_unit(figure, model)
    return {
        "text": requirement.text,
        "figure": figure.text,
        "sign": requirement.sign,
        "target": target,
        "unit": unit,
    }


def _plain(data: Any) -> Any:
    def leaf(value: Any) -> Any:
        is_plain = (
            value is None
            or isinstance(value, int | str)
            or (isinstance(value, float) and math.isfinite(value))
        )
        return value if is_plain else str(value)

    return map_leaves(data, leaf)


def _outcome(outcome: Outcome, requirements: list[Requirement]) -> dict[str, Any]:
    checks = {id(check.requirement): check for check in outcome.checks}
    return {
        "setting": _plain(outcome.setting),
        "status": outcome.status,
        "reason": outcome.reason,
        "replications": outcome.replications,
        "fresh": outcome.is_confirmation,
        "objective": estimate_data(outcome.objective),
        "requirements": [
            check
            and estimate_data(check.estimate) | {"target": check.target, "verdict": check.verdict}
            for check in (checks.get(id(requirement)) for requirement in requirements)
        ],
    }


def optimum_data(optimum: Optimum) -> dict[str, Any]:
    problem, result = optimum.problem, optimum.result
    model, requirements = problem.network, problem.requirements

    def target(requirement: Requirement) -> float | None:
        """None where it differs between settings."""
        found = {
            c.target
            for outcome in optimum.outcomes
            for c in outcome.checks
            if c.requirement is requirement
        }
        return found.pop() if len(found) == 1 else None

    def listed(outcomes: list[Outcome]) -> list[dict[str, Any]]:
        return [_outcome(outcome, requirements) for outcome in outcomes]

    return _heading("optimize", model, optimum) | {
        "best": optimum.best and _plain(optimum.best),
        "vary": _plain(dict(problem.axes)),
        "objective": {
            "text": problem.objective.text,
            "sense": "minimize" if problem.direction == 1 else "maximize",
            "unit": _formula_unit(problem.objective, model),
        },
        "requirements": [
            _requirement(requirement, target(requirement), model) for requirement in requirements
        ],
        "options": {"precision": problem.precision},
        "exhaustive": optimum.is_exhaustive,
        "confirmation": optimum.chosen and _outcome(optimum.chosen, requirements),
        "nearest": listed(optimum.nearest),
        "too_close": listed(optimum.too_close),
        "ties": listed(optimum.ties),
        "settings": listed(optimum.outcomes),
        "estimates": {
            address: estimate_data(estimate) for address, estimate in (result or {}).items()
        },
        "units": {address: result.unit(address) for address in result} if result else {},
    }


def _estimates_at(series: Mapping[Any, list[Estimate]], index: int) -> dict[str, Any]:
    return {address: estimate_data(estimates[index]) for address, estimates in series.items()}


def staffing_data(staffing: Staffing, written: str | None = None) -> dict[str, Any]:
    model, before = staffing.model, staffing.before
    intervals = [
        period._asdict()
        | {"servers": staffing.servers[index], "close": staffing.is_close[index]}
        | {"estimates": _estimates_at(staffing.series, index)}
        for index, period in enumerate(staffing.periods)
    ]
    return _heading("staff", model, staffing) | {
        "station": staffing.station,
        "every": staffing.every,
        "period": staffing.period,
        "requirements": [
            _requirement(requirement, target, model) for requirement, target in staffing.goals
        ],
        "options": staffing.options,
        "servers": staffing.servers,
        "timetable": staffing.timetable,
        "hours": staffing.hours,
        "hours_unit": staffing.hours_unit,
        "hours_scheduled": staffing.scheduled,
        "hours_overtime": staffing.overtime,
        "hours_after_closing": staffing.after_closing,
        "hours_without_shifts": staffing.hours_without_shifts,
        "shifts": [shift._asdict() for shift in staffing.shifts],
        "replications": staffing.replications,
        "days": staffing.days,
        "days_simulated": staffing.days_simulated,
        "written": written,
        "units": {address: _unit(address.rpartition(".")[2], model) for address in staffing.series},
        "intervals": intervals,
        "before": before
        and {
            "hours": before.hours,
            "intervals": [
                {
                    "servers": servers,
                    "missed": before.missed[index],
                    "estimates": _estimates_at(before.series, index),
                }
                for index, servers in enumerate(before.servers)
            ],
        },
    }
