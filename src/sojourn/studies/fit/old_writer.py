"""A fit as plain data, for JSON."""

from __future__ import annotations

import math
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from sojourn.formats.model_file import to_data
from sojourn.statistics.intervals import Estimate
from sojourn.studies.fit.record import Fit
from sojourn.studies.run.old_writer import RESULT_FORMAT, estimate_data
from sojourn.version import VERSION

_ABOUT_THE_LOG = (
    "log",
    "options",
    "columns",
    "rows",
    "rows_used",
    "left_out",
    "outcomes",
    "time_unit",
    "period",
    "notes",
)
_FOUND = "sources", "stations", "priorities", "comparison", "by_interval"


def fit_data(fit: Fit) -> dict[str, Any]:
    run = {name: getattr(fit.result, name, None) for name in ("seed", "replications", "confidence")}
    found = {name: _plain(getattr(fit, name)) for name in (*_ABOUT_THE_LOG, *_FOUND)}
    return {
        "kind": "fit",
        "format": RESULT_FORMAT,
        "version": VERSION,
        **run,
        **found,
        "model": to_data(fit.model),
    }


def _plain(value: Any) -> Any:
    if isinstance(value, Estimate):
        return estimate_data(value)
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | np.ndarray):
        return [_plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
