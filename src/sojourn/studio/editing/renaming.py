"""Gives something a new name, wherever a key, a rule or a scenario refers to it."""

from __future__ import annotations

from sojourn.errors import InputError, KeyPath, shorten
from sojourn.formats.yaml.editor import Document
from sojourn.model.keys import LOST
from sojourn.studio.editing.expressions import readers, renamed_expressions, renamed_figure
from sojourn.studio.editing.scenarios import carry_over, settings
from sojourn.studio.references import (
    Thing,
    assignments_to,
    declarations_of,
    figures,
    mentions,
    thing_at,
)


def rename(document: Document, path: KeyPath, new: str) -> None:
    """Renames the key at this path, and whatever else refers to the thing that it names."""
    thing = thing_at(path)
    if thing is None:
        document.rename(path, new)
        return
    found = settings(document.data)
    for model in (document, *(setting.model for setting in found)):
        _require_unused(model, thing._replace(name=new))
    rename_everywhere(document, thing, new)
    carry_over(document, found, lambda model: rename_everywhere(model, thing, new))


def _require_unused(document: Document, thing: Thing) -> None:
    """A parameter called h would take over the h of 12/h, and a node called lost the lost jobs."""
    data = document.data
    if thing.kind in ("node", "class", "pool", "server"):
        is_used = thing == Thing("node", LOST) and any(mentions(data, thing))
    else:
        is_used = any(find(data, thing) for find in (readers, declarations_of, assignments_to))
    if is_used:
        raise InputError(
            f"the model already uses '{shorten(thing.name)}' for something else. Choose another."
        )


def rename_everywhere(document: Document, thing: Thing, new: str) -> None:
    """Outside the scenarios."""
    data = document.data
    for path, text in renamed_expressions(data, thing, new):
        document.put(path, text)
    for path in figures(data):
        if (address := renamed_figure(str(path[-1]), thing, new)) != path[-1]:
            document.rename(path, address)
    for path in assignments_to(data, thing):
        document.rename(path, str(path[-1]).removesuffix(thing.name) + new)
    # The innermost come first, while the keys above them still have their names.
    for path, is_key, _ in reversed(list(mentions(data, thing))):
        (document.rename if is_key else document.put)(path, new)
    for path in declarations_of(data, thing):
        document.rename(path, new)
