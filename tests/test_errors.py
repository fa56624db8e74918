"""A suggestion is made only when it is very likely what was meant."""

import pytest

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
