"""A run ends alike whether an expression or a Python function keeps its last jobs waiting."""

import pytest

import sojourn
from support import model

SHIFTS = """
    parameters: {late: "timetable([0, 1], at=[0, 40])"}
    variables: {n: 0, never: 0}
    controls: [{every: 7, assign: {n: n + 1}}]
    pools: {P: "timetable([1, 2], at=[0, 30])"}
    sources: {In: {times: [1], to: A}}
    stations:
      A: {service: 2, servers: "timetable([1, 2], every=5, repeat=10)"}"""


@pytest.mark.parametrize(
    ("key", "expression", "function", "unfinished"),
    [
        ("start_if", "here.waiting > 1", lambda job, network: network.here.waiting > 1, 1),
        ("start_if", "never", lambda job, network: network.variables["never"], 1),
        ("start_if", "n > 2", lambda job, network: network.variables["n"] > 2, 0),
        ("start_if", "late", lambda job, network: network.parameters["late"], 0),
        ("start_if", "here.free > 1", lambda job, network: network.here.free > 1, 0),
        ("start_if", "P.free > 1", lambda job, network: network.pool("P").free > 1, 0),
        ("servers", "never", lambda network: network.variables["never"], 1),
        ("servers", "late", lambda network: network.parameters["late"], 0),
        ("speed", "late", lambda network: network.parameters["late"], 0),
    ],
)
def test_a_function_is_waited_for_only_if_what_it_reads_may_change(
    key, expression, function, unfinished
):
    network = model(SHIFTS)
    figures = []
    for rule in (expression, function):
        setattr(network["A"], key, rule)
        result = sojourn.run(network, seed=1, replications=1, jobs=1)
        figures.append({address: estimate.value for address, estimate in result.items()})
    assert figures[0]["A.unfinished"] == unfinished
    assert figures[1] == figures[0]


def test_a_simulation_can_be_looked_at_after_a_function_has_raised():
    network = model(SHIFTS)
    network["A"].start_if = lambda job, network: 1 / 0
    with pytest.raises(ZeroDivisionError):
        (simulation := sojourn.Simulation(network)).run()
    assert simulation.clock == 1
