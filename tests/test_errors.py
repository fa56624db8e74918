"""A suggestion is made only when it is very likely what was meant."""

import pytest

import sojourn
from sojourn.errors import nearest, suggest

WORDS = ["normal", "uniform", "exponential", "servers", "service", "service_level", "to", "rate"]
WORDS += ["target_wait", "interarrival", "Front desk", "capacity"]
ADDRESSES = ["Desk.utilization", "Desk/Ann.utilization", "Desk/Bo.utilization", "Desk.wait"]
ADDRESSES += ["Desk.wait_p95", "Lab.wait", "Lab.queue"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("unifrom", "uniform"),
        ("Normal", "normal"),
        ("expo", "exponential"),
        ("server", "servers"),
        ("service_time", "service"),
        ("arrival_rate", "rate"),
        ("wait_target", "target_wait"),
        ("inter-arrival", "interarrival"),
        ("front_desk", "Front desk"),
        ("binomial", None),
        ("lognormal", None),
        ("priority", None),
        ("do", None),
        ("", None),
    ],
)
def test_a_word_is_matched_only_to_a_near_miss(typed, meant):
    assert nearest(typed, WORDS) == meant


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Desk/An.utilization", "Desk/Ann.utilization"),
        ("Desk.utilisation", "Desk.utilization"),
        ("Dsk.wiat", "Desk.wait"),
        ("queue", "Lab.queue"),
        ("Ward.utilization", None),
        ("Lab.utilization", None),
    ],
)
def test_each_part_of_an_address_must_be_near(typed, meant):
    assert nearest(typed, ADDRESSES) == meant


def test_a_right_subject_is_offered_its_own_members():
    assert suggest("Lab.utilization", ADDRESSES) == "Choose from Lab.wait or Lab.queue."


def test_a_list_of_keys_is_whole():
    assert suggest("?", [f"key{number}" for number in range(60)]).endswith("key58 or key59.")


def test_a_note_counts_the_items_of_a_list_from_1_as_a_message_does():
    network = sojourn.Network(
        sources={"In": {"rate": 1, "until": 20, "to": "Press"}},
        stations={
            "Press": {
                "service": 0.5,
                "breakdown": [
                    {"every": 5, "repair": 0.1},
                    {"uptime": "exponential(mean=5000)", "repair": "exponential(mean=200)"},
                ],
            }
        },
    )
    notes = " ".join(sojourn.run(network, replications=10, seed=1, jobs=1).notes)
    assert "the breakdown 2 repair at Press" in notes
