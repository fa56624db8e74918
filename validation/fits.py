"""How often `fit` judges rightly, and its ranges hold the truth, on logs from known models."""

import argparse
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import sojourn
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.log import read_log
from sojourn.formats.logs.opening import open_table
from sojourn.formats.model_file import from_text
from sojourn.model.changes import changed
from sojourn.runner.execution.executor import Executor
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.fit.checking.comparison import put_to_the_test
from sojourn.studies.fit.checking.observed import log_figures
from sojourn.studies.fit.pipeline import evidence_in, fit_model

DAY = 1440
FAR_OFF = 1.6  # how many times the true wait a wrong model gives
DESK = """
time_unit: min
parameters: {pace: 1}
sources: {Door: {rate: 2.5, until: END, to: Desk}}
stations: {Desk: {servers: 3, service: "erlang(k=2, mean=0.9 * pace)"}}
run: {until: END, replications: 100}
"""
CALLS = """
time_unit: min
parameters: {pace: 1}
sources:
  Calls:
    rate: timetable([0, 0.6, 1, 0.7, 0], at=[0, 540, 660, 780, 900], repeat=day)
    to: Desk
stations:
  Desk: {servers: 4, service: "exponential(mean=4 * pace)", patience: exponential(mean=8)}
run: {until: 1440, replications: 200}
"""
LINE = """
time_unit: min
parameters: {pace: 1}
classes: {small: {}, large: {}}
sources: {Door: {rate: 1, until: 1200, class: {small: 0.7, large: 0.3}, to: Desk}}
stations:
  Desk: {service: "erlang(k=2, mean=0.65 * pace)", to: {Cut: 0.6, Drill: 0.4}}
  Cut: {service: exponential(mean=1), to: Paint}
  Drill: {service: "uniform(1, 2)", to: Paint}
  Paint: {servers: 2, service: exponential(mean=1.3), to: Pack}
  Pack: {service: "lognormal(mean=0.6, sd=0.4)"}
run: {until: 1200, replications: 50}
"""


class System(NamedTuple):
    text: str
    until: int


SYSTEMS = {
    "Three servers at load 0.75, 3,000 rows": System(DESK.replace("END", "1200"), 1200),
    "The same, 300 rows": System(DESK.replace("END", "120"), 120),
    "Calls that give up, 12 days, 3,300 rows": System(CALLS, 12 * DAY),
    "The same, 3 days": System(CALLS, 3 * DAY),
    "Five stations and two classes, 4,800 rows": System(LINE, 1200),
}


def true_wait(model: sojourn.Network, replications: int = 2000) -> float:
    return float(sojourn.run(model, seed=0, replications=replications, jobs=1)["Desk.wait"])


def slower(model: sojourn.Network) -> sojourn.Network:
    """With service slowed until the wait is far off."""
    low, high, wanted = 1.0, 1.5, FAR_OFF * true_wait(model)
    for _ in range(8):
        wrong = changed(model, {"pace": (pace := (low + high) / 2)})
        low, high = (pace, high) if true_wait(wrong, 200) < wanted else (low, pace)
    return wrong


def verdicts(log: object, models: list[sojourn.Network], seed: int) -> list[str]:
    """On models that were not fitted to the log, and so share none of its luck."""
    choices = Choices.of({"unit": "min"})
    evidence = evidence_in(read_log(open_table(log, choices), choices, []), choices, [])
    fit, seen = fit_model(evidence, "log"), log_figures(evidence)
    tested = [replace(fit, stored_model=ModelCopy(model), comparison={}) for model in models]
    with Executor(1) as executor:
        for each in tested:
            put_to_the_test(each, evidence, seen, executor, seed=seed)
    return [each.verdict.outcome for each in tested]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=int, default=40)
    parser.add_argument("--rows", type=int, nargs="+", default=range(len(SYSTEMS)))
    options = parser.parse_args()
    columns = (
        "true model fails",
        "wrong model passes",
        "fitted fails",
        "fitted passes",
        "range holds",
    )
    print(f"| Log | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for title in ([*SYSTEMS][row] for row in options.rows):
        model, counts = from_text(SYSTEMS[title].text), Counter[str]()
        truth, wrong = true_wait(model), slower(model)
        for seed in range(1, options.logs + 1):
            log = sojourn.visits(model, seed=1000 + seed, until=SYSTEMS[title].until)
            on_true, on_wrong = verdicts(log, [model, wrong], seed)
            fit = sojourn.fit(log, unit="min", seed=seed, jobs=1)
            found, outcome = fit.uncertainty.ranges["Desk.wait"], fit.verdict.outcome
            events = on_true == "unfit", on_wrong == "fit", outcome == "unfit", outcome == "fit"
            counts.update(
                dict(zip(columns, (*events, found.low <= truth <= found.high), strict=True))
            )
        shares = (f"{counts[column] / options.logs:.0%}" for column in columns)
        print(f"| {title} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main()
