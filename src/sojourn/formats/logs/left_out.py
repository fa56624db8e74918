"""The account of the rows of a log that were not used."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LeftOut:
    """The rows that were left out for one reason."""

    reason: str
    rows: int
    first_line: int
    counted_as_arrivals: bool  # the row did arrive, and only its other times are unusable
