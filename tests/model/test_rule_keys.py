"""Rules, from the file and from Python down to the plan: what is read, and what is refused."""

import math

import numpy as np
import pytest
from ruled import RULED

import sojourn
from sojourn import Branch, Control, CustomMeasure, InputError, Network, Source, Station
from sojourn.engine.compile.ticks import ticks_per_unit
from sojourn.formats.model_file import from_text, to_text
from sojourn.model.distributions.base import DrawState
from sojourn.model.expressions.live.terms import Folded
from sojourn.model.planning.flow import State
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import NO_CLASS, Role
from sojourn.model.planning.rules import LevelRule
from sojourn.model.planning.validation import validate
from sojourn.model.traits import Trait
from support import model

NOBODY = Role(NO_CLASS)


def line(desk="", source="", top="", service="1"):
    return model(
        f"""
        classes: {{a: , b: }}
        variables: {{level: 1}}
        sources: {{In: {{rate: 1, attributes: {{size: 2}}, {source or "to: Desk"}}}}}
        stations: {{Desk: {{service: {service}, {desk}}}, Back: {{service: 1}}}}
        {top}
        """
    )


def test_every_kind_of_rule_is_planned():
    parts = validate(model(RULED)).parts
    shop, fleet, orders = (parts.nodes[name] for name in ("Shop", "Fleet", "Orders"))
    assert [each.name for each in orders.attribute_rules] == ["size", "due"]
    assert isinstance(orders.rate, LevelRule) and isinstance(parts.pools["Crew"], LevelRule)
    plain, rush = shop.visit(Role("plain")), shop.visit(Role("rush"))
    assert plain.start_if.text == "Crew.free > 0" and rush.start_if is None
    assert rush.priority.path == ("classes", "rush", "priority") and plain.priority is None
    assert [(own.name, own.is_attribute) for own in rush.assign] == [
        ("size", True),
        ("done", False),
    ]
    assert (fleet.pick, fleet.teams[1].attributes) == ("least", {"x": 2})
    branches = orders.visit(Role("rush")).to.branches
    assert [own.to.choice.rule for own in branches] == ["random", "least", "random"]
    assert [own.kind for own in parts.measures.values()] == [
        *("per_job", "per_job", "over_time", "per_run")
    ]
    assert parts.controls[0].delay.term == Folded(5) and parts.controls[1].every is None


def test_a_value_that_reads_nothing_stays_as_quick_as_it_was():
    plan = validate(line("patience: 2 if 1 < 2 else 3, priority: 2 ** 3, servers: 1 + 1"))
    desk = plan.parts.nodes["Desk"]
    visit = desk.visit(NOBODY)
    assert isinstance(visit.patience, Input) and (visit.priority, desk.teams[0].count) == (8, 2)
    assert plan.parts.acting_rules == [] and not desk.unmodelled


def test_a_stations_priority_beats_a_classs_rule():
    text = RULED.replace("    capacity: 12\n", "    capacity: 12\n    priority: 3\n")
    assert validate(model(text)).parts.nodes["Shop"].visit(Role("rush")).priority == 3


def test_an_item_chooses_as_its_node_does_unless_it_says():
    ways = "[{if: level, to: [Desk, Back]}, {to: [Desk, Back], choose: round_robin}]"
    parts = validate(line(source=f"choose: shortest_queue, to: {ways}")).parts
    found = parts.nodes["In"].visit(NOBODY).to.ways
    assert [way.choice.rule for way in found] == ["shortest_queue", "round_robin"]


def test_it_survives_saving_in_order(tmp_path):
    original = model(RULED)
    sojourn.save(original, tmp_path / "m.yaml")
    again = sojourn.load(tmp_path / "m.yaml")
    assert again == original and list(again["Shop"].assign) == ["job.size", "done"]


