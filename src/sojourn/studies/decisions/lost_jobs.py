"""Refuses questions and answers that owe their figures to lost jobs.

A mean wait covers only the jobs that stayed, so the cheapest way to shorten it is to drive the
others away.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sojourn.errors import InputError, plain, shorten
from sojourn.model.expressions.live.readings import MetricReading
from sojourn.model.expressions.live.terms import Reads
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.graphs import reached
from sojourn.model.planning.links import delay_links
from sojourn.model.planning.validation import Plan
from sojourn.model.traits import Trait
from sojourn.render.phrases import phrase
from sojourn.runner.experiment import Experiment
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.measuring.metrics import BEFORE_STARTING, fraction_of
from sojourn.statistics.measuring.subjects import LOSSES, LOSSES_AT_A_NODE, Feature, Subject
from sojourn.studies.decisions.formulas import Formula, Requirement

MOST_UNCOUNTED = 0.1  # of a station's jobs, at the answer

TIMES_OF_JOBS = "started", "served"  # what a metric covers, if it leaves lost jobs out altogether
WHAT_HAPPENS: dict[Feature, str] = {
    "drop": "are turned away from",
    "balk": "refuse to queue at",
    "abandon": "give up at",
    "timeout": "time out at",
    "interrupt": "are interrupted and sent away from",
    "loss": "are sent to lost by",
}


class Loss(NamedTuple):
    """One way in which jobs leave a station unserved."""

    station: str
    way: Feature
    is_final: bool  # whether they can leave the system so, as opposed to being sent on

    @property
    def address(self) -> Address:
        """Of the share of the station's jobs that go this way."""
        if self.way == "loss":  # only the system counts these
            return Address(SYSTEM, "lost_fraction")
        return Address(self.station, fraction_of(self.way))

    def is_counted_by(self, column: Column) -> bool:
        """Whether more of this loss makes that figure worse."""
        metric, subject = column.address.definition, column.subject
        if column.measure is not None:
            return column.measure.kind != "over_time"  # it may, and only the user can tell
        if self.way == "loss":
            return subject.kind == "system" and metric.sees_other_nodes
        is_of_whole_stays = subject.kind == "system" and metric.covers is not None
        is_seen_from_there = is_of_whole_stays or (
            metric.sees_other_nodes and subject.kind != "source"
        )
        is_seen = subject.node == self.station or is_seen_from_there
        return is_seen and self.way in metric.counts_losses


class Unfinished(NamedTuple):
    """The shares of a subject's arrivals that the end of the run caught."""

    waiting: float  # for their first start
    present: float  # waiting or not


def unfinished_shares(estimator: Estimator) -> dict[Subject, Unfinished]:
    """For the subjects where there are enough to matter."""
    totals = estimator.totals
    # It is not known how many of those cut short had started. Taking all errs on the safe side.
    shares = (totals.started - totals.served - totals.cut_short).clip(0) / totals.arrivals.clip(1)
    started = dict(zip(estimator.layout.subjects, shares.tolist(), strict=True))
    return {
        subject: Unfinished(present - started[subject], present)
        for subject, present in estimator.blind_spots.unfinished.items()
    }


def figures_behind(address: Address, plan: Plan) -> list[str]:
    """The means that a figure rests on: those that a `per_run` measure reads, or else its own."""

    def behind(name: str) -> Iterator[str]:
        subject, _, metric = name.rpartition(".")
        measure = plan.parts.measures.get(metric) if subject == SYSTEM else None
        if measure is None or measure.kind != "per_run" or measure.rule.term is None:
            yield name
            return
        for rule in filter(None, (measure.rule, measure.condition)):
            for reading in rule.leaves(MetricReading):
                yield from behind(str(reading))

    return list(dict.fromkeys(behind(f"{address.subject}.{address.metric}")))


def _aims(formula: Formula, direction: int, experiment: Experiment) -> Iterator[Column]:
    """The metrics that it asks to have better. Inside a longer formula or a measure, any may be."""
    layout = experiment.layout
    for column in formula.metrics.values():
        is_higher_better = column.address.definition.better == "higher"
        if column.measure and column.measure.kind == "per_run":
            names = figures_behind(column.address, experiment.plan)
            yield from (layout.whole.columns[layout.places[name]] for name in names)
        elif formula.column is None or column.measure or is_higher_better == (direction == 1):
            yield column


