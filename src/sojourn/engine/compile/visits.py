"""Gives each visit the rules that concern its job: its times, its priority and its assignments."""

from __future__ import annotations

from sojourn.engine.compile.context import BuildContext
from sojourn.engine.compile.stops import resamples
from sojourn.engine.kernel.core.evaluators import RuleEvaluator
from sojourn.engine.kernel.core.jobs import Terms
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.timeouts import TimeoutDoor
from sojourn.engine.kernel.rules.gauges import Presence
from sojourn.engine.kernel.rules.visits import Assigning, Greeter, RuleWork, Sending, VisitRules
from sojourn.engine.kernel.stations.setups import SetUpTime
from sojourn.model.distributions.user_defined import JobFunction
from sojourn.model.expressions.live.terms import Reads
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import NodePlan, SourcePlan, StationPlan, VisitPlan
from sojourn.model.planning.rules import Rule


class VisitBuilder:
    """Each `Terms` is opened before anything else is put in it, and completed after."""

    def __init__(self, context: BuildContext) -> None:
        self.context = context
        self.rules = context.rules

    def open(self, terms: Terms, place: Place) -> None:
        """Makes the terms ready for rules, if the model has any."""
        if self.rules.is_needed:
            index = terms.job_class.index
            place.presences[index] = place.presences[index] or Presence(terms.account)
            terms.rules = VisitRules(self.context.system, place.presences[index])
            terms.rules.remembers = self.rules.may_read(Reads.PREVIOUS)
            terms.rules.knows_servers = self.rules.may_read(Reads.SERVER)

    def complete(self, terms: Terms, node: NodePlan, visit: VisitPlan) -> None:
        """Adds the visit's own rules, around the router that it has by now."""
        terms.gives_up = visit.patience is not None
        if terms.rules is not None:
            self._add_rules(terms, node, visit)
        if visit.setup is not None:
            terms.setup = SetUpTime(*self._time(visit.setup, terms))
        if visit.timeout is not None:
            time, stops_work = self._time(visit.timeout, terms), visit.timeout_work == "stop"
            terms.door = TimeoutDoor(terms.door, self.context.system, *time, stops_work)
            terms.timeout = terms.door
        extras = terms.rules, terms.release, terms.setup, terms.timeout
        terms.is_plain = not (terms.gives_up or any(extras))

    def _time(
        self, time: Input | Rule, terms: Terms
    ) -> tuple[RandomStream | None, RuleEvaluator | None]:
        if isinstance(time, Rule):
            return None, self.rules.in_visit(time, terms)
        return self.context.stream(time), None

    def _add_rules(self, terms: Terms, node: NodePlan, visit: VisitPlan) -> None:
        rules = self.rules
        if _has_function_of_job(node, visit):
            rules.counts_visits.add(node.name)
        if isinstance(node, StationPlan):
            self._at_station(terms, node, visit)
        setters = [rules.setter(each, rules.in_visit(each.value, terms)) for each in visit.assign]
        for name in (each.name for each in visit.assign if each.is_attribute):
            self.context.system.assigned[name] = rules.operands.attribute_slot(name)
        if isinstance(node, SourcePlan):
            attributes = rules.assignments(node.attribute_rules)
            terms.router = Sending(attributes + setters, terms.router, terms)
        elif setters:
            terms.router = Assigning(setters, terms.router)

    def _at_station(self, terms: Terms, station: StationPlan, visit: VisitPlan) -> None:
        rules = self.rules
        for key in ("priority", "patience", "target_wait"):
            if isinstance(rule := getattr(visit, key), Rule):
                setattr(terms.rules, key, rules.in_visit(rule, terms))
        if isinstance(visit.target_wait, Rule):
            terms.target_wait = 0.0  # there is one, and each job carries its own
        if isinstance(visit.service, Rule):
            evaluator = rules.in_visit(visit.service, terms)
            redraws = rules.redraws(visit.service, terms) if resamples(station) else None
            terms.late_service = RuleWork(evaluator, redraws)
            if station.discipline.needs_length:
                terms.rules.service = terms.late_service
        elif isinstance(visit.service, JobFunction) and visit.setup is not None:
            # Other jobs are compared with one that is setting up, before its service has started.
            terms.rules.service = terms.late_service if station.discipline.needs_length else None
        own = terms.rules
        if station.discipline.weight is not None:
            own.weight = rules.in_visit(station.discipline.weight, terms)
        if own.priority or own.patience or own.target_wait or own.service or own.weight:
            terms.door = Greeter(station.name)


def _has_function_of_job(node: NodePlan, visit: VisitPlan) -> bool:
    """At one of the keys that keep a function as it is, and not as a rule."""
    ways = (way for routing in visit.routings.values() for way in routing.ways)
    if visit.to.choice.function or any(way.choice.function for way in ways):
        return True
    if not isinstance(node, StationPlan):
        return False
    services = visit.service, *(team.service for team in node.teams)
    return bool(node.discipline.function) or any(isinstance(own, JobFunction) for own in services)
