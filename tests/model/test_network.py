import math

import numpy as np
import pytest
from scipy import stats

import sojourn
from sojourn import InputError, Network, Server, Source, Station, exponential, sequence
from sojourn.formats.examples import example_names
from support import model


def line():
    return Network(Source("In", interarrival=1, limit=3), Station("Desk", servers=2, service=4))


def test_a_network_is_a_list_of_its_nodes():
    network = Network()
    desk = Station("Desk", servers=2, service=4)
    assert [network.add(desk), network.add(Source("In", interarrival=1, limit=3))] == [0, 1]
    assert len(network) == 2
    assert [node.name for node in network] == ["Desk", "In"]
    assert network["Desk"] is network[0] is desk
    assert (network.index("In"), network.index(desk)) == (1, 0)
    assert [(node.servers, node.limit) for node in network] == [(2, None), (1, 3)]


@pytest.mark.parametrize(
    ("which", "cure"), [("Dsk", "Did you mean 'Desk'"), (2, "has 2"), (1.0, "has 2")]
)
def test_an_unknown_node_is_a_lookup_error_with_a_cure(which, cure):
    with pytest.raises(LookupError, match=cure):
        line()[which]


@pytest.mark.parametrize("name", ["Desk", "exit", "system"])
def test_names_are_unique_and_not_reserved(name):
    with pytest.raises(InputError, match=name):
        line().add(Station(name, service=1))


def test_connections_keep_their_order_and_can_be_normalized():
    network = line()
    network.connect("In", "exit", 1)
    network.connect(0, network["Desk"], 1)
    assert network["In"].connections == [("exit", 1), ("Desk", 1)]
    with pytest.raises(InputError, match=r"In.*sum to 2.*normalize_weights"):
        sojourn.run(network)
    network.normalize_weights()
    assert [(each.target, each.weight) for each in network["In"].connections] == [
        ("exit", 0.5),
        ("Desk", 0.5),
    ]


def test_weights_are_scaled_inside_a_list_of_conditions():
    ways = [{"if": "now < 5", "to": {"exit": 3, "lost": 1}}, {"to": "exit"}]
    network = sojourn.Network(sojourn.Source("In", rate=1, limit=3, to=ways))
    network.normalize_weights()
    assert network["In"].to[0].to == {"exit": 0.75, "lost": 0.25}


@pytest.mark.parametrize("weight", [-1, math.nan, math.inf, None, [1]])
def test_a_bad_weight_is_refused(weight):
    network = line()
    with pytest.raises(InputError):
        network.connect("In", "Desk", weight)
        sojourn.run(network)


def test_a_network_can_be_extended_after_a_run():
    network = line()
    network.connect("In", "Desk")
    first = sojourn.run(network, replications=1)
    network.add(Station("Till", service=1))
    network.connect("Desk", "Till")
    assert (
        sojourn.run(network, replications=1)["system.response"].value
        == first["system.response"].value + 1
    )
    assert "Till" not in first.model


def test_a_node_samples_its_service_time():
    network = Network(
        Source("In", rate="2 * pace"),
        Station("Desk", service="exponential(mean=pace)", per_class={"vip": {"service": 7}}),
        Station("Team", servers={"Ann": Server(service=3)}),
        parameters={"pace": 4},
    )
    assert network["Desk"].sample_service(40_000, rng=1).mean() == pytest.approx(4, rel=0.02)
    assert network["In"].sample_service(40_000, rng=1).mean() == pytest.approx(1 / 8, rel=0.02)
    assert network["Desk"].sample_service(job_class="vip") == 7
    assert network["Team"].sample_service(server="Ann") == 3


@pytest.mark.parametrize("name", example_names())
def test_examples_round_trip(name, tmp_path):
    original = sojourn.example(name)
    sojourn.save(original, tmp_path / "copy.yaml")
    assert sojourn.load(tmp_path / "copy.yaml") == original


@pytest.mark.parametrize(
    "name", ["007", "true", "null", "1.10", "M/G/1 v2.0", "a: b", "#1", "[x]", "Küche", " pad "]
)
def test_any_name_survives_saving(name, tmp_path):
    original = Network(
        Source("In", times=np.array([0.0, 0.5]), to={name: 1}), Station(name, service=1)
    )
    sojourn.save(original, tmp_path / "model.yaml")
    loaded = sojourn.load(tmp_path / "model.yaml")
    assert loaded == original
    assert sojourn.run(loaded, replications=1)[f"{name}.wait"].value == 0.25


def test_python_expressions_save_as_they_run(tmp_path):
    service = 0.1 + sojourn.sometimes(0.5, sojourn.clamp(sojourn.normal(1, 2), high=3)) / (
        2 * sojourn.once(1)
    )
    original = Network(Source("In", interarrival=exponential(rate=1), limit=50, to="Desk"))
    original.add(Station("Desk", service=service - 0.05, servers=math.inf))
    sojourn.save(original, tmp_path / "model.yaml")
    assert dict(sojourn.run(sojourn.load(tmp_path / "model.yaml"), seed=1)) == dict(
        sojourn.run(original, seed=1)
    )


