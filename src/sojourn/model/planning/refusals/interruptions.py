"""Refuses what can't be combined with maintenance or `on_interrupt`."""

from __future__ import annotations

import math

from sojourn.errors import InputError
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.rules import Rule
from sojourn.vocabulary import Sentence


def check_stops(station: StationPlan) -> None:
    """Refuses a calendar, or a crew, for servers without number."""
    if all(team.count != math.inf for team in station.teams):
        return
    for stop in station.breakdowns:
        if stop.uptime is None or stop.pools:
            key, would = ("uses", "queue for the crew") if stop.pools else ("every", "stop at once")
            raise InputError(
                Sentence(
                    "{} has endlessly many servers, and all of them would {}. Give it a number of "
                    "servers.",
                    station.name,
                    would,
                ),
                (*stop.path, key),
            )


def check_displacing(station: StationPlan) -> None:
    """Refuses pre-empting into a blocking station by a rank that is not known until arrival."""
    visits = station.visits.values()
    if not (station.blocks and any(visit.on_interrupt for visit in visits)):
        return
    if all(visit.capacity == math.inf for visit in visits):
        return
    is_ruled = station.preempt and any(isinstance(visit.priority, Rule) for visit in visits)
    if is_ruled or station.discipline.rule == "srpt":
        unknown = "priority" if is_ruled else "length"
        raise InputError(
            Sentence(
                "with on_interrupt, a job gets into a full station if it can pre-empt. But a "
                "blocked job's {} is not known until it arrives. Use when_full: drop, with an "
                "on_drop.",
                unknown,
            ),
            (*station.path, "when_full"),
        )
