"""Catches a change that can have no effect. Its unchanged figures would pass for an answer."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from sojourn.errors import InputError, KeyPath, SojournError
from sojourn.model.expression import Expression, Name, expression
from sojourn.model.flow import State
from sojourn.model.keys import map_leaves
from sojourn.model.network import Network
from sojourn.model.nodes import Station, Visit
from sojourn.model.plan import NO_STEP
from sojourn.model.validated import validate


def _names_in(data: object) -> set[str]:
    names: set[str] = set()

    def collect(value: object) -> None:
        with suppress(InputError):  # some text is a name or a title
            if isinstance(value, str | Expression):
                names.update(node.name for node in expression(value).walk() if isinstance(node, Name))

    map_leaves(data, collect)
    return names


def parameters_in_use(network: Network) -> set[str]:
    """Those that a key refers to, directly or through other parameters."""
    keys = {key: value for key, value in network.written().items() if key not in ("name", "parameters", "scenarios")}
    used = [name for name in _names_in(keys) if name in network.parameters]
    for name in used:
        used += _names_in(network.parameters[name]).intersection(network.parameters).difference(used)
    return set(used)


def require_effect(network: Network, paths: Iterable[KeyPath]) -> None:
    for path in paths:
        if path[0] == "parameters" and path[1] not in parameters_in_use(network):
            cause = "nothing in the model uses it, so changing it has no effect. Change the key itself, by its path."
            raise InputError(cause, path[:2])
        is_overridable = path[0] == "stations" and len(path) > 2 and path[2] in Visit.model_fields
        if is_overridable and (winner := _overridden_by(network, network.stations[str(path[1])], str(path[2]))):
            cause = f"it is overridden for every job, so changing it has no effect. Change {winner} instead."
            raise InputError(cause, path[:3])


def _overridden_by(network: Network, station: Station, key: str) -> str | None:
    teams = station.servers if isinstance(station.servers, dict) else {}
    if getattr(station, key) is None:
        return None
    if key == "service" and teams and all(team.service is not None for team in teams.values()):
        return f"{station.name}.servers.{next(iter(teams))}.service"

    def override(state: State) -> str | None:
        name, index = state.role
        step = (network.classes[name].route or [])[index] if index != NO_STEP else None
        if step is not None and step.at == station.name and getattr(step, key) is not None:
            return f"{name}.route.{index + 1}.{key}"
        own = (station.per_class or {}).get(name)
        return f"{station.name}.per_class.{name}.{key}" if getattr(own, key, None) is not None else None

    if not station.per_class and not any(job_class.route for job_class in network.classes.values()):
        return None
    with suppress(SojournError):  # it is reported when the model is run
        overrides = [override(state) for state in validate(network).flow.reachable if state.node == station.name]
        return overrides[0] if overrides and all(overrides) else None
    return None
