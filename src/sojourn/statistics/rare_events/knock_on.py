"""Which parts of a model feel a delay in another."""

from __future__ import annotations

from sojourn.model.planning import links
from sojourn.model.planning.validation import Plan


def delay_links(plan: Plan) -> dict[str, set[str]]:
    return links.delay_links(plan.flow)
