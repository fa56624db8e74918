"""What the sentences at the top of a report say, and the words that they say it in."""

import json
import re
import shlex

import pytest

import sojourn
from reports import write_log
from sojourn.formats.examples import example_text
from sojourn.render.html import bare_html
from sojourn.studies.decisions.plain_words import read_aloud
from sojourn.studies.run.worst_hours import percent_beside
from sojourn.studies.saved_results import record_of
from sojourn.studies.trace.story import trace
from sojourn.vocabulary import PLAIN, Noun, Vocabulary
from support import command, model

CLINIC = """
    time_unit: min
    job_word: patient
    server_word: doctor
    parameters: {team: 2}
    sources: {In: {rate: "timetable([0.1, 0.3], every=120)", until: 240, to: Print jobs server}}
    stations:
      Print jobs server:
        {server_word: midwife, servers: team, service: 6, target_wait: 5, to: Ward}
      Ward: {servers: 2, service: 3}
    measures: {age: {per_job: job.age, at: exit, label: "Age of a job {0}"}}
    run: {seed: 1, replications: 20}
"""
QUEUE = """
    time_unit: min
    parameters: {talk: 120}
    sources: {In: {interarrival: 1000, limit: 2, to: Desk}}
    stations: {Desk: {service: talk}}
    run: {seed: 1}
"""


def summary(result):
    page = result.page()
    return " ".join([page.answer(), *page.findings()])


@pytest.mark.parametrize(
    "forms",
    [
        *("patient/patients", "enquiry/enquiries", "bay/bays", "bus/buses", "batch/batches"),
        *("person/people", "child/children", "midwife/midwives", "human/humans", "chef/chefs"),
        *("foreman/foremen", "aircraft/aircraft", "analysis/analyses", "shelf/shelves"),
        *("member of staff/members of staff", "specimen/specimens", "wolf/wolves"),
    ],
)
def test_plurals(forms):
    one, many = forms.split("/")
    assert Noun.parse(one) == (one, many)


@pytest.mark.parametrize("written", ["ox/oxen", "ox, oxen", "[ox, oxen]"])
def test_both_forms_may_be_given(written):
    assert model(f"job_word: {written}").words.job == ("ox", "oxen")


@pytest.mark.parametrize(("written", "cause"), [("patients", "plural"), ("a/b/c", "for several")])
def test_a_word_that_would_read_wrongly_is_refused(written, cause):
    with pytest.raises(sojourn.InputError, match=cause):
        model(f"job_word: {written}")


@pytest.mark.parametrize("said", ["An order", "A user", "An MRI scan", "A CT scan", "A {0}"])
def test_the_article_fits_the_word(said):
    words = Vocabulary.of({"job_word": said.split(" ", 1)[1]})
    assert words.say("A job is at {}", "a job shop") == f"{said} is at a job shop"


@pytest.mark.parametrize("study", ["run", "sweep", "compare", "optimize", "staff"])
def test_every_page_uses_the_words_and_leaves_the_users_own_text_alone(study):
    network, station = model(CLINIC), "Print jobs server"
    need = f"{station}.service_level>=70%"
    options = {
        "sweep": {"vary": {"team": [2, 3]}},
        "compare": {"scenarios": {"more": {"team": 3}}},
        "optimize": {"vary": {"team": [2, 3, 4]}, "minimize": "team", "require": need},
        "staff": {"station": station, "every": 120, "require": need, "replications": 20},
    }
    result = getattr(sojourn, study)(network, jobs=1, **options.get(study, {})).for_report(1)
    html = bare_html(result.page()).partition("<h2>How to repeat it")[0]
    assert station in html and {"run": "midwives", "staff": "midwife-hours"}.get(study, "") in html
    # What is left: names, labels, addresses, and sentences about both kinds of server together.
    theirs = (
        rf"{station}|(?i:age of a job \{{0\}})|\.(jobs?|servers)\w*|job\.age|>(jobs|servers)\w*<"
    )
    html = re.sub(theirs, "", html)
    assert re.findall(r".{20}\b[Jj]obs?\b.{20}", html) == []
    assert "server" not in re.sub(theirs, "", summary(result) + str(result))


def test_the_trace_uses_the_words():
    lines = "\n".join(trace(model(CLINIC), events=12))
    assert "midwife A starts patient #1 at Print jobs server" in lines
    assert "doctor A finishes patient #1 at Ward" in lines


def test_the_words_change_no_figure_and_kept_work_is_still_used(tmp_path):
    bare = re.sub(r"\w+_word: \w+,?", "", CLINIC)
    first, second = (sojourn.run(model(text), jobs=1, out=tmp_path) for text in (bare, CLINIC))
    assert first.estimates == second.estimates
    assert len(list((tmp_path / "batches").iterdir())) == 1


