"""The figures of set-ups, maintenance, timeouts, slots, splits and assembly, with intervals."""

import math

import pytest

import sojourn
from support import model, one_run

DESK = """
classes: {a: , b: }
pools: {Crew: 1}
sources: {In: {rate: 0.5, class: {a: 0.5, b: 0.5}, to: Desk}}
stations: {Desk: {%s}}
run: {until: 300, replications: 10}
"""
SERVICE = "service: exponential(mean=1)"
KITS = """
classes: {frame: , wheel: }
sources:
  Frames: {times: [0, 1, 2], class: frame, to: Kit}
  Wheels: {times: [3, 5, 6, 9], class: wheel, to: Kit}
joins: {Kit: {takes: {frame: 1, wheel: 2}, to: Build}}
stations: {Build: {service: 1}}
"""


def run(text, **options):
    return sojourn.run(model(text), **{"seed": 1, "jobs": 1} | options)


def held(text, address, truth, missed_below, seeds=30):
    """How many intervals hold the truth, where many of the runs missed what is rare."""
    found = [run(text, seed=seed)[address] for seed in range(seeds)]
    assert sum(each.value < missed_below for each in found) > seeds / 3
    return sum(each.low <= truth <= each.high for each in found) / seeds


def test_set_ups_and_waste_are_given_by_class_server_and_interval():
    # a sets up from 0 to 1, and is served until 3. b sets up until 4, and times out at 6.
    result = run("""
    classes: {a: , b: }
    sources:
      A: {times: [0], class: a, to: Desk}
      B: {times: [1], class: b, to: Desk}
    stations:
      Desk: {servers: {Ann: {}}, setup: 1, service: 2, per_class: {b: {service: 9, timeout: 5}}}
    run: {until: 10, every: 5, replications: 1}
    """)
    values = {address: own.value for address, own in result.items()}
    for subject in ("Desk", "Desk/Ann"):
        shares = [values[f"{subject}.{name}"] for name in ("utilization", "setup", "wasted")]
        assert shares == pytest.approx([0.4, 0.2, 0.2])
    assert [values[f"Desk[{name}].wasted"] for name in "ab"] == pytest.approx([0, 0.2])
    assert [values[f"Desk[{name}].setup"] for name in "ab"] == pytest.approx([0.1, 0.1])
    assert values["Desk.timeout_fraction"] == values["system.lost_fraction"] == 0.5
    assert (values["Desk.timed_out"], values["Desk.unfinished"]) == (1, 0)
    assert [own.value for own in result.series["Desk.setup"]] == pytest.approx([0.4, 0])
    assert [own.value for own in result.series["Desk.wasted"]] == pytest.approx([0.2, 0.2])


def test_an_assembly_counts_parts_but_its_throughput_counts_kits():
    values = one_run(KITS)
    assert (values["Kit.arrivals"], values["Kit.departures"]) == (7, 2)
    assert values["Kit[frame].wait"] == pytest.approx((5 + 8) / 2)
    assert values["Kit[wheel].wait"] == pytest.approx((2 + 0 + 3 + 0) / 4)
    assert not {"Kit[wheel].throughput", "system[wheel].throughput"} & values.keys()
    assert (values["system.merged"], values["system.unfinished"]) == (4, 1)
    assert values["system.lost_fraction"] == 0


def test_parts_that_are_left_over_do_not_open_the_intervals():
    result = run(KITS.replace("service: 1", SERVICE), until=50, replications=10)
    assert result["system.response"].high < math.inf
    assert any("14% at Kit" in note for note in result.notes)


def test_slots_that_lapse_count_as_unused():
    values = one_run("""
    sources: {In: {times: [0, 0, 0, 0, 0], to: Desk}}
    stations: {Desk: {slots: {count: 2, every: 1}, service: 0.1}}
    run: {until: 10}
    """)
    assert values["Desk.slot_use"] == pytest.approx(5 / 20)


