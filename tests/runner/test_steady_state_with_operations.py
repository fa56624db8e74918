"""The pilot finds the steady state under calendars, backlogs and timeouts, if there is one."""

import pytest

import sojourn
from support import assert_agrees, model

RETRIES = """
sources: {In: {rate: 0.5, to: Api}}
stations:
  Api:
    service: %s
    timeout: {after: %s, work: %s}
    on_timeout: [{if: job.visits < %s, to: Api}, {to: lost}]
"""


def run(text, **options):
    return sojourn.run(model(text), **{"seed": 1, "jobs": 1, "precision": "5%"} | options)


def test_slots_are_measured_over_whole_periods_and_no_renewal_counts_twice():
    result = run("""
    sources: {In: {interarrival: 0.5, to: Desk}}
    stations: {Desk: {slots: {count: "timetable([0, 4], every=1, repeat=2)", every: 1}, service: 0}}
    run: {every: 1}
    """)
    assert result["Desk.throughput"].value == pytest.approx(2, rel=1e-9)
    assert result["Desk.slot_use"].value == pytest.approx(1, rel=1e-9)
    assert [own.value for own in result.series["Desk.throughput"]] == pytest.approx([0, 4])


def test_a_calendar_of_stops_gives_figures_by_interval():
    result = run("""
    sources: {In: {rate: 0.3, to: Press}}
    stations: {Press: {service: exponential(mean=1), breakdown: {every: 10, repair: 2}}}
    run: {every: 5}
    """)
    assert result.steady_state.period == 10
    assert_agrees(result["Press.unavailable"], 0.2)
    first, second = result.series["Press.queue"]
    assert first.low > second.high


def test_calendars_that_never_repeat_together_are_still_measured():
    result = run("""
    sources: {In: {rate: 0.3, to: A}}
    stations:
      A: {service: exponential(mean=1), breakdown: {every: 10, repair: 2}, to: B}
      B: {service: exponential(mean=1), breakdown: {every: 7.3137, repair: 1}}
    """)
    assert_agrees(result["A.unavailable"], 0.2)
    assert_agrees(result["B.unavailable"], 1 / 7.3137)


def test_stops_that_begin_late_are_waited_for():
    result = run("""
    sources: {In: {rate: 0.3, to: A}}
    stations: {A: {service: exponential(mean=1), breakdown: {every: 10, first: 5000, repair: 2}}}
    """)
    assert_agrees(result["A.unavailable"], 0.2)


def test_a_backlog_is_worked_off_before_measuring_starts():
    result = run("""
    sources: {In: {rate: 0.5, to: Desk}}
    stations: {Desk: {service: exponential(mean=1), initial: 500, initial_wait: 1e6}}
    """)
    assert_agrees(result["Desk.wait"], 1.0)


@pytest.mark.parametrize("wheels", ["1", "demand", "1.2 * demand"])
def test_parts_that_nothing_holds_in_step_have_no_steady_state(wheels):
    with pytest.raises(sojourn.NoAnswerError, match=r"Kit.*capacity"):
        run(f"""
        variables: {{demand: 1}}
        classes: {{frame: , wheel: }}
        sources:
          Frames: {{rate: 1, class: frame, to: Kit}}
          Wheels: {{rate: {wheels}, class: wheel, to: Kit}}
        joins: {{Kit: {{takes: {{frame: 1, wheel: 1}}}}}}
        run: {{budget: 1e6}}
        """)


def test_an_assembly_with_room_for_many_parts_settles():
    result = run("""
    classes: {frame: , wheel: }
    sources:
      Frames: {rate: 2, class: frame, to: Kit}
      Wheels: {rate: 1, class: wheel, to: Kit}
    joins: {Kit: {takes: {frame: 1, wheel: 1}, capacity: 1000}}
    """)
    assert_agrees(result["Kit.queue"], 999)
    assert_agrees(result["Kit[frame].drop_fraction"], 0.5)


@pytest.mark.parametrize(
    "keys",
    [
        ("exponential(mean=1)", 60, "continue", 4),
        ("exponential(mean=1)", "60 + 0 * job.visits", "continue", 4),
        (1, 30, "stop", 1000),
    ],
)
def test_a_retry_storm_that_never_clears_is_not_reported_as_settled(keys):
    with pytest.raises(sojourn.NoAnswerError, match="no single steady state"):
        run(RETRIES % keys, budget=2e7)


def test_retries_that_the_servers_can_bear_have_a_steady_state():
    result = run(RETRIES % ("exponential(mean=0.4)", 30, "continue", 3))
    assert_agrees(result["Api.response"], 0.5)
