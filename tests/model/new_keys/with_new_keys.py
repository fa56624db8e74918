"""What the product makes of the keys in `adding_keys`. test_traits.py runs this in a process."""

import math

import pytest

import sojourn
from sojourn.engine.compile.ticks import ticks_per_unit
from sojourn.formats.schema import model_schema
from sojourn.formats.yaml.editor import Document
from sojourn.model.planning.validation import validate
from sojourn.model.traits import Trait
from sojourn.runner.stability import require_stable
from sojourn.studio.editing.renaming import rename_everywhere
from sojourn.studio.forms.fields import declarations
from sojourn.studio.references import Thing
from sojourn.theory.loads.one_day import opening_loads
from support import command, model

LINE = """
classes: {a: }
sources:
  In: {rate: 1, class: a, to: A}
  Other: {rate: 1, to: Apart}
stations:
  A: {service: exponential(mean=0.5), to: B}
  B: {service: exponential(mean=0.25), to: C}
  C: {service: exponential(mean=0.125)}
  Apart: {service: exponential(mean=0.75)}
"""
LOADS = {"A": 0.5, "B": 0.25, "C": 0.125, "Apart": 0.75}
UNCLASSIFIED = [
    {"B.mystery": 1},
    {"B.bare": 1},
    {"B.per_class.a.mystery": 1},
    {"a.route": ["A", {"at": "B", "mystery": 1}]},
    {"a.mystery": 1},
    {"In.mystery": 1},
    {"run.mystery": 1},
]
CLASSIFIED = [
    {"B.new_setup": 1},
    {"B.new_start_if": 1},
    {"B.new_timeout": 1},
    {"B.new_split": 2},
    {"B.new_speed": 2},
]


def line(changes):
    return sojourn.changed(model(LINE), changes, must_matter=False)


def known_loads(network):
    found = opening_loads(validate(network)).loads
    for load in found:
        assert load.carried.is_known or (load.verdict == "unknown" and not load.offered.is_known)
    return {load.name: load.carried.low for load in found if load.carried.is_known}


def features(network):
    result = sojourn.run(network, until=5, replications=2, seed=1, jobs=1)
    return {column.subject.name: column.subject.features for column in result.columns.values()}


@pytest.mark.parametrize("changes", [{}, {"B.colour": "red"}])
def test_keys_that_are_not_set_or_do_nothing_cost_no_answer(changes):
    assert known_loads(line(changes)) == pytest.approx(LOADS)
    assert sojourn.solve(line(changes))["A.wait"].value == pytest.approx(0.5)


@pytest.mark.parametrize("day", [{}, {"In.until": 100, "Other.until": 100}])
@pytest.mark.parametrize(
    "changes", [*UNCLASSIFIED, {"B.breakdown": {"uptime": 9, "repair": 1, "mystery": 1}}], ids=str
)
def test_an_unclassified_key_leaves_every_load_unknown(changes, day):
    assert known_loads(line(changes | day)) == {}


def test_check_gives_no_load_and_no_bottleneck(tmp_path):
    path, overloaded = tmp_path / "m.yaml", LINE.replace("mean=0.5", "mean=2")
    path.write_text(overloaded)
    assert "Bottleneck: A" in command("check", path).out
    path.write_text(overloaded + "mystery: 1\n")
    status, out, _ = command("check", path)
    assert status == 0 and "The model is valid." in out
    assert not any(word in out.replace(str(path), "") for word in ("load", "Bottleneck"))


@pytest.mark.parametrize("service", ["exponential(mean=2)", "pareto(shape=1.5, minimum=0.1)"])
@pytest.mark.parametrize("changes", [*UNCLASSIFIED, {"A.new_speed": 4}], ids=str)
def test_steady_state_gets_no_verdict_from_theory(changes, service):
    with pytest.raises(sojourn.NoAnswerError):
        require_stable(validate(line({"A.service": service})))
    loads = require_stable(validate(line({"A.service": service} | changes)))
    assert {load.verdict for load in loads if load.name != "Apart"} == {"unknown"}


def test_steady_state_is_found_by_simulation_and_shows_no_exact_value():
    options = {"seed": 1, "jobs": 1, "precision": "20%"}
    assert sojourn.run(line({}), **options)["A.wait"].exact == pytest.approx(0.5)
    result = sojourn.run(line({"B.mystery": 1}), **options)
    assert result.steady_state and all(each.exact is None for each in result.values())


def test_a_run_that_ends_calls_nothing_overloaded():
    changes = {"A.service": 2, "In.until": 100, "Other.until": 100}
    options = {"seed": 1, "jobs": 1, "replications": 5}
    assert any("overloaded" in note for note in sojourn.run(line(changes), **options).notes)
    notes = sojourn.run(line(changes | {"A.mystery": 1}), **options).notes
    assert not any("overloaded" in note for note in notes)


@pytest.mark.parametrize("changes", [*UNCLASSIFIED, *CLASSIFIED], ids=str)
def test_solve_refuses_it_by_name(changes):
    name = "mystery" if "mystery" in str(changes) else next(iter(changes)).removeprefix("B.")
    with pytest.raises(sojourn.NoExactMethodError, match=f"no exact method covers {name}"):
        sojourn.solve(line(changes))


