"""Where a run's time goes, by timing its phases from outside the engine.

Prints a Markdown table.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial, wraps
from typing import Any

import report
import scaling
import with_sojourn
from workloads import BANK_CLIENTS, Run

from sojourn.engine.randomness import Randomness
from sojourn.engine.replication import Replication
from sojourn.engine.window import Window
from sojourn.model.distributions.base import Distribution
from sojourn.model.planning.validation import Plan

REST = "Checks and statistics"


def descendants(base: type) -> Iterator[type]:
    for child in base.__subclasses__():
        yield child
        yield from descendants(child)


PHASES = {
    "`once`": [(Plan, "realize")],
    "Building": [(Replication, "__init__")],
    "Random numbers": [
        (Randomness, "dice"),
        *((c, "draw") for c in descendants(Distribution) if "draw" in vars(c)),
    ],
    "Events": [(Replication, "start"), (Replication, "run")],
    "Reading tallies": [(Window, "cross"), (Replication, "tallies")],
}
CASES: dict[str, Callable[[int, int], Run]] = {
    "M/M/1": with_sojourn.mm1,
    "Emergency department": scaling.emergency_department,
    **{f"Ring of {size:,}": partial(with_sojourn.ring, stations=size) for size in (10, 100, 1000)},
    "Bank": lambda visits, seed: with_sojourn.bank(visits // BANK_CLIENTS // 20, seed),
}
spent: Counter[str] = Counter()
open_phases = [REST]


def charged_to(phase: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """The time is taken off the phase that made the call, so the phases add up to the whole."""

    @wraps(function)
    def timed(*arguments: Any, **keywords: Any) -> Any:
        started = time.process_time_ns()
        open_phases.append(phase)
        answer = function(*arguments, **keywords)
        elapsed = time.process_time_ns() - started
        spent[open_phases.pop()] += elapsed
        spent[open_phases[-1]] -= elapsed
        return answer

    return timed


def row(title: str, simulate: Callable[[int, int], Run]) -> list[str]:
    spent.clear()
    started = time.process_time_ns()
    visits = simulate(with_sojourn.VISITS, 1).visits
    spent[REST] += time.process_time_ns() - started
    return [
        title,
        *(
            f"{part / visits:,.0f}"
            for part in (*(spent[name] for name in (*PHASES, REST)), spent.total())
        ),
    ]


def main() -> None:
    with_sojourn.mm1(1000, 0)  # imports are not timed
    for phase, methods in PHASES.items():
        for owner, name in methods:
            setattr(owner, name, charged_to(phase, getattr(owner, name)))
    print(
        report.table(
            ["CPU nanoseconds per visit", *PHASES, REST, "All"],
            [row(*case) for case in CASES.items()],
        )
    )


if __name__ == "__main__":
    main()
