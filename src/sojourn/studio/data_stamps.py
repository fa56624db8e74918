"""Tells when the files that a model reads have changed, since its figures then do too."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from sojourn.errors import InputError
from sojourn.io.files import confined
from sojourn.model.expressions.calls import data_files
from sojourn.studio.workspace import Draft, Workspace


def data_stamps(workspace: Workspace, draft: Draft, data: dict[str, Any]) -> list[tuple[int, int]]:
    """The size and the time of each data file that can be read."""
    stamps = []
    for name in data_files({key: own for key, own in data.items() if isinstance(own, dict)}):
        with suppress(InputError, OSError):
            found = confined(workspace.root, workspace.folder_of(draft.path), name).stat()
            stamps.append((found.st_size, found.st_mtime_ns))
    return stamps
