"""A least wait, such as the time for which a phone rings."""

import pytest

import sojourn
from sojourn.errors import InputError
from support import model


def waits(station, source="", top=""):
    text = f"""
        {top}
        sources: {{In: {{times: [0, 1, 20], to: Desk, {source}}}}}
        stations: {{Desk: {{service: 5, {station}}}}}
        """
    return sojourn.visits(model(text), seed=1).sort_values("arrival")["wait"].tolist()


@pytest.mark.parametrize(
    ("station", "expected"),
    [
        ("min_wait: 2", [2, 6, 2]),
        ("min_wait: 2, servers: inf", [2, 2, 2]),
        ("min_wait: 2, unavailable: 2", [2, 8, 2]),
        ("min_wait: 2, patience: 1", [1, 1, 1]),
        ("min_wait: 'sequence([3, 0, 1])'", [6, 0, 1]),
        ("min_wait: 0", [0, 4, 0]),
    ],
)
def test_no_job_starts_before_it(station, expected):
    assert waits(station) == expected


def test_a_skill_keeps_its_own_after():
    servers = "servers: {A: {classes: {a: {after: 3}}}, B: {classes: [a]}}"
    assert waits(f"min_wait: 2, {servers}", "class: a", "classes: {a: {}}") == [2, 3, 2]


def test_the_service_level_counts_it():
    network = model(
        """
        sources: {In: {rate: 1, to: Desk}}
        stations:
          Desk: {servers: 40, service: 1, min_wait: "uniform(0, 10)", target_wait: 4}
        run: {until: 2000, replications: 10}
        """
    )
    result = sojourn.run(network, seed=1, jobs=1)
    assert result["Desk.service_level"].value == pytest.approx(0.4, abs=0.015)
    assert result["Desk.wait"].value == pytest.approx(5, rel=0.02)


def test_theory_and_processor_sharing_refuse_it():
    text = "sources: {In: {rate: 1, to: D}}\nstations: {D: {service: exponential(mean=0.5), %s}}"
    with pytest.raises(sojourn.SojournError, match="least wait"):
        sojourn.solve(model(text % "min_wait: 1"))
    with pytest.raises(InputError, match="min_wait"):
        sojourn.run(model(text % "min_wait: 1, discipline: ps"))
