"""The section that ends every report: what is needed to get the same figures again."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from sojourn.formats.model_file import data_text
from sojourn.render.page import Block, Facts, Listing, Section
from sojourn.render.words import value_text
from sojourn.studies.common.old_reader import Saved

FILE = "model.yaml"


def as_words(options: Mapping[str, Any]) -> list[str]:
    """Options as they are typed. A list repeats its option, and None leaves it out."""
    lists = {
        name: value if isinstance(value, list) else [value]
        for name, value in options.items()
        if value is not None
    }
    return [
        word
        for name, values in lists.items()
        for value in values
        for word in (f"--{name}", value_text(value))
    ]


def varied(vary: Mapping[str, list[Any]]) -> list[str]:
    """The value of each --vary."""
    return [f"{name}={_values(values)}" for name, values in vary.items()]


def _values(values: list[Any]) -> str:
    is_whole = len(values) > 2 and all(type(value) is int for value in values)
    if is_whole and all(later == earlier + 1 for earlier, later in pairwise(values)):
        return f"{values[0]}..{values[-1]}"
    return ",".join(map(value_text, values))


def repeating(
    saved: Saved,
    facts: list[tuple[str, str]],
    command: Sequence[str] = (),
    models: Mapping[str, tuple[str, dict[str, Any] | None]] | None = None,
) -> Section:
    """`models` holds a caption and a model for each file that the command names."""
    models = models or {FILE: ("The model", saved.model)}
    facts = [
        ("Sojourn version", saved.version),
        ("Seed", "none" if saved.seed is None else str(saved.seed)),
        *facts,
    ]
    listings = [
        Listing(caption, data_text(model), file)
        for file, (caption, model) in models.items()
        if model
    ]
    remarks: list[Block] = []
    if len(listings) < len(models):
        remarks.append(
            "A model that holds Python code can't be shown here. Repeat it from the program that built it."
        )
    elif command:
        facts.append(("Command", shlex.join(["sojourn", *command])))
    if any("file=" in listing.text for listing in listings):
        remarks.append(
            "The model reads data files, which are not in this report. Keep them beside it."
        )
    return Section("How to repeat it", [Facts(facts), *remarks, *listings])
