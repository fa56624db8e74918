"""As much of an unfinished model as can be drawn."""

from __future__ import annotations

from typing import Any

from sojourn.errors import InputError
from sojourn.formats.yaml.editor import at, unshared
from sojourn.model.network import Network
from sojourn.studio.references import inside

MOST_REPAIRS = 50


def sketch(data: dict[str, Any]) -> Network:
    """The model without the keys that are wrong."""
    data = unshared(data)
    for _ in range(MOST_REPAIRS):
        try:
            return Network(**data)
        except InputError as error:
            prefixes = (error.path[:length] for length in range(len(error.path), 0, -1))
            wrong = next((path for path in prefixes if path in inside(data, path[:-1])), None)
            if wrong is None:
                break
            del at(data, wrong[:-1])[wrong[-1]]
    return Network()
