"""Options mean the same in every command that takes them."""

import pytest

from support import command

QUESTIONS = {
    "run": [],
    "trace": [],
    "sweep": ["--vary", "tellers=3,4"],
    "compare": ["branch.yaml"],
    "optimize": ["--vary", "tellers=3,4", "--minimize", "tellers"],
    "staff": ["--station", "Tellers", "--every", 60, "--require", "wait<=5"],
}


@pytest.mark.parametrize("name", QUESTIONS)
@pytest.mark.parametrize(
    ("value", "words"),
    [("null", "--set run.until=null"), ("[1", "the value '[1': this is not valid YAML"), ("", "can't be read")],
)
def test_a_run_setting_is_read_alike_by_each_command(name, value, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command("new")
    outcome = command(name, "branch.yaml", *QUESTIONS[name], "--until", value)
    assert outcome.status == 2 and words in outcome.err
