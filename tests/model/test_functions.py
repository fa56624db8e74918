"""The user's own Python: distributions, routing choices, queue orders and service times."""

import itertools
import math
import random
import traceback
from functools import partial

import numpy as np
import pytest
from scipy import stats

import sojourn
from sojourn import InputError, Network, Source, Station
from support import assert_agrees


def desk(times=(0,), **keys):
    return Network(Source("In", times=list(times), to="Desk"), Station("Desk", **keys))


@pytest.mark.parametrize("service", [stats.gamma(2, scale=0.5), lambda rng: rng.gamma(2, 0.5)])
def test_scipy_and_callables_give_the_pollaczek_khinchine_wait(service):
    network = Network(Source("In", rate=0.5, to="Desk"), Station("Desk", service=service))
    assert_agrees(sojourn.run(network, seed=1, warmup=100, until=4000, jobs=1)["Desk.wait"], 0.75)


@pytest.mark.parametrize("value", [-1, math.nan, math.inf, None, "3", True, [1, 2]])
@pytest.mark.parametrize("arguments", [1, 2])
def test_a_bad_value_from_a_function_names_its_key(value, arguments):
    service = (lambda rng: value) if arguments == 1 else (lambda job, network: value)
    with pytest.raises(InputError, match=r"stations\.Desk\.service"):
        sojourn.run(desk(service=service))


def test_a_negative_draw_from_scipy_is_an_error():
    with pytest.raises(InputError, match=r"Desk\.service.*negative"):
        sojourn.run(desk(range(50), service=stats.norm(0.5, 1)), seed=1)


def test_decimal_times_from_a_function_still_tie():
    network = desk([0.1 * k for k in range(30)], servers=3, capacity=3, service=lambda rng: 0.3)
    assert sojourn.run(network, replications=1, ties="departures_first")["Desk.dropped"].value == 0


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_replication_gets_a_fresh_copy_of_a_function_with_state(jobs):
    calls = []

    def slower_each_time(rng):
        calls.append(None)
        return len(calls)

    result = sojourn.run(desk([0, 10, 20], service=slower_each_time), replications=4, jobs=jobs)
    assert result.replication_frame()["Desk.response"].tolist() == [2] * 4
    assert calls == []


def test_a_function_that_cannot_be_copied_says_why():
    values = (value for value in itertools.count(1))
    with pytest.raises(InputError, match="generators"):
        sojourn.run(desk(service=lambda rng: next(values)))


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("key", ["service", "discipline", "choose"])
def test_an_exception_keeps_its_own_traceback(key, jobs):
    def faulty(job, network):
        return 1 / 0

    network = desk([0, 0], **{"service": 1, "to": ["Desk", "exit"], key: faulty})
    with pytest.raises(ZeroDivisionError) as caught:
        sojourn.run(network, jobs=jobs, replications=2, until=5)
    assert "in faulty" in "".join(traceback.format_exception(caught.value))


def test_a_service_time_sees_the_job_and_the_network_at_its_start():
    def service(job, network):
        return job.attributes["size"] + network["Desk"].jobs + network.now - job.arrived

    network = desk([0, 1, 1], service=service)
    network["In"].attributes = lambda rng: {"size": 2}
    # 2 + 1 + 0 from time 0; 2 + 2 + 2 from time 3; 2 + 1 + 8 from time 9.
    assert sojourn.visits(network)["service"].tolist() == [3, 6, 11]


def test_a_queue_order_is_smallest_first_within_a_priority():
    network = Network(
        Source("In", times=[0, 1, 2, 3], job_class="usual", to="Desk"),
        Source("Late", times=[4], job_class="urgent", to="Desk"),
        Station(
            "Desk",
            service=10,
            discipline=lambda job, network: -job.entered if job.job_class == "usual" else 99,
        ),
        classes={"usual": {"priority": 2}, "urgent": {"priority": 1}},
    )
    assert sojourn.visits(network)["job"].tolist() == ["#1", "#5", "#4", "#3", "#2"]


def test_a_routing_choice_can_keep_notes_on_the_job():
    def twice_round(job, network):
        job.attributes["laps"] = job.attributes.get("laps", 0) + 1
        return "Desk" if job.attributes["laps"] < 2 else "exit"

    result = sojourn.run(
        desk([0, 10], service=1, to=["Desk", "exit"], choose=twice_round), replications=1
    )
    assert (result["Desk.departures"].value, result["system.response"].value) == (4, 2)


def test_a_routing_choice_can_pick_a_copy_and_use_its_own_random_numbers():
    def mostly_first(job, network, rng):
        return network["Desk#1" if rng.random() < 0.8 else "Desk#2"]

    network = desk(range(200), service=0.5, copies=2)
    network["In"].choose = mostly_first
    assert_agrees(sojourn.run(network, seed=1)["Desk#1.arrivals"], 160)


def test_a_routing_choice_must_name_one_of_its_targets():
    with pytest.raises(InputError, match=r"Desk\.choose.*'Moon'.*Desk or exit"):
        sojourn.run(desk(service=1, to=["Desk", "exit"], choose=lambda job, network: "Moon"))


def test_the_view_of_the_network_is_read_only():
    def meddle(job, network):
        network["Desk"].jobs = 0

    with pytest.raises(AttributeError):
        sojourn.run(desk(service=meddle))


@pytest.mark.parametrize(
    "draw",
    [
        np.random.default_rng(0).exponential,
        stats.expon().rvs,
        partial(random.Random(0).expovariate, 1),
    ],
)
def test_a_functions_own_generator_differs_between_replications_and_follows_the_seed(draw):
    network = desk(range(10), servers="inf", service=lambda rng: draw())
    result = sojourn.run(network, seed=1, replications=150, jobs=1)
    assert result.replication_frame()["Desk.response"].is_unique
    assert_agrees(result["Desk.response"], 1, widest=0.07)
    assert dict(sojourn.run(network, seed=1, replications=3)) == dict(
        sojourn.run(network, seed=1, replications=3)
    )
