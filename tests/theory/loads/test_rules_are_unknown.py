"""No load, verdict or exact value is given that a rule could make false."""

import pytest
from ruled import RULED

import sojourn
from sojourn.model.planning.validation import validate
from sojourn.studies.check.page import CheckPage
from sojourn.theory.loads.one_day import opening_loads
from support import model

LINE = """
variables: {n: 1}
pools: {P: %(pool)s}
sources: {In: {rate: %(rate)s, to: A, %(source)s}}
stations:
  A: {service: exponential(mean=0.5), to: B}
  B: {service: %(service)s, %(b)s}
  C: {service: exponential(mean=0.25)}
%(top)s
"""
PLAIN = {"pool": 1, "rate": 1, "source": "", "service": "exponential(mean=2)", "b": "", "top": ""}


def line(**keys):
    keys = PLAIN | keys
    keys["b"] = keys["b"] if "to:" in keys["b"] else f"to: C, {keys['b']}"
    return model(LINE % keys)


def known(network):
    found = opening_loads(validate(network)).loads
    for load in (load for load in found if not load.carried.is_known):
        assert load.verdict == "unknown" and not load.offered.is_known
    return {load.name for load in found if load.carried.is_known and load.kind == "station"}


@pytest.mark.parametrize("source", ["", "until: 100"])
@pytest.mark.parametrize(
    "keys",
    [
        {"service": "2 / n"},
        {"b": "speed: 4 * n"},
        {"b": "servers: 3 * n"},
        {"b": "servers: {X: {count: n}, Y: }"},
        {"b": "start_if: n"},
        {"b": "patience: n"},
        {"b": "unavailable: n"},
        {"b": "servers: 2, uses: P", "pool": "n"},
        {"b": "to: [{if: n, to: lost}, {to: C}]"},
    ],
)
def test_a_rule_hides_its_own_load_and_those_after_it(keys, source):
    assert known(line(source=source, **keys)) == {"A"}


@pytest.mark.parametrize("source", ["", "until: 100", "limit: 100"])
def test_a_rule_for_the_rate_hides_every_load(source):
    assert known(line(rate="n", source=source)) == set()


@pytest.mark.parametrize(
    "keys",
    [
        {"b": "discipline: least(job.age)"},
        {"b": "target_wait: n, assign: {n: n + 1}"},
        {"top": "controls: [{every: 1, assign: {n: B.jobs}}]"},
        {"top": "measures: {m: {over_time: B.jobs > n}}"},
    ],
)
def test_what_cannot_change_the_work_leaves_an_overload_certain(keys):
    load = opening_loads(validate(line(**keys))).loads[1]
    assert (load.name, load.carried.low, load.verdict) == ("B", 2, "overloaded")


def test_a_fixed_share_of_lost_jobs_is_allowed_for():
    loads = opening_loads(validate(line(service=0.5, b="to: {C: 0.4, lost: 0.6}"))).loads
    assert loads[2].carried.low == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("b", "key"),
    [
        ("speed: 2 * n", "speed"),
        ("start_if: n", "start_if"),
        ("servers: n", "servers"),
        ("priority: n", "priority"),
        ("patience: n", "patience"),
        ("target_wait: n", "target_wait"),
        ("unavailable: n", "unavailable"),
        ("pick: least(server.idle_for)", "pick"),
        ("discipline: least(job.age)", "discipline"),
        ("to: [{if: n, to: exit}, {to: C}]", "to"),
        ("to: {C: 0.5, lost: 0.5}", "to"),
    ],
)
def test_solve_refuses_a_rule_and_names_it(b, key):
    network = line(service="exponential(mean=0.5)", b=b)
    network.pools = {}
    with pytest.raises(sojourn.NoExactMethodError, match=rf"stations\.B\.{key}"):
        sojourn.solve(network)


def test_solve_is_not_put_off_by_what_only_watches():
    top = "measures: {m: {over_time: n}}\ncontrols: [{every: 1, assign: {n: A.jobs}}]"
    network = line(service="exponential(mean=0.5)", b="assign: {n: 2}", top=top)
    network.pools = {}
    assert sojourn.solve(network)["B.jobs"].value == pytest.approx(1)


def test_check_puts_rules_in_words_and_says_why_it_has_no_loads():
    blocks = list(CheckPage(validate(model(RULED))).brief())
    assert "Rules bear on the load at Shop, Fleet and Crew, so only a run can tell it." in blocks
    for words in (
        "if Shop.waiting + Shop[rush].jobs >= limit: lost",
        "if job.visits < 2: Fleet, as class rush",
        "service: job.size * uniform(1, 3)   (worked out as service starts)",
        "2. Each time that Shop.waiting > 6 turns true: set pods = 4",
        "system.queued: the mean of job.waited, over jobs as they leave Shop",
    ):
        assert words in blocks[0].text
