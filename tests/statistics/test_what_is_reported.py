"""Figures that depend on how a model is written or run, and shouldn't."""

import sojourn
from sojourn.formats.model_file import from_text

KITS = """
classes: {bolt: , box: }
sources:
  Bolts: {times: [1, 2], class: bolt, to: Kit}
  Boxes: {times: [3], class: box, to: Pack}
joins:
  Kit: {takes: {bolt: 2}, to: Pack}
stations:
  Pack: {service: 1}
run: {replications: 1, seed: 1}
"""


def test_a_class_has_no_last_event_time_at_a_join():
    figures = dict(sojourn.run(from_text(KITS)).items())
    assert figures["Kit.last_event_time"].value == 2
    assert "Kit[bolt].last_event_time" not in figures


def test_a_simulation_with_nothing_injected_has_the_figures_of_a_run():
    model = from_text(KITS)
    stepped = dict(sojourn.Simulation(model).run().items())
    assert stepped.keys() == dict(sojourn.run(model).items()).keys()
    assert stepped["system[box].departures"].value == 1


def test_a_function_follows_its_timetable_after_the_last_job():
    model = sojourn.Network(
        parameters={"staff": "timetable([1, 3], at=[0, 5])"},
        sources={"In": {"times": [0], "to": "Desk"}},
        stations={"Desk": {"service": 1, "servers": lambda network: network.parameters["staff"]}},
        run={"every": 10, "replications": 1, "seed": 1},
    )
    assert [each.value for each in sojourn.run(model).series["Desk.servers"]] == [2]
