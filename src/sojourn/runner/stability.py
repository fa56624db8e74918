"""Refuses a steady-state question that has no answer."""

from __future__ import annotations

from functools import partial

from sojourn.engine.randomness import Randomness
from sojourn.errors import NoAnswerError, listing, plain
from sojourn.model.planning.plan import Parts
from sojourn.model.planning.validation import Plan
from sojourn.theory.loads.long_run import Load, loads
from sojourn.theory.loads.long_tails import endless_waits


def require_stable(plan: Plan, parts: Parts | None = None, context: str = "") -> list[Load]:
    """Raises if theory shows that there is no steady state. Otherwise it gives the loads.

    `parts` are one replication's, and `context` says in the error which that was.
    """
    found = loads(plan, parts)
    for load in (load for load in found if load.verdict == "overloaded"):
        raise load.refusal(context)
    for given in endless_waits(plan, parts or plan.parts):
        raise NoAnswerError(
            f"{context}its variance is infinite, and so is the mean wait behind it. Bound it with "
            "truncate, or give the run an until.",
            given.path,
        )
    return found


def require_stable_draws(plan: Plan, seed: int | str, indices: range) -> None:
    """With `once`, each replication is its own model, and one overloaded one spoils the mean."""
    randomness = Randomness(seed)
    for index in indices if plan.varying else ():
        parts, draws = plan.realize(partial(randomness.draw_state, replication=index), index)
        values = listing(f"{draw.written} is {plain(draw.value, 3)}" for draw in draws)
        require_stable(plan, parts, f"when {values}, ")
