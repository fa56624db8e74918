"""What a comparison gives back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sojourn.model.network import Network
from sojourn.statistics.pairing import Difference
from sojourn.studies.run.record import Result

if TYPE_CHECKING:
    import pandas

_FIGURES = ("baseline_value", "value", "difference", "low", "high")
COLUMNS = ("scenario", "baseline", "address", *_FIGURES, "verdict", "basis", "unit")


@dataclass(eq=False, repr=False)
class Comparison:
    """Each scenario's differences from the baseline, as in `comparison.differences["faster"]["Desk.wait"]`."""

    model: Network  # the first that was given, with its scenarios
    results: dict[str, Result]  # each scenario's own figures, with the baseline first
    changes: dict[str, Mapping[str, Any]]
    metrics: list[str]
    differences: dict[str, dict[str, Difference]]
    confidence: float  # that all the differences' intervals hold at once
    confidence_each: float
    notes: list[str]
    wall_time: float = 0.0
    partial: bool = False

    @property
    def baseline(self) -> str:
        return next(iter(self.results))

    @property
    def seed(self) -> int | None:
        return self.results[self.baseline].seed

    @property
    def replications(self) -> int:
        return self.results[self.baseline].replications

    @property
    def units(self) -> dict[str, str]:
        return {
            address: result.unit(address) for result in self.results.values() for address in result
        }

    def is_distinct(self, scenario: str) -> bool:
        """Whether the runs tell it from the baseline on any metric."""
        return any(
            each.verdict in ("higher", "lower") for each in self.differences[scenario].values()
        )

    def rows(self) -> list[dict[str, Any]]:
        """One row for each difference. `low` and `high` are the ends of the difference's interval."""
        base, rows = self.results[self.baseline], []
        for name, differences in self.differences.items():
            for address, gap in differences.items():
                figures = (
                    base[address].value,
                    self.results[name][address].value,
                    gap.value,
                    gap.low,
                    gap.high,
                )
                cells = (
                    name,
                    self.baseline,
                    address,
                    *figures,
                    gap.verdict,
                    gap.basis,
                    base.unit(address),
                )
                rows.append(dict(zip(COLUMNS, cells, strict=True)))
        return rows

    def frame(self) -> pandas.DataFrame:
        """The differences, indexed by scenario and address."""
        import pandas

        frame = pandas.DataFrame(self.rows(), columns=list(COLUMNS))
        return frame.astype(dict.fromkeys(_FIGURES, float)).set_index(["scenario", "address"])

    def __str__(self) -> str:
        from sojourn.render.terminal import rendered
        from sojourn.studies.compare.old_terminal import comparison_blocks

        return rendered(comparison_blocks(self))

    __repr__ = __str__
