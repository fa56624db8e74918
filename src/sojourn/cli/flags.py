"""From a request's options to a command's flags, and from what was typed to a study's keywords."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, Signature
from types import GenericAlias
from typing import Annotated, Any

from sojourn.cli import options
from sojourn.studies.common.request import Option


def _parameter(option: Option) -> Parameter:
    shape: Any = {"integer": int, "switch": bool}.get(option.kind, str)
    if option.repeats or option.kind in ("changes", "axes"):
        shape = GenericAlias(list, shape)
    default = False if option.kind == "switch" else option.default
    if option.required or option.kind in options.ARGUMENTS:
        default = Parameter.empty
    annotation: Any = Annotated[shape | None if default is None else shape, options.flag(option)]
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def with_flags(
    action: Callable[[dict[str, Any]], None], offered: Sequence[Option]
) -> Callable[..., None]:
    """A function for Typer to make a command of. It gives `action` each option's value by name."""

    def command(**given: Any) -> None:
        action(given)

    parameters = list(map(_parameter, offered))
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def keywords(offered: Sequence[Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, as the study's function takes them."""
    found = {each.name: given[each.name] for each in offered if given[each.name] not in (None, [])}
    models, axes = [], {}
    # Changes are checked against the models and the axes, so they are read last.
    for option in sorted(offered, key=lambda each: each.kind == "changes"):
        if (typed := found.get(option.name)) is None:
            continue
        if option.kind == "model":
            paths = typed if option.repeats else [typed]
            models = [options.open_model(path, None, given.get("replications")) for path in paths]
            found[option.name] = models if option.repeats else models[0]
        elif option.kind == "setting":
            found |= options.run_settings(**{option.name: typed})
        elif option.kind == "axes":
            found[option.name] = axes = options.varied(typed)
        elif option.kind == "changes":
            found[option.name] = options.changes(typed, *models, vary=axes)
    return found
