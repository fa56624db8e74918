"""Refuses what can't be combined with processor sharing, with or without a limit."""

from __future__ import annotations

from sojourn.errors import InputError
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.rules import Rule
from sojourn.vocabulary import Sentence


def check_sharing(station: StationPlan) -> None:
    """For a station whose discipline is `ps`."""

    def refusal(key: str, cause: str) -> InputError:
        return InputError(cause, (*station.path, key))

    if not station.discipline.shares_among_all:
        if station.preempt:
            raise refusal(
                "preempt",
                Sentence(
                    "preempt can't be combined with ps(limit=): no job has a server to itself, "
                    "for another to take. Remove it, or give urgent jobs a larger ps(weight=)."
                ),
            )
    elif any(isinstance(visit.priority, Rule) for visit in station.visits.values()):
        raise refusal(
            "discipline",
            Sentence(
                "ps can't be combined with a rule for priority: every job starts at once, so "
                "there is no queue to order. Give it a limit or a weight, as in ps(limit=8)."
            ),
        )
    elif station.jockey:
        raise refusal(
            "jockey",
            Sentence(
                "only a waiting job can move, but under ps every job starts at once. Give it a "
                "limit, as in ps(limit=8), or remove jockey."
            ),
        )
