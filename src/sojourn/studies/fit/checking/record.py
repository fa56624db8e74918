"""What is found by comparing the model with its log."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from sojourn.errors import listing
from sojourn.studies.common.stored import Count, Number, Size, StoredAddress, StoredEstimate

# With "unsure" there was a test, but too short a log for it to pass or fail.
Outcome = Literal["fit", "unfit", "unsure", "untested"]
Finding = Literal["agrees", "differs", "unsure"]

OUTCOME_WORDS: dict[Outcome, str] = {  # the worst first
    "unfit": "not fit",
    "unsure": "can't tell",
    "untested": "not tested",
    "fit": "fit",
}
MOST_NAMED = 3  # stations, in a sentence
HELD_BACK = "on the held-back days"
REPLAYED = "in a replay"


@dataclass(frozen=True)
class Compared:
    """One figure, as the log has it and as the model gives it."""

    address: StoredAddress
    log: Number
    simulated: StoredEstimate


@dataclass(frozen=True)
class JudgedFigure:
    """One test of the model. It differs if `log` is outside `low` to `high`."""

    address: StoredAddress
    when: str  # such as "from 08:00 to 11:00", or empty for the whole log
    log: Number
    model: Number
    ratio: Size  # of the larger to the smaller, once a negligible amount is added to each
    low: Size
    high: Size
    finding: Finding


@dataclass(frozen=True)
class SubjectVerdict:
    """Whether a station, a class at a station, or the system is fit to plan with."""

    outcome: Outcome
    reason: str = ""  # why not, as a phrase
    missing: list[str] = field(default_factory=list)  # what the model lacks there


@dataclass(frozen=True)
class FitVerdict:
    """Whether the model is fit to plan with, and the tests that say so."""

    outcome: Outcome = "untested"
    headline: str = "Not tested against the log."
    subjects: dict[str, SubjectVerdict] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)  # from the model as a whole
    figures: list[JudgedFigure] = field(default_factory=list)
    held_back: Count = 0  # days

    def lacks(self) -> list[str]:
        """A sentence for each thing that is missing, with all the places where it is."""
        places: dict[str, list[str]] = {phrase: [] for phrase in self.missing}
        for name, own in self.subjects.items():
            for phrase in own.missing:
                places.setdefault(phrase, []).append(name)
        return [
            f"Missing{' at ' * bool(names)}{listing(names, most=MOST_NAMED)}: {phrase}."
            for phrase, names in places.items()
        ]


@dataclass(frozen=True)
class FitUncertainty:
    """How far the model's figures might move if it were fitted to another log of this length."""

    refits: Count
    resampled: str  # "days" or "blocks of time"
    ranges: dict[StoredAddress, StoredEstimate]
    # The simulation's own intervals, for the waits that the log doesn't show.
    unseen: dict[StoredAddress, StoredEstimate] = field(default_factory=dict)
