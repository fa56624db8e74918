"""A neutral page of sentences, tables and charts, drawn for the terminal and as HTML."""

from __future__ import annotations

import os
from pathlib import Path

from sojourn.errors import InputError


def require_html(path: str | os.PathLike[str]) -> None:
    """Refuses a path under which a browser wouldn't open a report."""
    if Path(path).suffix.lower() not in (".html", ".htm") and os.fspath(path) != os.devnull:
        raise InputError(
            f"'{path}' must end in .html, or a browser won't open the report. Choose another path."
        )
