"""The section that ends every report: what is needed to get the same figures again."""

from __future__ import annotations

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from sojourn.formats.model_file import data_text
from sojourn.formats.saved.common import Saved
from sojourn.views.report.page import Block, Facts, Listing, Section

FILE = "model.yaml"


def repeating(
    saved: Saved,
    facts: list[tuple[str, str]],
    command: Sequence[str] = (),
    models: Mapping[str, tuple[str, dict[str, Any] | None]] | None = None,
) -> Section:
    """`models` holds a caption and a model for each file that the command names."""
    models = models or {FILE: ("The model", saved.model)}
    facts = [("Sojourn version", saved.version), ("Seed", "none" if saved.seed is None else str(saved.seed)), *facts]
    listings = [Listing(caption, data_text(model), file) for file, (caption, model) in models.items() if model]
    remarks: list[Block] = []
    if len(listings) < len(models):
        remarks.append("A model that holds Python code can't be shown here. Repeat it from the program that built it.")
    elif command:
        facts.append(("Command", shlex.join(["sojourn", *command])))
    if any("file=" in listing.text for listing in listings):
        remarks.append("The model reads data files, which are not in this report. Keep them beside it.")
    return Section("How to repeat it", [Facts(facts), *remarks, *listings])
