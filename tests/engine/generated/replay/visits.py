"""How a visit to a node begins and ends: arriving, waiting, giving up, timing out and jockeying."""

import math
from dataclasses import replace

from engine.generated.replay.claims import to_acquire
from engine.generated.replay.records import Stay, Traveller
from engine.generated.replay.wording import SLACK, certain, claim, destinations, is_among, possible

DIVERSIONS = {
    "drop": "on_drop",
    "balk": "on_abandon",
    "abandon": "on_abandon",
    "timeout": "on_timeout",
    "displace": "on_interrupt",
}


class Visits:
    def __init__(self, ledger):
        self.ledger = ledger
        self.tickets = 0

    def offered(self, seen):
        ledger = self.ledger
        node, job = ledger.places[seen.node], ledger.jobs[seen.job]
        assert job.stay is None or node.is_join, f"{seen.job} is in two places"
        job.turn_up_at(node.name)
        job.visits[node.name] += 1
        job.held_for = None
        stay = Stay(job, seen.job_class, set(), seen.time, node, seen.node, step=seen.step)
        stay.keys, stay.token = node.visit(seen.job_class, seen.step), seen.token
        stay.names = stay.names_now()
        self.work_out(stay, seen)
        ledger.stays.append(stay)
        return stay

    def work_out(self, stay, seen):
        """The keys that are worked out on arrival."""
        node, keys, given, names = stay.node, stay.keys, stay.given, self.ledger.names(stay)
        stay.priority = seen.priority if isinstance(keys["priority"], str) else keys["priority"]
        following = (own.kind for own in self.ledger.coming if own.kind != "backlog")
        is_too_late = next(following, None) == "timeout"
        if seen.kind == "arrive" and not node.is_join and not is_too_late:
            assert is_among(stay.priority, possible(keys["priority"], names))
            if "patience" in keys:
                stay.patience = seen.patience
                assert is_among(stay.patience, possible(keys["patience"], names))
        timeout = keys.get("timeout", math.inf)
        timeout = timeout if isinstance(timeout, dict) else {"after": timeout}
        given["timeout"] = possible(timeout["after"], names)
        given["work"] = timeout.get("work", "stop")
        given["service"] = possible(keys.get("service", 0), names)
        given["target_wait"] = possible(keys.get("target_wait", 0), names)
        given["weight"] = certain(node.arguments.get("weight", 1), names)
        batch = node.batch or {}
        given["max_wait"] = possible(batch.get("max_wait", math.inf), names)
        given["same"] = tuple(certain(rule, names) for rule in batch.get("same", ()))
        for team in node.teams.values():
            skill = team.skill(stay.job_class)
            given["after", team.name] = skill and possible(skill["after"], names)

    def on_drop(self, seen):
        stay = self.offered(seen)
        stay.left, stay.outcome = seen.time, seen.kind
        assert seen.kind == "drop" or "balk" in stay.keys
        self.ledger.instant.turned_away.append(stay)
        self.divert(stay)

    on_balk = on_drop

    def on_arrive(self, seen):
        stay = self.offered(seen)
        if not stay.node.is_join or stay.job.stay is None:
            stay.job.stay = stay
        self.line_up(stay)
        stay.crowd = len(self.ledger.at[stay.place])

    def line_up(self, stay):
        self.ledger.at[stay.place].append(stay)
        self.ledger.instant.note_crowd(stay)
        self.go_to_the_back(stay)

    def take_out(self, stay):
        self.ledger.at[stay.place].remove(stay)
        self.ledger.goings.append((self.ledger.now, stay.place))

    def go_to_the_back(self, stay):
        self.tickets += 1
        stay.queued, stay.at_head = (self.ledger.now, self.tickets), False

    def on_backlog(self, seen):
        stay = self.ledger.stay_of(seen)
        assert seen.time == 0
        stay.backlog = stay.job.total_wait = stay.job.passage.backlog = seen.detail
        stay.job.entered = -seen.detail
        earlier = [each for each in self.ledger.at[stay.place] if each is not stay]
        assert all(each.backlog >= stay.backlog for each in earlier), "a longer waiter is behind"
        self.ledger.acts["initial_wait"] += stay.backlog > 0

    def on_wait(self, seen):
        stay = self.ledger.stay_of(seen)
        assert stay.doing in (None, "wait") or stay.node.discipline == "ps"
        stay.doing = "wait"

    def on_block(self, seen):
        ledger = self.ledger
        ledger.jobs[seen.job].held_for = seen.detail, seen.next_role, seen.node
        ledger.acts["blocked"] += seen.node in ledger.stations

    on_hold = on_block

    def on_leave(self, seen):
        ledger = self.ledger
        job = ledger.jobs[seen.job]
        job.held_for = None
        if seen.node not in ledger.places:
            return
        if stay := ledger.stay_of(seen):
            if stay.node.is_join:
                ledger.journeys.check_passing(stay)
            else:
                assert stay.doing == "finish", f"{stay} left unserved"
            self.end(stay, "leave")
        if job.reference == ledger.places[seen.node].name:
            ledger.cycles.append((job.passage.names, job.cycle_began, seen.time))
            job.cycle_began = job.entered = seen.time

    def on_abandon(self, seen):
        stay = self.ledger.stay_of(seen)
        self.check_patience_is_out(stay)
        assert stay.given["timeout"] is None or not self.is_overdue(stay), "a timeout comes first"
        self.end(stay, "abandon")

    def check_patience_is_out(self, stay):
        assert stay.doing == "wait" and not stay.has_started
        assert abs(stay.waited - max(stay.patience, stay.backlog)) < SLACK

    def is_overdue(self, stay):
        times = stay.given["timeout"]
        return bool(times) and self.ledger.now - stay.arrived + stay.backlog > max(times) - 1e-9

    def on_displace(self, seen):
        stay = self.ledger.stay_of(seen)
        assert "on_interrupt" in stay.keys and stay.has_started and seen.detail != "turn"
        self.ledger.acts["on_interrupt"] += 1
        self.end(stay, "displace")

    def on_timeout(self, seen):
        ledger, stay = self.ledger, self.ledger.stay_of(seen)
        times, service = stay.given["timeout"], stay.service
        due = times and {max(time - stay.backlog, 0) for time in times}
        assert is_among(seen.time - stay.arrived, due), f"{stay} timed out at the wrong time"
        if stay.doing == "start" and service.drawn > 0 and not stay.node.batch:
            assert service.done < service.drawn - 1e-9, f"{stay} was in time"
        assert seen.detail == ("stop" if stay.doing == "finish" else stay.given["work"])
        ledger.acts["timeout" if seen.detail == "stop" else "wasted_work"] += 1
        ledger.acts["on_timeout"] += "on_timeout" in stay.keys
        stay.job.held_for = None
        if seen.detail == "continue":
            self.leave_work_behind(stay)
        self.end(stay, "timeout")
        if seen.detail == "continue":
            ledger.goings.pop()  # the station doesn't notice

    def leave_work_behind(self, stay):
        """A copy takes the visit's place, and books its service to the same list."""
        job = Traveller(stay.job.label, stay.job.entered, dict(stay.job.attributes))
        orphan = replace(stay, job=job, is_orphan=True, spent=stay.spent.copy())
        orphan.had_its_units = not any(to_acquire(stay))
        orphan.given = stay.given | {"timeout": {math.inf}}
        here = self.ledger.at[stay.place]
        here.insert(here.index(stay), orphan)
        if stay.service:
            stay.service.stays[stay.service.stays.index(stay)] = orphan
        stay.service = stay.server = None

    def on_discard(self, seen):
        stay = self.ledger.stay_of(seen)
        assert stay.is_orphan
        if not stay.has_started:
            self.check_patience_is_out(stay)
        self.end(stay, "discard")

    def end(self, stay, outcome):
        ledger, job = self.ledger, stay.job
        stay.left, stay.outcome = ledger.now, outcome
        self.take_out(stay)
        ledger.instant.left.append(stay)
        if job.stay is stay:
            job.stay = None
        if not job.made or stay.node.is_join:
            job.total_wait += stay.spent["wait"]
        job.was_cut_short |= outcome in ("timeout", "displace")
        self.divert(stay)
        ledger.services.let_go(stay)
        if not stay.is_orphan:
            self.release(job, stay.keys.get("release"))

    def divert(self, stay):
        if key := DIVERSIONS.get(stay.outcome):
            stay.job.diverted_to = destinations(stay.keys.get(key, "lost"))

    def release(self, job, written):
        """A part gives back its own units first, and then its whole's."""
        holders = [job]
        while holders[-1].whole is not None:
            holders.append(holders[-1].whole)
        held = [(own, unit) for own in holders for unit in own.holdings]
        units, choices = ({written: math.inf}, []) if isinstance(written, str) else claim(written)
        for pool in choices:
            if any(name == pool for _, (name, _) in held):
                units[pool] += 1
                break
        for holder, unit in held:
            if units.get(unit[0], 0) > 0:
                units[unit[0]] -= 1
                holder.holdings.remove(unit)

    def on_jockey(self, seen):
        ledger = self.ledger
        stay = next(each for each in ledger.at[seen.detail] if each.token is seen.token)
        ledger.instant.check_jockey(stay, seen.node)
        self.take_out(stay)
        stay.place = seen.node
        self.line_up(stay)
        ledger.acts["jockey"] += 1
