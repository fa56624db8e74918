"""The real command, under caps on memory and CPU.

At each limit it works, and past it one message says why not.
"""

import os
from pathlib import Path

import numpy as np
import pytest
from robustness.effort import cases, slow
from robustness.processes import assert_one_message, capped, forked, linux_only, resource

from sojourn import InputError, limits
from sojourn.model.distributions.base import DrawState
from sojourn.model.distributions.composite import Ceiling, Truncated
from sojourn.model.distributions.families import Normal

pytestmark = linux_only

DESK = "sources:\n  In: {rate: 1, limit: 5, to: Desk}\nstations:\n  Desk:\n    service: 0.5\n"
CHECK = "check", "m.yaml"
RUN = "run", "m.yaml", "--seed", 1, "--replications", 1, "--jobs", 1


def lines(template, count):
    return "".join(template.format(n=n, next=n + 1) + "\n" for n in range(count))


def ones(count):
    return f"[{'1,' * (count - 1)}1]"


def nested(template, depth, core="exponential(mean=1)"):
    before, after = template.split("X")
    return before * depth + core + after * depth


def service(expression):
    return DESK.replace("0.5", expression)


def source(keys):
    return DESK.replace("limit: 5", keys)


def wrapped_by_parameters(depth):
    return (
        service(f"p{depth}")
        + "parameters:\n  p0: uniform(0, 1)\n"
        + lines("  p{next}: clamp(p{n})", depth)
    )


def timetable_in_a_file(steps):
    Path("t.csv").write_text("staff\n" + "1\n" * steps)
    return DESK + '    servers: timetable(file="t.csv", every=1)\n'


def copied_timetable(steps):
    return (
        DESK + f"    servers: timetable({ones(1000)}, every=1)\n    copies: {-(-steps // 1000)}\n"
    )


def class_pairs(pairs):
    """Jobs with no class count as a class."""
    return DESK + f"    copies: {-(-pairs // 100)}\nclasses:\n" + lines("  c{n}:", 99)


def all_to_all(stations, classes):
    mix = ", ".join(f"c{n}: {1 / classes}" for n in range(classes))
    targets = ", ".join(f"S{n}" for n in range(stations))
    source = f"sources:\n  In: {{rate: 1, to: Desk, class: &mix {{{mix}}}}}\n"
    head = f"classes:\n{lines('  c{n}:', classes)}{source}"
    desk = f"stations:\n  Desk: &desk {{service: 1, becomes: *mix, to: [{targets}]}}\n"
    return head + desk + lines("  S{n}: *desk", stations)


def forks(depth):
    stations = lines("  S{n}: {{service: 1, choose: all, to: [S{next}, exit]}}", depth)
    return f"{DESK}    to: S0\n{stations}  S{depth}: {{service: 1}}\n"


def many_jobs(count):
    return service("1").replace("rate: 1, limit: 5", f"interarrival: 0, limit: {count}")


def data_file(content):
    Path("d.csv").write_text(content)
    return service('empirical(file="d.csv", column="c0")')


def columns(count):
    return data_file(",".join(f"c{n}" for n in range(count)) + "\n" + ",".join("1" * count) + "\n")


def sparse(name, size):
    Path(name).touch()
    os.truncate(name, size)


