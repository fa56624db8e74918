"""What every change from the page is, and the checks that they share."""

from __future__ import annotations

import keyword
from typing import Annotated

from pydantic import BaseModel, Field

from sojourn.errors import InputError, KeyPath, shorten
from sojourn.formats.yaml.editor import Document
from sojourn.model import keys
from sojourn.model.network import require_free
from sojourn.studio.references import NODE_SECTIONS, inside

Place = Annotated[KeyPath, Field(min_length=1)]

_READ_BY_NAME = ("parameters", "variables")


class Change(BaseModel):
    """One thing that the page asks for. `do` says which."""

    def apply(self, document: Document) -> None:
        """Makes the change, or says why it can't be made."""
        raise NotImplementedError


def require_present(document: Document, path: KeyPath) -> None:
    """Refuses a change to what has been deleted."""
    if path not in inside(document.data, path[:-1]):
        raise InputError(f"'{shorten(str(path[-1]))}' is no longer in the model.")


def node_path(document: Document, name: str) -> KeyPath:
    """The section and the name of a node."""
    present = (own for own in NODE_SECTIONS if (own, name) in inside(document.data, (own,)))
    path = next(present, NODE_SECTIONS[0]), name
    require_present(document, path)
    return path


def names_beside(document: Document, group: KeyPath) -> list[str | int]:
    """Those that a new key of this group can't have. Some sections share one set of names."""
    shared = (own for own in ((*NODE_SECTIONS, "pools"), _READ_BY_NAME) if group[-1] in own)
    groups = [(own,) for own in next(shared, group)] if len(group) == 1 else [group]
    return [path[-1] for own in groups for path in inside(document.data, own)]


def require_new(document: Document, group: KeyPath, name: str) -> None:
    """Refuses a name that a new key of this group can't have."""
    keys.name(name)
    is_taken = name in names_beside(document, group)
    if len(group) == 1 and group[0] in (*NODE_SECTIONS, "pools"):
        require_free(name, (), taken=is_taken)
    elif is_taken:
        raise InputError(f"the name '{shorten(name)}' is already taken. Choose another.")
    sections = [(own,) for own in (*_READ_BY_NAME, "measures")]
    is_read = group in sections or group[-1:] == ("attributes",)
    if is_read and (not name.isidentifier() or keyword.iskeyword(name)):
        raise InputError(
            f"'{shorten(name)}' won't do, since formulas must be able to read it. "
            "Use letters, digits and _, with a letter first, as in busy_rate."
        )
