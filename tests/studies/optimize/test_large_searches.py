"""A search of many settings keeps few of them in memory, and runs few of them."""

import math

import numpy as np
import pytest

import sojourn
from sojourn.studies.optimize import ranking
from sojourn.studies.optimize.trends import Trend
from support import model

DESK = """
parameters: {agents: 1}
sources: {In: {rate: 0.5, to: Desk}}
stations: {Desk: {servers: agents, service: exponential(mean=4)}}
"""
# Twelve jobs come to each team at once. With n servers, the last is done after ceil(12 / n).
TEAMS = """
parameters: {a: 1, b: 1, c: 1}
sources:
  InA: {times: [0], batch: 12, to: A}
  InB: {times: [0], batch: 12, to: B}
  InC: {times: [0], batch: 12, to: C}
stations:
  A: {servers: a, service: 1}
  B: {servers: b, service: 1}
  C: {servers: c, service: 1}
"""
VARY = dict.fromkeys("abc", "1..12")


def optimize(text, **question):
    return sojourn.optimize(model(text), seed=1, jobs=1, **question)


@pytest.mark.parametrize("until", [200, None])
def test_settings_that_were_put_away_come_to_the_same_verdicts(monkeypatch, until):
    def outcomes():
        question = {"vary": {"agents": "3..6"}, "minimize": "agents + 1.4 * Desk.queue"}
        return optimize(DESK, **question, until=until, precision="3%")

    kept = outcomes()
    monkeypatch.setattr(ranking, "MOST_AT_ONCE", 1)
    put_away = outcomes()
    assert put_away.best == kept.best and put_away.events > kept.events
    assert list(put_away.frame().objective) == pytest.approx(list(kept.frame().objective))


def test_few_settings_keep_their_models(monkeypatch):
    held, enter = [], ranking.SettingRanking.enter

    def counting(self, places):
        entered = enter(self, places)
        held.append(sum("plan" in vars(each) for each in self.candidates.values()))
        return entered

    monkeypatch.setattr(ranking.SettingRanking, "enter", counting)
    times = "A.response_max + B.response_max + C.response_max"
    optimum = optimize(TEAMS, vary=VARY, minimize="a + b + c", require=f"{times} <= 9")
    assert optimum.best == {"a": 4, "b": 4, "c": 4}
    assert max(held) <= ranking.MOST_AT_ONCE and len(optimum.settings) < 200


def test_a_search_does_not_follow_a_trend_that_the_settings_break():
    # Only 4 and 5 servers finish at time 3, and any more is as bad as any fewer.
    require = [f"abs({team}.response_max - 3) <= 0.5" for team in "ABC"]
    optimum = optimize(TEAMS, vary=VARY, maximize="a + b + c", require=require)
    assert optimum.best == {"a": 5, "b": 5, "c": 5}


def test_a_trend_bounds_a_slack_by_those_of_settings_with_more_or_less_of_everything():
    places = np.array([[0, 2], [2, 2], [0, 0], [2, 0]])
    slacks = np.array([-3.0, -1.0, -1.0, 1.0])  # more of the first helps, and of the second harms
    trend = Trend(places, slacks, np.array([True, True]))
    assert trend.range((1, 2)) == pytest.approx((-3, -1), abs=0.05)
    assert Trend(places, slacks, np.array([True, False])).range((1, 1)) == (-math.inf, math.inf)
    broken = Trend(np.vstack([places, [1, 1]]), np.append(slacks, 5), np.array([True, True]))
    assert not broken.holds and broken.range((1, 2)) == (-math.inf, math.inf)
