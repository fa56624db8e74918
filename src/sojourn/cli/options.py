"""The options that commands share, and how what is typed for them is read."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sojourn.errors import InputError, KeyPath, shorten
from sojourn.studies.common.request import MODEL, SEED, SET, UNTIL, Option

if TYPE_CHECKING:
    from sojourn.model.network import Network

ARGUMENTS = "model", "file"  # the kinds of option that are typed without a flag
FORCE = Option("force", "switch", "", "Let an output replace any file but an input.")
XLSX = Option("xlsx", "text", "FILE.xlsx", "Write an Excel workbook, with a sheet for each table.")


def flag(option: Option) -> Any:
    """The option as Typer describes a parameter."""
    if option.kind in ARGUMENTS:
        return typer.Argument(metavar=option.metavar, help=option.help)
    flags = option.flags or (f"--{option.name.replace('_', '-')}",)
    limits: dict[str, Any] = {"min": option.least, "max": option.most}
    return typer.Option(*flags, metavar=option.metavar or None, help=option.help, **limits)


# For the commands that are not studies.
Model = Annotated[str, flag(MODEL)]
Set = Annotated[list[str] | None, flag(SET)]
Seed = Annotated[str | None, flag(SEED)]
Until = Annotated[str | None, flag(UNTIL)]
Xlsx = Annotated[str | None, flag(XLSX)]
Force = Annotated[bool, flag(FORCE)]


def option_value(text: str) -> Any:
    """A value is written as it would be in the file."""
    from sojourn.formats.yaml.reading import parse_yaml

    text = text.strip()
    if text[:1] not in ("{", "[") and text != "null":
        return text
    try:
        return parse_yaml(text)[0]
    except InputError as error:
        # An option has no line to point to.
        raise InputError(f"the value '{shorten(text)}': {error.cause}") from None


def run_settings(**texts: str | None) -> dict[str, Any]:
    """The keys of `run` that were given as options."""
    settings = {key: option_value(text) for key, text in texts.items() if text is not None}
    for key, value in settings.items():
        # The library takes None to mean "as in the model", the opposite of what null asks for.
        if value is None:
            raise InputError(
                f"it needs a value. To remove the model's own, use --set run.{key}=null.",
                (f"--{key}",),
            )
    return settings


def assignments(
    texts: list[str] | None, option: str = "--set", read: Callable[[str], Any] = option_value
) -> dict[str, Any]:
    """Each NAME=VALUE that was given to this option."""
    found = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals or not name.strip() or not value.strip():
            raise InputError(
                f"'{shorten(text)}' must be written NAME=VALUE, as in Desk.servers=3.", (option,)
            )
        if name.strip() in found:
            raise InputError(f"'{shorten(name.strip())}' is given twice. Remove one.", (option,))
        found[name.strip()] = read(value)
    return found


def varied(texts: list[str] | None) -> dict[str, list[Any]]:
    """The values of each `--vary`."""
    from sojourn.studies.common.grid import axes_of

    return axes_of(assignments(texts, "--vary", str), option_value)


def changes(texts: list[str] | None, *models: Network, vary: Iterable[str] = ()) -> dict[str, Any]:
    """The value of each `--set`, of which none may undo another.

    One key may have two names, such as Desk.servers and stations.Desk.servers.
    """
    from sojourn.model.changes import path_of

    found = assignments(texts)
    names = dict.fromkeys([*found, *vary])
    for model in models if len(names) > 1 else ():
        data, paths = model.written(), dict[str, KeyPath]()
        for name in names:
            try:
                path = path_of(data, name)
            except InputError:
                continue  # an earlier change may add it; if not, it is refused when it is made
            if undone := [earlier for earlier, own in paths.items() if own[: len(path)] == path]:
                raise InputError(
                    f"'{shorten(name)}' would undo the change to '{shorten(undone[0])}'. "
                    "Remove one."
                )
            paths[name] = path
    return found


def open_model(
    path: str, set_: list[str] | None = None, replications: str | None = None
) -> Network:
    """The model with `--set` applied. It is not validated, since options may still complete it."""
    from sojourn.formats.model_file import JMT_SUFFIXES, load
    from sojourn.model.changes import changed

    model = load(path, check=False)
    if replications is not None and path.lower().endswith(JMT_SUFFIXES):
        model.run.precision = {}  # JMT puts one in every file, whether or not its user chose it
    return changed(model, changes(set_, model)) if set_ else model
