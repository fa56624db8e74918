"""Parquet files, which pandas reads if it has a library for them."""

from __future__ import annotations

import io

import pandas

from sojourn import limits
from sojourn.errors import InputError, shorten


def is_parquet(content: bytes) -> bool:
    """By its first bytes, whatever the file is called."""
    # With the start of its first page, since a header might be PAR1.
    return content.startswith(b"PAR1\x15")


def read_frame(content: bytes, name: str) -> pandas.DataFrame:
    """The file's table. `name` is for messages."""
    try:
        frame = pandas.read_parquet(io.BytesIO(content))
    except ImportError:
        cure = "Run `pip install pyarrow`, or save it as CSV."
        raise InputError(
            f"'{name}' is a Parquet file, and no library for those is installed. {cure}"
        ) from None
    except Exception as error:  # each of pandas' engines has errors of its own
        raise InputError(
            f"'{name}' can't be read as a Parquet file ({shorten(str(error))}). Save it again."
        ) from None
    if len(frame) > limits.DATA_LINES:
        raise InputError(
            f"'{name}' has more than the limit of {limits.DATA_LINES:,} lines. Use a part of it."
        )
    return frame