def test_python_says_the_same_as_the_file():
    built = Network(
        Source("In", rate=1, to=[Branch(condition="n > 1", to="lost"), {"to": "Desk"}]),
        Station("Desk", service=1, discipline="least(job.age)"),
        variables={"n": 0},
        controls=[Control(every=5, assign={"n": "n + 1"})],
        measures={"m": CustomMeasure(over_time="n", condition="Desk.jobs > 0")},
    )
    assert from_text(to_text(built)) == built and "if: Desk.jobs > 0" in to_text(built)
    assert built["In"].connections == [("lost", None), ("Desk", None)]
    assert str(sojourn.least("job.age")) == "least(job.age)"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"desk": "to: [{if: level, to: Back}]"}, r"to\.1\.if: the last item"),
        ({"desk": "to: [{to: Back}, {to: exit}]"}, r"to\.1: it has no if"),
        ({"desk": "to: [{if: level, to: Back}, exit]"}, r"to\.2: .*\{to: exit\}"),
        ({"desk": "to: {if: level, to: Back}"}, "conditions go in a list"),
        ({"desk": "to: [{iff: 1, to: Back}, {to: exit}]"}, r"to\.1\.iff: .*'if'"),
        ({"desk": "to: [{if: level, to: Bakc}, {to: exit}]"}, r"to\.1\.to: .*'Back'"),
        ({"desk": "to: [Back, lost], choose: all"}, "can't have lost as a branch"),
        ({"desk": "to: [Back, exit], choose: least(there.jobs)"}, "exit is no station"),
        ({"desk": "to: [Back, Desk], choose: least"}, "the one number that it ranks by"),
        (
            {"desk": "capacity: 1, on_drop: [{to: [Back, Desk], choose: all}]"},
            "not served can't be forked",
        ),
        (
            {"desk": "to: [{to: {Back: 0.5, exit: 0.5}, choose: round_robin}]"},
            r"to\.1\.choose: to has probabilities",
        ),
        ({"desk": "assign: {size: 1}"}, r"assign\.size: .*write job\.size"),
        ({"desk": "assign: {levle: 1}"}, "Did you mean 'level'"),
        ({"desk": "assign: {job.age: 1}"}, "age is built in"),
        ({"desk": "assign: {job._x: 1}"}, "must start with a letter"),
        ({"service": "exp(4)"}, r"service: .*write exponential\(mean=4\)"),
        ({"desk": "patience: p", "top": "parameters: {p: exp(2)}"}, r"exponential\(mean=2\)"),
        ({"desk": "speed: 0"}, "a fixed speed must be finite and above 0"),
        ({"desk": "assign: 3"}, r"write it as \{name: value\}"),
        ({"desk": "start_if: job.waited > 1"}, r"start_if: job\.waited can't"),
        ({"desk": "speed: job.size"}, r"speed: job\.size can't"),
        ({"desk": "servers: Back.jobs"}, r"servers: Back\.jobs can't"),
        ({"desk": "capacity: level"}, "capacity: .*level"),
        ({"desk": "discipline: 'least(uniform(0, 1))'"}, "discipline: .*distribution"),
        ({"desk": "patience: there.jobs"}, r"patience: there\.jobs can't"),
        ({"source": "to: [{if: here.jobs, to: Desk}, {to: Back}]"}, r"In\.to\.1\.if: here"),
        (
            {"desk": "servers: {A: {attributes: {x: 1}}, B: }", "service": "server.x"},
            "service: it reads server.x, but B has no such",
        ),
        (
            {"desk": "discipline: srpt", "service": "1 + server.idle_for"},
            "before the job has a server",
        ),
        ({"desk": "discipline: ps", "service": "previous.size"}, "can't read server or previous"),
        ({"desk": "discipline: ps, start_if: level"}, "ps can't be combined with start_if"),
        ({"desk": "discipline: ps, priority: job.size"}, "with a rule for priority"),
        ({"desk": "discipline: ps, pick: least(1)"}, "with a rule for pick"),
        ({"top": "controls: [{assign: {level: 1}}]"}, "doesn't say when it fires"),
        ({"top": "controls: [{every: 1, when: 0, assign: {level: 1}}]"}, "both every and when"),
        ({"top": "controls: [{every: 1}]"}, r"controls\.1\.assign: this key is required"),
        ({"top": "controls: [{every: 0, assign: {level: 1}}]"}, "could never advance"),
        ({"top": "controls: [{every: -1, assign: {level: 1}}]"}, "every: .*can't be negative"),
        ({"top": "controls: [{every: 1, assign: {job.size: 1}}]"}, "a control has no job"),
        ({"top": "controls: [{when: now > 1, assign: {level: 1}}]"}, "when: now can't.*timetable"),
        ({"top": "controls: {every: 1, assign: {level: 1}}"}, "controls: .*list"),
        ({"top": "measures: {m: {per_job: 1}}"}, "Add at: exit"),
        ({"top": "measures: {m: {over_time: 1, at: Desk}}"}, "at is only for per_job"),
        ({"top": "measures: {m: {per_job: 1, at: Dsek}}"}, "Did you mean 'Desk'"),
        ({"top": "measures: {m: {per_job: job.waited, at: exit}}"}, r"job\.waited can't"),
        ({"top": "measures: {m: {over_time: 1, if: job.size}}"}, r"m\.if: job\.size can't"),
        ({"top": "measures: {m: {over_time: 1, per_run: 1}}"}, "both over_time and per_run"),
        ({"top": "measures: {m: {label: x}}"}, "it measures nothing"),
        ({"top": "measures: {a b: {over_time: 1}}"}, "only letters, digits and _"),
        ({"top": "parameters: {level: 2}"}, "a parameter has this name too"),
    ],
)
def test_a_mistake_gets_its_place_and_its_cure(keys, message):
    with pytest.raises(InputError, match=message):
        validate(line(**keys))


