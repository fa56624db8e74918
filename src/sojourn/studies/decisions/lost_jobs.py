"""Refuses questions and answers that owe their figures to lost jobs.

A mean wait covers only the jobs that stayed, so the cheapest way to shorten it is to drive the
others away.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sojourn.errors import InputError, plain, shorten
from sojourn.model.planning.graphs import reached
from sojourn.runner.experiment import Experiment
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.measuring.subjects import Feature, Subject
from sojourn.statistics.rare_events.knock_on import delay_links
from sojourn.studies.decisions.formulas import Formula, Requirement

MOST_UNCOUNTED = 0.1  # of a station's jobs, at the answer

OF_THE_SERVED = {
    "wait",
    "wait_max",
    "total_wait",
    "waited_fraction",
    "response",
    "response_max",
    "on_time_fraction",
}
OF_THE_CROWD = {"queue", "jobs", "jobs_max", "jobs_on_arrival"}
MORE_IS_BETTER = {"on_time_fraction", "service_level", "throughput", "departures", "arrivals"}
COUNTED_BY: dict[Feature, tuple[str, ...]] = {
    "drop": ("drop_fraction", "dropped", "service_level", "arrivals"),
    "balk": ("balk_fraction", "balked", "service_level", "arrivals"),
    "abandon": ("abandon_fraction", "abandoned", "service_level"),
}
COUNTS_THE_LEFT_OVER = {"unfinished", "service_level", "throughput", "departures"}
WHAT_HAPPENS = {
    "drop": "are turned away from",
    "balk": "refuse to queue at",
    "abandon": "give up at",
}


class Loss(NamedTuple):
    """One way in which jobs leave a station unserved."""

    station: str
    way: Feature
    is_final: bool  # whether they can leave the system so, as opposed to being sent on

    @property
    def address(self) -> Address:
        """Of the share of the station's jobs that go this way."""
        return Address(self.station, f"{self.way}_fraction")

    def is_counted_by(self, column: Column) -> bool:
        """Whether more of this loss makes that figure worse."""
        if column.subject.node == self.station:
            return column.metric in (*COUNTED_BY[self.way], "throughput", "departures")
        return (
            column.metric in ("lost_fraction", "throughput", "departures")
            and column.subject.kind != "source"
        )


class Unfinished(NamedTuple):
    """The shares of a subject's arrivals that the end of the run caught."""

    waiting: float  # for their first start
    present: float  # waiting or not


def unfinished_shares(estimator: Estimator) -> dict[Subject, Unfinished]:
    """For the subjects where there are enough to matter."""
    totals = estimator.totals
    shares = (totals.started - totals.served) / totals.arrivals.clip(1)
    started = dict(zip(estimator.layout.subjects, shares.tolist(), strict=True))
    return {
        subject: Unfinished(present - started[subject], present)
        for subject, present in estimator.unfinished.items()
    }


def _aims(formula: Formula, direction: int) -> Iterator[Column]:
    """The metrics that it asks to have better. Inside a longer formula, any may be."""
    for column in formula.metrics.values():
        if formula.column is None or (direction == 1) == (column.metric in MORE_IS_BETTER):
            yield Column(column.subject, column.address.metric)


