"""Where the loads are unknown: wherever a key or a rule that they don't allow for can be felt."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sojourn.model.expressions.live.terms import Reads
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.given import GivenKey
from sojourn.model.planning.links import within_reach
from sojourn.model.planning.plan import JoinPlan, NodePlan, StationPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.traits import combined
from sojourn.theory.loads.assembly import fed_by_itself
from sojourn.theory.loads.means import Means
from sojourn.theory.loads.moves import mean_parts
from sojourn.theory.rules.speeds import follows_own_jobs


def beyond_loads(flow: Flow) -> set[str]:
    """The nodes and pools of which nothing can be said."""
    origins: dict[str, list[GivenKey]] = {name: [] for name in fed_by_itself(flow)}
    doubtful = [node for node in flow.parts.nodes.values() if node.unmodelled]
    foreseen = set(_foreseen(flow)) if doubtful else set()
    for node in doubtful:
        keys = list(node.every_key())
        hiding = [given for given in keys if _hides(given, foreseen)]
        # What none of its own keys accounts for comes from a key elsewhere in the model.
        if hiding or node.unmodelled & ~combined(given.unmodelled for given in keys):
            origins[node.name] = hiding
    return within_reach(flow, origins)


def _hides(given: GivenKey, foreseen: set[Rule | None]) -> bool:
    """For the key itself, and not those inside it."""
    if isinstance(given.value, Rule):
        return bool(given.unmodelled) and given.value not in foreseen
    return bool(given.unmodelled & ~combined(each.unmodelled for each in given.inner))


def _foreseen(flow: Flow) -> Iterator[Rule | None]:
    """The rules that the loads put bounds on."""
    means, verdicts = Means(flow), dict[Rule, bool]()
    for state in flow.reachable:
        visit = flow.visit(state)
        for time in (visit.service, visit.patience):
            if isinstance(time, Rule) and verdicts.get(time, True):
                verdicts[time] = means.of(time, state).high < math.inf
        if isinstance(rule := visit.split, Rule) and verdicts.get(rule, True):
            verdicts[rule] = mean_parts(flow, state, means) is not None and not any(
                isinstance(join, JoinPlan) and join.needs for join in flow.parts.nodes.values()
            )
    yield from (rule for rule, is_known in verdicts.items() if is_known)
    for node in flow.parts.nodes.values():
        yield from (rule for rule in _bounded(node) if isinstance(rule, Rule) and rule.term)


def _bounded(node: NodePlan) -> Iterator[object]:
    """The values for which the bounds hold whatever they turn out to be."""
    for visit in node.visits.values():
        yield from (visit.setup, visit.timeout)
        for routing in filter(None, (visit.on_timeout, visit.on_interrupt)):
            yield from (branch.condition for branch in routing.branches)
    if not isinstance(node, StationPlan):
        return
    if follows_own_jobs(node, or_timetables=True):
        yield node.speed
    waits = [skill.after for team in node.teams for skill in team.skills.values()]
    # A wait that reads the run might be endless.
    for wait in (*waits, node.batch and node.batch.max_wait):
        if isinstance(wait, Rule) and wait.reads in Reads.DRAW | Reads.TIMETABLE:
            yield wait
