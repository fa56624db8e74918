"""Rare spells in which a variable slows a station down, or speeds a source up."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.model.expressions.live.readings import Variable
from sojourn.model.expressions.live.terms import Applied, Reads
from sojourn.model.planning.rule_plans import ControlPlan
from sojourn.model.planning.rules import Assignment, Rule
from sojourn.statistics.rare_events.extremes import Extremes, Outcomes, has_jump, level
from sojourn.statistics.rare_events.frequencies import OFTEN_ENOUGH, SUPPOSED, Frequencies

# The keys that a spell can make worse, and whether that is by a higher value.
WORSE_IF_HIGHER = dict.fromkeys(["service", "setup", "unavailable", "rate"], True) | dict.fromkeys(
    ["speed", "servers", "count", "start_if"], False
)
SEVERE = 2.0  # times its value at the start. The spread between replications covers a milder change
OFTEN_REACHED = 0.5  # of the longest queue that the run saw


class BadSpell(NamedTuple):
    """While it lasts, `rule` is much worse than at the start of the run."""

    rule: Rule
    change: float  # in the rule's value
    lengths: Floats  # a sample of how long it lasts
    expected: float  # how many, in all the replications


def rare_spells(often: Frequencies, extremes: Extremes) -> Iterator[BadSpell]:
    """The worst that each rule can have. Those that last for no known time are left out."""
    parts = often.plan.parts
    rules = [
        rule
        for rule in parts.acting_rules
        if rule.leaves(Variable) and (rule.path[-1] in WORSE_IF_HIGHER or rule.path[0] == "pools")
    ]
    if not rules:
        return
    usual = Extremes(parts, often.totals, OFTEN_REACHED)
    controls = {id(own): control for control in parts.controls.values() for own in control.assign}
    worst: dict[Rule, BadSpell] = {}
    for own in (own for own in parts.assignments if not own.is_attribute):
        readers = [rule for rule in rules if Variable(own.name) in rule.leaves(Variable)]
        if not readers:
            continue
        count = _rare_count(own, controls.get(id(own)), often, extremes, usual)
        if not count or (lengths := _lengths(own.name, often, extremes)) is None:
            continue
        for rule in readers:
            change = _change(rule, own, extremes)
            if change and (rule not in worst or change * count > _harm(worst[rule])):
                worst[rule] = BadSpell(rule, change, lengths, count)
    yield from worst.values()


def _harm(spell: BadSpell) -> float:
    return spell.change * spell.expected


def _rare_count(
    assignment: Assignment,
    control: ControlPlan | None,
    often: Frequencies,
    extremes: Extremes,
    usual: Extremes,
) -> float:
    """How often it may have set a value that the run can't count on. 0 if it is never or often."""
    if control is not None and control.when is not None:
        if not level(extremes.of(control.when)[-1]):
            return 0.0
        if not level(usual.of(control.when)[-1]):
            return SUPPOSED
    elif control is not None and control.every is not None:
        gaps = extremes.of(control.every)[-1]
        expected = often.span * often.replications / max(level(gaps), 1e-300)
        if 0 < expected < OFTEN_ENOUGH:
            # Gaps that hardly vary end in every replication, or in none.
            is_in_reach = gaps.min() < often.plan.horizon.warmup + often.span
            return expected * bool(gaps.std() > level(gaps) / 2 or (gaps.std() and is_in_reach))
    rule = assignment.value
    if not has_jump(rule):
        return 0.0
    tests = (own for own in rule.leaves(Applied) if own.is_condition)
    if any(own.reads & (Reads.DRAW | Reads.ATTRIBUTE) for own in tests):
        return SUPPOSED
    has_rare_value = _ends(usual.of(rule)) != _ends(extremes.of(rule))
    return SUPPOSED * (has_rare_value and any(own.is_condition for own in rule.leaves(Applied)))


def _ends(outcomes: Outcomes) -> tuple[float, float]:
    return level(outcomes[0]), level(outcomes[-1])


def _lengths(variable: str, often: Frequencies, extremes: Extremes) -> Floats | None:
    """The quickest that a timer can undo it. What is set in only one way lasts for good."""
    parts, timers = often.plan.parts, []
    setters = [
        own for own in parts.assignments if (own.is_attribute, own.name) == (False, variable)
    ]
    for control in parts.controls.values():
        times = [extremes.of(rule)[0] for rule in (control.every, control.delay) if rule]
        if times and any(own.name == variable for own in control.assign):
            timers.append(sum(times, np.zeros(1)))
    if len(setters) == 1 and len(extremes.of(setters[0].value)) == 1:
        return np.array([often.plan.horizon.warmup + often.span])
    return min((own for own in timers if 0 < level(own) < math.inf), key=level, default=None)


def _change(rule: Rule, assignment: Assignment, extremes: Extremes) -> float:
    """By how much the assignment can make the rule worse, or 0 if that is not severe."""
    is_higher, name = WORSE_IF_HIGHER.get(str(rule.path[-1]), False), (False, assignment.name)
    # A rule may have a bad case anyway, such as a timetable's night, so its best is compared.
    end = 0 if is_higher else -1
    before = level(extremes.of(rule, extremes.at_start)[end])
    afters = [
        level(extremes.of(rule, extremes.at_start | {name: [value]})[end])
        for value in extremes.of(assignment.value)
        if math.isfinite(level(value))
    ]
    low, high = (before, max(afters, default=0)) if is_higher else (min(afters, default=0), before)
    return high - low if afters and 0 <= SEVERE * low <= high < math.inf else 0.0