def test_no_zero_is_called_certain():
    text = """
    sources: {In: {interarrival: 2, until: 20, to: A}}
    stations: {A: {service: 1, servers: inf, to: B}, B: {service: 1, %s}}
    """

    def certain_zeros(keys):
        result = sojourn.run(model(text % keys), seed=1, jobs=1, replications=10)
        return {name for name, each in result.items() if each.value == 0 and each.high == 0}

    assert {"A.wait", "B.drop_fraction", "B.blocked", "system.lost_fraction"} <= certain_zeros("")
    # Percentiles may be 0 with confidence, as they are where few jobs wait.
    assert {name for name in certain_zeros("mystery: 1") if "_p" not in name} == set()


@pytest.mark.parametrize("changes", [*CLASSIFIED, {"B.per_class.a.new_setup": 1}], ids=str)
def test_a_key_with_traits_costs_only_the_loads_that_it_can_reach(changes):
    assert known_loads(line(changes)) == pytest.approx({"A": 0.5, "Apart": 0.75})


POOL = "pools: {P: 9}\n" + LINE
FORK = {"A.to": ["B", "Side"], "A.choose": "all", "B.to": "J"}


@pytest.mark.parametrize(
    ("text", "changes", "known"),
    [
        (LINE, {"B.capacity": 5, "B.when_full": "block"}, {"Apart"}),
        (LINE, {"A.to": ["B", "Apart"], "A.choose": "shortest_queue"}, set()),
        (LINE, {"B.new_timeout": 1, "B.new_on_timeout": "Apart"}, {"A"}),
        (LINE, {"C.to": {"A": 0.1, "exit": 0.9}}, {"Apart"}),
        (POOL, {"B.uses": "P", "Apart.uses": "P", "Apart.servers": 1}, {"A"}),
        (POOL, {"B.cleaners": "P", "Apart.uses": "P", "Apart.servers": 1}, {"A"}),
        (POOL, {"A.acquire": "P", "A.servers": 1}, {"Apart"}),
        (LINE + "  Side: {service: 0.5, to: J}\njoins: {J: {to: C}}", FORK, {"A", "Side", "Apart"}),
    ],
)
def test_it_reaches_by_blocking_choice_diversion_loops_pools_and_joins(text, changes, known):
    network = sojourn.changed(model(text), changes | {"B.new_speed": 2})
    assert set(known_loads(network)) == known


def test_each_trait_opens_its_own_zeros_and_no_others():
    free = {"B.servers": math.inf}
    usual = features(line(free))
    assert features(line(free | {"B.new_start_if": 1}))["B"] - usual["B"] == {"wait", "cut"}
    timed = features(line(free | {"B.new_timeout": 1}))
    assert timed["system"] - usual["system"] == {"loss"} and timed["A"] == usual["A"]
    assert "loss" not in features(line({"B.new_timeout": 1, "B.new_on_timeout": "C"}))["system"]


def test_a_field_is_enough_to_read_override_draw_and_tick():
    changes = {
        "B.new_setup": "uniform(1, 2)",
        "B.per_class.a.new_setup": "1/7",
        "B.new_timeout": "1/13",
    }
    plan = validate(line(changes))
    station = plan.parts.nodes["B"]
    visit = next(visit for role, visit in station.visits.items() if role.job_class == "a")
    assert visit.value("new_setup").distribution.mean() == pytest.approx(1 / 7)
    assert visit.value("new_timeout") == pytest.approx(1 / 13) and visit.value("new_split") is None
    assert visit.may(Trait.REMOVES) and not visit.may(Trait.HOLDS)
    assert ("stations", "B", "new_setup") in {each.path for each in station.inputs()}
    assert ticks_per_unit(plan.parts, plan.horizon) % (7 * 13) == 0
    with pytest.raises(sojourn.InputError, match=r"B\.new_timeout.*negative"):
        validate(line({"B.new_timeout": -1}))


def test_a_field_is_enough_for_the_schema_the_forms_and_renaming():
    station = model_schema()["properties"]["stations"]["additionalProperties"]["properties"]
    assert "allOf" in station["new_setup"] and "allOf" not in station["new_timeout"]
    kinds = {field["key"]: field["kind"] for field in declarations()["forms"]["Visit"]["fields"]}
    assert (kinds["new_setup"], kinds["new_on_timeout"], kinds["new_timeout"]) == (
        "amount",
        "ways",
        "amount",
    )
    document = Document("stations:\n  A: {per_class: {a: {new_on_timeout: B, cleaners: B}}}\n")
    rename_everywhere(document, Thing("node", "B"), "Z")
    assert document.data["stations"]["A"]["per_class"]["a"] == {
        "new_on_timeout": "Z",
        "cleaners": "B",
    }


@pytest.mark.parametrize("key", ["mystery", "new_setup", "per_class.a.new_timeout"])
def test_processor_sharing_refuses_it_until_its_field_says_otherwise(key):
    network = sojourn.changed(model(LINE), {"B.discipline": "ps", f"B.{key}": 1})
    with pytest.raises(sojourn.InputError, match=f"combined with {key.rpartition('.')[2]}"):
        validate(network)
