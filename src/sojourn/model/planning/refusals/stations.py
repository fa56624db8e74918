"""Refuses a station whose keys contradict each other, or could never act."""

from __future__ import annotations

import math
from collections.abc import Collection

from sojourn.errors import InputError, plain
from sojourn.model.planning.given import GivenKey
from sojourn.model.planning.plan import Role, StationPlan
from sojourn.model.traits import Trait
from sojourn.vocabulary import Sentence


def check_station(station: StationPlan) -> None:
    """Refuses keys that contradict each other, or that leave no job able to start."""

    def refusal(key: str, cause: str) -> InputError:
        return InputError(cause, (*station.path, key))

    rule, teams = station.discipline.rule, station.teams
    if station.most_servers == 0:
        raise refusal(
            "servers",
            Sentence("there is never a server, so no job could start. Give it at least 1."),
        )
    fixed = sum(
        team.count for team in teams if isinstance(team.count, float) and team.count < math.inf
    )
    if station.capacity < max(fixed, 1):
        raise refusal(
            "capacity",
            Sentence(
                "it is {}, but capacity counts the jobs in service too. Raise it to at least {}, "
                "or have fewer servers.",
                plain(station.capacity),
                plain(max(fixed, 1)),
            ),
        )
    room = max(visit.capacity for visit in station.visits.values())
    if sum(station.initial.values()) > room:
        raise refusal(
            "initial",
            Sentence(
                "there is room for only {} jobs. Start with fewer, or raise capacity.", plain(room)
            ),
        )
    ahead = 0
    for job_class, count in station.initial.items() if station.initial_wait else ():
        ahead += count
        visits = (own for role, own in station.visits.items() if role.job_class == job_class)
        if count and ahead > (least := min((own.capacity for own in visits), default=room)):
            raise refusal(
                "initial",
                Sentence(
                    "jobs that have already waited must all fit, but {} has a capacity of {}. "
                    "Start with fewer, or raise it.",
                    job_class,
                    plain(least),
                ),
            )
    if station.batch and station.batch.min > room:
        raise refusal(
            "batch", f"a batch of {station.batch.min} never fits in a capacity of {plain(room)}."
        )
    if station.jockey is not None and station.copies is None:
        raise refusal(
            "jockey",
            Sentence(
                "jobs change lines between the copies of a station, and it has none. Give copies, "
                "such as copies: 3."
            ),
        )
    if station.frees_places and (station.batch or rule == "ps"):
        raise refusal(
            "when_blocked",
            Sentence(
                "free_place can't be combined with {}: it needs a server for each blocked job. "
                "Remove one of them.",
                "batch" if station.batch else "ps",
            ),
        )
    if rule == "ps":
        for given in (given for given in station.every_key() if not given.suits_ps):
            raise refusal("discipline", _not_with_ps(given))
    if station.discipline.needs_length and any(team.service for team in teams):
        raise refusal(
            "discipline",
            Sentence(
                "{} can't be combined with servers that have their own service times: a job's "
                "length is not known until it has a server. Give the service time to the station "
                "or the class.",
                rule,
            ),
        )
    if station.batch and (station.preempt or rule == "srpt"):
        raise refusal(
            "batch",
            Sentence(
                "batch can't be combined with {}: the jobs in one batch have no single rank for a "
                "newcomer to beat. Remove one of them.",
                "preempt" if station.preempt else "srpt",
            ),
        )


def _not_with_ps(given: GivenKey) -> str:
    key = str(given.path[-1])
    feature = {"uses": "pools", "acquire": "pools", "servers": Sentence("named servers")}.get(
        key, key
    )
    if key == "pick":
        feature = "a rule for pick"
    return Sentence(
        "ps can't be combined with {}: under processor sharing no job has a server to itself. Use "
        "round_robin(quantum=...) with a small quantum instead.",
        feature,
    )


def check_preemption(station: StationPlan, roles: Collection[Role]) -> None:
    """Refuses a `preempt` where every job that gets in starts at once. `roles` can come here."""
    visits = [station.visit(role) for role in roles]
    if not (station.preempt and visits) or station.discipline.rule == "ps":
        return
    is_plain = all(
        isinstance(team.count, float) and all(team.can_serve(name) for name, _ in roles)
        for team in station.teams
    )
    has_room = max(visit.capacity for visit in visits) > station.most_servers
    waits = Trait.HOLDS | Trait.TAKES_SERVERS | Trait.DISPLACES
    may_wait = has_room or station.frees_places or any(visit.may(waits) for visit in visits)
    if is_plain and not may_wait and station.most_servers < math.inf:
        raise InputError(
            Sentence(
                "it could never act: capacity leaves no place to wait, so an urgent job that "
                "finds every server busy is turned away. Say where the job that it displaces "
                "goes, as in on_interrupt: lost, or raise capacity, or remove preempt."
            ),
            (*station.path, "preempt"),
        )
