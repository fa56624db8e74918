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
GUIDED = ["call-centre", "emergency-department", "production-line", "web-service"]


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
    assert result(name).notes == []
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


def test_a_request_is_retried_once_at_most():
    service = result("web-service")
    assert service["Backoff.arrivals"].value == pytest.approx(
        service["App[fresh].abandoned"].value, rel=0.02
    )
    lost = service["App[retried].abandoned"].value / service["Balancer[fresh].arrivals"].value
    assert service["system.lost_fraction"].value == pytest.approx(lost, rel=0.1)


def test_two_choices_meet_the_target_that_round_robin_misses():
    two_choices = result("web-service", **{"Balancer.choose": "shortest_queue(of=2)"})
    assert (
        two_choices["system.response_p95"].high
        < 300
        < result("web-service")["system.response_p95"].value
    )
