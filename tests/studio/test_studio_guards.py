"""Who may talk to the studio, and which files it will touch."""

import json
import os
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from sojourn.formats.examples import example_text
from support import command, posix_only

BRANCH = example_text("branch")
REPLAY = """
sources:
  Door: {rate: 1, limit: 3, to: Desk}
stations:
  Desk:
    service: empirical(file="%s")
"""
JMVA = """<model><parameters>
<classes number="1"><closedclass name="Users" population="2"/></classes>
<stations number="1"><listation name="CPU" servers="1">
<servicetimes><servicetime customerclass="Users">2</servicetime></servicetimes>
<visits><visit customerclass="Users">1</visit></visits>
</listation></stations></parameters></model>
"""


def cause(answer):
    return answer["problem"]["cause"]


def test_it_listens_on_loopback_with_a_strict_policy(site):
    assert site.studio.server.socket.getsockname()[0] == "127.0.0.1"
    response = site.send("GET", site.url.path, Origin=None)
    assert response.status == 200
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy and "*" not in policy
    assert response.headers["Access-Control-Allow-Origin"] is None


@pytest.mark.parametrize("token", ["", "/wrong", "/%C3%A9", "/{short}", "/{token}x", "/x/{token}"])
def test_every_route_needs_the_token(site, token):
    own = site.url.path.strip("/")
    for rule in site.studio.server.app.url_map.iter_rules():
        path = token.format(token=own, short=own[:-1]) + rule.rule.removeprefix(f"/{own}")
        response = site.send(
            "POST" if "POST" in rule.methods else "GET", path.replace("<path:name>", "icon.svg"), {}
        )
        assert response.status == 403, path
        assert own not in response.read().decode()


@pytest.mark.parametrize(
    "host", ["elsewhere.test:{port}", "127.0.0.1", "127.0.0.1:1", "localhost.test:{port}"]
)
def test_another_host_name_is_refused(site, host):
    assert (
        site.send("GET", site.url.path, Host=host.format(port=site.url.port), Origin=None).status
        == 403
    )


@pytest.mark.parametrize("origin", [None, "null", "http://elsewhere.test", "http://127.0.0.1:1"])
def test_another_page_is_refused(site, origin):
    assert (
        site.send("POST", f"{site.url.path}api/save", {"text": BRANCH}, Origin=origin).status == 403
    )
    assert not list(site.folder.iterdir())


def test_a_malformed_request_is_refused(site):
    assert site.post("edit", text=BRANCH, edit={"do": "set", "path": []}).status == 400
    assert site.send("GET", f"{site.url.path}static/../app.py").status == 404


@pytest.fixture
def outside(site):
    """A folder beside the studio's, whose name starts the same, and links to it from inside."""
    folder = site.folder.with_name("models-private")
    folder.mkdir()
    (folder / "secret.yaml").write_text(BRANCH)
    (folder / "secret.csv").write_text("17\n")
    (site.folder / "door").symlink_to(folder)
    (site.folder / "loop").symlink_to("loop")
    for name in ("secret.yaml", "secret.csv", "new.yaml"):
        (site.folder / name).symlink_to(folder / name)
    return folder


WAYS_OUT = [
    "../models-private/",
    "{outside}/",
    "door/",
    "",
    "missing/../../models-private/",
    "loop/../door/",
]


@pytest.mark.parametrize("way", WAYS_OUT)
@posix_only
def test_no_model_outside_the_folder_is_read_or_written(site, outside, way):
    way = way.format(outside=outside)
    assert "is outside" in cause(site.ask("open", name=f"{way}secret.yaml"))
    for name in ("secret.yaml", "new.yaml"):
        assert "is outside" in cause(site.ask("save", path=way + name, text="name: x\n"))
    assert sorted(path.name for path in outside.iterdir()) == ["secret.csv", "secret.yaml"]
    assert (outside / "secret.yaml").read_text() == BRANCH


@pytest.mark.parametrize("way", WAYS_OUT)
@posix_only
def test_no_data_file_outside_the_folder_is_read(site, outside, way):
    file = way.format(outside=outside) + "secret.csv"
    for route in ("outline", "run", "watch"):
        answer = site.ask(route, text=REPLAY % file)
        assert "is outside" in cause(answer) and answer["problem"]["line"] == 6
    assert site.ask("preview", value=f'empirical(file="{file}")', path="model.yaml") == {}


@posix_only
def test_a_draft_cannot_claim_to_lie_outside(site, outside):
    assert "is outside" in cause(
        site.ask("run", text=REPLAY % "secret.csv", path="door/model.yaml")
    )
    assert not any(name.startswith("door") for name in site.ask("files")["files"])


