"""The changes that are made on the canvas: adding, moving and connecting nodes."""

from __future__ import annotations

from itertools import count
from typing import Literal

from pydantic import FiniteFloat

from sojourn.errors import InputError, shorten
from sojourn.formats.yaml.editor import Document, at
from sojourn.model.keys import EXIT
from sojourn.render import placement
from sojourn.studio.editing.change import Change, names_beside, node_path, require_new
from sojourn.studio.editing.scenarios import keeping_targets
from sojourn.studio.editing.sketch import sketch
from sojourn.studio.references import NODE_SECTIONS, inside
from sojourn.vocabulary import Vocabulary

Positions = dict[str, tuple[FiniteFloat, FiniteFloat]]

# A new node works as it stands, so there is a result to look at straight away.
STARTING_KEYS = {
    "sources": {"interarrival": "exponential(mean=5)"},
    "stations": {"servers": "1", "service": "exponential(mean=3)"},
    "joins": {},
}
TITLES = {"sources": "Arrivals", "stations": "Station", "joins": "Join"}
FIRST_PLACE = 100.0, 100.0
COLUMN, ROW = 220, 110
ROOM = 150, 90  # how near to another a new node may stand, across and down


def _drawn_places(document: Document) -> Positions:
    return placement.positions(sketch(document.data))


def _pin(document: Document, drawn: Positions, changed: Positions) -> None:
    """Every node's place is written, or the others would be laid out afresh and jump."""
    for name, point in (drawn | changed).items():
        path = *node_path(document, name), "position"
        if name in changed or at(document.data, path) is None:
            document.put(path, [str(round(each)) for each in point])


class Arrange(Change):
    """With no positions, every node goes back to the automatic layout."""

    do: Literal["move"]
    positions: Positions | None = None

    def apply(self, document: Document) -> None:
        if self.positions is not None:
            _pin(document, _drawn_places(document), self.positions)
            return
        for section in NODE_SECTIONS:
            for node in inside(document.data, (section,)):
                document.remove((*node, "position"))


class Add(Change):
    """A new node, fed by the node `after`, or by the only one, if its jobs went nowhere else."""

    do: Literal["add"]
    section: Literal["sources", "stations", "joins"]
    name: str | None = None
    after: str | None = None

    def apply(self, document: Document) -> None:
        name, drawn = self.name or self._free_name(document), _drawn_places(document)
        after = self.after or (next(iter(drawn)) if len(drawn) == 1 else None)
        place = self._free_place(document, drawn, after)
        require_new(document, (self.section,), name)
        with keeping_targets(document):
            document.put((self.section, name), None)
        for key, value in STARTING_KEYS[self.section].items():
            document.put((self.section, name, key), value)
        if after is not None and self.section != "sources":
            onward = *node_path(document, after), "to"
            if at(document.data, onward) in (None, EXIT):
                document.put(onward, name)
        _pin(document, drawn, {name: place})

    def _free_name(self, document: Document) -> str:
        taken, title = names_beside(document, (self.section,)), TITLES[self.section]
        names = (title if (self.section, n) == ("sources", 1) else f"{title} {n}" for n in count(1))
        return next(name for name in names if name not in taken)

    def _free_place(
        self, document: Document, drawn: Positions, after: str | None
    ) -> tuple[float, float]:
        """A station goes after the chosen node, and a source in front of everything."""
        if not drawn:
            return FIRST_PLACE
        if self.section == "sources":
            first = min(drawn, key=lambda name: drawn[name][0])
            x, y = drawn[first]
            x -= COLUMN * (node_path(document, first)[0] != "sources")
        else:
            x, y = drawn[after if after in drawn else list(drawn)[-1]]
            x += COLUMN
        while any(abs(u - x) < ROOM[0] and abs(v - y) < ROOM[1] for u, v in drawn.values()):
            y += ROW
        return x, y


class Connect(Change):
    """Probabilities that the user chose are left alone: a new route then starts at 0.

    Even shares stay even.
    """

    do: Literal["connect"]
    origin: str
    target: str

    def apply(self, document: Document) -> None:
        say, origin = Vocabulary.of(document.data).say, shorten(self.origin)
        if self.target != EXIT and node_path(document, self.target)[0] == "sources":
            raise InputError(
                say("a source makes its own jobs, and takes none in. Connect to a station.")
            )
        path = *node_path(document, self.origin), "to"
        targets = at(document.data, path)
        if targets in (None, EXIT):
            document.put(path, self.target)
        elif isinstance(targets, list) and any(isinstance(item, dict) for item in targets):
            raise InputError(say("{} sends jobs by rules. Add a rule in its form.", origin))
        elif self.target in ([targets] if isinstance(targets, str) else targets):
            raise InputError(say("{} already sends jobs to {}.", origin, shorten(self.target)))
        elif isinstance(targets, list):
            document.put(path, [*targets, self.target])
        elif isinstance(targets, str) or targets == _even(list(targets)):
            document.put(
                path, _even([*([targets] if isinstance(targets, str) else targets), self.target])
            )
        else:
            document.put((*path, self.target), "0")


def _even(names: list[str]) -> dict[str, str]:
    return {
        name: f"{1 / len(names):g}" if 100 % len(names) == 0 else f"1/{len(names)}"
        for name in names
    }
