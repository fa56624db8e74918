"""`when_blocked: free_place`, on traces worked by hand."""

import pytest

import sojourn
from support import model, one_run


def line(times, when_full="block", when_blocked="free_place"):
    """The first job gets to B at 1, and leaves at 11. The second is blocked at A from 3 to 11."""
    return f"""
        sources:
          In: {{times: {times}, to: A}}
        stations:
          A: {{service: 1, capacity: 1, when_full: {when_full},
               when_blocked: {when_blocked}, to: B}}
          B: {{service: 10, capacity: 1, when_full: block}}
    """


@pytest.mark.parametrize(
    ("when_blocked", "dropped", "wait"), [("keep_place", 2, 0), ("free_place", 1, 7)]
)
def test_a_newcomer_takes_a_blocked_jobs_place(when_blocked, dropped, wait):
    values = one_run(line([0, 2, 4, 5], "drop", when_blocked))
    assert (values["A.dropped"], values["A.wait_max"]) == (dropped, wait)


def test_a_job_that_was_already_blocked_comes_in_only_when_one_leaves():
    values = one_run(line([0, 2, 2.5]))
    assert (values["A.jobs_max"], values["In.last_event_time"]) == (1, 11)


def test_it_then_comes_in_beyond_the_capacity():
    values = one_run(line([0, 2, 4, 5]))
    assert (values["A.jobs_max"], values["In.last_event_time"], values["A.wait_max"]) == (2, 11, 10)


@pytest.mark.parametrize("ties", ["upstream_first", "departures_first"])
def test_so_does_a_job_that_comes_just_as_one_leaves(ties):
    assert one_run(line([0, 2, 4, 11]) + f"    run: {{ties: {ties}}}")["In.last_event_time"] == 11


def test_a_deadlock_is_still_found():
    ring = """
        stations:
          A: {service: 1, capacity: 1, when_full: block, when_blocked: free_place,
              initial: 1, to: B}
          B: {service: 1, capacity: 1, when_full: block, initial: 1, to: C}
          C: {service: 0.5, capacity: 1, when_full: block, initial: 1, to: A}
          Elsewhere: {service: 1, initial: 1, to: Elsewhere}
        run: {until: 100000}
    """
    with pytest.raises(sojourn.NoAnswerError, match="deadlock"):
        one_run(ring)


@pytest.mark.parametrize("keys", ["discipline: ps", "batch: {min: 2}"])
def test_it_needs_a_server_for_each_job(keys):
    with pytest.raises(sojourn.InputError, match="free_place"):
        sojourn.run(
            model(f"stations: {{A: {{service: 1, initial: 2, when_blocked: free_place, {keys}}}}}")
        )
