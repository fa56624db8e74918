"""Breakdowns and maintenance: when each falls due, when it begins, and who gets the crew."""

from dataclasses import field

from engine.generated.replay import starts
from engine.generated.replay.claims import Claims, ways
from engine.generated.replay.records import record
from engine.generated.replay.wording import SLACK, claim, is_among, possible


@record
class Clock:
    """One item of `breakdown`, at one server."""

    keys: dict
    uptimes: set | None = None
    age: float | None = 0.0  # None from when it falls due until it is repaired
    next_due: float | None = None  # on the calendar


@record
class Stop:
    clock: Clock
    ends: float | None = None
    waited: float = 0.0
    units: list = field(default_factory=list)

    def __post_init__(self):
        self.keys = self.clock.keys
        self.priority = self.keys.get("priority", 0)
        self.ways = ways(claim(self.keys.get("uses")))

    @property
    def lacks_crew(self):
        return self.ends is None


class Stops:
    def __init__(self, ledger):
        self.ledger = ledger

    def start_clocks(self, server):
        for keys in server.node.stops:
            server.clocks.append(clock := Clock(keys))
            if "every" in keys:
                clock.next_due = keys.get("first", keys["every"])
                while clock.next_due < self.ledger.now:
                    clock.next_due += keys["every"]
            else:
                clock.uptimes = possible(keys["uptime"], self.ledger.names())

    def age(self, length):
        for server in self.ledger.servers.values():
            for clock in server.clocks:
                runs = clock.keys.get("clock") != "busy" or server.state == "busy"
                if clock.age is not None and runs:
                    clock.age += length
            if server.stop and server.stop.lacks_crew:
                server.stop.waited += length

    def server(self, seen):
        if seen.machine not in self.ledger.servers:
            self.ledger.see_who_is_on_duty(self.ledger.witness.servers_on_duty())
        return self.ledger.server(seen.machine)

    def fall_due(self, clock):
        if clock.next_due is None:
            assert clock.age is not None and is_among(clock.age, clock.uptimes), "a wrong uptime"
            clock.age = None
        else:
            assert clock.next_due == self.ledger.now, "a stop is off its calendar"
            clock.next_due += clock.keys["every"]

    def on_due(self, seen):
        server = self.server(seen)
        self.fall_due(clock := server.clocks[seen.detail - 1])
        server.owed.append((seen.time, seen.detail - 1))
        server.owed.sort()
        self.ledger.acts["stops"] += server.stop is not None
        self.ledger.acts["finish_first"] += not self.may_begin(server, clock)

    def may_begin(self, server, clock):
        return clock.keys.get("job") != "finish" or server.service is None

    def on_fail(self, seen):
        server = self.server(seen)
        assert server.stop is None, "two stops at once"
        clock = server.clocks[seen.item - 1]
        assert ("every" in clock.keys) == (seen.kind == "maintain")
        owed = [server.clocks[item] for _, item in server.owed]
        if clock in owed:
            earlier = owed[: owed.index(clock)]
            assert not any(self.may_begin(server, own) for own in earlier), "stops out of order"
            del server.owed[len(earlier)]
        else:
            self.fall_due(clock)
        if not self.may_begin(server, clock) and not server.doing:
            self.ledger.services.requeue_for_units(server)
        assert self.may_begin(server, clock), "a stop did not wait for the job in hand"
        server.stop, server.idle_since = Stop(clock), None
        if server.service and not server.doing and server.service.done:
            server.service.lose_work(clock.keys.get("job"))
        assert (seen.detail is None) == ("uses" in clock.keys)
        if seen.detail is not None:
            self.begin_repair(server.stop, seen)
        self.ledger.acts["maintenance" if "every" in clock.keys else "breakdown"] += 1

    on_maintain = on_fail

    def begin_repair(self, stop, seen):
        stop.ends = seen.detail
        assert is_among(stop.ends - seen.time, possible(stop.keys["repair"], self.ledger.names()))

    def on_crew(self, seen):
        stop = self.server(seen).stop
        assert stop.lacks_crew
        taken = list((seen.held - self.ledger.held()).elements())
        claims = Claims(self.ledger)
        starts.check_units(self.ledger, claims, stop, stop.ways, taken)
        starts.check_line_for_units(self.ledger, claims, stop, taken)
        stop.units = taken
        self.begin_repair(stop, seen)
        self.ledger.acts["crew"] += stop.waited > 0

    def on_repair(self, seen):
        server = self.server(seen)
        assert server.stop.ends == seen.time
        server.stop.clock.age, server.stop = 0.0, None

    def check_none_is_overdue(self, claims):
        """At the end of an instant."""
        for server in self.ledger.servers.values():
            for clock in server.clocks:
                if clock.next_due is not None:
                    assert clock.next_due > self.ledger.now, f"{server} has missed a stop"
                elif clock.age is not None and clock.uptimes:
                    assert clock.age < max(clock.uptimes) + SLACK, f"{server} should have failed"
            if (stop := server.stop) is None:
                owed = (server.clocks[item] for _, item in server.owed)
                assert not any(self.may_begin(server, own) for own in owed), "a stop is owed"
            elif stop.lacks_crew:
                assert not claims.has_any(stop, stop.ways, True, claims.free), "a crew stands idle"
            else:
                assert stop.ends > self.ledger.now and not server.doing
