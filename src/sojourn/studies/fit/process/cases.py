"""Each case's visits in turn, and the cases that the log's start or end cuts short."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas
from scipy import stats

from sojourn.formats.logs.labels import BLANK, Codes
from sojourn.formats.logs.log import Log
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags

SIGNIFICANT = 0.01
PLENTY = 30  # visits, of which none began or ended a case
Branches = list[list[int]]  # the stations of a fork, branch by branch


@dataclass(frozen=True)
class CaseSteps:
    """For each of a log's visits, its place in its case.

    Nodes are numbered as the stations are. Each fork's split and join follow, in that order.
    """

    order: Codes  # the rows, case by case and in turn
    begin: Floats  # when the log first shows the visit: its arrival, or else its start
    finish: Floats
    ready: Floats  # when the steps that it follows were done. NaN for a case's first
    source: Codes  # the node that it came from, or BLANK

    @property
    def first(self) -> Flags:
        """Which visits are the first that the log has of their case."""
        return np.asarray(self.source == BLANK)


def link(log: Log, forks: Sequence[Branches] = ()) -> CaseSteps:
    """A step is ready once all the earlier ones are done, bar those in other branches."""
    visits = log.visits
    begin = visits.arrival
    if "arrival" not in log.observed:
        begin = np.where(np.isnan(visits.start), visits.arrival, visits.start)
    finish = np.fmax(visits.end, begin)
    if visits.is_entry.all():
        nowhere = np.full(len(visits), BLANK)
        return CaseSteps(np.arange(len(visits)), begin, finish, begin * np.nan, nowhere)
    order = _in_turn(visits.case, begin, finish)
    ready, source = np.full(len(visits), np.nan), np.full(len(visits), BLANK)
    vague, following = _after_unknown_ends(visits, order)
    finish[vague] = begin[following]  # or its service would pass for a delay

    def chain(rows: Codes) -> None:
        later = np.flatnonzero(np.diff(visits.case[rows]) == 0) + 1
        done = finish[rows]
        if (done[later] < done[later - 1]).any():
            done = pandas.Series(done).groupby(visits.case[rows], sort=False).cummax().to_numpy()
        ready[rows[later]] = done[later - 1]
        source[rows[later]] = visits.station[rows[later - 1]]

    chain(order)
    for number, branches in enumerate(forks):
        split, members = len(log.stations) + 2 * number, np.concatenate(branches)
        is_inside = np.isin(visits.station, members)
        source[np.isin(source, members) & ~is_inside] = split + 1
        rows = order[is_inside[order]]
        opens = np.diff(visits.case[rows], prepend=BLANK) != 0
        forked = np.where(np.isnan(ready), begin, ready)[rows[opens]]
        ready[rows], source[rows] = forked[np.cumsum(opens) - 1], split
        for branch in branches:
            chain(rows[np.isin(visits.station[rows], branch)])
    return CaseSteps(order, begin, finish, ready, source)


def _after_unknown_ends(visits: Visits, order: Codes) -> tuple[Codes, Codes]:
    """The visits that lack an end, at steps where most have one, and the next of each case."""
    lacks = np.isnan(visits.end)
    lacks &= (2 * np.bincount(visits.station, lacks) < np.bincount(visits.station))[visits.station]
    places = np.flatnonzero(lacks[order[:-1]] & (np.diff(visits.case[order]) == 0))
    return order[places], order[places + 1]


def _in_turn(case: Codes, begin: Floats, finish: Floats) -> Codes:
    # Visits come in order of arrival, so one sort is nearly always enough.
    order = np.argsort(case, kind="stable")
    step, is_same = np.diff(begin[order]), np.diff(case[order]) == 0
    if (is_same & ((step < 0) | ((step == 0) & (np.diff(finish[order]) < 0)))).any():
        return np.lexsort((finish, begin, case))
    return order


def with_ready_times(visits: Visits, steps: CaseSteps) -> Visits:
    """For a log with no arrivals: a job arrives when it is ready, and waits until its start."""
    arrival = np.fmin(steps.ready, steps.begin)
    wait = np.where(steps.first, np.nan, np.round(visits.start - arrival, 9))
    wait[_after_unknown_ends(visits, steps.order)[1]] = np.nan
    visits = replace(visits, arrival=arrival, queued=arrival, wait=wait)
    is_sorted = (np.diff(arrival) >= 0).all()
    return visits if is_sorted else visits.where(np.argsort(arrival, kind="stable"))


def reach(steps: CaseSteps) -> float:
    """How far from either end of the log a case may be out of sight between two steps."""
    between = (steps.finish - steps.ready)[~steps.first]
    longest = 1.5 * float(np.percentile(between, 99.5)) if between.size else 0.0
    return min(max(longest, 0.0), float(np.ptp(steps.begin)) / 3)


def with_cut_cases(visits: Visits, steps: CaseSteps) -> Visits:
    """Tells the cases that the log cuts short by where they begin or stop.

    One that was under way is no arrival. One that had further to go is sent on as others were.
    """
    margin = reach(steps)
    is_entry, next_station = visits.is_entry.copy(), visits.next_station.copy()
    is_early = steps.begin <= steps.begin.min() + margin
    is_late = steps.finish >= steps.begin.max() - margin
    early, later = (np.flatnonzero(is_entry & each) for each in (is_early, ~is_early))
    for station in np.unique(visits.station[early]):
        own = early[visits.station[early] == station]
        usual = int(np.count_nonzero(visits.station[later] == station))
        is_entry[own[: _excess(len(own), len(early), usual, len(later))]] = False
    for station in np.unique(visits.station[is_late & (next_station == BLANK)]):
        here = visits.served & (visits.station == station)
        late, usual_ways = np.flatnonzero(here & is_late), next_station[here & ~is_late]
        stops, onward = late[next_station[late] == BLANK], np.sort(usual_ways[usual_ways != BLANK])
        count = _excess(len(stops), len(late), len(usual_ways) - len(onward), len(usual_ways))
        if count and onward.size:
            cut = stops[np.argsort(steps.finish[stops])][-count:]
            next_station[cut] = onward[((np.arange(count) + 0.5) / count * len(onward)).astype(int)]
    was_cut = next_station != visits.next_station
    next_class = np.where(was_cut, visits.job_class, visits.next_class)
    return replace(visits, is_entry=is_entry, next_station=next_station, next_class=next_class)


def _excess(seen: int, among: int, usual: int, usual_among: int) -> int:
    """By how many the count passes its usual share, or 0 if that could be chance."""
    if not usual and usual_among >= max(among, PLENTY):
        return seen
    everyone, all_seen = among + usual_among, seen + usual
    if not usual_among or stats.hypergeom.sf(seen - 1, everyone, all_seen, among) > SIGNIFICANT:
        return 0
    return round(seen - among * usual / usual_among)


def cut_cases(visits: Visits, steps: CaseSteps) -> tuple[Codes, Codes]:
    """The first visits of cases that were under way, and the last of those that went on."""
    starts = np.flatnonzero(np.diff(visits.case[steps.order], prepend=BLANK))
    firsts, lasts = steps.order[starts], steps.order[np.append(starts[1:], len(visits)) - 1]
    begins = np.logical_or.reduceat(visits.is_entry[steps.order], starts)
    ends = np.logical_or.reduceat(visits.next_station[steps.order] == BLANK, starts)
    return firsts[~begins], lasts[~ends]


def case_times(visits: Visits, steps: CaseSteps) -> tuple[Floats, Floats]:
    """How long each whole case took to be served to its end, and when it began, in that order.

    If the log's end cuts some off, the later cases are left out: only the quick would count.
    """
    starts = np.flatnonzero(np.diff(visits.case[steps.order], prepend=BLANK))
    firsts, lasts = steps.order[starts], steps.order[np.append(starts[1:], len(visits)) - 1]
    began, cut = steps.begin[firsts], cut_cases(visits, steps)
    times = np.maximum.reduceat(steps.finish[steps.order], starts) - began
    is_whole = ~np.isin(visits.case[firsts], visits.case[np.concatenate(cut)])
    is_whole &= visits.served[lasts] & ~np.isnan(visits.end[lasts])
    if cut[1].size and is_whole.any():
        last = max(began.max() - 1.5 * np.percentile(times[is_whole], 95), np.median(began))
        is_whole &= began <= last
    order = np.flatnonzero(is_whole)[np.argsort(began[is_whole], kind="stable")]
    return times[order], began[order]
