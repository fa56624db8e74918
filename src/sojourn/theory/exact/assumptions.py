"""What every exact method assumes. A key is refused unless its field says that they know it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from sojourn.errors import InputError, KeyPath
from sojourn.model.declarations import written_keys
from sojourn.model.distributions.base import Distribution
from sojourn.model.distributions.composite import Affine, Truncated
from sojourn.model.distributions.families import Exponential, Gamma, Normal, Weibull
from sojourn.model.network import Network
from sojourn.model.nodes import FORKS, RUNS_OUT
from sojourn.model.planning.flow import Flow, State
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import SourcePlan
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import Timetable
from sojourn.model.traits import Theory

DISCIPLINES = ("fifo", "lifo", "random", "ps")


class NoExactMethodError(InputError):
    """A valid model that only simulation can answer."""


def refusal(feature: str, *path: str | int) -> NoExactMethodError:
    """The error for a feature, in words that follow "no exact method covers"."""
    return NoExactMethodError(
        f"no exact method covers {feature}. To simulate it, use sojourn run.", path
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
                f"solving {feature} would take too long. To simulate it, use sojourn run.", path
            )


def exponential_mean(distribution: Distribution) -> float | None:
    """The mean, if the time is exponential however it was written."""
    if isinstance(distribution, Affine) and distribution.shift == 0:
        inner = exponential_mean(distribution.inner)
        return inner and inner * distribution.factor
    if isinstance(distribution, Exponential) or (
        isinstance(distribution, Gamma | Weibull) and distribution.shape == 1
    ):
        return distribution.scale
    return None


def moment(distribution: Distribution, order: int) -> float | None:
    """As `Distribution.moment`, but a plain normal time, which is common, doesn't need SciPy."""
    if isinstance(distribution, Truncated) and isinstance(bell := distribution.inner, Normal):
        cut = (distribution.least - bell.centre) / bell.sd
        if distribution.most == math.inf and -math.inf < cut < 5:
            lift = (
                bell.sd
                * math.sqrt(2 / math.pi)
                * math.exp(-cut * cut / 2)
                / math.erfc(cut / math.sqrt(2))
            )
            return bell.moment(order) + lift * (
                1 if order == 1 else bell.centre + distribution.least
            )
    return distribution.moment(order)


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
    for rule in plan.parts.acting_rules:
        raise refusal("a rule that is worked out during the run", *rule.path)
    for path in (path for path in plan.varying if path[0] not in ("controls", "measures")):
        raise refusal(
            "once(...), which makes each replication a different model", *_path_of(plan, *path)
        )
    for source in plan.parts.sources:
        arrival_rate(source)
    for station in plan.parts.stations:
        if station.teams[0].name is not None:
            raise refusal("named servers", *station.path, "servers")
        if isinstance(station.teams[0].count, Timetable):
            raise refusal("servers that follow a timetable", *station.path, "servers")
        if station.discipline.rule not in DISCIPLINES:
            raise refusal(f"the discipline {station.discipline.rule}", *station.path, "discipline")
    for state in plan.flow.reachable:
        _check_visit(plan.flow, state)


def _path_of(plan: Plan, section: str, name: str) -> KeyPath:
    return plan.parts.nodes[name].path if section == "nodes" else (section, name)


def _check_keys(data: Mapping[str, Any]) -> None:
    # A route's steps override the keys of stations, so those are named first.
    keys = sorted(written_keys(Network, data), key=lambda found: found[0][0] == "classes")
    for path, key, _ in keys:
        if not key.is_known_to(Theory.EXACT):
            raise refusal(key.called or str(path[-1]), *path)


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
        raise refusal("jobs that are sent to lost", *routing.path)
    if rule == "all":
        raise refusal(FORKS, *node.path, "choose")
    if rule != "random" and (is_list or to_copies):
        raise refusal(f"routing by {rule}", *node.path, "choose")
    if not isinstance(node, SourcePlan):
        if not isinstance(visit.service, Input):
            raise refusal(
                "a service time that is missing, or depends on the job", *node.path, "service"
            )
        if known_moment(visit.service, 1) == math.inf:
            raise refusal("a service time with an infinite mean", *visit.service.path)
