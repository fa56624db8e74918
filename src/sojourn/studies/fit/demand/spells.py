"""A rate that switches between levels, found from counts by a hidden Markov model."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.studies.fit.demand.record import RateLevel
from sojourn.studies.fit.demand.variation import ratio
from sojourn.studies.fit.times.rounding import call

MOST_LEVELS = 4
MOST_BINS = 12_000
CHAIN = 48  # bins. Many short chains are worked out side by side, as arrays
ROUNDS = 80
SETTLED = 0.05  # a round's gain in log-likelihood
ALIKE = 1.15  # the ratio of two levels
FEWEST_SPELLS = 4
FEWEST_SURGES, RARE = 2.5, 0.05  # spells, and the share of the time
WHOLE_BINS = 1 / 6  # the variance that a length gains when both its ends are rounded


@dataclass(frozen=True)
class LevelChain:
    """A Markov chain of levels, which steps once for each bin."""

    factors: Floats
    moves: Floats
    likelihood: float = -math.inf

    @property
    def shares(self) -> Floats:
        """Of the time, in the long run."""
        return np.asarray(np.linalg.matrix_power(self.moves, 2**20).mean(axis=0))

    def in_order(self) -> LevelChain:
        """With the lowest level first."""
        order = np.argsort(self.factors)
        return LevelChain(self.factors[order], self.moves[np.ix_(order, order)], self.likelihood)


def fit_levels(
    counts: Floats, expected: Floats, width: float, count: int | None = None, repeats: bool = False
) -> tuple[list[RateLevel], bool]:
    """The levels, if one won't do, and whether a one-off surge was left out of them.

    `counts` are the arrivals in successive bins of this `width`. Where a timetable `repeats`, it
    has a surge's arrivals at the hour when they came. One or two events can't show that a surge
    might come at any other hour, and multiply its rate.
    """
    if len(counts) > MOST_BINS:
        pieces = np.linspace(0, len(counts) - MOST_BINS // 10, 10).astype(np.intp)
        bins = (pieces[:, None] + np.arange(MOST_BINS // 10)).ravel()
        counts, expected = counts[bins], expected[bins]
    if len(counts) < CHAIN or (chain := _best_chain(counts, expected, count)) is None:
        return [], False
    chain, chances = _joined(chain, counts, expected)
    if repeats and _spells(chain, chances)[-1] < FEWEST_SURGES and chances[:, -1].mean() < RARE:
        usual = chances[:, -1] < 0.5
        count = len(chain.factors) - 1
        rest = fit_levels(counts[usual], expected[usual], width, count if count > 1 else None)
        return rest[0], True
    return as_levels(*_joined(chain, counts, expected), width), False


def _best_chain(counts: Floats, expected: Floats, count: int | None) -> LevelChain | None:
    """Levels are added while the Bayesian information criterion falls, or up to a known `count`."""
    seen, usual = _in_chains(counts), _in_chains(expected)
    best, lowest = (
        None,
        -2 * (special.xlogy(counts.sum(), counts.sum() / expected.sum()) - counts.sum()),
    )
    for size in [count] if count else range(2, MOST_LEVELS + 1):
        chain = _likeliest(first_guess(counts, expected, size), seen, usual)
        while not count and (kept := _real_levels(chain)).sum() < len(kept):
            moves = chain.moves[np.ix_(kept, kept)] + 1e-3
            fewer = LevelChain(chain.factors[kept], moves / moves.sum(axis=1, keepdims=True))
            chain = _likeliest(fewer, seen, usual)
        score = len(chain.factors) ** 2 * math.log(len(counts)) - 2 * chain.likelihood
        if score >= lowest and not count:
            break
        best, lowest = chain, score
    return best


def _real_levels(chain: LevelChain) -> Flags:
    """All but one, if it only repeats another level, or is the bin in which the rate switched."""
    factors, kept = chain.factors, np.ones(len(chain.factors), dtype=bool)
    is_false = np.append(False, factors[1:] < ALIKE * factors[:-1] + 0.02)
    is_false[1:-1] |= np.diag(chain.moves)[1:-1] < 1 / 3
    kept[is_false.argmax()] = len(factors) == 2 or not is_false.any()
    return kept


def _in_chains(values: Floats, lead: int = 0) -> Floats:
    """One column for each chain. The padding expects nothing, so it says nothing."""
    padded = np.pad(values, (lead, -(len(values) + lead) % CHAIN))
    return np.ascontiguousarray(padded.reshape(-1, CHAIN).T)


def first_guess(counts: Floats, expected: Floats, size: int) -> LevelChain:
    """So many levels, spread over the rates that were seen."""
    window = np.ones(3)
    factors = np.convolve(counts, window, "same") / np.convolve(expected, window, "same")
    low, high = np.sqrt(np.quantile(factors, [0.15, 0.9 if size == 2 else 0.99]) + 0.02)
    moves = 0.85 * np.eye(size) + 0.15 / size
    return LevelChain(np.linspace(low, max(high, low + 0.5), size) ** 2, moves)


def posterior(
    chain: LevelChain, seen: Floats, usual: Floats
) -> tuple[Floats, Callable[[Floats | float], Floats], Floats]:
    """Each bin's chance of each level, the moves at each step, and each column's log-likelihood.

    The moves are those expected, given a weight for each column.
    """
    factors = chain.factors[:, None]
    logs = seen[:, None] * np.log(factors) - usual[:, None] * factors  # bin, level, chain
    most = logs.max(axis=1, keepdims=True)
    emitted = np.exp(logs - most) + 1e-200
    ahead, behind, totals = np.empty_like(logs), np.ones_like(logs), np.empty_like(seen)
    prior = chain.shares[:, None]
    for step in range(len(seen)):
        joint = prior * emitted[step]
        totals[step] = joint.sum(axis=0)
        ahead[step] = joint / totals[step]
        prior = chain.moves.T @ ahead[step]
    emitted /= totals[:, None]
    for step in range(len(seen) - 1, 0, -1):
        behind[step - 1] = chain.moves @ (emitted[step] * behind[step])
    later = (emitted * behind)[1:] * (usual[1:, None] * usual[:-1, None] > 0)

    def moves(weights: Floats | float) -> Floats:
        return np.asarray(chain.moves * (ahead[:-1] * weights @ later.transpose(0, 2, 1)))

    return ahead * behind, moves, (np.log(totals) + most[:, 0]).sum(axis=0)


def chain_of(arrivals: Floats, exposure: Floats, moves: Floats, likelihood: float) -> LevelChain:
    """The likeliest, given what is expected to have happened at each level."""
    moves = moves + 1e-4
    factors = (arrivals / (exposure + 1e-9)).clip(1e-6)
    return LevelChain(factors, moves / moves.sum(axis=1, keepdims=True), likelihood)


def _likeliest(chain: LevelChain, seen: Floats, usual: Floats) -> LevelChain:
    """Baum and Welch's rounds of expectation and maximisation."""
    for _ in range(ROUNDS):
        chances, moves, logs = posterior(chain, seen, usual)
        likelihood = float(logs.sum())
        arrivals, exposure = (np.einsum("blc,bc->l", chances, own) for own in (seen, usual))
        gain = likelihood - chain.likelihood
        chain = chain_of(arrivals, exposure, moves(1).sum(axis=0), likelihood)
        if gain < SETTLED:
            break
    return chain.in_order()