# A limit's name, the model for a size, the command, the words of the refusal, and a size far past
# the limit.
SIZED = [
    (
        "MODEL_BYTES",
        lambda n: (DESK + f"{'#' * 999}\n" * (n // 1000))[:n],
        CHECK,
        "limit of 20 MB",
        50_000_000,
    ),
    (
        "EXPRESSION_CHARACTERS",
        lambda n: service("(1".ljust(n - 1) + ")"),
        CHECK,
        "2,000,000 characters",
        4_000_000,
    ),
    (
        "EXPRESSION_NESTING",
        lambda n: service(nested("sqrt(X)", n, "1")),
        RUN,
        "at most 100 deep",
        200_000,
    ),
    ("EXPRESSION_NESTING", lambda n: service("1+" * n + "1"), RUN, "at most 100 deep", 200_000),
    ("EXPRESSION_NESTING", wrapped_by_parameters, RUN, "at most 100 deep", 5_000),
    (
        "DISTRIBUTION_PARTS",
        lambda n: service(f"hyperexponential({ones(n - 1)}, {[1 / (n - 1)] * (n - 1)})"),
        RUN,
        "at most 1,000 parts",
        20_000,
    ),
    ("NODES", lambda n: DESK + f"    copies: {n}\n", CHECK, "at most 100,000 stations", 10**18),
    ("VISIT_KINDS", class_pairs, CHECK, "500,000 pairs", 10**7),
    ("FORK_NESTING", forks, RUN, "forks can be nested at most 100 deep", 2_000),
    ("SERVERS", lambda n: DESK + f"    servers: {n}\n", RUN, "at most 1,000,000 servers", 10**18),
    (
        "SERVER_NAMES",
        lambda n: DESK + "    servers:\n" + lines("      s{n}:", n),
        CHECK,
        "10,000 servers",
        20_000,
    ),
    (
        "BATCH_SIZE",
        lambda n: source(f"limit: 1e6, batch: {n}"),
        RUN,
        "at most 1,000,000 jobs",
        10**18,
    ),
    (
        "BATCH_SIZE",
        lambda n: DESK + f"    batch: {{max: {n}}}\n",
        RUN,
        "at most 1,000,000 jobs",
        10**18,
    ),
    ("TIMETABLE_STEPS", timetable_in_a_file, CHECK, "at most 1,000,000 steps", 3_000_000),
    ("TIMETABLE_STEPS_IN_ALL", copied_timetable, CHECK, "10,000,000 steps in all", 10**8),
    (
        "INTERVALS",
        lambda n: DESK + f"run: {{until: {n}, every: 1}}\n",
        CHECK,
        "10,000 intervals",
        10**18,
    ),
    (
        "INTERVAL_ROWS",
        lambda n: DESK + f"    copies: 1000\nrun: {{until: {n / 1000}, every: 1}}\n",
        CHECK,
        "at most 2,000,000",
        10**7,
    ),
    ("REPLICATIONS", lambda n: DESK + f"run: {{replications: {n}}}\n", CHECK, "100000000", 10**30),
    (
        "SCENARIOS",
        lambda n: DESK + "scenarios:\n" + lines("  s{n}:", n),
        CHECK,
        "limit is 200",
        5_000,
    ),
    ("DATA_COLUMNS", columns, CHECK, "2,000 columns", 200_000),
]
each_sized = pytest.mark.parametrize(
    ("name", "model", "command", "words", "far"), SIZED, ids=[row[0] for row in SIZED]
)


def attempt(text, command=CHECK):
    Path("m.yaml").write_text(text)
    return forked(*command)


@slow
@each_sized
def test_it_works_at_the_limit(name, model, command, words, far):
    outcome = attempt(model(getattr(limits, name)), command)
    assert (outcome.status, outcome.err) == (0, "")


@each_sized
def test_it_is_refused_past_the_limit(name, model, command, words, far):
    for size in (getattr(limits, name) + 1, far):
        assert_one_message(attempt(model(size), command), 2, words)


RUNAWAYS = {
    "billion laughs": (
        lambda: "a0: &a0 x\n" + lines("a{next}: &a{next} [*a{n}, *a{n}, *a{n}]", 60),
        "aliases expanded",
    ),
    "a long list, aliased": (
        lambda: f"a: &a f({ones(10**5)})\nb: [{'*a, ' * 10**4}]",
        "aliases expanded",
    ),
    "a long word, aliased": (
        lambda: f"a: &a {'x' * 10**5}\nb: [{'*a, ' * 10**4}]",
        "aliases expanded",
    ),
    "values written out": (lambda: f"a: {ones(limits.MODEL_VALUES)}", "2,000,000 values"),
    "nesting at the limit": (
        lambda: "a: " + nested("[X]", limits.MODEL_NESTING, ""),
        "there is no key 'a'",
    ),
    "nesting past it": (
        lambda: "a: " + nested("[X]", limits.MODEL_NESTING + 1, ""),
        "at most 20 deep",
    ),
    "nesting far past it": (lambda: "- " * 10**6, "at most 20 deep"),
    "a tower of powers": (lambda: service("10**10**10"), "at most 1e+18"),
    "a number past the limit": (lambda: service("1.000001e18"), "at most 1e+18"),
    "a product past it": (lambda: service("1e18 * 1e18"), "at most 1e+18"),
    "a scaling past it": (lambda: service("exponential(mean=1)" + " * 1e18" * 30), "at most 1e+18"),
    "a setting past it": (lambda: DESK + "run: {max_jobs: 1e30}\n", "at most 1e+18"),
    "digits that are no number": (lambda: service("1" * 500_000 + "x"), "can't be read"),
    "quotes that never close": (lambda: service("a" + '\\"' * 400_000), "can't be read"),
    "an f-string": (lambda: service('1 + f"' + "{a}" * 500_000 + '"'), "can't be read"),
    "every station to every other": (lambda: all_to_all(400, 400), "1,000,000 moves"),
    "a long route through copies": (
        lambda: (
            source("class: c")
            + f"    copies: 50000\nclasses: {{c: {{route: [{'Desk, ' * 1000}]}}}}\n"
        ),
        "500,000 pairs",
    ),
    "unlimited teams in copies": (
        lambda: (
            DESK + "    copies: 90000\n    servers:\n" + lines("      s{n}: {{count: inf}}", 1000)
        ),
        "1,000,000 servers",
    ),
    "a timetable used everywhere": (
        lambda: (
            DESK
            + lines("  S{n}: {{service: 1, servers: t}}", 2000)
            + f"parameters:\n  t: timetable({ones(50_000)}, every=1)\n"
        ),
        "steps in all",
    ),
    "a drawn batch": (
        lambda: source("limit: 5, batch: ceil(exponential(mean=1e15))"),
        "up to 1,000,000",
    ),
    "truncations in truncations": (
        lambda: service(nested("truncate(X + uniform(0, 1), high=0.7)", 30)),
        "almost no values",
    ),
    "lines of data": (lambda: data_file("c0\n" + "1\n" * limits.DATA_LINES), "10,000,000 lines"),
}
SLOW_RUNAWAYS = (
    "every station to every other",
    "a timetable used everywhere",
    "truncations in truncations",
)


@pytest.mark.parametrize(
    ("model", "words"), cases(RUNAWAYS, lambda name: name not in SLOW_RUNAWAYS)
)
def test_a_runaway_model_is_refused(model, words):
    assert_one_message(attempt(model(), RUN), 2, words)


@pytest.mark.parametrize(
    ("layer", "mean"),
    [
        ("0.5 * clamp(X) + 1", "2"),
        ("exponential(mean=1) + sometimes(0.5, X)", "2"),
        ("ceil(X)", "about 1.6"),
    ],
)
def test_the_work_on_a_distribution_does_not_double_with_each_layer(layer, mean):
    text = service(nested(layer, 32))
    assert f"(mean {mean})" in attempt(text).out
    assert attempt(text, RUN).status == 0


@slow
def test_jobs_alive_just_within_the_limit():
    assert attempt(many_jobs(limits.JOBS_ALIVE - 10), RUN).status == 0


def test_jobs_alive_past_the_limit():
    assert_one_message(attempt(many_jobs(10**18), RUN), 3, "2,000,000 jobs are alive")


def test_running_out_of_memory_is_a_message():
    Path("m.yaml").write_text(many_jobs(10**18) + "run: {max_jobs: 1e18}\n")
    assert_one_message(capped(*RUN, caps={resource.RLIMIT_AS: 600 << 20}), 3, "out of memory")


def test_intervals_in_a_run_with_no_known_end():
    assert_one_message(attempt(DESK + "run: {every: 1e-9}\n", RUN), 3, "10,000 intervals")


@pytest.mark.parametrize(
    ("command", "name", "limit"),
    [
        ("check", "m.jsimg", "MODEL_BYTES"),
        ("fit", "log.csv", "DATA_BYTES"),
        ("report", "r.json", "RESULT_BYTES"),
    ],
)
def test_a_file_past_its_limit_is_not_read(command, name, limit):
    most = getattr(limits, limit)
    for size in (most + 1, 10 * most):
        sparse(name, size)
        assert_one_message(forked(command, name), 2, f"limit of {most // 10**6:,} MB")


def test_a_jmt_file_with_too_many_elements():
    Path("m.jsimg").write_text(f"<sim>{'<a/>' * limits.MODEL_VALUES}</sim>")
    assert_one_message(forked("check", "m.jsimg"), 2, "2,000,000 tags and attributes")


def test_a_path_that_is_too_deep():
    assert_one_message(
        attempt(DESK, [*CHECK, "--set", f"Desk{'.a' * 5000}=1"]), 2, "at most 20 deep"
    )


def test_a_file_with_no_end():
    assert_one_message(forked("check", "/dev/zero"), 2, "limit of 20 MB")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sweep", "--vary", f"Desk.servers=1..{limits.GRID_POINTS + 1}"], "100,000"),
        (["sweep", "--vary", f"Desk.servers=1..{10**17}"], "100,000"),
        (["sweep", "--vary", "Desk.servers=1..9999", "--vary", "In.limit=1..9999"], "100,000"),
        pytest.param(
            [
                "staff",
                "--require",
                "wait<=1",
                "--every",
                1,
                "--until",
                limits.STAFFED_INTERVALS + 1,
            ],
            "2,016",
            marks=slow,
        ),
        (["staff", "--require", "wait<=1", "--every", 1, "--until", 1e15], "intervals"),
        (
            [
                "staff",
                "--require",
                "wait<=1",
                "--every",
                1,
                "--max-servers",
                limits.STAFFED_SERVERS + 1,
            ],
            "65,536",
        ),
    ],
)
def test_a_study_past_its_limit(arguments, words):
    assert_one_message(attempt(source("until: 1e15"), [*arguments, "m.yaml"]), 2, words)


@pytest.mark.parametrize(
    ("header", "row", "count", "options", "words"),
    [
        ("station", "{n},1,s{n}", limits.LOG_STATIONS + 1, [], "200"),
        ("station", "{n},1,s{n}", 100_000, [], "200"),
        ("class", "{n},1,c{n}", limits.LOG_CLASSES + 1, [], "50"),
        ("class", "{n},1,c{n}", 100_000, [], "50"),
        ("note", "{n},1,x", 2000, ["--every", "0.000001"], "1,440"),
        ("note", "{n}000000000,1,x", 100, ["--unit", "min"], "20,000 days"),
    ],
)
def test_a_log_past_its_limit(header, row, count, options, words):
    Path("log.csv").write_text(f"arrival,duration,{header}\n" + lines(row, count))
    assert_one_message(forked("fit", "log.csv", *options), 2, words)
    assert os.listdir() == ["log.csv"]


def test_a_truncation_that_nothing_passes_is_given_up_early():
    dice = DrawState(np.random.default_rng(0))
    with pytest.raises(InputError, match="almost no values"):
        Truncated(Ceiling(Normal(100, 1)), 1, 2).draw(dice, 100_000)
    assert dice.redraws < 100
