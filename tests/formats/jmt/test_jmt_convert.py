"""Opening JMT's files, converting them, and keeping the layout."""

import pytest
from formats.jmt.builder import (
    Jsim,
    balking,
    burst,
    by_load,
    chances_by_load,
    exp,
    jmva,
    load,
    mmpp2,
    one_queue,
    part,
    server_types,
    setting,
    sharing,
    value,
    write,
)

import sojourn
from sojourn.formats.model_file import from_text, to_text
from sojourn.io.checksums import unsealed
from sojourn.model.planning.validation import validate
from support import command, model, posix_only

SHORT = "--until", 200, "--seed", 3, "--replications", 3, "--jobs", 1, "--json"


def test_convert_writes_tidy_yaml(tmp_path):
    outcome = command(
        "convert", write(tmp_path, one_queue(times=exp(1 / 3.5), servers=3, size=5, at=(200, 40)))
    )
    assert outcome.status == 0
    assert unsealed((tmp_path / "model.yaml").read_text()) == (
        "format: 1\nclasses:\n  A: {}\nsources:\n  In:\n    interarrival: exponential(mean=2)\n   "
        " class: A\n    to: Q\n    position: [10, 20.5]\nstations:\n  Q:\n    servers: 3\n    "
        "service: exponential(mean=3.5)\n    capacity: 5\n    to: exit\n    position: [200, 40]\n"
    )


AWKWARD = (
    Jsim("007", "null")
    .source("Entrée: 1", exp(0.3), " M/G/1 v2.0 ")
    .queue(" M/G/1 v2.0 ", exp(1), "exit")
)


def with_rules():
    """Names that an expression must quote, and names that are its own words."""
    names, odd = ("A", "B b"), 'Say "when"'
    weights = dict(zip(names, (1, 3), strict=True))
    gaps = {"A": mmpp2(0.5, 0.1, 1, 1), "B b": burst([exp(1), exp(2)], [exp(0.1), exp(0.4)], 0.3)}
    route = chances_by_load({1: {"here": 1}, 2: {"here": 0.5, "job": 0.5}})
    file = Jsim(*names, priorities={"B b": 1}).source("1 in", gaps, odd).sink()
    file.queue(
        odd,
        by_load({1: "1/sqrt(n)", 3: "0.5"}),
        ["here", "job"],
        route,
        order="TailStrategyPriority",
        patience=balking({2: 0.5}, True),
    )
    file.queue("here", to="job", **server_types("ALIS", (2, exp(1), exp(2)), (1, exp(3), None)))
    file.queue("job", exp(3), "server", order="LJFStrategy")
    file.queue("server", exp(3), "now", **sharing("GPS", weights))
    return file.queue("now", exp(3), "Sink", order="EDDStrategy", deadlines=[1, 2])


@pytest.mark.parametrize(
    ("file", "address"),
    [
        (AWKWARD.sink("exit").region("#1", ["M/G/1 v2.0"], 2), "M/G/1 v2.0[007].response"),
        (
            jmva({"C": 3}, {"X": ("listation", [1], [3]), "Y": ("delaystation", [2], [0.7])}),
            "X[C].jobs",
        ),
        (with_rules(), 'Say "when"[B b].response'),
    ],
    ids=["jsim", "jmva", "rules"],
)
def test_the_converted_file_gives_the_same_results(tmp_path, file, address):
    path = write(tmp_path, file)
    assert command("convert", path, tmp_path / "out.yaml").status == 0
    direct = command("run", path, *SHORT).json["estimates"]
    assert direct[address]["value"] > 0
    assert command("run", tmp_path / "out.yaml", *SHORT).json["estimates"] == direct


def test_convert_replaces_a_file_only_when_forced(tmp_path):
    path, out = write(tmp_path, one_queue()), tmp_path / "model.yaml"
    out.write_text("mine")
    assert "--force" in command("convert", path).err
    assert out.read_text() == "mine"
    assert command("convert", path, "--force").status == 0
    assert sojourn.load(out) == sojourn.load(path)


