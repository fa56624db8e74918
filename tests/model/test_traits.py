"""Every key says what it does, and one that doesn't makes answers unknown, never wrong."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import sojourn
from sojourn.model.declarations import declared, groups_within
from sojourn.model.disciplines import DISCIPLINES, Discipline
from sojourn.model.keys import Keys
from sojourn.model.kinds import value_kinds
from sojourn.model.planning.plan import NO_CLASS, Role
from sojourn.model.planning.validation import validate
from sojourn.model.traits import Trait
from sojourn.theory.loads.long_run import loads
from support import model

GROUPS = groups_within(sojourn.Network)
LINE = """
pools: {P: 2}
sources: {In: {interarrival: 2, to: A}}
stations: {A: {service: 1, to: B}, B: {service: 1, %s}}
"""


def kinds_of(group):
    return {kind for own in group.__subclasses__() for kind in (own, *kinds_of(own))}


def test_every_key_is_classified():
    unclassified = [
        f"{group.__name__}.{name}"
        for group in GROUPS
        for name, (_, key) in declared(group).items()
        if not key.is_classified
    ]
    assert unclassified == []


def test_every_group_of_keys_is_found_from_the_network():
    bases = {base for group in GROUPS for base in group.__mro__}
    assert {own for own in kinds_of(Keys) if own.__module__.startswith("sojourn.")} <= bases


def test_every_discipline_is_classified():
    assert [rule for rule, own in DISCIPLINES.items() if Trait.UNKNOWN in own.traits] == []


def test_anything_is_every_trait():
    assert all(trait in Trait.ANYTHING for trait in Trait.__members__.values())


@pytest.mark.parametrize(
    ("keys", "traits"),
    [
        ("target_wait: 1", Trait.NOTHING),
        ("capacity: inf", Trait.NOTHING),
        ("capacity: 3, when_full: block", Trait.DROPS | Trait.BLOCKS),
        ("when_full: drop", Trait.NOTHING),
        ("balk: {1: 1}", Trait.BALKS),
        ("balk: {1: 0.5}", Trait.BALKS | Trait.VARIES),
        ("patience: 'uniform(1, 2)'", Trait.ABANDONS | Trait.VARIES),
        ("uses: P", Trait.HOLDS),
        ("uses: {P: 0}", Trait.NOTHING),
        ("preempt: restart", Trait.REORDERS | Trait.INTERRUPTS | Trait.FEEDS_BACK),
    ],
)
def test_traits_follow_from_the_value(keys, traits):
    plan = validate(model(LINE % keys))
    station = plan.parts.nodes["B"]
    assert station.traits == station.visit(Role(NO_CLASS)).traits == traits | Trait.SETS_PACE
    assert not station.unmodelled and plan.is_random == (Trait.VARIES in traits)


def test_a_discipline_without_traits_leaves_its_load_unknown(monkeypatch):
    monkeypatch.setitem(DISCIPLINES, "new", Discipline("new"))
    monkeypatch.setitem(value_kinds._DISCIPLINE_ARGUMENTS, "new", ())
    for rule, verdict in (("lifo", "stable"), ("new", "unknown")):
        load = loads(validate(model(LINE % f"discipline: {rule}")))[1]
        assert (load.name, load.verdict, load.carried.is_known) == ("B", verdict, rule == "lifo")


def test_keys_that_are_really_added():
    # Fields can't be taken out of a class again, so they are added in a process of their own.
    folder = Path(__file__).parent / "new_keys"
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    arguments = ["-q", "-p", "adding_keys", "-p", "no:cacheprovider", folder / "with_new_keys.py"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *arguments],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