class LossCheck:
    """What a question says about the jobs that a model can lose. `objective` comes with 1 to maximize, or -1."""

    def __init__(
        self,
        experiment: Experiment,
        requirements: Sequence[Requirement],
        objective: tuple[Formula, int] | None = None,
    ) -> None:
        self.required = [
            (each.text, aim) for each in requirements for aim in _aims(each.figure, each.direction)
        ]
        self.aims = self.required + (
            [(objective[0].text, aim) for aim in _aims(*objective)] if objective else []
        )
        self.losses = list(_losses(experiment))
        self.links = delay_links(experiment.plan)

    def _flattering(self, column: Column) -> list[Loss]:
        """The losses that make this figure look better."""
        node, is_whole = column.subject.node, column.subject.kind == "system"
        return [
            loss
            for loss in self.losses
            if loss.station == node
            or (loss.is_final and (is_whole or node in reached(self.links, [loss.station])))
        ]

    def _is_counted(self, loss: Loss) -> bool:
        return any(loss.is_counted_by(column) for _, column in self.aims)

    def check_question(self) -> None:
        for text, column in self.required:
            losses = self._flattering(column) if column.metric in OF_THE_SERVED else []
            if losses and not any(map(self._is_counted, losses)):
                loss = next(
                    (loss for loss in losses if loss.station == column.subject.node), losses[0]
                )
                raise InputError(
                    f"'{shorten(text)}' can be met by losing jobs, because it leaves out those that "
                    f"{WHAT_HAPPENS[loss.way]} {loss.station}. Put a requirement on losses beside it, such as "
                    f"'{loss.address}<=5%', or one on service_level.",
                    ("require",),
                )

    def _check_left_over(
        self, text: str, column: Column, left: Mapping[Subject, Unfinished]
    ) -> None:
        """A job that the run never serves is left out of the times, just as a lost one is."""
        for subject, own in left.items():
            is_own = subject.name == column.subject.name
            is_before = subject.kind == "station" and subject.node != column.subject.node
            if not (
                is_own or (is_before and column.subject.node in reached(self.links, [subject.node]))
            ):
                continue
            is_to_start = is_own and column.metric in ("wait", "wait_max", "waited_fraction")
            share = own.waiting if is_to_start else own.present
            if share > MOST_UNCOUNTED and not any(
                _counts_left_over(aim, subject) for _, aim in self.aims
            ):
                raise InputError(
                    f"the search did best on '{shorten(text)}' by never serving jobs: {plain(100 * share, 2)}% are "
                    f"still at {subject.name} when the run ends, and it leaves them out. Let the run go on until they "
                    f"are served, or add a requirement on service_level or {subject.name}.unfinished.",
                    ("require",),
                )

    def check_answer(
        self, share: Callable[[Address], float], left: Mapping[Subject, Unfinished]
    ) -> None:
        """Refuses an answer that owes its figures to losses that nothing counts. `share` measures an address."""
        for text, column in self.aims:
            if column.metric in OF_THE_SERVED:
                self._check_left_over(text, column, left)
            losses = (
                self._flattering(column) if column.metric in OF_THE_SERVED | OF_THE_CROWD else []
            )
            for loss in losses:
                if not self._is_counted(loss) and share(loss.address) > MOST_UNCOUNTED:
                    lost = plain(100 * share(loss.address), 2)
                    raise InputError(
                        f"the search did best on '{shorten(text)}' by losing jobs: {lost}% or more "
                        f"{WHAT_HAPPENS[loss.way]} {loss.station}. Say how many may, with a requirement such as "
                        f"'{loss.address}<=5%'.",
                        ("require",),
                    )


def _counts_left_over(aim: Column, subject: Subject) -> bool:
    is_on_it = aim.subject.node == subject.node or "system" in (aim.subject.kind, subject.kind)
    return is_on_it and aim.subject.kind != "source" and aim.metric in COUNTS_THE_LEFT_OVER


def _losses(experiment: Experiment) -> Iterator[Loss]:
    flow = experiment.plan.flow
    final: set[tuple[str, str]] = set()
    for state in flow.reachable:
        for way in ("on_drop", "on_abandon"):
            targets = [move.target for move in flow.moves[state] if move.way == way]
            visit = flow.visit(state)
            applies = (
                visit.capacity < float("inf") if way == "on_drop" else visit.patience or visit.balk
            )
            if applies and (not targets or None in targets):
                final.add((state.node, way))
    for subject in (subject for subject in experiment.layout.subjects if subject.kind == "station"):
        for feature in (feature for feature in COUNTED_BY if feature in subject.features):
            key = "on_drop" if feature == "drop" else "on_abandon"
            yield Loss(subject.name, feature, (subject.name, key) in final)
