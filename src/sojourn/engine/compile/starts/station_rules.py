"""Builds a station's speed, and the rules by which it matches jobs with servers."""

from __future__ import annotations

from sojourn.engine.compile.context import BuildContext
from sojourn.engine.kernel.controls.followers import (
    GateFollower,
    SharedSpeedFollower,
    SpeedFollower,
)
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.starts.choices import StartRules
from sojourn.engine.kernel.stations.sharing import SharedStation
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.model.disciplines import Discipline
from sojourn.model.expressions.live.terms import Reads
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.rules import THE_SERVER, Rule

FIXED_WHILE_WAITING = Reads.ATTRIBUTE | Reads.JOB | Reads.VISITS


def needs_scan(discipline: Discipline) -> bool:
    """Whether it ranks jobs by something that can change while they wait."""
    return discipline.least is not None and discipline.least.reads not in FIXED_WHILE_WAITING


def has_start_rules(plan: StationPlan) -> bool:
    """Whether a rule has a say in which job starts, or on which server."""
    return bool(_gates(plan) or plan.pick_by or needs_scan(plan.discipline))


def start_rules(context: BuildContext, station: StationNode, plan: StationPlan) -> StartRules:
    """For a station that has its matcher."""
    gates = _gates(plan)
    ranking = plan.discipline.least if needs_scan(plan.discipline) else None
    evaluators = (
        None if rule is None else context.rules.evaluator(rule, station)
        for rule in (ranking, plan.pick_by)
    )
    rules = StartRules(station.policy, *evaluators)
    rules.is_gated = bool(gates)
    # `previous` stands for the job itself at a server that has had none.
    rules.gates_read_job = any(
        gate.reads & (FIXED_WHILE_WAITING | Reads.PREVIOUS) for gate in gates
    )
    rules.ranking_reads_server = ranking is not None and bool(ranking.reads & THE_SERVER)
    rules.tells_servers_apart = any(
        rule.reads & (Reads.PREVIOUS | Reads.IDLE_FOR)
        for rule in (*gates, plan.pick_by)
        if rule is not None
    )
    rules.compares_lengths = plan.discipline.rule == "srpt"
    rules.rehearses = plan.batch is not None and plan.discipline.rule == "random"
    if gates:
        follower = GateFollower(station)
        for gate in gates:
            context.watches.wake(follower, gate, station)
    return rules


def follow_speed(context: BuildContext, station: Place, speed: Rule) -> None:
    """Has a station of either kind work at the speed that this rule gives."""
    evaluator = context.rules.evaluator(speed, station)
    if isinstance(station, SharedStation):
        station.speed_follower = SharedSpeedFollower(station, evaluator)
    else:
        assert isinstance(station, StationNode)
        station.speed_follower = SpeedFollower(station, evaluator)
    context.watches.wake(station.speed_follower, speed, station)


def _gates(plan: StationPlan) -> list[Rule]:
    gates = [visit.start_if for visit in plan.visits.values()]
    gates += [team.start_if for team in plan.teams]
    return list(dict.fromkeys(filter(None, gates)))
