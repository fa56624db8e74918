"""A mean wait covers only the jobs that stayed, so the cheapest way to shorten it is to drive the others away."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sojourn.errors import plain
from sojourn.experiments.deciding.formulas import Requirement

MOST_LOST_UNSAID = 0.1
COUNTS_THE_LOST = ("service_level", "abandon", "drop", "balk", "lost", "throughput", "departures")


def overlooks_losses(requirements: Sequence[Requirement]) -> bool:
    metrics = [column.metric for each in requirements for column in each.figure.metrics.values()]
    return bool(metrics) and not any(metric.startswith(COUNTS_THE_LOST) for metric in metrics)


def loss_warning(requirements: Sequence[Requirement], lost: float, when: str = "") -> Iterator[str]:
    if lost > MOST_LOST_UNSAID and overlooks_losses(requirements):
        yield (
            f"With this answer {plain(100 * lost, 2)}% of the jobs are lost{when}, and no requirement counts them. "
            "Require service_level or system.lost_fraction too."
        )
