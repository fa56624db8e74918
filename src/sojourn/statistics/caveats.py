"""The notes that go with a result: what a reader must know before trusting its figures."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from sojourn.errors import dotted, listing, plain
from sojourn.model.distributions.base import Constant
from sojourn.model.planning.key_reader import Input
from sojourn.notes import Note
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.after_the_end import unknown_by_interval
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.measuring.titles import phrase
from sojourn.statistics.rare_events.frequencies import OFTEN_ENOUGH
from sojourn.statistics.rare_events.heavy_tails import may_surprise
from sojourn.vocabulary import Sentence

OF_THE_WIDTH, OF_THE_VALUE = 0.2, 0.03  # an allowance that is less than either needs no explaining
UNREACHED = Sentence("No job can reach")
ADJUSTED = Note(
    "Variance reduction: means and shares are corrected for the luck of the draws, which narrows "
    "their intervals.",
    "method",
)


def is_main(column: Column) -> bool:
    """Whether it is one of the few figures that every reader of a run looks at."""
    is_whole = column.subject.kind in ("station", "system")
    is_usual = column.metric in ("wait", "response", "throughput") and not column.needs_its_subject
    return is_whole and is_usual


def remarks(estimator: Estimator, has_every_interval: bool = False) -> Iterator[Note]:
    """Every note that follows from a run's own figures, given whether a second pass filled in."""
    plan, totals, subjects = estimator.plan, estimator.totals, estimator.layout.subjects
    say = plan.network.words.say
    unreached = [
        subject.name
        for subject, offered in zip(subjects, totals.offered, strict=True)
        if subject.kind == "station" and subject.name in plan.flow.unreached and not offered
    ]
    if unreached:
        opening = plan.network.words.retell(UNREACHED)
        yield Note(f"{opening} {listing(unreached)}. Check the routes that should lead there.")
    by_class = [subject for subject in subjects if subject.kind == "system" and subject.job_class]
    if len(by_class) > 1 and plan.flow.classes_change:
        yield Note(
            say("Jobs change class in this model. ")
            + "The whole system's figures count each by the class with which it entered.",
            "remark",
        )
    if assemblies := [
        subject.name for subject in subjects if subject.role == "assembly" and not subject.job_class
    ]:
        yield Note(
            say(
                "At {} jobs are counted one by one, but throughput counts whole kits. The "
                "system's times are those of the oldest job in each kit.",
                listing(assemblies, most=4),
            ),
            "method",
        )
    if not totals.span.any() and plan.horizon.warmup > 0:
        yield Note("The run ended before the warm-up did, so nothing was measured.")
    yield from _unfinished_remarks(estimator)
    yield from allowance_remarks(estimator)
    yield from _measure_remarks(estimator)
    if not has_every_interval:
        yield from _withheld_remarks(estimator)
    if estimator.sample.count == 1 and plan.is_random:
        yield Note(
            "One replication of a random model gives no intervals: "
            "another seed may give very different figures."
        )


def _unfinished_remarks(estimator: Estimator) -> Iterator[Note]:
    left = {
        each: part
        for each, part in estimator.blind_spots.unfinished.items()
        if each.role in ("station", "assembly") and each.name == each.node
    }
    if not left:
        return
    where = listing(f"{plain(100 * part, 2)}% at {each.name}" for each, part in left.items())
    if any(estimator.blind_spots.is_censored(Column(subject, "response")) for subject in left):
        effect = (
            "Nobody knows how long they would have taken, "
            "so the mean times there have no upper bound."
        )
    else:
        effect = (
            "They count as unfinished, "
            "and only the waits and responses that were over count in the times."
        )
    opening = estimator.plan.network.words.say("Some jobs were still there when the run ended")
    yield Note(f"{opening} ({where}). {effect}", "unfinished")


