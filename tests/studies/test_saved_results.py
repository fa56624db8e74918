"""`sojourn report`, and the paths that reports go to."""

import contextlib
import html
import json
import random
import re
import shlex
import subprocess
import sys

import pytest

from reports import COMMANDS, MODEL, STEADY, made, on_one_core, write_log
from sojourn import InputError
from sojourn.render.page import Facts, Listing
from sojourn.studies.saved_results import page_of
from support import command


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.yaml").write_text(json.dumps(MODEL))


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_saved_result_gives_the_same_report(kind, tmp_path):
    # PowerShell writes UTF-16 when output is sent to a file.
    (tmp_path / "result.json").write_text(
        made(kind).text, encoding="utf-16" if kind == "run" else "utf-8"
    )
    assert command("report", "result.json").out == "Wrote result.html.\n"
    assert command("report", "result.json").status == 0
    is_same = (tmp_path / "result.html").read_text(encoding="utf-8") == made(kind).html
    assert is_same


def figures(data):
    parts = data.get("points") or data.get("scenarios") or [data]
    keys = "estimates", "differences", "settings", "comparison", "stations"
    if data["kind"] == "staff":
        keys = "intervals", "shifts"
    return [{key: part[key] for key in keys if key in part} for part in parts]


def repeated(data, folder):
    blocks = page_of(data).sections()[-1].blocks
    for listing in (block for block in blocks if isinstance(block, Listing)):
        (folder / listing.download).write_text(listing.text)
    facts = dict(next(block for block in blocks if isinstance(block, Facts)).pairs)
    name, *words = shlex.split(facts["Command"])[1:]
    return command(name, *words, "--json", *on_one_core(name)).json


@pytest.mark.parametrize("kind", COMMANDS)
def test_the_model_and_command_in_a_report_repeat_it(kind, tmp_path):
    write_log(tmp_path / "log.csv")
    data = made(kind).data | ({"log_file": "log.csv"} if kind == "fit" else {})  # it has moved
    assert figures(repeated(data, tmp_path)) == figures(data)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("optimize", ["--precision", "20%", "--until", 60, "--confidence", "80%", "--seed", 2]),
        (
            "staff",
            [
                "--shift",
                "1h",
                "--shift",
                "2h at 09:00",
                "--min-servers",
                4,
                "--max-servers",
                9,
                "--seed",
                2,
            ],
        ),
        (
            "fit",
            [
                "--where",
                "arrival>100",
                "--servers",
                1,
                "--station",
                "none",
                "--every",
                "2h",
                "--seed",
                2,
            ],
        ),
    ],
)
def test_the_command_in_a_report_keeps_the_options(kind, options, tmp_path):
    write_log(tmp_path / "log.csv")
    data = command(kind, *COMMANDS[kind], *options, "--json", "--jobs", 1).json
    assert figures(repeated(data, tmp_path)) == figures(data) != figures(made(kind).data)


@pytest.mark.parametrize("kind", [kind for kind in COMMANDS if kind != "fit"])
def test_a_model_without_a_name_is_called_after_its_file(kind, tmp_path):
    file, keys = COMMANDS[kind][0], STEADY if kind == "solve" else MODEL
    (tmp_path / file).write_text(json.dumps(keys | {"name": None}))
    assert page_of(command(kind, *COMMANDS[kind], "--json", *on_one_core(kind)).json).title == file


def test_a_report_changes_nothing_else_that_a_run_gives(tmp_path):
    plain = command("run", "model.yaml", "--jobs", 1, "--csv", "plain.csv")
    reported = command(
        "run", "model.yaml", "--jobs", 1, "--csv", "reported.csv", "--report", "report.html"
    )
    assert re.sub(r"in [\d.]+ s", "", plain.out) == re.sub(r"in [\d.]+ s", "", reported.out)
    assert (tmp_path / "plain.csv").read_text() == (tmp_path / "reported.csv").read_text()


def test_a_result_without_intervals_says_how_to_get_them(tmp_path):
    (tmp_path / "result.json").write_text(command("run", "model.yaml", "--jobs", 1, "--json").out)
    assert command("report", "result.json", "-o", "other.html").status == 0
    assert "run the model with --report or --every" in html.unescape(
        (tmp_path / "other.html").read_text("utf-8")
    )


def test_a_run_without_a_report_imports_nothing_for_one():
    script = "import sys; from sojourn.cli.main import execute; "
    script += "execute(['run', 'model.yaml']); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "sojourn.studies.run.search" in modules
    assert not [
        name
        for name in modules
        if re.match(r"plotly|jinja2|sojourn\.(render\.html|studies\.saved)", name)
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--report", "missing/report.html"], "can't be written"),
        (["--report", "model.yaml"], "must end in .html"),
        (["--report", "both.html", "--csv", "both.html"], "given twice"),
    ],
)
def test_a_bad_path_is_refused_before_the_run(options, cause, monkeypatch, tmp_path):
    monkeypatch.setattr("sojourn.studies.run.search.run", lambda *_, **__: pytest.fail("it ran"))
    outcome = command("run", "model.yaml", *options)
    assert outcome.status == 2 and cause in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["model.yaml"]


def edited(**changes):
    return lambda text: json.dumps(json.loads(text) | changes)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:5000], "cut short or damaged at line 1"),
        (lambda text: "", "it is empty"),
        (lambda text: "Branch office\n200 replications", "not a result in JSON"),
        (lambda text: "[" * 100_000, "not a result in JSON"),
        (lambda text: '{"name": "a package"}', "not a result of Sojourn's"),
        (edited(model=json.loads('{"a":' * 400 + "1" + "}" * 400)), "nested far deeper"),
        (edited(format=2), "needs a newer Sojourn"),
        (edited(kind="forecast"), "came from 'forecast'"),
        (edited(replications="many"), "replications: it should be a valid integer"),
        (
            edited(estimates={"system.jobs": {"value": 9, "low": 1, "high": 2}}),
            "outside its own interval",
        ),
        (edited(estimates={"system.jobs": {"value": float("nan")}}), "estimates.system.jobs.value"),
        (edited(subjects={}), "belongs to none of the subjects"),
    ],
)
def test_a_spoiled_result_gets_its_cause_and_leaves_the_old_report(spoil, cause, tmp_path):
    (tmp_path / "result.json").write_text(spoil(made("run").text))
    (tmp_path / "result.html").write_text("old")
    outcome = command("report", "result.json", "-o", "result.html")
    assert (
        outcome.status == 2
        and outcome.err.startswith("sojourn: result.json: ")
        and cause in outcome.err
    )
    assert (tmp_path / "result.html").read_text() == "old"


def places(data, path=()):
    items = (
        data.items()
        if isinstance(data, dict)
        else list(enumerate(data))
        if isinstance(data, list)
        else ()
    )
    for key, value in list(items)[: 3 if path and len(items) > 12 else None]:
        yield data, key
        yield from places(value, (*path, key))


@pytest.mark.parametrize("kind", COMMANDS)
def test_an_edit_anywhere_gives_a_page_or_a_message(kind, edits=40):
    rng, data, pages = random.Random(1), made(kind).data, 0
    spots = list(places(data))
    for _ in range(edits):
        owner, key = rng.choice(spots)
        before, owner[key] = (
            owner[key],
            rng.choice([None, 0, -1, 1e99, 1e-300, "", "x", [], {}, True]),
        )
        with contextlib.suppress(InputError):
            page = page_of(data)
            shown = page.findings(), page.warnings(), page.tiles(), page.sections(), page.summary()
            pages += bool(page.answer() and list(map(list, shown)))
        owner[key] = before
    assert 0 < pages < edits
