"""From a ranking of the settings to the `Optimum` that users see."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from sojourn.errors import listing, plain
from sojourn.notes import Note
from sojourn.runner.overload import load_notes
from sojourn.statistics.caveats import ADJUSTED
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.common.settings import SettingWords
from sojourn.studies.decisions.formulas import Requirement
from sojourn.studies.decisions.record import Constraint, figure_keys
from sojourn.studies.optimize.candidate import Candidate, Check, lacks_bound
from sojourn.studies.optimize.problem import Problem
from sojourn.studies.optimize.ranking import SettingRanking, rank
from sojourn.studies.optimize.record import Objective, Optimum, RequiredFigure, SettingOutcome

MOST_NEAREST = 5
MISSED = {">=": "below", "<=": "above", ">": "not above", "<": "not below"}


def optimum_of(
    ranking: SettingRanking,
    winner: Candidate | None,
    is_exhaustive: bool,
    wall_time: float,
    partial: bool = False,
) -> Optimum:
    """`winner` is the setting that was confirmed, if any."""
    problem, candidates = ranking.problem, sorted(ranking.candidates.values(), key=rank)
    seen = [each for each in candidates if (each.checks and each.count) or each.status != "open"]
    outcomes = {each.place: _outcome(each, each is winner) for each in seen}
    better = [each for each in seen if each is not winner and _may_be_better(each, winner)]
    doubtful = [each for each in better if each.status in ("close", "unbounded", "unsettled")]
    nearest = _nearest(better, seen, winner)
    notes = [] if is_exhaustive or partial else [_not_exhaustive(problem, len(seen))]
    result = winner.result() if winner else None
    if winner and result:
        notes += [*_edges(winner), *result.notes, *load_notes(winner.plan, result)]
    elif simulated := next((each for each in nearest if each.count), None):
        notes += simulated.remarks  # which may be why a figure has no value
    if is_adjusted := any(each.is_adjusted for each in seen):
        notes.append(ADJUSTED)
    return Optimum(
        stored_model=ModelCopy(problem.network),
        seed=problem.seed,
        confidence=problem.network.run.confidence,
        vary=dict(problem.axes),
        objective=_objective(problem),
        requirements=[_constraint(problem, each, seen) for each in problem.requirements],
        options={"precision": problem.precision},
        exhaustive=is_exhaustive,
        confirmation=outcomes[winner.place] if winner else None,
        nearest=[outcomes[each.place] for each in nearest],
        too_close=[outcomes[each.place] for each in doubtful],
        ties=[outcomes[each.place] for each in ranking.ties if winner],
        settings=list(outcomes.values()),
        estimates=result.estimates if result else {},
        variance_reduction=is_adjusted,
        result=result,
        events=sum(each.events for each in candidates),
        wall_time=wall_time,
        partial=partial,
        notes=notes,
    )


def _objective(problem: Problem) -> Objective:
    return Objective(
        text=problem.objective.text,
        sense="minimize" if problem.direction == 1 else "maximize",
        is_simulated=bool(problem.objective.metrics),
        **figure_keys(problem.objective, problem.network.time_unit),
    )


def _constraint(problem: Problem, given: Requirement, seen: Sequence[Candidate]) -> Constraint:
    targets = {own.target for each in seen for own in each.checks if own.requirement is given}
    target = targets.pop() if len(targets) == 1 else None
    return Constraint.of(given, target, problem.network.time_unit)


def _may_be_better(candidate: Candidate, winner: Candidate | None) -> bool:
    if winner is None:
        return True
    if candidate.status == "unbounded":
        own, direction = candidate.shown_objective, winner.problem.direction
        at_best = own.low if direction == 1 else own.high
        return at_best is None or direction * at_best < winner.cost
    return not candidate.is_in_play and rank(candidate)[0] < rank(winner)[0]


def _nearest(
    better: list[Candidate], seen: list[Candidate], winner: Candidate | None
) -> list[Candidate]:
    if winner is None:
        misses = sorted(better, key=lambda each: (not each.count, -each.slack, -each.cost))
        return misses[:MOST_NEAREST]
    is_simulated = bool(winner.problem.objective.metrics)
    if is_simulated:
        # The runners-up matter too, whether they qualify or not.
        better = [each for each in seen if each is not winner]

    def distance(each: Candidate) -> tuple[int, float]:
        steps = (abs(own - best) for own, best in zip(each.place, winner.place, strict=True))
        return sum(steps), -each.slack

    most = 3 if len(winner.place) == 1 and not is_simulated else MOST_NEAREST
    return sorted(better, key=distance)[:most]


def _outcome(candidate: Candidate, is_best: bool) -> SettingOutcome:
    figures = {
        id(own.requirement): RequiredFigure(own.estimate, own.target, own.verdict)
        for own in candidate.checks
    }
    cures = (own.requirement.room_to_miss for own in candidate.checks if _cannot_be_shown(own))
    status = "undecided" if candidate.status == "open" else candidate.status
    return SettingOutcome(
        setting=candidate.setting,
        status="best" if is_best else status,
        reason=_reason(candidate),
        advice=next(cures, "") if status == "close" else "",
        replications=candidate.count,
        fresh=candidate.is_confirmation,
        objective=candidate.shown_objective,
        requirements=[figures.get(id(each)) for each in candidate.problem.requirements],
    )


def _reason(candidate: Candidate) -> str:
    status, problem, checks = candidate.status, candidate.problem, candidate.checks
    if status in ("fails", "close"):
        reason = "; ".join(_why(check) for check in checks if check.verdict == status)
        if candidate.is_confirmation:
            reason += " (on fresh random numbers)"
        if candidate.reason:
            reason += " (while its queues were still growing)"
        return reason
    if status == "unbounded":
        figures = [(problem.objective, candidate.shown_objective, -problem.direction)]
        figures += [(c.requirement.figure, c.estimate, c.requirement.direction) for c in checks]
        reasons = (
            f"{formula.text} has no {'lower' if direction == 1 else 'upper'} bound"
            for formula, estimate, direction in figures
            if lacks_bound(estimate, direction)
        )
        return "; ".join(dict.fromkeys(reasons))
    return candidate.reason


def _cannot_be_shown(check: Check) -> bool:
    return check.verdict == "close" and check.requirement.is_absolute(check.target)


def _why(check: Check) -> str:
    requirement = check.requirement
    name = requirement.figure.text
    target = f"{plain(100 * check.target)}%" if requirement.unit == "share" else plain(check.target)
    if check.estimate.value is None:
        return f"{name} has no value"
    if _cannot_be_shown(check):
        return f"{name} was never seen to miss {target}, but no run can show that it never will"
    if check.verdict == "close":
        return f"{name} is too close to {target} to call"
    return f"{name} is {MISSED[requirement.sign]} {target}"


def _not_exhaustive(problem: Problem, seen: int) -> Note:
    return Note(
        f"There are {math.prod(problem.shape):,} settings, so a search looked at {seen:,} of "
        "them. A better one may lie elsewhere. To rule that out, narrow the ranges or try "
        "every setting (--exhaustive)."
    )


def _edges(winner: Candidate) -> Iterator[Note]:
    """Where widening a range might pay."""
    problem, names = winner.problem, []
    for (name, values), index in zip(problem.axes.items(), winner.place, strict=True):
        if len(values) > 2 and all(isinstance(value, int | float) for value in values):
            value = values[index]
            if value == max(values) < math.inf or (value == min(values) and value not in (0, 1)):
                names.append(SettingWords(ModelCopy(problem.network)).name(name))
    if names and (problem.objective.metrics or len(problem.axes) > 1 or not _has_cheaper(winner)):
        yield Note(
            f"The best setting is at an end of the range of {listing(names)}, so a better one "
            "may lie beyond it."
        )


def _has_cheaper(winner: Candidate) -> bool:
    """Whether, with one thing varied, the other end of its range would have been better."""
    other = Candidate(winner.problem, (0 if winner.place[0] else winner.problem.shape[0] - 1,))
    return other.cost < winner.cost
