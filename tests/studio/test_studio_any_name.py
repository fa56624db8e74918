"""Whatever is deleted or renamed, in whatever model, the model stays valid or the edit is refused.

SOJOURN_MODELS=1000 tries more models.
"""

import json
import os
import random
import re
from collections import defaultdict

import pytest
from engine.generated.builder import as_text
from engine.generated.comparisons import can_end
from engine.generated.operation_builder import with_operations
from model.operated import OPERATED
from ruled import RULED
from studio.test_studio_edits import AWKWARD, data, edit
from studio.test_studio_names import NAMED

import sojourn
from sojourn import InputError
from sojourn.engine import randomness
from sojourn.formats.examples import example_names, example_text
from sojourn.formats.yaml.editor import at
from sojourn.model.declarations import entries, written_keys
from sojourn.model.network import Network
from sojourn.studies.check.search import check
from sojourn.studio.editing.needs import StillNeededError
from sojourn.studio.references import NODE_SECTIONS, inside, thing_at
from support import model

MODELS = int(os.environ.get("SOJOURN_MODELS", "40")) // 5
WRITTEN = {"ruled": RULED, "named": NAMED, "operated": OPERATED}
WRITTEN |= {name: example_text(name) for name in example_names()}
FRESH = "fresh_zq"
# Words that mean something else somewhere in a model.
TAKEN = [
    "lost",
    "job",
    "here",
    "there",
    "server",
    "previous",
    "now",
    "inf",
    "run",
    "one_of",
    "wait",
    "age",
    "class",
    "min",
    "true",
    "e",
]


def paths(value, path=()):
    for part, inner in entries(value):
        yield (*path, part)
        yield from paths(inner, (*path, part))


def things(text):
    return [path for path in paths(data(text)) if thing_at(path)]


def parts(text):
    """All else that a form has a button to remove: the entries of lists and tables."""
    whole = data(text)
    many = [
        path
        for path, key, value in written_keys(Network, whole)
        if path[-1] not in ("position", "times", "percentiles")
        and (key.kind.group is None or key.kind.holds_many(value) or key.kind.names)
    ]
    found = [own for path in many for own in inside(whole, path) if not thing_at(own)]
    return found + [own for path in inside(whole, ("scenarios",)) for own in inside(whole, path)]


def generated(seed):
    """With a scenario that repeats some of its keys, and so refers to what they do."""
    chance, written = random.Random(seed), json.loads(as_text(with_operations(seed)))
    keys = [path for path, _, _ in written_keys(Network, written) if len(path) == 3]
    keys = [path for path in keys if path[0] in NODE_SECTIONS]
    again = {".".join(path[1:]): at(written, path) for path in chance.sample(keys, 3)}
    for text in map(json.dumps, (written | {"scenarios": {"again": again}}, written)):
        try:
            check(model(text))
        except InputError:
            continue
        return text
    pytest.skip("the generated model is one that is refused")


def check_deletion(text, path):
    """The text afterwards, or None if it was refused."""
    try:
        after = edit(text, "delete", path=path)
    except StillNeededError as error:
        assert error.user[:2] in inside(data(text), error.user[:1]), (path, error)
        return None
    assert data(after) != data(text), path
    if any(inside(data(after), (section,)) for section in ("sources", "stations")):
        check(model(after))
    return after


def figures(network):
    """Streams are seeded by their names, so here they go by the order of first use instead."""
    order, seeding = defaultdict(lambda: str(len(order))), randomness._first_states
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(randomness, "_first_states", lambda own, name: seeding(own, order[name]))
        try:
            result = sojourn.run(network, seed=1, replications=1, jobs=1)
        except sojourn.NoAnswerError:
            return None
    return sorted(f"{estimate.value:.9g}" for estimate in result.values() if estimate.value)


def plan_in_words(network, name):
    """Sets have no order, and the plan's sample of a `once` goes by its name."""
    plan = check(network)
    text = repr(plan.parts).replace(FRESH, name)
    text = re.sub(r" at 0x\w+" + r"|[\d.]+" * bool(plan.varying), "", text)
    return re.sub(r"frozenset\(\{(.*?)\}", lambda found: str(sorted(found[1].split(", "))), text)


def check_renaming(text, path, chance, expected=None):
    """To a fresh name, which always works, and to one that may be refused."""
    old = path[-1]
    fresh = model(edit(text, "rename", path=path, name=FRESH))
    if old.isidentifier():
        assert plan_in_words(fresh, old) == plan_in_words(model(text), old), path
    name = chance.choice(chance.choice([AWKWARD, TAKEN, [own[-1] for own in things(text)]]))
    try:
        network = model(edit(text, "rename", path=path, name=name))
    except InputError:
        network = fresh
    check(network)
    if expected:
        assert figures(network) == expected, (path, name)


@pytest.mark.parametrize("name", WRITTEN)
def test_deleting_anything_leaves_a_valid_model_or_is_refused(name):
    text, chance = WRITTEN[name], random.Random(name)
    for path in things(text) + chance.sample(parts(text), min(len(parts(text)), 5)):
        check_deletion(text, path)


@pytest.mark.parametrize("name", WRITTEN)
def test_renaming_changes_the_plan_in_name_only(name):
    text, chance = WRITTEN[name], random.Random(name)
    for path in {thing_at(path).kind: path for path in things(text)}.values():
        check_renaming(text, path, chance)


@pytest.mark.parametrize("seed", range(MODELS))
def test_a_generated_model_survives_deleting_and_renaming(seed):
    text, chance = generated(seed), random.Random(seed)
    named, others = things(text), parts(text)
    expected = can_end(data(text)) and figures(model(text))
    for path in chance.sample(named, min(len(named), 3)):
        check_renaming(text, path, chance, expected=expected)
    for path in chance.sample(named + others, min(len(named), 6)):
        check_deletion(text, path)


@pytest.mark.parametrize("name", WRITTEN)
def test_refusals_never_stop_a_model_from_being_taken_apart(name):
    text = WRITTEN[name]
    while nodes := [path for own in NODE_SECTIONS for path in inside(data(text), (own,))]:
        text = next(filter(None, (check_deletion(text, path) for path in nodes)))
