"""The clock of a place that the user names."""

from __future__ import annotations

import zoneinfo

import numpy as np
import pandas

from sojourn.errors import InputError, shorten
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import Reading


def zone_offsets(instants: Floats, name: str, reading: Reading) -> Floats:
    """Its seconds east of UTC at each of these seconds since 1970."""
    try:
        zone = zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        example = reading.spell("timezone", "Europe/Paris")
        raise InputError(
            f"there is no time zone '{shorten(name)}'. Write it as in {example}."
        ) from None
    universal = pandas.to_datetime(np.floor(instants), unit="s", utc=True)
    local = universal.tz_convert(zone).tz_localize(None)
    return np.asarray((local - universal.tz_localize(None)).total_seconds())
