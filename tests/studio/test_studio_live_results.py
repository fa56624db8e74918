"""The results under the canvas: against a pinned baseline, and through the day."""

import json
import math

import pytest

import sojourn
from sojourn.formats.examples import example_text
from sojourn.statistics.intervals import Estimate
from sojourn.studio.figures import Baseline, figures
from support import model

BRANCH = example_text("branch")
SHORT = BRANCH.replace("replications: 200", "replications: 20")


def against(site, before, after):
    pinned = site.ask("run", text=before)["result"]["baseline"] | {"draft": {"text": before}}
    answer, changes = {}, {}
    with site.post("run", text=after, baseline=pinned) as response:
        for message in map(json.loads, response):
            answer |= message
            changes |= message.get("changes", {})
    return answer, {address: own["verdict"] for address, own in changes.items()}


def test_a_pinned_baseline_gets_the_verdicts_of_compare(site):
    four, five = (BRANCH.replace("tellers: 3", f"tellers: {n}") for n in (4, 5))
    answer, verdicts = against(site, four, five)
    expected = sojourn.compare({"four": model(four), "five": model(five)}, seed=1, jobs=1)
    for address, difference in expected.differences["five"].items():
        assert verdicts[address] == difference.verdict
    assert verdicts["Tellers.wait"] == verdicts["system.response"] == "lower"
    assert set(answer["result"]["baseline"]["estimates"]) <= set(verdicts)


def test_a_cured_loss_and_a_measure_are_set_against_the_baseline(site):
    measured = SHORT + "measures: {line: {over_time: Tellers.waiting}}\n"
    impatient = measured.replace("target_wait: 5", "patience: 1")
    _, verdicts = against(site, impatient, measured)
    assert (verdicts["Tellers.abandon_fraction"], verdicts["system.line"]) == ("lower", "higher")


def test_what_compare_refuses_gets_its_reason_and_no_verdict(site):
    once = BRANCH.replace("replications: 200", "replications: 1")
    answer, verdicts = against(site, once, once.replace("tellers: 3", "tellers: 4"))
    assert not verdicts and "one replication can't tell" in answer["uncompared"]
    answer, verdicts = against(site, SHORT, SHORT.replace("time_unit: min", "time_unit: h"))
    assert not verdicts and not answer["result"]["compared"]


def test_a_figure_with_no_upper_bound_can_be_pinned():
    result = sojourn.run(model(SHORT), seed=1, jobs=1)
    result.estimates["Tellers.wait"] = Estimate(5, 4, math.inf)
    baseline = Baseline(**figures(result)["baseline"], draft={"text": SHORT})
    assert baseline.estimates["Tellers.wait"] == Estimate(5, 4, math.inf)


@pytest.mark.parametrize(
    ("target", "missed"), [(0.8, ["10:00", "11:00", "16:00"]), (0.5, [])], ids=["80%", "50%"]
)
def test_the_call_centre_shows_the_hours_that_miss_the_target(site, target, missed):
    text = example_text("call-centre").replace("level: 80%", f"level: {target}")
    (day,) = site.ask("run", text=text)["day"]
    assert [bar["label"] for bar in day["bars"] if bar["verdict"] == "misses"] == missed
    assert day["finding"].startswith(
        "3 of 12 hours miss the target of 80%" if missed else "no hour misses the target of 50%"
    )
    hourly = sojourn.run(model(text), every=60, seed=1, jobs=1).series["Agents.service_level"]
    heights = [bar["height"] for bar in day["bars"]]
    assert heights == pytest.approx([own.value for own in hourly[:12]], abs=0.02)


def test_with_no_target_the_day_shows_the_wait_and_with_no_timetable_there_is_none(site):
    text = """
    time_unit: min
    sources: {In: {times: [10, 10, 70, 70, 70, 130, 250], to: Desk}}
    stations: {Desk: {service: 6}}
    run: {clock: "09:00"}
    """
    (day,) = site.ask("run", text=text)["day"]
    assert [(bar["label"], bar["text"]) for bar in day["bars"]] == [
        ("09:00", "3.0"),
        ("10:00", "6.0"),
        ("11:00", "0.0"),
        ("12:00", ""),
        ("13:00", "0.0"),
    ]
    assert "day" not in site.ask("run", text=SHORT)


def test_each_class_has_its_own_day_and_the_worst_comes_first(site):
    text = example_text("multi-skill").replace("replications: 200", "replications: 40")
    sales, support = site.ask("run", text=text)["day"]
    assert "‘sales’" in sales["title"] and "‘support’" in support["title"]
    assert "miss the target" in sales["finding"] and support["finding"].startswith("no hour")
    assert [bar["label"] for bar in sales["bars"]] == [bar["label"] for bar in support["bars"]]


def test_a_baseline_whose_data_file_has_changed_gets_no_verdicts(site):
    text = """
    sources: {In: {interarrival: 20, until: 400, to: Desk}}
    stations: {Desk: {service: 'empirical(file="times.csv")'}}
    run: {replications: 10}
    """
    (site.folder / "times.csv").write_text("time\n1\n2\n3\n")
    pinned = site.ask("run", text=text)["result"]["baseline"]
    pinned |= {"draft": {"text": text}, "files": site.ask("outline", text=text)["files"]}
    assert "uncompared" not in site.ask("run", text=text, baseline=pinned)
    (site.folder / "times.csv").write_text("time\n5\n6\n10\n")
    answer = site.ask("run", text=text, baseline=pinned)
    assert "times.csv changed" in answer["uncompared"] and "changes" not in answer


def test_a_wait_keeps_the_unit_of_its_target_whatever_its_size():
    for agents in 1, 3:
        result = sojourn.run(
            model(f"""
            time_unit: min
            sources: {{In: {{times: [0, 0, 0, 0], to: Desk}}}}
            stations: {{Desk: {{servers: {agents}, service: 2, target_wait: 20 s}}}}
            """),
            jobs=1,
        )
        table = figures(result)["tables"][0]
        pairs = zip(table["columns"], table["rows"][0]["cells"], strict=True)
        column, cell = next(pair for pair in pairs if pair[1].get("address") == "Desk.wait")
        assert (column["unit"], cell["value"]) == ("s", {1: "180", 3: "30"}[agents])


def test_a_station_that_no_job_reaches_is_left_to_the_bar_that_has_named_it():
    text = "{job_word: call, sources: {In: {times: [1], to: exit}}, stations: {Desk: {service: 1}}}"
    result = sojourn.run(model(text), jobs=1)
    assert "No call can reach Desk" in result.page().warnings()[0]
    assert figures(result)["warnings"] == []


def test_a_night_with_nobody_takes_the_room_of_one_bar(user):
    user.open("""
    time_unit: min
    sources: {In: {times: [10, 10, 70, 1450, 1450], to: Desk}}
    stations: {Desk: {service: 6}}
    run: {clock: "09:00", every: 60}
    """)
    user.page.locator("#day li").first.wait_for()
    assert user.page.locator("#day .figure").all_inner_texts() == ["3.0", "0.0", "", "3.0"]


def test_a_new_model_is_offered_for_saving_under_its_title(user):
    user.fill("Name", "Pharmacy: St. Mary's")
    user.settle()
    user.press("Save")
    assert user.page.get_by_label("File name").input_value() == "Pharmacy St Mary's.yaml"
