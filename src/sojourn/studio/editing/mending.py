"""After a deletion, drops what made sense only beside the deleted thing."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from sojourn.errors import InputError, KeyPath, SojournError
from sojourn.formats.yaml.editor import Document, at
from sojourn.studio.editing.deleting import delete, place_in_words
from sojourn.studio.references import inside

MOST_DROPPED = 12

# Raises the model's first problem, if it has one.
Check = Callable[[str], object]


def mended(before: str, document: Document, check: Check) -> Document:
    """The document, less any keys whose going makes it valid again, as it was `before`.

    Such a key is a `release` that nothing acquires any more, or a source of a deleted class. If
    that isn't enough, nothing is dropped, and the user sees the problem.
    """
    if _fault(document.text(), check) is None or _fault(before, check) is not None:
        return document
    old = Document(before).data
    classes = [(*own, "class") for own in inside(document.data, ("sources",))]
    orphans = [own[:-1] for own in classes if at(old, own) and not at(document.data, own)]
    for first in ([], orphans) if orphans else ([],):
        with suppress(InputError):
            if trial := _without(first, document, check):
                return trial
    return document


def _without(first: list[KeyPath], document: Document, check: Check) -> Document | None:
    trial = Document(document.text())
    trial.moves, trial.remarks = list(document.moves), list(document.remarks)
    doomed = first
    for _ in range(MOST_DROPPED):
        for path in doomed:
            delete(trial, path)
            trial.remarks.append(f"{place_in_words(path)} had to go too.")
        fault = _fault(trial.text(), check)
        if fault is None:
            return trial
        if len(fault) < 3 or fault not in inside(trial.data, fault[:-1]):
            break
        doomed = [fault]
    return None


def _fault(text: str, check: Check) -> KeyPath | None:
    try:
        check(text)
    except SojournError as error:
        return error.path
    return None