def test_a_throughput_that_slots_held_in_every_replication_is_not_called_exact():
    found = run(DESK % "service: 0.1, slots: {count: 1, every: 4}, initial: {a: 5}")
    assert 0.9 * 0.25 < found["Desk.throughput"].low < found["Desk.throughput"].high == 0.25


@pytest.mark.parametrize(
    ("keys", "addresses"),
    [
        ("timeout: 100", ["Desk.timeout_fraction", "Desk.wasted", "system.lost_fraction"]),
        ("per_class: {b: {timeout: 100}}", ["Desk[b].timed_out", "system[b].lost_fraction"]),
        ("setup: 1 if server.idle_for > 100 else 0", ["Desk.setup"]),
        (
            "breakdown: {uptime: exponential(mean=1e7), repair: 1}, on_interrupt: lost",
            ["Desk.interrupted_fraction", "system.lost_fraction"],
        ),
        ("servers: {A: {}, B: {classes: {a: {after: 100}}}}", ["Desk/B.utilization"]),
        ("servers: inf, slots: {count: 50, every: 1}", ["Desk.waited_fraction"]),
        ("discipline: ps(limit=50)", ["Desk.waited_fraction"]),
        ("breakdown: {uptime: exponential(mean=1e7), repair: 1, uses: Crew}", ["Crew.utilization"]),
    ],
)
def test_a_zero_that_is_only_luck_has_room_above_it(keys, addresses):
    result = run(DESK % f"{SERVICE}, {keys}")
    for address in addresses:
        assert result[address].value == 0 < result[address].high, address


def test_a_zero_is_exact_where_the_model_rules_the_thing_out():
    result = run(DESK % f"{SERVICE}, per_class: {{b: {{timeout: 3, setup: 0.1}}}}")
    for address in ("Desk.interrupted_fraction", "Desk[a].timeout_fraction", "Desk[a].setup"):
        assert result[address].high == 0, address


def test_intervals_allow_for_a_long_set_up_that_is_rare():
    text = """
    sources: {In: {rate: 1, until: 50, to: Desk}}
    stations:
      Desk: {servers: 30, service: exponential(mean=1), setup: "sometimes(0.001, 1000)"}
    run: {replications: 10}
    """
    assert held(text, "Desk.response", 2.0, 1.3) >= 0.9


def test_intervals_allow_for_a_large_split_that_is_rare():
    text = """
    sources: {In: {rate: 0.4, split: "discrete([1, 151], [0.9999, 0.0001])", to: Desk}}
    stations: {Desk: {service: exponential(mean=1), to: Done}}
    joins: {Done: }
    run: {warmup: 500, until: 1500, replications: 10}
    """
    mean, square = 1.015, 0.9999 + 0.0001 * 151**2
    load = 0.4 * mean
    assert held(text, "Desk.jobs", load * (square / mean + 1) / 2 / (1 - load), 1.2) >= 0.9


def test_intervals_allow_for_a_long_tail_in_a_backlog():
    text = """
    stations: {Desk: {initial: 5, servers: 5, service: 1, initial_wait: "lognormal(10, 100)"}}
    run: {replications: 10}
    """
    assert held(text, "Desk.wait", 10.0, 7.0) >= 0.9


def test_intervals_allow_for_the_rarer_of_two_kinds_of_stop():
    text = """
    sources: {In: {rate: 0.2, to: Desk}}
    stations:
      Desk:
        service: exponential(mean=1)
        breakdown: [{every: 50, repair: 1}, {uptime: exponential(mean=20000), repair: 200}]
    run: {until: 1000, replications: 10}
    """
    truth = run(text, replications=1000)["Desk.jobs"].value
    assert held(text, "Desk.jobs", truth, 0.3) >= 0.9


def test_a_timeout_bounds_a_tail_that_has_no_mean():
    result = run(DESK % "servers: inf, service: 'pareto(0.8, 1)', timeout: 5")
    mean = 4 * (5**0.2 - 1) / (1 - 5**-0.8)
    assert result["Desk.response"].low <= mean <= result["Desk.response"].high < 1.3 * mean
