"""Builds the claims on pools that visits and repairs make."""

from __future__ import annotations

from sojourn.engine.compile.materials import Materials
from sojourn.engine.kernel.core.jobs import Terms
from sojourn.engine.kernel.nodes.pools import Claim, Share
from sojourn.model.planning.plan import Units, VisitPlan


def build_claim(
    materials: Materials, station: str, units: Units, one_of: tuple[str, ...] = ()
) -> Claim | None:
    """For all of `units`, and one unit of one of the other pools. None if that is nothing."""
    claim = None
    for option in reversed([(*units, (pool, 1.0)) for pool in one_of] or [units]):
        totals: dict[str, float] = {}
        for pool, count in option:
            totals[pool] = totals.get(pool, 0.0) + count
        shares = [Share(materials.pools[pool], count, station) for pool, count in totals.items()]
        claim = Claim(shares, claim) if shares else None
    return claim


def set_claims(materials: Materials, station: str, terms: Terms, visit: VisitPlan) -> None:
    """Gives the terms what a visit uses, acquires and releases."""
    terms.uses = build_claim(materials, station, visit.uses)
    terms.acquire = build_claim(materials, station, visit.acquire)
    terms.release = build_claim(materials, station, visit.release)
