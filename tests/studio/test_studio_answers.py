"""What the studio says about a model: its outline, its figures and its playback."""

import json
import threading
from collections import Counter

import pytest

import sojourn
from sojourn.formats.examples import example_names, example_text
from sojourn.statistics.digits import parts
from sojourn.studio.playback import Playback
from sojourn.studio.runs import THREAD_NAME
from support import command, model

BRANCH = example_text("branch")
DESK = """
time_unit: min
sources:
  Door: {rate: 1, to: Desk}
stations:
  Desk:
    service: exponential(mean=%s)
"""


def cells(result):
    return {
        cell["address"]: cell
        for table in result["tables"]
        for row in table["rows"]
        for cell in row["cells"]
        if cell
    }


def test_a_wrong_model_is_still_drawn_and_its_error_is_placed(site):
    answer = site.ask("outline", text=BRANCH.replace("target_wait", "target_wiat"))
    assert (answer["problem"]["line"], answer["problem"]["path"]) == (
        BRANCH.partition("target_wait")[0].count("\n") + 1,
        ["stations", "Tellers", "target_wiat"],
    )
    assert [node["name"] for node in answer["nodes"]] == ["Door", "Tellers", "Advisor"]
    assert {(link["origin"], link["target"], link["label"]) for link in answer["links"]} == {
        ("Door", "Tellers", ""),
        ("Tellers", "Advisor", "15%"),
        ("Tellers", "exit", "85%"),
        ("Advisor", "exit", ""),
    }


@pytest.mark.parametrize(
    "text", ["a: [", "- 1", "stations: 3", "stations: {A: 3}", "parameters: {a: inf, b: nan}"]
)
def test_any_text_gets_a_message(site, text):
    assert site.ask("outline", text=text)["problem"]["cause"]


def test_too_many_nodes_are_refused(site):
    text = "stations:\n" + "".join(f"  S{n}:\n" for n in range(501))
    assert "at most 500 nodes" in site.ask("outline", text=text)["problem"]["cause"]


def test_only_a_change_of_meaning_outdates_the_results(site):
    first = site.ask("outline", text=BRANCH)["fingerprint"]
    assert (
        site.ask("edit", text=BRANCH + "# x\n", edit={"do": "move", "positions": {"Door": [5, 5]}})[
            "fingerprint"
        ]
        == first
    )
    assert (
        site.ask("outline", text=BRANCH.replace("tellers: 3", "tellers: 4"))["fingerprint"] != first
    )
    assert site.ask("outline", text=BRANCH, path="elsewhere/model.yaml")["fingerprint"] != first


def test_sliders_for_counts_move_in_whole_steps(site):
    sliders = site.ask("outline", text=example_text("call-centre"))["sliders"]
    assert {each["name"]: each["whole"] for each in sliders} == {
        "early": True,
        "midday": True,
        "late": True,
        "demand": False,
    }


def test_a_preview_has_the_distributions_own_mean_and_tail(site):
    answer = site.ask(
        "preview",
        value="exponential(rate=r)",
        path="m.yaml",
        parameters=[["r", "1/4"]],
        time_unit="min",
    )
    assert answer["caption"] == "Mean 4 min; 95% are within about 12 min."
    assert site.ask("preview", value="pareto(1, 1)", path="m.yaml")["caption"] == "No finite mean."
    steps = site.ask("preview", value="timetable([1, 4], at=[0, 30], repeat=120)", path="m.yaml")
    assert steps["bars"] == [[0, 0.25, 0.25], [0.25, 1, 1]]


@pytest.mark.parametrize(("extra", "options"), [("", ["--seed", 1]), ("  seed: 0\n", [])])
def test_the_figures_are_those_of_the_command_line(site, extra, options):
    (site.folder / "b.yaml").write_text(BRANCH + extra)
    expected = command("run", site.folder / "b.yaml", "--json", "--jobs", 1, *options).json[
        "estimates"
    ]
    result = site.ask("run", text=BRANCH + extra)["result"]
    for address, figures in result["baseline"]["estimates"].items():
        assert figures == expected[address]
    wait = cells(result)["Tellers.wait"]
    assert (wait["value"], wait["interval"]) == parts(
        sojourn.Estimate(**result["baseline"]["estimates"]["Tellers.wait"])
    )


