"""The best setting, and its nearest rivals, for the terminal."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from sojourn.errors import listing, plain
from sojourn.render import terminal
from sojourn.statistics.digits import with_interval
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.metrics import unit_of
from sojourn.studies.decisions.formulas import Formula
from sojourn.studies.optimize.record import Optimum, Outcome

VERDICTS = {"close": "too close to call", "unbounded": "no bound"}


def _shown(estimate: Estimate, formula: Formula) -> str:
    return with_interval(
        estimate, unit_of(formula.column.metric) if formula.column else "", digits=6
    )


def _labels(outcomes: Sequence[Outcome]) -> str:
    return listing(
        (f"({each.label})" if len(each.setting) > 1 else each.label for each in outcomes), most=4
    )


def _answer(optimum: Optimum) -> RenderableType:
    problem, chosen = optimum.problem, optimum.chosen
    required = listing(requirement.text for requirement in problem.requirements)
    lines = []
    if optimum.partial:
        answer = terminal.name("No setting has been confirmed yet.", "bold").append(
            "  PARTIAL: interrupted", "bold red"
        )
    elif chosen is None and any(each.status == "unbounded" for each in optimum.too_close):
        answer = terminal.name("No setting can be named the best on these runs.", "bold")
    elif chosen is None:
        subject = "No setting in range" if optimum.is_exhaustive else "No setting that was tried"
        verb = "is sure to meet" if optimum.too_close else "meets"
        answer = terminal.name(
            f"{subject} {f'{verb} {required}' if required else 'has an answer'}.", "bold"
        )
    else:
        answer = terminal.name(f"Best: {chosen.label}", "bold")
        objective, extreme = problem.objective, "lowest" if problem.direction == 1 else "highest"
        value = (
            "" if objective.text in problem.axes else f", {_shown(chosen.objective, objective)},"
        )
        among = f" among the settings that meet {required}" if required else " of all the settings"
        lines.append(
            f"It has the {extreme} {objective.text}{value}{among}{'' if optimum.is_exhaustive else ' tried'}."
        )
    if close := [each for each in optimum.too_close if each.status == "close"]:
        better = " would be better, and" if chosen else ""
        doubts = [check for each in close for check in each.checks if check.verdict == "close"]
        cures = (
            check.requirement.room_to_miss
            for check in doubts
            if check.requirement.is_absolute(check.target)
        )
        cure = next(cures, "A smaller --precision or a larger --budget may decide it.")
        lines.append(f"Too close to call: {_labels(close)}{better} may just qualify. {cure}")
    if unbounded := [each for each in optimum.too_close if each.status == "unbounded"]:
        lines.append(
            f"Undecided: at {_labels(unbounded)}, a figure could be far worse than it looks. Where the cause is "
            "something rare, it needs a larger --budget."
        )
    if unsettled := [each for each in optimum.too_close if each.status == "unsettled"]:
        lines.append(
            f"Undecided: {_labels(unsettled)} had not reached a steady state. A larger --budget may decide it."
        )
    if optimum.ties:
        how = "As good, as far as the runs can tell" if problem.objective.metrics else "As good"
        lines.append(f"{how}: {_labels(optimum.ties)}.")
    for line in lines:
        answer.append("\n").append(terminal.name(line, "not bold"))
    return answer


def _table(optimum: Optimum, outcomes: Sequence[Outcome]) -> RenderableType:
    problem = optimum.problem
    formulas = {
        each.text: each
        for each in (problem.objective, *(own.figure for own in problem.requirements))
    }
    formulas = {text: formula for text, formula in formulas.items() if text not in problem.axes}
    rows = []
    for outcome in outcomes:
        found = {check.requirement.figure.text: check.estimate for check in outcome.checks}
        found[problem.objective.text] = outcome.objective
        figures = [
            _shown(found.get(text, Estimate(None)), formula) for text, formula in formulas.items()
        ]
        verdict = VERDICTS.get(outcome.status, outcome.status)
        rows.append(
            [verdict, *map(str, outcome.setting.values()), *figures, f"{outcome.replications:,}"]
        )
    return terminal.table(["", *problem.axes, *formulas, "replications"], rows)


def _facts(optimum: Optimum) -> str:
    problem, sentences = optimum.problem, []
    if optimum.chosen and optimum.chosen.replications > 1:
        sentences.append(
            "The best setting's figures are from fresh random numbers, which the search had not seen."
        )
    simulated = sum(bool(outcome.replications) for outcome in optimum.outcomes)
    size = math.prod(problem.shape)
    rest = "; the rest needed no run" if optimum.is_exhaustive and simulated < size else ""
    sentences.append(f"Simulated {simulated:,} of {size:,} settings{rest}.")
    sentences.append(
        f"Intervals are {plain(100 * problem.network.run.confidence)}%. Seed {optimum.seed}, {optimum.events:,} events "
        f"in {optimum.wall_time:.1f} s."
    )
    return "\n".join(sentences)


def optimum_blocks(optimum: Optimum) -> Iterator[RenderableType]:
    yield _answer(optimum)
    listed = [
        *filter(None, [optimum.chosen]),
        *optimum.nearest,
        *optimum.too_close[:5],
        *optimum.ties[:5],
    ]
    shown = list({id(outcome): outcome for outcome in listed}.values())
    yield _table(optimum, shown)
    # One overloaded setting explains the others.
    repeats = [outcome for outcome in shown if outcome.status == "overloaded"][1:]
    explained = (outcome for outcome in shown if outcome.reason and outcome not in repeats)
    if reasons := [
        f"{outcome.label}: {outcome.reason.removesuffix('.')}." for outcome in explained
    ]:
        yield terminal.text("\n".join(reasons))
    yield terminal.text(_facts(optimum))
    yield from (terminal.text(f"Note: {note}") for note in optimum.notes)
