"""What `solve` gives back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import model_validator

from sojourn.model.keys import SYSTEM
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.figures import FigureRecord, SubjectFacts
from sojourn.studies.common.record import ModelCopy


@dataclass(kw_only=True, eq=False, repr=False)
class Solution(FigureRecord):
    """Exact values by address, as in `solution["Desk.wait"]`.

    A metric that theory doesn't give exactly is absent.
    """

    kind = "solve"

    method: str

    @model_validator(mode="before")
    @classmethod
    def _with_subjects(cls, data: Any) -> Any:
        """Sojourn 0.1 didn't list them, so they are worked out from the model."""
        if "subjects" in data or not all(type(data.get(k)) is dict for k in ("model", "estimates")):
            return data
        model = ModelCopy(data["model"])
        known = dict.fromkeys(model.section("sources"), "source") | {SYSTEM: "system"}
        known |= dict.fromkeys(model.section("stations"), "station")
        kinds, node = {}, ""
        for address in filter(None, map(Address.parse, data["estimates"])):
            name = address.subject
            node = name if name in known else node
            part = (
                "entry" if node == SYSTEM else "class" if name[len(node) :][:1] == "[" else "copy"
            )
            kinds[name] = known.get(name, part)
        return data | {"subjects": subjects_of(kinds)}

    def _whole_rows(self) -> list[dict[str, Any]]:
        return [row | {"exact": row["value"]} for row in super()._whole_rows()]


def subjects_of(kinds: Mapping[str, str]) -> dict[str, SubjectFacts]:
    """From theory's kinds, in which a node's classes and copies follow it."""
    subjects, node = {}, ""
    for name, kind in kinds.items():
        node = name if kind in ("source", "station", "pool", "system") else node
        job_class = name[len(node) + 1 : -1] if kind in ("class", "entry") else None
        subjects[name] = SubjectFacts("system" if kind == "entry" else kind, node, job_class)
    return subjects
