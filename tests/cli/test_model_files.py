"""`check` and `new`, and model files as people write and break them."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sojourn
from sojourn import SojournError
from sojourn.formats.examples import example_names, example_text
from sojourn.formats.model_file import from_text, to_data
from sojourn.model.planning.validation import validate
from support import command

DESK = "sources:\n  In: {rate: 1, limit: 5, to: Desk}\nstations:\n  Desk:\n    service: 0.5\n"


@pytest.fixture
def attempt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def attempt(content, name="run", *arguments):
        Path("m.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return command(name, "m.yaml", *arguments)

    return attempt


def test_check_gives_actual_means_loads_and_the_bottleneck(attempt):
    text = DESK.replace(
        "0.5", "ceil(exponential(mean=4))\n    servers: 5\n    to: Till\n  Till: {service: 0.25}"
    )
    out = attempt(text.replace("limit: 5", "limit: 5000"), "check").out
    assert "(mean 4.521)" in out and "Bottleneck: Desk, at load 0.904." in out and "valid" in out


def test_check_does_not_add_up_sources_that_take_turns(attempt):
    sources = (
        "X: {rate: 0.8, until: 100, to: Desk}, Y: {rate: 0.8, first: 100, until: 200, to: Desk}"
    )
    assert (
        "at load 0.8."
        in attempt(f"sources: {{{sources}}}\nstations: {{Desk: {{service: 1}}}}", "check").out
    )


def test_check_covers_scenarios(attempt):
    assert (
        "more: {Desk.servers: 2}"
        in attempt(DESK + "scenarios: {more: {Desk.servers: 2}}", "check").out
    )
    assert "scenario 'more'" in attempt(DESK + "scenarios: {more: {Desk.severs: 2}}", "check").err


def test_new_writes_an_example_and_never_over_a_file(attempt):
    assert command("new").status == command("run", "branch.yaml").status == 0
    Path("branch.yaml").write_text("mine")
    assert (command("new").status, Path("branch.yaml").read_text()) == (2, "mine")
    assert (
        command("new", "bank").status == command("new", "b.yaml", "--example", "bank").status == 0
    )
    assert Path("bank.yaml").read_text() == Path("b.yaml").read_text() == example_text("bank")
    assert [
        line.split()[0] for line in command("new", "--list").out.splitlines()
    ] == example_names()


@pytest.mark.parametrize(
    "content",
    [
        DESK.replace("\n", "\r\n"),
        DESK.encode("utf-8-sig"),
        DESK.encode("utf-16"),
        "---\n" + DESK + "...\n",
        DESK.replace("0.5", '"0.5"'),
        DESK.replace("0.5", ".5"),
        DESK.replace("0.5", "5e-1  # half\n    capacity:"),
        DESK.replace("service: 0.5", "<<: &usual {service: 9}\n    service: 0.5"),
        json.dumps(to_data(from_text(DESK))),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_result(attempt, content):
    options = "run", "--json", "--seed", 1
    assert attempt(content, *options).json["estimates"] == attempt(DESK, *options).json["estimates"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "m.yaml: it is empty"),
        ("# nothing\n", "it is empty"),
        ("name:\xa0x\n" + DESK, "no-break spaces"),
        ("```\n" + DESK, "Remove the ```"),
        ("- a\n", "this is a list"),
        ("format: 2\nfuture: 1\n", "line 1: format: this Sojourn reads format 1"),
        (DESK.replace("    service", "\tservice"), "line 5: this is not valid YAML"),
        (DESK.replace("Desk}", "Desk"), "line 2: this is not valid YAML"),
        (DESK.replace("0.5", "-1"), "line 5: stations.Desk.service: it is -1"),
        (DESK.replace("0.5", ".nan"), "line 5: stations.Desk.service: NaN"),
        (DESK.replace("0.5", ".inf"), "line 5: stations.Desk.service: it is infinite"),
        (DESK.replace("0.5", "!!python/name:os.system"), "no YAML tags"),
        (
            DESK.replace("0.5", "sequence([1])"),
            "line 5: stations.Desk.service: the sequence ran out",
        ),
        (DESK.replace("0.5", 'empirical(file="gone.csv")'), "gone.csv"),
        (DESK.replace("rate: 1", "rate: 1,5"), "1.5"),
        (DESK.replace("rate: 1", "rate: 1, interarrival: 1"), "both interarrival and rate"),
        (DESK.replace("rate: 1", "times: [2, 1]"), "value 2 is 1"),
        (
            DESK.replace("service: 0.5", "servers: 2"),
            "line 4: stations.Desk: it has no service time",
        ),
        (DESK + "    to: In\n", "is a source"),
        (DESK + "    servers: 0\n", "never a server"),
        (DESK + "    servers: 1e9\n", "at most 1,000,000 servers"),
        (DESK + "    copies: 1e9\n", "at most 100,000 stations"),
        (DESK + "    initial: 1e9\n", "run.max_jobs"),
        (DESK + "    per_class: {vip: {service: 1}}\n", "Declare it under classes"),
        (DESK + "  In: {service: 1}\n", "already taken"),
        (DESK + "parameters: {a: b, b: a}\n", "depends on itself"),
        (DESK + "run: {every: 1e-9, until: 5}\n", "10,000 intervals"),
        (DESK + "---\n" + DESK, "one model"),
        (b"\x00\x01\x02" + DESK.encode(), "not plain text"),
        ("a: " + "[" * 5000, "nested at most"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "aliases expanded",
        ),
        (
            DESK
            + "parameters:\n  p0: uniform(0, 1)\n"
            + "".join(f"  p{n + 1}: p{n} + p{n}\n" for n in range(40)),
            "at most 1,000 parts",
        ),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "bytes",
)
def test_a_wrong_file_gets_one_message_with_its_place(attempt, content, message):
    outcome = attempt(content)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err and "m.yaml" in outcome.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            DESK.replace("rate: 1, limit: 5", "interarrival: 0") + "run: {until: 1}",
            "sources.In.interarrival",
        ),
        (
            DESK + "    capacity: 1\n    on_drop: Desk\n    initial: 1\n    unavailable: 99\n",
            "through Desk in zero time",
        ),
        (
            DESK.replace("0.5", "99") + "    patience: 0\n    on_abandon: Desk\n",
            "Desk in zero time",
        ),
        (
            DESK.replace("limit: 5, ", "").replace("0.5", "9")
            + "run: {until: 1e9, max_jobs: 5000}",
            "are at Desk",
        ),
    ],
)
def test_a_model_that_would_hang_or_fill_memory_names_the_node(attempt, content, message):
    outcome = attempt(content, "run", "--seed", 1, "--jobs", 1)
    assert outcome.status == 3 and message in outcome.err


@pytest.mark.parametrize("unit", ["min", "Min.", "mins", "MINUTES"])
def test_a_time_unit_may_be_spelled_out(attempt, unit):
    text = f"time_unit: {unit}\n" + DESK.replace("0.5", "30 * second")
    assert attempt(text, "run", "--json").json["estimates"]["Desk.busy_time"]["value"] == 2.5


PIECES = [
    *"{}[](),:#&*!|>'\"%@`-?\t\n 0.e",
    "inf",
    "null",
    "once(",
    "exit",
    "\0",
    "é",
    "1e999",
    "<<: ",
    "  ",
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(example_names()),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from(PIECES))),
)
def test_a_damaged_file_is_a_model_or_a_proper_message(name, edits):
    text = "\n".join(line.partition(" #")[0] for line in example_text(name).splitlines()[1:])
    for place, removed, piece in edits[:3]:
        start = int(place * len(text))
        text = text[:start] + piece + text[start + removed :]
    try:
        assert isinstance(validate(from_text(text, "m.yaml")).network, sojourn.Network)
    except SojournError as error:
        assert str(error).startswith("m.yaml")
