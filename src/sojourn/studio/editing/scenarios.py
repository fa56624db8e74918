"""Carries a change of names into the scenarios, by taking each of their settings as a model."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from sojourn.errors import InputError, KeyPath
from sojourn.formats.yaml.editor import Document, at
from sojourn.model.changes import named_path
from sojourn.studio.references import inside


class Setting(NamedTuple):
    """One line of a scenario."""

    place: KeyPath  # in the file; its last part is an address such as Desk.servers
    target: KeyPath  # the key that it sets
    model: Document  # which holds that key alone


def settings(data: Any) -> list[Setting]:
    """Those whose addresses the model knows."""
    found = []
    sections = {key: value for key, value in data.items() if value is not None}
    for place in (own for each in inside(data, ("scenarios",)) for own in inside(data, each)):
        with suppress(InputError, TypeError, AttributeError):  # the model may have any shape
            target = named_path(sections, str(place[-1]))
            model = Document("")
            model.data = at(data, place)
            for part in reversed(target):
                is_item = isinstance(part, int)
                model.data = [*[None] * int(part), model.data] if is_item else {part: model.data}
            found.append(Setting(place, target, model))
    return found


def carry_over(document: Document, found: list[Setting], change: Callable[[Document], Any]) -> None:
    """Makes the change to each setting. One whose key has gone goes too."""
    for place, old, model in found:
        change(model)
        target = model.now_at(old)
        if target is None or target not in inside(model.data, target[:-1]):
            drop(document, place)
            continue
        at(document.data, place[:-1])[place[-1]] = at(model.data, target)
        readdress(document, place, old, target)


def drop(document: Document, place: KeyPath) -> None:
    """Removes a setting, and says so."""
    document.remove(place)
    document.remarks.append(f"The scenario {place[1]} no longer sets {place[-1]}.")


def readdress(document: Document, place: KeyPath, old: KeyPath, new: KeyPath) -> None:
    """Points a setting at the key's new path, and spells that as briefly as before if it can."""
    if new == old:
        return
    address = _spelled(new)
    with suppress(InputError, TypeError, AttributeError):
        is_brief = place[-1] != _spelled(old)
        if is_brief and named_path(document.data, _spelled(new[1:])) == new:
            address = _spelled(new[1:])
    document.rename(place, address)


def _spelled(path: KeyPath) -> str:
    return ".".join(str(part + 1) if isinstance(part, int) else part for part in path)
