"""The sentences that put a comparison's scenarios in order, on one metric."""

from __future__ import annotations

from collections.abc import Sequence

from sojourn.errors import listing
from sojourn.render.phrases import phrase
from sojourn.render.units import Units
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.pairing import verdict_between
from sojourn.studies.common.targets import LevelTargets
from sojourn.studies.compare.record import ComparedScenario

MOST_RANKED = 4  # after the first
VERBS = {"lower": "lowers", "higher": "raises"}


def figures_in_words(
    scenarios: Sequence[ComparedScenario], address: Address, units: Units
) -> list[str]:
    """For one sentence. Common random numbers can tell apart figures whose own digits can't."""
    targets = {LevelTargets(own.stored_model).of(address) for own in scenarios}
    return units.apart([own.estimates[address] for own in scenarios], address.unit, targets)


def ranking(
    base: ComparedScenario, others: Sequence[ComparedScenario], address: Address, units: Units
) -> str:
    """Those that beat the baseline, the best first, and then those that are worse.

    It is empty if none clearly differs. Where neither way is better, the largest change leads.
    """
    gaps = {own: own.differences[address] for own in others if address in own.differences}
    clear = [own for own, gap in gaps.items() if gap.is_clear]
    if not clear:
        return ""
    clear.sort(key=lambda own: -abs(gaps[own].value or 0.0))
    better = address.definition.better
    gaining = [own for own in clear if gaps[own].verdict == better]
    first = (gaining or clear)[0]
    way = gaps[first].verdict
    following = [own for own in clear if gaps[own].verdict == way and own is not first]
    opposite = [own for own in clear if gaps[own].verdict != way]
    told = [base, first, *following[:MOST_RANKED], *opposite[:MOST_RANKED]]
    figure = dict(zip(told, figures_in_words(told, address, units), strict=True)).get

    def each(scenarios: list[ComparedScenario]) -> str:
        return listing((f"‘{own.name}’ ({figure(own)})" for own in scenarios), most=MOST_RANKED)

    change = f"{VERBS[way]} {phrase(address, units.words)} from {figure(base)} to {figure(first)}"
    # Only differences from the baseline were tested, so an order needs their intervals to be apart.
    rivals = [
        own
        for own, gap in gaps.items()
        if own is not first and verdict_between(gap.estimate, gaps[first].estimate) not in VERBS
    ]
    said = f"Against ‘{base.name}’, ‘{first.name}’ "
    if not following:
        said += f"{change}."
    elif gaining:
        verb = "looks" if rivals else "is"
        said += f"{verb} best: it {change}, ahead of {each(following)}."
    else:
        said += f"{change}, which is more of a change than with {each(following)}."
    if following and gaining and rivals:
        names = listing((f"‘{own.name}’" for own in rivals), "or", most=MOST_RANKED)
        said += f" These intervals don't rule out that {names} is as good."
    if opposite and gaining:
        said += f" {each(opposite)} {'are' if opposite[1:] else 'is'} worse than ‘{base.name}’."
    elif opposite:
        said += f" {each(opposite)} move{'' if opposite[1:] else 's'} it the other way."
    return said
