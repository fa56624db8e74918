"""What a model asks of a service level: within what time, and for what share of the jobs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError

from sojourn.errors import InputError
from sojourn.model.changes import named_path
from sojourn.model.keys import Share
from sojourn.model.network import Network
from sojourn.model.planning.plan import NO_CLASS
from sojourn.model.planning.validation import Plan
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.record import ModelCopy

KEY = "target_service_level"
_SHARE = TypeAdapter(Share)


class LevelTargets:
    """Each station's `target_service_level`, in a model with these `settings` of a study's."""

    def __init__(self, model: ModelCopy, settings: Mapping[str, Any] | None = None) -> None:
        self._model = model
        self._changed: dict[object, Any] = {}
        for name, value in (settings or {}).items():
            data = model.data or (model.given.written() if isinstance(model.given, Network) else {})
            # A saved result may hold anything in place of its model.
            with suppress(InputError, TypeError, LookupError):
                match named_path(data, name):
                    case ("stations", station, key) if key == KEY:
                        self._changed[station] = value
                    case ("stations", station) if isinstance(value, dict):
                        self._changed[station] = value.get(KEY)

    def at(self, subject: str) -> float | None:
        """For a station, or for a class there, which has the station's."""
        given = self._model.given
        stations = given.stations if isinstance(given, Network) else self._model.section("stations")
        name = subject
        while name and name not in stations:
            name = name.rpartition("[")[0]
        keys = stations.get(name)
        written = keys.get(KEY) if isinstance(keys, dict) else getattr(keys, KEY, None)
        if (written := self._changed.get(name, written)) is not None:
            with suppress(ValidationError):
                return _SHARE.validate_python(written)
        return None

    def of(self, address: Address) -> float | None:
        """None for any figure but a service level."""
        is_level = address.metric == "service_level" and address.measure is None
        return self.at(address.subject) if is_level else None


def has_target_wait(plan: Plan) -> bool:
    """Whether any station has a service level."""
    visits = (visit for station in plan.parts.stations for visit in station.visits.values())
    return any(visit.target_wait is not None for visit in visits)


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
