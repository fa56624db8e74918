"""A neutral page of sentences, tables and charts, drawn for the terminal and as HTML."""

from __future__ import annotations

import os
from pathlib import Path

from sojourn.errors import InputError


def require_html(path: str | os.PathLike[str]) -> None:
    """Refuses a path under which a browser wouldn't open a report."""
    _require_ending(path, (".html", ".htm"), "a browser won't open the report")


def require_xlsx(path: str | os.PathLike[str]) -> None:
    """Refuses a path under which Excel wouldn't open a workbook."""
    _require_ending(path, (".xlsx",), "Excel won't open the workbook")


def _require_ending(path: str | os.PathLike[str], endings: tuple[str, ...], harm: str) -> None:
    if Path(path).suffix.lower() not in endings and os.fspath(path) != os.devnull:
        raise InputError(f"'{path}' must end in {endings[0]}, or {harm}. Choose another path.")
