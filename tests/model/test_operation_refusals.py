"""A mistake in a key for operations gets one message, with the place and the cure."""

import pytest

from sojourn import InputError, NoAnswerError, limits
from sojourn.model.planning.validation import validate
from support import model

DESK = """
time_unit: min
classes: {a: {priority: -1}, b: }
pools: {P: 2, Q: 1}
sources: {In: {interarrival: 2, class: {a: 0.5, b: 0.5}, to: Desk}}
stations: {Desk: {service: 1, %s}}
"""
KIT = """
classes: {a: , b: , c: }
sources: {In: {interarrival: 2, class: {a: 0.5, b: 0.5}, to: Kit}}
joins: {Kit: {%s}}
"""
SKILL = "servers: {S: {classes: %s}}"
OWN_TIMES = "per_class: {a: {service: 100}}"
TOO_MANY = limits.LIST_ITEMS + 1


def refusal(text):
    with pytest.raises(InputError) as caught:
        validate(model(text))
    return ".".join(map(str, caught.value.path[2:])), caught.value.cause


@pytest.mark.parametrize(
    ("keys", "place", "words"),
    [
        (SKILL % "{a: 2}", "servers.S.classes.a", "as in {rank: 2}"),
        (SKILL % "[b, {a: {rank: 2}}]", "servers.S.classes", "write a mapping"),
        (SKILL % "{a: {rnak: 2}}", "servers.S.classes.a.rnak", "'rank'"),
        (SKILL % "{aa: {rank: 2}}", "servers.S.classes.aa", "no class 'aa'"),
        (SKILL % "{a: {speed: 0}}", "servers.S.classes.a.speed", "leave the class out"),
        (SKILL % "{a: {after: -1}}", "servers.S.classes.a.after", "negative"),
        (SKILL % "{a: {after: 3/h}}", "servers.S.classes.a.after", "rate"),
        (SKILL % "{a: {rank: 2}}", "servers", "no server can serve class b"),
        ("uses: [P, Q]", "uses", "{one_of: [A, B]}"),
        ("uses: {one_of: P}", "uses.one_of", "in brackets"),
        ("uses: {oneof: [P, Q]}", "uses.oneof", "only one_of takes a list"),
        ("uses: 'one_of(P, Q)'", "uses", "{one_of: [A, B]}"),
        ("uses: {one_of: {P: 1, Q: 2}}", "uses.one_of", "one unit"),
        ("uses: {one_of: []}", "uses.one_of", "from 1 to"),
        ("uses: {one_of: [P, P]}", "uses.one_of", "twice"),
        ("uses: {one_of: [P, R]}", "uses.one_of", "no pool 'R'"),
        ("acquire: P, release: {one_of: [P, Q]}", "release", "no station acquires Q"),
        ("setup: -1", "setup", "negative"),
        ("setup: exp(3)", "setup", "exponential(mean=3)"),
        ("setup: server.x", "setup", "attribute"),
        ("setup: {a: 1, b: 2}", "setup", "per_class"),
        ("timeout: -1", "timeout", "negative"),
        ("timeout: exp(3)", "timeout", "exponential(mean=3)"),
        ("timeout: {work: continue}", "timeout.after", "required"),
        ("timeout: {after: 1, work: contnue}", "timeout.work", "'continue'"),
        ("timeout: server.idle_for", "timeout", "server"),
        ("timeout: 1, on_timeout: Dsk", "on_timeout", "'Desk'"),
        ("breakdown: 5", "breakdown", "as in {uptime: 100, repair: 5}"),
        ("maintenance: {every: 9}", "maintenance", "breakdown: {every:, repair:}"),
        ("breakdown: {uptime: 9, repair: 1, crew: P}", "breakdown.crew", "with uses"),
        ("breakdown: {every: exponential(mean=9), repair: 1}", "breakdown.every", "give uptime"),
        ("batch: {min: 2, timeout: 3}", "batch.timeout", "max_wait"),
        ("servers: {S: {rank: 2}}", "servers.S.rank", "in a skill"),
        (SKILL % "{a: {speed: 5 min}}", "servers.S.classes.a.speed", "plain number"),
        ("breakdown: []", "breakdown", "empty"),
        ("breakdown: {repair: 1}", "breakdown", "Give uptime for failures, or every"),
        ("breakdown: [{uptime: 9, repair: 1}, {every: 9}]", "breakdown.1.repair", "required"),
        ("breakdown: {uptime: 9, every: 9, repair: 1}", "breakdown.every", "list one of each"),
        ("breakdown: {uptime: 9, first: 1, repair: 1}", "breakdown.first", "Give every"),
        ("breakdown: {every: 0, repair: 1}", "breakdown.every", "more than that"),
        ("breakdown: {every: 9, repair: 1, clock: busy}", "breakdown.clock", "give uptime"),
        ("breakdown: {uptime: 9, repair: 1, priority: 1}", "breakdown.priority", "with uses"),
        ("breakdown: {uptime: 9, repair: 1, uses: {Q: 2}}", "breakdown.uses", "Enlarge the pool"),
        (f"breakdown: {[{'every': 9, 'repair': 0}] * TOO_MANY}", "breakdown", "at most 100"),
        ("batch: {max: 4, max_wait: 5}", "batch.max_wait", "Give min"),
        ("batch: {min: 2, same: [class]}", "batch.same.0", "job.class"),
        ("batch: {min: 2, same: [3]}", "batch.same.0", "the same for every job"),
        ("batch: {min: 2, same: [exponential(mean=1)]}", "batch.same.0", "distribution"),
        ("batch: {min: 2, time: max}", "batch.time", "longest"),
        ("slots: 10", "slots", "{count: 10, every: 1 day}"),
        ("slots: {count: 10}", "slots.every", "required"),
        ("slots: {count: 0, every: 1}", "slots.count", "never a slot"),
        ("slots: {count: 2.5, every: 1}", "slots.count", "whole number"),
        ("slots: {count: 10/h, every: 1}", "slots.count", "rate"),
        ("initial_wait: 3", "initial_wait", "with initial"),
        ("initial: {a: 1}, initial_wait: {b: 3}", "initial_wait.b", "It has a"),
        ("initial: {a: 2}, initial_wait: [3, 4]", "initial_wait", "sequence("),
        ("jockey: 2", "jockey", "Give copies"),
        ("copies: 2, jockey: true", "jockey", "such as 2"),
        ("split: 1.5", "split", "whole number"),
        ("split: 2e6", "split", "at most 1,000,000"),
        ("split: 2, to: [exit, Desk], choose: all", "split", "service: 0"),
        ("discipline: ps(limit=0)", "discipline.limit", "at least 1"),
        ("discipline: ps(weight=0)", "discipline.weight", "above 0"),
        ("discipline: ps(max=2)", "discipline", "ps(limit=, weight=)"),
        ("discipline: ps, setup: 1", "discipline", "ps can't be combined with setup"),
    ],
)
def test_at_a_station(keys, place, words):
    found, cause = refusal(DESK % keys)
    assert found == place and words in cause, (found, cause)


