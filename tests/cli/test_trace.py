import csv
import re
from pathlib import Path

import pytest

import sojourn
from sojourn.formats.examples import example_text
from support import command, model

CASES = Path(__file__).parent.parent / "cases"


def story(text, **options):
    return "\n".join(sojourn.trace(model(text), **options))


def test_three_servers_are_told_in_words():
    out = command("trace", CASES / "core" / "three-servers.yaml").out
    starts = re.findall(r"(\d+)  (\w) starts (#\d+) at Counter, and will finish at (\d+)", out)
    assert [" ".join(start) for start in starts] == [
        *("0 A #1 31", "33 A #2 61", "38 B #3 64", "42 C #4 91"),
        *("61 A #5 80", "64 B #6 65", "65 B #7 70", "70 B #8 71"),
    ]
    assert re.findall(r"\w finishes (#\d+)", out) == ["#1", "#2", "#3", "#6", "#7"]
    assert "52    queue at Counter: #5 #6 #7 #8\n" in out
    assert out.endswith("waiting: #9 #10 #11 #12\n")


def test_a_trace_opens_with_the_settings_and_the_parameters_drawn():
    opening = "\n".join(sojourn.trace(sojourn.example("bank"), seed=4)).partition("arrives")[0]
    drawn = sojourn.Simulation(sojourn.example("bank"), seed=4).drawn
    assert "limit: 12" in opening and "seed: 4" in opening and len(drawn) == 3
    assert all(
        f"{draw.path[1]}: once(exponential(mean=25)) = {draw.value:.4g}" in opening
        for draw in drawn
    )


def test_the_bank_serves_everyone_unless_its_comment_is_switched_on():
    assert sojourn.run(sojourn.example("bank"), replications=20)["Counter.departures"].value == 12
    cut = sojourn.run(
        model(example_text("bank").replace("# stop:", "stop:")), replications=20, seed=1
    )
    assert cut["Counter.arrivals"].value == 12 > cut["Counter.departures"].value


def test_any_number_of_servers_gets_names():
    names = re.findall(
        r"(\w+) starts", story("stations: {Desk: {servers: 800, initial: 800, service: 1}}")
    )
    assert (names[:2], names[26], len(set(names))) == (["A", "B"], "AA", 800)


def test_the_queue_is_shown_in_the_order_of_service():
    assert "queue at Desk: #3 #2 #1" in story(
        "stations: {Desk: {discipline: lifo, initial: 4, service: 1}}"
    )


def test_an_endless_model_is_traced_for_a_while_and_says_so():
    assert story("sources: {In: {rate: 1}}").endswith(
        "after 200 events. For more, give --events or --until."
    )


@pytest.mark.parametrize(
    ("case", "sentence"),
    [
        ("preempt-then-patience", "6  A stops serving #1 at Desk: it is pre-empted"),
        ("abandon-and-rejoin", "8  #2 gives up waiting at Desk"),
        ("blocked-off-shift", "7  #2 is blocked at Desk, until there is room at Next"),
        ("blocked-off-shift", "21  #2 is no longer blocked, and leaves Desk"),
        ("overtime", "10  A at Desk goes off duty"),
        ("shift-adds-a-server", "5  Desk is now scheduled to have 2 on duty"),
        ("first-answer-wins", "0  #1 splits into #1.1 and #1.2"),
        ("first-answer-wins", "9  #1.2 reaches Merge too late"),
        ("time-slices", "2.5  A gives #2 a turn at Desk, until 4"),
        ("breakdowns", "A at Desk breaks down, until"),
        ("breakdowns", "A at Desk is repaired"),
        ("balking", "sees the queue at Desk, and balks"),
        ("retrial", "finds Desk full, and is dropped"),
        ("processor-sharing", "#1 starts sharing Desk"),
    ],
)
def test_each_kind_of_happening_is_told(case, sentence):
    assert sentence in command("trace", CASES / "modelling" / f"{case}.yaml", "--events", 500).out


def test_csv_has_one_row_for_each_visit(tmp_path):
    out = command("trace", CASES / "core" / "replay-with-a-drop.yaml", "--csv").out
    rows = [
        (r["job"], r["arrival"], r["departure"], r["outcome"])
        for r in csv.DictReader(out.splitlines())
    ]
    assert rows == [
        ("#2", "1.0", "1.0", "dropped"),
        ("#1", "0.0", "10.0", "served"),
        ("#3", "20.0", "23.0", "served"),
    ]
    command("trace", CASES / "core" / "replay-with-a-drop.yaml", "--csv", tmp_path / "log.csv")
    assert (tmp_path / "log.csv").read_text() == out


def test_an_interrupted_batch_is_shown_whole_in_the_queue():
    text = """
        stations:
          Oven: {initial: 2, batch: {min: 2}, service: 5, shift_end: resume,
                 servers: "timetable([1, 0, 1], every=2)"}
    """
    assert "2    queue at Oven: #1 #2" in story(text)
