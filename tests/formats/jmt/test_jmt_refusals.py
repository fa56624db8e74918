"""What can't be translated exactly is refused, with the node's name and the feature's."""

import random
import re

import pytest
from formats.jmt.builder import (
    NULL,
    SHORTEST,
    Jsim,
    balking,
    branches,
    burst,
    by_load,
    chances,
    chances_by_load,
    combination,
    constant,
    delay_off,
    exp,
    jmva,
    law,
    markov_arrivals,
    mmpp2,
    one_queue,
    part,
    phase_type,
    server_types,
    setting,
    sharing,
    switching,
    switchovers,
    value,
    write,
)

import sojourn
from sojourn.formats.model_file import from_text, to_text
from support import command

BLOCKS = {"size": 1, "full": "BAS blocking"}
RENEGES = {"patience": exp(1, holder="Reneging")}
RANKED = {"priorities": {"B": 1}}


def start(*classes, to="N", gaps=None, route=None, **options):
    routing = {"route": route} if route else {}
    return Jsim(*classes or "A", **options).source("In", gaps or exp(0.1), to, **routing).sink()


def edited(file, old, new):
    assert old in str(file)
    return str(file).replace(old, new, 1)


def limited_fork():
    return start().fork("N", "M", most=3).join("J", "Sink")


def one_type(count, **keys):
    counts = part("Integer", value("count", count), name="serversPerServerType", tag="parameter")
    able = part(
        "Object",
        part("Boolean", value("able", "true")),
        name="serverCompatibilities",
        tag="parameter",
    )
    return one_queue(servers=2, extra=counts + able, **keys)


def with_array(name, entry, **keys):
    return one_queue(extra=Jsim("A").array(name, entry), **keys)


