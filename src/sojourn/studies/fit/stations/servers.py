"""How many servers were there.

A log shows that only while jobs wait: at other times some may have sat idle.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.labels import BLANK, VisitOutcome
from sojourn.formats.logs.log import Log
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import SECONDS_IN
from sojourn.notes import Note
from sojourn.studies.fit.demand.periods import Grid
from sojourn.studies.fit.stations.record import ServersFit
from sojourn.studies.fit.times.durations import fit_times

ASSUMED_UTILIZATION = 0.8
# A server is off duty after letting jobs wait for this long, or after having no job for that long.
# Each is the shorter of a number of usual jobs and a number of hours.
BREAK_SERVICES, BREAK_HOURS = 10, 1
IDLE_SERVICES, IDLE_HOURS = 20, 6
PAUSE_THAT_COUNTS = 0.02  # of the mean service time
FEWEST_PAUSES = 20
ENOUGH_WAITING = 5  # mean service times, for busy servers and their pauses to average out
MOSTLY_CLOSED = 0.25


@dataclass(frozen=True)
class Spans:
    """Stretches of time that may overlap.

    Starts and ends are each sorted, so they are no longer paired.
    """

    starts: Floats
    ends: Floats

    @classmethod
    def of(cls, starts: Floats, ends: Floats) -> Spans:
        """From paired starts and ends. One that is empty or unknown is left out."""
        real = ends > starts
        return cls(np.sort(starts[real]), np.sort(ends[real]))

    def open_at(self, times: Floats) -> Floats:
        """How many of them cover each of these times."""
        begun = np.searchsorted(self.starts, times, "right")
        return begun - 1.0 * np.searchsorted(self.ends, times, "right")

    def covered_by(self, times: Floats) -> Floats:
        """How much time at least one of them has covered by each of these times."""
        if not self.starts.size:
            return np.zeros_like(times)
        breaks = np.flatnonzero(self.starts[1:] > self.ends[:-1])
        starts, ends = self.starts[np.append(0, breaks + 1)], self.ends[np.append(breaks, -1)]
        totals = np.append(0.0, np.cumsum(ends - starts))
        return np.asarray(
            np.interp(times, np.column_stack([starts, ends]).ravel(), np.repeat(totals, 2)[1:-1])
        )

    def summed_by(self, times: Floats) -> Floats:
        """Their lengths up to each of these times, added up."""

        def since(moments: Floats) -> Floats:
            before = np.searchsorted(moments, times)
            return np.asarray(before * times - np.append(0.0, np.cumsum(moments))[before])

        return since(self.starts) - since(self.ends)


def fit_staffing(
    visits: Visits, name: str, log: Log, grid: Grid, choices: Choices, notes: list[Note]
) -> ServersFit:
    """One station's servers, by the best evidence that the log's columns give."""
    served = visits.where(visits.served & ~np.isnan(visits.start + visits.end))
    if choices.servers is not None:
        return ServersFit([choices.servers], "as given")
    if not (visits.service > 0).any():
        return ServersFit([math.inf], "the log has no service here")
    mean = float(np.nanmean(visits.service))
    has_names = bool((visits.server != BLANK).any())
    if not len(served) and has_names:
        return ServersFit(
            _named_by_interval(visits, grid), "different servers named in each interval"
        )
    if not len(served) and "duration" not in log.columns:
        notes.append(
            Note(
                f"The log has no starts, so service at {name} includes any waiting, and servers "
                "are unlimited.",
                subject=name,
            )
        )
        return ServersFit([math.inf], "the log shows only whole stays")
    if not len(served):
        cure = f"Set it in the model, or give {choices.spell('servers')}."
        busiest = np.max(
            grid.count(visits.arrival) / np.maximum(grid.exposure, grid.period.every / 2)
        )
        notes.append(
            Note(
                f"The log doesn't show how many servers {name} has, so the model's number is "
                f"assumed. {cure}",
                subject=name,
            )
        )
        basis = f"ASSUMED: enough to be {ASSUMED_UTILIZATION:.0%} busy in the busiest interval"
        return ServersFit([max(math.ceil(busiest * mean / ASSUMED_UTILIZATION), 1)], basis)
    queue = _queue(visits)
    busy = Spans.of(served.start, served.end - 1e-7 * mean)
    if not queue.starts.size and not has_names:
        most = busy.open_at(busy.starts).max(initial=1)
        notes.append(
            Note(
                f"No wait is seen at {name}, so its servers are unlimited. "
                f"At most {most:.0f} were busy at once.",
                subject=name,
            )
        )
        return ServersFit([math.inf], "no wait is seen")
    if not queue.starts.size and not (visits.outcome == VisitOutcome.DROPPED).any():
        notes.append(
            Note(
                f"No wait is seen at {name}, so it may have had more servers than were ever "
                "needed at once.",
                subject=name,
            )
        )
    hour = 3600 / SECONDS_IN[log.unit] if log.unit else math.inf
    on_duty, pauses = _duties(served, queue, mean, hour) if has_names else (busy, np.empty(0))
    has_pauses = len(pauses) >= FEWEST_PAUSES and pauses.mean() > PAUSE_THAT_COUNTS * mean
    pause = fit_times(pauses) if has_pauses else None
    if has_names and pause is None and _serve_several_at_once(served, busy, on_duty):
        notes.append(
            Note(
                f"Servers at {name} have several jobs at once, or interrupt them. "
                "The model has neither.",
                subject=name,
            )
        )
    seen = _while_jobs_wait(on_duty, queue, grid)
    if pause:
        # Staff who sit idle beyond their pauses, perhaps lacking a skill, would be put to work by
        # the model.
        working = _while_jobs_wait(busy, queue, grid, least=ENOUGH_WAITING * mean)
        seen = np.fmin(seen, working * (1 + pause.mean / mean))
    servers = _by_interval(visits, served, on_duty, np.round(seen), grid, has_names)
    basis = "jobs in service while others waited"
    if has_names:
        basis = "named servers on duty while jobs waited"
    return ServersFit(servers, basis, pause)


def _queue(visits: Visits) -> Spans:
    waits = visits.wait[visits.served & ~np.isnan(visits.wait)]
    # Where even the luckiest wait a little, as for a phone to ring, that much is no sign of busy
    # servers.
    least, usual = np.percentile(waits, [5, 50]) if waits.size else (0.0, 0.0)
    ends = np.where(visits.served, visits.start, visits.end)
    return Spans.of(ends - visits.wait + min(2 * least, usual), ends)


def _duties(served: Visits, queue: Spans, mean: float, hour: float) -> tuple[Spans, Floats]:
    """Each server's spells on duty, and their pauses between jobs while others waited."""
    named = np.flatnonzero(served.server != BLANK)
    order = named[np.lexsort((served.start[named], served.server[named]))]
    if not order.size:
        return Spans.of(served.start, served.end), np.empty(0)
    server, starts = served.server[order], served.start[order]
    is_same = server[1:] == server[:-1]
    by_server = np.split(served.end[order], np.flatnonzero(~is_same) + 1)
    ends = np.concatenate([np.maximum.accumulate(own) for own in by_server])
    gaps = starts[1:] - ends[:-1]
    ignored = queue.covered_by(starts[1:]) - queue.covered_by(ends[:-1])
    # Only a gap that began with a job waiting shows how soon the server was ready again.
    was_wanted = is_same & (queue.open_at(ends[:-1] - 1e-7 * mean) > 0) & (gaps > -1e-7 * mean)
    cycle = mean + (2 * float(np.median(ignored[was_wanted])) if was_wanted.any() else 0.0)
    longest_break = min(BREAK_SERVICES * cycle, max(BREAK_HOURS * hour, cycle / 4))
    longest_idle = max(min(IDLE_SERVICES * cycle, IDLE_HOURS * hour), longest_break)
    stays = is_same & (ignored <= longest_break) & (gaps <= longest_idle)
    was_wanted &= stays
    spells = Spans.of(starts[np.append(True, ~stays)], ends[np.append(~stays, True)] - 1e-7 * mean)
    return spells, np.round(ignored[was_wanted], 7).clip(0)


