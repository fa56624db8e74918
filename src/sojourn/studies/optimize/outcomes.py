"""From a finished ranking to the `Optimum` that users see."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sojourn.errors import listing, plain
from sojourn.model.changes import changed
from sojourn.runner.overload import load_notes
from sojourn.statistics.caveats import allowance_remarks
from sojourn.studies.optimize.candidate import Candidate, Check, lacks_bound
from sojourn.studies.optimize.ranking import Ranking, rank
from sojourn.studies.optimize.record import Optimum, Outcome

MOST_NEAREST = 5


def optimum_of(
    ranking: Ranking, winner: Candidate | None, is_exhaustive: bool, wall_time: float
) -> Optimum:
    problem, candidates = ranking.problem, sorted(ranking.candidates.values(), key=rank)
    seen = [each for each in candidates if (each.checks and each.count) or each.status != "open"]
    outcomes = {each.place: _outcome(each, each is winner) for each in seen}
    better = [each for each in seen if each is not winner and _may_be_better(each, winner)]
    doubtful = [each for each in better if each.status in ("close", "unbounded", "unsettled")]
    result = winner.result() if winner else None
    optimum = Optimum(
        problem=problem,
        chosen=outcomes[winner.place] if winner else None,
        model=changed(problem.network, winner.setting) if winner else None,
        result=result,
        outcomes=list(outcomes.values()),
        nearest=[outcomes[each.place] for each in _nearest(better, seen, winner)],
        too_close=[outcomes[each.place] for each in doubtful],
        ties=[outcomes[each.place] for each in ranking.ties if winner],
        is_exhaustive=is_exhaustive,
        events=sum(each.events for each in candidates),
        wall_time=wall_time,
    )
    if not is_exhaustive:
        optimum.notes.append(
            f"There are {math.prod(problem.shape):,} settings, so a search looked at {len(seen):,} of them. A better "
            "one may lie elsewhere. To rule that out, narrow the ranges or add --exhaustive."
        )
    if winner and result:
        optimum.notes += _edges(winner)
        optimum.notes += result.notes
        optimum.notes += load_notes(winner.plan, result)
    elif trial := next(
        (each.replications for each in _nearest(better, seen, None) if each.count), None
    ):
        optimum.notes += allowance_remarks(
            trial.estimator()
        )  # which may be why a figure has no value
    return optimum


def _may_be_better(candidate: Candidate, winner: Candidate | None) -> bool:
    if winner is not None and candidate.status == "unbounded":
        own, direction = candidate.shown_objective, winner.problem.direction
        at_best = own.low if direction == 1 else own.high
        return at_best is None or direction * at_best < winner.cost
    return winner is None or (not candidate.is_in_play and rank(candidate)[0] < rank(winner)[0])


def _nearest(
    better: list[Candidate], seen: list[Candidate], winner: Candidate | None
) -> list[Candidate]:
    if winner is None:
        return sorted(better, key=lambda each: (not each.count, -each.slack, -each.cost))[
            :MOST_NEAREST
        ]
    if winner.problem.objective.metrics:
        better = [
            each for each in seen if each is not winner
        ]  # the runners-up matter too, whether they qualify or not

    def distance(each: Candidate) -> tuple[int, float]:
        return sum(
            abs(own - other) for own, other in zip(each.place, winner.place, strict=True)
        ), -each.slack

    most = 3 if len(winner.place) == 1 and not winner.problem.objective.metrics else MOST_NEAREST
    return sorted(better, key=distance)[:most]


def _outcome(candidate: Candidate, is_best: bool) -> Outcome:
    status = "best" if is_best else "undecided" if candidate.status == "open" else candidate.status
    reason = candidate.reason
    if status in ("fails", "close"):
        reason = "; ".join(_why(check) for check in candidate.checks if check.verdict == status)
        reason += " (on fresh random numbers)" * candidate.is_confirmation
        reason += " (while its queues were still growing)" * bool(candidate.reason)
    elif status == "unbounded":
        problem = candidate.problem
        figures = [(problem.objective.text, candidate.shown_objective, -problem.direction)]
        figures += [
            (c.requirement.figure.text, c.estimate, c.requirement.direction)
            for c in candidate.checks
        ]
        reason = "; ".join(
            dict.fromkeys(
                f"{name} has no {'lower' if direction == 1 else 'upper'} bound"
                for name, estimate, direction in figures
                if lacks_bound(estimate, direction)
            )
        )
    return Outcome(
        candidate.setting,
        status,
        reason,
        candidate.shown_objective,
        candidate.checks,
        candidate.count,
        candidate.is_confirmation,
    )


def _why(check: Check) -> str:
    requirement = check.requirement
    name = requirement.figure.text
    target = f"{plain(100 * check.target)}%" if requirement.unit == "share" else plain(check.target)
    if check.estimate.value is None:
        return f"{name} has no value"
    if check.verdict == "close" and requirement.is_absolute(check.target):
        return f"{name} was never seen to miss {target}, but no run can show that it never will"
    if check.verdict == "close":
        return f"{name} is too close to {target} to call"
    sides = {">=": "below", "<=": "above", ">": "not above", "<": "not below"}
    return f"{name} is {sides[requirement.sign]} {target}"


def _edges(winner: Candidate) -> Iterator[str]:
    """Where widening a range might pay."""
    problem, names = winner.problem, []
    for (name, values), index in zip(problem.axes.items(), winner.place, strict=True):
        if len(values) > 2 and all(isinstance(value, int | float) for value in values):
            value = values[index]
            is_floor = value == min(values) and value not in (0, 1)
            names += [name] * (is_floor or value == max(values))
    if names and (problem.objective.metrics or len(problem.axes) > 1 or not _has_cheaper(winner)):
        yield f"The best setting is at an end of the range of {listing(names)}, so a better one may lie beyond it."


def _has_cheaper(winner: Candidate) -> bool:
    """Whether, with one thing varied, the other end of its range would have been better."""
    other = Candidate(winner.problem, (0 if winner.place[0] else winner.problem.shape[0] - 1,))
    return other.cost < winner.cost
