"""The changes that the canvas and the forms ask for, each from one text to the next."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, FiniteFloat

from sojourn.errors import InputError, KeyPath, shorten, under
from sojourn.formats.yaml.editor import Document, at
from sojourn.formats.yaml.reading import parse_yaml
from sojourn.model import keys
from sojourn.model.keys import EXIT
from sojourn.model.network import require_free
from sojourn.studio.references import (
    KINDS,
    NODE_SECTIONS,
    inside,
    remove_mentions,
    remove_with_empty_holders,
    rename_mentions,
)
from sojourn.studio.studies.changes import Adopt, KeepScenario, PutScenario

Place = Annotated[KeyPath, Field(min_length=1)]
Positions = dict[str, tuple[FiniteFloat, FiniteFloat]]

# A new node works as it stands, so there is a result to look at straight away.
STARTING_KEYS = {
    "sources": {"interarrival": "exponential(mean=5)"},
    "stations": {"servers": "1", "service": "exponential(mean=3)"},
    "joins": {},
}


def _require(document: Document, path: KeyPath) -> None:
    if path not in inside(document.data, path[:-1]):
        raise InputError(f"'{shorten(str(path[-1]))}' is no longer in the model.")


def _node_path(document: Document, name: str) -> KeyPath:
    sections = [
        section for section in NODE_SECTIONS if (section, name) in inside(document.data, (section,))
    ]
    path = (sections or NODE_SECTIONS)[0], name
    _require(document, path)
    return path


def _require_new(document: Document, group: KeyPath, name: str) -> None:
    keys.name(name)
    if len(group) == 1 and group[0] in (*NODE_SECTIONS, "pools"):
        paths = [
            path
            for section in (*NODE_SECTIONS, "pools")
            for path in inside(document.data, (section,))
        ]
        require_free(name, (), taken=any(path[-1] == name for path in paths))
    elif (*group, name) in inside(document.data, group):
        raise InputError(f"the name '{shorten(name)}' is already taken. Choose another.")


class Change(BaseModel):
    """One thing that the page asks for. `do` says which."""

    def apply(self, document: Document) -> None:
        """Makes the change, or says why it can't be made."""
        raise NotImplementedError


class Set(Change):
    """An empty value removes the key.

    `typed` text that starts with a bracket is read as it would be in the file.
    """

    do: Literal["set"]
    path: Place
    value: str | list[str] | list[tuple[str, str]] | None = None
    typed: bool = False

    def apply(self, document: Document) -> None:
        if self.path[0] in KINDS and len(self.path) > 2:
            _require(document, self.path[:2])
        value: Any = self.value
        if isinstance(value, list) and value and isinstance(value[0], tuple):
            value = dict(value)
        elif self.typed and isinstance(value, str) and value.startswith(("{", "[")):
            with under(*self.path):
                value = parse_yaml(value)[0]
        if value:
            document.put(self.path, value)
        else:
            remove_with_empty_holders(document, self.path)


class Create(Change):
    """A new class, pool, parameter, named server or override."""

    do: Literal["create"]
    path: Place
    value: str | None = None

    def apply(self, document: Document) -> None:
        _require_new(document, self.path[:-1], str(self.path[-1]))
        document.put(self.path, self.value)


class Arrange(Change):
    """With no positions, every node goes back to the automatic layout."""

    do: Literal["move"]
    positions: Positions = {}

    def apply(self, document: Document) -> None:
        for section in () if self.positions else NODE_SECTIONS:
            for node in inside(document.data, (section,)):
                document.remove((*node, "position"))
        for name, point in self.positions.items():
            document.put(
                (*_node_path(document, name), "position"), [str(round(each)) for each in point]
            )


class Add(Change):
    """A new node, fed by the node `after` if that one's jobs went nowhere else."""

    do: Literal["add"]
    section: Literal["sources", "stations", "joins"]
    name: str
    after: str | None = None
    positions: Positions = {}

    def apply(self, document: Document) -> None:
        _require_new(document, (self.section,), self.name)
        document.put((self.section, self.name), None)
        for key, value in STARTING_KEYS[self.section].items():
            document.put((self.section, self.name, key), value)
        if self.after is not None and self.section != "sources":
            onward = *_node_path(document, self.after), "to"
            if at(document.data, onward) in (None, EXIT):
                document.put(onward, self.name)
        if self.positions:
            Arrange(do="move", positions=self.positions).apply(document)


class Rename(Change):
    """A new name for a key. That of a node, class, pool or measure changes wherever it is used."""

    do: Literal["rename"]
    path: Place
    name: str

    def apply(self, document: Document) -> None:
        _require(document, self.path)
        if self.name == self.path[-1]:
            return
        _require_new(document, self.path[:-1], self.name)
        document.rename(self.path, self.name)
        if len(self.path) == 2 and self.path[0] in KINDS:
            rename_mentions(document, KINDS[str(self.path[0])], str(self.path[1]), self.name)


class Delete(Change):
    """Removes a key. A node, a class or a pool also goes from wherever it is used."""

    do: Literal["delete"]
    path: Place

    def apply(self, document: Document) -> None:
        _require(document, self.path)
        remove_with_empty_holders(document, self.path)
        if len(self.path) == 2 and self.path[0] in KINDS:
            remove_mentions(document, KINDS[str(self.path[0])], str(self.path[1]))


class Connect(Change):
    """Probabilities that the user chose are left alone: a new route then starts at 0.

    Even shares stay even.
    """

    do: Literal["connect"]
    origin: str
    target: str

    def apply(self, document: Document) -> None:
        if self.target != EXIT and _node_path(document, self.target)[0] == "sources":
            raise InputError(
                "a source makes its own jobs, and takes none in. Connect to a station."
            )
        path = *_node_path(document, self.origin), "to"
        targets = at(document.data, path)
        if targets in (None, EXIT):
            document.put(path, self.target)
        elif isinstance(targets, list) and any(isinstance(item, dict) for item in targets):
            raise InputError(
                f"{shorten(self.origin)} sends jobs by conditions. Add an item to its list."
            )
        elif self.target in ([targets] if isinstance(targets, str) else targets):
            raise InputError(
                f"{shorten(self.origin)} already sends jobs to {shorten(self.target)}."
            )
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


Edit = Annotated[
    Set | Create | Arrange | Add | Rename | Delete | Connect | Adopt | PutScenario | KeepScenario,
    Field(discriminator="do"),
]


def edited(text: str, edit: Edit) -> str:
    """The text after one change from the page."""
    document = Document(text)
    edit.apply(document)
    return document.text()
