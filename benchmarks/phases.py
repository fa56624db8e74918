"""Where a run's time goes, by timing its phases from outside the engine.

Prints a Markdown table.
"""

import time
from collections import Counter
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import report
import scaling
import with_sojourn
from workloads import BANK_CLIENTS, Run

from sojourn.engine import compiled_model
from sojourn.engine.compiled_model import CompiledModel
from sojourn.engine.kernel.runs.batch import BatchLoop
from sojourn.engine.randomness import BatchDraws, Blocks
from sojourn.model.planning.validation import Plan

REST = "Checks and statistics"


class TimedLoop:
    """A compiled class can't be given other methods, so this stands in front of one."""

    def __init__(self, *arguments: Any) -> None:
        self.loop = BatchLoop(*arguments)

    @property
    def done(self) -> int:
        return self.loop.done

    def run(self, *arguments: Any) -> None:
        self.loop.run(*arguments)


PHASES = {
    "`once`": [(Plan, "realize")],
    "Building": [(CompiledModel, "__init__"), (CompiledModel, "make_resettable")],
    "Random numbers": [
        (BatchDraws, "draw_first_blocks"),
        (BatchDraws, "blocks"),
        (Blocks, "__call__"),
    ],
    "The kernel": [(TimedLoop, "run")],
}
CASES: dict[str, Callable[[int, int], Run]] = {
    "M/M/1": with_sojourn.mm1,
    "Emergency department": scaling.emergency_department,
    **{f"Ring of {size:,}": partial(with_sojourn.ring, stations=size) for size in (10, 100, 1000)},
    "Bank": lambda visits, seed: with_sojourn.bank(visits // BANK_CLIENTS // 8, seed),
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
    compiled_model.BatchLoop = TimedLoop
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
