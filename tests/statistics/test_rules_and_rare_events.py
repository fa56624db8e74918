"""What a run did not happen to see is not called impossible, if a rule could bring it about."""

import pytest

import sojourn
from support import model

QUIET = """
variables: {n: 50}
sources: {In: {rate: 1, to: %s}}
stations: {Desk: {service: exponential(mean=1), %s}}
run: {until: 50, replications: 10, seed: 1}
"""


@pytest.mark.parametrize(
    ("to", "keys", "address"),
    [
        ("[{if: Desk.jobs > n, to: lost}, {to: Desk}]", "servers: inf", "system.lost_fraction"),
        ("Desk", "servers: inf, start_if: here.jobs < n", "Desk.waited_fraction"),
        ("Desk", "servers: n", "Desk.waited_fraction"),
        ("Desk", "servers: 2, patience: n", "Desk.abandon_fraction"),
    ],
)
def test_a_zero_that_a_rule_could_make_false_has_room_above_it(to, keys, address):
    estimate = sojourn.run(model(QUIET % (to, keys)), jobs=1)[address]
    assert estimate.value == 0 < estimate.high


def test_a_rule_for_service_leaves_unlimited_servers_without_a_wait():
    network = sojourn.changed(model(QUIET % ("Desk", "servers: inf")), {"Desk.service": "1 / n"})
    assert sojourn.run(network, jobs=1)["Desk.waited_fraction"].high == 0


def test_a_long_tail_in_an_attribute_is_allowed_for_as_one_in_the_service_is():
    network = model("""
    sources: {In: {rate: 1, attributes: {work: "lognormal(mean=0.5, sd=3)"}, to: Desk}}
    stations: {Desk: {service: job.work}}
    run: {warmup: 100, until: 1000, replications: 10}
    """)
    exact = (0.5**2 + 3**2) / 2 / (1 - 0.5)  # Pollaczek and Khinchine
    waits = [sojourn.run(network, seed=seed, jobs=1)["Desk.wait"] for seed in range(40)]
    # With no allowance, about 60% of these intervals hold.
    assert sum(wait.low <= exact <= wait.high for wait in waits) >= 34
