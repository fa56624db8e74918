"""The two rules of one instant: who may be turned away, and when a start is chosen."""

from collections import Counter

from engine.generated.state_rules import is_idle

from sojourn.engine.records import job_label

CHECKS = [
    "a drop beside a departure",
    "a place taken from a departure",
    "a start in a tie",
    "a balk in a tie",
]


class Instant:
    """Notes an instant's happenings, and judges them by the state that it ends in."""

    def __init__(self, state, places):
        self.state = state
        self.places = places
        self.is_default = state.simulation.plan.network.run.ties == "upstream_first"
        self.checks = Counter()
        self.begin()

    def begin(self):
        self.happenings = []
        self.lost = []  # each job that was dropped or balked, as it was then
        self.before = {place: place.occupied for place in self.places.values()}

    def note(self, happening):
        self.happenings.append(happening)
        place = self.places.get(happening.node)
        # As when the initial jobs are placed.
        if place is None or self.state.simulation._state != "running":
            return
        if happening.kind in ("drop", "balk"):
            job = next(
                job for job in self.state.system.jobs if is_offered(job, place, happening.job)
            )
            self.lost.append((happening.kind, place, job.terms, self.state.visit(job)))
        if happening.kind == "start" and self.state.waits_for_arrivals(place):
            self.check_start(happening, place)

    def check_start(self, happening, place):
        here = (job for job in self.state.system.jobs if job.present and job.terms.place is place)
        job = next(job for job in here if job_label(job) == happening.job)
        server = next(
            server for team in place.teams for server in team.servers if is_at(job, server)
        )
        if self.seen("repair", place) and not self.state.visit(server.job).uses:
            return  # a job that has kept its server resumes with no choice made
        assert [
            event for event in self.state.due() if event not in (server, server.breakdowns)
        ] == [], "a start came early"
        self.checks["a start in a tie"] += len(self.seen("arrive", place)) > 1

    def seen(self, kind, place=None):
        return [
            each
            for each in self.happenings
            if each.kind == kind and (place is None or each.node == place.name)
        ]

    def has_second_round(self):
        """Whether a job giving up, or a service of no length, freed anything after the choices."""
        instant = any(each.detail in (each.time, None) for each in self.seen("start"))
        kinds = [each.kind for each in self.happenings]
        unblocks = "balk" in kinds and "leave" in kinds[kinds.index("balk") :]
        return instant or unblocks or "abandon" in kinds or "fail" in kinds

    def check_if_over(self):
        if self.state.system.next_time() == self.state.system.now:
            return
        for kind, place, terms, visit in self.lost:
            if kind == "drop" and self.is_default and self.seen("leave", place):
                self.check_drop(place, terms, visit)
            elif kind == "balk" and not self.has_second_round():
                assert not self.could_start(place, terms, visit) or visit.uses + visit.acquire, (
                    "a job balked too soon"
                )
                self.checks["a balk in a tie"] += (
                    len(self.seen("arrive", place) + self.seen("leave", place)) > 0
                )
        for place in self.places.values() if self.is_default else ():
            self.check_claims(place)
        self.begin()

    def check_drop(self, place, terms, visit):
        if self.seen("abandon") or self.seen("balk"):
            return  # they free places and units too, but are no departures
        is_wrong = place.occupied < visit.capacity and self.could_start(place, terms, visit)
        assert not is_wrong or (visit.uses + visit.acquire and self.seen("lost")), (
            f"{place.name} left a server idle"
        )
        self.checks["a drop beside a departure"] += 1

    def could_start(self, place, terms, visit):
        state, plan = self.state, self.state.plan(place)
        if plan.discipline.rule == "ps":
            return place.occupied < state.scheduled(plan.teams[0].count)
        if state.has_gates(place):
            return False
        needs = Counter(dict(visit.uses)) + Counter(dict(visit.acquire))
        if any(
            state.scheduled(state.parts.pools[pool]) - state.held[pool] < needs[pool]
            for pool in needs
        ):
            return False
        teams = [team for team, own in state.teams(place) if own.can_serve(terms.job_class.name)]
        return any(server.on_duty and is_idle(server) for team in teams for server in team.servers)

    def check_claims(self, place):
        """Sources send before any departure, so jobs beyond the room there was must all start."""
        plan = self.state.plan(place)
        has_needs = any(visit.uses + visit.acquire for visit in plan.visits.values())
        if (
            plan.blocks
            or plan.batch
            or has_needs
            or plan.teams[1:]
            or self.seen("block")
            or self.seen("fail")
        ):
            return
        sent = {
            each.job
            for each in self.seen("leave")
            if each.node in self.state.simulation.plan.network.sources
        }
        firsts = {}
        for each in self.happenings:
            if each.job in sent and each.kind in ("arrive", "drop", "balk"):
                firsts.setdefault(each.job, each)
        admitted = [
            each for each in firsts.values() if each.kind == "arrive" and each.node == place.name
        ]
        if admitted and self.before[place] + len(admitted) > max(
            visit.capacity for visit in plan.visits.values()
        ):
            started = {each.job for each in self.seen("start", place)}
            assert admitted[-1].job in started or self.has_second_round(), (
                "a job took a place, and no server"
            )
            self.checks["a place taken from a departure"] += 1


def is_offered(job, place, label):
    return job.alive and not job.present and job_label(job) == label and job.terms.place is place


def is_at(job, server):
    member = server.job
    while member is not None and member is not job:
        member = member.mate
    return member is job
