"""The account of the rows of a log that were not used, and of all its columns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LeftOut:
    """The rows that were left out for one reason."""

    reason: str
    rows: int
    first_line: int
    counted_as_arrivals: bool  # the row did arrive, and only its other times are unusable


@dataclass(frozen=True)
class ColumnUse:
    """What was made of one column."""

    header: str
    role: str | None  # such as "arrival" or "attribute", or None if it is not used
    unit: str | None = None  # of its plain numbers, if they are times
    remark: str = ""  # why it is not used, or what showed its role
