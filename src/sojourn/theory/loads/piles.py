"""Whether the jobs that wait at an assembly pile up for ever."""

from __future__ import annotations

import math
from collections.abc import Collection
from itertools import permutations

from sojourn.model.planning.flow import State
from sojourn.model.planning.graphs import reaching
from sojourn.model.planning.plan import JoinPlan, SourcePlan
from sojourn.theory.loads.equations import ROUNDING
from sojourn.theory.loads.ranges import Range
from sojourn.theory.loads.traffic import Traffic
from sojourn.theory.loads.verdicts import Load, Verdict
from sojourn.vocabulary import Sentence


def assembly_load(join: JoinPlan, traffic: Traffic, noisy: Collection[State]) -> Load:
    """It has a verdict, but no figure. `noisy` has the states that jobs come to at random."""
    assemblies, name = traffic.assemblies, join.name
    states = {
        each: [state for state in assemblies.states[name] if state.role.job_class == each]
        for each in join.takes
    }
    low, high = (assemblies.kits_of(name, flows) for flows in (traffic.low, traffic.high))
    unlimited = [
        each
        for each, own in states.items()
        if any(s in traffic.open and traffic.flow.visit(s).capacity == math.inf for s in own)
    ]
    for each, other in permutations(join.takes, 2):
        if each not in unlimited or not low[each] or low[each] < high[other] * (1 - ROUNDING):
            continue
        if low[each] > high[other] * (1 + ROUNDING):
            why: str = Sentence(
                "jobs of class {} come faster than those of class {} can match them", each, other
            )
        elif _drift_apart(states[each], states[other], traffic, noisy):
            why = (
                f"classes {each} and {other} come equally fast, but at random, so they drift apart"
            )
        else:
            continue
        cure = Sentence("Give it a capacity, with when_full: block if no job may be lost.")
        cause = Sentence("{}. They pile up for ever, and there is no steady state. {}", why, cure)
        remark = Sentence("At {}, {}. They pile up for ever. {}", name, why, cure)
        endless = Range(math.inf, math.inf)
        return Load(name, "assembly", join.path, endless, endless, "overloaded", (remark,), cause)
    others = [each for each in join.takes if each not in unlimited]
    # With several classes that are turned away, kits come more slowly than any one of them.
    keeps_up = len(unlimited) == 1 == len(others) and high[unlimited[0]] < low[others[0]] * (
        1 - ROUNDING
    )
    is_free = name not in traffic.flow.blockable and (len(join.takes) == 1 or keeps_up)
    verdict: Verdict = "stable" if is_free or not unlimited else "unknown"
    return Load(name, "assembly", join.path, Range(), Range(), verdict)


def _drift_apart(
    first: list[State], second: list[State], traffic: Traffic, noisy: Collection[State]
) -> bool:
    """Whether the difference between two streams wanders like a random walk."""
    if all(state in traffic.poisson for state in (*first, *second)):
        return True
    nodes = traffic.parts.nodes
    ours, theirs = (
        {s.node for s in reaching(traffic.edges, own) if isinstance(nodes[s.node], SourcePlan)}
        for own in (first, second)
    )
    return ours.isdisjoint(theirs) and any(state in noisy for state in (*first, *second))
