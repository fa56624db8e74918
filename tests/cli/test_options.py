"""Options mean the same in every command that takes them."""

from pathlib import Path

import pytest
import typer
from formats.jmt.builder import one_queue, write
from typer.core import TyperOption

from sojourn.cli.main import app
from support import command

QUESTIONS = {
    "run": [],
    "trace": [],
    "sweep": ["--vary", "tellers=3,4"],
    "compare": ["branch.yaml"],
    "optimize": ["--vary", "tellers=3,4", "--minimize", "tellers"],
    "staff": ["--station", "Tellers", "--every", 60, "--require", "wait<=5"],
}


@pytest.fixture(autouse=True)
def _beside_an_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command("new")


@pytest.mark.parametrize("name", QUESTIONS)
@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("null", "--set run.until=null"),
        ("[1", "the value '[1': this is not valid YAML"),
        ("", "can't be read"),
    ],
)
def test_a_run_setting_is_read_alike_by_each_command(name, value, words):
    outcome = command(name, "branch.yaml", *QUESTIONS[name], "--until", value)
    assert outcome.status == 2 and words in outcome.err


COMMANDS = typer.main.get_command(app).commands
SINGLE_OPTIONS = [
    (name, option.opts)
    for name, each in COMMANDS.items()
    for option in each.params
    if isinstance(option, TyperOption) and not option.is_flag and not option.multiple
]


@pytest.mark.parametrize(
    ("name", "spellings"), SINGLE_OPTIONS, ids=lambda own: own if type(own) is str else own[0]
)
def test_no_command_drops_a_repeated_option(name, spellings):
    needed = ["a.yaml", "--vary", "a=1"] if name in ("sweep", "optimize") else ["a.yaml"]
    outcome = command(name, spellings[-1], 1, *needed, f"{spellings[0]}=2")
    assert (outcome.status, outcome.out) == (2, "")
    assert f"{spellings[0]}: it takes one value, but was given '1' and '2'" in outcome.err


def test_each_station_that_is_named_is_staffed():
    Path("two.yaml").write_text("""
        time_unit: min
        sources: {In: {rate: 1, until: 120, to: A}}
        stations:
          A: {servers: 9, service: 2, to: B}
          B: {servers: 9, service: 2}
    """)
    stations = "--station", "A", "--station", "B"
    question = "--every", 60, "--require", "wait<=1", "--replications", 10, "--jobs", 1
    data = command("staff", "two.yaml", *stations, *question, "--json").json
    assert [team["name"] for team in data["teams"]] == ["A", "B"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run --seed 1 --set run.seed=2", "--seed: it is also set or varied as run.seed"),
        ("run --percentile 80 --set run.percentiles=70", "--percentile: it is also set"),
        (
            "optimize --vary run.until=9,10 --until 5 --minimize tellers",
            "--until: it is also set or varied",
        ),
        ("run --set tellers=2 --set tellers=3", "'tellers' is given twice"),
        ("check --set Tellers.servers=2 --set stations.Tellers.servers=3", "would undo"),
        ("run --set run.stop.time=5 --set run.stop=null", "would undo"),
        ("compare branch.yaml --set tellers=2 --set parameters.tellers=3", "would undo"),
        ("optimize --set parameters.tellers=2 --vary tellers=3,4 --minimize tellers", "would undo"),
    ],
)
def test_one_thing_said_in_two_ways_is_refused(line, words):
    outcome = command(*line.split(), "branch.yaml")
    assert outcome.status == 2 and words in outcome.err


def test_an_option_is_not_taken_for_a_missing_value():
    outcome = command("run", "branch.yaml", "--csv", "--json")
    assert (
        outcome.status == 2
        and "--csv: it needs a value" in outcome.err
        and not Path("--json").exists()
    )


def test_a_repeat_that_loses_nothing_is_accepted():
    twice = (
        "--seed",
        7,
        "--json",
        "--replications",
        2,
        "--seed",
        7,
        "--json",
        "--percentile",
        70,
        "--percentile",
        80,
    )
    data = command("run", "branch.yaml", *twice, "--set", "run.until=null", "--until", 60).json
    assert data["seed"] == 7 and {"Tellers.wait_p70", "Tellers.wait_p80"} <= set(data["estimates"])


class TestReplicationsOfAJmtFile:
    @pytest.fixture(autouse=True)
    def _file_with_a_precision(self, tmp_path):
        write(tmp_path, one_queue().add('<measure type="Utilization" precision="0.05"/>'))

    def ask(self, name, *options):
        return command(
            name, "model.jsimg", *options, "--until", 50, "--replications", 3, "--seed", 1, "--json"
        ).json

    def test_the_count_beats_the_files_precision(self):
        assert self.ask("run")["replications"] == 3
        assert [
            point["replications"]
            for point in self.ask("sweep", "--vary", "Q.servers=1,2")["points"]
        ] == [3, 3]
        assert self.ask("compare", "model.jsimg")["replications"] == 3

    def test_it_does_so_in_steady_state_too(self):
        assert (
            command("run", "model.jsimg", "--replications", 3, "--jobs", 1, "--json").json[
                "replications"
            ]
            == 3
        )

    @pytest.mark.parametrize("asked", [("--precision", "20%"), ("--set", "run.precision=20%")])
    def test_a_precision_that_is_typed_still_counts(self, asked):
        data = self.ask("run", *asked, "--jobs", 1)
        assert data["replications"] > 3 and data["precision"]["asked"] == 0.2
