"""The loads that `check` shows, for the long run and for a day."""

import math

import pytest

import sojourn
from sojourn.model.planning.validation import validate
from sojourn.theory.loads.one_day import opening_loads
from support import command, model

BALKING = """
classes: {urgent: , elective: }
sources:
  In: {rate: 2, class: {urgent: 0.25, elective: 0.75}, to: Bed}
stations:
  Bed: {service: exponential(mean=1), per_class: {elective: {balk: {0: 1}}}}
"""
RESTARTS = """
classes: {ship: {priority: -1}, barge: }
sources:
  Ships: {rate: 0.5, class: ship, to: Berth}
  Barges: {rate: 0.05, class: barge, to: Berth}
stations:
  Berth:
    preempt: restart
    per_class: {ship: {service: exponential(mean=0.5)}, barge: {service: 6}}
"""
WEEK = "timetable([1, 3, 0, 0], every=10, repeat=40)"


@pytest.fixture
def ask(tmp_path):
    def ask(name, text, *options):
        (tmp_path / "m.yaml").write_text(text)
        return command(name, tmp_path / "m.yaml", *options)

    return ask


def day(source, station="service: 1", run=""):
    sources = ", ".join(f"S{n}: {{{keys}, to: A}}" for n, keys in enumerate(source.split(";")))
    text = f"sources: {{{sources}}}\nstations: {{A: {{{station}}}}}\nrun: {{{run}}}"
    return opening_loads(validate(model(text))).loads


def test_jobs_that_balk_are_no_load(ask):
    # The bed is taken at rate 2 when empty, and its queue then grows at rate 0.5: it is busy 4
    # times as long as idle.
    out = ask("check", BALKING).out
    assert "Bottleneck: Bed, at load 0.8." in out and "stable" in out and "overloaded" not in out
    busy = sojourn.run(model(BALKING), seed=1, precision="3%", jobs=1)["Bed.utilization"]
    assert busy.value == pytest.approx(0.8, abs=0.01)


def test_work_that_is_done_again_is_load(ask):
    assert 0.25 + 0.05 * math.expm1(0.5 * 6) / 0.5 == pytest.approx(2.16, abs=0.005)
    assert "Bottleneck: Berth, at load 2.16." in ask("check", RESTARTS).out
    refused = ask("run", RESTARTS)
    assert refused.status == 3 and "its load is 2.159" in refused.err


def test_a_load_with_no_formula_is_given_as_a_bound(ask):
    out = ask("check", RESTARTS.replace("preempt:", "servers: 2\n    preempt:")).out
    assert "Bottleneck: Berth, whose load is at least 0.275." in out and "about" not in out


def test_no_bottleneck_is_named_where_the_bounds_overlap(ask):
    text = """
    sources: {In: {rate: 1, to: A}}
    stations: {A: {service: 0.9, patience: 1, to: B}, B: {service: 0.95}}
    """
    assert "Bottleneck: B or A. A run will tell." in ask("check", text).out


@pytest.mark.parametrize(
    ("source", "station", "run", "load"),
    [
        (f"rate: '{WEEK}', until: 20", "service: 1", "", 2),
        (f"rate: '{WEEK}', until: 60", "service: 1", "", 80 / 60),
        (f"rate: '{WEEK}', limit: 25", "service: 1", "", 25 / 15),
        (f"rate: '{WEEK}'", "service: 1", "until: 20", 2),
        (f"rate: '{WEEK}'", "service: 1", "warmup: 10, until: 20", 3),
        (f"rate: '{WEEK}'", "service: 0.5", "", 0.5),
        ("rate: 1, until: 20", f"service: 1, servers: '{WEEK}'", "", 0.5),
        (
            "rate: 1, first: 10, until: 20",
            "service: 0.2, servers: 'timetable([1, 4, 9], every=10)'",
            "",
            0.05,
        ),
        ("rate: 1, until: 10; rate: 3, first: 30, until: 40", "service: 1", "", 1),
        ("rate: 1, until: 10; rate: 0.5", "service: 1", "until: 40", 0.75),
        ("times: [0, 2, 4, 6]", "service: 1", "", 0.5),
        ("times: [0, 2, 4, 6, 900]", "service: 1", "until: 10", 0.5),
        ("times: [0, 2, 4, 6], batch: 'sequence([1, 1, 1, 5, 90])'", "service: 1", "", 1),
        ("times: [0, 2, 4, 6]", "service: 'sequence([1, 1, 1, 6])'", "", 9 / 8),
        ("interarrival: 'sequence([2, 2, 2, 50])', limit: 3", "service: 1", "", 0.5),
        ("interarrival: 0, limit: 5; rate: 1, until: 10", "service: 1", "", 1.5),
    ],
)
def test_a_day_s_load_is_its_work_over_its_capacity(source, station, run, load):
    (found,) = day(source, station, run)
    assert found.carried == pytest.approx((load, load)) and (found.verdict == "overloaded") == (
        load > 1
    )


def test_jobs_that_all_come_at_once_have_no_load():
    assert day("times: [0, 0, 0]") == day("interarrival: 0, limit: 5") == []


def test_once_gives_the_span_of_its_draws():
    (found,) = day("rate: 'once(sequence([0.5, 2]))', until: 10")
    assert (found.carried, found.verdict) == ((0.5, 2), "unknown")
