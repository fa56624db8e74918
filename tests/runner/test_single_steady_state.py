"""A pilot from an empty start can't see a jam that never clears, nor a beat longer than itself."""

import pytest

import sojourn
from support import assert_agrees, command, model

STORM = """
    pools: {CPU: 1}
    sources: {S: {rate: 0.7, to: A}}
    stations:
      A: {service: exponential(mean=1), uses: CPU, patience: 50, on_abandon: Reject}
      Reject: {service: 0.9, uses: CPU, to: A}
"""
CLOSED_STORM = """
    pools: {CPU: 1}
    stations:
      Think: {servers: inf, initial: 700, service: exponential(mean=1000), to: A}
      A: {service: exponential(mean=1), uses: CPU, patience: 50, on_abandon: Reject, to: Think}
      Reject: {service: 0.9, uses: CPU, to: A}
"""
BEAT = """
    sources:
      S: {interarrival: 10, to: A}
      T: {interarrival: GAP, first: 5, to: A}
    stations:
      A: {service: "uniform(1, 3)"}
"""


@pytest.mark.parametrize("text", [STORM, CLOSED_STORM], ids=["open", "closed"])
def test_a_retry_storm_has_no_single_steady_state(tmp_path, text):
    sojourn.save(model(text), path := tmp_path / "storm.yaml")
    outcome = command("run", path, "--seed", 1, "--jobs", 1)
    assert outcome.status == 3 and "stations.A: it has no single steady state" in outcome.err


def test_retries_that_cost_nothing_recover():
    text = """
        sources: {S: {rate: 0.7, to: A}}
        stations:
          A: {service: exponential(mean=1), capacity: 1, on_drop: Orbit}
          Orbit: {servers: inf, service: exponential(mean=2), to: A}
    """
    # The mean orbit of the M/M/1 retrial queue.
    assert_agrees(
        sojourn.run(model(text), seed=1, jobs=1, precision=0.05)["Orbit.jobs"],
        0.7 * (0.7 + 1.4) / 0.3,
    )


@pytest.mark.parametrize("gap", [10.0001, 20.003])
def test_sources_that_drift_are_measured_over_their_beat(gap):
    # A job finds the other source's at any moment of its cycle, and waits for the rest of it.
    wait = sojourn.run(model(BEAT.replace("GAP", str(gap))), seed=1, jobs=1, replications=10)[
        "A.wait"
    ]
    assert_agrees(wait, 13 / 3 / (10 + gap), widest=0.02)


def test_gaps_that_vary_a_little_drift_too():
    text = BEAT.replace("GAP", '"normal(10, 0.05)"')
    assert_agrees(sojourn.run(model(text), seed=1, jobs=1, precision=0.05)["A.wait"], 13 / 60)


def test_sources_that_keep_in_step_have_no_beat():
    assert sojourn.run(model(BEAT.replace("GAP", "10")), seed=1, jobs=1)["A.wait"].value == 0


def test_a_beat_too_long_to_measure_is_refused():
    with pytest.raises(
        sojourn.NoAnswerError, match=r"S\.interarrival and T\.interarrival drift against each other"
    ):
        sojourn.run(model(BEAT.replace("GAP", "10.0000001")), seed=1)


def test_a_machine_that_is_never_short_of_work_has_a_beat_too():
    text = """
        sources: {S: {interarrival: 10, to: A}, Stock: {interarrival: 0, to: Press}}
        stations:
          Press: {service: 10.001, capacity: 1, when_full: block, to: Belt}
          Belt: {service: 5, to: A}
          A: {service: "uniform(1, 3)"}
    """
    assert_agrees(sojourn.run(model(text), seed=1, jobs=1)["A.wait"], 13 / 3 / 20.001, widest=0.02)


@pytest.mark.parametrize(
    "text",
    [
        """
        sources: {S: {interarrival: 2, to: A}, T: {interarrival: 2.00000001, to: B}}
        stations: {A: {service: exponential(mean=1)}, B: {service: exponential(mean=1)}}
        """,
        """
        sources: {S: {interarrival: 2.0000001, to: A}}
        stations:
          A: {service: exponential(mean=1), servers: "timetable([1, 2], every=720, repeat=1440)"}
        """,
    ],
    ids=["they never meet", "one is far slower"],
)
def test_a_beat_that_cannot_matter_is_no_obstacle(text):
    assert_agrees(sojourn.run(model(text), seed=1, jobs=1, precision=0.1)["A.throughput"], 0.5)
