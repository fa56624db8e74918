"""The examples, damaged as text or changed key by key, give a model or a proper message."""

import copy
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from model.operated import OPERATED
from robustness.fuzzing import assert_text_is_model_or_message, fuzz
from robustness.grammar import EXTREME, ORDINARY, damaged, expressions
from ruled import RULED

from sojourn import InputError, Network, Station
from sojourn.formats.examples import example_names, example_text
from sojourn.formats.model_file import from_text, to_text
from sojourn.formats.yaml.reading import parse_yaml
from sojourn.model.changes import changed
from sojourn.model.declarations import declared, groups_within
from sojourn.model.disciplines import DISCIPLINES
from sojourn.model.kinds.value_kinds import CHOICES

# What the examples leave out.
EVERYTHING_ELSE = """
classes:
  a: {route: [Split, {at: Last, probability: 0.5}]}
  b: {priority: -1}
  c: {reference: Think}
pools: {Crew: 2}
sources:
  In: {interarrival: 'uniform(1, 3)', batch: 2, class: {a: 0.5, b: 0.5}, to: Split, until: 30}
stations:
  Split: {service: 0.1, to: [Left, Right], choose: all}
  Left: {service: 0.2, copies: 2, discipline: round_robin(quantum=0.1), to: Meet}
  Right: {service: 0.3, uses: Crew, breakdown: {uptime: 5, repair: 1}, to: Meet}
  Last: {service: 0.5, batch: {min: 1, max: 3}, capacity: 5, when_full: block, balk: {3: 0.5}}
  Think:
    service: 1
    servers: {X: {count: 2}, Y: {classes: [c]}}
    initial: {c: 2}
    preempt: resume
    to: Think
joins: {Meet: {needs: 2, to: Last}}
scenarios: {other: {a.route.2.probability: 1, Think.servers.X.count: 3, Crew: 1, run.until: 20}}
run: {warmup: 1, until: 30, every: 10, percentiles: [80], stop: {arrivals: {Last: 50}}}
"""
TEXTS = [EVERYTHING_ELSE, RULED, OPERATED, *map(example_text, example_names())]
BARE_TEXTS = [
    "\n".join(filter(None, (line.partition("#")[0].rstrip() for line in t.splitlines())))
    for t in TEXTS
]
DOCUMENTS = [parse_yaml(text)[0] for text in TEXTS]
KEYS = sorted({name for group in groups_within(Network) for name in declared(group)})
READINGS = [
    *("now", "pods", "job.size", "job.waited", "job.served", "job.class", "previous.size"),
    *("here.free", "there.jobs", "server.x", "Shop.jobs", "Shop[rush].waiting", "Crew.free"),
    *("system.late", "late", "least(job.due)", "1 / (pods - 1)", "-job.size", "lost"),
]
WORDS = [
    *READINGS,
    *CHOICES,
    *DISCIPLINES,
    *(
        "exit",
        "system",
        "block",
        "resume",
        "restart",
        "resample",
        "busy",
        "longest_idle",
        "departures_first",
    ),
    *("one_of", "finish", "continue", "longest", "false", "ps(limit=1)", "ps(weight=job.age)"),
    *(
        "",
        " ",
        "inf",
        "nan",
        "2%",
        "08:00",
        "true",
        "self",
        "a.b",
        "a\x85b",
        "#1",
        "\0",
        "\x1b[2J",
        "\ud800",
        "x" * 3000,
    ),
    *("9" * 30, "9" * 5000, "1e30", "²", "shortest_queue(of=2)", "round_robin(quantum=1e-18)"),
    *(
        "a.route.9",
        "a.route.²",
        f"a.route.{'9' * 5000}",
        "a.route.1.at.at",
        "run.",
        "run.stop.time",
        "Last..",
        ".",
    ),
]
SYNTAX = [
    *"{}[],:#&*!|>'\"%@`-?\t\n\r \0\x85\xa0\u2028\ufeff\\",
    *(
        "&x ",
        "*x",
        "<<: ",
        "<<: *x\n",
        "? ",
        ": ",
        "- ",
        "|+9\n",
        ">-\n",
        "!!str ",
        "!<a> ",
        "!a!b ",
        "!%ff ",
        "~",
    ),
    *(
        "\n---\n",
        "\n...\n",
        "%YAML 1.1\n---\n",
        "%YAML 9.9\n---\n",
        "%TAG ! a\n---\n",
        "\n  ",
        "\n    ",
    ),
    *(
        '"\\ud800"',
        '"\\U00110000"',
        '"\\UFFFFFFFF"',
        '"\\x"',
        '"\\0"',
        f"%YAML 1.{'9' * 5000}\n---\n",
    ),
]


