"""Notes each happening, with the few facts about it that only the engine has."""

from collections import Counter
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from sojourn.engine.kernel.core.scheduler import Phase
from sojourn.engine.records import Recorder
from sojourn.errors import NoAnswerError

MOST_HAPPENINGS = 5000  # the engine's own limit is too slow to reach while watching


class Witness:
    """Labels can repeat, so the engine's own objects say which job and server are meant.

    It also reads what was drawn or chosen, for the ledger to judge against the model.
    """

    def __init__(self):
        self.seen = []
        self.run = None

    @contextmanager
    def listening(self):
        record = Recorder.__call__

        def note(recorder, kind, place, job, server, detail):
            self.recorder, self.job, self.server, self.detail = recorder, job, server, detail
            record(recorder, kind, place, job, server, detail)

        with patch.object(Recorder, "__call__", note):
            yield

    def __call__(self, happening):
        job, server, scale = self.job, self.server, self.recorder.scale
        seen = SimpleNamespace(**vars(happening), token=job, machine=server)
        if happening.kind in ("arrive", "drop", "balk"):
            steps = job.terms.place.by_step.items()
            seen.step = next((step for (_, step), own in steps if own is job.terms), -1)
            seen.priority, seen.patience = job.priority, job.patience / scale
        elif happening.kind in ("block", "hold"):
            seen.next_role = self.recorder.system.classes[job.class_index].name, job.step
        elif happening.kind in ("start", "setup", "finish"):
            seen.work, seen.remaining = job.work / scale, job.remaining / scale
            seen.priority, seen.target_wait = job.priority, job.target_wait / scale
            seen.holdings = units_in(job.holdings)
            seen.uses = units_in(server and server.units and server.units.shares)
            seen.is_early = any(
                event is not server and event is not (server and server.breakdowns)
                for event in self.due()
            )
            seen.on_duty = set(self.servers_on_duty())
        elif happening.kind in ("fail", "maintain", "crew"):
            seen.item = server.breakdowns.current.kind.number
            pools = self.run.context.pools.items() if happening.kind == "crew" else ()
            seen.held = Counter({name: int(pool.staffing.busy.count) for name, pool in pools})
        self.seen.append(seen)
        if len(self.seen) > MOST_HAPPENINGS:
            raise NoAnswerError("jobs go round and round within one event")
        self.job = job and job.mate

    def attach(self, simulation):
        self.run = simulation._run
        self.places = [place for copies in self.run.context.places.values() for place in copies]

    def take(self):
        seen, self.seen = self.seen, []
        return seen

    @property
    def now(self):
        return self.run.system.now / self.run.scale

    def servers(self):
        teams = (team for place in self.places for team in getattr(place, "teams", ()))
        return [server for team in teams for server in team.servers]

    def servers_on_duty(self):
        return [server for server in self.servers() if server.on_duty] if self.run else []

    def remaining(self, token):
        return token.remaining / self.run.scale

    def due(self, last=Phase.ARRIVAL):
        """The events of this instant that have yet to run, up to this step of it."""
        system = self.recorder.system if self.run is None else self.run.system
        events = system.transit.events() + system.calendar.events()
        return [each for each in events if each.time == system.now and each.order >> 60 <= last]

    def timetables_are_due(self):
        return bool(self.due(Phase.TIMETABLE))

    def instant_is_over(self):
        return self.run.system.next_time() > self.run.system.now


def units_in(shares):
    return [share.pool.name for share in shares or () for _ in range(int(share.units))]