REFUSALS = [
    (start().node("N", "Sink", ("Storage",), ("ServiceTunnel",), ("Linkage",)), "N", "Petri net"),
    (one_queue(server="Quantum"), "Q", "Quantum"),
    (with_array("PSStrategy", part("QBPSStrategy"), server="PSServer"), "Q", "QBPSStrategy"),
    (one_queue(times=law("MMPP2Distr")), "Q", "correlated"),
    (one_queue(times=law("Replayer", fileName="trace.txt")), "Q", "Replayer"),
    (one_queue(times=law("Zipf", alpha=1)), "Q", "Zipf"),
    (one_queue(times=phase_type([1, 0], [[-1, 0.5], [0.5, -1]])), "Q", "earlier phase"),
    (one_queue(times=law("Uniform", max=2, min=1)), "Q", "in that order"),
    (one_queue(times=exp("VAL1")), "Q", "VAL1"),
    (one_queue(times=exp("0,5")), "Q", "0,5"),
    (one_queue(times=exp(0)), "Q", "endless mean"),
    (one_queue(times=part("DisabledServiceTimeStrategy")), "Q", "disabled"),
    (one_queue(order="TBSStrategyPriority"), "Q", "TBSStrategyPriority"),
    (
        one_queue("A", "B", order={"A": "TailStrategy", "B": "HeadStrategy"}),
        "Q",
        "different queue policies",
    ),
    (one_queue(full="BBS blocking"), "Q", "BBS blocking"),
    (
        one_queue("A", "B", size=2, full={"A": "drop", "B": "BAS blocking"}),
        "Q",
        "blocks some classes",
    ),
    (one_queue(size=2, full="waiting queue", order="HeadStrategy"), "Q", "waiting queue"),
    (one_queue(size=1, full="retrial"), "Q", "retrials"),
    (one_queue(patience=part("Jockeying")), "Q", "Jockeying"),
    (one_queue(patience=exp(1, holder="Reneging"), server="PSServer"), "Q", "reneging"),
    (one_queue(extra=setting("maxRunning", 3)), "Q", "maxRunning"),
    (one_queue(extra=setting("setUpTime", 3)), "Q", "setUpTime"),
    (one_type(1), "Q", "serversPerServerType"),
    (one_queue(times=law("Uniform", min=0, max="Infinity")), "Q", "Infinity"),
    (one_queue(**RENEGES).region("R", "Q", 3, drop=False), "Q", "reneging inside the region R"),
    (
        one_queue("A", "B", size=2, full="waiting queue", **RENEGES),
        "Q",
        "reneging with the drop rule",
    ),
    (start().queue("N", exp(1), ["N", "Sink"], **RENEGES), "N", "earlier visit"),
    (
        start("A", "B", gaps={"A": exp(0.1)})
        .queue(
            "N",
            exp(1),
            ["S", "Sink"],
            {"A": chances(S=1), "B": chances(Sink=1)},
            patience={"A": RENEGES["patience"], "B": NULL},
        )
        .switch("S", {"A": {"B": 1}}, "N"),
        "N",
        "earlier visit",
    ),
    (limited_fork().queue("M", exp(1), "J", **RENEGES), "M", "place in the fork N"),
    (limited_fork().queue("M", exp(1), ["J", "Sink"]), "Sink", "place in the fork N"),
    (limited_fork().queue("M", exp(1), "J").region("R", "M", 2), "M", "place in the fork N"),
    (
        limited_fork().fork("M", "X").queue("X", exp(1), "K", size=2).join("K", "J"),
        "X",
        "place in the fork N",
    ),
    (
        one_queue("A", "B").region(
            "R", "Q", 4, drop=False, extra='<classWeight jobClass="A" weight="2"/>'
        ),
        "R",
        "JMT admits one",
    ),
    (one_queue(route=part("PowerOfKRoutingStrategy")), "Q", "PowerOfK"),
    (one_queue(route=part("DisabledRoutingStrategy")), "Q", "nowhere to go"),
    (one_queue(route=chances(Sink=0.9)), "Q", "sum to 0.9"),
    (one_queue(route=chances(In=1)), "Q", "no link"),
    (edited(one_queue(), '<node name="Q">', '<node name="Q" speed="2">'), "Q", "speed"),
    (edited(one_queue(), '<node name="Q">', '<node name="Q"><setUp/>'), "Q", "setUp"),
    (one_queue().add("<breakdowns/>"), "<sim>", "breakdowns"),
    (one_queue().sink("Q "), "Q", "also on line"),
    (str(one_queue()).replace('"Q"', '"system"'), "system", "reserves"),
    (str(one_queue()).replace('"In"', '"Q[A]"'), "Q[A]", "Rename"),
    (
        start("A", "B")
        .queue("N", exp(1), ["X", "Y", "Sink"], order="HeadStrategy")
        .delay("X", part("ZeroServiceTimeStrategy"), "Y")
        .router("Y", "N"),
        "N",
        "just as it picks",
    ),
    (
        start("A", "B")
        .queue("N", exp(1), "M", servers=2, size=2, full="waiting queue")
        .queue("M", exp(1), "Sink", **BLOCKS),
        "N",
        "several classes and servers",
    ),
    (start().fork("N", "M").queue("M", exp(1), "Sink", **BLOCKS), "N", "blocked by M"),
    (
        one_queue(**BLOCKS).add('<measure type="System Response Time"/>'),
        "In",
        "System Response Time",
    ),
    (
        start(gaps=constant(2)).queue("N", constant(1), ["N", "Sink"], **BLOCKS),
        "N",
        "end at the same instant",
    ),
    (one_queue("A", "B", gaps=constant(4)), "Q", "same instant"),
    (start().fork("N", "Sink", table=branches(Sink=(0.5, {1: 1}))), "N", "no tasks"),
    (start().fork("N", ["N", "Sink"]), "N", "come back"),
    (
        start().fork("N", "M").delay("M", exp(1), "Sink").region("R", "NM", 3),
        "N",
        "fork inside the region R",
    ),
    (one_queue().region("R", "Q", 3).region("S", "Q", 2), "S", "overlap"),
    (one_queue(**BLOCKS).region("R", "Q", 3), "In", "border"),
    (
        start(to=["N", "Sink"], route=SHORTEST).queue("N", exp(1), "Sink").region("R", "N", 3),
        "In",
        "shortest-queue",
    ),
    (start("A", closed={"C": (0, "N")}).switch("N", {"A": {"C": 1}}, "Sink"), "N", "closed"),
    (Jsim(closed={"C": (2, "Gone")}).delay("N", exp(1), "N"), "C", "population is 2"),
    (jmva({"C": 3}, {"Disk": ("ldstation", ["1;0;0.7"], [1])}), "Disk", "0 at some loads"),
    (jmva({"C": 3}, {"Disk": ("listation", [1], [0])}), "C", "visits no station"),
    (jmva({"C": 0.1}, {"Disk": ("listation", [1], [2])}, {"C": "Disk"}), "C", "reference station"),
]

