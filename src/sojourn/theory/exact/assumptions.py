"""What every exact method assumes. A key is refused unless its field says that they know it."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from typing import Any

from sojourn.errors import InputError, KeyPath
from sojourn.model.declarations import written_keys
from sojourn.model.network import Network
from sojourn.model.nodes import FORKS, RUNS_OUT
from sojourn.model.planning.flow import Flow, State
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import SourcePlan
from sojourn.model.planning.rules import Rule
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import Timetable
from sojourn.model.traits import Theory
from sojourn.theory.moments import exponential_mean, moment
from sojourn.theory.rules.speeds import follows_own_jobs
from sojourn.vocabulary import Sentence

DISCIPLINES = ("fifo", "lifo", "random", "ps")
ENDLESS_WAIT = (
    "a time here has infinite variance, so the mean wait is infinite. Bound it with "
    "truncate(..., high=)."
)


class NoExactMethodError(InputError):
    """A valid model that only simulation can answer."""


def refusal(feature: str, *path: str | int) -> NoExactMethodError:
    """The error for a feature, in words that follow "no exact method covers"."""
    return NoExactMethodError(
        Sentence("no exact method covers {}. To simulate it, use sojourn run.", feature), path
    )


class Effort:
    """A budget for a solution.

    It is in seconds as estimated from sizes, so that the outcome is the same on any machine.
    """

    def __init__(self, cheap: bool) -> None:
        self.cheap = cheap
        self.left = 0.05 if cheap else 60.0

    def affords(self, seconds: float) -> bool:
        """Takes the time from the budget if that much is left. For figures that can be left out."""
        if seconds > self.left:
            return False
        self.left -= seconds
        return True

    def spend(self, seconds: float, feature: str, *path: str | int) -> None:
        """Takes the time from the budget, or refuses the model because of this feature."""
        if not self.affords(seconds):
            raise NoExactMethodError(
                Sentence(
                    "solving {} would take too long. To simulate it, use sojourn run.", feature
                ),
                path,
            )


def known_moment(time: Input, order: int) -> float:
    """The exact moment of a time, or a refusal if it has none."""
    if time.distribution.is_ordered:
        raise refusal("a sequence", *time.path)
    if (value := moment(time.distribution, order)) is None:
        raise refusal("a time whose moments can only be sampled", *time.path)
    return value


def arrival_rate(source: SourcePlan) -> float:
    """The rate of an endless Poisson source. Any other is refused."""
    if not source.is_endless:
        raise refusal(RUNS_OUT, *source.path)
    if source.gaps is None:
        raise refusal("a rate that follows a timetable", *source.path, "rate")
    if not (mean := exponential_mean(source.gaps.distribution)):
        raise refusal(
            "arrivals that are not Poisson (the gaps must be exponential)", *source.gaps.path
        )
    return 1 / mean


def check_assumptions(plan: Plan) -> None:
    """Refuses the first thing in the model that no method covers, wherever it stands."""
    _check_keys(plan.network.written())
    stations = plan.parts.stations
    for station in (station for station in stations if not follows_own_jobs(station)):
        feature = Sentence("a speed that reads anything but the station's own numbers of jobs")
        raise refusal(feature, *station.path, "speed")
    for station in (station for station in stations if station.discipline.weight):
        raise refusal("weighted sharing", *station.path, "discipline")
    # The method for set-ups refuses the rules that it can't use.
    setups = [visit.setup for station in stations for visit in station.visits.values()]
    require_one_model(
        plan, {own for own in (*setups, *(s.speed for s in stations)) if isinstance(own, Rule)}
    )
    for source in plan.parts.sources:
        arrival_rate(source)
    for station in plan.parts.stations:
        if station.teams[0].name is not None:
            raise refusal(Sentence("named servers"), *station.path, "servers")
        if isinstance(station.teams[0].count, Timetable):
            raise refusal(Sentence("servers that follow a timetable"), *station.path, "servers")
        if station.discipline.rule not in DISCIPLINES:
            raise refusal(f"the discipline {station.discipline.rule}", *station.path, "discipline")
    for state in plan.flow.reachable:
        _check_visit(plan.flow, state)


def require_one_model(plan: Plan, known: Collection[Rule]) -> None:
    """Refuses `once`, and any rule that bears on jobs and is not among those `known`."""
    for rule in (rule for rule in plan.parts.acting_rules if rule not in known):
        raise refusal("a rule that is worked out during the run", *rule.path)
    for path in (path for path in plan.varying if path[0] not in ("controls", "measures")):
        raise refusal(
            "once(...), which makes each replication a different model", *_path_of(plan, *path)
        )


def _path_of(plan: Plan, section: str, name: str) -> KeyPath:
    return plan.parts.nodes[name].path if section == "nodes" else (section, name)


def _check_keys(data: Mapping[str, Any]) -> None:
    # A route's steps override the keys of stations, so those are named first.
    keys = sorted(written_keys(Network, data), key=lambda found: found[0][0] == "classes")
    for path, key, _ in keys:
        # A speed is always a rule, which is judged by what it reads.
        if not key.is_known_to(Theory.EXACT) and (path[0], path[2:]) != ("stations", ("speed",)):
            raise refusal(Sentence(key.called) if key.called else str(path[-1]), *path)


def _check_visit(flow: Flow, state: State) -> None:
    node, visit = flow.parts.nodes[state.node], flow.visit(state)
    routing, rule = visit.to, visit.to.choice.rule
    is_list = routing.probabilities is None and len(routing.targets) > 1
    to_copies = any(
        flow.parts.copies_of(move.target.node) > 1 for move in flow.moves[state] if move.target
    )
    if routing.branches:
        raise refusal("a list of conditions", *routing.path)
    if any(map(flow.parts.is_lost, routing.targets)):
        raise refusal(Sentence("jobs that are sent to lost"), *routing.path)
    if rule == "all":
        raise refusal(FORKS, *node.path, "choose")
    if rule != "random" and (is_list or to_copies):
        raise refusal(f"routing by {rule}", *node.path, "choose")
    if not isinstance(node, SourcePlan):
        if not isinstance(visit.service, Input):
            raise refusal(
                Sentence("a service time that is missing, or depends on the job"),
                *node.path,
                "service",
            )
        if known_moment(visit.service, 1) == math.inf:
            raise refusal("a service time with an infinite mean", *visit.service.path)
