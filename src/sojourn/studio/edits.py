"""The changes that the page asks for, each from one text to the next."""

from __future__ import annotations

from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from sojourn.errors import KeyPath, shorten, under
from sojourn.formats.yaml.editor import DataFolder, Document, at
from sojourn.formats.yaml.reading import parse_yaml
from sojourn.studio.editing.canvas import Add, Arrange, Connect
from sojourn.studio.editing.change import Change, Place, require_new, require_present
from sojourn.studio.editing.deleting import delete, remove_with_empty_holders
from sojourn.studio.editing.lists import AddRule, MoveUp
from sojourn.studio.editing.mending import after_deletion, require_good_name
from sojourn.studio.editing.renaming import rename
from sojourn.studio.editing.scenarios import keeping_targets
from sojourn.studio.forms.data_files import CopyRows, SetSource
from sojourn.studio.forms.intents import SetChangeover, SetClause, SetRate, SetTimetable
from sojourn.studio.forms.reshaping import Adjust, Reshape, SetArgument, SwitchArrivals
from sojourn.studio.forms.run_start import SetStart
from sojourn.studio.references import KINDS, thing_at
from sojourn.studio.studies.changes import Adopt, KeepScenario, PutScenario
from sojourn.studio.workspace import network_in


def _write(document: Document, path: KeyPath, value: Any) -> None:
    if path[0] in KINDS and len(path) > 2:
        require_present(document, path[:2])
    if value:
        document.put(path, value)
    else:
        remove_with_empty_holders(document, path)


def _unpacked(value: Any) -> Any:
    """Mappings come as pairs, because JavaScript's objects reorder names that look like numbers."""
    if isinstance(value, dict):
        return {key: _unpacked(item) for key, item in value.get("pairs", ())}
    return [_unpacked(item) for item in value] if isinstance(value, list) else value


class Set(Change):
    """An empty value removes the key.

    `typed` text that starts with a bracket is read as it would be in the file.
    """

    do: Literal["set"]
    path: Place
    value: str | list[str] | list[tuple[str, str]] | None = None
    typed: bool = False

    def apply(self, document: Document) -> None:
        value: Any = self.value
        if isinstance(value, list) and value and isinstance(value[0], tuple):
            value = dict(value)
        elif self.typed and isinstance(value, str) and value.startswith(("{", "[")):
            with under(*self.path):
                value = parse_yaml(value)[0]
        _write(document, self.path, value)


class Put(Change):
    """Any nested value, as that of a key or as one more item of a list."""

    do: Literal["put", "append"]
    path: Place
    packed: Any = None

    def apply(self, document: Document) -> None:
        value, before = _unpacked(self.packed), at(document.data, self.path)
        if self.do == "append":
            value = [*(before if isinstance(before, list) else filter(None, [before])), value]
        _write(document, self.path, value)


class Create(Change):
    """A new class, pool, parameter, named server or override."""

    do: Literal["create"]
    path: Place
    value: str | None = None

    def apply(self, document: Document) -> None:
        require_new(document, self.path[:-1], str(self.path[-1]))
        with keeping_targets(document):
            document.put(self.path, self.value)


class Rename(Change):
    """A new name for a key, which changes wherever the model uses it."""

    do: Literal["rename"]
    path: Place
    name: str

    def apply(self, document: Document) -> None:
        require_present(document, self.path)
        if self.name != self.path[-1]:
            require_new(document, self.path[:-1], self.name)
            rename(document, self.path, self.name)


class Delete(Change):
    """Removes a key or an item, and mends whatever referred to it."""

    do: Literal["delete"]
    path: Place

    def apply(self, document: Document) -> None:
        require_present(document, self.path)
        if comment := document.comment_apart_from(self.path):
            document.remarks.append(f"The comment '{shorten(comment)}' stood apart, and was kept.")
        delete(document, self.path)


class Several(Change):
    """Changes that are made together or not at all, and so are undone together."""

    do: Literal["several"]
    edits: list[Edit]

    def apply(self, document: Document) -> None:
        for edit in self.edits:
            edit.apply(document)


Edit = Annotated[
    Set
    | Put
    | SetArgument
    | Adjust
    | Reshape
    | SetTimetable
    | SetRate
    | SwitchArrivals
    | SetClause
    | SetChangeover
    | SetSource
    | CopyRows
    | SetStart
    | Create
    | Arrange
    | Add
    | Rename
    | Delete
    | Connect
    | MoveUp
    | AddRule
    | Several
    | Adopt
    | PutScenario
    | KeepScenario,
    Field(discriminator="do"),
]
Several.model_rebuild()


def applied(text: str, edit: Edit, folder: DataFolder) -> Document:
    """The model after one change from the page. No deletion or new name makes a valid one wrong."""
    document, load = Document(text, folder), partial(network_in, folder)
    edit.apply(document)
    if isinstance(edit, Delete):
        return after_deletion(text, document, edit.path, load)
    if isinstance(edit, Rename) and thing_at(edit.path):
        require_good_name(text, document, edit.name, load)
    return document


def edited(text: str, edit: Edit) -> str:
    """The text after a change for which no data file matters."""
    return applied(text, edit, DataFolder()).text()
