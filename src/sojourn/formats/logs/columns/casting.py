"""The roles that a log's columns have been given, and the reasons."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from sojourn.errors import InputError, listing, shorten
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.columns.survey import ColumnSample
from sojourn.formats.logs.left_out import ColumnUse
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.questions import asking
from sojourn.io.tables.table import DataColumn, DataTable

# In the order in which they happen. Those that are lengths too may be written either way.
MOMENTS = "arrival", "queued", "ring", "dequeued", "start", "end", "departure", "wrap"
LENGTHS = "queued", "wait", "ring", "dequeued", "duration", "hold", "wrap", "stay"
IGNORED = "it is ignored, as asked"


@dataclass
class Roles:
    """What each column is for. It is filled in step by step, and no step raises at an ambiguity."""

    table: DataTable
    choices: Choices
    samples: list[ColumnSample]
    cast: dict[str, ColumnSample] = field(default_factory=dict)
    moments: set[str] = field(default_factory=set)  # the roles whose columns hold moments
    dates: dict[str, ColumnSample] = field(default_factory=dict)  # of the roles' clock times
    units: dict[str, str] = field(default_factory=dict)  # by role, where one is needed and known
    covers: str = "service"  # what the duration does: talk, service, or handle with its wrap-up
    ids: list[ColumnSample] = field(default_factory=list)  # those that may tell a repeated row
    attributes: dict[str, ColumnSample] = field(default_factory=dict)
    unused: dict[ColumnSample, str] = field(default_factory=dict)  # with the reason
    reasons: dict[ColumnSample, str] = field(default_factory=dict)  # for a role that values showed
    questions: list[InputError] = field(default_factory=list)

    def __contains__(self, role: str) -> bool:
        return role in self.cast

    def __getitem__(self, role: str) -> DataColumn:
        return self.cast[role].column

    def spare(self) -> Iterator[ColumnSample]:
        """The columns of which nothing has been decided."""
        taken = {*self.cast.values(), *self.dates.values(), *self.attributes.values(), *self.unused}
        return (sample for sample in self.samples if sample not in taken)

    def is_open(self, role: str) -> bool:
        """Whether it has no column, and the user has not said that there is none."""
        return role not in self.cast and role not in self.choices.columns

    def give(self, role: str, sample: ColumnSample, is_moment: bool, reason: str = "") -> None:
        """The column gives up any role that it had."""
        for earlier in [each for each, own in self.cast.items() if own is sample]:
            self.take(earlier)
        self.cast[role] = sample
        self.moments = self.moments | {role} if is_moment else self.moments - {role}
        if reason:
            self.reasons[sample] = reason

    def take(self, role: str, reason: str = "") -> None:
        """Leaves a role without a column. With no reason, the column is spare again."""
        sample = self.cast.pop(role)
        self.moments.discard(role)
        if reason:
            self.unused[sample] = reason

    def in_order(self) -> dict[str, ColumnSample]:
        """The columns of moments, from the earliest."""
        return {role: self.cast[role] for role in MOMENTS if role in self.moments}

    def between(self, earlier: str, later: str) -> Floats | None:
        """For the sampled rows, the time from one role's moment to another's."""
        if not {earlier, later} <= self.moments:
            return None
        return self.cast[earlier].until(self.cast[later])

    def ask(self, cause: str, about: list[ColumnSample], *answers: Mapping[str, str]) -> None:
        """Each answer is the options that would settle it."""
        spelt = [
            " ".join(self.choices.spell(option, value) for option, value in answer.items())
            for answer in answers
        ]
        text = f"{self.table.text.name}: {cause} Give {listing(spelt, 'or', most=12)}."
        self.questions.append(asking(text, [sample.name for sample in about], *answers))

    def uses(self) -> list[ColumnUse]:
        """The account of every column."""
        roles = dict.fromkeys(self.attributes.values(), "attribute")
        roles |= dict.fromkeys(self.dates.values(), "date")
        roles |= {sample: role for role, sample in self.cast.items()}
        return [
            ColumnUse(
                sample.name,
                role := roles.get(sample),
                self.units.get(role or "") if sample.kind == "number" else None,
                (self.reasons if role else self.unused).get(sample, ""),
            )
            for sample in self.samples
        ]


def quoted(samples: list[ColumnSample]) -> str:
    """Their headers, for a message."""
    return listing(f"'{shorten(sample.name)}'" for sample in samples)
