"""Times in a question, which may carry their unit as people write it: 20s, 30min, 7.5 hours."""

from __future__ import annotations

import re
from collections.abc import Collection

from sojourn.model.network import Network
from sojourn.model.reader import Reader
from sojourn.model.scope import MILLISECONDS, Context, Scope, standard_unit

_PRODUCTS = {"ms": "second / 1000", "s": "second", "min": "minute", "h": "hour"} | {unit: unit for unit in MILLISECONDS}
# A word that opens a bracket is a function, such as min.
_TIME = re.compile(r"(?<![\w.])(\d+\.?\d*|\.\d+)\s*([a-z]+)(?![\w.]|\s*\()")


def with_plain_times(text: str, time_unit: str | None, parameters: Collection[str] = ()) -> str:
    """The expression with each time, such as 20s, as a number of the model's units."""

    def number(time: re.Match[str]) -> str:
        unit = _PRODUCTS.get(standard_unit(time[2])) or _PRODUCTS.get(time[2].removesuffix("s"))
        # With a parameter called h, 2h is as likely to mean twice that.
        if unit is None or time[2] in parameters:
            return time[0]
        return repr(Scope(Context(time_unit=time_unit)).evaluate(f"{time[1]} * {unit}", ()))

    return _TIME.sub(number, text)


def is_time(text: str) -> bool:
    """Whether text that is known to be an expression is one time with its unit, and nothing else."""
    return _TIME.fullmatch(text.strip()) is not None


def duration(written: object, network: Network) -> float:
    if isinstance(written, str):
        # Only where a time is certain does m mean minutes. In a cost it may be millions.
        written = with_plain_times(re.sub(r"^\s*([\d.]+)\s*m\s*$", r"\1min", written), network.time_unit)
    return Reader(Scope(network.context()), ()).fixed(written)
