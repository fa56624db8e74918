"""What is found by comparing the model with its log."""

from __future__ import annotations

from dataclasses import dataclass

from sojourn.studies.common.stored import (
    Number,
    StoredAddress,
    StoredEstimate,
)


@dataclass(frozen=True)
class Compared:
    """One figure, as the log has it and as the model gives it."""

    address: StoredAddress
    log: Number
    simulated: StoredEstimate
