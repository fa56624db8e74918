"""What is judged by a whole instant: who was turned away, who jockeyed, and the state left."""

import math
from collections import Counter

from engine.generated.replay import starts
from engine.generated.replay.claims import Claims, needs_of
from engine.generated.replay.wording import is_among, possible

CHECKS = [
    "a drop beside a departure",
    "a place taken from a departure",
    "a start in a tie",
    "a balk in a tie",
]


class Instant:
    def __init__(self, ledger):
        self.ledger = ledger
        self.is_default = ledger.model["run"].get("ties") != "departures_first"
        self.happenings = []
        self.turned_away = []
        self.left = []
        self.started = []
        self.preempted = []  # each with the number that had started by then
        self.before = {place: len(here) for place, here in ledger.at.items()}

    def note_crowd(self, stay):
        ledger, node, place = self.ledger, stay.node, stay.place
        crowd = len(ledger.at[place])
        like = sum(own.job_class == stay.job_class for own in ledger.at[place])
        ledger.crowds.append((ledger.now, place, crowd))
        ledger.crowds.append((ledger.now, f"{place}[{stay.job_class}]", like))
        if not node.is_join and node.get("when_blocked") != "free_place":
            assert crowd <= max(own.get("capacity", math.inf) for own in node.visits()), "overfull"

    def seen(self, kind, place=None):
        return [own for own in self.happenings if own.kind == kind and place in (None, own.node)]

    def has_second_round(self):
        """Whether a job giving up, or a service of no length, freed anything after the choices."""
        is_instant = any(own.detail in (own.time, None) for own in self.seen("start"))
        kinds = [own.kind for own in self.happenings]
        unblocks = "balk" in kinds and "leave" in kinds[kinds.index("balk") :]
        late = {"abandon", "fail", "maintain", "timeout", "displace", "discard", "jockey"}
        return is_instant or unblocks or bool(late & set(kinds))

    def check(self):
        ledger = self.ledger
        ledger.services.check_nothing_is_overdue()
        ledger.journeys.check_everyone_is_somewhere()
        claims = Claims(ledger, is_settled=True)
        ledger.stops.check_none_is_overdue(claims)
        starts.check_none_waits(ledger, ledger.stations, claims)
        self.check_counts()
        self.check_preemptions()
        if ledger.now == 0:
            self.check_backlogs()
        self.check_staff()
        self.check_blocked_jobs()
        for stay in self.turned_away if ledger.now else ():
            (self.check_drop if stay.outcome == "drop" else self.check_balk)(stay, claims)
        for place in ledger.stations:
            self.check_places_taken(place)
            self.check_nobody_should_jockey(place)

    def check_counts(self):
        """The live view agrees, so no job and no unit has been made or lost."""
        ledger, network = self.ledger, self.ledger.simulation.network
        for place, here in ledger.at.items():
            view, waiting = network[place], sum(stay.doing == "wait" for stay in here)
            assert (view.jobs, view.waiting, view.incoming) == (len(here), waiting, 0), place
            for job_class, count in Counter(stay.job_class for stay in here).items():
                node = ledger.places[place]
                assert not node.is_join or count <= node.capacity(job_class), f"{place} is overfull"
        held = ledger.held()
        for pool in ledger.model.get("pools", ()):
            view = network.pool(pool)
            assert (view.in_use, view.units) == (held[pool], ledger.units(pool)), pool

    def check_backlogs(self):
        ledger = self.ledger
        for stay in {stay.job: stay for stay in reversed(ledger.stays)}.values():
            if stay.job.label in ledger.initial and stay.outcome != "drop":
                waits = possible(stay.node.get("initial_wait", 0), ledger.names())
                assert is_among(stay.backlog, waits), f"{stay} has lost its earlier wait"

    def check_preemptions(self):
        """Nobody is interrupted unless a better job then starts."""
        for victim, count in self.preempted:
            later = [own.priority for own in self.started[count:] if own.place == victim.place]
            is_equal = victim.node.discipline == "srpt" and victim.priority in later
            is_worse = (
                "preempt" in victim.node.keys and min(later, default=math.inf) < victim.priority
            )
            assert is_equal or is_worse, f"{victim} was pre-empted for nothing"

    def check_staff(self):
        ledger = self.ledger
        for place, node in ledger.stations.items():
            for team in node.teams.values() if node.discipline != "ps" else ():
                due = ledger.scheduled(node, team)
                on_duty = [own for own in ledger.staff[place] if own.team is team and own.on_duty]
                assert due == math.inf or len(on_duty) >= due, "a scheduled server is missing"
                if len(on_duty) > due:
                    assert not any(own.is_free for own in on_duty), "an idle server stays on"
                    if node.get("shift_end", "finish") != "finish":
                        working = sum(bool(own.doing) for own in on_duty)
                        assert working <= due, "a shift's end did not interrupt"

    def room_for(self, place, job_class, step):
        node, here = self.ledger.places[place], self.ledger.at[place]
        counted = [stay for stay in here if not node.is_join or stay.job_class == job_class]
        return node.capacity(job_class, step) - len(counted)

    def check_blocked_jobs(self):
        ledger = self.ledger
        held = [job for job in ledger.jobs.values() if job.held_for]
        for job in held:
            # A part may still be held when a join has all that it needs of the others.
            if not any(
                part in job.parts or part.label.startswith(f"{job.label}.") for part in held
            ):
                targets, (job_class, step), _ = job.held_for
                assert any(
                    ledger.places[place].get("when_full") == "block"
                    and self.room_for(place, job_class or None, step) <= 0
                    for place in targets.split(", ")
                    if place in ledger.places
                ), f"{job.label} is blocked on {targets}, which has room"

    def could_start(self, stay, claims):
        ledger, node = self.ledger, stay.node
        if node.discipline == "ps":
            servers = ledger.scheduled(node, node.teams[None])
            return len(ledger.at[stay.place]) < min(servers, node.limit)
        has_gates = node.has("start_if") or any("start_if" in t.keys for t in node.teams.values())
        return not has_gates and claims.idle_server_for(stay, True) is not None

    def check_drop(self, stay, claims):
        ledger, place = self.ledger, stay.place
        offered = sum(len(self.seen(kind, place)) for kind in ("arrive", "balk", "jockey"))
        assert self.before[place] + offered >= stay.node.capacity(stay.job_class, stay.step), (
            f"{stay} was dropped with room to spare"
        )
        ledger.acts["drop"] += 1
        # These free places and units too, but are no departures.
        if stay.node.is_join or any(
            map(self.seen, ("abandon", "balk", "timeout", "displace", "discard", "jockey"))
        ):
            return
        if self.seen("fork", place) and "." in stay.job.label:
            return  # a part needs a place of its own, while the whole still has one
        has_room = self.room_for(place, stay.job_class, stay.step) > 0
        if self.is_default and self.seen("leave", place):
            is_wrong = has_room and self.could_start(stay, claims)
            assert not is_wrong or (any(needs_of(stay)) and self.seen("lost")), (
                f"{place} left a server idle"
            )
            ledger.acts["a drop beside a departure"] += 1
        if (server := claims.victim_for(stay)) and self.room_for(
            place, stay.job_class, stay.step
        ) >= 0:
            victims = [own.service.stays[0] for own in ledger.staff[place] if own.doing]
            is_sure = all("on_interrupt" in own.keys for own in victims) and not self.seen("start")
            is_sure = is_sure and not isinstance(stay.keys["priority"], str)
            assert not is_sure or claims.has_server(stay, False), f"{stay} could have had {server}"

    def check_balk(self, stay, claims):
        if not self.has_second_round():
            is_wrong = self.could_start(stay, claims) and not any(needs_of(stay))
            assert not is_wrong, f"{stay} balked too soon"
            crowd = self.seen("arrive", stay.place) + self.seen("leave", stay.place)
            self.ledger.acts["a balk in a tie"] += bool(crowd)

    def check_places_taken(self, place):
        """Sources send before any departure, so jobs beyond the room there was must all start."""
        ledger, node = self.ledger, self.ledger.places[place]
        is_simple = not (
            node.get("when_full") == "block" or node.batch or len(node.teams) > 1
        ) and not any(map(node.has, ("uses", "acquire", "start_if")))
        if not (self.is_default and is_simple) or self.seen("block") or self.seen("fail"):
            return
        sent = {own.job for own in self.seen("leave") if own.node not in ledger.places}
        firsts = {}
        for own in self.happenings:
            if own.job in sent and own.kind in ("arrive", "drop", "balk"):
                firsts.setdefault(own.job, own)
        admitted = [own for own in firsts.values() if own.kind == "arrive" and own.node == place]
        room = max(own.get("capacity", math.inf) for own in node.visits())
        if admitted and self.before[place] + len(admitted) > room:
            started = {own.job for own in self.seen("start", place) + self.seen("setup", place)}
            assert admitted[-1].job in started or self.has_second_round(), (
                "a job took a place, and no server"
            )
            ledger.acts["a place taken from a departure"] += 1

    def longest_line(self, node):
        at = self.ledger.at
        lines = [place for place in node.copies if any(not s.has_started for s in at[place])]
        return max(lines, key=lambda place: len(at[place]), default=None)

    def vacancies(self, place):
        return sum(stay.place == place for stay in self.left) - len(self.seen("jockey", place))

    def check_jockey(self, stay, place):
        ledger, node = self.ledger, stay.node
        assert not stay.has_started and place in node.copies
        assert self.vacancies(place) >= 0, f"no job had left {place}"
        assert stay.place == self.longest_line(node), f"{stay} was not in the longest line"
        assert len(ledger.at[stay.place]) - len(ledger.at[place]) >= node.get("jockey")
        for other in ledger.queue(stay.place):
            is_behind = other is not stay and starts.goes_before(ledger, stay, other, None)
            assert other.has_started or not is_behind, f"{other} was behind {stay}"

    def check_nobody_should_jockey(self, place):
        ledger, node = self.ledger, self.ledger.places[place]
        if "jockey" in node.keys and self.vacancies(place) and not self.has_second_round():
            line = self.longest_line(node)
            gap = 0 if line is None else len(ledger.at[line]) - len(ledger.at[place])
            rooms = [own.get("capacity", math.inf) for own in node.visits()]
            assert gap < node.get("jockey") or len(ledger.at[place]) >= min(rooms), "nobody moved"
