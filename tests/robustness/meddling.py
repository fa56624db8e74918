"""Users' functions that go wrong by accident.

`test_callbacks.py` runs these in a process of their own.
"""

import contextlib
import copy
import gc
import math
import pickle
import random
from decimal import Decimal
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from engine.generated.builder import Builder, as_text
from engine.generated.twin import SHORT_FUSES
from robustness.effort import EFFORT

import sojourn
from sojourn import Event, InputError, Network, Simulation, SojournError, Source, Station
from sojourn.engine import watchdog
from sojourn.engine.live import NodeView
from sojourn.formats.model_file import from_text

JOB_KEYS = ["service", "discipline", "choose"]
FITTING = {"service": 1.5, "discipline": 0, "choose": "exit"}
NO_NUMBERS = [
    None,
    math.nan,
    math.inf,
    -math.inf,
    10**400,
    True,
    "1",
    b"1",
    [1],
    {},
    1j,
    Decimal(1),
    object(),
    print,
]
NO_NUMBERS += [np.ma.masked, np.timedelta64(1, "s"), np.ones(2), np.array(["1"]), iter([1])]
LIVE_STATE = [name for name, member in vars(NodeView).items() if isinstance(member, property)]


class Mistake(Exception):
    pass


def shop(attributes=None, **keys):
    return Network(
        Source("In", rate=1, limit=40, attributes=attributes, to="Desk"),
        Station("Desk", **{"service": 1.5, "to": ["Till", "exit"]} | keys),
        Station("Till", service=1, copies=50),
    )


def figures(result):
    return repr({address: estimate.value for address, estimate in result.items()})


def look_everywhere(simulation):
    live = []
    for view in simulation.network.values():
        for name in LIVE_STATE:
            try:
                live.append(getattr(view, name))
            except InputError as error:
                assert "is no station" in error.cause
    queues = [
        (simulation.queue(name), simulation.count(name, "departures"))
        for name in simulation.network
    ]
    return live, queues, simulation.pending, simulation.ended, simulation.clock


def assert_cannot_be_driven(simulation, words):
    arrival = Event(simulation.clock, "arrival", next(iter(simulation.network)))
    for drive in (
        simulation.step,
        simulation.run,
        simulation.result,
        lambda: simulation.schedule(arrival),
    ):
        with pytest.raises(InputError, match=words):
            drive()


@pytest.mark.parametrize("key", JOB_KEYS)
@pytest.mark.parametrize("value", NO_NUMBERS, ids=lambda value: type(value).__name__)
def test_a_function_of_the_job_returns_nonsense(key, value):
    simulation = Simulation(
        shop(**{key: lambda job, network: value if job.number > 5 else FITTING[key]}), seed=1
    )
    with pytest.raises(InputError, match=rf"stations\.Desk\.{key}: <lambda> returned"):
        simulation.run()
    assert_cannot_be_driven(simulation, "Start a new one")


@pytest.mark.parametrize("key", ["service", "patience", "unavailable"])
@pytest.mark.parametrize("value", [*NO_NUMBERS, -1, 1e300], ids=lambda value: type(value).__name__)
def test_a_drawn_time_is_nonsense(key, value):
    with pytest.raises(InputError, match=rf"stations\.Desk\.{key}"):
        Simulation(shop(**{key: lambda rng: value}), seed=1).run()


@pytest.mark.parametrize("key", JOB_KEYS)
@pytest.mark.parametrize(
    "kind", [Mistake, StopIteration, KeyboardInterrupt, SystemExit, MemoryError, RecursionError]
)
def test_a_function_raises(key, kind):
    def function(job, network):
        if job.number > 5:
            raise kind
        return FITTING[key]

    simulation = Simulation(shop(**{key: function}), seed=1)
    with pytest.raises(kind):
        simulation.run()
    look_everywhere(simulation)
    assert_cannot_be_driven(simulation, "Start a new one")


@pytest.mark.parametrize("key", JOB_KEYS)
def test_a_function_that_drives_keeps_and_changes_what_it_sees_changes_no_figure(key):
    kept = []

    def meddler(job, network):
        assert_cannot_be_driven(simulation, "from inside")
        look_everywhere(simulation)
        assert Simulation(shop(), seed=2).run(9).events
        job.attributes.clear()
        job.attributes["itself"] = job, network
        for holder, name in ((job, "number"), (network, "now"), (network["Desk"], "jobs")):
            with pytest.raises(AttributeError):
                setattr(holder, name, -1)
        model["Till"].copies = 1
        kept.append((job, job.number, network))
        return FITTING[key]

    model = shop(**{key: meddler})
    simulation = Simulation(model, seed=1)
    plain = Simulation(shop(**{key: lambda job, network: FITTING[key]}), seed=1)
    assert figures(simulation.run()) == figures(plain.run())
    simulation = None
    gc.collect()
    assert kept and all(
        job.number == number and network["Desk"].departures == 40 for job, number, network in kept
    )


