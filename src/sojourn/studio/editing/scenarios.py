"""Carries a change of names into the scenarios, by taking each of their settings as a model."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from sojourn.errors import InputError, KeyPath
from sojourn.formats.yaml.editor import Document, KeyMove, at
from sojourn.model.changes import named_path
from sojourn.studio.editing.needs import StillNeededError, still_needed
from sojourn.studio.references import inside


class Setting(NamedTuple):
    """One line of a scenario."""

    place: KeyPath  # in the file; its last part is an address such as Desk.servers
    target: KeyPath  # the key that it sets
    model: Document  # which holds that key alone


def settings(data: Any) -> list[Setting]:
    """Those whose addresses the model knows."""
    found = []
    for place in (own for each in inside(data, ("scenarios",)) for own in inside(data, each)):
        if target := _target(data, str(place[-1])):
            model = Document("")
            model.data = at(data, place)
            for part in reversed(target):
                is_item = isinstance(part, int)
                model.data = [*[None] * int(part), model.data] if is_item else {part: model.data}
            found.append(Setting(place, target, model))
    return found


def carry_over(document: Document, found: list[Setting], change: Callable[[Document], Any]) -> None:
    """Makes the change to each setting. One whose key has gone goes too."""
    targets = []
    for setting in found:
        place, old, model = setting
        try:
            change(model)
        except StillNeededError as error:
            raise still_needed(error.name, error.user, str(place[1])) from None
        document.remarks += [f"In the scenario {place[1]}: {own}" for own in model.remarks]
        target = model.now_at(old)
        if target is None or target not in inside(model.data, target[:-1]):
            target = None
        else:
            at(document.data, place[:-1])[place[-1]] = at(model.data, target)
        targets.append((setting, target))
    _point(document, targets)


def drop(document: Document, place: KeyPath) -> None:
    """Removes a setting, and says so. A scenario with none left would pass for the baseline."""
    document.remove(place)
    if at(document.data, place[:2]):
        document.remarks.append(f"The scenario {place[1]} no longer sets {place[-1]}.")
        return
    document.remove(place[:2] if inside(document.data, place[:1])[1:] else place[:1])
    document.moves.append(KeyMove(place[:2], None))
    document.remarks.append(f"The scenario {place[1]} set only {place[-1]}, and had to go too.")


def _address(document: Document, place: KeyPath, old: KeyPath, new: KeyPath) -> str:
    """For a setting whose key has a new path, spelled as briefly as before if it can be."""
    if _target(document.data, str(place[-1])) == new:
        return str(place[-1])
    is_brief = place[-1] != _spelled(old) and _target(document.data, _spelled(new[1:])) == new
    return _spelled(new[1:] if is_brief else new)


@contextmanager
def keeping_targets(document: Document) -> Iterator[None]:
    """For a change of order, or a new name: a parameter's takes over the address of a pool."""
    found, since = settings(document.data), len(document.moves)
    yield
    follow(document, found, since)


def follow(document: Document, found: list[Setting], since: int) -> None:
    """Points each setting at where its key has moved to. One whose key has gone goes too."""
    _point(document, [(own, document.now_at(own.target, since)) for own in found])


def _point(document: Document, targets: list[tuple[Setting, KeyPath | None]]) -> None:
    for setting, target in targets:
        if target is None:
            drop(document, setting.place)
    addresses = {
        place: address
        for (place, old, _), new in targets
        if new and (address := _address(document, place, old, new)) != place[-1]
    }
    for place in addresses:  # in two steps, since two settings may swap their addresses
        document.rename(place, f"{place[-1]}\n")
    for place, address in addresses.items():
        document.rename((*place[:-1], f"{place[-1]}\n"), address)


def _target(data: Any, address: str) -> KeyPath | None:
    with suppress(InputError, TypeError, AttributeError):  # the model may have any shape
        return named_path({key: value for key, value in data.items() if value}, address)
    return None


def _spelled(path: KeyPath) -> str:
    return ".".join(str(part + 1) if isinstance(part, int) else part for part in path)
