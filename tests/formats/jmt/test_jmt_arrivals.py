"""Correlated arrivals, against the Markov chain of the phase and a queue."""

import numpy as np
import pytest
from formats.jmt.builder import burst, constant, exp, load, markov_arrivals, mmpp2, one_queue, run
from formats.jmt.chains import expected, stationary

import sojourn
from support import assert_agrees

SIZE = 5
# Each with the D0 and D1 that it stands for.
SWITCHED = [[-3.2, 0.2], [0.1, -0.3]], [[3, 0], [0, 0.2]]
GENERAL = (
    [[-3, 0.1, 0], [0, -0.3, 0.1], [0.5, 0, -1]],
    [[2.5, 0.4, 0], [0.05, 0.15, 0], [0, 0.5, 0]],
)
NEVER_SILENT = [[-3, 0], [0, -0.3]], [[2.7, 0.3], [0.1, 0.2]]
STREAMS = {
    "MMPP2": (mmpp2(3, 0.2, 0.2, 0.1), SWITCHED),
    "Burst in turn": (burst([exp(0.2), exp(0.1)], [exp(3), exp(0.2)]), SWITCHED),
    "Burst by chance": (burst([exp(0.25), exp(0.5)], [exp(3), exp(0.2)], 0.2), SWITCHED),
    **{
        f"MAP {number}": (markov_arrivals(*each), each)
        for number, each in enumerate([SWITCHED, GENERAL, NEVER_SILENT])
    },
}


def queue_behind(d0, d1):
    def moves(state):
        phase, jobs = state
        for following in range(len(d0)):
            yield max(d0[phase][following], 0), (following, jobs)
            yield d1[phase][following], (following, min(jobs + 1, SIZE))
        yield 1.5, (phase, max(jobs - 1, 0))

    return stationary((0, 0), moves)


@pytest.mark.parametrize("name", STREAMS)
def test_a_queue_feels_the_bursts(tmp_path, name):
    gaps, (d0, d1) = STREAMS[name]
    result, exact = (
        run(tmp_path, one_queue(gaps=gaps, times=exp(1.5), size=SIZE)),
        queue_behind(d0, d1),
    )
    assert_agrees(result["Q.jobs"], expected(exact, lambda state: state[1]))
    assert_agrees(result["Q.throughput"], expected(exact, lambda state: 1.5 * (state[1] > 0)))


def test_each_class_has_phases_of_its_own(tmp_path):
    gaps = {"A": markov_arrivals(*NEVER_SILENT), "B": mmpp2(3, 0, 1, 0.5), "C": exp(0.25)}
    result = run(tmp_path, one_queue("A", "B", "C", gaps=gaps, times=exp(9)), 4000)
    for name, rate in {"A": (3 + 3 * 0.3) / 4, "B": 1, "C": 0.25}.items():
        assert_agrees(result[f"Q[{name}].throughput"], rate)


def arrivals_until(tmp_path, gaps, until):
    model = load(tmp_path, one_queue(gaps=gaps, times=exp(99)))
    return sojourn.run(model, seed=1, jobs=1, until=until, replications=2000)["Q.arrivals"]


def test_the_first_phase_is_jmts(tmp_path):
    """The phases last so long that the run sees only the first."""
    assert_agrees(arrivals_until(tmp_path, mmpp2(5, 1, 1e-9, 1e-9), 1), 5)
    lengths, gaps = [constant(1), constant(2)], [exp(5), exp(1)]
    assert_agrees(arrivals_until(tmp_path, burst(lengths, gaps), 3.5), 5 + 2 + 2.5)
    assert_agrees(arrivals_until(tmp_path, burst(lengths, gaps, 0.25), 1), 2)
    # Five in six arrivals leave the fast phase behind.
    silent = np.array([[-1, 1], [1, -1]]) * 1e-7
    slow = markov_arrivals(silent - np.diag([5, 1]), np.diag([5, 1]))
    assert_agrees(arrivals_until(tmp_path, slow, 1), (5 * 5 + 1) / 6)


def test_a_run_to_steady_state_needs_no_settings(tmp_path):
    model = load(tmp_path, one_queue(gaps=STREAMS["MAP 1"][0], times=exp(1.5), size=SIZE))
    truth = expected(queue_behind(*GENERAL), lambda state: state[1])
    assert_agrees(sojourn.run(model, seed=1, jobs=1)["Q.jobs"], truth)
