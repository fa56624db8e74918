"""Which parts of a model feel a delay in another."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Mapping

from sojourn.model.planning import links
from sojourn.model.planning.validation import Plan


def delay_links(plan: Plan) -> dict[str, set[str]]:
    return links.delay_links(plan.flow)


def spread(
    amounts: Mapping[str, float], links: Mapping[str, Mapping[str, float]]
) -> defaultdict[str, float]:
    """For each node, the largest amount that reaches it from another. Each link passes on its own share of it."""
    found = defaultdict[str, float](float)
    pending = [(-amount, name) for name, amount in amounts.items() if amount > 0]
    heapq.heapify(pending)
    done = set()
    while pending:
        amount, name = heapq.heappop(pending)
        if name not in done:
            done.add(name)
            for target, passed in links.get(name, {}).items():
                if passed > 0 and target != name:
                    found[target] = max(found[target], -amount * passed)
                    heapq.heappush(pending, (amount * passed, target))
    return found
