"""The time within which a service level counts a job, for a page to say beside it."""

from __future__ import annotations

from collections import defaultdict

from sojourn.model.planning.plan import NO_CLASS
from sojourn.model.planning.validation import Plan


def target_waits(plan: Plan) -> dict[str, float]:
    """For each station, and class there, whose jobs all have the same fixed `target_wait`."""
    found: defaultdict[str, list[object]] = defaultdict(list)
    for station in () if plan.varying else plan.parts.stations:
        for role, visit in station.visits.items():
            if role.job_class in plan.flow.visitors[station.name]:
                found[station.name].append(visit.target_wait)
                if role.job_class != NO_CLASS:
                    found[f"{station.name}[{role.job_class}]"].append(visit.target_wait)
    return {
        name: first
        for name, (first, *others) in found.items()
        if isinstance(first, float) and 0 < first < float("inf")
        if all(own == first for own in others)
    }
