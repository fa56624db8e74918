"""The named models that a comparison is between, with the baseline first."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sojourn.errors import InputError, shorten, suggest
from sojourn.model.changes import changed
from sojourn.model.network import Network, check_scenario_count
from sojourn.model.planning.validation import require_network
from sojourn.runner.scenarios import in_scenario, without_scenarios

BASELINE = "baseline"

Models = Network | Sequence[Network] | Mapping[str, Network]


class Scenario(NamedTuple):
    """One side of a comparison. Its model already has the changes."""

    name: str
    model: Network
    changes: Mapping[str, Any]  # from the model that it was written in


def named_models(models: Models) -> dict[str, Network]:
    """Models that came without names get the first kind of name that tells them all apart."""
    if isinstance(models, Mapping):
        return {str(name): require_network(model) for name, model in models.items()}
    listed = list(map(require_network, models if isinstance(models, list | tuple) else [models]))
    files = [model.origin.file or "" for model in listed]
    stems, titles = [Path(file).stem for file in files], [model.name or "" for model in listed]
    for names in (stems, files, titles):
        if all(names) and len(set(names)) == len(listed):
            return dict(zip(names, listed, strict=True))
    return {f"model {place}": model for place, model in enumerate(listed, 1)}


def scenarios_of(
    named: Mapping[str, Network],
    scenarios: Mapping[str, Mapping[str, Any]] | None,
    changes: Mapping[str, Any],
    baseline: str | None,
) -> list[Scenario]:
    """`changes` are made to every model, before a scenario's own."""
    if len(named) == 1:
        found = _variants(changed(next(iter(named.values())), changes), scenarios)
    elif scenarios is not None:
        raise InputError(
            "scenarios are changes to one model. Give one model, or leave them out.", ("scenarios",)
        )
    else:
        found = []
        for name, model in named.items():
            with in_scenario(name):
                found.append(Scenario(name, without_scenarios(changed(model, changes)), {}))
    if len(found) < 2:
        raise InputError(
            "there is nothing to compare. Give two or more models, or add to the model a section "
            "such as scenarios: {more staff: {Desk.servers: 3}}."
        )
    check_scenario_count(len(found))
    names = [scenario.name for scenario in found]
    if baseline is not None and baseline not in names:
        raise InputError(
            f"there is no scenario '{shorten(str(baseline))}'. {suggest(str(baseline), names)}",
            (BASELINE,),
        )
    return sorted(found, key=lambda scenario: scenario.name != baseline)


def _variants(model: Network, given: Mapping[str, Mapping[str, Any]] | None) -> list[Scenario]:
    """The model as written is the baseline, unless a scenario is called so or changes nothing."""
    listed = model.scenarios if given is None else Network(scenarios=given).scenarios
    check_scenario_count(len(listed))
    unchanged = (name for name, own in listed.items() if not own)
    first = BASELINE if BASELINE in listed else next(unchanged, BASELINE)
    plain, found = without_scenarios(model), []
    for name in dict.fromkeys([first, *listed]):
        changes = listed.get(name, {})
        with (
            in_scenario(name, model.origin.lines.get(("scenarios", name))),
            model.locating(),
        ):
            found.append(Scenario(name, changed(plain, changes), changes))
    return found