BY_LOAD = by_load({1: "1/n"})
ROUTED = chances_by_load({1: {"Sink": 1}, 2: {"X": 1}})
BALKS = {"patience": balking({1: 0.5})}
WEIGHTS = {"A": 1, "B": 2}
TWO_SPEEDS = server_types("ALIS", (1, exp(1)), (1, exp(2)))
SWITCHOVERS = switchovers("AB", {"AB": constant(1)})
FLOWS = [[1, 0], [0, 1]]


def behind_a_fork(times, **options):
    file = start(to="F").fork("F", "N", tasks=2).join("J", "Sink")
    return file.queue("N", times, "J", **options)


REFUSALS += [
    *(
        (one_queue(times=by_load({1: formula})), "Q", feature)
        for formula, feature in {
            "0,5": "'0,5' can't be read",
            "N": "'N' can't be read",
            "2(n)": "'2(n)' can't be read",
            "(n": "'(n' can't be read",
            "__import__('os').getpid()": "function __import__",
            "rand(n)": "function rand",
            "(1-n)%2": "may be negative",
            "1.2.3": "1.2.3",
            "(" * 5000: "shorter",
            "-" * 199 + "n": "nested",
        }.items()
    ),
    (one_queue(times=by_load({})), "Q", "no range"),
    (one_queue(times=by_load({1: "n"}, law("Weibull", alpha=1, r=2))), "Q", "mean for Weibull"),
    (one_queue(gaps=BY_LOAD), "In", "not a service time"),
    (one_queue(times=BY_LOAD, order="SJFStrategy"), "Q", "order by length"),
    (one_queue(times=BY_LOAD, **BLOCKS), "Q", "load-dependent service with blocking"),
    (behind_a_fork(BY_LOAD), "N", "arrive together"),
    (one_queue(gaps=constant(1), times=by_load({1: "n"}, constant(1))), "Q", "the same instant"),
    (one_queue(route=chances_by_load({2: {"Sink": 1}})), "Q", "fewer than 2"),
    (start().switch("N", {}, ["Sink", "X"], ROUTED).router("X", "Sink"), "N", "at a switch"),
    (
        jmva({"C": 1, "D": 2}, {"Disk": ("ldstation", ["1;0.8;0.7", "2;2;1"], [1, 1])}),
        "Disk",
        "another way for each class",
    ),
    (one_queue(**BALKS).region("R", "Q", 3), "Q", "balking inside the region R"),
    (one_queue(**BALKS, size=2, full="retrial", retry=exp(1)), "Q", "with retrials"),
    (start().queue("N", exp(1), ["N", "Sink"], **BALKS), "N", "comes straight back"),
    (limited_fork().queue("M", exp(1), "J", **BALKS), "M", "keeps its place in the fork"),
    (one_queue(gaps=burst([exp(1)] * 2, [exp(1), constant(1)])), "In", "not exponential"),
    (one_queue(gaps=mmpp2(1, 2, 0, 1)), "In", "sigmas"),
    (one_queue(gaps=markov_arrivals([[-2, 0], [0, -1]], FLOWS)), "In", "come to 0"),
    (one_queue(gaps=markov_arrivals([[-1, 0], [0, -1]], FLOWS)), "In", "lead to one another"),
    (one_queue(gaps=mmpp2(1, 2, 1, 1), **BLOCKS), "In", "correlated arrivals"),
    (one_queue(order="EDDStrategy"), "Q", "classSoftDeadlines"),
    (one_queue(order="EDDStrategy", deadlines=[1], **BLOCKS), "Q", "by deadline"),
    (
        one_queue("A", "B", order="LCFSPRStrategyPriority", server="PreemptiveServer", **RANKED),
        "Q",
        "within several priorities",
    ),
    (
        one_queue("A", "B", order="EDFStrategy", deadlines=[1, 2], servers=2),
        "Q",
        "which of several servers",
    ),
    (start().fork("N", "J", most=1, order="SEPTStrategy").join("J", "Sink"), "N", "has none"),
    (one_queue(order="LJFStrategy", **BLOCKS), "Q", "goes by LJF"),
    (
        one_queue("A", "B", times={"A": exp(3), "B": constant(1 / 3)}, order="SEPTStrategy"),
        "Q",
        "only by rounding",
    ),
    (one_queue("A", "B", **sharing({"A": "EPS", "B": "DPS"}, WEIGHTS)), "Q", "different policies"),
    (one_queue("A", "B", **sharing("DPS", {"A": 1, "B": 0})), "Q", "weight of class B"),
    (one_queue("A", "B", servers=2, **sharing("GPS", WEIGHTS)), "Q", "GPS with several servers"),
    (one_queue("A", "B", size=9, **sharing("GPS", WEIGHTS)), "Q", "capacity that can be reached"),
    (one_queue(**TWO_SPEEDS, size=1), "Q", "policy ALIS"),
    (one_queue(order="HeadStrategy", **sharing("EPS", {"A": 1}, 2)), "Q", "not FCFS"),
    (one_queue(**TWO_SPEEDS, server="PSServer"), "Q", "several types"),
    (one_queue(**TWO_SPEEDS | {"servers": 3}), "Q", "comes to 2"),
    (one_queue(**server_types("Luck", (1, exp(1)), (1, exp(2)))), "Q", "Luck"),
    (one_queue("A", "B", **server_types("ALIS", (1, exp(1), None))), "Q", "compatible"),
    (
        one_queue("A", "B", **server_types("Order", (1, exp(1), exp(1)), (2, exp(1), None))),
        "Q",
        "idle while B waits",
    ),
    (
        one_queue("A", "B", extra=server_types("ALIS", (1, exp(1), exp(1)))["extra"] + SWITCHOVERS),
        "Q",
        "no service time after a switchover",
    ),
    (one_queue(servers=2, extra=delay_off("A", exp(1), exp(1))), "Q", "with several servers"),
    (
        one_queue("A", "B", extra=delay_off("AB", {"A": exp(1), "B": exp(2)}, exp(1))),
        "Q",
        "differ by class",
    ),
    (start().fork("N", "Sink", table=combination({2: 1})), "N", "take 2 branches"),
    (start().fork("N", "Sink", table=switching(Sink={"Z": 1})), "N", "class 'Z'"),
    (
        start("A", "B")
        .fork("N", ["X", "M"], table=switching(X={"A": 1}, M={"B": 1}))
        .router("X", "M")
        .queue("M", exp(1), "Sink"),
        "N",
        "by different links",
    ),
]