@pytest.mark.parametrize(
    ("pool", "place", "words"),
    [
        ("{overtaking: false}", "units", "required"),
        ("{count: 2}", "count", "units"),
        ("{units: 2, overtaking: never}", "overtaking", "true or false"),
    ],
)
def test_in_a_pool(pool, place, words):
    found, cause = refusal(DESK.replace("P: 2", f"P: {pool}") % "")
    assert found == place and words in cause, (found, cause)


@pytest.mark.parametrize(
    ("keys", "place", "words"),
    [
        ("needs: 2", "", "add takes: {class: count}"),
        ("", "", "every job would pass straight through"),
        ("capacity: 3", "capacity", "Add takes"),
        ("takes: [a, b]", "takes", "{frame: 1, wheel: 2}"),
        ("takes: {}", "takes", "empty"),
        ("takes: {a: 1, b: 0}", "takes.b", "at least 1"),
        ("takes: {a: 1, b: 2e6}", "takes", "at most 1,000,000"),
        ("takes: {a: 1, b: 1}, needs: 2", "needs", "Remove one"),
        ("takes: {a: 1, b: 3}, capacity: 2", "capacity", "at least 3"),
        ("takes: {a: 1, b: 1}, capacity: {c: 2}", "capacity.c", "takes no c"),
        ("takes: {a: 2}", "takes", "b can come here"),
        ("takes: {a: 1, b: 1, c: 1}", "takes", "no c can come here"),
    ],
)
def test_at_a_join(keys, place, words):
    found, cause = refusal(KIT % keys)
    assert found == place and words in cause, (found, cause)


def test_a_join_that_is_not_yet_connected_or_whose_fork_is_unused_is_let_be():
    validate(model(DESK % "" + "joins: {J: }"))
    validate(
        model("""
        sources: {In: {rate: 1, to: {Fork: 0, J: 1}}}
        stations: {Fork: {service: 1, split: 2, to: J}}
        joins: {J: }
        """)
    )


@pytest.mark.parametrize(
    "keys",
    [
        f"batch: {{min: 2}}, {OWN_TIMES}",
        f"batch: {{max: 2, same: [job.number % 2]}}, {OWN_TIMES}",
        f"batch: {{max: 2}}, servers: {{S: {{service: 1}}, T: }}, {OWN_TIMES}",
    ],
)
def test_a_mixed_batch_must_say_whose_time_counts(keys):
    place, cause = refusal(DESK % keys)
    assert place == "batch" and "time: longest" in cause and "same: [job.class]" in cause


def test_a_batch_is_mixed_by_a_rule_that_reads_the_class_or_by_the_steps_of_a_route():
    ruled = DESK.replace("service: 1", "service: 100 if job.class == 'a' else 1")
    assert "time: longest" in refusal(ruled % "batch: {min: 2}")[1]
    routed = """
    classes: {lot: {route: [Oven, {at: Oven, service: 100}]}}
    sources: {In: {rate: 1, class: lot}}
    stations: {Oven: {service: 1, batch: {min: 2, same: [%s]}}}
    """
    assert "lot at step 1 and lot at step 2" in refusal(routed % "job.class")[1]
    validate(model(routed % "job.step"))


