"""The notes that go with a result: what a reader must know before trusting its figures."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.errors import listing, plain
from sojourn.results.estimation import Estimator

FEW_IN_THE_TAIL = 5
NOTICEABLE = 0.2  # of an interval's half-width
UNFINISHED_SHARE = 0.001
THIN_TAIL = "Few replications reached the tail"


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
    yield from heavy_tails(estimator)
    if estimator.sample.count == 1 and plan.is_random:
        yield "One replication of a random model gives no intervals: another seed may give very different figures."
    elif plan.is_random and (thin := list(_thin_tails(estimator))):
        yield f"{THIN_TAIL}, so these intervals may be too narrow: {listing(thin, most=4)}."


def heavy_tails(estimator: Estimator) -> Iterator[str]:
    if not (allowances := estimator.allowances()):
        return
    main = (pair for pair in estimator.means().items() if pair[0].metric in ("wait", "response", "throughput"))
    widths = {column.address: own.half_width for column, own in main if column.subject.kind in ("station", "system")}
    names = listing((".".join(map(str, given.path[1:])) for given in estimator.heavy), most=4)
    cure = "Use percentiles, or bound the tail with truncate."
    if endless := sorted(estimator.endless().intersection(widths)):
        yield (
            f"The tail of {names} is so heavy that some means may be infinite, so they have no estimate: "
            f"{listing(endless, most=4)}. {cure}"
        )
    elif any(width and max(allowances[address]) > NOTICEABLE * width for address, width in widths.items()):
        yield (
            f"The tail of {names} is so heavy that means depend on values too rare for this run to have drawn. "
            f"The intervals allow for them, so they are lopsided and narrow slowly. {cure}"
        )


def _thin_tails(estimator: Estimator) -> Iterator[str]:
    enough = min(FEW_IN_THE_TAIL, len(estimator.sample.groups))
    for column, durations in estimator.durations.items():
        if durations.count and column.subject.kind in ("station", "system"):
            thin = (percent for percent in estimator.percents if durations.groups_beyond(percent) < enough)
            if (percent := next(thin, None)) is not None:
                yield f"{column.address}_p{percent:g}"