def test_an_overloaded_model_says_so(site):
    problem = site.ask("run", text=DESK % 1.2)["problem"]
    assert "overloaded: its load is 1.2" in problem["cause"] and problem["path"] == [
        "stations",
        "Desk",
    ]
    assert "Desk is overloaded" in " ".join(
        site.ask("run", text=DESK % 1.2 + "run: {until: 50}")["result"]["warnings"]
    )


def test_a_long_run_reports_progress_and_ends_when_the_page_stops_listening(site):
    with site.post("run", text=DESK % 0.5 + "run: {until: 1e12, replications: 7}") as response:
        while json.loads(response.readline())["progress"]["total"] != 7:
            pass
        (thread,) = [thread for thread in threading.enumerate() if thread.name == THREAD_NAME]
    thread.join(20)
    assert not thread.is_alive()


def film(network):
    playback = Playback(sojourn.changed(network, {"run.seed": 1}))
    frames, has_ended = [playback.opening], False
    while frames[-1]["time"] == 0 and not has_ended:  # a backlog takes many events to come in
        more = playback.more()
        frames, has_ended = frames + more["frames"], more["ended"]
    return playback, frames


def states_after(frames):
    return {state["name"]: state for frame in frames for state in frame["states"]}


@pytest.mark.parametrize("name", example_names())
def test_the_playback_is_the_engines_own_state(name):
    _, frames = film(sojourn.example(name))
    simulation = sojourn.Simulation(sojourn.example(name), seed=1)
    for count in range(2, len(frames), 7):
        if frames[count]["time"] > frames[count - 1]["time"]:
            simulation.run((frames[count - 1]["time"] + frames[count]["time"]) / 2)
            for node, state in states_after(frames[:count]).items():
                live = simulation[node]
                assert (state["waiting"], state["busy"], state["blocked"]) == (
                    live.waiting,
                    live.busy + live.setting_up,
                    live.blocked,
                )
                if each := state.get("servers"):
                    kinds = Counter(server["state"] for server in each)
                    assert all(kinds[kind] == state[kind] for kind in ("busy", "blocked", "idle"))
                assert state.get("departures", live.departures) == live.departures
    assert simulation.clock > 0


def test_the_playback_shows_blocking_shifts_and_losses():
    _, frames = film(
        model("""
        sources:
          Door: {times: [1, 1, 1], to: A}
        stations:
          A: {servers: "timetable([2, 1], every=20)", capacity: 2, service: 1, to: B}
          B: {capacity: 1, when_full: block, service: 15}
        """)
    )
    assert states_after(frame for frame in frames if frame["time"] <= 2)["A"] == {
        "name": "A",
        "waiting": 0,
        "busy": 0,
        "away": 0,
        "blocked": 1,
        "idle": 1,
        "off": 0,
        "servers": [{"name": "A", "state": "idle"}, {"name": "B", "state": "blocked"}],
    }
    assert (states_after(frames)["A"]["idle"], states_after(frames)["A"]["off"]) == (1, 1)
    moves = Counter(move for frame in frames for move in frame["moves"])
    assert moves == {("Door", "A"): 3, ("A", None): 1, ("A", "B"): 2, ("B", "exit"): 2}


def test_the_playback_follows_the_parts_of_a_fork():
    _, frames = film(
        model("""
        sources:
          Door: {times: [1], to: [A, B], choose: all}
        stations:
          A: {service: 1, to: Meet}
          B: {service: 2, to: Meet}
        joins:
          Meet:
        """)
    )
    moves = [move for frame in frames for move in frame["moves"]]
    assert moves == [("Door", "A"), ("Door", "B"), ("A", "Meet"), ("B", "Meet"), ("Meet", "exit")]
