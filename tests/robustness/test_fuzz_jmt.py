"""JSIM and JMVA files, changed by element or damaged as text, give a model or a proper message."""

import copy
from xml.etree import ElementTree

import pytest
from formats.jmt.builder import (
    SHORTEST,
    TURNS,
    Jsim,
    branches,
    chances,
    constant,
    exp,
    jmva,
    law,
    one_queue,
    phase_type,
)
from hypothesis import given
from hypothesis import strategies as st
from robustness.fuzzing import assert_model_or_message, fuzz
from robustness.grammar import EXTREME, ORDINARY, damaged

import sojourn


def forking():
    file = (
        Jsim("A", "B", closed={"C": (2, "Think")})
        .source("In", {"A": exp(0.1), "B": constant(9)}, "F")
        .sink()
    )
    file.fork("F", ["X", "Y"], most=2, table=branches(X=(1, {1: 1}), Y=(0.5, {2: 1}))).join(
        "J", "S"
    )
    file.queue(
        "X", phase_type([1, 0], [[-2, 1], [0, -1]]), "J", size=4, full="retrial", retry=exp(1)
    )
    file.delay("Y", law("Lognormal", mu=0, sigma=1), "J").switch(
        "S", {"A": {"A": 0.5, "B": 0.5}}, ["Think", "Sink"]
    )
    return file.delay("Think", constant(1), ["F", "Sink"]).region("R", ["Y"], 3, drop=False)


def routing():
    file = (
        Jsim("A", "B", priorities={"B": 1})
        .source("In", law("Erlang", alpha=1, r=4), "R", at=(1, 2))
        .sink()
    )
    file.router("R", ["P", "Q"], {"A": TURNS, "B": SHORTEST})
    times = {
        "A": law("HyperExp", p=0.2, lambda1=1, lambda2=2),
        "B": law("Coxian", lambda0=4, lambda1=1, phi0=0.5),
    }
    file.queue(
        "P",
        times,
        ["T", "Sink"],
        chances(T=0.25, Sink=0.75),
        servers=2,
        order="TailStrategyPriority",
    )
    times = {"A": law("Normal", mean=1, standardDeviation=1), "B": law("Pareto", alpha=3, k=1)}
    file.queue("Q", times, "T", size=3, full="BAS blocking")
    times = {"A": law("Weibull", alpha=1, r=2), "B": law("GammaDistr", alpha=2, beta=0.5)}
    return file.queue("T", times, "U", order="HeadStrategy").delay(
        "U", law("Uniform", min=1, max=2), "Sink"
    )


MIXED = jmva(
    {"C": 3, "A": 0.1},
    {
        "X": ("ldstation", ["1;0.5"] * 2, [2, 0.5]),
        "F": ("listation", [1, 2], [1, 1]),
        "D": ("delaystation", [4, 0], [0.25, 3]),
    },
    {"C": "F"},
)
ORIGINALS = {"jsimg": [str(forking()), str(routing())], "jmva": [MIXED]}
ODD = [
    *ORDINARY,
    *EXTREME,
    "",
    " ",
    "null",
    "NaN",
    "exit",
    "system",
    "true",
    "false",
    "1;0",
    ";",
    "a.b",
    "x" * 3000,
]
SYNTAX = [
    *"<>&\"'/= \0\xff\n",
    "<!--",
    "<![CDATA[",
    "&amp;",
    "&#0;",
    "&#10;",
    "&e;",
    "<a/>",
    "<?x?>",
    "<!DOCTYPE a>",
]


@st.composite
def changed_trees(draw, originals):
    root = ElementTree.fromstring(draw(st.sampled_from(originals)))
    rng = draw(st.randoms(use_true_random=True))
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        elements = list(root.iter())
        parent, element = rng.choice(
            [(parent, child) for parent in elements for child in parent] or [(root, root)]
        )
        alike = rng.choice([each for each in elements if each.tag == element.tag])
        action = rng.choice(
            ["number"] * 4 + ["value", "attribute", "attribute", "swap", "copy", "remove", "move"]
        )
        if action == "number":
            rng.choice(
                [each for each in elements if (each.text or " ")[-1].isdigit()] or elements
            ).text = rng.choice(ORDINARY + EXTREME)
        elif action == "value":
            holders = [each for each in elements if (each.text or "").strip()] or elements
            rng.choice(holders).text = rng.choice(
                [rng.choice(ODD), rng.choice(ODD), rng.choice(holders).text]
            )
        elif action == "attribute" and element.attrib:
            key = rng.choice(sorted(element.attrib))
            element.set(key, rng.choice([rng.choice(ODD), alike.get(key, "")]))
        elif action == "swap":
            element[:] = copy.deepcopy(alike)[:]
        elif action == "copy":
            parent.append(copy.deepcopy(element))
        elif element is not root:
            parent.remove(element)
            if action == "move":
                rng.choice(list(root.iter())).append(element)
    return ElementTree.tostring(root, encoding="unicode")


def is_model(text, path):
    path.write_bytes(text.encode("latin-1", "replace"))
    return assert_model_or_message(lambda: sojourn.load(path), str(path))


@pytest.fixture(params=ORIGINALS)
def path(request, tmp_path):
    return tmp_path / f"model.{request.param}"


def test_the_undamaged_files_are_models(path):
    assert all(is_model(text, path) for text in ORIGINALS[path.suffix[1:]])


@fuzz(120)
@given(st.data())
def test_changed_elements(path, data):
    is_model(data.draw(changed_trees(ORIGINALS[path.suffix[1:]])), path)


@fuzz(60)
@given(st.data())
def test_damaged_text(path, data):
    is_model(
        data.draw(
            damaged(st.sampled_from(ORIGINALS[path.suffix[1:]]), st.sampled_from(SYNTAX + ODD))
        ),
        path,
    )


def test_a_phase_whose_chance_rounds_to_nothing_is_left_out(tmp_path):
    (path := tmp_path / "model.jsimg").write_text(
        str(one_queue(times=phase_type([1, 0], [[-2, 5e-324], [0, -1]])))
    )
    assert sojourn.load(path)["Q"].service == "exponential(rate=2)"
