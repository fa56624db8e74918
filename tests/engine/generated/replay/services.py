"""What servers do: set-ups, service, interruptions and time away, and the work that jobs get."""

import math

from engine.generated.as_python import viewed_names
from engine.generated.replay import starts
from engine.generated.replay.claims import to_acquire
from engine.generated.replay.records import Service
from engine.generated.replay.wording import SLACK, is_among, possible


class Services:
    def __init__(self, ledger):
        self.ledger = ledger

    def speed(self, place):
        rule = self.ledger.places[place].get("speed", 1)
        if not isinstance(rule, str):
            return rule
        names = viewed_names(self.ledger.simulation.network)
        names["here"] = names[place]
        return names.value_of(rule)

    def work_until(self, place, time):
        ledger = self.ledger
        length = time - ledger.now
        working = [
            (own.service, 1.0, own.names) for own in ledger.staff[place] if own.doing == "start"
        ]
        if (node := ledger.places[place]).discipline == "ps":
            shares = ledger.shares(place).items()
            working = [(s.service, own, {place, node.name}) for s, own in shares if s.service]
            ledger.acts["weight"] += len({share for _, share in shares}) > 1
        for service, share, names in working:
            service.work(length * share * service.speed * ledger.speeds[place])
            names = names | {f"{node.name}[{service.charged}]"}
            for stay in service.stays:
                stay.served.append((ledger.now, time, share / len(service.stays), names))

    def taken(self, seen):
        """A server takes a job or a batch, or goes on from its set-up."""
        ledger = self.ledger
        group = ledger.take_mates(seen)
        stays = [ledger.stay_of(own) for own in group]
        ledger.see_who_is_on_duty(seen.on_duty or ledger.witness.servers_on_duty())
        server = seen.machine and ledger.server(seen.machine)
        if server and server.doing == "setup":
            assert server.service.stays == stays and abs(server.setup_ends - seen.time) < SLACK
            return stays, server, group
        starts.check_start(ledger, stays, server, group)
        ledger.instant.started.append(first := stays[0])
        if first.service is None:
            service = Service(stays, first.job_class)
            if first.node.get("slots"):
                ledger.slots_used[first.place, ledger.period(first.node)] += 1
                ledger.slots_taken.append((seen.time, first.place))
        else:
            service = first.service
            assert service.stays == stays, "an interrupted batch did not stay together"
            self.detach(service)
        for stay, own in zip(stays, group, strict=True):
            self.begin(stay, own, server, service)
        if server:
            self.occupy(server, service, seen)
        return stays, server, group

    def begin(self, stay, seen, server, service):
        assert stay.doing in (None, "wait")
        if not stay.has_started:
            new = stay.job.lacks_of(seen.holdings)
            units, choices = to_acquire(stay)
            stay.job.holdings += [(pool, stay.node.name) for pool in new.elements()]
            assert new >= units and new.total() == units.total() + bool(choices)
            stay.start, stay.target_wait = seen.time, stay.keys.get("target_wait", 0)
            if isinstance(stay.target_wait, str) and "once" not in stay.target_wait:
                stay.target_wait = seen.target_wait
                assert is_among(stay.target_wait, stay.given["target_wait"])
        stay.service, stay.server, stay.server_name = service, server, seen.server

    def occupy(self, server, service, seen):
        ledger, first = self.ledger, service.stays[0]
        if server.service is not None:
            self.requeue_for_units(server)
        times = possible(first.keys.get("setup", 0), ledger.names(first, server))
        length = seen.detail - seen.time if seen.kind == "setup" else 0
        times = {0} if server.last_worked_on is service else times
        assert is_among(length, times), f"{server} took {length} to set up for {first}, not {times}"
        server.rested = ledger.rest_of(server)
        server.service, server.units, server.idle_since = service, seen.uses, None
        server.charged = service.charged = first.job_class
        server.doing = "setup"

    def detach(self, service):
        for stay in service.stays:
            if stay.server is not None:
                stay.server.service = None
            stay.server = None

    def requeue_for_units(self, server):
        """No happening says that the job at a repaired server has lost its units to another."""
        assert "uses" in server.service.stays[0].keys, "a job was left at a repaired server"
        self.detach(server.service)

    def on_setup(self, seen):
        stays, server, _ = self.taken(seen)
        assert seen.detail > seen.time
        server.setup_ends = seen.detail
        for stay in stays:
            stay.doing = "setup"
        self.ledger.acts["setup"] += 1

    def on_start(self, seen):
        stays, server, _ = self.taken(seen)
        first, service = stays[0], stays[0].service
        if not service.is_drawn:
            service.needs, service.is_drawn = self.needs(stays, server), True
            service.drawn = seen.work
        service.overhead = float(first.node.arguments.get("overhead", 0))
        service.turn_began = service.done
        for stay in stays:
            stay.doing = "start"
        if server:
            service.speed = server.team.skill(first.job_class)["speed"]
            service.teams.add(server.team)
            server.doing, server.last_worked_on = "start", service
            server.previous = first.described(seen.time)
            self.ledger.acts["skill_speed"] += service.speed != 1

    def needs(self, stays, server):
        """What the work could be, in the terms of the first job's speed."""
        ledger, node = self.ledger, stays[0].node

        def work_of(stay):
            if server and "service" in server.team.keys:
                return possible(server.team.keys["service"], ledger.names(stay, server))
            if node.discipline in ("shortest_first", "srpt"):
                is_first = stay.start == ledger.now and not stay.served and not stay.at_head
                return stay.given["service"] if is_first else None
            return possible(stay.keys["service"], ledger.names(stay, server))

        if not node.batch or node.batch.get("time") != "longest":
            return work_of(stays[0])
        speeds = [server.team.skill(stay.job_class)["speed"] for stay in stays]
        if None in (works := list(map(work_of, stays))):
            return None
        works = [
            {work * speeds[0] / speed for work in own}
            for own, speed in zip(works, speeds, strict=True)
        ]
        ledger.acts["longest"] += len(stays) > 1
        return {work for own in works for work in own if work >= max(map(min, works))}

    def on_interrupt(self, seen):
        ledger = self.ledger
        stays = [ledger.stay_of(own) for own in ledger.take_mates(seen)]
        server, node = ledger.server(seen.machine), stays[0].node
        service, cause = server.service, seen.detail
        assert service.stays == stays and server.doing
        if server.doing == "setup":
            server.is_rest_known = False
        elif cause == "turn":
            assert abs(service.done - service.turn_began - float(node.arguments["quantum"])) < SLACK
        else:
            service.lose_work(self.fate_of_work(stays[0], server, cause))
        for stay in stays:
            stay.doing, stay.at_head = "wait", True
            if cause == "turn":
                ledger.visits.go_to_the_back(stay)
            elif "on_interrupt" in stay.keys:
                ends = [own for own in ledger.coming if own.token is stay.token][:1]
                assert [own.kind for own in ends] == ["discard" if stay.is_orphan else "displace"]
        server.doing, server.units = None, []
        if cause != "breakdown":
            self.detach(service)
        if cause == "preempted":
            ledger.instant.preempted.append((stays[0], len(ledger.instant.started)))

    def fate_of_work(self, stay, server, cause):
        node = stay.node
        if cause == "breakdown":
            assert server.stop.keys.get("job") != "finish"
            return server.stop.keys.get("job", "resume")
        if cause == "shift":
            assert node.get("shift_end", "finish") != "finish"
            return node.get("shift_end")
        starting = (own for own in self.ledger.coming if own.kind in ("start", "setup"))
        newcomer = next((own for own in starting if own.node == stay.place), None)
        if node.discipline == "srpt" and newcomer and newcomer.priority == stay.priority:
            return "resume"
        return node.get("preempt")

    def on_finish(self, seen):
        ledger = self.ledger
        group = ledger.take_mates(seen)
        stays = [ledger.stay_of(own) for own in group]
        service, server = stays[0].service, stays[0].server
        assert service.stays == stays
        self.check_work(service, stays[0].node)
        for stay in stays:
            stay.doing, stay.end, stay.service = "finish", seen.time, None
        if server:
            server.service, server.doing, server.holding = None, None, list(stays)
            server.is_rest_known = True
        for stay in stays:
            # A job whose destination is still open has left, though that is reported only later.
            kinds = {own.kind for own in ledger.coming if own.token is stay.token}
            if not kinds & {"block", "leave", "discard"}:
                ledger.visits.end(stay, "leave")

    def check_work(self, service, node):
        is_longest = node.batch and node.batch.get("time") == "longest"
        if is_longest and node.has_skills("speed") and len(service.teams) > 1:
            return
        assert service.overhead < SLACK
        assert is_among(service.done, service.needs), (service.stays, service.done, service.needs)
        assert is_longest or abs(service.done - service.drawn) < SLACK

    def let_go(self, stay):
        """A job has gone from the station, in whatever way."""
        server, service = stay.server, stay.service
        if service is not None:
            service.stays.remove(stay)
            if server and not service.stays:
                server.is_rest_known = server.doing != "setup" and server.is_rest_known
                server.owes_time_away = server.doing == "start"
                server.service, server.doing, server.units = None, None, []
        elif server is not None:
            server.holding.remove(stay)
            if not server.holding:
                server.units, server.owes_time_away = [], True

    def on_away(self, seen):
        server = self.ledger.server(seen.machine)
        assert server.away_until is None and server.owes_time_away, f"{server} had had no job"
        server.owes_time_away = False
        names = self.ledger.names()
        assert is_among(seen.detail - seen.time, possible(server.node.keys["unavailable"], names))
        server.away_until, server.idle_since = seen.detail, None
        self.ledger.acts["unavailable"] += 1

    def check_time_away_was_taken(self, server):
        if server.owes_time_away:
            assert is_among(0, possible(server.node.get("unavailable", 0), self.ledger.names()))
            server.owes_time_away = False

    def on_back(self, seen):
        server = self.ledger.server(seen.machine)
        assert server.away_until == seen.time
        server.away_until = None

    def on_off_duty(self, seen):
        server = self.ledger.server(seen.machine)
        assert not server.doing and not server.holding
        if server.service is not None:
            if server.service.is_drawn:
                server.service.lose_work(server.node.get("shift_end"))
            self.detach(server.service)
        server.on_duty, server.idle_since, server.last_worked_on = False, None, None
        server.is_rest_known = True

    def check_nothing_is_overdue(self):
        """At the end of an instant."""
        ledger = self.ledger
        for server in ledger.servers.values():
            if server.service is not None and not server.doing and not server.stop:
                self.requeue_for_units(server)
            assert server.doing != "setup" or server.setup_ends > ledger.now
            assert server.away_until is None or server.away_until > ledger.now
            assert server.on_duty or not (server.service or server.holding)
        for stay in (stay for place in ledger.stations for stay in ledger.at[place]):
            assert stay.doing, f"{stay} neither waits nor starts"
            assert not ledger.visits.is_overdue(stay), f"{stay} has outstayed its timeout"
            assert stay.has_started or stay.waited < stay.patience - 1e-9, f"{stay} is too patient"
            assert stay.doing != "finish" or stay.job.held_for, f"{stay} is done, and stays"
            if stay.doing == "start":
                assert stay.service.done < max(stay.service.needs or [math.inf]) + SLACK
