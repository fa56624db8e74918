"""Python functions see what expressions see, and so do `Simulation` and the trace."""

import pytest

import sojourn
from sojourn import Branch, Event, Network, Server, Simulation, Source, Station, least
from support import model

READINGS = {
    "job.size + job.age + job.waited": lambda job, _: job.attributes["size"] + job.age + job.waited,
    "job.visits + job.served": lambda job, _: job.visits + job.served,
    "level * factor + tide": lambda _, n: (
        n.variables["level"] * n.parameters["factor"] + n.parameters["tide"]
    ),
    "B.jobs + 10 * B.free": lambda _, n: n["B"].jobs + n["B"].incoming + 10 * n["B"].free,
    "here.in_service + 10 * here.servers": lambda _, n: n.here.in_service + 10 * n.here.servers,
    "A[b].waiting + A[a].busy_time": lambda _, n: (
        n["A"].of_class("b").waiting + n["A"].of_class("a").busy_time
    ),
    "P.free + 10 * P.in_use": lambda _, n: n.pool("P").free + 10 * n.pool("P").in_use,
    "server.pace": lambda _, n: n.server.attributes["pace"],
}


def clinic(source=(), **keys):
    keys = {"service": "exponential(mean=1)", "uses": "P"} | keys
    servers = {"Ann": Server(attributes={"pace": 1}), "Bob": Server(attributes={"pace": 2})}
    arrivals = {"attributes": {"size": "uniform(0, 1)"}, "to": "A"} | dict(source)
    return Network(
        Source("S", rate=1.5, limit=40, job_class={"a": 0.5, "b": 0.5}, **arrivals),
        Station(
            "A",
            servers=servers,
            to=[Branch(condition="job.visits < 2", to="A"), Branch(to="B")],
            **keys,
        ),
        Station("B", copies=2, service=1),
        classes={"a": {}, "b": {}},
        pools={"P": 3},
        variables={"level": 2},
        parameters={"factor": 3, "tide": "timetable([1, 2], every=3, repeat=6)"},
    )


def happenings(network):
    heard = []
    Simulation(network, seed=1, watch=heard.append).run()
    return heard


@pytest.mark.parametrize("text", READINGS)
def test_a_function_reads_what_the_expression_reads(text):
    written, called = (
        [
            each.detail[1]
            for each in happenings(clinic(assign={"job.x": rule}))
            if each.kind == "set"
        ]
        for rule in (text, READINGS[text])
    )
    assert len(written) == 120 and called == pytest.approx(written)


def test_a_service_function_sees_the_server_and_its_previous_job():
    def service(job, network):
        change = network.previous.job_class != job.job_class
        return change + network.previous.attributes["size"] + network.server.idle_for / 2

    text = "(previous.class != job.class) + previous.size + server.idle_for / 2"
    written, called = (
        sojourn.run(clinic(service=own), seed=1, jobs=1, replications=3) for own in (text, service)
    )
    assert called["A.response"].value == pytest.approx(written["A.response"].value)


def test_a_service_function_counts_its_job_as_started():
    def service(job, network):
        here, own = network.here, network.here.of_class("a")
        return (here.in_service + 2 * here.free + own.waiting / 8 + network.pool("P").free) / 4

    text = "(here.in_service + 2 * here.free + A[a].waiting / 8 + P.free) / 4"
    assert happenings(clinic(service=service)) == happenings(clinic(service=text))


@pytest.mark.parametrize(
    ("key", "rule", "name"),
    [
        ("speed", lambda network: 1 if network.now < 4 else 0.5, "network.now"),
        ("speed", lambda network: 1 + network.here.busy_time, "busy_time"),
        ("start_if", lambda job, network: job.waited >= 4, "job.waited"),
        ("start_if", lambda job, network: 1 - job.age, "job.age"),
        ("start_if", lambda job, network: network.server.idle_for, "server.idle_for"),
    ],
)
def test_a_function_that_is_asked_only_after_events_may_not_read_the_clock(key, rule, name):
    with pytest.raises(sojourn.InputError, match=f"{key}: the function reads {name}.*timetable"):
        sojourn.run(clinic(**{key: rule}), jobs=1)


def test_a_function_ranks_the_targets():
    def lengths(rule):
        network = clinic({"to": "B", "choose": least(rule)})
        return [each.node for each in happenings(network) if each.kind == "arrive"]

    assert lengths(lambda _, network: network.there.waiting) == lengths("there.waiting")