SIZED = """
sources: {In: {rate: 1, attributes: {size: "uniform(1, 100)"}, to: Oven}}
stations: {Oven: {%s, batch: {min: 2, %s}}}
"""


@pytest.mark.parametrize(
    ("service", "cures"),
    [
        ("service: job.size", ["time: first", "same: job.size"]),
        ("servers: {S: {service: 2 * job.size}}", ["time: longest", "same: job.size"]),
        ("service: 9 if job.size > 50 else 1", ["same: job.size > 50"]),
        ("service: exponential(mean=job.visits)", ["same: job.visits"]),
    ],
)
def test_a_batch_is_mixed_by_whatever_its_time_reads_of_a_job(service, cures):
    for keys in ("", "same: job.number % 2"):
        assert "may differ within a batch" in refusal(SIZED % (service, keys))[1]
    for keys in cures:
        validate(model(SIZED % (service, keys)))


def test_a_batch_is_mixed_by_a_function_of_the_job_but_not_by_the_state():
    network = model(SIZED % ("service: 1 + here.waiting", ""))
    validate(network)
    network["Oven"].service = lambda job, network: 1
    with pytest.raises(InputError, match="time: first"):
        validate(network)


@pytest.mark.parametrize(
    "keys",
    [
        "batch: {min: 2}, per_class: {a: {patience: 5}}",
        f"batch: {{min: 2, time: first}}, {OWN_TIMES}",
        f"batch: {{min: 2, same: job.class}}, {OWN_TIMES}",
        f"batch: {{max: 1}}, {OWN_TIMES}",
        f"batch: {{min: 2}}, servers: {{S: {{classes: a}}, T: {{classes: b}}}}, {OWN_TIMES}",
        f"batch: {{min: 2}}, servers: {{S: {{service: 3}}}}, {OWN_TIMES}",
    ],
)
def test_a_batch_whose_time_is_clear_is_let_be(keys):
    validate(model(DESK % keys))


@pytest.mark.parametrize(
    "keys",
    [
        "servers: 3, capacity: 3",
        "capacity: 1, when_full: block",
        "servers: {S: , T: }, capacity: 2",
        "servers: 2, per_class: {a: {capacity: 2}, b: {capacity: 1}}",
    ],
)
def test_a_preempt_that_could_never_act(keys):
    place, cause = refusal(DESK % f"preempt: resume, {keys}")
    assert place == "preempt" and "on_interrupt: lost" in cause


@pytest.mark.parametrize(
    "keys",
    [
        "capacity: 2",
        "capacity: 1, on_interrupt: lost",
        "capacity: 1, per_class: {a: {capacity: 2}}",
        "servers: 3, capacity: 3, uses: P",
        "capacity: 1, unavailable: 1",
        "servers: 'timetable([2, 1], every=5)', capacity: 2",
        "servers: {S: {classes: b}, T: }, capacity: 2",
    ],
)
def test_a_preempt_that_may_act_is_let_be(keys):
    validate(model(DESK % f"preempt: resume, {keys}"))


def test_a_split_needs_enough_parts_and_a_join_of_its_own():
    text = """
    sources: {In: {rate: 1, split: 2, to: A}}
    stations: {A: {service: 1, to: J, %s}}
    joins: {J: {%s}}
    """
    assert refusal(text % ("", "needs: 3")) == (
        "needs",
        "it needs 3 parts, but In makes only 2. Lower it.",
    )
    twice = text.replace("split: 2, to: A", "split: 2, to: {A: 0.5, J: 0.5}")
    place, cause = refusal(twice % ("split: 2", ""))
    assert place == "split" and "a join of its own" in cause


def test_parts_may_not_take_their_whole_s_route_to_its_join():
    text = """
    classes: {lot: {route: [%s]}}
    sources: {In: {rate: 1, class: lot}}
    stations: {Cut: {service: 1}, Sew: {service: 1, to: Pack}, Ship: {service: 1}}
    joins: {Pack: {to: Ship}}
    """
    assert "lose its place" in refusal(text % "{at: Cut, split: 2}, {at: Sew, to: Pack}, Ship")[1]
    validate(model(text % "{at: Cut, split: 2, to: Sew}, Ship"))
    validate(model(text % "{at: Cut, split: 2}, {at: Sew, to: Pack}"))


@pytest.mark.parametrize(
    "keys", ["setup: 1", "slots: {count: 1, every: 1}", "servers: {S: {classes: {a: {after: 1}}}}"]
)
def test_a_loop_takes_time_by_more_than_its_service(keys):
    text = "classes: {a: }\nstations: {A: {service: 0, initial: {a: 1}, to: A, %s}}"
    with pytest.raises(NoAnswerError, match="in zero time"):
        validate(model(text % "timeout: 1"))
    validate(model(text % keys))


def test_a_job_has_waited_at_an_assembly_but_not_at_another_join():
    validate(model(KIT % "takes: {a: 1, b: 1}, assign: {job.kitting: job.waited}"))
    assert "job.waited" in refusal(KIT % "assign: {job.kitting: job.waited}")[1]
