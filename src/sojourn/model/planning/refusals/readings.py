"""Refuses a rule that reads what its key allows, but that is not there at its own node."""

from __future__ import annotations

from collections.abc import Iterable

from sojourn.errors import InputError, listing
from sojourn.model.expressions.live.readings import JobField, ServerAttribute
from sojourn.model.expressions.live.terms import Reads
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.plan import NO_STEP, Parts, StationPlan
from sojourn.model.planning.routing import Routing
from sojourn.model.planning.rules import THE_SERVER, Rule
from sojourn.model.planning.station_parts import TeamPlan
from sojourn.vocabulary import Sentence


def check_rules_at(station: StationPlan) -> None:
    """Refuses a reading of the server where a job has none, or where one lacks the attribute."""
    discipline = station.discipline
    for given in station.every_key():
        for rule in (rule for rule in given.rules if rule.term and rule.reads & THE_SERVER):
            if discipline.rule == "ps":
                cause = Sentence("under processor sharing no job has a server to itself")
            elif discipline.needs_length and given.path[-1] == "service":
                cause = Sentence(
                    "under {} it is worked out before the job has a server", discipline.rule
                )
            else:
                continue
            raise InputError(cause + ", so it can't read server or previous.", rule.path)
    for team in station.teams:
        _require_attributes(station, [team], [team.service, team.start_if])
    common = [station.pick_by, discipline.least, station.unavailable]
    _require_attributes(station, station.teams, common)


def _require_attributes(
    station: StationPlan, teams: Iterable[TeamPlan], values: Iterable[object]
) -> None:
    for rule in (value for value in values if isinstance(value, Rule)):
        for reading in rule.leaves(ServerAttribute):
            for team in (team for team in teams if reading.name not in team.attributes):
                whom = (
                    Sentence("{}'s servers have", station.name)
                    if team.name is None
                    else f"{team.name} has"
                )
                raise InputError(
                    Sentence(
                        "it reads {}, but {} no such attribute. Give each named server "
                        "attributes: {{{}: ...}}.",
                        reading,
                        whom,
                        reading.name,
                    ),
                    rule.path,
                )


def _require_routes(parts: Parts) -> None:
    if any(own.route for own in parts.classes.values()):
        return
    for rule in parts.rules:
        for reading in (own for own in rule.leaves(JobField) if own.field == "step"):
            raise InputError(
                Sentence(
                    "it reads {}, but no class has a route. To count a job's visits to this node, "
                    "read job.visits.",
                    reading,
                ),
                rule.path,
            )


def check_reachable_rules(flow: Flow) -> None:
    """The same for the rules of each class, with only the servers and targets that it can meet."""
    _require_routes(flow.parts)
    for state in flow.reachable if flow.parts.rules else ():
        node, visit = flow.parts.nodes[state.node], flow.visit(state)
        if isinstance(node, StationPlan):
            teams = [team for team in node.teams if team.can_serve(state.role.job_class)]
            _require_attributes(node, [each for each in teams if not each.service], [visit.service])
            rules = (rule for given in visit.every_key() for rule in given.rules)
            _require_attributes(node, teams, (rule for rule in rules if rule is not visit.service))
        if state.role.step == NO_STEP or visit.to.targets:
            _check_candidates(flow.parts, visit.to)
        for routing in visit.diversions.values():
            _check_candidates(flow.parts, routing)


def _check_candidates(parts: Parts, routing: Routing) -> None:
    for way in routing.ways:
        rule = way.choice.least
        if rule is None or rule.term is None or Reads.THERE not in rule.reads:
            continue
        others = [
            name for name in way.targets if not isinstance(parts.nodes.get(name), StationPlan)
        ]
        if others and way.probabilities is None and len(way.targets) > 1:
            raise InputError(
                Sentence(
                    "it reads there, but {} is no station. Send those jobs with an item of their "
                    "own, as in to: [{{if: ..., to: exit}}, {{to: [A, B]}}].",
                    listing(others),
                ),
                rule.path,
            )