@pytest.mark.parametrize(
    ("file", "node", "feature"), REFUSALS, ids=[feature for _, _, feature in REFUSALS]
)
def test_refusal(tmp_path, file, node, feature):
    path = write(tmp_path, file)
    outcome = command("check", path)
    message = outcome.err.removeprefix(f"sojourn: {path}")
    assert outcome.status == 2
    assert re.match(r", line \d+: ", message)
    assert node in message
    assert feature in message


MEMORY = '<globalMemoryConstraint maxMemory="8"/><classSize jobClass="A" size="4"/>'
NEAR_MISSES = {
    "no more of a type than maxJobs allows": one_type(3),
    "a shared server ignores its types": one_type(1, server="PSServer"),
    "each round makes new tasks": Jsim(closed={"C": (2, "N")})
    .delay("N", exp(1), "F")
    .fork("F", ["M", "J"])
    .queue("M", exp(1), "J", **RENEGES)
    .join("J", "N", needs=1),
    "a task that retries is not lost": limited_fork().queue(
        "M", exp(1), "J", size=1, full="retrial", retry=exp(1)
    ),
    "the fork has no limit": start()
    .fork("N", "M")
    .queue("M", exp(1), "J", size=2)
    .join("J", "Sink"),
    "the small jobs don't wait": one_queue("A", "B").region(
        "R", "Q", extra=MEMORY + '<dropRules jobClass="A" dropThisClass="false"/>'
    ),
    "limits within limits": one_queue("A", "B").region(
        "R", "Q", 3, drop=False, extra='<classConstraint jobClass="A" maxJobsPerClass="2"/>'
    ),
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_what_is_only_like_a_refused_model_is_accepted(tmp_path, name):
    assert command("check", write(tmp_path, NEAR_MISSES[name])).status == 0


@pytest.mark.parametrize("definition", ['"text"', 'SYSTEM "secret.txt"'])
def test_entities_are_refused(tmp_path, definition):
    (tmp_path / "secret.txt").write_text("hidden")
    text = edited(
        one_queue(), "<archive", f"<!DOCTYPE archive [<!ENTITY e {definition}>]>\n<archive"
    )
    outcome = command("check", write(tmp_path, text.replace("<value>drop", "<value>&e;")))
    assert outcome.status == 2
    assert "entities" in outcome.err
    assert "hidden" not in outcome.err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid XML"),
        ("stations: {}", "not valid XML"),
        (str(one_queue())[:500], "not valid XML"),
        ("<html/>", "starts with <html>"),
        ("<archive>" * 100_000, "nested"),
        ('<?xml version="1.0" encoding="none"?><sim/>', "encoding"),
    ],
    ids=range(6),
)
def test_files_that_are_not_models(tmp_path, text, cause):
    with pytest.raises(sojourn.InputError, match=cause):
        sojourn.load(write(tmp_path, text))


