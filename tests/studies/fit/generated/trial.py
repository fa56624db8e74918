"""Fits one generated log, and holds the fitted model to the true one."""

import copy
import json
import math
from dataclasses import dataclass, field

from studies.fit.generated.rough_logs import rough_log
from studies.fit.generated.true_models import true_model

import sojourn
from sojourn.formats.model_file import from_text
from sojourn.io.tables.questions import AmbiguityError
from sojourn.runner.execution.executor import Executor
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.checking.simulated import ModelRun
from sojourn.studies.run.search import estimate, prepare

LOGS = 20  # the true model is run for as long as so many logs
TOLERANCE = 0.15
MOST_QUESTIONS = 4
REPEATED = "unit", "ignore", "served", "abandoned"


@dataclass
class Findings:
    traits: set[str]
    verdict: str = ""
    questions: list[str] = field(default_factory=list)
    misses: list[str] = field(default_factory=list)  # of the model as it was fitted
    are_waits_hidden: bool = False  # by a clock whose step is longer than they are
    wrong_moves: list[str] = field(default_factory=list)  # in a what-if


def as_model(data):
    return from_text(json.dumps(data))


def with_arrivals(data, factor):
    data = copy.deepcopy(data)
    for source in data["sources"].values():
        key, sign = ("rate", "*") if "rate" in source else ("interarrival", "/")
        source[key] = f"({source[key]}) {sign} {factor}"
    return data


def with_a_server(data, step):
    """One more, who takes any job, whenever somebody is on duty."""
    data = copy.deepcopy(data)
    station = data["stations"][step]
    holder, key = station, "servers"
    if pool := station.get("uses") or station.get("acquire"):
        holder, key = data["pools"], pool if isinstance(pool, str) else pool["one_of"][0]
    now = holder.get(key, 1)
    if isinstance(now, dict):
        everyone = " + ".join(f"({team.get('count', 1)})" for team in now.values())
        now["Extra"] = {"count": f"min({everyone}, 1)"}
    elif str(now) != "inf":
        holder[key] = f"({now}) + min({now}, 1)"
    return data


def with_the_logs_luck(truth, usual, visits):
    """No fit can know that its log had more jobs than usual, or longer ones."""
    data = with_arrivals(truth.data, visits.job.nunique() / usual["system.arrivals"].value)
    for step in truth.steps:
        expected = usual[f"{step}.response"].value - usual[f"{step}.wait"].value
        factor = visits.service[visits.station == step].mean() / expected
        station = data["stations"][step]
        for keys in (station, *station.get("per_class", {}).values()):
            keys["service"] = f"({keys['service']}) * {factor}"
    return data


def answer_to(question, known):
    """One of those that it offers. A unit is given column by column, as they may differ."""
    if any("unit" in own for own in question.answers):
        asked = tuple(f"{header}=" for header in question.columns)
        return [own for own in sorted(known) if own[0] == "unit" and own[1].startswith(asked)]
    return next((own.items() for own in question.answers if own.items() <= known), None)


def fitted(path, log, questions):
    """Answers each question as the log's owner would."""
    options = {}
    while True:
        try:
            return sojourn.fit(path, jobs=1, **options)
        except AmbiguityError as error:
            questions.append(str(error))
            answer = answer_to(error.question, log.known)
            if not answer or len(questions) > MOST_QUESTIONS:
                raise
            for option, value in answer:
                name = {"class": "job_class"}.get(option, option.replace("-", "_"))
                options[name] = [*options.get(name, []), value] if name in REPEATED else value


class Trial:
    def __init__(self, seed, folder):
        self.truth = truth = true_model(seed)
        self.visits = sojourn.visits(as_model(truth.data), seed=seed)
        self.log = rough_log(truth, self.visits, seed)
        self.path = folder / f"log{seed}.csv"
        self.path.write_bytes(self.log.content)
        self.found = Findings(truth.traits | self.log.traits)

    def run(self):
        truth, found = self.truth, self.found
        self.fit = fit = fitted(self.path, self.log, found.questions)
        found.verdict = fit.verdict.outcome
        data = with_the_logs_luck(truth, self.simulated(truth.data), self.visits)
        ours = json.loads(json.dumps(fit.data()["model"]))
        before = self.gaps(data, ours)
        for address, (gap, luck, words) in before.items():
            if abs(gap) > math.log1p(TOLERANCE) + 2 * luck:
                found.misses.append(f"{address}: {words}")
        step = max(self.steps(), key=lambda own: self.figures[Address(own, "wait")])
        longest = self.figures[Address(step, "wait")]
        found.are_waits_hidden = "whole minutes" in found.traits and longest < 30
        what_ifs = {f"a server more at {step}": lambda own: with_a_server(own, step)}
        if truth.has_room and "start end" not in found.traits:
            what_ifs["15% more arrivals"] = lambda own: with_arrivals(own, 1.15)
        for name, change in what_ifs.items():
            for address, (gap, luck, words) in self.gaps(change(data), change(ours)).items():
                if address in before:
                    usual, usual_luck, usual_words = before[address]
                    allowed = 1.5 * math.log1p(TOLERANCE) + 1.5 * max(luck, usual_luck)
                    if min(abs(gap - usual), abs(gap)) > allowed:
                        found.wrong_moves.append(f"{name}, {address}: {usual_words}, then {words}")
        return found

    def steps(self):
        """With no arrivals, a log doesn't show the wait for a case's first step."""
        return self.truth.steps["start end" in self.log.traits :]

    def simulated(self, data):
        options = {"replications": LOGS, "variance_reduction": False}
        return sojourn.run(as_model(data), seed=10**6, jobs=1, **options)

    def gaps(self, data, ours):
        """By figure: the logarithm of the models' ratio, its sd between logs, and both values."""
        result, plan = (
            self.simulated(data),
            prepare(as_model(ours), seed=2, variance_reduction=False),
        )
        with Executor(1) as executor:
            run = ModelRun(self.fit, plan, estimate(plan, executor))
        gaps, self.figures = {}, {}
        for step in self.steps():
            service = result[f"{step}.response"].value - result[f"{step}.wait"].value
            delay = self.truth.delays.get(step, 0) * ("start end" in self.log.traits)
            floors = {Address(step, "wait"): 0.03 * service}
            for own in (
                self.truth.data.get("classes", ()) if "start end" not in self.log.traits else ()
            ):
                floors[Address(f"{step}[{own}]", "wait")] = 0.03 * service
            floors |= {Address(step, own): 0.03 for own in ("abandon_fraction", "drop_fraction")}
            for address, floor in floors.items():
                if address not in result or not (figure := run.figure(address)):
                    continue
                self.figures[address] = result[address].value
                true = result[address].value + delay * (address.metric == "wait")
                luck = (result[address].half_width or 0) / 2.09 * math.sqrt(LOGS) / (true + floor)
                gap = math.log((figure.value + floor) / (true + floor))
                gaps[address] = gap, luck, f"{figure.value:.3g} for {true:.3g} ± {luck:.0%}"
        return gaps