def _measure_remarks(estimator: Estimator) -> Iterator[Note]:
    measures = estimator.layout.measures
    per_run = [own.name for own in measures if own.kind == "per_run"]
    if per_run and estimator.plan.horizon.stagger:
        yield Note(
            f"A per_run measure ({listing(per_run)}) is about runs of the length that was chosen "
            "here for steady state. To choose that length yourself, give the run an until."
        )
    means = estimator.means() if measures else {}
    unseen = [
        column.metric
        for column, own in means.items()
        if column.measure and column.metric == column.measure.name
        if own.value == 0 and own.half_width == math.inf
    ]
    if unseen:
        yield Note(
            f"This run saw nothing but 0 for {listing(unseen)}, so it can't tell how large a rare "
            "value would be. Measure a condition, or bound the value with min and max."
        )


def _withheld_remarks(estimator: Estimator) -> Iterator[Note]:
    if columns := unknown_by_interval(estimator.plan, estimator.layout.by_interval.columns):
        words = estimator.plan.network.words
        figures = listing((phrase(column.address, words) for column in columns), most=4)
        yield Note(
            f"There are no figures by interval for {figures}: a rule stops following its "
            f"timetable after the last {words.job.one}. Give the run an until."
        )


def _named(inputs: Iterable[Input]) -> str:
    """Such as "the service at Desk". One that never varies can't be the cause of anything rare."""
    paths = (given.path for given in inputs if not isinstance(given.distribution, Constant))
    names = (
        f"the {dotted(path[2:]).replace('.', ' ').replace('_', ' ')} at {path[1]}"
        if len(path) > 2 and path[0] in ("sources", "stations")
        else dotted(path[1:])
        for path in paths
    )
    return listing(dict.fromkeys(names), most=4) or "the model's times"


def _is_noticeable(allowance: float, estimate: Estimate) -> bool:
    half_width, value = estimate.half_width or math.inf, estimate.value or 0.0
    return allowance > max(OF_THE_WIDTH * half_width, OF_THE_VALUE * value)


def allowance_remarks(estimator: Estimator) -> Iterator[Note]:
    """Why intervals are lopsided, or open."""
    unseen = estimator.blind_spots
    if not (allowances := unseen.allowances()):
        return
    if unseen.outliers:
        names = listing(dict.fromkeys(each.name for each in unseen.outliers), most=4)
        needed = math.ceil(OFTEN_ENOUGH / min(each.chance for each in unseen.outliers) - 1e-6)
        yield Note(
            f"This run is too short to count on {names}, so the figures that it can move have no "
            f"upper bound. It would be seen often enough in {needed:,} replications."
        )
    main = {column.address: own for column, own in estimator.means().items() if is_main(column)}
    unvaried = [own.address for own in estimator.layout.whole.columns if own in unseen.unvaried]
    sources_named = estimator.plan.network.sources
    # A figure that no table shows unasked, such as a full station's jobs_max, needs no explaining.
    of_sources = {own.name for own in estimator.layout.subjects if own.node in sources_named}
    if telling := [a for a in unvaried if a.definition.shown and a.subject not in of_sources]:
        figures = listing((phrase(own, estimator.plan.network.words) for own in telling), most=3)
        yield Note(
            f"Every replication gave the same value for {figures}. A rule could change "
            "that in a rare one, so they are not exact, and times and levels have no upper bound."
        )
    explained = allowances.keys() - unvaried
    lengthened = [(max(allowances[name]), own) for name, own in main.items() if name in explained]
    sources = (given for source in estimator.plan.parts.sources for given in source.inputs())
    draws = unseen.uncertainties.every
    inputs = [*(own.given for own in draws), *sources]
    if unseen.endless().intersection(main):
        names = _named(given for given in inputs if given.distribution.tail_index <= 2)
        yield Note(
            f"The tail of {names} is so heavy that some means may be infinite, so they have no "
            "estimate. Use percentiles, or bound the tail with truncate."
        )
    elif any(_is_noticeable(allowance, own) for allowance, own in lengthened):
        seldom = [own.given for own in draws if own.is_supposed or own.draws < OFTEN_ENOUGH]
        uneven = [given for given in inputs if may_surprise(given.distribution)]
        yield Note(
            f"Some means depend on long values of {_named(seldom + uneven or inputs)} that are too "
            "rare for this run to count on. The intervals allow for them, so they are lopsided. "
            "More replications narrow them."
        )
