"""Builds the claims on pools that visits and repairs make."""

from __future__ import annotations

from itertools import product

from sojourn.engine.compile.materials import Materials
from sojourn.engine.kernel.core.jobs import Terms
from sojourn.engine.kernel.nodes.pools import Claim, Pool, Share
from sojourn.model.planning.plan import VisitPlan
from sojourn.model.planning.station_parts import Units


def build_claim(
    materials: Materials, station: str, units: Units, one_of: tuple[str, ...] = ()
) -> Claim | None:
    """For all of `units`, and one unit of one of the other pools. None if that is nothing."""
    return joint_claim(materials, station, units, [one_of], None)


def joint_claim(
    materials: Materials,
    station: str,
    units: Units,
    choices: list[tuple[str, ...]],
    slots: Pool | None,
) -> Claim | None:
    """The same with any number of `one_of`, the first of which is settled first, and a slot."""
    claim = None
    for chosen in reversed(list(product(*filter(None, choices)))):
        totals: dict[str, float] = {}
        for pool, count in (*units, *((pool, 1.0) for pool in chosen)):
            totals[pool] = totals.get(pool, 0.0) + count
        shares = [Share(materials.pools[pool], count, station) for pool, count in totals.items()]
        shares += [] if slots is None else [Share(slots, 1.0, station)]
        if shares:
            claim = Claim(shares, claim)
            claim.choice = materials.pools[chosen[0]] if chosen else None
    return claim


def set_claims(materials: Materials, station: str, terms: Terms, visit: VisitPlan) -> None:
    """Gives the terms what a visit uses, acquires and releases."""
    terms.uses = build_claim(materials, station, visit.uses, visit.uses_one_of)
    terms.acquire = build_claim(materials, station, visit.acquire, visit.acquire_one_of)
    terms.release = build_claim(materials, station, visit.release, visit.release_one_of)
