"""No study lets a day's average hide the hours that miss the target."""

import json

import sojourn
from sojourn.studies.saved_results import record_of
from support import model

# Nothing is random. One agent starts 1 of the 6 callers of the hour from 10:00 at once, and each
# of the 4 callers of every other hour.
TIMES = [60 * hour + minute for hour in (0, 1, 3, 4, 5) for minute in (1, 16, 31, 46)] + [121] * 6
DAY = f"""
    time_unit: min
    parameters: {{agents: 1}}
    sources: {{In: {{times: {sorted(TIMES)}, to: Desk}}}}
    stations: {{Desk: {{servers: agents, service: 5, target_wait: 1, target_service_level: 75%}}}}
    scenarios: {{six: {{agents: 6}}}}
    run: {{seed: 1, clock: "08:00", until: 360}}
"""
MISSED = "1 of 6 hours misses the target of 75% at Desk. The worst, from 10:00, has 17%."


def findings(result):
    saved = record_of(json.loads(json.dumps(result.data())))
    assert list(saved.page().findings()) == list(result.page().findings())
    return " ".join(result.page().findings())


def test_a_comparison_gives_each_scenarios_worst_hour():
    result = sojourn.compare(model(DAY), jobs=1)
    assert f"{MISSED} In ‘six’, every hour meets the target" in findings(result)
    assert "from 10:00" in str(result)


def test_a_sweep_names_the_settings_that_meet_it_in_every_hour():
    result = sojourn.sweep(model(DAY), {"agents": [1, 4, 5, 6]}, jobs=1)
    assert "the service level at Desk goes from 80.77% (with" in result.page().answer()
    assert "meet the target of 75% only with 5 agents or 6 agents." in findings(result)
    assert MISSED in findings(sojourn.sweep(model(DAY), {"agents": [1]}, jobs=1))


def test_the_best_setting_is_not_passed_on_its_average():
    question = {"vary": {"agents": [1, 6]}, "minimize": "agents", "jobs": 1}
    result = sojourn.optimize(model(DAY), require="service_level >= 75%", **question)
    assert result.best == {"agents": 1}
    assert f"{MISSED} To meet the target in every hour, use Staff." in findings(result)
    assert "use sojourn staff" in " ".join(str(result).split())
    # The model's own target counts too, where the question doesn't name it.
    assert MISSED in findings(sojourn.optimize(model(DAY), require="wait <= 9", **question))
