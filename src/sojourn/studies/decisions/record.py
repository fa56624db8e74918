"""What the results of `optimize` and `staff` share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from pydantic import model_validator

from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.metrics import unit_name
from sojourn.studies.common.record import Record
from sojourn.studies.common.stored import Count, Number, Share, Size, StoredAddress

if TYPE_CHECKING:
    from sojourn.studies.decisions.formulas import Formula, Requirement


@dataclass(frozen=True, kw_only=True)
class Criterion:
    """An objective or a requirement, as a result tells of it."""

    text: str  # as the user wrote it
    unit: str  # of its figure, such as "min", "share" or "number"
    address: StoredAddress | None = None  # of its figure, if that is one metric and no more


def figure_keys(formula: Formula, time_unit: str | None) -> dict[str, Any]:
    """The `unit` and `address` of a criterion on this formula."""
    if formula.column is None:
        return {"unit": "number", "address": None}
    address = formula.column.address
    return {"unit": unit_name(address.unit, time_unit), "address": address}


@dataclass(frozen=True, kw_only=True)
class Constraint(Criterion):
    """A requirement, with its figure on the left of the sign."""

    figure: str
    sign: Literal[">=", "<=", ">", "<"]
    target: Number | None  # None where it differs between settings

    @classmethod
    def of(cls, given: Requirement, target: float | None, time_unit: str | None) -> Constraint:
        """From the requirement that a search used."""
        keys = {"sign": given.sign, **figure_keys(given.figure, time_unit)}
        return cls(text=given.text, figure=given.figure.text, target=target, **keys)


@dataclass(kw_only=True, eq=False, repr=False)
class Decision(Record):
    """The answer of a search that had requirements to meet."""

    confidence: Share
    events: Count  # in the whole search
    wall_time: Size  # seconds
    requirements: list[Constraint]
    options: dict[str, Any]  # the command's flags that no other field holds

    @model_validator(mode="before")
    @classmethod
    def _with_addresses(cls, data: Any) -> Any:
        """Sojourn 0.1 didn't say which figures are metrics, but only those have units."""

        def completed(criterion: Any, key: str) -> Any:
            text = criterion[key]
            has_unit = criterion["unit"] != "number" or text in data["units"]
            is_metric = has_unit and text not in data.get("vary", ())
            return {"address": text if is_metric else None} | criterion

        try:
            found = {"requirements": [completed(each, "figure") for each in data["requirements"]]}
            if "objective" in data:
                found["objective"] = completed(data["objective"], "text")
        except (LookupError, TypeError):
            return data  # the fields' own checks say what is wrong
        return data | found

    def units_of(self, addresses: list[Address]) -> dict[str, str]:
        """For the JSON's `units`."""
        return {str(each): unit_name(each.unit, self.time_unit) for each in addresses}


def figure_columns(name: str, estimate: Estimate) -> dict[str, float | None]:
    """A figure and its interval, as three cells of a row."""
    return {name: estimate.value, f"{name}.low": estimate.low, f"{name}.high": estimate.high}
