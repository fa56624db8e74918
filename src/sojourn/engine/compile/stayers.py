"""Tells the teams and pools of stations with `stay_until_empty` which jobs they stay for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from sojourn.engine.compile.context import BuildContext
from sojourn.engine.compile.stations import StationBuilder
from sojourn.engine.kernel.controls.stayers import ClassQueue, Stayers
from sojourn.engine.kernel.core.steps import Steps
from sojourn.engine.kernel.stations.shifts import PoolShifts
from sojourn.model.planning.flow import Flow


class StayersBuilder:
    """It comes once every station has its terms."""

    def __init__(self, context: BuildContext, flow: Flow, builders: Sequence[StationBuilder]):
        self.context, self.flow = context, flow
        self.builders = [own for own in builders if own.plan.stay_until_empty]

    def build(self, pool_rosters: Mapping[str, PoolShifts]) -> None:
        """A fixed number of servers or units never leaves, so it needs nothing."""
        for builder in self.builders:
            self._of_station(builder)
        for name, roster in pool_rosters.items():
            if users := [own for own in self.builders if name in own.pools]:
                visits = (visit for own in users for visit in own.plan.visits.values())
                units = max(dict(visit.needs).get(name, 1.0) for visit in visits)
                stayers = Stayers(roster, self.context.pools[name].staffing, units)
                accounts = dict.fromkeys(
                    own.terms_account(role.job_class)
                    for own in users
                    for role, visit in own.plan.visits.items()
                    if name in visit.pools
                )
                stayers.queues.extend(ClassQueue(own.queue, []) for own in accounts if own)
                self._link(stayers, roster.steps, users)

    def _of_station(self, builder: StationBuilder) -> None:
        place, plan = builder.place, builder.plan
        teams = list(zip(getattr(place, "teams", [place]), plan.teams, strict=True))
        for team, planned in teams:
            if team.roster is None:
                continue
            stayers = Stayers(team.roster, team.staffing, 1.0)
            # A `Simulation` is also ready for classes that no route brings. Those come last, and
            # count only for a team that nobody relieves, or it would stay where a run's leaves.
            visitors = self.flow.visitors[plan.name]
            is_unrelieved = not visitors
            classes = sorted(self.flow.parts.classes, key=lambda name: name not in visitors)
            for name in filter(planned.can_serve, classes):
                if name not in visitors and not is_unrelieved:
                    break
                others = [
                    other.roster
                    for other, own in teams
                    if other is not team and own.count and own.can_serve(name)
                ]
                if (account := builder.terms_account(name)) and None not in others:
                    stayers.queues.append(ClassQueue(account.queue, [own.steps for own in others]))
                    is_unrelieved = is_unrelieved or not others
            self._link(stayers, team.roster.steps, [builder])

    def _link(self, stayers: Stayers, steps: Steps, at: Sequence[StationBuilder]) -> None:
        names = {own.plan.name for own in at}
        earlier = self.flow.leading_to(names) - names
        if names <= self.flow.unreached:  # only a job that is injected may come
            earlier &= self.flow.unreached
        stayers.places.extend(own.place for own in at)
        stayers.earlier.extend(own.place for own in self.builders if own.plan.name in earlier)
        pools = (self.context.pools[name] for own in at for name in own.pools)
        self.context.watches.keep(stayers, steps, [*stayers.places, *stayers.earlier, *pools])
