"""Reads a column of numbers from a table as people save it. pandas does the parsing."""

from __future__ import annotations

import io
from pathlib import Path

import numpy as np
import pandas
from numpy.typing import NDArray

from sojourn import limits
from sojourn.io.files import read_bytes


def read_numbers(path: Path, column: str | None) -> NDArray[np.float64]:
    table = pandas.read_csv(io.BytesIO(read_bytes(path, limits.DATA_BYTES)))
    return table[column].to_numpy(dtype=float)
