"""What happened in a hand-worked model, from its trace."""

import pytest

import sojourn
from support import model, one_run


def story(text, *kinds, node="A"):
    """The happenings of these kinds at a node, each as in "4 start #2" or "10 fail A"."""
    seen = []
    sojourn.Simulation(model(text), seed=1, watch=seen.append).run()
    return [
        f"{each.time:g} {each.kind} {(each.job or each.server).rstrip('*')}"
        for each in seen
        if each.kind in kinds and each.node == node
    ]


def assert_story(text, expected, node="A"):
    """`expected` lists, between commas, every happening of the kinds that it mentions."""
    lines = [line.strip() for line in expected.split(",")]
    assert story(text, *{line.split()[1] for line in lines}, node=node) == lines


def assert_figures(text, expected):
    """A `Simulation` makes every station careful, so this runs the model as `run` does."""
    figures = one_run(text)
    assert {address: figures[address] for address in expected} == pytest.approx(expected)


def at(times, keys):
    """A model in which jobs come at these times to a station A with these keys."""
    return f"sources:\n  In: {{times: {times}, to: A}}\nstations:\n  A: {{{keys}}}\n"