@posix_only
def test_nothing_is_written_over_a_jmt_file(tmp_path):
    path = write(tmp_path, one_queue())
    (tmp_path / "link.yaml").symlink_to(path)
    assert command("convert", path, path, "--force").status == 2
    assert command("convert", path, tmp_path / "link.yaml", "--force").status == 2
    with pytest.raises(sojourn.InputError, match=r"\.yaml"):
        sojourn.save(sojourn.load(path), path)
    assert path.read_text("latin-1") == str(one_queue())


def test_a_refused_model_leaves_no_file(tmp_path):
    assert command("convert", write(tmp_path, one_queue(order="TBSStrategy"))).status == 2
    assert not (tmp_path / "model.yaml").exists()


@pytest.mark.parametrize("name", ["model.jsimw", "MODEL.JSIMG"])
def test_suffixes(tmp_path, name):
    assert sojourn.load(write(tmp_path, one_queue(), name)) == load(tmp_path, one_queue())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings_and_line_ends(tmp_path, encoding):
    text = (
        str(one_queue("Größe"))
        .replace("ISO-8859-1", encoding.removesuffix("-sig"))
        .replace("\n", "\r\n")
    )
    (tmp_path / "other.jsimg").write_bytes(text.encode(encoding))
    assert sojourn.load(tmp_path / "other.jsimg") == load(tmp_path, one_queue("Größe"))


def test_other_versions_of_the_format_give_the_same_model(tmp_path):
    types = part("Integer", value("serverTypesNumOfServers", 1), name="serversPerServerType")
    newer = setting("maxRunning", -1) + part(
        "HashMap",
        types,
        part("NoVacationStrategy", name="vacationStrategy"),
        name="advancedFeatures",
        tag="parameter",
    )
    text = str(one_queue(extra=newer))
    variants = [
        text.replace("</archive>", "<results><measure/></results></archive>"),
        text.replace('name="QueuePutStrategy"', 'name="NetStrategy"').replace(
            "jmt.engine.", "moved."
        ),
        text.replace("<refClass>A</refClass>", ""),
        text.replace(
            '<node name="Q">',
            '<node name="Q"><quantumSize><quantaSize>0.0</quantaSize></quantumSize>',
        ),
    ]
    for variant in variants:
        assert load(tmp_path, variant) == load(tmp_path, one_queue())


def test_the_run_is_to_steady_state_unless_the_file_gives_a_length(tmp_path):
    measure = '<measure type="Utilization" precision="0.05"/>'
    endless = load(
        tmp_path, one_queue(settings='maxSamples="1000" maxSimulated="-1.0" seed="7"').add(measure)
    )
    assert validate(endless).is_steady_state
    assert endless.run.written() == {"precision": 0.05, "seed": 7}
    assert load(
        tmp_path, one_queue(settings='maxSimulated="480.0"').add(measure)
    ).run.written() == {"until": 480}


PLACED = """
    sources:
      In: {rate: 1, limit: 20, to: Q, position: [-5, 2.5]}
    stations:
      Q: {service: 0.5, position: [100, 0]}
"""


def test_a_position_is_kept_and_changes_nothing(tmp_path):
    placed, bare = model(PLACED), model(PLACED)
    bare["In"].position = bare["Q"].position = None
    assert from_text(to_text(placed))["In"].position == [-5, 2.5]
    assert dict(sojourn.run(placed, seed=1, jobs=1).items()) == dict(
        sojourn.run(bare, seed=1, jobs=1).items()
    )
    sojourn.save(placed, tmp_path / "placed.yaml")
    assert "position" not in command("check", tmp_path / "placed.yaml").out.partition("\n")[2]


@pytest.mark.parametrize("position", ["5", "[1]", "[1, 2, 3]", "[a, 2]", "[inf, 2]"])
def test_a_position_is_two_numbers(position):
    with pytest.raises(sojourn.InputError, match=r"Q\.position: a position is two numbers"):
        model(PLACED.replace("[100, 0]", position))
