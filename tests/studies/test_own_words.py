"""A model with words of its own is never told of jobs or servers, and its names stay as written."""

import ast
import html
import pickle
import random
import re
from pathlib import Path

import pytest
from engine.generated.builder import LooseBuilder, as_text
from engine.generated.operation_builder import with_operations

import sojourn
from sojourn.errors import SojournError
from sojourn.formats.model_file import from_text
from sojourn.render.html import bare_html
from sojourn.render.terminal import page_text
from sojourn.studies.check.page import CheckPage
from sojourn.studies.check.search import check
from sojourn.studies.trace.story import trace
from sojourn.vocabulary import Sentence, Vocabulary
from support import model

WORDS = "job_word: patient\nserver_word: doctor\n"
# Not a key such as `servers:`, an address such as `Desk.jobs`, or a rule such as `job.size`.
STRAY = re.compile(r"(?<![\w.\-'(])(?:job|server)s?(?![\w:='(]|\.\w)", re.IGNORECASE)


def strays(text):
    return [line.strip() for line in text.splitlines() if STRAY.search(line)]


def prose(result):
    """The report, less the model's own file and the names that are for typing."""
    markup = bare_html(result.page())
    markup = re.sub(r"(?s)<(pre|code|script|style)\b.*?</\1>", "", markup)
    text = html.unescape(re.sub(r"<[^>]*>", "\n", markup))
    return "\n".join([re.sub(r"(?m)^\s*(jobs|servers)\s*$", "", text), *result.notes])


def told(study):
    try:
        return study()
    except SojournError as error:
        return error.cause


def checked(network):
    return page_text(CheckPage(check(network))).replace("  servers\n", "")


@pytest.mark.parametrize("seed", range(16))
def test_generated_models_are_checked_traced_solved_and_run_in_their_own_words(seed):
    built = (
        with_operations(seed) if seed % 2 else LooseBuilder(random.Random(seed).randrange).model()
    )
    text = WORDS + as_text(built)
    studies = [
        lambda: checked(from_text(text)),
        lambda: "\n".join(trace(from_text(text), events=60, seed=1)).partition("\n\n")[2],
        lambda: prose(sojourn.solve(from_text(text))),
        lambda: prose(sojourn.run(from_text(text), seed=1, replications=2, jobs=1)),
    ]
    assert [line for study in studies for line in strays(told(study))] == []


DAY = """
time_unit: min
parameters: {team: 2}
sources: {In: {rate: "timetable([0.2, 0.6], every=120)", until: 240, to: Ward}}
stations:
  Ward: {servers: team, service: exponential(mean=5), patience: 30, target_wait: 5, to: Lab}
  Lab: {service: 1}
scenarios: {few: {team: 1}}
run: {seed: 1, clock: "08:00"}
"""
STUDIES = {
    "compare": lambda own: sojourn.compare(own, replications=10, jobs=1),
    "sweep": lambda own: sojourn.sweep(own, {"Ward.servers": [0, 1, 4]}, replications=10, jobs=1),
    "optimize": lambda own: sojourn.optimize(
        own,
        vary={"Ward.servers": [1, 6]},
        minimize="Ward.servers",
        require="Ward.service_level>=80%",
        jobs=1,
    ),
    "refused": lambda own: sojourn.optimize(
        own, vary={"team": [1, 6]}, minimize="team", require="Ward.wait<=1", jobs=1
    ),
}


@pytest.mark.parametrize("study", STUDIES)
def test_studies_of_variants_use_them(study):
    text = told(lambda: prose(STUDIES[study](model(WORDS + DAY))))
    assert strays(re.sub(r"sojourn \w+ .*", "", text)) == []
    assert re.search("patient|doctor", text)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("stations: {A: {servers: 0, service: 1}}", "there is never a doctor, so no patient could"),
        (
            "stations: {A: {server_word: anaesthetist, servers: 0, service: 1}, B: {service: 1}}",
            "there is never an anaesthetist",
        ),
        ("stations: {A: {servers: {Ann: 3}, service: 1}}", "a named doctor takes keys"),
        (
            "time_unit: day\nstations:\n"
            "  A: {service: 2, capacity: 1, when_full: block, to: job server}\n"
            "  job server: {service: 1, initial: 1, capacity: 1, when_full: block, to: A}\n"
            "run: {until: 99}",
            "days: a patient at",
        ),
        (
            "stations: {A: {service: job.size}, B: {service: 1, assign: {job.size: 1}}}\n"
            "run: {until: 9}",
            "for patient #1, the patient has no attribute size",
        ),
        ("stations: {A: {service: 9}}\nrun: {until: 999, max_jobs: 20}", "20 patients are alive"),
        ("stations: {A: {service: 0, to: A}}\nrun: {until: 9}", "patients go round A in zero time"),
    ],
)
def test_errors_use_them(keys, said):
    text = WORDS + "sources: {In: {rate: 1, to: A}}\n" + keys
    with pytest.raises(SojournError, match=said) as raised:
        sojourn.run(model(text), seed=1, replications=1, jobs=1)
    assert strays(raised.value.cause.replace("job server", "")) == []


def test_what_a_user_wrote_is_never_reworded():
    words = Vocabulary.of({"job_word": "print job", "server_word": "{0}"})
    inner = Sentence("a job at {}", "job {server}")
    sentence = pickle.loads(pickle.dumps("job: " + Sentence("{} has no server.", inner) + " job"))
    assert sentence == "job: a job at job {server} has no server. job"
    once = words.retell(sentence)
    assert once == words.retell(once) == "job: a print job at job {server} has no {0}. job"


SOURCE = Path(sojourn.__file__).parent
WORDED = ["model/planning", "runner", "theory", "statistics/caveats.py", "engine/compile"]
WORDED += [f"engine/{name}.py" for name in ("deadlock", "prospects", "watchdog")]
WORDED += [f"studies/{name}" for name in ("check", "compare", "decisions", "optimize", "sweep")]
NOT_THOSE = "job, network", "read server or previous", "Try fewer jobs"  # code, and processes


def test_every_sentence_about_jobs_or_servers_can_be_retold():
    found = []
    for path in (own for name in WORDED for own in [SOURCE / name, *(SOURCE / name).rglob("*")]):
        nodes = list(ast.walk(ast.parse(path.read_bytes()))) if path.suffix == ".py" else []
        calls = (own for own in nodes if isinstance(own, ast.Call))
        safe = {own.value for own in nodes if isinstance(own, ast.Expr)}  # docstrings
        safe |= {
            own.args[0] for own in calls if ast.unparse(own.func).endswith(("say", "Sentence"))
        }
        texts = (
            str(own.value) for own in nodes if isinstance(own, ast.Constant) and own not in safe
        )
        found += [own for own in texts if " " in own and STRAY.search(own)]
    assert [own for own in found if not any(words in own for words in NOT_THOSE)] == []


def test_a_simulation_refuses_in_the_models_words():
    text = (
        "{job_word: patient, sources: {In: {times: [1], to: Desk}}, stations: {Desk: {service: 1}}}"
    )
    simulation = sojourn.Simulation(model(text), seed=1)
    with pytest.raises(sojourn.InputError, match="inject the patient at a station"):
        simulation.schedule(sojourn.Event(2, "arrival", "In"), {"age": 3})
    simulation.run()
    with pytest.raises(sojourn.InputError, match="to add a patient"):
        simulation.step()