def test_data_files_inside_the_folder_are_found_from_the_model(site):
    (site.folder / "week").mkdir()
    (site.folder / "times.csv").write_text("17\n")
    assert (
        site.ask("outline", text=REPLAY % "../times.csv", path="week/model.yaml")["problem"] is None
    )
    assert (
        site.ask("preview", value='empirical(file="../times.csv")', path="week/model.yaml")["mean"]
        == 17
    )


@posix_only
def test_only_models_are_opened_and_saved(site):
    (site.folder / "notes.txt").write_text("private")
    (site.folder / "notes.yaml").symlink_to("notes.txt")
    os.mkfifo(site.folder / "pipe.yaml")
    for name in ("notes.txt", "notes.yaml", "pipe.yaml", "a\0.yaml", "x" * 300 + ".yaml"):
        assert site.post("open", name=name).status == 422
        assert site.post("save", path=name, text=BRANCH).status == 422
    assert (site.folder / "notes.txt").read_text() == "private"


def test_a_file_that_changed_on_disk_is_replaced_only_on_request(site):
    file = site.folder / "branch.yaml"
    file.write_text(BRANCH)
    assert "already exists" in cause(site.ask("save", path="branch.yaml", text="name: new\n"))
    draft = site.ask("open", name="branch.yaml") | {"text": "name: mine\n"}
    file.write_text("name: theirs\n")
    refusal = site.ask("save", **draft)
    assert "changed on disk" in cause(refusal) and file.read_text() == "name: theirs\n"
    saved = site.ask("save", **draft | {"version": refusal["version"]})
    assert file.read_text() == "name: mine\n"
    assert site.post("save", **draft | saved).status == 200


def test_a_jmt_file_becomes_a_new_yaml_file(site):
    (site.folder / "cpu.jmva").write_text(JMVA)
    draft = site.ask("open", name="cpu.jmva")
    assert (draft["path"], draft["version"]) == ("cpu.yaml", None)
    assert [node["name"] for node in site.ask("outline", **draft)["nodes"]] == ["CPU"]
    assert "must end in .yaml" in cause(site.ask("save", **draft | {"path": "cpu.jmva"}))
    assert (site.folder / "cpu.jmva").read_text() == JMVA


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_windows_opens_and_keeps_its_line_ends(site, encoding):
    text = BRANCH.replace("Branch office", "Büro")
    (site.folder / "b.yaml").write_text(text, encoding, newline="\r\n")
    draft = site.ask("open", name="b.yaml")
    assert draft["text"] == text
    site.ask("save", **draft)
    assert (site.folder / "b.yaml").read_bytes() == text.replace("\n", "\r\n").encode()


@posix_only
def test_the_command_refuses_what_it_cannot_serve(site, outside, monkeypatch):
    monkeypatch.chdir(site.folder)
    for arguments, words in [
        ([outside / "secret.yaml"], "is outside"),
        (["missing.yaml"], "there is no file"),
        (["--port", site.url.port], "is taken"),
    ]:
        outcome = command("studio", "--no-browser", *arguments)
        assert outcome.status == 2 and words in outcome.err


@posix_only
def test_the_command_prints_an_address_that_works_and_stops_cleanly(tmp_path):
    Path(tmp_path, "branch.yaml").write_text(BRANCH)
    arguments = [sys.executable, "-m", "sojourn", "studio", "branch.yaml", "--no-browser"]
    # A test runner that was started in the background passes on an ignored Ctrl-C.
    options = {
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        "cwd": tmp_path,
        "text": True,
    }
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
    ) as process:
        try:
            address = process.stdout.readline().split()[-1]
            assert (
                b"Sojourn studio"
                in urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address).read()
            )
        finally:
            process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[1] == ""


def test_half_an_emoji_is_refused_when_saving(site):
    answer = site.ask("save", text="format: 1\nname: \ud83d\n", path="half.yaml")
    assert "line 2 has half of a character" in answer["problem"]["cause"]


def test_each_tab_has_its_own_long_jobs(site):
    def asked(tab, route, **body):
        with site.send("POST", f"{site.url.path}api/{route}", body, **{"Studio-Tab": tab}) as reply:
            return json.load(reply)

    text = "sources: {In: {rate: 1, limit: 2}}"
    started = {tab: asked(tab, "studies/start", study="run", text=text)["id"] for tab in "ab"}
    found = {tab: asked(tab, "jobs")["run"] for tab in "ab"}
    assert {tab: job["id"] for tab, job in found.items()} == started
    assert found["a"]["status"] != "cancelled"
