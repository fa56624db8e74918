"""What must be true of the engine between any two events.

The rules are read from the plan, not from the engine.
"""

import math
from bisect import bisect_right
from collections import Counter
from types import SimpleNamespace

from engine.generated.as_python import viewed_names

from sojourn.engine.kernel.core.scheduler import Phase
from sojourn.engine.kernel.stations.sharing import SharedStation
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.model.planning.plan import Role
from sojourn.model.planning.rules import Rule
from sojourn.model.timetable import Timetable


def batch_of(job):
    return [] if job is None else [job, *batch_of(job.mate)]


class State:
    def __init__(self, simulation):
        self.simulation = simulation
        self.parts = simulation.parts
        self.run = simulation._run
        self.system = self.run.system
        self.places = [place for copies in self.run.context.places.values() for place in copies]
        self.stations = [place for place in self.places if isinstance(place, StationNode)]
        self.shared = [place for place in self.places if isinstance(place, SharedStation)]
        self.held = Counter()
        self.steps = {}  # a job's own step moves on as soon as its service ends

    @property
    def now(self):
        return self.system.now / self.run.scale

    def names(self, place=None):
        names = viewed_names(self.simulation.network)
        if place is not None:
            names["here"] = names[place.name]
        return names

    def scheduled(self, count):
        if isinstance(count, Rule):
            return self.names().value_of(count.text)
        if not isinstance(count, Timetable):
            return count
        time = self.now % count.period if count.period else self.now
        return count.values[bisect_right(count.starts, time) - 1]

    def speed(self, place):
        rule = self.plan(place).speed
        return 1 if rule is None else self.names(place).value_of(rule.text)

    def described(self, job):
        view = self.simulation.network._job(job)
        return SimpleNamespace(**vars(view), **view.attributes)

    def ask(self, rule, job, server, team_plan):
        names = self.names(job.terms.place)
        names["job"] = self.described(job)
        names["previous"] = self.described(server.previous or job)
        names["server"] = SimpleNamespace(**team_plan.attributes)
        return names.value_of(rule.text)

    def may_start(self, job, server, team_plan):
        gates = self.visit(job).start_if, team_plan.start_if
        return all(gate is None or self.ask(gate, job, server, team_plan) for gate in gates)

    def has_ruled_rate(self, place):
        return isinstance(getattr(self.plan(place), "rate", None), Rule)

    def has_gates(self, place):
        plan = self.plan(place)
        return any(keys.start_if is not None for keys in [*plan.visits.values(), *plan.teams])

    def plan(self, place):
        return self.parts.nodes[place.group]

    def visit(self, job):
        terms = job.terms
        step = next((step for (_, step), own in terms.place.by_step.items() if own is terms), -1)
        return self.plan(terms.place).visit(Role(terms.job_class.name, step))

    def priority(self, job):
        if isinstance(self.visit(job).priority, Rule):
            return job.priority
        return self.parts.classes[job.terms.job_class.name].priority

    def to_acquire(self, job):
        wanted = self.visit(job).acquire
        own = {
            share.pool.name
            for share in job.holdings or ()
            if share.station == job.terms.place.group
        }
        return () if job.started or all(pool in own for pool, _ in wanted) else wanted

    def has_units(self, job, freed=()):
        needs = Counter()
        for pool, units in self.visit(job).uses + self.to_acquire(job):
            needs[pool] += units
        spare = {pool: self.scheduled(self.parts.pools[pool]) - self.held[pool] for pool in needs}
        return all(units <= spare[pool] + dict(freed).get(pool, 0) for pool, units in needs.items())

    def teams(self, station):
        return zip(station.teams, self.plan(station).teams, strict=True)

    def timetables_are_due(self):
        return any(event.order >> 60 == Phase.TIMETABLE for event in self.due())

    def due(self):
        """The events of this instant that have yet to run, but for patience."""
        events = self.system.transit.events() + self.system.calendar.events()
        return [
            event
            for event in events
            if event.time == self.system.now and event.order >> 60 <= Phase.ARRIVAL
        ]

    def waits_for_arrivals(self, place):
        """Whether an instant's arrivals can change who is served there."""
        plan, classes = self.plan(place), self.simulation.plan.flow.visitors[place.group]
        visits = [(role, visit) for role, visit in plan.visits.items() if role.job_class in classes]
        return plan.discipline.rule != "ps" and bool(
            plan.batch
            or self.has_gates(place)
            or plan.discipline.rule not in ("fifo", "round_robin")
            or len({self.parts.priority(plan.name, role) for role, _ in visits}) > 1
            or any(visit.uses or visit.acquire for _, visit in visits)
            or any(isinstance(visit.priority, Rule) for _, visit in visits)
        )

    def at_doors(self):
        return [
            applicant
            for place in self.places
            if place.admission
            for applicant in place.admission.applicants
        ]

    def check(self):
        jobs = [job for job in self.system.jobs if job.alive]
        self.check_places(jobs)
        settled = not self.timetables_are_due()
        self.check_pools(jobs, settled)
        if settled:
            undecided = {applicant.job for applicant in self.at_doors()}
            assert self.due() or not (undecided or any(place.undecided for place in self.places)), (
                "a job was forgotten"
            )
            for job in jobs:
                if job.target is not None and job not in undecided:
                    assert not self.has_room(job), (
                        f"a job is blocked on {job.target.name}, which has room"
                    )
            for station in self.stations:
                self.check_staff(station)
                if not (self.waits_for_arrivals(station) and self.due()):
                    self.check_queue(station)

    def check_places(self, jobs):
        in_transit = set(self.system.transit.events())
        may_balk = {
            job for station in self.stations for job in self.queue(station) if not job.present
        }
        self.taken = Counter(
            job.terms.place for job in jobs if job.present or job in in_transit | may_balk
        )
        elsewhere = in_transit | may_balk | {applicant.job for applicant in self.at_doors()}
        present = Counter(job.terms.place for job in jobs if job.present)
        waiting = Counter(job.terms.place for job in jobs if job.waiting or job in may_balk)
        wholes = {job.family.whole for job in jobs if job.family is not None}
        for job in jobs:
            is_nowhere = not (job.present or job in elsewhere or job in wholes)
            # A source whose rate is a rule keeps its next job, in case the rate rises in time.
            if is_nowhere:
                assert self.has_ruled_rate(job.terms.place), "a job is nowhere"
                self.taken[job.terms.place] += 1
                present[job.terms.place] += 1
            if job.waiting and not job.started and self.visit(job).patience:
                assert job.arrived + job.patience >= self.system.now, (
                    "a job has outwaited its patience"
                )
        for place in self.places:
            counts = place.occupied, place.census.count, place.waiting
            assert counts == (self.taken[place], present[place], waiting[place])
            assert place.occupied <= self.most_jobs(place)
        for station in self.stations:
            servers = [server for team in station.teams for server in team.servers]
            at_servers = sum(len(batch_of(server.job)) + server.holding for server in servers)
            assert (
                at_servers + sum(len(batch_of(job)) for job in self.queue(station) if job.present)
                == present[station]
            )

    def most_jobs(self, place):
        plan = self.plan(place)
        return getattr(plan, "most_jobs", None) or max(
            visit.capacity for visit in plan.visits.values()
        )

    def check_pools(self, jobs, settled):
        before, self.held = self.held, Counter()
        for job in jobs:
            for share in job.holdings or ():
                self.held[share.pool.name] += share.units
        for server in (
            server for station in self.stations for team in station.teams for server in team.servers
        ):
            units = (
                {share.pool.name: share.units for share in server.units.shares}
                if server.units
                else {}
            )
            if server.serving:
                assert units == dict(self.visit(server.job).uses)
            assert server.serving or server.holding or not units
            self.held.update(units)
        for name, pool in self.run.context.pools.items():
            units = self.scheduled(self.parts.pools[name])
            assert pool.staffing.busy.count == self.held[name]
            assert self.held[name] <= max(units, before[name]), f"{name} is overdrawn"
            assert not settled or pool.free == units - self.held[name]

    def has_room(self, job):
        role = Role(self.system.classes[job.class_index].name, job.step)
        return all(
            place is job.terms.place or self.taken[place] < self.plan(place).visit(role).capacity
            for place in getattr(job.target, "blocking", [job.target])
        )

    def queue(self, station):
        return [job for lane in station.lanes for job in lane.jobs()]

    def check_staff(self, station):
        for team, plan in self.teams(station):
            due = self.scheduled(plan.count)
            on_duty = [server for server in team.servers if server.on_duty]
            assert all(
                server.on_duty
                for server in team.servers
                if server.job is not None or server.holding
            )
            assert not any(
                server.serving and (server.away or server.broken) for server in team.servers
            )
            for job in (job for server in team.servers for job in batch_of(server.job)):
                assert plan.can_serve(job.terms.job_class.name), (
                    "a server has a job that it lacks the skill for"
                )
            assert team.idle.size == sum(map(is_idle, on_duty))
            assert due == math.inf or len(on_duty) >= due, "a scheduled server is missing"
            if len(on_duty) > due:
                assert not team.idle.size, "an idle server stays past its shift"
                if self.plan(station).shift_end != "finish":
                    working = [
                        server
                        for server in on_duty
                        if server.serving and server.time > self.system.now
                    ]
                    assert len(working) <= due, "a shift's end did not interrupt"

    def check_queue(self, station):
        plan, queue = self.plan(station), self.queue(station)
        for team, team_plan in self.teams(station):
            skilled = [
                job
                for job in queue
                if all(team_plan.can_serve(j.terms.job_class.name) for j in batch_of(job))
            ]
            able = [
                job
                for job in skilled
                if all(self.may_start(job, server, team_plan) for server in team.servers)
            ]
            sure = [job for job in able if not job.started and not self.to_acquire(job)]
            for job in able:
                if team.idle.size and self.has_units(job):
                    fills_a_batch = (
                        not plan.batch or job.started or len({job, *sure}) >= plan.batch[0]
                    )
                    assert not fills_a_batch, (
                        f"a server at {station.name} idles beside a job that it could start"
                    )
                if sum(server.on_duty for server in team.servers) <= self.scheduled(
                    team_plan.count
                ):
                    for server in team.servers:
                        should = self.outranks(job, server) and self.has_units(
                            job, self.visit(server.job).uses
                        )
                        assert not should, (
                            f"a job at {station.name} waits beside one that it should pre-empt"
                        )

    def outranks(self, job, server):
        plan, left = self.plan(job.terms.place), server.time - self.system.now
        if not server.serving or left <= 0:
            return False
        if self.priority(job) != self.priority(server.job):
            return bool(plan.preempt) and self.priority(job) < self.priority(server.job)
        if plan.speed is not None:
            left *= self.speed(job.terms.place)
        return plan.discipline.rule == "srpt" and job.remaining < left * (1 - 1e-9)

    def staff_levels(self):
        """How many servers, and pool units, are in each state, by address."""
        levels = Counter()
        for station in self.stations:
            for team in station.teams:
                for server in (server for server in team.servers if server.on_duty):
                    out = server.away or server.broken
                    state = (
                        "away"
                        if out
                        else "blocked"
                        if server.holding
                        else "busy"
                        if server.serving
                        else "idle"
                    )
                    for name in {station.group, station.name, f"{station.group}/{team.name}"}:
                        levels[name, state] += 1
        for station in self.shared:
            servers, sharers = (
                self.scheduled(self.plan(station).teams[0].count),
                station.census.count,
            )
            share = min(1, servers / sharers) if sharers else 0
            for name in {station.group, station.name}:
                levels[name, "busy"] += (sharers - station.blocked) * share
                levels[name, "blocked"] += station.blocked * share
                levels[name, "idle"] += 0 if servers == math.inf else servers - sharers * share
        for name, units in self.parts.pools.items():
            levels[name, "busy"] += self.held[name]
            levels[name, "idle"] += max(self.scheduled(units) - self.held[name], 0)
        return levels


def is_idle(server):
    return server.job is None and not (server.holding or server.away or server.broken)
