"""A record that is also a mapping from addresses to estimates, as a run and a solution are."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from sojourn.model.keys import SYSTEM
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.measure_entries import MeasureFacts
from sojourn.statistics.measuring.metrics import unit_name
from sojourn.statistics.measuring.selection import unknown_metric
from sojourn.statistics.measuring.subjects import role_of
from sojourn.studies.common.record import Record
from sojourn.studies.common.stored import Estimates

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class SubjectFacts:
    """What a page needs to know of something that has metrics."""

    kind: str  # source, station, copy, class, server, pool, join or system
    node: str
    job_class: str | None = None
    features: list[str] = field(default_factory=list)  # which tell a certain 0 from a lucky one

    @property
    def role(self) -> str:
        """As `role_of` gives it."""
        return role_of(self.kind, self.features)


@dataclass(kw_only=True, eq=False, repr=False)
class FigureRecord(Record, Mapping[str, Estimate]):
    """Estimates by address, as in `result["Desk.wait"]`."""

    subjects: dict[str, SubjectFacts]
    estimates: Annotated[Estimates, Field(min_length=1)]

    @model_validator(mode="after")
    def _subjects_are_known(self) -> Self:
        for address in self.estimates:
            if address.subject not in self.subjects:
                raise ValueError(f"{address!r} belongs to none of the subjects")
        for name, own in self.subjects.items():
            if own.job_class is None and name.startswith(f"{own.node}[") and own.kind != "copy":
                # Sojourn 0.1 didn't store the class.
                self.subjects[name] = replace(own, job_class=name[len(own.node) + 1 : -1])
        return self

    def __getitem__(self, address: str) -> Estimate:
        if address not in self.estimates:
            raise unknown_metric(address, self.estimates)
        return self.estimates[address]

    def get(self, address: str, default: Any = None) -> Any:
        """Mapping's own would look for a near miss, to word an error that nobody sees."""
        return self.estimates.get(address, default)

    def __contains__(self, address: object) -> bool:
        return address in self.estimates

    def __iter__(self) -> Iterator[str]:
        """As plain text, which any library can write. `estimates` has them as `Address`es."""
        return map(str, self.estimates)

    def __len__(self) -> int:
        return len(self.estimates)

    @cached_property
    def addresses(self) -> dict[str, list[Address]]:
        """Those of each subject."""
        found: dict[str, list[Address]] = {subject: [] for subject in self.subjects}
        for address in self.estimates:
            found[address.subject].append(address)
        return found

    def of_kind(self, *kinds: str) -> list[str]:
        """The names of the subjects of these kinds."""
        return [name for name, subject in self.subjects.items() if subject.kind in kinds]

    def classes_at(self, node: str) -> list[str]:
        """The subjects for each class at a node or in the system, if there are several."""
        found = self._classes.get(node, [])
        return found if found[1:] else []

    @cached_property
    def _classes(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, subject in self.subjects.items():
            if subject.job_class is not None:
                found.setdefault(subject.node, []).append(name)
        return found

    def value(self, subject: str, metric: str) -> float | None:
        """None if the subject lacks the metric, or nothing was observed."""
        found = self.estimates.get(Address(subject, metric))
        return None if found is None else found.value

    @cached_property
    def measures(self) -> tuple[MeasureFacts, ...]:
        """The model's own, in its order."""
        own = (address.measure for address in self.addresses.get(SYSTEM, ()))
        return tuple(dict.fromkeys(filter(None, own)))

    def unit(self, address: str) -> str:
        """As JSON and CSV give it, such as "min" or "share"."""
        if (own := Address.parse(address, self.measures)) is None:
            raise unknown_metric(address, self.estimates)
        return unit_name(own.unit, self.time_unit)

    def _row(self, address: Address, estimate: Estimate) -> dict[str, Any]:
        names = {"address": str(address), "subject": address.subject, "metric": address.name}
        figures = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
        return names | figures | {"unit": self.unit(address)}

    def _whole_rows(self) -> list[dict[str, Any]]:
        pairs = self.estimates.items()
        return [self._row(address, own) | {"exact": own.exact} for address, own in pairs]

    def rows(self) -> list[dict[str, Any]]:
        """What `--csv` writes: one row for each address."""
        return self._whole_rows()

    def frame(self) -> pandas.DataFrame:
        """The figures, indexed by address."""
        return figure_frame(self._whole_rows()).set_index("address")


def figure_frame(rows: list[dict[str, Any]], columns: list[str] | None = None) -> pandas.DataFrame:
    """A frame whose figures are floats, even in a column that has none."""
    import pandas

    frame = pandas.DataFrame(rows, columns=columns)
    figures = (name for name in ("value", "low", "high", "exact") if name in frame)
    return frame.astype(dict.fromkeys(figures, float))