def _joined(chain: LevelChain, counts: Floats, expected: Floats) -> tuple[LevelChain, Floats]:
    """One more round, which misses no move between chains, and each bin's chance of each level.

    The bins are cut into chains in two ways, and each counts where it is far from the ends.
    """
    weights = special.expit(CHAIN / 4 - np.abs(np.arange(CHAIN) - CHAIN / 2))[:, None, None]
    chances, moves = np.zeros((len(counts), len(chain.factors))), np.zeros_like(chain.moves)
    for lead in (0, CHAIN // 2):
        own, steps, _ = posterior(chain, _in_chains(counts, lead), _in_chains(expected, lead))
        chances += np.concatenate((own * weights).transpose(2, 0, 1))[lead : lead + len(counts)]
        moves += (steps(1) * weights[1:]).sum(axis=0)
    return chain_of(counts @ chances, expected @ chances, moves, chain.likelihood), chances


def _spells(chain: LevelChain, chances: Floats) -> Floats:
    """How many each level had. One that the log's end cuts short counts too."""
    return np.asarray(chances.sum(axis=0) * (1 - np.diag(chain.moves)) + chances[-1])


def as_levels(chain: LevelChain, chances: Floats, width: float) -> list[RateLevel]:
    """The chain in continuous time. `chances` are each bin's, of each level."""
    path = np.argmax(chances, axis=1)
    starts = np.flatnonzero(np.diff(path, prepend=-1))
    lengths, times = np.diff(starts, append=len(path)), chances.sum(axis=0)
    stays = np.diag(chain.moves)
    onward = (chain.moves - np.diag(stays)) / (1 - stays)[:, None]
    means = ratio(times, _spells(chain, chances)).clip(1)
    shares = LevelChain(chain.factors, (onward + np.eye(len(means))) / 2).shares * means
    shares /= shares.sum()
    factors, levels = chain.factors / (shares @ chain.factors), []
    for level, mean in enumerate(means.tolist()):
        own, variance = lengths[path[starts] == level], max(stays[level], 0.1)
        # Only where nearly every spell can be made out do their lengths show their own spread.
        if len(own) >= FEWEST_SPELLS and abs(own.mean() / mean - 1) < 0.25:
            variance = max((own.var() - WHOLE_BINS) / own.mean() ** 2, 0.0025)
        length, sd = mean * width, mean * width * math.sqrt(variance)
        written = call("gamma", shape=float(f"{1 / variance:.3g}"), mean=length)
        if abs(variance - 1) < 0.1:
            written = call("exponential", mean=length)
        share, following = float(shares[level]), onward[level].clip(0, 1).tolist()
        levels.append(RateLevel(float(factors[level]), share, length, sd, written, following))
    return levels
