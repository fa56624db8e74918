"""What the pilot reads from its series, and that a long line's start leaves no mark."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.signal import lfilter

import sojourn
from sojourn import Network, Source, Station, exponential
from sojourn.runner.steady_state.settling import memory, settling
from support import assert_agrees

STEPS = 10  # in an interval


def fading(intervals, quantities=1):
    """A pilot's series about a level of 100, whose swings fade to 1/e in so many intervals."""
    kept = np.exp(-1 / (intervals * STEPS))
    shocks = np.random.default_rng(1).normal(size=(10, 200 * STEPS, quantities))
    swings = lfilter([np.sqrt(1 - kept**2)], [1, -kept], shocks, axis=1)
    return 100 + swings[:, 100 * STEPS :].reshape(10, 100, STEPS, quantities).mean(2)


@pytest.mark.parametrize("intervals", [0.5, 2, 5])
def test_a_memory_is_the_time_that_a_swing_takes_to_fade(intervals):
    assert memory(fading(intervals, 50), 3).mean() == pytest.approx(intervals, rel=0.15)


def test_ten_memories_must_fit_in_the_first_quarter_or_three_of_a_total():
    quick, slow = settling(fading(1.5)), settling(fading(5))
    assert quick.settled.all() and 12 <= quick.warmup <= 20
    assert not slow.settled.any() and slow.shortfall == pytest.approx(2, rel=0.3)
    assert settling(fading(5), is_total=True).settled.all()


def test_a_random_walk_never_settles_even_as_a_total():
    walks = 100 + np.random.default_rng(1).normal(size=(10, 100, 200)).cumsum(1)
    assert not settling(walks, is_total=True).settled.any()


@pytest.mark.parametrize(
    ("replications", "intervals", "is_cut"),
    [
        (slice(1), slice(18, 20), False),  # one bad spell
        (slice(3), slice(18, 20), True),  # a crowd that passes by
        (slice(1), slice(0, 20), True),  # a crowded start that `once` seldom gives
    ],
)
def test_only_what_comes_from_the_start_lengthens_the_warmup(replications, intervals, is_cut):
    series = fading(0.1)
    series[replications, intervals] += 30
    assert (settling(series).warmup >= 40) == is_cut


def test_the_end_of_a_line_is_measured_only_once_it_has_filled():
    names = [*(f"S{number}" for number in range(30)), "exit"]
    stations = (
        Station(name, service=exponential(mean=0.6), to=after) for name, after in pairwise(names)
    )
    line = Network(Source("In", rate=1, to="S0"), *stations)
    result = sojourn.run(line, precision="10%", seed=1, jobs=1)
    # A change in the load moves along the line at (1 - load)² stations in each service time.
    filling = 30 * 0.6 / 0.4**2
    assert 1.5 * filling < result.steady_state.warmup < 6 * filling
    assert_agrees(result["system.jobs"], 30 * 1.5)
    assert_agrees(result["S29.wait"], 0.9)
