"""Replications are independent, and follow the seed, wherever a function keeps its generator."""

import importlib
import random
from pathlib import Path

import pytest
from joblib.externals.loky import get_reusable_executor

import sojourn
from sojourn import InputError, Network, Source, Station
from support import assert_agrees


@pytest.fixture(scope="module")
def theirs():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parent)
        get_reusable_executor().shutdown()  # workers that are already up have the old path
        yield importlib.import_module("own_generators")


def desk(service, **keys):
    source = Source("In", times=list(range(40)), to="Desk")
    return Network(source, Station("Desk", servers="inf", service=service, **keys))


def responses(network, **options):
    return (
        sojourn.run(network, replications=12, **options)
        .replication_frame()["system.response"]
        .tolist()
    )


def assert_independent_and_repeatable(network, mean):
    alone = responses(network, seed=1, jobs=1)
    assert responses(network, seed=1, jobs=2) == alone
    assert len({*alone, *responses(network, seed=2, jobs=1)}) == 24
    assert_agrees(
        sojourn.run(network, seed=1, replications=12, jobs=1)["system.response"], mean, widest=0.2
    )


@pytest.mark.parametrize(
    "name", ["python", "unseeded", "through_helpers", "in_a_dict", "bound", "global_ones"]
)
def test_a_generator_in_a_module(theirs, name):
    assert_independent_and_repeatable(desk(getattr(theirs, name)), 1)


def test_a_generator_on_a_class_and_one_that_routes(theirs):
    assert_independent_and_repeatable(
        desk(theirs.Clerk(), to=["Desk", "exit"], choose=theirs.coin), 2
    )


def test_a_generator_that_is_both_closed_over_and_in_its_module(theirs):
    imported = theirs.PYTHON
    assert_independent_and_repeatable(
        desk(lambda rng: theirs.python(rng) + imported.expovariate(1)), 2
    )


def test_a_generator_of_the_users_own_class(theirs):
    class Dice(random.Random):
        pass

    dice = Dice(42)
    assert_independent_and_repeatable(desk(lambda rng: dice.expovariate(1)), 1)


def test_looking_for_generators_does_not_wake_a_lazy_object(theirs):
    theirs.CONNECTION.asked.clear()
    assert_independent_and_repeatable(desk(theirs.beside_a_lazy_object), 1)
    assert theirs.CONNECTION.asked == []


def test_the_pilot_follows_the_seed_and_generators_are_left_as_they_were(theirs):
    before = theirs.PYTHON.getstate(), random.getstate()
    network = Network(
        Source("In", interarrival=theirs.python, to="Desk"), Station("Desk", service=0.3)
    )
    first, second = (sojourn.run(network, seed=1, precision=0.2, jobs=1) for _ in range(2))
    assert dict(first) == dict(second)
    assert (theirs.PYTHON.getstate(), random.getstate()) == before


def test_a_simulation_repeats_its_replication_however_it_is_paused(theirs):
    simulation = sojourn.Simulation(desk(theirs.python), seed=1, replication=3)
    simulation.run(until=20)
    theirs.PYTHON.random()
    assert (
        simulation.run()["system.response"].value
        == responses(desk(theirs.python), seed=1, jobs=1)[2]
    )


def test_a_generator_that_has_no_seed_is_refused(theirs):
    with pytest.raises(InputError, match="SystemRandom"):
        sojourn.run(desk(theirs.unrepeatable))
