"""Changes to the order of a list. Scenarios, and edits that are on their way, follow its items."""

from __future__ import annotations

from typing import Any, Literal

from sojourn.formats.yaml.editor import Document, KeyMove, at
from sojourn.model.keys import EXIT, LOST
from sojourn.studio.editing.change import Change, Place, require_present
from sojourn.studio.editing.scenarios import keeping_targets

_ASIDE = "aside"  # where an item waits while another takes its place


class MoveUp(Change):
    """A rule or a step changes places with the one before it."""

    do: Literal["rise"]
    path: Place

    def apply(self, document: Document) -> None:
        require_present(document, self.path)
        holder, place = self.path[:-1], self.path[-1]
        if not isinstance(place, int) or not place:
            return
        items = at(document.data, holder)
        with keeping_targets(document):
            items.insert(place - 1, items.pop(place))
            moves = (place, _ASIDE), (place - 1, place), (_ASIDE, place - 1)
            document.moves += [KeyMove((*holder, old), new) for old, new in moves]


class AddRule(Change):
    """A new rule holds for no job until it is given a test, so the model runs as it did."""

    do: Literal["rule"]
    path: Place

    def apply(self, document: Document) -> None:
        require_present(document, self.path[:2])
        ways: Any = at(document.data, self.path)
        rule = {"if": "false", "to": LOST}
        if not (isinstance(ways, list) and any(isinstance(way, dict) for way in ways)):
            otherwise = ways or (EXIT if self.path[-1] == "to" else LOST)
            document.put(self.path, [rule, {"to": otherwise}])
            return
        with keeping_targets(document):
            document.moves.append(KeyMove((*self.path, len(ways) - 1), len(ways)))
            ways.insert(-1, rule)
