"""The notes that go with a result: what a reader must know before trusting its figures."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.errors import listing, plain
from sojourn.results.estimation import Estimator

FEW_IN_THE_TAIL = 5
UNFINISHED_SHARE = 0.001


def remarks(estimator: Estimator) -> Iterator[str]:
    plan, totals, subjects = estimator.plan, estimator.totals, estimator.layout.subjects
    stations = [(index, subject.name) for index, subject in enumerate(subjects) if subject.kind == "station"]
    if unreached := [name for index, name in stations if name in plan.flow.unreached and not totals.offered[index]]:
        yield f"No job can reach {listing(unreached)}. Check the `to` of the nodes before."
    by_class = [subject for subject in subjects if subject.kind == "system" and subject.job_class]
    if len(by_class) > 1 and any(plan.flow.visit(state).becomes for state in plan.flow.reachable):
        yield "Jobs change class in this model. system[class] counts each by the class with which it entered."
    if not totals.span.any() and plan.horizon.warmup > 0:
        yield "The run ended before the warm-up did, so nothing was measured."
    left = totals.arrivals - totals.served - totals.abandoned
    shares = {
        name: left[i] / totals.arrivals[i] for i, name in stations if left[i] > UNFINISHED_SHARE * totals.arrivals[i]
    }
    if shares:
        where = listing(f"{plain(100 * share, 2)}% at {name}" for name, share in shares.items())
        yield (
            f"Some jobs were still there when the run ended ({where}). "
            "Waits and responses leave out what they had not finished, so the true figures are probably longer."
        )
    if estimator.sample.count == 1 and plan.is_random:
        yield "One replication of a random model gives no intervals: another seed may give very different figures."
    elif plan.is_random and (thin := list(_thin_tails(estimator))):
        yield f"Few replications reached the tail, so these intervals may be too narrow: {listing(thin, most=4)}."


def _thin_tails(estimator: Estimator) -> Iterator[str]:
    enough = min(FEW_IN_THE_TAIL, len(estimator.sample.groups))
    for column, durations in estimator.durations.items():
        if durations.count and column.subject.kind in ("station", "system"):
            thin = (percent for percent in estimator.percents if durations.groups_beyond(percent) < enough)
            if (percent := next(thin, None)) is not None:
                yield f"{column.address}_p{percent:g}"
