"""Builds the router for each routing in the plan."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sojourn.engine.compile.context import BuildContext
from sojourn.engine.kernel.core.jobs import Destination, Job, Router, Terms
from sojourn.engine.kernel.core.system import Exit
from sojourn.engine.kernel.flows.splits import SplitEnd, Splitting
from sojourn.engine.kernel.nodes import routers
from sojourn.engine.kernel.nodes.forks import ForkNode, Gathering
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.rules.visits import ByCondition, ToLeast
from sojourn.errors import InputError, listing, shorten
from sojourn.model.distributions.user_defined import name_of
from sojourn.model.keys import EXIT, LOST
from sojourn.model.planning.flow import Flow, Fork
from sojourn.model.planning.key_reader import Chances
from sojourn.model.planning.plan import (
    NO_STEP,
    JoinPlan,
    NodePlan,
    Parts,
    Role,
    SourcePlan,
    VisitPlan,
)
from sojourn.model.planning.routing import Routing
from sojourn.model.planning.rules import Rule


class RouterBuilder:
    """Picks the simplest router that does what each routing says."""

    def __init__(self, context: BuildContext, parts: Parts, flow: Flow) -> None:
        self.context = context
        self.parts = parts
        self.flow = flow
        self.exit = context.system.exit
        self.lost = Exit(LOST, context.system, True)
        self.loss = Router(self.lost)
        assemblies = {name for name, node in parts.nodes.items() if getattr(node, "takes", None)}
        self._loose = {
            fork for state in flow.moves if state.node in assemblies for fork in state.forks
        }
        self._destinations: dict[tuple[str, ...], list[Destination]] = {}
        self._turns: dict[tuple[Place, Any, tuple[str, ...]], Router] = {}

    def connect(self, node: NodePlan, terms: Terms, role: Role) -> None:
        """Gives the terms all that says where a job goes next, and as what class."""
        visit = node.visits[role]
        terms.becomes = visit.becomes and self.context.class_draw(visit.becomes)
        terms.router = self._onward(node, terms, role)
        if not isinstance(node, SourcePlan):
            # With nowhere to go, a job that is dropped, gives up or times out is lost.
            terms.on_drop, terms.on_abandon, terms.on_timeout = (
                self.loss if routing is None else self._conditional(routing, terms, role)
                for routing in (visit.on_drop, visit.on_abandon, visit.on_timeout)
            )
            if visit.on_interrupt is not None:
                terms.on_interrupt = self._conditional(visit.on_interrupt, terms, role)

    def _onward(self, node: NodePlan, terms: Terms, role: Role) -> Router:
        visit, job_class = node.visits[role], self.parts.classes[role.job_class]
        if not job_class.route or (role.step == NO_STEP and not isinstance(node, SourcePlan)):
            return self._way(visit, visit.to, terms, role)
        steps, chances = zip(*job_class.next_steps(role.step), strict=True)
        if role.step != NO_STEP and visit.to.targets:
            ways = [self._way(visit, visit.to, terms, role)] * len(steps)
        else:
            stations = [
                EXIT if step == NO_STEP else job_class.route[step].station for step in steps
            ]
            routings = (self.flow.to_step(visit.to, name) for name in stations)
            ways = [self._way(visit, routing, terms, role) for routing in routings]
        picker = self.context.picker(chances, "classes", role.job_class, "route", role.step, "next")
        return routers.AlongRoute(list(steps), ways, picker)

    def _way(self, visit: VisitPlan, routing: Routing, terms: Terms, role: Role) -> Router:
        """For a served job, or for the parts that it is split into."""
        if visit.split is not None or routing.branches:
            terms.becomes = None  # the split sees to it, or each item, which may have its own
        if visit.split is None:
            return self._conditional(routing, terms, role, visit.becomes)
        context, gathering = self.context, self._gathering(Fork(_place_of(terms).group, role))
        end = SplitEnd(", ".join(routing.targets) or EXIT, terms, context.system)
        splitting = Splitting(self._conditional(routing, terms, role, None, True), end, gathering)
        splitting.becomes = visit.becomes and context.class_draw(visit.becomes)
        if isinstance(visit.split, Rule):
            splitting.rule = context.rules.in_visit(visit.split, terms)
        else:
            context.set(splitting, "count", int, visit.split)
        return splitting

    def _conditional(
        self,
        routing: Routing,
        terms: Terms,
        role: Role,
        becomes: Chances | None = None,
        is_for_parts: bool = False,
    ) -> Router:
        """For a routing that may be a list of conditions, whose items default to `becomes`.

        The parts of a split job are not offered here, so each draws for itself as it is routed.
        """
        context, place = self.context, _place_of(terms)
        rest = None
        for branch in reversed(routing.branches):
            rule, condition = branch.condition, None
            if rule is not None and is_for_parts:
                condition = context.rules.evaluator(rule, place)
            elif rule is not None:
                condition = context.rules.in_visit(rule, terms)
            classes = branch.becomes or becomes
            way = self.router(branch.to, place, role)
            rest = ByCondition(condition, way, classes and context.class_draw(classes), rest)
        return rest or self.router(routing, place, role)

    def router(self, routing: Routing, place: Place, role: Role) -> Router:
        """For jobs in this role that leave this place, by a routing with no conditions."""
        choice = routing.choice
        if routing.probabilities is not None and len(routing.targets) > 1:
            ways = [
                self.router(Routing(routing.path, (name,), None, choice), place, role)
                for name in routing.targets
            ]
            picker = self.context.picker(routing.probabilities, *routing.path)
            ends = [way.only_target for way in ways]
            if None in ends:
                return routers.ByChance(ways, picker)
            return routers.ToTargetByChance(ends, picker)
        targets = self.destinations(routing.targets)
        if choice.rule == "all" and targets not in ([self.exit], [self.lost]):
            return Router(ForkNode(targets, self._gathering(Fork(place.group, role))))
        if len(targets) == 1:
            return Router(targets[0])
        if choice.least is not None:
            return ToLeast(targets, self.context.rules.evaluator(choice.least, place))
        if choice.function is not None:
            return routers.ByFunction(self.asking(choice.function, routing, place, role))
        if choice.rule == "round_robin":
            # Classes that share a `to` share its turns.
            return self._turns.setdefault(
                (place, routing.path, routing.targets), routers.RoundRobin(targets)
            )
        if choice.rule == "first_with_room":
            return routers.FirstWithRoom(targets)
        uniforms = self.context.uniforms(*routing.path, "choose")
        if choice.rule == "shortest_queue":
            has_admissions = any(
                isinstance(target, Place) and target.admission is not None for target in targets
            )
            return routers.ShortestQueue(targets, uniforms, choice.sample, has_admissions)
        return routers.AtRandom(targets, uniforms)

    def destinations(self, names: tuple[str, ...]) -> list[Destination]:
        """The kernel's objects for these names, with every copy of each."""
        if names not in self._destinations:
            ends = {EXIT: [self.exit], LOST: [self.lost]}
            self._destinations[names] = [
                end for name in names for end in self.context.places.get(name) or ends[name]
            ]
        return self._destinations[names]

    def _gathering(self, fork: Fork) -> Gathering:
        """With the join that gathers its parts, if one does."""
        name, system = self.flow.joins.get(fork), self.context.system
        if name is None:
            return Gathering(system, None, 0, fork in self._loose)
        plan = self.parts.nodes[name]
        assert isinstance(plan, JoinPlan)
        return Gathering(system, self.context.places[name][0], plan.needs or 0, False)

    def asking(
        self, function: Callable[..., Any], routing: Routing, place: Place, role: Role
    ) -> Callable[[Job], Router]:
        """Wraps a `choose` function of the user's, and checks what it returns."""
        ask = self.context.of_job(function, routing.path)
        ways: dict[str, Router] = {
            end.name: Router(end) for end in self.destinations(routing.targets)
        }
        for name in routing.targets:
            ways[name] = self.router(Routing(routing.path, (name,)), place, role)

        def choose(job: Job) -> Router:
            answer = ask(job)
            name = getattr(answer, "name", answer)
            if not isinstance(name, str) or name not in ways:
                returned = f"{name_of(function)} returned {shorten(repr(answer))}"
                cause = f"{returned}. It must return {listing(ways, 'or')}."
                raise InputError(cause, (*routing.path[:-1], "choose"))
            return ways[name]

        return choose


def _place_of(terms: Terms) -> Place:
    assert isinstance(terms.place, Place)
    return terms.place
