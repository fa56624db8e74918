"""The parts that let a search cope with a week: rounding, sharing and steadying."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import optimize, sparse, stats

import sojourn
from sojourn.studies.staff.timetables.effects.sharing import shared
from sojourn.studies.staff.timetables.evaluation import Evaluation
from sojourn.studies.staff.timetables.local_search import LocalSearch
from sojourn.studies.staff.timetables.programme import IntegerProgramme, is_small
from sojourn.studies.staff.timetables.smoothing import steadied
from support import model

WEEK = 672
WAVE = -np.cos(2 * np.pi * np.arange(WEEK) / 96)


def week_of_shifts():
    """Eight hours with lunch and two short breaks, or four hours, starting on every hour."""
    full = np.ones(34)
    full[[8, 16, 17, 26]] = 2 / 3, 0, 0, 1 / 3
    shapes = [np.pad(own, (0, WEEK - len(own))) for own in (full, np.ones(16))]
    columns = [np.roll(own, start) for start in range(0, WEEK, 4) for own in shapes]
    return sparse.csr_array(np.array(columns)), np.tile([160.0, 92.0], WEEK // 4)


def test_a_week_s_shifts_are_within_a_hundredth_of_the_least_that_any_could_cost():
    spans, costs = week_of_shifts()
    needs, is_short = np.ceil(300 + 200 * WAVE), sparse.csr_array([costs < 100], dtype=float)
    programme = IntegerProgramme("people", costs, spans)
    programme.require({"people": spans.T}, least=needs)
    programme.require({"people": is_short}, most=2000)
    people = programme.solve(lambda done, total: None)
    assert not is_small(*spans.shape)
    assert (spans.T @ people >= needs - 1e-6).all() and is_short @ people <= 2000
    rows = sparse.vstack([-spans.T, is_short])
    assert costs @ people < 1.01 * optimize.linprog(costs, rows, np.append(-needs, 2000)).fun


@pytest.mark.parametrize(("jaggedness", "most"), [(0, 0.55), (1, 0.9), (10, 1.01)])
def test_sharing_gains_on_a_smooth_week_and_loses_nothing_on_a_jagged_one(jaggedness, most):
    random = np.random.default_rng(1)
    truth = 300 + 200 * WAVE + jaggedness * random.normal(size=WEEK)
    seen = truth + random.normal(size=WEEK)
    better, variances = shared(seen, np.ones(WEEK), repeats=False)
    assert (better - truth).std() < most * (seen - truth).std()
    assert (abs(better - truth) < 2 * np.sqrt(variances)).mean() > 0.92


def test_one_busy_interval_keeps_its_own_need():
    seen = 300 + 200 * WAVE + np.random.default_rng(1).normal(size=WEEK)
    seen[100] += 12
    assert shared(seen, np.ones(WEEK), repeats=True)[0][100] == seen[100]


@pytest.mark.parametrize(
    ("servers", "repeats", "steady"),
    [
        ([3, 3, 3, 1, 3, 3, 3], False, [3] * 7),
        ([1, 1, 2, 4, 1, 1, 1], False, [1, 4, 4, 4, 1, 1, 1]),
        ([4, 1, 1, 1, 1, 1, 2], False, [4, 1, 1, 1, 1, 1, 2]),
        ([4, 1, 1, 1, 1, 1, 2], True, [4, 1, 1, 1, 1, 4, 4]),
    ],
)
def test_peaks_and_troughs_are_made_to_last(servers, repeats, steady):
    assert steadied(np.array(servers), 3, repeats).tolist() == steady


def test_a_large_team_on_a_small_budget_gets_what_erlang_a_asks_for():
    # Patience and service are alike, so the number of calls is Poisson with any servers, and its
    # mean follows the rate with a lag. Of those, all beyond the servers are in the queue.
    rates = np.round(40 + 20 * WAVE[:48], 1)
    text = f"""
    sources: {{Calls: {{rate: "timetable({rates.tolist()}, every=10)", until: 480, to: Agents}}}}
    stations:
      Agents: {{service: exponential(mean=2), patience: exponential(mean=2), shift_end: resume}}
    """
    found = sojourn.staff(model(text), every=10, require="queue<=2", budget=1e7, seed=1, jobs=1)
    times, calls, mean, queues = (np.arange(20) + 0.5) / 2, np.arange(250), 0.0, []
    for rate, servers in zip(rates, found.servers, strict=True):
        means = 2 * rate + (mean - 2 * rate) * np.exp(-times / 2)
        mean = 2 * rate + (mean - 2 * rate) * np.exp(-10 / 2)
        chances = stats.poisson.pmf(calls, np.c_[means]).mean(axis=0)
        queues.append([chances @ (calls - servers + fewer).clip(0) for fewer in (0, 2)])
    own, with_two_fewer = np.array(queues).T
    assert own.max() < 2.2 and np.median(with_two_fewer) > 2
    assert found.days_simulated < 1000


def test_a_step_that_spoils_many_intervals_is_taken_back():
    # Two teams need 2 each. The first step goes down to 1, and each later one adds a server.
    day = SimpleNamespace(teams="ab", count=20, wages=np.ones(2), noun="week")
    steps_from = []

    def improved(starters, *_):
        steps_from.append(starters[0])
        return starters + (-1 if len(steps_from) == 1 else 1)

    cover = SimpleNamespace(day=day, is_small=False, costs=np.ones(40), improved=improved)
    cover.servers = lambda starters: starters.reshape(2, 20)

    class Scripted(LocalSearch):
        def __init__(self):
            self.size, self._effects, self._has_trades = SimpleNamespace(is_short=False), None, True
            self.evaluator = SimpleNamespace(plan=SimpleNamespace(is_random=True))

        def evaluated(self, cover, starters, *_):
            servers = cover.servers(starters)
            figures = Evaluation((1, 20), servers[0] - 2.01, np.full(20, 0.1))
            rota = {"starters": starters, "servers": servers, "cost": starters.sum()}
            return SimpleNamespace(cover=cover, evaluation=figures, **rota)

        def _spare(self, rota):
            return rota.evaluation.slack

        def _effects_at(self, *_):
            return SimpleNamespace(overtime_per_server=np.zeros(40))

    Scripted().refined(cover, np.full(40, 2), 200)
    assert steps_from[:2] == [2, 2]