def _serve_several_at_once(served: Visits, busy: Spans, on_duty: Spans) -> bool:
    named = served.start[served.server != BLANK][:: len(served) // 5000 + 1]
    return (served.server != BLANK).all() and bool(
        np.mean(busy.open_at(named) > on_duty.open_at(named)) > 0.05
    )


def _while_jobs_wait(spans: Spans, queue: Spans, grid: Grid, least: float = 0.0) -> Floats:
    """How many spans are open in each interval, on average over the time that jobs wait.

    NaN if not over `least`.
    """
    # On a clock that runs only while jobs wait, that is their summed length over the time passed.
    marks = queue.covered_by(grid.edges)
    waited = grid.totals(marks)
    summed = grid.totals(
        Spans(queue.covered_by(spans.starts), queue.covered_by(spans.ends)).summed_by(marks)
    )
    return np.asarray(summed / np.where(waited > least + 1e-9 * grid.period.every, waited, np.nan))


def _by_interval(
    visits: Visits, served: Visits, on_duty: Spans, seen: Floats, grid: Grid, has_names: bool
) -> list[float]:
    is_seen = ~np.isnan(seen)
    most = np.zeros(grid.size)
    starts = np.sort(served.start)
    starts = starts[starts <= grid.edges[-1, -1]]
    np.maximum.at(most, grid.interval_of(starts), on_duty.open_at(starts).clip(1))
    arrivals = grid.count(visits.arrival)
    starts_here = grid.count(starts)
    servers = np.where(is_seen, np.maximum(seen, starts_here > arrivals / 2), most)
    # A little overtime doesn't open an interval in which most arrivals found nobody.
    is_deserted = grid.totals(on_duty.summed_by(grid.edges)) < MOSTLY_CLOSED * grid.exposure
    servers[is_deserted & (starts_here < MOSTLY_CLOSED * arrivals)] = 0
    levels = np.unique(servers[is_seen] if is_seen.any() else servers.max())
    has_shifts = has_names and grid.period.clock and _has_shifts(servers, arrivals)
    if len(levels) == 1 and servers.max() == levels[0] and not has_shifts:
        return [max(float(levels[0]), 1.0)]
    return _until_empty(servers, arrivals, grid)


def _named_by_interval(visits: Visits, grid: Grid) -> list[float]:
    """With no starts: how many different servers took an interval's jobs, on a usual day."""
    named = visits.where(visits.server != BLANK)
    cells = np.floor((named.arrival - grid.origin) / grid.period.every).astype(np.int64)
    width = int(named.server.max()) + 1
    cells, counts = np.unique(np.unique(cells * width + named.server) // width, return_counts=True)
    middles = grid.origin + (cells + 0.5) * grid.period.every
    arrivals = grid.count(visits.arrival)
    servers = np.maximum(
        (grid.count(middles, counts.astype(np.float64)) / grid.count(middles).clip(1)).round(),
        arrivals > 0,
    )
    if np.ptp(servers[arrivals > 0]) == 0:
        return [float(servers.max())]
    return _until_empty(servers, arrivals, grid)


def _until_empty(servers: Floats, arrivals: Floats, grid: Grid) -> list[float]:
    # After closing, whoever was on duty stays for one more interval, or the last in the queue would
    # wait all night.
    before = np.roll(servers, 1) if grid.day else np.append(0.0, servers[:-1])
    servers = np.where(arrivals == 0, np.maximum(servers, before), servers)
    if grid.day is None or not servers.any():
        servers[-1] = max(servers[-1], 1.0)  # the last number holds for good
    return [float(count) for count in servers]


def _has_shifts(servers: Floats, arrivals: Floats) -> bool:
    """Whether a quarter of the working intervals had fewer named servers than the rest."""
    return bool(np.mean(servers[arrivals > 0] < servers.max()) > 0.25)