def test_the_call_centre_says_that_three_hours_miss_the_target_and_so_does_its_json():
    result = sojourn.run(model(example_text("call-centre")), seed=1, jobs=1).for_report(1)
    hours = r"7\d% from 10:00, \d\d% from 11:00 and 6\d% from 16:00"
    assert re.search(f"3 of 12 hours miss the target of 80%: {hours}", summary(result))
    assert summary(record_of(json.loads(json.dumps(result.data())))) == summary(result)


def test_a_daily_timetable_with_no_clock_is_told_in_times_of_day():
    text = """
        time_unit: h
        sources: {In: {rate: "timetable([2, 30, 2], at=[0, 16, 17], repeat=24)", to: Desk}}
        stations: {Desk: {servers: 2, service: 0.06, target_wait: 0.01}}
        run: {until: 96, replications: 30, seed: 1}
    """
    said = summary(sojourn.run(model(text), jobs=1).for_report(1))
    assert re.search(r"the worst hour, from 16:00, has \d+% \(\d+% to \d+%\)", said)
    assert "in the hour from 16:00 wait" in said


@pytest.mark.parametrize(("every", "said"), [(60, "1 hour"), (15, "60 min")])
def test_with_no_clock_and_no_day_a_time_counts_from_the_start(every, said):
    text = """
        time_unit: min
        sources: {In: {times: [0, 60, 60, 280], to: Desk}}
        stations: {Desk: {service: 5, target_wait: 1, target_service_level: 90%}}
    """
    result = sojourn.run(model(text), every=every, jobs=1)
    assert f"misses the target of 90%: 50% from {said} after the start." in summary(result)


def test_a_near_miss_does_not_read_as_the_target():
    assert [percent_beside(own, 0.8) for own in (0.797, 0.7998, 0.75)] == ["79.7%", "79.98%", "75%"]


def test_a_sentence_has_one_unit_of_time():
    swept = sojourn.sweep(model(QUEUE), vary={"talk": [136, 242]}, jobs=1)
    assert "from 136 min (with ‘talk’ set to 136 min) up to 242 min" in summary(swept)
    compared = sojourn.compare(model(QUEUE), scenarios={"slow": {"talk": 210}}, jobs=1)
    assert "from 120 min to 210 min" in summary(compared) and "hours" not in summary(compared)
    varied = model(QUEUE.replace("service: talk", "service: 'sequence([100, 200])'"))
    assert "150 min from start to finish on average, and 95% take 200 min" in summary(
        sojourn.run(varied, jobs=1)
    )


def test_better_scenarios_are_ranked_and_a_larger_change_for_the_worse_does_not_lead():
    talks = {"good": 100, "bad": 170, "best": 80}
    scenarios = {name: {"talk": talk} for name, talk in talks.items()}
    assert sojourn.compare(model(QUEUE), scenarios=scenarios, jobs=1).page().answer() == (
        "Against ‘baseline’, ‘best’ is best: it lowers the average time spent in the system from "
        "120 min to 80 min, ahead of ‘good’ (100 min). ‘bad’ (170 min) is worse than ‘baseline’."
    )


def test_a_scenario_is_not_ranked_best_for_losing_jobs():
    text = """
        sources: {In: {rate: 0.9, until: 200, to: Desk}}
        stations: {Desk: {service: exponential(mean=1), target_wait: 1, capacity: 50}}
        run: {seed: 1, replications: 40}
    """
    scenarios = {"shut": {"Desk.capacity": 1}, "two": {"Desk.servers": 2}}
    answer = sojourn.compare(model(text), scenarios=scenarios, jobs=1).page().answer()
    assert re.match("Against ‘baseline’, ‘two’ .*raises the service level", answer)


def test_formulas_are_read_aloud():
    said = read_aloud("20*team + max(Front desk.wait_p95, 2)/3>=4", PLAIN, [])
    assert said == (
        "20 × team plus max(the 95th percentile wait at Front desk, 2) divided by 3 is at least 4"
    )
    found = sojourn.optimize(model(QUEUE), vary={"talk": [1, 2]}, minimize="talk+Desk.wait", jobs=1)
    assert "The objective is talk plus the average wait at Desk." in summary(found)


def test_the_command_in_a_fit_report_repeats_it_beside_the_first_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_log(tmp_path / "my log.csv")
    asked = "--unit", "min", "--replications", 5, "--jobs", 1, "--json"
    first = command("fit", "my log.csv", "-o", "model.yaml", *asked)
    facts = record_of(json.loads(first.out)).page().sections()[-1].blocks[0]
    again = command(*shlex.split(dict(facts.pairs)["Command"])[1:], "--jobs", 1, "--json")
    assert again.status == 0, again.err
    before, after = (record_of(json.loads(each.out)) for each in (first, again))
    assert after.stored_model.data == before.stored_model.data and summary(after) == summary(before)