def test_an_attribute_drives_the_simulation_as_it_is_freed():
    freed = []

    class Basket:
        def __del__(self):
            if len(freed) == 39:
                return  # the desk keeps the last job's, as its previous job, until after the run
            with pytest.raises(InputError, match="from inside"):
                simulation.step()
            freed.append(look_everywhere(simulation))

    simulation = None
    simulation = Simulation(shop(attributes=lambda rng: {"basket": Basket()}, to="exit"), seed=1)
    assert simulation.run()["system.response"].value > 0
    assert len(freed) == 39


def test_a_criterion_drives_the_simulation():
    def criterion(simulation):
        return not simulation.ended and simulation.step().time > 10

    assert Simulation(shop(), seed=1, stop=criterion).run()["Desk.arrivals"].value == 40


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_simulation_is_copied(duplicate):
    with pytest.raises(InputError, match="can't be copied"):
        duplicate(Simulation(shop(), seed=1))


def like_scipy(draw):
    return SimpleNamespace(
        rvs=lambda size, random_state: draw(size), ppf=None, support=lambda: (0, 9)
    )


@pytest.mark.parametrize(
    "draw", [lambda size: 1.0, lambda size: [1.0], lambda size: np.ones((size, 2)), lambda _: None]
)
def test_a_distribution_gives_the_wrong_number_of_values(draw):
    with pytest.raises(InputError, match=r"stations\.Desk\.service: asked for \d+ values"):
        Simulation(shop(service=like_scipy(draw)), seed=1).run()


def test_a_distribution_hands_out_its_own_array():
    table = np.full(4096, 1.5)
    result = Simulation(shop(service=like_scipy(lambda size: table[:size])), seed=1).run()
    assert result["Desk.busy_time"].value == pytest.approx(60) and set(table) == {1.5}


@pytest.mark.parametrize("value", [1.0, 7.0, -1.0, math.nan, None, np.full(1, 7.0)])
@pytest.mark.parametrize("spec", [np.random.Generator, random.Random])
def test_a_mock_generator_gives_numbers_out_of_range(value, spec):
    with pytest.raises(InputError, match="from 0 to below 1"):
        Simulation(shop(), rng=Mock(spec, random=lambda *size: value)).run()


@pytest.mark.parametrize(
    "field",
    [
        *({"time": time} for time in [*NO_NUMBERS, -1, 1e19]),
        *({"kind": kind} for kind in (None, "departure", "Arrival", np.ones(2))),
        *(
            {"node": node}
            for node in (
                None,
                True,
                1.0,
                99,
                "",
                "exit",
                "Till",
                "Till#51",
                ["Desk"],
                np.ones(2, int),
            )
        ),
        *({"job_class": name} for name in ("", 0, "vip", ["vip"], np.ones(2))),
    ],
)
def test_an_odd_event_is_refused_and_changes_nothing(field):
    simulation = Simulation(shop(), seed=1)
    with pytest.raises(InputError):
        simulation.schedule(Event(**{"time": 1, "kind": "arrival", "node": "Desk"} | field))
    assert figures(simulation.run()) == figures(Simulation(shop(), seed=1).run())


def test_only_arrivals_and_departures_are_counted():
    with pytest.raises(InputError, match="'arrivals' or 'departures'"):
        Simulation(shop(), seed=1).count("Desk", "arrival")


@pytest.fixture(params=range(15 * EFFORT))
def generated(request, monkeypatch):
    """A model that mixes every feature, its figures, and random numbers for meddling with it."""
    for name, events in SHORT_FUSES.items():
        monkeypatch.setattr(watchdog, name, events)
    rng = random.Random(request.param)
    while True:
        model = from_text(as_text(Builder(rng.randrange).model()))
        with contextlib.suppress(SojournError):
            return model, figures(Simulation(model).run()), rng


def test_looking_from_inside_any_event_changes_no_figure(generated):
    model, expected, rng = generated
    simulation = None
    simulation = Simulation(
        model, watch=lambda _: simulation and rng.random() < 0.3 and look_everywhere(simulation)
    )
    assert figures(simulation.run()) == expected


def test_a_failure_in_any_event_leaves_a_simulation_that_can_only_be_looked_at(generated):
    model, expected, rng = generated

    def watch(happening):
        if simulation and rng.random() < 0.02:
            raise Mistake

    for _ in range(5):
        simulation = None
        simulation = Simulation(model, watch=watch)
        try:
            assert figures(simulation.run()) == expected
        except Mistake:
            look_everywhere(simulation)
            assert_cannot_be_driven(simulation, "Start a new one")


def test_jobs_of_any_class_injected_anywhere_keep_the_clock_in_order(generated):
    model, _, rng = generated
    simulation, times = Simulation(model), []
    stations = [name for station in simulation.parts.stations for name in station.copy_names]
    with contextlib.suppress(sojourn.NoAnswerError, InputError):
        for _ in range(80):
            where = (
                rng.choice([*stations, *model.sources, *model.joins]),
                rng.choice([None, *model.classes]),
            )
            with contextlib.suppress(InputError):
                simulation.schedule(
                    Event(simulation.clock + rng.choice([0, 0, 0.5, 7]), "arrival", *where)
                )
            times.append(simulation.step().time)
        simulation.run()
    assert times == sorted(times)
    look_everywhere(simulation)
