import re
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sojourn import Network, Source, Station
from sojourn.render import placement


def assert_apart(points):
    for (x, y), (u, v) in combinations(points.values(), 2):
        assert abs(x - u) >= placement.NODE_WIDTH or abs(y - v) >= placement.NODE_HEIGHT


def test_jobs_flow_from_left_to_right_whatever_the_order_of_the_file():
    network = Network(Station("B", to="A"), Station("A", to="B"), Source("In", to="A"))
    points = placement.positions(network)
    assert points["In"][0] < points["A"][0] < points["B"][0]


@pytest.mark.parametrize(
    "nodes", [[], [Station("A")], [Source("In", to="Nowhere"), Station("A", to="A")]]
)
def test_an_unfinished_model_has_a_place_for_every_node(nodes):
    points = placement.positions(Network(*nodes))
    assert list(points) == [node.name for node in nodes]
    assert_apart(points)


def test_a_line_of_fifty_stations_folds_to_the_width_of_a_page():
    points = placement.positions(Network(*(Station(f"S{i}", to=f"S{i + 1}") for i in range(50))))
    assert max(x for x, _ in points.values()) < 1200
    assert_apart(points)


def test_a_class_route_links_its_steps_and_skips_the_optional_ones():
    route = ["A", {"at": "B", "probability": 0.5}, "C"]
    network = Network(
        Source("In", **{"class": "x"}), *map(Station, "ABC"), classes={"x": {"route": route}}
    )
    assert {link[:2] for link in placement.links(network)} == {
        ("In", "A"),
        ("A", "B"),
        ("A", "C"),
        ("B", "C"),
    }


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from("abcdefghijkl"), st.sampled_from("abcdefghijkl"))),
    st.booleans(),
)
def test_nodes_never_overlap_and_a_given_position_is_kept(pairs, pinned):
    fixed = {"c": (110.0, 90.0)} if pinned else {}
    points = placement.arrange("abcdefghijkl", pairs, fixed).positions
    assert_apart(points)
    assert fixed.items() <= points.items()


@pytest.mark.parametrize(("gap", "drawn"), [(300, (0, 300)), (60, (0, 93.6)), (0, (200, 0))])
def test_a_diagram_keeps_given_positions_but_never_lets_boxes_overlap(gap, drawn):
    svg = (
        Network(Station("A", to="B", position=[50, 50]), Station("B", position=[50, 50 + gap]))
        .plot()
        .svg
    )
    (x, y), (u, v) = (map(float, pair) for pair in re.findall(r"translate\((.+),(.+?)\)", svg))
    assert (u - x, v - y) == pytest.approx(drawn)
