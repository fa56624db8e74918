"""Follows a run's happenings, and has each one judged."""

from collections import Counter

from engine.generated.replay import starts
from engine.generated.replay.floor import Floor
from engine.generated.replay.instants import Instant
from engine.generated.replay.journeys import Journeys
from engine.generated.replay.services import Services
from engine.generated.replay.stops import Stops
from engine.generated.replay.visits import Visits

UNJUDGED = ("control", "shift", "take", "slots", "overdue")  # they explain, and change nothing


class Ledger(Floor):
    """A method `on_KIND` of one of its followers takes each kind of happening."""

    def __init__(self, model, simulation, witness):
        super().__init__(model, simulation, witness)
        self.kinds = Counter()
        self.levels = []  # (from, to, how many of each address were in each state)
        self.passages = []
        self.cycles = []
        self.crowds = []  # (time, place or class there, jobs), just after each job came
        self.goings = []  # (time, place)
        self.slots_taken = []
        self.speeds = {}
        count = sum(node.initial * len(node.copies) for node in self.nodes.values())
        self.initial = {f"#{number + 1}" for number in range(count)}
        self.journeys, self.visits = Journeys(self), Visits(self)
        self.services, self.stops = Services(self), Stops(self)
        self.instant = Instant(self)
        followers = self.journeys, self.visits, self.services, self.stops
        self.handlers = {
            name.removeprefix("on_"): getattr(follower, name)
            for follower in followers
            for name in dir(follower)
            if name.startswith("on_")
        }
        self.see_who_is_on_duty(witness.servers_on_duty())

    def follow_event(self):
        """Takes in what the latest event brought about."""
        self.advance(self.witness.now)
        self.coming = self.witness.take()
        while self.coming:
            seen = self.coming.pop(0)
            assert seen.time == self.now
            self.note(seen)
            if seen.kind not in UNJUDGED:
                self.handlers[seen.kind](seen)
        self.see_who_is_on_duty(self.witness.servers_on_duty())
        for server in self.servers.values():
            self.services.check_time_away_was_taken(server)
            if server.is_free and server.idle_since is None:
                server.idle_since = self.now
        for stay in (stay for here in self.at.values() for stay in here if stay.doing == "wait"):
            stay.remaining = self.witness.remaining(stay.token)
        if self.witness.instant_is_over():
            self.instant.check()
            self.instant = Instant(self)
        elif not self.witness.timetables_are_due():
            starts.check_none_waits(self, self.stations.keys() - self.deferring)
        self.speeds = {place: self.services.speed(place) for place in self.stations}

    def note(self, seen):
        self.kinds[seen.detail if seen.kind == "interrupt" else seen.kind] += 1
        self.instant.happenings.append(seen)

    def take_mates(self, seen):
        """A batch gives one happening for each of its jobs."""
        group = [seen]
        while self.coming and (self.coming[0].kind, self.coming[0].machine) == (
            seen.kind,
            seen.machine or False,
        ):
            group.append(self.coming.pop(0))
            self.note(group[-1])
        return group

    def stay_of(self, seen):
        here = self.at.get(seen.node, ())
        return next((stay for stay in here if stay.token is seen.token), None)

    def server(self, machine):
        """One that a rule has just hired may first be seen as it starts a job."""
        is_new = machine not in self.servers
        server = super().server(machine)
        if is_new:
            self.stops.start_clocks(server)
        return server

    def see_who_is_on_duty(self, on_duty):
        for machine in self.witness.servers():
            server = self.server(machine)
            server.on_duty = machine in on_duty
            if not server.on_duty:
                server.idle_since = None

    def advance(self, time):
        assert time >= self.now, "the clock went back"
        if time == self.now:
            return
        self.levels.append((self.now, time, self.levels_now()))
        for place, node in self.places.items():
            for stay in self.at[place]:
                stay.spent[stay.doing] += time - self.now
            if not node.is_join:
                self.services.work_until(place, time)
        self.stops.age(time - self.now)
        self.now = time

    def levels_now(self):
        levels = Counter()

        def count(names, state, amount=1):
            for name in names:
                levels[name, state] += amount

        for place, node in self.places.items():
            for stay in self.at[place]:
                count(stay.names_now() | {f"{place}[{stay.job_class}]"}, "jobs")
                count(stay.names_now(), "queue", stay.doing == "wait")
            if node.discipline == "ps":
                shares = self.shares(place)
                for stay, share in shares.items():
                    count(stay.names_now(), "blocked" if stay.doing == "finish" else "busy", share)
                count({place, node.name}, "present", self.scheduled(node, node.teams[None]))
        for server in self.servers.values():
            if server.on_duty:
                count(server.names, "present")
                count(server.names | {f"{server.node.name}[{server.charged}]"}, server.state)
        for job in self.jobs.values():
            count(job.passage.names if job.passage else (), "jobs")
        held = self.held()
        for pool in self.model.get("pools", ()):
            count([pool], "busy", held[pool])
            count([pool], "present", max(held[pool], self.units(pool)))
        return levels
