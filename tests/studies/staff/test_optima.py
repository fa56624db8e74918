"""On small cases the search finds what trying every timetable finds."""

import itertools
from functools import cache

import numpy as np
import pytest
from scipy import linalg

import sojourn
from support import model

RATES, EVERY, ROOM = (0.3, 0.9, 0.5), 20, 30
CALLS = f"""
time_unit: min
sources:
  Calls: {{rate: "timetable({list(RATES)}, every={EVERY})", until: {3 * EVERY}, to: Agents}}
stations:
  Agents: {{service: exponential(mean=4), patience: exponential(mean=4), shift_end: resume}}
"""
# Jobs take ten minutes and may not wait. They come together, five minutes into each hour.
SALES, SUPPORT = (3, 1, 0, 2), (1, 3, 2, 2)
SKILLS = f"""
time_unit: min
classes: {{sales: , support: }}
sources:
  Sales: {{times: {np.repeat([5, 65, 125, 185], SALES).tolist()}, class: sales, to: Desk}}
  Support: {{times: {np.repeat([25, 85, 145, 205], SUPPORT).tolist()}, class: support, to: Desk}}
stations:
  Desk:
    service: 10
    target_wait: 0
    servers: {{Sellers: {{classes: [sales]}}, Helpers: {{classes: [support]}}, Both: {{}}}}
"""


def staff(text, **question):
    return sojourn.staff(model(text), **{"seed": 1, "jobs": 1} | question)


@cache
def mean_queues():
    """Patience and service are alike, so the number of calls is the same with any servers.

    It is a birth-and-death chain, whose mean chances in each interval give the queue for each
    number of servers.
    """
    calls, chances, queues = np.arange(ROOM), np.eye(ROOM)[0], []
    for rate in RATES:
        moves = np.diag(np.full(ROOM - 1, rate), 1) + np.diag(calls[1:] / 4, -1)
        moves -= np.diag(moves.sum(axis=1))
        both = linalg.expm(np.block([[moves, np.eye(ROOM)], [np.zeros((ROOM, 2 * ROOM))]]) * EVERY)
        mean = chances @ both[:ROOM, ROOM:] / EVERY
        queues.append([mean @ (calls - servers).clip(0) for servers in range(ROOM)])
        chances = chances @ both[:ROOM, :ROOM]
    return np.array(queues)


def queues_with(servers):
    return mean_queues()[range(3), servers]


@pytest.mark.parametrize("limit", [0.045, 0.125])
def test_one_team_gets_the_fewest_that_the_exact_chain_allows(limit):
    fewest = (mean_queues() > limit).sum(axis=1)
    # No interval is so near the limit that a simulation couldn't tell.
    assert (abs(mean_queues() / limit - 1) > 0.1).all()
    found = staff(CALLS, every=EVERY, require=f"queue<={limit}", replications=1500)
    assert found.servers == fewest.tolist()


def test_shifts_cost_the_least_that_the_exact_chain_allows():
    covers = np.array([(1, 1, 0), (0, 1, 1), (1, 1, 1)])
    rosters = (np.array(people) @ covers for people in itertools.product(range(8), repeat=3))
    least = min(own.sum() for own in rosters if (queues_with(own) <= 0.125).all())
    found = staff(CALLS, every=EVERY, require="queue<=0.125", shifts=[40, 60], replications=1500)
    assert sum(found.servers) == least and (queues_with(found.servers) <= 0.125).all()


def test_a_whole_day_target_puts_servers_where_they_do_most():
    timetables = itertools.product(range(1, 9), repeat=3)
    least = min(sum(own) for own in timetables if queues_with(own).mean() <= 0.165)
    found = staff(CALLS, every=EVERY, overall="queue<=0.165", until=60, replications=1500)
    assert sum(found.servers) == least and queues_with(found.servers).mean() <= 0.165


def test_two_stations_each_get_the_fewest_that_the_exact_chain_allows():
    text = CALLS.replace("  Calls: ", "  Calls: &calls ").replace(
        "  Agents: ", "  Agents: &agents "
    )
    text = text.replace("stations:", "  More: {<<: *calls, to: Others}\nstations:")
    required = ["Agents.queue<=0.045", "Others.queue<=0.125"]
    found = staff(text + "  Others: *agents", every=EVERY, require=required, replications=1500)
    fewest = [(mean_queues() > limit).sum(axis=1).tolist() for limit in (0.045, 0.125)]
    assert [team.servers for team in found.teams] == fewest


def cheapest_mix(price, covers):
    """Those trained for both take any sales call, and are free again for the support calls."""
    on_duty = np.array(list(itertools.product(range(4), repeat=len(covers)))) @ np.array(covers)

    def least(needs):
        return on_duty[(on_duty >= needs).all(axis=1)].sum(axis=1).min()

    return min(
        price * both.sum() + 10 * (least(SALES - both) + least(SUPPORT - both)) for both in on_duty
    )


@pytest.mark.parametrize("price", [14, 25])
@pytest.mark.parametrize(
    ("shifts", "covers"),
    [(None, np.eye(4, dtype=int)), ("2h", [(1, 1, 0, 0), (0, 1, 1, 0), (0, 0, 1, 1)])],
)
def test_generalists_replace_specialists_just_where_that_is_cheaper(price, shifts, covers):
    costs = {"Desk/Sellers": 10, "Desk/Helpers": 10, "Desk/Both": price}
    found = staff(SKILLS, every=60, require="service_level>=100%", cost=costs, shifts=shifts)
    assert found.cost == cheapest_mix(price, covers)


@pytest.mark.parametrize("share", [0.5, 0.7, 0.9])
def test_a_share_of_the_day_s_jobs_is_served_with_the_fewest_hours(share):
    # In each hour, one server starts two jobs on time if they come apart, and one if together.
    times = [5, 5, 25, 25, 25, 65, 85, 105, 125, 125]
    text = f"""
    time_unit: min
    sources: {{Door: {{times: {times}, to: Desk}}}}
    stations: {{Desk: {{service: 10, patience: 1, target_wait: 0}}}}
    """
    prompt = [(0, 2, 4, 5), (0, 3, 3, 3), (0, 1, 2, 2)]
    least = min(
        sum(own)
        for own in itertools.product(range(4), range(4), range(1, 4))
        if sum(hour[servers] for hour, servers in zip(prompt, own, strict=True)) >= 10 * share
    )
    assert staff(text, every=60, overall=f"service_level>={share}").hours == least
