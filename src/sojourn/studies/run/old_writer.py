"""Results as JSON and as CSV."""

from __future__ import annotations

from pathlib import PurePath
from typing import Any

from sojourn.errors import InputError
from sojourn.formats.model_file import to_data
from sojourn.model.network import Network
from sojourn.render.spreadsheet import as_cell as as_cell
from sojourn.render.spreadsheet import bound as bound
from sojourn.render.spreadsheet import write_csv as write_csv
from sojourn.statistics.intervals import Estimate

RESULT_FORMAT = 1
MOST_STATES_FOR_LOADS = 2000  # beyond this, working them out would take longer than many a run


def estimate_data(estimate: Estimate) -> dict[str, float | None]:
    data = {"value": estimate.value, "low": bound(estimate.low), "high": bound(estimate.high)}
    return data if estimate.exact is None else data | {"exact": estimate.exact}


def model_data(model: Network) -> dict[str, Any] | None:
    try:
        return to_data(model)
    except InputError:
        return None  # it holds Python functions


def model_name(model: Network) -> str | None:
    return model.name or PurePath(model.origin.file or "").name or None
