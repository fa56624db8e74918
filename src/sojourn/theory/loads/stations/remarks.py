"""What a station's one figure for its load leaves unsaid."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sojourn.theory.loads.ranges import Range
from sojourn.theory.loads.stations.admission import leaves_work
from sojourn.theory.loads.stations.demand import Demand, Strain
from sojourn.theory.rules.speeds import fixed_speed
from sojourn.vocabulary import Sentence


def remarks(demand: Demand, strain: Strain, is_in_doubt: bool) -> Iterator[str]:
    """`is_in_doubt` says that it isn't known whether the queue grows for ever."""
    station, shown, (low, _, high) = demand.station, strain.shown, strain.deciding
    name = station.name
    if not (shown.is_known and shown.high):
        return
    if station.slots and not strain.servers.high:
        yield f"The load at {name} is that on its slots."
    elif station.slots:
        both = Sentence(
            "At {} the slots' load is {}, and the servers' is {}.",
            name,
            strain.slots,
            strain.servers,
        )
        doubt = Sentence(
            " Slots lapse while the servers are busy or away, so it may fall behind even so."
        )
        yield both + doubt if is_in_doubt and shown.high < 1 <= high else both
    if fixed_speed(station) is None and Range(*demand.costing.pace.spread[::2]).is_exact:
        yield Sentence(
            "The load at {} is against the most that it can do. With few jobs it does less.", name
        )
    if demand.has_speeds and station.teams[1:] and not shown.is_exact:
        yield (
            f"At {name} the load depends on who serves what. Its lower end needs the best use of "
            "the skills. Ranks may do worse."
        )
    visits = (station.visit(state.role) for state in demand.states)
    if is_in_doubt and high >= 1 and any(leaves_work(own) and own.on_timeout for own in visits):
        yield Sentence(
            "Once jobs time out at {}, their wasted work and retries may keep it overloaded.", name
        )
    setups = demand.costing.setups.values()
    if high < shown.high and any(crowded < mean.high for mean, crowded in setups):
        left = Range(min(low, high), high)
        yield f"At {name} set-ups fall away as the queue grows. Its load is then {left}."


def want_of_slots(strain: Strain) -> str:
    """Why it would be overloaded, if its slots are the cause."""
    if not strain.servers.low < strain.slots.low:
        return ""
    if strain.slots.low == math.inf:
        return Sentence(
            "it is overloaded, so there is no steady state: jobs keep coming, but in the long run "
            "it has no slots that it can use. Their count is read only as each period begins."
        )
    return Sentence(
        "it is overloaded: the load on its slots is {}, so the queue grows for ever and there is "
        "no steady state. Add slots, or send it fewer jobs.",
        strain.slots,
    )
