"""Keeps a valid model valid, with its scenarios, through a deletion or a change of name."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress

from sojourn.errors import InputError, KeyPath, SojournError, dotted, shorten
from sojourn.formats.yaml.editor import Document, at
from sojourn.model.changes import changed
from sojourn.model.network import Network
from sojourn.runner.scenarios import without_scenarios
from sojourn.studies.check.search import check
from sojourn.studio.editing.deleting import delete
from sojourn.studio.editing.needs import place_in_words, still_needed
from sojourn.studio.editing.scenarios import drop, settings
from sojourn.studio.references import inside, thing_at

# Keys that only say what to do with a part of the model, and so may go when it does.
_ATTENDANT = re.compile(
    r"\.(release|choose|needs|split|reference|stop|precision|preempt|initial_wait)\b"
    r"|\.breakdown(\.\d+)?\.priority$"
)

Load = Callable[[str], Network]


def after_deletion(before: str, document: Document, path: KeyPath, load: Load) -> Document:
    """The document, less what made sense only beside the deleted part. Otherwise it refuses.

    A model that was wrong `before` is let be, since deleting may be how it is put right. So is one
    with no node left.
    """
    name = str(path[-1]) if thing_at(path) else None
    if _fault(document.text(), load):
        is_empty = not any(inside(document.data, (own,)) for own in ("sources", "stations"))
        if is_empty or _fault(before, load):
            return document
        repaired = _mended(before, document, load)
        if isinstance(repaired, SojournError):
            raise still_needed(name, repaired.path, cause=repaired.cause)
        document = repaired
    _drop_idle_settings(before, document, load)
    if broken := _broken_scenario(before, document, load):
        raise still_needed(name, broken[1].path, broken[0], broken[1].cause)
    return document


def require_good_name(before: str, document: Document, name: str, load: Load) -> None:
    """Refuses a new name that makes a valid model or scenario wrong."""
    fault = _fault(document.text(), load)
    if fault is None and (broken := _broken_scenario(before, document, load)):
        fault = broken[1]
    if fault and not _fault(before, load):
        raise InputError(f"'{shorten(name)}' won't do: {fault.cause}")


def _mended(before: str, document: Document, load: Load) -> Document | SojournError:
    """Without a `release` that nothing acquires any more, say, or a deleted class's source.

    If that isn't enough, it gives the fault that is left.
    """
    old = Document(before).data
    classes = [(*own, "class") for own in inside(document.data, ("sources",))]
    orphans = [own[:-1] for own in classes if at(old, own) and not at(document.data, own)]
    found = _without([], document, load)
    if isinstance(found, SojournError) and orphans:
        with suppress(InputError):
            if isinstance(trial := _without(orphans, document, load), Document):
                return trial
    return found


def _without(doomed: list[KeyPath], document: Document, load: Load) -> Document | SojournError:
    trial = Document(document.text())
    trial.moves, trial.remarks = list(document.moves), list(document.remarks)
    while True:  # each turn takes a key away, so it ends
        for path in doomed:
            delete(trial, path)
            trial.remarks.append(f"{place_in_words(path)} had to go too.")
        fault = _fault(trial.text(), load)
        if fault is None:
            return trial
        path = fault.path
        keys = dotted(path if path[:1] == ("run",) else ("", *path[2:]))
        if not _ATTENDANT.search(keys) or path not in inside(trial.data, path[:-1]):
            return fault
        doomed = [path]


def _drop_idle_settings(before: str, document: Document, load: Load) -> None:
    """Such as a scenario's value for a parameter that only the deleted station read."""
    if not at(document.data, ("scenarios",)):
        return
    network = load(document.text())
    for name, changes in network.scenarios.items():
        left = dict(changes)
        while idle := _idle_key(network, left):
            found = [own for own in settings(document.data) if own.place[1] == name]
            places = [own.place for own in found if own.target[: len(idle)] == idle]
            if not places or _fault(before, load, name):
                break
            for place in places:
                drop(document, place)
                del left[str(place[-1])]


def _idle_key(network: Network, changes: dict[str, object]) -> KeyPath | None:
    with suppress(SojournError):
        changed(network, changes, must_matter=False)
        try:
            changed(network, changes)
        except InputError as error:
            return error.path
    return None


def _broken_scenario(
    before: str, document: Document, load: Load
) -> tuple[str, SojournError] | None:
    names = [str(path[-1]) for path in inside(document.data, ("scenarios",))]
    network = load(document.text()) if names else Network()
    for name in names:
        if (fault := _fault_in(network, name)) and not _fault(before, load, name):
            return name, fault
    return None


def _fault(text: str, load: Load, scenario: str | None = None) -> SojournError | None:
    try:
        return _fault_in(load(text), scenario)
    except SojournError as error:
        return error


def _fault_in(network: Network, scenario: str | None) -> SojournError | None:
    try:
        plain = without_scenarios(network)
        check(plain if scenario is None else changed(plain, network.scenarios[scenario]))
    except SojournError as error:
        return error
    return None