@pytest.mark.parametrize("name", ["now", "inf", "hour", "if", "job"])
def test_a_variable_cannot_hide_a_word_of_the_language(name):
    with pytest.raises(InputError, match="is reserved"):
        validate(Network(Station("Desk", service=1), variables={name: 0}))


def test_attributes_are_read_only_after_they_are_set():
    source = Source("In", rate=1, attributes={"due": "job.size", "size": 1})
    with pytest.raises(InputError, match=r"attributes\.due: job\.size has no value yet"):
        validate(Network(source))


def test_only_the_servers_that_a_class_can_meet_need_the_attribute():
    teams = "servers: {A: {attributes: {x: 1}}, B: {classes: [b]}}"
    assert validate(line(teams, "class: a, to: Desk", service="server.x")).parts.rules


class TestFlow:
    def test_every_item_can_be_reached_with_its_own_class(self):
        ways = "[{if: level, to: Desk, becomes: b}, {to: Back}]"
        flow = validate(line(source=f"becomes: a, to: {ways}")).flow
        assert (list(flow.visitors["Desk"]), list(flow.visitors["Back"])) == (["b"], ["a"])
        assert not any(move.is_exact for move in flow.moves[State("In", NOBODY)])

    def test_a_condition_alone_changes_no_class(self):
        assert not validate(line("to: [{if: level, to: Back}, {to: exit}]")).flow.classes_change

    def test_lost_is_an_end_and_a_loss(self):
        flow = validate(line("to: lost", "limit: 3, to: Desk")).flow
        assert flow.empties and flow.final_losses(State("Desk", NOBODY)) is Trait.REMOVES

    def test_a_node_called_lost_keeps_its_meaning(self):
        text = "sources: {In: {rate: 1, to: lost}}\nstations: {lost: {service: 0.5}}"
        plan = validate(model(text))
        assert not plan.flow.unreached and not plan.parts.is_lost("lost")

    def test_a_loop_of_no_time_needs_some_way_out(self):
        validate(line("to: [{if: job.visits < 3, to: Desk}, {to: exit}]", service="0"))
        with pytest.raises(sojourn.NoAnswerError, match="zero time"):
            validate(line("to: [{if: level, to: Desk}, {to: Desk}]", service="0"))

    def test_a_job_that_only_sometimes_forks_can_leave_unforked(self):
        text = """
        sources: {In: {rate: 1, limit: 2, to: A}}
        stations:
          A: {service: 1, to: [{if: job.visits < 2, to: [B, C], choose: all}, {to: exit}]}
          B: {service: 1, to: J}
          C: {service: 1, to: J}
        joins: {J: {to: A}}
        """
        flow = validate(model(text)).flow
        assert flow.empties and list(flow.joins.values()) == ["J"]