def slots(data):
    """Each mapping or list inside, with each of its keys."""
    for key in (
        list(data) if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    ):
        yield data, key
        yield from slots(data[key])


@st.composite
def changed_documents(draw, documents=DOCUMENTS):
    data = copy.deepcopy(draw(st.sampled_from(documents)))
    rng = draw(st.randoms(use_true_random=True))
    for _ in range(rng.choice([1, 1, 2])):
        found = list(slots(data))
        holder, key = rng.choice(found)
        names = st.sampled_from(
            [name for _, name in found if isinstance(name, str) and name not in KEYS] or KEYS
        )
        numbers = st.sampled_from(ORDINARY + EXTREME)
        leaves = st.one_of(numbers, names, *map(st.sampled_from, (WORDS, READINGS)), expressions)
        borrowed = st.sampled_from([owner[name] for owner, name in found]).map(copy.deepcopy)
        groups = st.dictionaries(
            names | numbers | st.sampled_from(KEYS + WORDS), leaves | st.none(), max_size=2
        )
        values = st.one_of(numbers, leaves, borrowed, st.lists(leaves | groups, max_size=3), groups)
        action = rng.choice(
            ["retune"] * 3 + ["replace", "replace", "add", "borrow", "rename", "remove"]
        )
        if action == "retune":
            holder, key = rng.choice([(h, k) for h, k in found if isinstance(h[k], str)] or found)
            holder[key] = re.sub(
                r"\d[\d.]*", lambda _: rng.choice(ORDINARY + EXTREME), str(holder[key]), count=1
            )
        elif action == "remove":
            del holder[key]
        elif action == "replace" or isinstance(holder, list):
            holder[key] = draw(values)
        elif action == "add":
            holder[rng.choice(KEYS)] = draw(values)
        elif action == "borrow":
            owner, name = rng.choice(
                [slot for slot in slots(rng.choice(DOCUMENTS)) if slot[1] in KEYS]
            )
            holder[name] = copy.deepcopy(owner[name])
        else:
            old, new = json.dumps(key), json.dumps(rng.choice(WORDS))
            data = json.loads(json.dumps(data).replace(old, new))
    return json.dumps(data)


def test_the_undamaged_files_are_models():
    assert all(map(assert_text_is_model_or_message, TEXTS))


@fuzz(80)
@given(changed_documents())
def test_changed_keys_and_values(text):
    assert_text_is_model_or_message(text)


@fuzz(80)
@given(changed_documents([parse_yaml(RULED)[0]]))
def test_changed_rules(text):
    assert_text_is_model_or_message(text)


@fuzz(80)
@given(changed_documents([parse_yaml(OPERATED)[0]]))
def test_changed_operations(text):
    assert_text_is_model_or_message(text)


@fuzz(100)
@given(damaged(st.sampled_from(BARE_TEXTS), st.sampled_from(SYNTAX)))
def test_damaged_text(text):
    assert_text_is_model_or_message(text)


@fuzz(400)
@given(
    st.lists(st.sampled_from([*SYNTAX, "stations", "a: b", "name: "]), max_size=10).map("".join),
    st.sampled_from(["utf-8", "utf-8", "utf-16", "utf-32", "utf-16-be"]),
    st.just(b"") | st.binary(max_size=3),
)
def test_bare_syntax_in_any_encoding(text, encoding, tail):
    assert_text_is_model_or_message(text.encode(encoding) + tail)


def test_an_emoji_that_json_escapes_in_halves_is_one_character():
    assert parse_yaml(json.dumps({"\N{BANK}": "\N{BANK}"}))[0] == {"\N{BANK}": "\N{BANK}"}


def test_a_key_called_self_is_unknown_wherever_it_is():
    data = copy.deepcopy(DOCUMENTS[0])
    fork, route = data["stations"]["Right"], data["classes"]["a"]["route"]
    for group in (
        data,
        data["run"],
        data["sources"]["In"],
        data["joins"]["Meet"],
        fork,
        fork["breakdown"],
        route[1],
    ):
        group["self"] = 1
        with pytest.raises(InputError, match="there is no key 'self'"):
            from_text(json.dumps(data))
        del group["self"]


def test_a_place_in_a_list_with_thousands_of_digits():
    with pytest.raises(InputError, match="Give a number from 1 to 2"):
        changed(from_text(EVERYTHING_ELSE), {f"a.route.{'9' * 5000}.probability": 1})


@pytest.mark.parametrize("mark", "\n\r\t\x85\xa0\u2028\u2029\ufeff\x7f")
def test_unseen_characters_in_keys_and_values_survive_saving(mark):
    name = f"a{mark}b"
    model = Network(Station(name, service=1, to=[name, "exit"]), name=name)
    assert from_text(to_text(model)) == model
