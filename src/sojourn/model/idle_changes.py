"""Catches a change that can have no effect. Its unchanged figures would pass for an answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial

from sojourn.errors import InputError, KeyPath, SojournError
from sojourn.model.expressions.syntax import expression
from sojourn.model.expressions.tree import Expression, Name
from sojourn.model.key_groups import Visit
from sojourn.model.keys import map_leaves
from sojourn.model.network import Network, without_wording
from sojourn.model.planning.flow import State
from sojourn.model.planning.graphs import reached
from sojourn.model.planning.plan import NO_STEP
from sojourn.model.planning.validation import holds_functions, validate
from sojourn.vocabulary import Sentence


def _names_in(data: object) -> set[str]:
    names: set[str] = set()

    def collect(value: object) -> None:
        with suppress(InputError):  # some text is a name or a title
            if isinstance(value, str | Expression):
                names.update(
                    node.name for node in expression(value).walk() if isinstance(node, Name)
                )

    map_leaves(data, collect)
    return names


def _shows_network(network: Network) -> bool:
    if not holds_functions(network.written()):
        return False
    try:
        parts = validate(network).parts
    except SojournError:
        return True  # it is reported when the model is run
    # An f(rng) is inside a distribution, or is a source's whole `attributes`.
    values = [*parts.rules, *(given.value for given in parts.every_key())]
    return any(getattr(value, "function", None) is not None for value in values)


def parameters_in_use(network: Network) -> set[str]:
    """Those that a key refers to, directly or through other parameters.

    A Python function that is shown the network may read any.
    """
    if _shows_network(network):
        return set(network.parameters)
    keys = {
        key: value
        for key, value in without_wording(network.written()).items()
        if key not in ("name", "parameters", "scenarios")
    }
    names = network.parameters.keys()
    return reached(
        {name: _names_in(value) & names for name, value in network.parameters.items()},
        _names_in(keys) & names,
    )


def require_effect(network: Network, paths: Iterable[KeyPath]) -> None:
    """Refuses a change to a parameter that nothing uses, or to a key that is always overridden."""
    # Each takes a pass over the whole model, so it is made only if a change needs it, and once for
    # them all.
    in_use = cache(partial(parameters_in_use, network))
    states = cache(partial(_overridable_states, network))
    for path in paths:
        if path[0] == "parameters" and path[1] not in in_use():
            cause = (
                "nothing in the model uses it, so changing it has no effect. Change the key "
                "itself, by its path."
            )
            raise InputError(cause, path[:2])
        is_overridable = path[0] == "stations" and len(path) > 2 and path[2] in Visit.model_fields
        if is_overridable and (
            winner := _overridden_by(network, str(path[1]), str(path[2]), states)
        ):
            cause = Sentence(
                "it is overridden for every job, so changing it has no effect. Change {} instead.",
                winner,
            )
            raise InputError(cause, path[:3])


def _overridable_states(network: Network) -> dict[str, list[State]]:
    """The states that jobs can be in at each node.

    There are none if no class or step has keys of its own.
    """
    found: dict[str, list[State]] = {}
    if any(each.per_class for each in network.stations.values()) or any(
        c.route for c in network.classes.values()
    ):
        with suppress(SojournError):  # it is reported when the model is run
            for state in validate(network).flow.reachable:
                found.setdefault(state.node, []).append(state)
    return found


def _overridden_by(
    network: Network, at: str, key: str, states: Callable[[], dict[str, list[State]]]
) -> str | None:
    station = network.stations[at]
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
        if getattr(own, key, None) is None:
            return None
        return f"{station.name}.per_class.{name}.{key}"

    overrides = [override(state) for state in states().get(at, ())]
    return overrides[0] if overrides and all(overrides) else None