def test_expressions_and_functions_share_attributes():
    def double(job, network):
        job.attributes["size"] *= 2
        return job.attributes["size"]

    network = Network(
        Source("S", times=[0], attributes=lambda rng: {"size": 1, "name": "Ann"}, to="A"),
        Station("A", service=double, assign={"job.size": "job.size + 1"}, to="B"),
        Station("B", service="job.size"),
    )
    assert sojourn.run(network, jobs=1, replications=2)["system.response"].value == 5
    network["B"].service = "job.name"
    with pytest.raises(sojourn.InputError, match="#1, the attribute name is 'Ann'"):
        sojourn.run(network, jobs=1)


def test_a_parameter_that_only_a_function_reads_can_be_changed():
    network = Network(
        Source("S", times=[0], to="A"),
        Station("A", service=lambda job, network: network.parameters["length"]),
        parameters={"length": 2},
    )
    assert sojourn.run(network, jobs=1, set={"length": 7})["A.response"].value == 7


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (lambda job, network: None, "for job #1, <lambda> returned None"),
        (lambda job, network: float("nan"), "returned nan"),
        (lambda job, network: network.variables["levle"], "no variable 'levle'. Did you mean"),
    ],
)
def test_a_functions_mistake_stops_the_run(rule, words):
    with pytest.raises(sojourn.InputError, match=words):
        sojourn.run(clinic(patience=rule), jobs=1)


CONTROLLED = """
    variables: {pace: 1, done: 0}
    controls: [{every: 3, delay: 0.5, assign: {pace: pace + 1}}]
    sources: {S: {times: [1, 2], attributes: {size: 2 * job.number, due: now + 5}, to: A}}
    stations: {A: {service: job.size, speed: pace, assign: {done: done + 1}}}
"""


def test_a_simulation_shows_attributes_variables_and_controls():
    simulation = Simulation(model(CONTROLLED))
    simulation.run(until=3.2)
    assert simulation.variables == {"pace": 1, "done": 1}
    assert simulation.attributes("#2") == {"size": 4, "due": 7}
    assert [(event.time, event.kind, event.node) for event in simulation.pending] == [
        (3.5, "delay_end", "controls.1"),
        (6, "control", "controls.1"),
        (7, "departure", "A"),
    ]
    with pytest.raises(sojourn.InputError, match="no job in the system is called '#1'"):
        simulation.attributes("#1")


def test_an_injected_job_can_be_given_attributes():
    simulation = Simulation(model(CONTROLLED))
    simulation.schedule(Event(0, "arrival", "A"), attributes={"size": 0.25})
    simulation.run(until=0.3)
    assert simulation["A"].busy_time == 0.25
    with pytest.raises(sojourn.InputError, match="A source sets its own"):
        simulation.schedule(Event(1, "arrival", "S"), attributes={"size": 1})
    simulation.schedule(Event(0.5, "arrival", "A"))
    with pytest.raises(sojourn.InputError, match=r"no attribute size. It came from no source"):
        simulation.run()


def test_the_trace_tells_of_attributes_variables_and_controls():
    lines = [" ".join(line.split()) for line in sojourn.trace(model(CONTROLLED), seed=1)]
    told = [
        "1 #1 gets size = 2 and due = 6",
        "1 A starts #1 at A",
        "3 control 1 fires",
        "3 done becomes 1",
        "3.5 pace becomes 2",
        "Variables: pace = 2, done = 2",
    ]
    assert [line for line in lines if line in told] == told


def one_job_at(arrival, **keys):
    network = Network(Source("S", times=[arrival], to="A"), Station("A", **keys))
    return sojourn.run(network, replications=1, jobs=1)["A.response"].value


def tiny(job, network):
    return job.number / 1e6


@pytest.mark.parametrize(
    "keys",
    [{"service": tiny}, {"servers": {"Ann": Server(service=tiny)}}, {"service": 0, "setup": tiny}],
)
def test_a_functions_times_that_the_clock_cannot_measure_end_the_run(keys):
    assert one_job_at(1, **keys) == pytest.approx(1e-6)
    with pytest.raises(
        sojourn.NoAnswerError, match=r"A\..*(service|setup): .*too short to measure"
    ):
        one_job_at(1e12, **keys)


@pytest.mark.parametrize("now", [lambda job, _: job.arrived, lambda _, network: network.now])
def test_what_is_left_of_a_difference_of_equal_times_does_not(now):
    def service(job, network):
        left = 0.1 + 0.2 - now(job, network)
        assert left > 0
        return left

    assert one_job_at(0.3, service=service) == pytest.approx(0)
