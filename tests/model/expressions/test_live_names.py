"""What each name in a live expression reads, and where it may stand."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from model.expressions.live_terms import ANYTHING, NAMES, sample, scope, term

from sojourn import InputError
from sojourn.model.distributions.base import DrawState
from sojourn.model.distributions.once import BatchState
from sojourn.model.distributions.per_replication import in_replication
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.live import readings as r
from sojourn.model.expressions.live.terms import Applied, Folded, Operator, Reads
from sojourn.model.expressions.syntax import parse


@pytest.mark.parametrize(
    ("text", "reading", "reads"),
    [
        ("now", r.Now(), Reads.CLOCK),
        ("pods", r.Variable("pods"), Reads.VARIABLE),
        ("job.size", r.JobAttribute("size"), Reads.ATTRIBUTE),
        ("job.age", r.JobField("age"), Reads.AGE),
        ("previous.size", r.JobAttribute("size", "previous"), Reads.PREVIOUS),
        ("previous.step", r.JobField("step", "previous"), Reads.PREVIOUS),
        ("'vip' == job.class", r.ClassTest(("vip",)), Reads.JOB),
        ("job.class in ('9am', 'walk in')", r.ClassTest(("9am", "walk in")), Reads.JOB),
        ("Desk.free", r.NodeField(Reads.NODE, "Desk", "free"), Reads.NODE),
        ("Desk[walk in].jobs", r.NodeField(Reads.NODE, "Desk", "jobs", "walk in"), Reads.NODE),
        (
            "node('Front desk')['vip'].busy_time",
            r.NodeField(Reads.NODE, "Front desk", "busy_time", "vip"),
            Reads.NODE | Reads.BUSY_TIME,
        ),
        ("here[vip].waiting", r.NodeField(Reads.HERE, None, "waiting", "vip"), Reads.HERE),
        ("there.servers", r.NodeField(Reads.THERE, None, "servers"), Reads.THERE),
        ("Nurses.free", r.PoolField("Nurses", "free"), Reads.NODE),
        ("server.x", r.ServerAttribute("x"), Reads.SERVER),
        ("server.idle_for", r.ServerIdleTime(), Reads.IDLE_FOR),
    ],
)
def test_a_name_is_its_reading_and_is_refused_where_that_is_not_allowed(text, reading, reads):
    found = term(text, reads)
    assert (found, found.reads) == (reading, reads)
    assert term(str(parse(text))) == found == pickle.loads(pickle.dumps(found))
    with pytest.raises(InputError, match="can't be used here"):
        term(text, ANYTHING & ~reads)


def test_parameters_and_units_are_folded():
    expected = Applied(Operator.MORE, (r.JobField("age"), Folded(180.0)))
    assert term("job.age > 2 * limit if strict else pods", limit="1.5 h", strict="1") == expected


@pytest.mark.parametrize(
    "text", ["5", "2 * uniform(1, 2)", "2 * timetable([1, 2], every=5)", "max(1, 2)"]
)
def test_what_is_known_before_the_run_is_what_it_is_at_any_key(text):
    assert scope().live(text, ("key",), ANYTHING) == scope().evaluate(text, ("key",))


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("now > 09:30", 1),
        ("09:00 <= now < 09:30", 0),
        ("17:00 - now", 440),
        ("max(now, 10:00)", 120),
        ("09:00 + job.size", 63),
        ("12:00 if job.size > 2 else 17:00", 240),
        ("17:00", 540),
        ("job.size in [1, 3, 5]", 1),
        ("job.class != previous.class", 1),
        ("clamp(job.size, 4, now)", 4),
        ("clamp(job.size, high=2)", 2),
        ("min(job.size, 9, now, 2.5)", 2.5),
        ("sqrt(now) + ceil(job.size / 2)", 12),
        ("1 + timetable([7], every=5)", 8),
    ],
)
def test_a_term_has_its_value(text, number):
    state = {"now": 100, "job.size": 3, "job.class": 0, "previous.class": 1, "a timetable": 7}
    assert sample(term(text), state) == [number]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("job.sise", "nothing sets the attribute 'sise'. Did you mean 'job.size'"),
        ("job.weight", "Give it a value in a source's attributes"),
        ("size", "write job.size"),
        ("pod", "Did you mean 'pods'"),
        ("time", "write now"),
        ("Desk", "as in Desk.jobs"),
        ("late", "only a per_run measure"),
        ("system.response", "only a per_run measure"),
        ("Dsk.jobs", "Did you mean 'Desk'"),
        ("Front_desk.jobs", r"""Did you mean 'node\("Front desk"\)'"""),
        ("Desk.utilization", "Choose from jobs, waiting"),
        ("Desk[vp].jobs", "Did you mean 'vip'"),
        ("Desk[vip].free", "not counted by class"),
        ("vip.waiting", r"Desk\[vip\].waiting"),
        ("In.waiting", "a source has no 'waiting'"),
        ("Nurses.jobs", "a pool has no 'jobs'"),
        ("server.y", "no server has the attribute 'y'"),
        ("previous.age", "previous has no 'age'"),
        ("job.class == vip", "put it in quotes"),
        ("job.class == 'vipp'", "Did you mean 'vip'"),
        ("job.class == 1", "a name in quotes"),
        ("job.class > 'vip'", "a name, not a number"),
        ("job.class", "a name, not a number"),
        ("job.size == 'big'", "give them classes"),
        ("job.size / 0", "divides by zero"),
        ("job.size * [1, 2]", "it is a list"),
        ("job.age > 1:30", "is a time of day"),
        ("now + 1:30", "is a time of day"),
        ("now % day > 17:00", "use a timetable"),
        ("once(job.size)", "changes during the run"),
        ("node(Desk)", "in quotes"),
    ],
)
def test_a_mistake_gets_its_place_and_its_cure(text, words):
    with pytest.raises(InputError, match=words) as error:
        term(text)
    assert error.value.path == ("key",)


@pytest.mark.parametrize(
    ("text", "allowed", "words"),
    [
        ("now > 5", Reads.STATE, "Use a timetable"),
        ("Desk.busy_time", Reads.STATE, "grows all the time"),
        ("job.size", Reads.STATE, "not about one job"),
        ("uniform(0, 1)", Reads.STATE, "once"),
        ("Desk.jobs", Reads.VARIABLE | Reads.TIMETABLE, "let a control assign a variable"),
        ("there.jobs", Reads.MOMENT, "the candidate in choose"),
        ("work", Reads.STATE, "job.size can't be used here"),
        ("pods", Reads.METRIC, "metrics such as"),
    ],
)
def test_a_name_in_the_wrong_place_gets_its_cure(text, allowed, words):
    with pytest.raises(InputError, match=words):
        term(text, allowed, work="2 * job.size")


def test_a_node_that_has_one_of_the_languages_names_wins_for_its_own_fields():
    names = replace(NAMES, stations=("server", "here", "job"))
    for node in names.stations:
        found = scope(names).term(f"{node}.jobs", (), ANYTHING)
        assert found == r.NodeField(Reads.NODE, node, "jobs")
    assert scope(names).term("job.size", (), ANYTHING) == r.JobAttribute("size")


def test_a_variable_beats_a_unit():
    found = scope(replace(NAMES, variables=("h",))).term("12 / h", (), ANYTHING, Measure.LENGTH)
    assert sample(found, {"h": 4}) == [3]


def test_once_varies_inside_a_term():
    batch = BatchState(lambda distribution: np.array([1.0, 2.0]))
    found = scope(dice=lambda name: batch).term("job.size * once(uniform(1, 2))", (), ANYTHING)
    assert [sample(in_replication(found, each), {"job.size": 5}) for each in (0, 1)] == [5, 10]


@pytest.mark.parametrize(
    "text", ["job.size if once(sequence([0, 1])) else 2", "once(sequence([0, 1])) and job.size"]
)
def test_every_replication_reads_the_same_things_whatever_once_gives(text):
    for index in (0, 1):
        own = scope(dice=lambda name: DrawState(np.random.default_rng(0)), index=index)
        assert own.term(text, (), ANYTHING).reads == Reads.ATTRIBUTE


def test_the_uses_of_a_large_parameter_are_counted_together(monkeypatch):
    monkeypatch.setattr("sojourn.limits.LIVE_TERMS_IN_ALL", 1_000)
    for text in ("large", "job.a in many", "discrete([job.a, 2], [0.5, 0.5])"):
        with pytest.raises(InputError, match="1,000 parts in all"):
            term(f"[{f'{text}, ' * 300}]", large="job.a + job.b + job.c", many="[1, 2, 3]")


def test_parameters_can_not_build_a_term_without_bound():
    doubling = {f"p{n}": f"p{n + 1} + p{n + 1}" for n in range(40)} | {"p40": "job.size"}
    with pytest.raises(InputError, match="at most 10,000 parts"):
        term("p0", **doubling)
    with pytest.raises(InputError, match="at most 10,000 parts"):
        term("triangular(" * 30 + "job.size" + ", 5, 9)" * 30)
    with pytest.raises(InputError, match="at most 10,000"):
        term(f"job.size in {list(range(20_000))}")
