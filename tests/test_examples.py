"""The shipped examples run, agree with their own numbers, and support their guides."""

import functools
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import sojourn
from sojourn.formats.examples import example_names, example_summary, example_text
from sojourn.formats.yaml.reading import parse_yaml
from support import assert_agrees, command

GUIDES = Path(__file__).parent.parent / "docs" / "guides"
GUIDED = [name for name in example_names() if (GUIDES / f"{name}.md").exists()]


@functools.cache
def result(name, every=None, **changes):
    return sojourn.run(sojourn.example(name), seed=1, jobs=1, every=every, set=changes)


def is_below(smaller, larger):
    return smaller.high < larger.low


def is_part_of(part, whole):
    if not isinstance(part, dict):
        return part == whole
    return all(key in whole and is_part_of(value, whole[key]) for key, value in part.items())


@pytest.mark.parametrize("name", example_names())
def test_a_newcomer_can_list_write_check_and_run_it(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert example_text(name).startswith("# ")
    assert re.search(
        rf"^{name} +{re.escape(example_summary(name))}$", command("new", "--list").out, re.MULTILINE
    )
    assert command("new", name).status == 0
    assert command("check", f"{name}.yaml").status == 0
    estimates = command("run", f"{name}.yaml", "--seed", 1, "--replications", 2, "--json").json[
        "estimates"
    ]
    assert estimates["system.throughput"]["value"] > 0


@pytest.mark.parametrize("name", GUIDED)
def test_it_gives_useful_intervals_and_no_warning(name):
    expected = ["sheds_load"] if name == "waiting-list" else []  # which its guide explains
    assert [note.kind for note in result(name).notes if note.kind != "method"] == expected
    for address in ("system.response", "system.jobs", "system.throughput"):
        assert result(name)[address].half_width < 0.05 * result(name)[address].value


@pytest.mark.parametrize("name", GUIDED)
def test_its_guide_quotes_it_faithfully(name):
    tokens = MarkdownIt().parse((GUIDES / f"{name}.md").read_text(encoding="utf-8"))
    [excerpt] = [token.content for token in tokens if token.info == "yaml"]
    assert is_part_of(parse_yaml(excerpt)[0], parse_yaml(example_text(name))[0])


def test_the_call_centre_gets_its_hourly_demand():
    hourly = result("call-centre", every=60)
    demand = [90, 150, 215, 225, 235, 245, 215, 190, 105, 85, 65, 45]
    for estimate, calls in zip(hourly.series["Agents.arrivals"][:12], demand, strict=True):
        assert_agrees(estimate, calls)


def test_five_more_agents_mend_the_three_bad_hours():
    def bad_hours(day):
        levels = zip(day.periods[:12], day.series["Agents.service_level"], strict=False)
        return [period.label for period, level in levels if level.value < 0.8]

    assert result("call-centre")["Agents.service_level"].low > 0.8
    assert bad_hours(result("call-centre", every=60)) == ["10:00", "11:00", "16:00"]
    assert bad_hours(result("call-centre", every=60, midday=7, late=12)) == []


def test_the_nurses_do_the_work_of_both_stations():
    now = result("emergency-department")
    walk_ins = (2.5 + 2.5 + 7 + 7.5 + 7 + 4.5) / 6 / 60
    assert_agrees(now["Triage.throughput"], walk_ins)
    assert_agrees(
        now["Nurses.utilization"], (walk_ins * 6 + now["Treatment.throughput"].value * 28) / 4
    )


def test_a_nurse_helps_triage_and_a_doctor_keeps_patients():
    now, nurse, doctor = (
        result("emergency-department", **more) for more in ({}, {"nurses": 5}, {"doctors": 4})
    )
    assert is_below(nurse["system[urgent].response"], doctor["system[urgent].response"])
    assert is_below(doctor["Triage[minor].service_level"], now["Triage[minor].service_level"])
    assert is_below(now["Triage[minor].service_level"], nurse["Triage[minor].service_level"])
    assert is_below(doctor["system.lost_fraction"], nurse["system.lost_fraction"])


def test_the_line_is_never_short_of_stock_and_wears_only_at_work():
    line = result("production-line")
    assert sum(
        line[f"Cut.{share}"].value for share in ("utilization", "blocked", "unavailable")
    ) == pytest.approx(1)
    assert_agrees(line["Weld.unavailable"], line["Weld.utilization"].value * 12 / 120, widest=0.1)


def test_buffers_and_faster_repairs_both_raise_output():
    now, buffers, repairs = (
        result("production-line", **more) for more in ({}, {"buffer": 15}, {"repair": 6})
    )
    assert is_below(now["system.throughput"], buffers["system.throughput"])
    assert is_below(now["system.throughput"], repairs["system.throughput"])
    assert buffers["system.jobs"].value > 2.5 * repairs["system.jobs"].value


def test_two_trained_agents_keep_the_promise_that_one_misses():
    one, two = (result("multi-skill", trained=count) for count in (1, 2))
    assert one["Agents[sales].service_level"].high < 0.85 < two["Agents[sales].service_level"].low
    assert two["Agents[support].service_level"].low > 0.85


def test_eight_extra_operations_clear_the_list_and_four_do_not():
    four, eight = (result("waiting-list", extra=extra) for extra in (4, 8))
    assert four["system.in_time"].high < 0.92 < eight["system.in_time"].low
    assert eight["Theatre.throughput"].value == pytest.approx((30 * 104 + 8 * 26) / (104 * 7))


def test_the_printer_changes_over_less_with_full_loads_and_like_lots_first():
    now = result("re-entrant-line")
    assert_agrees(now["Printer.utilization"], 11 * (47 + 53) / (24 * 60))
    sorted_lots = result(
        "re-entrant-line", **{"Printer.discipline": "least(job.step != previous.step)"}
    )
    for metric in ("Printer.setup", "system.response"):
        assert is_below(sorted_lots[metric], now[metric])
        assert is_below(now[metric], result("re-entrant-line", load=1)[metric])


def test_a_batch_with_room_for_all_follows_the_birth_death_chain():
    # Under processor sharing, only the mean of the work matters.
    work = 4 * (200.5 + 800.5 / 100)
    weights = [1.0]
    for running in range(1, 65):
        weights.append(weights[-1] * work * (0.015 + 0.0005 * running) / running)
    mean = sum(running * weight for running, weight in enumerate(weights)) / sum(weights)
    assert_agrees(result("model-server", batch=64)["Gpu.jobs"], mean)


def test_a_surge_starts_a_storm_that_short_queues_prevent():
    def last_ten_seconds(metric, **changes):
        storm = result("web-service", every=10_000, surge=1.6, **{"run.replications": 5}, **changes)
        return storm.series[metric][-1].value

    assert last_ten_seconds("App.wasted") == pytest.approx(1)
    assert last_ten_seconds("App.arrivals") == pytest.approx(3 * 2500, rel=0.03)
    assert last_ten_seconds("App.timeout_fraction", **{"App.capacity": 40}) < 0.001