class LossCheck:
    """What a question says about the jobs that a model can lose.

    `objective` comes with 1 to maximize it, or -1 to minimize it.
    """

    def __init__(
        self,
        experiment: Experiment,
        requirements: Sequence[Requirement],
        objective: tuple[Formula, int] | None = None,
    ) -> None:
        self.words = experiment.plan.network.words
        # Each figure that is to be made better, with the user's text that asks for it.
        self.required = [
            (each.text, aim)
            for each in requirements
            for aim in _aims(each.figure, each.direction, experiment)
        ]
        self.aims = list(self.required)
        if objective is not None:
            self.aims += [(objective[0].text, aim) for aim in _aims(*objective, experiment)]
        self.losses = list(_losses(experiment))
        # A measure of jobs whose value doesn't ask whether they were served gains by losing them.
        self.blind_measures = {
            measure.name
            for measure in experiment.plan.parts.measures.values()
            if measure.kind == "per_job" and Reads.SERVED not in measure.rule.reads
        }
        self.links = delay_links(experiment.plan.flow)

    def check_question(self) -> None:
        """Refuses a requirement that losing jobs would meet, unless another counts the losses."""
        for text, column in self.required:
            if column.address.definition.covers not in TIMES_OF_JOBS and not self._is_blind(column):
                continue
            losses = self._flattering(column)
            if losses and not any(map(self._is_counted, losses)):
                own = (loss for loss in losses if loss.station == column.subject.node)
                loss = next(own, losses[0])
                other = ", or one on the service level" * (loss.way in BEFORE_STARTING)
                cause = self.words.say(
                    "the requirement on {} can be met by losing jobs, because it leaves out those "
                    "that {} {}. Put a requirement on losses beside it, such as at most 5% "
                    "for {}{}.",
                    phrase(column.address, self.words),
                    WHAT_HAPPENS[loss.way],
                    loss.station,
                    phrase(loss.address, self.words),
                    other,
                )
                raise InputError(cause, ("require",)).typing(_beside(text, loss))

    def check_answer(
        self, share: Callable[[Address], float], unfinished: Mapping[Subject, Unfinished]
    ) -> None:
        """Refuses an answer that rests on losses that nothing counts. `share` measures a loss."""
        for text, column in self.aims:
            covers = column.address.definition.covers
            if covers in TIMES_OF_JOBS:
                self._check_unfinished(text, column, unfinished)
            is_flattered, overlooks = (
                covers or self._is_blind(column),
                column.address.definition.overlooks,
            )
            for loss in (
                own for own in self._flattering(column) if is_flattered or own.way in overlooks
            ):
                if not self._is_counted(loss) and share(loss.address) > MOST_UNCOUNTED:
                    cause = self.words.say(
                        "the search did best on {} by losing jobs: {}% or more {} {}. Say how many "
                        "may, with a requirement such as at most 5% for {}.",
                        phrase(column.address, self.words),
                        plain(100 * share(loss.address), 2),
                        WHAT_HAPPENS[loss.way],
                        loss.station,
                        phrase(loss.address, self.words),
                    )
                    raise InputError(cause, ("require",)).typing(_beside(text, loss))

    def _flattering(self, column: Column) -> list[Loss]:
        """The losses that make this figure look better."""
        node, is_whole = column.subject.node, column.subject.kind == "system"
        return [
            loss
            for loss in self.losses
            if (loss.station == node and loss.way != "loss")
            or (loss.is_final and (is_whole or node in reached(self.links, [loss.station])))
        ]

    def _is_counted(self, loss: Loss) -> bool:
        return any(loss.is_counted_by(aim) and not self._is_blind(aim) for _, aim in self.aims)

    def _is_blind(self, column: Column) -> bool:
        return column.measure is not None and column.measure.name in self.blind_measures

    def _check_unfinished(
        self, text: str, column: Column, unfinished: Mapping[Subject, Unfinished]
    ) -> None:
        """A job that the run never serves is left out of the times, just as a lost one is."""
        node = column.subject.node
        for subject, own in unfinished.items():
            is_own = subject.name == column.subject.name
            is_other = subject.kind == "station" and subject.node != node
            if not is_own and not (is_other and node in reached(self.links, [subject.node])):
                continue
            is_to_start = is_own and column.address.definition.covers == "started"
            share = own.waiting if is_to_start else own.present
            is_counted = any(_counts_unfinished(aim, subject) for _, aim in self.aims)
            if share > MOST_UNCOUNTED and not is_counted:
                cause = self.words.say(
                    "the search did best on {} by never serving jobs: {}% are still at {} when the "
                    "run ends, and it leaves them out. Let the run go on until they are served, or "
                    "add a requirement on the service level or on the number unfinished.",
                    phrase(column.address, self.words),
                    plain(100 * share, 2),
                    subject.name,
                )
                left = Address(subject.name, "unfinished")
                raise InputError(cause, ("require",)).typing(
                    f"Beside '{shorten(text)}', those are written service_level and {left}."
                )


def _beside(text: str, loss: Loss) -> str:
    return f"Beside '{shorten(text)}', that is written '{loss.address}<=5%'."


def _counts_unfinished(aim: Column, subject: Subject) -> bool:
    is_on_it = aim.subject.node == subject.node or "system" in (aim.subject.kind, subject.kind)
    counts_them = "unfinished" in aim.address.definition.counts_losses
    return is_on_it and counts_them and aim.subject.kind != "source"


def _losses(experiment: Experiment) -> Iterator[Loss]:
    flow, parts = experiment.plan.flow, experiment.plan.parts
    final: defaultdict[str, Trait] = defaultdict(lambda: Trait.NOTHING)
    for state in flow.reachable:
        final[state.node] |= flow.final_losses(state)
    # A fixed chance of being lost is the same however long the queues are, but a rule's is not.
    by_rule = (
        state.node
        for state in flow.reachable
        for move in flow.moves[state]
        if move.way == "to" and not move.is_exact and move.end and parts.is_lost(move.end)
    )
    yield from (Loss(node, "loss", True) for node in dict.fromkeys(by_rule))
    for subject in experiment.layout.subjects:
        for way in LOSSES_AT_A_NODE:
            is_node = subject.role in ("station", "assembly") and subject.job_class is None
            if is_node and way in subject.features:
                yield Loss(subject.name, way, bool(final[subject.name] & LOSSES[way]))