class TestFunctions:
    def test_they_stand_wherever_a_rule_does(self):
        of_job, of_state = (lambda job, network: 1), (lambda network: 1)
        network = Network(
            Source("In", rate=of_state, attributes={"x": lambda job, network, rng: 1}, to="Desk"),
            Station(
                "Desk",
                **dict.fromkeys(["patience", "priority", "start_if", "pick"], of_job),
                service=1,
                speed=of_state,
                discipline=sojourn.least(of_job),
                to=[{"if": of_job, "to": "lost"}, {"to": "exit"}],
            ),
            variables={"n": 0},
            controls=[{"every": lambda network, rng: 1, "assign": {"n": of_state}}],
            measures={"m": {"per_run": lambda metrics: 1}},
        )
        rules = validate(network).parts.rules
        assert len(rules) == 12 and all(rule.function and not rule.term for rule in rules)

    def test_one_that_takes_only_rng_is_still_a_distribution(self):
        parts = validate(Network(Station("Desk", service=1, patience=lambda rng: 1))).parts
        assert isinstance(parts.nodes["Desk"].visit(NOBODY).patience, Input)

    @pytest.mark.parametrize(
        ("keys", "message"),
        [
            ({"speed": lambda job, network: 1}, r"speed: .* must take \(network\)\."),
            ({"start_if": lambda job, network, rng: 1}, r"must take \(job, network\)\."),
            ({"patience": lambda a, b, c, d: 1}, r"or \(job, network, rng\)"),
        ],
    )
    def test_the_wrong_arguments_are_refused(self, keys, message):
        with pytest.raises(InputError, match=message):
            validate(Network(Station("Desk", service=1, **keys)))

    def test_a_parameter_that_only_one_could_read_can_be_changed(self):
        def build(service):
            return Network(Station("Desk", service=service), parameters={"talk": 1})

        reading = sojourn.changed(build(lambda job, network: 1), {"talk": 4})
        assert validate(reading).parts.parameters == {"talk": 4}
        with pytest.raises(InputError, match="nothing in the model uses it"):
            sojourn.changed(build(lambda rng: 1), {"talk": 4})


@pytest.mark.parametrize(
    ("address", "path"),
    [
        ("pods", ("variables", "pods")),
        ("variables.pods", ("variables", "pods")),
        ("controls.2.assign.pods", ("controls", 1, "assign", "pods")),
        ("measures.late.if", ("measures", "late", "if")),
        ("Orders.to.1.if", ("sources", "Orders", "to", 0, "if")),
        ("Orders.attributes.due", ("sources", "Orders", "attributes", "due")),
        ("Shop.assign.job.size", ("stations", "Shop", "assign", "job.size")),
        ("Fleet.assign.job.new", ("stations", "Fleet", "assign", "job.new")),
    ],
)
def test_each_new_key_can_be_changed_by_its_path(address, path):
    value = validate(sojourn.changed(model(RULED), {address: 3})).network.written()
    for part in path:
        value = value[part]
    assert value == 3


def test_once_in_a_control_is_drawn_for_each_replication():
    top = "controls: [{every: 'once(uniform(1, 2))', assign: {level: 2}}]"
    plan = validate(line(top=top))
    drawn = (plan.realize(lambda _, n=n: DrawState(np.random.default_rng(n)), 0) for n in (1, 2))
    assert len({parts.controls[0].every.term.value for parts, _ in drawn}) == 2


@pytest.mark.parametrize(
    ("keys", "is_random"),
    [
        ({"service": "job.size"}, False),
        ({"service": "'job.size * uniform(1, 2)'"}, True),
        ({"desk": "to: [{if: level, to: Back}, {to: exit}]"}, False),
        ({"desk": "to: [{if: level, to: {Back: 0.5, exit: 0.5}}, {to: exit}]"}, True),
        ({"desk": "assign: {job.size: exponential(mean=1)}"}, True),
        ({"top": "controls: [{every: exponential(mean=1), assign: {level: 2}}]"}, True),
    ],
)
def test_only_a_rule_that_draws_makes_replications_differ(keys, is_random):
    network = sojourn.changed(line(**keys), {"In.rate": None, "In.interarrival": 5})
    assert validate(network).is_random == is_random


@pytest.mark.parametrize(
    "keys",
    [
        {"service": "job.size * (1 / 7)"},
        {"service": "job.size / 7"},
        {"desk": "assign: {job.size: 1 / 7}, patience: job.size"},
        {"top": "controls: [{every: 1 / 7, assign: {level: 2}}]"},
    ],
)
def test_the_tick_fits_the_fractions_inside_rules(keys):
    plan = validate(line(**keys))
    assert math.remainder(ticks_per_unit(plan.parts, plan.horizon), 7) == 0


def test_a_step_is_read_only_where_there_are_routes():
    with pytest.raises(InputError, match=r"service: it reads job\.step, but no class has a route"):
        sojourn.run(model("stations: {Desk: {initial: 1, service: job.step}}"))
