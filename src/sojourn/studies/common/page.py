"""What the pages of all studies share: the heading, the notes, and how to repeat the study."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, Generic, TypeVar

from sojourn.formats.model_file import data_text
from sojourn.model.expressions.calls import data_files
from sojourn.render.page import Block, Facts, Heading, Listing, Page, Section, Words
from sojourn.render.phrases import value_text
from sojourn.render.sheets import Quantity, SheetValue
from sojourn.render.units import Units
from sojourn.studies.common.record import Record

FILE = "model.yaml"  # what a report's command calls the model

R = TypeVar("R", bound=Record)


class StudyPage(Page, Generic[R]):
    """A page that is made from one record alone, so a saved result gives the same one."""

    def __init__(self, record: R) -> None:
        self.record = record
        self.title = record.name or "Model"
        self.words = record.words
        self.units = Units(record.time_unit, words=record.words)

    def heading(self, *lines: Words) -> Heading:
        """The model's name, or else its path, over these lines."""
        model = self.record.stored_model
        return Heading(model.text("name") or model.file or self.title, lines, self.record.partial)

    def note_lines(self) -> Iterator[str]:
        """Every note, as the paragraphs that end a brief view."""
        return (f"Note: {note}" for note in self.record.notes)

    def warnings(self) -> list[str]:
        return [note for note in self.record.notes if note.is_warning]

    def remarks(self) -> list[str]:
        return [note for note in self.record.notes if note.kind == "remark"]

    def method_notes(self) -> list[str]:
        """The notes that say how the figures were got, and are no cause for a warning."""
        return [note for note in self.record.notes if note.kind == "method"]

    def provenance(self) -> Iterator[tuple[str, SheetValue]]:
        record = self.record
        yield from (("Note", note) for note in self.method_notes())
        confidence = getattr(record, "confidence", None)
        facts: dict[str, SheetValue] = {
            "Unit of time": record.time_unit,
            "Confidence of the intervals": confidence and Quantity(confidence, "share"),
            "Replications": getattr(record, "replications", None),
            "Seed": record.seed,
            "Sojourn version": record.version,
        }
        yield from ((name, value) for name, value in facts.items() if value is not None)

    def repeating(
        self,
        facts: Sequence[tuple[str, str]],
        command: Sequence[str] = (),
        models: Mapping[str, tuple[str, dict[str, Any] | None]] | None = None,
    ) -> Section:
        """The section that ends every report: what is needed to get the same figures again.

        `models` holds a caption and a model for each file that the command names.
        """
        record = self.record
        models = models or {FILE: ("The model", record.stored_model.data)}
        seed = "none" if record.seed is None else str(record.seed)
        pairs = [("Sojourn version", record.version), ("Seed", seed), *facts]
        listings = [
            Listing(caption, data_text(model), file)
            for file, (caption, model) in models.items()
            if model
        ]
        remarks: list[Block] = []
        if len(listings) < len(models):
            remarks.append(
                "A model that holds Python code can't be shown here. "
                "Repeat it from the program that built it."
            )
        elif command:
            pairs.append(("Command", shlex.join(["sojourn", *command])))
        if any(model and data_files(model) for _, model in models.values()):
            remarks.append(
                "The model reads data files, which are not in this report. Keep them beside it."
            )
        return Section("How to repeat it", [Facts(pairs), *remarks, *listings])


def as_words(options: Mapping[str, Any]) -> list[str]:
    """Options as they are typed. A list repeats its option, and None leaves it out."""
    words = []
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given] * (given is not None):
            words += [f"--{name}", value_text(value)]
    return words


def varied(vary: Mapping[str, list[Any]]) -> list[str]:
    """The value of each --vary."""
    return [f"{name}={_values(values)}" for name, values in vary.items()]


def _values(values: list[Any]) -> str:
    is_whole = len(values) > 2 and all(type(value) is int for value in values)
    if is_whole and all(later == earlier + 1 for earlier, later in pairwise(values)):
        return f"{values[0]}..{values[-1]}"
    return ",".join(map(value_text, values))
