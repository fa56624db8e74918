"""A job that restarts for ever ends the run with a message.

One that gets through in the end does not.
"""

import pytest
from engine.rules.by_hand import assert_figures

import sojourn
from sojourn.engine import watchdog
from support import model

MILL = """
    classes: {urgent: {priority: 1}, routine: {priority: 2}}
    sources:
      In: {times: [0], class: routine, to: Mill}
      Urgent: {interarrival: 5, class: urgent, to: Mill, LIMIT}
    stations:
      Mill: {service: 10, per_class: {urgent: {service: 1}}, KEYS}
    run: {seed: 1, RUN}"""
BREAKDOWN = "breakdown: {uptime: 5, repair: 1, job: restart}"
SHIFTS = "'timetable([1, 0], every=5, repeat=10)'"


def mill(keys, limit="limit: 0", run=""):
    return MILL.replace("KEYS", keys).replace("LIMIT", limit).replace("RUN", run)


@pytest.fixture(autouse=True)
def short_fuse(monkeypatch):
    monkeypatch.setattr(watchdog, "MOST_EVENTS_WHILE_RESTARTING", 1000)


@pytest.mark.parametrize(
    "text",
    [
        mill(BREAKDOWN),
        mill(BREAKDOWN, run="every: 1"),
        mill("breakdown: {uptime: 'uniform(1, 9)', repair: 1, job: resample, clock: busy}"),
        mill(f"servers: {SHIFTS}, shift_end: restart"),
        mill("uses: P, shift_end: restart") + f"\n    pools: {{P: {SHIFTS}}}",
        mill("preempt: restart", limit=""),
        mill("preempt: resample, to: Out", "", "stop: {departures: {Out: 1}}")
        .replace("{service: 1}},", "{service: 1, to: exit}},")
        .replace("    run:", "      Out: {service: 1}\n    run:"),
    ],
    ids=[
        "breakdown",
        "intervals",
        "resample",
        "shift",
        "pool",
        "pre-emption",
        "a stop that never comes",
    ],
)
def test_a_job_that_restarts_for_ever(text):
    with pytest.raises(
        sojourn.NoAnswerError, match=r"a job at Mill never finishes.* restart [\d,]+ times"
    ):
        sojourn.run(model(text), jobs=1)


def test_a_job_that_outlasts_its_interruptions_finishes():
    assert_figures(mill("preempt: restart", "limit: 30000"), {"Mill[routine].response": 150_011})


def test_a_run_with_an_end_counts_the_job_as_unfinished():
    assert_figures(mill(BREAKDOWN, run="until: 10000"), {"Mill.unfinished": 1})
