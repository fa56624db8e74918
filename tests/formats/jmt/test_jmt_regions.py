"""Finite capacity regions: their limits, and the figures under their names."""

import pytest
from formats.jmt.builder import TURNS, Jsim, chances, exp, one_queue, run
from formats.jmt.chains import birth_and_death, mean

from support import assert_agrees


def pair_in_a_region(*classes, **region):
    file = Jsim(*classes or "A").source("In", exp(1), "X").delay("X", exp(2), "Y").sink()
    # Y sends some jobs back inside and some out, and a job's stay has a mean of 2.
    return (
        file.delay("Y", exp(2), ["X", "After"])
        .delay("After", exp(1), "Sink")
        .region("R", "XY", **region)
    )


def test_a_region_drops_open_classes(tmp_path):
    result = run(tmp_path, pair_in_a_region(most=2))
    assert_agrees(result["R.lost_fraction"], 2 / 5)
    assert_agrees(result["R jobs.utilization"], 3 / 5)
    assert_agrees(result["R.response"], 2)


def test_a_region_keeps_jobs_waiting_outside(tmp_path):
    file = one_queue(servers=5, server="PSServer").region("R", "Q", 1, drop=False)
    result = run(tmp_path, file, 20000)
    assert_agrees(result["R gate.wait"], 1)
    assert_agrees(result["R.response"], 2)  # JMT counts those that wait, too
    assert_agrees(result["R.jobs"], 1)


def test_a_region_limits_one_class(tmp_path):
    limit = (
        '<classConstraint jobClass="A" maxJobsPerClass="1"/>'
        '<classConstraint jobClass="B" maxJobsPerClass="-1"/>'
    )
    result = run(tmp_path, pair_in_a_region("A", "B", extra=limit))
    assert_agrees(result["After[A].throughput"], 1 / 3)
    assert_agrees(result["After[B].throughput"], 1)


@pytest.mark.parametrize(
    "limit",
    [
        {"most": 5, "extra": '<classWeight jobClass="A" weight="2"/>'},
        {"extra": '<globalMemoryConstraint maxMemory="7"/><classSize jobClass="A" size="3"/>'},
        {
            "extra": '<groupConstraint jobGroup="G" maxJobsPerGroup="2"/>'
            '<groupClassList><groupClass jobGroup="G" jobClass="A"/></groupClassList>'
        },
    ],
)
def test_other_ways_to_limit_a_region_to_two_jobs(tmp_path, limit):
    assert_agrees(run(tmp_path, pair_in_a_region(**limit))["system.lost_fraction"], 2 / 5)


def test_a_region_with_two_entrances_and_jobs_that_start_inside(tmp_path):
    file = Jsim(closed={"C": (3, "Think")}).delay("Think", exp(1), ["X", "Y"]).region("R", "XY", 1)
    file.delay("X", exp(2), "Think").delay("Y", exp(2), "Think")
    start = (
        '<stationPopulations stationName="{}">'
        '<classPopulation refClass="C" population="{}"/></stationPopulations>'
    )
    file.add(f"<preload>{start.format('X', 1)}{start.format('Think', 2)}</preload>")
    assert_agrees(
        run(tmp_path, file)["system.throughput"], 2 * (1 - birth_and_death([3, 2, 1], [2, 2, 2])[0])
    )


def test_the_regions_name_has_the_figures_of_all_that_is_inside(tmp_path):
    file = (
        Jsim("A")
        .source("In", exp(0.9), "X")
        .queue("X", exp(1), "Y")
        .queue("Y", exp(1), "Sink")
        .sink()
    )
    result = run(tmp_path, file.region("R", "XY", 10))
    # The product form holds up to the limit, and n jobs can be spread over two queues in n + 1
    # ways.
    inside = birth_and_death([0.9 * (n + 2) / (n + 1) for n in range(10)], [1] * 10)
    assert_agrees(result["R.jobs"], mean(inside))
    assert_agrees(result["R.throughput"], 0.9 * (1 - inside[-1]))
    assert_agrees(result["R.response"], mean(inside) / (0.9 * (1 - inside[-1])))


def test_each_class_goes_its_own_way_from_a_region(tmp_path):
    routes = {"A": chances(Y=0.25, Z=0.75), "B": TURNS}
    file = (
        Jsim("A", "B")
        .source("In", exp(0.5), "X")
        .delay("X", exp(1), ["Y", "Z"], routes)
        .region("R", "X", 1)
        .sink()
    )
    result = run(tmp_path, file.delay("Y", exp(1), "Sink").delay("Z", exp(1), "Sink"))
    assert_agrees(result["R[A].jobs"], 0.25)
    assert_agrees(result["Y[A].throughput"], 0.25 * 0.25)
    assert_agrees(result["Y[B].throughput"], 0.25 * 0.5)


def test_one_region_may_lead_to_another_inside_a_fork(tmp_path):
    file = Jsim("A").source("In", exp(0.5), "F").fork("F", ["X", "J"]).join("J", "Sink").sink()
    file.delay("X", exp(1), "Y").delay("Y", exp(2), "J").region("R", "X", 1, drop=False).region(
        "S", "Y", 1, drop=False
    )
    result = run(tmp_path, file, 20000)
    assert_agrees(result["R.response"], 2)
    assert_agrees(result["S.response"], 2 / 3)
    assert_agrees(result["J.response"], 2 + 2 / 3)


def entered(*classes):
    return (
        Jsim(*classes or "A").source("In", {"A": exp(1)}, "X").delay("After", exp(1), "Sink").sink()
    )


@pytest.mark.parametrize(
    ("file", "throughput"),
    [
        (entered().delay("X", exp(1), ["Y", "Sink"]).router("Y", "After"), 1 / 2),
        (entered("A", "B").delay("X", exp(1), "Y").switch("Y", {"A": {"B": 1}}, "After"), 1 / 2),
        (entered().delay("X", exp(1), "Y").queue("Y", exp(1), "After", size=1), 1 / 3),
        (
            Jsim(closed={"C": (2, "X")})
            .delay("X", exp(1), "Y")
            .router("Y", "Z")
            .delay("Z", exp(1), "X"),
            4 / 5,
        ),
    ],
    ids=["two ways out", "a switch", "a queue that drops", "a reference"],
)
def test_a_region_that_no_join_can_measure_has_no_figures_under_its_name(
    tmp_path, file, throughput
):
    if file.closed:
        start = (
            '<stationPopulations stationName="Z">'
            '<classPopulation refClass="C" population="2"/></stationPopulations>'
        )
        file.add(f"<preload>{start}</preload>")
    result = run(tmp_path, file.region("R", "XY", 1))
    assert_agrees(result["system.throughput"], throughput)
    assert not [address for address, _ in result.items() if address.startswith(("R.", "R["))]