def test_one_server_written_beside_a_pool_is_not_lost_as_a_default(tmp_path):
    original = Network(
        Station("Desk", servers=1, uses="Staff", service=1, initial=2), pools={"Staff": 2}
    )
    sojourn.save(original, tmp_path / "model.yaml")
    assert (
        sojourn.run(sojourn.load(tmp_path / "model.yaml"), replications=1)["Desk.wait"].value == 0.5
    )


def test_a_model_saved_elsewhere_still_finds_its_data(tmp_path, monkeypatch):
    (tmp_path / "times.csv").write_text("gap\n1\n2\n")
    (tmp_path / "deeper").mkdir()
    (tmp_path / "a.yaml").write_text(
        'sources:\n  In:\n    interarrival: sequence(file="times.csv", column="gap")'
    )
    sojourn.save(sojourn.load(tmp_path / "a.yaml"), tmp_path / "deeper" / "b.yaml")
    monkeypatch.chdir(tmp_path)
    sojourn.save(
        Network(Source("In", interarrival=sequence(file="times.csv", column="gap"))),
        "deeper/c.yaml",
    )
    for name in ("b.yaml", "c.yaml"):
        assert (
            sojourn.run(sojourn.load(tmp_path / "deeper" / name), replications=1)[
                "In.response"
            ].value
            == 1.5
        )


@pytest.mark.parametrize("service", [lambda rng: 1, stats.expon()])
def test_a_python_object_cannot_be_saved_and_the_old_file_stays(service, tmp_path):
    (tmp_path / "model.yaml").write_text("old")
    with pytest.raises(InputError, match=r"stations\.Desk\.service.*Python"):
        sojourn.save(Network(Station("Desk", service=service)), tmp_path / "model.yaml")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_changes_reach_parameters_and_paths_and_leave_the_original():
    original = model("""
        parameters: {pace: 2}
        pools: {Staff: 1}
        sources: {In: {times: [0], to: v1.5}}
        stations:
          v1.5: {servers: {A.b: {service: pace}}}
    """)
    changes = {
        "pace": 3,
        "Staff": 2,
        "v1.5.servers.A.b.count": 4,
        "v1.5.breakdown": {"uptime": 9, "repair": 1},
    }
    variant = sojourn.changed(original, changes)
    assert (variant.parameters, variant.pools, variant["v1.5"].servers["A.b"].count) == (
        {"pace": 3},
        {"Staff": 2},
        4,
    )
    assert variant["v1.5"].breakdown.uptime == 9
    assert original.parameters == {"pace": 2}


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Station("Desk", severs=2), r"stations\.Desk\.severs.*'servers'"),
        (lambda: Station("Desk", pick="fist"), "Did you mean 'first'"),
        (lambda: Station("Desk", service=True), "not a number"),
        (lambda: Station("", service=1), "name"),
        (lambda: exponential(4), "mean=.*rate="),
        (lambda: exponential(mean=math.nan), "NaN"),
        (lambda: sojourn.uniform(3, 1), "above high"),
        (lambda: setattr(line()["Desk"], "when_full", "wait"), "drop or block"),
        (lambda: sojourn.run("model.yaml"), r"load\(path\)"),
        (lambda: sojourn.run(line(), replications=0), r"run\.replications"),
        (lambda: sojourn.run(line(), replications=2.5), "whole number"),
        (lambda: sojourn.run(line(), replicatons=2), "'replications'"),
        (lambda: sojourn.run(line(), seed=-1), r"run\.seed"),
        (lambda: sojourn.run(line(), until=math.inf), "infinite"),
        (lambda: sojourn.run(line(), jobs=0), "jobs"),
        (lambda: sojourn.run(line(), set={"Dsk.servers": 1}), r"'Desk\.servers'"),
        (lambda: sojourn.run(line(), set=["Desk.servers"]), "set"),
        (lambda: sojourn.run(Network()), "no sources"),
        (lambda: sojourn.load(3), "path"),
    ],
)
def test_a_wrong_argument_gets_the_place_and_the_cure(build, message):
    with pytest.raises(InputError, match=message):
        build()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"spare": 2}, "nothing in the model uses it"),
        ({"pace": 2, "Till.service": 1}, "nothing in the model uses it"),
        ({"Desk.service": 2}, r"Change Desk\.per_class\.a\.service instead"),
        ({"Team.service": 2}, r"Change Team\.servers\.Ann\.service instead"),
    ],
)
def test_a_change_that_can_have_no_effect_is_refused(change, message):
    network = model("""
        parameters: {spare: 1, pace: 1, twice: 2 * pace}
        classes: {a: {}, b: {}}
        sources: {In: {times: [0], class: a, to: Desk}}
        stations:
          Desk: {per_class: {a: {service: 1}}, to: Team}
          Team: {servers: {Ann: {service: 1}}, to: Till}
          Till: {service: twice}
    """)
    assert sojourn.run(network, set={"pace": 3, "Desk.patience": 1})["Till.response"].value == 6
    with pytest.raises(InputError, match=message):
        sojourn.run(network, set=change)
