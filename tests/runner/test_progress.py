"""The time left is worked out from made-up clocks, so no test here measures time."""

import sojourn
from sojourn.runner.execution.progress import Forecast, WorkAhead
from support import model

DAY = """
parameters: {agents: 2}
sources: {In: {rate: 0.5, until: 60, to: Desk}}
stations: {Desk: {servers: agents, service: exponential(mean=2)}}
"""


def said(readings, total, ahead=WorkAhead()):  # noqa: B008
    """After each reading, which is a time, a stage and a count."""
    forecast = Forecast()
    return [forecast.time_left(now, stage, done, total, ahead) for now, stage, done in readings]


def test_it_says_nothing_until_there_is_a_pace_to_go_by():
    steady = [(second, "Replications", 10 * second) for second in range(4)]
    assert said(steady, 1030, WorkAhead("about")) == [
        "",
        "",
        "about 2 min left",
        "about 2 min left",
    ]


def test_a_stage_of_a_longer_study_gives_only_a_lower_bound_and_the_next_starts_afresh():
    readings = [(0, "Pilot", 0), (1, "Pilot", 1), (2, "Pilot", 2), (3, "Replications", 3)]
    assert said(readings, 10)[2:] == ["at least 8 s left", ""]


def test_work_that_came_from_a_checkpoint_does_not_set_the_pace():
    readings = [(0, "", 0), *((second, "", 900 + 2 * second) for second in range(1, 11))]
    assert said(readings, 1000, WorkAhead("about"))[-1] == "about 40 s left"


def test_an_overdue_step_lengthens_the_time_left():
    readings = [(0, "", 0), (1, "", 1), (2, "", 2), (30, "", 2)]
    assert said(readings, 10)[2:] == ["at least 8 s left", "at least 80 s left"]


def test_a_study_s_own_count_outlasts_its_stages():
    forecast = Forecast()
    for point in range(3):
        ahead = WorkAhead("about", "points", point, 122)
        words = forecast.time_left(60.0 * point, f"Stage {point}", 0, 30, ahead)
    assert words == "about 2.0 h left"


class Listener:
    def __init__(self):
        self.ahead, self.heard = WorkAhead(), {}

    def __call__(self, stage, done, total):
        self.heard[self.ahead] = None

    def expect(self, ahead):
        self.ahead = ahead


def heard_in(study, **options):
    listener = Listener()
    study(model(DAY), seed=1, jobs=1, progress=listener, **options)
    assert listener.ahead == WorkAhead()
    return list(listener.heard)


def test_only_a_run_of_a_fixed_size_knows_its_end():
    assert heard_in(sojourn.run, replications=5) == [WorkAhead("about")]
    assert heard_in(sojourn.run, precision="30%") == [WorkAhead("at least")]


def test_the_run_at_one_point_does_not_speak_for_a_sweep():
    heard = heard_in(sojourn.sweep, vary={"agents": [2]}, replications=5)
    assert heard == [WorkAhead("about", "points", done, 1) for done in (0, 1)]


def test_trying_the_cheapest_first_may_end_before_the_last_setting():
    question = {"vary": {"agents": "1..9"}, "minimize": "agents", "require": "wait <= 100"}
    assert WorkAhead("up to", "settings", 0, 9) in heard_in(sojourn.optimize, **question)
