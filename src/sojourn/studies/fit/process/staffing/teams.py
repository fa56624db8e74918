"""Groups the people whom a log names into teams with the same skills."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sojourn.formats.logs.labels import BLANK, Codes
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats

MOST_TEAMS = 30
UNLIKE = 0.2  # the share of their work in which a person may differ from their team
HELPERS = 0.02  # of all visits
FEW = 5  # visits, which may be there or missing by chance
SKILL = 0.1  # of a step's visits, or of a team's work


@dataclass(frozen=True)
class Team:
    """Some people and the visits that they served. With no names, one step and its visits."""

    people: list[int]
    stations: list[int]  # those that it serves in the model, with the most work first
    rows: Codes  # in order of start
    shares: dict[int, float]  # by station, the team's part of the visits in the model


def find_teams(visits: Visits) -> list[Team]:
    """Every step that takes time has at least one."""
    rows = np.flatnonzero(visits.end > visits.start)
    if not rows.size:
        return []
    rows = rows[np.argsort(visits.start[rows], kind="stable")]
    station, person, width = visits.station[rows], visits.server[rows], visits.station.max() + 1
    totals = np.bincount(station, minlength=width)
    is_named = np.bincount(station, person != BLANK, width) > totals / 2
    teams = [
        Team([], [own], rows[station == own], {own: 1.0})
        for own in np.flatnonzero(~is_named & (totals > 0)).tolist()
    ]
    rows = rows[is_named[station] & (person != BLANK)]
    if not rows.size:
        return teams
    station, person = visits.station[rows], visits.server[rows]
    if _are_numbered_by_station(visits, rows):
        owners = [(own, rows[station == own]) for own in np.unique(station).tolist()]
        return teams + [
            Team(np.unique(visits.server[mine]).tolist(), [own], mine, {own: 1.0})
            for own, mine in owners
        ]

    def by_station(codes: Codes, weights: Floats | None = None) -> Floats:
        cells = np.bincount(codes * width + station, weights, (codes.max() + 1) * width)
        return cells.reshape(-1, width).astype(np.float64)

    team_of = _without_helpers(_alike(by_station(person)), by_station(person))
    team = team_of[person]
    counts, work = by_station(team), by_station(team, (visits.end - visits.start)[rows])
    is_skill = (counts > SKILL * counts.sum(axis=0)) | (work > SKILL * work.sum(axis=1)[:, None])
    is_skill |= (counts == counts.max(axis=0)) & (counts > 0)
    is_skill[np.arange(len(work)), work.argmax(axis=1)] = True
    shares = counts * is_skill / (counts * is_skill).sum(axis=0).clip(1)
    for number in np.argsort(-work.sum(axis=1), kind="stable"):
        skills = [own for own in np.argsort(-work[number]).tolist() if is_skill[number, own]]
        people = np.flatnonzero(team_of == number).tolist()
        own_shares = {own: float(shares[number, own]) for own in skills}
        teams.append(Team(people, skills, rows[team == number], own_shares))
    return teams


def _alike(counts: Floats) -> Codes:
    """Each person's team, from their visits by station. The busiest found the teams."""
    team_of, pooled = np.full(len(counts), BLANK), np.zeros((0, counts.shape[1]))
    for person in np.argsort(-counts.sum(axis=1), kind="stable")[: np.count_nonzero(counts.any(1))]:
        own, visits = counts[person], counts[person].sum()
        usual = pooled / pooled.sum(axis=1)[:, None]
        foreign = (usual < own / visits / 10) @ own
        lacking = (usual * ((own / visits < usual / 10) & (usual * visits >= FEW))).sum(axis=1)
        unlike = np.where((foreign < FEW) & (foreign < visits), 0.0, foreign / visits) + lacking
        nearest = np.lexsort((np.abs(usual - own / visits).sum(axis=1), unlike > UNLIKE))[:1]
        if nearest.size and (unlike[nearest[0]] <= UNLIKE or len(pooled) >= MOST_TEAMS):
            team_of[person] = nearest[0]
            pooled[nearest[0]] += own
        else:
            team_of[person], pooled = len(pooled), np.vstack([pooled, own])
    return team_of


def _without_helpers(team_of: Codes, counts: Floats) -> Codes:
    """A few people who now and then do other teams' steps join the team that they help most."""
    is_seen = team_of != BLANK
    pooled = np.zeros((team_of.max() + 1, counts.shape[1]))
    np.add.at(pooled, team_of[is_seen], counts[is_seen])
    parts, sizes = pooled / pooled.sum(axis=0).clip(1), pooled.sum(axis=1)
    # For each pair of teams, how much of the first one's kind of work the second does.
    done_by = pooled @ parts.T / sizes[:, None]
    is_helper = (done_by.diagonal() < 0.5) & (sizes < HELPERS * sizes.sum())
    if is_helper.all():
        return team_of
    joins = np.where(
        is_helper, (done_by * ~is_helper - is_helper).argmax(axis=1), range(len(sizes))
    )
    return np.where(is_seen, np.unique(joins, return_inverse=True)[1][team_of], BLANK)


def _are_numbered_by_station(visits: Visits, rows: Codes) -> bool:
    """Whether server 1 of one station is other than server 1 of the next.

    One name is then often at two stations at once, though never with two jobs at one.
    """
    rows = rows[:20_000]

    def overlaps(keys: Codes) -> int:
        order = rows[np.argsort(keys, kind="stable")]
        spare = visits.end[order[:-1]] - visits.start[order[1:]]
        is_same = np.diff(np.sort(keys)) == 0
        return int(np.count_nonzero(is_same & (spare > 0.1 * visits.service[order[:-1]])))

    anywhere = overlaps(visits.server[rows])
    at_one = overlaps(visits.server[rows] * (visits.station.max() + 1) + visits.station[rows])
    return anywhere > max(0.01 * len(rows), FEW) and at_one < 0.05 * anywhere