def rich_model():
    file = start(
        "A",
        "B",
        to="F",
        closed={"C": (2, "Think")},
        gaps={"A": exp(0.1), "B": law("Erlang", alpha=1, r=4)},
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


def mutated(text, rng):
    spots = list(re.finditer(r'(?<==")[^"]*(?=")|(?<=>)[^<>\n]+(?=<)', text))
    lines = text.split("\n")
    match rng.randrange(6):
        case 0:
            del lines[rng.randrange(len(lines))]
        case 1:
            lines.insert(rng.randrange(len(lines)), rng.choice(lines))
        case 2:
            at = rng.randrange(len(text))
            return text[:at] + chr(rng.randrange(256)) + text[at + 1 :]
        case kind:
            spot = rng.choice(
                [
                    each
                    for each in spots
                    if kind == 3 or re.fullmatch(r"[-\d.;]+|\w|\w+ion", each[0])
                ]
            )
            odd = [
                "",
                "0",
                "-1",
                "1",
                "2",
                "0.5",
                "1e-320",
                "1e17",
                "1e999",
                "NaN",
                "null",
                "exit",
                "X",
                "F",
                "J",
                "C",
            ]
            return (
                text[: spot.start()] + rng.choice([*odd, rng.choice(spots)[0]]) + text[spot.end() :]
            )
    return "\n".join(lines)


def ruled_model():
    arrivals = markov_arrivals([[-3, 0.1], [0.2, -1]], [[2.5, 0.4], [0.3, 0.5]])
    table = {"A": switching(X={"A": 1, "B": 2}, Y={"B": 1}), "B": combination({1: 0.5, 2: 0.5})}
    file = start("A", "B", to="F", gaps={"A": arrivals, "B": burst([exp(1)] * 2, [exp(2)] * 2)})
    file.fork("F", ["X", "Y"], table=table).join("J", "C")
    file.queue("X", exp(20), "J", extra=SWITCHOVERS, order="EDDStrategy", deadlines=[1, 2])
    file.queue("Y", by_load({1: "1/n", 3: 2}), "J", **BALKS)
    types = server_types("ALIS", (1, exp(5), exp(2)), (2, exp(3), exp(4)))
    return file.queue("C", exp(9), "D", **sharing("GPS", WEIGHTS)).queue("D", to="Sink", **types)


PRODUCT_FORM = jmva(
    {"C": 3, "A": 0.1},
    {"X": ("ldstation", ["1;0.5"] * 2, [2, 0.5]), "F": ("listation", [1, 2], [1, 1])},
)


@pytest.mark.parametrize(
    "original", [str(rich_model()), str(ruled_model()), PRODUCT_FORM], ids=["jsim", "rules", "jmva"]
)
def test_a_damaged_file_gives_a_model_or_a_message(tmp_path, original):
    rng, models, messages = random.Random(1), 0, 0
    for _ in range(400):
        path = write(tmp_path, mutated(original, rng))
        try:
            model = sojourn.load(path)
        except sojourn.SojournError as error:
            assert str(error).startswith(str(path))
            assert str(error).endswith((".", "?"))
            messages += 1
        else:
            models += 1
            assert models % 10 or from_text(to_text(model)) == model
    assert min(models, messages) > 40
