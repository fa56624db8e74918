"""From scenarios' replications, run in step, to each one's differences from the baseline."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sojourn.errors import InputError
from sojourn.model.distributions.base import Floats
from sojourn.model.planning.validation import Plan
from sojourn.runner.driver import Driver
from sojourn.runner.execution.folder import fingerprint
from sojourn.runner.experiment import Experiment
from sojourn.statistics import pairing
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.noise.adjustment import for_roughness
from sojourn.statistics.pairing import Difference, Pairs
from sojourn.statistics.sample import BatchSums

Grouped = tuple[Floats, Floats]  # amounts and pers, each group x column


@dataclass(frozen=True)
class _Match:
    """The means that one scenario shares with the baseline, and the sums over their pairs."""

    addresses: list[str]
    in_baseline: list[int]  # where each is among the columns of a batch
    in_scenario: list[int]
    pairs: Pairs | None = None

    def plus(self, base: BatchSums, own: BatchSums) -> _Match:
        pairs = Pairs.after(
            self.pairs,
            (base.amounts[:, self.in_baseline], base.pers[:, self.in_baseline]),
            (own.amounts[:, self.in_scenario], own.pers[:, self.in_scenario]),
        )
        return _Match(self.addresses, self.in_baseline, self.in_scenario, pairs)

    def of_groups(self, base: Grouped | None, own: Grouped | None) -> Pairs | None:
        """The same sums over pairs of groups, as control variates have left them."""
        if base is None or own is None or len(base[0]) != len(own[0]):
            return None
        return Pairs.after(
            None,
            (base[0][:, self.in_baseline], base[1][:, self.in_baseline]),
            (own[0][:, self.in_scenario], own[1][:, self.in_scenario]),
        )


@dataclass(frozen=True)
class PairedSums:
    """What a comparison keeps of the batches, for each scenario after the baseline."""

    matches: list[_Match]

    @classmethod
    def of(cls, experiments: Sequence[Experiment], addresses: Sequence[str]) -> PairedSums:
        """Empty sums for those of the `addresses` that are means."""
        base, *others = (experiment.layout.places for experiment in experiments)
        matches = []
        for own in others:
            shared = [address for address in addresses if address in base and address in own]
            matches.append(_Match(shared, [base[a] for a in shared], [own[a] for a in shared]))
        return cls(matches)

    def plus(self, indices: range, batches: Sequence[BatchSums]) -> PairedSums:
        """With one more batch of each scenario, the baseline's first."""
        base, *others = batches
        pairs = zip(self.matches, others, strict=True)
        return PairedSums([match.plus(base, own) for match, own in pairs])


class _Side:
    """One scenario's own figures, at the confidence that each difference needs."""

    def __init__(self, estimator: Estimator, confidence: float) -> None:
        estimator.confidence = confidence
        self.estimator = estimator
        self.estimates = {column.address: own for column, own in estimator.estimates().items()}
        self.durations = {column.address: own for column, own in estimator.durations.items()}
        self.plain = {column.address: own for column, own in estimator.means(plain=True).items()}
        self.grouped = estimator.grouped()
        self.allowances = estimator.blind_spots.allowances()


def differences_of(
    driver: Driver, addresses: Sequence[Address], confidence: float
) -> Iterator[dict[Address, Difference]]:
    """For each scenario after the baseline, on those of the `addresses` that both have."""
    base = _Side(driver.estimator(), confidence)
    for place, match in enumerate(driver.replications.sums.matches, 1):
        other = _Side(driver.estimator(place), confidence)
        is_certain = _leave_nothing_to_chance(base.estimator.plan, other.estimator.plan)
        found: dict[Address, Difference] = {}
        adjusted = match.of_groups(base.grouped, other.grouped)
        for address in addresses:
            if address not in base.estimates or address not in other.estimates:
                continue
            own = base.estimates[address], other.estimates[address]
            if is_certain:
                found[address] = pairing.certain_difference(*own)
            elif address.percentile is None:
                found[address] = _mean_difference(address, base, other, match, adjusted)
            else:
                mean = address.at_percentile(None)
                found[address] = pairing.percentile_difference(
                    own, base.durations[mean], other.durations[mean], address.percentile
                )
            if address.unit == "share":
                found[address] = found[address].between(-1.0, 1.0)
        yield found


def _leave_nothing_to_chance(base: Plan, other: Plan) -> bool:
    """Whether neither is random, or they are one model under two names."""
    if not (base.is_random or other.is_random):
        return True
    try:
        return fingerprint(base) == fingerprint(other)
    except InputError:
        return False  # Python objects may do anything


def _mean_difference(
    address: Address, base: _Side, other: _Side, match: _Match, adjusted: Pairs | None
) -> Difference:
    assert match.pairs is not None
    index, confidence = match.addresses.index(address), base.estimator.confidence
    plain = base.plain[address], other.plain[address]
    sides = [
        (base.estimator.moments, match.in_baseline[index], plain[0]),
        (other.estimator.moments, match.in_scenario[index], plain[1]),
    ]
    observed = int(min(moments.observed[place] for moments, place, _ in sides))
    rare = any(pairing.is_rare(*side, address.unit == "share") for side in sides)
    difference = pairing.mean_difference(*plain, match.pairs, index, observed, rare, confidence)
    own = base.estimates[address], other.estimates[address]
    if adjusted is not None and own != plain:
        groups = min(observed, adjusted.count)
        narrowed = pairing.mean_difference(*own, adjusted, index, groups, rare, confidence)
        moments = (own.column(place) for own, place, _ in sides)
        with np.errstate(divide="ignore", invalid="ignore"):
            rough = [for_roughness(own.standard_error() / own.ratio()) for own in moments]
        difference = pairing.narrower(difference, narrowed, float(np.max(rough)))
    allowances = (side.allowances.get(address, (0.0, 0.0)) for side in (base, other))
    return pairing.allowing_for(difference, *allowances)
